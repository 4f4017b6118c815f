//! What an uncaught exception, an exhausted heap and `MLton.Exn.history` say of where they came from.

use crate::support::{BACKENDS, Expect, Sandbox};
use expect_test::{Expect as Snapshot, expect};

/// Hands `judge` what the program writes to stderr before it exits with 1, for each back end and target, and with
/// frames on the machine stack and in the heap.
fn each_failure(program: &str, flags: &[&str], env: &[(&str, &str)], judge: impl Fn(&str)) {
    let sandbox = Sandbox::with(&[("p.sml", program)]);
    for arch in sandbox.runnable() {
        for backend in BACKENDS {
            let ways = if arch == std::env::consts::ARCH { 2 } else { 1 };
            for frames in &["", "--skip-pass stack"][..ways] {
                let words =
                    format!("build p.sml --verify --target {arch} --backend {backend} {frames}");
                sandbox.weft(&words).args(flags).prints();
                let mut program = sandbox.executable(arch, "p");
                judge(&program.env_remove("WEFT_BACKTRACE").envs(env.iter().copied()).says(1, ""));
            }
        }
    }
}

fn check(program: &str, expected: Snapshot) {
    expected.assert_eq(&only_failure(program, &[]));
}

/// What every build of the program says.
fn only_failure(program: &str, flags: &[&str]) -> String {
    let first = std::cell::OnceCell::new();
    each_failure(program, flags, &[], |said| {
        assert_eq!(said, first.get_or_init(|| said.to_owned()))
    });
    first.into_inner().unwrap()
}

/// Zero, which the optimiser does not know.
macro_rules! program {
    ($text:literal) => {
        concat!("val zero = length (CommandLine.arguments ())", $text)
    };
}

const NESTED: &str = program!(
    r#"
structure Tree = struct
  fun inner x =
    if x = 0 then raise Fail "bad" else x
  fun middle x = 1 + inner x
end
fun outer x =
  2 * Tree.middle x
val () = print (Int.toString (outer zero))"#
);

