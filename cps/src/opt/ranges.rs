//! Decides comparisons and overflow tests from the ranges that integers are known to lie in.
//!
//! A range comes from the defining operation, from the branches that dominate a use, and, for a loop's
//! counter, from its start and its direction. `i < n` is also kept as such, which settles a bounds check
//! once `i` is known not to be negative.

use super::context::Context;
use super::edit::{Definitions, copy};
use super::shrink;
use crate::analysis::Cfg;
use crate::eval::sign_extend;
use crate::ir::*;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

/// No sequence is longer: see [`Prim`].
const MAX_LENGTH: i128 = 1 << 48;

/// Signed, with both ends included.
#[derive(Clone, Copy, PartialEq)]
pub struct Range(i128, i128);

impl Range {
    pub fn full(width: u8) -> Range {
        Range(-(1 << (width - 1)), (1 << (width - 1)) - 1)
    }

    pub fn within(self, other: Range) -> bool {
        other.0 <= self.0 && self.1 <= other.1
    }

    fn union(self, other: Range) -> Range {
        Range(self.0.min(other.0), self.1.max(other.1))
    }

    /// The results of `Add`, `Sub` or `Mul` before wrapping.
    fn exact(op: BinaryOp, a: Range, b: Range) -> Option<Range> {
        match op {
            BinaryOp::Add => Some(Range(a.0 + b.0, a.1 + b.1)),
            BinaryOp::Sub => Some(Range(a.0 - b.1, a.1 - b.0)),
            BinaryOp::Mul => [a.0 * b.0, a.0 * b.1, a.1 * b.0, a.1 * b.1]
                .map(|end| Range(end, end))
                .into_iter()
                .reduce(Range::union),
            _ => None,
        }
    }
}

/// What a branch can show, apart from ranges.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Fact {
    /// Signed.
    Less(Value, Value),
    Fits(BinaryOp, Value, Value),
}

pub fn run(func: &mut Func, cx: &mut Context) {
    let is_test = |stmt: &Stmt| matches!(stmt.op, Op::Prim(Prim::Overflows(_) | Prim::Compare(_)));
    if !func.conts.values().any(|data| data.stmts.iter().any(is_test)) {
        return;
    }
    let (cfg, definitions) = (Cfg::of(func), Definitions::of(func));
    let mut ranges = Ranges::new(func, cx, &cfg, &definitions, SecondaryMap::new());
    ranges.walk();
    if cfg.order.iter().any(|&cont| cfg.is_loop_header(cont)) {
        // The first walk shows which steps cannot wrap, and so which counters keep their direction.
        ranges = Ranges::new(func, cx, &cfg, &definitions, ranges.exact);
        ranges.walk();
    }
    let rewrites = ranges.rewrites;
    let changed = !rewrites.is_empty();
    for (cont, index, stmt) in rewrites {
        func.conts[cont].stmts[index] = stmt;
    }
    if changed {
        shrink::run(func, cx);
    }
}

/// The range of each integer variable where it is defined, if anything is known of it.
pub fn of_vars(
    func: &Func,
    cx: &Context,
    cfg: &Cfg,
    definitions: &Definitions,
) -> SecondaryMap<Var, Option<Range>> {
    let mut walked = Ranges::new(func, cx, cfg, definitions, SecondaryMap::new());
    walked.walk();
    walked.narrowed.into_iter().rev().for_each(|(_, var, before)| walked.ranges[var] = before);
    walked.ranges
}

struct Ranges<'a> {
    func: &'a Func,
    types: &'a Types,
    consts: &'a Consts,
    cfg: &'a Cfg,
    definitions: &'a Definitions,
    /// What holds in the continuation being visited.
    ranges: SecondaryMap<Var, Option<Range>>,
    /// The ranges that branches have narrowed: where, of what, and what it was before.
    narrowed: Vec<(Cont, Var, Option<Range>)>,
    /// From where on each fact holds.
    facts: FxHashMap<Fact, Cont>,
    /// The results of arithmetic that does not wrap.
    exact: SecondaryMap<Var, bool>,
    /// The range of each parameter over the jumps to it so far.
    passed: SecondaryMap<Var, Option<Range>>,
    rewrites: Vec<(Cont, usize, Stmt)>,
}

