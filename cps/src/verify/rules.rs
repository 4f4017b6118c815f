//! The typing rules of operations, calls and constants, which see only the types of their operands.

use crate::eval::truncate;
use crate::ir::*;
use crate::text::show_types;

/// Fails with a formatted message unless the condition holds.
macro_rules! require {
    ($holds:expr, $($message:tt)+) => {
        if !$holds {
            return Err(format!($($message)+));
        }
    };
}
pub(super) use require;

#[derive(Clone, Copy)]
pub(super) struct Rules<'a> {
    pub program: &'a Program,
}

impl<'a> Rules<'a> {
    pub fn kind(self, ty: Type) -> &'a TypeKind {
        &self.program.types[ty]
    }

    pub fn show(self, types: &[Type]) -> String {
        show_types(self.program, types)
    }

    pub fn same(self, what: &str, expected: &[Type], found: &[Type]) -> Result<(), String> {
        require!(
            expected == found,
            "{what} should be {}, not {}",
            self.show(expected),
            self.show(found)
        );
        Ok(())
    }

    /// Checks against the one signature that an operation can have here.
    pub fn signature(
        self,
        (args, result): (&[Type], Option<Type>),
        params: &[Type],
        gives: Option<Type>,
    ) -> Result<(), String> {
        self.same("the arguments", params, args)?;
        self.same("the result", gives.as_slice(), result.as_slice())
    }

    pub fn misfit<T>(self, args: &[Type], result: Option<Type>) -> Result<T, String> {
        let (args, result) = (self.show(args), self.show(result.as_slice()));
        Err(format!("this operation cannot have the type {args} -> {result}"))
    }

    pub fn field(self, fields: &[Type], index: u32) -> Result<Type, String> {
        let missing = || format!("there is no field {index} in {}", self.show(fields));
        fields.get(index as usize).copied().ok_or_else(missing)
    }

    pub fn op(self, op: Op, args: &[Type], result: Option<Type>) -> Result<(), String> {
        let Program { types, funcs, globals, .. } = self.program;
        let is = |params: &[Type], gives| self.signature((args, result), params, gives);
        match (op, args, result.map(|ty| self.kind(ty))) {
            (Op::Tuple, _, Some(TypeKind::Tuple(fields))) => self.same("the fields", fields, args),
            (Op::Select(index), &[tuple], _) if matches!(types[tuple], TypeKind::Tuple(_)) => {
                is(args, Some(self.field(types.fields(tuple), index)?))
            }
            (Op::Construct(con), ..) => is(&types.cons[con].fields, Some(types.cons[con].ty)),
            (Op::Field(con, index), ..) => {
                is(&[types.cons[con].ty], Some(self.field(&types.cons[con].fields, index)?))
            }
            (Op::Fill(con, index), ..) if types.cons[con].fields.len() > 1 => {
                is(&[types.cons[con].ty, self.field(&types.cons[con].fields, index)?], None)
            }
            (Op::Closure(func), _, Some(TypeKind::Func { params, results })) => {
                let func = &funcs[func];
                let all: TypeList = args.iter().chain(params).copied().collect();
                self.same("the captures and parameters", &param_types(func, Cont::ENTRY), &all)?;
                self.same("the closure's results", &func.results, results)
            }
            (Op::GetGlobal(global), ..) => is(&[], Some(globals[global])),
            (Op::SetGlobal(global), ..) => is(&[globals[global]], None),
            (Op::Prim(prim), ..) => self.prim(prim, args, result),
            _ => self.misfit(args, result),
        }
    }

    /// What a call returns; `None` if control never comes back.
    pub fn call(self, callee: Callee, args: &[Type]) -> Result<Option<&'a [Type]>, String> {
        use TypeKind::{Cont as Continuation, Func as Function};
        let kind = |index| args.get(index).map(|&ty| self.kind(ty));
        match (callee, kind(0), kind(1)) {
            (Callee::Func(func), ..) => {
                let func = &self.program.funcs[func];
                self.same("the arguments", &param_types(func, Cont::ENTRY), args)?;
                Ok(Some(&func.results))
            }
            (Callee::Closure, Some(Function { params, results }), _) => {
                self.same("the arguments", params, &args[1..])?;
                Ok(Some(results))
            }
            (Callee::Capture, Some(Function { params, results }), None)
                if params.len() == 1 && *self.kind(params[0]) == Continuation(results.clone()) =>
            {
                Ok(Some(results))
            }
            (Callee::Resume, Some(Continuation(takes)), Some(Function { params, results }))
                if args.len() == 2 && params.is_empty() && takes == results =>
            {
                Ok(None)
            }
            _ => Err(format!("this kind of call cannot take {}", self.show(args))),
        }
    }

    /// Checks one level of a constant.
    pub fn constant(self, constant: Const) -> Result<(), String> {
        let consts = &self.program.consts;
        let ty = consts.ty(constant);
        let built = |op, parts: &[Const]| {
            self.op(op, &parts.iter().map(|&part| consts.ty(part)).collect::<TypeList>(), Some(ty))
        };
        let fits = match (&consts[constant], self.kind(ty)) {
            (ConstKind::Tuple(parts), _) => return built(Op::Tuple, parts),
            (ConstKind::Construct(con, parts), _) => return built(Op::Construct(*con), parts),
            (ConstKind::Closure(func, parts), _) => return built(Op::Closure(*func), parts),
            (&ConstKind::Bits(bits), &(TypeKind::Int(width) | TypeKind::Real(width))) => {
                truncate(bits, width) == bits
            }
            (ConstKind::Bytes(bytes), TypeKind::Seq { fields, mutable: false }) => {
                matches!(fields[..], [field] if matches!(*self.kind(field),
                    TypeKind::Int(width) if bytes.len().is_multiple_of(usize::from(width / 8))))
            }
            (ConstKind::IntInf(_), TypeKind::IntInf) | (ConstKind::Undefined, _) => true,
            _ => false,
        };
        require!(fits, "the value does not fit the type {}", self.show(&[ty]));
        Ok(())
    }
}

pub(super) fn param_types(func: &Func, cont: Cont) -> TypeList {
    func.conts[cont].params.iter().map(|&var| func.vars[var]).collect()
}
