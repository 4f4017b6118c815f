//! Finds the loops that are worth a second version, and how each of their values varies.

use super::super::context::Context;
use super::super::edit::Definitions;
use crate::analysis::Cfg;
use crate::eval::sign_extend;
use crate::ir::*;
use cranelift_entity::EntitySet;
use rustc_hash::{FxHashMap, FxHashSet};
use weft_abi::SCRATCH_SLOTS;

/// No longer body is copied.
const MAX_STEPS: usize = 96;

/// How a value varies from round to round.
#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Fixed,
    /// By the same amount each round, unless it wraps. The amount is given where it is a constant.
    Linear(Option<i64>),
    /// In any way, but apart from other rounds.
    Varying,
    /// This parameter, with such values added and subtracted.
    Sum(usize),
    /// It depends on the round before in some other way.
    Carried,
}

/// A test, and the outcome with which the loop goes on.
#[derive(Clone, Copy)]
pub enum Check {
    Fixed(Value, bool),
    Holds(CompareOp, Value, Value),
    Fits(BinaryOp, Value, Value),
}

#[derive(Clone)]
pub enum Step {
    Stmt(Stmt),
    /// The comparison that ends the loop. A value moves by one each round, up or down, until it meets a fixed one.
    Bound {
        check: Check,
        low: Value,
        high: Value,
    },
    Guarded(Check),
    Deferred(Check),
}

pub struct Survey {
    pub header: Cont,
    pub params: Vars,
    /// What each parameter is in the next round.
    pub next: Values,
    /// For a linear parameter, what is added or subtracted.
    pub strides: Vec<Option<(BinaryOp, Value)>>,
    pub steps: Vec<Step>,
    /// The linear values that the guard needs.
    pub guarded: FxHashSet<Value>,
    /// Whether any check is deferred.
    pub defers: bool,
    classes: FxHashMap<Value, Class>,
}

/// The way round a loop: each continuation, and where else it can go.
type Path = Vec<(Cont, Option<Cont>)>;

impl Survey {
    pub fn of(
        func: &Func,
        cx: &mut Context,
        cfg: &Cfg,
        cold: &EntitySet<Cont>,
        definitions: &Definitions,
        header: Cont,
    ) -> Option<Survey> {
        let path = straight_path(func, cfg, header)?;
        let Exit::Jump { args: next, .. } = &func.conts[path.last()?.0].exit else { return None };
        let stmts = || path.iter().flat_map(|&(cont, _)| &func.conts[cont].stmts);
        if path.len() + stmts().count() > MAX_STEPS || !stmts().all(|stmt| is_simple(stmt, cx)) {
            return None;
        }
        let is_store = |stmt: &&Stmt| stmt.effect(cx.imports) == Effect::Writes;
        let written =
            stmts().filter(is_store).map(|s| cx.consts.type_of(func, s.args[0])).collect();
        let mut surveyor = Surveyor {
            func,
            cx,
            definitions,
            written,
            has_bound: false,
            survey: Survey {
                header,
                params: func.conts[header].params.clone(),
                next: next.clone(),
                strides: Vec::new(),
                steps: Vec::new(),
                guarded: FxHashSet::default(),
                defers: false,
                classes: FxHashMap::default(),
            },
        };
        surveyor.classify_params(|var| path.iter().any(|step| step.0 == definitions.cont(var)));
        for &(cont, leave) in &path {
            func.conts[cont].stmts.iter().for_each(|stmt| surveyor.add_stmt(stmt));
            if let Some(leave) = leave {
                surveyor.add_exit(&func.conts[cont].exit, leave, cold.contains(leave))?;
            }
        }
        surveyor.is_worthwhile().then(|| surveyor.finish())
    }

    pub fn class(&self, value: Value) -> Class {
        self.classes.get(&value).copied().unwrap_or(Class::Fixed)
    }

    pub fn stride(&self, value: Value) -> Option<i64> {
        match self.class(value) {
            Class::Fixed => Some(0),
            Class::Linear(stride) => stride,
            _ => None,
        }
    }

    pub fn stmts(&self) -> impl DoubleEndedIterator<Item = &Stmt> {
        self.steps.iter().filter_map(|step| if let Step::Stmt(s) = step { Some(s) } else { None })
    }

    /// The loads and stores of elements that differ from round to round, in order.
    pub fn accesses(&self) -> impl Iterator<Item = &Stmt> {
        self.stmts().filter(|stmt| {
            matches!(stmt.op, Op::Prim(Prim::SeqGet(_) | Prim::SeqSet(_)))
                && stmt.var.is_none_or(|var| self.class(var.into()) != Class::Fixed)
        })
    }

