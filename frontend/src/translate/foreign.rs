//! Calls to C, and C's memory.

use super::Translator;
use super::calls::Operator;
use super::emit::Dest;
use super::types::MlType;
use crate::typed::{Foreign, Helper, Intrinsic, TyConDef};
use weft_abi::{SEQUENCE_DATA, WORD};
use weft_cps::ir::*;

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
        let mut args: Values = pointer.into_iter().chain(args.iter().copied()).collect();
        // The Basis tells the scheduler of its own calls.
        let is_announced = mode == ImportMode::Blocking
            && !symbol.is_some_and(|name| name.starts_with("weft_sys_"));
        is_announced.then(|| self.call_helper(Helper::BeforeBlocking, &[], Dest::Here));
        let mut pinned = Values::new();
        for arg in args.iter_mut().filter(|_| mode == ImportMode::Blocking) {
            if let Some(contents) = self.pin(*arg) {
                pinned.push(contents);
                *arg = contents;
            }
        }
        let result = self.lower(result);
        let result = match self.contents_offset(result).filter(|_| mode == ImportMode::Blocking) {
            None => self.call_import(id, result, &args),
            Some(offset) => {
                let args = [self.call_import(id, Type::I64, &args), offset];
                self.call_runtime("weft_pinned_object", ImportMode::Plain, result, &args)
            }
        };
        for contents in pinned {
            self.call_runtime("weft_unpin", ImportMode::Plain, Type::UNIT, &[contents]);
        }
        is_announced.then(|| self.call_helper(Helper::AfterBlocking, &[], Dest::Here));
        result
    }

    fn call_import(&mut self, id: ImportId, result: Type, args: &[Value]) -> Value {
        match result {
            Type::UNIT => self.perform(Prim::Import(id), args),
            _ => self.prim(result, Prim::Import(id), args),
        }
    }

    fn call_runtime(
        &mut self,
        name: &str,
        mode: ImportMode,
        result: Type,
        args: &[Value],
    ) -> Value {
        let (symbol, signed) = (Some(name.to_owned()), vec![false; args.len()]);
        let id = self.import_id(Import { symbol, mode, signed });
        self.call_import(id, result, args)
    }

    /// Where the contents start, in an object that C may be given.
    fn contents_offset(&mut self, ty: Type) -> Option<Value> {
        match self.out.types[ty] {
            TypeKind::Seq { .. } => Some(self.int64(SEQUENCE_DATA)),
            TypeKind::Ref(_) => Some(self.int64(WORD)),
            _ => None,
        }
    }

    /// If `value` is an object, keeps it from moving and gives the address of its contents.
    fn pin(&mut self, value: Value) -> Option<Value> {
        let offset = self.contents_offset(self.type_of(value))?;
        Some(self.call_runtime("weft_pin", ImportMode::Collects, Type::I64, &[value, offset]))
    }

    /// The argument, of type `ty`, of a call from C that has put a word at `values` for each field.
    pub fn peek_arguments(&mut self, values: Value, ty: MlType) -> Value {
        let mut fields = Values::new();
        for (index, field) in self.spread_types(ty).into_iter().enumerate() {
            let (distance, lowered) = (self.int64(index * WORD), self.lower(field));
            let place = self.prim(Type::I64, Prim::Binary(BinaryOp::Add), &[values, distance]);
            fields.push(match self.contents_offset(lowered) {
                None => self.peek(place, field),
                Some(offset) => {
                    let args = [self.prim(Type::I64, Prim::Peek, &[place]), offset];
                    self.call_runtime("weft_pinned_object", ImportMode::Plain, lowered, &args)
                }
            });
        }
        match fields[..] {
            [] => Value::UNIT,
            [only] if !self.types.is_record(ty) => only,
            _ => self.tuple(&fields),
        }
    }

    pub fn poke_result(&mut self, values: Value, result: Value) -> Value {
        if self.type_of(result) == Type::UNIT {
            return result;
        }
        let result = self.pin(result).unwrap_or(result);
        self.poke(values, result)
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
