//! Tail recursion modulo constructor.
//!
//! `call f(xs) ret k; k(rest): return Cons(x, rest)` becomes a loop that builds the cell with a hole and
//! fills that in on the next round. Not sound across a call that can return twice. Left out of programs
//! that fork, where filling in a cell that has been promoted would make the next collection global.

use super::context::Context;
use super::edit::values;
use super::inline::splice::splice;
use super::{shrink, ssa};
use crate::ir::*;
use crate::opt::edit::copy;
use cranelift_entity::EntitySet;

/// The body is copied once, for the rounds after the first.
const MAX_SIZE: usize = 200;

/// A constructor and the index of its field that the recursive call gives.
type Hole = (Con, u32);

pub fn run(id: FuncId, func: &mut Func, cx: &mut Context) {
    let Some(hole) = func.conts.keys().find_map(|cont| hole_at(id, func, cont)) else { return };
    if cx.facts.forks
        || func.size() > MAX_SIZE
        || func.conts.values().any(|data| cx.facts.may_resume_twice(&data.exit))
    {
        return;
    }
    let (original, ty) = (func.clone(), func.results[0]);
    let (first, last) = (func.vars.push(ty), func.vars.push(ty));
    let fill = |value: Value| Stmt {
        var: None,
        op: Op::Fill(hole.0, hole.1),
        args: Values::from_slice(&[last.into(), value]),
    };
    let finish = func.add_cont([ty]);
    let rest = func.conts[finish].params[0];
    func.conts[finish].stmts.push(fill(rest.into()));
    func.conts[finish].exit = Exit::Jump { to: Cont::RETURN, args: values(&[first]) };
    let again = splice(func, &original, finish, Cont::RAISE);
    for site in original.conts.keys().filter(|&cont| hole_at(id, &original, cont) == Some(hole)) {
        let copied = Cont::from_u32(again.as_u32() + site.as_u32() - Cont::ENTRY.as_u32());
        for site in [site, copied] {
            let Exit::Call { call, ret, .. } = std::mem::take(&mut func.conts[site].exit) else {
                unreachable!("it has a hole")
            };
            let mut args = func.conts[ret].stmts[0].args.clone();
            args[hole.1 as usize] = cx.consts.undefined(ty);
            let cell = func.bind(site, ty, Op::Construct(hole.0), args);
            func.conts[site].stmts.extend([
                if site == copied { fill(cell) } else { copy(first, cell) },
                copy(last, cell),
            ]);
            func.conts[site].exit = Exit::Jump { to: again, args: call.args };
        }
    }
    let mut reassigned = EntitySet::new();
    reassigned.extend([first, last]);
    ssa::repair(func, &reassigned);
    shrink::run(func, cx);
}

fn hole_at(id: FuncId, func: &Func, cont: Cont) -> Option<Hole> {
    let Exit::Call { call, ret, exn: Cont::RAISE } = &func.conts[cont].exit else { return None };
    let after = &func.conts[*ret];
    let (&[rest], [Stmt { var: Some(cell), op: Op::Construct(con), args }]) =
        (&after.params[..], &after.stmts[..])
    else {
        return None;
    };
    let returns_cell = matches!(&after.exit, Exit::Jump { to: Cont::RETURN, args } if args[..] == [(*cell).into()]);
    let mut holes = (0..).zip(args).filter(|field| field.1.var() == Some(rest));
    let (index, _) = holes.next().filter(|_| holes.next().is_none())?;
    // A constructor with one field may have no object of its own.
    (call.known() == Some(id) && returns_cell && args.len() > 1).then_some((*con, index))
}
