//! Copies a function for the closures that a call passes it.
//!
//! `map(closure f(x), xs)` becomes `map'(x, xs)`, where `map'` starts by building the closure itself.
//! Its calls of the closure are then known, and its recursive call asks for the same copy.

use crate::ir::*;
use crate::opt::context::Facts;
use crate::opt::edit::{Built, Definitions};
use cranelift_entity::EntitySet;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// How deep inside closures and records to look for more closures.
const MAX_DEPTH: usize = 6;
/// A copy takes no more parameters than this, or than the original.
const MAX_PARAMS: usize = 14;
/// How far into its constants a function is searched for closures.
const MAX_CONSTANT_PARTS: usize = 200;

/// What a copy assumes of one argument.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Shape {
    Unknown(Type),
    Constant(Const),
    Built(Type, Op, Vec<Shape>),
}

pub struct Caller<'a> {
    pub program: &'a Program,
    pub facts: &'a Facts,
    pub func: &'a Func,
    pub definitions: &'a Definitions,
}

impl Caller<'_> {
    /// The shapes of the arguments and the values left to pass, if some closure among them is known.
    pub fn shapes(&self, callee: FuncId, args: &[Value]) -> Option<(Vec<Shape>, Values)> {
        if !args.iter().any(|&arg| self.holds_closure(arg, MAX_DEPTH)) {
            return None;
        }
        let is_useful = useful_params(callee, &self.program.funcs[callee]);
        (1..=MAX_DEPTH).rev().find_map(|depth| {
            let mut passed = Values::new();
            let shape =
                |(&arg, &useful)| self.shape(arg, if useful { depth } else { 0 }, &mut passed);
            let shapes: Vec<Shape> = args.iter().zip(&is_useful).map(shape).collect();
            let gains = shapes.iter().any(|shape| !matches!(shape, Shape::Unknown(_)));
            (gains && passed.len() <= MAX_PARAMS.max(args.len())).then_some((shapes, passed))
        })
    }

    /// For a closure that captures a known one: its function, the shapes of that one's parameters, and the captures left.
    pub fn closure_shapes(&self, value: Value) -> Option<(FuncId, Vec<Shape>, Values)> {
        let built = self.definitions.built(self.func, &self.program.consts, value)?;
        let Op::Closure(callee) = built.op else { return None };
        let is_pinned = self.facts.pinned.contains(self.program.consts.type_of(self.func, value));
        let (mut shapes, captures) = self.shapes(callee, &built.parts).filter(|_| !is_pinned)?;
        let callee_func = &self.program.funcs[callee];
        let params = &callee_func.params()[built.parts.len()..];
        shapes.extend(params.iter().map(|&param| Shape::Unknown(callee_func.vars[param])));
        Some((callee, shapes, captures))
    }

    /// Whether `value` is a known closure, or a known record with one inside.
    fn holds_closure(&self, value: Value, depth: usize) -> bool {
        let ty = self.program.consts.type_of(self.func, value);
        let is_candidate = match self.program.types[ty] {
            TypeKind::Func { .. } | TypeKind::Tuple(_) => true,
            _ => self.program.types.cons_of(ty).len() == 1,
        };
        let built = (depth > 0 && is_candidate && !self.facts.pinned.contains(ty))
            .then(|| self.definitions.built(self.func, &self.program.consts, value));
        built.flatten().is_some_and(|built| {
            // Rebuilding a record could cost an allocation on each call.
            matches!(built.op, Op::Closure(_))
                || value.constant().is_some()
                    && built.parts.iter().any(|&part| self.holds_closure(part, depth - 1))
        })
    }

    /// A captured constructor often selects what the closure does.
    fn capture_shape(&self, value: Value, depth: usize, passed: &mut Values) -> Shape {
        let is_flag = |&constant: &Const| matches!(&self.program.consts[constant], ConstKind::Construct(con, _) if self.program.types.cons[*con].fields.is_empty());
        value
            .constant()
            .filter(is_flag)
            .map_or_else(|| self.shape(value, depth, passed), Shape::Constant)
    }

    fn shape(&self, value: Value, depth: usize, passed: &mut Values) -> Shape {
        let ty = self.program.consts.type_of(self.func, value);
        match (
            self.holds_closure(value, depth),
            value.constant(),
            self.definitions.stmt(self.func, value),
        ) {
            (true, Some(constant), _) => Shape::Constant(constant),
            (true, _, Some(stmt)) => Shape::Built(
                ty,
                stmt.op,
                stmt.args.iter().map(|&part| self.capture_shape(part, depth - 1, passed)).collect(),
            ),
            _ => {
                passed.push(value);
                Shape::Unknown(ty)
            }
        }
    }
}

