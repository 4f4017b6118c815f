//! Says how much of a back end's effort each loop is worth.

use super::Shared;
use crate::analysis::{Cfg, Loops};
use crate::ir::*;
use cranelift_entity::{EntitySet, SecondaryMap};
use weft_flat::Effort;

/// Loop passes are slow on functions with more continuations than this.
const SMALL: usize = 40;

/// Loop passes are for a loop without calls that reads or writes memory, and any loop in a small function. They
/// gain nothing on a loop that only follows a list or calls.
pub fn of_loops(
    shared: &Shared,
    func: &Func,
    cfg: &Cfg,
    loops: &Loops,
    unpolled: &EntitySet<Cont>,
) -> SecondaryMap<Cont, Effort> {
    let [mut calls, mut computes, mut has_elements, mut is_scalar] =
        [(); 4].map(|()| EntitySet::new());
    for &cont in &cfg.order {
        let Some(header) = loops.innermost(cont) else { continue };
        let data = &func.conts[cont];
        is_scalar.extend(loops.around(cont).nth(1));
        is_scalar.extend(data.exit.calls().next().map(|_| header));
        calls.extend(data.exit.calls().find(|call| shared.native(call).is_none()).map(|_| header));
        for stmt in &data.stmts {
            use {BinaryOp::*, Prim::*};
            let is_element =
                matches!(stmt.op, Op::Prim(SeqGet(_) | SeqSet(_) | BytesGet | BytesSet));
            let is_work = matches!(stmt.op, Op::Prim(RefGet(_) | Binary(Mul | FMul)));
            has_elements.extend(is_element.then_some(header));
            computes.extend((is_element || is_work).then_some(header));
            is_scalar.extend((!may_vectorise(shared, func, stmt)).then_some(header));
        }
    }
    let mut efforts = SecondaryMap::with_default(Effort::RunsOnce);
    for &header in &loops.headers {
        let polls = shared.reach.forks && !unpolled.contains(header);
        if has_elements.contains(header) && !is_scalar.contains(header) && !polls {
            efforts[header] = Effort::Vectors;
        } else if cfg.order.len() <= SMALL || computes.contains(header) && !calls.contains(header) {
            efforts[header] = Effort::Loops;
        }
    }
    efforts
}

fn may_vectorise(shared: &Shared, func: &Func, stmt: &Stmt) -> bool {
    use Prim::*;
    let is_pointer =
        |value: Value| shared.layouts.rep(shared.program.consts.type_of(func, value)).pointer;
    match stmt.op {
        Op::Prim(Overflows(_)) => false,
        Op::Prim(SeqSet(_) | RefSet(_) | BytesSet) => !is_pointer(stmt.args[stmt.args.len() - 1]),
        Op::Prim(SeqGet(_) | RefGet(_) | BytesGet | Unpolled) => true,
        _ => stmt.effect(&shared.program.imports) == Effect::None,
    }
}
