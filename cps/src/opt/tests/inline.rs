//! `inline`, with its contification, specialisation and knowledge of globals.

use super::*;

#[test]
fn an_inlined_raise_jumps_to_the_handler() {
    let source = "data exn { Stop(i64) }
        fun f(n: i64) -> (i64) {
          call g(n) exn h
        h(e: exn): x: i64 = field Stop 0 (e); return(x) }
        fun g(n: i64) -> (i64) { switch n { 1 => stop, _ => fine }
        stop: e: exn = construct Stop(n); raise(e)
        fine: return(0) }";
    check(
        "inline",
        source,
        expect![[r#"
        fun f(v0: i64) -> (i64) {
          switch v0 { 1 => k1, _ => k2 }
        k1:
          return(v0)
        k2:
          return(0)
        }
    "#]],
    );
}

#[test]
fn calls_with_one_continuation_share_one_loop() {
    let source = "fun f(n: i64) -> (i64) {
          switch n { 0 => zero, _ => other }
        zero: call count(3, 1) ret k
        other: call count(2, n) ret k
        k(x: i64): y: i64 = add(x, 1); return(y) }
        fun count(i: i64, x: i64) -> (i64) { switch i { 0 => out, _ => more }
        out: return(x)
        more: j: i64 = sub(i, 1); y: i64 = add(x, x); call count(j, y) }";
    check(
        "inline",
        source,
        expect![[r#"
        fun f(v0: i64) -> (i64) {
          switch v0 { 0 => k1, _ => k2 }
        k1:
          jump k3(3, 1)
        k2:
          jump k3(2, v0)
        k3(v1: i64, v2: i64):
          switch v1 { 0 => k4, _ => k5 }
        k4:
          v3: i64 = add(v2, 1)
          return(v3)
        k5:
          v4: i64 = sub(v1, 1)
          v5: i64 = add(v2, v2)
          jump k3(v4, v5)
        }
    "#]],
    );
}

#[test]
fn a_self_call_under_a_handler_is_no_loop() {
    let source = "data exn { Stop }
        fun f(n: i64) -> (i64) {
          switch n { 0 => stop, _ => more }
        stop: raise(Stop)
        more: m: i64 = sub(n, 1); call f(m) exn h
        h(e: exn): return(n) }";
    check_unchanged("inline", source);
}

#[test]
fn a_recursive_function_is_copied_for_its_closure() {
    let source = "fun f(n: i64) -> (i64) {
          c: fn(i64) -> (i64) = closure times(n); call repeat(c, 3) }
        fun times(a: i64, b: i64) -> (i64) { c: i64 = mul(a, b); return(c) }
        fun repeat(g: fn(i64) -> (i64), i: i64) -> (i64) { switch i { 0 => out, _ => more }
        out: return(1)
        more: j: i64 = sub(i, 1); call repeat(g, j) ret k
        k(x: i64): apply(g, x) }";
    check(
        "inline",
        source,
        expect![[r#"
        fun f(v0: i64) -> (i64) {
          call repeat(v0, 3)
        }
        fun repeat(v0: i64, v1: i64) -> (i64) {
          switch v1 { 0 => k1, _ => k2 }
        k1:
          return(1)
        k2:
          v2: i64 = sub(v1, 1)
          call repeat(v0, v2) ret k3
        k3(v3: i64):
          v4: i64 = mul(v0, v3)
          return(v4)
        }
    "#]],
    );
}

#[test]
fn copying_ends_for_a_closure_that_grows_on_each_call() {
    let source = "fun f(n: i64) -> (i64) {
          call nest(&one(), n) }
        fun one() -> (i64) { return(1) }
        fun double(g: fn() -> (i64)) -> (i64) { apply(g) ret k
        k(x: i64): y: i64 = add(x, x); return(y) }
        fun nest(g: fn() -> (i64), i: i64) -> (i64) { switch i { 0 => out, _ => more }
        out: apply(g)
        more: j: i64 = sub(i, 1); h: fn() -> (i64) = closure double(g); call nest(h, j) ret k
        k(x: i64): y: i64 = add(x, 1); return(y) }";
    run("inline", source);
}

#[test]
fn a_closure_in_a_global_is_known_and_its_captures_become_globals() {
    let source = "global g: fn(i64) -> (i64)
        fun top() top_level { r: ref(i64) = ref_new(5); c: fn(i64) -> (i64) = closure plus(r); set_global g(c); return() }
        fun plus(r: ref(i64), n: i64) -> (i64) { x: i64 = ref_get(r); y: i64 = add(n, x); return(y) }
        fun f(n: i64) -> (i64) { c: fn(i64) -> (i64) = get_global g(); apply(c, n) }";
    check(
        "inline",
        source,
        expect![[r#"
        fun top() top_level {
          v0: ref(i64) = ref_new(5)
          set_global g0(v0)
          set_global g1(&plus())
          return()
        }
        fun f(v0: i64) -> (i64) {
          v1: ref(i64) = get_global g0()
          v2: i64 = ref_get(v1)
          v3: i64 = add(v0, v2)
          return(v3)
        }
        fun plus(v0: i64) -> (i64) {
          v1: ref(i64) = get_global g0()
          v2: i64 = ref_get(v1)
          v3: i64 = add(v0, v2)
          return(v3)
        }
    "#]],
    );
}

#[test]
fn a_global_that_holds_a_cell_stays_unknown() {
    let source = "global g: ref(i64)
        fun top() top_level { r: ref(i64) = ref_new(5); set_global g(r); return() }
        fun f(n: i64) -> (i64) { r: ref(i64) = get_global g(); x: i64 = ref_get(r); return(x) }";
    check_unchanged("inline", source);
}

#[test]
fn the_right_branch_of_a_fork_stays_a_call() {
    let source = "fun f(n: i64) -> (i64) {
          fork call g(n), call g(1) unstolen one joined two
        one(x: i64): return(x)
        two(y: i64, z: i64): return(z) }
        fun g(n: i64) -> (i64) { return(n) }";
    check_unchanged("inline", source);
}

#[test]
fn a_call_marked_cold_stays_and_one_beside_it_is_inlined() {
    let body = "a: i64 = mul(n, n); b: i64 = add(a, n); c: i64 = mul(b, b); d: i64 = add(c, a)
        e: i64 = mul(d, d); g: i64 = add(e, b); h: i64 = mul(g, g); i: i64 = add(h, c); return(i)";
    let source = format!(
        "fun f(n: i64) -> (i64) {{ switch n {{ 1 => rare, _ => usual }}
        rare: cold(); call slow(n)
        usual: call fast(n) }}
        fun slow(n: i64) -> (i64) {{ {body} }}
        fun fast(n: i64) -> (i64) {{ {body} }}"
    );
    check(
        "inline",
        &source,
        expect![[r#"
        fun f(v0: i64) -> (i64) {
          switch v0 { 1 => k1, _ => k2 }
        k1:
          cold()
          call slow(v0)
        k2:
          v1: i64 = mul(v0, v0)
          v2: i64 = add(v0, v1)
          v3: i64 = mul(v2, v2)
          v4: i64 = add(v1, v3)
          v5: i64 = mul(v4, v4)
          v6: i64 = add(v2, v5)
          v7: i64 = mul(v6, v6)
          v8: i64 = add(v3, v7)
          return(v8)
        }
        fun slow(v0: i64) -> (i64) {
          v1: i64 = mul(v0, v0)
          v2: i64 = add(v0, v1)
          v3: i64 = mul(v2, v2)
          v4: i64 = add(v1, v3)
          v5: i64 = mul(v4, v4)
          v6: i64 = add(v2, v5)
          v7: i64 = mul(v6, v6)
          v8: i64 = add(v3, v7)
          return(v8)
        }
    "#]],
    );
}

/// Stores `outer` applied to the known `double`, and calls it through the cell.
fn stored_partial_application(outer_body: &str) -> String {
    format!(
        "fun f(n: i64) -> (i64) {{
          cell: ref(fn(i64) -> (i64)) = ref_new(&outer(&double())); touch(cell)
          g: fn(i64) -> (i64) = ref_get(cell); apply(g, n) }}
        fun double(x: i64) -> (i64) {{ y: i64 = add(x, x); return(y) }}
        fun outer(g: fn(i64) -> (i64), x: i64) -> (i64) {{ {outer_body} }}"
    )
}

#[test]
fn a_stored_closure_that_loops_over_a_known_one_gets_a_copy() {
    let body = "jump top(0, x)
        top(i: i64, y: i64): switch i { 3 => out, _ => more }
        more: apply(g, y) ret back
        back(z: i64): j: i64 = add(i, 1); jump top(j, z)
        out: return(y)";
    check(
        "inline",
        &stored_partial_application(body),
        expect![[r#"
        fun f(v0: i64) -> (i64) {
          v1: ref(fn(i64) -> (i64)) = ref_new(&outer())
          touch(v1)
          v2: fn(i64) -> (i64) = ref_get(v1)
          apply(v2, v0)
        }
        fun outer(v0: i64) -> (i64) {
          jump k1(0, v0)
        k1(v1: i64, v2: i64):
          switch v1 { 3 => k2, _ => k3 }
        k2:
          return(v2)
        k3:
          v3: i64 = add(v2, v2)
          v4: i64 = add(v1, 1)
          jump k1(v4, v3)
        }
    "#]],
    );
}

#[test]
fn a_stored_closure_that_calls_a_known_one_once_does_not() {
    check_unchanged("inline", &stored_partial_application("apply(g, x)"));
}
