//! The passes that make calls cheaper: `arguments`, `results`, `holes`, `unroll` and `branches`.

use super::*;

#[test]
fn a_parameter_that_is_always_one_constant_becomes_it() {
    let source = "fun f(n: i64) -> (i64) {
          call g(n, 5, 1) ret k
        k(x: i64): call g(x, 5, 2) }
        fun g(a: i64, same: i64, other: i64) -> (i64) { b: i64 = mul(a, same); c: i64 = add(b, other); return(c) }";
    check(
        "arguments shrink",
        source,
        expect![[r#"
        fun g(v0: i64, v1: i64, v2: i64) -> (i64) {
          v3: i64 = mul(v0, 5)
          v4: i64 = add(v2, v3)
          return(v4)
        }
    "#]],
    );
}

#[test]
fn a_parameter_that_a_closure_leaves_open_is_not_constant() {
    let source = "fun f(n: i64) -> (i64) {
          call g(5) ret k
        k(x: i64): apply(&g(), n) }
        fun g(a: i64) -> (i64) { return(a) }";
    check_unchanged("arguments", source);
}

#[test]
fn parameters_that_a_recursive_call_swaps_are_not_constant() {
    let source = "fun f(n: i64) -> (i64) {
          call g(n, 1, 2) }
        fun g(i: i64, a: i64, b: i64) -> (i64) { switch i { 0 => out, _ => more }
        out: return(a)
        more: j: i64 = sub(i, 1); call g(j, b, a) }";
    check_unchanged("arguments", source);
}

