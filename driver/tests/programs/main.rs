//! Compiles and runs every program under `tests/`. `tests/README.md` says how to write a case.

mod case;
mod manual;
mod run;

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use libtest_mimic::{Arguments, Trial};

use crate::case::{Case, Expectation};
use crate::run::{Build, Setting};

const BACKENDS: &[&str] =
    if cfg!(feature = "llvm") { &["cranelift", "llvm"] } else { &["cranelift"] };

const OTHER_ARCHITECTURE: &str = if cfg!(target_arch = "aarch64") { "x86_64" } else { "aarch64" };

/// How often the long tests run each runtime and PML case, to meet rarer interleavings.
const REPEATS: usize = 20;
const REPEATED: [&str; 3] = ["runtime/", "pml/", "concurrency/cml-"];

fn main() -> Result<ExitCode> {
    let long = std::env::var_os("WEFT_LONG_TESTS").is_some_and(|value| value == "1");
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests");
    let examples = tempfile::tempdir()?;
    manual::extract_examples(&root.join("../docs"), examples.path())?;
    let cases = case::find_all(&root)?.into_iter().chain(case::find_all(examples.path())?);
    let cases = cases.map(Arc::new);
    let trials = cases.flat_map(|case| trials(&case, long)).collect();
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

fn trials(case: &Arc<Case>, long: bool) -> Vec<Trial> {
    if let Expectation::Rejected { .. } = case.expectation {
        return vec![trial(case, "reject", run::check_rejection)];
    }
    let mut trials = Vec::new();
    for &backend in BACKENDS {
        let mut add = |suffix: &str, build: Build, settings: Vec<Setting>| {
            let test = move |case: &Case| run::check_runs(case, build, &settings);
            trials.push(trial(case, &format!("{backend}{suffix}"), test));
        };
        let (build, usual) =
            (Build { backend, flags: &[], through_text: false, emulated: None }, settings(case));
        add("", build, usual.clone());
        if runs_emulated(case) {
            add("-cross", Build { emulated: Some(OTHER_ARCHITECTURE), ..build }, usual.clone());
        }
        if !long {
            continue;
        }
        add("-O0", Build { flags: &["-O0"], ..build }, usual.clone());
        add("-cps-text", Build { through_text: true, ..build }, usual.clone());
        if REPEATED.iter().any(|prefix| case.name.starts_with(prefix)) {
            add("-repeated", build, vec![usual; REPEATS].concat());
        } else if case.directives.stress {
            add("-stress", build, vec![vec![("WEFT_STRESS", "1".to_owned())]]);
        }
    }
    trials
}

/// A sample has about half of the parallel cases and an eighth of the others.
fn runs_emulated(case: &Case) -> bool {
    match std::env::var("WEFT_CROSS_TESTS").as_deref() {
        Ok("1") => true,
        Ok("sample") => {
            let checksum: usize = case.name.bytes().map(usize::from).sum();
            checksum.is_multiple_of(if case.directives.workers.is_empty() { 8 } else { 2 })
        }
        _ => false,
    }
}

/// Each number of workers, with the default nursery and with a small one.
fn settings(case: &Case) -> Vec<Setting> {
    let workers: Vec<Setting> = match &case.directives.workers[..] {
        [] => vec![Vec::new()],
        counts => counts.iter().map(|count| vec![("WEFT_WORKERS", count.clone())]).collect(),
    };
    let small = |setting: &Setting| [setting, &[("WEFT_NURSERY", "64K".to_owned())][..]].concat();
    workers.iter().flat_map(|setting| [setting.clone(), small(setting)]).collect()
}

fn trial(
    case: &Arc<Case>,
    variant: &str,
    test: impl FnOnce(&Case) -> Result<()> + Send + 'static,
) -> Trial {
    let case = case.clone();
    let name = format!("{}::{variant}", case.name);
    Trial::test(name, move || test(&case).map_err(|error| format!("{error:#}").into()))
}
