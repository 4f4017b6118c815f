//! Finds the cases and reads what they expect.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

/// In order of preference, since `NAME.mlb` often names `NAME.sml`.
const PROGRAM_EXTENSIONS: [&str; 4] = ["mlb", "sml", "pml", "cps"];

pub struct Case {
    /// Its path under `tests/`, with no extension.
    pub name: String,
    pub program: PathBuf,
    pub expectation: Expectation,
    pub directives: Directives,
}

pub enum Expectation {
    Prints(Vec<u8>),
    /// `FILE:LINE` of the first error.
    Rejected {
        position: String,
    },
}

/// What the program's lines of the form `(* key: value *)` ask for.
#[derive(Default)]
pub struct Directives {
    pub flags: Vec<String>,
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
    /// Empty for a program that does not fork.
    pub workers: Vec<String>,
    pub status: i32,
    /// Texts that the program must write to stderr. With none, it must write nothing.
    pub stderr: Vec<String>,
    /// Texts that the compiler must write to stderr.
    pub diagnostics: Vec<String>,
    pub stress: bool,
}

impl Case {
    pub fn is_parallel(&self) -> bool {
        self.directives.workers.iter().any(|count| count != "1")
            && matches!(self.expectation, Expectation::Prints(_))
    }
}

/// One case for each `.ok` and `.reject` file under `root`, sorted by name.
pub fn find_all(root: &Path) -> Result<Vec<Case>> {
    let (mut folders, mut cases) = (vec![root.to_owned()], Vec::new());
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            if path.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|ext| ext == "ok" || ext == "reject") {
                cases.push(read(root, &path).with_context(|| path.display().to_string())?);
            }
        }
    }
    cases.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(cases)
}

fn read(root: &Path, expected: &Path) -> Result<Case> {
    let mut programs = PROGRAM_EXTENSIONS.iter().map(|ext| expected.with_extension(ext));
    let program = programs.find(|path| path.exists()).context("no program has this name")?;
    let expectation = if expected.extension().is_some_and(|ext| ext == "ok") {
        Expectation::Prints(fs::read(expected)?)
    } else {
        let line = fs::read_to_string(expected)?.trim().to_owned();
        let file = program.file_name().context("a program has a name")?.display();
        let position = if line.contains(':') { line } else { format!("{file}:{line}") };
        Expectation::Rejected { position }
    };
    let name = expected.strip_prefix(root)?.with_extension("").display().to_string();
    Ok(Case { name, directives: directives(&program)?, program, expectation })
}

fn directives(program: &Path) -> Result<Directives> {
    let text = String::from_utf8_lossy(&fs::read(program)?).into_owned();
    let mut found = Directives { stress: true, ..Directives::default() };
    let forks = ["ForkJoin", "fork-join.mlb"].iter().any(|name| text.contains(name));
    if forks || program.extension().is_some_and(|ext| ext == "pml") {
        found.workers = ["1", "2", "8"].map(String::from).into();
    }
    let lines = text.lines().filter_map(|line| line.strip_prefix("(* ")?.strip_suffix(" *)"));
    for (key, value) in lines.filter_map(|line| line.split_once(": ")) {
        let words = || shlex::split(value).with_context(|| format!("bad quoting in `{value}`"));
        match key {
            "flags" => found.flags.extend(words()?),
            "args" => found.args.extend(words()?),
            "workers" => found.workers = words()?,
            "heap" => found.env.push(("WEFT_MAX_HEAP".to_owned(), value.to_owned())),
            "env" => {
                let (name, value) = value.split_once('=').context("`env` takes NAME=VALUE")?;
                found.env.push((name.to_owned(), value.to_owned()));
            }
            "status" => found.status = value.parse()?,
            "stderr" => found.stderr.push(value.to_owned()),
            "diagnostic" => found.diagnostics.push(value.to_owned()),
            "stress" => found.stress = value.parse()?,
            // A comment in prose starts with a capital or has several words before its colon.
            _ if key.bytes().all(|byte| byte.is_ascii_lowercase()) => {
                bail!("unknown directive `{key}`")
            }
            _ => {}
        }
    }
    Ok(found)
}
