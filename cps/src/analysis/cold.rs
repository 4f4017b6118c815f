//! Guesses which continuations rarely run.

use super::Cfg;
use crate::ir::*;
use cranelift_entity::EntitySet;

/// Those that are marked, can only end in a raise, follow an overflow, or are reached from such ones alone.
pub fn cold_conts(func: &Func, cfg: &Cfg) -> EntitySet<Cont> {
    let mut cold = EntitySet::with_capacity(func.conts.len());
    cold.insert(Cont::RAISE);
    for &cont in cfg.order.iter().rev() {
        let data = &func.conts[cont];
        if data.is_marked_cold() || data.exit.successors().all(|next| cold.contains(next)) {
            cold.insert(cont);
        }
    }
    if cold.contains(Cont::ENTRY) {
        // Raising is what this function is for.
        cold.clear();
    }
    for &cont in &cfg.order[1..] {
        let is_cold_edge =
            |&pred: &Cont| cold.contains(pred) || overflows_to(&func.conts[pred]) == Some(cont);
        if cfg.preds[cont].iter().filter(|&&pred| cfg.rank(pred) < cfg.rank(cont)).all(is_cold_edge)
        {
            cold.insert(cont);
        }
    }
    cold
}

fn overflows_to(cont: &ContData) -> Option<Cont> {
    let (test, yes, _) = cont.exit.as_branch()?;
    let last = cont.stmts.last()?;
    (last.var == test.var() && matches!(last.op, Op::Prim(Prim::Overflows(_)))).then_some(yes)
}
