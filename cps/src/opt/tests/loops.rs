//! The passes that place work: `sink`, `hoist`, `selects`, `strips`, `multiples` and `bundles`.

use super::*;
use crate::analysis::{Cfg, Liveness};

#[test]
fn an_allocation_sinks_to_the_arm_that_needs_it() {
    let source = "fun f(n: i64) -> (option) {
          m: i64 = mul(n, n); o: option = construct Some(m); switch n { 0 => zero, _ => other }
        zero: return(None)
        other: return(o) }";
    check(
        "sink",
        &[OPTION, source].concat(),
        expect![[r#"
        fun f(v0: i64) -> (option) {
          switch v0 { 0 => k1, _ => k2 }
        k1:
          return(None)
        k2:
          v1: i64 = mul(v0, v0)
          v2: option = construct Some(v1)
          return(v2)
        }
    "#]],
    );
}

#[test]
fn nothing_sinks_into_a_loop() {
    let source = "fun f(n: i64) -> (i64) {
          m: i64 = mul(n, n); jump top(0, 0)
        top(i: i64, x: i64): switch i { 3 => out, _ => more }
        more: j: i64 = add(i, 1); y: i64 = add(x, m); jump top(j, y)
        out: return(x) }";
    check_unchanged("sink", source);
}

#[test]
fn a_read_of_a_cell_does_not_sink_past_a_write() {
    let source = "fun f(n: i64) -> (i64) {
          r: ref(i64) = ref_new(n); x: i64 = ref_get(r); ref_set(r, 5); switch n { 0 => zero, _ => other }
        zero: return(0)
        other: return(x) }";
    check_unchanged("sink", source);
}

#[test]
fn a_field_does_not_sink_past_a_call_and_keep_its_object_alive() {
    let source = "fun f(n: i64) -> (i64) {
          call g(n) ret a
        a(p: (i64, i64)): x: i64 = select 0 (p); call g(n) ret b
        b(q: (i64, i64)): switch n { 0 => zero, _ => other }
        zero: return(0)
        other: return(x) }
        fun g(n: i64) -> ((i64, i64)) { p: (i64, i64) = tuple(n, n); return(p) }";
    check_unchanged("sink", source);
}

#[test]
fn a_counted_loop_is_cut_into_strips() {
    let source = "fun f(n: i64) -> (i64) {
          fork call g(n), call g(0) unstolen one joined two
        one(a: i64): return(a)
        two(b: i64, c: i64): return(b) }
        fun g(n: i64) -> (i64) { jump top(0, 0)
        top(i: i64, x: i64): go: bool = slt(i, n); switch go { true => more, false => out }
        more: y: i64 = xor(x, i); j: i64 = add(i, 1); jump top(j, y)
        out: r: i64 = mul(x, i); return(r) }";
    check(
        "strips",
        source,
        expect![[r#"
        fun g(v0: i64) -> (i64) {
          jump k1(0, 0)
        k1(v1: i64, v2: i64):
          v3: bool = slt(v1, v0)
          v4: i64 = sub(v0, v1)
          v5: bool = ult(4096, v4)
          v6: i64 = add(v1, 4096)
          v7: i64 = choose(v5, v6, v0)
          v8: i64 = choose(v3, v7, v0)
          jump k2(v1, v2)
        k2(v9: i64, v10: i64):
          unpolled()
          v11: bool = slt(v9, v8)
          switch v11 { true => k3, false => k5 }
        k3:
          jump k4()
        k4:
          v12: i64 = xor(v10, v9)
          v13: i64 = add(v9, 1)
          jump k2(v13, v12)
        k5:
          v14: bool = slt(v9, v0)
          switch v14 { true => k6, false => k7 }
        k6:
          jump k1(v9, v10)
        k7:
          v15: i64 = mul(v10, v9)
          return(v15)
        }
    "#]],
    );
}

#[test]
fn a_loop_that_allocates_is_not_cut() {
    let source = "fun f(n: i64) -> (i64) {
          fork call g(n), call g(0) unstolen one joined two
        one(a: i64): return(a)
        two(b: i64, c: i64): return(b) }
        fun g(n: i64) -> (i64) { jump top(0, 0)
        top(i: i64, x: i64): go: bool = slt(i, n); switch go { true => more, false => out }
        more: cell: ref(i64) = ref_new(i); y: i64 = ref_get(cell); j: i64 = add(i, 1); jump top(j, y)
        out: r: i64 = mul(x, i); return(r) }";
    check_unchanged("strips", source);
}

