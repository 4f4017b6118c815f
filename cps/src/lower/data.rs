//! Building, taking apart and switching on the values of datatypes.

use super::body::Body;
use super::builder::at;
use super::layout::{ConRep, DataRep, PAYLOAD_SHIFT, Record};
use super::statics::word;
use crate::ir::*;
use weft_abi::{Header, POINTER_TAG_MASK, WORD};
use weft_flat::{self as flat, Alias, Block, Local, Operand, Ty};

/// Where a switch sends the constructors of one kind: immediates or objects.
struct Arms {
    cases: Vec<(u64, Cont)>,
    default: Option<Cont>,
}

impl Body<'_> {
    pub fn object(
        &mut self,
        header: Operand,
        record: &Record,
        fields: &[Operand],
        tag: i32,
    ) -> Operand {
        let live = self.live_unless_room(record.object_bytes());
        self.b.allocate(header, record, fields.iter().copied().map(Some), tag, &live)
    }

    pub fn construct(&mut self, con: Con, ty: Ty, fields: &[Operand]) -> Operand {
        match &self.shared.layouts.cons[con] {
            ConRep::Enum(index) => Operand::Const(ty, *index),
            ConRep::Immediate(code) => {
                let Some(&payload) = fields.first() else { return word(*code) };
                let payload = self.b.widen(payload);
                let shifted = self.b.binary(BinaryOp::Shl, payload, word(PAYLOAD_SHIFT));
                self.b.binary(BinaryOp::Or, shifted, word(*code))
            }
            ConRep::Transparent { pointer_tag } => self.b.offset(fields[0], *pointer_tag),
            ConRep::Boxed { pointer_tag, header_tag, record } => {
                self.object(word(record.header(*header_tag).0), record, fields, *pointer_tag)
            }
        }
    }

    pub fn field(&mut self, con: Con, index: u32, ty: Ty, value: Operand) -> Operand {
        match &self.shared.layouts.cons[con] {
            ConRep::Enum(_) => panic!("{con} has no field"),
            ConRep::Immediate(_) => {
                let payload = self.b.binary(BinaryOp::LShr, value, word(PAYLOAD_SHIFT));
                self.b.narrow(payload, ty)
            }
            ConRep::Transparent { pointer_tag } => self.b.offset(value, -pointer_tag),
            ConRep::Boxed { pointer_tag, record, .. } => {
                let offset = WORD as i32 + record.fields[index as usize].1 - pointer_tag;
                self.b.load(ty, at(value, offset), Alias::Immutable)
            }
        }
    }

    pub fn fill(&mut self, con: Con, index: u32, object: Operand, value: Operand) {
        let ConRep::Boxed { pointer_tag, record, .. } = &self.shared.layouts.cons[con] else {
            panic!("{con} has no object")
        };
        let (rep, offset) = record.fields[index as usize];
        self.b.store_mutable(
            at(object, WORD as i32 + offset - pointer_tag),
            value,
            rep.pointer,
            Alias::Immutable,
        );
    }

    /// How to tell the constructors of `ty` apart, unless its values are plain numbers.
    fn boxed_rep(&self, ty: Type) -> Option<DataRep> {
        let TypeKind::Data(data) = self.shared.program.types[ty] else { return None };
        self.shared.layouts.rep(ty).pointer.then(|| self.shared.layouts.datas[data])
    }

    fn is_immediate(&mut self, data: DataRep, value: Operand) -> Operand {
        if data.immediates == 1 && !data.has_payloads {
            return self.b.compare(CompareOp::Eq, value, word(1));
        }
        let low = self.b.binary(BinaryOp::And, value, word(1));
        self.b.compare(CompareOp::Ne, low, word(0))
    }

    /// Numbers the immediate constructors from 0.
    fn immediate_index(&mut self, value: Operand) -> Operand {
        let code = self.b.narrow(value, Ty::I32);
        self.b.binary(BinaryOp::LShr, code, Operand::Const(Ty::I32, 1))
    }

    fn object_tag(&mut self, data: DataRep, value: Operand) -> Operand {
        match data.tags_in_headers() {
            true => self.b.load(Ty::I16, at(value, Header::TAG_OFFSET as i32), Alias::Immutable),
            false => self.b.binary(BinaryOp::And, value, word(POINTER_TAG_MASK as u64)),
        }
    }

    /// A number that two values share exactly when they have the same constructor.
    pub fn con_index(&mut self, to: Local, ty: Type, value: Operand) {
        let Some(data) = self.boxed_rep(ty) else {
            let index = self.b.widen(value);
            return self.b.assign(to, index);
        };
        let done = self.b.new_block(false);
        if data.immediates > 0 {
            let is_immediate = self.is_immediate(data, value);
            let object = self.b.branch(is_immediate, false);
            let code = self.b.binary(BinaryOp::Shl, value, word(PAYLOAD_SHIFT));
            self.b.assign(to, code);
            self.b.exit(flat::Exit::Goto(done));
            self.b.block = object;
        }
        let tag = if data.objects > 1 { self.object_tag(data, value) } else { word(0) };
        let tag = self.b.widen(tag);
        self.b.assign(to, tag);
        self.b.fall_into(done);
    }

    pub fn lower_switch(&mut self, on: Value, cases: &[(Case, Cont)], default: Option<Cont>) {
        let (ty, value) = (self.type_of(on), self.operand(on));
        if let Some((_, yes, no)) = self.plan.func.conts[self.point.0].exit.as_branch() {
            let (yes, no) = (self.edge_to(yes), self.edge_to(no));
            return self.b.exit(flat::Exit::Branch { test: value, yes, no });
        }
        let [mut immediates, mut objects] = [(); 2].map(|()| Arms { cases: Vec::new(), default });
        for &(case, cont) in cases {
            let (arms, number) = match case {
                Case::Int(number) => (&mut immediates, number),
                Case::Con(con) => match self.shared.layouts.cons[con] {
                    ConRep::Enum(index) => (&mut immediates, index),
                    ConRep::Immediate(code) => (&mut immediates, code / 2),
                    ConRep::Transparent { pointer_tag } => (&mut objects, pointer_tag as u64),
                    ConRep::Boxed { pointer_tag, header_tag, .. } => {
                        (&mut objects, pointer_tag as u64 + u64::from(header_tag))
                    }
                },
            };
            arms.cases.push((number, cont));
        }
        let Some(data) = self.boxed_rep(ty) else {
            let block = self.dispatch(immediates, |_| value);
            return self.b.exit(block.map_or(flat::Exit::Unreachable, flat::Exit::Goto));
        };
        immediates.default.take_if(|_| immediates.cases.len() == data.immediates);
        objects.default.take_if(|_| objects.cases.len() == data.objects);
        let yes = self.dispatch(immediates, |body| body.immediate_index(value));
        let no = self.dispatch(objects, |body| body.object_tag(data, value));
        let exit = match (yes, no) {
            (Some(yes), Some(no)) => {
                flat::Exit::Branch { test: self.is_immediate(data, value), yes, no }
            }
            _ => yes.or(no).map_or(flat::Exit::Unreachable, flat::Exit::Goto),
        };
        self.b.exit(exit);
    }

    /// A block that picks among `arms` by the number that `key` computes; none if there are no arms.
    fn dispatch(&mut self, arms: Arms, key: impl FnOnce(&mut Self) -> Operand) -> Option<Block> {
        let mut targets = arms.cases.iter().map(|case| case.1).chain(arms.default);
        let first = targets.next()?;
        if targets.all(|target| target == first) {
            return Some(self.edge_to(first));
        }
        self.b.settled_alloc();
        let (from, block) = (self.b.block, self.b.new_block(false));
        self.b.block = block;
        let on = key(self);
        let cases =
            arms.cases.into_iter().map(|(number, cont)| (number, self.edge_to(cont))).collect();
        let default = arms.default.map(|cont| self.edge_to(cont));
        self.b.exit(flat::Exit::Switch { on, cases, default });
        self.b.block = from;
        Some(block)
    }
}
