//! Names that are not bound.

use expect_test::expect;

use super::{check, check_with};

#[test]
fn a_near_variable_is_suggested() {
    check(
        "val count = 1\nval n = cuont + 1",
        expect![[r#"
        error[unbound-value]: unknown value `cuont`
         --> a.sml:2:9
          |
        2 | val n = cuont + 1
          |         ^^^^^ not found in this scope
          |
          = help: did you mean `count`?
    "#]],
    );
}

#[test]
fn a_near_library_value_is_suggested() {
    check(
        "val n = lenght [1]",
        expect![[r#"
        error[unbound-value]: unknown value `lenght`
         --> a.sml:1:9
          |
        1 | val n = lenght [1]
          |         ^^^^^^ not found in this scope
          |
          = help: did you mean `length`?
    "#]],
    );
}

#[test]
fn a_near_member_is_suggested() {
    check(
        "val s = Int.tostring 1",
        expect![[r#"
        error[unbound-value]: `Int` has no value `tostring`
         --> a.sml:1:9
          |
        1 | val s = Int.tostring 1
          |         ^^^^^^^^^^^^ not found in `Int`
          |
          = help: did you mean `toString`?
    "#]],
    );
}

#[test]
fn a_near_structure_is_suggested() {
    check(
        r#"val n = Strng.size "a""#,
        expect![[r#"
        error[unbound-structure]: unknown structure `Strng`
         --> a.sml:1:9
          |
        1 | val n = Strng.size "a"
          |         ^^^^^^^^^^ not found in this scope
          |
          = help: did you mean `String`?
    "#]],
    );
}

#[test]
fn a_near_type_is_suggested() {
    check(
        r#"val s : String = "a""#,
        expect![[r#"
        error[unbound-type]: unknown type `String`
         --> a.sml:1:9
          |
        1 | val s : String = "a"
          |         ^^^^^^ not found in this scope
          |
          = help: did you mean `string`?
    "#]],
    );
}

#[test]
fn another_languages_operator_is_translated() {
    check(
        "val b = true && false",
        expect![[r#"
            error[unbound-value]: unknown value `&&`
             --> a.sml:1:14
              |
            1 | val b = true && false
              |              ^^ not found in this scope
              |
              = help: Standard ML writes this as `andalso`
        "#]],
    );
}

#[test]
fn val_is_not_recursive() {
    check(
        "val loop = fn n => loop (n + 1)",
        expect![[r#"
        error[unbound-value]: unknown value `loop`
         --> a.sml:1:20
          |
        1 | val loop = fn n => loop (n + 1)
          |                    ^^^^ not found in this scope
          |
          = help: a `val` cannot refer to itself: use `fun` or `val rec`
    "#]],
    );
}

#[test]
fn a_signature_is_not_a_structure() {
    check(
        "signature S = sig end\nstructure X = S",
        expect![[r#"
        error[unbound-structure]: unknown structure `S`
         --> a.sml:2:15
          |
        2 | structure X = S
          |               ^ not found in this scope
          |
          = help: `S` is a signature
    "#]],
    );
}

#[test]
fn a_missing_library_is_named() {
    check(
        "val _ = MLton.eq (1, 1)",
        expect![[r#"
        error[unbound-structure]: unknown structure `MLton`
         --> a.sml:1:9
          |
        1 | val _ = MLton.eq (1, 1)
          |         ^^^^^^^^ not found in this scope
          |
          = help: to use it, add `$(SML_LIB)/basis/mlton.mlb` to the `.mlb` file
    "#]],
    );
}

#[test]
fn opening_an_unknown_structure_is_one_mistake() {
    check(
        "open Missing\nval x = first (second third)",
        expect![[r#"
        error[unbound-structure]: unknown structure `Missing`
         --> a.sml:1:6
          |
        1 | open Missing
          |      ^^^^^^^ not found in this scope
    "#]],
    );
}

#[test]
fn a_type_needs_its_argument() {
    check(
        "val xs : list = []",
        expect![[r#"
        error[type-arity]: `list` takes 1 type argument
         --> a.sml:1:10
          |
        1 | val xs : list = []
          |          ^^^^ given no arguments
          |
          = help: the argument comes first, as in `int list`
    "#]],
    );
}

#[test]
fn a_datatype_lists_its_type_variables() {
    check(
        "datatype tree = Leaf | Node of 'a",
        expect![[r#"
        error[unbound-type-variable]: the type variable `'a` is not bound
         --> a.sml:1:32
          |
        1 | datatype tree = Leaf | Node of 'a
          |                                ^^ not a parameter of this declaration
          |
          = help: a type lists its parameters first, as in `'a t`
    "#]],
    );
}

#[test]
fn an_unused_variable_warns_when_asked() {
    check_with(
        &["warnUnused true"],
        "val _ = let val spare = 1 val used = 2 in used end",
        expect![[r#"
            warning[unused-variable]: `spare` is never used
             --> a.sml:1:17
              |
            1 | val _ = let val spare = 1 val used = 2 in used end
              |                 ^^^^^
        "#]],
    );
}
