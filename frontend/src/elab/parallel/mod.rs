//! The parallel forms of `.pml` files, which become calls of the Basis's internal structures.
//!
//! The operands are checked first, so that a mistake is reported in the program's own terms. The
//! calls are then built as typed terms, whose variables no name in the program can reach or hide.

mod build;
mod cancel;
mod pcase;
mod pval;

use rustc_hash::{FxHashMap, FxHashSet};

use self::pval::Future;
use super::Elaborator;
use super::env::Item;
use super::mismatch::Reason;
use crate::annotations::Extension;
use crate::ast::{self, Namespace, Parallel};
use crate::diagnostic::Code;
use crate::library::LibraryName;
use crate::source::Span;
use crate::symbol::Symbol;
use crate::typed::{Decl, Expr, ExprKind, Pat, PatKind, Ty, TyCon, Var};

const ARRAYS: &str = "WeftPArray";
const RACES: &str = "WeftRace";
const TASKS: &str = "WeftTask";

/// What `cancel` needs to know of the forms that have been built.
#[derive(Default)]
pub struct Forms {
    futures: Vec<Future>,
    /// For each variable of a `pval`: its future, and its place in that future's result.
    awaited: FxHashMap<Var, (usize, usize)>,
    /// The futures whose `let` has not ended, each with the number of declarations up to its own.
    open: Vec<(usize, usize)>,
    /// The functions that are called only while their form runs.
    inner_functions: FxHashSet<Expr>,
    /// The forms that have such functions, each with the arms of which it runs one last.
    callers: FxHashMap<Expr, Vec<Expr>>,
}

impl<'a> Elaborator<'a> {
    pub(super) fn parallel(&mut self, form: &'a Parallel, span: Span) -> (Expr, Ty) {
        let expr = match form {
            Parallel::Tuple(parts) => {
                let (decls, parts) = self.side_by_side(parts, span, |this, exp| this.exp(exp).0);
                let tuple = self.tuple_of(&parts, span);
                self.let_of(decls, tuple)
            }
            Parallel::Array(elements) => self.array_literal(elements, span),
            Parallel::Range { first, last, step } => {
                let reason = Reason::Parallel("a range counts in `int`s");
                let parts = [first, last].into_iter().chain(step);
                let parts: Vec<_> = parts.map(|part| self.integer(part, reason)).collect();
                self.call(ARRAYS, if step.is_some() { "range" } else { "upTo" }, &parts, span)
            }
            Parallel::Comprehension { body, generators, filter } => {
                self.comprehension(body, generators, filter.as_ref(), span)
            }
            Parallel::Index(array, index) => self.index(array, index, span),
            Parallel::Choice(operands) => {
                let mut outcome = None;
                let mut operand = |exp| {
                    let expr = self.agree(exp, &mut outcome, Reason::Choice);
                    self.inner_thunk(expr)
                };
                let operands: Vec<_> = operands.iter().map(&mut operand).collect();
                let list = self.list_of(&operands, span);
                self.call_with_functions(RACES, "choose", &[list], span)
            }
            Parallel::Spawn(body) => {
                let errors = self.errors;
                let reason = Reason::Parallel("`spawn` needs an expression that gives `unit`");
                let body = self.check(body, self.types.unit, reason);
                if self.errors > errors && self.is_function(body) {
                    self.advise("`spawn` takes an expression: write `spawn f ()` or `CML.spawn f`");
                }
                let thunk = self.thunk(body);
                self.call("WeftThread", "spawn", &[thunk], span)
            }
            Parallel::Case { subjects, arms, otherwise } => {
                self.pcase(subjects, arms, otherwise.as_ref(), span)
            }
        };
        self.expansive = true;
        (expr, self.ty_of(expr))
    }

    /// The names of the syntax's own arrays, which a `.pml` file sees unless it binds them.
    pub(super) fn implicit_item(&mut self, namespace: Namespace, name: Symbol) -> Option<Item> {
        let is_implicit = matches!(name.as_str(), "PArray" | "parray")
            && self.context.annotations.allows(Extension::Parallel);
        let provider = self.libraries.provider(LibraryName::Weft, namespace, name);
        self.library_item(provider.filter(|_| is_implicit)?, namespace, name, false)
    }