impl<'a> Ranges<'a> {
    fn new(
        func: &'a Func,
        cx: &'a Context,
        cfg: &'a Cfg,
        definitions: &'a Definitions,
        exact: SecondaryMap<Var, bool>,
    ) -> Self {
        let (ranges, narrowed, facts, passed, rewrites) = Default::default();
        Ranges {
            func,
            types: cx.types,
            consts: cx.consts,
            cfg,
            definitions,
            ranges,
            narrowed,
            facts,
            exact,
            passed,
            rewrites,
        }
    }

    fn width(&self, value: Value) -> Option<u8> {
        if let TypeKind::Int(width) = self.types[self.consts.type_of(self.func, value)] {
            Some(width)
        } else {
            None
        }
    }

    /// `None` unless it is an integer.
    fn range(&self, value: Value) -> Option<Range> {
        let width = self.width(value)?;
        let constant = self
            .consts
            .bits_of(value)
            .map(|bits| sign_extend(bits, width).into())
            .map(|number| Range(number, number));
        Some(constant.or_else(|| self.ranges[value.var()?]).unwrap_or(Range::full(width)))
    }

    fn holds(&self, fact: Fact, cont: Cont) -> bool {
        self.facts.get(&fact).is_some_and(|&from| self.cfg.dominates(from, cont))
    }

    fn walk(&mut self) {
        for cont in self.cfg.preorder() {
            while let Some((_, var, before)) =
                self.narrowed.pop_if(|(from, ..)| !self.cfg.dominates(*from, cont))
            {
                self.ranges[var] = before;
            }
            self.learn_from_branch(cont);
            let data = &self.func.conts[cont];
            for (index, &param) in data.params.iter().enumerate() {
                self.ranges[param] = self.parameter(cont, index, param);
            }
            for (index, stmt) in data.stmts.iter().enumerate() {
                let Some(var) = stmt.var else { continue };
                self.ranges[var] = self.result(cont, var, stmt).filter(|range| {
                    self.width(var.into()).is_some_and(|width| range.within(Range::full(width)))
                });
                let rewritten = self
                    .decide(cont, stmt)
                    .map(|truth| copy(var, truth.into()))
                    .or_else(|| self.as_unsigned(stmt));
                self.rewrites.extend(rewritten.map(|stmt| (cont, index, stmt)));
            }
            if let Exit::Jump { to, args } = &data.exit {
                for (&param, &arg) in self.func.conts[*to].params.iter().zip(args) {
                    self.passed[param] = self
                        .range(arg)
                        .map(|range| self.passed[param].map_or(range, |known| known.union(range)));
                }
            }
        }
    }

    fn parameter(&self, cont: Cont, index: usize, param: Var) -> Option<Range> {
        let (mut range, full) = (self.passed[param]?, Range::full(self.width(param.into())?));
        for &pred in &self.cfg.preds[cont] {
            let Exit::Jump { args, .. } = &self.func.conts[pred].exit else { return None };
            if self.cfg.rank(pred) >= self.cfg.rank(cont) && args[index] != param.into() {
                let step = self
                    .definitions
                    .stmt(self.func, args[index])
                    .filter(|step| step.var.is_some_and(|var| self.exact[var]))?;
                let amount = self
                    .range(step.args[1])
                    .filter(|_| step.args[0] == param.into() && step.args[1].constant().is_some())?
                    .0;
                match (step.op, amount >= 0) {
                    (Op::Prim(Prim::Binary(BinaryOp::Add)), true)
                    | (Op::Prim(Prim::Binary(BinaryOp::Sub)), false) => range.1 = full.1,
                    (Op::Prim(Prim::Binary(BinaryOp::Add | BinaryOp::Sub)), _) => range.0 = full.0,
                    _ => return None,
                }
            }
        }
        Some(range)
    }

