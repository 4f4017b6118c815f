//! Expressions and matches (the Definition, rules 1 to 14).

use smallvec::smallvec;

use super::env::{Status, Target, Value};
use super::mismatch::Reason;
use super::types::{Node, Tys};
use super::{Elaborator, FxIndexMap, deep};
use crate::annotations::MatchLints;
use crate::ast::{self, ExpKind, Ident, LongId};
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::source::Span;
use crate::symbol::Symbol;
use crate::typed::{Checks, Con, Expr, ExprKind, Level, Match, MatchData, Rule, Ty, TyCon};

/// The type that the arms of a match give, once something has fixed it.
type Outcome = Option<(Ty, Reason)>;

impl<'a> Elaborator<'a> {
    pub(super) fn exp(&mut self, exp: &'a ast::Exp) -> (Expr, Ty) {
        deep(|| {
            let span = exp.span;
            let (kind, ty) = match &exp.kind {
                ExpKind::Var(id) => {
                    let value = self.value(id);
                    return self.use_value(value, span);
                }
                ExpKind::Parallel(form) => return self.parallel(form, span),
                ExpKind::Typed(inner, annotation) => {
                    let ty = self.ty(annotation);
                    return (self.check(inner, ty, Reason::Annotation(annotation.span)), ty);
                }
                ExpKind::Literal(literal) => {
                    let (literal, ty) = self.literal(literal, span);
                    (ExprKind::Literal(literal), ty)
                }
                ExpKind::Selector(label) => {
                    let field = self.types.fresh();
                    let record =
                        self.types.flex(FxIndexMap::from_iter([(label.name, field)]), span);
                    (ExprKind::Selector(label.name), self.types.func(record, field))
                }
                ExpKind::Record(fields) => self.record(fields),
                ExpKind::Tuple(parts) => {
                    let (parts, tys): (Vec<_>, Tys) = parts.iter().map(|it| self.exp(it)).unzip();
                    (ExprKind::Tuple(parts.into()), self.types.tuple(&tys))
                }
                ExpKind::List(all) => self.sequence_of(all, TyCon::LIST, ExprKind::List),
                ExpKind::Vector(all) => self.sequence_of(all, TyCon::VECTOR, ExprKind::Vector),
                ExpKind::App(function, argument) => self.application(function, argument),
                ExpKind::Infix(left, operator, right) => self.infix(left, *operator, right, span),
                ExpKind::Foreign(foreign) => self.foreign(foreign, span),
                ExpKind::Fn(arms) => {
                    let (expansive, param) = (self.expansive, self.types.fresh());
                    let (first, lints) = (arms.arms[0].pat.span, self.context.annotations.matches);
                    let (arms, result) =
                        self.arms(arms, span, (param, Reason::Pattern(first)), None, lints);
                    self.expansive = expansive;
                    (ExprKind::Fn(arms), self.types.func(param, result))
                }
                _ => {
                    let result = self.control(exp);
                    self.expansive = true;
                    result
                }
            };
            (self.program.add_expr(kind, ty, span), ty)
        })
    }

    /// The forms that are always expansive.
    fn control(&mut self, exp: &'a ast::Exp) -> (ExprKind, Ty) {
        let (bool, annotations) = (self.types.bool, self.context.annotations);
        match &exp.kind {
            ExpKind::Seq(parts) => self.statements(parts),
            ExpKind::Let(decs, body) => self.let_in(decs, body),
            ExpKind::Andalso(a, b) => {
                let [a, b] = [a, b].map(|side| self.condition(side, "andalso"));
                (ExprKind::AndAlso(a, b), bool)
            }
            ExpKind::Orelse(a, b) => {
                let [a, b] = [a, b].map(|side| self.condition(side, "orelse"));
                (ExprKind::OrElse(a, b), bool)
            }
            ExpKind::If(test, yes, no) => {
                let test = self.condition(test, "if");
                let (then, ty) = self.exp(yes);
                (ExprKind::If(test, then, self.check(no, ty, Reason::Branch(tail(yes)))), ty)
            }
            ExpKind::While(test, body) => {
                (ExprKind::While(self.condition(test, "while"), self.exp(body).0), self.types.unit)
            }
            ExpKind::Raise(exception) => {
                let exception = self.check(exception, self.types.exn, Reason::Raise);
                (ExprKind::Raise(exception), self.types.fresh())
            }
            ExpKind::Case(subject, arms) => {
                let (expr, ty) = self.exp(subject);
                let matched = (ty, Reason::Pattern(subject.span));
                let (arms, ty) = self.arms(arms, exp.span, matched, None, annotations.matches);
                (ExprKind::Case(expr, arms), ty)
            }
            ExpKind::Handle(body, arms) => {
                let (expr, ty) = self.exp(body);
                let matched = (self.types.exn, Reason::HandlerPattern);
                let outcome = Some((ty, Reason::Handler(tail(body))));
                let (arms, _) = self.arms(arms, exp.span, matched, outcome, annotations.handlers);
                (ExprKind::Handle(expr, arms), ty)
            }
            _ => unreachable!("`exp` handles the other forms"),
        }
    }

