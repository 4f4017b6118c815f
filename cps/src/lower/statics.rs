//! Static data: constants, descriptors and the slots of globals.

use super::layout::{ConRep, Layouts, PAYLOAD_SHIFT, Record, bytes_of};
use crate::analysis::Reach;
use crate::ir::*;
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
use dashu_int::{IBig, Sign};
use rustc_hash::FxHashMap;
use std::mem::offset_of;
use weft_abi::{Descriptor, Header, WORD};
use weft_flat::{Data, DataId, Operand, Symbol, Ty};

/// The module's data, in the order of their ids.
#[derive(Clone, Copy)]
pub enum Section {
    Constants,
    Descriptors,
    PointerGlobals,
    ScalarGlobals,
    Places,
    Header,
}

impl Section {
    pub fn at(self, offset: usize) -> Operand {
        Operand::Symbol(Symbol::Data(DataId::new(self as usize)), offset as i32)
    }
}

pub fn word(value: u64) -> Operand {
    Operand::Const(Ty::I64, value)
}

/// Writes a constant operand over the bytes at `offset`, which `data` already has.
pub fn write(data: &mut Data, offset: usize, value: Operand) {
    match value {
        Operand::Const(ty, bits) => {
            let width = bytes_of(ty);
            data.bytes[offset..offset + width].copy_from_slice(&bits.to_le_bytes()[..width]);
        }
        Operand::Symbol(symbol, addend) => data.addresses.push((offset as u32, symbol, addend)),
        Operand::Local(_) | Operand::Worker => panic!("{value:?} is not static"),
    }
}

/// Adds zeroed room and gives its offset.
pub fn extend(data: &mut Data, bytes: usize) -> usize {
    let start = data.bytes.len();
    data.bytes.resize(start + bytes.next_multiple_of(WORD), 0);
    start
}

/// Fills the descriptor at `at` for an object laid out as `record`. `links` gives its addresses by offset.
pub fn describe(data: &mut Data, at: usize, record: &Record, links: &[(usize, Operand)]) {
    write(data, at + offset_of!(Descriptor, words), Operand::Const(Ty::I32, record.words() as u64));
    write(
        data,
        at + offset_of!(Descriptor, pointers),
        Operand::Const(Ty::I32, record.pointers as u64),
    );
    links.iter().for_each(|&(offset, target)| write(data, at + offset, target));
}

/// The field that says which call pushed a frame.
pub fn place_field(place: u32) -> (usize, Operand) {
    (offset_of!(Descriptor, place), Operand::Const(Ty::I32, place.into()))
}

/// The descriptor and the layout of closures of one function with one number of captures.
pub struct ClosureShape {
    pub descriptor: usize,
    pub record: Record,
}

pub struct Statics {
    pub constants: Data,
    pub values: SecondaryMap<Const, Option<Operand>>,
    pub closures: FxHashMap<(FuncId, usize), ClosureShape>,
    /// The closures' descriptors come first in their section, and take this much of it.
    pub closure_descriptor_bytes: usize,
    pub globals: PrimaryMap<Global, Operand>,
    pub pointer_globals: Data,
    pub scalar_globals: Data,
    /// Stands for a sequence that is undefined or not yet set, whose length may be read ahead of need.
    no_sequence: Operand,
}

impl Statics {
    pub fn of(program: &Program, reach: &Reach, layouts: &Layouts) -> Statics {
        let writable = || Data { writable: true, ..Data::default() };
        let mut statics = Statics {
            constants: Data::default(),
            values: SecondaryMap::new(),
            closures: FxHashMap::default(),
            closure_descriptor_bytes: 0,
            globals: PrimaryMap::new(),
            pointer_globals: writable(),
            scalar_globals: writable(),
            no_sequence: word(0),
        };
        statics.no_sequence = statics.sequence(Header::sequence(1, 0), &[]);
        for &id in &reach.funcs {
            let func = &program.funcs[id];
            for &captures in &reach.closures[id] {
                let record =
                    layouts.record(func.params()[..captures].iter().map(|&param| func.vars[param]));
                let descriptor = statics.closure_descriptor_bytes;
                statics.closures.insert((id, captures), ClosureShape { descriptor, record });
                statics.closure_descriptor_bytes += size_of::<Descriptor>();
            }
        }
        for &ty in program.globals.values() {
            let slot = statics.writable(layouts.rep(ty).pointer, WORD);
            statics.globals.push(slot);
            if let Operand::Symbol(_, offset) = slot
                && matches!(program.types[ty], TypeKind::Seq { .. })
            {
                write(&mut statics.pointer_globals, offset as usize, statics.no_sequence);
            }
        }
        for constant in program.consts.all().filter(|&constant| reach.consts.contains(constant)) {
            statics.values[constant] = Some(statics.place(program, layouts, constant));
        }
        statics
    }

