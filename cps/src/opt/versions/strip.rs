//! Writes the loop that runs one strip without checks, and what follows it.

use super::super::edit::values;
use super::super::ranges::Range;
use super::guard::Guarded;
use super::survey::{Check, Class, Step, Survey};
use super::{Round, STRIP, Writer};
use crate::eval::sign_extend;
use crate::ir::*;
use cranelift_entity::SecondaryMap;

/// The bitwise or of a round's values that must each be below `2^bits`, as unsigned numbers.
struct Evidence {
    bits: u32,
    value: Value,
}

/// A store that waits in `scratch`, whose element 0 stands for `lowest`.
struct Waiting {
    seq: Value,
    lowest: Value,
    scratch: Value,
}

struct Strip<'a, 'w, 'cx> {
    w: &'a mut Writer<'w, 'cx>,
    survey: &'a Survey,
    ranges: &'a SecondaryMap<Var, Option<Range>>,
    round: Round,
    evidence: Vec<Evidence>,
    /// The products whose operands are held to half a word.
    narrow_products: Vec<[Value; 2]>,
}

pub fn write(
    w: &mut Writer,
    survey: &Survey,
    ranges: &SecondaryMap<Var, Option<Range>>,
    guarded: &Guarded,
    start: &[Value],
    outer: Cont,
) {
    let checked_sums: Vec<usize> =
        (0..start.len()).filter(|&index| survey.is_checked_sum(index)).collect();
    for &index in &checked_sums {
        let (moved, bits) = within(w, start[index], u32::from(w.width(start[index])) - 2);
        require_below(w, moved, bits);
    }
    let waiting = prepare_stores(w, survey, guarded);
    let (before, types) = (w.at, w.func.param_types(survey.header));
    let body = w.func.add_cont(types.into_iter().chain([Type::I64]));
    let (again, after) = (w.func.add_cont([]), w.func.add_cont([]));
    let mut params = values(&w.func.conts[body].params);
    let done = params.pop().expect("the strip counts its rounds");
    w.func.conts[body].pos = w.func.conts[survey.header].pos;
    w.func.perform(body, Op::Prim(Prim::Unpolled), Values::new());
    w.at = body;
    let mut round = guarded.first.clone();
    survey.params.iter().zip(&params).for_each(|(&param, &value)| round.set(param, value));
    let mut strip =
        Strip { w, survey, ranges, round, evidence: Vec::new(), narrow_products: Vec::new() };
    strip.write_body(&checked_sums, &waiting);
    let Strip { round, mut evidence, .. } = strip;

    let (zero, one) = (w.number(done, 0), w.number(done, 1));
    let results: Values = survey.next.iter().map(|&value| round.get(value)).collect();
    let done = w.binary(BinaryOp::Add, done, one);
    let mut first: Values = start.iter().copied().chain([zero]).collect();
    let mut next: Values = results.iter().copied().chain([done]).collect();
    for Evidence { value, .. } in &mut evidence {
        let so_far = w.func.vars.push(w.type_of(*value));
        w.func.conts[body].params.push(so_far);
        *value = w.binary(BinaryOp::Or, so_far.into(), *value);
        first.push(w.number(*value, 0));
        next.push(*value);
    }
    let goes_on = w.compare(CompareOp::SLt, done, guarded.count);
    w.func.conts[before].exit = Exit::Jump { to: body, args: first };
    w.func.conts[body].exit = Exit::branch(goes_on, again, after);
    w.func.conts[again].exit = Exit::Jump { to: body, args: next };

    w.at = after;
    evidence.iter().for_each(|evidence| require_below(w, evidence.value, evidence.bits));
    for Waiting { seq, lowest, scratch } in waiting {
        let args = Values::from_slice(&[seq, lowest, scratch, zero, guarded.count]);
        w.func.perform(w.at, Op::Prim(Prim::SeqCopy), args);
    }
    w.func.conts[w.at].exit = Exit::Jump { to: outer, args: results };
}

fn prepare_stores(w: &mut Writer, survey: &Survey, guarded: &Guarded) -> Vec<Waiting> {
    let stores = survey.accesses().filter(|access| survey.defers && access.var.is_none());
    let prepare = |(slot, store): (u64, &Stmt)| {
        let (seq, index) = (guarded.first.get(store.args[0]), store.args[1]);
        let end = if survey.stride(index) == Some(1) { &guarded.first } else { &guarded.last };
        let slot = w.number(index, slot);
        Waiting {
            seq,
            lowest: end.get(index),
            scratch: w.prim(w.type_of(seq), Prim::Scratch, &[slot]),
        }
    };
    (0..).zip(stores).map(prepare).collect()
}

/// A number that is below `2^bits` exactly when `value` is in `-2^magnitude .. 2^magnitude`, and `bits`.
fn within(w: &mut Writer, value: Value, magnitude: u32) -> (Value, u32) {
    let half = w.number(value, 1 << magnitude);
    let moved = match w.cx.consts.bits_of(value) {
        Some(bits) => w.number(value, bits.wrapping_add(1 << magnitude)),
        None => w.binary(BinaryOp::Add, value, half),
    };
    (moved, magnitude + 1)
}

fn require_below(w: &mut Writer, value: Value, bits: u32) {
    let limit = w.number(value, 1 << bits);
    w.require_that(value, CompareOp::ULt, limit);
}

