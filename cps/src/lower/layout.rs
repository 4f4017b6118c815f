//! How the values of each type lie in registers and in the heap.

use crate::ir::*;
use cranelift_entity::PrimaryMap;
use smallvec::SmallVec;
use weft_abi::{Header, POINTER_TAG_MASK, WORD};
use weft_flat::{Alias, Ty};

/// How many constructors the spare bits of a pointer can tell apart.
const POINTER_TAGS: usize = POINTER_TAG_MASK / 2 + 1;

/// An immediate constructor keeps its field, if it has one, above this bit.
pub const PAYLOAD_SHIFT: u64 = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Rep {
    pub ty: Ty,
    /// Whether the collector must see it.
    pub pointer: bool,
}

impl Rep {
    pub const POINTER: Rep = Rep { ty: Ty::I64, pointer: true };

    pub fn scalar(ty: Ty) -> Rep {
        Rep { ty, pointer: false }
    }
}

pub fn bytes_of(ty: Ty) -> usize {
    match ty {
        Ty::I8 => 1,
        Ty::I16 => 2,
        Ty::I32 | Ty::F32 => 4,
        Ty::I64 | Ty::F64 => 8,
    }
}

/// Fields packed with the pointers first, in their given order, and then the scalars from wide to narrow.
#[derive(Clone, Default)]
pub struct Record {
    /// Each field's form, and its offset from the first.
    pub fields: SmallVec<[(Rep, i32); 4]>,
    pub pointers: usize,
    /// Rounded up to the widest field.
    pub bytes: usize,
    /// Whether this is a `ref`, whose first contents alias later accesses.
    pub is_cell: bool,
}

impl Record {
    pub fn of(reps: impl IntoIterator<Item = Rep>) -> Record {
        let mut fields: SmallVec<[(Rep, i32); 4]> = reps.into_iter().map(|rep| (rep, 0)).collect();
        let (mut bytes, mut widest) = (0, 1);
        for (pointer, width) in [(true, 8), (false, 8), (false, 4), (false, 2), (false, 1)] {
            for field in fields
                .iter_mut()
                .filter(|(rep, _)| rep.pointer == pointer && bytes_of(rep.ty) == width)
            {
                field.1 = bytes as i32;
                bytes += width;
                widest = widest.max(width);
            }
        }
        let pointers = fields.iter().filter(|field| field.0.pointer).count();
        Record { fields, pointers, bytes: bytes.next_multiple_of(widest), is_cell: false }
    }

    pub fn alias(&self, field: Rep) -> Alias {
        if self.is_cell { Alias::Cell(field.ty) } else { Alias::Immutable }
    }

    pub fn words(&self) -> usize {
        self.bytes.div_ceil(WORD)
    }

    /// The size of an object with these fields.
    pub fn object_bytes(&self) -> usize {
        (1 + self.words()) * WORD
    }

    pub fn header(&self, tag: u16) -> Header {
        Header::record(self.words(), self.pointers, tag)
    }

    /// The header of a sequence of such elements.
    pub fn sequence_header(&self) -> Header {
        Header::sequence(self.bytes, self.pointers)
    }
}

pub enum ConRep {
    /// A plain number, in a datatype whose constructors all lack fields.
    Enum(u64),
    /// This odd number in a pointer slot, with at most one narrow scalar field above [`PAYLOAD_SHIFT`].
    Immediate(u64),
    /// The one field itself, a pointer, plus the tag.
    Transparent {
        pointer_tag: i32,
    },
    Boxed {
        pointer_tag: i32,
        header_tag: u16,
        record: Record,
    },
}

/// How to tell the constructors of a datatype apart.
#[derive(Clone, Copy, Default)]
pub struct DataRep {
    pub immediates: usize,
    pub objects: usize,
    pub has_payloads: bool,
}

impl DataRep {
    pub fn tags_in_headers(self) -> bool {
        self.objects > POINTER_TAGS
    }
}

pub struct Layouts {
    reps: PrimaryMap<Type, Rep>,
    /// For tuples, cells and the elements of sequences.
    pub records: PrimaryMap<Type, Record>,
    pub datas: PrimaryMap<DataId, DataRep>,
    pub cons: PrimaryMap<Con, ConRep>,
}

