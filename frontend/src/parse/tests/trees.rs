//! What well-formed source parses to.

use expect_test::expect;

use super::*;

#[test]
fn operators_group_by_precedence_and_associativity() {
    check(
        "a - b - c * f x y :: d :: e = g;",
        expect![[r#"
        (val
          (= it
            (infix = (infix :: (infix - (infix - a b) (infix * c (apply (apply f x) y))) (infix :: d e)) g)))
    "#]],
    );
}

#[test]
fn connectives_bind_looser_than_constraints_and_tighter_than_handle() {
    check(
        "a orelse b andalso c : t handle E => d;",
        expect![[r#"
        (val (= it (handle (orelse a (andalso b (: c t))) (=> E d))))
    "#]],
    );
}

#[test]
fn open_ended_forms_reach_to_the_right() {
    check(
        "a andalso if b then c else raise d handle E => e orelse f;",
        expect![[r#"
        (val (= it (andalso a (if b c (raise (handle d (=> E (orelse e f))))))))
    "#]],
    );
}

#[test]
fn fixity_ends_with_its_scope() {
    check(
        "structure S = struct infix f val a = x f y end\nval b = let nonfix + in + x end + f y",
        expect![[r#"
            (structure (= S (struct (val (= a (infix f x y))))))
            (val (= b (infix + (let (apply + x)) (apply f y))))
        "#]],
    );
}

#[test]
fn local_exports_only_the_fixities_of_its_body() {
    check(
        "local infix f in infixr g end val a = x f y g z",
        expect![[r#"
        (local)
        (val (= a (infix g (apply (apply x f) y) z)))
    "#]],
    );
}

#[test]
fn functions_may_be_infix_curried_or_prefixed() {
    check(
        "infix ++ fun x ++ [] = x and (f o g) x = x and op + (a, b) : t = a",
        expect![[r#"
        (fun (= ++ (=> (tuple x (list)) x)) (= o (=> (tuple f g) x x)) (= + (=> (tuple a b) (: t) a)))
    "#]],
    );
}

#[test]
fn record_patterns_expand_their_shorthand() {
    check(
        "val {a, b : t, c as _, 1 = d :: e, ...} = #2 r",
        expect![[r#"
        (val
          (= (record (= a a) (= b (: b t)) (= c (as c _)) (= 1 (apply :: (tuple d e))) ...) (apply #2 r)))
    "#]],
    );
}

#[test]
fn a_layered_pattern_may_have_a_type() {
    check(
        "val x : t as SOME y : u = z",
        expect![[r#"
        (val (= (as x t (: (apply SOME y) u)) z))
    "#]],
    );
}

#[test]
fn types_bind_application_then_star_then_arrow() {
    check(
        "type ('a, 'b) t = 'a list * ('a, 'b) M.map -> {x : int} -> unit",
        expect![[r#"
        (type (= 'a 'b t (-> (tuple (apply list 'a) (apply M.map 'a 'b)) (-> (record (= x int)) unit))))
    "#]],
    );
}

#[test]
fn numbers_take_the_longest_match() {
    check(
        "[~1, 0x1F, ~0xa, 0w7, 0wxFF, 1.5e~3, 2E3, 0wz, 1e, 0b1, 18446744073709551616];",
        expect![[r#"
            (val
              (= it
                (list ~1 31 ~10 0w7 0w255 1.5e~3 2E3
                  (apply 0 wz)
                  (apply 1 e)
                  (apply 0 b1)
                  18446744073709551616)))
        "#]],
    );
}

#[test]
fn strings_decode_every_escape() {
    check(
        r#"["\a\^A\065\u00e9\U0001F600\"\\", "a\  \b", "(*", #"\n"];"#,
        expect![[r#"
        (val (= it (list "\007\001A\233\U0001F600\"\\" "ab" "(*" #"\n")))
    "#]],
    );
}

#[test]
fn comments_nest_and_line_directives_are_comments() {
    check(
        r#"(* a (* b *) *) val (*#line 1.1 "a.grm"*)x = (op *)"#,
        expect![[r#"
        (val (= x *))
    "#]],
    );
}

#[test]
fn declarations_of_types_and_exceptions() {
    check(
        "datatype t = A | B of u withtype u = t list datatype v = datatype M.v\nabstype w = W with open M N end exception E of t and F = M.G",
        expect![[r#"
            (datatype (= t (con A) (con B u)) (withtype (= u (apply list t))))
            (replicate v M.v)
            (abstype (= w (con W)) (open M N))
            (exception (con E t) (= F M.G))
        "#]],
    );
}

#[test]
fn modules_keep_their_derived_forms() {
    check(
        "functor F (type t) :> S where type t = t and type u = t = G (val x = 1)\nstructure A : S = let open B in F (C) end",
        expect![[r#"
            (functor (= F (sig (type (= t))) (:> (apply G (struct (val (= x 1)))) (where S (= t t) (= u t)))))
            (structure (= A (: (let (open B) (apply F C)) S)))
        "#]],
    );
}

#[test]
fn specifications() {
    check(
        "signature S = sig include A B eqtype t type u = t val + : t exception E\nstructure C : A sharing C = D sharing type t = C.t end",
        expect![[r#"
            (signature
              (= S
                (sig
                  (include A B)
                  (eqtype (= t))
                  (type (= u t))
                  (val (= + t))
                  (exception (con E))
                  (structure (= C A))
                  (sharing C D)
                  (sharing-type t C.t))))
        "#]],
    );
}

#[test]
fn references_to_c() {
    check(
        r#"val f = _import "cos" pure : real -> real; val g = _symbol *: p -> t; fun h _import = 1"#,
        expect![[r#"
            (val (= f (foreign import cos pure (-> real real))))
            (val (= g (foreign symbol * (-> p t))))
            (fun (= h (=> _ import 1)))
        "#]],
    );
}

#[test]
fn successor_ml_declarations() {
    check_extended(
        "do f {a, b = 1}; (*) a (* line\ndatatype t = | A signature S = sig datatype t = A withtype u = t end",
        expect![[r#"
            (do (apply f (record (= a a) (= b 1))))
            (datatype (= t (con A)))
            (signature (= S (sig (datatype (= t (con A)) (withtype (= u t))))))
        "#]],
    );
}

#[test]
fn successor_ml_expressions() {
    check_extended(
        "(#[0b1_01, 0wb11, 1_000.0_1]; fn | #[A x | B x] => x;);",
        expect![[r#"
        (val (= it (seq (vector 5 0w3 1000.01) (fn (=> (vector (| (apply A x) (apply B x))) x)))))
    "#]],
    );
}

#[test]
fn guards_end_at_the_arrow_or_the_equals_sign() {
    check_extended(
        "fun f x if x > 0 andalso (x = y) = x = y | f x = case x of y if y = 1 => y",
        expect![[r#"
            (fun
              (= f
                (=> x (if (andalso (infix > x 0) (infix = x y))) (infix = x y))
                (=> x (case x (=> y (if (infix = y 1)) y)))))
        "#]],
    );
}
