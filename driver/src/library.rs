//! Makes an archive or a shared library, and writes the header for any program.
//!
//! The program is first joined with the runtime into one object, in which only its own names stay global. So each
//! library has a runtime to itself, and its copy of Rust's standard library clashes with no other.

use crate::cli::{ForC, Format};
use crate::files::{self, Scratch};
use crate::interface;
use crate::link::{Linker, finish, run, write_objects};
use anyhow::{Context, Result, ensure};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use weft_frontend::typed::Interface;

/// What C calls the result of a build, and where it finds the header.
pub struct Naming {
    pub library: Option<String>,
    pub header: Option<PathBuf>,
}

impl Naming {
    pub fn of(options: &ForC, output: &Path) -> Result<Naming> {
        if options.format == Format::Executable {
            return Ok(Naming { library: None, header: options.export_header.clone() });
        }
        let name = options.libname.clone().unwrap_or_else(|| default_name(output));
        ensure!(
            name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(is_plain),
            "the library's name, `{name}`, is not a C identifier; give another with --libname"
        );
        let beside = output.with_file_name(format!("{name}.h"));
        let is_ours = |text: Vec<u8>| text.starts_with(interface::BANNER.as_bytes());
        ensure!(
            options.export_header.is_some() || fs::read(&beside).ok().is_none_or(is_ours),
            "{} exists and weft did not write it; name the header with --export-header",
            beside.display()
        );
        Ok(Naming { library: Some(name), header: options.export_header.clone().or(Some(beside)) })
    }

    pub fn write_header(&self, interface: &Interface) -> Result<()> {
        let Some(path) = &self.header else { return Ok(()) };
        let text = interface::header(interface, self.library.as_deref());
        files::write_atomically(path, text.as_bytes(), 0o666)
    }
}

fn is_plain(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// `libmy-sums.so.1` gives `my_sums`.
fn default_name(output: &Path) -> String {
    let prefix = output.file_prefix().unwrap_or_default().to_string_lossy();
    let name = prefix.strip_prefix("lib").filter(|rest| !rest.is_empty()).unwrap_or(&prefix);
    name.replace(|c| !is_plain(c), "_")
}

/// `sums.sml` gives `libsums.a` or `libsums.so`.
pub fn default_output(source: &Path, format: Format) -> PathBuf {
    let extension = match format {
        Format::Executable => return source.with_extension(""),
        Format::Archive => ".a",
        Format::Library => ".so",
    };
    let stem = source.file_stem().unwrap_or_default();
    let prefix = if stem.as_encoded_bytes().starts_with(b"lib") { "" } else { "lib" };
    source.with_file_name(OsString::from_iter([prefix.as_ref(), stem, extension.as_ref()]))
}

impl Linker<'_> {
    pub fn library(
        &self,
        objects: Vec<Vec<u8>>,
        interface: &Interface,
        name: &str,
    ) -> Result<Vec<u8>> {
        let (scratch, symbols) = (Scratch::new()?, interface::symbols(interface, Some(name), true));
        let sealed = scratch.path().join(format!("{name}.o"));
        let mut command = self.partial_link();
        command.arg("-Wl,--gc-sections").args(symbols.iter().map(|name| format!("-Wl,-u,{name}")));
        command.args(write_objects(&scratch, objects)?);
        run(
            command.arg(scratch.write("runtime.a", &self.runtime)?).arg("-o").arg(&sealed),
            &scratch,
        )?;
        let mut command = self.tool("objcopy")?;
        // Bitcode that a partial link has joined is no longer valid, and LLVM's plug-in for `ar` aborts on it.
        command.args(["--remove-section=.llvmbc", "--remove-section=.llvmcmd"]);
        command.args((!self.compile.line_tables).then_some("--strip-debug"));
        command
            .arg("--keep-global-symbols")
            .arg(scratch.write("kept", symbols.join("\n").as_bytes())?);
        run(command.arg(&sealed), &scratch)?;
        if self.compile.source.for_c.format == Format::Archive {
            return self.archive(&sealed, &scratch);
        }
        // Its workers' threads outlive a `dlclose`.
        let mut command = Command::new(&self.c_compiler);
        command.args(["-shared", "-fPIC", "-O2", "-static-libgcc"]);
        command.arg("-Wl,--as-needed,-z,nodelete,-Bsymbolic-functions").arg(sealed);
        command.args(self.c_files()?).args(self.options()).arg("-lm");
        finish(command, &scratch)
    }

    /// Joins the C files to the object, so that private names can be made local too.
    fn archive(&self, sealed: &Path, scratch: &Scratch) -> Result<Vec<u8>> {
        let mut inputs = self.c_files()?;
        for (index, input) in inputs.iter_mut().enumerate() {
            let extension = input.extension().unwrap_or_default();
            ensure!(extension != "so", "an archive cannot hold {}", input.display());
            if extension != "o" && extension != "a" {
                let object = scratch.path().join(format!("c.{index}.o"));
                let mut command = Command::new(&self.c_compiler);
                command.args(["-c", "-fPIC", "-O2"]).arg(&*input).args(self.options());
                run(command.arg("-o").arg(&object), scratch)?;
                *input = object;
            }
        }
        let (joined, archive) = (sealed.with_extension("ml.o"), scratch.path().join("output.a"));
        run(self.partial_link().arg(sealed).args(inputs).arg("-o").arg(&joined), scratch)?;
        run(self.tool("objcopy")?.arg("--localize-hidden").arg(&joined), scratch)?;
        run(self.tool("ar")?.arg("rcsD").arg(&archive).arg(joined), scratch)?;
        fs::read(archive).context("`ar` made no output")
    }

    /// Section groups are dissolved, or a later link would swap them for those of another Rust library.
    fn partial_link(&self) -> Command {
        let mut command = Command::new(&self.c_compiler);
        command.args(["-r", "-nostdlib", "-Wl,--force-group-allocation"]);
        command
    }

    /// One of the binutils that go with the C compiler.
    fn tool(&self, name: &str) -> Result<Command> {
        let mut command = Command::new(&self.c_compiler);
        let path = command.arg(format!("-print-prog-name={name}")).output();
        let path = path.with_context(|| format!("cannot run `{}`", self.c_compiler.display()))?;
        Ok(Command::new(String::from_utf8_lossy(&path.stdout).trim_end()))
    }
}
