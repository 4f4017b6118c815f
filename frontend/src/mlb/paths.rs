//! Path variables, and the search for libraries.
//!
//! A path under `$(SML_LIB)` keeps that prefix until a file is opened. So a library that came with
//! another compiler gets weft's Basis even if it names it by a relative path.

use std::cell::OnceCell;
use std::env;
use std::path::{Component, Path, PathBuf};

use crate::diagnostic::{Code, Diagnostic};
use crate::library::{LibraryName, SHIPPED};
use crate::options::Options;
use crate::source::Span;

const PATH_VARIABLE: Code = Code("path-variable");
const MISSING_LIBRARY: Code = Code("missing-library");

const SML_LIB: &str = "$(SML_LIB)";
/// Linux's `PATH_MAX`.
const MAX_PATH_LENGTH: usize = 4096;

pub(super) enum Place {
    Shipped(LibraryName),
    Disk(PathBuf),
}

pub(super) struct Paths<'a> {
    options: &'a Options,
    lib_dirs: OnceCell<Vec<PathBuf>>,
}

impl<'a> Paths<'a> {
    pub fn new(options: &'a Options) -> Self {
        Paths { options, lib_dirs: OnceCell::new() }
    }

    /// The path that `written` means in the file `parent`.
    pub fn resolve(
        &self,
        parent: &Path,
        written: &str,
        span: Span,
    ) -> Result<PathBuf, Box<Diagnostic>> {
        let expanded = self.expand(written, &mut Vec::new()).map_err(|e| e.primary(span, ""))?;
        let folder = parent.parent().filter(|_| !expanded.starts_with(SML_LIB));
        let mut path = PathBuf::new();
        // As in MLton, `a/..` cancels without a look at the disk.
        for component in folder.unwrap_or(Path::new("")).join(expanded).components() {
            let cancels = path.file_name().is_some_and(|name| name != SML_LIB);
            match component {
                Component::CurDir => {}
                Component::ParentDir if cancels => _ = path.pop(),
                _ => path.push(component),
            }
        }
        Ok(path)
    }

    /// `active` holds the variables whose values are being expanded.
    fn expand(&self, text: &str, active: &mut Vec<String>) -> Result<String, Box<Diagnostic>> {
        let error = |message: String| Diagnostic::error(PATH_VARIABLE, message);
        let (mut expanded, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once("$(") {
            let (name, after) = after
                .split_once(')')
                .ok_or_else(|| error(format!("`$(` has no `)` in `{text}`")))?;
            (expanded, rest) = (expanded + before, after);
            if name == "SML_LIB" {
                expanded += SML_LIB;
                continue;
            }
            if active.iter().any(|outer| outer == name) {
                return Err(
                    error(format!("the path variable `{name}` is defined by itself")).into()
                );
            }
            let value = self.variable(name).ok_or_else(|| {
                error(format!("the path variable `{name}` is not defined"))
                    .help(format!("define it with `--mlb-path-var '{name} VALUE'`"))
            })?;
            active.push(name.to_owned());
            expanded += &self.expand(value, active)?;
            active.pop();
            if expanded.len() > MAX_PATH_LENGTH {
                return Err(error(format!("this path is over {MAX_PATH_LENGTH} bytes long")).into());
            }
        }
        Ok(expanded + rest)
    }

    fn variable(&self, name: &str) -> Option<&'a str> {
        let options = self.options;
        if let Some((_, value)) = options.path_vars.iter().rfind(|(defined, _)| defined == name) {
            return Some(value);
        }
        Some(match name {
            "TARGET" => "self",
            "TARGET_ARCH" if env::consts::ARCH == "aarch64" => "arm64",
            "TARGET_ARCH" => "amd64",
            "TARGET_OS" => "linux",
            "OBJPTR_REP" => "rep64",
            "SEQINDEX_INT" => "int64",
            "DEFAULT_CHAR" => "char8",
            "DEFAULT_WIDECHAR" => "widechar32",
            "DEFAULT_INT" => options.default_int.name(),
            "DEFAULT_WORD" => options.default_word.name(),
            "DEFAULT_REAL" => options.default_real.name(),
            _ => return None,
        })
    }

    /// Where to find a path that [`Self::resolve`] gave.
    pub fn locate(&self, path: &Path, span: Span) -> Result<Place, Box<Diagnostic>> {
        let Ok(relative) = path.strip_prefix(SML_LIB) else { return Ok(Place::Disk(path.into())) };
        if let Some(&(_, library)) = SHIPPED.iter().find(|(path, _)| Path::new(path) == relative) {
            return Ok(Place::Shipped(library));
        }
        let message = format!("cannot find the library file `{}`", path.display());
        let error = Diagnostic::error(MISSING_LIBRARY, message).primary(span, "");
        if relative.starts_with("basis") {
            let shipped: Vec<_> = SHIPPED.iter().map(|&(path, _)| path).collect();
            return Err(error.note(format!("weft ships {}", shipped.join(", "))).into());
        }
        let dirs = self.lib_dirs.get_or_init(|| self.find_lib_dirs());
        let found = dirs.iter().map(|dir| dir.join(relative)).find(|path| path.exists());
        found.map(Place::Disk).ok_or_else(|| {
            let searched = dirs.iter().map(|dir| format!("it is not in `{}`", dir.display()));
            let help = "weft does not ship it: name the folder that holds it with `--lib-dir` or \
                        `WEFT_LIB_DIR`, or install MLton, whose libraries weft then uses";
            Box::new(searched.fold(error, Diagnostic::note).help(help))
        })
    }

    fn find_lib_dirs(&self) -> Vec<PathBuf> {
        let listed =
            |name| env::split_paths(&env::var_os(name).unwrap_or_default()).collect::<Vec<_>>();
        let mut dirs = self.options.lib_dirs.clone();
        let defined =
            self.variable("SML_LIB").and_then(|dir| self.expand(dir, &mut Vec::new()).ok());
        dirs.extend(defined.map(PathBuf::from));
        dirs.extend(listed("WEFT_LIB_DIR").into_iter().filter(|dir| dir != Path::new("")));
        let mlton =
            listed("PATH").into_iter().find_map(|dir| dir.join("mlton").canonicalize().ok());
        if let Some(prefix) = mlton.as_deref().and_then(|program| program.ancestors().nth(2)) {
            let installed = ["lib/mlton/sml", "lib64/mlton/sml"].map(|dir| prefix.join(dir));
            dirs.extend(installed.into_iter().filter(|dir| dir.is_dir()));
        }
        dirs
    }
}
