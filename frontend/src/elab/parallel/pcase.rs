//! `pcase a & b of p & ? => x | otherwise => y` becomes
//!
//! ```text
//! let val (s, t) = (start (fn () => a), start (fn () => b))
//! in race ([any s, any t], fn () =>
//!      case (state s, state t) of
//!        (Returned p, _) => fire (fn () => x)
//!      | (Running, _) => wait () | (_, Running) => wait ()
//!      | _ => fire (fn () => y)) ()
//! end
//! ```
//!
//! So an arm runs after the subjects have been cancelled, and in tail position.

use super::build::rule;
use super::{RACES, TASKS};
use crate::ast::{self, Demand, ParallelArm};
use crate::elab::Elaborator;
use crate::elab::mismatch::Reason;
use crate::source::Span;
use crate::typed::{Checks, Con, Expr, ExprKind, Pat, Rule, Ty};

#[derive(Clone, Copy)]
struct Subject {
    span: Span,
    value: Ty,
    state: Ty,
}

impl<'a> Elaborator<'a> {
    pub(super) fn pcase(
        &mut self,
        exps: &'a [ast::Exp],
        arms: &'a [ParallelArm],
        otherwise: Option<&'a ast::Exp>,
        span: Span,
    ) -> Expr {
        let (mut decls, mut tasks, mut states, mut subjects) = (vec![], vec![], vec![], vec![]);
        for exp in exps {
            let (expr, value) = self.exp(exp);
            let thunk = self.inner_thunk(expr);
            let started = self.call(TASKS, "start", &[thunk], span);
            let task = self.declare(started, &mut decls);
            let [any, state] = [(TASKS, "any"), (RACES, "state")].map(|(home, name)| {
                let task = self.var_of(task, span);
                self.call(home, name, &[task], span)
            });
            tasks.push(any);
            states.push(state);
            subjects.push(Subject { span: exp.span, value, state: self.ty_of(state) });
        }

        let (mut rules, mut bodies, mut outcome) = (Vec::new(), Vec::new(), None);
        for arm in arms {
            let (mark, start) = (self.scope.mark(), self.bound.len());
            let demands = arm.demands.iter().zip(&subjects);
            let pats: Vec<_> = demands.map(|(demand, &it)| self.demand(demand, it)).collect();
            self.bind_vars(start);
            let guard = arm.guard.as_ref().map(|guard| self.condition(guard, "if"));
            let body = self.agree(&arm.body, &mut outcome, Reason::Arm);
            self.scope.pop_to(mark);
            bodies.push(body);
            rules.push(Rule { guard, ..rule(self.tuple_pat(&pats, span), self.fire(body)) });
        }
        let last = match (otherwise, outcome) {
            (Some(exp), _) => self.agree(exp, &mut outcome, Reason::Arm),
            (None, outcome) => {
                let (ty, _) = outcome.expect("a pcase has an arm");
                let failure = ExprKind::Con(Con::MATCH);
                let failure = self.program.add_expr(failure, self.types.exn, span);
                self.program.add_expr(ExprKind::Raise(failure), ty, span)
            }
        };
        bodies.push(last);
        let fired = self.fire(last);
        let decision = self.ty_of(fired);
        for running in 0..subjects.len() {
            let wait = self.call(RACES, "wait", &[], span);
            self.unify_generated(decision, wait);
            rules.push(rule(self.states_with(Some(running), &subjects, span), wait));
        }
        rules.push(rule(self.states_with(None, &subjects, span), fired));

        let (states, rules) =
            (self.tuple_of(&states, span), self.match_of(rules, Checks::NONE, span));
        let decide = self.program.add_expr(ExprKind::Case(states, rules), decision, span);
        let arguments = [self.list_of(&tasks, span), self.inner_thunk(decide)];
        let chosen = self.call(TASKS, "race", &arguments, span);
        let result = self.forced(chosen, self.ty_of(bodies[0]));
        let whole = self.let_of(decls, result);
        self.forms.callers.insert(whole, bodies);
        whole
    }

    fn demand(&mut self, demand: &'a Demand, Subject { span, value, state }: Subject) -> Pat {
        let (constructor, pat) = match demand {
            Demand::Nothing => return self.wildcard(state, span),
            Demand::Value(pat) => ("Returned", self.pat(pat, value, Reason::Pattern(span))),
            Demand::Exception(pat) => {
                ("Raised", self.pat(pat, self.types.exn, Reason::HandlerPattern))
            }
        };
        self.library_pattern((RACES, constructor), Some(pat), state, span)
    }

    /// The pattern that asks only for the subject at `running` to be running.
    fn states_with(&mut self, running: Option<usize>, subjects: &[Subject], span: Span) -> Pat {
        let pat = |(index, subject): (usize, &Subject)| match Some(index) == running {
            true => self.library_pattern((RACES, "Running"), None, subject.state, span),
            false => self.wildcard(subject.state, span),
        };
        let pats: Vec<_> = subjects.iter().enumerate().map(pat).collect();
        self.tuple_pat(&pats, span)
    }

    fn fire(&mut self, body: Expr) -> Expr {
        let thunk = self.inner_thunk(body);
        self.call(RACES, "fire", &[thunk], self.span_of(body))
    }
}
