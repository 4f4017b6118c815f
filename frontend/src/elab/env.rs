//! What names stand for: the Definition's semantic objects.
//!
//! A [`Structure`] is a shared [`Layout`] and the type constructors to put in place of the layout's
//! own. So using a signature or applying a functor copies no value's type, and matching a structure
//! against the signature that it came from compares only type constructors.

use std::cell::OnceCell;
use std::rc::Rc;

use cranelift_entity::entity_impl;

use super::types::{Generated, Head, Node, Types};
use super::{FxIndexMap, FxIndexSet, deep};
use crate::ast::Namespace;
use crate::source::Span;
use crate::symbol::Symbol;
use crate::typed::{Con, Intrinsic, Ty, TyCon, Var};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FunctorId(u32);
entity_impl!(FunctorId);

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct OverloadId(u32);
entity_impl!(OverloadId);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Variable,
    Constructor,
    Exception,
}

/// What a value is in the typed program.
#[derive(Clone, Copy)]
pub enum Target {
    Var(Var),
    /// A variable of a `pval`, which each use waits for.
    Awaited(Var),
    Con(Con),
    Intrinsic(Intrinsic),
    Overload(OverloadId),
    /// Only specified, or in error. Code that uses it never runs.
    Specified,
}

#[derive(Clone, Copy)]
pub struct Value {
    pub scheme: Ty,
    pub status: Status,
    pub target: Target,
    pub span: Span,
}

#[derive(Clone)]
pub struct TypeEntry {
    pub tycon: TyCon,
    /// The names and schemes of a datatype's constructors.
    pub constructors: Option<Rc<[(Symbol, Ty)]>>,
    pub span: Span,
}

pub struct Signature {
    pub body: Rc<Structure>,
    /// Those of these that have no definition are the signature's flexible types.
    pub generated: Generated,
}

#[derive(Clone)]
pub enum Item {
    Value(Value),
    Type(TypeEntry),
    /// Shares the namespace of types, where its quote sets it apart.
    TyVar(Ty),
    Structure(Rc<Structure>),
    Signature(Rc<Signature>),
    Functor(FunctorId),
}

impl Item {
    pub fn namespace(&self) -> Namespace {
        match self {
            Item::Value(_) => Namespace::Value,
            Item::Type(_) | Item::TyVar(_) => Namespace::Type,
            Item::Structure(_) => Namespace::Structure,
            Item::Signature(_) => Namespace::Signature,
            Item::Functor(_) => Namespace::Functor,
        }
    }
}

/// The members of one `struct` or `sig`.
#[derive(Default)]
pub struct Layout {
    pub values: FxIndexMap<Symbol, Value>,
    pub types: FxIndexMap<Symbol, TypeEntry>,
    pub structures: FxIndexSet<Symbol>,
    /// A mistake hides some members, so a missing one is not reported.
    pub incomplete: bool,
    params: OnceCell<FxIndexSet<TyCon>>,
}

impl Layout {
    /// The formal type constructors that the values and types mention.
    pub fn params(&self, types: &mut Types) -> &FxIndexSet<TyCon> {
        self.params.get_or_init(|| {
            let own = self.types.values().map(|entry| entry.tycon);
            let mut params: FxIndexSet<_> =
                own.filter(|&tycon| types.tycons[tycon].place.formal).collect();
            let constructors = self.types.values().flat_map(|entry| entry.constructors.as_deref());
            let schemes = constructors.flatten().map(|&(_, scheme)| scheme);
            types.start_walk();
            for scheme in self.values.values().map(|value| value.scheme).chain(schemes) {
                types.for_each_node(scheme, 0, &mut |types, _, node| {
                    if let Node::App(Head::Con(tycon), _) = node
                        && types.tycons[tycon].place.formal
                    {
                        params.insert(tycon);
                    }
                });
            }
            params
        })
    }
}

#[derive(Clone, Default)]
pub struct Structure {
    pub layout: Rc<Layout>,
    /// What replaces each of the layout's parameters, if anything does.
    pub args: Option<Box<[TyCon]>>,
    /// One for each of the layout's structures.
    pub children: Box<[Rc<Structure>]>,
    /// What replaces the target of each of the layout's values, if anything does.
    pub targets: Option<Rc<[Target]>>,
}

