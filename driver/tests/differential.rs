//! A seeded slice of the generated and mutated tests. `docs/testing.md` gives the long form.

use std::path::Path;
use weft_differential::{Comparison, Failure, Fuzzer, Program, Verdict};

const WEFT: &str = env!("CARGO_BIN_EXE_weft");

fn fail(seed: u64, Failure { report, text, .. }: Failure) -> ! {
    panic!("{}\nSeed {seed}: {report}", String::from_utf8_lossy(&text))
}

fn compare(backend: &str, levels: &[u8], seeds: std::ops::Range<u64>) {
    let comparison = Comparison {
        weft: WEFT.into(),
        backends: vec![backend.to_owned()],
        levels: levels.to_vec(),
        mlton: None,
        shrink_steps: 200,
    };
    let mut left_out = 0;
    for seed in seeds {
        match comparison.check(Program::generate(seed, 8)).unwrap() {
            Verdict::Same => {}
            Verdict::TooSlow => left_out += 1,
            Verdict::Differs(failure) => fail(seed, failure),
        }
    }
    assert!(left_out <= 2, "{left_out} programs are too slow to interpret");
}

#[test]
fn generated_programs_agree_on_cranelift() {
    compare("cranelift", &[0, 1, 2], 0..12);
}

#[cfg(feature = "llvm")]
#[test]
fn generated_programs_agree_on_llvm() {
    compare("llvm", &[2], 16..22);
}

#[test]
fn damaged_programs_never_crash_the_compiler() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let folders = ["tests", "cps/src/text"].map(|folder| root.join(folder));
    let fuzzer = Fuzzer::new(WEFT.into(), &folders).unwrap();
    for seed in 0..200 {
        if let Some(failure) = fuzzer.check(seed).unwrap() {
            fail(seed, failure);
        }
    }
}