    pub(super) fn check(&mut self, exp: &'a ast::Exp, expected: Ty, reason: Reason) -> Expr {
        let (expr, ty) = self.exp(exp);
        if let Err(clash) = self.types.unify(expected, ty) {
            let diagnostic = self.mismatch(expected, ty, clash, tail(exp), reason);
            self.report(diagnostic);
        }
        expr
    }

    pub(super) fn condition(&mut self, exp: &'a ast::Exp, keyword: &'static str) -> Expr {
        self.check(exp, self.types.bool, Reason::Condition(keyword))
    }

    fn value(&mut self, id: &LongId) -> Value {
        let (scheme, status, target) = (self.types.error, Status::Constructor, Target::Specified);
        self.lookup_value(id).unwrap_or(Value { scheme, status, target, span: id.span })
    }

    pub(super) fn use_value(&mut self, value: Value, span: Span) -> (Expr, Ty) {
        // Variables that are younger than an argument's type are solved without a walk over it.
        self.types.tick();
        let ty = match value.target {
            Target::Overload(_) => self.types.instantiate_pinned(value.scheme),
            _ => self.types.instantiate(value.scheme),
        };
        if let Target::Awaited(var) = value.target {
            return (self.awaited(var, ty, span), ty);
        }
        let expr = self.program.add_expr(self.reference(value.target), ty, span);
        if let Target::Overload(overload) = value.target {
            self.defer_overload(expr, overload);
        }
        (expr, ty)
    }

    pub(super) fn reference(&self, target: Target) -> ExprKind {
        match target {
            Target::Var(var) => ExprKind::Var(var),
            Target::Con(con) => ExprKind::Con(con),
            Target::Intrinsic(intrinsic) => ExprKind::Intrinsic(intrinsic),
            Target::Awaited(_) | Target::Overload(_) | Target::Specified => {
                ExprKind::Var(self.placeholder)
            }
        }
    }

    fn record(&mut self, fields: &'a [(Ident, ast::Exp)]) -> (ExprKind, Ty) {
        let (exprs, tys): (Vec<_>, Vec<_>) = (fields.iter())
            .map(|(label, exp)| {
                let (expr, ty) = self.exp(exp);
                ((label.name, expr), (label.name, ty))
            })
            .unzip();
        (ExprKind::Record(exprs.into()), self.types.record(tys))
    }

    fn sequence_of(
        &mut self,
        all: &'a [ast::Exp],
        tycon: TyCon,
        make: fn(Box<[Expr]>) -> ExprKind,
    ) -> (ExprKind, Ty) {
        let mut outcome = None;
        let exprs = all.iter().map(|exp| self.agree(exp, &mut outcome, Reason::Element)).collect();
        let element = outcome.map_or_else(|| self.types.fresh(), |(ty, _)| ty);
        (make(exprs), self.types.con(tycon, &[element]))
    }

    /// Elaborates one of several expressions that must have the type of the first.
    pub(super) fn agree(
        &mut self,
        exp: &'a ast::Exp,
        outcome: &mut Outcome,
        reason: fn(Span) -> Reason,
    ) -> Expr {
        if let Some((ty, reason)) = *outcome {
            return self.check(exp, ty, reason);
        }
        let (expr, ty) = self.exp(exp);
        *outcome = Some((ty, reason(tail(exp))));
        expr
    }

