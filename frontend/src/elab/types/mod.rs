//! The types that inference works on.
//!
//! Every type has a *level*: a time on a clock that ticks at least at each `val` and each new type
//! constructor. A variable's level is when it was made, or that of the oldest variable whose type
//! holds it. A compound type's level is at least that of each part. This one number decides what is
//! generalised, keeps a type from escaping its scope, and lets every walk skip old types.
//!
//! A type scheme is a type whose quantified variables are [`Node::Generic`].

mod difference;
mod export;
mod flex;
mod generalise;
mod show;
mod tycon;
mod unify;

use std::cmp::Ordering;

use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub use self::flex::FlexFault;
use self::flex::{Flex, FlexId, Spine, SpineId};
pub use self::show::Printer;
pub use self::tycon::{Birthplace, Def, Equality, Generated, TyConInfo, class_of};
pub use self::unify::Clash;
use super::{FxIndexSet, limits};
use crate::symbol::Symbol;
use crate::typed::{Ty, TyCon};

pub type Level = u32;
pub type Tys = SmallVec<[Ty; 6]>;

/// The level of a type that holds a quantified variable.
pub const GENERIC: Level = Level::MAX;

/// A run of [`Types::parts`].
#[derive(Clone, Copy, Default)]
pub struct List {
    start: u32,
    len: u32,
}

impl List {
    pub fn len(self) -> usize {
        self.len as usize
    }
}

/// An interned set of record labels.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Labels(u32);
entity_impl!(Labels);

struct LabelSet {
    /// In the order of [`compare_labels`].
    names: FxIndexSet<Symbol>,
    is_tuple: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Head {
    Con(TyCon),
    Record(Labels),
    Func,
}

/// A set of the overloading classes of the Definition's appendix E.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub struct Class(u8);

impl Class {
    pub const INT: Class = Class(1);
    pub const WORD: Class = Class(2);
    pub const REAL: Class = Class(4);
    pub const CHAR: Class = Class(8);
    pub const STRING: Class = Class(16);
    pub const WORD_INT: Class = Class(1 | 2);
    pub const REAL_INT: Class = Class(1 | 4);
    pub const NUMBER: Class = Class(1 | 2 | 4);
    pub const ORDERED: Class = Class(31);

    fn meet(self, other: Class) -> Option<Class> {
        Some(Class(self.0 & other.0)).filter(|class| class.0 != 0)
    }

    fn without_reals(self) -> Option<Class> {
        self.meet(Class(!Class::REAL.0))
    }
}

/// What a type variable may stand for.
#[derive(Clone, Copy, Default)]
pub struct Bounds {
    pub equality: bool,
    /// The equality was asked for inside an `abstype`, whose types had it there. The Definition
    /// would let such a variable be one of those types.
    pub from_abstype: bool,
    pub class: Option<Class>,
    /// An overloaded use waits to learn this type, so it is not generalised.
    pub pinned: bool,
}

impl Bounds {
    pub fn of_class(class: Class) -> Bounds {
        Bounds { class: Some(class), pinned: true, ..Bounds::default() }
    }