    pub fn is_checked_sum(&self, index: usize) -> bool {
        self.steps.iter().any(|step| {
            matches!(*step, Step::Deferred(Check::Fits(_, a, b))
                if [self.class(a), self.class(b)].contains(&Class::Sum(index)))
        })
    }

    fn is_linear(&self, value: Value) -> bool {
        matches!(self.class(value), Class::Fixed | Class::Linear(_))
    }

    fn is_independent(&self, value: Value) -> bool {
        !matches!(self.class(value), Class::Sum(_) | Class::Carried)
    }
}

impl Check {
    fn operands(self) -> [Value; 2] {
        match self {
            Check::Fixed(test, _) => [test, test],
            Check::Holds(_, a, b) | Check::Fits(_, a, b) => [a, b],
        }
    }
}

fn straight_path(func: &Func, cfg: &Cfg, header: Cont) -> Option<Path> {
    let mut latches = cfg.preds[header].iter().filter(|&&pred| cfg.rank(pred) >= cfg.rank(header));
    let mut path = vec![(*latches.next().filter(|_| latches.next().is_none())?, None)];
    while let Some(&(cont, _)) = path.last().filter(|step| step.0 != header) {
        let &[pred] = &cfg.preds[cont][..] else { return None };
        let exit @ Exit::Switch { .. } = &func.conts[pred].exit else { return None };
        if exit.successors().count() != 2 || path.len() > MAX_STEPS {
            return None;
        }
        path.push((pred, exit.successors().find(|&other| other != cont)));
    }
    path.reverse();
    Some(path)
}

/// It neither allocates nor waits.
fn is_simple(stmt: &Stmt, cx: &Context) -> bool {
    use Prim::*;
    stmt.effect(cx.imports) == Effect::None
        || matches!(stmt.op, Op::Prim(SeqGet(_) | SeqSet(_) | RefGet(_) | RefSet(_)))
}

fn is_division(stmt: &Stmt) -> bool {
    use BinaryOp::*;
    matches!(stmt.op, Op::Prim(Prim::Binary(SDiv | SRem | UDiv | URem)))
}

struct Surveyor<'a, 'cx> {
    func: &'a Func,
    cx: &'a mut Context<'cx>,
    definitions: &'a Definitions,
    /// The types of the sequences and cells that the loop stores to.
    written: Vec<Type>,
    has_bound: bool,
    survey: Survey,
}

