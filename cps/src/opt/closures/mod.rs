//! Turns unknown calls into known ones, where few closures can reach them.
//!
//! Such a class of closures becomes a datatype with a constructor for each function, and its calls go to
//! a new function that switches on it. Spreading and inlining come next: with one constructor the closure
//! is then just its captures, and the call is direct.

mod flow;

use super::edit::values;
use crate::analysis::Reach;
use crate::ir::*;
use cranelift_entity::SecondaryMap;
use flow::{Flow, Node, Place};
use rustc_hash::FxHashMap;

/// A class of closures that has become a datatype.
struct Converted {
    ty: Type,
    members: Vec<(FuncId, usize, Con)>,
}

struct Retyper<'a> {
    flow: Flow<'a>,
    types: Types,
    known: FxHashMap<Node, Type>,
    converted: Vec<Converted>,
}

pub fn run(program: &mut Program) {
    let reach = Reach::of(program);
    let mut retyper = Retyper {
        flow: Flow::of(program, &reach),
        types: program.types.clone(),
        known: FxHashMap::default(),
        converted: Vec::new(),
    };
    let mut signatures = Vec::new();
    for &id in &reach.funcs {
        let (func, flow) = (&program.funcs[id], &retyper.flow);
        let (vars, results) = (flow.vars[id].clone(), flow.results[id].clone());
        signatures.push((
            retyper.retype_all(&vars, func.vars.values().as_slice()),
            retyper.retype_all(&results, &func.results),
        ));
    }
    for (con, def) in program.types.cons.iter() {
        retyper.types.cons[con].fields =
            retyper.retype_all(&retyper.flow.fields[con].clone(), &def.fields);
    }
    let globals = program
        .globals
        .iter()
        .map(|(global, &ty)| retyper.retype(retyper.flow.globals[global], ty))
        .collect();
    let consts: Vec<(Const, Type)> = reach
        .consts
        .iter()
        .map(|constant| {
            (constant, retyper.retype(retyper.flow.consts[constant], program.consts.ty(constant)))
        })
        .collect();
    let Retyper { types, converted, .. } = retyper;

    (program.types, program.globals) = (types, globals);
    for (&id, (vars, results)) in reach.funcs.iter().zip(signatures) {
        (program.funcs[id].vars, program.funcs[id].results) = (vars.into_iter().collect(), results);
    }
    let mut classes = FxHashMap::default();
    for class in &converted {
        classes.insert(class.ty, (class, add_dispatcher(program, class)));
    }
    let con_of = |ty: Type, func: FuncId, captures: usize| {
        let members = &classes.get(&ty)?.0.members;
        members
            .iter()
            .find(|member| (member.0, member.1) == (func, captures))
            .map(|member| member.2)
    };
    let mut renamed = SecondaryMap::<Const, Option<Const>>::new();
    for (constant, ty) in consts {
        let parts =
            program.consts[constant].parts().iter().filter_map(|&part| renamed[part]).collect();
        let kind = match program.consts[constant].clone() {
            ConstKind::Tuple(_) => ConstKind::Tuple(parts),
            ConstKind::Construct(con, _) => ConstKind::Construct(con, parts),
            ConstKind::Closure(func, captures) => match con_of(ty, func, captures.len()) {
                Some(con) => ConstKind::Construct(con, parts),
                None => ConstKind::Closure(func, parts),
            },
            other => other,
        };
        renamed[constant] = Some(program.consts.intern(ty, kind));
    }
    for &id in &reach.funcs {
        let Func { vars, conts, .. } = &mut program.funcs[id];
        for data in conts.values_mut() {
            data.used_mut().for_each(|value| {
                *value = value
                    .constant()
                    .and_then(|constant| renamed[constant])
                    .map_or(*value, Value::from)
            });
            for stmt in &mut data.stmts {
                if let (Op::Closure(func), Some(var)) = (stmt.op, stmt.var) {
                    stmt.op =
                        con_of(vars[var], func, stmt.args.len()).map_or(stmt.op, Op::Construct);
                }
            }
            for call in data.exit.calls_mut().filter(|call| call.callee == Callee::Closure) {
                let ty = call.args[0]
                    .var()
                    .map(|var| vars[var])
                    .or(call.args[0].constant().map(|constant| program.consts.ty(constant)));
                call.callee = ty
                    .and_then(|ty| classes.get(&ty))
                    .map_or(call.callee, |class| Callee::Func(class.1));
            }
        }
    }
}

impl Retyper<'_> {
    fn retype_all(&mut self, places: &[Place], old: &[Type]) -> TypeList {
        places.iter().zip(old).map(|(&place, &ty)| self.retype(place, ty)).collect()
    }

    fn retype(&mut self, place: Place, old: Type) -> Type {
        let Some(node) = place.map(|node| self.flow.find(node)) else { return old };
        if let Some(&known) = self.known.get(&node) {
            return known;
        }
        let parts = self.flow.parts(place);
        let kind = match self.types[old].clone() {
            TypeKind::Func { params, results } => {
                match self.flow.classes[node].members.clone().filter(|members| !members.is_empty())
                {
                    Some(members) => return self.convert(node, &members),
                    None => TypeKind::Func {
                        params: self.retype_all(&parts, &params),
                        results: self.retype_all(&parts[params.len()..], &results),
                    },
                }
            }
            TypeKind::Tuple(fields) => TypeKind::Tuple(self.retype_all(&parts, &fields)),
            TypeKind::Ref(fields) => TypeKind::Ref(self.retype_all(&parts, &fields)),
            TypeKind::Cont(fields) => TypeKind::Cont(self.retype_all(&parts, &fields)),
            TypeKind::Seq { fields, mutable } => {
                TypeKind::Seq { fields: self.retype_all(&parts, &fields), mutable }
            }
            other => other,
        };
        *self.known.entry(node).or_insert(self.types.intern(kind))
    }

    fn convert(&mut self, node: Node, members: &[(FuncId, usize)]) -> Type {
        let ty = self.types.add_data("closure");
        let members = members
            .iter()
            .map(|&(func, captures)| {
                (func, captures, self.types.add_con(ty, "Closure", TypeList::new()))
            })
            .collect();
        self.converted.push(Converted { ty, members });
        *self.known.entry(node).or_insert(ty)
    }
}

/// Gives the constructors their fields, and makes the function that takes one of them and then the arguments.
fn add_dispatcher(program: &mut Program, class: &Converted) -> FuncId {
    let (model, captures, _) = class.members[0];
    let model = &program.funcs[model];
    let mut func = Func::new(model.name.clone(), model.pos, model.results.clone());
    let params: Vars = [class.ty]
        .iter()
        .chain(&model.param_types(Cont::ENTRY)[captures..])
        .map(|&ty| func.vars.push(ty))
        .collect();
    let mut cases = Vec::new();
    for &(member, captures, con) in &class.members {
        let (arm, fields) = (
            func.add_cont([]),
            TypeList::from(&program.funcs[member].param_types(Cont::ENTRY)[..captures]),
        );
        let mut args = func.take_apart(arm, Op::Construct(con), &fields, params[0].into());
        args.extend(values(&params[1..]));
        func.conts[arm].exit = Exit::Call {
            call: Call { callee: Callee::Func(member), args },
            ret: Cont::RETURN,
            exn: Cont::RAISE,
        };
        program.types.cons[con].fields = fields;
        cases.push((Case::Con(con), arm));
    }
    func.conts[Cont::ENTRY].exit = Exit::Switch { on: params[0].into(), cases, default: None };
    func.conts[Cont::ENTRY].params = params;
    program.funcs.push(func)
}