    /// The bounds of the type variable that is written `name`.
    pub fn of_name(name: Symbol) -> Bounds {
        Bounds { equality: name.as_str().starts_with("''"), ..Bounds::default() }
    }
}

#[derive(Clone, Copy)]
pub enum Node {
    Var(Bounds),
    /// A record of which only some fields are known.
    Flex(FlexId),
    /// An explicit type variable, inside the declaration that binds it.
    Rigid(Symbol),
    Generic(Bounds),
    Link(Ty),
    App(Head, List),
    /// The type of something already reported. It agrees with every type.
    Error,
}

struct Slot {
    node: Node,
    level: Level,
    /// The last walk that came here.
    seen: u32,
    /// The last copy that came here, and what it made.
    copied: (u32, Ty),
}

/// The types that constants and overloaded operators have when nothing else decides.
#[derive(Clone, Copy)]
pub struct Defaults {
    pub int: TyCon,
    pub word: TyCon,
    pub real: TyCon,
}

pub struct Types {
    slots: PrimaryMap<Ty, Slot>,
    parts: Vec<Ty>,
    pub tycons: PrimaryMap<TyCon, TyConInfo>,
    label_sets: PrimaryMap<Labels, LabelSet>,
    label_ids: FxHashMap<Box<[Symbol]>, Labels>,
    tuple_labels: FxHashMap<usize, Labels>,
    flexes: PrimaryMap<FlexId, Flex>,
    spines: PrimaryMap<SpineId, Spine>,
    /// What each generalised flexible record added to its declaration's type variables.
    late_params: FxHashMap<Ty, Vec<Ty>>,
    /// Overloaded variables and flexible records that the current context must resolve.
    pub unresolved: Vec<Ty>,
    pub birthplace: Birthplace,
    pub defaults: Defaults,
    /// Reals admit equality, and default to single precision.
    pub manticore_reals: bool,
    /// Even. Type constructors are born at odd times.
    clock: Level,
    walk: u32,
    copy: u32,
    /// The work done by the current unification or copy.
    steps: usize,
    unified: FxHashSet<(Ty, Ty)>,
    /// A type passed [`limits::TYPE_SIZE`], and was cut short.
    pub overflowed: bool,
    pub error: Ty,
    pub unit: Ty,
    pub bool: Ty,
    pub exn: Ty,
    pub char: Ty,
    pub string: Ty,
}

impl Types {
    pub fn new(defaults: Defaults) -> Types {
        let error = Ty::new(0);
        let mut types = Types {
            slots: PrimaryMap::new(),
            parts: Vec::new(),
            tycons: PrimaryMap::new(),
            label_sets: PrimaryMap::new(),
            label_ids: FxHashMap::default(),
            tuple_labels: FxHashMap::default(),
            flexes: PrimaryMap::new(),
            spines: PrimaryMap::new(),
            late_params: FxHashMap::default(),
            unresolved: Vec::new(),
            birthplace: Birthplace::default(),
            defaults,
            manticore_reals: false,
            clock: 2,
            walk: 0,
            copy: 0,
            steps: 0,
            unified: FxHashSet::default(),
            overflowed: false,
            error,
            unit: error,
            bool: error,
            exn: error,
            char: error,
            string: error,
        };
        types.add(Node::Error, 0);
        types.add_builtin_tycons();
        types.unit = types.tuple(&[]);
        types.bool = types.con(TyCon::BOOL, &[]);
        types.exn = types.con(TyCon::EXN, &[]);
        types.char = types.con(TyCon::CHAR, &[]);
        types.string = types.con(TyCon::VECTOR, &[types.char]);
        types
    }

    pub fn count(&self) -> usize {
        self.slots.len()
    }

    /// Starts a scope. Whatever is made from now on has at least the level returned.
    pub fn tick(&mut self) -> Level {
        self.clock += 2;
        self.clock
    }

    fn add(&mut self, node: Node, level: Level) -> Ty {
        self.slots.push(Slot { node, level, seen: 0, copied: (0, self.error) })
    }

    pub fn fresh(&mut self) -> Ty {
        self.var(Bounds::default(), self.clock)
    }

    pub fn overloaded(&mut self, class: Class) -> Ty {
        self.var(Bounds::of_class(class), self.clock)
    }

    fn var(&mut self, bounds: Bounds, level: Level) -> Ty {
        let ty = self.add(Node::Var(bounds), level);
        if bounds.class.is_some() {
            self.unresolved.push(ty);
        }
        ty
    }

    pub fn rigid(&mut self, name: Symbol) -> Ty {
        self.add(Node::Rigid(name), self.clock)
    }

    pub fn generic(&mut self, bounds: Bounds) -> Ty {
        self.add(Node::Generic(bounds), GENERIC)
    }

    pub fn generics(&mut self, count: usize) -> Tys {
        (0..count).map(|_| self.generic(Bounds::default())).collect()
    }

    pub fn app(&mut self, head: Head, parts: &[Ty]) -> Ty {
        let start = self.parts.len() as u32;
        let mut level = self.head_level(head);
        for &part in parts {
            let part = self.find(part);
            level = level.max(self.slots[part].level);
            self.parts.push(part);
        }
        self.add(Node::App(head, List { start, len: parts.len() as u32 }), level)
    }

    fn head_level(&self, head: Head) -> Level {
        match head {
            Head::Con(tycon) => self.tycons[tycon].birth,
            Head::Record(_) | Head::Func => 0,
        }
    }

    pub fn con(&mut self, tycon: TyCon, args: &[Ty]) -> Ty {
        self.app(Head::Con(tycon), args)
    }

    pub fn func(&mut self, param: Ty, result: Ty) -> Ty {
        self.app(Head::Func, &[param, result])
    }

    pub fn tuple(&mut self, parts: &[Ty]) -> Ty {
        let labels = self.tuple_labels(parts.len());
        self.app(Head::Record(labels), parts)
    }

    /// The labels must be distinct.
    pub fn record(&mut self, mut fields: Vec<(Symbol, Ty)>) -> Ty {
        fields.sort_unstable_by(|a, b| compare_labels(a.0, b.0));
        let (names, parts): (Vec<_>, Tys) = fields.into_iter().unzip();
        let labels = self.intern_labels(&names);
        self.app(Head::Record(labels), &parts)
    }

    pub fn tuple_labels(&mut self, len: usize) -> Labels {
        if let Some(&labels) = self.tuple_labels.get(&len) {
            return labels;
        }
        let names: Vec<_> = (1..=len).map(|index| Symbol::new(&index.to_string())).collect();
        let labels = self.intern_labels(&names);
        self.tuple_labels.insert(len, labels);
        labels
    }

