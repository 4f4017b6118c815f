//! The message for each common mistake.

use expect_test::expect;

use super::*;

#[test]
fn minus_used_for_negation() {
    check(
        "val x = f (-1)",
        expect![[r#"
        error[missing-operand]: the infix operator `-` has no left operand
         --> test.sml:1:12
          |
        1 | val x = f (-1)
          |            ^
          |
          = help: negation is written `~`, as in `~1`
    "#]],
    );
}

#[test]
fn infix_operator_without_op() {
    check(
        "val sum = foldl (+) 0",
        expect![[r#"
        error[missing-operand]: the infix operator `+` has no left operand
         --> test.sml:1:18
          |
        1 | val sum = foldl (+) 0
          |                  ^
          |
          = help: write `op +` to use it as an ordinary name
    "#]],
    );
}

#[test]
fn if_without_else() {
    check(
        "fun f x =\n  if x then print x\nval y = 1",
        expect![[r#"
        error[unclosed]: expected `else`, found `val`
         --> test.sml:2:20
          |
        2 |   if x then print x
          |   --               ^ `else` should follow
          |   |
          |   to go with this `if`
          |
          = help: every `if` needs an `else`; write `else ()` to do nothing
    "#]],
    );
}

#[test]
fn if_as_an_operand() {
    check(
        "val x = 1 + if a then 2 else 3",
        expect![[r#"
        error[needs-parentheses]: this `if` expression needs parentheses around it
         --> test.sml:1:13
          |
        1 | val x = 1 + if a then 2 else 3
          |             ^^ it is an argument or the operand of an infix operator
    "#]],
    );
}

#[test]
fn fn_as_an_argument() {
    check(
        "val x = map fn x => x",
        expect![[r#"
        error[needs-parentheses]: this `fn` expression needs parentheses around it
         --> test.sml:1:13
          |
        1 | val x = map fn x => x
          |             ^^ it is an argument or the operand of an infix operator
    "#]],
    );
}

#[test]
fn case_swallows_the_next_clause() {
    check(
        "fun f 0 y = case y of 1 => 2\n  | f _ y = 4",
        expect![[r#"
            error[needs-parentheses]: this `case` needs parentheses around it
             --> test.sml:1:13
              |
            1 | fun f 0 y = case y of 1 => 2
              |             ^^^^
            2 |   | f _ y = 4
              |     - without them, this clause is one of its arms
        "#]],
    );
}

#[test]
fn let_without_val() {
    check(
        "val y = let x = 1 in x end",
        expect![[r#"
        error[unclosed]: expected `in`, found `x`
         --> test.sml:1:13
          |
        1 | val y = let x = 1 in x end
          |         --- ^
          |         |
          |         to go with this `let`
          |
          = help: a declaration starts with `val` or `fun`
    "#]],
    );
}

#[test]
fn unclosed_parenthesis() {
    check(
        "val x = f (1, 2\nval y = 3",
        expect![[r#"
        error[unclosed]: expected `)`, found `val`
         --> test.sml:1:16
          |
        1 | val x = f (1, 2
          |           -    ^ `)` should follow
          |           |
          |           to go with this `(`
    "#]],
    );
}

#[test]
fn trailing_comma() {
    check(
        "val x = [1, 2,]",
        expect![[r#"
        error[syntax]: expected an expression, found `]`
         --> test.sml:1:15
          |
        1 | val x = [1, 2,]
          |               ^
          |
          = help: remove the comma before it
    "#]],
    );
}

#[test]
fn reserved_word_as_a_name() {
    check(
        "val end = 1\nfun sig x = x",
        expect![[r#"
        error[syntax]: expected a pattern, found `end`
         --> test.sml:1:5
          |
        1 | val end = 1
          |     ^^^
          |
          = help: `end` is a reserved word
        error[syntax]: expected a name for the function, found `sig`
         --> test.sml:2:5
          |
        2 | fun sig x = x
          |     ^^^
          |
          = help: `sig` is a reserved word
    "#]],
    );
}

#[test]
fn function_without_parameters() {
    check(
        "fun f = 1",
        expect![[r#"
        error[syntax]: expected a parameter, found `=`
         --> test.sml:1:7
          |
        1 | fun f = 1
          |       ^
          |
          = help: write `fun f ()` for a function, or `val f` for a value
    "#]],
    );
}

#[test]
fn list_parameter_without_parentheses() {
    check(
        "fun length x :: xs = 1",
        expect![[r#"
        error[syntax]: expected a parameter, found `::`
         --> test.sml:1:14
          |
        1 | fun length x :: xs = 1
          |              ^^
          |
          = help: put parentheses around a pattern that has `::` in it
    "#]],
    );
}

#[test]
fn clauses_disagree() {
    check(
        "fun f NONE = 0\n  | f SOME x = 1\n  | g _ = 2",
        expect![[r#"
        error[clause-mismatch]: these clauses have different numbers of parameters
         --> test.sml:2:7
          |
        1 | fun f NONE = 0
          |       ---- the first clause has 1
        2 |   | f SOME x = 1
          |       ^^^^^^ this clause has 2
          |
          = help: a constructor and its argument need parentheses, as in `f (SOME x)`
        error[clause-mismatch]: these clauses define different functions
         --> test.sml:3:5
          |
        1 | fun f NONE = 0
          |     - the first clause defines `f`
        2 |   | f SOME x = 1
        3 |   | g _ = 2
          |     ^ this defines `g`
          |
          = help: use the same name in each clause, or start another function with `and`
    "#]],
    );
}

#[test]
fn constructor_without_of() {
    check(
        "datatype t = Leaf | Node int",
        expect![[r#"
        error[syntax]: expected `of`, found `int`
         --> test.sml:1:26
          |
        1 | datatype t = Leaf | Node int
          |                          ^^^
          |
          = help: a constructor with an argument is written `Node of type`
    "#]],
    );
}

#[test]
fn tuple_type_with_commas() {
    check(
        "type t = (int, string)",
        expect![[r#"
        error[syntax]: this is not a type
         --> test.sml:1:10
          |
        1 | type t = (int, string)
          |          ^^^^^^^^^^^^^
          |
          = help: the type of a tuple is written with `*`, as in `int * string`
    "#]],
    );
}

#[test]
fn expression_at_the_top_level() {
    check(
        "print \"a\"\nval x = 1",
        expect![[r#"
        error[syntax]: an expression at the top level must end with `;`
         --> test.sml:1:1
          |
        1 | print "a"
          | ^^^^^^^^^
          |
          = help: add the `;`, or make it a declaration with `val _ =`
    "#]],
    );
}

#[test]
fn mixed_associativity() {
    check(
        "infix 5 ++ val x = a ++ b :: c",
        expect![[r#"
        error[mixed-associativity]: `++` and `::` cannot be mixed without parentheses
         --> test.sml:1:27
          |
        1 | infix 5 ++ val x = a ++ b :: c
          |                      --   ^^ groups to the right
          |                      |
          |                      groups to the left
          |
          = note: both have precedence 5
    "#]],
    );
}

#[test]
fn duplicates() {
    check(
        "val r = {a = 1, a = 2}\ndatatype ('a, 'a) t = A | A",
        expect![[r#"
        error[duplicate-name]: the field `a` is given twice
         --> test.sml:1:17
          |
        1 | val r = {a = 1, a = 2}
          |          -      ^ again here
          |          |
          |          first here
        error[duplicate-name]: the type variable `'a` is given twice
         --> test.sml:2:15
          |
        2 | datatype ('a, 'a) t = A | A
          |           --  ^^ again here
          |           |
          |           first here
        error[duplicate-name]: the constructor `A` is given twice
         --> test.sml:2:27
          |
        2 | datatype ('a, 'a) t = A | A
          |                       -   ^ again here
          |                       |
          |                       first here
    "#]],
    );
}

#[test]
fn special_names() {
    check(
        "datatype t = nil\nexception it",
        expect![[r#"
        error[special-name]: `nil` cannot be redefined
         --> test.sml:1:14
          |
        1 | datatype t = nil
          |              ^^^
        error[special-name]: `it` cannot be a constructor
         --> test.sml:2:11
          |
        2 | exception it
          |           ^^
    "#]],
    );
}

#[test]
fn recursive_value_and_real_pattern() {
    check(
        "val rec x = 1\nval 1.0 = x",
        expect![[r#"
        error[recursive-value]: `val rec` can only define a function
         --> test.sml:1:13
          |
        1 | val rec x = 1
          |             ^ this must be a `fn` expression
        error[real-pattern]: a real constant cannot be a pattern
         --> test.sml:2:5
          |
        2 | val 1.0 = x
          |     ^^^ `real` does not admit equality
          |
          = help: bind a variable, and compare it with `Real.==` or `<`
    "#]],
    );
}

#[test]
fn functor_inside_a_structure() {
    check(
        "structure S = struct\n  functor F () = struct end\nend",
        expect![[r#"
        error[syntax]: a functor cannot be declared anywhere but at the top level of a file
         --> test.sml:2:3
          |
        2 |   functor F () = struct end
          |   ^^^^^^^
    "#]],
    );
}

#[test]
fn an_extension_is_reported_once() {
    check(
        "fun f (A | B) = 1\n  | f (C | D) = 2",
        expect![[r#"
        error[extension-off]: or-patterns are not part of Standard ML '97
         --> test.sml:1:10
          |
        1 | fun f (A | B) = 1
          |          ^
          |
          = help: to allow them, pass `--default-ann 'allowOrPats true'`, or use that annotation in a `.mlb` file
    "#]],
    );
}

#[test]
fn parallel_syntax_in_an_sml_file() {
    check(
        "val x = (| f 1, f 2 |)",
        expect![[r#"
        error[syntax]: expected an expression, found `|`
         --> test.sml:1:10
          |
        1 | val x = (| f 1, f 2 |)
          |          ^
          |
          = help: parallel syntax is only for files whose names end in `.pml`
    "#]],
    );
}

#[test]
fn unclosed_comment() {
    check(
        "val x = 1 (* a (* b *)\nval y = 2",
        expect![[r#"
        error[unclosed-comment]: this comment is never closed
         --> test.sml:1:11
          |
        1 | val x = 1 (* a (* b *)
          |           ^^ it starts here
          |
          = help: comments nest, so each `(*` inside this one needs its own `*)` too
    "#]],
    );
}

#[test]
fn unclosed_string() {
    check(
        "val x = \"abc\nval y = 2",
        expect![[r#"
        error[unclosed-string]: this string is not closed
         --> test.sml:1:9
          |
        1 | val x = "abc
          |         ^^^^ its line ends before a closing `"`
          |
          = help: write `\n` for a newline, or put `\` on both sides of a break
    "#]],
    );
}

#[test]
fn bad_escape_and_character() {
    check(
        r#"val x = ("C:\dir", #"ab")"#,
        expect![[r#"
        error[bad-escape]: unknown escape sequence
         --> test.sml:1:13
          |
        1 | val x = ("C:\dir", #"ab")
          |             ^^
          |
          = help: the escapes are \a \b \t \n \v \f \r \" \\ \^C \ddd \uxxxx \Uxxxxxxxx
        error[bad-character-constant]: a character constant must hold exactly one character
         --> test.sml:1:20
          |
        1 | val x = ("C:\dir", #"ab")
          |                    ^^^^^ this holds 2
    "#]],
    );
}

#[test]
fn typographic_quotes() {
    check(
        "val x = “abc”",
        expect![[r#"
        error[bad-character]: unexpected character U+201C
         --> test.sml:1:9
          |
        1 | val x = “abc”
          |         ^
          |
          = help: write strings between plain quotes: "text"
    "#]],
    );
}
