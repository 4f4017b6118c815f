//! What the scalar primitives compute, for the constant folder and the interpreter alike.

use crate::ir::{BinaryOp, CompareOp, Prim, TypeKind, UnaryOp};
use std::ops::{Add, Div, Mul, Sub};

/// Applies a `Unary`, `Binary`, `Compare` or `Overflows` to zero-extended bits; a `bool` is 0 or 1.
/// Gives `None` for any other primitive, and when the result is undefined or unspecified.
pub fn scalar(prim: Prim, arg_ty: &TypeKind, result_ty: &TypeKind, args: &[u64]) -> Option<u64> {
    use TypeKind::{Int, Real};
    let bits = match (prim, arg_ty, args) {
        (Prim::Unary(op), &Int(width), &[a]) => int_unary(op, width, result_ty, a)?,
        (Prim::Unary(op), &Real(width), &[a]) => real_unary(op, width, result_ty, a)?,
        (Prim::Binary(op), &Int(width), &[a, b]) => int_binary(op, width, a, b)?,
        (Prim::Binary(op), Real(32), &[a, b]) => {
            real_binary(op, f32::from_bits(a as u32), f32::from_bits(b as u32))?.to_bits().into()
        }
        (Prim::Binary(op), Real(_), &[a, b]) => {
            real_binary(op, f64::from_bits(a), f64::from_bits(b))?.to_bits()
        }
        (Prim::Compare(op), &Int(width), &[a, b]) => int_compare(op, width, a, b)?.into(),
        (Prim::Compare(op), &Real(width), &[a, b]) => {
            real_compare(op, real_value(a, width), real_value(b, width))?.into()
        }
        (Prim::Overflows(op), &Int(width), &[a, b]) => overflows(op, width, a, b)?.into(),
        _ => return None,
    };
    Some(match *result_ty {
        Int(width) => truncate(bits, width),
        _ => bits,
    })
}

/// The low `width` bits.
pub fn truncate(bits: u64, width: u8) -> u64 {
    bits & (u64::MAX >> (64 - width))
}

/// The low `width` bits, read as a signed number.
pub fn sign_extend(bits: u64, width: u8) -> i64 {
    (bits << (64 - width)) as i64 >> (64 - width)
}

/// The number that the bits of a real of this width stand for.
pub fn real_value(bits: u64, width: u8) -> f64 {
    if width == 32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
}

/// The bits of the nearest real of this width.
pub fn real_bits(value: f64, width: u8) -> u64 {
    if width == 32 { (value as f32).to_bits().into() } else { value.to_bits() }
}

fn fits(value: i128, width: u8) -> bool {
    value == sign_extend(value as u64, width).into()
}

fn int_unary(op: UnaryOp, width: u8, result_ty: &TypeKind, a: u64) -> Option<u64> {
    Some(match (op, result_ty) {
        (UnaryOp::SignExtend, _) => sign_extend(a, width) as u64,
        (UnaryOp::ZeroExtend | UnaryOp::Truncate | UnaryOp::Bitcast, _) => a,
        // Going through `f64` would round twice.
        (UnaryOp::IntToFloat, TypeKind::Real(32)) => {
            (sign_extend(a, width) as f32).to_bits().into()
        }
        (UnaryOp::IntToFloat, _) => (sign_extend(a, width) as f64).to_bits(),
        (UnaryOp::LeadingZeros, _) => (a.leading_zeros() - u32::from(64 - width)).into(),
        (UnaryOp::TrailingZeros, _) => a.trailing_zeros().min(width.into()).into(),
        (UnaryOp::PopCount, _) => a.count_ones().into(),
        _ => return None,
    })
}

fn real_unary(op: UnaryOp, width: u8, result_ty: &TypeKind, a: u64) -> Option<u64> {
    let sign = 1 << (width - 1);
    let x = real_value(a, width);
    Some(match (op, result_ty) {
        (UnaryOp::Bitcast, _) => a,
        (UnaryOp::FNeg, _) => a ^ sign,
        (UnaryOp::FAbs, _) => a & !sign,
        (UnaryOp::FloatToInt, &TypeKind::Int(to)) if !x.is_nan() && fits(x as i128, to) => {
            x as i64 as u64
        }
        (UnaryOp::FloatResize, &TypeKind::Real(to)) => real_bits(x, to),
        // `f64` has over twice the precision of `f32`, so rounding a root twice does no harm.
        (UnaryOp::FSqrt, _) => real_bits(x.sqrt(), width),
        (UnaryOp::FFloor, _) => real_bits(x.floor(), width),
        (UnaryOp::FCeil, _) => real_bits(x.ceil(), width),
        (UnaryOp::FTrunc, _) => real_bits(x.trunc(), width),
        (UnaryOp::FNearest, _) => real_bits(x.round_ties_even(), width),
        _ => return None,
    })
}

