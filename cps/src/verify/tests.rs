use super::verify;
use crate::ir::Cont;
use crate::text::{parse, parse_unverified};
use expect_test::{Expect, expect};

/// Verifies each body as that of `f`, with helpers of several types in scope.
fn check(bodies: &[&str], expected: Expect) {
    let verdict = |body| {
        let source = format!(
            "data exn {{ E }} data opt {{ None, Some(i64) }} global g: i64
             fun one() -> (i64) {{ return(1) }}
             fun once() top_level {{ return() }}
             fun f(n: i64, r: f64, o: opt, s: string, a: array(i8), k: cont(i64)) -> (i64) {{\n{body} }}"
        );
        match parse(&source) {
            Ok(_) => "ok\n".to_owned(),
            Err(error) => format!("{}: {}\n", error.column, error.message),
        }
    };
    expected.assert_eq(&bodies.iter().map(verdict).collect::<String>());
}

#[test]
fn definitions_dominate_their_uses() {
    check(
        &[
            "jump b(); c: return(x); b: x: i64 = add(n, 1); jump c()",
            "switch n { 0 => b, _ => c }; b: x: i64 = add(n, 1); jump c(); c: return(x)",
            "x: i64 = add(x, 1); return(x)",
            "return(n); dead: x: i64 = add(x, r); return(r)",
        ],
        expect![[r#"
            ok
            66: operand 1 is not defined on every path to here
            1: operand 1 is not defined on every path to here
            ok
        "#]],
    );
}

#[test]
fn operations_have_their_types() {
    check(
        &[
            "x: i64 = field Some 0 (o); return(x)",
            "x: i64 = field Some 1 (o); return(x)",
            "x: i64 = add(n, 1:i32); return(x)",
            "x: f64 = add(r, r); return(n)",
            "x: i64 = sign_extend(n); return(x)",
            "add(n, n); return(n)",
            "seq_copy(a, 0, s, 0, 1); return(n)",
            "seq_set(s, 0, 1:i8); return(n)",
            "x: fn() -> (f64) = closure one(); return(n)",
            "import \"read\" blocking (a); return(n)",
            "touch(Some(1.0)); return(n)",
            "touch(\"abc\":vector(i16)); return(n)",
            "set_global g(1); set_global g(2); return(n)",
        ],
        expect![[r#"
            ok
            1: there is no field 1 in (i64)
            1: the arguments should be (i64, i64), not (i64, i32)
            1: this operation cannot have the type (f64, f64) -> (f64)
            1: this operation cannot have the type (i64) -> (i64)
            1: the result should be (i64), not ()
            ok
            1: this operation cannot have the type (string, i64, i8) -> ()
            1: the closure's results should be (i64), not (f64)
            1: a blocking import takes and returns only scalars
            1: in a constant, the arguments should be (i64), not (f64)
            1: in a constant, the value does not fit the type (vector(i16))
            18: this global is set in two places
        "#]],
    );
}

#[test]
fn exits_agree_with_their_continuations() {
    check(
        &[
            "return(r)",
            "raise(None)",
            "call one() ret b; b: return(n)",
            "call one() exn b; b(x: i64): return(x)",
            "resume(k, &one) ret b; b(x: f64): return(n)",
            "capture(&one)",
            "switch o { None => b, None => b }; b: return(n)",
            "switch o { E => b }; b: return(n)",
            "switch r { _ => b }; b: return(n)",
            "switch n { _ => return }",
            "fork call one(), call one() joined b; b(x: i64, y: i64): return(y)",
            "fork call one(), call one()",
            "call once() ret b; b: call once() ret c; c: return(n)",
            "return(n) @0:1",
        ],
        expect![[r#"
            1: the arguments should be (i64), not (f64)
            1: the arguments should be (exn), not (opt)
            1: the `ret` continuation takes (), but is given (i64)
            1: the `exn` continuation takes (i64), but is given (exn)
            ok
            1: this kind of call cannot take (fn() -> (i64))
            1: a case appears twice
            1: case 1 is not a value of (opt)
            1: a switch cannot be on (f64)
            1: the targets of a switch are local and take no parameters
            ok
            1: the `joined` continuation takes (i64), but is given (i64, i64)
            23: the top-level function `once` is named in two places
            1: there is no file 0
        "#]],
    );
}

#[test]
fn an_error_names_the_function_and_continuation() {
    let source = "fun f(n: i64) { jump b(); b: x: i64 = add(n, n); return() }";
    let mut program = parse_unverified(source).unwrap();
    let func = program.funcs.values_mut().next().unwrap();
    let param = func.conts[Cont::ENTRY].params[0];
    func.conts.values_mut().last().unwrap().stmts[0].var = Some(param);
    expect!["in `f`, k1 (ids f0 k3), at `v0: i64 = add(v0, v0)`: a variable is defined twice"]
        .assert_eq(&verify(&program).unwrap_err().to_string());
}
