//! Links object code with the runtime, through a C compiler.

use crate::cli::Compile;
use crate::files::{self, Scratch};
use crate::timings::Timings;
use crate::{interface, runtime, target};
use anyhow::{Context, Result, bail, ensure};
use std::borrow::Cow;
use std::os::unix::process::ExitStatusExt;
use std::path::{self, PathBuf};
use std::process::Command;
use std::time::Duration;
use weft_flat::codegen::Arch;
use weft_frontend::typed::Interface;

/// Made before compiling, so that a missing tool is reported at once.
pub struct Linker<'a> {
    pub compile: &'a Compile,
    arch: Arch,
    pub c_compiler: PathBuf,
    pub runtime: Cow<'static, [u8]>,
}

impl<'a> Linker<'a> {
    pub fn new(compile: &'a Compile, arch: Arch) -> Result<Self> {
        for file in &compile.c_files {
            let is_known = ["c", "o", "a", "so", "s", "S"]
                .iter()
                .any(|known| file.extension() == Some(known.as_ref()));
            ensure!(
                is_known,
                "{} is not a .c, .o, .a or .so file; list ML files in an .mlb, and put a program's arguments after --",
                file.display()
            );
            file.metadata().with_context(|| format!("cannot read {}", file.display()))?;
        }
        Ok(Linker {
            compile,
            arch,
            c_compiler: c_compiler(compile, arch)?,
            runtime: runtime::archive(arch)?,
        })
    }

    pub fn executable(
        &self,
        objects: Vec<Vec<u8>>,
        interface: &Interface,
        timings: &mut Timings,
    ) -> Result<Vec<u8>> {
        let (compile, scratch) = (self.compile, Scratch::new()?);
        let mut command = Command::new(&self.c_compiler);
        command.args(["-no-pie", "-static-libgcc", "-Wl,--gc-sections,--as-needed"]);
        if compile.linker.is_none() && self.arch == target::HOST {
            command.args(fastest_linker());
        }
        command.args(compile.link_statically.then_some("-static")).args([if compile.line_tables {
            "-g"
        } else {
            "-Wl,--strip-debug"
        }]);
        command.args(write_objects(&scratch, objects)?);
        // For the libraries that the program opens while it runs.
        let public = interface::symbols(interface, None, false);
        command.args(public.iter().map(|name| format!("-Wl,--export-dynamic-symbol={name}")));
        command.arg("-O2").args(self.c_files()?);
        command.arg(scratch.write("runtime.a", &self.runtime)?);
        command.args(self.options()).arg("-lm");
        finish(command, &scratch)
            .inspect(|executable| timings.lap_with_size("link", || executable.len()))
    }

    /// Absolute, so that no name looks like an option.
    pub fn c_files(&self) -> Result<Vec<PathBuf>> {
        Ok(self.compile.c_files.iter().map(path::absolute).collect::<Result<_, _>>()?)
    }

    pub fn options(&self) -> impl Iterator<Item = &str> {
        let split = self.compile.link_opt.iter().flat_map(|options| options.split_whitespace());
        split.chain(self.compile.link_opt_quote.iter().map(String::as_str))
    }
}

/// The object file for what the program defines for C, if it defines anything.
pub fn definitions(
    compile: &Compile,
    interface: &Interface,
    library: Option<&str>,
) -> Result<Option<Vec<u8>>> {
    if interface.definitions.is_empty() && library.is_none() {
        return Ok(None);
    }
    let (mut command, scratch) =
        (Command::new(c_compiler(compile, compile.arch())?), Scratch::new()?);
    let source = scratch.write("exports.c", interface::source(interface, library).as_bytes())?;
    command.args(["-c", "-O1", "-fPIC"]).arg(source);
    finish(command, &scratch).map(Some)
}

/// Joins object files into one.
pub fn relocatable(compile: &Compile, arch: Arch, mut objects: Vec<Vec<u8>>) -> Result<Vec<u8>> {
    if objects.len() == 1 {
        return Ok(objects.remove(0));
    }
    let (mut command, scratch) = (Command::new(c_compiler(compile, arch)?), Scratch::new()?);
    command.args(["-r", "-nostdlib"]).args(write_objects(&scratch, objects)?);
    finish(command, &scratch)
}

fn c_compiler(compile: &Compile, arch: Arch) -> Result<PathBuf> {
    compile.linker.clone().map_or_else(|| target::c_compiler(arch), Ok)
}

fn fastest_linker() -> Option<String> {
    let present = ["lld", "gold"]
        .into_iter()
        .find(|name| files::find_on_path(&format!("ld.{name}")).is_some());
    present.map(|name| format!("-fuse-ld={name}"))
}

pub fn write_objects(scratch: &Scratch, objects: Vec<Vec<u8>>) -> Result<Vec<PathBuf>> {
    objects
        .into_iter()
        .enumerate()
        .map(|(index, object)| scratch.write(&format!("program{index}.o"), &object))
        .collect()
}

/// In a static link GNU ld warns of each use of glibc's name lookups in the runtime, on two lines, even in code
/// that it then drops as unused.
fn without_lookup_warnings(said: &str) -> String {
    let mut kept: Vec<&str> = Vec::new();
    for line in said.split_inclusive('\n') {
        if line.contains("(.text.weft_") && line.contains("in statically linked applications") {
            kept.pop_if(|heading| heading.contains("runtime.a("));
        } else {
            kept.push(line);
        }
    }
    kept.concat()
}

/// Runs the command and returns the file that it makes.
pub fn finish(mut command: Command, scratch: &Scratch) -> Result<Vec<u8>> {
    let output = scratch.path().join("output");
    run(command.arg("-o").arg(&output), scratch)?;
    std::fs::read(output)
        .with_context(|| format!("`{}` made no output", command.get_program().display()))
}

/// Runs the command and passes on what it says.
pub fn run(command: &mut Command, scratch: &Scratch) -> Result<()> {
    let program = command.get_program().display().to_string();
    let outcome = command.env("TMPDIR", scratch.path()).output();
    let outcome = outcome
        .with_context(|| format!("cannot run `{program}`; name a C compiler with --linker"))?;
    let said = String::from_utf8_lossy(&[outcome.stdout, outcome.stderr].concat()).into_owned();
    let said = said.replace(&format!("{}/", scratch.path().display()), "");
    if let Some(libc::SIGINT | libc::SIGTERM | libc::SIGHUP) = outcome.status.signal() {
        // The same signal has most likely reached weft, whose handler is about to end it by that signal.
        std::thread::sleep(Duration::from_secs(1));
    }
    if !outcome.status.success() {
        bail!("linking with `{program}` failed ({})\n{}", outcome.status, said.trim_end());
    }
    crate::progress::print(&without_lookup_warnings(&said));
    Ok(())
}
