//! Calls to C, and C's memory.

use super::Translator;
use super::calls::Operator;
use super::types::MlType;
use crate::typed::{Foreign, Intrinsic, TyConDef};
use weft_cps::ir::{CompareOp, Import, ImportId, ImportMode, Prim, Type, Value, Values};

impl<'a> Translator<'a> {
    /// The value of `_address` or `_symbol`.
    pub fn foreign_value(&mut self, foreign: &'a Foreign, ty: MlType) -> Value {
        let (get, set) = match foreign {
            Foreign::Address(symbol) => return self.address(symbol),
            Foreign::Symbol(Some(name)) => (Operator::GetSymbol(name), Operator::SetSymbol(name)),
            Foreign::Symbol(None) => {
                (Operator::Intrinsic(Intrinsic::Peek), Operator::Intrinsic(Intrinsic::Poke))
            }
            Foreign::Import { .. } => unreachable!("an import is an operator"),
        };
        let types = self.types.parts(ty).clone();
        let pair = [self.operator_value(get, types[0]), self.operator_value(set, types[1])];
        self.tuple(&pair)
    }

    /// Calls `symbol` or `pointer`, a function of type `ty`, with the fields of its argument.
    pub fn import(
        &mut self,
        symbol: Option<&str>,
        mode: ImportMode,
        pointer: Option<Value>,
        ty: MlType,
        args: &[Value],
    ) -> Value {
        let (param, result) = self.types.arrow(ty);
        let is_signed = |ty| matches!(self.types.def(ty), Some(TyConDef::Int(_)));
        let params = self.spread_types(param).into_iter().map(is_signed);
        let signed = pointer.map(|_| false).into_iter().chain(params).collect();
        let mode = self.import_mode(mode, result);
        let id = self.import_id(Import { symbol: symbol.map(str::to_owned), mode, signed });
        let args: Values = pointer.into_iter().chain(args.iter().copied()).collect();
        if result == MlType::UNIT {
            return self.perform(Prim::Import(id), &args);
        }
        let result = self.lower(result);
        self.prim(result, Prim::Import(id), &args)
    }

    pub fn address(&mut self, symbol: &str) -> Value {
        let symbol = Some(symbol.to_owned());
        let id = self.import_id(Import { symbol, mode: ImportMode::Pure, signed: Vec::new() });
        self.prim(Type::I64, Prim::Address(id), &[])
    }

    pub fn peek(&mut self, address: Value, ty: MlType) -> Value {
        let ty = self.lower(ty);
        if ty != Type::BOOL {
            return self.prim(ty, Prim::Peek, &[address]);
        }
        let (bits, zero) = (self.prim(Type::I32, Prim::Peek, &[address]), self.int(Type::I32, 0));
        self.compare(CompareOp::Ne, bits, zero)
    }

    pub fn poke(&mut self, address: Value, mut value: Value) -> Value {
        if self.type_of(value) == Type::BOOL {
            let (one, zero) = (self.int(Type::I32, 1), self.int(Type::I32, 0));
            value = self.choose(value, one, zero);
        }
        self.perform(Prim::Poke, &[address, value])
    }

    pub fn import_id(&mut self, import: Import) -> ImportId {
        *self
            .imports
            .entry(import)
            .or_insert_with_key(|import| self.out.imports.push(import.clone()))
    }
}
