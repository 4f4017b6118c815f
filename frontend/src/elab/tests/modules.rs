//! Structures and functors that do not fit their signatures.

use expect_test::expect;

use super::check;

#[test]
fn a_missing_value_is_named() {
    check(
        "signature S = sig val insert : int end\nstructure X : S = struct val insrt = 1 end",
        expect![[r#"
            error[signature-mismatch]: the structure lacks the value `insert`
             --> a.sml:2:15
              |
            1 | signature S = sig val insert : int end
              |                       ------ specified here
            2 | structure X : S = struct val insrt = 1 end
              |               ^ this needs `insert`
              |
              = help: should it replace `insrt`?
        "#]],
    );
}

#[test]
fn a_missing_type_is_one_mistake() {
    check(
        "signature S = sig type t val x : t end\nstructure X : S = struct val x = 1 end",
        expect![[r#"
            error[signature-mismatch]: the structure lacks the type `t`
             --> a.sml:2:15
              |
            1 | signature S = sig type t val x : t end
              |                        - specified here
            2 | structure X : S = struct val x = 1 end
              |               ^ this needs `t`
        "#]],
    );
}

#[test]
fn a_missing_structure_is_one_mistake() {
    check(
        "signature S = sig structure A : sig type t end val x : A.t end\n\
         structure X : S = struct val x = 1 end",
        expect![[r#"
            error[signature-mismatch]: the structure lacks the structure `A`
             --> a.sml:2:15
              |
            2 | structure X : S = struct val x = 1 end
              |               ^ this needs `A`
        "#]],
    );
}

#[test]
fn a_value_of_the_wrong_type_is_blamed() {
    check(
        "signature S = sig val size : string -> int end\n\
         structure X : S = struct\n  \
         fun size s = s ^ s\n\
         end",
        expect![[r#"
            error[signature-mismatch]: `size` does not have the type that the signature gives it
             --> a.sml:3:7
              |
            1 | signature S = sig val size : string -> int end
              |                       ---- specified as `string -> int`
            2 | structure X : S = struct
            3 |   fun size s = s ^ s
              |       ^^^^ it has type `string -> string`
              |
              = note: the part that differs: expected `int`, found `string`
                      expected: string -> int
                                          ^^^
                         found: string -> string
                                          ^^^^^^
        "#]],
    );
}

#[test]
fn a_value_must_be_polymorphic_enough() {
    check(
        "structure X : sig val id : 'a -> 'a end = struct\n  fun id x = x + 0\nend",
        expect![[r#"
            error[signature-mismatch]: `id` does not have the type that the signature gives it
             --> a.sml:2:7
              |
            1 | structure X : sig val id : 'a -> 'a end = struct
              |                       -- specified as `'a -> 'a`
            2 |   fun id x = x + 0
              |       ^^ it has type `int -> int`
              |
              = note: the part that differs: expected `'a`, found `int`
                      expected: 'a -> 'a
                                ^^
                         found: int -> int
                                ^^^
        "#]],
    );
}

#[test]
fn a_computed_value_is_not_polymorphic() {
    check(
        "structure X : sig val cell : 'a list ref end = struct\n  val cell = ref []\nend",
        expect![[r#"
            error[signature-mismatch]: `cell` does not have the type that the signature gives it
             --> a.sml:2:7
              |
            1 | structure X : sig val cell : 'a list ref end = struct
              |                       ---- specified as `'a list ref`
            2 |   val cell = ref []
              |       ^^^^ it has type `'b list ref`
              |
              = note: only a value is polymorphic, not the result of a computation
        "#]],
    );
}

#[test]
fn a_nested_member_is_named_in_full() {
    check(
        "structure X : sig structure A : sig type t = int end end = struct\n  \
         structure A = struct type t = bool end\n\
         end",
        expect![[r#"
            error[signature-mismatch]: the type `A.t` does not match its specification
             --> a.sml:2:29
              |
            1 | structure X : sig structure A : sig type t = int end end = struct
              |                                          - the signature needs `int`
            2 |   structure A = struct type t = bool end
              |                             ^ this is `bool`
        "#]],
    );
}

#[test]
fn an_eqtype_must_admit_equality() {
    check(
        "structure X : sig eqtype t end = struct\n  type t = real\nend",
        expect![[r#"
        error[signature-mismatch]: the type `t` must admit equality
         --> a.sml:2:8
          |
        1 | structure X : sig eqtype t end = struct
          |                          - specified with equality here
        2 |   type t = real
          |        ^ this type does not
    "#]],
    );
}

#[test]
fn a_datatype_must_have_the_same_constructors() {
    check(
        "structure X : sig datatype t = A | B end = struct\n  datatype t = A\nend",
        expect![[r#"
        error[signature-mismatch]: the type `t` does not match its specification
         --> a.sml:2:12
          |
        1 | structure X : sig datatype t = A | B end = struct
          |                            - specified here
        2 |   datatype t = A
          |            ^ this lacks the constructor `B`
    "#]],
    );
}

#[test]
fn a_type_must_take_as_many_arguments() {
    check(
        "structure X : sig type 'a t end = struct\n  type t = int\nend",
        expect![[r#"
        error[signature-mismatch]: the type `t` does not match its specification
         --> a.sml:2:8
          |
        1 | structure X : sig type 'a t end = struct
          |                           - specified with 1 type argument
        2 |   type t = int
          |        ^ this takes no type arguments
    "#]],
    );
}

#[test]
fn an_exception_must_be_one() {
    check(
        "structure X : sig exception E end = struct\n  val E = Div\nend",
        expect![[r#"
        error[signature-mismatch]: `E` must be an exception
         --> a.sml:2:7
          |
        1 | structure X : sig exception E end = struct
          |                             - specified here
        2 |   val E = Div
          |       ^ this is not
    "#]],
    );
}

#[test]
fn an_opaque_type_is_hidden() {
    check(
        "structure X :> sig type t val x : t end = struct type t = int val x = 1 end\n\
         val n : int = X.x",
        expect![[r#"
            error[annotation-mismatch]: the type differs from its annotation
             --> a.sml:2:15
              |
            2 | val n : int = X.x
              |         ---   ^^^ expected `int`, found `X.t`
              |         |
              |         annotated as `int`
        "#]],
    );
}

#[test]
fn a_functors_argument_must_fit() {
    check(
        "functor F (val limit : int) = struct end\n\
         structure A = struct val limit = 1.0 end\n\
         structure X = F (A)",
        expect![[r#"
            error[signature-mismatch]: `limit` does not have the type that the signature gives it
             --> a.sml:3:15
              |
            1 | functor F (val limit : int) = struct end
              |                ----- specified as `int`
            2 | structure A = struct val limit = 1.0 end
              |                          ----- it has type `real`
            3 | structure X = F (A)
              |               ^ the signature is matched here
        "#]],
    );
}

#[test]
fn each_application_makes_new_types() {
    check(
        "functor F () = struct datatype t = T end\n\
         structure A = F ()\n\
         structure B = F ()\n\
         val ts = [A.T, B.T]",
        expect![[r#"
            error[element-mismatch]: these elements have different types
             --> a.sml:4:16
              |
            4 | val ts = [A.T, B.T]
              |           ---  ^^^ expected `A.t`, found `B.t`
              |           |
              |           the first element is `A.t`
        "#]],
    );
}

#[test]
fn a_functors_mistake_is_reported_once() {
    check(
        "functor F (type t val x : t) = struct val n : int = x end\n\
         structure A = F (type t = int val x = 1)\n\
         structure B = F (type t = real val x = 1.0)",
        expect![[r#"
            error[annotation-mismatch]: the type differs from its annotation
             --> a.sml:1:53
              |
            1 | functor F (type t val x : t) = struct val n : int = x end
              |                                               ---   ^ expected `int`, found `t`
              |                                               |
              |                                               annotated as `int`
        "#]],
    );
}

#[test]
fn a_functors_datatype_gains_no_equality() {
    check(
        "functor F (type t) = struct datatype u = U of t end\n\
         structure A = F (type t = int)\n\
         val b = A.U 1 = A.U 2",
        expect![[r#"
            error[no-equality]: this type does not admit equality
             --> a.sml:3:9
              |
            3 | val b = A.U 1 = A.U 2
              |         ^^^^^ - this needs `''a`
              |         |
              |         expected `''a`, found `A.u`
              |
              = note: values of type `A.u` cannot be compared with `=`
        "#]],
    );
}
