//! Which functions and constants a program can reach, and in what order to visit them.

use crate::ir::*;
use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use smallvec::SmallVec;

/// What the program's roots mention, directly or not.
pub struct Reach {
    /// In order of discovery, depth first.
    pub funcs: Vec<FuncId>,
    pub consts: EntitySet<Const>,
    /// The functions that each one calls by name, once per call.
    pub callees: SecondaryMap<FuncId, Vec<FuncId>>,
    /// How many calls name each function.
    pub calls: SecondaryMap<FuncId, u32>,
    /// The distinct numbers of captures with which each function is made a closure.
    pub closures: SecondaryMap<FuncId, SmallVec<[usize; 1]>>,
    /// Whether ML code may run on two workers, through a fork or a thread.
    pub forks: bool,
    pub threads: bool,
    pub captures: bool,
    pub is_profiled: bool,
}

impl Reach {
    pub fn of(program: &Program) -> Reach {
        let mut reach = Reach {
            funcs: Vec::new(),
            consts: EntitySet::with_capacity(program.consts.all().len()),
            callees: SecondaryMap::new(),
            calls: SecondaryMap::new(),
            closures: SecondaryMap::new(),
            forks: program.on_call.is_some(),
            threads: false,
            captures: false,
            is_profiled: false,
        };
        let mut seen = EntitySet::with_capacity(program.funcs.len());
        let mut pending = Vec::from_iter(program.roots().into_iter().rev());
        // The runtime calls each root, which must therefore keep its signature and its own body.
        pending.iter().for_each(|&root| reach.calls[root] = 2);
        while let Some(id) = pending.pop() {
            if seen.insert(id) {
                reach.funcs.push(id);
                let known = pending.len();
                reach.scan(program, id, &mut pending);
                pending[known..].reverse();
            }
        }
        reach
    }

    /// Whether anything may interrupt a worker.
    pub fn polls(&self) -> bool {
        self.forks || self.is_profiled
    }

    /// Whether some closure holds the function, so that its callers are not all known.
    pub fn escapes(&self, func: FuncId) -> bool {
        !self.closures[func].is_empty()
    }

    /// The cycles of direct calls, callees first.
    pub fn call_components(&self) -> Vec<Vec<FuncId>> {
        components(self.funcs.iter().copied(), |func| &self.callees[func])
    }

    fn scan(&mut self, program: &Program, id: FuncId, found: &mut Vec<FuncId>) {
        let func = &program.funcs[id];
        let mut consts = Vec::new();
        for cont in func.reverse_postorder() {
            let cont = &func.conts[cont];
            for stmt in &cont.stmts {
                consts.extend(stmt.args.iter().filter_map(|arg| arg.constant()));
                if let Op::Prim(Prim::Import(import)) = stmt.op {
                    match program.imports[import].symbol.as_deref() {
                        Some(weft_abi::threads::START) => (self.threads, self.forks) = (true, true),
                        Some(weft_abi::profile::START) => self.is_profiled = true,
                        _ => {}
                    }
                }
                if let Op::Closure(target) = stmt.op {
                    self.note_closure(target, stmt.args.len(), found);
                }
            }
            consts.extend(cont.exit.values().filter_map(Value::constant));
            self.forks |= matches!(cont.exit, Exit::Fork(_));
            for call in cont.exit.calls() {
                self.captures |= call.callee == Callee::Capture;
                if let Callee::Func(callee) = call.callee {
                    self.callees[id].push(callee);
                    self.calls[callee] += 1;
                    found.push(callee);
                }
            }
        }
        while let Some(constant) = consts.pop() {
            if self.consts.insert(constant) {
                let kind = &program.consts[constant];
                consts.extend(kind.parts());
                if let ConstKind::Closure(target, captures) = kind {
                    self.note_closure(*target, captures.len(), found);
                }
            }
        }
    }

    fn note_closure(&mut self, func: FuncId, captures: usize, found: &mut Vec<FuncId>) {
        if !self.closures[func].contains(&captures) {
            self.closures[func].push(captures);
            found.push(func);
        }
    }
}

/// The strongly connected components that `roots` reach, each after those it has edges to (Tarjan).
pub fn components<'a, N: EntityRef + 'a>(
    roots: impl IntoIterator<Item = N>,
    edges: impl Fn(N) -> &'a [N],
) -> Vec<Vec<N>> {
    const FINISHED: usize = usize::MAX;
    // A node's height on `open`, counted from 1; 0 until it is met.
    let mut height = SecondaryMap::<N, usize>::new();
    let (mut open, mut components) = (Vec::new(), Vec::new());
    // The node, its next edge, and the lowest height that it reaches.
    let mut path: Vec<(N, usize, usize)> = Vec::new();
    for root in roots {
        let mut entering = (height[root] == 0).then_some(root);
        loop {
            if let Some(node) = entering.take() {
                open.push(node);
                height[node] = open.len();
                path.push((node, 0, open.len()));
            }
            let Some((node, edge, lowest)) = path.last_mut() else { break };
            if let Some(&next) = edges(*node).get(*edge) {
                *edge += 1;
                match height[next] {
                    0 => entering = Some(next),
                    known => *lowest = known.min(*lowest),
                }
                continue;
            }
            let (node, lowest) = (*node, *lowest);
            path.pop();
            if lowest == height[node] {
                let component = open.split_off(lowest - 1);
                component.iter().for_each(|&member| height[member] = FINISHED);
                components.push(component);
            } else if let Some(parent) = path.last_mut() {
                parent.2 = parent.2.min(lowest);
            }
        }
    }
    components
}
