//! Prints a function: one line for each header, statement and exit, in reverse postorder.

use super::names::quote;
use super::print::{Printer, braced, joined};
use super::words::{CALLEES, MODES, PRIMS, field_of, word};
use crate::ir::*;
use cranelift_entity::SecondaryMap;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

impl Printer<'_> {
    pub(super) fn func(&mut self, id: FuncId) -> String {
        let func = &self.program.funcs[id];
        let order = func.reverse_postorder();
        let mut ranks = SecondaryMap::new();
        for (rank, &cont) in order.iter().enumerate() {
            ranks[cont] = rank;
        }
        let mut body = Body { printer: self, func, ranks, vars: IndexSet::default() };
        let mut text = String::new();
        for cont in order {
            let data = &func.conts[cont];
            text += &if cont == Cont::ENTRY { body.header(id) } else { body.label(cont) };
            for stmt in &data.stmts {
                text += &format!("  {}\n", body.stmt(stmt));
            }
            text += &format!("  {}{}\n", body.exit(&data.exit), position(func, data.pos));
        }
        text + "}\n"
    }
}

struct Body<'p, 'a> {
    printer: &'p mut Printer<'a>,
    func: &'a Func,
    ranks: SecondaryMap<Cont, usize>,
    vars: IndexSet<Var, FxBuildHasher>,
}

impl Body<'_, '_> {
    fn header(&mut self, id: FuncId) -> String {
        let func = self.func;
        let name = self.printer.func_name(id);
        let mut text = format!("fun {name}({})", joined(func.params(), |&var| self.binding(var)));
        if !func.results.is_empty() {
            text += &format!(" -> {}", self.printer.type_list(&func.results));
        }
        if func.top_level {
            text += " top_level";
        }
        format!("{text}{} {{\n", position(func, func.pos))
    }

    fn label(&mut self, cont: Cont) -> String {
        match &self.func.conts[cont].params[..] {
            [] => format!("{}:\n", self.cont(cont)),
            params => {
                format!("{}({}):\n", self.cont(cont), joined(params, |&var| self.binding(var)))
            }
        }
    }

    fn cont(&self, cont: Cont) -> String {
        match cont {
            Cont::RETURN => "return".to_owned(),
            Cont::RAISE => "raise".to_owned(),
            _ => format!("k{}", self.ranks[cont]),
        }
    }

    fn var(&mut self, var: Var) -> String {
        format!("v{}", self.vars.insert_full(var).0)
    }

    fn binding(&mut self, var: Var) -> String {
        let ty = self.func.vars.get(var).map_or("?".to_owned(), |&ty| self.printer.ty(ty));
        format!("{}: {ty}", self.var(var))
    }

    fn value(&mut self, value: Value) -> String {
        match value.var() {
            Some(var) => self.var(var),
            None => self.printer.constant(value.constant().expect("it is not a variable")),
        }
    }

    fn args(&mut self, args: &[Value]) -> String {
        format!("({})", joined(args, |&arg| self.value(arg)))
    }

    fn stmt(&mut self, stmt: &Stmt) -> String {
        let binding = stmt.var.map(|var| self.binding(var) + " = ").unwrap_or_default();
        binding + &self.op(stmt.op) + &self.args(&stmt.args)
    }

    fn op(&mut self, op: Op) -> String {
        let printer = &mut *self.printer;
        let imports = &printer.program.imports;
        match op {
            Op::Tuple => "tuple".to_owned(),
            Op::Select(index) => format!("select {index} "),
            Op::Construct(con) => format!("construct {}", printer.con(con)),
            Op::Fill(con, index) => format!("fill {} {index} ", printer.con(con)),
            Op::Field(con, index) => format!("field {} {index} ", printer.con(con)),
            Op::Closure(func) => format!("closure {}", printer.func_name(func)),
            Op::GetGlobal(global) => format!("get_global {}", printer.global(global)),
            Op::SetGlobal(global) => format!("set_global {}", printer.global(global)),
            Op::Prim(Prim::Address(id)) => format!("address {} ", import(&imports[id])),
            Op::Prim(Prim::Import(id)) => format!("import {} ", import(&imports[id])),
            Op::Prim(Prim::Raising(place)) => {
                let pos = self.func.places.get(place).copied().unwrap_or_default();
                format!("raising{} ", position(self.func, pos))
            }
            Op::Prim(mut prim) => {
                let field = field_of(&mut prim).map_or(0, std::mem::take);
                let name = word(PRIMS, prim).map_or_else(|| format!("<{prim:?}>"), str::to_owned);
                if field == 0 { name } else { format!("{name} {field} ") }
            }
        }
    }

    fn exit(&mut self, exit: &Exit) -> String {
        match exit {
            Exit::Jump { to, args } => {
                let keyword = if to.is_local() { "jump " } else { "" };
                format!("{keyword}{}{}", self.cont(*to), self.args(args))
            }
            Exit::Switch { on, cases, default } => {
                let on = self.value(*on);
                let cases = cases.iter().map(|&(case, to)| (Some(case), to));
                let arms = joined(cases.chain(default.map(|to| (None, to))), |(case, to)| {
                    let case = match case {
                        Some(Case::Con(con)) => self.printer.con(con),
                        Some(Case::Int(bits)) => (bits as i64).to_string(),
                        None => "_".to_owned(),
                    };
                    format!("{case} => {}", self.cont(to))
                });
                format!("switch {on} {}", braced(&arms))
            }
            Exit::Call { call, ret, exn } => {
                let ret = self.clause("ret", *ret, Cont::RETURN);
                self.call(call) + &ret + &self.clause("exn", *exn, Cont::RAISE)
            }
            Exit::Fork(fork) => format!(
                "fork {}, {}{}{}{}",
                self.call(&fork.left),
                self.call(&fork.right),
                self.clause("unstolen", fork.unstolen, Cont::RETURN),
                self.clause("joined", fork.joined, Cont::RETURN),
                self.clause("exn", fork.exn, Cont::RAISE),
            ),
            Exit::Unreachable => "unreachable".to_owned(),
        }
    }

    fn clause(&self, role: &str, cont: Cont, usual: Cont) -> String {
        if cont == usual { String::new() } else { format!(" {role} {}", self.cont(cont)) }
    }

    fn call(&mut self, call: &Call) -> String {
        let callee = match call.callee {
            Callee::Func(func) => format!("call {}", self.printer.func_name(func)),
            other => word(CALLEES, other).expect("the table has every other callee").to_owned(),
        };
        callee + &self.args(&call.args)
    }
}

fn import(import: &Import) -> String {
    let mut text =
        import.symbol.as_ref().map_or("*".to_owned(), |name| quote(name.as_bytes(), '"'));
    if let Some(mode) = word(MODES, import.mode) {
        text += &format!(" {mode}");
    }
    let signed = import.signed.iter().enumerate().filter(|(_, signed)| **signed);
    match joined(signed, |(index, _)| index.to_string()) {
        indices if indices.is_empty() => text,
        indices => format!("{text} signed({indices})"),
    }
}

fn position(func: &Func, pos: Pos) -> String {
    let link = |pos: Pos| match pos.line {
        Pos::SEVERAL_LINES => format!(" @{}:*", pos.source),
        line => format!(" @{}:{line}", pos.source),
    };
    func.chain(pos).take(func.places.len() + 1).map(link).collect()
}
