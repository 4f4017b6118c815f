//! Turns a `ref` that is only read and written in place into variables.
//!
//! Not sound for one that is live across a call that can return twice, since a second resumption must
//! see the writes of the first. A fork's branch can reach a `ref` only as an argument, which counts as an escape.

use crate::analysis::{Cfg, Liveness};
use crate::ir::*;
use crate::opt::context::Context;
use crate::opt::edit::copy;
use crate::opt::ssa;
use cranelift_entity::{EntitySet, SecondaryMap};

const NEW: Op = Op::Prim(Prim::RefNew);

pub fn has_candidates(func: &Func) -> bool {
    func.conts.values().any(|cont| cont.stmts.iter().any(|stmt| stmt.op == NEW))
}

pub fn run(func: &mut Func, cfg: &Cfg, cx: &Context) -> bool {
    if !has_candidates(func) {
        return false;
    }
    let local = local_cells(func, cfg, cx);
    let (mut fields, mut reassigned) = (SecondaryMap::<Var, Vars>::new(), EntitySet::new());
    for cell in local.iter() {
        fields[cell] =
            cx.types.fields(func.vars[cell]).iter().map(|&ty| func.vars.push(ty)).collect();
        reassigned.extend(fields[cell].iter().copied());
    }
    if local.iter().next().is_none() {
        return false;
    }
    for data in func.conts.values_mut() {
        for stmt in std::mem::take(&mut data.stmts) {
            let cell =
                if stmt.op == NEW { stmt.var } else { stmt.args.first().and_then(|arg| arg.var()) };
            match (
                cell.filter(|&cell| local.contains(cell)).map(|cell| &fields[cell]),
                stmt.op,
                stmt.var,
            ) {
                (Some(fields), NEW, _) => data
                    .stmts
                    .extend(fields.iter().zip(stmt.args).map(|(&field, arg)| copy(field, arg))),
                (Some(fields), Op::Prim(Prim::RefGet(at)), Some(var)) => {
                    data.stmts.push(copy(var, fields[usize::from(at)].into()))
                }
                (Some(fields), Op::Prim(Prim::RefSet(at)), _) => {
                    data.stmts.push(copy(fields[usize::from(at)], stmt.args[1]))
                }
                _ => data.stmts.push(stmt),
            }
        }
    }
    ssa::repair(func, &reassigned);
    true
}

fn local_cells(func: &Func, cfg: &Cfg, cx: &Context) -> EntitySet<Var> {
    let mut local = EntitySet::new();
    for data in cfg.order.iter().map(|&cont| &func.conts[cont]) {
        for stmt in &data.stmts {
            let in_place = matches!(stmt.op, Op::Prim(Prim::RefGet(_) | Prim::RefSet(_)));
            stmt.args[usize::from(in_place)..]
                .iter()
                .filter_map(|arg| arg.var())
                .for_each(|var| _ = local.remove(var));
            local.extend(stmt.var.filter(|_| stmt.op == NEW));
        }
        data.exit.values().filter_map(Value::var).for_each(|var| _ = local.remove(var));
    }
    let mut liveness = None;
    for exit in
        func.conts.values().map(|cont| &cont.exit).filter(|exit| cx.facts.may_resume_twice(exit))
    {
        let live =
            liveness.get_or_insert_with(|| Liveness::of(func, cfg)).live_in_any(exit.successors());
        live.into_iter().for_each(|var| _ = local.remove(var));
    }
    local
}
