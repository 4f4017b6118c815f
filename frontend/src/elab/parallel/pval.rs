//! `pval (x, SOME y) = e` becomes
//!
//! ```text
//! val future = start (fn () => let val (x, SOME y) = e in (x, y) end)
//! ```
//!
//! and each later `y` becomes `#2 (await future)`. `cancel` then says when the future stops.

use super::TASKS;
use crate::ast;
use crate::elab::Elaborator;
use crate::elab::env::{Item, Status, Target, Value};
use crate::elab::pat::Bound;
use crate::elab::ty::Unguarded;
use crate::source::Span;
use crate::symbol::Symbol;
use crate::typed::{Decl, Expr, ExprKind, Ty, Var};

pub struct Future {
    pub task: Var,
    /// The right side, as a function.
    pub thunk: Expr,
    /// The rest of its `let`. A future outside any expression has none, and is never cancelled.
    pub scope: Option<Expr>,
    /// The calls that wait for it.
    pub uses: Vec<Expr>,
    variables: usize,
}

impl<'a> Elaborator<'a> {
    pub(in crate::elab) fn pval(&mut self, bind: &'a ast::ValBind, span: Span) {
        let mut unguarded = Unguarded::default();
        unguarded.pat(&bind.pat);
        unguarded.exp(&bind.exp);
        let (start, is_local) = (self.bound.len(), self.types.birthplace.in_expression);
        let mut variables = Vec::new();
        self.values(&[], unguarded, |this, scope| {
            let decl = this.monomorphic_bind(bind, scope);
            variables = this.bound[start..].to_vec();
            // A pattern with no variable has no use to wait at, so it makes a plain `val`.
            if variables.is_empty() {
                this.decls.push(decl);
            } else {
                this.start_future(decl, &variables, is_local, span);
            }
        });
        for Bound { id, var, ty } in variables {
            let (status, target) = (Status::Variable, Target::Awaited(var));
            self.scope
                .bind(id.name, Item::Value(Value { scheme: ty, status, target, span: id.span }));
        }
    }

    fn start_future(&mut self, decl: Decl, variables: &[Bound], is_local: bool, span: Span) {
        let values: Vec<_> = variables.iter().map(|bound| self.var_of(bound.var, span)).collect();
        let result = self.tuple_of(&values, span);
        let body = self.let_of(vec![decl], result);
        let thunk = self.thunk(body);
        let started = self.call(TASKS, "start", &[thunk], span);
        let (pat, task) = self.temporary(self.ty_of(started), span);
        self.decls.push(super::build::val(pat, started));

        let (forms, future) = (
            &mut self.forms,
            Future { task, thunk, scope: None, uses: Vec::new(), variables: variables.len() },
        );
        let number = forms.futures.len();
        forms.futures.push(future);
        forms
            .awaited
            .extend((variables.iter().zip(0..)).map(|(it, place)| (it.var, (number, place))));
        if is_local {
            forms.open.push((number, self.decls.len()));
        }
    }

    /// A use of a variable that a `pval` binds. A signature may have given it another name for `ty`.
    pub(in crate::elab) fn awaited(&mut self, var: Var, ty: Ty, span: Span) -> Expr {
        let (number, place) = self.forms.awaited[&var];
        let task = self.var_of(self.forms.futures[number].task, span);
        let result = self.call_with_functions(TASKS, "await", &[task], span);
        self.forms.futures[number].uses.push(result);
        self.expansive = true;
        if self.forms.futures[number].variables == 1 {
            self.program.exprs[result].ty = ty;
            return result;
        }
        let selector = ExprKind::Selector(Symbol::new(&(place + 1).to_string()));
        let selector =
            self.program.add_expr(selector, self.types.func(self.ty_of(result), ty), span);
        self.program.add_expr(ExprKind::Apply(selector, result), ty, span)
    }

    /// Ends the `let` whose declarations begin at `start`: what follows each of its `pval`s becomes
    /// an inner `let`, which is that future's scope. Gives the new body.
    pub(in crate::elab) fn close_futures(&mut self, start: usize, mut body: Expr) -> Expr {
        while let Some((number, end)) = self.forms.open.pop_if(|&mut (_, end)| end > start) {
            let rest = self.decls.split_off(end);
            body = self.let_of(rest, body);
            self.forms.futures[number].scope = Some(body);
        }
        body
    }
}