impl<'a> Surveyor<'a, '_> {
    fn type_of(&self, value: Value) -> Type {
        self.cx.consts.type_of(self.func, value)
    }

    fn constant(&self, value: Value) -> Option<i64> {
        let TypeKind::Int(width) = self.cx.types[self.type_of(value)] else { return None };
        self.cx.consts.bits_of(value).map(|bits| sign_extend(bits, width))
    }

    fn definition(&self, value: Value) -> Option<(Prim, &'a [Value])> {
        let stmt = self.definitions.stmt(self.func, value)?;
        if let Op::Prim(prim) = stmt.op { Some((prim, &stmt.args)) } else { None }
    }

    fn classify_params(&mut self, is_inside: impl Fn(Var) -> bool) {
        use BinaryOp::{Add, Sub};
        for index in 0..self.survey.params.len() {
            let param = Value::from(self.survey.params[index]);
            let stride = match self.definition(self.survey.next[index]) {
                Some((Prim::Binary(op @ (Add | Sub)), &[a, b])) if a == param => Some((op, b)),
                Some((Prim::Binary(Add), &[a, b])) if b == param => Some((Add, a)),
                _ => None,
            };
            let stride = stride.filter(|(_, amount)| {
                !amount.var().is_some_and(&is_inside)
                    && matches!(self.type_of(param), Type::I32 | Type::I64)
            });
            let class = stride.map_or(Class::Sum(index), |(op, amount)| {
                let sign = if op == Add { 1 } else { -1 };
                Class::Linear(self.constant(amount).and_then(|amount| amount.checked_mul(sign)))
            });
            self.survey.classes.insert(param, class);
            self.survey.strides.push(stride);
        }
    }

    fn add_stmt(&mut self, stmt: &Stmt) {
        let class = stmt.var.map(|var| (var.into(), self.classify(stmt)));
        self.survey.classes.extend(class);
        self.survey.steps.push(Step::Stmt(stmt.clone()));
    }

    fn classify(&self, stmt: &Stmt) -> Class {
        use {BinaryOp::*, Class::*};
        let (survey, args) = (&self.survey, &stmt.args[..]);
        let (class, stride) = (|i: usize| survey.class(args[i]), |i: usize| survey.stride(args[i]));
        let is_overwritten = stmt.effect(self.cx.imports) == Effect::Reads
            && self.written.contains(&self.type_of(args[0]));
        // The guard computes fixed values before the deferred checks, on which a division might rely.
        if args.iter().all(|&arg| survey.class(arg) == Fixed) {
            return if is_overwritten || is_division(stmt) { Varying } else { Fixed };
        }
        let prim = if let Op::Prim(prim) = stmt.op { Some(prim) } else { None };
        if args.iter().all(|&arg| survey.is_linear(arg)) {
            let both = |op: fn(i64, i64) -> Option<i64>, a: Option<i64>, b| {
                Linear(a.zip(b).and_then(|(a, b)| op(a, b)))
            };
            return match prim {
                Some(Prim::Binary(Add)) => both(i64::checked_add, stride(0), stride(1)),
                Some(Prim::Binary(Sub)) => both(i64::checked_sub, stride(0), stride(1)),
                Some(Prim::Binary(Mul)) if class(0) == Fixed => {
                    both(i64::checked_mul, self.constant(args[0]), stride(1))
                }
                Some(Prim::Binary(Mul)) if class(1) == Fixed => {
                    both(i64::checked_mul, stride(0), self.constant(args[1]))
                }
                Some(Prim::Unary(UnaryOp::SignExtend | UnaryOp::ZeroExtend)) => class(0),
                _ => Varying,
            };
        }
        let is_free = |index: usize| survey.is_independent(args[index]);
        match prim {
            _ if (0..args.len()).all(is_free) => Varying,
            Some(Prim::Binary(Add | Sub)) if is_free(1) => class(0),
            Some(Prim::Binary(Add)) if is_free(0) => class(1),
            Some(Prim::Choose) if is_free(0) && class(1) == class(2) => class(1),
            _ => Carried,
        }
    }

    fn add_exit(&mut self, exit: &Exit, leave: Cont, is_cold: bool) -> Option<()> {
        if let Some((test, yes, _)) = exit.as_branch() {
            return self.add_test(test, leave != yes, is_cold);
        }
        // `fun loop 0 = ... | loop n = ...`
        let Exit::Switch { on, cases, default: Some(_) } = exit else { return None };
        let &[(Case::Int(bits), to)] = &cases[..] else { return None };
        let end = (to == leave).then(|| self.cx.consts.bits(self.type_of(*on), bits))?;
        self.add_check(Check::Holds(CompareOp::Ne, *on, end), is_cold)
    }

    fn add_test(&mut self, test: Value, stays: bool, is_cold: bool) -> Option<()> {
        let check = match self.definition(test) {
            _ if test == stays.into() => return Some(()),
            _ if self.survey.class(test) == Class::Fixed => Check::Fixed(test, stays),
            Some((Prim::Overflows(op), &[a, b])) if !stays => Check::Fits(op, a, b),
            Some((Prim::Compare(op), &[a, b])) if stays => Check::Holds(op, a, b),
            Some((Prim::Compare(op), &[a, b])) => Check::Holds(op.reversed_negation()?, b, a),
            // Asking for both is more than the loop does, which is safe.
            Some((Prim::Choose, &[_, a, b])) if is_cold && self.survey.steps.len() < MAX_STEPS => {
                return self.add_test(a, stays, true).and(self.add_test(b, stays, true));
            }
            _ => return None,
        };
        self.add_check(check, is_cold)
    }

    fn add_check(&mut self, check: Check, is_cold: bool) -> Option<()> {
        use CompareOp::*;
        let (survey, [a, b]) = (&self.survey, check.operands());
        let (is_linear, strides) =
            (survey.is_linear(a) && survey.is_linear(b), (survey.stride(a), survey.stride(b)));
        let may_end = !is_cold && !self.has_bound;
        let step = match (check, strides) {
            (Check::Holds(SLt | SLe | ULt | ULe, ..), (Some(1), Some(0)) | (Some(0), Some(-1)))
                if may_end =>
            {
                Step::Bound { check, low: a, high: b }
            }
            (Check::Holds(Ne, ..), (Some(left), Some(right)))
                if may_end && left.abs_diff(right) == 1 =>
            {
                let (low, high) = if left > right { (a, b) } else { (b, a) };
                Step::Bound { check: Check::Holds(SLt, low, high), low, high }
            }
            (Check::Fits(BinaryOp::Mul, ..), (left, right))
                if left != Some(0) && right != Some(0) =>
            {
                Step::Deferred(check)
            }
            (Check::Holds(Ne, ..), _) => Step::Deferred(check),
            _ if is_linear => Step::Guarded(check),
            _ => Step::Deferred(check),
        };
        self.has_bound |= matches!(step, Step::Bound { .. });
        if let Step::Deferred(_) = step {
            let can_wait = match (check, survey.class(a), survey.class(b)) {
                (Check::Fits(BinaryOp::Add | BinaryOp::Sub, ..), Class::Sum(_), _) => {
                    survey.is_independent(b)
                }
                (Check::Fits(BinaryOp::Add, ..), _, Class::Sum(_)) => survey.is_independent(a),
                _ => survey.is_independent(a) && survey.is_independent(b),
            };
            (is_cold && can_wait).then_some(())?;
            self.survey.defers = true;
        }
        self.survey.steps.push(step);
        Some(())
    }

    /// A back end copes with bounds checks, but not with overflow checks. Deferring pays only in vector code.
    fn is_worthwhile(&self) -> bool {
        let survey = &self.survey;
        let is_overflow = |step: &Step| matches!(step, Step::Guarded(Check::Fits(..)));
        self.has_bound
            && match survey.defers {
                false => survey.steps.iter().any(is_overflow) && survey.accesses().next().is_some(),
                true => {
                    survey.stmts().filter(|stmt| stmt.var.is_none()).count() <= SCRATCH_SLOTS
                        && survey.stmts().all(|stmt| self.has_vector_form(stmt))
                        && (0..survey.params.len()).all(|index| self.is_reduction(index))
                }
            }
    }

    fn has_vector_form(&self, stmt: &Stmt) -> bool {
        use Prim::*;
        let (survey, args) = (&self.survey, &stmt.args);
        let is_scalar =
            |ty: Type| matches!(self.cx.types[ty], TypeKind::Int(_) | TypeKind::Real(_));
        match stmt.op {
            _ if stmt.var.is_some_and(|var| survey.class(var.into()) == Class::Fixed) => true,
            Op::Prim(SeqGet(_) | SeqSet(_)) => {
                matches!(self.cx.types.fields(self.type_of(args[0])), &[ty] if is_scalar(ty))
                    && survey.class(args[0]) == Class::Fixed
                    && matches!(survey.stride(args[1]), Some(1 | -1))
                    && args.iter().all(|&arg| survey.is_independent(arg))
            }
            Op::Prim(Unary(_) | Binary(_) | Compare(_) | Overflows(_) | Choose) => {
                !is_division(stmt)
            }
            _ => false,
        }
    }

    /// Whether the parameter's rounds can be combined in any order.
    fn is_reduction(&self, index: usize) -> bool {
        use BinaryOp::{And, Or, Xor};
        let (survey, next) = (&self.survey, self.survey.next[index]);
        let param = Value::from(survey.params[index]);
        let joins_param =
            |a, b| a == param && survey.is_independent(b) || b == param && survey.is_independent(a);
        match self.definition(next) {
            _ if survey.strides[index].is_some() || survey.class(next) == Class::Sum(index) => true,
            _ if survey.is_checked_sum(index) => false,
            Some((Prim::Binary(And | Or | Xor), &[a, b])) => joins_param(a, b),
            // The least or the greatest integer.
            Some((Prim::Choose, &[test, a, b])) => {
                let compared = self.definition(test).filter(|(prim, _)| {
                    matches!(prim, Prim::Compare(op) if op.reversed_negation().is_some())
                });
                joins_param(a, b)
                    && compared.is_some_and(|(_, args)| args == [a, b] || args == [b, a])
            }
            _ => false,
        }
    }

    fn finish(self) -> Survey {
        let mut survey = self.survey;
        let mut guarded = FxHashSet::default();
        for step in &survey.steps {
            if let Step::Bound { check, .. } | Step::Guarded(check) = step {
                guarded.extend(check.operands());
            }
        }
        guarded.extend(survey.accesses().filter(|_| survey.defers).map(|access| access.args[1]));
        for stmt in survey.stmts().rev() {
            if stmt.var.is_some_and(|var| guarded.contains(&var.into())) {
                guarded.extend(stmt.args.iter().copied());
            }
        }
        guarded.retain(|&value| survey.class(value) != Class::Fixed);
        survey.guarded = guarded;
        survey
    }
}
