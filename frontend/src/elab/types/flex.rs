//! Flexible records, and the resolution of overloading.
//!
//! A function over `{a, ...}` may be generalised before the labels are known. Each use then gets
//! its own field types, but all share a *spine*, which holds the set of labels that they must have.

use cranelift_entity::entity_impl;

use super::{Bounds, Clash, Class, GENERIC, Head, Labels, Level, List, Node, Types, Tys};
use crate::elab::{FxIndexMap, deep};
use crate::source::Span;
use crate::symbol::Symbol;
use crate::typed::{Ty, TyCon};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FlexId(u32);
entity_impl!(FlexId);

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SpineId(u32);
entity_impl!(SpineId);

pub struct Flex {
    /// None has a higher level than the record.
    pub fields: FxIndexMap<Symbol, Ty>,
    pub equality: bool,
    pub spine: SpineId,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum Spine {
    Unknown,
    Known(Labels),
    Same(SpineId),
    /// Never became known, and has been reported.
    Failed,
}

/// A flexible record that cannot be resolved.
pub struct FlexFault {
    pub ty: Ty,
    pub span: Span,
    /// A field that it has and that its other uses lack. Otherwise its labels are unknown.
    pub surplus: Option<Symbol>,
}

impl Types {
    pub fn flex(&mut self, fields: FxIndexMap<Symbol, Ty>, span: Span) -> Ty {
        let spine = self.spines.push(Spine::Unknown);
        self.add_flex(Flex { fields, equality: false, spine, span }, self.clock)
    }

    pub(super) fn add_flex(&mut self, flex: Flex, level: Level) -> Ty {
        let flex = self.flexes.push(flex);
        let ty = self.add(Node::Flex(flex), level);
        self.unresolved.push(ty);
        ty
    }

    pub(super) fn flex_fields(&self, flex: FlexId) -> Tys {
        self.flexes[flex].fields.values().copied().collect()
    }

    fn spine(&mut self, flex: FlexId) -> SpineId {
        let mut spine = self.flexes[flex].spine;
        while let Spine::Same(next) = self.spines[spine] {
            if let same @ Spine::Same(_) = self.spines[next] {
                self.spines[spine] = same;
            }
            spine = next;
        }
        spine
    }

    pub(super) fn merge_flexes(&mut self, a: (Ty, FlexId), b: (Ty, FlexId)) -> Result<(), Clash> {
        // The smaller goes into the larger, so that n selections from one record take linear time.
        if self.flexes[a.1].fields.len() > self.flexes[b.1].fields.len() {
            return self.merge_flexes(b, a).map_err(Clash::flipped);
        }
        let ((small_ty, small), (large_ty, large)) = (a, b);
        let (from, to) = (self.spine(small), self.spine(large));
        match (self.spines[from], self.spines[to]) {
            (Spine::Known(x), Spine::Known(y)) if x != y => return Err(Clash::OtherLabels),
            _ if from == to => {}
            (Spine::Known(_), _) => self.spines[to] = Spine::Same(from),
            _ => self.spines[from] = Spine::Same(to),
        }
        self.lower(large_ty, small_ty, self.slots[small_ty].level)?;
        self.lower(small_ty, large_ty, self.slots[large_ty].level)?;
        if self.flexes[small].equality != self.flexes[large].equality {
            self.require_equality(small_ty)?;
            self.require_equality(large_ty)?;
        }
        self.slots[small_ty].node = Node::Link(large_ty);
        for (label, ty) in std::mem::take(&mut self.flexes[small].fields) {
            let other = *self.flexes[large].fields.entry(label).or_insert(ty);
            deep(|| self.unify_parts(ty, other))?;
        }
        Ok(())
    }

    /// Unifies a flexible record with `record`, which has `labels` and `parts`.
    pub(super) fn close_flex(
        &mut self,
        (ty, flex): (Ty, FlexId),
        record: Ty,
        labels: Labels,
        parts: List,
    ) -> Result<(), Clash> {
        let spine = self.spine(flex);
        if matches!(self.spines[spine], Spine::Known(known) if known != labels) {
            return Err(Clash::OtherLabels);
        }
        self.lower(record, ty, self.slots[ty].level)?;
        for index in 0..self.flexes[flex].fields.len() {
            let (&label, &field) = self.flexes[flex].fields.get_index(index).expect("in range");
            let place = self.labels(labels).get_index_of(&label);
            let other = self.part(parts, place.ok_or(Clash::NoField(record, label))?);
            deep(|| self.unify_parts(field, other))?;
        }
        if self.flexes[flex].equality {
            self.require_equality(record)?;
        }
        self.spines[spine] = Spine::Known(labels);
        self.slots[ty].node = Node::Link(record);
        Ok(())
    }

    /// Gives defaults to the overloaded variables, and all their fields to the flexible records,
    /// that [`Types::unresolved`] holds from `start` on.
    pub fn resolve(&mut self, start: usize) -> Vec<FlexFault> {
        let mut faults = Vec::new();
        for ty in self.unresolved.split_off(start) {
            let ty = self.find(ty);
            match self.slots[ty].node {
                Node::Var(Bounds { class: Some(class), .. }) => {
                    self.slots[ty].node = Node::Link(self.default_of(class));
                }
                Node::Flex(flex) => faults.extend(self.complete_flex(ty, flex)),
                _ => {}
            }
        }
        faults
    }

    pub(super) fn default_of(&mut self, class: Class) -> Ty {
        let has = |member| class.meet(member).is_some();
        match () {
            _ if has(Class::INT) => self.con(self.defaults.int, &[]),
            _ if has(Class::REAL) && self.manticore_reals => self.con(TyCon::REAL32, &[]),
            _ if has(Class::REAL) => self.con(self.defaults.real, &[]),
            _ if has(Class::WORD) => self.con(self.defaults.word, &[]),
            _ if has(Class::STRING) => self.string,
            _ => self.char,
        }
    }

    fn complete_flex(&mut self, ty: Ty, flex: FlexId) -> Option<FlexFault> {
        let spine = self.spine(flex);
        let Flex { ref fields, equality, span, .. } = self.flexes[flex];
        let labels = match self.spines[spine] {
            Spine::Known(labels) => labels,
            Spine::Failed => return None,
            _ => {
                self.spines[spine] = Spine::Failed;
                return Some(FlexFault { ty, span, surplus: None });
            }
        };
        let names = self.labels(labels);
        if let Some(&label) = fields.keys().find(|label| !names.contains(*label)) {
            self.spines[spine] = Spine::Failed;
            return Some(FlexFault { ty, span, surplus: Some(label) });
        }
        let known: Vec<_> = names.iter().map(|label| fields.get(label).copied()).collect();
        let (level, bounds) = (self.slots[ty].level, Bounds { equality, ..Bounds::default() });
        let node = if level == GENERIC { Node::Generic(bounds) } else { Node::Var(bounds) };
        let mut added = Vec::new();
        let mut add = || *added.push_mut(self.add(node, level));
        let parts: Tys = known.into_iter().map(|field| field.unwrap_or_else(&mut add)).collect();
        self.slots[ty].node = Node::App(Head::Record(labels), self.list(&parts));
        if level == GENERIC {
            self.late_params.insert(ty, added);
        }
        None
    }
}
