//! Mistakes in declarations.

use expect_test::expect;

use super::check;

#[test]
fn a_value_must_fit_its_annotation() {
    check(
        r#"val n : int = "one""#,
        expect![[r#"
        error[annotation-mismatch]: the type differs from its annotation
         --> a.sml:1:15
          |
        1 | val n : int = "one"
          |         ---   ^^^^^ expected `int`, found `string`
          |         |
          |         annotated as `int`
    "#]],
    );
}

#[test]
fn a_result_must_fit_its_annotation() {
    check(
        "fun f x : string =\n  let val y = x + 1\n  in y end",
        expect![[r#"
        error[annotation-mismatch]: the type differs from its annotation
         --> a.sml:3:6
          |
        1 | fun f x : string =
          |           ------ annotated as `string`
        2 |   let val y = x + 1
        3 |   in y end
          |      ^ expected `string`, found `int`
          |
          = help: convert an `int` with `Int.toString`
    "#]],
    );
}

#[test]
fn clauses_must_give_one_type() {
    check(
        "fun f 0 = \"zero\"\n  | f n = n",
        expect![[r#"
        error[arm-mismatch]: these arms have different types
         --> a.sml:2:11
          |
        1 | fun f 0 = "zero"
          |           ------ the first arm gives `string`
        2 |   | f n = n
          |           ^ expected `string`, found `int`
          |
          = help: convert an `int` with `Int.toString`
    "#]],
    );
}

#[test]
fn a_recursive_call_must_fit() {
    check(
        "fun count [] = 0\n  | count (_ :: rest) = 1 + count 3",
        expect![[r#"
        error[argument-mismatch]: this argument has the wrong type
         --> a.sml:2:35
          |
        2 |   | count (_ :: rest) = 1 + count 3
          |                             ----- ^ expected `'a list`, found `int`
          |                             |
          |                             this takes `'a list`
    "#]],
    );
}

#[test]
fn an_explicit_type_variable_stands_for_any_type() {
    check(
        "fun inc (x : 'a) = x + 1",
        expect![[r#"
        error[argument-mismatch]: this operand has the wrong type
         --> a.sml:1:20
          |
        1 | fun inc (x : 'a) = x + 1
          |                    ^ - this needs `int`
          |                    |
          |                    expected `int`, found `'a`
          |
          = note: the operator works only on integers, words and reals
          = note: `'a` is written in the program, so it must stand for any type
    "#]],
    );
}

#[test]
fn equality_needs_an_equality_type_variable() {
    check(
        "fun same (x : 'a, y) = x = y",
        expect![[r#"
        error[no-equality]: this type does not admit equality
         --> a.sml:1:24
          |
        1 | fun same (x : 'a, y) = x = y
          |                        ^ - this needs `''b`
          |                        |
          |                        expected `''b`, found `'a`
          |
          = note: values of type `'a` cannot be compared with `=`
          = help: a type variable that admits equality starts with two quotes, as `''a` does
    "#]],
    );
}

#[test]
fn a_type_variable_is_bound_once() {
    check(
        "fun 'a f (x : 'a) = let fun 'a g (y : 'a) = y in x end",
        expect![[r#"
        error[rebound-type-variable]: the type variable `'a` is already in scope
         --> a.sml:1:29
          |
        1 | fun 'a f (x : 'a) = let fun 'a g (y : 'a) = y in x end
          |                             ^^ an enclosing declaration binds it
          |
          = help: choose another name, or leave it out to mean the outer one
    "#]],
    );
}

#[test]
fn only_a_value_is_polymorphic() {
    check(
        "val cell : 'a list ref = ref []",
        expect![[r#"
        error[value-restriction]: `cell` cannot be polymorphic
         --> a.sml:1:5
          |
        1 | val cell : 'a list ref = ref []
          |     ^^^^ `'a` cannot be generalised
          |
          = note: only a value is polymorphic, not the result of a computation
          = help: if it is a function, give it a parameter: `fun f x = ... x`
    "#]],
    );
}

#[test]
fn an_undetermined_type_warns() {
    check(
        "val reverse = rev o rev",
        expect![[r#"
        warning[undetermined-type]: the type of `reverse` is not determined
         --> a.sml:1:5
          |
        1 | val reverse = rev o rev
          |     ^^^^^^^ its type is `'a list -> 'a list`
          |
          = note: only a value is polymorphic, not the result of a computation
          = help: add a type annotation, or make it a function
    "#]],
    );
}

#[test]
fn a_datatype_stays_in_its_let() {
    check(
        "val x = let datatype t = T in T end",
        expect![[r#"
        error[type-escapes]: a datatype leaves the `let` that declares it
         --> a.sml:1:31
          |
        1 | val x = let datatype t = T in T end
          |                      -        ^ this gives `t`
          |                      |
          |                      declared here
    "#]],
    );
}

#[test]
fn a_datatype_cannot_reach_an_older_variable() {
    check(
        "val cell = ref NONE\ndatatype t = T\nval () = cell := SOME T",
        expect![[r#"
        error[type-escapes]: a type is used outside its scope
         --> a.sml:3:18
          |
        2 | datatype t = T
          |          - declared here
        3 | val () = cell := SOME T
          |               -- ^^^^^^ expected `'a option`, found `t option`
          |               |
          |               this needs `'a option`
          |
          = note: `t` cannot be in the type of something that was declared before it
    "#]],
    );
}

#[test]
fn two_types_of_one_name_are_told_apart() {
    check(
        "datatype t = A\nfun f A = 1\ndatatype t = B\nval n = f B",
        expect![[r#"
        error[argument-mismatch]: this argument has the wrong type
         --> a.sml:4:11
          |
        1 | datatype t = A
          |          - one `t` is declared here
        2 | fun f A = 1
        3 | datatype t = B
          |          - another `t` is declared here
        4 | val n = f B
          |         - ^ expected `t`, found `t`
          |         |
          |         this takes `t`
          |
          = note: two different types are called `t`
    "#]],
    );
}

#[test]
fn an_abstype_hides_equality() {
    check(
        "abstype t = T with val t = T end\nval b = t = t",
        expect![[r#"
        error[no-equality]: this type does not admit equality
         --> a.sml:2:9
          |
        2 | val b = t = t
          |         ^ - this needs `''a`
          |         |
          |         expected `''a`, found `t`
          |
          = note: values of type `t` cannot be compared with `=`
    "#]],
    );
}

#[test]
fn only_an_exception_can_be_renamed() {
    check(
        "val e = Div\nexception E = e",
        expect![[r#"
        error[not-an-exception]: `e` is not an exception
         --> a.sml:2:15
          |
        1 | val e = Div
          |     - declared here
        2 | exception E = e
          |               ^ only an exception can be given another name
    "#]],
    );
}

#[test]
fn a_function_that_hides_a_constructor_warns() {
    check(
        "datatype t = A\nfun A x = x",
        expect![[r#"
        warning[rebound-constructor]: this function hides the constructor `A`
         --> a.sml:2:5
          |
        1 | datatype t = A
          |              - declared as a constructor here
        2 | fun A x = x
          |     ^ defined as a function here
    "#]],
    );
}
