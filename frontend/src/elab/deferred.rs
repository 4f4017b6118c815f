//! What waits until overloading is resolved: constants' ranges, `_overload` and flexible records.

use dashu_int::ops::BitTest;
use dashu_int::{IBig, UBig};

use super::Elaborator;
use super::env::{Item, OverloadId, Status, Target, Value};
use super::types::{Class, FlexFault, Head, Node, class_of};
use crate::annotations::ResolveScope;
use crate::ast::{self, Literal};
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::source::Span;
use crate::typed::{self, Expr, Ty, TyCon};

pub enum Deferred<'a> {
    Range(&'a Literal, Ty, Span),
    Overload(Expr, OverloadId),
    /// A value that `;` discards.
    Discarded(Ty, Span, Severity),
}

/// Where the current overloading context starts in the lists of waiting work.
#[derive(Clone, Copy, Default)]
pub struct Backlog {
    deferred: usize,
    unresolved: usize,
    errors: usize,
}

impl<'a> Elaborator<'a> {
    pub(super) fn literal(&mut self, literal: &'a Literal, span: Span) -> (typed::Literal, Ty) {
        let (value, class) = match literal {
            Literal::Int(value) => (typed::Literal::Int(value.clone()), Class::INT),
            Literal::Word(value) => (typed::Literal::Int(value.clone().into()), Class::WORD),
            Literal::Real(text) => (typed::Literal::Real(text.clone()), Class::REAL),
            Literal::Char(code) => (typed::Literal::Int((*code).into()), Class::CHAR),
            Literal::String(codes) => (typed::Literal::Text(codes.clone()), Class::STRING),
        };
        let ty = self.types.overloaded(class);
        self.deferred.push(Deferred::Range(literal, ty, span));
        (value, ty)
    }

    pub(super) fn defer_overload(&mut self, expr: Expr, overload: OverloadId) {
        self.deferred.push(Deferred::Overload(expr, overload));
    }

    pub(super) fn defer_discarded(&mut self, ty: Ty, span: Span, severity: Severity) {
        self.deferred.push(Deferred::Discarded(ty, span, severity));
    }

    /// An empty backlog, for a context inside the current one.
    pub(super) fn new_backlog(&self) -> Backlog {
        let unresolved = self.types.unresolved.len();
        Backlog { deferred: self.deferred.len(), unresolved, errors: self.errors }
    }

    /// Marks the end of a piece of the program of this size.
    pub(super) fn end_of(&mut self, piece: ResolveScope) {
        if piece as u8 >= self.context.annotations.resolve_scope as u8 {
            self.resolve();
        }
    }

    pub(super) fn resolve(&mut self) {
        let backlog = self.context.backlog;
        let deferred = self.deferred.split_off(backlog.deferred);
        for work in &deferred {
            if let Deferred::Overload(expr, overload) = *work {
                self.choose_instance(expr, overload);
            }
        }
        let faults = self.types.resolve(backlog.unresolved);
        // An earlier mistake may be why a record's type stayed unknown.
        if self.errors == backlog.errors {
            faults.into_iter().for_each(|fault| self.report_flex(fault));
        }
        for work in deferred {
            match work {
                Deferred::Range(literal, ty, span) => self.check_range(literal, ty, span),
                Deferred::Discarded(ty, span, severity) => self.check_discarded(ty, span, severity),
                Deferred::Overload(..) => {}
            }
        }
        self.context.backlog.errors = self.errors;
    }

    fn report_flex(&mut self, FlexFault { ty, span, surplus }: FlexFault) {
        let shown = self.types.show(ty);
        let diagnostic = match surplus {
            Some(label) => {
                let message = format!("the records that this is used on have no field `{label}`");
                Diagnostic::error(Code("unresolved-record"), message)
                    .primary(span, format!("this needs `{shown}`"))
            }
            None => Diagnostic::error(Code("unresolved-record"), "this record's type is not known")
                .primary(span, format!("only `{shown}` is known"))
                .help("give the record or tuple a type annotation that lists all its fields"),
        };
        self.report(diagnostic);
    }

