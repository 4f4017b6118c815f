//! Cancels each `pval` once no later use is possible, unless a closure has captured it.
//!
//! The way from a future's scope down to its last uses is followed, and each arm that turns off that
//! way begins by cancelling. The scope as a whole cancels when it returns or raises. A call in tail
//! position is made after that, so that a loop through a `pval` still runs in constant space.
//!
//! Runs once the whole program is typed. Types may be generalised by then, so nothing is unified.

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::TASKS;
use super::build::rule;
use crate::elab::{Elaborator, deep};
use crate::source::Span;
use crate::typed::{Checks, Con, Decl, Expr, ExprKind, Match, Var};

type Parents = SecondaryMap<Expr, Option<Expr>>;

/// How the scope of a future needs it.
enum Need {
    Unused,
    Captured,
    /// These expressions, and none outside them, may wait for it.
    Within(FxHashSet<Expr>),
}

/// The expressions at which tasks are cancelled. A task comes before those that it waits for.
#[derive(Default)]
struct Plan {
    before: Vec<(Expr, Var)>,
    after: Vec<(Expr, Var)>,
    scopes: Vec<(Expr, Var)>,
}

impl Elaborator<'_> {
    pub(in crate::elab) fn cancel_futures(&mut self) {
        if self.forms.futures.iter().all(|future| future.scope.is_none()) {
            return;
        }
        let Plan { before, after, scopes } = self.plan();
        for (expr, task) in after {
            self.rewrite(expr, |this, inner| this.then_cancel(inner, task));
        }
        for (expr, task) in before.into_iter().rev() {
            self.rewrite(expr, |this, inner| this.cancel_then(task, inner));
        }
        for (scope, task) in scopes {
            self.rewrite(scope, |this, inner| this.guarded(inner, task));
        }
    }

    fn plan(&mut self) -> Plan {
        let mut parents = Parents::new();
        for expr in self.program.exprs.keys() {
            self.program.each_child(expr, |child| parents[child] = Some(expr));
        }
        let mut plan = Plan::default();
        // By right side, the later futures that no closure has captured, and their uses.
        let mut later = FxHashMap::default();
        for number in (0..self.forms.futures.len()).rev() {
            let future = &self.forms.futures[number];
            let (task, thunk, Some(scope)) = (future.task, future.thunk, future.scope) else {
                continue;
            };
            let uses = future.uses.clone();
            match self.need(scope, uses.clone(), &parents, &later) {
                Need::Captured => {}
                Need::Unused => {
                    later.insert(thunk, Vec::new());
                    self.never_start(parents[scope].expect("a scope is the body of a `let`"));
                }
                Need::Within(users) => {
                    later.insert(thunk, uses);
                    self.release(scope, task, &users, &mut plan);
                    plan.scopes.push((scope, task));
                }
            }
        }
        plan
    }

    fn need(
        &self,
        scope: Expr,
        mut pending: Vec<Expr>,
        parents: &Parents,
        later: &FxHashMap<Expr, Vec<Expr>>,
    ) -> Need {
        let mut users = FxHashSet::default();
        while let Some(expr) = pending.pop() {
            if !users.insert(expr) || expr == scope {
                continue;
            }
            let is_function = matches!(self.program.exprs[expr].kind, ExprKind::Fn(_));
            match later.get(&expr) {
                // Another future waits for this one, for as long as it is needed itself.
                Some(uses) => pending.extend(uses),
                None if is_function && !self.forms.inner_functions.contains(&expr) => {
                    return Need::Captured;
                }
                None => pending.extend(parents[expr]),
            }
        }
        if users.contains(&scope) { Need::Within(users) } else { Need::Unused }
    }

    /// Removes the last declaration of the `let`, which starts a future.
    fn never_start(&mut self, outer: Expr) {
        if let ExprKind::Let(decls, _) = &mut self.program.exprs[outer].kind {
            *decls = decls[..decls.len() - 1].into();
        }
    }

    /// Plans the cancellations inside `expr`, after which nothing waits for `task`.
    fn release(&mut self, expr: Expr, task: Var, users: &FxHashSet<Expr>, plan: &mut Plan) {
        if !users.contains(&expr) {
            return plan.before.push((expr, task));
        }
        self.make_branches_explicit(expr);
        let any_uses = |all: &[Expr]| all.iter().any(|it| users.contains(it));
        let next = match (self.forms.callers.get(&expr), &self.program.exprs[expr].kind) {
            (Some(arms), _) if any_uses(arms) => arms.clone(),
            (Some(_), _) | (_, ExprKind::While(..)) => return plan.after.push((expr, task)),
            (_, &ExprKind::If(_, yes, no)) if any_uses(&[yes, no]) => vec![yes, no],
            (_, &ExprKind::Case(_, rules)) if self.rules_use(rules, users) => self.bodies(rules),
            (_, &ExprKind::Handle(body, rules)) if self.rules_use(rules, users) => {
                plan.after.push((body, task));
                self.bodies(rules)
            }
            (_, &ExprKind::Handle(body, rules)) => [vec![body], self.bodies(rules)].concat(),
            _ => {
                let mut last = None;
                self.program.each_child(expr, |child| last = users.get(&child).or(last));
                last.into_iter().copied().collect()
            }
        };
        deep(|| next.into_iter().for_each(|next| self.release(next, task, users, plan)));
    }

    fn rules_use(&self, rules: Match, users: &FxHashSet<Expr>) -> bool {
        let rules = self.program.matches[rules].rules.iter();
        rules
            .flat_map(|rule| rule.guard.into_iter().chain([rule.body]))
            .any(|it| users.contains(&it))
    }

    fn bodies(&self, rules: Match) -> Vec<Expr> {
        self.program.matches[rules].rules.iter().map(|rule| rule.body).collect()
    }

    /// Turns `andalso` and `orelse` into `if`.
    fn make_branches_explicit(&mut self, expr: Expr) {
        let constant = |this: &mut Self, con| {
            this.program.add_expr(ExprKind::Con(con), this.types.bool, this.span_of(expr))
        };
        self.program.exprs[expr].kind = match self.program.exprs[expr].kind {
            ExprKind::AndAlso(a, b) => ExprKind::If(a, b, constant(self, Con::FALSE)),
            ExprKind::OrElse(a, b) => ExprKind::If(a, constant(self, Con::TRUE), b),
            _ => return,
        };
    }

    /// Puts what `build` makes of `expr` in its place.
    fn rewrite(&mut self, expr: Expr, build: impl FnOnce(&mut Self, Expr) -> Expr) {
        let moved = self.program.exprs.push(self.program.exprs[expr].clone());
        if let Some(arms) = self.forms.callers.remove(&expr) {
            self.forms.callers.insert(moved, arms);
        }
        let built = build(self, moved);
        self.program.exprs[expr] = self.program.exprs[built].clone();
    }

    fn cancel_then(&mut self, task: Var, next: Expr) -> Expr {
        let (unit, span) = (self.types.unit, self.span_of(next));
        let Some(cancel) = self.library_value(TASKS, "cancel") else { return next };
        let ty = self.types.func(self.program.vars[task].ty, unit);
        let callee = self.program.add_expr(self.reference(cancel.target), ty, span);
        let call = ExprKind::Apply(callee, self.var_of(task, span));
        let both = [self.program.add_expr(call, unit, span), next];
        self.program.add_expr(ExprKind::Sequence(both.into()), self.ty_of(next), span)
    }

    fn then_cancel(&mut self, first: Expr, task: Var) -> Expr {
        let mut decls = Vec::new();
        let result = self.evaluated(first, &mut decls);
        let body = self.cancel_then(task, result);
        self.let_of(decls, body)
    }

    /// Adds the evaluation of `expr` to `decls`, and gives its value.
    fn evaluated(&mut self, expr: Expr, decls: &mut Vec<Decl>) -> Expr {
        let var = self.declare(expr, decls);
        self.var_of(var, self.span_of(expr))
    }

    /// `scope`, which cancels `task` however it is left.
    fn guarded(&mut self, scope: Expr, task: Var) -> Expr {
        let (ty, span) = (self.ty_of(scope), self.span_of(scope));
        let (mut spine, mut ends) = (Vec::new(), Vec::new());
        self.tail_positions(scope, &mut spine, &mut ends);
        let delays = ends.iter().any(|&end| self.is_call(end));
        if delays {
            let delayed = self.types.func(self.types.unit, ty);
            spine.into_iter().for_each(|expr| self.program.exprs[expr].ty = delayed);
            ends.into_iter().for_each(|end| self.rewrite(end, Self::delayed));
        }
        let handled = self.cancel_on_raise(scope, task, span);
        let closed = self.then_cancel(handled, task);
        if delays { self.forced(closed, ty) } else { closed }
    }

    fn cancel_on_raise(&mut self, body: Expr, task: Var, span: Span) -> Expr {
        let (ty, (pat, exception)) = (self.ty_of(body), self.temporary(self.types.exn, span));
        let raise = ExprKind::Raise(self.var_of(exception, span));
        let raise = self.program.add_expr(raise, ty, span);
        let handler = rule(pat, self.cancel_then(task, raise));
        let rules = self.match_of(vec![handler], Checks::NONE, span);
        self.program.add_expr(ExprKind::Handle(body, rules), ty, span)
    }

    /// Finds the `ends` that give the value of `expr`, and the `spine` that leads to them.
    fn tail_positions(&mut self, expr: Expr, spine: &mut Vec<Expr>, ends: &mut Vec<Expr>) {
        self.make_branches_explicit(expr);
        let next = match &self.program.exprs[expr].kind {
            _ if self.forms.callers.contains_key(&expr) => return ends.push(expr),
            &ExprKind::If(_, yes, no) => vec![yes, no],
            &ExprKind::Case(_, rules) => self.bodies(rules),
            &ExprKind::Let(_, body) => vec![body],
            ExprKind::Sequence(parts) => parts.last().into_iter().copied().collect(),
            _ => return ends.push(expr),
        };
        spine.push(expr);
        deep(|| next.into_iter().for_each(|next| self.tail_positions(next, spine, ends)));
    }

    /// Whether `expr` calls a function that cannot wait for a future of the scope.
    fn is_call(&self, expr: Expr) -> bool {
        use ExprKind::*;
        let Apply(callee, _) = self.program.exprs[expr].kind else { return false };
        !self.forms.callers.contains_key(&expr)
            && !matches!(self.program.exprs[callee].kind, Con(_) | Intrinsic(_) | Selector(_))
    }

    /// Evaluates all of `end` but its last call, and gives a thunk for the rest.
    fn delayed(&mut self, end: Expr) -> Expr {
        let mut decls = Vec::new();
        let rest = match self.program.exprs[end].kind {
            ExprKind::Apply(callee, argument) if self.is_call(end) => {
                let [callee, argument] =
                    [callee, argument].map(|it| self.evaluated(it, &mut decls));
                self.program.exprs[end].kind = ExprKind::Apply(callee, argument);
                end
            }
            _ => self.evaluated(end, &mut decls),
        };
        let thunk = self.thunk(rest);
        self.let_of(decls, thunk)
    }
}
