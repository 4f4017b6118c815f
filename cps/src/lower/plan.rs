//! Cuts a function into Flat functions and lays out its frames.
//!
//! A Flat function starts at the function's entry, at each return point and handler, and at each
//! *head*: a continuation that two of them reach, unless it is small enough to copy into both.

use super::layout::{Record, Rep};
use super::{Shared, effort, fork, natives, stack};
use crate::analysis::{Cfg, Liveness, Loops, cold_conts};
use crate::ir::*;
use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;
use weft_abi::Descriptor;
use weft_flat::Effort;

/// How many statements and exits copies of one continuation may add, and how few are always copied.
const COPY_BUDGET: u32 = 24;
const ALWAYS_COPIED: u32 = 3;

/// Where a Flat function starts. Frames are named by their index.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Entry {
    /// Takes the continuation's parameters and then what is live there.
    Head(Cont),
    /// The whole of a native function.
    Native,
    /// Takes the arguments and then a closure with this many captures.
    Closure(usize),
    Return(usize),
    Raise(usize),
    Fork(usize, fork::Stub),
}

pub struct Frame {
    /// A continuation whose exit pushes this frame.
    pub site: Cont,
    /// Stored after the parent and, in a fork frame, the join slot.
    pub saved: Vec<Var>,
    /// Live too, but cheaper to compute again from the others, in this order.
    pub recomputed: Vec<Var>,
    pub record: Record,
    /// How many continuations push it.
    pub sites: usize,
    /// See [`stack::unchecked_results`].
    pub unchecked_results: Option<u64>,
}

pub struct Plan<'a> {
    pub id: FuncId,
    pub func: &'a Func,
    pub cfg: Cfg,
    pub liveness: Liveness,
    pub cold: EntitySet<Cont>,
    /// The continuations of the loops that need not poll.
    pub unpolled: EntitySet<Cont>,
    /// Where a profiled program leaves its loops. A poll there gives the callers for the samples taken inside.
    pub after_loops: EntitySet<Cont>,
    pub definitions: SecondaryMap<Var, Option<&'a Stmt>>,
    pub entries: indexmap::IndexSet<Entry, rustc_hash::FxBuildHasher>,
    pub frames: Vec<Frame>,
    /// The frame that each continuation's exit pushes.
    pub frame_at: SecondaryMap<Cont, Option<usize>>,
    /// The offset of that frame's descriptor among those of this function. Each call has its own.
    pub descriptor_at: SecondaryMap<Cont, usize>,
    pub descriptor_bytes: usize,
    /// Whether its body is one stacked function, the first of `entries`.
    pub is_stacked: bool,
    /// Whether it makes an object outside every loop.
    pub allocates_outside_loops: bool,
    /// What each loop asks of the Flat function that holds it.
    pub loop_efforts: SecondaryMap<Cont, Effort>,
    pub runs_once: bool,
}

/// The Flat functions that hold a continuation.
#[derive(Clone, Copy, PartialEq)]
enum Holder {
    One(Entry),
    /// At most this many.
    Several(u32),
}