    fn intern_labels(&mut self, names: &[Symbol]) -> Labels {
        if let Some(&labels) = self.label_ids.get(names) {
            return labels;
        }
        let is_tuple = names.iter().zip(1..).all(|(name, n)| name.as_str().parse() == Ok(n));
        let set = LabelSet { names: names.iter().copied().collect(), is_tuple };
        let labels = self.label_sets.push(set);
        self.label_ids.insert(names.into(), labels);
        labels
    }

    pub fn labels(&self, labels: Labels) -> &FxIndexSet<Symbol> {
        &self.label_sets[labels].names
    }

    pub fn parts(&self, list: List) -> &[Ty] {
        &self.parts[list.start as usize..][..list.len()]
    }

    pub fn part(&self, list: List, index: usize) -> Ty {
        self.parts[list.start as usize + index]
    }

    fn list(&mut self, parts: &[Ty]) -> List {
        let start = self.parts.len() as u32;
        self.parts.extend_from_slice(parts);
        List { start, len: parts.len() as u32 }
    }

    /// Follows solved variables.
    #[inline]
    pub fn find(&mut self, mut ty: Ty) -> Ty {
        while let Node::Link(next) = self.slots[ty].node {
            // Halving the path keeps long chains of variables near-linear.
            if let link @ Node::Link(_) = self.slots[next].node {
                self.slots[ty].node = link;
            }
            ty = next;
        }
        ty
    }

    /// The outermost form of `ty`, through solved variables and abbreviations.
    pub fn view(&mut self, ty: Ty) -> Node {
        let ty = self.unabbreviated(ty);
        match self.slots[ty].node {
            Node::App(head, args) => Node::App(self.root_head(head), args),
            node => node,
        }
    }

    fn unabbreviated(&mut self, mut ty: Ty) -> Ty {
        self.steps = 0;
        loop {
            ty = self.find(ty);
            match self.expand(ty) {
                Some(expansion) => ty = expansion,
                None => return ty,
            }
        }
    }

    /// The parts of `ty`, if it is already known to have this head.
    pub fn parts_of(&mut self, ty: Ty, head: Head) -> Option<List> {
        match self.view(ty) {
            Node::App(found, parts) if found == head => Some(parts),
            _ => None,
        }
    }

    pub fn as_func(&mut self, ty: Ty) -> Option<(Ty, Ty)> {
        self.parts_of(ty, Head::Func).map(|parts| (self.part(parts, 0), self.part(parts, 1)))
    }

    pub fn as_tuple(&mut self, ty: Ty) -> Option<List> {
        match self.view(ty) {
            Node::App(Head::Record(labels), parts) if self.label_sets[labels].is_tuple => {
                Some(parts)
            }
            _ => None,
        }
    }

    /// The type of the field `label`, if `ty` is already known to be a record that has it.
    pub fn field(&mut self, ty: Ty, label: Symbol) -> Option<Ty> {
        match self.view(ty) {
            Node::App(Head::Record(labels), parts) => {
                self.labels(labels).get_index_of(&label).map(|index| self.part(parts, index))
            }
            Node::Flex(flex) => self.flexes[flex].fields.get(&label).copied(),
            _ => None,
        }
    }

    /// Starts a walk in which [`Self::visit`] holds once for each type.
    pub fn start_walk(&mut self) {
        self.walk += 1;
    }

    fn visit(&mut self, ty: Ty) -> bool {
        std::mem::replace(&mut self.slots[ty].seen, self.walk) != self.walk
    }

    /// Calls `each` on the parts of `ty` that have at least `level` and that this walk has not met.
    pub fn for_each_node(&mut self, ty: Ty, level: Level, each: &mut impl FnMut(&Types, Ty, Node)) {
        let mut stack = Tys::from_slice(&[ty]);
        while let Some(ty) = stack.pop() {
            let ty = self.find(ty);
            if self.slots[ty].level >= level && self.visit(ty) {
                let node = self.slots[ty].node;
                each(self, ty, node);
                match node {
                    Node::App(_, parts) => stack.extend_from_slice(self.parts(parts)),
                    Node::Flex(flex) => stack.extend(self.flexes[flex].fields.values().copied()),
                    _ => {}
                }
            }
        }
    }

    /// Counts a step of the current operation, and says whether it must give up.
    fn out_of_steps(&mut self) -> bool {
        self.steps += 1;
        self.overflowed |= self.steps > limits::TYPE_SIZE;
        self.overflowed
    }
}

/// Numeric labels come first, in the order of their values.
fn compare_labels(a: Symbol, b: Symbol) -> Ordering {
    let key = |label: Symbol| {
        let text = label.as_str();
        let numeric = text.starts_with(|c: char| c.is_ascii_digit());
        (if numeric { text.len() } else { usize::MAX }, text)
    };
    key(a).cmp(&key(b))
}
