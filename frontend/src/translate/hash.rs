//! Structural hashing: in place for scalars, and one generated function for each other type.
//!
//! Values that are compared by identity add nothing, since objects move.

use super::Translator;
use super::data::Generated;
use super::emit::Dest;
use super::types::MlType;
use crate::typed::{Helper, TyConDef};
use weft_cps::ir::*;

const RETURN: Dest = Dest::Jump(Cont::RETURN);

impl Translator<'_> {
    /// Mixes `value` into `state`, which is an `I64`.
    pub fn hash(&mut self, ty: MlType, value: Value, state: Value, dest: Dest) -> Value {
        use TyConDef::*;
        let bits = match self.types.def(ty) {
            Some(Int(_) | Word(_) | Char(_)) => value,
            Some(&Real(width)) => {
                // The two zeros are equal.
                let ty = self.type_of(value);
                let magnitude = self.prim(ty, Prim::Unary(UnaryOp::FAbs), &[value]);
                let word = if width == 32 { Type::I32 } else { Type::I64 };
                self.prim(word, Prim::Unary(UnaryOp::Bitcast), &[magnitude])
            }
            Some(IntInf) => self.call_helper(Helper::IntInfToWord64, &[value], Dest::Here),
            Some(Bool) => {
                let (one, zero) = (self.int64(1), self.int64(0));
                self.choose(value, one, zero)
            }
            Some(Vector | List | Data { .. }) => {
                return self.call_generated(Generated::Hash(ty), &[value, state], dest);
            }
            None if ty != MlType::UNIT && self.types.is_record(ty) => {
                return self.call_generated(Generated::Hash(ty), &[value, state], dest);
            }
            _ => return self.deliver(state, dest),
        };
        let state = self.mix(state, bits);
        self.deliver(state, dest)
    }

    fn mix(&mut self, state: Value, bits: Value) -> Value {
        let bits = self.resize(bits, Type::I64, false);
        let (odd, half) = (self.int64(0x2545_f491_4f6c_dd1d), self.int64(32));
        let sum = self.binary(BinaryOp::Add, state, bits);
        let product = self.binary(BinaryOp::Mul, sum, odd);
        let high = self.binary(BinaryOp::LShr, product, half);
        self.binary(BinaryOp::Xor, product, high)
    }

    pub fn hash_body(&mut self, ty: MlType, value: Value, state: Value) {
        match self.types.def(ty) {
            None => self.hash_fields(ty, ty, value, state),
            Some(TyConDef::Vector) => self.hash_vector(self.types.parts(ty)[0], value, state),
            _ => self.hash_data(ty, value, state),
        }
    }

    fn hash_data(&mut self, ty: MlType, value: Value, state: Value) {
        let cons = self.out.types.cons_of(self.type_of(value)).to_vec();
        if cons.is_empty() {
            return self.jump(Cont::RETURN, &[state]);
        }
        let case = |(con, number)| {
            let body = self.aside(|this| {
                let number = this.int64(number);
                let state = this.mix(state, number);
                let Some(&arg) = this.data.arguments.get(&con) else {
                    return this.jump(Cont::RETURN, &[state]);
                };
                let field = this.field(con, value);
                if this.types.is_record(arg) {
                    this.hash_fields(arg, ty, field, state);
                } else {
                    this.hash(arg, field, state, RETURN);
                }
            });
            (Case::Con(con), body)
        };
        let cases = cons.into_iter().zip(1..).map(case).collect();
        self.switch(value, cases, None);
    }

    fn hash_fields(&mut self, record: MlType, whole: MlType, value: Value, mut state: Value) {
        let fields = self.fields_ending_in(record, whole);
        if fields.is_empty() {
            return self.jump(Cont::RETURN, &[state]);
        }
        for (position, &(ty, index)) in fields.iter().enumerate() {
            let dest = if position + 1 == fields.len() { RETURN } else { Dest::Here };
            let field = self.select(value, index);
            state = self.hash(ty, field, state, dest);
        }
    }

    fn hash_vector(&mut self, element: MlType, vector: Value, state: Value) {
        let length = self.prim(Type::I64, Prim::SeqLength, &[vector]);
        let (head, state) = (self.new_cont(&[Type::I64; 2]), self.mix(state, length));
        let (zero, one) = (self.int64(0), self.int64(1));
        self.jump(head, &[zero, state]);
        let (index, state) = (self.enter(head), self.func().conts[head].params[1].into());
        let done = self.aside(|this| this.jump(Cont::RETURN, &[state]));
        let more = self.compare(CompareOp::SLt, index, length);
        self.leave_if(more, false, done);
        let ty = self.lower(element);
        let value = self.prim(ty, Prim::SeqGet(0), &[vector, index]);
        let state = self.hash(element, value, state, Dest::Here);
        let index = self.binary(BinaryOp::Add, index, one);
        self.jump(head, &[index, state]);
    }
}
