//! Copies one function's body into another, and turns self tail calls into loops.

use crate::ir::*;
use cranelift_entity::{EntityRef, SecondaryMap};

/// How many inlined calls a position remembers, so that a long chain of them takes linear time.
const DEEPEST_CHAIN: usize = 32;

/// Copies `callee` into `caller`, returning to `ret` and raising to `exn`, and gives the copy of its entry.
pub fn splice(caller: &mut Func, callee: &Func, ret: Cont, exn: Cont) -> Cont {
    splice_for(caller, Pos::default(), callee, ret, exn)
}

/// The same in place of a call at `site`, which backtraces still show.
pub fn splice_for(caller: &mut Func, site: Pos, callee: &Func, ret: Cont, exn: Cont) -> Cont {
    let mut places = Places { callee, site, caller: None, copies: SecondaryMap::new() };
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
        data.pos = places.copy(caller, data.pos, DEEPEST_CHAIN);
        for stmt in &mut data.stmts {
            if let Op::Prim(Prim::Raising(place)) = &mut stmt.op {
                *place = places.copy_place(caller, *place, DEEPEST_CHAIN);
            }
        }
        caller.conts.push(data);
    }
    cont(Cont::ENTRY)
}

/// Copies the places of a callee that its code still names.
struct Places<'a> {
    callee: &'a Func,
    site: Pos,
    /// The place of `site`, once something needs it.
    caller: Option<PlaceId>,
    copies: SecondaryMap<PlaceId, Option<PlaceId>>,
}

impl Places<'_> {
    fn copy(&mut self, to: &mut Func, pos: Pos, depth: usize) -> Pos {
        if !pos.is_known() {
            return self.site;
        }
        let caller = match pos.caller.expand() {
            Some(place) if depth > 0 => Some(self.copy_place(to, place, depth - 1)),
            _ if !self.site.is_known() => None,
            _ => Some(*self.caller.get_or_insert_with(|| to.places.push(self.site))),
        };
        Pos { caller: caller.into(), ..pos }
    }

    fn copy_place(&mut self, to: &mut Func, place: PlaceId, depth: usize) -> PlaceId {
        self.copies[place].unwrap_or_else(|| {
            let pos = self.copy(to, self.callee.places[place], depth);
            *self.copies[place].insert(to.places.push(pos))
        })
    }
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
