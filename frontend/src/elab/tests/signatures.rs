//! Ill-formed signatures.

use expect_test::expect;

use super::check;

#[test]
fn a_name_is_specified_once() {
    check(
        "signature S = sig\n  val x : int\n  val x : bool\nend",
        expect![[r#"
        error[duplicate-specification]: the value `x` is specified twice
         --> a.sml:3:3
          |
        2 |   val x : int
          |       - first specified here
        3 |   val x : bool
          |   ^^^^^^^^^^^^ specified again here
    "#]],
    );
}

#[test]
fn include_must_not_repeat_a_name() {
    check(
        "signature A = sig type t end\nsignature S = sig type t include A end",
        expect![[r#"
        error[duplicate-specification]: the type `t` is specified twice
         --> a.sml:2:26
          |
        2 | signature S = sig type t include A end
          |                        - ^^^^^^^^^ specified again here
          |                        |
          |                        first specified here
    "#]],
    );
}

#[test]
fn where_type_needs_a_flexible_type() {
    check(
        "signature S = sig type t = int end where type t = bool",
        expect![[r#"
        error[where-type]: `where type` cannot define `t`
         --> a.sml:1:47
          |
        1 | signature S = sig type t = int end where type t = bool
          |                        - specified here       ^ it already has a definition
    "#]],
    );
}

#[test]
fn where_type_keeps_equality() {
    check(
        "signature S = sig eqtype t end where type t = real",
        expect![[r#"
        error[where-type]: `where type` cannot define `t`
         --> a.sml:1:43
          |
        1 | signature S = sig eqtype t end where type t = real
          |                          - specified here ^ it must admit equality, and `real` does not
    "#]],
    );
}

#[test]
fn where_type_needs_a_type_of_the_signature() {
    check(
        "signature S = sig type item end where type iten = int",
        expect![[r#"
        error[unbound-type]: the signature has no type `iten`
         --> a.sml:1:44
          |
        1 | signature S = sig type item end where type iten = int
          |                                            ^^^^ not found in the signature
          |
          = help: did you mean `item`?
    "#]],
    );
}

#[test]
fn sharing_needs_a_flexible_type() {
    check(
        "signature S = sig type t type u = t list sharing type t = u end",
        expect![[r#"
        error[sharing]: the type `u` cannot be shared
         --> a.sml:1:59
          |
        1 | signature S = sig type t type u = t list sharing type t = u end
          |                                                           ^ it has a definition
          |
          = help: to equate a type with one that is already known, use `where type`
    "#]],
    );
}

#[test]
fn an_unmet_sharing_constraint_shows_both_types() {
    check(
        "signature T = sig type t end\n\
         functor F (structure A : T structure B : T sharing A = B) = struct end\n\
         structure X = F (\n  \
         structure A = struct type t = int end\n  \
         structure B = struct type t = bool end)",
        expect![[r#"
            error[signature-mismatch]: the type `B.t` does not match its specification
             --> a.sml:5:29
              |
            1 | signature T = sig type t end
              |                        - the signature needs `int`
            ...
            5 |   structure B = struct type t = bool end)
              |                             ^ this is `bool`
        "#]],
    );
}
