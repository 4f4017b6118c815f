//! Finds which closures may reach each unknown call.
//!
//! Every place that holds a value with a function inside gets a node shaped like its type, and places that
//! exchange values are unified, so the analysis is nearly linear. A datatype's fields have one node each.

use crate::analysis::{Reach, identity_types};
use crate::ir::*;
use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap, entity_impl};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Node(u32);
entity_impl!(Node);

/// No node is made for a type without a function inside.
pub type Place = Option<Node>;

/// A class with more closures than this is left to indirect calls.
const MAX_MEMBERS: usize = 4;

pub struct Class {
    parent: Node,
    pub ty: Type,
    /// For a function its parameters and then its results, otherwise its fields. Made on demand.
    parts: Option<Vec<Place>>,
    /// Each function with its number of captures; `None` once there are too many, or unknown ones.
    pub members: Option<Vec<(FuncId, usize)>>,
}

pub struct Flow<'a> {
    program: &'a Program,
    holds_function: EntitySet<Type>,
    pinned: EntitySet<Type>,
    pub classes: PrimaryMap<Node, Class>,
    pub vars: SecondaryMap<FuncId, Vec<Place>>,
    pub results: SecondaryMap<FuncId, Vec<Place>>,
    pub fields: PrimaryMap<Con, Vec<Place>>,
    pub globals: PrimaryMap<Global, Place>,
    pub consts: SecondaryMap<Const, Place>,
}

