//! Reads a program's files, following its ML Basis declarations as they are parsed.
//!
//! A source file can only be parsed once the fixities before it are known. Few files declare any,
//! so those are parsed on the spot and the rest afterwards, in parallel.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use cranelift_entity::PrimaryMap;
use indexmap::IndexSet;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::paths::{Paths, Place};
use super::words::{Parse, Word, Words};
use super::{BasisId, FileId, Project, Step};
use crate::annotations::{Annotations, BadAnnotation, Extension};
use crate::ast::{Ident, Namespace};
use crate::diagnostic::{Code, Diagnostic};
use crate::library::LibraryName;
use crate::options::Options;
use crate::parse::{Fixities, Parsed, duplicates, parse, standard_fixities, too_deep};
use crate::source::{SourceFile, SourceMap, Span};
use crate::symbol::Symbol;

const ANNOTATION: Code = Code("annotation");
const BASIS_CYCLE: Code = Code("basis-cycle");
const FILE_KIND: Code = Code("file-kind");
const UNBOUND_BASIS: Code = Code("unbound-basis");
const UNREADABLE_FILE: Code = Code("unreadable-file");

/// How deep ML Basis declarations and files may nest.
const MAX_NESTING: usize = 10_000;

/// Parses the program at `path`. The result is incomplete if any diagnostic is an error.
pub(crate) fn load(path: &Path, options: &Options, map: &SourceMap) -> (Project, Vec<Diagnostic>) {
    let (Loader { files, bases, mut diagnostics, .. }, scope) = follow(path, options, map, true);
    // With a file missing, the fixities may be wrong, and syntax errors would mislead.
    let files: Vec<_> =
        if diagnostics.iter().any(Diagnostic::is_error) { Vec::new() } else { files.into() };
    let parsed: Vec<_> = match files.len() {
        ..=1 => files.into_iter().map(Source::finish).collect(),
        _ => files.into_par_iter().with_max_len(1).map(Source::finish).collect(),
    };
    let mut files = PrimaryMap::new();
    for Parsed { file, errors, .. } in parsed {
        files.push(file);
        diagnostics.extend(errors);
    }
    (Project { steps: scope.steps, files, basis_count: bases.len() }, diagnostics)
}

/// Each file of the program at `path`, once. Only ML Basis files are read, so the rest need not exist.
pub(crate) fn list(
    path: &Path,
    options: &Options,
    map: &SourceMap,
) -> (Vec<PathBuf>, Vec<Diagnostic>) {
    let (loader, _) = follow(path, options, map, false);
    (loader.named.into_iter().collect(), loader.diagnostics)
}

fn follow<'a>(
    path: &Path,
    options: &'a Options,
    map: &'a SourceMap,
    reads_sources: bool,
) -> (Loader<'a>, Scope) {
    let mut loader = Loader {
        map,
        paths: Paths::new(options),
        reads_sources,
        named: IndexSet::new(),
        defaults: Annotations::default(),
        files: PrimaryMap::new(),
        bases: PrimaryMap::new(),
        mlb_files: FxHashMap::default(),
        including: Vec::new(),
        depth: 0,
        diagnostics: Vec::new(),
    };
    let mut scope = Scope::default();
    if let Err(error) = loader.root(path, options, &mut scope) {
        loader.diagnostics.push(*error);
    }
    (loader, scope)
}

enum Source {
    Parsed(Parsed),
    Waiting(Arc<SourceFile>, Annotations, Arc<Fixities>),
}

impl Source {
    fn finish(self) -> Parsed {
        match self {
            Source::Parsed(parsed) => parsed,
            Source::Waiting(file, annotations, fixities) => parse(&file, annotations, fixities),
        }
    }
}

/// The part of a basis that is needed before elaboration.
#[derive(Clone, Default)]
struct Bindings {
    fixities: Arc<Fixities>,
    bases: Arc<FxHashMap<Symbol, BasisId>>,
}

impl Bindings {
    fn extend(&mut self, other: &Bindings) {
        fn merge<Value: Copy + PartialEq>(
            map: &mut Arc<FxHashMap<Symbol, Value>>,
            other: &FxHashMap<Symbol, Value>,
        ) {
            for (name, value) in other {
                if map.get(name) != Some(value) {
                    Arc::make_mut(map).insert(*name, *value);
                }
            }
        }
        merge(&mut self.fixities, &other.fixities);
        merge(&mut self.bases, &other.bases);
    }
}

/// A run of declarations, as far as it has been read.
#[derive(Default)]
struct Scope {
    visible: Bindings,
    declared: Bindings,
    steps: Vec<Step>,
}

impl Scope {
    fn inner(&self) -> Scope {
        Scope { visible: self.visible.clone(), ..Scope::default() }
    }

