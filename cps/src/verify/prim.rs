//! The types of the primitives.

use super::rules::{Rules, require};
use crate::ir::*;
use TypeKind::{Int, Real};

const I64: Type = Type::I64;

impl Rules<'_> {
    pub(super) fn prim(
        self,
        prim: Prim,
        args: &[Type],
        result: Option<Type>,
    ) -> Result<(), String> {
        let is = |params: &[Type], gives| self.signature((args, result), params, gives);
        let imports = &self.program.imports;
        match (prim, args, result) {
            (Prim::Unary(op), &[arg], Some(to)) if converts(op, self.kind(arg), self.kind(to)) => {
                Ok(())
            }
            (Prim::Binary(op), &[ty, ..], _) if computes(op, self.kind(ty)) => {
                is(&[ty, ty], Some(ty))
            }
            (Prim::Compare(op), &[ty, ..], _) if compares(op, self.kind(ty)) => {
                is(&[ty, ty], Some(Type::BOOL))
            }
            (Prim::Overflows(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul), &[ty, ..], _)
                if self.is_int(ty) =>
            {
                is(&[ty, ty], Some(Type::BOOL))
            }
            (Prim::Choose, &[_, ty, ..], _) => is(&[Type::BOOL, ty, ty], Some(ty)),
            (Prim::Identical | Prim::Aliased, &[ty, ..], _) => is(&[ty, ty], Some(Type::BOOL)),
            (Prim::ConIndex, &[ty], _) if matches!(self.kind(ty), TypeKind::Data(_)) => {
                is(args, Some(I64))
            }
            (Prim::IsSmall, ..) => is(&[Type::INT_INF], Some(Type::BOOL)),
            (Prim::FromSmall, ..) => is(&[Type::INT_INF], Some(I64)),
            (Prim::ToSmall, ..) => is(&[I64], Some(Type::INT_INF)),
            (Prim::RefNew, _, Some(cell)) if matches!(self.kind(cell), TypeKind::Ref(_)) => {
                is(self.program.types.fields(cell), result)
            }
            (Prim::SeqNew, _, Some(seq))
                if matches!(self.kind(seq), TypeKind::Seq { mutable: true, .. }) =>
            {
                is(&[I64], result)
            }
            (Prim::Scratch, _, Some(seq)) if matches!(self.kind(seq), TypeKind::Seq { fields, mutable: true } if matches!(fields[..], [ty] if self.is_scalar(ty))) => {
                is(&[I64], result)
            }
            (Prim::Peek, _, Some(ty)) if self.is_scalar(ty) => is(&[I64], result),
            (Prim::Poke, &[_, ty], _) if self.is_scalar(ty) => is(&[I64, ty], None),
            (Prim::Address(import), ..) if imports[import].symbol.is_some() => is(&[], Some(I64)),
            (Prim::Import(import), ..) => self.import(&imports[import], args, result),
            (Prim::Raising(_), [], _) => is(&[], None),
            (Prim::Raising(_) | Prim::Caught, ..) => is(&[self.program.exn], None),
            (Prim::Backtrace, ..) => is(&[self.program.exn, Type::BOOL], Some(I64)),
            (Prim::Touch, [_], None) | (Prim::Unpolled | Prim::Cold, [], None) => Ok(()),
            (Prim::Cast, &[from], Some(to)) if from == to => Ok(()),
            (Prim::Cast, &[Type::OPAQUE], Some(ty)) | (Prim::Cast, &[ty], Some(Type::OPAQUE))
                if !self.is_scalar(ty) =>
            {
                Ok(())
            }
            (_, &[first, ..], _) => match self.kind(first) {
                TypeKind::Ref(fields) => self.cell_prim(prim, fields, args, result),
                TypeKind::Seq { fields, mutable } => {
                    self.seq_prim(prim, fields, *mutable, args, result)
                }
                _ => self.misfit(args, result),
            },
            _ => self.misfit(args, result),
        }
    }

    fn cell_prim(
        self,
        prim: Prim,
        fields: &[Type],
        args: &[Type],
        result: Option<Type>,
    ) -> Result<(), String> {
        let is = |params: &[Type], gives| self.signature((args, result), params, gives);
        let cell = args[0];
        match (prim, fields) {
            (Prim::RefGet(index), _) => is(&[cell], Some(self.field(fields, index.into())?)),
            (Prim::RefSet(index), _) => is(&[cell, self.field(fields, index.into())?], None),
            (Prim::RefCompareSwap, &[ty]) => is(&[cell, ty, ty], Some(ty)),
            (Prim::RefFetchAdd, &[ty]) if self.is_int(ty) => is(&[cell, ty], Some(ty)),
            _ => self.misfit(args, result),
        }
    }

    fn seq_prim(
        self,
        prim: Prim,
        fields: &[Type],
        mutable: bool,
        args: &[Type],
        result: Option<Type>,
    ) -> Result<(), String> {
        let is = |params: &[Type], gives| self.signature((args, result), params, gives);
        let has_these_elements = |ty: Type| matches!(self.kind(ty), TypeKind::Seq { fields: others, .. } if **others == *fields);
        let seq = args[0];
        match (prim, fields, args, result) {
            (Prim::SeqLength, ..) => is(&[seq], Some(I64)),
            (Prim::SeqGet(index), ..) => is(&[seq, I64], Some(self.field(fields, index.into())?)),
            (Prim::BytesGet, [Type::I8], _, Some(ty)) if self.is_scalar(ty) => {
                is(&[seq, I64], result)
            }
            _ if !mutable => self.misfit(args, result),
            (Prim::SeqSet(index), ..) => is(&[seq, I64, self.field(fields, index.into())?], None),
            (Prim::SeqCompareSwap, &[ty], ..) => is(&[seq, I64, ty, ty], Some(ty)),
            (Prim::SeqFetchAdd, &[ty], ..) if self.is_int(ty) => is(&[seq, I64, ty], Some(ty)),
            (Prim::SeqCopy, _, &[_, _, from, ..], _) if has_these_elements(from) => {
                is(&[seq, I64, from, I64, I64], None)
            }
            (Prim::SeqFreeze, _, [_], Some(ty)) if ty != seq && has_these_elements(ty) => Ok(()),
            (Prim::BytesSet, [Type::I8], &[_, _, ty], _) if self.is_scalar(ty) => {
                is(&[seq, I64, ty], None)
            }
            _ => self.misfit(args, result),
        }
    }

    fn import(self, import: &Import, args: &[Type], result: Option<Type>) -> Result<(), String> {
        require!(
            import.symbol.is_some() || args.first() == Some(&I64),
            "a call through a pointer takes the pointer first, as an i64"
        );
        let stays_put = |&ty: &Type| self.is_scalar(ty) || ty == Type::BOOL || ty == Type::UNIT;
        require!(
            import.mode != ImportMode::Blocking || args.iter().chain(&result).all(stays_put),
            "a blocking import takes and returns only scalars"
        );
        Ok(())
    }

    fn is_int(self, ty: Type) -> bool {
        matches!(self.kind(ty), Int(_))
    }

    fn is_scalar(self, ty: Type) -> bool {
        matches!(self.kind(ty), Int(_) | Real(_))
    }
}

