//! Learns the values of globals from the top-level code that sets them.
//!
//! A closure stored in a global is made constant: what it captures moves to new globals, which a new
//! function reads before it calls the old one.

use crate::ir::*;
use crate::opt::context::Facts;
use crate::opt::edit::{Built, Definitions, values};

/// How deep inside a stored value to look for closures.
const MAX_DEPTH: usize = 6;

/// Says whether it changed the function.
pub fn learn(program: &mut Program, facts: &mut Facts, id: FuncId) -> bool {
    let definitions = Definitions::of(&program.funcs[id]);
    let mut stores = Vec::new();
    for (cont, data) in program.funcs[id].conts.iter() {
        for (index, stmt) in data.stmts.iter().enumerate() {
            if let Op::SetGlobal(global) = stmt.op
                && facts.globals[global].is_none()
            {
                stores.push((cont, index, global, stmt.args[0]));
            }
        }
    }
    let mut changed = false;
    let mut lifter = Lifter {
        program,
        id,
        definitions: &definitions,
        stores: Vec::new(),
        lifted: Default::default(),
    };
    let mut insertions = Vec::new();
    for (cont, index, global, value) in stores {
        if lifter.can_lift(facts, value, MAX_DEPTH) {
            let constant = lifter.lift(facts, value, MAX_DEPTH);
            facts.globals[global] = Some(constant);
            changed |= value != constant.into();
            lifter.program.funcs[id].conts[cont].stmts[index].args[0] = constant.into();
            insertions.push((cont, index, std::mem::take(&mut lifter.stores)));
            // The new stores need not dominate another continuation.
            lifter.lifted.clear();
        }
    }
    for (cont, index, stores) in insertions.into_iter().rev() {
        program.funcs[id].conts[cont].stmts.splice(index..index, stores);
    }
    changed
}

struct Lifter<'a> {
    program: &'a mut Program,
    id: FuncId,
    definitions: &'a Definitions,
    /// Sets the new globals.
    stores: Vec<Stmt>,
    lifted: rustc_hash::FxHashMap<Value, Const>,
}

impl Lifter<'_> {
    fn can_lift(&self, facts: &Facts, value: Value, depth: usize) -> bool {
        let func = &self.program.funcs[self.id];
        let Some(var) = value.var() else { return true };
        let Some(stmt) = self
            .definitions
            .stmt(func, value)
            .filter(|_| depth > 0 && !facts.pinned.contains(func.vars[var]))
        else {
            return false;
        };
        match stmt.op {
            Op::Closure(_) => true,
            Op::Tuple | Op::Construct(_) => {
                stmt.args.iter().all(|&part| self.can_lift(facts, part, depth / 2))
            }
            _ => false,
        }
    }

    fn lift(&mut self, facts: &Facts, value: Value, depth: usize) -> Const {
        if let Some(constant) = value.constant().or_else(|| self.lifted.get(&value).copied()) {
            return constant;
        }
        let func = &self.program.funcs[self.id];
        let (ty, stmt) = (
            self.program.consts.type_of(func, value),
            self.definitions.stmt(func, value).expect("it can be lifted").clone(),
        );
        let depth = if let Op::Closure(_) = stmt.op { depth - 1 } else { depth / 2 };
        let lift_part = |&part: &Value| {
            if self.can_lift(facts, part, depth) {
                self.lift(facts, part, depth).into()
            } else {
                part
            }
        };
        let parts: Values = stmt.args.iter().map(lift_part).collect();
        let kind = Built::as_const(stmt.op, &parts).unwrap_or_else(|| {
            let Op::Closure(target) = stmt.op else { panic!("only a closure keeps unknown parts") };
            ConstKind::Closure(self.reader(target, &parts), Box::default())
        });
        let constant = self.program.consts.intern(ty, kind);
        self.lifted.insert(value, constant);
        constant
    }

    /// A function that calls `target` with these captures, the variables among them through new globals.
    fn reader(&mut self, target: FuncId, captures: &[Value]) -> FuncId {
        let original = &self.program.funcs[target];
        let mut reader = Func::new(original.name.clone(), original.pos, original.results.clone());
        let params: Vars = original.params()[captures.len()..]
            .iter()
            .map(|&param| reader.vars.push(original.vars[param]))
            .collect();
        let mut read = |&capture: &Value| {
            let Some(var) = capture.var() else { return capture };
            let ty = self.program.funcs[self.id].vars[var];
            let global = self.program.globals.push(ty);
            self.stores.push(Stmt {
                var: None,
                op: Op::SetGlobal(global),
                args: Values::from_elem(capture, 1),
            });
            reader.bind(Cont::ENTRY, ty, Op::GetGlobal(global), Values::new())
        };
        let args = captures.iter().map(&mut read).chain(values(&params)).collect();
        let entry = &mut reader.conts[Cont::ENTRY];
        entry.exit = Exit::Call {
            call: Call { callee: Callee::Func(target), args },
            ret: Cont::RETURN,
            exn: Cont::RAISE,
        };
        (entry.params, entry.pos) = (params, reader.pos);
        self.program.funcs.push(reader)
    }
}
