//! Runs benchmark programs under weft and its peers. See `docs/benchmarks.md`.

mod chart;
mod compiler;
mod measure;
mod operations;
mod process;
mod report;
mod suite;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use compiler::{Compiler, Kind};
use report::Report;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// Builds programs with weft and its peers, checks that their outputs agree, and compares their speed.
#[derive(Parser)]
#[command(version, args_override_self = true)]
pub struct Options {
    /// Programs (.sml, .mlb), folders of them, or manifests (.toml)
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// Only the programs with these names or tags
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    only: Vec<String>,
    /// [default: all that are installed]
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    compilers: Vec<Kind>,
    /// The compiler that ratios refer to [default: the first peer]
    #[arg(long, value_name = "NAME")]
    baseline: Option<Kind>,
    /// Worker counts for weft and MPL [default: the number of cores]
    #[arg(long, value_delimiter = ',', value_name = "COUNTS")]
    workers: Vec<NonZeroUsize>,
    /// Runs of each executable; 0 only builds
    #[arg(long, default_value_t = 5)]
    runs: usize,
    /// For one run
    #[arg(long, default_value_t = 60, value_name = "SECONDS")]
    timeout: u64,
    /// For one build
    #[arg(long, default_value_t = 900, value_name = "SECONDS")]
    build_timeout: u64,
    /// Keeps the peers' executables here, with what they cost to build
    #[arg(long, value_name = "FOLDER")]
    cache: Option<PathBuf>,
    /// The programs time their own operations, on one worker; prints a ratio for each, worst first
    #[arg(long, conflicts_with_all = ["json", "svg"])]
    operations: bool,
    /// Writes every measurement here
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Draws the wall-time ratios here
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    #[arg(long, default_value = "weft", value_name = "COMMAND")]
    weft: PathBuf,
    #[arg(long, default_value = "mlton", value_name = "COMMAND")]
    mlton: PathBuf,
    #[arg(long, default_value = "mpl", value_name = "COMMAND")]
    mpl: PathBuf,
    #[arg(long, default_value = "polyc", value_name = "COMMAND")]
    polyc: PathBuf,
    /// One more argument for `weft build`; may be repeated
    #[arg(long, allow_hyphen_values = true, value_name = "ARGUMENT")]
    weft_arg: Vec<String>,
}

fn main() -> ExitCode {
    match run(Options::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("weft-bench: {error:#}");
            ExitCode::from(2)
        }
    }
}

/// Whether weft built and ran every program correctly.
fn run(mut options: Options) -> Result<bool> {
    if options.workers.is_empty() {
        options.workers.push(std::thread::available_parallelism()?);
    }
    options.workers.sort();
    options.workers.dedup();
    let programs = suite::load(&options.paths, &options.only)?;
    let compilers = Compiler::find_all(&options)?;
    let kinds: Vec<_> = compilers.iter().map(|compiler| compiler.kind).collect();
    let baseline = options.baseline.unwrap_or(kinds[0]);
    ensure!(kinds.contains(&baseline), "the baseline, {baseline}, is not among the compilers");
    if options.operations {
        ensure!(options.runs > 0, "--operations needs at least one run");
        print!("{}", operations::Table::measure(&programs, &compilers, baseline, &options)?);
        return Ok(true);
    }
    let mut results = Vec::new();
    for (index, program) in programs.iter().enumerate() {
        eprintln!("[{}/{}] {}", index + 1, programs.len(), program.name);
        let measured = measure::program(program, &compilers, &options);
        results.push(measured.with_context(|| program.name.clone())?);
    }
    let report = Report::new(results, baseline, &options);
    print!("{report}");
    if let Some(path) = &options.json {
        write(path, &serde_json::to_string_pretty(&report)?)?;
    }
    if let Some(path) = &options.svg {
        write(path, &chart::draw(&report))?;
    }
    Ok(report.failures().all(|(_, entry)| !entry.column.compiler.is_weft()))
}

fn write(path: &Path, text: &str) -> Result<()> {
    std::fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
}

/// Bytes that are not UTF-8 are escaped, so texts that differ stay different.
fn read(path: &Path) -> Result<String> {
    let bytes = read_bytes(path)?;
    let chunks = bytes.utf8_chunks();
    Ok(chunks.map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect())
}

fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}
