//! Seeing what the compiler and the program do: call traces, excerpts of the IR, and line tables.

use crate::support::{BACKENDS, Expect, Sandbox};

fn trace(pattern: &str, program: &str) -> String {
    let sandbox = Sandbox::with(&[("p.sml", program)]);
    let mut command = sandbox.weft("run p.sml --verify --backend cranelift --trace-calls");
    String::from_utf8(command.arg(pattern).exits(0).stderr).unwrap()
}

#[test]
fn a_trace_nests_calls_and_shows_results_and_exceptions() {
    let program = "structure S = struct
          fun fact 0 = 1 | fact n = n * fact (n - 1)
          fun sum 0 total = Int.toString total | sum n total = sum (n - 1) (total + n)
        end
        fun hidden n = 1 div n
        fun outer n = let exception Bad of int in hidden n handle Div => raise Bad ~1 end
        val _ = (S.fact 1, S.sum 1 0, outer 0 handle _ => 0, S.fact 0)";
    let expected = "-> S.fact 1\n  -> S.fact 0\n  <- S.fact = 1\n<- S.fact = 1\n\
        -> S.sum 1 0\n-> S.sum 0 1\n<- S.sum = \"1\"\n\
        -> outer 0\n<- outer raised Bad ~1\n-> S.fact 0\n<- S.fact = 1\n";
    assert_eq!(trace("S.*,outer", program), expected);
}

#[test]
fn a_trace_shows_values_of_every_type_and_cuts_endless_ones() {
    let program = r#"datatype ring = End | Ring of ring ref
        fun see _ = ()
        val () = see (~3 : Int8.int, 0wxFF : Word8.word, 1.5, #"\n", "a\"b", IntInf.pow (2, 70), true)
        val () = see {items = [SOME (SOME 1), NONE], f = see, none = [] : unit list}
        val () = see (ref (SOME 1))
        val () = see (Vector.fromList [(), ()], Array.array (2, 7), Array.array (3, "x"))
        val cell = ref End
        val () = (cell := Ring cell; see (!cell))"#;
    let text = trace("see", program);
    let calls: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("-> see ")).collect();
    let expected = [
        r#"(~3, 0wxFF, 1.5, #"\n", "a\"b", 1180591620717411303424, true)"#,
        "{f = fn, items = [SOME (SOME 1), NONE], none = []}",
        "(ref (SOME 1))",
        "(#[(), ()], [|7, 7|], <array of 3>)",
        &format!("{}...", &"(Ring (ref ".repeat(20)[..200]),
    ];
    assert_eq!(calls, expected);
}

#[test]
fn loops_through_untraced_functions_and_closures_stay_tail_calls() {
    let program = "fun ping 0 = 0 | ping n = pong n and pong n = ping (n - 1)
        fun apply f x = f x
        fun spin 0 = 0 | spin n = apply spin (n - 1)
        val _ = (ping 1, spin 1)";
    let round = |f| format!("-> {f} 1\n<- {f} by a tail call\n-> {f} 0\n<- {f} = 0\n");
    assert_eq!(trace("ping,spin", program), round("ping") + &round("spin"));
}

#[test]
fn workers_write_whole_lines() {
    let program = "fun leaves 0 = 1 | leaves n = op + (ForkJoin.par (fn () => leaves (n - 1), fn () => leaves (n - 1)))
        val () = print (Int.toString (leaves 8))";
    let sandbox = Sandbox::with(&[("p.sml", program)]);
    let output = sandbox.weft("run p.sml --trace-calls *").env("WEFT_WORKERS", "2").exits(0);
    let text = String::from_utf8(output.stderr).unwrap();
    let count = |start| {
        text.lines()
            .filter(|line| line[1..].trim_start_matches(['0', '1']).starts_with(start))
            .count()
    };
    assert_eq!((count("] -> leaves "), count("] <- leaves = ")), (511, 511));
    assert_eq!(output.stdout, b"256");
}

const TWO_FUNCTIONS: &str = "fun depth 0 = 0 | depth n = 1 + depth (n - 1)


fun width 0 = 1 | width n = 2 * width (n - 1)
val n = length (CommandLine.arguments ())
val () = print (Int.toString (depth n + width n))";

#[test]
fn a_dump_can_be_cut_down_to_one_function() {
    let sandbox = Sandbox::with(&[("p.sml", TWO_FUNCTIONS)]);
    for stage in ["--emit cps", "--emit flat", "--emit-after shrink"] {
        let text = sandbox.weft(&format!("build p.sml -O0 {stage} --emit-only dep*")).prints();
        let headers: Vec<_> = text.lines().filter(|line| line.starts_with("fun ")).collect();
        assert!(!headers.is_empty() && headers.iter().all(|line| line.contains("depth")), "{text}");
    }
    let listings = BACKENDS.iter().flat_map(|&backend| {
        [
            format!("asm --backend {backend}"),
            if backend == "llvm" { backend } else { "clif" }.into(),
        ]
    });
    for stage in listings.chain(["ast".into(), "typed".into()]) {
        let emit = |only: &str| sandbox.weft(&format!("build p.sml -O0 --emit {stage} {only}"));
        let (text, whole) = (emit("--emit-only dep*").prints(), emit("").prints());
        assert!(text.contains("depth") && whole.contains("width"), "{stage}:\n{text}");
        assert!(
            !text.contains("ml.width")
                && !text.contains("width_")
                && text.len() < whole.len() * 2 / 3,
            "{stage}:\n{text}"
        );
        assert_eq!(emit("").prints(), whole, "{stage} differs from run to run");
        emit("--emit-only dep").refuses("no function is called `dep`");
    }
    sandbox.weft("build p.sml --emit cps --emit-only dep").refuses("no function is called `dep`");
    sandbox.weft("build p.sml --emit-only depth").refuses("--emit-only needs");
}

#[test]
fn addr2line_finds_the_line_of_each_function() {
    let sandbox = Sandbox::with(&[("p.sml", TWO_FUNCTIONS)]);
    for (backend, level) in BACKENDS.iter().flat_map(|name| [(name, "-O0"), (name, "-O2")]) {
        sandbox.weft(&format!("build p.sml -g {level} --backend {backend}")).exits(0);
        let symbols = sandbox.command("nm").arg("p").prints();
        for (name, place) in [(" ml.depth.", "p.sml:1"), (" ml.width.", "p.sml:4")] {
            let row = symbols.lines().find(|row| row.contains(name)).expect(name);
            let found = sandbox.command("addr2line").args(["-s", "-e", "p", &row[..16]]).prints();
            assert_eq!(found.split_whitespace().next(), Some(place), "{backend} {level}");
        }
    }
}

#[test]
fn the_interpreter_starts_the_system_structures() {
    let program = "val timer = Timer.startCPUTimer ()
        val _ = (Posix.Signal.kill, Timer.checkCPUTimer timer, Time.now ())
        val () = print (CommandLine.name () ^ Int.toString (length (CommandLine.arguments ())))
        val () = print (\" \" ^ SysWord.toString (Posix.Signal.toWord Posix.Signal.kill))";
    let sandbox = Sandbox::with(&[("p.sml", program)]);
    assert_eq!(sandbox.weft("run p.sml -O0 --backend interp").prints(), "program0 9");
}
