//! Executables that call C and are called by it.

use crate::support::*;

#[test]
fn calls_go_both_ways_on_every_ready_target() {
    let sandbox = Sandbox::with(&[
        ("p.sml", include_str!("c/callbacks.sml")),
        ("c.c", include_str!("c/callbacks.c")),
    ]);
    let parts =
        "libm,pointer,libc's data,alloc,qsort,scalars,objects,returned,nesting,threads,blocking";
    let expected: String = parts.split(',').map(|part| format!("{part} ok\n")).collect();
    for arch in sandbox.runnable() {
        for backend in BACKENDS {
            let options = format!("--verify --target {arch} --backend {backend}");
            sandbox
                .weft(&format!("build p.sml c.c --export-header callbacks.h {options}"))
                .exits(0);
            for (workers, stress) in [("1", "0"), ("4", "0"), ("1", "1"), ("3", "1")] {
                let mut program = sandbox.executable(arch, "p");
                program.env("WEFT_WORKERS", workers).env("WEFT_STRESS", stress);
                assert_eq!(program.prints(), expected, "{options}: {program:?}");
            }
        }
    }
}

#[test]
fn calls_from_c_may_use_threads_and_block() {
    let program = "
        val requests : (int * int CML.chan) CML.chan = CML.channel ()
        fun serve () = let val (n, reply) = CML.recv requests in CML.send (reply, 2 * n); serve () end
        val _ = CML.spawn serve
        fun ask n = let val reply = CML.channel () in CML.send (requests, (n, reply)); CML.recv reply end
        fun both n = op+ (ForkJoin.par (fn () => ask n, fn () => ask 1))
        val () = (_export \"ask\" : (int -> int) -> unit;) both
        val () = print (Int.toString ((_import \"enter\" reentrant : unit -> int;) ()))";
    let c = "#include <pthread.h>
        long ask(long);
        static void *work(void *sum) { for (int i = 0; i < 100; i++) *(long *)sum += ask(i); return 0; }
        long enter(void) {
          pthread_t threads[2];
          long sums[3] = {0};
          for (int i = 0; i < 2; i++) pthread_create(&threads[i], 0, work, &sums[i]);
          work(&sums[2]);
          for (int i = 0; i < 2; i++) pthread_join(threads[i], 0);
          return sums[0] + sums[1] + sums[2];
        }";
    let host = "#include <stdio.h>\nlong ask(long); int main(void) { printf(\" %ld\", ask(5)); }";
    let sandbox = Sandbox::with(&[("p.sml", program), ("c.c", c), ("host.c", host)]);
    sandbox.weft("build p.sml c.c --verify --backend cranelift").exits(0);
    sandbox.write("q.sml", &program[..program.rfind("val ()").unwrap()]);
    sandbox.weft("build q.sml --format archive --verify").exits(0);
    sandbox.command("cc").args(["host.c", "libq.a", "-lm", "-o", "host"]).exits(0);
    for workers in ["1", "2", "4"] {
        for (name, expected) in [("p", "30300"), ("host", " 12")] {
            let mut program = sandbox.executable(std::env::consts::ARCH, name);
            assert_eq!(program.env("WEFT_WORKERS", workers).prints(), expected);
        }
    }
}

/// Runs a program that has `f` and `enter`, which makes C call `f`.
fn misuse(attribute: &str, program: &str, message: &str) {
    let program = format!(
        "val f = _export \"f\" : (int -> int) -> unit;
         val enter = _import \"enter\" {attribute} : int -> int;\n{program}"
    );
    let c = "long f(long); long enter(long n) { return f(n) + 1; }";
    let sandbox = Sandbox::with(&[("p.sml", &program), ("c.c", c)]);
    sandbox.weft("run p.sml c.c --backend cranelift").says(1, message);
}

#[test]
fn a_callback_needs_a_reentrant_import() {
    misuse("", "val _ = (f ~; enter 1)", "`f` from an `_import` that is not declared `reentrant`");
}

#[test]
fn an_export_needs_its_function() {
    misuse("reentrant", "val _ = (enter 1; f ~)", "`f` before its `_export` was given a function");
}

#[test]
fn an_exception_does_not_cross_c() {
    let program = "val _ = (f (fn _ => raise Fail \"inner\"); enter 1) handle _ => 0";
    misuse("reentrant", program, "unhandled exception: Fail: inner");
}

#[test]
fn a_continuation_does_not_cross_c() {
    let into = "val saved = ref NONE
        val () = f (fn n => MLton.Cont.callcc (fn k => (saved := SOME k; n)))
        val _ = (enter 1; MLton.Cont.throw (valOf (!saved), 2)) : int";
    let out = "val _ = MLton.Cont.callcc (fn k => (f (fn n => MLton.Cont.throw (k, n)); enter 1))";
    for program in [into, out] {
        misuse("reentrant", program, "unhandled exception: CrossesFork");
    }
}

#[test]
fn endless_callbacks_end_in_a_message() {
    misuse("reentrant", "val _ = (f enter; enter 1)", "KiB of stack left");
}

#[test]
fn memory_of_cs_own_is_not_taken_for_a_string() {
    let program = "val () = (_export \"f\" : (string -> unit) -> unit;) print
        val () = (_import \"enter\" reentrant : unit -> unit;) ()";
    let c = "void f(char *); void enter(void) { f(\"text\"); }";
    let sandbox = Sandbox::with(&[("p.sml", program), ("c.c", c)]);
    sandbox.weft("run p.sml c.c --backend cranelift").refuses("C passed its own memory");
}

#[test]
fn what_c_cannot_take_is_rejected() {
    for (form, message) in [
        ("_import \"f\" : int list -> unit;", "C has no type for `int list`"),
        ("_import \"f\" blocking : string array -> unit;", "C has no type for `string`"),
        ("_export \"f\" : (int -> int * int) -> unit;", "C has no type for `int * int`"),
        ("_export \"f\" : (IntInf.int -> unit) -> unit;", "C has no type for"),
        ("_export \"f\" : int -> int;", "expected `(arguments -> result) -> unit`"),
        ("_export \"f();g\" : (int -> int) -> unit;", "is not a C identifier"),
        ("_export \"main\" : (int -> int) -> unit;", "choose another name"),
        (
            "(_export \"f\" : (int -> int) -> unit;, _export \"f\" : (real -> int) -> unit;)",
            "already defined for C in another way",
        ),
    ] {
        let sandbox = Sandbox::with(&[("p.sml", &format!("val x = {form}"))]);
        let said = sandbox.weft("check p.sml --export-header p.h").says(1, message);
        assert!(said.contains("p.sml:1:"), "{said}");
        assert_eq!(sandbox.list(""), ["p.sml"]);
    }
}

#[test]
fn a_header_comes_from_checking_alone() {
    let program = "structure Handle :> sig type t end = MLton.Pointer
        functor F (type t) = struct val e = _export \"f\" : (t * Handle.t * word -> unit) -> unit; end
        structure A = F (type t = int)";
    let sandbox = Sandbox::with(&[("p.sml", program)]);
    sandbox.weft("-export-header p.h -stop tc p.sml").exits(0);
    let header = String::from_utf8(sandbox.read("p.h")).unwrap();
    assert!(header.contains("\nvoid f(int32_t x0, void *x1, uint32_t x2);\n"), "{header}");
    sandbox.weft("check p.sml --export-header p.sml").refuses("is an input");
}
