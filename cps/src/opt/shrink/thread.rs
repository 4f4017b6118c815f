//! Jump threading: case of known constructor across a join.
//!
//! Given `jump k(SOME x)` and `k(y): switch y ...`, the jump gets its own copy of `k`, whose switch is
//! then decided. Loop headers are left alone, since a copy would give the loop a second entry.

use crate::analysis::Cfg;
use crate::ir::*;
use crate::opt::context::Context;
use crate::opt::edit::{Definitions, copy};
use crate::opt::ssa;
use cranelift_entity::EntitySet;

/// The most statements worth copying to decide a switch.
const MAX_COPIED: usize = 6;

pub fn run(func: &mut Func, cfg: &Cfg, cx: &Context) -> bool {
    let is_candidate = |&cont: &Cont| {
        let data = &func.conts[cont];
        !data.params.is_empty()
            && data.work().count() <= MAX_COPIED
            && !data.stmts.iter().any(|stmt| matches!(stmt.op, Op::SetGlobal(_)))
            && matches!(data.exit, Exit::Switch { .. })
            && !cfg.is_loop_header(cont)
    };
    let joins: Vec<Cont> = cfg.order[1..].iter().copied().filter(is_candidate).collect();
    if joins.is_empty() {
        return false;
    }
    let definitions = Definitions::of(func);
    let mut threaded = Vec::new();
    for &join in &joins {
        let preds = cfg.preds[join].iter();
        threaded.extend(
            preds.filter_map(|&pred| {
                Some((pred, join, outcome(func, cx, &definitions, pred, join)?))
            }),
        );
    }
    let mut reassigned = EntitySet::new();
    for &(pred, join, to) in &threaded {
        let (data, args) = (func.conts[join].clone(), std::mem::take(func.jump_args(pred)));
        reassigned.extend(data.defined());
        let stmts =
            data.params.iter().zip(args).map(|(&param, arg)| copy(param, arg)).chain(data.stmts);
        func.conts[pred].stmts.extend(stmts);
        func.conts[pred].exit = Exit::Jump { to, args: Values::new() };
    }
    if !threaded.is_empty() {
        ssa::repair(func, &reassigned);
    }
    !threaded.is_empty()
}

/// Where the switch of `join` goes when it is reached from `pred`.
fn outcome(
    func: &Func,
    cx: &Context,
    definitions: &Definitions,
    pred: Cont,
    join: Cont,
) -> Option<Cont> {
    let (Exit::Jump { args, .. }, Exit::Switch { on, cases, default }) =
        (&func.conts[pred].exit, &func.conts[join].exit)
    else {
        return None;
    };
    let passed = |value: Value| {
        func.conts[join]
            .params
            .iter()
            .position(|&param| Some(param) == value.var())
            .map_or(value, |at| args[at])
    };
    let constructor = |value: Value| match definitions.built(func, cx.consts, passed(value))?.op {
        Op::Construct(con) => Some(con),
        _ => None,
    };
    let truth = |holds| Case::Con(if holds { Con::TRUE } else { Con::FALSE });
    let case = match definitions.stmt(func, *on).map(|test| (test.op, &test.args[..])) {
        Some((Op::Prim(prim @ Prim::Compare(_)), &[left, right])) => {
            let bits = [cx.consts.bits_of(passed(left))?, cx.consts.bits_of(passed(right))?];
            truth(
                crate::eval::scalar(
                    prim,
                    &cx.types[cx.consts.type_of(func, left)],
                    &cx.types[Type::BOOL],
                    &bits,
                )? != 0,
            )
        }
        Some((Op::Prim(Prim::Identical), &[left, right])) => {
            let (left, right) = (constructor(left)?, constructor(right)?);
            (left != right || cx.types.cons[left].fields.is_empty())
                .then(|| truth(left == right))?
        }
        Some((Op::Prim(Prim::IsSmall), &[number])) => (definitions.stmt(func, passed(number))?.op
            == Op::Prim(Prim::ToSmall))
        .then(|| truth(true))?,
        _ => cx
            .consts
            .bits_of(passed(*on))
            .map(Case::Int)
            .or_else(|| constructor(*on).map(Case::Con))?,
    };
    cases.iter().find(|arm| arm.0 == case).map(|arm| arm.1).or(*default)
}