fn converts(op: UnaryOp, from: &TypeKind, to: &TypeKind) -> bool {
    use UnaryOp::*;
    match (op, from, to) {
        (SignExtend | ZeroExtend, Int(from), Int(to)) => from < to,
        (Truncate, Int(from), Int(to)) => from > to,
        (FloatResize, Real(from), Real(to)) => from != to,
        (IntToFloat, Int(_), Real(_)) | (FloatToInt, Real(_), Int(_)) => true,
        (Bitcast, Int(from), Real(to))
        | (Bitcast, Real(from), Int(to))
        | (LeadingZeros | TrailingZeros | PopCount, Int(from), Int(to))
        | (FNeg | FAbs | FSqrt | FFloor | FCeil | FTrunc | FNearest, Real(from), Real(to)) => {
            from == to
        }
        _ => false,
    }
}

fn computes(op: BinaryOp, ty: &TypeKind) -> bool {
    use BinaryOp::*;
    has_class(matches!(op, FAdd | FSub | FMul | FDiv), ty)
}

fn compares(op: CompareOp, ty: &TypeKind) -> bool {
    has_class(matches!(op, CompareOp::FEq | CompareOp::FLt | CompareOp::FLe), ty)
}

fn has_class(real: bool, ty: &TypeKind) -> bool {
    matches!((real, ty), (true, Real(_)) | (false, Int(_)))
}
