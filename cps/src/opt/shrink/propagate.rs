//! Carries what is known about values forward through the dominator tree.
//!
//! Replaces parameters that always get one value, folds statements, shares common subexpressions,
//! decides switches on known values, and calls known closures directly.

use super::fold::Folder;
use crate::analysis::Cfg;
use crate::ir::*;
use crate::opt::context::Context;
use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

/// Keeps a wide switch linear.
const MAX_CASES_LEARNED: usize = 64;

/// Says whether it decided a switch, after which more may follow.
pub fn run(func: &mut Func, cfg: &Cfg, cx: &mut Context) -> bool {
    let mut pass = Propagate {
        cfg,
        replacements: redundant_params(func, cfg),
        folder: Folder::new(cx, func.vars.len()),
        available: FxHashMap::default(),
        cases: vec![None; func.vars.len()],
        visited: vec![false; func.conts.len()],
        decided: false,
    };
    for cont in cfg.preorder() {
        if pass.enter(func, cont) {
            pass.rewrite(func, cont);
        } else {
            func.conts[cont].stmts.clear();
            func.conts[cont].exit = Exit::Unreachable;
        }
        pass.visited[cont.index()] = true;
    }
    pass.decided
}

/// For each variable, itself or the one value that it always has. Starts from the hope that every
/// parameter is redundant, so that it sees through nested loops.
fn redundant_params(func: &Func, cfg: &Cfg) -> Vec<Value> {
    let mut known: Vec<Option<Value>> = func.vars.keys().map(|var| Some(var.into())).collect();
    let only_jumps = |cont: Cont| {
        cfg.preds[cont].iter().all(|&pred| matches!(func.conts[pred].exit, Exit::Jump { .. }))
    };
    let joins: Vec<Cont> = cfg.order[1..]
        .iter()
        .copied()
        .filter(|&cont| !func.conts[cont].params.is_empty() && only_jumps(cont))
        .collect();
    let mut changed = joins.iter().any(|&cont| cfg.is_loop_header(cont));
    if changed {
        joins
            .iter()
            .flat_map(|&cont| &func.conts[cont].params)
            .for_each(|param| known[param.index()] = None);
    }
    let mut distinct = vec![false; func.vars.len()];
    while std::mem::take(&mut changed) {
        for &cont in &joins {
            for (index, &param) in func.conts[cont].params.iter().enumerate() {
                if distinct[param.index()] {
                    continue;
                }
                let before = known[param.index()];
                let mut incoming = cfg.preds[cont].iter().filter_map(|&pred| {
                    let Exit::Jump { args, .. } = &func.conts[pred].exit else { return None };
                    args[index].var().map_or(Some(args[index]), |var| {
                        known[var.index()].filter(|_| var != param)
                    })
                });
                let first = incoming.next();
                distinct[param.index()] = incoming.any(|value| Some(value) != first);
                known[param.index()] =
                    if distinct[param.index()] { Some(param.into()) } else { first };
                changed |= known[param.index()] != before;
            }
        }
    }
    func.vars.keys().map(|var| known[var.index()].unwrap_or(var.into())).collect()
}

struct Propagate<'a, 'cx> {
    cfg: &'a Cfg,
    folder: Folder<'a, 'cx>,
    replacements: Vec<Value>,
    /// The latest result of each pure operation, and where it was computed.
    available: FxHashMap<(Op, Type, [Value; 3]), (Value, Cont)>,
    /// The latest case that a switch has shown each variable to have, and from where on.
    cases: Vec<Option<(Case, Cont)>>,
    visited: Vec<bool>,
    decided: bool,
}

impl Propagate<'_, '_> {
    fn resolve(&self, mut value: Value) -> Value {
        while let Some(next) =
            value.var().map(|var| self.replacements[var.index()]).filter(|&next| next != value)
        {
            value = next;
        }
        value
    }