#[test]
fn a_record_that_is_built_for_the_call_is_passed_in_parts() {
    let source = "fun f(n: i64) -> (i64) {
          p: (i64, i64) = tuple(n, 1); call g(p) }
        fun g(p: (i64, i64)) -> (i64) { a: i64 = select 0 (p); b: i64 = select 1 (p); c: i64 = sub(a, b); return(c) }";
    check(
        "arguments shrink",
        source,
        expect![[r#"
        fun f(v0: i64) -> (i64) {
          call g(v0, 1)
        }
        fun g(v0: i64, v1: i64) -> (i64) {
          v2: i64 = sub(v0, v1)
          return(v2)
        }
    "#]],
    );
}

#[test]
fn a_record_that_the_callee_keeps_is_passed_whole() {
    let source = "fun f(n: i64) -> ((i64, i64)) { p: (i64, i64) = tuple(n, 1); call g(p) }
        fun g(p: (i64, i64)) -> ((i64, i64)) { return(p) }";
    check_unchanged("arguments", source);
}

#[test]
fn an_option_is_returned_as_a_number_and_a_field() {
    let source = "fun f(n: i64) -> (i64) {
          call g(n) ret k
        k(o: option): switch o { None => no, Some => yes }
        no: return(-1)
        yes: x: i64 = field Some 0 (o); return(x) }
        fun g(n: i64) -> (option) { switch n { 0 => zero, _ => other }
        zero: return(None)
        other: o: option = construct Some(n); return(o) }";
    check(
        "results shrink",
        &[OPTION, source].concat(),
        expect![[r#"
        fun f(v0: i64) -> (i64) {
          call g(v0) ret k1
        k1(v1: i64, v2: i64):
          switch v1 { 0 => k2, 1 => k3 }
        k2:
          return(-1)
        k3:
          return(v2)
        }
        fun g(v0: i64) -> (i64, i64) {
          switch v0 { 0 => k1, _ => k2 }
        k1:
          return(0, undefined:i64)
        k2:
          return(1, v0)
        }
    "#]],
    );
}

#[test]
fn a_result_stays_whole_if_a_tail_call_links_it_to_a_closure() {
    let source = "fun f(n: i64) -> (i64) {
          call g(n) ret k
        k(p: (i64, i64)): x: i64 = select 0 (p); return(x) }
        fun g(n: i64) -> ((i64, i64)) { switch n { 0 => zero, _ => other }
        zero: apply(&h())
        other: p: (i64, i64) = tuple(n, n); return(p) }
        fun h() -> ((i64, i64)) { return((1, 2)) }";
    check_unchanged("results", source);
}

#[test]
fn a_list_is_built_in_a_loop_by_filling_holes() {
    let source = "fun f(n: i64) -> (list) { call down(n) }
        fun down(n: i64) -> (list) { switch n { 0 => out, _ => more }
        out: return(Nil)
        more: m: i64 = sub(n, 1); call down(m) ret k
        k(rest: list): all: list = construct Cons(n, rest); return(all) }";
    check(
        "holes",
        &[LIST, source].concat(),
        expect![[r#"
        fun down(v0: i64) -> (list) {
          switch v0 { 0 => k1, _ => k2 }
        k1:
          return(Nil)
        k2:
          v1: i64 = sub(v0, 1)
          v2: list = construct Cons(v0, undefined:list)
          jump k3(v1, v2)
        k3(v3: i64, v4: list):
          switch v3 { 0 => k4, _ => k5 }
        k4:
          fill Cons 1 (v4, Nil)
          return(v2)
        k5:
          v5: i64 = sub(v3, 1)
          v6: list = construct Cons(v3, undefined:list)
          fill Cons 1 (v4, v6)
          jump k3(v5, v6)
        }
    "#]],
    );
}

#[test]
fn a_call_under_a_handler_leaves_no_hole() {
    let source = "fun f(n: i64) -> (list) { call down(n) }
        fun down(n: i64) -> (list) { switch n { 0 => out, _ => more }
        out: return(Nil)
        more: m: i64 = sub(n, 1); call down(m) ret k exn h
        k(rest: list): all: list = construct Cons(n, rest); return(all)
        h(e: exn): return(Nil) }";
    check_unchanged("holes", &[LIST, source].concat());
}

#[test]
fn a_call_that_returns_three_times_leaves_no_hole() {
    let source = "data lists { End, More(list, lists) }
        fun f(n: i64) -> (lists) {
          seen: ref(lists) = ref_new(End); slot: ref(cont(i64)) = ref_new(undefined:cont(i64)); call down(slot, 2) ret k
        k(l: list): old: lists = ref_get(seen); new: lists = construct More(l, old); ref_set(seen, new)
          tail: list = field Cons 1 (l); i: i64 = field Cons 0 (tail); switch i { 2 => out, _ => back }
        out: return(new)
        back: call again(slot, i) ret never
        never(x: i64): unreachable }
        fun down(slot: ref(cont(i64)), n: i64) -> (list) { switch n { 0 => out, _ => more }
        out: return(Nil)
        more: c: fn(cont(i64)) -> (i64) = closure save(slot); capture(c) ret got
        got(i: i64): m: i64 = sub(n, 1); call down(slot, m) ret k
        k(rest: list): all: list = construct Cons(i, rest); return(all) }";
    check_unchanged("holes", &[LIST, SAVE_AND_AGAIN, source].concat());
}

#[test]
fn a_filled_hole_is_not_read_as_undefined() {
    let source = "fun f(n: i64) -> (list) { switch n { 0 => out, 1 => keep, 2 => keep, _ => drop }
        out: return(Nil)
        keep: m: i64 = sub(n, 1); call f(m) ret k
        k(rest: list): all: list = construct Cons(n, rest); return(all)
        drop: call f(2) ret got
        got(l: list): tail: list = field Cons 1 (l); return(tail) }";
    run("holes unroll shrink", &[LIST, source].concat());
}

#[test]
fn a_small_recursive_function_is_inlined_into_itself() {
    let source = "fun f(n: i64) -> (i64) {
          switch n { 0 => out, _ => more }
        out: return(0)
        more: m: i64 = sub(n, 1); call f(m) ret k
        k(x: i64): y: i64 = add(x, n); return(y) }";
    check(
        "unroll",
        source,
        expect![[r#"
        fun f(v0: i64) -> (i64) {
          switch v0 { 0 => k1, _ => k2 }
        k1:
          return(0)
        k2:
          v1: i64 = sub(v0, 1)
          switch v1 { 0 => k3, _ => k4 }
        k3:
          jump k9(0)
        k4:
          v2: i64 = sub(v1, 1)
          switch v2 { 0 => k5, _ => k6 }
        k5:
          jump k8(0)
        k6:
          v3: i64 = sub(v2, 1)
          call f(v3) ret k7
        k7(v4: i64):
          v5: i64 = add(v2, v4)
          jump k8(v5)
        k8(v6: i64):
          v7: i64 = add(v1, v6)
          jump k9(v7)
        k9(v8: i64):
          v9: i64 = add(v0, v8)
          return(v9)
        }
    "#]],
    );
}

#[test]
fn a_function_that_mostly_calls_others_is_not_unrolled() {
    let source = "fun f(n: i64) -> (i64) {
          switch n { 0 => out, _ => more }
        out: return(0)
        more: call g(n) ret a
        a(x: i64): call f(x) ret b
        b(y: i64): call g(y) ret c
        c(z: i64): call g(z) }
        fun g(n: i64) -> (i64) { m: i64 = sub(n, 1); return(m) }";
    check_unchanged("unroll", source);
}

#[test]
fn a_fork_whose_left_branch_is_a_base_case_makes_no_call() {
    let source = "fun f(n: i64) -> (i64) { fork call g(n), call g(1) unstolen one joined two
        one(x: i64): return(x)
        two(y: i64, z: i64): return(y) }
        fun g(n: i64) -> (i64) { switch n { 0 => out, _ => more }
        out: return(5)
        more: r: ref(i64) = ref_new(n); x: i64 = ref_fetch_add(r, 1); return(x) }";
    check(
        "branches",
        source,
        expect![[r#"
        fun f(v0: i64) -> (i64) {
          switch v0 { 0 => k1, _ => k2 }
        k1:
          return(5)
        k2:
          switch v0 { 0 => k3, _ => k4 }
        k3:
          return(5)
        k4:
          fork call g(v0), call g(1) unstolen k5 joined k6
        k5(v1: i64):
          return(v1)
        k6(v2: i64, v3: i64):
          return(v2)
        }
    "#]],
    );
}

#[test]
fn a_branch_that_starts_with_an_effect_is_not_started_twice() {
    let source = r#"fun f(n: i64) -> (i64) { fork call g(n), call g(1) unstolen one joined two
        one(x: i64): return(x)
        two(y: i64, z: i64): return(y) }
        fun g(n: i64) -> (i64) { import "putchar" (65:i32); return(n) }"#;
    check_unchanged("branches", source);
}