    fn declare(&mut self, bindings: &Bindings) {
        self.visible.extend(bindings);
        self.declared.extend(bindings);
    }

    fn add_library(&mut self, library: LibraryName) {
        if library.has_builtins() {
            self.declare(&Bindings { fixities: standard_fixities(), ..Bindings::default() });
        }
        self.steps.push(Step::Library(library));
    }

    fn add_local(&mut self, hidden: Scope, shown: Scope) {
        self.declare(&shown.declared);
        self.steps.push(Step::Local(hidden.steps, shown.steps));
    }
}

/// The ML Basis file that is being read.
struct Reader<'a> {
    path: &'a Path,
    words: Words,
    annotations: Annotations,
}

struct Loader<'a> {
    map: &'a SourceMap,
    paths: Paths<'a>,
    reads_sources: bool,
    /// Every file met so far.
    named: IndexSet<PathBuf>,
    defaults: Annotations,
    files: PrimaryMap<FileId, Source>,
    bases: PrimaryMap<BasisId, Bindings>,
    /// By canonical path. `None` while the file is being read.
    mlb_files: FxHashMap<PathBuf, Option<BasisId>>,
    /// The canonical path of each file that is being read, and where it was asked for.
    including: Vec<(PathBuf, Span)>,
    depth: usize,
    diagnostics: Vec<Diagnostic>,
}

