//! Generalisation, and the copies that undo it: instantiation, substitution and realisation.

use super::flex::Flex;
use super::{Bounds, GENERIC, Head, Level, List, Node, Types, Tys};
use crate::elab::deep;
use crate::typed::{Ty, TyCon};

impl Types {
    /// Quantifies the variables of `tys` that have at least `level`, and gives them.
    pub fn generalise(&mut self, tys: impl Iterator<Item = Ty>, level: Level) -> Box<[Ty]> {
        let mut params = Vec::new();
        self.steps = 0;
        self.start_walk();
        for ty in tys {
            self.generalise_part(ty, level, &mut params);
        }
        params.into()
    }

    fn generalise_part(&mut self, ty: Ty, level: Level, params: &mut Vec<Ty>) -> Level {
        let ty = self.find(ty);
        let old = self.slots[ty].level;
        if old < level || !self.visit(ty) {
            return old;
        }
        let mut quantify = |types: &mut Types, bounds| {
            types.slots[ty].node = Node::Generic(bounds);
            params.push(ty);
            GENERIC
        };
        let new = match self.slots[ty].node {
            Node::Var(Bounds { pinned: true, .. }) | Node::Link(_) | Node::Error => old,
            Node::Var(bounds) | Node::Generic(bounds) => quantify(self, bounds),
            Node::Rigid(name) => quantify(self, Bounds::of_name(name)),
            Node::Flex(flex) => {
                // It stands for its unknown fields until `export` knows them.
                params.push(ty);
                for field in self.flex_fields(flex) {
                    deep(|| self.generalise_part(field, level, params));
                }
                GENERIC
            }
            Node::App(head, parts) => {
                let mut new = self.head_level(head);
                // A local abbreviation may hide the declaration's type variables.
                if new > level && self.drop_abbreviation(ty) {
                    self.slots[ty].seen = 0;
                    return deep(|| self.generalise_part(ty, level, params));
                }
                for index in 0..parts.len() {
                    let part = self.part(parts, index);
                    new = new.max(deep(|| self.generalise_part(part, level, params)));
                }
                new
            }
        };
        self.slots[ty].level = new;
        new
    }

    /// A part of `ty` that has at least `level` and that `wanted` accepts.
    pub fn find_node(&mut self, ty: Ty, level: Level, wanted: fn(Node) -> bool) -> Option<Ty> {
        let mut found = None;
        self.start_walk();
        self.for_each_node(ty, level, &mut |_, part, node| {
            found = found.or(wanted(node).then_some(part));
        });
        found
    }

    /// Lets the equality variables of `scheme` stand for the types of an `abstype` after its end.
    pub fn keep_abstype_equality(&mut self, scheme: Ty) {
        let mut found = Vec::new();
        self.start_walk();
        self.for_each_node(scheme, GENERIC, &mut |_, ty, node| {
            if let Node::Generic(bounds @ Bounds { equality: true, .. }) = node {
                found.push((ty, Bounds { from_abstype: true, ..bounds }));
            }
        });
        found.into_iter().for_each(|(ty, bounds)| self.slots[ty].node = Node::Generic(bounds));
    }

    pub fn instantiate(&mut self, scheme: Ty) -> Ty {
        self.instantiate_at(scheme, self.clock, false)
    }

    /// An instance whose variables are never generalised.
    pub fn instantiate_pinned(&mut self, scheme: Ty) -> Ty {
        self.instantiate_at(scheme, self.clock, true)
    }

    /// An instance whose variables may stand for the quantified variables of another scheme, which
    /// no older variable may. Unifying the two shows that this scheme is at least as general.
    pub fn instantiate_to_compare(&mut self, scheme: Ty) -> Ty {
        self.instantiate_at(scheme, GENERIC, false)
    }

    fn instantiate_at(&mut self, scheme: Ty, level: Level, pin: bool) -> Ty {
        self.steps = 0;
        self.copy += 1;
        self.copy_generic(scheme, level, pin)
    }

    pub(super) fn substitute(&mut self, body: Ty, params: List, args: List) -> Ty {
        self.copy += 1;
        for index in 0..params.len() {
            let (param, arg) = (self.part(params, index), self.part(args, index));
            self.slots[param].copied = (self.copy, arg);
        }
        self.copy_generic(body, self.clock, false)
    }

    fn copy_generic(&mut self, ty: Ty, level: Level, pin: bool) -> Ty {
        let ty = self.find(ty);
        let slot = &self.slots[ty];
        if slot.level != GENERIC {
            return ty;
        } else if slot.copied.0 == self.copy {
            return slot.copied.1;
        }
        let node = slot.node;
        if self.out_of_steps() {
            return self.error;
        }
        let copy = match node {
            Node::Generic(bounds) => {
                self.var(Bounds { pinned: bounds.pinned || pin, ..bounds }, level)
            }
            Node::App(head, parts) => deep(|| {
                let mut copies = Tys::from_slice(self.parts(parts));
                for part in &mut copies {
                    *part = self.copy_generic(*part, level, pin);
                }
                self.app(head, &copies)
            }),
            Node::Flex(flex) => {
                let mut fields = self.flexes[flex].fields.clone();
                for field in fields.values_mut() {
                    *field = deep(|| self.copy_generic(*field, level, pin));
                }
                self.add_flex(Flex { fields, ..self.flexes[flex] }, level)
            }
            _ => ty,
        };
        self.slots[ty].copied = (self.copy, copy);
        copy
    }

    /// `ty` with each type constructor replaced as `map` says. Unchanged parts are shared.
    pub fn realise(&mut self, ty: Ty, map: &mut dyn FnMut(&mut Types, TyCon) -> TyCon) -> Ty {
        self.copy += 1;
        self.realise_part(ty, self.copy, map)
    }

    fn realise_part(
        &mut self,
        ty: Ty,
        stamp: u32,
        map: &mut dyn FnMut(&mut Types, TyCon) -> TyCon,
    ) -> Ty {
        let ty = self.find(ty);
        let slot = &self.slots[ty];
        let Node::App(head, parts) = slot.node else { return ty };
        if slot.copied.0 == stamp {
            return slot.copied.1;
        }
        let new_head = match head {
            Head::Con(tycon) if self.tycons[tycon].place.formal => Head::Con(map(self, tycon)),
            _ => head,
        };
        let mut changed = new_head != head;
        let mut copies = Tys::from_slice(self.parts(parts));
        for part in &mut copies {
            let old = self.find(*part);
            *part = deep(|| self.realise_part(old, stamp, map));
            changed |= *part != old;
        }
        let copy = if changed { self.app(new_head, &copies) } else { ty };
        self.slots[ty].copied = (stamp, copy);
        copy
    }
}
