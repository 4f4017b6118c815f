//! One compilation: its options, its sources and what it has to report.

use std::env;
use std::path::{Path, PathBuf};

use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::library::Library;
use crate::mlb::{self, Project};
use crate::options::Options;
use crate::source::SourceMap;
use crate::{translate, typed};

const UNREADABLE_BASIS: Code = Code("unreadable-basis");

/// The program was rejected. The session holds the reasons.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Failed;

pub struct Session {
    options: Options,
    sources: SourceMap,
    library: Library,
    diagnostics: Vec<Diagnostic>,
}

impl Session {
    /// The libraries are read from the folder that `WEFT_BASIS` names, if it is set.
    pub fn new(options: Options) -> Self {
        let mut diagnostics = Vec::new();
        let library = match env::var_os("WEFT_BASIS").filter(|folder| !folder.is_empty()) {
            None => Library::embedded(),
            Some(folder) => Library::read(Path::new(&folder)).unwrap_or_else(|error| {
                let message = format!("cannot read WEFT_BASIS, `{}`: {error}", folder.display());
                diagnostics.push(Diagnostic::error(UNREADABLE_BASIS, message));
                Library::embedded()
            }),
        };
        Session { options, sources: SourceMap::default(), library, diagnostics }
    }

    /// Parses a source file, or a `.mlb` file and all that it names.
    pub fn parse(&mut self, path: &Path) -> Result<Project, Failed> {
        let (project, diagnostics) = mlb::load(path, &self.options, &self.sources);
        self.diagnostics.extend(diagnostics);
        self.unless_failed(project)
    }

    /// The files that a program is made of, other than weft's libraries. Sources need not exist yet.
    pub fn files(&mut self, path: &Path) -> Result<Vec<PathBuf>, Failed> {
        let (files, diagnostics) = mlb::list(path, &self.options, &self.sources);
        self.diagnostics.extend(diagnostics);
        self.unless_failed(files)
    }

    /// Parses and type-checks a program, and checks its matches.
    pub fn check(&mut self, path: &Path) -> Result<typed::Program, Failed> {
        let project = self.parse(path)?;
        self.elaborate(&project)
    }

    /// Type-checks a parsed program, and checks its matches.
    pub fn elaborate(&mut self, project: &Project) -> Result<typed::Program, Failed> {
        let (mut program, diagnostics) =
            crate::elab::elaborate(project, &self.library, &self.sources, &self.options);
        self.diagnostics.extend(diagnostics);
        self.unless_failed(())?;
        self.diagnostics.extend(crate::matching::check(&program));
        program.localise_reentered();
        if self.options.deny_warnings {
            for warning in self.diagnostics.iter_mut().filter(|found| !found.is_error()) {
                warning.severity = Severity::Error;
                warning.notes.push("`--deny-warnings` makes this an error".into());
            }
        }
        self.unless_failed(program)
    }

    /// Translates a checked program to CPS.
    pub fn translate(&mut self, program: &typed::Program) -> Result<weft_cps::ir::Program, Failed> {
        translate::translate(program, &self.sources).map_err(|error| {
            self.diagnostics.push(error);
            Failed
        })
    }

    fn unless_failed<Output>(&self, output: Output) -> Result<Output, Failed> {
        if self.diagnostics.iter().any(Diagnostic::is_error) { Err(Failed) } else { Ok(output) }
    }

    /// Every file read so far.
    pub fn sources(&self) -> &SourceMap {
        &self.sources
    }

    pub fn library(&self) -> &Library {
        &self.library
    }

    /// The errors and warnings so far.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The errors and warnings so far, with a blank line between them.
    pub fn render_diagnostics(&self, colour: bool) -> String {
        if self.options.json_diagnostics {
            return self.diagnostics.iter().map(|found| found.to_json(&self.sources)).collect();
        }
        let render = |diagnostic: &Diagnostic| diagnostic.render(&self.sources, colour);
        self.diagnostics.iter().map(render).collect::<Vec<_>>().join("\n")
    }
}
