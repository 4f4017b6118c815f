//! The `weft` command.

mod backend;
mod build;
mod cache;
mod cli;
mod excerpt;
mod explain;
mod files;
mod front;
mod interface;
mod library;
mod link;
mod mlton;
mod pipeline;
mod profile;
mod progress;
mod run;
mod runtime;
mod target;
mod timings;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser};
use cli::{Cli, Command};
use std::ffi::OsString;
use std::{env, panic, process, thread};
use timings::Timings;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Only address space, until deeply nested source uses it.
const MAIN_STACK: usize = 512 << 20;
const HELPER_STACK: usize = 32 << 20;

/// `EX_SOFTWARE`, which a script can tell from the 1 of a rejected program.
const INTERNAL_ERROR: i32 = 70;

fn main() {
    panic::set_hook(Box::new(report_bug));
    let compiler = thread::Builder::new()
        .stack_size(MAIN_STACK)
        .spawn(|| exit(parse_arguments().and_then(perform)));
    match compiler {
        // The thread returns only by panicking.
        Ok(compiler) => _ = compiler.join(),
        Err(error) => {
            exit(Err(anyhow::Error::new(error).context("cannot reserve the compiler's stack")))
        }
    }
    process::exit(INTERNAL_ERROR);
}

fn exit(outcome: Result<i32>) {
    progress::finish();
    process::exit(outcome.unwrap_or_else(|error| {
        if !error.is::<front::Rejected>() {
            progress::print(&format!("weft: {error:#}\n"));
        }
        1
    }));
}

fn report_bug(panic: &panic::PanicHookInfo) {
    progress::finish();
    let place = panic.location().map(|place| format!(" at {place}")).unwrap_or_default();
    let trace = std::backtrace::Backtrace::capture();
    let trace = if trace.status() == std::backtrace::BacktraceStatus::Captured {
        trace.to_string()
    } else {
        String::new()
    };
    progress::print(&format!(
        "weft: internal error{place}: {}\n{trace}This is a bug in weft {}, not in your program. Please report it, with the \
         program and the command. Meanwhile -O0 or the other --backend may avoid it.\n",
        panic.payload_as_str().unwrap_or("no message"),
        env!("CARGO_PKG_VERSION"),
    ));
}

fn parse_arguments() -> Result<Command> {
    let mut args: Vec<OsString> = env::args_os().skip(1).collect();
    if args.first().is_some_and(|first| mlton::is_its_spelling(first)) {
        args = mlton::rewrite(args.into_iter())?;
    }
    Ok(Cli::parse_from(["weft".into()].into_iter().chain(args)).command)
}

fn perform(mut command: Command) -> Result<i32> {
    let start = |source: &cli::Source, skipped: &[String]| -> Result<Timings> {
        skipped.iter().try_for_each(|name| pipeline::check_pass_name(name))?;
        rayon::ThreadPoolBuilder::new().stack_size(HELPER_STACK).build_global()?;
        progress::start();
        Ok(Timings::new(source.timings))
    };
    match &mut command {
        Command::Profile(profile) => {
            let mut timings = start(&profile.compile.source, &profile.compile.skip_pass)?;
            return profile::profile(profile, &mut timings);
        }
        Command::Run(run) => {
            return run::run(run, &mut start(&run.compile.source, &run.compile.skip_pass)?);
        }
        Command::Build(build) => {
            let mut timings = start(&build.compile.source, &build.compile.skip_pass)?;
            build::build(build, &mut timings)?;
            timings.total();
        }
        Command::Check(source) => {
            let mut timings = start(source, &[])?;
            build::check(source, &mut timings)?;
            timings.total();
        }
        Command::Files(source) => build::print(&front::list_files(source)?)?,
        Command::Explain { code } => build::print(explain::explain(code.as_deref())?.as_bytes())?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "weft", &mut script);
            build::print(&script)?;
        }
        Command::Manual { folder } => clap_mangen::generate_to(Cli::command(), &folder)
            .with_context(|| format!("cannot write to {}", folder.display()))?,
        Command::Targets { add } => {
            add.map(runtime::add).transpose()?;
            build::print(target::readiness().as_bytes())?;
        }
    }
    Ok(0)
}
