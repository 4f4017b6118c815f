//! Copies one function's body into another, and turns self tail calls into loops.

use crate::ir::*;
use cranelift_entity::EntityRef;

/// Copies `callee` into `caller`, returning to `ret` and raising to `exn`, and gives the copy of its entry.
pub fn splice(caller: &mut Func, callee: &Func, ret: Cont, exn: Cont) -> Cont {
    let (first_var, first_cont) = (caller.vars.len(), caller.conts.len());
    callee.vars.values().for_each(|&ty| _ = caller.vars.push(ty));
    let var = |var: Var| Var::new(first_var + var.index());
    let cont = |cont: Cont| match cont {
        Cont::RETURN => ret,
        Cont::RAISE => exn,
        _ => Cont::new(first_cont + cont.index() - Cont::ENTRY.index()),
    };
    for data in callee.conts.values().skip(Cont::ENTRY.index()) {
        let mut data = data.clone();
        data.params
            .iter_mut()
            .chain(data.stmts.iter_mut().flat_map(|stmt| &mut stmt.var))
            .for_each(|defined| *defined = var(*defined));
        data.used_mut().for_each(|used| *used = used.var().map_or(*used, |used| var(used).into()));
        data.exit.retarget(cont);
        caller.conts.push(data);
    }
    cont(Cont::ENTRY)
}

/// Replaces the call that ends `site` with a jump to `to`.
pub fn jump_instead(func: &mut Func, site: Cont, to: Cont) {
    let exit = &mut func.conts[site].exit;
    let args = exit.values().collect();
    *exit = Exit::Jump { to, args };
}

/// Says whether `func`, which is `id`, had a self tail call.
pub fn make_loop(id: FuncId, func: &mut Func) -> bool {
    let is_self_call = |data: &ContData| {
        data.exit.is_tail_call() && data.exit.calls().all(|call| call.callee == Callee::Func(id))
    };
    if !func.conts.values().any(is_self_call) {
        return false;
    }
    let header = func.split_entry();
    for site in func.conts.keys() {
        if is_self_call(&func.conts[site]) {
            jump_instead(func, site, header);
        }
    }
    true
}
