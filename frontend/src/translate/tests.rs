//! The shape and size of the output. What programs compute is tested in `tests/language`.

use crate::matching::tests::checked;
use weft_cps::ir::{Func, Op, Program};

fn translated(source: &str) -> Program {
    let (mut session, program) = checked(source);
    let program = session.translate(&program).unwrap();
    weft_cps::verify(&program).unwrap();
    program
}

fn named<'a>(program: &'a Program, name: &str) -> Vec<&'a Func> {
    program.funcs.values().filter(|func| &*func.name == name).collect()
}

fn repeat(count: usize, separator: &str, each: impl Fn(usize) -> String) -> String {
    (0..count).map(each).collect::<Vec<_>>().join(separator)
}

#[test]
fn a_function_is_copied_once_for_each_type_that_live_code_uses() {
    let program = translated(
        r#"fun same x = x
           val alias = same
           fun unreached () = same 1.0
           val unread = ref [(unreached, same)]
           val () = print (same "a" ^ alias "b" ^ str (alias #"c"))"#,
    );
    assert_eq!(named(&program, "same").len(), 2);
    assert!(named(&program, "unreached").is_empty());
}

#[test]
fn real_arithmetic_is_a_call_only_where_the_rounding_mode_can_change() {
    let calls_to_add = |extra: &str| {
        let program = translated(&format!(
            "val x = valOf (Real.fromDecimal (Real.toDecimal 1.0)) + 2.0
             fun down () = IEEEReal.setRoundingMode IEEEReal.TO_NEGINF {extra}"
        ));
        program.imports.values().any(|import| import.symbol.as_deref() == Some("weft_real64_add"))
    };
    assert_eq!(["", "val () = down ()"].map(calls_to_add), [false, true]);
}

#[test]
fn a_saturated_curried_call_needs_no_wrapper() {
    let program =
        translated(r#"fun join a = fn b => fn c => a ^ b ^ c val () = print (join "a" "b" "c")"#);
    let arities: Vec<_> = named(&program, "join").iter().map(|func| func.params().len()).collect();
    assert_eq!(arities, [3]);
}

#[test]
fn only_values_that_other_functions_read_are_globals() {
    let globals = |source| translated(source).globals.len();
    let direct = globals(r#"val cell = ref "a" val () = print (!cell)"#);
    let shared = globals(r#"val cell = ref "a" fun show () = print (!cell) val () = show ()"#);
    assert_eq!(shared, direct + 1);
}

#[test]
fn a_literal_table_is_a_constant() {
    let program = translated(
        r#"val (none, _) = (NONE, ())
           fun table () = [(1, SOME "a"), (2, none)]
           val _ = table ()"#,
    );
    assert!(named(&program, "table")[0].vars.len() == 1);
}

#[test]
fn a_chain_of_local_functions_keeps_its_captures_bounded() {
    let link = |n| format!("val x = ref {n} val last = link fun link () = !x + last ()");
    let chain = repeat(300, "\n", link);
    let program = translated(&format!("val _ = let fun link () = 0 {chain} in link () end"));
    let widest = named(&program, "link").iter().map(|func| func.params().len()).max();
    assert_eq!(widest, Some(super::captures::NAMED_LIMIT + 1));
}

#[test]
fn a_match_with_an_exponential_tree_stays_small() {
    let rule = |n| repeat(80, ", ", |at| if at / 2 == n { "true" } else { "_" }.to_owned());
    let rules = repeat(40, " | ", |n| format!("pairs ({}) = {n}", rule(n)));
    let program = translated(&format!("fun {rules} | pairs _ = 0 val _ = ref pairs := pairs"));
    assert!(named(&program, "pairs")[0].conts.len() < 1000);
}

#[test]
fn a_condition_builds_no_boolean() {
    let program = translated(
        "fun test (a, b) = if not (a < 1) andalso (b <> 2 orelse a = b) then a else b
         val _ = test (1, 2)",
    );
    let func = named(&program, "test")[0];
    let ops = func.conts.values().flat_map(|cont| &cont.stmts).map(|stmt| stmt.op);
    assert_eq!(ops.filter(|op| !matches!(op, Op::Select(_))).count(), 3);
    assert_eq!(func.conts.values().filter(|cont| !cont.params.is_empty()).count(), 1);
}

#[test]
fn exponential_specialisation_is_refused_with_a_position() {
    let step = |n| format!("fun f{} x = (f{n} [x]; f{n} (ref x))", n + 1);
    let source = format!("fun f0 x = ()\n{}\nval () = f40 1", repeat(40, "\n", step));
    let (mut session, program) = checked(&source);
    assert!(session.translate(&program).is_err());
    let error = &session.diagnostics()[0];
    assert_eq!(error.code.0, "specialisation-limit");
    assert!(session.sources().snippet(error.span()).contains("(ref x)"));
}
