//! `weft explain`, and the options that change how mistakes are reported.

use crate::support::{Expect, Sandbox};
use serde_json::{Value, json};
use std::fs;
use std::path::Path;

fn parse_lines(stderr: &[u8]) -> Vec<Value> {
    let parse = |line| serde_json::from_str(line).unwrap_or_else(|_| panic!("not JSON: {line}"));
    str::from_utf8(stderr).unwrap().lines().map(parse).collect()
}

fn listed_codes(sandbox: &Sandbox) -> Vec<String> {
    let list = sandbox.weft("explain").prints();
    list.lines().map(|row| row.split(' ').next().unwrap().into()).collect()
}

/// The codes that a fenced block gives.
fn codes_of(sandbox: &Sandbox, block: &str) -> Vec<Value> {
    let (language, text) = block.split_once('\n').unwrap();
    let flags =
        text.strip_prefix("(* flags: ").map_or("", |rest| rest.split(" *)").next().unwrap());
    let file = format!("example.{language}");
    sandbox.write(&file, text);
    let mut command = sandbox.weft("build -O0 --emit cps --message-format json");
    let output = command.arg(file).args(shlex::split(flags).unwrap()).output().unwrap();
    parse_lines(&output.stderr).iter().map(|found| found["code"].clone()).collect()
}

#[test]
fn each_explanation_shows_its_mistake_and_a_correction() {
    let sandbox = Sandbox::with(&[]);
    let (mut examples, mut faults) = (0, Vec::new());
    for code in listed_codes(&sandbox) {
        let page = sandbox.weft("explain").arg(&code).prints();
        let blocks = page.split("```").skip(1).step_by(2);
        let given: Vec<_> = blocks.map(|block| codes_of(&sandbox, block)).collect();
        match &given[..] {
            [] => {}
            [wrong, right] if wrong.contains(&json!(code)) && right.is_empty() => examples += 1,
            _ => faults.push(format!("{code}: {given:?}")),
        }
    }
    assert!(faults.is_empty() && examples >= 60, "{examples} examples; {faults:#?}");
}

#[test]
fn every_code_in_the_compiler_is_explained() {
    let listed = listed_codes(&Sandbox::with(&[]));
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (mut pending, mut used) = (vec![root.join("src"), root.join("../frontend/src")], vec![]);
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else {
            let text = fs::read_to_string(path).unwrap();
            let starts = text.split("Code(\"").skip(1);
            used.extend(starts.map(|rest| rest.split('"').next().unwrap().to_owned()));
        }
    }
    assert!(used.len() > 50);
    used.retain(|code| !listed.contains(code));
    assert!(used.is_empty(), "docs/errors/ has no section for {used:?}");
}

#[test]
fn an_unknown_code_gets_a_suggestion() {
    let sandbox = Sandbox::with(&[]);
    sandbox.weft("explain unbond-value").refuses("did you mean `unbound-value`?");
    sandbox.weft("explain E0308").refuses("`weft explain` lists them");
}

#[test]
fn json_gives_both_places_and_keeps_names_as_text() {
    let name = "a \"b\".sml";
    let sandbox = Sandbox::with(&[(name, "(* é *) val n : int = \"x\"\nval m = nope")]);
    let found = parse_lines(&sandbox.weft("check --message-format json").arg(name).exits(1).stderr);
    let label = |start: u32, end: u32, primary: bool, message: &str| {
        json!({"file": name, "start": {"line": 1, "column": start}, "end": {"line": 1, "column": end},
               "primary": primary, "message": message})
    };
    let labels = [
        label(23, 26, true, "expected `int`, found `string`"),
        label(17, 20, false, "annotated as `int`"),
    ];
    assert_eq!(found[0]["labels"], json!(labels));
    assert_eq!(found[1]["labels"][0]["end"], json!({"line": 2, "column": 13}));
    assert_eq!((found.len(), &found[1]["code"]), (2, &json!("unbound-value")));
}

#[test]
fn json_gives_the_position_of_an_error_in_cps() {
    let sandbox = Sandbox::with(&[("p.cps", "fun main() {\n  jump ?\n}")]);
    let found = parse_lines(&sandbox.weft("check p.cps --message-format json").exits(1).stderr);
    assert_eq!(found[0]["labels"][0]["start"], json!({"line": 2, "column": 8}));
}

#[test]
fn denied_warnings_reject_even_a_cached_program() {
    let sandbox = Sandbox::with(&[("p.sml", "fun f 0 = 0"), ("clean.sml", "fun f _ = 0")]);
    sandbox.weft("run p.sml").says(0, "warning[inexhaustive-match]");
    sandbox.weft("run p.sml --deny-warnings").says(1, "error[inexhaustive-match]");
    sandbox.weft("check clean.sml --deny-warnings").exits(0);
}

#[test]
fn the_differing_part_is_marked_where_the_same_type_occurs_twice() {
    let sandbox = Sandbox::with(&[("p.sml", "fun f (x : int * int list) : int * real list = x")]);
    let said = sandbox.weft("check p.sml").says(1, "the part that differs");
    let lines: Vec<_> = said.lines().skip_while(|line| !line.contains("expected: ")).collect();
    let indent = lines[0].find("expected: ").unwrap();
    let lines: Vec<_> = lines[..4].iter().map(|line| &line[indent..]).collect();
    let marked = [
        "expected: int * real list",
        "                ^^^^",
        "   found: int * int list",
        "                ^^^",
    ];
    assert_eq!(lines, marked);
}
