//! Type constructors. Abbreviations are among them, so a realisation maps one to another.

use std::rc::Rc;

use cranelift_entity::EntityRef;

use super::{Class, GENERIC, Head, Level, List, Node, Types, Tys};
use crate::elab::FxIndexMap;
use crate::source::Span;
use crate::symbol::Symbol;
use crate::typed::{self, Con, Ty, TyCon, TyConDef};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Equality {
    Never,
    /// When its arguments admit equality.
    WithArguments,
    Always,
}

#[derive(Clone, Copy)]
pub enum Def {
    /// Equal only to itself.
    Own,
    Same(TyCon),
    /// An `irregular` one drops a parameter or is just a parameter, so its arguments say nothing
    /// about it until it is expanded.
    Alias {
        params: List,
        body: Ty,
        irregular: bool,
    },
}

/// Where a type constructor is made.
#[derive(Clone, Copy, Default)]
pub struct Birthplace {
    /// 0 for the program, and a number of its own for each library file. A library file is loaded
    /// in the middle of other work, which must not take its types for its own.
    pub unit: u32,
    /// In a signature, or in a functor that is checked against its formal parameter. Only such
    /// types are ever realised.
    pub formal: bool,
    pub in_expression: bool,
    /// The enclosing structure.
    pub path: Option<Symbol>,
}

/// The type constructors that one signature or functor makes.
#[derive(Clone, Copy)]
pub struct Generated {
    unit: u32,
    first: TyCon,
}

#[derive(Clone)]
pub struct TyConInfo {
    pub name: Symbol,
    pub span: Span,
    pub arity: u32,
    pub equality: Equality,
    pub def: Def,
    pub place: Birthplace,
    /// What this is an instance of. Its name continues `place.path`.
    pub origin: Option<TyCon>,
    /// What an opaque type really is.
    pub hidden: Option<TyCon>,
    /// It hides a type that a library had made opaque, which `hidden` looks past.
    pub hides_library_type: bool,
    /// It admitted equality until the end of its `abstype`.
    pub had_equality: bool,
    pub constructors: Option<Rc<FxIndexMap<Symbol, Con>>>,
    pub(super) birth: Level,
}

impl Types {
    pub(super) fn add_builtin_tycons(&mut self) {
        for data in typed::Program::default().tycons.values() {
            let (arity, equality) = match data.def {
                TyConDef::List | TyConDef::Vector => (1, Equality::WithArguments),
                TyConDef::Ref | TyConDef::Array => (1, Equality::Always),
                TyConDef::Cont => (1, Equality::Never),
                TyConDef::Real(_) | TyConDef::Exn | TyConDef::Opaque => (0, Equality::Never),
                _ => (0, Equality::WithArguments),
            };
            let tycon = self.new_tycon(data.name, Span::NONE, arity, equality);
            self.tycons[tycon].birth = 1;
        }
    }

    fn birth(&mut self) -> Level {
        // A library's types are older than the program, whenever they are loaded.
        if self.birthplace.unit != 0 && !self.birthplace.in_expression {
            1
        } else {
            self.tick() - 1
        }
    }

    pub fn new_tycon(&mut self, name: Symbol, span: Span, arity: usize, eq: Equality) -> TyCon {
        let birth = self.birth();
        self.tycons.push(TyConInfo {
            name,
            span,
            arity: arity as u32,
            equality: eq,
            def: Def::Own,
            place: self.birthplace,
            origin: None,
            hidden: None,
            hides_library_type: false,
            had_equality: false,
            constructors: None,
            birth,
        })
    }

    /// A new type constructor like `origin`.
    pub fn instance_of(&mut self, origin: TyCon, def: Def) -> TyCon {
        let (birth, place) = (self.birth(), self.birthplace);
        let like = self.tycons[origin].clone();
        self.tycons.push(TyConInfo { def, place, origin: Some(origin), birth, ..like })
    }

