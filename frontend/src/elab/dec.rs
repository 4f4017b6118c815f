//! Declarations, and those of values in particular (the Definition, rules 15 to 26).

use std::ops::Range;

use super::env::Structure;
use super::exp::tail;
use super::mismatch::Reason;
use super::pat::Bound;
use super::scope::Binding;
use super::ty::Unguarded;
use super::types::{Level, Node, Tys};
use super::{Elaborator, deep};
use crate::annotations::ResolveScope;
use crate::ast::{self, DecKind, Ident};
use crate::diagnostic::{Code, Diagnostic};
use crate::symbol::Symbol;
use crate::typed::{Checks, Decl, Expr, ExprKind, MatchData, Pat, PatKind, Rule, Ty, Var};

/// One `val` or `fun` declaration.
#[derive(Clone, Copy)]
pub(super) struct ValueScope {
    level: Level,
    binds_tyvars: bool,
    /// It is not inside an expression.
    outermost: bool,
}

/// A binding that is not recursive, before it is generalised.
struct Plain {
    pat: Pat,
    expr: Expr,
    expansive: bool,
    /// Where `bound` holds its variables.
    vars: Range<usize>,
}

impl<'a> Elaborator<'a> {
    pub(super) fn decs(&mut self, decs: &'a [ast::Dec]) {
        for dec in decs {
            if self.halted {
                return;
            }
            deep(|| self.dec(dec));
            self.over_limit(dec.span);
            if !self.types.birthplace.in_expression {
                self.end_of(ResolveScope::Dec);
            }
        }
    }

    fn dec(&mut self, dec: &'a ast::Dec) {
        match &dec.kind {
            DecKind::Val { tyvars, binds } => {
                let mut unguarded = Unguarded::default();
                for bind in binds {
                    unguarded.pat(&bind.pat);
                    unguarded.exp(&bind.exp);
                }
                self.values(tyvars, unguarded, |this, scope| this.val_binds(binds, scope));
            }
            DecKind::Fun { tyvars, binds } => {
                let mut unguarded = Unguarded::default();
                binds.iter().flat_map(|bind| &bind.clauses).for_each(|it| unguarded.clause(it));
                self.values(tyvars, unguarded, |this, scope| this.fun_binds(binds, scope.level));
            }
            DecKind::Do(exp) => {
                let mut unguarded = Unguarded::default();
                unguarded.exp(exp);
                self.values(&[], unguarded, |this, _| {
                    let expr = this.check(exp, this.types.unit, Reason::Do);
                    let pat = this.program.add_pat(PatKind::Wild, this.types.unit, exp.span);
                    this.decls.push(Decl::Val {
                        params: [].into(),
                        pat,
                        expr,
                        checks: Checks::NONE,
                    });
                });
            }
            DecKind::Pval(bind) => self.pval(bind, dec.span),
            DecKind::Type(binds) => self.type_binds(binds),
            DecKind::Datatype(datatypes) => drop(self.datatypes(datatypes)),
            DecKind::Replicate(name, original) => self.replicate(*name, original),
            DecKind::Abstype(datatypes, body) => self.abstype(datatypes, body),
            DecKind::Exception(binds) => self.exceptions(binds),
            DecKind::Overload(overload) => self.overload_dec(overload),
            DecKind::Local(hidden, shown) => {
                let start = self.scope.mark();
                self.decs(hidden);
                let end = self.scope.mark();
                self.decs(shown);
                self.scope.hide(start, end);
            }
            DecKind::Open(names) => {
                let all: Vec<_> = names.iter().map(|name| self.lookup_structure(name)).collect();
                all.iter().for_each(|structure| self.open(structure));
            }
            DecKind::Structure(binds) => self.structure_binds(binds),
            DecKind::Signature(binds) => self.signature_binds(binds),
            DecKind::Functor(binds) => self.functor_binds(binds),
        }
    }

    pub(super) fn open(&mut self, structure: &Structure) {
        if structure.layout.incomplete {
            self.scope.push(Binding::Unknown);
        }
        for (name, item) in structure.members(&mut self.types) {
            self.scope.bind(name, item);
        }
    }

    /// Runs `bind` in the scope of a value declaration's type variables, and then binds the
    /// variables that it leaves on `self.bound`.
    pub(super) fn values(
        &mut self,
        tyvars: &[Ident],
        unguarded: Unguarded,
        bind: impl FnOnce(&mut Self, ValueScope),
    ) {
        let (mark, start, level) = (self.scope.mark(), self.bound.len(), self.types.tick());
        let in_expression = std::mem::replace(&mut self.types.birthplace.in_expression, true);
        let enclosing_match = self.enclosing_match.take();
        self.bind_tyvars(tyvars, unguarded);
        bind(
            self,
            ValueScope { level, binds_tyvars: self.scope.mark() > mark, outermost: !in_expression },
        );
        self.enclosing_match = enclosing_match;
        self.types.birthplace.in_expression = in_expression;
        self.scope.pop_to(mark);
        self.bind_vars(start);
    }

