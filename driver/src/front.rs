//! From the input file to CPS.

use crate::cli::{Format, MessageFormat, Source};
use crate::excerpt;
use crate::timings::Timings;
use crate::{files, pipeline, progress, target};
use anyhow::{Context, Result, bail, ensure};
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::{env, fmt, fs, io};
use weft_cps::ir::Program;
use weft_cps::text::ParseError;
use weft_flat::codegen::Arch;
use weft_frontend::NamePattern;
use weft_frontend::diagnostic::{Code, Diagnostic};
use weft_frontend::mlb::Project;
use weft_frontend::source::{SourceMap, Span};
use weft_frontend::typed::Interface;
use weft_frontend::{Failed, Options, Session, typed};

const BAD_CPS: Code = Code("bad-cps");

/// The program is wrong, and its diagnostics have been shown.
#[derive(Debug)]
pub struct Rejected;

impl fmt::Display for Rejected {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("the program is rejected")
    }
}

impl std::error::Error for Rejected {}

/// A program whose files have all been found and parsed.
pub enum Parsed {
    Ml(Box<Session>, Project),
    Cps { path: PathBuf, text: String, program: Box<Program> },
}

impl Parsed {
    pub fn read(source: &Source, arch: Arch, timings: &mut Timings) -> Result<Parsed> {
        progress::now("parsing");
        let path = &source.file;
        path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let parsed = match extension.to_str() {
            Some("cps") if source.for_c.format != Format::Executable => {
                bail!("a library is built from ML source, not from CPS")
            }
            Some("cps") => read_cps(source)?,
            Some("sml" | "sig" | "fun" | "ml" | "pml" | "mlb") => {
                let mut session = Box::new(Session::new(options(source, arch)));
                let project = session.parse(path).map_err(|Failed| reject(&session))?;
                Parsed::Ml(session, project)
            }
            _ => bail!("{} is not a .sml, .pml, .mlb or .cps file", path.display()),
        };
        timings.lap("parse");
        Ok(parsed)
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        match self {
            Parsed::Ml(session, _) => {
                session.sources().files().iter().map(|file| PathBuf::from(&*file.name)).collect()
            }
            Parsed::Cps { path, .. } => vec![path.clone()],
        }
    }

    /// Stands for the name and contents of every file, and for how they were put together.
    pub fn digest(&self) -> u128 {
        match self {
            Parsed::Ml(session, project) => {
                let sources = session.sources().files();
                let sources: Vec<_> = sources.iter().map(|file| (&file.name, &file.text)).collect();
                files::digest((sources, format!("{:?}", project.steps), wants_colour()))
            }
            Parsed::Cps { path, text, .. } => files::digest((path, text)),
        }
    }

    pub fn check(self, timings: &mut Timings) -> Result<Interface> {
        let mut interface = Interface::default();
        if let Parsed::Ml(mut session, project) = self {
            let mut typed = check(&mut session, &project, timings)?;
            report(&session);
            interface = std::mem::take(&mut typed.interface);
            // The process is about to end.
            std::mem::forget((session, project, typed));
        }
        Ok(interface)
    }

    /// The program, what it defines for C, and the warnings that were shown.
    pub fn translate(self, timings: &mut Timings) -> Result<(Program, Interface, String)> {
        let (mut session, project) = match self {
            Parsed::Ml(session, project) => (session, project),
            Parsed::Cps { program, .. } => {
                return Ok((*program, Interface::default(), String::new()));
            }
        };
        let typed = check(&mut session, &project, timings)?;
        drop(project);
        progress::now("translating");
        let program = session.translate(&typed).map_err(|Failed| reject(&session))?;
        let warnings = report(&session);
        let interface = typed.interface.clone();
        drop((typed, session));
        timings.lap_with_size("translate", || pipeline::size(&program));
        Ok((program, interface, warnings))
    }

    pub fn show_ast(self, only: Option<&NamePattern>) -> Result<Vec<u8>> {
        let Parsed::Ml(session, project) = self else { bail!("a .cps file has no syntax tree") };
        report(&session);
        let Some(pattern) = only else { return Ok(project.to_string().into()) };
        excerpt::found(
            project.files.values().map(|file| file.show_functions(pattern)).collect(),
            pattern,
        )
    }

