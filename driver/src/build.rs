//! `weft build`.

use crate::backend::{self, Backend};
use crate::cli::{Build, Compile, Emit};
use crate::front::Parsed;
use crate::link::{self, Linker};
use crate::timings::Timings;
use crate::{excerpt, files, pipeline, progress};
use anyhow::{Context, Result, ensure};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use weft_cps::ir::Program;
use weft_flat::codegen::Product;
use weft_frontend::NamePattern;

pub fn build(build: &Build, timings: &mut Timings) -> Result<()> {
    let source = &build.compile.source;
    let is_executable = build.emit.is_none() && build.emit_after.is_none();
    let can_filter =
        build.emit_after.is_some() || matches!(build.emit, Some(Emit::Cps | Emit::Flat));
    ensure!(
        build.emit_only.is_none() || can_filter,
        "--emit-only needs --emit cps, --emit flat or --emit-after"
    );
    let default_extension =
        if is_executable { Some("") } else { (build.emit == Some(Emit::Obj)).then_some("o") };
    let output = build
        .output
        .clone()
        .or(default_extension.map(|extension| source.file.with_extension(extension)));
    let parsed = Parsed::read(source, build.compile.arch(), timings)?;
    if let Some(output) = &output {
        check_output(
            output,
            parsed.paths().into_iter().chain(build.compile.c_files.iter().cloned()),
        )?;
    }
    let contents = produce(build, parsed, timings)?;
    progress::finish();
    match output {
        Some(output) => {
            files::write_atomically(&output, &contents, if is_executable { 0o777 } else { 0o666 })
        }
        None => print(&contents),
    }
}

/// Writes to stdout. A reader that has seen enough, such as `head`, is no error.
pub fn print(text: &[u8]) -> Result<()> {
    let mut stdout = std::io::stdout();
    match stdout.write_all(text).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to stdout"),
    }
}

/// Catches, before a long build, a place that cannot or must not be written.
fn check_output(output: &Path, mut inputs: impl Iterator<Item = PathBuf>) -> Result<()> {
    let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
    let (name, existing) = (output.display(), identity(output));
    ensure!(
        existing.is_none() || inputs.all(|input| identity(&input) != existing),
        "{name} is an input; name another output with -o"
    );
    ensure!(!output.is_dir(), "{name} is a folder; name the output with -o");
    let folder =
        output.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    ensure!(folder.is_dir(), "cannot write {name}: there is no folder {}", folder.display());
    Ok(())
}

fn produce(build: &Build, parsed: Parsed, timings: &mut Timings) -> Result<Vec<u8>> {
    let compile = &build.compile;
    let (backend, options) =
        (Backend::choose(compile.backend, build.emit)?, backend::options(compile, false)?);
    let only = build.emit_only.as_ref();
    if let Some(pass) = &build.emit_after {
        return after_pass(pass, only, parsed.translate(timings)?.0, compile, timings);
    }
    let optimised = |parsed: Parsed, timings: &mut Timings| -> Result<Program> {
        let (mut program, _) = parsed.translate(timings)?;
        pipeline::optimise(&mut program, compile, timings, |_, _| {});
        Ok(program)
    };
    let generate = |parsed, product, timings: &mut Timings| {
        pipeline::generate(
            optimised(parsed, timings)?,
            compile,
            &backend,
            &options,
            product,
            timings,
        )
    };
    Ok(match build.emit {
        Some(Emit::Ast) => parsed.show_ast()?.into(),
        Some(Emit::Typed) => parsed.show_typed(timings)?.into(),
        Some(Emit::Cps) => excerpt::cps(&optimised(parsed, timings)?, only)?,
        Some(Emit::Flat) => {
            let program = optimised(parsed, timings)?;
            excerpt::flat(&pipeline::lower(program, compile, &backend, &options, timings), only)?
        }
        Some(Emit::Llvm | Emit::Clif) => generate(parsed, Product::Ir, timings)?.concat(),
        Some(Emit::Asm) => generate(parsed, Product::Assembly, timings)?.concat(),
        Some(Emit::Obj) => {
            link::relocatable(compile, options.arch, generate(parsed, Product::Objects, timings)?)?
        }
        None => {
            let linker = Linker::new(compile, options.arch)?;
            linker.executable(generate(parsed, Product::Objects, timings)?, timings)?
        }
    })
}

/// The CPS after `PASS`, or after the Nth run of it for `PASS:N`.
fn after_pass(
    wanted: &str,
    only: Option<&NamePattern>,
    mut program: Program,
    compile: &Compile,
    timings: &mut Timings,
) -> Result<Vec<u8>> {
    let (name, nth) = wanted.split_once(':').unwrap_or((wanted, "1"));
    let nth: usize = nth
        .parse()
        .ok()
        .with_context(|| format!("`{nth}` is not a number; write PASS or PASS:N"))?;
    pipeline::check_pass_name(name)?;
    let (mut runs, mut text) = (0, None);
    pipeline::optimise(&mut program, compile, timings, |pass, program| {
        runs += usize::from(pass == name);
        if pass == name && runs == nth {
            text = Some(excerpt::cps(program, only));
        }
    });
    text.with_context(|| format!("with these options `{name}` runs {runs} times"))?
}
