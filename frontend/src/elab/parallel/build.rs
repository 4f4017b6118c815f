//! Builds the typed terms that the parallel forms stand for.

use std::rc::Rc;

use crate::ast::Namespace;
use crate::diagnostic::{Code, Diagnostic};
use crate::elab::Elaborator;
use crate::elab::env::{Item, Structure, Target, Value};
use crate::elab::mismatch::Reason;
use crate::elab::types::Tys;
use crate::library::LibraryName;
use crate::source::Span;
use crate::symbol::Symbol;
use crate::typed::{
    Checks, Decl, Expr, ExprKind, Match, MatchData, Pat, PatKind, Rule, Ty, TyCon, Var,
};

pub fn val(pat: Pat, expr: Expr) -> Decl {
    Decl::Val { params: [].into(), pat, expr, checks: Checks::NONE }
}

pub fn rule(pat: Pat, body: Expr) -> Rule {
    Rule { pats: [pat][..].into(), guard: None, body }
}

impl Elaborator<'_> {
    pub(super) fn ty_of(&self, expr: Expr) -> Ty {
        self.program.exprs[expr].ty
    }

    pub(super) fn span_of(&self, expr: Expr) -> Span {
        self.program.exprs[expr].span
    }

    /// A member of an internal structure. Only a Basis given by `WEFT_BASIS` can lack one.
    fn library_member<T>(
        &mut self,
        structure: &str,
        name: &str,
        member: impl FnOnce(&mut Self, Rc<Structure>, Symbol) -> Option<T>,
    ) -> Option<T> {
        let (namespace, symbol) = (Namespace::Structure, Symbol::new(structure));
        let provider = self.libraries.provider(LibraryName::Internal, namespace, symbol);
        let found = match provider.and_then(|it| self.library_item(it, namespace, symbol, false)) {
            Some(Item::Structure(found)) => member(self, found, Symbol::new(name)),
            _ => None,
        };
        if found.is_none() {
            let message = format!("the Basis has no `{structure}.{name}`");
            self.report(Diagnostic::error(Code("unreadable-basis"), message));
        }
        found
    }

    pub(super) fn library_value(&mut self, structure: &str, name: &str) -> Option<Value> {
        self.library_member(structure, name, |this, found, name| found.value(&mut this.types, name))
    }

    pub(super) fn library_type(&mut self, structure: &str, name: &str, argument: Ty) -> Ty {
        let tycon = self.library_member(structure, name, |_, found, name| found.tycon_named(name));
        tycon.map_or(self.types.error, |tycon| self.types.con(tycon, &[argument]))
    }

    /// A constructor of an internal datatype, as a pattern of type `ty`.
    pub(super) fn library_pattern(
        &mut self,
        (structure, name): (&str, &str),
        argument: Option<Pat>,
        ty: Ty,
        span: Span,
    ) -> Pat {
        let kind = match self.library_value(structure, name).map(|value| value.target) {
            Some(Target::Con(con)) => PatKind::Con(con, argument),
            _ => PatKind::Wild,
        };
        self.program.add_pat(kind, ty, span)
    }

    /// Applies an internal function to the tuple of `arguments`, which have been checked.
    pub(super) fn call(&mut self, home: &str, name: &str, arguments: &[Expr], span: Span) -> Expr {
        let argument = self.tuple_of(arguments, span);
        let Some(function) = self.library_value(home, name) else {
            return self.var_of(self.placeholder, span);
        };
        let (callee, ty) = self.use_value(function, span);
        let (param, result) = self.types.as_func(ty).unwrap_or((ty, self.types.error));
        let result = if self.unify_generated(param, argument) { result } else { self.types.error };
        self.program.add_expr(ExprKind::Apply(callee, argument), result, span)
    }

    /// Like [`Self::call`], where some of the arguments hold inner functions.
    pub(super) fn call_with_functions(
        &mut self,
        home: &str,
        name: &str,
        arguments: &[Expr],
        span: Span,
    ) -> Expr {
        let call = self.call(home, name, arguments, span);
        self.forms.callers.insert(call, Vec::new());
        call
    }

    /// Gives `expr` the type `ty`. That fails only for an operand that has been reported.
    pub(super) fn unify_generated(&mut self, ty: Ty, expr: Expr) -> bool {
        let found = self.ty_of(expr);
        if self.errors > 0 {
            return self.types.unify(ty, found).is_ok();
        }
        self.expect(ty, found, self.span_of(expr), Reason::Argument(Span::NONE))
    }

    /// A new variable, and the pattern that binds it.
    pub(super) fn temporary(&mut self, ty: Ty, span: Span) -> (Pat, Var) {
        let var = self.program.add_var(Symbol::new("_"), self.types.birthplace.path, ty);
        (self.program.add_pat(PatKind::Var(var), ty, span), var)
    }

    /// Adds a declaration of the value of `expr` to `decls`, and gives its variable.
    pub(super) fn declare(&mut self, expr: Expr, decls: &mut Vec<Decl>) -> Var {
        let (pat, var) = self.temporary(self.ty_of(expr), self.span_of(expr));
        decls.push(val(pat, expr));
        var
    }

    pub(super) fn var_of(&mut self, var: Var, span: Span) -> Expr {
        self.program.add_expr(ExprKind::Var(var), self.program.vars[var].ty, span)
    }

    /// A single part stands for itself.
    pub(super) fn tuple_of(&mut self, parts: &[Expr], span: Span) -> Expr {
        if let [only] = parts {
            return *only;
        }
        let tys: Tys = parts.iter().map(|&part| self.ty_of(part)).collect();
        self.program.add_expr(ExprKind::Tuple(parts.into()), self.types.tuple(&tys), span)
    }

    /// A single part stands for itself.
    pub(super) fn tuple_pat(&mut self, parts: &[Pat], span: Span) -> Pat {
        if let [only] = parts {
            return *only;
        }
        let tys: Tys = parts.iter().map(|&part| self.program.pats[part].ty).collect();
        self.program.add_pat(PatKind::Tuple(parts.into()), self.types.tuple(&tys), span)
    }

    /// There is at least one element, and all have one type.
    pub(super) fn list_of(&mut self, elements: &[Expr], span: Span) -> Expr {
        let ty = self.types.con(TyCon::LIST, &[self.ty_of(elements[0])]);
        self.program.add_expr(ExprKind::List(elements.into()), ty, span)
    }

    pub(super) fn let_of(&mut self, decls: Vec<Decl>, body: Expr) -> Expr {
        let (ty, span) = (self.ty_of(body), self.span_of(body));
        self.program.add_expr(ExprKind::Let(decls.into(), body), ty, span)
    }

    pub(super) fn match_of(&mut self, rules: Vec<Rule>, checks: Checks, span: Span) -> Match {
        self.program.matches.push(MatchData { rules: rules.into(), span, checks })
    }

    pub(super) fn function(&mut self, rule: Rule, checks: Checks, span: Span) -> Expr {
        let ty = self.types.func(self.program.pats[rule.pats[0]].ty, self.ty_of(rule.body));
        let rules = self.match_of(vec![rule], checks, span);
        self.program.add_expr(ExprKind::Fn(rules), ty, span)
    }

    /// `fn () => body`
    pub(super) fn thunk(&mut self, body: Expr) -> Expr {
        let span = self.span_of(body);
        let unit = self.wildcard(self.types.unit, span);
        self.function(rule(unit, body), Checks::NONE, span)
    }

    /// A thunk that is called only while its form runs.
    pub(super) fn inner_thunk(&mut self, body: Expr) -> Expr {
        let thunk = self.thunk(body);
        self.forms.inner_functions.insert(thunk);
        thunk
    }

    /// `thunk ()`, which has type `ty`.
    pub(super) fn forced(&mut self, thunk: Expr, ty: Ty) -> Expr {
        let span = self.span_of(thunk);
        let unit = self.tuple_of(&[], span);
        self.program.add_expr(ExprKind::Apply(thunk, unit), ty, span)
    }
}
