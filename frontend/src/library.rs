//! The libraries that weft ships.
//!
//! Their files have no order. An index maps each top-level name to its file, which is parsed and
//! elaborated on first use, so a program pays only for what it reaches.

mod scan;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::io;
use std::path::Path;
use std::sync::OnceLock;

use cranelift_entity::{PrimaryMap, entity_impl};

use self::scan::{Entry, Kind};
use crate::annotations::Annotations;
use crate::ast::{self, Namespace};
use crate::diagnostic::Diagnostic;
use crate::parse::{parse, standard_fixities};
use crate::source::SourceMap;
use crate::symbol::Symbol;

include!(concat!(env!("OUT_DIR"), "/basis.rs"));

/// The paths under `$(SML_LIB)` that weft ships.
pub(crate) const SHIPPED: &[(&str, LibraryName)] = &[
    ("basis/basis.mlb", LibraryName::Basis),
    ("basis/basis-2002.mlb", LibraryName::Basis),
    ("basis/pervasive.mlb", LibraryName::Pervasive),
    ("basis/mlton.mlb", LibraryName::Mlton),
    ("basis/c-types.mlb", LibraryName::CTypes),
    ("basis/unsafe.mlb", LibraryName::Unsafe),
    ("basis/sml-nj.mlb", LibraryName::SmlNj),
    ("basis/fork-join.mlb", LibraryName::Parallel),
    ("basis/mpl.mlb", LibraryName::Parallel),
    ("basis/build/sources.mlb", LibraryName::Build),
    ("cml/cml.mlb", LibraryName::Cml),
    ("weft/weft.mlb", LibraryName::Weft),
    ("manticore/manticore.mlb", LibraryName::Manticore),
];

/// What one `.mlb` path under `$(SML_LIB)` binds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LibraryName {
    /// `basis.mlb`
    Basis,
    /// The top-level values and types of `basis.mlb`, without its modules.
    Pervasive,
    Mlton,
    CTypes,
    Unsafe,
    SmlNj,
    Parallel,
    Cml,
    Weft,
    /// The Basis Library, with Manticore's names in front of it.
    Manticore,
    /// `basis/build/sources.mlb`
    Build,
    /// What a lone source file sees.
    Script,
    /// What the libraries' own files see.
    Internal,
}

impl LibraryName {
    /// Whether the library also binds the built-in types, values and fixities.
    pub fn has_builtins(self) -> bool {
        use LibraryName::*;
        matches!(self, Basis | Pervasive | Manticore | Build | Script | Internal)
    }

