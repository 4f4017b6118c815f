//! How each compiler builds a program, and how its executables are started.

use crate::process::{self, Usage};
use crate::suite::{Program, has_extension, stem};
use crate::{Options, read_bytes};
use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fmt, fs};

/// `ForkJoin` for the sequential peers, on one line so that line numbers stay as they are.
const FORK_JOIN: &str = "structure ForkJoin = struct fun par (f, g) = (f (), g ()) \
    fun parfor (grain : int) (lo : int, hi) (f : int -> unit) = \
    if lo < hi then (f lo; parfor grain (lo + 1, hi) f) else () end; ";
const MLTON_ALLOC: &str =
    "structure ForkJoin = struct open ForkJoin val alloc = Unsafe.Array.alloc end; ";

/// MPL does not show `ForkJoin` to a lone file.
const MPL_PROJECT: &str = "$(SML_LIB)/basis/basis.mlb $(SML_LIB)/basis/mlton.mlb \
    $(SML_LIB)/basis/fork-join.mlb program.sml";

/// Peers come first: the first to run a program says what its output should be.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Mlton,
    Mpl,
    Polyc,
    Llvm,
    Cranelift,
}

impl Kind {
    pub fn is_weft(self) -> bool {
        matches!(self, Kind::Llvm | Kind::Cranelift)
    }

    pub fn has_workers(self) -> bool {
        self.is_weft() || self == Kind::Mpl
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.to_possible_value().expect("no variant is hidden").get_name())
    }
}

pub struct Compiler {
    pub kind: Kind,
    path: PathBuf,
}

pub struct Executable {
    kind: Kind,
    path: PathBuf,
    pub cost: Usage,
}

impl Executable {
    pub fn command(&self, workers: Option<usize>) -> Command {
        let mut command = Command::new(&self.path);
        match workers.map(|count| count.to_string()) {
            Some(count) if self.kind == Kind::Mpl => command.args(["@mpl", "procs", &count, "--"]),
            Some(count) => command.env("WEFT_WORKERS", count),
            None => &mut command,
        };
        command
    }
}

impl Compiler {
    /// Those asked for, or else all that are installed.
    pub fn find_all(options: &Options) -> Result<Vec<Compiler>> {
        let mut compilers = Vec::new();
        for &kind in Kind::value_variants() {
            if options.compilers.contains(&kind) {
                compilers.push(Compiler::find(kind, options)?);
            } else if options.compilers.is_empty() {
                match Compiler::find(kind, options) {
                    Ok(compiler) => compilers.push(compiler),
                    Err(error) => eprintln!("leaving out {kind}: {error}"),
                }
            }
        }
        ensure!(!compilers.is_empty(), "no compiler is installed; name one with --weft");
        Ok(compilers)
    }

    fn find(kind: Kind, options: &Options) -> Result<Compiler> {
        let (option, command) = match kind {
            Kind::Mlton => ("--mlton", &options.mlton),
            Kind::Mpl => ("--mpl", &options.mpl),
            Kind::Polyc => ("--polyc", &options.polyc),
            Kind::Llvm | Kind::Cranelift => ("--weft", &options.weft),
        };
        let missing =
            || format!("cannot find `{}`; give its path with {option}", command.display());
        let path = std::path::absolute(which::which(command).ok().with_context(missing)?)?;
        if kind == Kind::Llvm && options.compilers.is_empty() {
            // This back end is optional, and only a build shows whether it is there.
            let scratch = tempfile::tempdir()?;
            fs::write(scratch.path().join("empty.sml"), "")?;
            let mut probe = Command::new(&path);
            probe.args(["build", "empty.sml", "--backend", "llvm"]).current_dir(&scratch);
            process::run(&mut probe, options.build_timeout, scratch.path())?;
        }
        Ok(Compiler { kind, path })
    }

    /// `scratch` is an empty folder that outlives the executable.
    pub fn build(
        &self,
        program: &Program,
        options: &Options,
        scratch: &Path,
    ) -> Result<Executable> {
        let source = self.source(program, scratch)?;
        let flags = self.flags(program, options);
        let command = || {
            let mut command = Command::new(&self.path);
            command.args(&flags).current_dir(scratch).stdin(Stdio::null());
            command
        };
        let compile = |path: PathBuf| {
            let output_flag =
                if matches!(self.kind, Kind::Mlton | Kind::Mpl) { "-output" } else { "-o" };
            let mut command = command();
            command.arg(output_flag).arg(&path).arg(&source);
            let (cost, _) = process::run(&mut command, options.build_timeout, scratch)?;
            Ok(Executable { kind: self.kind, path, cost })
        };
        let Some(cache) = options.cache.as_ref().filter(|_| !self.kind.is_weft()) else {
            return compile(scratch.join(&program.name));
        };

        let mut inputs = vec![source.clone()];
        if has_extension(&source, "mlb") {
            let mut list = command();
            list.args(["-stop", "f"]).arg(&source);
            let (_, files) = process::run(&mut list, options.build_timeout, scratch)?;
            inputs = files.lines().map(|file| scratch.join(file)).collect();
        }
        let key = self.fingerprint(&flags, &inputs)?;
        let entry = std::path::absolute(cache.join(format!(
            "{}-{}-{key:016x}",
            stem(&program.source),
            self.kind
        )))?;
        let (path, record) = (entry.join("program"), entry.join("cost.json"));
        // The record is written last, so an interrupted build leaves nothing that counts.
        if let Some(cost) =
            fs::read(&record).ok().and_then(|json| serde_json::from_slice(&json).ok())
        {
            return Ok(Executable { kind: self.kind, path, cost });
        }
        fs::create_dir_all(&entry).with_context(|| format!("cannot make {}", entry.display()))?;
        let built = compile(path)?;
        crate::write(&record, &serde_json::to_string(&built.cost)?)?;
        Ok(built)
    }

