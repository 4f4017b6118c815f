//! Arithmetic on integers, words, characters and reals.
//!
//! A number of an odd width lives in the next machine integer, sign-extended if its type is signed and
//! zero-extended otherwise.

use super::Translator;
use super::emit::Dest;
use super::types::{MlType, container_bits};
use crate::typed::{self, Helper, Intrinsic, TyConDef};
use weft_cps::ir::{BinaryOp, Case, CompareOp, ConstKind, Prim, Type, TypeKind, UnaryOp, Value};

/// An integer, word or character type.
#[derive(Clone, Copy, PartialEq)]
pub struct Fixed {
    bits: u8,
    signed: bool,
}

impl Fixed {
    const INT64: Fixed = Fixed { bits: 64, signed: true };
    const WORD64: Fixed = Fixed { bits: 64, signed: false };

    /// The bits of its container that it leaves unused.
    fn spare(self) -> u8 {
        container_bits(self.bits) - self.bits
    }

    fn container(self) -> Type {
        [Type::I8, Type::I16, Type::I32, Type::I64][container_bits(self.bits).ilog2() as usize - 3]
    }

    fn with_sign(self, signed: bool) -> Fixed {
        Fixed { signed, ..self }
    }

    fn holds(self, other: Fixed) -> bool {
        self.signed >= other.signed
            && self.bits - u8::from(self.signed) >= other.bits - u8::from(other.signed)
    }
}

#[derive(Clone, Copy)]
enum Number {
    Fixed(Fixed),
    Real(u8),
    IntInf,
}

