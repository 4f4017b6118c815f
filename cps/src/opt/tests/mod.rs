//! Each pass on small programs: what it rewrites, the near misses that it leaves, and that meaning is kept.

mod calls;
mod data;
mod inline;
mod loops;
mod ranges;
mod shrink;
mod versions;

use super::PIPELINE;
use crate::interp::{self, Console, Interpreter};
use crate::ir::Program;
use crate::text;
use expect_test::{Expect, expect};

const LIST: &str = "data list { Nil, Cons(i64, list) }\n";
const OPTION: &str = "data option { None, Some(i64) }\n";

/// Gives 0, and saves its continuation for `again`, which resumes it with 1, 2 and so on.
const SAVE_AND_AGAIN: &str = "
    fun save(slot: ref(cont(i64)), k: cont(i64)) -> (i64) { ref_set(slot, k); return(0) }
    fun again(slot: ref(cont(i64)), i: i64) -> (i64) {
      k: cont(i64) = ref_get(slot); go: fn() -> (i64) = closure next(i); resume(k, go) }
    fun next(i: i64) -> (i64) { j: i64 = add(i, 1); return(j) }";

/// What `f`, which takes one integer, is called with.
const INPUTS: [i64; 11] = [i64::MIN, -9000, -1, 0, 1, 2, 3, 7, 9000, i64::MAX - 1, i64::MAX];

/// An input that takes longer is not compared.
const MAX_STEPS: u64 = 10_000;

/// Compares the functions that the pass changes or adds with the snapshot.
fn check(passes: &str, source: &str, expected: Expect) {
    let (before, after) = run(passes, source);
    let changed: Vec<String> = after.into_iter().filter(|func| !before.contains(func)).collect();
    assert!(!changed.is_empty(), "nothing changed");
    expected.assert_eq(&(changed.join("\n") + "\n"));
}

fn check_unchanged(passes: &str, source: &str) {
    let (before, after) = run(passes, source);
    assert_eq!(before.join("\n"), after.join("\n"));
}

/// Runs the passes, checks that `f` does what it did, and gives the functions before and after.
fn run(passes: &str, source: &str) -> (Vec<String>, Vec<String>) {
    let start = if source.contains("fun top(") { "call top() ret ready; ready:" } else { "" };
    let main =
        format!(r#"fun main() {{ {start} touch(&f()); import "exit" (0:i32); unreachable }}"#);
    let mut program = text::parse(&format!("{main}\n{source}")).unwrap();
    let (before, meaning) = (functions(&program), outcomes(&program, MAX_STEPS));
    assert!(meaning.iter().any(Result::is_ok), "`f` never ends well: {meaning:?}");
    for name in passes.split(' ') {
        let pass = PIPELINE.iter().find(|pass| pass.name == name).expect("the pass exists");
        (pass.run)(&mut program, 2);
        crate::verify(&program).unwrap_or_else(|error| panic!("after `{name}`: {error:?}"));
    }
    for (old, new) in
        meaning.iter().zip(outcomes(&program, 2 * MAX_STEPS)).filter(|(old, _)| old.is_ok())
    {
        assert_eq!(old, &new, "the meaning changed:\n{program}");
    }
    (before, functions(&program))
}

fn functions(program: &Program) -> Vec<String> {
    let text = text::show_funcs(program, |name| name != "main");
    text.split("\n\n").map(|func| func.trim_end().to_owned()).collect()
}

fn outcomes(program: &Program, steps: u64) -> Vec<Result<String, String>> {
    let f = program.funcs.iter().find(|(_, func)| &*func.name == "f").expect("there is an `f`").0;
    let outcome = |input: i64, steal| {
        let options = interp::Options { steal, max_steps: Some(steps) };
        let mut interpreter = Interpreter::new(program, Console::default(), options);
        interpreter.run()?;
        let outcome = interpreter.call(f, vec![input.into()])?;
        Ok(format!("f({input}): {}", interpreter.show(&outcome)))
    };
    let runs =
        INPUTS.into_iter().flat_map(|input| [false, true].map(|steal| outcome(input, steal)));
    runs.map(|run| run.map_err(|error: interp::Error| error.message)).collect()
}
