//! `weft run`.

use crate::backend::{self, Backend};
use crate::cache::{Compiled, Entry};
use crate::cli::{BackendName, Format, Run};
use crate::front::Parsed;
use crate::link::{self, Linker};
use crate::target::{self, HOST};
use crate::timings::Timings;
use crate::{pipeline, progress};
use anyhow::{Context, Result, bail, ensure};
use rustix::fs::{MemfdFlags, memfd_create};
use std::fs::File;
use std::io::Write;
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::process::Command;
use weft_cps::interp::{self, Console, Interpreter};
use weft_cps::ir::Program;
use weft_flat::codegen::Product;

/// Becomes the program, so that signals and the exit status are its own. Only the interpreter returns a status.
pub fn run(run: &Run, timings: &mut Timings) -> Result<i32> {
    let compile = &run.compile;
    let for_c = &compile.source.for_c;
    ensure!(
        for_c.format == Format::Executable && for_c.export_header.is_none(),
        "a library or a header comes from `weft build`"
    );
    let parsed = Parsed::read(&compile.source, compile.arch(), timings)?;
    if compile.backend == Some(BackendName::Interp) {
        return interpret(run, parsed, timings);
    }
    ensure!(!run.each_pass, "--each-pass needs --backend interp");
    let emulator = compile.target.filter(|&arch| arch != HOST).map(target::emulator).transpose()?;
    let entry = if run.no_cache || compile.source.timings {
        None
    } else {
        Entry::of(compile, parsed.digest())
    };
    let compiled = match entry.as_ref().and_then(Entry::read) {
        Some(cached) => {
            progress::print(&cached.warnings);
            cached
        }
        None => {
            let compiled = compile_afresh(run, parsed, timings)?;
            entry.inspect(|entry| entry.write(&compiled));
            compiled
        }
    };
    timings.total();
    progress::finish();
    execute(run, &compiled.executable, emulator).context("cannot start the program")
}

fn compile_afresh(run: &Run, parsed: Parsed, timings: &mut Timings) -> Result<Compiled> {
    let compile = &run.compile;
    let (backend, options) =
        (Backend::choose(compile.backend, None)?, backend::options(compile, true)?);
    let linker = Linker::new(compile, options.arch)?;
    let (mut program, interface, warnings) = parsed.translate(timings)?;
    pipeline::optimise(&mut program, compile, &backend, timings, |_, _| {});
    let mut objects =
        pipeline::generate(program, compile, &backend, &options, Product::Objects, timings)?;
    objects.extend(link::definitions(compile, &interface, None)?);
    Ok(Compiled { executable: linker.executable(objects, &interface, timings)?, warnings })
}

/// Runs it from memory, so that there is no file to remove afterwards.
fn execute(run: &Run, executable: &[u8], emulator: Option<Command>) -> Result<i32> {
    // An emulator opens the file only after it has started.
    let flags = if emulator.is_some() { MemfdFlags::empty() } else { MemfdFlags::CLOEXEC };
    let mut file = File::from(memfd_create("weft-run", flags)?);
    file.write_all(executable)?;
    let (path, name) =
        (format!("/proc/self/fd/{}", file.as_raw_fd()), run.compile.source.file.with_extension(""));
    let error = match emulator {
        Some(mut qemu) => qemu.arg("-0").arg(name).arg(path).args(&run.args).exec(),
        None => Command::new(path).arg0(name).args(&run.args).exec(),
    };
    Err(error.into())
}

fn interpret(run: &Run, parsed: Parsed, timings: &mut Timings) -> Result<i32> {
    let compile = &run.compile;
    ensure!(
        compile.c_files.is_empty() && compile.target.is_none() && run.args.is_empty(),
        "the interpreter takes no C files, target or arguments"
    );
    let (mut program, ..) = parsed.translate(timings)?;
    let behaviour = |program: &Program| interp::run(program, Default::default()).ok();
    let before = run.each_pass.then(|| behaviour(&program)).flatten();
    let (mut passes, mut culprit) = (Vec::new(), None);
    pipeline::optimise(
        &mut program,
        compile,
        &Backend::choose(None, None)?,
        timings,
        |pass, program| {
            passes.push(pass.to_owned());
            if before.is_some() && culprit.is_none() && behaviour(program) != before {
                let nth = passes.iter().filter(|&earlier| earlier == pass).count();
                culprit = Some(format!("{pass}:{nth}"));
            }
        },
    );
    if let Some(pass) = culprit {
        bail!("the first pass that changes what the program does is `{pass}`");
    }
    timings.total();
    progress::finish();
    let mut interpreter = Interpreter::new(&program, Console::default(), Default::default());
    let status = interpreter.run();
    crate::build::print(&interpreter.host.stdout)?;
    progress::print(&String::from_utf8_lossy(&interpreter.host.stderr));
    status.context("the interpreter stopped")
}
