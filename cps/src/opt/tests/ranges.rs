//! `ranges`, with each bound just met and just missed.

use super::*;

#[test]
fn a_number_below_another_can_grow_by_one() {
    let source = "fun f(n: i64) -> (bool) { g: bool = slt(n, 9223372036854775807); switch g { true => yes, false => no }
        yes: t: bool = add_overflows(n, 1); return(t)
        no: return(false) }";
    check(
        "ranges",
        source,
        expect![[r#"
        fun f(v0: i64) -> (bool) {
          v1: bool = slt(v0, 9223372036854775807)
          switch v1 { true => k1, false => k2 }
        k1:
          return(false)
        k2:
          return(false)
        }
    "#]],
    );
}

#[test]
fn a_number_below_another_may_not_grow_by_two() {
    let source = "fun f(n: i64) -> (bool) { g: bool = slt(n, 9223372036854775807); switch g { true => yes, false => no }
        yes: t: bool = add_overflows(n, 2); return(t)
        no: return(false) }";
    check_unchanged("ranges", source);
}

#[test]
fn an_unsigned_test_shows_that_a_number_is_not_negative() {
    let source =
        "fun f(n: i64) -> (bool) { g: bool = ult(n, 10); switch g { true => yes, false => no }
        yes: t: bool = sle(0, n); return(t)
        no: return(false) }";
    check(
        "ranges",
        source,
        expect![[r#"
        fun f(v0: i64) -> (bool) {
          v1: bool = ult(v0, 10)
          switch v1 { true => k1, false => k2 }
        k1:
          return(true)
        k2:
          return(false)
        }
    "#]],
    );
}

#[test]
fn an_unsigned_test_against_a_huge_bound_shows_nothing() {
    let source =
        "fun f(n: i64) -> (bool) { g: bool = ult(n, -1); switch g { true => yes, false => no }
        yes: t: bool = sle(0, n); return(t)
        no: return(false) }";
    check_unchanged("ranges", source);
}

#[test]
fn a_mask_bounds_a_number() {
    let source = "fun f(n: i64) -> (bool) {
          m: i64 = and(n, 7); t: bool = slt(m, 8); return(t) }";
    check(
        "ranges",
        source,
        expect![[r#"
        fun f(v0: i64) -> (bool) {
          return(true)
        }
    "#]],
    );
}

#[test]
fn a_mask_can_be_reached() {
    let source = "fun f(n: i64) -> (bool) {
          m: i64 = and(n, 7); t: bool = slt(m, 7); return(t) }";
    check_unchanged("ranges", source);
}

#[test]
fn a_sum_that_wraps_has_no_bound() {
    let source = "fun f(n: i64) -> (bool) {
          m: i64 = lshr(n, 1); k: i64 = add(m, 1); t: bool = sle(0, k); return(t) }";
    check_unchanged("ranges", source);
}

#[test]
fn a_remainder_may_be_negative() {
    let source = "fun f(n: i64) -> (bool) {
          m: i64 = srem(n, 7); t: bool = sle(0, m); return(t) }";
    check_unchanged("ranges", source);
}

#[test]
fn a_division_of_natural_numbers_is_unsigned() {
    let source = "fun f(n: i64) -> (bool) { m: i64 = lshr(n, 1); q: i64 = sdiv(m, 3); r: i64 = sdiv(n, 3); t: bool = eq(q, r); return(t) }";
    check(
        "ranges",
        source,
        expect![[r#"
        fun f(v0: i64) -> (bool) {
          v1: i64 = lshr(v0, 1)
          v2: i64 = udiv(v1, 3)
          v3: i64 = sdiv(v0, 3)
          v4: bool = eq(v2, v3)
          return(v4)
        }
    "#]],
    );
}

#[test]
fn a_rising_counter_needs_no_bounds_check() {
    let source = "fun f(n: i64) -> (i64) {
          m: i64 = and(n, 7); s: array(i64) = seq_new(m); jump top(0)
        top(i: i64): go: bool = slt(i, m); switch go { true => more, false => out }
        more: inside: bool = ult(i, m); switch inside { true => fine, false => bad }
        fine: seq_set(s, i, n); j: i64 = add(i, 1); jump top(j)
        bad: return(-1)
        out: return(i) }";
    check(
        "ranges",
        source,
        expect![[r#"
        fun f(v0: i64) -> (i64) {
          v1: i64 = and(v0, 7)
          v2: array(i64) = seq_new(v1)
          jump k1(0)
        k1(v3: i64):
          v4: bool = slt(v3, v1)
          switch v4 { true => k2, false => k3 }
        k2:
          seq_set(v2, v3, v0)
          v5: i64 = add(v3, 1)
          jump k1(v5)
        k3:
          return(v3)
        }
    "#]],
    );
}

#[test]
fn a_counter_that_reaches_the_length_keeps_its_check() {
    let source = "fun f(n: i64) -> (i64) {
          m: i64 = and(n, 7); s: array(i64) = seq_new(m); jump top(0)
        top(i: i64): go: bool = sle(i, m); switch go { true => more, false => out }
        more: inside: bool = ult(i, m); switch inside { true => fine, false => bad }
        fine: seq_set(s, i, n); j: i64 = add(i, 1); jump top(j)
        bad: return(-1)
        out: return(i) }";
    check_unchanged("ranges", source);
}

#[test]
fn a_falling_counter_keeps_its_check() {
    let source = "fun f(n: i64) -> (i64) {
          m: i64 = and(n, 7); s: array(i64) = seq_new(m); jump top(0)
        top(i: i64): go: bool = slt(i, m); switch go { true => more, false => out }
        more: inside: bool = ult(i, m); switch inside { true => fine, false => bad }
        fine: seq_set(s, i, n); j: i64 = sub(i, 1); jump top(j)
        bad: return(-1)
        out: return(i) }";
    check_unchanged("ranges", source);
}

#[test]
fn a_counter_that_may_wrap_keeps_its_check() {
    let source = "fun f(n: i64) -> (i64) {
          m: i64 = and(n, 7); s: array(i64) = seq_new(m); jump top(0)
        top(i: i64): go: bool = slt(i, m); switch go { true => more, false => out }
        more: inside: bool = ult(i, m); switch inside { true => fine, false => bad }
        fine: seq_set(s, i, n); j: i64 = add(i, 9223372036854775807); jump top(j)
        bad: return(-1)
        out: return(i) }";
    check_unchanged("ranges", source);
}