impl Translator<'_> {
    /// `value` wrapped to the integer type `ty`.
    pub fn int(&mut self, ty: Type, value: impl Into<i128>) -> Value {
        self.out.consts.bits(ty, value.into() as u64 & u64::MAX >> (64 - self.width(ty)))
    }

    pub fn int64(&mut self, value: usize) -> Value {
        self.int(Type::I64, value as u64)
    }

    fn width(&self, ty: Type) -> u8 {
        let TypeKind::Int(bits) = self.out.types[ty] else { panic!("{ty} is not an integer") };
        bits
    }

    fn constant_int(&self, value: Value, signed: bool) -> Option<i128> {
        let (bits, unused) =
            (self.out.consts.bits_of(value)?, 64 - self.width(self.type_of(value)));
        Some(if signed { ((bits as i64) << unused >> unused).into() } else { bits.into() })
    }

    pub fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        self.prim(self.type_of(a), Prim::Binary(op), &[a, b])
    }

    fn binary_with(&mut self, op: BinaryOp, a: Value, b: impl Into<i128>) -> Value {
        let b = self.int(self.type_of(a), b);
        self.binary(op, a, b)
    }

    /// Decides comparisons of integer constants, which the Basis uses to choose code by type.
    pub fn compare(&mut self, op: CompareOp, a: Value, b: Value) -> Value {
        use CompareOp::*;
        let signed = matches!(op, SLt | SLe);
        let constants = || self.constant_int(a, signed).zip(self.constant_int(b, signed));
        match op {
            Eq if let Some((a, b)) = constants() => (a == b).into(),
            SLt | ULt if let Some((a, b)) = constants() => (a < b).into(),
            SLe | ULe if let Some((a, b)) = constants() => (a <= b).into(),
            _ => self.prim(Type::BOOL, Prim::Compare(op), &[a, b]),
        }
    }

    fn compare_with(&mut self, op: CompareOp, a: Value, b: impl Into<i128>) -> Value {
        let b = self.int(self.type_of(a), b);
        self.compare(op, a, b)
    }

    /// From one machine integer to another.
    pub fn resize(&mut self, value: Value, to: Type, signed: bool) -> Value {
        let op = match self.width(to).cmp(&self.width(self.type_of(value))) {
            std::cmp::Ordering::Equal => return value,
            _ if let Some(constant) = self.constant_int(value, signed) => {
                return self.int(to, constant);
            }
            std::cmp::Ordering::Less => UnaryOp::Truncate,
            _ if signed => UnaryOp::SignExtend,
            _ => UnaryOp::ZeroExtend,
        };
        self.prim(to, Prim::Unary(op), &[value])
    }

    /// Refills the spare bits of a container.
    fn normalise(&mut self, value: Value, ty: Fixed) -> Value {
        match ty.spare() {
            0 => value,
            spare if ty.signed => {
                let raised = self.binary_with(BinaryOp::Shl, value, spare);
                self.binary_with(BinaryOp::AShr, raised, spare)
            }
            _ => self.binary_with(BinaryOp::And, value, (1_i128 << ty.bits) - 1),
        }
    }

    /// The same bits, read with or without a sign.
    fn reread(&mut self, value: Value, ty: Fixed, signed: bool) -> Value {
        if ty.signed == signed { value } else { self.normalise(value, ty.with_sign(signed)) }
    }

    fn number(&self, ty: MlType) -> Option<Number> {
        Some(match *self.types.def(ty)? {
            TyConDef::Int(bits) => Number::Fixed(Fixed { bits, signed: true }),
            TyConDef::Word(bits) | TyConDef::Char(bits) => {
                Number::Fixed(Fixed { bits, signed: false })
            }
            TyConDef::Real(bits) => Number::Real(bits),
            TyConDef::IntInf => Number::IntInf,
            _ => return None,
        })
    }

    /// An intrinsic whose first argument is a number of type `first`, if it is defined there.
    pub fn numeric(
        &mut self,
        which: Intrinsic,
        first: MlType,
        result: MlType,
        args: &[Value],
    ) -> Option<Value> {
        use Intrinsic::*;
        let (from, ty) = (self.number(first)?, self.lower(result));
        match (which, from, args) {
            (Precision, Number::IntInf, _) => Some(self.int(ty, 0)),
            (Precision, Number::Real(bits) | Number::Fixed(Fixed { bits, .. }), _) => {
                Some(self.int(ty, bits))
            }
            (Bitcast, _, [_]) => Some(self.prim(ty, Prim::Unary(UnaryOp::Bitcast), args)),
            (ConvertSigned, Number::Fixed(from), &[value]) => {
                let value = self.reread(value, from, true);
                let from = Number::Fixed(from.with_sign(true));
                Some(self.convert(value, from, self.number(result)?, false))
            }
            (Convert | ConvertSigned | ConvertChecked, _, &[value]) => {
                Some(self.convert(value, from, self.number(result)?, which == ConvertChecked))
            }
            (_, Number::Real(_), _) => self.real(which, args),
            (_, Number::Fixed(ty), &[a]) => self.fixed_unary(which, ty, a),
            (_, Number::Fixed(ty), &[a, b]) => self.fixed_binary(which, ty, a, b),
            _ => None,
        }
    }

    fn real(&mut self, which: Intrinsic, args: &[Value]) -> Option<Value> {
        use Intrinsic::*;
        let prim = match (which, args) {
            (Lt, &[a, b]) | (Gt, &[b, a]) => return Some(self.compare(CompareOp::FLt, a, b)),
            (Le, &[a, b]) | (Ge, &[b, a]) => return Some(self.compare(CompareOp::FLe, a, b)),
            (Feq, &[a, b]) => return Some(self.compare(CompareOp::FEq, a, b)),
            (Add, [_, _]) => Prim::Binary(BinaryOp::FAdd),
            (Sub, [_, _]) => Prim::Binary(BinaryOp::FSub),
            (Mul, [_, _]) => Prim::Binary(BinaryOp::FMul),
            (Fdiv, [_, _]) => Prim::Binary(BinaryOp::FDiv),
            (Neg, [_]) => Prim::Unary(UnaryOp::FNeg),
            (Abs, [_]) => Prim::Unary(UnaryOp::FAbs),
            (Sqrt, [_]) => Prim::Unary(UnaryOp::FSqrt),
            (Floor, [_]) => Prim::Unary(UnaryOp::FFloor),
            (Ceil, [_]) => Prim::Unary(UnaryOp::FCeil),
            (Trunc, [_]) => Prim::Unary(UnaryOp::FTrunc),
            (Nearest, [_]) => Prim::Unary(UnaryOp::FNearest),
            _ => return None,
        };
        Some(self.prim(self.type_of(args[0]), prim, args))
    }

    fn fixed_unary(&mut self, which: Intrinsic, ty: Fixed, a: Value) -> Option<Value> {
        let count = |this: &mut Self, op, a| this.prim(ty.container(), Prim::Unary(op), &[a]);
        Some(match which {
            Intrinsic::Abs if !ty.signed => a,
            Intrinsic::Neg | Intrinsic::Abs => {
                let zero = self.int(ty.container(), 0);
                let negated = self.checked(BinaryOp::Sub, ty, zero, a);
                if which == Intrinsic::Neg {
                    return Some(negated);
                }
                let is_negative = self.compare(CompareOp::SLt, a, zero);
                self.choose(is_negative, negated, a)
            }
            Intrinsic::Notb if ty.signed => self.binary_with(BinaryOp::Xor, a, -1),
            Intrinsic::Notb => self.binary_with(BinaryOp::Xor, a, (1_i128 << ty.bits) - 1),
            Intrinsic::Clz => {
                let a = self.reread(a, ty, false);
                let zeros = count(self, UnaryOp::LeadingZeros, a);
                match ty.spare() {
                    0 => zeros,
                    spare => self.binary_with(BinaryOp::Sub, zeros, spare),
                }
            }
            Intrinsic::Ctz if ty.spare() == 0 => count(self, UnaryOp::TrailingZeros, a),
            Intrinsic::Ctz => {
                let stopped = self.binary_with(BinaryOp::Or, a, 1_i128 << ty.bits);
                count(self, UnaryOp::TrailingZeros, stopped)
            }
            Intrinsic::Popcount => {
                let a = self.reread(a, ty, false);
                count(self, UnaryOp::PopCount, a)
            }
            _ => return None,
        })
    }

    fn fixed_binary(&mut self, which: Intrinsic, ty: Fixed, a: Value, b: Value) -> Option<Value> {
        use {BinaryOp as Op, CompareOp::*, Intrinsic::*};
        let (less, at_most) = if ty.signed { (SLt, SLe) } else { (ULt, ULe) };
        let (quot, rem) = if ty.signed { (Op::SDiv, Op::SRem) } else { (Op::UDiv, Op::URem) };
        Some(match which {
            Add => self.checked(Op::Add, ty, a, b),
            Sub => self.checked(Op::Sub, ty, a, b),
            Mul => self.checked(Op::Mul, ty, a, b),
            WrapAdd => self.wrapping(Op::Add, ty, a, b),
            WrapSub => self.wrapping(Op::Sub, ty, a, b),
            WrapMul => self.wrapping(Op::Mul, ty, a, b),
            AddOverflows => self.overflows(Op::Add, ty, a, b),
            SubOverflows => self.overflows(Op::Sub, ty, a, b),
            MulOverflows => self.overflows(Op::Mul, ty, a, b),
            Div | Quot => self.divide(quot, which == Div, ty, a, b),
            Mod | Rem => self.divide(rem, which == Mod, ty, a, b),
            UncheckedQuot => self.binary(quot, a, b),
            UncheckedRem => self.binary(rem, a, b),
            Lt => self.compare(less, a, b),
            Le => self.compare(at_most, a, b),
            Gt => self.compare(less, b, a),
            Ge => self.compare(at_most, b, a),
            Ltu => self.compare(ULt, a, b),
            Leu => self.compare(ULe, a, b),
            Andb => self.binary(Op::And, a, b),
            Orb => self.binary(Op::Or, a, b),
            Xorb => self.binary(Op::Xor, a, b),
            Shl => {
                let amount = self.resize(b, ty.container(), false);
                self.wrapping(Op::Shl, ty, a, amount)
            }
            Shr | Ashr => {
                let (op, signed) = if which == Ashr { (Op::AShr, true) } else { (Op::LShr, false) };
                let (a, amount) =
                    (self.reread(a, ty, signed), self.resize(b, ty.container(), false));
                let shifted = self.binary(op, a, amount);
                self.reread(shifted, ty.with_sign(signed), ty.signed)
            }
            _ => return None,
        })
    }

    fn wrapping(&mut self, op: BinaryOp, ty: Fixed, a: Value, b: Value) -> Value {
        let result = self.binary(op, a, b);
        self.normalise(result, ty)
    }

    /// Whether `op` overflows when the bits of `ty` are read with a sign.
    fn overflows(&mut self, op: BinaryOp, ty: Fixed, mut a: Value, mut b: Value) -> Value {
        if ty.spare() > 0 {
            // Scaled up to the top of the container, the result overflows exactly when that does.
            a = self.binary_with(BinaryOp::Shl, a, ty.spare());
            b = match op {
                BinaryOp::Mul => self.reread(b, ty, true),
                _ => self.binary_with(BinaryOp::Shl, b, ty.spare()),
            };
        }
        self.prim(Type::BOOL, Prim::Overflows(op), &[a, b])
    }

    /// Integers raise `Overflow`, and words wrap.
    fn checked(&mut self, op: BinaryOp, ty: Fixed, a: Value, b: Value) -> Value {
        if !ty.signed {
            return self.wrapping(op, ty, a, b);
        }
        let overflows = self.overflows(op, ty, a, b);
        self.raise_if(overflows, typed::Con::OVERFLOW);
        self.binary(op, a, b)
    }

    /// A quotient or remainder, rounded toward zero or with `floor` toward negative infinity.
    fn divide(&mut self, op: BinaryOp, floor: bool, ty: Fixed, a: Value, b: Value) -> Value {
        use BinaryOp::*;
        let positive = self.constant_int(b, ty.signed).filter(|&divisor| divisor > 0);
        if let Some(power) = positive.filter(|divisor| divisor.count_ones() == 1)
            && (floor || !ty.signed)
        {
            return match op {
                SDiv => self.binary_with(AShr, a, power.ilog2()),
                UDiv => self.binary_with(LShr, a, power.ilog2()),
                _ => self.binary_with(And, a, power - 1),
            };
        }
        let b = if positive.is_some() { b } else { self.safe_divisor(op, ty, a, b) };
        let result = self.binary(op, a, b);
        if !floor || !ty.signed {
            return result;
        }
        let remainder = if op == SRem { result } else { self.binary(SRem, a, b) };
        let adjusted =
            if op == SRem { self.binary(Add, result, b) } else { self.binary_with(Sub, result, 1) };
        if positive.is_some() {
            let is_negative = self.compare_with(CompareOp::SLt, remainder, 0);
            return self.choose(is_negative, adjusted, result);
        }
        let signs = self.binary(Xor, remainder, b);
        let signs_differ = self.compare_with(CompareOp::SLt, signs, 0);
        let inexact = self.choose(signs_differ, adjusted, result);
        let is_exact = self.compare_with(CompareOp::Eq, remainder, 0);
        self.choose(is_exact, result, inexact)
    }

    /// Raises what dividing `a` by `b` raises, and gives a divisor with which the machine cannot trap.
    fn safe_divisor(&mut self, op: BinaryOp, ty: Fixed, a: Value, b: Value) -> Value {
        let is_zero = self.compare_with(CompareOp::Eq, b, 0);
        self.raise_if(is_zero, typed::Con::DIV);
        match op {
            BinaryOp::SRem => {
                let is_minus_one = self.compare_with(CompareOp::Eq, b, -1);
                let one = self.int(ty.container(), 1);
                self.choose(is_minus_one, one, b)
            }
            BinaryOp::SDiv => {
                let (safe, overflow) = (self.new_cont(&[]), self.raiser(typed::Con::OVERFLOW));
                let negation = self.aside(|this| {
                    let is_least = this.compare_with(CompareOp::Eq, a, -1_i128 << (ty.bits - 1));
                    this.branch(is_least, overflow, safe);
                });
                let minus_one = Case::Int(u64::MAX >> (64 - container_bits(ty.bits)));
                self.switch(b, vec![(minus_one, negation)], Some(safe));
                self.frame.at = safe;
                b
            }
            _ => b,
        }
    }

    fn convert(&mut self, value: Value, from: Number, to: Number, checked: bool) -> Value {
        let int64 = Number::Fixed(Fixed::INT64);
        match (from, to) {
            (Number::IntInf, Number::IntInf) => value,
            (Number::Real(from), Number::Real(to)) if from == to => value,
            (Number::Real(_), Number::Real(to)) => {
                self.prim(real_type(to), Prim::Unary(UnaryOp::FloatResize), &[value])
            }
            (Number::Real(_), _) => {
                let whole = self.prim(Type::I64, Prim::Unary(UnaryOp::FloatToInt), &[value]);
                self.convert(whole, int64, to, checked)
            }
            (Number::Fixed(from), Number::Fixed(to)) => {
                self.convert_fixed(value, from, to, checked)
            }
            (Number::Fixed(from), Number::Real(to)) => {
                self.fixed_to_real(value, from, real_type(to))
            }
            (Number::Fixed(from), Number::IntInf) => {
                if let Some(constant) = self.constant_int(value, from.signed) {
                    let kind = ConstKind::IntInf(constant.into());
                    return self.out.consts.intern(Type::INT_INF, kind).into();
                }
                let wide = self.resize(value, Type::I64, from.signed);
                let helper = match from {
                    Fixed { bits: ..63, .. } => {
                        return self.prim(Type::INT_INF, Prim::ToSmall, &[wide]);
                    }
                    Fixed { signed: true, .. } => Helper::IntInfFromInt64,
                    _ => Helper::IntInfFromWord64,
                };
                self.call_helper(helper, &[wide], Dest::Here)
            }
            (Number::IntInf, Number::Fixed(to)) if !checked || to == Fixed::WORD64 => {
                let word = self.call_helper(Helper::IntInfToWord64, &[value], Dest::Here);
                if checked {
                    let back = self.call_helper(Helper::IntInfFromWord64, &[word], Dest::Here);
                    let (fits, overflow) = (self.new_cont(&[]), self.raiser(typed::Con::OVERFLOW));
                    let dest = Dest::Branch(fits, overflow);
                    self.call_helper(Helper::IntInfEqual, &[value, back], dest);
                    self.frame.at = fits;
                }
                self.convert_fixed(word, Fixed::WORD64, to, false)
            }
            (Number::IntInf, _) => {
                let whole = self.call_helper(Helper::IntInfToInt64, &[value], Dest::Here);
                self.convert(whole, int64, to, checked)
            }
        }
    }

    fn convert_fixed(&mut self, value: Value, from: Fixed, to: Fixed, checked: bool) -> Value {
        let resized = self.resize(value, to.container(), from.signed);
        if to.holds(from) {
            return resized;
        }
        if checked {
            // One unsigned comparison tests the range that both types hold, once it starts at 0.
            let top = |ty: Fixed| (1_i128 << (ty.bits - u8::from(ty.signed))) - 1;
            let offset = if from.signed && to.signed { 1_i128 << (to.bits - 1) } else { 0 };
            let shifted =
                if offset == 0 { value } else { self.binary_with(BinaryOp::Add, value, offset) };
            let fits = self.compare_with(CompareOp::ULe, shifted, top(from).min(top(to)) + offset);
            let overflow = self.raiser(typed::Con::OVERFLOW);
            self.leave_if(fits, false, overflow);
            return resized;
        }
        self.normalise(resized, to)
    }

    fn fixed_to_real(&mut self, value: Value, from: Fixed, to: Type) -> Value {
        let wide = self.resize(value, Type::I64, from.signed);
        let direct = self.prim(to, Prim::Unary(UnaryOp::IntToFloat), &[wide]);
        if from != Fixed::WORD64 {
            return direct;
        }
        // Halving keeps the lowest bit, so that the result is rounded only once.
        let half = self.binary_with(BinaryOp::LShr, wide, 1);
        let lowest = self.binary_with(BinaryOp::And, wide, 1);
        let half = self.binary(BinaryOp::Or, half, lowest);
        let half = self.prim(to, Prim::Unary(UnaryOp::IntToFloat), &[half]);
        let doubled = self.binary(BinaryOp::FAdd, half, half);
        let is_large = self.compare_with(CompareOp::SLt, wide, 0);
        self.choose(is_large, doubled, direct)
    }
}

fn real_type(bits: u8) -> Type {
    if bits == 32 { Type::F32 } else { Type::F64 }
}