    pub fn value(&self, constant: Const) -> Operand {
        self.values[constant].expect("the constant is reachable")
    }

    fn writable(&mut self, pointers: bool, bytes: usize) -> Operand {
        match pointers {
            true => Section::PointerGlobals.at(extend(&mut self.pointer_globals, bytes)),
            false => Section::ScalarGlobals.at(extend(&mut self.scalar_globals, bytes)),
        }
    }

    fn place(&mut self, program: &Program, layouts: &Layouts, constant: Const) -> Operand {
        let ty = program.consts.ty(constant);
        let (machine, record) = (layouts.rep(ty).ty, &layouts.records[ty]);
        match &program.consts[constant] {
            ConstKind::Bits(bits) => Operand::Const(machine, *bits),
            ConstKind::Undefined if matches!(program.types[ty], TypeKind::Seq { .. }) => {
                self.no_sequence
            }
            ConstKind::Undefined => Operand::Const(machine, 0),
            ConstKind::IntInf(value) => self.int_inf(value),
            ConstKind::Bytes(bytes) => self.sequence(record.sequence_header(), bytes),
            ConstKind::Tuple(parts) => self.object(word(record.header(0).0), record, parts),
            ConstKind::Closure(func, parts) => {
                let shape = &self.closures[&(*func, parts.len())];
                self.object(Section::Descriptors.at(shape.descriptor), &shape.record.clone(), parts)
            }
            ConstKind::Construct(con, parts) => match &layouts.cons[*con] {
                ConRep::Enum(index) => Operand::Const(machine, *index),
                ConRep::Immediate(code) => match parts.first().map(|&part| self.value(part)) {
                    Some(Operand::Const(_, payload)) => word(payload << PAYLOAD_SHIFT | code),
                    _ => word(*code),
                },
                ConRep::Transparent { pointer_tag } => tagged(self.value(parts[0]), *pointer_tag),
                ConRep::Boxed { pointer_tag, header_tag, record } => tagged(
                    self.object(word(record.header(*header_tag).0), record, parts),
                    *pointer_tag,
                ),
            },
        }
    }

    fn object(&mut self, header: Operand, record: &Record, parts: &[Const]) -> Operand {
        let start = extend(&mut self.constants, record.object_bytes());
        write(&mut self.constants, start, header);
        for (&part, &(_, offset)) in parts.iter().zip(&record.fields) {
            let value = self.value(part);
            write(&mut self.constants, start + WORD + offset as usize, value);
        }
        Section::Constants.at(start)
    }

    fn sequence(&mut self, header: Header, bytes: &[u8]) -> Operand {
        let start = extend(&mut self.constants, weft_abi::SEQUENCE_DATA + bytes.len());
        write(&mut self.constants, start, word(header.0));
        write(
            &mut self.constants,
            start + weft_abi::SEQUENCE_LENGTH,
            word((bytes.len() / header.size()) as u64),
        );
        self.constants.bytes[start + weft_abi::SEQUENCE_DATA..][..bytes.len()]
            .copy_from_slice(bytes);
        Section::Constants.at(start)
    }

    fn int_inf(&mut self, value: &IBig) -> Operand {
        if let Some(small) = small_int_inf(value) {
            return word((small << 1 | 1) as u64);
        }
        let (sign, magnitude) = value.as_sign_words();
        let words =
            std::iter::once(u64::from(sign == Sign::Negative)).chain(magnitude.iter().copied());
        self.sequence(Header::BIG_INT, &words.flat_map(u64::to_le_bytes).collect::<Vec<_>>())
    }
}

fn tagged(pointer: Operand, tag: i32) -> Operand {
    match pointer {
        Operand::Symbol(symbol, offset) => Operand::Symbol(symbol, offset + tag),
        Operand::Const(ty, bits) => Operand::Const(ty, bits + tag as u64),
        Operand::Local(_) | Operand::Worker => panic!("{pointer:?} is not static"),
    }
}
