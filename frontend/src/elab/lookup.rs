//! Finds what an identifier means, and says what was probably meant when it means nothing.

use std::rc::Rc;

use super::Elaborator;
use super::env::{Item, Status, Structure, Target, TypeEntry, Value};
use super::scope::{Binding, Mark};
use crate::ast::{Ident, LongId, Namespace};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::symbol::Symbol;
use crate::typed::TyCon;

/// Looking for near names takes a pass over the scope, so only the first errors get one.
const ERRORS_WITH_SUGGESTIONS: usize = 100;

impl Elaborator<'_> {
    pub(super) fn find(&mut self, namespace: Namespace, name: Symbol) -> Option<Item> {
        self.find_if(namespace, name, false)
    }

    /// The constructor or exception that `name` is, if it is one.
    pub(super) fn find_constructor(&mut self, name: Symbol) -> Option<Value> {
        match self.find_if(Namespace::Value, name, true)? {
            Item::Value(value) if value.status != Status::Variable => Some(value),
            _ => None,
        }
    }

    /// With `constructor`, a library's variable is not worth loading and gives `None`.
    fn find_if(&mut self, namespace: Namespace, name: Symbol, constructor: bool) -> Option<Item> {
        let position = self.scope.position(namespace, name);
        let provider = self.scope.wholesale_above(position).find_map(|(at, library)| {
            Some((at, self.libraries.provider(library?, namespace, name)?))
        });
        let (position, item) = match provider {
            Some((at, provider)) => {
                (at, self.library_item(provider, namespace, name, constructor)?)
            }
            None => (position, self.scope.item(position)?.clone()),
        };
        self.capture(position, name, &item);
        Some(item)
    }

    /// Notes a name that the functor being checked takes from its surroundings.
    fn capture(&mut self, position: Mark, name: Symbol, item: &Item) {
        if let Some(closure) = &mut self.closure
            && position <= closure.outside
        {
            closure.items.entry((item.namespace(), name)).or_insert_with(|| item.clone());
        }
    }

    /// Reports a name that is not bound.
    pub(super) fn lookup(&mut self, namespace: Namespace, id: Ident) -> Option<Item> {
        let item = self.find(namespace, id.name).or_else(|| self.implicit_item(namespace, id.name));
        if item.is_none() && self.scope.wholesale_above(0).all(|(_, library)| library.is_some()) {
            self.report_unbound(namespace, id);
        }
        item
    }

    /// The structure that `path` names, which is not empty.
    fn lookup_path(&mut self, path: &[Symbol], span: Span) -> Option<Rc<Structure>> {
        let first = Ident { name: path[0], span };
        let Item::Structure(root) = self.lookup(Namespace::Structure, first)? else { return None };
        let mut structure = &root;
        for (depth, &name) in path.iter().enumerate().skip(1) {
            let Some(child) = structure.child(name) else {
                self.report_no_member(structure, &path[..depth], Namespace::Structure, name, span);
                return None;
            };
            structure = child;
        }
        Some(structure.clone())
    }

    fn lookup_long<T>(
        &mut self,
        namespace: Namespace,
        id: &LongId,
        short: impl FnOnce(Item) -> Option<T>,
        member: impl FnOnce(&mut Self, &Structure) -> Option<T>,
    ) -> Option<T> {
        if let Some(ident) = id.as_short() {
            return self.lookup(namespace, ident).and_then(short);
        }
        let structure = self.lookup_path(&id.path, id.span)?;
        let found = member(self, &structure);
        if found.is_none() {
            self.report_no_member(&structure, &id.path, namespace, id.name, id.span);
        }
        found
    }

    pub(super) fn lookup_structure(&mut self, id: &LongId) -> Rc<Structure> {
        let short = |item| if let Item::Structure(found) = item { Some(found) } else { None };
        self.lookup_long(Namespace::Structure, id, short, |_, parent| {
            parent.child(id.name).cloned()
        })
        .unwrap_or_else(Structure::unknown)
    }

    pub(super) fn lookup_value(&mut self, id: &LongId) -> Option<Value> {
        let short = |item| if let Item::Value(value) = item { Some(value) } else { None };
        let value = self.lookup_long(Namespace::Value, id, short, |this, parent| {
            parent.value(&mut this.types, id.name)
        })?;
        self.mark_used(value.target);
        Some(value)
    }

    pub(super) fn mark_used(&mut self, target: Target) {
        if let Target::Var(var) | Target::Awaited(var) = target
            && !self.unused.is_empty()
        {
            self.unused.remove(&var);
        }
    }

    pub(super) fn lookup_tycon(&mut self, id: &LongId) -> Option<TyCon> {
        let short = |item| if let Item::Type(entry) = item { Some(entry.tycon) } else { None };
        self.lookup_long(Namespace::Type, id, short, |_, parent| parent.tycon_named(id.name))
    }

    pub(super) fn lookup_type(&mut self, id: &LongId) -> Option<TypeEntry> {
        let short = |item| if let Item::Type(entry) = item { Some(entry) } else { None };
        self.lookup_long(Namespace::Type, id, short, |this, parent| {
            Some(parent.type_entry(&mut this.types, parent.layout.types.get(&id.name)?))
        })
    }

    fn report_unbound(&mut self, namespace: Namespace, id: Ident) {
        let (code, noun) = describe(namespace);
        let mut diagnostic = Diagnostic::error(code, format!("unknown {noun} `{}`", id.name))
            .primary(id.span, "not found in this scope");
        if self.errors < ERRORS_WITH_SUGGESTIONS {
            diagnostic = diagnostic.maybe_help(self.suggest(namespace, id.name));
        }
        self.report(diagnostic);
    }

    fn suggest(&self, namespace: Namespace, name: Symbol) -> Option<String> {
        let foreign = match (namespace, name.as_str()) {
            (Namespace::Value, "==") => Some("="),
            (Namespace::Value, "!=" | "/=") => Some("<>"),
            (Namespace::Value, "&&") => Some("andalso"),
            (Namespace::Value, "||") => Some("orelse"),
            (Namespace::Value, "%") => Some("mod"),
            (Namespace::Value, "++") => Some("@"),
            (Namespace::Type, "float" | "double") => Some("real"),
            (Namespace::Type, "boolean") => Some("bool"),
            (Namespace::Type, "integer") => Some("int"),
            _ => None,
        };
        if let Some(ours) = foreign {
            return Some(format!("Standard ML writes this as `{ours}`"));
        } else if matches!(name.as_str(), "pval" | "pcase" | "|?|") {
            return Some("parallel syntax is only for files whose names end in `.pml`".into());
        } else if name.as_str() == "spawn" {
            return Some("use `CML.spawn`; `spawn e` is only for `.pml` files".into());
        } else if namespace == Namespace::Value && self.defining.contains(&name) {
            return Some("a `val` cannot refer to itself: use `fun` or `val rec`".into());
        }
        let modules = [Namespace::Structure, Namespace::Signature, Namespace::Functor];
        if modules.contains(&namespace)
            && let Some(&other) = modules.iter().find(|&&other| self.is_bound(other, name))
        {
            return Some(format!("`{name}` is a {}", describe(other).1));
        }
        if let Some(path) = self.libraries.index.provider(namespace, name)
            && !self.context.in_library
        {
            return Some(format!("to use it, add `$(SML_LIB)/{path}` to the `.mlb` file"));
        }
        let mut names = Vec::new();
        for binding in self.scope.visible().rev() {
            match binding {
                Binding::Name(name, item) if item.namespace() == namespace => {
                    names.push(name.as_str());
                }
                Binding::Library(library) => {
                    names.extend(self.libraries.names(*library, namespace))
                }
                _ => {}
            }
        }
        did_you_mean(name, names)
    }

    fn is_bound(&self, namespace: Namespace, name: Symbol) -> bool {
        let mut libraries = self.scope.wholesale_above(0).filter_map(|(_, library)| library);
        self.scope.position(namespace, name) != 0
            || libraries.any(|library| self.libraries.provider(library, namespace, name).is_some())
    }

    pub(super) fn report_no_member(
        &mut self,
        structure: &Structure,
        path: &[Symbol],
        namespace: Namespace,
        name: Symbol,
        span: Span,
    ) {
        if !structure.layout.incomplete {
            let (code, noun) = describe(namespace);
            let owner = match path {
                [] => "the signature".into(),
                _ => format!("`{}`", dotted(path)),
            };
            self.report(
                Diagnostic::error(code, format!("{owner} has no {noun} `{name}`"))
                    .primary(span, format!("not found in {owner}"))
                    .maybe_help(did_you_mean(name, structure.names(namespace))),
            );
        }
    }
}

