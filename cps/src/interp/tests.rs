use super::*;
use cranelift_entity::EntityRef;

/// Calls the first function, which takes one integer.
fn call(source: &str, arg: i64, steal: bool) -> String {
    let program = text::parse(source).unwrap();
    let options = Options { steal, max_steps: Some(10_000_000) };
    let mut interpreter = Interpreter::new(&program, Console::default(), options);
    match interpreter.call(FuncId::new(0), vec![arg.into()]) {
        Ok(outcome) => {
            interpreter.show(&outcome) + &String::from_utf8_lossy(&interpreter.host.stdout)
        }
        Err(error) => error.message,
    }
}

#[test]
fn deep_recursion_builds_and_frees_a_long_list() {
    let source = "data list { Nil, Cons(i64, list) }
        fun down(n: i64) -> (list) {
          switch n { 0 => base, _ => more }
        base: return(Nil)
        more: m: i64 = sub(n, 1); call down(m) ret build
        build(rest: list): all: list = construct Cons(n, rest); return(all) }";
    assert_eq!(call(source, 2, false), "return(Cons(2, Cons(1, Nil)))");
    assert!(call(source, 300_000, false).starts_with("return(Cons(300000, Cons(299999, "));
}

#[test]
fn a_stolen_fork_runs_both_branches_and_prefers_the_left_exception() {
    let source = r#"data exn { Stop(i64) }
        fun f(n: i64) -> (i64, i64) { fork call g(n), call g(98) unstolen alone
        alone(x: i64): return(x, 0) }
        fun g(n: i64) -> (i64) {
          c: i32 = truncate(n); import "putchar" (c)
          switch n { 120 => fail, _ => fine }
        fail: e: exn = construct Stop(n); raise(e)
        fine: return(n) }"#;
    assert_eq!(call(source, 97, false), "return(97, 0)a");
    assert_eq!(call(source, 97, true), "return(97, 98)ab");
    assert_eq!(call(source, 120, false), "raise(Stop(120))x");
    assert_eq!(call(source, 120, true), "raise(Stop(120))xb");
    assert_eq!(call(&source.replace("98", "120"), 97, true), "raise(Stop(120))ax");
}

#[test]
fn a_continuation_resumes_many_times() {
    let source = "fun f(n: i64) -> (i64) {
          saved: ref(cont(i64)) = ref_new(undefined:cont(i64))
          save: fn(cont(i64)) -> (i64) = closure save(saved)
          capture(save) ret again
        again(i: i64): done: bool = eq(i, n); switch done { true => out, false => back }
        out: return(i)
        back: k: cont(i64) = ref_get(saved); go: fn() -> (i64) = closure next(i); resume(k, go) }
        fun save(cell: ref(cont(i64)), k: cont(i64)) -> (i64) { ref_set(cell, k); return(0) }
        fun next(i: i64) -> (i64) { j: i64 = add(i, 1); return(j) }";
    assert_eq!(call(source, 5, false), "return(5)");
}

#[test]
fn sequences_hold_fields_and_bytes() {
    let source = r#"fun f(n: i64) -> (array(i64, bool), i16, i8, array(i8)) {
          a: array(i64, bool) = seq_new(2)
          seq_set(a, 0, n); seq_set 1 (a, 0, true); seq_copy(a, 1, a, 0, 1)
          b: array(i8) = seq_new(3)
          seq_copy(b, 0, "abc", 0, 3); bytes_set(b, 1, 0x01ff:i16)
          old: i8 = seq_fetch_add(b, 1, 3:i8)
          swapped: i8 = seq_compare_swap(b, 2, 1:i8, 9:i8)
          x: i16 = bytes_get(b, 1)
          return(a, x, old, b) }"#;
    assert_eq!(call(source, 7, false), "return(seq(7, true, 7, true), 2306, 255, seq(97, 2, 9))");
}

#[test]
fn what_is_undefined_stops_the_run() {
    let outcome = |body: &str| {
        let source = format!(
            "data opt {{ None, Some(i64) }} global g: i64
             fun f(n: i64) {{ a: array(i64) = seq_new(1); {body}; end: return() }}"
        );
        call(&source, 0, false)
    };
    for (body, expected) in [
        ("x: i64 = sdiv(1, n); return()", "this division is undefined"),
        ("x: i64 = field Some 0 (None); return()", "the value has another constructor"),
        ("x: i64 = seq_get(a, -1); return()", "1 elements at -1 are not within a sequence of 1"),
        ("x: i64 = seq_get(a, 0); switch x { _ => end }", "an undefined value is used"),
        ("x: i64 = shl(1, 64); switch x { _ => end }", "an undefined value is used"),
        ("x: i64 = shl(1, 64); y: i64 = choose(true, 0, x); switch y { _ => end }", "return()"),
        (
            "v: vector(i64) = seq_freeze(a); seq_set(a, 0, 1); return()",
            "an immutable object is written to",
        ),
        ("x: i64 = get_global g(); switch x { _ => end }", "an undefined value is used"),
        ("x: i8 = peek(0); return()", "this address is not within a block of memory"),
        ("switch n { 1 => end }", "no case matches"),
        ("unreachable", "`unreachable` is reached"),
    ] {
        assert_eq!(outcome(body), expected, "{body}");
    }
}

#[test]
fn a_whole_program_prints_and_exits() {
    let source = r#"fun main() {
          n: intinf = import "weft_int_div" collects (-100000000000000000001:intinf, 10:intinf)
          s: string = import "weft_int_format" collects (n, 10)
          size: i64 = seq_length(s)
          import "write" (1:i32, s, size); import "weft_exit" (3:i32); unreachable }"#;
    let ran = run(&text::parse(source).unwrap(), Options::default()).unwrap();
    assert_eq!(ran, Run { status: 3, stdout: b"~10000000000000000001".into(), stderr: vec![] });
}

#[test]
fn the_example_in_the_manual_runs() {
    let example = include_str!("../../../docs/cps.md").split("```").nth(1).unwrap();
    assert_eq!(run(&text::parse(example).unwrap(), Options::default()).unwrap().status, 42);
}

#[test]
fn the_console_has_real_functions_and_names_what_it_lacks() {
    let source = r#"fun f(n: i64) -> (i64) {
          x: f64 = import "pow" pure (2.0, 10.0); y: i64 = float_to_int(x); return(y) }"#;
    assert_eq!(call(source, 0, false), "return(1024)");
    let lacking = call(&source.replace("pow", "hypot"), 0, false);
    assert_eq!(lacking, "the interpreter cannot call `hypot` in this way");
}
