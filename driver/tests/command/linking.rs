//! What goes into an executable.

use crate::support::*;

const CALLS_C: &str =
    "fun main() { status: i32 = import \"answer\" ()  import \"weft_exit\" (status)  unreachable }";

#[test]
fn c_sources_objects_and_archives_are_linked() {
    let sandbox =
        Sandbox::with(&[("p.cps", CALLS_C), ("@a b;$x.c", "int answer(void) { return ANSWER; }")]);
    sandbox.weft("run p.cps --link-opt -DANSWER=42").arg("@a b;$x.c").exits(42);
    sandbox.weft("run p.cps").args(["@a b;$x.c", "--link-opt-quote", "-DANSWER=40 + 3"]).exits(43);
    sandbox.command("cc").args(["-c", "-DANSWER=7", "./@a b;$x.c", "-o", "answer.o"]).exits(0);
    sandbox.command("ar").args(["rc", "libanswer.a", "answer.o"]).exits(0);
    sandbox.weft("run p.cps answer.o").exits(7);
    sandbox.weft("run p.cps libanswer.a").exits(7);
    sandbox.weft("run p.cps").args(["--link-opt", "-L. -lanswer"]).exits(7);
}

#[test]
fn an_executable_needs_only_libc_and_libm_and_is_small() {
    let sandbox = Sandbox::with(&[("p.sml", HELLO)]);
    for backend in BACKENDS {
        sandbox.weft("build p.sml --backend").arg(backend).exits(0);
        let headers = sandbox.command("readelf").args(["-dlW", "p"]).prints();
        let mut needed = headers.lines().filter(|line| line.contains("(NEEDED)"));
        assert!(
            needed.all(|line| ["[libc.", "[libm.", "[ld-linux"]
                .iter()
                .any(|name| line.contains(name))),
            "{headers}"
        );
        assert!(
            headers.lines().any(|line| line.contains("GNU_STACK") && line.contains(" RW ")),
            "{headers}"
        );
        sandbox.command("strip").arg("p").exits(0);
        assert!(sandbox.read("p").len() < 500_000, "{} bytes", sandbox.read("p").len());
        assert_eq!(sandbox.execute("p"), "hello\n");
    }
}

#[test]
fn a_static_executable_has_no_loader() {
    let sandbox = Sandbox::with(&[("p.sml", HELLO)]);
    for linker in ["", "--linker cc"] {
        assert_eq!(sandbox.weft(&format!("build p.sml --static {linker}")).says(0, ""), "");
    }
    assert!(!sandbox.command("readelf").args(["-l", "p"]).prints().contains("INTERP"));
    assert_eq!(sandbox.execute("p"), "hello\n");
}

#[test]
fn parallel_programs_run_on_every_ready_target() {
    let program = "fun fib n = if n < 2 then n else op+ (ForkJoin.par (fn () => fib (n - 1), fn () => fib (n - 2)))
                   val () = print (Int.toString (fib 25))";
    let sandbox = Sandbox::with(&[("p.sml", program)]);
    for arch in sandbox.runnable() {
        for backend in BACKENDS {
            let mut run =
                sandbox.weft(&format!("run p.sml --verify --target {arch} --backend {backend}"));
            assert_eq!(run.env("WEFT_WORKERS", "3").env("WEFT_NURSERY", "64K").prints(), "75025");
        }
    }
}

#[test]
fn the_executable_is_the_same_for_any_number_of_threads() {
    let function = |n| {
        format!(
            "fun f{n} (x, 0) = x | f{n} (x, k) = {n} + f{n} (x * 3 mod 1000, k - 1)\nval () = print (Int.toString (f{n} ({n}, 9)))\n"
        )
    };
    let sandbox = Sandbox::with(&[("p.sml", &(0..150).map(function).collect::<String>())]);
    for backend in BACKENDS {
        let build = |threads| {
            sandbox
                .weft("build p.sml --backend")
                .arg(backend)
                .env("RAYON_NUM_THREADS", threads)
                .exits(0);
            sandbox.read("p")
        };
        assert!(build("1") == build("5"), "{backend}");
    }
}

#[test]
fn line_tables_name_the_source() {
    let program = "\n\nfun depth 0 = 0 | depth n = 1 + depth (n - 1)\nval () = print (Int.toString (depth (length (CommandLine.arguments ()))))";
    let sandbox = Sandbox::with(&[("p.sml", program)]);
    for backend in BACKENDS {
        sandbox.weft("build p.sml -g --verify --backend").arg(backend).exits(0);
        let table = sandbox.command("readelf").args(["--debug-dump=decodedline", "p"]).prints();
        assert!(
            table.lines().any(|row| row.split_whitespace().take(2).eq(["p.sml", "3"])),
            "{backend}"
        );
        assert_eq!(sandbox.execute("p"), "0");
    }
}

#[test]
fn a_shared_librarys_variables_and_functions_have_addresses() {
    let program = "fun main() {
        variable: i64 = address \"opterr\" ()  first: i32 = peek(variable)
        poke(variable, -41:i32)  second: i32 = peek(variable)
        function: i64 = address \"abs\" ()  size: i32 = import * (function, second)
        status: i32 = add(first, size)  import \"weft_exit\" (status)  unreachable
    }";
    let sandbox = Sandbox::with(&[("p.cps", program)]);
    for arch in sandbox.runnable() {
        for backend in BACKENDS {
            sandbox.weft(&format!("run p.cps --target {arch} --backend {backend}")).exits(42);
        }
    }
}