impl<'a> Plan<'a> {
    pub fn of(shared: &Shared<'a>, id: FuncId) -> Plan<'a> {
        let func = &shared.program.funcs[id];
        let cfg = Cfg::of(func);
        let loops = Loops::of(&cfg);
        let builds = |stmt: &Stmt| {
            matches!(
                stmt.op,
                Op::Tuple | Op::Closure(_) | Op::Construct(_) | Op::Prim(Prim::RefNew)
            ) && natives::allocates(shared.program, &shared.layouts, stmt.op)
        };
        let unpolled =
            if shared.reach.forks { unpolled_conts(func, &cfg, &loops) } else { EntitySet::new() };
        let is_in_loop = |&cont: &Cont| loops.innermost(cont).is_some();
        let follows_loop = |cont: &Cont| {
            shared.reach.is_profiled && !is_in_loop(cont) && cfg.preds[*cont].iter().any(is_in_loop)
        };
        let mut after_loops = EntitySet::new();
        after_loops.extend(cfg.order.iter().copied().filter(follows_loop));
        let mut plan = Plan {
            after_loops,
            allocates_outside_loops: cfg.order.iter().any(|&cont| {
                loops.innermost(cont).is_none() && func.conts[cont].stmts.iter().any(builds)
            }),
            runs_once: func.top_level && loops.headers.is_empty(),
            loop_efforts: effort::of_loops(shared, func, &cfg, &loops, &unpolled),
            id,
            func,
            liveness: Liveness::of(func, &cfg),
            cold: cold_conts(func, &cfg),
            unpolled,
            cfg,
            definitions: SecondaryMap::new(),
            entries: Default::default(),
            frames: Vec::new(),
            frame_at: SecondaryMap::new(),
            descriptor_at: SecondaryMap::new(),
            descriptor_bytes: 0,
            is_stacked: shared.stacked.funcs.contains(id),
        };
        let closures = shared.reach.closures[id].iter().copied();
        if shared.natives[id].is_some() {
            plan.entries.insert(Entry::Native);
            plan.entries.extend(closures.map(Entry::Closure));
            return plan;
        }
        let is_alike = |captures| shared.is_stacked_closure(id, captures) == plan.is_stacked;
        // A closure without captures can enter the function itself.
        let needs_stub = |&captures: &usize| captures > 0 || !is_alike(captures);
        if shared.reach.calls[id] > 0
            || closures.len() > 1
            || closures.clone().any(|captures| captures == 0 || !is_alike(captures))
        {
            plan.entries.insert(Entry::Head(Cont::ENTRY));
        }
        plan.entries.extend(closures.filter(needs_stub).map(Entry::Closure));
        for stmt in plan.cfg.order.iter().flat_map(|&cont| &func.conts[cont].stmts) {
            stmt.var.into_iter().for_each(|var| plan.definitions[var] = Some(stmt));
        }
        plan.add_frames(shared);
        if !plan.is_stacked {
            plan.add_heads();
        }
        plan
    }

    pub fn is_head(&self, cont: Cont) -> bool {
        self.entries.contains(&Entry::Head(cont))
    }

    /// Where a closure with this many captures is entered.
    pub fn closure_entry(&self, captures: usize) -> Entry {
        if self.entries.contains(&Entry::Closure(captures)) {
            Entry::Closure(captures)
        } else {
            Entry::Head(Cont::ENTRY)
        }
    }

    /// Where the frame that `site` pushes sends a return and a raise.
    pub fn targets(&self, site: Cont) -> (Cont, Cont) {
        match &self.func.conts[site].exit {
            Exit::Call { ret, exn, .. } => (*ret, *exn),
            Exit::Fork(fork) => (fork.unstolen, fork.exn),
            _ => panic!("{site} pushes no frame"),
        }
    }

    fn needs_frame(&self, shared: &Shared, exit: &Exit) -> bool {
        let Exit::Call { call, ret, exn } = exit else { return matches!(exit, Exit::Fork(_)) };
        let never_returns =
            ret.is_local() && matches!(self.func.conts[*ret].exit, Exit::Unreachable);
        // Top-level code keeps its frame, for backtraces.
        let is_tail = *exn == Cont::RAISE
            && !self.func.top_level
            && (*ret == Cont::RETURN || never_returns && self.func.conts[*ret].stmts.is_empty());
        !is_tail && call.callee != Callee::Resume && shared.native(call).is_none()
    }

    fn add_frames(&mut self, shared: &Shared) {
        let mut known = FxHashMap::default();
        for rank in 0..self.cfg.order.len() {
            let site = self.cfg.order[rank];
            let exit = &self.func.conts[site].exit;
            if self.needs_frame(shared, exit) {
                let key = (self.targets(site), matches!(exit, Exit::Fork(_)).then_some(site));
                let index = *known.entry(key).or_insert_with(|| self.add_frame(shared, site));
                (self.frame_at[site], self.descriptor_at[site]) =
                    (Some(index), self.descriptor_bytes);
                self.frames[index].sites += 1;
                self.descriptor_bytes +=
                    key.1.map_or(size_of::<Descriptor>(), |_| fork::DESCRIPTOR_BYTES);
            }
        }
    }

    fn add_frame(&mut self, shared: &Shared, site: Cont) -> usize {
        let (index, exit) = (self.frames.len(), &self.func.conts[site].exit);
        let mut live = self.liveness.live_in_any(exit.successors());
        let (ret, exn) = self.targets(site);
        self.entries.extend((ret.is_local() && !self.is_stacked).then_some(Entry::Return(index)));
        self.entries.extend((exn.is_local() && !self.is_stacked).then_some(Entry::Raise(index)));
        let links = if let Exit::Fork(fork) = exit {
            live.extend(fork.right.args.iter().filter_map(|arg| arg.var()));
            live.sort_unstable();
            live.dedup();
            let stubs = fork::Stub::ALL
                .into_iter()
                .filter(|&stub| stub != fork::Stub::Joined || !self.is_stacked);
            self.entries.extend(stubs.map(|stub| Entry::Fork(index, stub)));
            2
        } else {
            1
        };
        let (saved, recomputed) = self.split_recomputable(&live);
        let reps = saved.iter().map(|&var| shared.layouts.rep(self.func.vars[var]));
        let record = Record::of(std::iter::repeat_n(Rep::POINTER, links).chain(reps));
        let unchecked_results = match exit {
            Exit::Call { call, .. } if self.is_stacked && ret.is_local() => {
                stack::unchecked_results(shared, shared.program.results_of(self.func, call))
            }
            _ => None,
        };
        self.frames.push(Frame { site, saved, recomputed, record, sites: 0, unchecked_results });
        index
    }

    /// Sets apart globals, and immutable fields of objects that are saved anyway.
    fn split_recomputable(&self, live: &[Var]) -> (Vec<Var>, Vec<Var>) {
        let source = |var: Var| {
            let stmt = self.definitions[var]?;
            let reads_object =
                matches!(stmt.op, Op::Select(_) | Op::Field(..) | Op::Prim(Prim::SeqLength));
            stmt.args
                .first()?
                .var()
                .filter(|object| reads_object && live.binary_search(object).is_ok())
        };
        let is_global =
            |var: Var| matches!(self.definitions[var], Some(Stmt { op: Op::GetGlobal(_), .. }));
        // One step only, so that a return waits for no chain of loads.
        let is_field = |var: Var| source(var).is_some_and(|object| source(object).is_none());
        let (mut recomputed, saved): (Vec<Var>, Vec<Var>) =
            live.iter().partition(|&&var| is_global(var) || is_field(var));
        recomputed.sort_by_key(|&var| !is_global(var));
        (saved, recomputed)
    }

    fn add_heads(&mut self) {
        let sizes = self.sizes_up_to_calls();
        let mut holders = SecondaryMap::with_default(Holder::Several(0));
        holders[Cont::ENTRY] = Holder::One(self.entries[0]);
        loop {
            for rank in 1..self.cfg.order.len() {
                let cont = self.cfg.order[rank];
                let incoming = self.incoming(&holders, cont, rank);
                let is_head = match incoming {
                    _ if self.is_head(cont) => true,
                    Holder::One(_) => false,
                    Holder::Several(count) => {
                        sizes[cont] > ALWAYS_COPIED
                            && sizes[cont].saturating_mul(count - 1) > COPY_BUDGET
                    }
                };
                self.entries.extend(is_head.then_some(Entry::Head(cont)));
                holders[cont] = if is_head { Holder::One(Entry::Head(cont)) } else { incoming };
            }
            // A loop that something else jumps back into is a function of its own.
            let is_shared = |&cont: &Cont| {
                !self.is_head(cont) && self.incoming(&holders, cont, usize::MAX) != holders[cont]
            };
            let loops =
                self.cfg.order.iter().copied().filter(|&cont| self.cfg.is_loop_header(cont));
            let shared: Vec<Cont> = loops.filter(is_shared).collect();
            if shared.is_empty() {
                return;
            }
            self.entries.extend(shared.into_iter().map(Entry::Head));
        }
    }

    /// What reaches `cont` from predecessors ranked below `below`.
    fn incoming(&self, holders: &SecondaryMap<Cont, Holder>, cont: Cont, below: usize) -> Holder {
        let preds = self.cfg.preds[cont].iter().filter(|&&pred| self.cfg.rank(pred) < below);
        let sources = preds.map(|&pred| match self.frame_at[pred] {
            None => holders[pred],
            Some(frame)
                if self.func.conts[pred].exit.successors().filter(|&next| next == cont).count()
                    == 1 =>
            {
                match self.targets(pred) {
                    (ret, _) if ret == cont => Holder::One(Entry::Return(frame)),
                    (_, exn) if exn == cont => Holder::One(Entry::Raise(frame)),
                    _ => Holder::One(Entry::Fork(frame, fork::Stub::Joined)),
                }
            }
            Some(_) => Holder::Several(1),
        });
        let count = |holder| if let Holder::Several(count) = holder { count } else { 1u32 };
        let meet = |a, b| match a {
            Holder::One(_) if a == b => a,
            _ => Holder::Several(count(a).saturating_add(count(b))),
        };
        sources.reduce(meet).expect("the continuation is reachable")
    }

    /// How much code a copy of each continuation brings with it. Loops are never copied.
    fn sizes_up_to_calls(&self) -> SecondaryMap<Cont, u32> {
        let mut sizes = SecondaryMap::<Cont, u32>::new();
        for &cont in self.cfg.order.iter().rev() {
            let data = &self.func.conts[cont];
            let following = data
                .exit
                .successors()
                .filter(|&next| next.is_local() && !self.cfg.is_loop_header(next));
            let after = match self.frame_at[cont] {
                Some(frame) => self.frames[frame].saved.len() as u32 + 6,
                None => following.fold(1u32, |total, next| total.saturating_add(sizes[next])),
            };
            sizes[cont] = if self.cfg.is_loop_header(cont) {
                u32::MAX
            } else {
                after.saturating_add(data.work().count() as u32)
            };
        }
        sizes
    }
}

fn unpolled_conts(func: &Func, cfg: &Cfg, loops: &Loops) -> EntitySet<Cont> {
    let mut unpolled = EntitySet::new();
    let is_marked = |header: Cont| {
        func.conts[header].stmts.iter().any(|stmt| stmt.op == Op::Prim(Prim::Unpolled))
    };
    unpolled.extend(loops.headers.iter().copied().filter(|&header| is_marked(header)));
    for &cont in &cfg.order {
        if loops.innermost(cont).is_some_and(|header| unpolled.contains(header)) {
            unpolled.insert(cont);
        }
    }
    unpolled
}