    fn statements(&mut self, parts: &'a [ast::Exp]) -> (ExprKind, Ty) {
        let (exprs, tys): (Vec<_>, Tys) = parts.iter().map(|part| self.exp(part)).unzip();
        let (&last, discarded) = tys.split_last().expect("a sequence has parts");
        if let Some(severity) = self.context.annotations.sequence_non_unit {
            for (part, &ty) in parts.iter().zip(discarded) {
                self.defer_discarded(ty, part.span, severity);
            }
        }
        (ExprKind::Sequence(exprs.into()), last)
    }

    fn let_in(&mut self, decs: &'a [ast::Dec], body: &'a ast::Exp) -> (ExprKind, Ty) {
        let (mark, start, level) = (self.scope.mark(), self.decls.len(), self.types.tick());
        let tycons = self.types.tycons.len();
        self.decs(decs);
        let declares_types = self.types.tycons.len() > tycons;
        let (expr, mut ty) = self.exp(body);
        self.scope.pop_to(mark);
        // Rule 4.
        if declares_types && let Err(clash) = self.types.confine(ty, level) {
            let title = "a datatype leaves the `let` that declares it";
            let diagnostic = Diagnostic::error(Code("type-escapes"), title);
            let diagnostic = self.explain(diagnostic, [ty; 2], clash, |diagnostic, ty, _| {
                diagnostic.primary(tail(body), format!("this gives `{ty}`"))
            });
            self.report(Diagnostic { notes: vec![], ..diagnostic });
            ty = self.types.error;
        }
        let expr = self.close_futures(start, expr);
        (ExprKind::Let(self.decls.drain(start..).collect(), expr), ty)
    }

    fn arms(
        &mut self,
        arms: &'a ast::Match,
        span: Span,
        (matched, reason): (Ty, Reason),
        mut outcome: Outcome,
        lints: MatchLints,
    ) -> (Match, Ty) {
        let mut rules = Vec::with_capacity(arms.arms.len());
        let mut previous = None;
        for arm in &arms.arms {
            let (mark, start, errors) = (self.scope.mark(), self.bound.len(), self.errors);
            let pat = self.pat(&arm.pat, matched, reason);
            if self.errors > errors && !arms.parenthesised {
                self.suggest_parentheses(&arm.pat, previous, span);
            }
            self.bind_vars(start);
            let guard = arm.guard.as_ref().map(|guard| self.condition(guard, "if"));
            let enclosing = self.enclosing_match.replace(span);
            let body = self.agree(&arm.body, &mut outcome, Reason::Arm);
            self.enclosing_match = enclosing;
            self.scope.pop_to(mark);
            rules.push(Rule { pats: smallvec![pat], guard, body });
            previous = Some(&arm.pat);
        }
        let (result, _) = outcome.expect("a match has an arm");
        let checks = self.checks(lints, matched);
        (self.program.matches.push(MatchData { rules: rules.into(), span, checks }), result)
    }

    /// A match that ends where the one around it does may have taken that one's later arms.
    fn suggest_parentheses(&mut self, pat: &ast::Pat, previous: Option<&ast::Pat>, span: Span) {
        if previous.is_some()
            && self.enclosing_match.is_some_and(|outer| outer.end == span.end)
            && let Some(last) = self.diagnostics.last_mut()
            && last.code == Code("pattern-mismatch")
            && last.span() == pat.span
        {
            let help = "if this arm belongs to the outer match, put the inner one in parentheses";
            last.help.push(help.into());
        }
    }

    /// What to say if a match on `matched` proves faulty.
    pub(super) fn checks(&mut self, lints: MatchLints, matched: Ty) -> Checks {
        if self.context.quiet {
            return Checks::NONE;
        }
        let level = |lint| match lint {
            None => Level::Ignore,
            Some(Severity::Warning) => Level::Warn,
            Some(Severity::Error) => Level::Error,
        };
        let excused =
            lints.ignore_missing_exceptions && self.head_tycon(matched) == Some(TyCon::EXN);
        let inexhaustive = level(lints.nonexhaustive.filter(|_| !excused));
        Checks { inexhaustive, redundant: level(lints.redundant) }
    }

