//! The pass that gives a loop a version without checks.

use super::loops::WITH_ARRAY;
use super::*;

/// A loop over `i` below 36 that carries `s`, and runs `round` with `x` as element `i`. That defines `t`, the next `s`.
fn counted(round: &str) -> String {
    format!(
        "data exn {{ Overflow }} {WITH_ARRAY}
        fun g(a: array(i64), n: i64) -> (i64) {{ jump top(0, 0)
        top(i: i64, s: i64): go: bool = slt(i, 36); switch go {{ true => more, false => out }}
        more: x: i64 = seq_get(a, i); {round} j: i64 = add(i, 1); jump top(j, t)
        over: raise(Overflow)
        out: y: i64 = seq_get(a, 30); r: i64 = xor(s, y); return(r) }}"
    )
}

/// Defines `to` by a checked operation.
fn checked(to: &str, op: &str, args: &str) -> String {
    format!(
        "{to}_bad: bool = {op}_overflows({args}); switch {to}_bad {{ true => over, false => {to}_fits }}
        {to}_fits: {to}: i64 = {op}({args});"
    )
}

fn is_versioned(round: &str) -> bool {
    run("versions", &counted(round)).1.concat().contains("unpolled")
}

#[test]
fn a_sum_gathers_the_sizes_of_its_terms() {
    check(
        "versions",
        &counted(&checked("t", "add", "s, x")),
        expect![[r#"
        fun g(v0: array(i64), v1: i64) -> (i64) {
          jump k1(0, 0)
        k1(v2: i64, v3: i64):
          v4: i64 = sub(36, v2)
          v5: bool = slt(31, v4)
          switch v5 { true => k2, false => k13 }
        k2:
          v6: bool = slt(v4, 1024)
          v7: i64 = choose(v6, v4, 1024)
          v8: bool = slt(v2, 36)
          switch v8 { true => k3, false => k13 }
        k3:
          v9: i64 = seq_length(v0)
          v10: bool = ult(v2, v9)
          switch v10 { true => k4, false => k13 }
        k4:
          v11: i64 = sub(v7, 1)
          v12: bool = add_overflows(v2, v11)
          switch v12 { true => k13, false => k5 }
        k5:
          v13: i64 = add(v2, v11)
          v14: bool = slt(v13, 36)
          switch v14 { true => k6, false => k13 }
        k6:
          v15: bool = ult(v13, v9)
          switch v15 { true => k7, false => k13 }
        k7:
          v16: i64 = add(v3, 4611686018427387904)
          v17: bool = ult(v16, -9223372036854775808)
          switch v17 { true => k8, false => k13 }
        k8:
          jump k9(v2, v3, 0, 0)
        k9(v18: i64, v19: i64, v20: i64, v21: i64):
          unpolled()
          v22: i64 = seq_get(v0, v18)
          v23: i64 = add(v19, v22)
          v24: i64 = add(v18, 1)
          v25: i64 = add(v22, 4503599627370496)
          v26: i64 = add(v20, 1)
          v27: i64 = or(v21, v25)
          v28: bool = slt(v26, v7)
          switch v28 { true => k10, false => k11 }
        k10:
          jump k9(v24, v23, v26, v27)
        k11:
          v29: bool = ult(v27, 9007199254740992)
          switch v29 { true => k12, false => k13 }
        k12:
          jump k1(v24, v23)
        k13:
          jump k14(v2, v3)
        k14(v30: i64, v31: i64):
          v32: bool = slt(v30, 36)
          switch v32 { true => k15, false => k18 }
        k15:
          v33: i64 = seq_get(v0, v30)
          v34: bool = add_overflows(v31, v33)
          switch v34 { true => k16, false => k17 }
        k16:
          raise(Overflow)
        k17:
          v35: i64 = add(v31, v33)
          v36: i64 = add(v30, 1)
          jump k14(v36, v35)
        k18:
          v37: i64 = seq_get(v0, 30)
          v38: i64 = xor(v31, v37)
          return(v38)
        }
    "#]],
    );
}

#[test]
fn a_store_waits_in_scratch() {
    let round = checked("z", "add", "x, 1") + "seq_set(a, i, z); t: i64 = xor(s, z);";
    check(
        "versions",
        &counted(&round),
        expect![[r#"
        fun g(v0: array(i64), v1: i64) -> (i64) {
          jump k1(0, 0)
        k1(v2: i64, v3: i64):
          v4: i64 = sub(36, v2)
          v5: bool = slt(31, v4)
          switch v5 { true => k2, false => k13 }
        k2:
          v6: bool = slt(v4, 1024)
          v7: i64 = choose(v6, v4, 1024)
          v8: bool = slt(v2, 36)
          switch v8 { true => k3, false => k13 }
        k3:
          v9: i64 = seq_length(v0)
          v10: bool = ult(v2, v9)
          switch v10 { true => k4, false => k13 }
        k4:
          v11: i64 = sub(v7, 1)
          v12: bool = add_overflows(v2, v11)
          switch v12 { true => k13, false => k5 }
        k5:
          v13: i64 = add(v2, v11)
          v14: bool = slt(v13, 36)
          switch v14 { true => k6, false => k13 }
        k6:
          v15: bool = ult(v13, v9)
          switch v15 { true => k7, false => k13 }
        k7:
          v16: bool = ult(-1, v7)
          switch v16 { true => k13, false => k8 }
        k8:
          v17: array(i64) = scratch(0)
          jump k9(v2, v3, 0, 0)
        k9(v18: i64, v19: i64, v20: i64, v21: i64):
          unpolled()
          v22: i64 = seq_get(v0, v18)
          v23: i64 = add(v22, 4611686018427387904)
          v24: i64 = add(v22, 1)
          v25: i64 = sub(v18, v2)
          seq_set(v17, v25, v24)
          v26: i64 = xor(v19, v24)
          v27: i64 = add(v18, 1)
          v28: i64 = add(v20, 1)
          v29: i64 = or(v21, v23)
          v30: bool = slt(v28, v7)
          switch v30 { true => k10, false => k11 }
        k10:
          jump k9(v27, v26, v28, v29)
        k11:
          v31: bool = ult(v29, -9223372036854775808)
          switch v31 { true => k12, false => k13 }
        k12:
          seq_copy(v0, v2, v17, 0, v7)
          jump k1(v27, v26)
        k13:
          jump k14(v2, v3)
        k14(v32: i64, v33: i64):
          v34: bool = slt(v32, 36)
          switch v34 { true => k15, false => k18 }
        k15:
          v35: i64 = seq_get(v0, v32)
          v36: bool = add_overflows(v35, 1)
          switch v36 { true => k16, false => k17 }
        k16:
          raise(Overflow)
        k17:
          v37: i64 = add(v35, 1)
          seq_set(v0, v32, v37)
          v38: i64 = xor(v33, v37)
          v39: i64 = add(v32, 1)
          jump k14(v39, v38)
        k18:
          v40: i64 = seq_get(v0, 30)
          v41: i64 = xor(v33, v40)
          return(v41)
        }
    "#]],
    );
}

#[test]
fn a_store_that_a_later_round_reads_keeps_its_meaning() {
    for ahead in 0..4 {
        let store = format!("k: i64 = add(i, {ahead}); seq_set(a, k, z); t: i64 = xor(s, z);");
        assert!(is_versioned(&(checked("z", "add", "x, 1") + &store)));
    }
}

#[test]
fn a_linear_check_moves_to_the_ends_of_the_strip() {
    assert!(is_versioned(
        &(checked("z", "mul", "i, n") + "u: i64 = mul(s, z); t: i64 = add(u, x);")
    ));
}

#[test]
fn a_running_product_keeps_its_checks() {
    assert!(!is_versioned(&("u: i64 = add(s, 1);".to_owned() + &checked("t", "mul", "u, x"))));
}

#[test]
fn a_sum_that_is_stored_each_round_keeps_its_checks() {
    assert!(!is_versioned(&(checked("t", "add", "s, x") + "seq_set(a, i, t);")));
}

#[test]
fn a_check_on_a_value_that_is_not_a_sum_stays() {
    assert!(!is_versioned(&(checked("z", "add", "s, x") + "t: i64 = or(s, x);")));
}

#[test]
fn a_search_does_not_run_ahead() {
    let search = "found: bool = eq(x, 7); switch found { true => out, false => next } next:";
    assert!(!is_versioned(&(search.to_owned() + &checked("t", "add", "s, x"))));
}
