//! Builds one program with every compiler, then runs the executables in turn and checks their output.

use crate::Options;
use crate::compiler::{Compiler, Executable, Kind};
use crate::process::{self, Usage};
use crate::suite::Program;
use anyhow::{Context, Result, bail};
use serde::Serialize;
use std::fs::{self, File};
use std::path::Path;
use std::process::Stdio;

/// A compiler, with a worker count if it has workers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Column {
    pub compiler: Kind,
    pub workers: Option<usize>,
}

impl std::fmt::Display for Column {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}", self.compiler)?;
        self.workers.map_or(Ok(()), |workers| write!(f, "/{workers}"))
    }
}

#[derive(Serialize)]
pub struct Entry {
    #[serde(flatten)]
    pub column: Column,
    pub build: Option<Usage>,
    pub runs: Vec<Usage>,
    /// Of the runs; none after a failure.
    pub median: Option<Usage>,
    pub failure: Option<String>,
}

#[derive(Serialize)]
pub struct Measured {
    pub name: String,
    pub entries: Vec<Entry>,
}

/// The output to match, and where it comes from.
struct Reference {
    origin: String,
    output: String,
}

pub fn program(program: &Program, compilers: &[Compiler], options: &Options) -> Result<Measured> {
    let mut builds = Vec::new();
    for compiler in compilers.iter().filter(|c| program.parallel || c.kind != Kind::Mpl) {
        let scratch = tempfile::tempdir()?;
        builds.push((compiler.kind, compiler.build(program, options, scratch.path()), scratch));
    }
    let mut contenders = Vec::new();
    for (compiler, built, _) in &builds {
        let counts = options.workers.iter().map(|count| Some(count.get()));
        for workers in if compiler.has_workers() { counts.collect() } else { vec![None] } {
            let entry = Entry {
                column: Column { compiler: *compiler, workers },
                build: built.as_ref().ok().map(|executable| executable.cost),
                runs: Vec::new(),
                median: None,
                failure: built.as_ref().err().map(|error| format!("build: {error:#}")),
            };
            contenders.push((entry, built.as_ref().ok()));
        }
    }
    let mut reference = match &program.expected {
        Some(path) => {
            Some(Reference { origin: path.display().to_string(), output: crate::read(path)? })
        }
        None => None,
    };
    // Taking turns spreads the machine's noise over all of them alike.
    for _ in 0..options.runs {
        for (entry, executable) in &mut contenders {
            let (None, Some(executable)) = (&entry.failure, executable) else { continue };
            let checked =
                run_once(program, executable, entry.column, options).and_then(|(usage, output)| {
                    check(program, entry.column, output, &mut reference).map(|()| usage)
                });
            match checked {
                Ok(usage) => entry.runs.push(usage),
                Err(error) => entry.failure = Some(format!("{error:#}")),
            }
        }
    }
    let entries = contenders.into_iter().map(|(entry, _)| Entry {
        median: medians(&entry.runs).filter(|_| entry.failure.is_none()),
        ..entry
    });
    Ok(Measured { name: program.name.clone(), entries: entries.collect() })
}

/// The output is what the program prints, followed by the files that the manifest says it writes.
pub fn run_once(
    program: &Program,
    executable: &Executable,
    column: Column,
    options: &Options,
) -> Result<(Usage, String)> {
    let settings = &program.settings;
    let (logs, fresh) = (tempfile::tempdir()?, tempfile::tempdir()?);
    for path in &settings.copy {
        copy_into(fresh.path(), path).with_context(|| format!("cannot copy {}", path.display()))?;
    }
    let folder = settings.dir.as_deref().unwrap_or(fresh.path());
    let stdin = settings.stdin.as_ref().map(File::open).transpose()?;
    let mut command = executable.command(column.workers);
    command
        .args(&settings.args)
        .current_dir(folder)
        .stdin(stdin.map_or(Stdio::null(), Stdio::from));
    let (usage, mut output) = process::run(&mut command, options.timeout, logs.path())?;
    for file in &settings.outputs {
        output += &crate::read(&folder.join(file))?;
    }
    Ok((usage, output))
}

fn copy_into(folder: &Path, from: &Path) -> Result<()> {
    let to = folder.join(from.file_name().context("it has no name")?);
    if !from.is_dir() {
        return Ok(fs::write(to, fs::read(from)?)?);
    }
    fs::create_dir(&to)?;
    from.read_dir()?.try_for_each(|entry| copy_into(&to, &entry?.path()))
}

/// With no reference yet, this output becomes it.
fn check(
    program: &Program,
    column: Column,
    output: String,
    reference: &mut Option<Reference>,
) -> Result<()> {
    let Some(Reference { origin, output: expected }) = reference else {
        *reference = Some(Reference { origin: column.to_string(), output });
        return Ok(());
    };
    let counts = |line: &&str| !program.ignore.iter().any(|pattern| pattern.is_match(line));
    let [mut found, mut expected] = [&output, &*expected].map(|text| text.lines().filter(counts));
    let show =
        |line: Option<&str>| line.map_or("the end".to_owned(), |line| format!("`{line:.80}`"));
    loop {
        match (found.next(), expected.next()) {
            (None, None) => return Ok(()),
            (found, expected) if found == expected => {}
            (found, expected) => {
                bail!("the output has {} where {origin} has {}", show(found), show(expected))
            }
        }
    }
}

fn medians(runs: &[Usage]) -> Option<Usage> {
    let median = |metric: fn(&Usage) -> f64| {
        let mut values: Vec<_> = runs.iter().map(metric).collect();
        values.sort_by(f64::total_cmp);
        Some((values.get(values.len() / 2)? + values[(values.len() - 1) / 2]) / 2.0)
    };
    Some(Usage {
        wall_seconds: median(|run| run.wall_seconds)?,
        cpu_seconds: median(|run| run.cpu_seconds)?,
        peak_mib: median(|run| run.peak_mib)?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_median_is_the_middle_run_or_the_mean_of_two() {
        let median = |times: &[f64]| {
            let run = |&time| Usage { wall_seconds: time, cpu_seconds: 0.0, peak_mib: 0.0 };
            medians(&times.iter().map(run).collect::<Vec<_>>()).map(|usage| usage.wall_seconds)
        };
        assert_eq!(median(&[]), None);
        assert_eq!(median(&[9.0, 1.0, 2.0]), Some(2.0));
        assert_eq!(median(&[9.0, 1.0, 2.0, 3.0]), Some(2.5));
    }
}
