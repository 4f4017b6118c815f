use crate::{Options, Session, typed};
use expect_test::{Expect, expect};

/// Checks a valid program, in which Successor ML's patterns are allowed.
pub fn checked(source: &str) -> (Session, typed::Program) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("test.pml");
    std::fs::write(&path, source).unwrap();
    let mut session = Session::new(Options::default());
    let program = session.check(&path);
    let program = program.unwrap_or_else(|_| panic!("{}", session.render_diagnostics(false)));
    (session, program)
}

fn check(source: &str, expected: Expect) {
    let (session, _) = checked(source);
    let mut text = String::new();
    for diagnostic in session.diagnostics() {
        let line = session.sources().locate(diagnostic.span()).unwrap().line;
        text += &format!("{line}: {}: {}\n", diagnostic.message, diagnostic.labels[0].message);
    }
    expected.assert_eq(&text);
}

#[test]
fn missing_constructors_are_named() {
    check(
        "datatype t = A | B of int | C of t * t | D | E | F
         fun one A = 1 | one (B _) = 2 | one D = 3 | one E = 4
         fun many A = 1
         fun nested (SOME (SOME true)) = 1 | nested (SOME NONE) = 2 | nested NONE = 3
         fun curried [] _ = 1 | curried _ NONE = 2
         fun list [] = 0 | list [_] = 1 | list ([] :: _) = 2",
        expect![[r#"
            2: this match is not exhaustive: missing `C _`, `F`
            3: this match is not exhaustive: missing `B _`, `C _`, `D`, `E`, and more
            4: this match is not exhaustive: missing `SOME (SOME false)`
            5: this match is not exhaustive: missing `(_ :: _) (SOME _)`
            6: this match is not exhaustive: missing `(_ :: _) :: _ :: _`
        "#]],
    );
}

#[test]
fn missing_constants_records_and_exceptions_get_an_example() {
    check(
        r#"fun int 0 = 0 | int 1 = 1
           fun word 0w0 = 0
           fun char #"a" = 0
           fun text "" = 0 | text "a" = 1
           fun record {a = true, b = _} = 0
           fun cell (ref NONE, _) = 0
           fun exn Div = 0
           fun bind list = let val x :: _ = list in x end"#,
        expect![[r#"
            1: this match is not exhaustive: missing `2`
            2: this match is not exhaustive: missing `0w1`
            3: this match is not exhaustive: missing `#"b"`
            4: this match is not exhaustive: missing `"aa"`
            5: this match is not exhaustive: missing `{a = false, ...}`
            6: this match is not exhaustive: missing `(ref (SOME _), _)`
            7: this match is not exhaustive: missing `_`
            8: this binding is not exhaustive: missing `nil`
        "#]],
    );
}

#[test]
fn complete_matches_are_silent() {
    check(
        "datatype t = T of bool * int
         fun merge ([], b) = b | merge (a, []) = a | merge (x :: _, y :: _) = [x, y]
         fun only (T (true, n)) = n | only (T (false, _)) = 0
         fun tiny (0w0 : Word1.word) = 0 | tiny 0w1 = 1
         fun either (LESS | EQUAL) = 0 | either GREATER = 1
         fun late (true, _) = 0 | late ((false, true) | (false, false)) = 1
         val handled = 1 handle Div => 2",
        expect![""],
    );
}

#[test]
fn a_rule_that_earlier_rules_cover_is_redundant() {
    check(
        "fun f (true, _) = 1
           | f (_, true) = 2
           | f (true, false) = 3
           | f (false, false) = 4
           | f _ = 5
         val x = 1 handle Div => 2
           | Div => 3",
        expect![[r#"
            3: this rule is redundant: earlier rules match everything that this does
            5: this rule is redundant: earlier rules match everything that this does
            7: this rule is redundant: earlier rules match everything that this does
        "#]],
    );
}

#[test]
fn a_guarded_rule_covers_nothing() {
    check(
        "fun f x = case x of SOME n if n > 0 => 1 | NONE => 0
         fun g x = case x of SOME n if n > 0 => 1 | SOME _ => 2 | NONE => 0",
        expect![[r#"
            1: this match is not exhaustive: missing `SOME _`
        "#]],
    );
}

#[test]
fn a_guard_that_reads_an_ambiguous_variable_is_reported() {
    check(
        "fun both p = case p of ((SOME n, _) | (_, SOME n)) if n > 0 => 1 | _ => 0
         fun apart p = case p of ((SOME n, NONE) | (NONE, SOME n)) if n > 0 => 1 | _ => 0
         fun unread p = case p of ((SOME n, _) | (_, SOME n)) if true => n | _ => 0
         fun covered p = case p of (SOME _, SOME _) => 2
           | ((SOME n, _) | (_, SOME n)) if n > 0 => 1 | _ => 0",
        expect![[r#"
            1: this guard reads `n`, which may be bound in two places: tried for the first alternative only
        "#]],
    );
}

#[test]
fn a_functor_warns_once_however_often_it_is_applied() {
    check(
        "functor F () = struct fun f (SOME x) = x end structure A = F () structure B = F ()",
        expect![[r#"
            1: this match is not exhaustive: missing `NONE`
        "#]],
    );
}