    fn application(&mut self, function: &'a ast::Exp, argument: &'a ast::Exp) -> (ExprKind, Ty) {
        let (callee, argument, builds) = match &function.kind {
            ExpKind::Selector(label) => return self.selection(label.name, function.span, argument),
            ExpKind::Var(id) => {
                let (value, argument) = (self.value(id), self.exp(argument).0);
                (self.use_value(value, id.span), argument, only_builds(value))
            }
            _ => {
                let builds = matches!(&strip_annotations(function).kind, ExpKind::Var(id) if only_builds(self.value(id)));
                (self.exp(function), self.exp(argument).0, builds)
            }
        };
        let result = self.apply(callee, argument, Reason::Argument(function.span));
        self.expansive |= !builds;
        (ExprKind::Apply(callee.0, argument), result)
    }

    /// `#label record`, which needs no flexible record if the type is already known.
    fn selection(&mut self, label: Symbol, span: Span, record: &'a ast::Exp) -> (ExprKind, Ty) {
        let (expr, ty) = self.exp(record);
        let field = self.types.field(ty, label).unwrap_or_else(|| {
            self.types.tick();
            let field = self.types.fresh();
            let flex = self.types.flex(FxIndexMap::from_iter([(label, field)]), span);
            let fits = self.expect(flex, ty, record.span, Reason::Argument(span));
            if fits && self.types.find(ty) != self.types.error { field } else { self.types.error }
        });
        let selector = self.types.func(ty, field);
        let selector = self.program.add_expr(ExprKind::Selector(label), selector, span);
        self.expansive = true;
        (ExprKind::Apply(selector, expr), field)
    }

    fn infix(
        &mut self,
        left: &'a ast::Exp,
        operator: Ident,
        right: &'a ast::Exp,
        span: Span,
    ) -> (ExprKind, Ty) {
        let (left, right) = (self.exp(left), self.exp(right));
        let value = self.value(&operator.into());
        let callee = self.use_value(value, operator.span);
        let ty = self.types.tuple(&[left.1, right.1]);
        let pair = self.program.add_expr(ExprKind::Tuple([left.0, right.0].into()), ty, span);
        let result = self.apply(callee, pair, Reason::Operand(operator.span));
        self.expansive |= !only_builds(value);
        (ExprKind::Apply(callee.0, pair), result)
    }

    /// The type of the result of a call.
    fn apply(&mut self, (callee, ty): (Expr, Ty), argument: Expr, reason: Reason) -> Ty {
        let found = self.program.exprs[argument].ty;
        let (param, result) = match self.types.as_func(ty) {
            Some(known) => known,
            None => {
                let (param, result) = (self.types.fresh(), self.types.fresh());
                let function = self.types.func(param, result);
                if matches!(self.types.view(ty), Node::Error) {
                    return self.types.error;
                } else if self.types.unify(ty, function).is_err() {
                    self.report_not_a_function(callee, argument);
                    return self.types.error;
                }
                (param, result)
            }
        };
        match self.types.unify(param, found) {
            Ok(()) => result,
            Err(clash) => {
                self.report_argument(callee, (param, result), argument, clash, reason);
                self.types.error
            }
        }
    }
}

/// Whether applying `value` is not expansive (the Definition, section 4.7).
fn only_builds(value: Value) -> bool {
    value.status != Status::Variable && !matches!(value.target, Target::Con(Con::REF))
}

fn strip_annotations(mut exp: &ast::Exp) -> &ast::Exp {
    while let ExpKind::Typed(inner, _) = &exp.kind {
        exp = inner;
    }
    exp
}

/// The part of `exp` that gives its value.
pub fn tail(mut exp: &ast::Exp) -> Span {
    // The bound keeps deeply nested code linear.
    for _ in 0..8 {
        match &exp.kind {
            ExpKind::Let(_, body) => exp = body,
            ExpKind::Seq(parts) => exp = &parts[parts.len() - 1],
            _ => break,
        }
    }
    exp.span
}
