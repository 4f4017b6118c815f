//! Interned monomorphic types, and the datatypes they name.

use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

/// Equal types have equal ids.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Type(u32);
entity_impl!(Type, "t");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DataId(u32);
entity_impl!(DataId, "d");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Con(u32);
entity_impl!(Con, "c");

pub type TypeList = SmallVec<[Type; 4]>;

/// Cells and elements have a list of fields. A front end gives them one; the optimiser spreads tuples.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    /// 8, 16, 32 or 64 bits. Operations, not types, are signed.
    Int(u8),
    /// 32 or 64 bits.
    Real(u8),
    IntInf,
    Tuple(TypeList),
    Data(DataId),
    Func {
        params: TypeList,
        results: TypeList,
    },
    Ref(TypeList),
    /// An array or a vector. `mutable` is false once nothing writes to it.
    Seq {
        fields: TypeList,
        mutable: bool,
    },
    /// A captured continuation that takes these.
    Cont(TypeList),
    /// An object that only the runtime looks into.
    Opaque,
}

#[derive(Clone, Debug)]
pub struct Datatype {
    pub name: String,
    /// May be empty. A constructor that no term mentions need not be listed.
    pub cons: Vec<Con>,
}

#[derive(Clone, Debug)]
pub struct ConDef {
    pub name: String,
    /// The datatype it builds.
    pub ty: Type,
    pub fields: TypeList,
}

#[derive(Clone)]
pub struct Types {
    kinds: IndexSet<TypeKind, FxBuildHasher>,
    pub datas: PrimaryMap<DataId, Datatype>,
    pub cons: PrimaryMap<Con, ConDef>,
}

impl Type {
    pub const BOOL: Type = Type(0);
    pub const UNIT: Type = Type(1);
    pub const I8: Type = Type(2);
    pub const I16: Type = Type(3);
    pub const I32: Type = Type(4);
    pub const I64: Type = Type(5);
    pub const F32: Type = Type(6);
    pub const F64: Type = Type(7);
    pub const INT_INF: Type = Type(8);
    /// An immutable sequence of `I8`.
    pub const STRING: Type = Type(9);
    pub const OPAQUE: Type = Type(10);
}

impl Con {
    pub const FALSE: Con = Con(0);
    pub const TRUE: Con = Con(1);
}

impl Default for Types {
    /// Holds the types and constructors that have constants above.
    fn default() -> Self {
        use TypeKind::*;
        let mut types =
            Types { kinds: IndexSet::default(), datas: PrimaryMap::new(), cons: PrimaryMap::new() };
        let bool = types.add_data("bool");
        types.add_con(bool, "false", TypeList::new());
        types.add_con(bool, "true", TypeList::new());
        let string = Seq { fields: TypeList::from_slice(&[Type::I8]), mutable: false };
        let scalars = [Int(8), Int(16), Int(32), Int(64), Real(32), Real(64), IntInf];
        types.kinds.insert(Tuple(TypeList::new()));
        types.kinds.extend(scalars);
        types.kinds.extend([string, Opaque]);
        types
    }
}

impl Types {
    pub fn intern(&mut self, kind: TypeKind) -> Type {
        Type::new(self.kinds.insert_full(kind).0)
    }

    pub fn find(&self, kind: &TypeKind) -> Option<Type> {
        self.kinds.get_index_of(kind).map(Type::new)
    }

    /// Every type, each after the types inside it.
    pub fn all(&self) -> impl ExactSizeIterator<Item = Type> + use<> {
        (0..self.kinds.len()).map(Type::new)
    }

    /// A new datatype, with no constructors yet.
    pub fn add_data(&mut self, name: &str) -> Type {
        let data = self.datas.push(Datatype { name: name.to_owned(), cons: Vec::new() });
        self.intern(TypeKind::Data(data))
    }

    pub fn add_con(&mut self, ty: Type, name: &str, fields: TypeList) -> Con {
        let TypeKind::Data(data) = self[ty] else { panic!("{ty} is not a datatype") };
        let con = self.cons.push(ConDef { name: name.to_owned(), ty, fields });
        self.datas[data].cons.push(con);
        con
    }

    /// The constructors of `ty`; none unless it is a datatype.
    pub fn cons_of(&self, ty: Type) -> &[Con] {
        match self[ty] {
            TypeKind::Data(data) => &self.datas[data].cons,
            _ => &[],
        }
    }

    /// The fields of a tuple, cell, element or continuation; none for other types.
    pub fn fields(&self, ty: Type) -> &[Type] {
        use TypeKind::*;
        match &self[ty] {
            Tuple(fields) | Ref(fields) | Seq { fields, .. } | Cont(fields) => fields,
            _ => &[],
        }
    }
}

impl std::ops::Index<Type> for Types {
    type Output = TypeKind;

    fn index(&self, ty: Type) -> &TypeKind {
        &self.kinds[ty.index()]
    }
}
