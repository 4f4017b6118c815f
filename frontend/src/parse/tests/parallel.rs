//! The syntax of `.pml` files.

use expect_test::expect;

use super::check_extended as check;

#[test]
fn brackets_need_no_spaces() {
    check(
        "val _ = (|!r, [||], [|~1 to 3|], [|[|#a x|]|], op +|)",
        expect![[r#"
        (val (= _ (ptuple (apply ! r) (parray) (range ~1 3) (parray (parray (apply #a x))) +)))
    "#]],
    );
}

#[test]
fn names_with_bars_keep_their_meaning() {
    check(
        "val _ = (|> x, [|<>| y], f (op ||), (| g (op <|), 1 |))",
        expect![[r#"
        (val (= _ (tuple (apply |> x) (list (apply |<>| y)) (apply f ||) (ptuple (apply g <|) 1))))
    "#]],
    );
}

#[test]
fn indexing_is_between_cons_and_plus() {
    check(
        "val _ = x + a ! i + 1 ! j :: !r ! !i :: map op ! l",
        expect![[r#"
        (val
          (= _
            (infix ::
              (index (index (infix + x a) (infix + i 1)) j)
              (infix :: (index (apply ! r) (apply ! i)) (apply (apply map !) l)))))
    "#]],
    );
}

#[test]
fn a_program_may_define_its_own_infix_bang() {
    check(
        "infix 9 ! val _ = x + a ! i",
        expect![[r#"
        (val (= _ (infix + x (infix ! a i))))
    "#]],
    );
}

#[test]
fn choice_is_between_handle_and_orelse() {
    check(
        "val _ = a orelse b |?| c |?|~1 handle _ => d |?| e",
        expect![[r#"
        (val (= _ (handle (choice (orelse a b) c ~1) (=> _ (choice d e)))))
    "#]],
    );
}

#[test]
fn the_last_bar_before_a_generator_is_the_comprehensions() {
    check(
        "val _ = [| case x of A => 1 | B => 2 | x in xs, to in ys where to |]",
        expect![[r#"
        (val (= _ (comprehension (case x (=> A 1) (=> B 2)) (in x xs) (in to ys) (where to))))
    "#]],
    );
}

#[test]
fn range_words_are_names_elsewhere() {
    check(
        "val _ = to [| #to r : int to (to) by let val by = 1 in by end |] by",
        expect![[r#"
        (val (= _ (apply (apply to (range (: (apply #to r) int) to (let (val (= by 1)) by))) by)))
    "#]],
    );
}

#[test]
fn pcase_words_are_names_elsewhere() {
    check(
        "infix &
         val _ = pcase (a & b) & case c of d => d of
             x : int & ? if g => x & ? | handle E (y & z) & _ => otherwise | otherwise => 0",
        expect![[r#"
            (val
              (= _
                (pcase
                  (infix & a b)
                  (case c (=> d d))
                  (=> (: x int) ? (if g) (infix & x ?))
                  (=> (handle (apply E (apply & (tuple y z)))) _ otherwise)
                  (otherwise 0))))
        "#]],
    );
}

#[test]
fn spawn_is_a_name_after_op_or_a_dot() {
    check(
        "pval t = spawn CML.spawn (op spawn) handle _ => ()",
        expect![[r#"
        (pval (= t (spawn (handle (apply CML.spawn spawn) (=> _ (tuple))))))
    "#]],
    );
}

#[test]
fn faulty_forms() {
    check(
        "val a = (| 1 |)
val b = (| 1, 2 | )
val c = [| to | to in xs |]
val d = [| x | x in xs, x > 0 |]
val e = pcase a & b of x => x
pval f = 1 and g = 2",
        expect![[r#"
            error[syntax]: a parallel tuple needs two or more components
             --> test.sml:1:9
              |
            1 | val a = (| 1 |)
              |         ^^^^^^^
            error[unclosed]: expected `|)`, found `|`
             --> test.sml:2:17
              |
            2 | val b = (| 1, 2 | )
              |         --      ^
              |         |
              |         to go with this `(|`
              |
              = help: there must be no space inside `|)` or `|]`
            error[syntax]: expected an expression, found `to`
             --> test.sml:3:12
              |
            3 | val c = [| to | to in xs |]
              |            ^^
              |
              = help: a range is `[| first to last by step |]`; put parentheses around a variable called `to` or `by`
            error[syntax]: a generator is written `pattern in array`
             --> test.sml:4:25
              |
            4 | val d = [| x | x in xs, x > 0 |]
              |                         ^^^^^ `in` should follow this
              |
              = help: a condition goes last, after `where`
            error[pcase-arity]: an arm needs one pattern for each subject
             --> test.sml:5:24
              |
            5 | val e = pcase a & b of x => x
              |               -----    ^ this arm has 1
              |               |
              |               the `pcase` has 2
              |
              = help: put `&` between the patterns, and `?` for a subject that does not matter
            error[syntax]: a `pval` cannot have `and`
             --> test.sml:6:12
              |
            6 | pval f = 1 and g = 2
              |            ^^^
              |
              = help: write `pval` again: the two still run in parallel
        "#]],
    );
}
