//! Moves pure statements down to the paths that need them.
//!
//! An allocation may cross a call, since the object kept its parts alive anyway. A read may not, since
//! that would keep the whole object alive, and neither may arithmetic, whose operands the frame would hold.

use super::context::Context;
use super::edit::stretches;
use crate::analysis::{Cfg, Loops};
use crate::ir::*;
use cranelift_entity::SecondaryMap;

/// How far up the dominator tree a search goes, which keeps the pass linear.
const MAX_STEPS: usize = 48;

pub fn run(func: &mut Func, cx: &Context) {
    if func.conts.len() <= 3 {
        return;
    }
    let cfg = Cfg::of(func);
    let (loops, stretch) = (Loops::of(&cfg), stretches(func, &cfg));
    let up_from = |cont: Cont| {
        std::iter::successors(Some(cont), |&cont| Some(cfg.idom(cont))).take(MAX_STEPS)
    };
    // The lowest continuation that dominates every use of a variable that has been seen so far.
    let mut needed_by = SecondaryMap::<Var, Option<Cont>>::new();
    let note = |needed_by: &mut SecondaryMap<Var, Option<Cont>>, value: Value, user: Cont| {
        let Some(var) = value.var() else { return };
        let common =
            |known| up_from(known).find(|&above| cfg.dominates(above, user)).unwrap_or(Cont::ENTRY);
        needed_by[var] = Some(needed_by[var].map_or(user, common));
    };
    // Each list is in reverse order.
    let mut arrivals = SecondaryMap::<Cont, Vec<Stmt>>::new();
    for &cont in cfg.order.iter().rev() {
        func.conts[cont].exit.values().for_each(|value| note(&mut needed_by, value, cont));
        let mut kept = Vec::new();
        for stmt in std::mem::take(&mut func.conts[cont].stmts).into_iter().rev() {
            let effect = stmt.effect(cx.imports);
            let may_move = effect <= Effect::Builds && !follows_its_test(func, &cfg, cont, &stmt);
            let lowest = stmt.var.and_then(|var| needed_by[var]).filter(|_| may_move);
            let may_cross_calls =
                effect == Effect::Builds && stmt.args.len() <= 3 || stmt.args.is_empty();
            let suits = |&below: &Cont| {
                loops.innermost(below) == loops.innermost(cont)
                    && (may_cross_calls || stretch[below] == stretch[cont])
            };
            let below = lowest
                .into_iter()
                .flat_map(up_from)
                .take_while(|&below| below != cont && cfg.dominates(cont, below));
            // Only a branch can spare the work.
            let is_conditional = |&below: &Cont| {
                stmt.args.is_empty()
                    || !matches!(func.conts[cfg.idom(below)].exit, Exit::Call { .. })
            };
            let home = below.filter(suits).find(is_conditional).unwrap_or(cont);
            stmt.args.iter().for_each(|&arg| note(&mut needed_by, arg, home));
            if home == cont { kept.push(stmt) } else { arrivals[home].push(stmt) }
        }
        kept.reverse();
        func.conts[cont].stmts = kept;
    }
    for (cont, arrived) in arrivals.iter_mut() {
        func.conts[cont].stmts.splice(0..0, arrived.drain(..).rev());
    }
}

/// The overflow test just before has computed this result already.
fn follows_its_test(func: &Func, cfg: &Cfg, cont: Cont, stmt: &Stmt) -> bool {
    let (Op::Prim(Prim::Binary(op)), &[pred]) = (stmt.op, &cfg.preds[cont][..]) else {
        return false;
    };
    let test = func.conts[pred].stmts.last();
    test.is_some_and(|test| test.op == Op::Prim(Prim::Overflows(op)) && test.args == stmt.args)
}
