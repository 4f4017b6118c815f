//! Programs that grow exponentially, and programs that are only large.

use super::diagnostics;

fn lines(first: &str, count: usize, line: impl Fn(usize, usize) -> String) -> String {
    (1..=count).fold(first.into(), |text, n| text + "\n" + &line(n, n - 1))
}

#[track_caller]
fn refuse(source: &str, limit: &str) {
    let text = diagnostics(&[], source);
    assert!(text.starts_with("error[too-large]") && text.contains(limit), "{text}");
    assert_eq!(text.matches("error[").count(), 1, "{text}");
}

#[test]
fn a_type_that_doubles_is_refused() {
    let source = lines("fun f0 x = (x, x)", 30, |n, m| format!("fun f{n} x = f{m} (f{m} x)"));
    refuse(&source, "1000000 parts in one type");
}

#[test]
fn functor_applications_that_double_are_refused() {
    let source = lines("functor F0 () = struct end", 40, |n, m| {
        format!("functor F{n} (X : sig end) = F{m} (F{m} (X))")
    });
    refuse(&(source + "\nstructure S = F40 ()"), "200000 functor applications");
}

#[test]
fn a_type_that_shares_its_parts_is_unified_once() {
    let source = lines("val a0 = 1 val b0 = 2", 60, |n, m| {
        format!("val a{n} = (a{m}, a{m}) val b{n} = (b{m}, b{m})")
    });
    assert_eq!(diagnostics(&[], &(source + "\nval _ = a60 = b60")), "");
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    let source = format!("val x = {}1{}", "SOME (".repeat(20_000), ")".repeat(20_000));
    assert_eq!(diagnostics(&[], &source), "");
}
