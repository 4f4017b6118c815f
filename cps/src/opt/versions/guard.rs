//! Writes the tests that come before a strip.

use super::survey::{Check, Class, Step, Survey};
use super::{Round, STRIP, Writer};
use crate::ir::*;

/// With no more rounds left than this, the original loop is as fast.
const FEW: u64 = 8;
const FEW_IF_DEFERRING: u64 = 31;

pub struct Guarded {
    /// The number of rounds, as an `I64`.
    pub count: Value,
    /// Each holds the fixed values, and the linear ones that were needed.
    pub first: Round,
    pub last: Round,
}

pub fn write(w: &mut Writer, survey: &Survey, start: &[Value]) -> Guarded {
    let (mut first, mut count) = (Round::default(), None);
    survey.params.iter().zip(start).for_each(|(&param, &value)| first.set(param, value));
    for step in &survey.steps {
        if let Step::Bound { low, high, .. } = *step {
            count = Some(rounds(w, survey, first.get(low), first.get(high)));
        }
        try_step(w, survey, step, &mut first, true);
    }
    let count = count.expect("the loop has a bound");
    let (mut last, one) = (first.clone(), w.number(count, 1));
    let later_rounds = w.binary(BinaryOp::Sub, count, one);
    for ((&param, &value), stride) in survey.params.iter().zip(start).zip(&survey.strides) {
        if let Some((op, amount)) = stride.filter(|_| survey.guarded.contains(&param.into())) {
            let times = w.resize(later_rounds, w.type_of(value));
            w.require_fit(BinaryOp::Mul, times, amount);
            let distance = w.binary(BinaryOp::Mul, times, amount);
            w.require_fit(op, value, distance);
            last.set(param, w.binary(op, value, distance));
        }
    }
    survey.steps.iter().for_each(|step| try_step(w, survey, step, &mut last, false));
    let guarded = Guarded { count, first, last };
    if survey.defers {
        require_independent_accesses(w, survey, &guarded);
    }
    guarded
}

/// Only an estimate: the bound is checked in the last round like everything else.
fn rounds(w: &mut Writer, survey: &Survey, low: Value, high: Value) -> Value {
    let left = w.binary(BinaryOp::Sub, high, low);
    let left = w.resize(left, Type::I64);
    let few = w.number(left, if survey.defers { FEW_IF_DEFERRING } else { FEW });
    w.require_that(few, CompareOp::SLt, left);
    let most = w.number(left, STRIP);
    let is_short = w.compare(CompareOp::SLt, left, most);
    w.choose(is_short, left, most)
}

/// Does what can be done of a step in the first or the last round. A linear value that wraps in neither is
/// monotonic between them, so a comparison that holds in both holds throughout.
fn try_step(w: &mut Writer, survey: &Survey, step: &Step, round: &mut Round, is_first: bool) {
    match *step {
        Step::Stmt(ref stmt) => {
            let arg = |index: usize| round.get(stmt.args[index]);
            let is_fixed = stmt.var.is_some_and(|var| survey.class(var.into()) == Class::Fixed);
            let is_linear = stmt.var.is_some_and(|var| survey.guarded.contains(&var.into()));
            match stmt.op {
                // The check that the program made for this access may have been deferred.
                Op::Prim(Prim::SeqGet(_) | Prim::SeqSet(_)) if survey.defers => {
                    let length = w.prim(Type::I64, Prim::SeqLength, &[arg(0)]);
                    w.require_that(arg(1), CompareOp::ULt, length);
                }
                Op::Prim(Prim::Binary(op)) if is_linear => w.require_fit(op, arg(0), arg(1)),
                Op::Prim(Prim::Unary(UnaryOp::ZeroExtend)) if is_linear => {
                    require_natural(w, arg(0))
                }
                _ => {}
            }
            if is_linear || is_fixed && is_first {
                w.copy(stmt, round);
            }
        }
        Step::Bound { check, .. } | Step::Guarded(check) => match check {
            Check::Fixed(test, outcome) => w.require(round.get(test), outcome),
            Check::Fits(op, a, b) => w.require_fit(op, round.get(a), round.get(b)),
            Check::Holds(op, a, b) => {
                // Then it is a signed comparison too.
                if matches!(op, CompareOp::ULt | CompareOp::ULe) {
                    require_natural(w, round.get(b));
                }
                w.require_that(round.get(a), op, round.get(b));
            }
        },
        Step::Deferred(_) => {}
    }
}

fn require_natural(w: &mut Writer, value: Value) {
    let zero = w.number(value, 0);
    w.require_that(zero, CompareOp::SLe, value);
}

/// A strip does all its loads and then each of its stores in bulk. That differs from the original only where
/// a store reaches a load of the same strip, or where an earlier statement's store was to outlast a later one's.
fn require_independent_accesses(w: &mut Writer, survey: &Survey, guarded: &Guarded) {
    let accesses: Vec<&Stmt> = survey.accesses().collect();
    for (at, store) in accesses.iter().enumerate().filter(|(_, access)| access.var.is_none()) {
        for (other_at, other) in accesses.iter().enumerate() {
            let [seq, index, other_seq, other_index] =
                [store.args[0], store.args[1], other.args[0], other.args[1]]
                    .map(|arg| guarded.first.get(arg));
            if other.var.is_none() && other_at >= at || w.type_of(seq) != w.type_of(other_seq) {
                continue;
            }
            let is_same = w.prim(Type::BOOL, Prim::Identical, &[seq, other_seq]);
            let stride = survey.stride(store.args[1]);
            let clashes = if stride == survey.stride(other.args[1]) {
                // How many rounds after the store the other access comes to its element.
                let (a, b) =
                    if stride == Some(1) { (index, other_index) } else { (other_index, index) };
                let (lag, least) =
                    (w.binary(BinaryOp::Sub, a, b), w.number(a, u64::from(other_at < at)));
                let lag = w.binary(BinaryOp::Sub, lag, least);
                w.compare(CompareOp::ULt, lag, guarded.count)
            } else {
                Value::TRUE
            };
            let clashes = w.choose(is_same, clashes, Value::FALSE);
            w.require(clashes, false);
        }
    }
}