    fn val_binds(&mut self, binds: &'a [ast::ValBind], scope: ValueScope) {
        let level = scope.level;
        let (plain, recursive) = binds.split_at(binds.partition_point(|bind| !bind.recursive));
        let plain: smallvec::SmallVec<[_; 1]> =
            plain.iter().map(|it| self.plain_bind(it)).collect();
        for bind in plain.iter().filter(|bind| bind.expansive) {
            bind.vars.clone().for_each(|index| self.restrict(index, scope));
        }
        let start = self.bound.len();
        let funcs = self.rec_binds(recursive);
        for Plain { pat, expr, expansive, vars } in plain {
            let tys = self.bound[vars].iter().map(|bound| bound.ty);
            let params = if expansive { [].into() } else { self.types.generalise(tys, level) };
            let checks = self.checks(self.context.annotations.binds, self.program.pats[pat].ty);
            self.decls.push(Decl::Val { params, pat, expr, checks });
        }
        if !funcs.is_empty() {
            self.close_functions(funcs, start, level);
        }
    }

    /// A binding that is never generalised. Its variables stay on `self.bound`.
    pub(super) fn monomorphic_bind(&mut self, bind: &'a ast::ValBind, scope: ValueScope) -> Decl {
        let Plain { pat, expr, vars, .. } = self.plain_bind(bind);
        vars.for_each(|index| self.restrict(index, scope));
        let checks = self.checks(self.context.annotations.binds, self.program.pats[pat].ty);
        Decl::Val { params: [].into(), pat, expr, checks }
    }

    fn plain_bind(&mut self, bind: &'a ast::ValBind) -> Plain {
        let defining = self.defining.len();
        if let ast::PatKind::Id(id) = &bind.pat.kind {
            self.defining.push(id.name);
        }
        self.expansive = false;
        let (pat, expr, ty, reason) = match &bind.pat.kind {
            ast::PatKind::Typed(pat, annotation) => {
                let ty = self.ty(annotation);
                let expr = self.check(&bind.exp, ty, Reason::Annotation(annotation.span));
                (&**pat, expr, ty, Reason::Pattern(annotation.span))
            }
            _ => {
                let (expr, ty) = self.exp(&bind.exp);
                (&bind.pat, expr, ty, Reason::Pattern(tail(&bind.exp)))
            }
        };
        self.defining.truncate(defining);
        let (expansive, start) = (self.expansive, self.bound.len());
        let pat = self.pat(pat, ty, reason);
        Plain { pat, expr, expansive, vars: start..self.bound.len() }
    }

    /// Applies the value restriction to the variable at `index` of `self.bound`.
    fn restrict(&mut self, index: usize, scope: ValueScope) {
        let Bound { id, ty, .. } = self.bound[index];
        if scope.binds_tyvars
            && let Some(tyvar) =
                self.types.find_node(ty, scope.level, |it| matches!(it, Node::Rigid(_)))
        {
            let label = format!("`{}` cannot be generalised", self.types.show(tyvar));
            self.report(
                Diagnostic::error(
                    Code("value-restriction"),
                    format!("`{}` cannot be polymorphic", id.name),
                )
                .primary(id.span, label)
                .note(VALUE_RESTRICTION)
                .help("if it is a function, give it a parameter: `fun f x = ... x`"),
            );
            self.bound[index].ty = self.types.error;
        } else if scope.outermost && !self.context.quiet && !self.types.birthplace.formal {
            self.monomorphic.push((id, ty));
        }
    }

    /// Warns of the structure-level variables whose types nothing in the program determined.
    pub(super) fn report_undetermined(&mut self) {
        let mut candidates = std::mem::take(&mut self.monomorphic);
        // One walk, so only the first variable whose type has a given unknown is reported.
        self.types.start_walk();
        candidates.retain(|&(_, ty)| {
            let mut is_open = false;
            self.types
                .for_each_node(ty, 0, &mut |_, _, node| is_open |= matches!(node, Node::Var(_)));
            is_open
        });
        for (id, ty) in candidates {
            let label = format!("its type is `{}`", self.types.show(ty));
            let message = format!("the type of `{}` is not determined", id.name);
            self.report(
                Diagnostic::warning(Code("undetermined-type"), message)
                    .primary(id.span, label)
                    .note(VALUE_RESTRICTION)
                    .help("add a type annotation, or make it a function"),
            );
        }
    }

    fn rec_binds(&mut self, binds: &'a [ast::ValBind]) -> Vec<(Var, Expr)> {
        let start = self.bound.len();
        let heads: Vec<_> = binds.iter().map(|bind| self.rec_pattern(&bind.pat)).collect();
        self.bind_recursively(start);
        (binds.iter().zip(heads))
            .map(|(bind, (var, ty, reason))| (var, self.check(&bind.exp, ty, reason)))
            .collect()
    }

