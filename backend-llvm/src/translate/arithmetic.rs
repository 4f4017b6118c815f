//! Arithmetic, conversions and comparisons. None of them gives `poison` where Flat gives a value.

use super::{Built, Translator, Value};
use inkwell::intrinsics::Intrinsic;
use inkwell::types::BasicTypeEnum;
use inkwell::values::{AsValueRef, BasicMetadataValueEnum, InstructionOpcode as Opcode, IntValue};
use inkwell::{FloatPredicate, IntPredicate};
use weft_flat::{BinaryOp, CompareOp, Operand, Ty, UnaryOp};

impl<'c> Translator<'_, '_, 'c> {
    /// Calls an intrinsic that is overloaded on the type of its first argument.
    fn intrinsic(&self, name: &str, args: &[Value<'c>]) -> Built<Value<'c>> {
        self.intrinsic_at(
            args[0].get_type(),
            name,
            &args.iter().map(|&arg| arg.into()).collect::<Vec<_>>(),
        )
    }

    pub(super) fn intrinsic_at(
        &self,
        ty: BasicTypeEnum<'c>,
        name: &str,
        args: &[BasicMetadataValueEnum<'c>],
    ) -> Built<Value<'c>> {
        let declaration =
            Intrinsic::find(name).and_then(|found| found.get_declaration(&self.unit.module, &[ty]));
        let call = self.unit.builder.build_call(
            declaration.expect("LLVM has this intrinsic"),
            args,
            "",
        )?;
        Ok(call.try_as_basic_value().basic().expect("the intrinsic has a result"))
    }

    /// Some fixed value in place of `poison`. inkwell has no builder for it.
    fn freeze(&self, value: Value<'c>) -> Value<'c> {
        let builder = self.unit.builder.as_mut_ptr();
        // SAFETY: the builder is positioned in a block of the context that `value` belongs to, and the
        // result has the type of `value`.
        unsafe {
            Value::new(inkwell::llvm_sys::core::LLVMBuildFreeze(
                builder,
                value.as_value_ref(),
                c"".as_ptr(),
            ))
        }
    }

    pub(super) fn unary(&mut self, op: UnaryOp, arg: Operand, result: Ty) -> Built<Value<'c>> {
        use UnaryOp::*;
        let x = self.value(arg)?;
        let cast = |opcode| self.unit.builder.build_cast(opcode, x, self.unit.ty(result), "");
        let zero_is_defined = self.unit.context.bool_type().const_zero().into();
        match op {
            SignExtend => cast(Opcode::SExt),
            ZeroExtend => cast(Opcode::ZExt),
            Truncate => cast(Opcode::Trunc),
            Bitcast => cast(Opcode::BitCast),
            IntToFloat => cast(Opcode::SIToFP),
            FloatToInt => Ok(self.freeze(cast(Opcode::FPToSI)?)),
            FloatResize if result == Ty::F64 => cast(Opcode::FPExt),
            FloatResize => cast(Opcode::FPTrunc),
            LeadingZeros => self.intrinsic("llvm.ctlz", &[x, zero_is_defined]),
            TrailingZeros => self.intrinsic("llvm.cttz", &[x, zero_is_defined]),
            PopCount => self.intrinsic("llvm.ctpop", &[x]),
            FNeg => Ok(self.unit.builder.build_float_neg(x.into_float_value(), "")?.into()),
            FAbs => self.intrinsic("llvm.fabs", &[x]),
            FSqrt => self.intrinsic("llvm.sqrt", &[x]),
            FFloor => self.intrinsic("llvm.floor", &[x]),
            FCeil => self.intrinsic("llvm.ceil", &[x]),
            FTrunc => self.intrinsic("llvm.trunc", &[x]),
            FNearest => self.intrinsic("llvm.roundeven", &[x]),
        }
    }

    pub(super) fn binary(&mut self, op: BinaryOp, args: [Operand; 2]) -> Built<Value<'c>> {
        use BinaryOp::*;
        let (x, mut y) = (self.value(args[0])?, self.value(args[1])?);
        if matches!(op, Shl | LShr | AShr) {
            // The machine's own shifts mask the amount like this, so it costs nothing.
            let amount = y.into_int_value();
            let mask = amount
                .get_type()
                .const_int(u64::from(amount.get_type().get_bit_width() - 1), false);
            y = self.unit.builder.build_and(amount, mask, "")?.into();
        }
        let opcode = match op {
            Add => Opcode::Add,
            Sub => Opcode::Sub,
            Mul => Opcode::Mul,
            SDiv => Opcode::SDiv,
            SRem => Opcode::SRem,
            UDiv => Opcode::UDiv,
            URem => Opcode::URem,
            And => Opcode::And,
            Or => Opcode::Or,
            Xor => Opcode::Xor,
            Shl => Opcode::Shl,
            LShr => Opcode::LShr,
            AShr => Opcode::AShr,
            FAdd => Opcode::FAdd,
            FSub => Opcode::FSub,
            FMul => Opcode::FMul,
            FDiv => Opcode::FDiv,
        };
        self.unit.builder.build_binop(opcode, x, y, "")
    }

    pub(super) fn compare(&mut self, op: CompareOp, args: [Operand; 2]) -> Built<IntValue<'c>> {
        let (x, y) = (self.value(args[0])?, self.value(args[1])?);
        let ints = |test| {
            self.unit.builder.build_int_compare(test, x.into_int_value(), y.into_int_value(), "")
        };
        let floats = |test| {
            self.unit.builder.build_float_compare(
                test,
                x.into_float_value(),
                y.into_float_value(),
                "",
            )
        };
        match op {
            CompareOp::Eq => ints(IntPredicate::EQ),
            CompareOp::Ne => ints(IntPredicate::NE),
            CompareOp::SLt => ints(IntPredicate::SLT),
            CompareOp::SLe => ints(IntPredicate::SLE),
            CompareOp::ULt => ints(IntPredicate::ULT),
            CompareOp::ULe => ints(IntPredicate::ULE),
            CompareOp::FEq => floats(FloatPredicate::OEQ),
            CompareOp::FLt => floats(FloatPredicate::OLT),
            CompareOp::FLe => floats(FloatPredicate::OLE),
        }
    }

    /// The wrapped result, and whether it overflowed.
    pub(super) fn overflowing(
        &mut self,
        op: BinaryOp,
        args: [Operand; 2],
    ) -> Built<(Value<'c>, IntValue<'c>)> {
        let name = match op {
            BinaryOp::Add => "llvm.sadd.with.overflow",
            BinaryOp::Sub => "llvm.ssub.with.overflow",
            _ => "llvm.smul.with.overflow",
        };
        let args = [self.value(args[0])?, self.value(args[1])?];
        let pair = self.intrinsic(name, &args)?.into_struct_value();
        let part = |index| self.unit.builder.build_extract_value(pair, index, "");
        Ok((part(0)?, part(1)?.into_int_value()))
    }
}
