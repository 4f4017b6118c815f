//! From the input file to CPS.

use crate::cli::Source;
use crate::timings::Timings;
use crate::{files, progress};
use anyhow::{Context, Result, bail, ensure};
use std::fmt;
use std::path::PathBuf;
use weft_cps::ir::Program;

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
pub struct Parsed {
    path: PathBuf,
    text: String,
    program: Program,
}

impl Parsed {
    pub fn read(source: &Source, timings: &mut Timings) -> Result<Parsed> {
        progress::now("parsing");
        let path = source.file.clone();
        ensure!(path.extension() == Some("cps".as_ref()), "{} is not a .cps file", path.display());
        let text = std::fs::read_to_string(&path)
            .with_context(|| format!("cannot read {}", path.display()))?;
        let program = weft_cps::text::parse(&text).map_err(|error| {
            progress::print(&format!("error: {}:{error}\n", path.display()));
            Rejected
        })?;
        timings.lap("parse");
        Ok(Parsed { path, text, program })
    }

    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        [self.path.clone()].into_iter()
    }

    /// Stands for the name and contents of every file.
    pub fn digest(&self) -> u128 {
        files::digest((&self.path, &self.text))
    }

    pub fn check(self, _: &mut Timings) -> Result<()> {
        Ok(())
    }

    /// The program, and the warnings that were shown.
    pub fn translate(self, _: &mut Timings) -> Result<(Program, String)> {
        Ok((self.program, String::new()))
    }

    pub fn show_ast(self) -> Result<String> {
        bail!("a .cps file has no syntax tree")
    }

    pub fn show_typed(self, _: &mut Timings) -> Result<String> {
        bail!("a .cps file has no typed tree")
    }
}