impl Drop for Structure {
    fn drop(&mut self) {
        if !self.children.is_empty() {
            deep(|| drop(std::mem::take(&mut self.children)));
        }
    }
}

impl Structure {
    /// Later members replace earlier ones of the same name.
    pub fn new(members: impl Iterator<Item = (Symbol, Item)>, incomplete: bool) -> Rc<Structure> {
        let mut layout = Layout { incomplete, ..Layout::default() };
        let mut children = FxIndexMap::default();
        for (name, item) in members {
            match item {
                Item::Value(value) => drop(layout.values.insert(name, value)),
                Item::Type(entry) => drop(layout.types.insert(name, entry)),
                Item::Structure(child) => drop(children.insert(name, child)),
                _ => unreachable!("the parser keeps signatures and functors out of structures"),
            }
        }
        layout.structures = children.keys().copied().collect();
        let children = children.into_values().collect();
        Rc::new(Structure { layout: Rc::new(layout), args: None, children, targets: None })
    }

    /// Stands for a structure that is in error.
    pub fn unknown() -> Rc<Structure> {
        Structure::new(std::iter::empty(), true)
    }

    pub fn child(&self, name: Symbol) -> Option<&Rc<Structure>> {
        self.layout.structures.get_index_of(&name).map(|index| &self.children[index])
    }

    pub fn named_children(&self) -> impl Iterator<Item = (Symbol, &Rc<Structure>)> {
        self.layout.structures.iter().copied().zip(&self.children)
    }

    /// What a type constructor of the layout is in this structure.
    pub fn tycon(&self, tycon: TyCon) -> TyCon {
        let replace = |args: &[TyCon]| Some(args[self.layout.params.get()?.get_index_of(&tycon)?]);
        self.args.as_deref().and_then(replace).unwrap_or(tycon)
    }

    pub fn tycon_named(&self, name: Symbol) -> Option<TyCon> {
        self.layout.types.get(&name).map(|entry| self.tycon(entry.tycon))
    }

    /// What a type of the layout is in this structure.
    fn ty(&self, types: &mut Types, ty: Ty) -> Ty {
        match self.args {
            Some(_) => types.realise(ty, &mut |_, tycon| self.tycon(tycon)),
            None => ty,
        }
    }

    pub fn target(&self, index: usize) -> Target {
        self.targets.as_ref().map_or(self.layout.values[index].target, |targets| targets[index])
    }

    pub fn value_at(&self, types: &mut Types, index: usize) -> Value {
        let value = self.layout.values[index];
        Value { scheme: self.ty(types, value.scheme), target: self.target(index), ..value }
    }

    pub fn value(&self, types: &mut Types, name: Symbol) -> Option<Value> {
        self.layout.values.get_index_of(&name).map(|index| self.value_at(types, index))
    }

    /// What a type entry of the layout is in this structure.
    pub fn type_entry(&self, types: &mut Types, entry: &TypeEntry) -> TypeEntry {
        if self.args.is_none() {
            return entry.clone();
        }
        let constructors = (entry.constructors.as_ref())
            .map(|all| all.iter().map(|&(name, ty)| (name, self.ty(types, ty))).collect());
        TypeEntry { tycon: self.tycon(entry.tycon), constructors, span: entry.span }
    }

    pub fn members(&self, types: &mut Types) -> Vec<(Symbol, Item)> {
        let mut members: Vec<_> =
            self.named_children().map(|(name, it)| (name, Item::Structure(it.clone()))).collect();
        for (&name, entry) in &self.layout.types {
            members.push((name, Item::Type(self.type_entry(types, entry))));
        }
        for (index, &name) in self.layout.values.keys().enumerate() {
            members.push((name, Item::Value(self.value_at(types, index))));
        }
        members
    }

    pub fn names(&self, namespace: Namespace) -> Vec<&'static str> {
        match namespace {
            Namespace::Value => self.layout.values.keys().map(|name| name.as_str()).collect(),
            Namespace::Type => self.layout.types.keys().map(|name| name.as_str()).collect(),
            _ => self.layout.structures.iter().map(|name| name.as_str()).collect(),
        }
    }
}
