//! Elaborates a library file the first time that one of its names is used.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::builtins::{Builtins, truncating};
use super::env::{Item, Structure, Target, Value};
use super::scope::Binding;
use super::types::Birthplace;
use super::{Context, Elaborator};
use crate::ast::Namespace;
use crate::diagnostic::{Code, Diagnostic};
use crate::library::{Library, LibraryFile, LibraryName};
use crate::symbol::Symbol;
use crate::typed::{Decl, Helper, TyCon};

/// Where a library gets a name from.
#[derive(Clone, Copy)]
pub enum Provider {
    /// An index into the built-ins.
    Builtin(usize),
    File {
        file: LibraryFile,
        is_constructor: bool,
    },
}

#[derive(Default)]
struct Loaded {
    items: FxHashMap<(Namespace, Symbol), Item>,
    decls: Vec<Decl>,
    /// The files whose names it uses.
    needs: Vec<LibraryFile>,
}

pub struct Libraries<'a> {
    pub index: &'a Library,
    builtins: Builtins,
    providers: RefCell<FxHashMap<(LibraryName, Namespace, Symbol), Option<Provider>>>,
    files: FxHashMap<LibraryFile, Loaded>,
    /// The files being elaborated, innermost last.
    loading: Vec<LibraryFile>,
    /// The files that the program uses directly, in order.
    roots: Vec<LibraryFile>,
    /// Those of `intinf` and `widechar` that something has named.
    named: Vec<TyCon>,
}

impl<'a> Libraries<'a> {
    pub fn new(index: &'a Library, builtins: Builtins) -> Self {
        let (providers, files, loading, roots, named) = Default::default();
        Libraries { index, builtins, providers, files, loading, roots, named }
    }

    pub fn provider(
        &self,
        library: LibraryName,
        namespace: Namespace,
        name: Symbol,
    ) -> Option<Provider> {
        *self.providers.borrow_mut().entry((library, namespace, name)).or_insert_with(|| {
            if library == LibraryName::Manticore
                && let Some(index) = self.builtins.get_index_of(&(namespace, truncating(name)))
            {
                return Some(Provider::Builtin(index));
            }
            let builtin = self.builtins.get_full(&(namespace, name)).filter(|(_, _, builtin)| {
                library.has_builtins() && (library == LibraryName::Internal || !builtin.internal)
            });
            builtin.map(|(index, ..)| Provider::Builtin(index)).or_else(|| {
                let file = self.index.lookup(library, namespace, name)?;
                let is_constructor = self.index.lookup_constructor(library, name) == Some(file);
                Some(Provider::File { file, is_constructor })
            })
        })
    }

    pub fn names(&self, library: LibraryName, namespace: Namespace) -> impl Iterator<Item = &str> {
        let builtins = self.builtins.iter().filter(move |((own, _), builtin)| {
            *own == namespace && library.has_builtins() && !builtin.internal
        });
        builtins.map(|((_, name), _)| name.as_str()).chain(self.index.names(library, namespace))
    }

    /// Appends the declarations of `file` to `decls`, after those of the files that it needs.
    fn emit(
        &mut self,
        file: LibraryFile,
        done: &mut FxHashSet<LibraryFile>,
        decls: &mut Vec<Decl>,
    ) {
        if done.insert(file) {
            let loaded = self.files.remove(&file).unwrap_or_default();
            loaded.needs.into_iter().for_each(|needed| self.emit(needed, done, decls));
            decls.extend(loaded.decls);
        }
    }
}

impl<'a> Elaborator<'a> {
    /// With `constructor`, a variable is not worth loading and gives `None`.
    pub(super) fn library_item(
        &mut self,
        provider: Provider,
        namespace: Namespace,
        name: Symbol,
        constructor: bool,
    ) -> Option<Item> {
        let libraries = &mut self.libraries;
        let file = match provider {
            Provider::Builtin(index) => {
                let item = &libraries.builtins[index].item;
                if let Item::Type(entry) = item
                    && matches!(entry.tycon, TyCon::INT_INF | TyCon::WIDE_CHAR)
                    && !libraries.named.contains(&entry.tycon)
                {
                    libraries.named.push(entry.tycon);
                }
                return Some(item.clone());
            }
            Provider::File { is_constructor: false, .. } if constructor => return None,
            Provider::File { file, .. } => file,
        };
        let current = libraries.loading.last().copied();
        if current == Some(file) {
            return None;
        } else if libraries.loading.contains(&file) {
            let cycle = libraries.loading.iter().skip_while(|&&other| other != file).chain([&file]);
            let paths: Vec<_> = cycle.map(|&file| libraries.index.path(file)).collect();
            let message =
                format!("library files need each other for `{name}`: {}", paths.join(" -> "));
            self.report(Diagnostic::error(Code("library-cycle"), message));
            return None;
        }
        let is_new = !libraries.files.contains_key(&file);
        match current.and_then(|current| libraries.files.get_mut(&current)) {
            Some(user) if !user.needs.contains(&file) => user.needs.push(file),
            None if is_new => libraries.roots.push(file),
            _ => {}
        }
        if is_new {
            self.load(file);
        }
        self.libraries.files[&file].items.get(&(namespace, name)).cloned()
    }

