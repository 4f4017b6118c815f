//! Replaces a branch on array elements with a choice of values, inside a loop.
//!
//! Such a branch, as in a merge or a filter, is often unpredictable. Its two arms must be short and meet again.
//! Where they do the same thing to different operands, that is done once, to chosen operands. Arithmetic that
//! only one arm does is done anyway, and a check that only one arm makes can fail only if that arm was due.

use super::context::Context;
use super::edit::Definitions;
use crate::analysis::{Cfg, Loops};
use crate::ir::*;
use rustc_hash::FxHashMap;

const MAX_STEPS: usize = 12;
const MAX_CHOICES: usize = 8;
/// How many operations may lie between the test and an element.
const MAX_DISTANCE: usize = 4;

#[derive(Clone)]
enum Step {
    Stmt(Stmt),
    /// If the test has this outcome, raise a constant.
    Check {
        test: Value,
        fails_if: bool,
        exception: Value,
        place: Option<PlaceId>,
    },
}

struct Arm {
    steps: Vec<Step>,
    to: Cont,
    args: Values,
}

pub fn run(func: &mut Func, cx: &mut Context) {
    let cfg = Cfg::of(func);
    let (loops, definitions) = (Loops::of(&cfg), Definitions::of(func));
    let diamond = |&cont: &Cont| {
        let (test, yes, no) =
            func.conts[cont].exit.as_branch().filter(|_| loops.innermost(cont).is_some())?;
        let arms = reads_element(func, &definitions, test, MAX_DISTANCE)
            .then(|| arm(func, &cfg, yes).zip(arm(func, &cfg, no)))??;
        (arms.0.to == arms.1.to && loops.innermost(arms.0.to) == loops.innermost(cont))
            .then_some((cont, test, arms))
    };
    let diamonds: Vec<_> = cfg.order.iter().filter_map(diamond).collect();
    let mut changed = false;
    for (cont, test, (yes, no)) in diamonds {
        let start = func.add_cont([]);
        let mut zipper =
            Zipper { func, cx, test, at: start, renamed: FxHashMap::default(), choices: 0 };
        if zipper.zip(&yes, &no).is_some() {
            func.conts[cont].exit = Exit::Jump { to: start, args: Values::new() };
        }
        changed = true;
    }
    if changed {
        super::shrink::run(func, cx);
    }
}

fn reads_element(func: &Func, definitions: &Definitions, value: Value, distance: usize) -> bool {
    definitions.stmt(func, value).is_some_and(|stmt| {
        matches!(stmt.op, Op::Prim(Prim::SeqGet(_)))
            || distance > 0
                && is_arithmetic(stmt)
                && stmt.args.iter().any(|&arg| reads_element(func, definitions, arg, distance - 1))
    })
}

/// Cheap, and harmless when its result is not wanted.
fn is_arithmetic(stmt: &Stmt) -> bool {
    use {BinaryOp::*, Prim::*};
    match stmt.op {
        Op::Prim(Binary(op)) => !matches!(op, SDiv | SRem | UDiv | URem | FDiv),
        Op::Prim(prim) => {
            matches!(prim, Unary(_) | Compare(_) | Overflows(_) | Choose | Identical | SeqLength)
        }
        _ => false,
    }
}

/// The straight path from `cont` to a join.
fn arm(func: &Func, cfg: &Cfg, mut cont: Cont) -> Option<Arm> {
    let raises = |cont: Cont| func.conts[cont].raised_constant();
    let mut steps = Vec::new();
    while cfg.preds[cont].len() == 1 {
        let data = &func.conts[cont];
        if steps.len() + data.stmts.len() > MAX_STEPS {
            return None;
        }
        steps.extend(data.stmts.iter().cloned().map(Step::Stmt));
        if let Exit::Jump { to, args } = &data.exit {
            return to.is_local().then(|| Arm { steps, to: *to, args: args.clone() });
        }
        let (test, yes, no) = data.exit.as_branch()?;
        let (fails_if, exception) = raises(yes)
            .map(|exception| (true, exception))
            .or(raises(no).map(|exception| (false, exception)))?;
        let place =
            func.conts[if fails_if { yes } else { no }].stmts.last().and_then(Stmt::raising);
        steps.push(Step::Check { test, fails_if, exception, place });
        cont = if fails_if { no } else { yes };
    }
    Some(Arm { steps, to: cont, args: Values::new() })
}

/// Writes the merged arms to new continuations, which stay unreachable if it fails.
struct Zipper<'a, 'cx> {
    func: &'a mut Func,
    cx: &'a Context<'cx>,
    test: Value,
    at: Cont,
    renamed: FxHashMap<Value, Value>,
    choices: usize,
}