/// The parameters that `func` calls, reads or passes on, and that its recursive calls leave as they are.
fn useful_params(id: FuncId, func: &Func) -> Vec<bool> {
    let params = func.params();
    let mut useful = vec![false; params.len()];
    let mut varies = useful.clone();
    let position = |value: &Value| params.iter().position(|&param| Some(param) == value.var());
    for data in func.conts.values() {
        let opened = data
            .stmts
            .iter()
            .filter(|stmt| matches!(stmt.op, Op::Closure(_) | Op::Select(_) | Op::Field(..)));
        opened
            .flat_map(|stmt| &stmt.args)
            .filter_map(position)
            .for_each(|index| useful[index] = true);
        for call in data.exit.calls() {
            if call.callee == Callee::Func(id) {
                call.args
                    .iter()
                    .zip(params)
                    .zip(&mut varies)
                    .for_each(|((arg, &param), varies)| *varies |= arg.var() != Some(param));
            } else {
                call.args.iter().filter_map(position).for_each(|index| useful[index] = true);
            }
        }
    }
    useful.iter().zip(varies).map(|(&useful, varies)| useful && !varies).collect()
}

pub fn copy_for(original: &Func, shapes: &[Shape]) -> Func {
    let mut func = original.clone();
    let body = func.split_entry();
    func.conts[Cont::ENTRY].params.clear();
    let args = shapes.iter().map(|shape| rebuild(&mut func, shape)).collect();
    func.conts[Cont::ENTRY].exit = Exit::Jump { to: body, args };
    func
}

/// The values that `func` uses and the parts of the constants among them, with each constant after its parts.
pub fn values_within(func: &Func, consts: &Consts, pinned: &EntitySet<Type>) -> Vec<Value> {
    let mut values: IndexSet<Value, FxBuildHasher> =
        func.conts.values().flat_map(ContData::used).collect();
    // A large table may be named in every function.
    for index in 0..values.len() + MAX_CONSTANT_PARTS {
        let Some(value) = values.get_index(index) else { break };
        let parts = value.constant().map_or(&[][..], |constant| consts[constant].parts());
        values.extend(parts.iter().take(MAX_CONSTANT_PARTS).map(|&part| Value::from(part)));
    }
    values.retain(|value| {
        value.constant().is_none_or(|constant| !pinned.contains(consts.ty(constant)))
    });
    values.sort_unstable();
    values.into_iter().collect()
}

/// Makes each of `closures` one of the given function and captures instead. `values` come from [`values_within`].
pub fn replace_closures(
    program: &mut Program,
    id: FuncId,
    values: &[Value],
    closures: &FxHashMap<Value, (FuncId, Values)>,
) {
    let (consts, mut renamed) = (&mut program.consts, FxHashMap::<Value, Value>::default());
    for (value, constant) in values.iter().filter_map(|&value| Some((value, value.constant()?))) {
        let special = closures
            .get(&value)
            .map(|(copy, parts)| Built { op: Op::Closure(*copy), parts: parts.clone() });
        if let Some(Built { op, mut parts }) = special.or_else(|| Built::of_const(consts, constant))
        {
            parts.iter_mut().for_each(|part| *part = renamed.get(part).copied().unwrap_or(*part));
            let kind = Built::as_const(op, &parts).expect("a constant has constant parts");
            renamed.insert(value, consts.intern(consts.ty(constant), kind).into());
        }
    }
    for data in program.funcs[id].conts.values_mut() {
        for stmt in &mut data.stmts {
            if let Some((copy, captures)) = stmt.var.and_then(|var| closures.get(&var.into())) {
                (stmt.op, stmt.args) = (Op::Closure(*copy), captures.clone());
            }
        }
        data.used_mut().for_each(|value| *value = renamed.get(value).copied().unwrap_or(*value));
    }
}

fn rebuild(func: &mut Func, shape: &Shape) -> Value {
    match shape {
        Shape::Unknown(ty) => {
            let param = func.vars.push(*ty);
            func.conts[Cont::ENTRY].params.push(param);
            param.into()
        }
        Shape::Constant(constant) => (*constant).into(),
        Shape::Built(ty, op, parts) => {
            let parts = parts.iter().map(|part| rebuild(func, part)).collect();
            func.bind(Cont::ENTRY, *ty, *op, parts)
        }
    }
}
