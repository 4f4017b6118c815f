//! Arithmetic, conversions and comparisons.

use super::{Translator, machine_type};
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value, types};
use weft_flat::{BinaryOp, CompareOp, Operand, Ty, UnaryOp};

impl Translator<'_> {
    pub(super) fn unary(&mut self, op: UnaryOp, arg: Operand, result: Ty) -> Value {
        use UnaryOp::*;
        let (from, to, x) = (self.func.type_of(arg), machine_type(result), self.value(arg));
        let ins = self.builder.ins();
        match op {
            SignExtend | ZeroExtend | Truncate | Bitcast | FloatResize if from == result => x,
            SignExtend => ins.sextend(to, x),
            ZeroExtend => ins.uextend(to, x),
            Truncate => ins.ireduce(to, x),
            Bitcast => ins.bitcast(to, MemFlagsData::new(), x),
            IntToFloat => ins.fcvt_from_sint(to, x),
            FloatToInt if result.bits() < 32 => {
                let wide = ins.fcvt_to_sint_sat(types::I32, x);
                self.builder.ins().ireduce(to, wide)
            }
            FloatToInt => ins.fcvt_to_sint_sat(to, x),
            FloatResize if result == Ty::F64 => ins.fpromote(to, x),
            FloatResize => ins.fdemote(to, x),
            LeadingZeros => ins.clz(x),
            TrailingZeros => ins.ctz(x),
            PopCount => ins.popcnt(x),
            FNeg => ins.fneg(x),
            FAbs => ins.fabs(x),
            FSqrt => ins.sqrt(x),
            FFloor => ins.floor(x),
            FCeil => ins.ceil(x),
            FTrunc => ins.trunc(x),
            FNearest => ins.nearest(x),
        }
    }

    pub(super) fn binary(&mut self, op: BinaryOp, args: [Operand; 2]) -> Value {
        use BinaryOp::*;
        let [x, y] = args.map(|arg| self.value(arg));
        let ins = self.builder.ins();
        match op {
            Add => ins.iadd(x, y),
            Sub => ins.isub(x, y),
            Mul => ins.imul(x, y),
            SDiv => ins.sdiv(x, y),
            SRem => ins.srem(x, y),
            UDiv => ins.udiv(x, y),
            URem => ins.urem(x, y),
            And => ins.band(x, y),
            Or => ins.bor(x, y),
            Xor => ins.bxor(x, y),
            Shl => ins.ishl(x, y),
            LShr => ins.ushr(x, y),
            AShr => ins.sshr(x, y),
            FAdd => ins.fadd(x, y),
            FSub => ins.fsub(x, y),
            FMul => ins.fmul(x, y),
            FDiv => ins.fdiv(x, y),
        }
    }

    pub(super) fn compare(&mut self, op: CompareOp, args: [Operand; 2]) -> Value {
        use CompareOp::*;
        let [x, y] = args.map(|arg| self.value(arg));
        let ins = self.builder.ins();
        match op {
            Eq => ins.icmp(IntCC::Equal, x, y),
            Ne => ins.icmp(IntCC::NotEqual, x, y),
            SLt => ins.icmp(IntCC::SignedLessThan, x, y),
            SLe => ins.icmp(IntCC::SignedLessThanOrEqual, x, y),
            ULt => ins.icmp(IntCC::UnsignedLessThan, x, y),
            ULe => ins.icmp(IntCC::UnsignedLessThanOrEqual, x, y),
            FEq => ins.fcmp(FloatCC::Equal, x, y),
            FLt => ins.fcmp(FloatCC::LessThan, x, y),
            FLe => ins.fcmp(FloatCC::LessThanOrEqual, x, y),
        }
    }

    /// The wrapped result, and whether it overflowed.
    ///
    /// Cranelift fuses a comparison with its branch, but puts an overflow flag in a register first. Adding or
    /// subtracting a constant overflows exactly when the result moves the wrong way, which a comparison can tell.
    pub(super) fn overflowing(&mut self, op: BinaryOp, args: [Operand; 2]) -> (Value, Value) {
        let args = match (op, args) {
            (BinaryOp::Add, [constant @ Operand::Const(..), other]) => [other, constant],
            _ => args,
        };
        if let (BinaryOp::Add | BinaryOp::Sub, Operand::Const(ty, bits)) = (op, args[1]) {
            let negative = bits >> (ty.bits() - 1) == 1;
            let falls = negative == (op == BinaryOp::Add);
            let wrong_way = if falls { IntCC::SignedGreaterThan } else { IntCC::SignedLessThan };
            let (start, result) = (self.value(args[0]), self.binary(op, args));
            return (result, self.builder.ins().icmp(wrong_way, result, start));
        }
        let [x, y] = args.map(|arg| self.value(arg));
        match op {
            BinaryOp::Add => self.builder.ins().sadd_overflow(x, y),
            BinaryOp::Sub => self.builder.ins().ssub_overflow(x, y),
            _ => self.builder.ins().smul_overflow(x, y),
        }
    }
}
