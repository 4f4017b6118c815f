//! Finds the programs to measure, in files, folders and manifests.

use crate::compiler::Kind;
use anyhow::{Context, Result, bail, ensure};
use regex_lite::Regex;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The manifest that a folder may hold.
const MANIFEST: &str = "bench.toml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Manifest {
    root: PathBuf,
    defaults: toml::Table,
    programs: BTreeMap<String, toml::Table>,
}

/// `docs/benchmarks.md` describes each key. After loading, the paths to inputs are absolute.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    source: Option<String>,
    expected: Option<PathBuf>,
    parallel: Option<bool>,
    ignore: Vec<String>,
    tags: Vec<String>,
    pub args: Vec<String>,
    pub append: String,
    pub default_types: Option<Vec<String>>,
    pub stdin: Option<PathBuf>,
    pub dir: Option<PathBuf>,
    pub copy: Vec<PathBuf>,
    pub outputs: Vec<PathBuf>,
    pub path_vars: BTreeMap<String, String>,
    pub path_vars_for: BTreeMap<Kind, BTreeMap<String, String>>,
    pub lib_dirs: Vec<PathBuf>,
}

pub struct Program {
    pub name: String,
    pub source: PathBuf,
    pub expected: Option<PathBuf>,
    pub parallel: bool,
    pub ignore: Vec<Regex>,
    pub settings: Settings,
}

impl Program {
    fn new(name: &str, root: &Path, mut settings: Settings) -> Result<Program> {
        ensure!(!name.contains('/'), "a program's name cannot hold `/`");
        let pattern = settings.source.as_deref().unwrap_or("{name}.sml");
        let source = root.join(pattern.replace("{name}", name));
        let mentions_forks = crate::read(&source)?.contains("ForkJoin");
        let Settings { expected, stdin, dir, copy, lib_dirs, .. } = &mut settings;
        for path in [expected, stdin, dir].into_iter().flatten().chain(copy).chain(lib_dirs) {
            *path = root.join(&*path);
            ensure!(path.exists(), "{} does not exist", path.display());
        }
        let copies_into_dir = settings.dir.is_some() && !settings.copy.is_empty();
        ensure!(!copies_into_dir, "`copy` fills a fresh folder, so it cannot go with `dir`");
        let beside = Some(source.with_extension("ok")).filter(|path| path.exists());
        let compile = |text: &String| Regex::new(text).with_context(|| format!("in `{text}`"));
        Ok(Program {
            name: name.to_owned(),
            expected: settings.expected.take().or(beside),
            parallel: settings.parallel.unwrap_or(mentions_forks),
            ignore: settings.ignore.iter().map(compile).collect::<Result<_>>()?,
            source,
            settings,
        })
    }

    fn answers_to(&self, word: &String) -> bool {
        self.name == *word || self.settings.tags.contains(word)
    }
}

pub fn load(paths: &[PathBuf], only: &[String]) -> Result<Vec<Program>> {
    let mut programs = Vec::new();
    for path in paths {
        let found = path.canonicalize().map_err(Into::into).and_then(|path| load_path(&path));
        programs.extend(found.with_context(|| path.display().to_string())?);
    }
    if let Some(word) = only.iter().find(|word| !programs.iter().any(|p| p.answers_to(word))) {
        bail!("no program has the name or tag `{word}`");
    }
    programs.retain(|program| only.is_empty() || only.iter().any(|word| program.answers_to(word)));
    ensure!(!programs.is_empty(), "there are no .sml or .mlb files there");
    Ok(programs)
}

fn load_path(path: &Path) -> Result<Vec<Program>> {
    let folder = if path.is_dir() { path } else { path.parent().context("it has no folder")? };
    if has_extension(path, "toml") {
        return toml::from_str::<Manifest>(&crate::read(path)?)?.programs(folder, &[]);
    }
    let mut manifest = match folder.join(MANIFEST) {
        file if file.exists() => toml::from_str(&crate::read(&file)?).context(MANIFEST)?,
        _ => Manifest::default(),
    };
    if path.is_dir() {
        return manifest.programs(folder, &sources_in(folder)?);
    }
    ensure!(is_source(path), "expected a folder, or a .sml, .mlb or .toml file");
    manifest.programs.retain(|name, _| *name == stem(path));
    manifest.programs(folder, &[path.to_owned()])
}

impl Manifest {
    /// The listed programs, and one for each of `sources` that none of those has.
    fn programs(mut self, folder: &Path, sources: &[PathBuf]) -> Result<Vec<Program>> {
        let root = folder.join(&self.root);
        let claimed = |source: &&PathBuf| {
            let mut named = self.programs.values().filter_map(|keys| keys.get("source")?.as_str());
            named.any(|name| root.join(name) == **source)
        };
        for source in sources.iter().filter(|source| !claimed(source)).collect::<Vec<_>>() {
            let keys = self.programs.entry(stem(source)).or_default();
            keys.entry("source").or_insert(source.to_str().context("a path is not UTF-8")?.into());
        }
        let program = |(name, keys): (String, toml::Table)| {
            let merged: toml::Table = self.defaults.clone().into_iter().chain(keys).collect();
            let settings = merged.try_into().map_err(anyhow::Error::from);
            settings.and_then(|settings| Program::new(&name, &root, settings)).context(name)
        };
        self.programs.into_iter().map(program).collect()
    }
}

/// A file that one of the folder's `.mlb` files lists is a part, not a program.
fn sources_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = folder.read_dir()?.map(|entry| entry.map(|entry| entry.path()));
    let mut sources = entries.collect::<Result<Vec<_>, _>>()?;
    sources.retain(|path| is_source(path));
    sources.sort();
    let mut parts = Vec::new();
    for mlb in sources.iter().filter(|path| has_extension(path, "mlb")) {
        let text = crate::read(mlb)?;
        parts.extend(text.split_whitespace().map(|word| folder.join(word.trim_matches('"'))));
    }
    sources.retain(|source| !parts.contains(source));
    Ok(sources)
}

fn is_source(path: &Path) -> bool {
    has_extension(path, "sml") || has_extension(path, "mlb")
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found == extension)
}

pub fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
