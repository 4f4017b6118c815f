//! Mistakes in expressions.

use expect_test::expect;

use super::{check, check_with};

#[test]
fn an_int_is_not_a_real() {
    check(
        "val x = 1 + 2.0",
        expect![[r#"
        error[argument-mismatch]: this operand has the wrong type
         --> a.sml:1:13
          |
        1 | val x = 1 + 2.0
          |           - ^^^ expected `int`, found `real`
          |           |
          |           this needs `int`
          |
          = help: convert a `real` with `floor`, `ceil`, `round` or `trunc`
    "#]],
    );
}

#[test]
fn plus_does_not_join_strings() {
    check(
        r#"val s = "a" + "b""#,
        expect![[r#"
        error[argument-mismatch]: this operand has the wrong type
         --> a.sml:1:9
          |
        1 | val s = "a" + "b"
          |         ^^^ - this needs `int`
          |         |
          |         expected `int`, found `string`
          |
          = note: the operator works only on integers, words and reals
          = help: join strings with `^`
    "#]],
    );
}

#[test]
fn integers_are_divided_with_div() {
    check(
        "fun half (n : int) = n / 2",
        expect![[r#"
        error[argument-mismatch]: this operand has the wrong type
         --> a.sml:1:22
          |
        1 | fun half (n : int) = n / 2
          |                      ^ - this needs `real`
          |                      |
          |                      expected `real`, found `int`
          |
          = help: divide integers with `div`
    "#]],
    );
}

#[test]
fn reals_have_no_equality() {
    check(
        "fun same (x : real) = x = 1.0",
        expect![[r#"
        error[no-equality]: this type does not admit equality
         --> a.sml:1:23
          |
        1 | fun same (x : real) = x = 1.0
          |                       ^ - this needs `''a`
          |                       |
          |                       expected `''a`, found `real`
          |
          = note: values of type `real` cannot be compared with `=`
          = help: compare reals with `Real.==`
    "#]],
    );
}

#[test]
fn functions_have_no_equality() {
    check(
        "fun f x = x + 1\nval b = f = f",
        expect![[r#"
        error[no-equality]: this type does not admit equality
         --> a.sml:2:9
          |
        2 | val b = f = f
          |         ^ - this needs `''a`
          |         |
          |         expected `''a`, found `int -> int`
          |
          = note: values of type `int -> int` cannot be compared with `=`
    "#]],
    );
}

#[test]
fn a_string_operand_needs_converting() {
    check(
        "val n = 3\nval s = \"n = \" ^ n",
        expect![[r#"
        error[argument-mismatch]: this operand has the wrong type
         --> a.sml:2:18
          |
        2 | val s = "n = " ^ n
          |                - ^ expected `string`, found `int`
          |                |
          |                this needs `string`
          |
          = help: convert an `int` with `Int.toString`
    "#]],
    );
}

#[test]
fn a_character_is_not_a_string() {
    check(
        r#"fun isA (c : char) = c = "a""#,
        expect![[r#"
        error[argument-mismatch]: this operand has the wrong type
         --> a.sml:1:26
          |
        1 | fun isA (c : char) = c = "a"
          |                        - ^^^ expected `char`, found `string`
          |                        |
          |                        this needs `char`
          |
          = help: a character is written as `#"a"`
    "#]],
    );
}

#[test]
fn a_condition_must_be_a_bool() {
    check(
        "val x = if 1 then 2 else 3",
        expect![[r#"
        error[condition-mismatch]: `if` needs a `bool`
         --> a.sml:1:12
          |
        1 | val x = if 1 then 2 else 3
          |            ^ expected `bool`, found `int`
    "#]],
    );
}

#[test]
fn branches_must_agree() {
    check(
        "fun f b =\n  if b then 1\n  else \"none\"",
        expect![[r#"
        error[branch-mismatch]: these branches have different types
         --> a.sml:3:8
          |
        2 |   if b then 1
          |             - `then` gives `int`
        3 |   else "none"
          |        ^^^^^^ expected `int`, found `string`
    "#]],
    );
}

#[test]
fn arms_must_agree() {
    check(
        "fun f x =\n  case x of\n    NONE => 0\n  | SOME s => s ^ \"!\"",
        expect![[r#"
        error[arm-mismatch]: these arms have different types
         --> a.sml:4:15
          |
        3 |     NONE => 0
          |             - the first arm gives `int`
        4 |   | SOME s => s ^ "!"
          |               ^^^^^^^ expected `int`, found `string`
    "#]],
    );
}

#[test]
fn a_handler_gives_the_guarded_type() {
    check(
        r#"val x = 1 div 0 handle Div => "oops""#,
        expect![[r#"
        error[arm-mismatch]: a handler must give the type of the expression that it guards
         --> a.sml:1:31
          |
        1 | val x = 1 div 0 handle Div => "oops"
          |         -------               ^^^^^^ expected `int`, found `string`
          |         |
          |         this gives `int`
    "#]],
    );
}

#[test]
fn list_elements_must_agree() {
    check(
        r#"val xs = [1, 2, "three"]"#,
        expect![[r#"
        error[element-mismatch]: these elements have different types
         --> a.sml:1:17
          |
        1 | val xs = [1, 2, "three"]
          |           -     ^^^^^^^ expected `int`, found `string`
          |           |
          |           the first element is `int`
    "#]],
    );
}

#[test]
fn raise_needs_an_exception() {
    check(
        r#"fun f () = raise "oops""#,
        expect![[r#"
        error[raise-mismatch]: `raise` needs an exception
         --> a.sml:1:18
          |
        1 | fun f () = raise "oops"
          |                  ^^^^^^ expected `exn`, found `string`
    "#]],
    );
}

#[test]
fn curried_arguments_for_a_tuple() {
    check(
        "fun add (a, b) = a + b\nval x = add 1 2",
        expect![[r#"
        error[argument-mismatch]: this argument has the wrong type
         --> a.sml:2:13
          |
        2 | val x = add 1 2
          |         --- ^ expected `int * int`, found `int`
          |         |
          |         this takes `int * int`
          |
          = help: it takes one tuple of 2 components: write `f (a, b)`, not `f a b`
    "#]],
    );
}

#[test]
fn a_tuple_for_curried_arguments() {
    check(
        "fun add a b = a + b + 1\nval x = add (1, 2)",
        expect![[r#"
        error[argument-mismatch]: this argument has the wrong type
         --> a.sml:2:13
          |
        2 | val x = add (1, 2)
          |         --- ^^^^^^ expected `int`, found `int * int`
          |         |
          |         this takes `int`
          |
          = help: it takes its arguments one at a time: write `f a b`, not `f (a, b)`
    "#]],
    );
}

#[test]
fn a_tuple_of_the_wrong_size() {
    check(
        "fun add (a, b) = a + b + 1\nval x = add (1, 2, 3)",
        expect![[r#"
        error[argument-mismatch]: this argument has the wrong type
         --> a.sml:2:13
          |
        2 | val x = add (1, 2, 3)
          |         --- ^^^^^^^^^ expected `int * int`, found `int * int * int`
          |         |
          |         this takes `int * int`
          |
          = help: it takes a tuple of 2 components, not 3
    "#]],
    );
}

#[test]
fn the_wrong_component_is_blamed() {
    check(
        r#"val c = String.sub ("abc", "1")"#,
        expect![[r#"
        error[argument-mismatch]: this argument has the wrong type
         --> a.sml:1:28
          |
        1 | val c = String.sub ("abc", "1")
          |         ----------         ^^^ expected `int`, found `string`
          |         |
          |         this takes `string * int`
    "#]],
    );
}

#[test]
fn too_many_arguments() {
    check(
        "fun inc x = x + 1\nval y = inc 1 2",
        expect![[r#"
        error[not-a-function]: only a function can be applied
         --> a.sml:2:9
          |
        2 | val y = inc 1 2
          |         ^^^^^ - this is taken as its argument
          |         |
          |         this has type `int`
          |
          = help: there may be too many arguments, or a `;` or operator missing
    "#]],
    );
}

#[test]
fn a_call_lacks_parentheses() {
    check(
        "val () = print Int.toString 3",
        expect![[r#"
        error[argument-mismatch]: this argument has the wrong type
         --> a.sml:1:16
          |
        1 | val () = print Int.toString 3
          |          ----- ^^^^^^^^^^^^ expected `string`, found `int -> string`
          |          |
          |          this takes `string`
          |
          = help: this is a function: it may lack an argument, or parentheses around its call
    "#]],
    );
}

#[test]
fn minus_is_not_negation() {
    check(
        "fun f x = x + 1\nval y = f -1",
        expect![[r#"
        error[argument-mismatch]: this operand has the wrong type
         --> a.sml:2:9
          |
        2 | val y = f -1
          |         ^ - this needs `int`
          |         |
          |         expected `int`, found `int -> int`
          |
          = note: the operator works only on integers, words and reals
          = help: a negative number is written with `~`, as in `f ~1`
    "#]],
    );
}

#[test]
fn cons_does_not_append() {
    check(
        "val xs = [1] :: [2]",
        expect![[r#"
            error[argument-mismatch]: this operand has the wrong type
             --> a.sml:1:17
              |
            1 | val xs = [1] :: [2]
              |              -- ^^^ expected `int list list`, found `int list`
              |              |
              |              this needs `int list list`
              |
              = note: the part that differs: expected `int list`, found `int`
                      expected: int list list
                                ^^^^^^^^
                         found: int list
                                ^^^
              = help: `::` puts one element in front of a list; `@` joins two lists
        "#]],
    );
}

#[test]
fn a_ref_must_be_read() {
    check(
        "val r = ref 1\nval n = 1 + r",
        expect![[r#"
        error[argument-mismatch]: this operand has the wrong type
         --> a.sml:2:13
          |
        2 | val n = 1 + r
          |           - ^ expected `int`, found `int ref`
          |           |
          |           this needs `int`
          |
          = help: read the contents of a `ref` with `!`
    "#]],
    );
}

#[test]
fn a_field_is_misspelt() {
    check(
        "val p = {width = 1, height = 2}\nval h = #heigth p",
        expect![[r#"
        error[argument-mismatch]: this argument has the wrong type
         --> a.sml:2:17
          |
        2 | val h = #heigth p
          |         ------- ^ expected `{heigth: 'a, ...}`, found `{height: int, width: int}`
          |         |
          |         this takes `{heigth: 'a, ...}`
          |
          = note: `{height: int, width: int}` has no field `heigth`
          = help: did you mean `height`?
    "#]],
    );
}

#[test]
fn the_part_that_differs_is_named() {
    check(
        "type entry = {key : string, values : int list}\n\
         val e : entry = {key = \"a\", values = [1.0]}",
        expect![[r#"
            error[annotation-mismatch]: the type differs from its annotation
             --> a.sml:2:17
              |
            2 | val e : entry = {key = "a", values = [1.0]}
              |         -----   ^^^^^^^^^^^^^^^^^^^^^^^^^^^ expected `entry`, found `{key: string, values: real list}`
              |         |
              |         annotated as `entry`
              |
              = note: the part that differs: expected `int`, found `real`
                      expected: entry
                                ^^^^^
                         found: {key: string, values: real list}
                                                      ^^^^
              = help: convert a `real` with `floor`, `ceil`, `round` or `trunc`
        "#]],
    );
}

#[test]
fn a_type_cannot_contain_itself() {
    check(
        "fun f x = x :: x",
        expect![[r#"
        error[circular-type]: this would need a type that contains itself
         --> a.sml:1:16
          |
        1 | fun f x = x :: x
          |             -- ^ expected `'a list`, found `'a`
          |             |
          |             this needs `'a list`
    "#]],
    );
}

#[test]
fn constants_must_fit() {
    check(
        "val a = 9223372036854775808\nval b : Word8.word = 0w256\nval c = 1e999",
        expect![[r#"
        error[constant-range]: this constant does not fit in `int`
         --> a.sml:1:9
          |
        1 | val a = 9223372036854775808
          |         ^^^^^^^^^^^^^^^^^^^ the range is ~9223372036854775808 to 9223372036854775807
          |
          = help: annotate it with `IntInf.int`, which has no bounds

        error[constant-range]: this constant does not fit in `Word8.word`
         --> a.sml:2:22
          |
        2 | val b : Word8.word = 0w256
          |                      ^^^^^ the largest is 0w255

        error[constant-range]: this constant does not fit in `real`
         --> a.sml:3:9
          |
        3 | val c = 1e999
          |         ^^^^^ it would round to infinity
    "#]],
    );
}

#[test]
fn the_extreme_constants_fit() {
    check(
        "val a = [~128, 127 : Int8.int]\nval b : Int8.int = ~129",
        expect![[r#"
        error[constant-range]: this constant does not fit in `Int8.int`
         --> a.sml:2:20
          |
        2 | val b : Int8.int = ~129
          |                    ^^^^ the range is ~128 to 127
    "#]],
    );
}

#[test]
fn each_mistake_gives_one_message() {
    check(
        "val a = 1 + \"x\"\nval b = a + a\nval c = missing b\nval d = c ^ c\nval e = not 1",
        expect![[r#"
            error[argument-mismatch]: this operand has the wrong type
             --> a.sml:1:13
              |
            1 | val a = 1 + "x"
              |           - ^^^ expected `int`, found `string`
              |           |
              |           this needs `int`

            error[unbound-value]: unknown value `missing`
             --> a.sml:3:9
              |
            3 | val c = missing b
              |         ^^^^^^^ not found in this scope

            error[argument-mismatch]: this argument has the wrong type
             --> a.sml:5:13
              |
            5 | val e = not 1
              |         --- ^ expected `bool`, found `int`
              |         |
              |         this takes `bool`
        "#]],
    );
}

#[test]
fn a_list_cannot_cross_to_c() {
    check(
        r#"val f = _import "f" : int list -> int;"#,
        expect![[r#"
        error[foreign-type]: this type cannot cross to C
         --> a.sml:1:23
          |
        1 | val f = _import "f" : int list -> int;
          |                       ^^^^^^^^^^^^^^^ C has no type for `int list`
    "#]],
    );
}

#[test]
fn a_discarded_value_warns_when_asked() {
    check_with(
        &["sequenceNonUnit warn"],
        "val () = (1 + 1; ())",
        expect![[r#"
        warning[discarded-value]: `;` discards a value
         --> a.sml:1:11
          |
        1 | val () = (1 + 1; ())
          |           ^^^^^ this gives `int`
          |
          = help: pass it to `ignore` if that is meant
    "#]],
    );
}
