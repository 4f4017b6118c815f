//! Patterns. Each is checked against the type of what it matches, so that the smallest wrong part
//! takes the blame.

use std::ops::Range;

use super::env::{Item, Status, Target, Value};
use super::mismatch::Reason;
use super::scope::Mark;
use super::types::{Head, Tys};
use super::{Elaborator, FxIndexMap, deep};
use crate::ast::{self, Ident, LongId};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::symbol::Symbol;
use crate::typed::{Con, ConData, Pat, PatKind, Ty, TyCon, Var};

/// A variable that a pattern binds.
#[derive(Clone, Copy)]
pub struct Bound {
    pub id: Ident,
    pub var: Var,
    pub ty: Ty,
}

#[derive(Clone)]
struct Expectation {
    reason: Reason,
    /// In a later alternative of an or-pattern, where `bound` holds the variables of the first.
    first_alternative: Range<usize>,
}

impl<'a> Elaborator<'a> {
    /// Pushes the pattern's variables on `self.bound`.
    pub(super) fn pat(&mut self, pat: &'a ast::Pat, ty: Ty, reason: Reason) -> Pat {
        self.subpattern(pat, ty, &Expectation { reason, first_alternative: 0..0 })
    }

    fn subpattern(&mut self, pat: &'a ast::Pat, ty: Ty, why: &Expectation) -> Pat {
        deep(|| {
            let span = pat.span;
            let kind = match &pat.kind {
                ast::PatKind::Wild => PatKind::Wild,
                ast::PatKind::Literal(literal) => {
                    let (literal, own) = self.literal(literal, span);
                    self.expect(ty, own, span, why.reason);
                    PatKind::Literal(literal)
                }
                ast::PatKind::Id(id) => self.identifier_pattern(id, ty, why),
                ast::PatKind::App(id, argument) => {
                    self.application_pattern(id, argument, span, ty, why)
                }
                ast::PatKind::Tuple(parts) => self.tuple_pattern(parts, span, ty, why),
                ast::PatKind::Record { fields, flexible } => {
                    self.record_pattern(fields, *flexible, span, ty, why)
                }
                ast::PatKind::List(all) => {
                    PatKind::List(self.elements(TyCon::LIST, all, span, ty, why))
                }
                ast::PatKind::Vector(all) => {
                    PatKind::Vector(self.elements(TyCon::VECTOR, all, span, ty, why))
                }
                ast::PatKind::Typed(inner, annotation) => {
                    let (ty, why) = self.annotate(annotation, span, ty, why);
                    return self.subpattern(inner, ty, &why);
                }
                ast::PatKind::As(id, annotation, inner) => {
                    let (ty, why) = match annotation {
                        Some(annotation) => self.annotate(annotation, span, ty, why),
                        None => (ty, why.clone()),
                    };
                    if self.find_constructor(id.name).is_some() {
                        self.report_rebinding(*id, "`as` needs a variable on its left");
                    }
                    PatKind::As(self.pattern_var(*id, ty, &why), self.subpattern(inner, ty, &why))
                }
                ast::PatKind::Or(alternatives) => self.or_pattern(alternatives, ty, why),
            };
            self.program.add_pat(kind, ty, span)
        })
    }

    pub(super) fn report_rebinding(&mut self, id: Ident, label: &str) {
        let message = format!("`{}` is a constructor, so it cannot be bound here", id.name);
        self.report(
            Diagnostic::error(Code("rebound-constructor"), message).primary(id.span, label),
        );
    }

    fn annotate(
        &mut self,
        annotation: &ast::Ty,
        span: Span,
        ty: Ty,
        why: &Expectation,
    ) -> (Ty, Expectation) {
        let written = self.ty(annotation);
        self.expect(ty, written, span, why.reason);
        (written, Expectation { reason: Reason::Pattern(annotation.span), ..why.clone() })
    }

    fn pattern_var(&mut self, id: Ident, ty: Ty, why: &Expectation) -> Var {
        let first = &self.bound[why.first_alternative.clone()];
        let var = match first.iter().find(|bound| bound.id.name == id.name).copied() {
            Some(first) => {
                self.expect(first.ty, ty, id.span, Reason::Alternative(first.id.span));
                first.var
            }
            None => self.new_var(id, ty),
        };
        self.bound.push(Bound { id, var, ty });
        var
    }