    /// Sets aside whatever is being elaborated, and elaborates `file`.
    fn load(&mut self, file: LibraryFile) {
        self.libraries.files.insert(file, Loaded::default());
        let parsed = match self.libraries.index.parsed(file, self.sources) {
            Ok(parsed) => parsed,
            Err(errors) => return errors.iter().for_each(|error| self.report(error.clone())),
        };
        self.libraries.loading.push(file);
        let context = Context {
            annotations: &parsed.annotations,
            backlog: self.new_backlog(),
            quiet: true,
            in_library: true,
            in_signature: false,
        };
        let place = Birthplace { unit: file.as_u32() + 1, ..Birthplace::default() };
        let context = self.enter(context);
        let place = std::mem::replace(&mut self.types.birthplace, place);
        let (closure, expansive) = (self.closure.take(), self.expansive);
        let (start, floor, first_decl) =
            (self.scope.mark(), self.scope.isolate(), self.decls.len());

        self.scope.push(Binding::Library(LibraryName::Internal));
        self.topdecs(parsed);
        self.resolve();

        let loaded = self.libraries.files.get_mut(&file).expect("added above");
        loaded.decls = self.decls.split_off(first_decl);
        for binding in self.scope.take(start) {
            if let Binding::Name(name, item) = binding {
                loaded.items.insert((item.namespace(), name), item);
            }
        }
        self.scope.reveal(floor);
        self.enter(context);
        self.types.birthplace = place;
        (self.closure, self.expansive) = (closure, expansive);
        self.libraries.loading.pop();
    }

    /// Finds the functions that translated code calls, and gives every library declaration in an
    /// order in which they can run.
    pub(super) fn library_decls(&mut self) -> Vec<Decl> {
        if self.program.tracing.is_some() {
            self.find_helpers("WeftTrace");
        }
        let mut first = Vec::new();
        let structures = [
            ("WeftString", None),
            ("WeftMain", None),
            ("WeftIntInf", Some(TyCon::INT_INF)),
            ("WeftWideString", Some(TyCon::WIDE_CHAR)),
        ];
        for (structure, tycon) in structures {
            let is_named =
                |tycon| self.libraries.named.contains(&tycon) || tycon == self.types.defaults.int;
            if tycon.is_none_or(is_named) {
                first.extend(self.find_helpers(structure));
            }
        }
        if self.program.interface.is_called_from_c() {
            first.extend(self.find_helpers("WeftCalls"));
        }
        let (mut done, mut decls) = Default::default();
        for file in first.into_iter().chain(std::mem::take(&mut self.libraries.roots)) {
            self.libraries.emit(file, &mut done, &mut decls);
        }
        decls
    }

    /// A value of one of the libraries' internal structures.
    pub(super) fn internal_value(&mut self, structure: &str, name: &str) -> Option<Value> {
        self.internal_structure(structure)?.1.value(&mut self.types, Symbol::new(name))
    }

    fn internal_structure(&mut self, structure: &str) -> Option<(LibraryFile, Rc<Structure>)> {
        let (namespace, name) = (Namespace::Structure, Symbol::new(structure));
        let provider = self.libraries.provider(LibraryName::Internal, namespace, name)?;
        let item = self.library_item(provider, namespace, name, false)?;
        let (Provider::File { file, .. }, Item::Structure(found)) = (provider, item) else {
            return None;
        };
        Some((file, found))
    }

    fn find_helpers(&mut self, structure: &str) -> Option<LibraryFile> {
        let (file, found) = self.internal_structure(structure)?;
        for (helper, _, name) in Helper::ALL.into_iter().filter(|helper| helper.1 == structure) {
            let value = found.value(&mut self.types, Symbol::new(name));
            if let Some(Target::Var(var)) = value.map(|value| value.target) {
                self.program.helpers.insert(helper, var);
            }
        }
        Some(file)
    }
}