#[test]
fn a_loop_that_may_step_over_its_bound_is_not_cut() {
    let source = "fun f(n: i64) -> (i64) {
          fork call g(n), call g(0) unstolen one joined two
        one(a: i64): return(a)
        two(b: i64, c: i64): return(b) }
        fun g(n: i64) -> (i64) { jump top(0, 0)
        top(i: i64, x: i64): go: bool = ne(i, n); switch go { true => more, false => out }
        more: y: i64 = xor(x, i); j: i64 = add(i, 3); jump top(j, y)
        out: r: i64 = mul(x, i); return(r) }";
    check_unchanged("strips", source);
}

#[test]
fn a_loop_that_counts_away_from_its_bound_is_not_cut() {
    let source = "fun f(n: i64) -> (i64) {
          fork call g(n), call g(0) unstolen one joined two
        one(a: i64): return(a)
        two(b: i64, c: i64): return(b) }
        fun g(n: i64) -> (i64) { jump top(0, 0)
        top(i: i64, x: i64): go: bool = slt(i, n); switch go { true => more, false => out }
        more: y: i64 = xor(x, i); j: i64 = sub(i, 1); jump top(j, y)
        out: r: i64 = mul(x, i); return(r) }";
    check_unchanged("strips", source);
}

#[test]
fn strips_run_the_same_rounds_at_the_ends_of_the_range() {
    let loops = [
        ("sub", "slt(i, n)", "add(i, 3)"),
        ("sub", "sle(i, n)", "add(i, 1)"),
        ("sub", "ult(i, n)", "add(i, 5000)"),
        ("add", "ne(i, n)", "sub(i, 1)"),
        ("add", "sle(n, i)", "add(i, -2)"),
        ("add", "ult(n, i)", "sub(i, 1)"),
    ];
    for (away, test, step) in loops {
        for distance in [0, 4096, 4097] {
            let source = format!(
                "fun f(n: i64) -> (i64, i64) {{ start: i64 = {away}(n, {distance}); jump top(start, 0)
                top(i: i64, x: i64): go: bool = {test}; switch go {{ true => more, false => out }}
                more: z: i64 = mul(x, 3); y: i64 = add(z, i); j: i64 = {step}; jump top(j, y)
                out: fork call g(x), call g(i) unstolen alone
                alone(a: i64): return(a, 0) }}
                fun g(n: i64) -> (i64) {{ return(n) }}"
            );
            let (before, after) = run("strips", &source);
            assert_ne!(before, after);
        }
    }
}

/// `f` fills an array of 40 with values that depend on its argument, and hands it to `g`.
pub const WITH_ARRAY: &str = "fun f(n: i64) -> (i64) {
      a: array(i64) = seq_new(40); jump top(0)
    top(i: i64): go: bool = slt(i, 40); switch go { true => more, false => out }
    more: x: i64 = xor(n, i); seq_set(a, i, x); j: i64 = add(i, 1); jump top(j)
    out: call g(a, n) }";

fn length_loop(rest_of_round: &str) -> String {
    format!(
        "{WITH_ARRAY} fun h() {{ return() }}
        fun g(a: array(i64), n: i64) -> (i64) {{ jump top(0)
        top(i: i64): size: i64 = seq_length(a); go: bool = slt(i, size); switch go {{ true => more, false => out }}
        more: {rest_of_round} j: i64 = add(i, 1); jump top(j)
        out: return(i) }}"
    )
}

#[test]
fn a_length_is_read_before_its_loop() {
    check(
        "hoist",
        &length_loop(""),
        expect![[r#"
        fun g(v0: array(i64), v1: i64) -> (i64) {
          v2: i64 = seq_length(v0)
          jump k1(0)
        k1(v3: i64):
          v4: bool = slt(v3, v2)
          switch v4 { true => k2, false => k3 }
        k2:
          v5: i64 = add(v3, 1)
          jump k1(v5)
        k3:
          return(v3)
        }
    "#]],
    );
}

#[test]
fn nothing_is_hoisted_from_a_loop_that_calls() {
    check_unchanged("hoist", &length_loop("call h() ret back; back:"));
}

fn filter_loop(if_below: &str) -> String {
    format!(
        "{WITH_ARRAY} fun g(a: array(i64), n: i64) -> (i64) {{ jump top(0, 0)
        top(i: i64, s: i64): go: bool = slt(i, 40); switch go {{ true => more, false => out }}
        more: j: i64 = add(i, 1); x: i64 = seq_get(a, i); low: bool = slt(x, 20); switch low {{ true => yes, false => no }}
        yes: {if_below} jump top(j, t)
        no: jump top(j, s)
        out: return(s) }}"
    )
}