    fn narrow(&mut self, cont: Cont, value: Value, to: Range) {
        let (Some(var), Some(known)) = (value.var(), self.range(value)) else { return };
        let range = Range(known.0.max(to.0), known.1.min(to.1));
        if range != known && range.0 <= range.1 {
            self.narrowed.push((cont, var, self.ranges[var].replace(range)));
        }
    }

    fn learn_from_branch(&mut self, cont: Cont) -> Option<()> {
        use CompareOp::*;
        let &[pred] = &self.cfg.preds[cont][..] else { return None };
        let (on, yes, _) = self.func.conts[pred].exit.as_branch()?;
        let test = self.definitions.stmt(self.func, on)?;
        let &[a, b] = &test.args[..] else { return None };
        let (op, a, b) = match (test.op, cont == yes) {
            (Op::Prim(Prim::Overflows(op)), false) => {
                return self.facts.insert(Fact::Fits(op, a, b), cont).map(drop);
            }
            (Op::Prim(Prim::Compare(op)), true) => (op, a, b),
            (Op::Prim(Prim::Compare(op)), false) => (op.reversed_negation()?, b, a),
            _ => return None,
        };
        let (left, right, gap) =
            (self.range(a)?, self.range(b)?, i128::from(matches!(op, SLt | ULt)));
        match op {
            Eq => [(a, right), (b, left)]
                .into_iter()
                .for_each(|(value, range)| self.narrow(cont, value, range)),
            Ne => {
                for (value, own, other) in [(a, left, right), (b, right, left)]
                    .into_iter()
                    .filter(|side| side.2.0 == side.2.1)
                {
                    self.narrow(
                        cont,
                        value,
                        Range(
                            own.0 + i128::from(own.0 == other.0),
                            own.1 - i128::from(own.1 == other.0),
                        ),
                    );
                }
            }
            ULt | ULe if right.0 < 0 => {}
            _ => {
                let lowest = if matches!(op, ULt | ULe) { left.0.max(0) } else { left.0 };
                self.narrow(cont, a, Range(lowest, right.1 - gap));
                self.narrow(cont, b, Range(lowest + gap, right.1));
                self.facts.extend((gap == 1).then_some((Fact::Less(a, b), cont)));
            }
        }
        None
    }

    fn result(&mut self, cont: Cont, var: Var, stmt: &Stmt) -> Option<Range> {
        use {BinaryOp::*, UnaryOp::*};
        let (Op::Prim(prim), width) = (stmt.op, self.width(var.into())?) else { return None };
        let (full, arg) = (Range::full(width), |index: usize| self.range(stmt.args[index]));
        let op = match prim {
            Prim::SeqLength => return Some(Range(0, MAX_LENGTH)),
            Prim::FromSmall => return Some(Range::full(63)),
            Prim::Choose => return self.floor_remainder(stmt).or(Some(arg(1)?.union(arg(2)?))),
            Prim::Unary(SignExtend | Truncate) => return arg(0),
            Prim::Unary(ZeroExtend) => {
                return arg(0)
                    .filter(|range| range.0 >= 0)
                    .or(Some(Range(0, (1 << self.width(stmt.args[0])?) - 1)));
            }
            Prim::Unary(LeadingZeros | TrailingZeros | PopCount) => {
                return Some(Range(0, width.into()));
            }
            Prim::Binary(op) => op,
            _ => return None,
        };
        let (a, b) = (arg(0)?, arg(1)?);
        let shift = (b.0 == b.1 && (0..width.into()).contains(&b.0)).then_some(b.0);
        match op {
            Add | Sub | Mul => {
                let exact = Range::exact(op, a, b)?;
                self.exact[var] = exact.within(full)
                    || self.holds(Fact::Fits(op, stmt.args[0], stmt.args[1]), cont);
                self.exact[var]
                    .then(|| Range(exact.0.max(full.0), exact.1.min(full.1)))
                    .filter(|range| range.0 <= range.1)
            }
            And => [a, b]
                .into_iter()
                .filter(|range| range.0 >= 0)
                .map(|range| range.1)
                .min()
                .map(|most| Range(0, most)),
            Or | Xor if a.0 >= 0 && b.0 >= 0 => {
                Some(Range(0, (a.1.max(b.1) as u128 + 1).next_power_of_two() as i128 - 1))
            }
            Shl => shift.map(|shift| Range(a.0 << shift, a.1 << shift)),
            LShr if a.0 < 0 => shift.map(|shift| Range(0, ((1 << width) - 1) >> shift)),
            AShr | LShr => shift.map(|shift| Range(a.0 >> shift, a.1 >> shift)),
            SDiv if b.0 > 0 => Some(Range((a.0 / b.0).min(0), (a.1 / b.0).max(0))),
            UDiv if b.0 > 0 && a.0 >= 0 => Some(Range(0, a.1 / b.0)),
            SRem if b.0 > 0 => Some(Range(if a.0 >= 0 { 0 } else { 1 - b.1 }, b.1 - 1)),
            URem if b.0 >= 0 && b.1 > 0 => Some(Range(0, b.1 - 1)),
            _ => None,
        }
    }

