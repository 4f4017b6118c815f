//! Polymorphic equality: in place for scalars, and one generated function for each other type.

use super::Translator;
use super::data::Generated;
use super::emit::Dest;
use super::types::MlType;
use crate::typed::{Helper, TyConDef};
use weft_cps::ir::*;

const RETURN: Dest = Dest::Jump(Cont::RETURN);

impl Translator<'_> {
    pub fn equal(&mut self, ty: MlType, a: Value, b: Value, dest: Dest) -> Value {
        use TyConDef::*;
        let is_nullary = |&con| !self.program.takes_argument(con);
        let same = match self.types.def(ty) {
            _ if ty == MlType::UNIT => Value::TRUE,
            Some(Int(_) | Word(_) | Char(_)) => self.compare(CompareOp::Eq, a, b),
            Some(Real(_)) => self.compare(CompareOp::FEq, a, b),
            Some(IntInf) => return self.call_helper(Helper::IntInfEqual, &[a, b], dest),
            Some(Vector) if let Some(helper) = self.text_equality(self.types.parts(ty)[0]) => {
                return self.call_helper(helper, &[a, b], dest);
            }
            // Only `MLton.equal` reaches types that do not admit equality.
            Some(Bool | Ref | Array | Exn | Cont | Opaque) => {
                self.prim(Type::BOOL, Prim::Identical, &[a, b])
            }
            None if matches!(self.out.types[self.type_of(a)], TypeKind::Func { .. }) => {
                self.prim(Type::BOOL, Prim::Identical, &[a, b])
            }
            Some(Data { cons, .. }) if cons.iter().all(is_nullary) => {
                self.prim(Type::BOOL, Prim::Identical, &[a, b])
            }
            _ if let Some(con) = self.nullary_constant(b) => return self.has_con(a, con, dest),
            _ if let Some(con) = self.nullary_constant(a) => return self.has_con(b, con, dest),
            _ => return self.call_generated(Generated::Equal(ty), &[a, b], dest),
        };
        self.deliver(same, dest)
    }

    /// For vectors that are laid out as strings are.
    fn text_equality(&self, element: MlType) -> Option<Helper> {
        match self.types.def(element)? {
            TyConDef::Char(8) | TyConDef::Word(8) => Some(Helper::StringEqual),
            TyConDef::Char(_) => Some(Helper::WideStringEqual),
            _ => None,
        }
    }

    fn nullary_constant(&self, value: Value) -> Option<Con> {
        match self.constant(value)? {
            ConstKind::Construct(con, fields) if fields.is_empty() => Some(*con),
            _ => None,
        }
    }

    fn has_con(&mut self, value: Value, con: Con, dest: Dest) -> Value {
        self.joined(dest, Type::BOOL, |this, dest| {
            let (yes, no) = (this.outcome(true, dest), this.outcome(false, dest));
            this.switch(value, vec![(Case::Con(con), yes)], Some(no));
        })
    }

    pub fn equality_body(&mut self, ty: MlType, a: Value, b: Value) {
        if self.may_be_large(ty, a) {
            let (shared, same) =
                (self.prim(Type::BOOL, Prim::Aliased, &[a, b]), self.outcome(true, RETURN));
            self.leave_if(shared, true, same);
        }
        let differ = self.outcome(false, RETURN);
        match self.types.def(ty) {
            None if self.types.is_record(ty) => self.equal_fields(ty, ty, a, b, differ),
            Some(TyConDef::Vector) => self.equal_vectors(self.types.parts(ty)[0], a, b, differ),
            Some(TyConDef::List | TyConDef::Data { .. }) => self.equal_data(ty, a, b, differ),
            // An argument of a constructor that is matched but never built.
            _ => self.jump(differ, &[]),
        }
    }

    /// Whether `ty` is a vector or holds itself, so that finding two values to be one may save much.
    fn may_be_large(&self, ty: MlType, value: Value) -> bool {
        let cons = self.out.types.cons_of(self.type_of(value)).iter();
        let holds_it =
            |&arg| arg == ty || self.types.is_record(arg) && self.types.parts(arg).contains(&ty);
        matches!(self.types.def(ty), Some(TyConDef::Vector))
            || cons.filter_map(|con| self.data.arguments.get(con)).any(holds_it)
    }

    fn equal_data(&mut self, ty: MlType, a: Value, b: Value, differ: Cont) {
        let (mut cases, mut has_nullary) = (Vec::new(), false);
        for con in self.out.types.cons_of(self.type_of(a)).to_vec() {
            let Some(&arg) = self.data.arguments.get(&con) else {
                has_nullary = true;
                continue;
            };
            let both = self.aside(|this| {
                let (a, b) = (this.field(con, a), this.field(con, b));
                if this.types.is_record(arg) {
                    this.equal_fields(arg, ty, a, b, differ);
                } else {
                    this.equal(arg, a, b, RETURN);
                }
            });
            let first =
                self.aside(|this| this.switch(b, vec![(Case::Con(con), both)], Some(differ)));
            cases.push((Case::Con(con), first));
        }
        let default = (has_nullary || cases.is_empty()).then(|| {
            self.aside(|this| {
                let [a, b] = [a, b].map(|value| this.prim(Type::I64, Prim::ConIndex, &[value]));
                let same = this.compare(CompareOp::Eq, a, b);
                this.deliver(same, RETURN);
            })
        });
        self.switch(a, cases, default);
    }

    /// The last field of type `whole` goes last, for a tail call, so that a list takes a loop.
    pub fn fields_ending_in(&self, record: MlType, whole: MlType) -> Vec<(MlType, u32)> {
        let mut fields: Vec<_> = self.types.parts(record).iter().copied().zip(0..).collect();
        if let Some(recursive) = fields.iter().rposition(|field| field.0 == whole) {
            fields[recursive..].rotate_left(1);
        }
        fields
    }

    fn equal_fields(&mut self, record: MlType, whole: MlType, a: Value, b: Value, differ: Cont) {
        let fields = self.fields_ending_in(record, whole);
        let Some((&last, others)) = fields.split_last() else {
            return self.jump(Cont::RETURN, &[Value::TRUE]);
        };
        let equal = |this: &mut Self, (ty, index), dest| {
            let (a, b) = (this.select(a, index), this.select(b, index));
            this.equal(ty, a, b, dest);
        };
        for &field in others {
            let next = self.new_cont(&[]);
            equal(self, field, Dest::Branch(next, differ));
            self.frame.at = next;
        }
        equal(self, last, RETURN);
    }

    fn equal_vectors(&mut self, element: MlType, a: Value, b: Value, differ: Cont) {
        let [length, other] = [a, b].map(|seq| self.prim(Type::I64, Prim::SeqLength, &[seq]));
        let same_length = self.compare(CompareOp::Eq, length, other);
        self.leave_if(same_length, false, differ);
        let (head, zero, one) = (self.new_cont(&[Type::I64]), self.int64(0), self.int64(1));
        self.jump(head, &[zero]);
        let (index, same) = (self.enter(head), self.outcome(true, RETURN));
        let more = self.compare(CompareOp::SLt, index, length);
        self.leave_if(more, false, same);
        let (ty, next) = (self.lower(element), self.new_cont(&[]));
        let [a, b] = [a, b].map(|seq| self.prim(ty, Prim::SeqGet(0), &[seq, index]));
        self.equal(element, a, b, Dest::Branch(next, differ));
        self.frame.at = next;
        let index = self.binary(BinaryOp::Add, index, one);
        self.jump(head, &[index]);
    }
}
