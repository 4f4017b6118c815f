//! A seeded slice of the generated and mutated tests. `docs/testing.md` gives the long form.

use std::path::Path;
use weft_differential::{Comparison, EXTENSIONS, Failure, Fuzzer, Program, Verdict, small_cases};

const WEFT: &str = env!("CARGO_BIN_EXE_weft");
const BACKENDS: &[&str] =
    if cfg!(feature = "llvm") { &["cranelift", "llvm"] } else { &["cranelift"] };

fn fail(seed: u64, Failure { report, text, .. }: Failure) -> ! {
    panic!("{}\nSeed {seed}: {report}", String::from_utf8_lossy(&text))
}

fn compare(backends: &[&str], levels: &[u8], program: Program, seed: u64) {
    let comparison = Comparison {
        weft: WEFT.into(),
        backends: backends.iter().map(|&name| name.to_owned()).collect(),
        levels: levels.to_vec(),
        emulate: std::env::var_os("WEFT_CROSS_TESTS").is_some(),
        mlton: None,
        shrink_steps: 200,
    };
    match comparison.check(program, seed).unwrap() {
        Verdict::Same => {}
        Verdict::TooSlow => panic!("seed {seed} is too slow to interpret"),
        Verdict::Differs(failure) => fail(seed, failure),
    }
}

#[test]
fn generated_programs_agree_at_every_level() {
    (0..4).for_each(|seed| compare(BACKENDS, &[0, 1, 2], Program::generate(seed, 25), seed));
}

#[test]
fn generated_programs_agree_when_fully_optimised() {
    (4..10).for_each(|seed| compare(BACKENDS, &[2], Program::generate(seed, 25), seed));
}

#[test]
fn all_the_smallest_programs_agree() {
    compare(BACKENDS, &[2], Program { cases: small_cases(3) }, 0);
}

#[test]
fn damaged_programs_never_crash_the_compiler() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let folders = ["tests", "cps/src/text"].map(|folder| root.join(folder));
    let fuzzer = Fuzzer::new(WEFT.into(), &folders, EXTENSIONS).unwrap();
    for seed in 0..200 {
        if let Some(failure) = fuzzer.check(seed).unwrap() {
            fail(seed, failure);
        }
    }
}