    pub(super) fn new_var(&mut self, id: Ident, ty: Ty) -> Var {
        let var = self.program.add_var(id.name, self.types.birthplace.path, ty);
        if self.context.annotations.warn_unused && !self.context.quiet {
            self.unused.insert(var, id);
        }
        var
    }

    /// Brings the variables that `self.bound` holds from `start` on into scope.
    pub(super) fn bind_vars(&mut self, start: usize) {
        let mark = self.scope.mark();
        for index in start..self.bound.len() {
            self.bind_var(self.bound[index], mark);
        }
        self.bound.truncate(start);
    }

    /// No other variable bound since `mark` may have the same name.
    fn bind_var(&mut self, bound: Bound, mark: Mark) {
        let Bound { id: Ident { name, span }, var, ty } = bound;
        let value = Value { scheme: ty, status: Status::Variable, target: Target::Var(var), span };
        let shadowed = self.scope.bind(name, Item::Value(value));
        if shadowed > mark
            && let Some(Item::Value(first)) = self.scope.item(shadowed)
        {
            let diagnostic =
                Diagnostic::error(Code("duplicate-variable"), format!("`{name}` is bound twice"))
                    .primary(span, "bound again here")
                    .secondary(first.span, "first bound here");
            self.report(diagnostic);
        }
    }

    fn identifier_pattern(&mut self, id: &LongId, ty: Ty, why: &Expectation) -> PatKind {
        let value = match id.as_short() {
            Some(ident) => match self.find_constructor(ident.name) {
                None => return PatKind::Var(self.pattern_var(ident, ty, why)),
                value => value,
            },
            None => self.lookup_constructor(id),
        };
        let Some(value) = value else { return PatKind::Wild };
        let own = self.types.instantiate(value.scheme);
        if let Some((argument, _)) = self.types.as_func(own) {
            let label = format!("it takes `{}`", self.types.show(argument));
            self.report(
                Diagnostic::error(Code("constructor-arity"), format!("`{id}` needs an argument"))
                    .primary(id.span, label)
                    .help(format!("to match any argument, write `({id} _)`")),
            );
            return PatKind::Wild;
        }
        self.expect(ty, own, id.span, why.reason);
        PatKind::Con(self.pattern_con(id, value), None)
    }

    fn lookup_constructor(&mut self, id: &LongId) -> Option<Value> {
        let value = self.lookup_value(id)?;
        if value.status == Status::Variable {
            self.report(
                Diagnostic::error(
                    Code("not-a-constructor"),
                    format!("`{id}` is not a constructor"),
                )
                .primary(id.span, "a pattern needs a constructor here")
                .secondary(value.span, "declared as a value here"),
            );
            return None;
        }
        Some(value)
    }

    fn application_pattern(
        &mut self,
        id: &LongId,
        argument: &'a ast::Pat,
        span: Span,
        ty: Ty,
        why: &Expectation,
    ) -> PatKind {
        let value = self.lookup_constructor(id);
        let own = value.map(|value| self.types.instantiate(value.scheme));
        let (Some(value), Some((param, result))) =
            (value, own.and_then(|it| self.types.as_func(it)))
        else {
            if value.is_some() {
                self.report(
                    Diagnostic::error(
                        Code("constructor-arity"),
                        format!("`{id}` takes no argument"),
                    )
                    .primary(argument.span, "remove this"),
                );
            }
            self.subpattern(argument, self.types.error, why);
            return PatKind::Wild;
        };
        let param =
            if self.expect(ty, result, span, why.reason) { param } else { self.types.error };
        let why = Expectation { reason: Reason::Pattern(id.span), ..why.clone() };
        PatKind::Con(self.pattern_con(id, value), Some(self.subpattern(argument, param, &why)))
    }

    fn pattern_con(&mut self, id: &LongId, value: Value) -> Con {
        // Until a functor is applied, two structures may share one exception declaration.
        let ambiguous = self.types.birthplace.formal
            && value.status == Status::Exception
            && !id.path.is_empty();
        let known = match value.target {
            _ if ambiguous => None,
            Target::Con(con) => Some(con),
            _ => self.constructor_by_type(id.name, value.scheme),
        };
        known.unwrap_or_else(|| {
            let arg = self.types.as_func(value.scheme).map(|(arg, _)| arg);
            self.program.cons.push(ConData { name: id.name, tycon: TyCon::EXN, arg })
        })
    }

