//! The fixed words of the text form, shared by the printer and the parser.

use crate::ir::{BinaryOp as B, CompareOp as C, UnaryOp as U, *};

/// Each starts a declaration.
pub(super) const KEYWORDS: &[&str] = &["file", "type", "data", "global", "const", "fun", "set"];

pub(super) const TYPES: &[(&str, Type)] = &[
    ("bool", Type::BOOL),
    ("unit", Type::UNIT),
    ("i8", Type::I8),
    ("i16", Type::I16),
    ("i32", Type::I32),
    ("i64", Type::I64),
    ("f32", Type::F32),
    ("f64", Type::F64),
    ("intinf", Type::INT_INF),
    ("string", Type::STRING),
    ("opaque", Type::OPAQUE),
];

pub(super) const TYPE_FORMERS: &[&str] = &["fn", "ref", "array", "vector", "cont"];

pub(super) const MODES: &[(&str, ImportMode)] = &[
    ("pure", ImportMode::Pure),
    ("collects", ImportMode::Collects),
    ("blocking", ImportMode::Blocking),
];

pub(super) const CALLEES: &[(&str, Callee)] =
    &[("apply", Callee::Closure), ("capture", Callee::Capture), ("resume", Callee::Resume)];

/// Every primitive but those that name an import or a place. Those that name a field appear with field 0.
pub(super) const PRIMS: &[(&str, Prim)] = &[
    ("add", Prim::Binary(B::Add)),
    ("sub", Prim::Binary(B::Sub)),
    ("mul", Prim::Binary(B::Mul)),
    ("sdiv", Prim::Binary(B::SDiv)),
    ("srem", Prim::Binary(B::SRem)),
    ("udiv", Prim::Binary(B::UDiv)),
    ("urem", Prim::Binary(B::URem)),
    ("and", Prim::Binary(B::And)),
    ("or", Prim::Binary(B::Or)),
    ("xor", Prim::Binary(B::Xor)),
    ("shl", Prim::Binary(B::Shl)),
    ("lshr", Prim::Binary(B::LShr)),
    ("ashr", Prim::Binary(B::AShr)),
    ("fadd", Prim::Binary(B::FAdd)),
    ("fsub", Prim::Binary(B::FSub)),
    ("fmul", Prim::Binary(B::FMul)),
    ("fdiv", Prim::Binary(B::FDiv)),
    ("eq", Prim::Compare(C::Eq)),
    ("ne", Prim::Compare(C::Ne)),
    ("slt", Prim::Compare(C::SLt)),
    ("sle", Prim::Compare(C::SLe)),
    ("ult", Prim::Compare(C::ULt)),
    ("ule", Prim::Compare(C::ULe)),
    ("feq", Prim::Compare(C::FEq)),
    ("flt", Prim::Compare(C::FLt)),
    ("fle", Prim::Compare(C::FLe)),
    ("add_overflows", Prim::Overflows(B::Add)),
    ("sub_overflows", Prim::Overflows(B::Sub)),
    ("mul_overflows", Prim::Overflows(B::Mul)),
    ("sign_extend", Prim::Unary(U::SignExtend)),
    ("zero_extend", Prim::Unary(U::ZeroExtend)),
    ("truncate", Prim::Unary(U::Truncate)),
    ("bitcast", Prim::Unary(U::Bitcast)),
    ("int_to_float", Prim::Unary(U::IntToFloat)),
    ("float_to_int", Prim::Unary(U::FloatToInt)),
    ("float_resize", Prim::Unary(U::FloatResize)),
    ("leading_zeros", Prim::Unary(U::LeadingZeros)),
    ("trailing_zeros", Prim::Unary(U::TrailingZeros)),
    ("pop_count", Prim::Unary(U::PopCount)),
    ("fneg", Prim::Unary(U::FNeg)),
    ("fabs", Prim::Unary(U::FAbs)),
    ("fsqrt", Prim::Unary(U::FSqrt)),
    ("ffloor", Prim::Unary(U::FFloor)),
    ("fceil", Prim::Unary(U::FCeil)),
    ("ftrunc", Prim::Unary(U::FTrunc)),
    ("fnearest", Prim::Unary(U::FNearest)),
    ("choose", Prim::Choose),
    ("identical", Prim::Identical),
    ("aliased", Prim::Aliased),
    ("con_index", Prim::ConIndex),
    ("is_small", Prim::IsSmall),
    ("from_small", Prim::FromSmall),
    ("to_small", Prim::ToSmall),
    ("ref_new", Prim::RefNew),
    ("ref_get", Prim::RefGet(0)),
    ("ref_set", Prim::RefSet(0)),
    ("ref_compare_swap", Prim::RefCompareSwap),
    ("ref_fetch_add", Prim::RefFetchAdd),
    ("seq_new", Prim::SeqNew),
    ("scratch", Prim::Scratch),
    ("seq_length", Prim::SeqLength),
    ("seq_get", Prim::SeqGet(0)),
    ("seq_set", Prim::SeqSet(0)),
    ("seq_compare_swap", Prim::SeqCompareSwap),
    ("seq_fetch_add", Prim::SeqFetchAdd),
    ("seq_copy", Prim::SeqCopy),
    ("seq_freeze", Prim::SeqFreeze),
    ("bytes_get", Prim::BytesGet),
    ("bytes_set", Prim::BytesSet),
    ("peek", Prim::Peek),
    ("poke", Prim::Poke),
    ("touch", Prim::Touch),
    ("caught", Prim::Caught),
    ("backtrace", Prim::Backtrace),
    ("unpolled", Prim::Unpolled),
    ("cold", Prim::Cold),
    ("cast", Prim::Cast),
];

/// The field that a primitive names, if it names one.
pub(super) fn field_of(prim: &mut Prim) -> Option<&mut u16> {
    match prim {
        Prim::RefGet(field) | Prim::RefSet(field) | Prim::SeqGet(field) | Prim::SeqSet(field) => {
            Some(field)
        }
        _ => None,
    }
}

pub(super) fn meaning<T: Copy>(table: &[(&str, T)], word: &str) -> Option<T> {
    table.iter().find(|entry| entry.0 == word).map(|entry| entry.1)
}

pub(super) fn word<T: PartialEq>(table: &[(&'static str, T)], meaning: T) -> Option<&'static str> {
    table.iter().find(|entry| entry.1 == meaning).map(|entry| entry.0)
}