#[test]
fn a_trace_names_the_raise_and_its_callers_whether_inlined_or_not() {
    let expected = expect![[r#"
        unhandled exception: Fail: bad
          at Tree.inner (p.sml:4)
          at Tree.middle (p.sml:5)
          at outer (p.sml:8)
          at top level (p.sml:9)
    "#]];
    let said = only_failure(NESTED, &[]);
    expected.assert_eq(&said);
    assert_eq!(only_failure(NESTED, &["-O0"]), said);
}

#[test]
fn the_trace_can_be_turned_off() {
    let off = [("WEFT_BACKTRACE", "0")];
    each_failure(NESTED, &[], &off, |said| assert_eq!(said, "unhandled exception: Fail: bad\n"));
    assert_eq!(
        only_failure(NESTED, &["--skip-pass", "backtraces"]),
        "unhandled exception: Fail: bad\n"
    );
}

#[test]
fn positions_survive_the_text_form() {
    let sandbox = Sandbox::with(&[("p.sml", NESTED)]);
    sandbox.weft("build p.sml --emit cps -o p.cps").prints();
    let said =
        |file| sandbox.weft(&format!("run {file}")).env_remove("WEFT_BACKTRACE").says(1, "p.sml:4");
    assert_eq!(said("p.cps"), said("p.sml"));
}

#[test]
fn a_failed_check_gives_its_own_line() {
    let program = program!(
        r#"
val cells = Array.array (3, 1)
fun pick 1 = 1
fun work n =
  let val a = 10 div n
      val b = Array.sub (cells, if n = 1 then 3 else 0)
      val c = a + b
      val d = c * (if n = 2 then valOf Int.maxInt else 1)
  in d + pick n end
fun try n = (work (n + zero); ()) handle e => TextIO.output (TextIO.stdErr,
  String.concatWith ", " (exnName e :: List.filter (String.isSubstring "p.sml") (MLton.Exn.history e)) ^ "\n")
val () = (try 0; try 1; try 2; try 3; OS.Process.exit OS.Process.failure)"#
    );
    each_failure(program, &[], &[], |said| {
        let starts = [
            "Div, work (p.sml:5)",
            "Subscript, work (p.sml:6)",
            "Overflow, work (p.sml:8)",
            "Match, pick (p.sml:3), work (p.sml:9)",
        ];
        assert_eq!(said.lines().count(), starts.len(), "{said}");
        assert!(said.lines().zip(starts).all(|(line, start)| line.starts_with(start)), "{said}");
    });
}

#[test]
fn raising_the_same_value_keeps_the_trace_through_collections() {
    check(
        program!(
            r#"
fun inner x = if x = 0 then raise Fail (Int.toString x) else x
fun passes x = (1 + inner x) handle Div => 0
fun tidies x = (1 + passes x)
  handle e => (MLton.GC.collect (); MLton.GC.collect (); raise e)
val () = print (Int.toString (tidies zero))"#
        ),
        expect![[r#"
            unhandled exception: Fail: 0
              at inner (p.sml:2)
              at passes (p.sml:3)
              at tidies (p.sml:4)
              raised again at tidies (p.sml:5)
              at top level (p.sml:6)
        "#]],
    );
}

#[test]
fn another_exception_starts_a_trace_of_its_own() {
    check(
        program!(
            r#"
fun inner x = if x = 0 then raise Div else x
fun wrap e = Fail (exnName e)
fun outer x = (1 + inner x)
  handle e => raise (wrap e)
val () = print (Int.toString (outer zero))"#
        ),
        expect![[r#"
            unhandled exception: Fail: Div
              at outer (p.sml:5)
              at top level (p.sml:6)
        "#]],
    );
}

#[test]
fn the_last_top_level_call_and_public_basis_functions_are_shown() {
    let program = program!(
        r#"
fun main 0 = print (concat (List.map (fn n => Int.toString (n div zero)) [1, 2]) ^ "\n")
  | main n = (main (n - 1); print "again")
val () = main zero"#
    );
    each_failure(program, &[], &[], |said| {
        let mut names: Vec<_> = said
            .lines()
            .filter_map(|line| line.strip_prefix("  at ")?.split_once(" ("))
            .map(|line| line.0)
            .collect();
        names.dedup();
        assert_eq!(names, ["fn in main", "List.map", "main", "top level"], "{said}");
    });
}

#[test]
fn deep_recursion_is_folded() {
    check(
        program!(
            r#"
fun even 0 = raise Empty
  | even n = 1 + odd (n - 1)
and odd n = 2 * even (n - 1)
fun down n =
  if n = 0 then 1 + even (1000000 + zero)
  else 3 + down (n - 1)
val () = print (Int.toString (down (100001 + zero)))"#
        ),
        expect![[r#"
            unhandled exception: Empty
              at even (p.sml:2)
              at odd (p.sml:4), 500000 times
              at even (p.sml:3), 500000 times
              at down (p.sml:6)
              at down (p.sml:7), 100001 times
              at top level (p.sml:8)
        "#]],
    );
}

#[test]
fn a_trace_crosses_a_stolen_fork() {
    // The left branch ends only after the right one has started, so another worker runs that.
    let program = |left: &str, right: &str| {
        format!(
            r#"val started = ref false
fun wait () = if !started then () else (OS.Process.sleep (Time.fromMilliseconds 1); wait ())
fun linger () = OS.Process.sleep (Time.fromMilliseconds 50)
fun fail () = if !started then raise Fail "branch" else 0
fun left () = (wait (); {left})
fun right () = (started := true; {right})
fun both () =
  op + (ForkJoin.par (left, right))
val () = print (Int.toString (both ()))"#
        )
    };
    let (fails, lingers) = ("1 + fail ()", "linger (); (raise Div) handle Div => 1");
    for (left, right, branch) in
        [(lingers, fails, "right (p.sml:6)"), (fails, lingers, "left (p.sml:5)")]
    {
        each_failure(&program(left, right), &[], &[("WEFT_WORKERS", "2")], |said| {
            let lines: Vec<_> = said.lines().filter(|line| line.contains("p.sml")).collect();
            let expected = ["fail (p.sml:4)", branch, "both (p.sml:8)", "top level (p.sml:9)"];
            assert_eq!(lines, expected.map(|line| format!("  at {line}")), "{said}");
        });
    }
}

#[test]
fn an_exhausted_heap_shows_the_calls_in_progress() {
    let recursion = program!(
        r#"
fun runaway n =
  1 + runaway (n + 1)
val () = print (Int.toString (runaway zero))"#
    );
    let hoard = program!(
        r#"
fun hoard (n, kept) = if n < 0 then length kept else hoard (n + 1, n :: kept)
val () = print (Int.toString (hoard (zero, [])))"#
    );
    let cases = [(recursion, "  at runaway (p.sml:3), ", 4), (hoard, "  at hoard (p.sml:2)\n", 3)];
    for (program, inner, line) in cases {
        each_failure(program, &[], &[("WEFT_MAX_HEAP", "16M")], |said| {
            assert!(said.starts_with("weft: out of memory") && said.contains(inner), "{said}");
            assert!(said.ends_with(&format!("  at top level (p.sml:{line})\n")), "{said}");
            assert!(said.lines().count() <= 4, "{said}");
        });
    }
}

const TWO_HISTORIES: &str = program!(
    r#"
fun first () = if zero = 0 then raise Fail (Int.toString zero) else Div
fun second () = if zero = 0 then raise Fail (Int.toString (zero + 1)) else Div
val one = first () handle e => e
val two = second () handle e => e
val () = MLton.GC.collect ()
fun show e = TextIO.output (TextIO.stdErr, "[" ^ String.concatWith ", " (MLton.Exn.history e) ^ "]\n")
val () = (show one; show two; show Size; raise one)"#
);

#[test]
fn history_answers_for_the_latest_exception() {
    check(
        TWO_HISTORIES,
        expect![[r#"
        []
        [second (p.sml:3), top level (p.sml:5)]
        []
        unhandled exception: Fail: 0
          at top level (p.sml:8)
    "#]],
    );
}

#[test]
fn keep_history_makes_it_answer_for_every_one() {
    let expected = expect![[r#"
        [first (p.sml:2), top level (p.sml:4)]
        [second (p.sml:3), top level (p.sml:5)]
        []
        unhandled exception: Fail: 0
          at first (p.sml:2)
          at top level (p.sml:4)
          raised again at top level (p.sml:8)
    "#]];
    expected.assert_eq(&only_failure(TWO_HISTORIES, &["--const", "Exn.keepHistory true"]));
}

#[test]
fn history_is_the_threads_own() {
    let program = program!(
        r#"
fun mine () = if zero = 0 then raise Fail "mine" else Div
val e = mine () handle e => e
val other = CML.spawn (fn () => (if zero = 0 then raise Div else ()) handle e => ignore (exnName e))
val () = CML.sync (CML.joinEvt other)
val () = TextIO.output (TextIO.stdErr, hd (MLton.Exn.history e))
val () = OS.Process.exit OS.Process.failure"#
    );
    each_failure(program, &[], &[("WEFT_WORKERS", "1")], |said| assert_eq!(said, "mine (p.sml:2)"));
}

#[test]
fn a_trace_keeps_no_data_alive() {
    let program = program!(
        r#"
exception Carries of int array
fun make () = let val cells = Array.array (9 + zero, 0) in (MLton.Weak.new cells, Carries cells) end
val weak = let val (weak, e) = make () in (raise e) handle e => (ignore (exnName e); weak) end
val () = MLton.GC.collect ()
val () = raise Fail (Bool.toString (isSome (MLton.Weak.get weak)))"#
    );
    let flags = ["--const", "Exn.keepHistory true"];
    each_failure(program, &flags, &[], |said| assert!(said.contains("Fail: false"), "{said}"));
}
