//! Folds one statement, given how its arguments were defined.

use crate::eval;
use crate::ir::*;
use crate::opt::context::Context;
use crate::opt::edit::Built;
use cranelift_entity::EntityRef;

pub struct Folder<'a, 'cx> {
    pub cx: &'a mut Context<'cx>,
    /// Each variable's operation, and where its arguments lie in `arguments`.
    definitions: Vec<Option<(Op, u32, u32)>>,
    arguments: Vec<Value>,
}

impl<'a, 'cx> Folder<'a, 'cx> {
    pub fn new(cx: &'a mut Context<'cx>, vars: usize) -> Self {
        Folder { cx, definitions: vec![None; vars], arguments: Vec::with_capacity(2 * vars) }
    }

    pub fn define(&mut self, var: Var, stmt: &Stmt) {
        let start = self.arguments.len() as u32;
        self.arguments.extend_from_slice(&stmt.args);
        self.definitions[var.index()] = Some((stmt.op, start, self.arguments.len() as u32));
    }

    fn operation(&self, value: Value) -> Option<(Op, &[Value])> {
        let (op, start, end) = self.definitions[value.var()?.index()]?;
        Some((op, &self.arguments[start as usize..end as usize]))
    }

    /// The operation that gave `value`, or that would build it if it is a constant.
    pub fn definition(&self, value: Value) -> Option<(Op, Values)> {
        match value.constant() {
            Some(constant) => {
                Built::of_const(self.cx.consts, constant).map(|built| (built.op, built.parts))
            }
            None => self.operation(value).map(|(op, args)| (op, args.into())),
        }
    }

    /// Whether two such statements always give the same result.
    pub fn is_shareable(&self, func: &Func, stmt: &Stmt) -> bool {
        let is_constant_data = |&arg: &Value| {
            use TypeKind::*;
            matches!(
                self.cx.types[self.cx.consts.type_of(func, arg)],
                Int(_) | Real(_) | Seq { mutable: false, .. }
            )
        };
        match stmt.op {
            Op::Prim(Prim::SeqGet(_) | Prim::BytesGet | Prim::Import(_)) => {
                stmt.effect(self.cx.imports) < Effect::Writes
                    && stmt.args.len() <= 3
                    && stmt.args.iter().all(is_constant_data)
            }
            _ => stmt.effect(self.cx.imports) == Effect::None,
        }
    }

    /// The value of `var`, if it has one already. May instead make the statement simpler.
    pub fn fold(&mut self, func: &Func, var: Var, stmt: &mut Stmt) -> Option<Value> {
        let ty = func.vars[var];
        match stmt.op {
            // It may have a hole, which will be filled in.
            Op::Construct(_) if stmt.args.iter().any(|&arg| self.is_undefined(arg, ty)) => None,
            Op::Tuple | Op::Construct(_) | Op::Closure(_) => {
                match Built::as_const(stmt.op, &stmt.args) {
                    Some(kind) => Some(self.cx.consts.intern(ty, kind).into()),
                    None => self
                        .rebuilt(stmt)
                        .filter(|&whole| self.cx.consts.type_of(func, whole) == ty),
                }
            }
            Op::Select(index) => self.part(stmt.args[0], Op::Tuple, index, ty),
            Op::Field(con, index) => {
                let whole = self.cx.consts.type_of(func, stmt.args[0]);
                let is_hole = |parts: &[Value]| {
                    parts.get(index as usize).is_some_and(|&part| self.is_undefined(part, whole))
                };
                match self.operation(stmt.args[0]) {
                    Some((Op::Construct(_), parts)) if is_hole(parts) => None,
                    _ => self.part(stmt.args[0], Op::Construct(con), index, ty),
                }
            }
            Op::GetGlobal(global) => self.cx.facts.globals[global].map(Value::from),
            Op::SetGlobal(_) | Op::Fill(..) => None,
            Op::Prim(
                prim @ (Prim::Unary(_) | Prim::Binary(_) | Prim::Compare(_) | Prim::Overflows(_)),
            ) => self
                .evaluate(func, prim, ty, &stmt.args)
                .or_else(|| self.algebra(func, prim, ty, stmt)),
            Op::Prim(prim) => self.fold_prim(func, prim, ty, stmt),
        }
    }