impl Loader<'_> {
    fn root(&mut self, path: &Path, options: &Options, scope: &mut Scope) -> Parse<()> {
        for text in &options.default_anns {
            self.defaults
                .apply(text)
                .map_err(|bad| Diagnostic::error(ANNOTATION, bad.message(text)))?;
        }
        if extension(path) == "mlb" {
            return self.mlb_file(path, path, Span::NONE, scope);
        }
        scope.add_library(LibraryName::Script);
        if self.defaults.allows(Extension::Manticore) {
            scope.add_library(LibraryName::Manticore);
        }
        self.source_file(path, self.defaults, Span::NONE, scope)
    }

    /// Declarations that see Manticore's library, if the annotations have just come to ask for it.
    fn decs_after(
        &mut self,
        outer: Annotations,
        reader: &mut Reader<'_>,
        scope: &mut Scope,
    ) -> Parse<()> {
        if outer.allows(Extension::Manticore) || !reader.annotations.allows(Extension::Manticore) {
            return self.decs(reader, scope);
        }
        let mut hidden = scope.inner();
        hidden.add_library(LibraryName::Manticore);
        let mut shown = hidden.inner();
        self.decs(reader, &mut shown)?;
        scope.add_local(hidden, shown);
        Ok(())
    }

    fn read(&self, path: &Path, span: Span) -> Parse<Arc<SourceFile>> {
        let text = fs::read(path).map_err(|error| unreadable(path, span, &error))?;
        self.map.add(&path.to_string_lossy(), text)
    }

    fn source_file(
        &mut self,
        path: &Path,
        annotations: Annotations,
        span: Span,
        scope: &mut Scope,
    ) -> Parse<()> {
        self.named.insert(path.into());
        if !self.reads_sources {
            return Ok(());
        }
        let file = self.read(path, span)?;
        let is_pml = extension(path) == "pml";
        let annotations = if is_pml { annotations.for_pml() } else { annotations };
        // `infix`, `infixr` and `nonfix` all have these letters.
        let may_declare_fixity = file.text.windows(4).any(|letters| letters == b"nfix");
        let mut source = Source::Waiting(file, annotations, scope.visible.fixities.clone());
        if may_declare_fixity {
            let parsed = source.finish();
            let fixities = Arc::new(parsed.fixities.iter().copied().collect());
            scope.declare(&Bindings { fixities, ..Bindings::default() });
            source = Source::Parsed(parsed);
        }
        scope.steps.push(Step::Source(self.files.push(source)));
        Ok(())
    }

    /// `path` is what the file's own paths are relative to, and `on_disk` is where it is.
    fn mlb_file(
        &mut self,
        path: &Path,
        on_disk: &Path,
        span: Span,
        scope: &mut Scope,
    ) -> Parse<()> {
        let identity = on_disk.canonicalize().map_err(|error| unreadable(on_disk, span, &error))?;
        let basis = match self.mlb_files.get(&identity) {
            Some(&Some(basis)) => basis,
            Some(None) => return Err(self.cycle(on_disk, &identity, span)),
            None => {
                self.named.insert(on_disk.into());
                self.mlb_files.insert(identity.clone(), None);
                self.including.push((identity.clone(), span));
                let mut contents = Scope::default();
                if let Err(error) = self.mlb_contents(path, on_disk, span, &mut contents) {
                    self.diagnostics.push(*error);
                }
                self.including.pop();
                let basis = self.define(contents, true, scope);
                self.mlb_files.insert(identity, Some(basis));
                basis
            }
        };
        self.open(basis, scope);
        Ok(())
    }

    fn mlb_contents(
        &mut self,
        path: &Path,
        on_disk: &Path,
        span: Span,
        scope: &mut Scope,
    ) -> Parse<()> {
        let words = Words::of(&*self.read(on_disk, span)?, self.defaults)?;
        let mut reader = Reader { path, words, annotations: self.defaults };
        self.decs_after(Annotations::default(), &mut reader, scope)?;
        match reader.words.peek().0 {
            Word::Eof => Ok(()),
            _ => Err(reader.words.expected("a file name or a declaration")),
        }
    }

    fn cycle(&self, path: &Path, identity: &Path, span: Span) -> Box<Diagnostic> {
        let error = Diagnostic::error(BASIS_CYCLE, format!("`{}` includes itself", path.display()))
            .primary(span, "the cycle closes here");
        let links = self.including.iter().skip_while(|(file, _)| file != identity).skip(1);
        Box::new(links.fold(error, |error, &(_, span)| error.secondary(span, "through here")))
    }

    fn define(&mut self, contents: Scope, isolated: bool, scope: &mut Scope) -> BasisId {
        let basis = self.bases.push(contents.declared);
        scope.steps.push(Step::Define { basis, isolated, steps: contents.steps });
        basis
    }

    fn open(&self, basis: BasisId, scope: &mut Scope) {
        scope.declare(&self.bases[basis]);
        scope.steps.push(Step::Open(basis));
    }

    fn nested(&mut self, span: Span, phrase: impl FnOnce(&mut Self) -> Parse<()>) -> Parse<()> {
        if self.depth == MAX_NESTING {
            return Err(Box::new(too_deep(span, MAX_NESTING)));
        }
        self.depth += 1;
        let result = crate::with_stack(|| phrase(self));
        self.depth -= 1;
        result
    }

    fn decs(&mut self, reader: &mut Reader<'_>, scope: &mut Scope) -> Parse<()> {
        loop {
            match reader.words.peek().clone() {
                (Word::Path(written) | Word::Quoted(written), span) => {
                    reader.words.skip();
                    let found = self.nested(span, |this| this.file(reader, &written, span, scope));
                    self.diagnostics.extend(found.err().map(|error| *error));
                }
                (Word::Reserved("and" | "bas" | "end" | "in" | "let" | "="), _) => return Ok(()),
                (Word::Reserved(keyword), span) => {
                    reader.words.skip();
                    self.nested(span, |this| this.dec(keyword, span, reader, scope))?;
                }
                (Word::Name(_) | Word::Eof, _) => return Ok(()),
            }
        }
    }

    fn file(
        &mut self,
        reader: &Reader<'_>,
        written: &str,
        span: Span,
        scope: &mut Scope,
    ) -> Parse<()> {
        let path = self.paths.resolve(reader.path, written, span)?;
        match (self.paths.locate(&path, span)?, extension(&path).as_str()) {
            (Place::Shipped(library), _) => {
                scope.add_library(library);
                // The Basis Library would hide Manticore's names.
                if library.has_builtins() && reader.annotations.allows(Extension::Manticore) {
                    scope.add_library(LibraryName::Manticore);
                }
                Ok(())
            }
            (Place::Disk(on_disk), "mlb") => self.mlb_file(&path, &on_disk, span, scope),
            (Place::Disk(on_disk), "sml" | "sig" | "fun" | "ml" | "pml") => {
                self.source_file(&on_disk, reader.annotations, span, scope)
            }
            _ => {
                let error =
                    Diagnostic::error(FILE_KIND, format!("`{written}` is not a source file"));
                let help = "its name must end in .sml, .sig, .fun, .ML, .pml or .mlb";
                Err(Box::new(error.primary(span, "").help(help)))
            }
        }
    }

    /// The rest of the declaration that `keyword`, at `span`, began.
    fn dec(
        &mut self,
        keyword: &str,
        span: Span,
        reader: &mut Reader<'_>,
        scope: &mut Scope,
    ) -> Parse<()> {
        match keyword {
            "local" => self.local(span, reader, scope, Self::decs),
            "ann" => self.annotated(span, reader, scope),
            "basis" => self.basis_binds(span, reader, scope),
            "open" => {
                let mut bases = vec![named_basis(reader.words.name()?, scope)?];
                while let Ok(name) = reader.words.name() {
                    bases.push(named_basis(name, scope)?);
                }
                bases.into_iter().for_each(|basis| self.open(basis, scope));
                Ok(())
            }
            "structure" => self.rebind(Namespace::Structure, keyword, reader, scope),
            "signature" => self.rebind(Namespace::Signature, keyword, reader, scope),
            "functor" => self.rebind(Namespace::Functor, keyword, reader, scope),
            _ => Ok(()),
        }
    }

    /// The rest of `local decs in body end` or `let decs in body end`.
    fn local(
        &mut self,
        opener: Span,
        reader: &mut Reader<'_>,
        scope: &mut Scope,
        body: fn(&mut Self, &mut Reader<'_>, &mut Scope) -> Parse<()>,
    ) -> Parse<()> {
        let mut hidden = scope.inner();
        self.decs(reader, &mut hidden)?;
        reader.words.expect("in", opener)?;
        let mut shown = hidden.inner();
        body(self, reader, &mut shown)?;
        scope.add_local(hidden, shown);
        reader.words.expect("end", opener)
    }

    fn annotated(&mut self, opener: Span, reader: &mut Reader<'_>, scope: &mut Scope) -> Parse<()> {
        let outer = reader.annotations;
        if !matches!(reader.words.peek().0, Word::Quoted(_)) {
            return Err(reader.words.expected("an annotation in quotes"));
        }
        while let (Word::Quoted(text), span) = reader.words.peek() {
            if let Err(bad) = reader.annotations.apply(text) {
                let report = match bad {
                    BadAnnotation::Unknown => Diagnostic::warning(ANNOTATION, bad.message(text)),
                    BadAnnotation::Argument(_) => Diagnostic::error(ANNOTATION, bad.message(text)),
                };
                self.diagnostics.push(report.primary(*span, ""));
            }
            reader.words.skip();
        }
        reader.words.expect("in", opener)?;
        self.decs_after(outer, reader, scope)?;
        reader.annotations = outer;
        reader.words.expect("end", opener)
    }

    fn basis_binds(
        &mut self,
        opener: Span,
        reader: &mut Reader<'_>,
        scope: &mut Scope,
    ) -> Parse<()> {
        let mut binds = Vec::new();
        while binds.is_empty() || reader.words.eat("and") {
            let name = reader.words.name()?;
            reader.words.expect("=", opener)?;
            let mut contents = scope.inner();
            self.basis_exp(reader, &mut contents)?;
            binds.push((name, self.define(contents, false, scope)));
        }
        self.diagnostics.extend(duplicates("basis", binds.iter().map(|bind| bind.0)));
        let bases = Arc::new(binds.into_iter().map(|(id, basis)| (id.name, basis)).collect());
        scope.declare(&Bindings { bases, ..Bindings::default() });
        Ok(())
    }

    /// Declares in `scope` what a basis expression denotes.
    fn basis_exp(&mut self, reader: &mut Reader<'_>, scope: &mut Scope) -> Parse<()> {
        let span = reader.words.peek().1;
        if reader.words.eat("bas") {
            self.decs(reader, scope)?;
            reader.words.expect("end", span)
        } else if reader.words.eat("let") {
            self.nested(span, |this| this.local(span, reader, scope, Self::basis_exp))
        } else {
            let name = reader.words.name();
            let name = name.map_err(|_| reader.words.expected("`bas`, `let` or a basis"))?;
            self.open(named_basis(name, scope)?, scope);
            Ok(())
        }
    }

    fn rebind(
        &mut self,
        namespace: Namespace,
        keyword: &str,
        reader: &mut Reader<'_>,
        scope: &mut Scope,
    ) -> Parse<()> {
        let mut binds = Vec::new();
        while binds.is_empty() || reader.words.eat("and") {
            let new = reader.words.name()?;
            binds.push((new, if reader.words.eat("=") { reader.words.name()? } else { new }));
        }
        self.diagnostics.extend(duplicates(keyword, binds.iter().map(|bind| bind.0)));
        scope.steps.push(Step::Rebind(namespace, binds));
        Ok(())
    }
}

/// In lower case.
fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

fn named_basis(Ident { name, span }: Ident, scope: &Scope) -> Parse<BasisId> {
    scope.visible.bases.get(&name).copied().ok_or_else(|| {
        let error = Diagnostic::error(UNBOUND_BASIS, format!("there is no basis named `{name}`"));
        let help = "only `basis name = ...` declares one; open a structure in a source file";
        Box::new(error.primary(span, "").help(help))
    })
}

fn unreadable(path: &Path, span: Span, error: &io::Error) -> Diagnostic {
    let message = match error.kind() {
        io::ErrorKind::NotFound => format!("there is no file `{}`", path.display()),
        _ => format!("cannot read `{}`: {error}", path.display()),
    };
    Diagnostic::error(UNREADABLE_FILE, message).primary(span, "")
}
