//! `weft build`.

use crate::backend::{self, Backend};
use crate::cli::{Build, Compile, Emit, Format, Source};
use crate::front::Parsed;
use crate::library::{self, Naming};
use crate::link::{self, Linker};
use crate::timings::Timings;
use crate::{excerpt, files, pipeline, progress, target};
use anyhow::{Context, Result, ensure};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use weft_cps::ir::Program;
use weft_flat::codegen::Product;
use weft_frontend::NamePattern;

pub fn build(build: &Build, timings: &mut Timings) -> Result<()> {
    let source = &build.compile.source;
    let is_text = build.emit_after.is_some() || build.emit.is_some_and(|stage| stage != Emit::Obj);
    ensure!(
        build.emit_only.is_none() || is_text,
        "--emit-only needs --emit-after, or --emit with a stage that is text"
    );
    let (format, is_linked) =
        (source.for_c.format, build.emit.is_none() && build.emit_after.is_none());
    ensure!(
        format == Format::Executable || !build.compile.link_statically,
        "--static is for executables; a static library is --format archive"
    );
    let usual = library::default_output(&source.file, format);
    let output = build.output.clone().or(match build.emit {
        Some(Emit::Obj) => Some(source.file.with_extension("o")),
        _ => is_linked.then(|| usual.clone()),
    });
    let parsed = Parsed::read(source, build.compile.arch(), timings)?;
    let naming = Naming::of(&source.for_c, output.as_ref().unwrap_or(&usual))?;
    let inputs = [parsed.paths(), build.compile.c_files.clone()].concat();
    output.iter().chain(&naming.header).try_for_each(|path| check_output(path, &inputs))?;
    ensure!(output.is_none() || output != naming.header, "the header and the output have one name");
    let contents = produce(build, parsed, &naming, timings)?;
    progress::finish();
    let mode = if is_linked && format != Format::Archive { 0o777 } else { 0o666 };
    match output {
        Some(output) => files::write_atomically(&output, &contents, mode),
        None => print(&contents),
    }
}

/// `weft check`, which writes a header only if it is given a name for one.
pub fn check(source: &Source, timings: &mut Timings) -> Result<()> {
    let parsed = Parsed::read(source, target::HOST, timings)?;
    let Some(header) = &source.for_c.export_header else { return parsed.check(timings).map(drop) };
    check_output(header, &parsed.paths())?;
    let output = library::default_output(&source.file, source.for_c.format);
    Naming::of(&source.for_c, &output)?.write_header(&parsed.check(timings)?)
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
pub fn check_output(output: &Path, inputs: &[PathBuf]) -> Result<()> {
    let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
    let (name, existing) = (output.display(), identity(output));
    ensure!(
        existing.is_none() || inputs.iter().all(|input| identity(input) != existing),
        "{name} is an input; name another output with -o"
    );
    ensure!(!output.is_dir(), "{name} is a folder; name the output with -o");
    let folder =
        output.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    ensure!(folder.is_dir(), "cannot write {name}: there is no folder {}", folder.display());
    Ok(())
}

fn produce(
    build: &Build,
    parsed: Parsed,
    naming: &Naming,
    timings: &mut Timings,
) -> Result<Vec<u8>> {
    let compile = &build.compile;
    let (backend, options) =
        (Backend::choose(compile.backend, build.emit)?, backend::options(compile, false)?);
    let only = build.emit_only.as_ref();
    if let Some(pass) = &build.emit_after {
        return after_pass(pass, only, parsed.translate(timings)?.0, compile, timings);
    }
    match build.emit {
        Some(Emit::Ast) => return parsed.show_ast(only),
        Some(Emit::Typed) => return parsed.show_typed(only, timings),
        _ => {}
    }
    let linker = build.emit.is_none().then(|| Linker::new(compile, options.arch)).transpose()?;
    let (mut program, interface, _) = parsed.translate(timings)?;
    pipeline::optimise(&mut program, compile, &backend, timings, |_, _| {});
    let product = match build.emit {
        Some(Emit::Cps) => return excerpt::cps(&program, only),
        Some(Emit::Flat) => {
            let (module, _) = pipeline::lower(program, compile, &backend, &options, timings);
            return excerpt::flat(&module, only);
        }
        Some(Emit::Llvm | Emit::Clif) => Product::Ir,
        Some(Emit::Asm) => Product::Assembly,
        _ => Product::Objects,
    };
    let (mut module, _) = pipeline::lower(program, compile, &backend, &options, timings);
    excerpt::choose(&mut module, only)?;
    let mut pieces = pipeline::compile(module, &backend, &options, product, timings)?;
    if product != Product::Objects {
        return Ok(pieces.concat());
    }
    pieces.extend(link::definitions(compile, &interface, naming.library.as_deref())?);
    // The C files may include the header. Otherwise it waits for the link, which may fail.
    let has_c_files = !compile.c_files.is_empty();
    has_c_files.then(|| naming.write_header(&interface)).transpose()?;
    let linked = match (linker, &naming.library) {
        (None, _) => link::relocatable(compile, options.arch, pieces)?,
        (Some(linker), None) => linker.executable(pieces, &interface, timings)?,
        (Some(linker), Some(name)) => linker.library(pieces, &interface, name)?,
    };
    (!has_c_files).then(|| naming.write_header(&interface)).transpose()?;
    Ok(linked)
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
    pipeline::optimise(
        &mut program,
        compile,
        &Backend::choose(compile.backend, None)?,
        timings,
        |pass, program| {
            runs += usize::from(pass == name);
            if pass == name && runs == nth {
                text = Some(excerpt::cps(program, only));
            }
        },
    );
    text.with_context(|| format!("with these options `{name}` runs {runs} times"))?
}
