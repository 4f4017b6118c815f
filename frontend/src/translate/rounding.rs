//! Real arithmetic in a program that changes the rounding mode.
//!
//! The optimiser and both back ends fold, share and move real operations as if the mode were always
//! to-nearest. In such a program each operation that rounds is therefore a call to the runtime.

use super::Translator;
use super::types::MlType;
use crate::typed::TyConDef;
use weft_cps::ir::{BinaryOp, Import, ImportMode, Prim, Type, UnaryOp};

/// What `IEEEReal.setRoundingMode` imports.
pub const SET_MODE: &str = "weft_real_set_rounding";

impl Translator<'_> {
    /// The call to make in place of `prim`, whose result has type `ty`.
    pub fn in_current_mode(&mut self, prim: Prim, ty: Type) -> Option<Prim> {
        if !self.analysis.sets_rounding {
            return None;
        }
        let (name, arity) = match prim {
            Prim::Binary(BinaryOp::FAdd) => ("add", 2),
            Prim::Binary(BinaryOp::FSub) => ("sub", 2),
            Prim::Binary(BinaryOp::FMul) => ("mul", 2),
            Prim::Binary(BinaryOp::FDiv) => ("div", 2),
            Prim::Unary(UnaryOp::FSqrt) => ("sqrt", 1),
            Prim::Unary(UnaryOp::IntToFloat) => ("from_int", 1),
            Prim::Unary(UnaryOp::FloatResize) if ty == Type::F32 => ("from_double", 1),
            _ => return None,
        };
        let symbol = Some(format!("weft_real{}_{name}", if ty == Type::F32 { 32 } else { 64 }));
        let import = Import { symbol, mode: ImportMode::Plain, signed: vec![false; arity] };
        Some(Prim::Import(self.import_id(import)))
    }

    /// A C function that gives a real depends on the rounding mode as well as its arguments.
    pub fn import_mode(&self, declared: ImportMode, result: MlType) -> ImportMode {
        match (declared, self.types.def(result)) {
            (ImportMode::Pure, Some(TyConDef::Real(_))) if self.analysis.sets_rounding => {
                ImportMode::Plain
            }
            _ => declared,
        }
    }
}
