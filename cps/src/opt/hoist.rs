//! Reads the globals and the lengths that a loop needs before the loop.
//!
//! A back end cannot, since it does not know that these reads are safe behind a failed bounds check, and
//! with them in the way it does not vectorise. Loops with calls are left alone: their frames would grow.

use super::context::Context;
use super::edit::Definitions;
use crate::analysis::{Cfg, Loops, cold_conts};
use crate::ir::*;
use cranelift_entity::{EntitySet, SecondaryMap};

/// How many loops out a statement may move.
const MAX_LEVELS: usize = 4;

pub fn run(func: &mut Func, cx: &mut Context) {
    let cfg = Cfg::of(func);
    let loops = Loops::of(&cfg);
    if loops.headers.is_empty() {
        return;
    }
    let (cold, definitions, mut unsuitable) =
        (cold_conts(func, &cfg), Definitions::of(func), EntitySet::new());
    for &cont in &cfg.order {
        let data = &func.conts[cont];
        if data.exit.calls().next().is_some()
            || data.stmts.iter().any(|stmt| may_define_global(func, cx, stmt))
        {
            unsuitable.extend(loops.around(cont).take(MAX_LEVELS));
        }
    }
    let has_other_entry = |&header: &Cont| {
        cfg.preds[header]
            .iter()
            .any(|&pred| cfg.rank(pred) >= cfg.rank(header) && !cfg.dominates(header, pred))
    };
    unsuitable.extend(loops.headers.iter().copied().filter(has_other_entry));
    // The header before which each moved statement now stands.
    let mut moved_before = SecondaryMap::<Var, Option<Cont>>::new();
    let mut hoisted = SecondaryMap::<Cont, Vec<Stmt>>::new();
    for &cont in
        cfg.order.iter().filter(|&&cont| loops.innermost(cont).is_some() && !cold.contains(cont))
    {
        func.conts[cont].stmts.retain(|stmt| {
            let is_outside = |header: Cont, var: Var| match moved_before[var] {
                Some(before) => before == header || !loops.contains(header, before),
                None => !loops.contains(header, definitions.cont(var)),
            };
            let can_leave = |&header: &Cont| {
                !unsuitable.contains(header)
                    && stmt
                        .args
                        .iter()
                        .filter_map(|arg| arg.var())
                        .all(|var| is_outside(header, var))
            };
            let is_safe = matches!(stmt.op, Op::GetGlobal(_) | Op::Prim(Prim::SeqLength));
            let outermost = loops
                .around(cont)
                .take(if is_safe { MAX_LEVELS } else { 0 })
                .take_while(can_leave)
                .last();
            let Some((var, header)) = stmt.var.zip(outermost) else { return true };
            moved_before[var] = Some(header);
            hoisted[header].push(stmt.clone());
            false
        });
    }
    for (header, stmts) in hoisted.iter_mut().filter(|(_, stmts)| !stmts.is_empty()) {
        let before = func.add_preheader(&cfg, header);
        func.conts[before].stmts = std::mem::take(stmts);
    }
    if moved_before.values().any(Option::is_some) {
        super::shrink::run(func, cx);
    }
}

/// What another thread stores may lead to code that uses a global which was set after this loop began.
fn may_define_global(func: &Func, cx: &Context, stmt: &Stmt) -> bool {
    use Prim::*;
    let is_number =
        |var: Var| matches!(cx.types[func.vars[var]], TypeKind::Int(_) | TypeKind::Real(_));
    match stmt.op {
        Op::Prim(RefGet(_) | SeqGet(_) | RefCompareSwap | SeqCompareSwap) => {
            cx.facts.overlaps_top_level && !stmt.var.is_some_and(is_number)
        }
        op => matches!(op, Op::SetGlobal(_)),
    }
}