#[test]
fn a_branch_on_an_element_becomes_a_choice() {
    check(
        "selects",
        &filter_loop("t: i64 = add(s, x);"),
        expect![[r#"
        fun g(v0: array(i64), v1: i64) -> (i64) {
          jump k1(0, 0)
        k1(v2: i64, v3: i64):
          v4: bool = slt(v2, 40)
          switch v4 { true => k2, false => k3 }
        k2:
          v5: i64 = add(v2, 1)
          v6: i64 = seq_get(v0, v2)
          v7: bool = slt(v6, 20)
          v8: i64 = add(v3, v6)
          v9: i64 = choose(v7, v8, v3)
          jump k1(v5, v9)
        k3:
          return(v3)
        }
    "#]],
    );
}

#[test]
fn a_branch_that_guards_a_store_or_a_division_stays() {
    check_unchanged("selects", &filter_loop("t: i64 = add(s, x); seq_set(a, i, t);"));
    check_unchanged("selects", &filter_loop("d: i64 = sub(x, 20); t: i64 = urem(s, d);"));
}

/// Makes `count` calls, and then uses their results one by one between further calls.
fn waiting_results(count: usize) -> String {
    let calls = (0..count).map(|k| format!("call g(n, {k}) ret a{k}; a{k}(x{k}: i64):"));
    let uses = (0..count).map(|k| format!("call g(s{k}, x{k}) ret b{k}; b{k}(s{}: i64):", k + 1));
    format!(
        "fun g(a: i64, b: i64) -> (i64) {{ c: i64 = mul(a, 3); d: i64 = add(c, b); return(d) }}
        fun f(n: i64) -> (i64) {{ s0: i64 = add(n, 1); {} return(s{count}) }}",
        calls.chain(uses).collect::<String>()
    )
}

#[test]
fn a_crowd_of_values_waits_in_tuples() {
    let mut program = text::parse(&waiting_results(600)).unwrap();
    let f = program.funcs.iter().find(|(_, func)| &*func.name == "f").unwrap().0;
    program.main = f;
    super::super::bundles::run(&mut program);
    let (func, cfg) = (&program.funcs[f], Cfg::of(&program.funcs[f]));
    let liveness = Liveness::of(func, &cfg);
    assert!(cfg.order.iter().all(|&cont| liveness.live_in(cont).len() < 128));
    let (before, after) = run("bundles", &waiting_results(600));
    assert_ne!(before, after);
}

#[test]
fn a_few_values_wait_in_the_frame() {
    check_unchanged("bundles", &waiting_results(50));
}

/// A loop over the numbers from `n`, with this exit for those that the divisor divides.
fn testing_remainder(divisor: u64, exit: &str) -> String {
    format!(
        "fun f(n: i64) -> (i64) {{ jump top(0, 0)
        top(i: i64, found: i64): switch i {{ 20 => out, _ => more }}
        more: j: i64 = add(i, 1); x: i64 = add(n, i); r: i64 = urem(x, {divisor}); zero: bool = eq(r, 0)
          switch zero {{ true => yes, false => no }}
        yes: {exit}
        no: jump next(found)
        next(sum: i64): jump top(j, sum)
        out: return(found) }}"
    )
}

#[test]
fn a_test_for_an_odd_factor_multiplies() {
    for divisor in [1, 3, 5, 7, 1125, i64::MAX as u64] {
        let source = testing_remainder(divisor, "y: i64 = add(found, j); jump next(y)");
        let after = run("multiples", &source).1.concat();
        assert!(after.contains("mul(") && !after.contains("urem"), "{after}");
    }
}

#[test]
fn an_even_divisor_or_a_remainder_that_is_used_stays() {
    check_unchanged("multiples", &testing_remainder(6, "jump next(j)"));
    check_unchanged("multiples", &testing_remainder(3, "jump next(r)"));
}

#[test]
fn a_remainder_that_may_end_a_loop_stays() {
    check_unchanged("multiples", &testing_remainder(3, "return(j)"));
    check_unchanged("multiples", &testing_remainder(3, "jump top(j, j)"));
}
