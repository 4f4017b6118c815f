//! One message for each mistake, and the limit on nesting.

use expect_test::expect;

use super::*;

#[test]
fn each_broken_declaration_is_reported_once() {
    check(
        "val a = (1 +)\nval b = 2\nstructure S =\nstruct\n  fun f x =\n    let\n      val y = if x then 1\n    in\n      y\n    end\n  val c = ]\nend\nval d = fn x -> x",
        expect![[r#"
            error[syntax]: expected an expression, found `)`
             --> test.sml:1:13
              |
            1 | val a = (1 +)
              |             ^
            error[unclosed]: expected `else`, found `in`
             --> test.sml:7:26
              |
            7 |       val y = if x then 1
              |               --         ^ `else` should follow
              |               |
              |               to go with this `if`
              |
              = help: every `if` needs an `else`; write `else ()` to do nothing
            error[syntax]: expected an expression, found `]`
              --> test.sml:11:11
               |
            11 |   val c = ]
               |           ^
            error[syntax]: expected `=>`, found `->`
              --> test.sml:13:14
               |
            13 | val d = fn x -> x
               |              ^^
               |
               = help: an arm is `pattern => result`; `->` is for types
        "#]],
    );
}

#[test]
fn a_missing_end_is_found_before_the_next_declaration() {
    check(
        "fun f x =\n  let val y = x\n  in y\nfun g x = x",
        expect![[r#"
        error[unclosed]: expected `end`, found `fun`
         --> test.sml:3:7
          |
        2 |   let val y = x
          |   --- to go with this `let`
        3 |   in y
          |       ^ `end` should follow
    "#]],
    );
}

#[test]
fn a_missing_end_is_found_by_indentation() {
    check(
        "structure S =\nstruct\n  fun f x =\n    let val y = x\n    in y\nend\nval z = 1",
        expect![[r#"
            error[unclosed]: this `let` has no `end`
             --> test.sml:4:5
              |
            4 |     let val y = x
              |     ^^^
            5 |     in y
            6 | end
              | --- by its indentation, this `end` closes an outer block
        "#]],
    );
}

#[test]
fn an_unindented_structure_is_not_reported_as_unclosed() {
    check(
        "structure S =\nstruct\nval a = 1 +\nend\nfunctor F () = struct end",
        expect![[r#"
        error[syntax]: expected an expression, found `end`
         --> test.sml:3:12
          |
        3 | val a = 1 +
          |            ^ an expression should follow
    "#]],
    );
}

#[test]
fn specifications_recover_too() {
    check(
        "signature S = sig\n  val a = int\n  val b : int\n  type 1\nend",
        expect![[r#"
        error[syntax]: expected `:`, found `=`
         --> test.sml:2:9
          |
        2 |   val a = int
          |         ^
        error[syntax]: expected a name for the type, found `1`
         --> test.sml:4:8
          |
        4 |   type 1
          |        ^
    "#]],
    );
}

/// The codes of the errors in `before`, then `open` and `close` `depth` times around `middle`.
fn nested_errors([before, open, middle, close]: [&str; 4], depth: usize) -> Vec<&'static str> {
    let text = [before, &open.repeat(depth), middle, &close.repeat(depth)].concat();
    let source = SourceMap::default().add("test.sml", text.into_bytes()).unwrap();
    let parsed = parse(&source, Annotations::default(), standard_fixities());
    parsed.errors.iter().map(|error| error.code.0).collect()
}

#[test]
fn deep_nesting_needs_no_large_stack() {
    for shape in [
        ["val x = ", "let val y = 1 in if y then 1 else (", "1", ") end"],
        ["val x = ", "1 :: ", "nil", ""],
        ["val x = ", "", "1", " + 1"],
        ["fn ", "SOME (", "x", ")"],
        ["type t = ", "t -> ", "t", " list"],
        ["", "local in ", "", " end"],
        ["structure S = ", "struct structure S = ", "S", " end"],
        ["signature S = ", "sig structure S : ", "S", " end"],
    ] {
        // The pattern lacks its `=>`, so that a deep tree is also dropped after an error.
        let expected: &[&str] = if shape[0] == "fn " { &["syntax"] } else { &[] };
        assert_eq!(nested_errors(shape, 20_000), expected, "{shape:?}");
    }
}

#[test]
fn nesting_past_the_limit_is_refused() {
    assert_eq!(nested_errors(["type t = ", "(", "t", ")"], MAX_NESTING), ["too-deep"]);
    assert_eq!(nested_errors(["val x = ", "", "1", " + 1"], MAX_NESTING), ["too-deep"]);
}

#[test]
fn a_program_with_a_token_missing_gets_few_messages() {
    let program = "structure S :> sig type t val f : t -> t end =\n struct\n  datatype t = A | B of \
        { x : int }\n  fun f A = B { x = 1 }\n    | f ( B r ) =\n     let\n       val y = # x r\n     \
        in\n       if y > 0 then A else f A\n     end\n  val g = fn [ x ] => ( x , x )\n end\n \
        val z = S.f";
    let words: Vec<_> = program.split(' ').collect();
    for left_out in 0..words.len() {
        let text = [&words[..left_out], &words[left_out + 1..]].concat().join(" ");
        assert!(nested_errors([&text, "", "", ""], 0).len() <= 2, "{text}");
    }
}
