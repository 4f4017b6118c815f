//! The parts of `shrink`, and `tidy`.

use super::*;

#[test]
fn constants_and_identities_fold() {
    let source = "fun f(n: i64) -> (i64) {
          a: i64 = mul(6, 7); b: i64 = add(n, 0); c: i64 = xor(b, n); d: i64 = add(a, c); e: i64 = add(d, b); return(e) }";
    check(
        "shrink",
        source,
        expect![[r#"
        fun f(v0: i64) -> (i64) {
          v1: i64 = add(v0, 42)
          return(v1)
        }
    "#]],
    );
}

#[test]
fn adding_a_real_zero_stays_since_it_changes_negative_zero() {
    let source = "fun f(n: i64) -> (f64) { x: f64 = bitcast(n); y: f64 = fadd(x, 0.0); return(y) }";
    check_unchanged("shrink", source);
}

#[test]
fn a_conversion_is_undone_only_if_it_lost_nothing() {
    let source = "fun f(n: i64) -> (i64) {
          a: i8 = truncate(n); b: i64 = sign_extend(a); c: i8 = truncate(b); d: i64 = zero_extend(c); e: i64 = add(b, d); return(e) }";
    check(
        "shrink",
        source,
        expect![[r#"
        fun f(v0: i64) -> (i64) {
          v1: i8 = truncate(v0)
          v2: i64 = sign_extend(v1)
          v3: i64 = zero_extend(v1)
          v4: i64 = add(v2, v3)
          return(v4)
        }
    "#]],
    );
}

#[test]
fn a_field_of_a_new_object_is_known() {
    let source = "fun f(n: i64) -> (i64) {
          o: option = construct Some(n); switch o { None => no, Some => yes }
        no: return(0)
        yes: x: i64 = field Some 0 (o); return(x) }";
    check(
        "shrink",
        &[OPTION, source].concat(),
        expect![[r#"
        fun f(v0: i64) -> (i64) {
          return(v0)
        }
    "#]],
    );
}

#[test]
fn an_object_is_rebuilt_from_its_fields_only_in_order() {
    let source = "fun f(n: i64) -> (i64) {
          p: (i64, i64) = tuple(n, 1); call g(p) ret k
        k(same: (i64, i64), swapped: (i64, i64)): x: i64 = select 0 (swapped); return(x) }
        fun g(p: (i64, i64)) -> ((i64, i64), (i64, i64)) {
          a: i64 = select 0 (p); b: i64 = select 1 (p)
          same: (i64, i64) = tuple(a, b); swapped: (i64, i64) = tuple(b, a); return(same, swapped) }";
    check(
        "shrink",
        source,
        expect![[r#"
        fun g(v0: (i64, i64)) -> ((i64, i64), (i64, i64)) {
          v1: i64 = select 0 (v0)
          v2: i64 = select 1 (v0)
          v3: (i64, i64) = tuple(v2, v1)
          return(v0, v3)
        }
    "#]],
    );
}

#[test]
fn a_common_subexpression_is_shared_where_it_dominates() {
    let source = "fun f(n: i64) -> (i64) {
          a: i64 = mul(n, n); switch n { 1 => one, _ => other }
        one: b: i64 = mul(n, n); c: i64 = add(a, b); d: i64 = sub(c, n); return(d)
        other: e: i64 = add(a, a); return(e) }";
    check(
        "shrink",
        source,
        expect![[r#"
        fun f(v0: i64) -> (i64) {
          v1: i64 = mul(v0, v0)
          switch v0 { 1 => k1, _ => k2 }
        k1:
          v2: i64 = add(v1, v1)
          v3: i64 = sub(v2, v0)
          return(v3)
        k2:
          v4: i64 = add(v1, v1)
          return(v4)
        }
    "#]],
    );
}

#[test]
fn reads_of_an_array_are_not_shared_across_a_write() {
    let source = "fun f(n: i64) -> (i64) {
          s: array(i64) = seq_new(1); seq_set(s, 0, n); a: i64 = seq_get(s, 0)
          seq_set(s, 0, 5); b: i64 = seq_get(s, 0); c: i64 = sub(a, b); return(c) }";
    check_unchanged("shrink", source);
}

#[test]
fn a_case_is_known_in_its_arm_but_not_in_the_default() {
    let source = "fun f(n: i64) -> (i64) {
          switch n { 1 => one, _ => other }
        one: switch n { 1 => a, _ => b }
        a: return(10)
        b: return(20)
        other: switch n { 2 => c, _ => d }
        c: return(30)
        d: return(40) }";
    check(
        "shrink",
        source,
        expect![[r#"
        fun f(v0: i64) -> (i64) {
          switch v0 { 1 => k1, _ => k2 }
        k1:
          return(10)
        k2:
          switch v0 { 2 => k3, _ => k4 }
        k3:
          return(30)
        k4:
          return(40)
        }
    "#]],
    );
}

#[test]
fn a_loop_parameter_goes_only_if_it_never_changes() {
    let source = "fun f(n: i64) -> (i64) {
          jump top(n, 0, 5)
        top(same: i64, i: i64, last: i64): switch i { 3 => out, _ => more }
        more: j: i64 = add(i, 1); jump top(same, j, same)
        out: r: i64 = add(same, last); return(r) }";
    check(
        "shrink",
        source,
        expect![[r#"
        fun f(v0: i64) -> (i64) {
          jump k1(0, 5)
        k1(v1: i64, v2: i64):
          switch v1 { 3 => k2, _ => k3 }
        k2:
          v3: i64 = add(v0, v2)
          return(v3)
        k3:
          v4: i64 = add(v1, 1)
          jump k1(v4, v0)
        }
    "#]],
    );
}

#[test]
fn a_known_closure_is_called_directly() {
    let source = "fun f(n: i64) -> (i64) {
          c: fn(i64) -> (i64) = closure g(n); apply(c, 1) }
        fun g(a: i64, b: i64) -> (i64) { c: i64 = sub(a, b); return(c) }";
    check(
        "shrink",
        source,
        expect![[r#"
        fun f(v0: i64) -> (i64) {
          call g(v0, 1)
        }
    "#]],
    );
}

#[test]
fn a_jump_with_a_known_constructor_skips_the_switch() {
    let source = "fun f(n: i64) -> (i64) {
          switch n { 0 => zero, 1 => one, _ => other }
        zero: jump join(None)
        one: call g(n) ret join
        other: o: option = construct Some(n); jump join(o)
        join(p: option): switch p { None => no, Some => yes }
        no: return(-1)
        yes: x: i64 = field Some 0 (p); return(x) }
        fun g(n: i64) -> (option) { return(Some(4)) }";
    check(
        "shrink",
        &[OPTION, source].concat(),
        expect![[r#"
        fun f(v0: i64) -> (i64) {
          switch v0 { 0 => k1, 1 => k2, _ => k6 }
        k1:
          return(-1)
        k2:
          call g(v0) ret k3
        k3(v1: option):
          switch v1 { None => k4, Some => k5 }
        k4:
          return(-1)
        k5:
          v2: i64 = field Some 0 (v1)
          return(v2)
        k6:
          return(v0)
        }
    "#]],
    );
}

#[test]
fn a_jump_is_not_threaded_through_a_loop_header() {
    let source = "fun f(n: i64) -> (i64) {
          jump top(0, n)
        top(i: i64, x: i64): switch i { 3 => out, _ => more }
        more: j: i64 = add(i, 1); y: i64 = mul(x, x); jump top(j, y)
        out: return(x) }";
    check_unchanged("shrink", source);
}

#[test]
fn a_loop_passes_the_parts_of_a_tuple() {
    let source = "fun f(n: i64) -> (i64) {
          p: (i64, i64) = tuple(0, n); jump top(p)
        top(q: (i64, i64)): i: i64 = select 0 (q); x: i64 = select 1 (q); switch i { 3 => out, _ => more }
        more: j: i64 = add(i, 1); y: i64 = mul(x, x); r: (i64, i64) = tuple(j, y); jump top(r)
        out: return(x) }";
    check(
        "shrink",
        source,
        expect![[r#"
        fun f(v0: i64) -> (i64) {
          jump k1(0, v0)
        k1(v1: i64, v2: i64):
          switch v1 { 3 => k2, _ => k3 }
        k2:
          return(v2)
        k3:
          v3: i64 = add(v1, 1)
          v4: i64 = mul(v2, v2)
          jump k1(v3, v4)
        }
    "#]],
    );
}

#[test]
fn a_loop_that_needs_the_whole_tuple_keeps_it() {
    let source = "fun f(n: i64) -> ((i64, i64)) {
          p: (i64, i64) = tuple(0, n); jump top(p)
        top(q: (i64, i64)): i: i64 = select 0 (q); switch i { 3 => out, _ => more }
        more: j: i64 = add(i, 1); r: (i64, i64) = tuple(j, n); jump top(r)
        out: return(q) }";
    check_unchanged("shrink", source);
}

#[test]
fn a_local_cell_becomes_a_variable_that_its_handler_sees() {
    let source = "data exn { Stop }
        fun f(n: i64) -> (i64) {
          r: ref(i64) = ref_new(1); call g(n) ret k exn h
        k: ref_set(r, 2); m: i64 = sub(n, 1); call g(m) ret done exn h
        done: return(0)
        h(e: exn): x: i64 = ref_get(r); return(x) }
        fun g(n: i64) { switch n { 0 => stop, _ => fine }
        stop: raise(Stop)
        fine: return() }";
    check(
        "shrink",
        source,
        expect![[r#"
        fun f(v0: i64) -> (i64) {
          call g(v0) ret k1 exn k4
        k1:
          v1: i64 = sub(v0, 1)
          call g(v1) ret k2 exn k3
        k2:
          return(0)
        k3(v2: exn):
          return(2)
        k4(v3: exn):
          return(1)
        }
    "#]],
    );
}

#[test]
fn a_cell_that_escapes_stays() {
    let source = "fun f(n: i64) -> (i64) {
          r: ref(i64) = ref_new(n); call g(r) ret k
        k: x: i64 = ref_get(r); return(x) }
        fun g(r: ref(i64)) { ref_set(r, 2); return() }";
    check_unchanged("shrink", source);
}

#[test]
fn a_cell_stays_across_a_call_that_returns_three_times() {
    let source = "fun f(n: i64) -> (i64) {
          total: ref(i64) = ref_new(n); slot: ref(cont(i64)) = ref_new(undefined:cont(i64)); call mark(slot) ret k
        k(i: i64): a: i64 = ref_get(total); b: i64 = add(a, 10); ref_set(total, b); switch i { 2 => out, _ => back }
        out: return(b)
        back: call again(slot, i) }
        fun mark(slot: ref(cont(i64))) -> (i64) { c: fn(cont(i64)) -> (i64) = closure save(slot); capture(c) }";
    check_unchanged("shrink", &[SAVE_AND_AGAIN, source].concat());
}

#[test]
fn dead_cycles_go_but_effects_stay() {
    let source = "fun f(n: i64) -> (i64) {
          r: ref(i64) = ref_new(n); jump top(0, n)
        top(i: i64, dead: i64): switch i { 3 => out, _ => more }
        more: j: i64 = add(i, 1); d: i64 = mul(dead, dead); old: i64 = ref_fetch_add(r, 1); jump top(j, d)
        out: x: i64 = ref_get(r); return(x) }";
    check(
        "tidy",
        source,
        expect![[r#"
        fun f(v0: i64) -> (i64) {
          v1: ref(i64) = ref_new(v0)
          jump k1(0)
        k1(v2: i64):
          switch v2 { 3 => k2, _ => k3 }
        k2:
          v3: i64 = ref_get(v1)
          return(v3)
        k3:
          v4: i64 = add(v2, 1)
          v5: i64 = ref_fetch_add(v1, 1)
          jump k1(v4)
        }
    "#]],
    );
}

#[test]
fn returning_through_a_forwarder_becomes_a_tail_call() {
    let source = "fun f(n: i64) -> (i64) {
          call g(n) ret k exn h
        k(x: i64): return(x)
        h(e: exn): raise(e) }
        fun g(n: i64) -> (i64) { return(n) }";
    check(
        "tidy",
        source,
        expect![[r#"
        fun f(v0: i64) -> (i64) {
          call g(v0)
        }
    "#]],
    );
}

#[test]
fn a_handler_that_returns_its_exception_stays() {
    let source = "data exn { Stop }
        fun f(n: i64) -> (exn) { call g() ret k exn h
        k(x: exn): raise(x)
        h(e: exn): return(e) }
        fun g() -> (exn) { raise(Stop) }";
    check_unchanged("tidy", source);
}