impl Layouts {
    pub fn of(program: &Program) -> Layouts {
        let types = &program.types;
        let mut layouts = Layouts {
            reps: types.all().map(|ty| rep_of(program, ty)).collect(),
            records: PrimaryMap::new(),
            datas: PrimaryMap::new(),
            cons: types.cons.keys().map(|_| ConRep::Enum(0)).collect(),
        };
        let record = |ty| Record {
            is_cell: matches!(types[ty], TypeKind::Ref(_)),
            ..layouts.record(types.fields(ty).iter().copied())
        };
        layouts.records = types.all().map(record).collect();
        layouts.datas =
            types.datas.values().map(|data| layouts.count_kinds(types, &data.cons)).collect();
        for (data, datatype) in types.datas.iter() {
            layouts.place_constructors(types, layouts.datas[data], &datatype.cons);
        }
        layouts
    }

    pub fn rep(&self, ty: Type) -> Rep {
        self.reps[ty]
    }

    pub fn record(&self, fields: impl IntoIterator<Item = Type>) -> Record {
        Record::of(fields.into_iter().map(|ty| self.rep(ty)))
    }

    fn is_immediate(&self, con: &ConDef) -> bool {
        match con.fields[..] {
            [] => true,
            [only] => bytes_of(self.rep(only).ty) <= 4,
            _ => false,
        }
    }

    fn count_kinds(&self, types: &Types, cons: &[Con]) -> DataRep {
        let immediate =
            || cons.iter().map(|&con| &types.cons[con]).filter(|con| self.is_immediate(con));
        let immediates = immediate().count();
        let has_payloads = immediate().any(|con| !con.fields.is_empty());
        DataRep { immediates, objects: cons.len() - immediates, has_payloads }
    }

    fn place_constructors(&mut self, types: &Types, data: DataRep, cons: &[Con]) {
        let (mut immediates, mut objects) = (0u64, 0usize);
        for &con in cons {
            let def = &types.cons[con];
            self.cons[con] = if self.is_immediate(def) {
                immediates += 1;
                if self.rep(def.ty).pointer {
                    ConRep::Immediate(2 * immediates - 1)
                } else {
                    ConRep::Enum(immediates - 1)
                }
            } else {
                let (pointer_tag, header_tag) = match data.tags_in_headers() {
                    true => (0, u16::try_from(objects).expect("the front end limits constructors")),
                    false => (2 * objects as i32, 0),
                };
                objects += 1;
                match def.fields[..] {
                    [only] if self.can_stand_for(types, only, data) => {
                        ConRep::Transparent { pointer_tag }
                    }
                    _ => ConRep::Boxed {
                        pointer_tag,
                        header_tag,
                        record: self.record(def.fields.iter().copied()),
                    },
                }
            };
        }
    }

    /// Whether a value of type `field` leaves free the bits that the constructors of `data` need.
    fn can_stand_for(&self, types: &Types, field: Type, data: DataRep) -> bool {
        let (never_immediate, never_tagged) = match types[field] {
            TypeKind::Tuple(_)
            | TypeKind::Func { .. }
            | TypeKind::Ref(_)
            | TypeKind::Seq { .. } => (true, true),
            TypeKind::Data(inner) => {
                let boxed = |&con: &Con| types.cons[con].fields.len() > 1;
                let (rep, cons) = (self.datas[inner], &types.datas[inner].cons);
                let one_box = matches!(&cons[..], [only] if boxed(only));
                (rep.immediates == 0 && rep.objects > 1 || one_box, one_box)
            }
            _ => (false, false),
        };
        self.rep(field).pointer
            && !data.tags_in_headers()
            && (never_immediate || data.immediates + data.objects == 1)
            && (never_tagged || data.objects == 1)
    }
}

fn rep_of(program: &Program, ty: Type) -> Rep {
    let types = &program.types;
    match types[ty] {
        TypeKind::Int(bits) => {
            Rep::scalar([Ty::I8, Ty::I16, Ty::I32, Ty::I64][bits.ilog2() as usize - 3])
        }
        TypeKind::Real(32) => Rep::scalar(Ty::F32),
        TypeKind::Real(_) => Rep::scalar(Ty::F64),
        // An exception is always a pointer slot, so that shared code can pass it on.
        TypeKind::Data(_) if ty != program.exn => {
            let cons = types.cons_of(ty);
            match cons.iter().all(|&con| types.cons[con].fields.is_empty()) {
                true if cons.len() <= 256 => Rep::scalar(Ty::I8),
                true => Rep::scalar(Ty::I32),
                false => Rep::POINTER,
            }
        }
        _ => Rep::POINTER,
    }
}
