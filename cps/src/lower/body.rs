//! Lowers the continuations that one Flat function holds.

use super::builder::Builder;
use super::convention::{ON_RAISE, ON_RETURN};
use super::layout::Rep;
use super::plan::{Entry, Plan};
use super::stack::{WAYS, Way};
use super::{Links, Shared, natives};
use crate::ir::*;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use weft_flat::{self as flat, Block, Effort, Local, Operand, Operands, Ty};

pub struct Body<'a> {
    pub b: Builder<'a>,
    pub shared: &'a Shared<'a>,
    pub links: &'a Links<'a>,
    pub plan: &'a Plan<'a>,
    pub entry: Entry,
    locals: FxHashMap<Var, Local>,
    /// Each continuation's block, and the least room with which it is entered.
    blocks: FxHashMap<Cont, (Block, usize)>,
    /// The ranks of the continuations still to lower.
    queue: BinaryHeap<Reverse<usize>>,
    /// The continuation being lowered, and its next statement.
    pub point: (Cont, usize),
    /// The wrapped result that came with each overflow test.
    pub wrapped: FxHashMap<(Cont, BinaryOp, Value, Value), Local>,
    /// The builder's count of unwindings at the start of this continuation.
    pub unwindings: usize,
    /// In a stacked function, where the calls with each frame go when they raise or unwind.
    /// With several calls, the local says which descriptor to write.
    pub abnormal: FxHashMap<usize, (Block, Option<Local>)>,
    /// The block that raises each constant to the caller.
    pub raises: FxHashMap<Value, Block>,
    /// In a stacked function, its parameters and the block after the check at its entry.
    start: Option<(Vec<(Local, Rep)>, Block)>,
}

/// The function, and if it is stacked the descriptors that it adds.
pub fn lower(
    shared: &Shared,
    links: &Links,
    plan: &Plan,
    entry: Entry,
) -> (flat::Func, Option<flat::Data>) {
    let func = plan.func;
    let effort = if plan.runs_once { Effort::RunsOnce } else { Effort::Straight };
    let pos = shared.places.for_line_table(func.pos, shared.places.of_entry(plan.id));
    let mut b = Builder::new(shared, func.name.to_string(), pos, effort);
    let is_stacked = match entry {
        Entry::Closure(captures) => shared.is_stacked_closure(plan.id, captures),
        Entry::Head(_) => plan.is_stacked,
        _ => false,
    };
    if is_stacked {
        let first_point = WAYS * plan.frames.len() as u64;
        b.become_stacked(
            &shared.machine_types(&func.results),
            links.code(plan.id, entry),
            links.data(plan.id),
            first_point,
        );
    }
    let (locals, blocks, queue, wrapped, abnormal) = Default::default();
    let (first, point) = (b.block, (Cont::ENTRY, 0));
    let mut body = Body {
        b,
        shared,
        links,
        plan,
        entry,
        locals,
        blocks,
        queue,
        point,
        wrapped,
        unwindings: 0,
        abnormal,
        raises: FxHashMap::default(),
        start: None,
    };
    match entry {
        Entry::Head(cont) => body.enter_head(cont),
        Entry::Native => body.enter_native(),
        Entry::Closure(captures) => body.enter_closure(captures),
        Entry::Return(frame) => body.resume(frame, Way::Return),
        Entry::Raise(frame) => body.resume(frame, Way::Raise),
        Entry::Fork(frame, stub) => body.enter_fork_stub(frame, stub),
    }
    // In reverse postorder, so that the room left by every forward edge is known.
    while let Some(Reverse(rank)) = body.queue.pop() {
        body.lower_cont(plan.cfg.order[rank]);
    }
    if let Some((params, start)) = &body.start {
        (body.b.block, body.b.place) = (first, shared.places.of_entry(plan.id));
        let checks_heap = body.checks_heap_at_entry();
        body.b.guard_entry(params, *start, !plan.frames.is_empty(), checks_heap);
    }
    (
        body.b.func,
        body.b
            .stack
            .filter(|_| plan.is_stacked && entry == plan.entries[0])
            .map(|stack| stack.descriptors),
    )
}

