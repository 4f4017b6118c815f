//! Inlining, contification and specialisation, with shrinking in between.
//!
//! Starts from `main` and finishes each callee before it decides about calls to it, so top-level code is
//! met in order, and what it shows about globals is known to the functions that come later. Calls from
//! one caller with the same continuations share one copy of the callee, which is contification.

mod globals;
mod policy;
mod specialise;
pub mod splice;

use super::context::Facts;
use super::edit::Definitions;
use super::shrink;
use crate::analysis::{Cfg, Loops, Reach, cold_conts};
use crate::ir::*;
use cranelift_entity::{EntitySet, SecondaryMap};
use indexmap::IndexMap;
use policy::{Site, Summary};
use rustc_hash::{FxBuildHasher, FxHashMap};
use specialise::Shape;

/// Each round can expose calls for the next; a program that applies itself would go on for ever.
const MAX_ROUNDS: usize = 10;
/// How many copies of one function may be unfinished at once, as for nested loops over one combinator.
const MAX_NESTED_COPIES: u8 = 4;
/// A function up to this size is copied for any number of calls; the copies of a larger one share a budget.
const ALWAYS_SPECIALISED: usize = 60;
const COPIES_OF_ONE: usize = 1200;

/// `generous` trades compile time for speed.
pub fn run(program: &mut Program, generous: bool) {
    let reach = Reach::of(program);
    let facts = Facts::of(program, &reach);
    let size: usize = reach.funcs.iter().map(|&id| program.funcs[id].size()).sum();
    let (nodes, copies) = Default::default();
    let mut inliner = Inliner {
        program,
        facts,
        nodes,
        copies,
        generous,
        copy_budget: 5_000 + size,
        kept_for_calls: size * 3 / 4,
    };
    reach.funcs.iter().for_each(|&id| inliner.recount(id));
    let roots = inliner.program.roots();
    for &root in &roots {
        inliner.nodes[root].mentions += 2;
        inliner.finish(root);
    }
    // What only closures name is left for last, when most of them have turned into calls.
    let mut pending = roots;
    let (mut seen, mut seen_consts) = (EntitySet::new(), EntitySet::new());
    while let Some(id) = pending.pop() {
        if seen.insert(id) {
            inliner.finish(id);
            pending.extend(&inliner.nodes[id].named);
            let mut consts: Vec<Const> = inliner.program.funcs[id]
                .conts
                .values()
                .flat_map(ContData::used)
                .filter_map(Value::constant)
                .collect();
            while let Some(constant) = consts.pop() {
                let kind = &inliner.program.consts[constant];
                if seen_consts.insert(constant) {
                    consts.extend(kind.parts());
                    pending.extend(if let ConstKind::Closure(func, _) = kind {
                        Some(*func)
                    } else {
                        None
                    });
                }
            }
        }
    }
}

#[derive(Clone, Default)]
struct Node {
    started: bool,
    /// Set when it is finished.
    summary: Option<Summary>,
    /// It was called while unfinished, so inlining it might never end.
    breaks_cycle: bool,
    /// It leads to a function that was unfinished at the time.
    reaches_cycle: bool,
    /// An estimate, which only guides the policy: inlining always copies.
    mentions: usize,
    /// Nothing mentions it, so what it names is not counted.
    is_dead: bool,
    /// How often it has been inlined when nothing else mentioned it. A specialised copy can be asked for again.
    times_inlined: usize,
    /// The size of all the specialised copies of it.
    copied: usize,
    /// The functions that its body names, once per mention.
    named: Vec<FuncId>,
    /// The function that this is a specialised copy of.
    origin: Option<FuncId>,
    unfinished_copies: u8,
}

struct Inliner<'a> {
    program: &'a mut Program,
    facts: Facts,
    nodes: SecondaryMap<FuncId, Node>,
    copies: FxHashMap<(FuncId, Vec<Shape>), FuncId>,
    generous: bool,
    /// How much more specialisation may add to the program.
    copy_budget: usize,
    kept_for_calls: usize,
}

