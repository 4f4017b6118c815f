//! The passes that change how values are held: `spread`, `useless` and `closures`.

use super::*;

#[test]
fn small_tuples_and_wrappers_are_spread_through_calls_and_arrays() {
    let source = "data box { Box((i64, unit, i8)) }
        fun f(n: i64) -> (i64) {
          t: (i64, unit, i8) = tuple(n, (), 1:i8); b: box = construct Box(t)
          s: array(box) = seq_new(1); seq_set(s, 0, b); c: box = seq_get(s, 0); call g(c) }
        fun g(b: box) -> (i64) { t: (i64, unit, i8) = field Box 0 (b); x: i64 = select 0 (t); return(x) }";
    check(
        "spread shrink",
        source,
        expect![[r#"
        fun f(v0: i64) -> (i64) {
          v1: array(i64, i8) = seq_new(1)
          seq_set(v1, 0, v0)
          seq_set 1 (v1, 0, 1:i8)
          v2: i64 = seq_get(v1, 0)
          v3: i8 = seq_get 1 (v1, 0)
          call g(v2, v3)
        }
        fun g(v0: i64, v1: i8) -> (i64) {
          return(v0)
        }
    "#]],
    );
}

#[test]
fn a_wide_stored_tuple_keeps_its_box() {
    let source = "type wide = (i64, i64, i64, i64, i64)
        fun f(n: i64) -> (i64) {
          t: wide = tuple(1, 2, 3, 4, n); r: ref(wide) = ref_new(t); u: wide = ref_get(r); x: i64 = select 4 (u); return(x) }";
    check_unchanged("spread", source);
}

#[test]
fn a_tuple_that_is_compared_by_address_keeps_its_box() {
    let source = "fun f(n: i64) -> (bool) {
          a: (i64, i64) = tuple(n, n); b: (i64, i64) = tuple(n, n); same: bool = identical(a, b); return(same) }";
    check_unchanged("spread", source);
}

#[test]
fn a_datatype_that_holds_itself_keeps_its_box() {
    let source = "data ring { Ring(i64, array(ring)) }
        fun f(n: i64) -> (i64) {
          s: array(ring) = seq_new(0); r: ring = construct Ring(n, s); x: i64 = field Ring 0 (r); return(x) }";
    check_unchanged("spread", source);
}

#[test]
fn a_datatype_in_a_cell_keeps_its_box_if_a_race_could_tear_it() {
    let source = "data slice { Slice(i64, i64) }
        fun f(n: i64) -> (i64) {
          s: slice = construct Slice(n, 1); r: ref(slice) = ref_new(s); fork call g(r), call g(r) unstolen one joined two
        one(x: i64): return(x)
        two(y: i64, z: i64): return(z) }
        fun g(r: ref(slice)) -> (i64) { s: slice = ref_get(r); x: i64 = field Slice 0 (s); return(x) }";
    check_unchanged("spread tidy", source);
    let sequential =
        source.replace("fork call g(r), call g(r) unstolen one joined two", "call g(r) ret one");
    check(
        "spread tidy",
        &sequential,
        expect![[r#"
        fun f(v0: i64) -> (i64) {
          v1: ref(i64, i64) = ref_new(v0, 1)
          call g(v1)
        }
        fun g(v0: ref(i64, i64)) -> (i64) {
          v1: i64 = ref_get(v0)
          return(v1)
        }
    "#]],
    );
}

#[test]
fn unread_parameters_results_and_fields_go() {
    let source = "data pair { Pair(i64, i64) }
        fun f(n: i64) -> (i64) {
          m: i64 = mul(n, n); call g(n, m) ret k
        k(p: pair, unread: i64): x: i64 = field Pair 1 (p); return(x) }
        fun g(a: i64, b: i64) -> (pair, i64) { p: pair = construct Pair(b, a); return(p, b) }";
    check(
        "useless",
        source,
        expect![[r#"
        fun f(v0: i64) -> (i64) {
          call g(v0) ret k1
        k1(v1: pair):
          v2: i64 = field Pair 0 (v1)
          return(v2)
        }
        fun g(v0: i64) -> (pair) {
          v1: pair = construct Pair(v0)
          return(v1)
        }
    "#]],
    );
}

#[test]
fn a_constructor_that_nothing_builds_loses_its_arm() {
    let source = "fun f(n: i64) -> (i64) {
          o: option = construct Some(n); call g(o) }
        fun g(o: option) -> (i64) { switch o { None => no, Some => yes }
        no: return(0)
        yes: x: i64 = field Some 0 (o); return(x) }";
    check(
        "useless",
        &[OPTION, source].concat(),
        expect![[r#"
        fun g(v0: option) -> (i64) {
          v1: i64 = field Some 0 (v0)
          return(v1)
        }
    "#]],
    );
}

#[test]
fn a_closure_loses_an_unread_capture_but_no_parameter() {
    let source = "fun f(n: i64) -> (i64) {
          c: fn(i64) -> (i64) = closure g(n); apply(c, n) }
        fun g(captured: i64, passed: i64) -> (i64) { return(1) }";
    check(
        "useless",
        source,
        expect![[r#"
        fun f(v0: i64) -> (i64) {
          v1: fn(i64) -> (i64) = closure g()
          apply(v1, v0)
        }
        fun g(v0: i64) -> (i64) {
          return(1)
        }
    "#]],
    );
}

#[test]
fn a_global_that_nothing_reads_is_not_set() {
    let source = "global read: i64; global unread: i64
        fun top() top_level { set_global read(1); set_global unread(2); return() }
        fun f(n: i64) -> (i64) { x: i64 = get_global read(); return(x) }";
    check(
        "useless",
        source,
        expect![[r#"
        fun top() top_level {
          set_global g0(1)
          return()
        }
    "#]],
    );
}

#[test]
fn an_object_that_is_compared_by_address_keeps_its_fields() {
    let source = "data box { Box(i64) }
        fun f(n: i64) -> (bool) { a: box = construct Box(n); b: box = construct Box(n); same: bool = identical(a, b); return(same) }";
    check_unchanged("useless", source);
}

#[test]
fn two_closures_that_meet_become_a_datatype() {
    let source = "fun top() top_level { call f(1) ret k; k(x: i64): return() }
        fun f(n: i64) -> (i64) {
          switch n { 0 => zero, _ => other }
        zero: jump k(&minus(5))
        other: c: fn(i64) -> (i64) = closure times(n); jump k(c)
        k(g: fn(i64) -> (i64)): apply(g, 3) }
        fun minus(a: i64, b: i64) -> (i64) { c: i64 = sub(a, b); return(c) }
        fun times(a: i64, b: i64) -> (i64) { c: i64 = mul(a, b); return(c) }";
    check(
        "closures",
        source,
        expect![[r#"
        fun f(v0: i64) -> (i64) {
          switch v0 { 0 => k1, _ => k2 }
        k1:
          jump k3(Closure(5))
        k2:
          v1: closure = construct Closure#1(v0)
          jump k3(v1)
        k3(v2: closure):
          call minus(v2, 3)
        }
        fun minus(v0: closure, v1: i64) -> (i64) {
          switch v0 { Closure => k1, Closure#1 => k2 }
        k1:
          v2: i64 = field Closure 0 (v0)
          call minus#1(v2, v1)
        k2:
          v3: i64 = field Closure#1 0 (v0)
          call times(v3, v1)
        }
        fun minus#1(v0: i64, v1: i64) -> (i64) {
          v2: i64 = sub(v0, v1)
          return(v2)
        }
    "#]],
    );
}

#[test]
fn a_closure_that_the_runtime_holds_stays_a_closure() {
    let source = "fun f(n: i64) -> (i64) {
          c: fn(i64) -> (i64) = closure minus(n); o: opaque = cast(c); g: fn(i64) -> (i64) = cast(o); apply(g, 3) }
        fun minus(a: i64, b: i64) -> (i64) { c: i64 = sub(a, b); return(c) }";
    check_unchanged("closures", source);
}

#[test]
fn a_store_goes_only_if_nothing_reads_its_type() {
    let source = "fun f(n: i64) -> (i64) {
          small: i32 = truncate(n); unread: ref(i32) = ref_new(0:i32); ref_set(unread, small)
          read: ref(i64) = ref_new(0); call put(read, n) ret back
        back: x: i64 = ref_get(read); return(x) }
        fun put(cell: ref(i64), n: i64) { ref_set(cell, n); return() }";
    check(
        "useless",
        source,
        expect![[r#"
        fun f(v0: i64) -> (i64) {
          v1: ref(i64) = ref_new(0)
          call put(v1, v0) ret k1
        k1:
          v2: i64 = ref_get(v1)
          return(v2)
        }
    "#]],
    );
}

#[test]
fn a_node_of_a_mutable_graph_keeps_its_box() {
    let source = "data node { Node(i64, ref(link)) } data link { End, To(node) }
        fun f(n: i64) -> (i64) {
          next: ref(link) = ref_new(End); node: node = construct Node(n, next)
          link: link = construct To(node); ref_set(next, link); return(n) }";
    check_unchanged("spread", source);
}