impl Body<'_> {
    pub fn rep(&self, var: Var) -> Rep {
        self.shared.layouts.rep(self.plan.func.vars[var])
    }

    pub fn machine_types(&self, vars: &[Var]) -> Vec<Ty> {
        vars.iter().map(|&var| self.rep(var).ty).collect()
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.shared.program.consts.type_of(self.plan.func, value)
    }

    pub fn local(&mut self, var: Var) -> Local {
        let ty = self.rep(var).ty;
        *self.locals.entry(var).or_insert_with(|| self.b.local(ty))
    }

    pub fn operand(&mut self, value: Value) -> Operand {
        match (value.var(), value.constant()) {
            (Some(var), _) => self.local(var).into(),
            (_, constant) => {
                self.shared.statics.value(constant.expect("a value is a variable or a constant"))
            }
        }
    }

    pub fn operands(&mut self, values: &[Value]) -> Operands {
        values.iter().map(|&value| self.operand(value)).collect()
    }

    pub fn define(&mut self, var: Var, value: Operand) {
        let local = self.local(var);
        self.b.assign(local, value);
    }

    pub fn live_locals(&mut self, vars: &[Var]) -> Vec<(Local, Rep)> {
        vars.iter().map(|&var| (self.local(var), self.rep(var))).collect()
    }

    /// What the current statement, and what follows it, needs.
    pub fn live(&mut self) -> Vec<(Local, Rep)> {
        let (cont, index) = self.point;
        self.live_locals(&self.plan.liveness.live_before(&self.plan.func.conts[cont], index))
    }

    /// The same if allocating `bytes` may collect; otherwise nothing, since finding it takes time.
    pub fn live_unless_room(&mut self, bytes: usize) -> Vec<(Local, Rep)> {
        if self.b.room >= bytes { Vec::new() } else { self.live() }
    }

    /// Takes parameters of these forms. A stacked function leaves its entry block open for a check.
    pub fn enter(&mut self, reps: Vec<Rep>) -> Operands {
        let values = self.b.enter(reps.iter().map(|rep| rep.ty));
        if self.b.stack.is_some() {
            self.b.room = if self.checks_heap_at_entry() { weft_abi::ALLOCATION_SLACK } else { 0 };
            self.b.block = self.b.new_block(false);
            self.start = Some((
                values.iter().filter_map(|value| value.local()).zip(reps).collect(),
                self.b.block,
            ));
        }
        values
    }

    fn checks_heap_at_entry(&self) -> bool {
        self.plan.allocates_outside_loops && self.plan.entries[0] == self.entry
    }

    /// Polls, unless this path has just done so. Only other workers and the profiler need polls.
    pub fn poll(&mut self) {
        if self.shared.reach.polls() && self.b.room == 0 {
            let live = self.live();
            self.b.check_heap(&live);
        }
    }

    fn enter_head(&mut self, cont: Cont) {
        let (params, live) = (&self.plan.func.conts[cont].params, self.plan.liveness.live_in(cont));
        let values = self.enter(params.iter().chain(live).map(|&var| self.rep(var)).collect());
        params.iter().chain(live).zip(values).for_each(|(&var, value)| self.define(var, value));
        let block = self.block_for(cont);
        self.b.exit(flat::Exit::Goto(block));
    }

    fn lower_cont(&mut self, cont: Cont) {
        let data = &self.plan.func.conts[cont];
        (self.b.block, self.b.room) = self.blocks[&cont];
        (self.point, self.unwindings) = ((cont, 0), self.b.unwindings);
        self.b.place = self.shared.places.of_cont(self.plan.id, cont);
        if self.plan.cfg.is_loop_header(cont) {
            self.b.room = 0;
            if self.shared.reach.forks && !self.plan.unpolled.contains(cont) {
                self.poll();
            }
        } else if self.plan.after_loops.contains(cont) && !self.plan.cold.contains(cont) {
            self.poll();
        }
        for stmt in &data.stmts {
            self.lower_stmt(stmt);
            self.point.1 += 1;
        }
        let Shared { program, layouts, reach, .. } = self.shared;
        if reach.is_profiled
            && data.stmts.iter().any(|stmt| natives::allocates(program, layouts, stmt.op))
        {
            self.b.note_allocator();
        }
        match &data.exit {
            _ if let Some(exception) = data.raised_constant() => self.raise_constant(exception),
            Exit::Jump { to, args } => {
                let args = self.operands(args);
                self.go(*to, &args);
            }
            Exit::Switch { on, cases, default } => self.lower_switch(*on, cases, *default),
            Exit::Call { call, ret, exn } => self.lower_call(call, *ret, *exn),
            Exit::Fork(fork) => self.lower_fork(fork),
            Exit::Unreachable => self.b.exit(flat::Exit::Unreachable),
        }
    }

    /// The block of a continuation that this Flat function holds, for an edge from the current block.
    fn block_for(&mut self, cont: Cont) -> Block {
        let (block, room) = self.blocks.entry(cont).or_insert_with(|| {
            let block = self.b.new_block(false);
            self.b.func.blocks[block].cold = self.plan.cold.contains(cont);
            let (places, pos) = (&self.shared.places, self.plan.func.conts[cont].pos);
            self.b.func.blocks[block].pos =
                places.for_line_table(pos, places.of_cont(self.plan.id, cont));
            self.queue.push(Reverse(self.plan.cfg.rank(cont)));
            (block, usize::MAX)
        });
        *room = self.b.room.min(*room);
        if self.plan.cfg.rank(cont) <= self.plan.cfg.rank(self.point.0)
            && self.plan.cfg.is_loop_header(cont)
        {
            self.b.func.effort = self.b.func.effort.max(self.plan.loop_efforts[cont]);
        }
        *block
    }

    fn is_elsewhere(&self, cont: Cont) -> bool {
        self.entry != Entry::Head(cont) && self.plan.is_head(cont)
    }

    /// A block that leads to `cont`, which takes no parameters.
    pub fn edge_to(&mut self, cont: Cont) -> Block {
        if !self.is_elsewhere(cont) {
            return self.block_for(cont);
        }
        self.b.settled_alloc();
        let (from, edge) = (self.b.block, self.b.new_block(self.plan.cold.contains(cont)));
        self.b.block = edge;
        self.go(cont, &[]);
        self.b.block = from;
        edge
    }

    /// Ends the block by passing `args` to `to`.
    pub fn go(&mut self, to: Cont, args: &[Operand]) {
        if !to.is_local() {
            return match self.entry {
                Entry::Native => self.leave_native(to, args),
                _ => self.b.leave(
                    if to == Cont::RETURN { ON_RETURN } else { ON_RAISE },
                    args.iter().copied(),
                ),
            };
        }
        if self.is_elsewhere(to) {
            let live: Operands =
                self.plan.liveness.live_in(to).iter().map(|&var| self.local(var).into()).collect();
            let code = self.links.code(self.plan.id, Entry::Head(to));
            return self.b.jump(code, self.b.frame.into(), args.iter().copied().chain(live));
        }
        // Only a loop can pass one of its parameters to another.
        let in_loop = self.plan.cfg.is_loop_header(to) && args.len() > 1;
        let args: Operands =
            args.iter().map(|&arg| if in_loop { self.b.copy(arg) } else { arg }).collect();
        self.plan.func.conts[to]
            .params
            .iter()
            .zip(args)
            .for_each(|(&param, arg)| self.define(param, arg));
        let block = self.block_for(to);
        self.b.exit(flat::Exit::Goto(block));
    }
}
