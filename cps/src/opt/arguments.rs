//! Improves the parameters of functions whose callers are all known.
//!
//! A parameter that always gets one constant becomes that constant. A boxed record that some caller
//! builds for the call, and that the function only takes apart, is passed as its fields.

use super::context::Facts;
use super::edit::{Definitions, copy, values, whole_uses};
use crate::analysis::Reach;
use crate::ir::*;
use cranelift_entity::SecondaryMap;

const MAX_PARAMS: usize = 12;

#[derive(Clone, Copy, Default, PartialEq)]
enum Seen {
    #[default]
    Nothing,
    Always(Const),
    Various,
}

#[derive(Clone, Copy, Default)]
struct Param {
    seen: Seen,
    /// How many more calls build the argument than pass one that exists.
    built: i32,
}

/// How a parameter's record is made, and of what.
type Opened = Option<(Op, TypeList)>;

pub fn run(program: &mut Program) {
    let reach = Reach::of(program);
    let (facts, params) = (Facts::of(program, &reach), survey(program, &reach));
    let mut opened = SecondaryMap::<FuncId, Vec<Opened>>::new();
    for &id in &reach.funcs {
        let func = &mut program.funcs[id];
        let known = reach.closures[id].iter().min().copied().unwrap_or(usize::MAX);
        for (index, param) in params[id].iter().enumerate().take(known) {
            if let Seen::Always(constant) = param.seen {
                let fresh = func.vars.push(program.consts.ty(constant));
                let entry = &mut func.conts[Cont::ENTRY];
                entry.stmts.insert(
                    0,
                    copy(std::mem::replace(&mut entry.params[index], fresh), constant.into()),
                );
            }
        }
        if !reach.escapes(id) && params[id].iter().any(|param| param.built >= 0) {
            opened[id] = open_params(id, func, &program.types, &facts, &params[id]);
        }
    }
    for &id in &reach.funcs {
        let func = &mut program.funcs[id];
        for cont in func.conts.keys() {
            let mut exit = std::mem::take(&mut func.conts[cont].exit);
            for call in exit.calls_mut() {
                let Some(opened) =
                    call.known().map(|callee| &opened[callee]).filter(|opened| !opened.is_empty())
                else {
                    continue;
                };
                let pass = |(&arg, opened): (&Value, &Opened)| match opened {
                    Some((op, fields)) => func.take_apart(cont, *op, fields, arg),
                    None => Values::from_elem(arg, 1),
                };
                call.args = call.args.iter().zip(opened).flat_map(pass).collect();
            }
            func.conts[cont].exit = exit;
        }
    }
}

fn survey(program: &Program, reach: &Reach) -> SecondaryMap<FuncId, Vec<Param>> {
    let mut params = SecondaryMap::<FuncId, Vec<Param>>::new();
    reach.funcs.iter().for_each(|&id| {
        params[id] =
            vec![Param { seen: Seen::Nothing, built: -1 }; program.funcs[id].params().len()]
    });
    let mut note = |callee: FuncId, index: usize, arg: Value, is_built: bool| {
        let param = &mut params[callee][index];
        param.built += if is_built { 2 } else { -i32::from(arg.var().is_some()) };
        param.seen = match (param.seen, arg.constant()) {
            (Seen::Nothing, Some(constant)) => Seen::Always(constant),
            (Seen::Always(known), Some(constant)) if known == constant => param.seen,
            _ => Seen::Various,
        };
    };
    for constant in reach.consts.iter() {
        if let ConstKind::Closure(target, captures) = &program.consts[constant] {
            captures
                .iter()
                .enumerate()
                .for_each(|(index, &capture)| note(*target, index, capture.into(), false));
        }
    }
    for &id in &reach.funcs {
        let func = &program.funcs[id];
        let definitions = Definitions::of(func);
        for data in func.conts.values() {
            let closures = data.stmts.iter().filter_map(|stmt| {
                if let Op::Closure(target) = stmt.op { Some((target, &stmt.args)) } else { None }
            });
            for (callee, args) in closures
                .chain(data.exit.calls().filter_map(|call| Some((call.known()?, &call.args))))
            {
                for (index, &arg) in args
                    .iter()
                    .enumerate()
                    .filter(|arg| callee != id || *arg.1 != func.params()[arg.0].into())
                {
                    note(
                        callee,
                        index,
                        arg,
                        definitions
                            .stmt(func, arg)
                            .is_some_and(|stmt| stmt.effect(&program.imports) == Effect::Builds),
                    );
                }
            }
        }
    }
    params
}

/// Gives nothing if no parameter is opened.
fn open_params(
    id: FuncId,
    func: &mut Func,
    types: &Types,
    facts: &Facts,
    params: &[Param],
) -> Vec<Opened> {
    let mut whole = whole_uses(func);
    for call in func
        .conts
        .values()
        .flat_map(|data| data.exit.calls())
        .filter(|call| call.known() == Some(id))
    {
        call.args
            .iter()
            .zip(func.params())
            .filter(|(arg, param)| arg.var() == Some(**param))
            .for_each(|(_, &param)| whole[param] -= 1);
    }
    let mut count = params.len();
    let choose = |(&var, param): (&Var, &Param)| {
        let ty = func.vars[var];
        let (op, fields) = match (&types[ty], types.cons_of(ty)) {
            (TypeKind::Tuple(fields), _) => (Op::Tuple, fields),
            (_, &[con]) => (Op::Construct(con), &types.cons[con].fields),
            _ => return None,
        };
        let is_worthwhile = param.built >= 0
            && whole[var] == 0
            && !facts.pinned.contains(ty)
            && count + fields.len() <= MAX_PARAMS;
        is_worthwhile.then(|| (op, fields.clone())).inspect(|_| count += fields.len())
    };
    let opened: Vec<Opened> = func.params().iter().zip(params).map(choose).collect();
    for (var, opened) in
        std::mem::take(&mut func.conts[Cont::ENTRY].params).into_iter().zip(&opened)
    {
        let parts: Vars = opened.as_ref().map_or(Vars::from_elem(var, 1), |(_, fields)| {
            fields.iter().map(|&ty| func.vars.push(ty)).collect()
        });
        let entry = &mut func.conts[Cont::ENTRY];
        entry.stmts.splice(
            0..0,
            opened.as_ref().map(|(op, _)| Stmt { var: Some(var), op: *op, args: values(&parts) }),
        );
        entry.params.extend(parts);
    }
    if opened.iter().any(Option::is_some) { opened } else { Vec::new() }
}