impl Inliner<'_> {
    fn finish(&mut self, id: FuncId) {
        if !std::mem::replace(&mut self.nodes[id].started, true) {
            stacker::maybe_grow(1 << 17, 1 << 23, || self.optimise(id));
        }
    }

    fn optimise(&mut self, id: FuncId) {
        self.shrink(id);
        // Top-level code first builds its closures, so that the functions it then runs know them.
        for only_builders in
            [true, false].into_iter().skip(usize::from(!self.program.funcs[id].top_level))
        {
            for _ in 0..MAX_ROUNDS {
                if !self.improve_calls(id, only_builders) {
                    break;
                }
                self.shrink(id);
            }
        }
        if self.generous && self.specialise_closures(id) {
            self.recount(id);
        }
        let callees = self.callees(id, false);
        let is_open =
            |&callee: &FuncId| self.nodes[callee].started && self.nodes[callee].summary.is_none();
        let reaches_cycle =
            callees.iter().any(|callee| is_open(callee) || self.nodes[*callee].reaches_cycle);
        let node = &mut self.nodes[id];
        node.summary = Some(Summary::of(&self.program.funcs[id], &self.program.imports));
        node.reaches_cycle = reaches_cycle && !node.breaks_cycle;
        node.breaks_cycle &= reaches_cycle;
    }

    fn shrink(&mut self, id: FuncId) {
        loop {
            let (func, mut cx) = self.program.focus(id, &self.facts);
            splice::make_loop(id, func);
            shrink::run(func, &mut cx);
            let changed = splice::make_loop(id, func)
                || func.top_level && globals::learn(self.program, &mut self.facts, id);
            if !changed {
                return self.recount(id);
            }
        }
    }

    /// Brings the mentions that `id` accounts for up to date.
    fn recount(&mut self, id: FuncId) {
        let mut named = Vec::new();
        for data in self.program.funcs[id].conts.values() {
            named.extend(data.exit.calls().filter_map(Call::known));
            named.extend(data.stmts.iter().filter_map(|stmt| {
                if let Op::Closure(func) = stmt.op { Some(func) } else { None }
            }));
            let closure = |value: Value| {
                if let ConstKind::Closure(func, _) = self.program.consts[value.constant()?] {
                    Some(func)
                } else {
                    None
                }
            };
            named.extend(data.used().filter_map(closure));
        }
        // Recursive calls do not keep a function alive.
        named.retain(|&func| func != id);
        let mut gained = named.clone();
        let mut lost = std::mem::replace(&mut self.nodes[id].named, named);
        if self.nodes[id].is_dead {
            return;
        }
        while let Some(func) = gained.pop() {
            let node = &mut self.nodes[func];
            node.mentions += 1;
            if std::mem::take(&mut node.is_dead) {
                gained.extend(&node.named);
            }
        }
        while let Some(func) = lost.pop() {
            let node = &mut self.nodes[func];
            node.mentions = node.mentions.saturating_sub(1);
            if node.mentions == 0 && !std::mem::replace(&mut node.is_dead, true) {
                lost.extend(&node.named);
            }
        }
    }

    fn callees(&self, id: FuncId, only_builders: bool) -> Vec<FuncId> {
        let callees = self.program.funcs[id]
            .conts
            .values()
            .flat_map(|data| data.exit.calls())
            .filter_map(Call::known);
        callees.filter(|&callee| !only_builders || self.returns_function(callee)).collect()
    }

    fn returns_function(&self, id: FuncId) -> bool {
        let types = &self.program.types;
        let is_function = |&ty: &Type| matches!(types[ty], TypeKind::Func { .. });
        let holds_function = |&ty: &Type| match types.cons_of(ty) {
            [con] => types.cons[*con].fields.iter().any(is_function),
            _ => {
                is_function(&ty)
                    || matches!(&types[ty], TypeKind::Tuple(fields) if fields.iter().any(is_function))
            }
        };
        self.program.funcs[id].results.iter().any(holds_function)
    }

    /// Says whether it changed the function.
    fn improve_calls(&mut self, id: FuncId, only_builders: bool) -> bool {
        let callees = self.callees(id, only_builders);
        if callees.is_empty() {
            return false;
        }
        callees.iter().for_each(|&callee| self.visit(callee));
        // A copy is judged after its closures are known, since most of its calls may then be gone.
        let specialised = self.specialise(id, only_builders);
        if specialised {
            self.recount(id);
            self.callees(id, only_builders).into_iter().for_each(|callee| self.visit(callee));
        }
        self.inline(id, only_builders) || specialised
    }

    fn visit(&mut self, callee: FuncId) {
        self.finish(callee);
        let node = &mut self.nodes[callee];
        node.breaks_cycle |= node.summary.is_none();
    }

    fn inlinable(&self, callee: FuncId) -> Option<&Summary> {
        let node = &self.nodes[callee];
        node.summary
            .as_ref()
            .filter(|_| !node.breaks_cycle && !self.program.funcs[callee].top_level)
    }

    fn specialise(&mut self, id: FuncId, only_builders: bool) -> bool {
        let func = &self.program.funcs[id];
        let caller = specialise::Caller {
            program: self.program,
            facts: &self.facts,
            func,
            definitions: &Definitions::of(func),
        };
        let mut requests = Vec::new();
        for (site, data) in func.conts.iter() {
            for (index, call) in data.exit.calls().enumerate() {
                // A small function gets to know its arguments by being inlined.
                let will_inline = |callee| {
                    matches!(data.exit, Exit::Call { .. })
                        && self.inlinable(callee).is_some_and(Summary::is_tiny)
                };
                let callee = call.known().filter(|&callee| {
                    !will_inline(callee) && (!only_builders || self.returns_function(callee))
                });
                requests.extend(callee.and_then(|callee| {
                    Some((site, index, callee, caller.shapes(callee, &call.args)?))
                }));
            }
        }
        let mut changed = false;
        for (site, index, callee, (shapes, args)) in requests {
            if let Some(copy) = self.copy_for(callee, shapes) {
                let call = self.program.funcs[id].conts[site]
                    .exit
                    .calls_mut()
                    .nth(index)
                    .expect("the call is still there");
                *call = Call { callee: Callee::Func(copy), args };
                changed = true;
            }
        }
        changed
    }

    /// Whether one call of the function may call its arguments many times.
    fn repeats(&mut self, id: FuncId) -> bool {
        self.finish(id);
        let has_loop =
            |id: FuncId| self.nodes[id].summary.as_ref().is_some_and(|summary| summary.has_loop);
        has_loop(id)
            || self
                .callees(id, false)
                .into_iter()
                .any(|callee| has_loop(callee) || self.nodes[callee].breaks_cycle)
    }

    /// Gives a function of its own to each closure like `foldl f 0` that is still made.
    fn specialise_closures(&mut self, id: FuncId) -> bool {
        let func = &self.program.funcs[id];
        let definitions = &Definitions::of(func);
        let caller =
            specialise::Caller { program: self.program, facts: &self.facts, func, definitions };
        let used = specialise::values_within(func, &self.program.consts, &self.facts.pinned);
        let requests: Vec<_> =
            used.iter().filter_map(|&value| Some((value, caller.closure_shapes(value)?))).collect();
        let mut changed = FxHashMap::default();
        for (value, (callee, shapes, captures)) in requests {
            // Calls have the first claim on the budget.
            if self.copy_budget > self.kept_for_calls && self.repeats(callee) {
                changed.extend(self.copy_for(callee, shapes).map(|copy| (value, (copy, captures))));
            }
        }
        if changed.is_empty() {
            return false;
        }
        specialise::replace_closures(self.program, id, &used, &changed);
        true
    }

    fn copy_for(&mut self, callee: FuncId, shapes: Vec<Shape>) -> Option<FuncId> {
        let key = (callee, shapes);
        if let Some(&copy) = self.copies.get(&key) {
            return Some(copy);
        }
        let (original, origin) =
            (&self.program.funcs[callee], self.nodes[callee].origin.unwrap_or(callee));
        let size = original.size();
        let is_affordable = size <= ALWAYS_SPECIALISED
            || self.nodes[origin].copied + size <= COPIES_OF_ONE
            || self.nodes[callee].mentions <= 1 && self.nodes[callee].origin.is_none();
        if !is_affordable || self.nodes[origin].unfinished_copies >= MAX_NESTED_COPIES {
            return None;
        }
        self.copy_budget = self.copy_budget.checked_sub(size)?;
        let copy = self.program.funcs.push(specialise::copy_for(original, &key.1));
        self.copies.insert(key, copy);
        self.nodes[copy].origin = Some(origin);
        self.nodes[origin].copied += size;
        self.nodes[origin].unfinished_copies += 1;
        self.finish(copy);
        self.nodes[origin].unfinished_copies -= 1;
        Some(copy)
    }

    fn inline(&mut self, id: FuncId, only_builders: bool) -> bool {
        let func = &self.program.funcs[id];
        let mut groups = IndexMap::<_, Vec<Cont>, FxBuildHasher>::default();
        for (site, data) in func.conts.iter() {
            if let Exit::Call { call: Call { callee: Callee::Func(callee), .. }, ret, exn } =
                data.exit
                && self.inlinable(callee).is_some()
                && (!only_builders || self.returns_function(callee))
            {
                groups.entry((callee, ret, exn)).or_default().push(site);
            }
        }
        if groups.is_empty() {
            return false;
        }
        let cfg = Cfg::of(func);
        let (cold, loops, definitions) =
            (cold_conts(func, &cfg), Loops::of(&cfg), Definitions::of(func));
        let is_fresh = |arg| {
            definitions.stmt(func, arg).is_some_and(|stmt| {
                stmt.effect(&self.program.imports) == Effect::Builds
                    || stmt.op == Op::Prim(Prim::RefNew)
            })
        };
        let mut caller_size = func.size();
        let is_return =
            |&cont: &Cont| matches!(func.conts[cont].exit, Exit::Jump { to: Cont::RETURN, .. });
        let returns: Vec<Cont> = cfg.order.iter().copied().filter(is_return).take(4).collect();
        groups.retain(|&(callee, ret, exn), sites| {
            let (node, in_loop) =
                (&self.nodes[callee], sites.iter().any(|&site| loops.innermost(site).is_some()));
            let summary = node.summary.as_ref().expect("the callee is finished");
            let site = Site {
                calls: sites.len(),
                mentions: node.mentions + node.times_inlined,
                caller_size,
                caller_is_shared: self.nodes[id].mentions > 1 && !self.nodes[id].breaks_cycle,
                is_conditional: returns.iter().any(|&end| !cfg.dominates(sites[0], end)),
                is_tail: (ret, exn) == (Cont::RETURN, Cont::RAISE),
                is_cold: sites.iter().all(|&site| cold.contains(site)),
                is_marked_cold: sites.iter().all(|&site| func.conts[site].is_marked_cold()),
                in_loop,
                runs_once: (func.top_level || id == self.program.main) && !in_loop,
                passes_fresh: sites
                    .iter()
                    .any(|&site| func.conts[site].exit.values().any(is_fresh)),
                returns_function: self.returns_function(callee),
            };
            let chosen = policy::should_inline(summary, &site, self.generous);
            caller_size += if chosen { summary.size } else { 0 };
            chosen
        });
        for (&(callee, ret, exn), sites) in &groups {
            self.nodes[callee].times_inlined +=
                usize::from(self.nodes[callee].mentions <= sites.len());
            let [caller, callee] = self
                .program
                .funcs
                .get_disjoint_mut([id, callee])
                .expect("a finished callee is not the caller");
            let positions = sites.iter().map(|&site| caller.conts[site].pos);
            let pos = positions.reduce(|a, b| caller.common_pos(a, b)).expect("there is a site");
            let entry = splice::splice_for(caller, pos, callee, ret, exn);
            sites.iter().for_each(|&site| splice::jump_instead(caller, site, entry));
        }
        !groups.is_empty()
    }
}
