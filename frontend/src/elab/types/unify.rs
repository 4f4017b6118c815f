//! Unification, with its checks of scope, equality and overloading.

use super::{Bounds, Class, Equality, Head, Level, Node, Types, class_of};
use crate::elab::deep;
use crate::symbol::Symbol;
use crate::typed::{Ty, TyCon};

/// Why two types do not unify.
#[derive(Clone, Copy)]
pub enum Clash {
    /// These parts of the first and the second type differ.
    Differ(Ty, Ty),
    NoEquality(Ty),
    Circular,
    /// This datatype or explicit type variable would leave its scope.
    Escape(Ty),
    /// The record type lacks this field.
    NoField(Ty, Symbol),
    /// Two uses of one flexible record have different labels.
    OtherLabels,
}

impl Clash {
    pub(super) fn flipped(self) -> Clash {
        match self {
            Clash::Differ(a, b) => Clash::Differ(b, a),
            other => other,
        }
    }
}

/// What a check of equality takes for granted.
#[derive(Clone, Copy, PartialEq)]
enum Trust {
    Nothing,
    Generics,
    Abstypes,
}

/// After this many steps the types probably share parts, so pairs are remembered.
const REMEMBER_AFTER: usize = 4096;

impl Types {
    /// What was unified before a clash stays so.
    pub fn unify(&mut self, a: Ty, b: Ty) -> Result<(), Clash> {
        self.steps = 0;
        let result = self.unify_parts(a, b);
        if !self.unified.is_empty() {
            self.unified = Default::default();
        }
        result
    }

    pub(super) fn unify_parts(&mut self, a: Ty, b: Ty) -> Result<(), Clash> {
        let (a, b) = (self.find(a), self.find(b));
        if a == b {
            return Ok(());
        }
        match (self.slots[a].node, self.slots[b].node) {
            (Node::Var(bounds), _) => self.solve(a, bounds, b),
            (_, Node::Var(bounds)) => self.solve(b, bounds, a).map_err(Clash::flipped),
            (Node::Error, _) | (_, Node::Error) => Ok(()),
            (Node::App(f, xs), Node::App(g, ys))
                if self.root_head(f) == self.root_head(g) && !self.is_irregular(f) =>
            {
                if xs.len == 0 || self.is_settled(a, b) {
                    return Ok(());
                }
                deep(|| {
                    (0..xs.len())
                        .try_for_each(|i| self.unify_parts(self.part(xs, i), self.part(ys, i)))
                })
            }
            (Node::Flex(x), Node::Flex(y)) => self.merge_flexes((a, x), (b, y)),
            (Node::Flex(flex), Node::App(Head::Record(labels), parts)) => {
                self.close_flex((a, flex), b, labels, parts)
            }
            (Node::App(Head::Record(labels), parts), Node::Flex(flex)) => {
                self.close_flex((b, flex), a, labels, parts).map_err(Clash::flipped)
            }
            _ => self.unify_expansions(a, b),
        }
    }

    fn is_settled(&mut self, a: Ty, b: Ty) -> bool {
        self.out_of_steps() || self.steps > REMEMBER_AFTER && !self.unified.insert((a, b))
    }

    fn unify_expansions(&mut self, a: Ty, b: Ty) -> Result<(), Clash> {
        let (x, y) = match self.expand(a) {
            Some(expansion) => (expansion, b),
            None => (a, self.expand(b).ok_or(Clash::Differ(a, b))?),
        };
        let (x, y) = (self.find(x), self.find(y));
        deep(|| self.unify_parts(x, y)).map_err(|clash| match clash {
            Clash::Differ(p, q) if (p, q) == (x, y) => Clash::Differ(a, b),
            other => other,
        })
    }

    fn solve(&mut self, var: Ty, bounds: Bounds, ty: Ty) -> Result<(), Clash> {
        let ty = self.regular(ty);
        let level = self.slots[var].level;
        if ty == var {
            return Ok(());
        } else if let Node::Var(other) = self.slots[ty].node {
            let merged = merge_bounds(bounds, other, var, ty, self.manticore_reals)?;
            let slot = &mut self.slots[ty];
            (slot.node, slot.level) = (Node::Var(merged), slot.level.min(level));
        } else {
            if let Some(class) = bounds.class
                && !self.join_class(ty, class)
            {
                return Err(Clash::Differ(var, ty));
            }
            self.lower(ty, var, level)?;
            if bounds.equality {
                self.start_walk();
                self.equality_of_part(
                    ty,
                    if bounds.from_abstype { Trust::Abstypes } else { Trust::Nothing },
                )?;
            }
        }
        self.slots[var].node = Node::Link(ty);
        Ok(())
    }

    fn join_class(&mut self, ty: Ty, class: Class) -> bool {
        let steps = self.steps;
        let node = self.view(ty);
        self.steps += steps;
        match node {
            Node::App(Head::Con(TyCon::VECTOR), element) if class.meet(Class::STRING).is_some() => {
                let element = self.part(element, 0);
                element == self.char || {
                    let char = self.overloaded(Class::CHAR);
                    self.unify_parts(char, element).is_ok()
                }
            }
            Node::App(Head::Con(tycon), _) => {
                class_of(tycon).is_some_and(|(own, _)| own.meet(class).is_some())
            }
            node => matches!(node, Node::Error),
        }
    }

    /// Prepares `ty` to be part of the solution of `var`: checks that it holds neither `var` nor
    /// anything declared after `level`, and lowers its variables to `level`.
    pub(super) fn lower(&mut self, ty: Ty, var: Ty, level: Level) -> Result<(), Clash> {
        self.start_walk();
        self.lower_part(ty, var, level).map(drop)
    }