impl Zipper<'_, '_> {
    fn zip(&mut self, yes: &Arm, no: &Arm) -> Option<()> {
        let (mut left, mut right) = (&yes.steps[..], &no.steps[..]);
        loop {
            match (left, right) {
                ([], []) => break,
                ([a, rest_left @ ..], [b, rest_right @ ..]) if self.are_alike(a, b) => {
                    self.both(a, b)?;
                    (left, right) = (rest_left, rest_right);
                }
                _ => {
                    // The longer arm catches up, so that what the two share lines up.
                    let is_free = |steps: &[Step]| {
                        steps.first().is_some_and(
                            |step| !matches!(step, Step::Stmt(stmt) if !is_arithmetic(stmt)),
                        )
                    };
                    let takes_left =
                        is_free(left) && (left.len() >= right.len() || !is_free(right));
                    let steps = if takes_left { &mut left } else { &mut right };
                    self.alone(steps.first().filter(|_| is_free(steps))?, takes_left)?;
                    *steps = &steps[1..];
                }
            }
        }
        let args = self.choose_all(&yes.args, &no.args)?;
        self.func.conts[self.at].exit = Exit::Jump { to: yes.to, args };
        Some(())
    }

    fn type_of(&self, value: Value) -> Type {
        self.cx.consts.type_of(self.func, value)
    }

    fn are_alike(&self, a: &Step, b: &Step) -> bool {
        match (a, b) {
            (Step::Stmt(a), Step::Stmt(b)) => {
                let types = |stmt: &Stmt| {
                    stmt.args
                        .iter()
                        .copied()
                        .chain(stmt.var.map(Value::from))
                        .map(|value| self.type_of(value))
                        .collect::<TypeList>()
                };
                let is_simple =
                    is_arithmetic(a) || matches!(a.op, Op::Prim(Prim::SeqGet(_) | Prim::SeqSet(_)));
                a.op == b.op && is_simple && types(a) == types(b)
            }
            (
                Step::Check { fails_if, exception, .. },
                Step::Check { fails_if: other_if, exception: other, .. },
            ) => (fails_if, exception) == (other_if, other),
            _ => false,
        }
    }

    fn value(&self, value: Value) -> Value {
        self.renamed.get(&value).copied().unwrap_or(value)
    }

    fn choose(&mut self, yes: Value, no: Value) -> Option<Value> {
        let (yes, no, ty) = (self.value(yes), self.value(no), self.type_of(yes));
        if yes == no {
            return Some(yes);
        }
        // A choice between reals is often a branch again.
        self.choices += if let TypeKind::Real(_) = self.cx.types[ty] { 4 } else { 1 };
        (self.choices <= MAX_CHOICES).then(|| {
            self.func.bind(
                self.at,
                ty,
                Op::Prim(Prim::Choose),
                Values::from_slice(&[self.test, yes, no]),
            )
        })
    }

    fn choose_all(&mut self, yes: &[Value], no: &[Value]) -> Option<Values> {
        yes.iter().zip(no).map(|(&yes, &no)| self.choose(yes, no)).collect()
    }

    fn both(&mut self, a: &Step, b: &Step) -> Option<()> {
        match (a, b) {
            (Step::Stmt(a), Step::Stmt(b)) => {
                let args = self.choose_all(&a.args, &b.args)?;
                let var = a.var.map(|var| self.func.vars.push(self.func.vars[var]));
                self.renamed.extend(
                    [a, b]
                        .into_iter()
                        .filter_map(|stmt| Some((Value::from(stmt.var?), Value::from(var?)))),
                );
                self.func.conts[self.at].stmts.push(Stmt { var, op: a.op, args });
            }
            (
                &Step::Check { test, fails_if, exception, place },
                &Step::Check { test: other, place: other_place, .. },
            ) => {
                let (test, failed, passed) =
                    (self.choose(test, other)?, self.func.add_cont([]), self.func.add_cont([]));
                if let Some((a, b)) = place.zip(other_place) {
                    let pos = self.func.common_pos(self.func.places[a], self.func.places[b]);
                    let raising = Op::Prim(Prim::Raising(self.func.places.push(pos)));
                    self.func.perform(failed, raising, Values::new());
                }
                self.func.conts[failed].exit =
                    Exit::Jump { to: Cont::RAISE, args: Values::from_elem(exception, 1) };
                self.func.conts[self.at].exit = if fails_if {
                    Exit::branch(test, failed, passed)
                } else {
                    Exit::branch(test, passed, failed)
                };
                self.at = passed;
            }
            _ => unreachable!("the steps are alike"),
        }
        Some(())
    }

    fn alone(&mut self, step: &Step, in_yes_arm: bool) -> Option<()> {
        let &Step::Check { fails_if, exception, place, .. } = step else {
            return self.both(step, step);
        };
        let passes = Step::Check { test: (!fails_if).into(), fails_if, exception, place };
        if in_yes_arm { self.both(step, &passes) } else { self.both(&passes, step) }
    }
}