pub fn dotted(path: &[Symbol]) -> String {
    path.iter().map(|name| name.as_str()).collect::<Vec<_>>().join(".")
}

/// The code for an unbound name of this class, and what the class is called.
pub fn describe(namespace: Namespace) -> (Code, &'static str) {
    match namespace {
        Namespace::Value => (Code("unbound-value"), "value"),
        Namespace::Type => (Code("unbound-type"), "type"),
        Namespace::Structure => (Code("unbound-structure"), "structure"),
        Namespace::Signature => (Code("unbound-signature"), "signature"),
        Namespace::Functor => (Code("unbound-functor"), "functor"),
    }
}

/// Suggests the first of the `candidates` that are nearest to `name`, if any is near.
pub fn did_you_mean<'n>(
    name: Symbol,
    candidates: impl IntoIterator<Item = &'n str>,
) -> Option<String> {
    let wanted = name.as_str().to_lowercase();
    let tolerance = (wanted.len() / 3).min(3);
    let near = candidates
        .into_iter()
        .filter(|other| *other != name.as_str() && other.len().abs_diff(wanted.len()) <= tolerance);
    near.map(|other| (strsim::osa_distance(&wanted, &other.to_lowercase()), other))
        .filter(|&(distance, _)| distance <= tolerance)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, other)| format!("did you mean `{other}`?"))
}