    /// Whether the library binds what a file in `folder` of `basis/` declares.
    fn includes(self, folder: &str, kind: Kind) -> bool {
        let standard = matches!(folder, "required" | "optional" | "system");
        match self {
            Self::Manticore => standard || folder == "manticore",
            _ if folder == "manticore" => false,
            Self::Basis => standard,
            Self::Pervasive => standard && kind <= Kind::Type,
            Self::Mlton => folder == "mlton",
            Self::CTypes => folder == "c-types",
            Self::Unsafe => folder == "unsafe",
            Self::SmlNj => folder == "sml-nj",
            Self::Cml => folder == "cml",
            Self::Parallel => folder == "parallel",
            Self::Weft => folder == "weft",
            Self::Build => folder != "internal",
            Self::Script => folder != "internal" && folder != "build",
            Self::Internal => folder != "build",
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LibraryFile(u32);
entity_impl!(LibraryFile, "lib");

/// The files of all the libraries, and their index.
pub struct Library {
    files: PrimaryMap<LibraryFile, Source>,
    /// Sorted by name.
    index: Cow<'static, [Entry]>,
}

struct Source {
    path: Cow<'static, str>,
    text: Cow<'static, [u8]>,
    parsed: OnceLock<Result<ast::File, Vec<Diagnostic>>>,
}

impl Source {
    fn new(path: impl Into<Cow<'static, str>>, text: impl Into<Cow<'static, [u8]>>) -> Self {
        Source { path: path.into(), text: text.into(), parsed: OnceLock::new() }
    }
}

impl Library {
    /// The copy inside the compiler.
    pub fn embedded() -> Self {
        let files = FILES.iter().map(|&(path, text)| Source::new(path, text)).collect();
        Library { files, index: Cow::Borrowed(INDEX) }
    }

    /// Reads a folder that is laid out as `basis/` is.
    pub fn read(folder: &Path) -> io::Result<Self> {
        let files = scan::read_files(folder)?;
        let index = Cow::Owned(scan::index(&files));
        let files = files.into_iter().map(|(path, text)| Source::new(path, text)).collect();
        Ok(Library { files, index })
    }

    /// The file that declares `name` for `library`.
    pub fn lookup(
        &self,
        library: LibraryName,
        namespace: Namespace,
        name: Symbol,
    ) -> Option<LibraryFile> {
        self.find(library, name, |kind| namespace_of(kind) == namespace)
    }

    /// Like [`Self::lookup`], for a name in a pattern: other values are not found.
    pub fn lookup_constructor(&self, library: LibraryName, name: Symbol) -> Option<LibraryFile> {
        self.find(library, name, |kind| kind == Kind::Constructor)
    }

    fn find(
        &self,
        library: LibraryName,
        name: Symbol,
        wanted: impl Fn(Kind) -> bool,
    ) -> Option<LibraryFile> {
        let name = name.as_str();
        let first = self.index.partition_point(|entry| *entry.name < *name);
        let named = self.index[first..].iter().take_while(|entry| entry.name == name);
        let found = named.filter(|entry| wanted(entry.kind) && self.is_in(library, entry));
        // What is under `build/` or `manticore/` shadows the rest.
        let shadows = |file| matches!(self.folder(file), "build" | "manticore");
        found.map(|entry| LibraryFile(entry.file)).min_by_key(|&file| !shadows(file))
    }

    /// Every name that `library` binds in `namespace`, in alphabetical order.
    pub fn names(&self, library: LibraryName, namespace: Namespace) -> impl Iterator<Item = &str> {
        let wanted = move |entry: &&Entry| {
            namespace_of(entry.kind) == namespace && self.is_in(library, entry)
        };
        self.index.iter().filter(wanted).map(|entry| &*entry.name)
    }

    /// The path under `$(SML_LIB)` to add to a `.mlb` file in order to see `name`.
    pub fn provider(&self, namespace: Namespace, name: Symbol) -> Option<&'static str> {
        let provides = |library| self.lookup(library, namespace, name).is_some();
        // A program that lacks `fst` is more likely wrong than written for Manticore.
        let mut public = SHIPPED.iter().filter(|&&(_, library)| match library {
            LibraryName::Manticore => namespace == Namespace::Structure,
            _ => library != LibraryName::Build,
        });
        public.find(|&&(_, library)| provides(library)).map(|&(path, _)| path)
    }

    fn is_in(&self, library: LibraryName, entry: &Entry) -> bool {
        library.includes(self.folder(LibraryFile(entry.file)), entry.kind)
    }

    fn folder(&self, file: LibraryFile) -> &str {
        self.path(file).split('/').next().unwrap_or_default()
    }

    pub fn files(&self) -> impl Iterator<Item = LibraryFile> + use<> {
        self.files.keys()
    }

    /// Relative to `basis/`.
    pub fn path(&self, file: LibraryFile) -> &str {
        &self.files[file].path
    }

    /// Parses the file on first use.
    pub fn parsed(&self, file: LibraryFile, map: &SourceMap) -> Result<&ast::File, &[Diagnostic]> {
        let Source { path, text, parsed } = &self.files[file];
        let parsed = parsed.get_or_init(|| {
            let source = map.add(&format!("basis/{path}"), text.clone()).map_err(|e| vec![*e])?;
            let parsed = parse(&source, Annotations::for_library(), standard_fixities());
            if parsed.errors.is_empty() { Ok(parsed.file) } else { Err(parsed.errors) }
        });
        parsed.as_ref().map_err(Vec::as_slice)
    }
}

fn namespace_of(kind: Kind) -> Namespace {
    match kind {
        Kind::Value | Kind::Constructor => Namespace::Value,
        Kind::Type => Namespace::Type,
        Kind::Structure => Namespace::Structure,
        Kind::Signature => Namespace::Signature,
        Kind::Functor => Namespace::Functor,
    }
}