    fn lower_part(&mut self, ty: Ty, var: Ty, level: Level) -> Result<Level, Clash> {
        let ty = self.find(ty);
        let old = self.slots[ty].level;
        if ty == var {
            return Err(Clash::Circular);
        } else if old < level || !self.visit(ty) {
            return Ok(old);
        }
        let new = match self.slots[ty].node {
            Node::App(head, parts) => {
                let mut new = self.head_level(head);
                if new > level || self.is_irregular(head) {
                    if !self.drop_abbreviation(ty) {
                        return Err(Clash::Escape(ty));
                    }
                    self.slots[ty].seen = 0;
                    return deep(|| self.lower_part(ty, var, level));
                }
                for index in 0..parts.len() {
                    new = new.max(deep(|| self.lower_part(self.part(parts, index), var, level))?);
                }
                new
            }
            Node::Flex(flex) => {
                for field in self.flex_fields(flex) {
                    deep(|| self.lower_part(field, var, level))?;
                }
                level
            }
            Node::Rigid(_) | Node::Generic(_) if old > level => return Err(Clash::Escape(ty)),
            _ => level,
        };
        self.slots[ty].level = new;
        Ok(new)
    }

    /// Checks that `ty` mentions no datatype declared since `level`.
    pub fn confine(&mut self, ty: Ty, level: Level) -> Result<(), Clash> {
        self.steps = 0;
        let outside = self.fresh();
        self.lower(ty, outside, level)
    }

    pub(super) fn require_equality(&mut self, ty: Ty) -> Result<(), Clash> {
        self.start_walk();
        self.equality_of_part(ty, Trust::Nothing)
    }

    /// Whether `ty` admits equality when its quantified variables do.
    pub fn admits_equality(&mut self, ty: Ty) -> bool {
        self.steps = 0;
        self.start_walk();
        self.equality_of_part(ty, Trust::Generics).is_ok()
    }

    fn equality_of_part(&mut self, ty: Ty, trust: Trust) -> Result<(), Clash> {
        let ty = self.find(ty);
        if !self.visit(ty) {
            return Ok(());
        } else if let Some(expansion) = self.expand(ty) {
            return deep(|| self.equality_of_part(expansion, trust));
        }
        let require = |holds: bool| if holds { Ok(()) } else { Err(Clash::NoEquality(ty)) };
        let parts = match self.slots[ty].node {
            Node::Var(bounds) => {
                let from_abstype = trust == Trust::Abstypes;
                let equality = Bounds { equality: true, from_abstype, ..Bounds::default() };
                let merged = merge_bounds(equality, bounds, ty, ty, self.manticore_reals)?;
                self.slots[ty].node = Node::Var(merged);
                return Ok(());
            }
            Node::Rigid(name) => return require(Bounds::of_name(name).equality),
            Node::Generic(bounds) => return require(trust == Trust::Generics || bounds.equality),
            Node::Error | Node::Link(_) => return Ok(()),
            Node::Flex(flex) => {
                self.flexes[flex].equality = true;
                self.flex_fields(flex)
            }
            Node::App(head, parts) => {
                let equality = match self.root_head(head) {
                    Head::Con(tycon)
                        if trust == Trust::Abstypes && self.tycons[tycon].had_equality =>
                    {
                        Equality::WithArguments
                    }
                    Head::Con(TyCon::REAL32 | TyCon::REAL64) if self.manticore_reals => {
                        Equality::Always
                    }
                    Head::Con(tycon) => self.tycons[tycon].equality,
                    Head::Record(_) => Equality::WithArguments,
                    Head::Func => Equality::Never,
                };
                if equality != Equality::WithArguments {
                    return require(equality == Equality::Always);
                }
                self.parts(parts).into()
            }
        };
        deep(|| parts.into_iter().try_for_each(|part| self.equality_of_part(part, trust)))
    }

    /// Whether `ty` could be an instance of `scheme`, judged by shape and without changing either.
    pub fn could_match(&mut self, scheme: Ty, ty: Ty) -> bool {
        match (self.view(scheme), self.view(ty)) {
            (Node::App(f, xs), Node::App(g, ys)) => {
                let mut indices = 0..xs.len();
                f == g
                    && deep(|| {
                        indices.all(|i| self.could_match(self.part(xs, i), self.part(ys, i)))
                    })
            }
            (Node::App(..), Node::Var(Bounds { class: Some(class), .. })) => {
                self.join_class(scheme, class)
            }
            (Node::App(..), Node::Rigid(_)) => false,
            _ => true,
        }
    }
}

/// The bounds of a variable that is both `a` and `b`.
fn merge_bounds(x: Bounds, y: Bounds, a: Ty, b: Ty, real_equality: bool) -> Result<Bounds, Clash> {
    let equality = x.equality || y.equality;
    let mut class = match (x.class, y.class) {
        (Some(x), Some(y)) => Some(x.meet(y).ok_or(Clash::Differ(a, b))?),
        (x, y) => x.or(y),
    };
    if equality
        && !real_equality
        && let Some(all) = class
    {
        let real = if y.class == Some(Class::REAL) { b } else { a };
        class = Some(all.without_reals().ok_or(Clash::NoEquality(real))?);
    }
    let from_abstype = equality && [x, y].iter().all(|it| it.from_abstype || !it.equality);
    Ok(Bounds { equality, from_abstype, class, pinned: x.pinned || y.pinned })
}