    fn is_undefined(&self, value: Value, ty: Type) -> bool {
        value.constant().is_some_and(|constant| {
            self.cx.consts[constant] == ConstKind::Undefined && self.cx.consts.ty(constant) == ty
        })
    }

    fn part(&mut self, whole: Value, expected: Op, index: u32, ty: Type) -> Option<Value> {
        let (op, part) = match whole.constant().map(|constant| &self.cx.consts[constant]) {
            Some(ConstKind::Tuple(parts)) => {
                (Op::Tuple, parts.get(index as usize).map(|&part| part.into()))
            }
            Some(ConstKind::Construct(con, parts)) => {
                (Op::Construct(*con), parts.get(index as usize).map(|&part| part.into()))
            }
            Some(_) => (Op::Tuple, None),
            None => {
                self.operation(whole).map(|(op, parts)| (op, parts.get(index as usize).copied()))?
            }
        };
        match op {
            Op::Tuple | Op::Construct(_) => Some(
                part.filter(|_| op == expected).unwrap_or_else(|| self.cx.consts.undefined(ty)),
            ),
            _ => None,
        }
    }

    /// The object whose fields, in order, are the statement's arguments.
    fn rebuilt(&self, stmt: &Stmt) -> Option<Value> {
        let whole = *self.operation(*stmt.args.first()?)?.1.first()?;
        let reads = |index| match stmt.op {
            Op::Construct(con) => Some(Op::Field(con, index)),
            Op::Tuple => Some(Op::Select(index)),
            _ => None,
        };
        let is_field = |(index, &arg)| {
            reads(index).is_some_and(|op| self.operation(arg) == Some((op, &[whole])))
        };
        (0..).zip(&stmt.args).all(is_field).then_some(whole)
    }

    fn evaluate(&mut self, func: &Func, prim: Prim, ty: Type, args: &[Value]) -> Option<Value> {
        let (types, consts) = (self.cx.types, &mut *self.cx.consts);
        let bits = [consts.bits_of(args[0])?, consts.bits_of(args[args.len() - 1])?];
        let result = eval::scalar(
            prim,
            &types[consts.type_of(func, args[0])],
            &types[ty],
            &bits[..args.len()],
        )?;
        Some(if ty == Type::BOOL { (result != 0).into() } else { consts.bits(ty, result) })
    }

    /// Identities of integers. Those of reals would change signed zeros and NaNs.
    fn algebra(&mut self, func: &Func, prim: Prim, ty: Type, stmt: &mut Stmt) -> Option<Value> {
        use {BinaryOp::*, CompareOp::*, UnaryOp::*};
        if let Prim::Unary(op) = prim {
            let (Op::Prim(Prim::Unary(inner)), &[source]) = self.operation(stmt.args[0])? else {
                return None;
            };
            let undoes = matches!(
                (inner, op),
                (SignExtend | ZeroExtend, Truncate) | (Bitcast, Bitcast) | (FNeg, FNeg)
            );
            if matches!(
                (inner, op),
                (ZeroExtend, ZeroExtend | SignExtend)
                    | (SignExtend, SignExtend)
                    | (Truncate, Truncate)
            ) {
                (stmt.op, stmt.args[0]) = (Op::Prim(Prim::Unary(inner)), source);
            }
            return (undoes && self.cx.consts.type_of(func, source) == ty).then_some(source);
        }
        let commutes = matches!(
            prim,
            Prim::Binary(Add | Mul | And | Or | Xor)
                | Prim::Overflows(Add | Mul)
                | Prim::Compare(Eq | Ne)
        );
        if commutes && stmt.args[0] > stmt.args[1] {
            // Constants sort last.
            stmt.args.swap(0, 1);
        }
        let (left, right) = (stmt.args[0], stmt.args[1]);
        match (prim, self.cx.consts.bits_of(right)) {
            (Prim::Binary(Add | Sub | Or | Xor | Shl | LShr | AShr), Some(0))
            | (Prim::Binary(Mul | SDiv | UDiv), Some(1)) => Some(left),
            (Prim::Binary(Mul | And), Some(0)) => Some(right),
            (Prim::Overflows(_), Some(0))
            | (Prim::Overflows(Mul), Some(1))
            | (Prim::Compare(ULt), Some(0)) => Some(Value::FALSE),
            (Prim::Compare(ULe), _) if self.cx.consts.bits_of(left) == Some(0) => Some(Value::TRUE),
            (Prim::Binary(Sub | Xor), _) if left == right => Some(self.cx.consts.bits(ty, 0)),
            (Prim::Binary(And | Or), _) if left == right => Some(left),
            (Prim::Compare(Eq | SLe | ULe), _) if left == right => Some(Value::TRUE),
            (Prim::Compare(Ne | SLt | ULt) | Prim::Overflows(Sub), _) if left == right => {
                Some(Value::FALSE)
            }
            _ => None,
        }
    }

