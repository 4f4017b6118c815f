//! Prepares a program that has threads. See Note [Switching threads] in `weft_abi::threads`.
//!
//! Each `SWITCH` or `LEAVE` becomes a call of a function that holds nothing else, so that the runtime can replace
//! its frame. Code with heap frames also makes that call, when it is due, somewhere on every cycle.

use super::Shared;
use super::builder::Builder;
use crate::analysis::Cfg;
use crate::ir::*;
use std::mem::{offset_of, take};
use weft_abi::threads::{DUE, GET, LEAVE, MASK, SET, SWITCH};
use weft_abi::{WORD, Worker};
use weft_flat::{Address, Alias, Operand, Operands, Order, Ty};

pub fn prepare(shared: &Shared) -> Program {
    let mut program = shared.program.clone();
    let stubs = [SWITCH, LEAVE].map(|symbol| (symbol, add_stub(&mut program, symbol)));
    let poll = Poll {
        get: add_import(&mut program, GET, ImportMode::Plain),
        locals: [MASK, DUE].map(|index| program.consts.bits(Type::I64, index as u64)),
        switch: stubs[0].1,
    };
    for &id in &shared.reach.funcs {
        let func = &mut program.funcs[id];
        if !shared.stacked.funcs.contains(id) {
            poll.add_to(shared, id, func);
        }
        call_stubs(func, |stmt| {
            let Op::Prim(Prim::Import(import)) = stmt.op else { return None };
            let symbol = program.imports[import].symbol.as_deref()?;
            stubs.iter().find(|stub| stub.0 == symbol).map(|stub| stub.1)
        });
    }
    program
}

pub fn add_import(program: &mut Program, symbol: &str, mode: ImportMode) -> ImportId {
    program.imports.push(Import { symbol: Some(symbol.to_owned()), mode, signed: Vec::new() })
}

fn add_stub(program: &mut Program, symbol: &str) -> FuncId {
    let import = add_import(program, symbol, ImportMode::Collects);
    let mut stub = Func::new(symbol.into(), Pos::default(), TypeList::new());
    stub.perform(Cont::ENTRY, Op::Prim(Prim::Import(import)), Values::new());
    stub.conts[Cont::ENTRY].exit = Exit::Jump { to: Cont::RETURN, args: Values::new() };
    program.funcs.push(stub)
}

pub fn call(callee: FuncId, args: Values, ret: Cont) -> Exit {
    Exit::Call { call: Call { callee: Callee::Func(callee), args }, ret, exn: Cont::RAISE }
}

/// Moves the statements of `cont` from `index` on, and its exit, to a new continuation.
fn split(func: &mut Func, cont: Cont, index: usize) -> Cont {
    let data = &mut func.conts[cont];
    let (stmts, exit, pos) = (data.stmts.split_off(index), take(&mut data.exit), data.pos);
    func.conts.push(ContData { params: Vars::new(), stmts, exit, pos })
}

fn call_stubs(func: &mut Func, stub_for: impl Fn(&Stmt) -> Option<FuncId>) {
    for cont in func.reverse_postorder() {
        for index in (0..func.conts[cont].stmts.len()).rev() {
            if let Some(stub) = stub_for(&func.conts[cont].stmts[index]) {
                let rest = split(func, cont, index + 1);
                func.conts[cont].stmts.pop();
                func.conts[cont].exit = call(stub, Values::new(), rest);
            }
        }
    }
}

struct Poll {
    get: ImportId,
    locals: [Value; 2],
    switch: FuncId,
}

impl Poll {
    fn add_to(&self, shared: &Shared, id: FuncId, func: &mut Func) {
        let cfg = Cfg::of(func);
        let leads_back = |call| shared.may_lead_back(id, call);
        let recurs = !func.top_level
            && cfg.order.iter().any(|&cont| func.conts[cont].exit.calls().any(leads_back));
        for &cont in cfg.order.iter().filter(|&&cont| cfg.is_loop_header(cont)) {
            if func.conts[cont].stmts.iter().all(|stmt| stmt.op != Op::Prim(Prim::Unpolled)) {
                self.add_at(func, cont, |args| Exit::Jump { to: cont, args });
            }
        }
        if recurs && !shared.program.roots().contains(&id) {
            self.add_at(func, Cont::ENTRY, |args| call(id, args, Cont::RETURN));
        }
    }

    /// After a switch `cont` starts `again`, which keeps the usual path in one Flat function.
    fn add_at(&self, func: &mut Func, cont: Cont, again: impl FnOnce(Values) -> Exit) {
        let (usual, due, resumed) = (split(func, cont, 0), func.add_cont([]), func.add_cont([]));
        let get = Op::Prim(Prim::Import(self.get));
        let values = self.locals.map(|index| func.bind(cont, Type::I64, get, [index][..].into()));
        let below = Op::Prim(Prim::Compare(CompareOp::ULt));
        let is_due = func.bind(cont, Type::BOOL, below, values[..].into());
        func.conts[cont].exit = Exit::branch(is_due, due, usual);
        func.conts[due].exit = call(self.switch, Values::new(), resumed);
        func.conts[resumed].exit =
            again(func.conts[cont].params.iter().map(|&param| param.into()).collect());
    }
}

impl Builder<'_> {
    /// Expands the import if it reads or writes a local of the worker.
    pub fn access_local(&mut self, import: &Import, args: &[Operand]) -> Option<Operands> {
        let symbol = import.symbol.as_deref().filter(|&symbol| symbol == GET || symbol == SET)?;
        let offset = offset_of!(Worker, locals) as i32;
        let place = Address { base: Operand::Worker, index: Some((args[0], WORD as u32)), offset };
        if symbol == SET {
            self.store(place, args[1], Alias::Worker);
            return Some(Operands::new());
        }
        let is_shared = matches!(args[0], Operand::Const(_, index) if index == DUE as u64);
        let order = if is_shared { Order::Relaxed } else { Order::Plain };
        Some(Operands::from_elem(self.load_ordered(Ty::I64, place, Alias::Worker, order), 1))
    }
}