    /// All the names in the pattern of a `val rec` are one variable, even those of constructors.
    fn rec_pattern(&mut self, whole: &'a ast::Pat) -> (Var, Ty, Reason) {
        let (ty, mut reason) = (self.types.fresh(), Reason::Recursion(whole.span));
        let (mut names, mut rest) = (Vec::new(), Some(whole));
        while let Some(pat) = rest.take() {
            let mut annotation = None;
            match &pat.kind {
                ast::PatKind::Wild => {}
                ast::PatKind::Id(id) if id.path.is_empty() => names.extend(id.as_short()),
                ast::PatKind::Typed(inner, written) => {
                    (rest, annotation) = (Some(&**inner), Some(written))
                }
                ast::PatKind::As(id, written, inner) => {
                    names.push(*id);
                    (rest, annotation) = (Some(&**inner), written.as_ref());
                }
                _ => self.report(
                    Diagnostic::error(Code("pattern-mismatch"), "`val rec` binds functions")
                        .primary(pat.span, "this pattern cannot match a function"),
                ),
            }
            if let Some(annotation) = annotation {
                let written = self.ty(annotation);
                self.expect(ty, written, annotation.span, reason);
                reason = Reason::Annotation(annotation.span);
            }
        }
        let var = match names.first() {
            Some(&id) => self.new_var(id, ty),
            None => self.program.add_var(Symbol::new("_"), self.types.birthplace.path, ty),
        };
        self.bound.extend(names.into_iter().map(|id| Bound { id, var, ty }));
        (var, ty, reason)
    }

    /// Lets the functions that `self.bound` holds from `start` on see each other.
    fn bind_recursively(&mut self, start: usize) {
        let end = self.bound.len();
        for index in start..end {
            let id = self.bound[index].id;
            if [Symbol::TRUE, Symbol::FALSE, Symbol::NIL, Symbol::CONS, Symbol::REF]
                .contains(&id.name)
            {
                self.report_rebinding(id, "this name is reserved");
            } else if let Some(severity) = self.context.annotations.valrec_constr
                && !self.context.quiet
                && let Some(constructor) = self.find_constructor(id.name)
            {
                let message = format!("this function hides the constructor `{}`", id.name);
                self.report(
                    Diagnostic::new(severity, Code("rebound-constructor"), message)
                        .primary(id.span, "defined as a function here")
                        .secondary(constructor.span, "declared as a constructor here"),
                );
            }
        }
        self.bound.extend_from_within(start..end);
        self.bind_vars(end);
    }

    fn close_functions(&mut self, funcs: Vec<(Var, Expr)>, start: usize, level: Level) {
        let own = funcs.iter().map(|&(var, _)| self.program.vars[var].ty);
        let tys = own.chain(self.bound[start..].iter().map(|bound| bound.ty));
        let params = self.types.generalise(tys, level);
        self.decls.push(Decl::Rec { params, funcs: funcs.into() });
    }

    fn fun_binds(&mut self, binds: &'a [ast::FunBind], level: Level) {
        let start = self.bound.len();
        let mut shapes = Vec::with_capacity(binds.len());
        for bind in binds {
            let params: Tys = bind.clauses[0].params.iter().map(|_| self.types.fresh()).collect();
            let result = self.types.fresh();
            let ty = params.iter().rfold(result, |ty, &param| self.types.func(param, ty));
            let var = self.new_var(bind.name, ty);
            self.bound.push(Bound { id: bind.name, var, ty });
            shapes.push((var, ty, params, result));
        }
        self.bind_recursively(start);
        let funcs = (binds.iter().zip(shapes))
            .map(|(bind, (var, ty, params, result))| {
                let rules =
                    bind.clauses.iter().map(|it| self.clause(bind, it, &params, result)).collect();
                let checks = self.checks(self.context.annotations.matches, params[0]);
                let clauses =
                    self.program.matches.push(MatchData { rules, span: bind.span, checks });
                (var, self.program.add_expr(ExprKind::Fn(clauses), ty, bind.span))
            })
            .collect();
        self.close_functions(funcs, start, level);
    }

    fn clause(
        &mut self,
        bind: &ast::FunBind,
        clause: &'a ast::Clause,
        params: &[Ty],
        result: Ty,
    ) -> Rule {
        let (mark, start, first) = (self.scope.mark(), self.bound.len(), &bind.clauses[0]);
        let pats = (clause.params.iter().zip(&first.params).zip(params))
            .map(|((pat, first), &ty)| self.pat(pat, ty, Reason::Pattern(first.span)))
            .collect();
        self.bind_vars(start);
        let mut reason = match &first.result {
            _ if std::ptr::eq(clause, first) => Reason::Recursion(bind.name.span),
            Some(annotation) => Reason::Annotation(annotation.span),
            None => Reason::Arm(tail(&first.body)),
        };
        let mut result = result;
        if let Some(annotation) = &clause.result {
            let written = self.ty(annotation);
            self.expect(result, written, annotation.span, reason);
            (result, reason) = (written, Reason::Annotation(annotation.span));
        }
        let guard = clause.guard.as_ref().map(|guard| self.condition(guard, "if"));
        let body = self.check(&clause.body, result, reason);
        self.scope.pop_to(mark);
        Rule { pats, guard, body }
    }
}

pub const VALUE_RESTRICTION: &str = "only a value is polymorphic, not the result of a computation";