    pub fn new_alias(&mut self, name: Symbol, span: Span, params: &[Ty], body: Ty) -> TyCon {
        let tycon = self.new_tycon(name, span, params.len(), Equality::Never);
        self.tycons[tycon].def = self.definition(params, body);
        tycon
    }

    /// The definition of the type function from `params` to `body`.
    pub fn definition(&mut self, params: &[Ty], body: Ty) -> Def {
        self.steps = 0;
        let body = self.regular(body);
        let node = self.slots[body].node;
        if let Node::App(Head::Con(tycon), args) = node
            && self.parts(args) == params
        {
            return Def::Same(self.root(tycon));
        }
        let mut used = 0;
        let mut irregular = !matches!(node, Node::App(..));
        self.start_walk();
        self.for_each_node(body, GENERIC, &mut |types, _, node| match node {
            Node::Generic(_) => used += 1,
            Node::App(head, _) => irregular |= types.is_irregular(head),
            _ => {}
        });
        Def::Alias { params: self.list(params), body, irregular: irregular || used < params.len() }
    }

    /// Gives a flexible type of `signature` its definition.
    pub fn define(&mut self, flexible: TyCon, def: Def, signature: Generated) {
        self.tycons[flexible].def = def;
        if self.is_irregular(Head::Con(flexible)) {
            // The abbreviations that mention it may now be irregular too.
            for tycon in (signature.first.index()..self.tycons.len()).map(TyCon::new) {
                if let Def::Alias { params, body, irregular: false } = self.tycons[tycon].def {
                    let params = Tys::from_slice(self.parts(params));
                    self.tycons[tycon].def = self.definition(&params, body);
                }
            }
        }
    }

    pub fn root(&self, mut tycon: TyCon) -> TyCon {
        while let Def::Same(next) = self.tycons[tycon].def {
            tycon = next;
        }
        tycon
    }

    /// Like [`Self::root`], but also sees through an abbreviation that has become just another name
    /// since it was made, or is so only when fully expanded.
    pub fn reduced(&mut self, tycon: TyCon) -> TyCon {
        let root = self.root(tycon);
        let Def::Alias { params, body, .. } = self.tycons[root].def else { return root };
        match self.view(body) {
            Node::App(Head::Con(name), args)
                if args.len == params.len
                    && (0..args.len())
                        .all(|i| self.regular(self.part(args, i)) == self.part(params, i)) =>
            {
                name
            }
            _ => root,
        }
    }

    pub(super) fn root_head(&self, head: Head) -> Head {
        match head {
            Head::Con(tycon) => Head::Con(self.root(tycon)),
            _ => head,
        }
    }

    pub(super) fn is_irregular(&self, head: Head) -> bool {
        let Head::Con(tycon) = self.root_head(head) else { return false };
        matches!(self.tycons[tycon].def, Def::Alias { irregular: true, .. })
    }

    /// Expands `ty` until it does not start with an irregular abbreviation.
    pub(super) fn regular(&mut self, mut ty: Ty) -> Ty {
        loop {
            ty = self.find(ty);
            match self.slots[ty].node {
                Node::App(head, _) if self.is_irregular(head) => {
                    ty = self.expand(ty).expect("an abbreviation expands");
                }
                _ => return ty,
            }
        }
    }

    /// What `ty` stands for, if it starts with an abbreviation.
    pub(super) fn expand(&mut self, ty: Ty) -> Option<Ty> {
        let Node::App(Head::Con(tycon), args) = self.slots[ty].node else { return None };
        let Def::Alias { params, body, .. } = self.tycons[self.root(tycon)].def else {
            return None;
        };
        Some(if params.len == 0 { body } else { self.substitute(body, params, args) })
    }

    /// Makes `ty` itself stop mentioning the abbreviation that it starts with, if there is one.
    pub(super) fn drop_abbreviation(&mut self, ty: Ty) -> bool {
        let Node::App(head, args) = self.slots[ty].node else { return false };
        let root = self.root_head(head);
        self.slots[ty].node = match self.expand(ty) {
            Some(expansion) => Node::Link(expansion),
            None if root != head => Node::App(root, args),
            None => return false,
        };
        true
    }

