//! Variables and other atoms, and the applications of each kind of function.

use super::Translator;
use super::analysis::{Binding, Function};
use super::captures::Slot;
use super::emit::Dest;
use super::types::{Env, MlType};
use crate::typed::{self, Expr, ExprKind, Foreign, Helper, Intrinsic, Label, Var};
use smallvec::{SmallVec, smallvec};
use weft_cps::ir::{ImportMode, Value, Values};

/// A function that has no code of its own: each application expands in place.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operator<'a> {
    Con(typed::Con),
    Selector(Label),
    Intrinsic(Intrinsic),
    Import(Option<&'a str>, ImportMode),
    GetSymbol(&'a str),
    SetSymbol(&'a str),
}

impl Operator<'_> {
    pub fn arity(self) -> usize {
        if matches!(self, Operator::Import(None, _)) { 2 } else { 1 }
    }

    pub fn name(self, program: &typed::Program) -> String {
        match self {
            Operator::Con(con) => program.cons[con].name.to_string(),
            Operator::Selector(label) => format!("#{label}"),
            Operator::Intrinsic(intrinsic) => intrinsic.name().to_owned(),
            Operator::Import(symbol, _) => symbol.unwrap_or("_import").to_owned(),
            Operator::GetSymbol(symbol) | Operator::SetSymbol(symbol) => symbol.to_owned(),
        }
    }
}

impl<'a> Translator<'a> {
    fn operator(&self, kind: &'a ExprKind) -> Option<Operator<'a>> {
        match kind {
            ExprKind::Con(con) if self.program.takes_argument(*con) => Some(Operator::Con(*con)),
            ExprKind::Selector(label) => Some(Operator::Selector((*label).into())),
            ExprKind::Intrinsic(intrinsic) => Some(Operator::Intrinsic(*intrinsic)),
            ExprKind::Foreign(foreign) if let Foreign::Import { symbol, mode } = &**foreign => {
                Some(Operator::Import(symbol.as_deref(), *mode))
            }
            _ => None,
        }
    }

    /// The function that `var` names, if it names one that takes arguments.
    fn named_function(&self, var: Var) -> Option<Function> {
        match self.analysis.bindings[var] {
            Binding::Function(function) if self.arity(function) > 0 => Some(function),
            _ => None,
        }
    }

    /// An expression with nothing inside it, at type `ty`.
    pub fn atom(&mut self, expr: Expr, ty: MlType, dest: Dest) -> Value {
        let kind = &self.program.exprs[expr].kind;
        let value = match kind {
            _ if let Some(operator) = self.operator(kind) => self.operator_value(operator, ty),
            ExprKind::Var(var) => return self.variable(*var, ty, dest),
            ExprKind::Con(con) => self.construct(*con, ty, None),
            ExprKind::Literal(literal) => self.literal(literal, ty),
            ExprKind::Foreign(foreign) => self.foreign_value(foreign, ty),
            _ => unreachable!("not an atom"),
        };
        self.deliver(value, dest)
    }

    pub fn operator_value(&mut self, operator: Operator<'a>, ty: MlType) -> Value {
        let known = self.wrap(operator, ty);
        self.apply_known(known, &[], Dest::Here)
    }

    fn variable(&mut self, var: Var, ty: MlType, dest: Dest) -> Value {
        let value = match self.analysis.bindings[var] {
            Binding::Local => self.slot(Slot::Var(var)),
            Binding::Top => self.top_value(var),
            Binding::Alias(target) => return self.atom(target, ty, dest),
            Binding::Function(function) if self.arity(function) == 0 => {
                return self.force(function, Some((var, ty)), dest);
            }
            Binding::Function(function) => {
                let known = self.known(function, Some(var), ty);
                self.apply_known(known, &[], Dest::Here)
            }
        };
        self.deliver(value, dest)
    }

    pub fn apply(&mut self, expr: Expr, dest: Dest) -> Value {
        // The applications, innermost last, each with its argument.
        let mut spine = SmallVec::<[(Expr, Expr); 4]>::new();
        let mut head = expr;
        while let ExprKind::Apply(func, arg) = self.program.exprs[head].kind {
            spine.push((head, arg));
            head = func;
        }
        let dest_after = |left: usize| if left == 0 { dest } else { Dest::Here };
        let kind = &self.program.exprs[self.analysis.resolve(self.program, head)].kind;
        let mut value = match kind {
            &ExprKind::Var(var) if let Some(function) = self.named_function(var) => {
                let left = spine.len().saturating_sub(self.arity(function));
                let span = self.program.exprs[spine[left].0].span;
                let args: Values = spine.drain(left..).rev().map(|app| self.value(app.1)).collect();
                self.span = span;
                let ty = self.ml_type(head);
                let known = self.known(function, Some(var), ty);
                self.apply_known(known, &args, dest_after(left))
            }
            _ if let Some(operator) = self.operator(kind).filter(|op| op.arity() == 1) => {
                let ((application, arg), ty) = (spine.remove(spine.len() - 1), self.ml_type(head));
                self.apply_operator(operator, ty, application, arg, dest_after(spine.len()))
            }
            _ => self.value(head),
        };
        while let Some((application, arg)) = spine.pop() {
            let arg = self.value(arg);
            self.span = self.program.exprs[application].span;
            value = self.call_closure(value, arg, dest_after(spine.len()));
        }
        value
    }

    fn apply_operator(
        &mut self,
        operator: Operator,
        ty: MlType,
        application: Expr,
        arg: Expr,
        dest: Dest,
    ) -> Value {
        let span = self.program.exprs[application].span;
        match (operator, &self.program.exprs[arg].kind) {
            (Operator::Intrinsic(Intrinsic::Not), _) if let Dest::Branch(yes, no) = dest => {
                self.expr(arg, Dest::Branch(no, yes))
            }
            (Operator::Intrinsic(intrinsic), ExprKind::Tuple(items))
                if !intrinsic.takes_any_value() =>
            {
                let args = self.values(items);
                self.span = span;
                self.intrinsic(intrinsic, ty, &args, dest)
            }
            (Operator::Import(symbol, mode), ExprKind::Tuple(items)) => {
                let args = self.values(items);
                let result = self.import(symbol, mode, None, ty, &args);
                self.deliver(result, dest)
            }
            _ => {
                let arg = self.value(arg);
                self.span = span;
                self.operate(operator, ty, &[arg], dest)
            }
        }
    }

    /// Applies `operator`, at type `ty`, to all of its curried arguments.
    pub fn operate(&mut self, operator: Operator, ty: MlType, args: &[Value], dest: Dest) -> Value {
        let (param, result) = self.types.arrow(ty);
        let value = match operator {
            Operator::Con(con) => self.construct(con, result, Some((args[0], param))),
            Operator::Selector(label) => self.select(args[0], self.types.field(param, label).0),
            Operator::Intrinsic(intrinsic) if intrinsic.takes_any_value() => {
                return self.intrinsic(intrinsic, ty, args, dest);
            }
            Operator::Intrinsic(intrinsic) => {
                let args = self.spread(args[0], param);
                return self.intrinsic(intrinsic, ty, &args, dest);
            }
            Operator::Import(None, mode) => {
                let spread = self.spread(args[1], self.types.arrow(result).0);
                self.import(None, mode, Some(args[0]), result, &spread)
            }
            Operator::Import(symbol, mode) => {
                let args = self.spread(args[0], param);
                self.import(symbol, mode, None, ty, &args)
            }
            Operator::GetSymbol(symbol) => {
                let address = self.address(symbol);
                self.peek(address, result)
            }
            Operator::SetSymbol(symbol) => {
                let address = self.address(symbol);
                self.poke(address, args[0])
            }
        };
        self.deliver(value, dest)
    }

    /// The fields of `value` if it is a tuple, and otherwise itself.
    pub fn spread(&mut self, value: Value, ty: MlType) -> Values {
        if !self.types.is_record(ty) {
            return smallvec![value];
        }
        (0..self.types.parts(ty).len() as u32).map(|index| self.select(value, index)).collect()
    }

    /// The types of what [`Self::spread`] gives.
    pub fn spread_types(&self, ty: MlType) -> SmallVec<[MlType; 4]> {
        if self.types.is_record(ty) { self.types.parts(ty)[..].into() } else { smallvec![ty] }
    }

    pub fn call_helper(&mut self, helper: Helper, args: &[Value], dest: Dest) -> Value {
        let mut var = *self.program.helpers.get(&helper).unwrap_or_else(|| {
            panic!("the program needs {helper:?}, which elaboration did not provide")
        });
        let ty = self.types.ground(Env::TOP, self.program.vars[var].ty);
        let arg = if let [arg] = args { *arg } else { self.tuple(args) };
        if let Binding::Alias(target) = self.analysis.bindings[var]
            && let ExprKind::Var(original) = self.program.exprs[target].kind
        {
            var = original;
        }
        if let Some(function) = self.named_function(var) {
            let known = self.known(function, Some(var), ty);
            return self.apply_known(known, &[arg], dest);
        }
        let closure = self.variable(var, ty, Dest::Here);
        self.call_closure(closure, arg, dest)
    }
}
