//! Compiles and runs every program under `tests/`. `tests/README.md` says how to write a case.

mod case;
mod manual;
mod run;
mod settings;

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::Result;
use libtest_mimic::{Arguments, Trial};

use crate::case::{Case, Expectation};
use crate::run::Build;
use crate::settings::Setting;

const BACKENDS: &[&str] =
    if cfg!(feature = "llvm") { &["cranelift", "llvm"] } else { &["cranelift"] };

const OTHER_ARCHITECTURE: &str = if cfg!(target_arch = "aarch64") { "x86_64" } else { "aarch64" };

const REPEATED: [&str; 3] = ["runtime/", "pml/", "concurrency/cml-"];

/// What the environment asks for beyond the usual tests.
enum Scope {
    Usual,
    Long,
    /// Nothing but so many runs of each parallel case on each back end, under seeded stress.
    Stressed(u64),
}

fn main() -> Result<ExitCode> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests");
    let examples = tempfile::tempdir()?;
    manual::extract_examples(&root.join("../docs"), examples.path())?;
    let cases = case::find_all(&root)?.into_iter().chain(case::find_all(examples.path())?);
    let cases: Vec<_> = cases.map(Arc::new).collect();
    let scope = if let Ok(runs) = std::env::var("WEFT_STRESSED_RUNS") {
        let executables = BACKENDS.len() * cases.iter().filter(|case| case.is_parallel()).count();
        Scope::Stressed(runs.parse::<u64>()?.div_ceil(executables as u64))
    } else if std::env::var_os("WEFT_LONG_TESTS").is_some_and(|value| value == "1") {
        Scope::Long
    } else {
        Scope::Usual
    };
    let trials = cases.iter().flat_map(|case| trials(case, &scope)).collect();
    let mut arguments = Arguments::from_args();
    // One more than there are cores, because some cases mostly sleep.
    arguments.test_threads.get_or_insert(std::thread::available_parallelism()?.get() + 1);
    let conclusion = libtest_mimic::run(&arguments, trials);
    let interpreted = run::INTERPRETED.load(Relaxed);
    if interpreted > 0 {
        println!("The interpreter ran {interpreted} programs to their end.");
    }
    Ok(conclusion.exit_code())
}

fn trials(case: &Arc<Case>, scope: &Scope) -> Vec<Trial> {
    let mut trials = Vec::new();
    let mut add = |name: String, build: Build, settings: Vec<Setting>| {
        trials.push(trial(case, &name, move |case| run::check_runs(case, build, &settings)));
    };
    let builds = BACKENDS.iter().map(|&backend| Build {
        backend,
        flags: &[],
        through_text: false,
        emulated: None,
    });
    if let Scope::Stressed(runs) = *scope {
        for build in builds.filter(|_| case.is_parallel()) {
            add(
                format!("{}-stressed", build.backend),
                build,
                settings::stressed(case, build.backend, runs),
            );
        }
        return trials;
    }
    if let Expectation::Rejected { .. } = case.expectation {
        return vec![trial(case, "reject", run::check_rejection)];
    }
    let long = matches!(scope, Scope::Long);
    for build in builds {
        let backend = build.backend;
        let mut native = settings::usual(case);
        if long && REPEATED.iter().any(|prefix| case.name.starts_with(prefix)) {
            native = settings::repeated(case);
        } else if long && case.directives.stress {
            native.push(vec![("WEFT_STRESS", "1".to_owned())]);
        }
        if case.is_parallel() || long && case.directives.stress {
            native.extend(settings::stressed(case, backend, 1));
        }
        add(backend.to_owned(), build, native);
        let few = settings::few(case);
        if runs_emulated(case) {
            let build = Build { emulated: Some(OTHER_ARCHITECTURE), ..build };
            add(format!("{backend}-cross"), build, few.clone());
        }
        if long {
            add(format!("{backend}-O0"), Build { flags: &["-O0"], ..build }, few.clone());
        }
        // The text is the same for every back end.
        if long && backend == BACKENDS[0] {
            add("cps-text".to_owned(), Build { through_text: true, ..build }, few);
        }
    }
    // The interpreter has no arguments, variables or ceiling on its heap.
    if long && case.directives.args.is_empty() && case.directives.env.is_empty() {
        trials.push(trial(case, "interpreted", run::check_interpreted));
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

fn trial(
    case: &Arc<Case>,
    variant: &str,
    test: impl FnOnce(&Case) -> Result<()> + Send + 'static,
) -> Trial {
    let case = case.clone();
    let name = format!("{}::{variant}", case.name);
    Trial::test(name, move || test(&case).map_err(|error| format!("{error:#}").into()))
}