    /// The outermost form of `ty` as the running program has it, through opaque types too.
    pub fn representation(&mut self, mut ty: Ty) -> Node {
        loop {
            match self.view(ty) {
                Node::App(Head::Con(tycon), args) if self.tycons[tycon].hidden.is_some() => {
                    let args = Tys::from_slice(self.parts(args));
                    ty = self.con(self.real_tycon(tycon), &args);
                }
                node => return node,
            }
        }
    }

    /// Whether `ty` is, or hides, a type that a library has made opaque.
    pub fn is_opaque_in_library(&mut self, mut ty: Ty) -> bool {
        while let Node::App(Head::Con(tycon), args) = self.view(ty)
            && self.tycons[tycon].hidden.is_some()
        {
            if self.keeps_library_secret(tycon) {
                return true;
            }
            let args = Tys::from_slice(self.parts(args));
            ty = self.con(self.real_tycon(tycon), &args);
        }
        false
    }

    pub fn keeps_library_secret(&self, tycon: TyCon) -> bool {
        let info = &self.tycons[self.root(tycon)];
        info.hides_library_type || info.hidden.is_some() && info.place.unit != 0
    }

    pub fn real_tycon(&self, tycon: TyCon) -> TyCon {
        let root = self.root(tycon);
        self.tycons[root].hidden.unwrap_or(root)
    }

    /// Names the type constructors that are made from now on.
    pub fn start_generating(&self) -> Generated {
        Generated { unit: self.birthplace.unit, first: self.tycons.next_key() }
    }

    pub fn is_generated(&self, tycon: TyCon, by: Generated) -> bool {
        tycon >= by.first && self.tycons[tycon].place.unit == by.unit
    }

    /// Whether `root` is a type that the signature leaves open.
    pub fn is_flexible(&self, root: TyCon, signature: Generated) -> bool {
        self.is_generated(root, signature) && matches!(self.tycons[root].def, Def::Own)
    }

    /// Whether two type constructors are the same type function.
    pub fn same_tycon(&mut self, a: TyCon, b: TyCon) -> bool {
        let (a, b) = (self.root(a), self.root(b));
        a == b
            || self.tycons[a].arity == self.tycons[b].arity && {
                let args = self.generics(self.tycons[a].arity as usize);
                let (a, b) = (self.con(a, &args), self.con(b, &args));
                self.unify(a, b).is_ok()
            }
    }

    /// `tycon` applied to `args`, with its own name replaced by its definition.
    pub fn meaning(&mut self, tycon: TyCon, args: &[Ty]) -> Ty {
        let ty = self.con(self.root(tycon), args);
        self.expand(ty).unwrap_or(ty)
    }

    pub fn tycon_admits_equality(&mut self, tycon: TyCon) -> bool {
        let root = self.root(tycon);
        match self.tycons[root].def {
            Def::Alias { body, .. } => self.admits_equality(body),
            _ => self.tycons[root].equality != Equality::Never,
        }
    }
}

/// The overloading class of a built-in type constructor, and its width if it is fixed.
pub fn class_of(tycon: TyCon) -> Option<(Class, Option<usize>)> {
    let width_from = |first: TyCon| {
        tycon.index().checked_sub(first.index()).filter(|&n| n < 64).map(|below| below + 1)
    };
    match tycon {
        TyCon::INT_INF => Some((Class::INT, None)),
        TyCon::CHAR => Some((Class::CHAR, Some(8))),
        TyCon::WIDE_CHAR => Some((Class::CHAR, Some(32))),
        TyCon::REAL32 => Some((Class::REAL, Some(32))),
        TyCon::REAL64 => Some((Class::REAL, Some(64))),
        _ => (width_from(TyCon::int(1)).map(|width| (Class::INT, Some(width))))
            .or(width_from(TyCon::word(1)).map(|width| (Class::WORD, Some(width)))),
    }
}