    pub fn show_typed(self, only: Option<&NamePattern>, timings: &mut Timings) -> Result<Vec<u8>> {
        let Parsed::Ml(mut session, project) = self else { bail!("a .cps file has no typed tree") };
        let typed = check(&mut session, &project, timings)?;
        report(&session);
        let Some(pattern) = only else { return Ok(typed.to_string().into()) };
        excerpt::found(typed.show_functions(pattern), pattern)
    }
}

/// A line for each file of the program.
pub fn list_files(source: &Source) -> Result<Vec<u8>> {
    let mut session = Session::new(options(source, crate::target::HOST));
    let files = session.files(&source.file).map_err(|Failed| reject(&session))?;
    let lines = files.iter().flat_map(|file| [file.as_os_str().as_encoded_bytes(), b"\n"]);
    Ok(lines.flatten().copied().collect())
}

fn read_cps(source: &Source) -> Result<Parsed> {
    ensure!(source.trace_calls.is_none(), "--trace-calls needs ML source, not CPS");
    let path = &source.file;
    let text =
        fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    let program = weft_cps::text::parse(text.trim_start_matches('\u{feff}')).map_err(|error| {
        progress::print(&match source.message_format {
            MessageFormat::Human => format!("error[{}]: {}:{error}\n", BAD_CPS.0, path.display()),
            MessageFormat::Json => cps_error_as_json(path, &text, error),
        });
        Rejected
    })?;
    Ok(Parsed::Cps { path: path.into(), text, program: Box::new(program) })
}

fn cps_error_as_json(path: &Path, text: &str, error: ParseError) -> String {
    let sources = SourceMap::default();
    let diagnostic = match sources.add(&path.to_string_lossy(), text.as_bytes().to_vec()) {
        Ok(file) => {
            let lines = text.trim_start_matches('\u{feff}').split_inclusive('\n');
            let above: usize = lines.clone().take(error.line - 1).map(str::len).sum();
            let line = lines.clone().nth(error.line - 1).unwrap_or_default();
            let before: usize = line.chars().take(error.column - 1).map(char::len_utf8).sum();
            let start = file.start + (above + before) as u32;
            Diagnostic::error(BAD_CPS, error.message).primary(Span { start, end: start }, "")
        }
        Err(too_large) => *too_large,
    };
    diagnostic.to_json(&sources)
}

fn options(source: &Source, arch: Arch) -> Options {
    let target_arch = ("TARGET_ARCH".into(), target::names(arch).1.into());
    let mut options = Options {
        path_vars: [vec![target_arch], source.mlb_path_var.clone()].concat(),
        lib_dirs: source.lib_dir.clone(),
        default_anns: source.default_ann.clone(),
        consts: source.consts.clone(),
        deny_warnings: source.deny_warnings,
        json_diagnostics: source.message_format == MessageFormat::Json,
        trace_calls: source.trace_calls.clone(),
        is_library: source.for_c.format != Format::Executable,
        ..Options::default()
    };
    if source.manticore {
        options.default_anns.insert(0, "manticore".into());
    }
    for name in &source.default_type {
        assert!(options.set_default_type(name), "the command line takes only known types");
    }
    options
}

fn check(
    session: &mut Session,
    project: &Project,
    timings: &mut Timings,
) -> Result<typed::Program> {
    progress::now("checking types");
    let typed = session.elaborate(project).map_err(|Failed| reject(session))?;
    timings.lap("check");
    Ok(typed)
}

fn wants_colour() -> bool {
    let is_declined = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    io::stderr().is_terminal()
        && !is_declined
        && env::var_os("TERM").is_some_and(|term| term != "dumb")
}

/// Shows the session's diagnostics, and returns them.
fn report(session: &Session) -> String {
    let text = session.render_diagnostics(wants_colour());
    progress::print(&text);
    text
}

fn reject(session: &Session) -> Rejected {
    report(session);
    Rejected
}