fn int_binary(op: BinaryOp, width: u8, a: u64, b: u64) -> Option<u64> {
    let (x, y) = (sign_extend(a, width), sign_extend(b, width));
    let divides = || y != 0 && fits(i128::from(x) / i128::from(y), width);
    let shifts = b < width.into();
    Some(match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Sub => a.wrapping_sub(b),
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::SDiv if divides() => (x / y) as u64,
        BinaryOp::SRem if divides() => (x % y) as u64,
        BinaryOp::UDiv => a.checked_div(b)?,
        BinaryOp::URem => a.checked_rem(b)?,
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::Shl if shifts => a << b,
        BinaryOp::LShr if shifts => a >> b,
        BinaryOp::AShr if shifts => (x >> b) as u64,
        _ => return None,
    })
}

fn real_binary<R>(op: BinaryOp, x: R, y: R) -> Option<R>
where
    R: Add<Output = R> + Sub<Output = R> + Mul<Output = R> + Div<Output = R>,
{
    Some(match op {
        BinaryOp::FAdd => x + y,
        BinaryOp::FSub => x - y,
        BinaryOp::FMul => x * y,
        BinaryOp::FDiv => x / y,
        _ => return None,
    })
}

fn int_compare(op: CompareOp, width: u8, a: u64, b: u64) -> Option<bool> {
    Some(match op {
        CompareOp::Eq => a == b,
        CompareOp::Ne => a != b,
        CompareOp::SLt => sign_extend(a, width) < sign_extend(b, width),
        CompareOp::SLe => sign_extend(a, width) <= sign_extend(b, width),
        CompareOp::ULt => a < b,
        CompareOp::ULe => a <= b,
        _ => return None,
    })
}

fn real_compare(op: CompareOp, x: f64, y: f64) -> Option<bool> {
    Some(match op {
        CompareOp::FEq => x == y,
        CompareOp::FLt => x < y,
        CompareOp::FLe => x <= y,
        _ => return None,
    })
}

fn overflows(op: BinaryOp, width: u8, a: u64, b: u64) -> Option<bool> {
    let [x, y] = [a, b].map(|bits| i128::from(sign_extend(bits, width)));
    let exact = match op {
        BinaryOp::Add => x + y,
        BinaryOp::Sub => x - y,
        BinaryOp::Mul => x * y,
        _ => return None,
    };
    Some(!fits(exact, width))
}

#[cfg(test)]
mod tests {
    use super::*;
    use TypeKind::{Int, Real};

    #[test]
    fn byte_arithmetic_agrees_with_rust_on_every_pair() {
        for (x, y) in (i8::MIN..=i8::MAX).flat_map(|x| (i8::MIN..=i8::MAX).map(move |y| (x, y))) {
            let bits = |n: i8| u64::from(n as u8);
            let run = |prim| scalar(prim, &Int(8), &Int(8), &[bits(x), bits(y)]);
            assert_eq!(run(Prim::Binary(BinaryOp::Mul)), Some(bits(x.wrapping_mul(y))));
            assert_eq!(run(Prim::Binary(BinaryOp::SDiv)), x.checked_div(y).map(bits));
            assert_eq!(run(Prim::Binary(BinaryOp::SRem)), x.checked_rem(y).map(bits));
            assert_eq!(run(Prim::Binary(BinaryOp::AShr)), x.checked_shr(y as u32).map(bits));
            assert_eq!(run(Prim::Compare(CompareOp::SLt)), Some((x < y).into()));
            assert_eq!(run(Prim::Overflows(BinaryOp::Sub)), Some(x.overflowing_sub(y).1.into()));
        }
    }

    #[test]
    fn conversions_round_once_and_refuse_what_does_not_fit() {
        let run = |op, from, to, bits| scalar(Prim::Unary(op), &from, &to, &[bits]);
        let to_int = |x: f64| run(UnaryOp::FloatToInt, Real(64), Int(8), x.to_bits());
        assert_eq!([-128.9, 128.0, f64::NAN].map(to_int), [Some(0x80), None, None]);
        let above_a_tie = (1 << 60) + (1 << 36) + 1;
        assert_eq!(run(UnaryOp::IntToFloat, Int(64), Real(32), above_a_tie), Some(0x5d80_0001));
        assert_eq!(run(UnaryOp::LeadingZeros, Int(16), Int(16), 0), Some(16));
        assert_eq!(run(UnaryOp::TrailingZeros, Int(16), Int(16), 0), Some(16));
    }
}