impl<'a> Flow<'a> {
    pub fn of(program: &'a Program, reach: &Reach) -> Flow<'a> {
        let (types, mut holds_function) = (&program.types, EntitySet::new());
        for ty in types.all() {
            if matches!(types[ty], TypeKind::Func { .. })
                || types.fields(ty).iter().any(|&field| holds_function.contains(field))
            {
                holds_function.insert(ty);
            }
        }
        let (classes, vars, results, fields, globals, consts) = Default::default();
        let pinned = identity_types(program, &reach.funcs);
        let mut flow = Flow {
            program,
            holds_function,
            pinned,
            classes,
            vars,
            results,
            fields,
            globals,
            consts,
        };
        flow.fields = types.cons.values().map(|con| flow.places(&con.fields)).collect();
        flow.globals = program.globals.values().map(|&ty| flow.place(ty)).collect();
        for &id in &reach.funcs {
            flow.vars[id] = flow.places(program.funcs[id].vars.values().as_slice());
            flow.results[id] = flow.places(&program.funcs[id].results);
        }
        for constant in reach.consts.iter() {
            flow.consts[constant] = flow.place(program.consts.ty(constant));
            let parts: Vec<Place> =
                program.consts[constant].parts().iter().map(|&part| flow.consts[part]).collect();
            if let Some(built) = crate::opt::edit::Built::of_const(&program.consts, constant) {
                flow.build(built.op, &parts, flow.consts[constant]);
            }
        }
        reach.funcs.iter().for_each(|&id| flow.add_func(id));
        flow
    }

    fn place(&mut self, ty: Type) -> Place {
        let members = (!self.pinned.contains(ty)).then(Vec::new);
        self.holds_function.contains(ty).then(|| {
            self.classes.push(Class { parent: self.classes.next_key(), ty, parts: None, members })
        })
    }

    fn places(&mut self, types: &[Type]) -> Vec<Place> {
        types.iter().map(|&ty| self.place(ty)).collect()
    }

    pub fn find(&mut self, mut node: Node) -> Node {
        while self.classes[node].parent != node {
            let above = self.classes[self.classes[node].parent].parent;
            self.classes[node].parent = above;
            node = above;
        }
        node
    }

    pub fn parts(&mut self, place: Place) -> Vec<Place> {
        let Some(node) = place.map(|node| self.find(node)) else { return Vec::new() };
        if self.classes[node].parts.is_none() {
            let (types, ty) = (&self.program.types, self.classes[node].ty);
            self.classes[node].parts = Some(match &types[ty] {
                TypeKind::Func { params, results } => self.places(&[&params[..], results].concat()),
                _ => self.places(types.fields(ty)),
            });
        }
        self.classes[node].parts.clone().unwrap_or_default()
    }

    fn unify(&mut self, a: Place, b: Place) {
        let (Some(a), Some(b)) = (a, b) else { return };
        let (a, b) = (self.find(a), self.find(b));
        if a == b {
            return;
        }
        self.classes[b].parent = a;
        let (members, parts) = (self.classes[b].members.take(), self.classes[b].parts.take());
        self.add_members(a, members);
        match (self.classes[a].parts.clone(), parts) {
            (Some(ours), Some(theirs)) => self.unify_all(&ours, &theirs),
            (ours, theirs) => self.classes[a].parts = ours.or(theirs),
        }
    }

    fn unify_all(&mut self, a: &[Place], b: &[Place]) {
        a.iter().zip(b).for_each(|(&a, &b)| self.unify(a, b));
    }

    fn add_members(&mut self, node: Node, added: Option<Vec<(FuncId, usize)>>) {
        let node = self.find(node);
        let all = self.classes[node].members.take().zip(added).map(|(mut known, added)| {
            known.extend(added);
            known.sort_unstable();
            known.dedup();
            known
        });
        self.classes[node].members = all.filter(|all| all.len() <= MAX_MEMBERS);
    }

    /// Makes every closure in or behind `place` keep its representation.
    fn expose(&mut self, place: Place) {
        place.into_iter().for_each(|node| self.add_members(node, None));
        self.parts(place).into_iter().for_each(|part| self.expose(part));
    }

    fn params(&self, id: FuncId) -> Vec<Place> {
        self.program.funcs[id]
            .params()
            .iter()
            .map(|param| self.vars[id][param.as_u32() as usize])
            .collect()
    }

    fn build(&mut self, op: Op, args: &[Place], result: Place) {
        let parts = self.parts(result);
        match op {
            Op::Construct(con) => self.unify_all(&self.fields[con].clone(), args),
            Op::Closure(func) => {
                let outside = [args, &parts].concat();
                self.unify_all(&[self.params(func), self.results[func].clone()].concat(), &outside);
                result
                    .into_iter()
                    .for_each(|node| self.add_members(node, Some(vec![(func, args.len())])));
            }
            _ => self.unify_all(&parts, args),
        }
    }

    pub fn value(&self, id: FuncId, value: Value) -> Place {
        match value.var() {
            Some(var) => self.vars[id][var.as_u32() as usize],
            None => self.consts[value.constant()?],
        }
    }

    fn values(&self, id: FuncId, values: &[Value]) -> Vec<Place> {
        values.iter().map(|&value| self.value(id, value)).collect()
    }

    fn add_func(&mut self, id: FuncId) {
        let func = &self.program.funcs[id];
        for data in func.conts.values() {
            for stmt in &data.stmts {
                let (args, result) = (
                    self.values(id, &stmt.args),
                    stmt.var.and_then(|var| self.value(id, var.into())),
                );
                if result.is_some() || args.iter().any(Option::is_some) {
                    self.add_stmt(stmt.op, &args, result);
                }
            }
            let pass = |flow: &mut Self, to: Cont, places: &[Place]| {
                let params =
                    func.conts[to].params.iter().map(|&param| flow.value(id, param.into()));
                let receivers =
                    if to == Cont::RETURN { flow.results[id].clone() } else { params.collect() };
                flow.unify_all(&receivers, places);
            };
            match &data.exit {
                Exit::Jump { to, args } => {
                    let args = self.values(id, args);
                    pass(self, *to, &args);
                }
                Exit::Call { call, ret, .. } => {
                    let results = self.add_call(id, call);
                    pass(self, *ret, &results);
                }
                Exit::Fork(fork) => {
                    let (left, right) =
                        (self.add_call(id, &fork.left), self.add_call(id, &fork.right));
                    pass(self, fork.unstolen, &left);
                    pass(self, fork.joined, &[left, right].concat());
                }
                Exit::Switch { .. } | Exit::Unreachable => {}
            }
        }
    }

    fn add_stmt(&mut self, op: Op, args: &[Place], result: Place) {
        use Prim::*;
        let (first, last) = (args.first().copied().flatten(), args.last().copied().flatten());
        let mut part = |index: usize| self.parts(first).get(index).copied().flatten();
        let (place, others): (Place, &[Place]) = match op {
            Op::Tuple | Op::Construct(_) | Op::Closure(_) | Op::Prim(RefNew) => {
                return self.build(op, args, result);
            }
            Op::Select(index) => (part(index as usize), &[result]),
            Op::Field(con, index) => (self.fields[con][index as usize], &[result]),
            Op::Fill(con, index) => (self.fields[con][index as usize], &[last]),
            Op::GetGlobal(global) | Op::SetGlobal(global) => {
                (self.globals[global], &[result, last])
            }
            Op::Prim(RefGet(index) | SeqGet(index)) => (part(index.into()), &[result]),
            Op::Prim(RefSet(index) | SeqSet(index)) => (part(index.into()), &[last]),
            Op::Prim(RefCompareSwap | SeqCompareSwap) => {
                (part(0), &[result, last, args[args.len() - 2]])
            }
            Op::Prim(Choose | Identical) => (last, &[result, args[args.len() - 2]]),
            Op::Prim(Cast) if first.is_some() && result.is_some() => (first, &[result]),
            Op::Prim(SeqFreeze | SeqCopy) => {
                let (ours, theirs) =
                    (self.parts(first), self.parts(args.get(2).copied().unwrap_or(result)));
                return self.unify_all(&ours, &theirs);
            }
            Op::Prim(SeqNew | SeqLength | Raising(_) | Caught | Backtrace) => return,
            Op::Prim(_) => {
                return args.iter().chain([&result]).for_each(|&place| self.expose(place));
            }
        };
        others.iter().for_each(|&other| self.unify(place, other));
    }

    /// Gives the places of its results.
    fn add_call(&mut self, id: FuncId, call: &Call) -> Vec<Place> {
        let args = self.values(id, &call.args);
        let closure = call.closure().and_then(|closure| self.value(id, closure));
        let mut parts = self.parts(closure);
        match call.callee {
            Callee::Func(callee) => {
                self.unify_all(&self.params(callee), &args);
                return self.results[callee].clone();
            }
            Callee::Closure => {
                self.unify_all(&parts, &args[1..]);
                return parts.split_off(args.len() - 1);
            }
            Callee::Capture => {
                let (resumed, results) = (self.parts(parts[0]), parts.split_off(1));
                self.unify_all(&resumed, &results);
                parts = results;
            }
            Callee::Resume => {
                let resumed = self.parts(args[0]);
                self.unify_all(&resumed, &std::mem::take(&mut parts));
            }
        }
        closure.into_iter().for_each(|node| self.add_members(node, None));
        parts
    }
}
