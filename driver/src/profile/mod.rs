//! `weft profile`: builds a program that samples itself, runs it, and reports.

mod code;
mod report;
mod samples;

use crate::backend::{self, Backend};
use crate::cli::{Format, Profile};
use crate::files::{self, Scratch};
use crate::front::Parsed;
use crate::link::{self, Linker};
use crate::target::{self, HOST};
use crate::timings::Timings;
use crate::{build, pipeline, progress};
use anyhow::{Context, Result, ensure};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::Command;
use weft_cps::profile::Map;
use weft_flat::codegen::Product;

/// Gives the program's exit status.
pub fn profile(profile: &mut Profile, timings: &mut Timings) -> Result<i32> {
    profile.compile.line_tables = true;
    let (compile, source) = (&profile.compile, &profile.compile.source);
    ensure!(
        source.for_c.format == Format::Executable && source.for_c.export_header.is_none(),
        "a library or a header comes from `weft build`"
    );
    let parsed = Parsed::read(source, compile.arch(), timings)?;
    let stem = profile
        .output
        .clone()
        .unwrap_or_else(|| source.file.file_stem().unwrap_or_default().into());
    let outputs = ["time", "allocation"]
        .map(|kind| ["svg", "folded"].map(|form| suffixed(&stem, kind, form)));
    outputs.iter().flatten().try_for_each(|path| build::check_output(path, &parsed.paths()))?;
    let (executable, map) = build_profiled(profile, parsed, timings)?;
    timings.total();
    progress::finish();

    let (status, records) = run(profile, &executable)?;
    let samples = samples::read(&records, &map, &code::Code::of(&executable)?);
    let name = source.file.display();
    let graphs = [
        (&samples.time, format!("Time in {name}"), "microseconds"),
        (&samples.allocation, format!("Allocation in {name}"), "bytes"),
    ];
    progress::print(&report::table(&samples, profile.rows));
    for ((stacks, title, unit), [svg, folded]) in graphs.into_iter().zip(&outputs) {
        let lines = report::folded(&samples.labels, stacks);
        files::write_atomically(folded, lines.as_bytes(), 0o666)?;
        files::write_atomically(svg, &report::flame_graph(&lines, title, unit)?, 0o666)?;
        progress::print(&format!("wrote {} and {}\n", svg.display(), folded.display()));
    }
    Ok(status)
}

fn suffixed(stem: &Path, kind: &str, form: &str) -> PathBuf {
    stem.with_added_extension(kind).with_added_extension(form)
}

fn build_profiled(
    profile: &Profile,
    parsed: Parsed,
    timings: &mut Timings,
) -> Result<(Vec<u8>, Map)> {
    let compile = &profile.compile;
    let (backend, options) =
        (Backend::choose(compile.backend, None)?, backend::options(compile, true)?);
    let linker = Linker::new(compile, options.arch)?;
    let (mut program, interface, _) = parsed.translate(timings)?;
    weft_cps::profile::enable(&mut program);
    pipeline::optimise(&mut program, compile, &backend, timings, |_, _| {});
    let (module, map) = pipeline::lower(program, compile, &backend, &options, timings);
    let mut objects = pipeline::compile(module, &backend, &options, Product::Objects, timings)?;
    objects.extend(link::definitions(compile, &interface, None)?);
    Ok((linker.executable(objects, &interface, timings)?, map))
}

/// The program's exit status, as a shell gives it, and what it recorded.
fn run(profile: &Profile, executable: &[u8]) -> Result<(i32, Vec<u8>)> {
    let scratch = Scratch::new()?;
    let (path, records) =
        (scratch.write_with_mode("program", executable, 0o700)?, scratch.write("samples", b"")?);
    let name = profile.compile.source.file.with_extension("");
    let emulator =
        profile.compile.target.filter(|&arch| arch != HOST).map(target::emulator).transpose()?;
    let is_emulated = emulator.is_some();
    let mut command = emulator.unwrap_or_else(|| Command::new(&path));
    if is_emulated {
        command.arg("-0").arg(name).arg(&path);
    } else {
        command.arg0(name);
    }
    command.args(&profile.args).env(weft_abi::profile::VARIABLE, &records);
    let mut child = command.spawn().context("cannot start the program")?;
    // Ctrl-C ends the program alone, so that a long run still gives a profile.
    // SAFETY: ignoring a signal has no preconditions.
    unsafe { libc::signal(libc::SIGINT, libc::SIG_IGN) };
    let status = child.wait()?;
    Ok((
        status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1),
        std::fs::read(records)?,
    ))
}