    fn fingerprint(&self, flags: &[String], inputs: &[PathBuf]) -> Result<u64> {
        let mut hasher = DefaultHasher::new();
        (self.path.canonicalize()?, self.path.metadata()?.modified()?, flags).hash(&mut hasher);
        for input in inputs {
            read_bytes(input)?.hash(&mut hasher);
        }
        Ok(hasher.finish())
    }

    fn flags(&self, program: &Program, options: &Options) -> Vec<String> {
        let settings = &program.settings;
        let mut path_vars = settings.path_vars.clone();
        path_vars.extend(settings.path_vars_for.get(&self.kind).cloned().unwrap_or_default());
        let (mut flags, dashes) = match self.kind {
            Kind::Polyc => return Vec::new(),
            Kind::Mlton | Kind::Mpl => (Vec::new(), "-"),
            _ => (vec!["build".to_owned(), "--backend".to_owned(), self.kind.to_string()], "--"),
        };
        let mut add = |flag: &str, value: String| flags.extend([format!("{dashes}{flag}"), value]);
        let wide = || vec!["int64".to_owned(), "word64".to_owned()];
        for ty in settings.default_types.clone().unwrap_or_else(wide) {
            add("default-type", ty);
        }
        for (name, value) in path_vars {
            add("mlb-path-var", format!("{name} {value}"));
        }
        if self.kind.is_weft() {
            settings.lib_dirs.iter().for_each(|dir| add("lib-dir", dir.display().to_string()));
            flags.extend_from_slice(&options.weft_arg);
        }
        flags
    }

    /// The file to compile: the program's own, or a copy with what this compiler needs added.
    fn source(&self, program: &Program, scratch: &Path) -> Result<PathBuf> {
        let append = program.settings.append.as_str();
        if has_extension(&program.source, "mlb") {
            ensure!(self.kind != Kind::Polyc, "Poly/ML does not read .mlb files");
            if append.is_empty() {
                return Ok(program.source.clone());
            }
            let path = program.source.to_str().context("the path is not UTF-8")?;
            let quoted = path.replace('\\', "\\\\").replace('"', "\\\"");
            let mlb = format!("$(SML_LIB)/basis/basis.mlb\n\"{quoted}\"\nappended.sml\n");
            fs::write(scratch.join("appended.sml"), append)?;
            fs::write(scratch.join("program.mlb"), mlb)?;
            return Ok(scratch.join("program.mlb"));
        }
        let prelude = match self.kind {
            Kind::Mlton if program.parallel => [FORK_JOIN, MLTON_ALLOC].concat(),
            Kind::Polyc if program.parallel => FORK_JOIN.to_owned(),
            Kind::Polyc | Kind::Mpl => String::new(),
            _ if append.is_empty() => return Ok(program.source.clone()),
            _ => String::new(),
        };
        let source = read_bytes(&program.source)?;
        let mut text = [prelude.as_bytes(), &source, b"\n", append.as_bytes(), b"\n"].concat();
        if self.kind == Kind::Polyc {
            text = with_poly_main(&text)?;
        }
        fs::write(scratch.join("program.sml"), text)?;
        if self.kind == Kind::Mpl {
            fs::write(scratch.join("program.mlb"), MPL_PROJECT)?;
            return Ok(scratch.join("program.mlb"));
        }
        Ok(scratch.join("program.sml"))
    }
}

/// Poly/ML runs top-level declarations while it compiles, so the last `val () =` or `val _ =` and
/// what follows it move into the `main` that it exports.
fn with_poly_main(text: &[u8]) -> Result<Vec<u8>> {
    let starts_work =
        |&at: &usize| [&b"\nval () ="[..], b"\nval _ ="].iter().any(|s| text[at..].starts_with(s));
    let Some(split) = (0..text.len()).rfind(starts_work) else {
        bail!("Poly/ML needs the work to start at a last `val () =` or `val _ =` in column 1");
    };
    // `terminate` avoids the pause in Poly/ML's ordinary exit.
    let ending =
        b"in TextIO.flushOut TextIO.stdOut; OS.Process.terminate OS.Process.success end : unit;\n";
    Ok([&text[..split], b";\nfun main () = let", &text[split..], ending].concat())
}