impl Strip<'_, '_, '_> {
    fn write_body(&mut self, checked_sums: &[usize], waiting: &[Waiting]) {
        let (survey, mut waiting) = (self.survey, waiting.iter());
        for step in &survey.steps {
            let stmt = match step {
                Step::Stmt(stmt) => stmt,
                Step::Deferred(check) => {
                    self.defer(*check);
                    continue;
                }
                Step::Bound { .. } | Step::Guarded(_) => continue,
            };
            let args: Values = stmt.args.iter().map(|&arg| self.round.get(arg)).collect();
            match (stmt.var, stmt.var.map(|var| survey.class(var.into()))) {
                (_, Some(Class::Fixed)) => {}
                (None, _) if survey.defers => {
                    let store = waiting.next().expect("each store has a scratch sequence");
                    let index = self.w.binary(BinaryOp::Sub, args[1], store.lowest);
                    let args = Values::from_slice(&[store.scratch, index, args[2]]);
                    self.w.func.perform(self.w.at, stmt.op, args);
                }
                (Some(var), _)
                    if stmt.op == Op::Prim(Prim::Binary(BinaryOp::Mul))
                        && self.narrow_products.contains(&[stmt.args[0], stmt.args[1]]) =>
                {
                    // Vector units multiply half words far faster.
                    let [a, b] = [args[0], args[1]].map(|arg| {
                        let half = self.w.resize(arg, Type::I32);
                        self.w.resize(half, Type::I64)
                    });
                    self.round.set(var, self.w.binary(BinaryOp::Mul, a, b));
                }
                _ => self.w.copy(stmt, &mut self.round),
            }
        }
        checked_sums.iter().for_each(|&index| self.limit_terms(index));
    }

    /// A sum that starts within a quarter of its type's range cannot overflow if a strip's terms stay within another.
    fn limit_terms(&mut self, index: usize) {
        let survey = self.survey;
        let additions = survey.steps.iter().filter_map(|step| match step {
            Step::Stmt(Stmt {
                op: Op::Prim(Prim::Binary(BinaryOp::Add | BinaryOp::Sub)),
                args,
                ..
            }) => Some([args[0], args[1]]),
            Step::Deferred(Check::Fits(_, a, b)) => Some([*a, *b]),
            _ => None,
        });
        let is_sum = |value| survey.class(value) == Class::Sum(index);
        let mut additions: Vec<_> = additions.filter(|&[a, b]| is_sum(a) || is_sum(b)).collect();
        additions.sort_unstable();
        additions.dedup();
        let most_terms = (STRIP * additions.len() as u64).next_power_of_two().ilog2();
        for [a, b] in additions {
            let term = if is_sum(a) { b } else { a };
            self.note_within(term, (u32::from(self.w.width(term)) - 2).checked_sub(most_terms));
        }
    }

    fn defer(&mut self, check: Check) {
        use BinaryOp::*;
        match check {
            Check::Fixed(..) => unreachable!("the guard makes fixed checks"),
            Check::Holds(op, a, b) => {
                let holds = self.w.compare(op, self.round.get(a), self.round.get(b));
                let ty = self.w.type_of(a);
                let ty = if let TypeKind::Int(_) = self.w.cx.types[ty] { ty } else { Type::I64 };
                let [zero, one] = [0, 1].map(|bits| self.w.cx.consts.bits(ty, bits));
                let failed = self.w.choose(holds, zero, one);
                self.note(failed, 0);
            }
            Check::Fits(_, a, b)
                if [a, b].iter().any(|&v| matches!(self.survey.class(v), Class::Sum(_))) => {}
            Check::Fits(Mul, a, b) => self.defer_product(a, b),
            // Operands within half the range have a sum and a difference within the whole.
            Check::Fits(_, a, b) => {
                for operand in [a, b] {
                    self.note_within(operand, Some(u32::from(self.w.width(operand)) - 2));
                }
            }
        }
    }

    fn defer_product(&mut self, a: Value, b: Value) {
        let width = self.w.width(a);
        let factor = [(a, b), (b, a)]
            .into_iter()
            .find_map(|(value, factor)| Some((value, self.w.cx.consts.bits_of(factor)?)));
        if let Some((value, factor)) = factor {
            let factor_bits = u64::BITS - sign_extend(factor, width).unsigned_abs().leading_zeros();
            self.note_within(value, (u32::from(width) - 2).checked_sub(factor_bits));
        } else if width == 64 {
            self.narrow_products.push([a, b]);
            [a, b].into_iter().for_each(|operand| self.note_within(operand, Some(31)));
        } else {
            let [a, b] = [a, b].map(|operand| self.w.resize(self.round.get(operand), Type::I64));
            let product = self.w.binary(BinaryOp::Mul, a, b);
            self.note_within(product, Some(u32::from(width) - 1));
        }
    }

    /// Takes a value of the original loop. Without a magnitude, it must be 0.
    fn note_within(&mut self, value: Value, magnitude: Option<u32>) {
        let Some(magnitude) = magnitude else { return self.note(self.round.get(value), 0) };
        let range = value.var().and_then(|var| self.ranges[var]);
        if !range.is_some_and(|range| range.within(Range::full(magnitude as u8 + 1))) {
            let (value, bits) = within(self.w, self.round.get(value), magnitude);
            self.note(value, bits);
        }
    }

    fn note(&mut self, value: Value, bits: u32) {
        let w = &mut *self.w;
        if w.cx.consts.bits_of(value).is_some_and(|constant| constant >> bits == 0) {
            return;
        }
        let is_alike = |known: &&mut Evidence| {
            known.bits == bits && w.type_of(known.value) == w.type_of(value)
        };
        match self.evidence.iter_mut().find(is_alike) {
            Some(known) => known.value = w.binary(BinaryOp::Or, known.value, value),
            None => self.evidence.push(Evidence { bits, value }),
        }
    }
}