    /// Learns from the edges into `cont`, and says whether there still are any.
    fn enter(&mut self, func: &Func, cont: Cont) -> bool {
        let preds = &self.cfg.preds[cont];
        let still_leads_here = |pred: &Cont| match &func.conts[*pred].exit {
            Exit::Jump { to, .. } => *to == cont,
            exit => !matches!(exit, Exit::Unreachable),
        };
        let edges = || preds.iter().copied().filter(still_leads_here);
        if cont != Cont::ENTRY && edges().all(|pred| self.cfg.dominates(cont, pred)) {
            return false;
        }
        if let [pred] = preds[..]
            && let Exit::Switch { on, cases, .. } = &func.conts[pred].exit
            && let (Some(var), Some(&(case, _))) =
                (on.var(), cases.iter().take(MAX_CASES_LEARNED).find(|case| case.1 == cont))
        {
            self.cases[var.index()] = Some((case, cont));
        }
        for (index, &param) in func.conts[cont].params.iter().enumerate() {
            let mut incoming = edges().map(|pred| match &func.conts[pred].exit {
                Exit::Jump { args, .. } => Some(self.resolve(args[index])),
                _ => None,
            });
            if let Some(Some(first)) = incoming.next()
                && incoming.all(|value| value == Some(first))
                && edges().all(|pred| self.visited[pred.index()])
            {
                self.replacements[param.index()] = first;
            }
        }
        true
    }

    fn rewrite(&mut self, func: &mut Func, cont: Cont) {
        let mut stmts = std::mem::take(&mut func.conts[cont].stmts);
        stmts.retain_mut(|stmt| {
            stmt.args.iter_mut().for_each(|arg| *arg = self.resolve(*arg));
            let replacement = self.simplify(func, cont, stmt);
            stmt.var
                .zip(replacement)
                .map(|(var, value)| self.replacements[var.index()] = value)
                .is_none()
        });
        func.conts[cont].stmts = stmts;
        let exit = &mut func.conts[cont].exit;
        exit.values_mut().for_each(|value| *value = self.resolve(*value));
        for call in exit.calls_mut().filter(|call| call.callee == Callee::Closure) {
            if let Some((Op::Closure(callee), captures)) = self.folder.definition(call.args[0]) {
                *call = Call {
                    callee: Callee::Func(callee),
                    args: captures.iter().chain(&call.args[1..]).copied().collect(),
                };
            }
        }
        if let Exit::Switch { .. } = exit {
            self.decide(func, cont);
        }
    }

    /// The value that can replace the statement's result, if there is one.
    fn simplify(&mut self, func: &Func, cont: Cont, stmt: &mut Stmt) -> Option<Value> {
        let key = |op, ty, args: &[Value]| {
            (op, ty, std::array::from_fn(|index| args.get(index).copied().unwrap_or(Value::UNIT)))
        };
        let Some(var) = stmt.var else {
            if let Op::SetGlobal(global) = stmt.op {
                let ty = self.folder.cx.consts.type_of(func, stmt.args[0]);
                self.available.insert(key(Op::GetGlobal(global), ty, &[]), (stmt.args[0], cont));
            }
            return None;
        };
        if let Some(value) = self.folder.fold(func, var, stmt) {
            return Some(value);
        }
        if self.folder.is_shareable(func, stmt) {
            let known = self
                .available
                .entry(key(stmt.op, func.vars[var], &stmt.args))
                .or_insert((var.into(), cont));
            if known.0 != var.into() && self.cfg.dominates(known.1, cont) {
                return Some(known.0);
            }
            *known = (var.into(), cont);
        }
        self.folder.define(var, stmt);
        None
    }

    fn known_case(&self, value: Value, cont: Cont) -> Option<Case> {
        if let Some((Op::Construct(con), _)) = self.folder.definition(value) {
            return Some(Case::Con(con));
        }
        let shown =
            || self.cases[value.var()?.index()].filter(|known| self.cfg.dominates(known.1, cont));
        self.folder.cx.consts.bits_of(value).map(Case::Int).or_else(|| Some(shown()?.0))
    }

    fn decide(&mut self, func: &mut Func, cont: Cont) {
        let Exit::Switch { on, .. } = func.conts[cont].exit else { return };
        let (known, cons) = (
            self.known_case(on, cont),
            self.folder.cx.types.cons_of(self.folder.cx.consts.type_of(func, on)),
        );
        let exit = &mut func.conts[cont].exit;
        let Exit::Switch { cases, default, .. } = exit else { return };
        if let Some(known) = known {
            let target = cases.iter().find(|case| case.0 == known).map(|case| case.1).or(*default);
            *exit = target.map_or(Exit::Unreachable, |to| Exit::Jump { to, args: Values::new() });
            self.decided = true;
            return;
        }
        // Naming the one constructor that a default stands for lets its arm know it.
        if cons.len() == cases.len() + 1
            && cons.len() <= 8
            && let Some(target) = default.take()
        {
            let missing = cons
                .iter()
                .map(|&con| Case::Con(con))
                .find(|&con| cases.iter().all(|case| case.0 != con));
            cases.extend(missing.map(|case| (case, target)));
        }
    }
}