    fn fold_prim(&mut self, func: &Func, prim: Prim, ty: Type, stmt: &mut Stmt) -> Option<Value> {
        let first = *stmt.args.first()?;
        let source = self.operation(first).and_then(|(op, args)| Some((op, *args.first()?)));
        let (types, consts) = (self.cx.types, &mut *self.cx.consts);
        let constant = first.constant().map(|constant| &consts[constant]);
        match (prim, constant, source) {
            (Prim::Cast, ..) if consts.type_of(func, first) == ty => Some(first),
            (Prim::Choose, ..) if first == Value::TRUE || stmt.args[1] == stmt.args[2] => {
                Some(stmt.args[1])
            }
            (Prim::Choose, ..) if first == Value::FALSE => Some(stmt.args[2]),
            (Prim::Choose, ..) if stmt.args[1..] == [Value::TRUE, Value::FALSE] => Some(first),
            (Prim::Identical, ..) if first == stmt.args[1] => Some(Value::TRUE),
            // Constants are interned, so two that differ are different words.
            (Prim::Identical, Some(kind), _) if *kind != ConstKind::Undefined => stmt.args[1]
                .constant()
                .filter(|&other| consts[other] != ConstKind::Undefined)
                .map(|_| Value::FALSE),
            (Prim::IsSmall, Some(ConstKind::IntInf(value)), _) => {
                Some(small_int_inf(value).is_some().into())
            }
            (Prim::IsSmall, _, Some((Op::Prim(Prim::ToSmall), _))) => Some(Value::TRUE),
            (Prim::FromSmall, Some(ConstKind::IntInf(value)), _) => {
                small_int_inf(value).map(|small| consts.bits(ty, small as u64))
            }
            (Prim::FromSmall, _, Some((Op::Prim(Prim::ToSmall), small))) => Some(small),
            (Prim::ToSmall, Some(&ConstKind::Bits(bits)), _) => {
                Some(consts.intern(ty, ConstKind::IntInf((bits as i64).into())).into())
            }
            (Prim::SeqLength, _, Some((Op::Prim(Prim::SeqNew), length))) => Some(length),
            (Prim::SeqLength, _, Some((Op::Prim(Prim::SeqFreeze), array))) => {
                stmt.args[0] = array;
                self.fold_prim(func, prim, ty, stmt)
            }
            (Prim::SeqLength | Prim::SeqGet(_), Some(ConstKind::Bytes(bytes)), _) => {
                let TypeKind::Int(bits) = types[types.fields(consts.type_of(func, first))[0]]
                else {
                    return None;
                };
                let mut elements = bytes.chunks(usize::from(bits / 8));
                let value = match prim {
                    Prim::SeqLength => elements.len() as u64,
                    _ => elements
                        .nth(consts.bits_of(stmt.args[1])? as usize)?
                        .iter()
                        .rev()
                        .fold(0, |high, &byte| high << 8 | u64::from(byte)),
                };
                Some(consts.bits(ty, value))
            }
            _ => None,
        }
    }
}
