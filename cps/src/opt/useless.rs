//! Removes what cannot affect a program's behaviour, across functions: parameters, results, globals
//! and constructor fields that nothing reads, constructors that nothing builds, and stores to a type of
//! `ref` or array that nothing reads.

use super::edit::{copy, retain_indexed};
use super::shrink::tidy;
use crate::analysis::{Reach, identity_types};
use crate::ir::*;
use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;

pub fn run(program: &mut Program) {
    let reach = Reach::of(program);
    prune_constructors(program, &reach);
    let reach = Reach::of(program);
    let usage = Usage::of(program, &reach);
    let mut constants = SecondaryMap::<Const, Option<Const>>::new();
    for constant in program.consts.all().filter(|&constant| reach.consts.contains(constant)) {
        let kept = |parts: &[Const], node: &dyn Fn(usize) -> usize| {
            parts
                .iter()
                .enumerate()
                .filter(|part| usage.useful[node(part.0)])
                .filter_map(|part| constants[*part.1])
                .collect()
        };
        let kind = match &program.consts[constant] {
            ConstKind::Construct(con, parts) => {
                ConstKind::Construct(*con, kept(parts, &|index| usage.fields[*con] + index))
            }
            ConstKind::Closure(func, parts) => {
                ConstKind::Closure(*func, kept(parts, &|index| usage.params[*func] + index))
            }
            ConstKind::Tuple(parts) => ConstKind::Tuple(kept(parts, &|_| ALWAYS)),
            _ => {
                constants[constant] = Some(constant);
                continue;
            }
        };
        constants[constant] = Some(program.consts.intern(program.consts.ty(constant), kind));
    }
    for (con, def) in program.types.cons.iter_mut() {
        retain_indexed(&mut def.fields, |index| usage.useful[usage.fields[con] + index]);
    }
    for &id in &reach.funcs {
        let func = &mut program.funcs[id];
        let used = func.conts.values_mut().flat_map(ContData::used_mut);
        used.for_each(|value| {
            *value = value
                .constant()
                .and_then(|constant| constants[constant])
                .map_or(*value, Value::from)
        });
        usage.rewrite(id, func, &mut program.consts);
        tidy(func, &program.imports);
    }
}

fn prune_constructors(program: &mut Program, reach: &Reach) {
    let mut built = EntitySet::new();
    built.extend([Con::FALSE, Con::TRUE]);
    built.extend(reach.consts.iter().filter_map(|constant| {
        if let ConstKind::Construct(con, _) = program.consts[constant] { Some(con) } else { None }
    }));
    for stmt in reach
        .funcs
        .iter()
        .flat_map(|&id| program.funcs[id].conts.values())
        .flat_map(|data| &data.stmts)
    {
        if let Op::Construct(con) = stmt.op {
            built.insert(con);
        }
    }
    program.types.datas.values_mut().for_each(|data| data.cons.retain(|&con| built.contains(con)));
    for &id in &reach.funcs {
        let func = &mut program.funcs[id];
        for data in func.conts.values_mut() {
            for stmt in &mut data.stmts {
                if let (Op::Field(con, _), Some(var)) = (stmt.op, stmt.var)
                    && !built.contains(con)
                {
                    *stmt = copy(var, program.consts.undefined(func.vars[var]));
                }
            }
            if let Exit::Switch { on, cases, default } = &mut data.exit {
                cases.retain(|case| !matches!(case.0, Case::Con(con) if !built.contains(con)));
                let ty = on.var().map_or(Type::UNIT, |var| func.vars[var]);
                default.take_if(|_| {
                    matches!(program.types[ty], TypeKind::Data(_))
                        && cases.len() == program.types.cons_of(ty).len()
                });
            }
        }
        tidy(func, &program.imports);
    }
}

/// The node that is useful from the start.
const ALWAYS: usize = 0;