    /// `r < 0 ? r + n : r`, for a remainder by a positive `n`, lies below `n`.
    fn floor_remainder(&self, choice: &Stmt) -> Option<Range> {
        let defined_by = |value, op| {
            self.definitions
                .stmt(self.func, value)
                .filter(|stmt| stmt.op == Op::Prim(op))
                .map(|stmt| &stmt.args[..])
        };
        let (remainder, divisor) =
            (choice.args[2], defined_by(choice.args[2], Prim::Binary(BinaryOp::SRem))?[1]);
        let (test, sum) = (
            defined_by(choice.args[0], Prim::Compare(CompareOp::SLt))?,
            defined_by(choice.args[1], Prim::Binary(BinaryOp::Add))?,
        );
        let fits = test[0] == remainder
            && self.consts.bits_of(test[1]) == Some(0)
            && (sum == [remainder, divisor] || sum == [divisor, remainder]);
        self.range(divisor).filter(|range| fits && range.0 > 0).map(|range| Range(0, range.1 - 1))
    }

    fn decide(&self, cont: Cont, stmt: &Stmt) -> Option<bool> {
        use CompareOp::*;
        let &[left, right] = &stmt.args[..] else { return None };
        let (a, b) = (self.range(left)?, self.range(right)?);
        let is_less = |low: Range, high: Range, fact| low.1 < high.0 || self.holds(fact, cont);
        let (less, greater) =
            (|| is_less(a, b, Fact::Less(left, right)), || is_less(b, a, Fact::Less(right, left)));
        let either = |holds: bool, fails: bool| (holds || fails).then_some(holds);
        match stmt.op {
            Op::Prim(Prim::Overflows(op)) => {
                either(false, Range::exact(op, a, b)?.within(Range::full(self.width(left)?)))
            }
            Op::Prim(Prim::Compare(ULt | ULe)) if a.0 < 0 || b.0 < 0 => None,
            Op::Prim(Prim::Compare(SLt | ULt)) => either(less(), a.0 >= b.1 || greater()),
            Op::Prim(Prim::Compare(SLe | ULe)) => either(a.1 <= b.0 || less(), greater()),
            Op::Prim(Prim::Compare(op @ (Eq | Ne))) => (less() || greater()).then_some(op == Ne),
            _ => None,
        }
    }

    /// Dividing numbers that are not negative is cheaper without their signs.
    fn as_unsigned(&self, stmt: &Stmt) -> Option<Stmt> {
        let op = match stmt.op {
            Op::Prim(Prim::Binary(BinaryOp::SDiv)) => BinaryOp::UDiv,
            Op::Prim(Prim::Binary(BinaryOp::SRem)) => BinaryOp::URem,
            _ => return None,
        };
        let are_natural =
            stmt.args.iter().all(|&arg| self.range(arg).is_some_and(|range| range.0 >= 0));
        are_natural.then(|| Stmt { op: Op::Prim(Prim::Binary(op)), ..stmt.clone() })
    }
}