    fn check_discarded(&mut self, ty: Ty, span: Span, severity: Severity) {
        let is_unit = self.types.as_tuple(ty).is_some_and(|parts| parts.len() == 0);
        if !is_unit && matches!(self.types.view(ty), Node::App(..) | Node::Rigid(_)) {
            let label = format!("this gives `{}`", self.types.show(ty));
            self.report(
                Diagnostic::new(severity, Code("discarded-value"), "`;` discards a value")
                    .primary(span, label)
                    .help("pass it to `ignore` if that is meant"),
            );
        }
    }

    fn check_range(&mut self, literal: &Literal, ty: Ty, span: Span) {
        let scalar = match self.types.parts_of(ty, Head::Con(TyCon::VECTOR)) {
            Some(element) => self.types.part(element, 0),
            None => ty,
        };
        let Some((_, Some(width))) = self.head_tycon(scalar).and_then(class_of) else { return };
        let is_code = |code: &u32| u64::from(*code) >> width == 0;
        let fits = match literal {
            Literal::Int(value) if *value < IBig::ZERO => (!value).bit_len() < width,
            Literal::Int(value) => value.bit_len() < width,
            Literal::Word(value) => value.bit_len() <= width,
            Literal::Real(text) if width == 32 => text.parse().is_ok_and(f32::is_finite),
            Literal::Real(text) => text.parse().is_ok_and(f64::is_finite),
            Literal::Char(code) => is_code(code),
            Literal::String(codes) => codes.iter().all(is_code),
        };
        if fits {
            return;
        }
        let half = UBig::ONE << (width - 1);
        let label = match literal {
            Literal::Int(_) => format!("the range is ~{half} to {}", &half - 1u8),
            Literal::Word(_) => format!("the largest is 0w{}", half * 2u8 - 1u8),
            Literal::Real(_) => "it would round to infinity".into(),
            _ => "the largest character code is 255".into(),
        };
        let message = format!("this constant does not fit in `{}`", self.types.show(ty));
        let help = "annotate it with `IntInf.int`, which has no bounds";
        self.report(
            Diagnostic::error(Code("constant-range"), message)
                .primary(span, label)
                .maybe_help(matches!(literal, Literal::Int(_) if width >= 32).then_some(help)),
        );
    }

    pub(super) fn overload_dec(&mut self, dec: &ast::Overload) {
        let instances = dec.instances.iter().filter_map(|id| self.lookup_value(id)).collect();
        let target = Target::Overload(self.overloads.push(instances));
        let (scheme, span) = (self.scheme(&dec.ty), dec.name.span);
        let value = Value { scheme, status: Status::Variable, target, span };
        self.scope.bind(dec.name.name, Item::Value(value));
    }

    /// The first instance of `overload` that can have type `ty`, which it is then given.
    pub(super) fn instance_at(&mut self, overload: OverloadId, ty: Ty) -> Option<Target> {
        let mut instances = self.overloads[overload].clone().into_iter();
        let chosen = instances.find(|instance| self.types.could_match(instance.scheme, ty))?;
        let own = self.types.instantiate(chosen.scheme);
        self.types.unify(own, ty).ok()?;
        match chosen.target {
            Target::Overload(inner) => self.instance_at(inner, ty),
            Target::Awaited(_) => None,
            target => Some(target),
        }
    }

    fn choose_instance(&mut self, expr: Expr, overload: OverloadId) {
        let (ty, span) = (self.program.exprs[expr].ty, self.program.exprs[expr].span);
        match self.instance_at(overload, ty) {
            Some(target) => self.program.exprs[expr].kind = self.reference(target),
            None => {
                let label = format!("used at `{}`", self.types.show(ty));
                let message = "this overloaded name has no instance of that type";
                self.report(Diagnostic::error(Code("no-instance"), message).primary(span, label));
            }
        }
    }
}
