//! Gives a counted loop a second version without its checks, which a back end can vectorise.
//!
//! The loop must be one straight path with exits at its side. The new version runs a *strip* of rounds at a time:
//!
//! - A check on values that are linear in the round holds throughout the strip if it holds in the first and the last
//!   round, so a *guard* makes it there.
//! - A check on elements, which leads only to a raise, is *deferred*: the strip gathers bits that show whether it
//!   could have failed, and its stores wait in scratch sequences until that is known.
//!
//! When few rounds are left, the guard fails or a check could have, the original loop takes over from the start of
//! the strip. So only the original ever leaves, with the same exception and the same stores done as before.

mod guard;
mod strip;
mod survey;

use super::context::Context;
use super::edit::{Definitions, values};
use super::{ranges, shrink};
use crate::analysis::{Cfg, cold_conts};
use crate::eval::truncate;
use crate::ir::*;
use rustc_hash::FxHashMap;
use survey::Survey;

/// The most rounds in a strip.
const STRIP: u64 = weft_abi::SCRATCH_LENGTH as u64;

pub fn run(func: &mut Func, cx: &mut Context) {
    let cfg = Cfg::of(func);
    let headers: Vec<Cont> =
        cfg.order.iter().copied().filter(|&cont| cfg.is_loop_header(cont)).collect();
    if headers.is_empty() {
        return;
    }
    let (cold, definitions) = (cold_conts(func, &cfg), Definitions::of(func));
    let surveys: Vec<Survey> = headers
        .into_iter()
        .filter(|&header| !cold.contains(header))
        .filter_map(|header| Survey::of(func, cx, &cfg, &cold, &definitions, header))
        .collect();
    if surveys.is_empty() {
        return;
    }
    let ranges = ranges::of_vars(func, cx, &cfg, &definitions);
    for survey in &surveys {
        let outer = func.add_preheader(&cfg, survey.header);
        let (original, start) = (func.add_cont([]), values(&func.conts[outer].params));
        func.conts[original].exit = std::mem::take(&mut func.conts[outer].exit);
        let mut writer = Writer { func, cx, at: outer, original };
        let guarded = guard::write(&mut writer, survey, &start);
        strip::write(&mut writer, survey, &ranges, &guarded, &start, outer);
    }
    shrink::run(func, cx);
}

/// What the loop's variables are called in one copy of its body.
#[derive(Clone, Default)]
struct Round(FxHashMap<Value, Value>);

impl Round {
    fn get(&self, value: Value) -> Value {
        self.0.get(&value).copied().unwrap_or(value)
    }

    fn set(&mut self, var: Var, value: Value) {
        self.0.insert(var.into(), value);
    }
}

/// Appends to a chain of new continuations.
struct Writer<'a, 'cx> {
    func: &'a mut Func,
    cx: &'a mut Context<'cx>,
    at: Cont,
    /// Enters the original loop at the start of this strip.
    original: Cont,
}

impl Writer<'_, '_> {
    fn type_of(&self, value: Value) -> Type {
        self.cx.consts.type_of(self.func, value)
    }

    fn width(&self, value: Value) -> u8 {
        let TypeKind::Int(width) = self.cx.types[self.type_of(value)] else {
            unreachable!("only integers are checked")
        };
        width
    }

    /// A constant of the same type as `like`.
    fn number(&mut self, like: Value, bits: u64) -> Value {
        let (ty, bits) = (self.type_of(like), truncate(bits, self.width(like)));
        self.cx.consts.bits(ty, bits)
    }

    fn prim(&mut self, ty: Type, prim: Prim, args: &[Value]) -> Value {
        self.func.bind(self.at, ty, Op::Prim(prim), args.into())
    }

    fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        self.prim(self.type_of(a), Prim::Binary(op), &[a, b])
    }

    fn compare(&mut self, op: CompareOp, a: Value, b: Value) -> Value {
        self.prim(Type::BOOL, Prim::Compare(op), &[a, b])
    }

    fn choose(&mut self, test: Value, a: Value, b: Value) -> Value {
        self.prim(self.type_of(a), Prim::Choose, &[test, a, b])
    }

    /// Between `I64` and a signed integer of any width.
    fn resize(&mut self, value: Value, ty: Type) -> Value {
        match ty {
            _ if ty == self.type_of(value) => value,
            Type::I64 => self.prim(ty, Prim::Unary(UnaryOp::SignExtend), &[value]),
            _ => self.prim(ty, Prim::Unary(UnaryOp::Truncate), &[value]),
        }
    }

    fn copy(&mut self, stmt: &Stmt, round: &mut Round) {
        let args = stmt.args.iter().map(|&arg| round.get(arg)).collect();
        match stmt.var {
            Some(var) => {
                round.set(var, self.func.bind(self.at, self.func.vars[var], stmt.op, args))
            }
            None => self.func.perform(self.at, stmt.op, args),
        }
    }

    /// Goes on only if the test has this outcome, and otherwise to the original loop.
    fn require(&mut self, test: Value, outcome: bool) {
        let next = self.func.add_cont([]);
        let (yes, no) = if outcome { (next, self.original) } else { (self.original, next) };
        self.func.conts[self.at].exit = Exit::branch(test, yes, no);
        self.at = next;
    }

    fn require_that(&mut self, a: Value, op: CompareOp, b: Value) {
        let test = self.compare(op, a, b);
        self.require(test, true);
    }

    fn require_fit(&mut self, op: BinaryOp, a: Value, b: Value) {
        let overflows = self.prim(Type::BOOL, Prim::Overflows(op), &[a, b]);
        self.require(overflows, false);
    }
}