/// Numbers everything that may be useless as a node. Each table gives the first node of a run.
#[derive(Default)]
struct Usage {
    vars: SecondaryMap<FuncId, usize>,
    params: SecondaryMap<FuncId, usize>,
    results: SecondaryMap<FuncId, usize>,
    fields: SecondaryMap<Con, usize>,
    globals: usize,
    /// For the types of cells and sequences. An array shares its nodes with the vector that it may become.
    contents: SecondaryMap<Type, usize>,
    useful: Vec<bool>,
    /// For each node, the latest of the edges to the nodes that it needs; each edge links to the one before.
    last_edge: Vec<u32>,
    edges: Vec<(u32, u32)>,
}

impl Usage {
    fn of(program: &Program, reach: &Reach) -> Usage {
        let mut usage = Usage { edges: vec![(0, 0)], ..Usage::default() };
        let mut nodes = ALWAYS + 1;
        let mut take = |count: usize| {
            nodes += count;
            nodes - count
        };
        usage.globals = take(program.globals.len());
        program.types.cons.iter().for_each(|(con, def)| usage.fields[con] = take(def.fields.len()));
        let mut contents = FxHashMap::default();
        for ty in program.types.all().filter(|&ty| is_container(&program.types, ty)) {
            let (is_cell, fields) =
                (matches!(program.types[ty], TypeKind::Ref(_)), program.types.fields(ty));
            usage.contents[ty] =
                *contents.entry((is_cell, fields)).or_insert_with(|| take(fields.len()));
        }
        for &id in &reach.funcs {
            let func = &program.funcs[id];
            (usage.vars[id], usage.params[id], usage.results[id]) =
                (take(func.vars.len()), take(func.params().len()), take(func.results.len()));
        }
        usage.last_edge = vec![0; nodes];
        // Without its fields an object could lose its identity.
        for &con in
            identity_types(program, &reach.funcs).iter().flat_map(|ty| program.types.cons_of(ty))
        {
            (0..program.types.cons[con].fields.len())
                .for_each(|index| usage.needs(ALWAYS, usage.fields[con] + index));
        }
        reach.funcs.iter().for_each(|&id| usage.add_func(program, reach, id));
        usage.useful = vec![false; nodes];
        let mut pending = vec![ALWAYS];
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut usage.useful[node], true) {
                let edges = std::iter::successors(Some(usage.last_edge[node]), |&edge| {
                    Some(usage.edges[edge as usize].1)
                });
                pending.extend(
                    edges
                        .take_while(|&edge| edge != 0)
                        .map(|edge| usage.edges[edge as usize].0 as usize),
                );
            }
        }
        usage
    }

    /// If `user` is useful, so is `used`.
    fn needs(&mut self, user: usize, used: usize) {
        if used != ALWAYS {
            let previous = std::mem::replace(&mut self.last_edge[user], self.edges.len() as u32);
            self.edges.push((used as u32, previous));
        }
    }

    /// Notes what `stmt` does to the contents of cells and sequences, and gives the node that needs its arguments.
    fn add_access(&mut self, program: &Program, func: &Func, stmt: &Stmt, result: usize) -> usize {
        use Prim::*;
        let mut types = stmt.args.iter().map(|&arg| program.consts.type_of(func, arg));
        let mut contents = |usage: &Usage, field: u16| {
            usage.contents[types.next().expect("it names its place")] + usize::from(field)
        };
        match stmt.op {
            Op::Prim(RefSet(field) | SeqSet(field)) => return contents(self, field),
            Op::Prim(RefGet(field) | SeqGet(field)) => self.needs(result, contents(self, field)),
            Op::Prim(
                RefCompareSwap | RefFetchAdd | SeqCompareSwap | SeqFetchAdd | BytesGet | Import(_)
                | Touch | Cast,
            ) => {
                for ty in types.filter(|&ty| is_container(&program.types, ty)) {
                    (0..program.types.fields(ty).len())
                        .for_each(|field| self.needs(result, self.contents[ty] + field));
                }
            }
            _ => {}
        }
        result
    }

    fn add_func(&mut self, program: &Program, reach: &Reach, id: FuncId) {
        let (func, first_var, results) = (&program.funcs[id], self.vars[id], self.results[id]);
        let node =
            |value: Value| value.var().map_or(ALWAYS, |var| first_var + var.as_u32() as usize);
        let receiver = |cont: Cont, index: usize| match cont {
            Cont::RETURN => results + index,
            Cont::RAISE => ALWAYS,
            _ => node(func.conts[cont].params[index].into()),
        };
        // A closure's type fixes its results and the parameters that it does not capture.
        let fixed_from =
            reach.closures[id].iter().min().copied().or(program.roots().contains(&id).then_some(0));
        for (index, &param) in func.params().iter().enumerate() {
            self.needs(
                if fixed_from.is_some_and(|first| index >= first) {
                    ALWAYS
                } else {
                    node(param.into())
                },
                self.params[id] + index,
            );
        }
        let fix_results = |usage: &mut Usage, of: FuncId| {
            (0..program.funcs[of].results.len())
                .for_each(|index| usage.needs(ALWAYS, usage.results[of] + index))
        };
        fixed_from.inspect(|_| fix_results(self, id));
        for data in func.conts.values() {
            for stmt in &data.stmts {
                let result = stmt
                    .var
                    .filter(|_| stmt.effect(&program.imports) < Effect::Writes)
                    .map_or(ALWAYS, |var| node(var.into()));
                let result = self.add_access(program, func, stmt, result);
                let first_user = match stmt.op {
                    Op::Construct(con) => Some(self.fields[con]),
                    Op::Closure(target) => Some(self.params[target]),
                    Op::Prim(Prim::RefNew) => stmt.var.map(|var| self.contents[func.vars[var]]),
                    Op::SetGlobal(global) => Some(self.globals + global.as_u32() as usize),
                    _ => None,
                };
                stmt.args.iter().enumerate().for_each(|(index, &arg)| {
                    self.needs(first_user.map_or(result, |first| first + index), node(arg))
                });
                match stmt.op {
                    Op::Field(con, index) => self.needs(result, self.fields[con] + index as usize),
                    Op::GetGlobal(global) => {
                        self.needs(result, self.globals + global.as_u32() as usize)
                    }
                    _ => {}
                }
            }
            for call in data.exit.calls() {
                let user = |usage: &Usage, index| {
                    call.known().map_or(ALWAYS, |callee| usage.params[callee] + index)
                };
                call.args
                    .iter()
                    .enumerate()
                    .for_each(|(index, &arg)| self.needs(user(self, index), node(arg)));
            }
            match &data.exit {
                Exit::Jump { to, args } => args
                    .iter()
                    .enumerate()
                    .for_each(|(index, &arg)| self.needs(receiver(*to, index), node(arg))),
                Exit::Switch { on, .. } => self.needs(ALWAYS, node(*on)),
                Exit::Call { call: Call { callee: Callee::Func(callee), .. }, ret, .. } => {
                    for index in 0..program.funcs[*callee].results.len() {
                        self.needs(receiver(*ret, index), self.results[*callee] + index);
                        // A tail call must stay one.
                        if *ret == Cont::RETURN {
                            self.needs(self.results[*callee] + index, results + index);
                        }
                    }
                }
                exit => {
                    exit.calls()
                        .filter_map(Call::known)
                        .for_each(|callee| fix_results(self, callee));
                    if exit.successors().any(|next| next == Cont::RETURN) {
                        fix_results(self, id);
                    }
                }
            }
        }
    }

    /// Whatever loses its source gets an undefined value, which only useless code reads.
    fn rewrite(&self, id: FuncId, func: &mut Func, consts: &mut Consts) {
        let keep = |first: usize| move |index: usize| self.useful[first + index];
        let mut entry_params = std::mem::take(&mut func.conts[Cont::ENTRY].params);
        let lost = entry_params.iter().enumerate().filter(|param| !keep(self.params[id])(param.0));
        let undefined: Vec<Stmt> =
            lost.map(|(_, &param)| copy(param, consts.undefined(func.vars[param]))).collect();
        retain_indexed(&mut entry_params, keep(self.params[id]));
        func.conts[Cont::ENTRY].params = entry_params;
        func.conts[Cont::ENTRY].stmts.splice(0..0, undefined);
        retain_indexed(&mut func.results, keep(self.results[id]));
        for cont in func.conts.keys() {
            let data = &mut func.conts[cont];
            data.stmts.retain_mut(|stmt| {
                let mut lose = |stmt: &mut Stmt| {
                    stmt.var
                        .into_iter()
                        .for_each(|var| *stmt = copy(var, consts.undefined(func.vars[var])))
                };
                match stmt.op {
                    Op::Construct(con) => retain_indexed(&mut stmt.args, keep(self.fields[con])),
                    Op::Closure(target) => {
                        retain_indexed(&mut stmt.args, keep(self.params[target]))
                    }
                    Op::Field(con, index) if keep(self.fields[con])(index as usize) => {
                        stmt.op = Op::Field(
                            con,
                            (0..index as usize)
                                .filter(|&before| keep(self.fields[con])(before))
                                .count() as u32,
                        );
                    }
                    Op::Field(..) => lose(stmt),
                    Op::GetGlobal(global) if !keep(self.globals)(global.as_u32() as usize) => {
                        lose(stmt)
                    }
                    Op::Prim(Prim::RefSet(field) | Prim::SeqSet(field)) => {
                        let ty = stmt.args[0].var().map(|var| func.vars[var]);
                        return ty.is_none_or(|ty| keep(self.contents[ty])(field.into()));
                    }
                    // With its stores gone, a `ref` would keep its first contents for ever.
                    Op::Prim(Prim::RefNew) => {
                        let first = stmt.var.map_or(ALWAYS, |var| self.contents[func.vars[var]]);
                        for (_, arg) in
                            stmt.args.iter_mut().enumerate().filter(|arg| !keep(first)(arg.0))
                        {
                            *arg = arg.var().map_or(*arg, |var| consts.undefined(func.vars[var]));
                        }
                    }
                    Op::SetGlobal(global) => return keep(self.globals)(global.as_u32() as usize),
                    _ => {}
                }
                true
            });
            for call in data.exit.calls_mut() {
                call.known()
                    .into_iter()
                    .for_each(|callee| retain_indexed(&mut call.args, keep(self.params[callee])));
            }
            match data.exit {
                Exit::Jump { to: Cont::RETURN, ref mut args } => {
                    retain_indexed(args, keep(self.results[id]))
                }
                Exit::Call { call: Call { callee: Callee::Func(callee), .. }, ret, .. }
                    if ret != Cont::RETURN =>
                {
                    let adapter = adapt_results(func, consts, ret, keep(self.results[callee]));
                    let Exit::Call { ret, .. } = &mut func.conts[cont].exit else {
                        unreachable!("matched above")
                    };
                    *ret = adapter;
                }
                _ => {}
            }
        }
    }
}

/// A continuation that takes only the kept parameters of `ret`, and goes on there.
fn adapt_results(
    func: &mut Func,
    consts: &mut Consts,
    ret: Cont,
    keep: impl Fn(usize) -> bool,
) -> Cont {
    let types = func.param_types(ret);
    if (0..types.len()).all(&keep) {
        return ret;
    }
    let adapter = func.add_forwarder(types.clone(), ret);
    retain_indexed(&mut func.conts[adapter].params, &keep);
    for (index, arg) in func.jump_args(adapter).iter_mut().enumerate().filter(|arg| !keep(arg.0)) {
        *arg = consts.undefined(types[index]);
    }
    adapter
}

fn is_container(types: &Types, ty: Type) -> bool {
    matches!(types[ty], TypeKind::Ref(_) | TypeKind::Seq { .. })
}
