//! Chooses the functions that become ordinary native calls.
//!
//! A function that cannot allocate, poll or recurse needs no heap frame from its caller, whose pointers
//! cannot move meanwhile. If it can raise, its first result is the exception, or 0.

use super::continuations::uses_frame;
use super::layout::{ConRep, Layouts};
use crate::analysis::{Cfg, Reach};
use crate::ir::*;
use cranelift_entity::{EntitySet, SecondaryMap};

/// Bounds the machine stack that a chain of native calls can take.
const MAX_DEPTH: u8 = 32;

#[derive(Clone, Copy)]
pub struct Native {
    pub raises: bool,
    depth: u8,
}

pub type Natives = SecondaryMap<FuncId, Option<Native>>;

pub fn choose(
    program: &Program,
    reach: &Reach,
    layouts: &Layouts,
    components: &[Vec<FuncId>],
) -> Natives {
    let mut natives = Natives::new();
    // The left branch of a fork runs above the fork's frame.
    let exits = reach
        .funcs
        .iter()
        .filter(|_| reach.forks)
        .flat_map(|&id| program.funcs[id].conts.values())
        .map(|cont| &cont.exit);
    let mut excluded = EntitySet::new();
    excluded.extend(
        exits.filter_map(|exit| if let Exit::Fork(fork) = exit { fork.left.known() } else { None }),
    );
    excluded.extend(program.roots());
    for &id in components.iter().flatten() {
        if !excluded.contains(id)
            && reach.calls[id] > 0
            && reach.callees[id].iter().all(|&callee| natives[callee].is_some())
        {
            natives[id] = examine(program, reach, layouts, &natives, &program.funcs[id]);
        }
    }
    natives
}

fn examine(
    program: &Program,
    reach: &Reach,
    layouts: &Layouts,
    natives: &Natives,
    func: &Func,
) -> Option<Native> {
    let cfg = Cfg::of(func);
    let mut native = Native { raises: false, depth: 0 };
    for &cont in &cfg.order {
        let data = &func.conts[cont];
        if reach.polls() && cfg.is_loop_header(cont)
            || data
                .stmts
                .iter()
                .any(|stmt| allocates(program, layouts, stmt.op) || uses_frame(program, stmt.op))
        {
            return None;
        }
        match &data.exit {
            Exit::Jump { to, .. } => native.raises |= *to == Cont::RAISE,
            Exit::Call { call: Call { callee: Callee::Func(callee), .. }, exn, .. } => {
                let callee = natives[*callee]?;
                native.raises |= callee.raises && (*exn == Cont::RAISE);
                native.depth = native.depth.max(callee.depth + 1);
            }
            Exit::Call { .. } | Exit::Fork(_) => return None,
            Exit::Switch { .. } | Exit::Unreachable => {}
        }
    }
    (native.depth < MAX_DEPTH).then_some(native)
}

/// Whether the operation takes room in the heap or may collect.
pub fn allocates(program: &Program, layouts: &Layouts, op: Op) -> bool {
    match op {
        Op::Tuple | Op::Closure(_) | Op::Prim(Prim::RefNew | Prim::SeqNew) => true,
        Op::Construct(con) => matches!(layouts.cons[con], ConRep::Boxed { .. }),
        Op::Prim(Prim::Import(import)) => {
            matches!(program.imports[import].mode, ImportMode::Collects | ImportMode::Blocking)
        }
        _ => false,
    }
}
