//! Chooses the hot recursive code that runs on the machine stack. See Note [Stacked code].

use super::continuations::uses_frame;
use super::natives::Natives;
use crate::analysis::{Cfg, Loops, Reach, components};
use crate::ir::*;
use cranelift_entity::{EntityRef, EntitySet, entity_impl};
use rayon::prelude::*;

/// Closed under calls: what a stacked function calls is stacked or native.
#[derive(Default)]
pub struct Stacked {
    pub funcs: EntitySet<FuncId>,
    /// The types of the closures that are entered by a stacked call.
    pub closures: EntitySet<Type>,
}

impl Stacked {
    pub fn is_empty(&self) -> bool {
        self.funcs.iter().next().is_none() && self.closures.iter().next().is_none()
    }
}

/// A function, or after all of them a function type, which stands for its closures.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Node(u32);
entity_impl!(Node);

#[derive(Clone, Default)]
struct Calls {
    callees: Vec<Node>,
    pushes_frame: bool,
    pushes_in_loop: bool,
    /// It takes or replaces its continuation, which must therefore be in the heap.
    needs_heap: bool,
}

pub fn choose(program: &Program, reach: &Reach, natives: &Natives) -> Stacked {
    let of_type = |ty: Type| Node::new(program.funcs.len() + ty.index());
    let mut calls = vec![Calls::default(); program.funcs.len() + program.types.all().len()];
    let examined: Vec<Calls> =
        reach.funcs.par_iter().map(|&id| examine(program, natives, id, of_type)).collect();
    for (&id, examined) in reach.funcs.iter().zip(examined) {
        calls[id.index()] = examined;
        for &captures in &reach.closures[id] {
            calls[of_type(program.closure_type(id, captures)).index()]
                .callees
                .push(Node::new(id.index()));
        }
    }
    let components =
        components(program.roots().into_iter().map(|root| Node::new(root.index())), |node| {
            &calls[node.index()].callees
        });
    let mut needs_heap = vec![false; calls.len()];
    for members in &components {
        let is_bound = |node: &Node| {
            calls[node.index()].needs_heap
                || calls[node.index()].callees.iter().any(|callee| needs_heap[callee.index()])
        };
        if members.iter().any(is_bound) {
            members.iter().for_each(|member| needs_heap[member.index()] = true);
        }
    }
    let mut chosen = vec![false; calls.len()];
    for members in components.iter().rev().filter(|members| !needs_heap[members[0].index()]) {
        let recurs = members.len() > 1 || calls[members[0].index()].callees.contains(&members[0]);
        let is_hot = |node: &Node| {
            chosen[node.index()]
                || calls[node.index()].pushes_in_loop
                || recurs && calls[node.index()].pushes_frame
        };
        if members.iter().any(is_hot) {
            members
                .iter()
                .flat_map(|member| calls[member.index()].callees.iter().chain([member]))
                .for_each(|node| chosen[node.index()] = true);
        }
    }
    let mut stacked = Stacked::default();
    stacked.funcs.extend(
        reach.funcs.iter().copied().filter(|&id| chosen[id.index()] && natives[id].is_none()),
    );
    stacked.closures.extend(program.types.all().filter(|&ty| chosen[of_type(ty).index()]));
    stacked
}

fn examine(
    program: &Program,
    natives: &Natives,
    id: FuncId,
    of_type: impl Fn(Type) -> Node,
) -> Calls {
    let func = &program.funcs[id];
    let cfg = Cfg::of(func);
    let loops = Loops::of(&cfg);
    let mut calls = Calls { needs_heap: program.roots().contains(&id), ..Calls::default() };
    for &cont in &cfg.order {
        let ContData { stmts, exit, .. } = &func.conts[cont];
        calls.needs_heap |= stmts.iter().any(|stmt| uses_frame(program, stmt.op));
        for call in
            exit.calls().filter(|call| call.known().is_none_or(|callee| natives[callee].is_none()))
        {
            calls.needs_heap |= matches!(call.callee, Callee::Capture | Callee::Resume);
            calls.callees.push(match call.closure() {
                Some(closure) => of_type(program.consts.type_of(func, closure)),
                None => {
                    Node::new(call.known().expect("a call names a function or a closure").index())
                }
            });
            calls.pushes_frame |= !exit.is_tail_call();
            calls.pushes_in_loop |= loops.innermost(cont).is_some();
        }
    }
    calls
}
