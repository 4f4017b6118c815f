use super::*;
use crate::ir::*;
use expect_test::expect;

const SAMPLE: &str = include_str!("sample.cps");

#[test]
fn canonical_text_prints_as_it_was_read() {
    let printed = parse(SAMPLE).unwrap().to_string();
    expect_test::expect_file!["sample.cps"].assert_eq(&printed);
}

#[test]
fn a_lone_function_gets_a_main_and_loses_its_dead_continuations() {
    let program =
        parse("fun id(x: i64) -> (i64) { jump out(x); dead: unreachable; out(y: i64): return(y) }");
    expect![[r#"
        cps 1

        fun main() {
          touch(&id())
          import "weft_exit" (0:i32)
          unreachable
        }

        fun id(v0: i64) -> (i64) {
          jump k1(v0)
        k1(v1: i64):
          return(v1)
        }
    "#]]
    .assert_eq(&program.unwrap().to_string());
}

#[test]
fn any_name_survives_the_round_trip() {
    for name in ["", "fun", "v0", "i64", "true", "_", "a#1", "`\\\n", "λ", "9", "main", "exn"] {
        let mut program = parse("data d { C } fun f(x: d) -> (d) { return(C) }").unwrap();
        program.funcs.values_mut().next().unwrap().name = name.into();
        program.types.datas.values_mut().nth(1).unwrap().name = name.into();
        program.types.cons.values_mut().last().unwrap().name = name.into();
        let again = parse(&program.to_string()).unwrap();
        assert_eq!(again.to_string(), program.to_string());
        assert!(again.types.cons.values().skip(2).any(|con| con.name == name));
    }
}

#[test]
fn a_long_list_and_a_doubling_type_stay_linear() {
    let mut source = "data list { Nil, Cons(i64, list) } type t0 = i64 const c0 = Nil\n".to_owned();
    for n in 1..=20_000 {
        source += &format!("type t{n} = (t{0}, t{0}) const c{n} = Cons({n}, c{0})\n", n - 1);
    }
    source += "fun f(x: t20000) -> (list) { return(c20000) }";
    let printed = parse(&source).unwrap().to_string();
    assert!(printed.len() < source.len());
    assert_eq!(parse(&printed).unwrap().to_string(), printed);
}

#[test]
fn one_function_prints_alone() {
    let program = parse(SAMPLE).unwrap();
    let last: FuncId = program.funcs.iter().rfind(|(_, func)| &*func.name == "main").unwrap().0;
    assert_eq!(show_func(&program, last), "fun main() {\n  return()\n}\n");
    assert_eq!(show_funcs(&program, |name| name == "sum").matches("fun ").count(), 2);
}

#[test]
fn mistakes_are_reported_where_they_are() {
    let sources = [
        "cps 2",
        "func f() {}",
        "fun f() { jump k() }",
        "fun f() {\r\n  touch(x)\r\n  return() }",
        "fun f(x: i64, x: i64) { return() }",
        "fun f(true: i64) { return() }",
        "fun f(x: int) { return() }",
        "fun f() { touch(256:i8) return() }",
        "fun f() { touch(\"é\\q\") return() }",
        "fun f() { touch(\"é\") ? }",
        "fun f() { touch(1) }",
        "fun f() { return()",
        &"(".repeat(1000),
    ];
    let errors = sources.map(|source| format!("{}\n", parse(source).err().unwrap()));
    expect![[r#"
        1:5: expected version 1, the one that this weft reads, found `2`
        1:1: expected a declaration, found `func`
        1:16: `k` is not defined
        2:9: `x` is not defined
        1:15: `x` is defined twice
        1:7: `true` already names a constant
        1:10: there is no type `int`
        1:17: this is not a number of its type
        1:17: this string has a bad escape
        1:22: this character means nothing here
        1:20: expected an operation or an exit, found `}`
        1:9: this `{` is never closed
        1:201: brackets nest at most 200 deep
    "#]]
    .assert_eq(&errors.concat());
}

#[test]
fn a_byte_order_mark_and_carriage_returns_change_nothing() {
    let saved = format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n"));
    assert_eq!(parse(&saved).unwrap().to_string(), SAMPLE);
}

#[test]
fn a_text_with_any_word_missing_is_refused_or_round_trips() {
    let words: Vec<_> = SAMPLE.split_inclusive([' ', '\n', ',']).collect();
    for gap in 0..words.len() {
        match parse(&[&words[..gap], &words[gap + 1..]].concat().concat()) {
            Ok(program) => {
                let printed = program.to_string();
                assert_eq!(parse(&printed).unwrap().to_string(), printed);
            }
            Err(error) => assert!((1..=SAMPLE.lines().count()).contains(&error.line), "{error}"),
        }
    }
}
