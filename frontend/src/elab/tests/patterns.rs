//! Mistakes in patterns.

use expect_test::expect;

use super::{check, check_with};

#[test]
fn a_pattern_must_fit_what_it_matches() {
    check(
        "val n = case [1] of NONE => 0 | _ => 1",
        expect![[r#"
            error[pattern-mismatch]: this pattern has the wrong type
             --> a.sml:1:21
              |
            1 | val n = case [1] of NONE => 0 | _ => 1
              |              ---    ^^^^ expected `int list`, found `'a option`
              |              |
              |              this fixes it as `int list`
        "#]],
    );
}

#[test]
fn clauses_must_match_one_type() {
    check(
        "fun f 0 = 1\n  | f \"a\" = 2",
        expect![[r#"
            error[pattern-mismatch]: this pattern has the wrong type
             --> a.sml:2:7
              |
            1 | fun f 0 = 1
              |       - this fixes it as `int`
            2 |   | f "a" = 2
              |       ^^^ expected `int`, found `string`
        "#]],
    );
}

#[test]
fn a_constructor_needs_its_argument() {
    check(
        "fun f SOME = 1",
        expect![[r#"
        error[constructor-arity]: `SOME` needs an argument
         --> a.sml:1:7
          |
        1 | fun f SOME = 1
          |       ^^^^ it takes `'a`
          |
          = help: to match any argument, write `(SOME _)`
    "#]],
    );
}

#[test]
fn a_constant_constructor_takes_no_argument() {
    check(
        "fun f (NONE x) = x",
        expect![[r#"
        error[constructor-arity]: `NONE` takes no argument
         --> a.sml:1:13
          |
        1 | fun f (NONE x) = x
          |             ^ remove this
    "#]],
    );
}

#[test]
fn a_function_is_not_a_constructor() {
    check(
        "fun f (xs @ ys) = xs",
        expect![[r#"
        error[not-a-constructor]: `@` is not a constructor
         --> a.sml:1:11
          |
        1 | fun f (xs @ ys) = xs
          |           ^ a pattern needs a constructor here
          |
         ::: basis/required/top-level-list.sml:1:8
          |
        1 | val op @ = List.@
          |        - declared as a value here
    "#]],
    );
}

#[test]
fn a_misspelt_constructor_is_one_mistake() {
    check(
        "datatype t = Leaf | Node of t * t\n\
         fun size (Nod (a, b)) = size a + size b\n  \
         | size Leaf = 1",
        expect![[r#"
            error[unbound-value]: unknown value `Nod`
             --> a.sml:2:11
              |
            2 | fun size (Nod (a, b)) = size a + size b
              |           ^^^ not found in this scope
              |
              = help: did you mean `Node`?
        "#]],
    );
}

#[test]
fn a_variable_is_bound_once() {
    check(
        "fun same (x, x) = true",
        expect![[r#"
        error[duplicate-variable]: `x` is bound twice
         --> a.sml:1:14
          |
        1 | fun same (x, x) = true
          |           -  ^ bound again here
          |           |
          |           first bound here
    "#]],
    );
}

#[test]
fn a_nested_case_takes_the_outer_arms() {
    check(
        "fun f (a, b) =\n  \
         case a of\n    \
         SOME x =>\n      \
         case b of\n        \
         [] => x\n      \
         | _ :: _ => 0\n  \
         | NONE => 1",
        expect![[r#"
            error[pattern-mismatch]: this pattern has the wrong type
             --> a.sml:7:5
              |
            4 |       case b of
              |            - this fixes it as `'a list`
            ...
            7 |   | NONE => 1
              |     ^^^^ expected `'a list`, found `'b option`
              |
              = help: if this arm belongs to the outer match, put the inner one in parentheses
        "#]],
    );
}

#[test]
fn a_flexible_record_needs_its_type() {
    check(
        "fun first pair = #1 pair",
        expect![[r#"
        error[unresolved-record]: this record's type is not known
         --> a.sml:1:18
          |
        1 | fun first pair = #1 pair
          |                  ^^ only `{1: 'a, ...}` is known
          |
          = help: give the record or tuple a type annotation that lists all its fields
    "#]],
    );
}

#[test]
fn a_handler_matches_exceptions() {
    check(
        "val x = 1 handle 0 => 2",
        expect![[r#"
        error[pattern-mismatch]: a handler matches exceptions
         --> a.sml:1:18
          |
        1 | val x = 1 handle 0 => 2
          |                  ^ expected `exn`, found `int`
    "#]],
    );
}

#[test]
fn alternatives_bind_the_same_variables() {
    check_with(
        &["allowOrPats true"],
        "fun f (SOME x | NONE) = 0",
        expect![[r#"
        error[or-pattern-variables]: `x` is not bound in every alternative
         --> a.sml:1:17
          |
        1 | fun f (SOME x | NONE) = 0
          |             -   ^^^^ this does not bind `x`
          |             |
          |             bound here
    "#]],
    );
}

#[test]
fn a_functors_match_is_reported_once() {
    check(
        "functor F (datatype t = A | B) = struct fun f A = 1 end\n\
         structure X = F (datatype t = A | B)\n\
         structure Y = F (datatype t = A | B)",
        expect![[r#"
            warning[inexhaustive-match]: this match is not exhaustive
             --> a.sml:1:45
              |
            1 | functor F (datatype t = A | B) = struct fun f A = 1 end
              |                                             ^^^^^^^ missing `B`
        "#]],
    );
}