    /// The constructor called `name` of the datatype that `scheme` builds.
    pub(super) fn constructor_by_type(&mut self, name: Symbol, scheme: Ty) -> Option<Con> {
        let built = self.types.as_func(scheme).map_or(scheme, |(_, result)| result);
        let tycon = self.head_tycon(built)?;
        self.types.tycons[self.types.real_tycon(tycon)].constructors.as_ref()?.get(&name).copied()
    }

    /// Gives `ty` the `shape` that has the fresh variables `parts`, or makes those errors.
    fn impose(&mut self, shape: Ty, parts: &mut [Ty], span: Span, ty: Ty, why: &Expectation) {
        let is_error = self.types.find(ty) == self.types.error;
        if is_error || !self.expect(ty, shape, span, why.reason) {
            parts.fill(self.types.error);
        }
    }

    /// The `len` parts of `ty`, which must have this head.
    fn split(&mut self, head: Head, len: usize, span: Span, ty: Ty, why: &Expectation) -> Tys {
        if let Some(parts) = self.types.parts_of(ty, head) {
            return self.types.parts(parts).into();
        }
        let mut parts: Tys = (0..len).map(|_| self.types.fresh()).collect();
        let shape = self.types.app(head, &parts);
        self.impose(shape, &mut parts, span, ty, why);
        parts
    }

    fn tuple_pattern(
        &mut self,
        all: &'a [ast::Pat],
        span: Span,
        ty: Ty,
        why: &Expectation,
    ) -> PatKind {
        let head = Head::Record(self.types.tuple_labels(all.len()));
        let tys = self.split(head, all.len(), span, ty, why);
        PatKind::Tuple(all.iter().zip(tys).map(|(pat, ty)| self.subpattern(pat, ty, why)).collect())
    }

    fn elements(
        &mut self,
        tycon: TyCon,
        all: &'a [ast::Pat],
        span: Span,
        ty: Ty,
        why: &Expectation,
    ) -> Box<[Pat]> {
        let element = self.split(Head::Con(tycon), 1, span, ty, why)[0];
        all.iter().map(|pat| self.subpattern(pat, element, why)).collect()
    }

    fn record_pattern(
        &mut self,
        fields: &'a [(Ident, ast::Pat)],
        flexible: bool,
        span: Span,
        ty: Ty,
        why: &Expectation,
    ) -> PatKind {
        let mut tys: Tys = fields.iter().map(|_| self.types.fresh()).collect();
        let labelled = fields.iter().map(|(label, _)| label.name).zip(tys.iter().copied());
        let shape = match flexible {
            true => self.types.flex(FxIndexMap::from_iter(labelled), span),
            false => self.types.record(labelled.collect()),
        };
        self.impose(shape, &mut tys, span, ty, why);
        let fields = fields.iter().zip(tys);
        PatKind::Record(
            fields.map(|((at, pat), ty)| (at.name, self.subpattern(pat, ty, why))).collect(),
        )
    }

    fn or_pattern(&mut self, alternatives: &'a [ast::Pat], ty: Ty, why: &Expectation) -> PatKind {
        let start = self.bound.len();
        let mut pats = vec![self.subpattern(&alternatives[0], ty, why)];
        let end = self.bound.len();
        let why = Expectation { first_alternative: start..end, ..why.clone() };
        for alternative in &alternatives[1..] {
            pats.push(self.subpattern(alternative, ty, &why));
            let (first, this) = self.bound[start..].split_at(end - start);
            let lacking = |all: &[Bound], others: &[Bound], span| {
                let absent = |one: &&Bound| others.iter().all(|it| it.id.name != one.id.name);
                all.iter().find(absent).map(|one| (one.id, span))
            };
            let fault = lacking(first, this, alternative.span).or(lacking(
                this,
                first,
                alternatives[0].span,
            ));
            if let Some((id, span)) = fault {
                let message = format!("`{}` is not bound in every alternative", id.name);
                self.report(
                    Diagnostic::error(Code("or-pattern-variables"), message)
                        .primary(span, format!("this does not bind `{}`", id.name))
                        .secondary(id.span, "bound here"),
                );
            }
            // Binding them reports any that the alternative has twice.
            let mark = self.scope.mark();
            self.bind_vars(end);
            self.scope.pop_to(mark);
        }
        PatKind::Or(pats.into())
    }
}
