//! Flat as text, for `--emit flat` and error messages.

use crate::*;
use std::fmt::{Display, Formatter, Result};

/// Items with commas between them.
fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn lower_case(name: impl std::fmt::Debug) -> String {
    format!("{name:?}").to_lowercase()
}

impl Display for Module {
    fn fmt(&self, f: &mut Formatter) -> Result {
        for (id, name) in &self.externs {
            writeln!(f, "extern {id} {name:?}")?;
        }
        for (id, data) in &self.data {
            writeln!(f, "data {id} {data}")?;
        }
        self.funcs.iter().try_for_each(|(id, func)| write!(f, "\nfun {id} {func}"))
    }
}

impl Display for Data {
    fn fmt(&self, f: &mut Formatter) -> Result {
        if let Some(name) = self.export {
            write!(f, "export {name} ")?;
        }
        if self.writable {
            write!(f, "writable ")?;
        }
        let word =
            |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        let mut words: Vec<_> =
            self.bytes.chunks(8).map(|bytes| format!("{:#x}", word(bytes))).collect();
        for &(at, symbol, offset) in &self.addresses {
            words[at as usize / 8] = Operand::Symbol(symbol, offset).to_string();
        }
        write!(f, "[{}]", list(words))
    }
}

impl Display for Func {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let typed = |locals: &[Local]| {
            list(locals.iter().map(|&local| format!("{local}: {}", self.locals[local])))
        };
        write!(f, "{:?}({})", self.name, typed(&self.params))?;
        match &self.convention {
            Convention::Jump => {}
            Convention::Native(results) => write!(f, " native -> ({})", list(results))?,
            Convention::Stacked(results) => write!(f, " stacked -> ({})", list(results))?,
        }
        writeln!(f, " {} {{", lower_case(self.effort))?;
        for (id, block) in &self.blocks {
            writeln!(f, "{id}:{}", if block.cold { " cold" } else { "" })?;
            for inst in &block.insts {
                match &inst.assigns()[..] {
                    [] => writeln!(f, "  {inst}")?,
                    assigned => writeln!(f, "  {} = {inst}", typed(assigned))?,
                }
            }
            writeln!(f, "  {}", block.exit)?;
        }
        writeln!(f, "}}")
    }
}

/// The right-hand side alone.
impl Display for Inst {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let access = |alias: &Alias, order: &Order| match order {
            Order::Plain => lower_case(alias),
            _ => format!("{} {}", lower_case(alias), lower_case(order)),
        };
        let reads = || list(self.reads());
        match self {
            Inst::Move { from, .. } => write!(f, "{from}"),
            Inst::Unary { op, arg, .. } => write!(f, "{} {arg}", lower_case(op)),
            Inst::Binary { op, .. } => write!(f, "{} {}", lower_case(op), reads()),
            Inst::Compare { op, .. } => write!(f, "{} {}", lower_case(op), reads()),
            Inst::Overflowing { op, .. } => write!(f, "overflowing {} {}", lower_case(op), reads()),
            Inst::Select { .. } => write!(f, "select {}", reads()),
            Inst::Load { from, alias, order, .. } => {
                write!(f, "load {from} {}", access(alias, order))
            }
            Inst::Store { to, value, alias, order } => {
                write!(f, "store {to}, {value} {}", access(alias, order))
            }
            Inst::CompareSwap { at, expected, new, .. } => {
                write!(f, "compareswap {at}, {expected}, {new}")
            }
            Inst::FetchAdd { at, amount, .. } => write!(f, "fetchadd {at}, {amount}"),
            Inst::CopyBytes { .. } => write!(f, "copybytes {}", reads()),
            Inst::ZeroBytes { .. } => write!(f, "zerobytes {}", reads()),
            Inst::StackAddress { reserve, .. } => write!(f, "stackaddress {reserve}"),
            Inst::Call(call) => match call.callee {
                Callee::Stacked(callee) => write!(f, "call stacked {callee}({})", list(&call.args)),
                Callee::Native(callee) => write!(f, "call {callee}({})", list(&call.args)),
                Callee::C(callee) => write!(f, "call c {callee}({})", list(&call.args)),
                Callee::Cold { plain, .. } => write!(f, "call cold {plain}"),
            },
        }
    }
}

impl Display for Exit {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Exit::Goto(to) => write!(f, "goto {to}"),
            Exit::Branch { test, yes, no } => write!(f, "branch {test}, {yes}, {no}"),
            Exit::Switch { on, cases, default } => {
                let cases = cases.iter().map(|(value, to)| format!("{value}: {to}"));
                write!(
                    f,
                    "switch {on} [{}]",
                    list(cases.chain(default.map(|to| format!("_: {to}"))))
                )
            }
            Exit::Jump { to, args } => write!(f, "jump {to}({})", list(args)),
            Exit::Return(values) => write!(f, "return ({})", list(values)),
            Exit::Unreachable => write!(f, "unreachable"),
        }
    }
}

fn write_offset(f: &mut Formatter, offset: i32) -> Result {
    if offset == 0 { Ok(()) } else { write!(f, "{offset:+}") }
}

impl Display for Address {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "[{}", self.base)?;
        if let Some((index, scale)) = self.index {
            write!(f, "+{index}*{scale}")?;
        }
        write_offset(f, self.offset)?;
        write!(f, "]")
    }
}

impl Display for Operand {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match *self {
            Operand::Local(local) => write!(f, "{local}"),
            Operand::Const(Ty::F32, bits) => write!(f, "{:?}f32", f32::from_bits(bits as u32)),
            Operand::Const(Ty::F64, bits) => write!(f, "{:?}", f64::from_bits(bits)),
            Operand::Const(Ty::I64, bits) => write!(f, "{}", bits as i64),
            Operand::Const(ty, bits) => write!(f, "{bits}{ty}"),
            Operand::Symbol(symbol, offset) => {
                match symbol {
                    Symbol::Func(id) => write!(f, "{id}"),
                    Symbol::Data(id) => write!(f, "{id}"),
                    Symbol::Extern(id) => write!(f, "{id}"),
                }?;
                write_offset(f, offset)
            }
            Operand::Worker => write!(f, "worker"),
        }
    }
}

impl Display for Ty {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "{}{}", if self.is_float() { 'f' } else { 'i' }, self.bits())
    }
}