    /// Declarations that evaluate `parts` in parallel, and then an expression for each value.
    /// A part that is a value already gets no fork.
    fn side_by_side(
        &mut self,
        parts: &'a [ast::Exp],
        span: Span,
        mut elaborate: impl FnMut(&mut Self, &'a ast::Exp) -> Expr,
    ) -> (Vec<Decl>, Vec<Expr>) {
        let (mut values, mut work) = (Vec::new(), Vec::new());
        for part in parts {
            self.expansive = false;
            let mut expr = elaborate(self, part);
            if self.expansive {
                let (pat, var) = self.temporary(self.ty_of(expr), part.span);
                work.push((pat, expr));
                expr = self.var_of(var, part.span);
            }
            values.push(expr);
        }
        let all = (!work.is_empty()).then(|| self.fork(&work, span));
        (all.into_iter().map(|(pat, expr)| build::val(pat, expr)).collect(), values)
    }

    /// One binding that does all of `work`, in a balanced tree of forks.
    fn fork(&mut self, work: &[(Pat, Expr)], span: Span) -> (Pat, Expr) {
        if let [only] = work {
            return *only;
        }
        let halves: [_; 2] = work.split_at(work.len() / 2).into();
        let halves = halves.map(|half| self.fork(half, span));
        let thunks = halves.map(|(_, expr)| self.inner_thunk(expr));
        let both = self.call_with_functions("WeftPair", "par", &thunks, span);
        (self.tuple_pat(&halves.map(|(pat, _)| pat), span), both)
    }

    fn array_literal(&mut self, elements: &'a [ast::Exp], span: Span) -> Expr {
        let mut outcome = None;
        let (decls, values) = self.side_by_side(elements, span, |this, exp| {
            this.agree(exp, &mut outcome, Reason::Element)
        });
        let element = outcome.map_or_else(|| self.types.fresh(), |(ty, _)| ty);
        let ty = self.types.con(TyCon::VECTOR, &[element]);
        let vector = self.program.add_expr(ExprKind::Vector(values.into()), ty, span);
        let array = self.call(ARRAYS, "fromVector", &[vector], span);
        self.let_of(decls, array)
    }

    fn comprehension(
        &mut self,
        body: &'a ast::Exp,
        generators: &'a [(ast::Pat, ast::Exp)],
        filter: Option<&'a ast::Exp>,
        span: Span,
    ) -> Expr {
        let title = "a generator draws from a parallel array";
        let sources: Vec<_> = generators.iter().map(|it| self.array(&it.1, title)).collect();
        let (mark, start) = (self.scope.mark(), self.bound.len());
        let mut zipped = None;
        for ((pat, exp), (mut source, element)) in generators.iter().zip(sources) {
            let mut pat = self.pat(pat, element, Reason::Pattern(exp.span));
            if let Some((pats, sources)) = zipped {
                pat = self.tuple_pat(&[pats, pat], span);
                source = self.call(ARRAYS, "zip", &[sources, source], span);
            }
            zipped = Some((pat, source));
        }
        let (pat, source) = zipped.expect("a comprehension has a generator");
        self.bind_vars(start);
        let test = filter.map(|filter| self.condition(filter, "where"));
        let mut body = self.exp(body).0;
        self.scope.pop_to(mark);
        if let Some(test) = test {
            let kept = self.call(ARRAYS, "keep", &[body], span);
            let dropped = self.call(ARRAYS, "drop", &[], span);
            let ty = self.ty_of(kept);
            self.unify_generated(ty, dropped);
            body = self.program.add_expr(ExprKind::If(test, kept, dropped), ty, span);
        }
        let checks = self.checks(self.context.annotations.matches, self.program.pats[pat].ty);

        let function = self.function(build::rule(pat, body), checks, span);
        self.forms.inner_functions.insert(function);
        let name = if test.is_some() { "mapPartial" } else { "map" };
        self.call_with_functions(ARRAYS, name, &[function, source], span)
    }

    fn index(&mut self, array: &'a ast::Exp, index: &'a ast::Exp, span: Span) -> Expr {
        let is_operation = |exp: &ast::Exp| matches!(exp.kind, ast::ExpKind::Infix(..));
        let errors = self.errors;
        let (subject, _) = self.array(array, "`!` after an operand indexes a parallel array");
        if self.errors > errors && self.is_function(subject) {
            self.advise("write `f (!r)` to pass what a `ref` holds, or `op !` for the function");
            return self.var_of(self.placeholder, span);
        }
        let place = self.integer(index, Reason::Parallel("an index must be an `int`"));
        if self.errors > errors && (is_operation(array) || is_operation(index)) {
            self.advise("`!` binds more loosely than `+` and `^`: write `x + (a ! i)`");
        }
        self.call(ARRAYS, "sub", &[subject, place], span)
    }

    /// An expression that must be a parallel array, and the type of its elements.
    fn array(&mut self, exp: &'a ast::Exp, title: &'static str) -> (Expr, Ty) {
        let (expr, found) = self.exp(exp);
        let element = self.types.fresh();
        let array = self.library_type(ARRAYS, "parray", element);
        let is_known = self.types.find(found) != self.types.error;
        let fits = self.expect(array, found, exp.span, Reason::Parallel(title));
        (expr, if fits && is_known { element } else { self.types.error })
    }

    fn integer(&mut self, exp: &'a ast::Exp, reason: Reason) -> Expr {
        let int = self.types.con(self.types.defaults.int, &[]);
        self.check(exp, int, reason)
    }

    fn is_function(&mut self, expr: Expr) -> bool {
        self.types.as_func(self.ty_of(expr)).is_some()
    }

    /// If an operand has just been found to have the wrong type, gives this help for that.
    fn advise(&mut self, help: &str) {
        if let Some(last) = self.diagnostics.last_mut()
            && last.code == Code("argument-mismatch")
        {
            last.help = vec![help.into()];
        }
    }

    fn wildcard(&mut self, ty: Ty, span: Span) -> Pat {
        self.program.add_pat(PatKind::Wild, ty, span)
    }
}
