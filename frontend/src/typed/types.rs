//! Types, type constructors and value constructors.

use crate::symbol::Symbol;
use cranelift_entity::{PrimaryMap, entity_impl};

/// Types are not interned: equal types may have different ids, and share their parts freely.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Ty(u32);
entity_impl!(Ty, "t");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TyCon(u32);
entity_impl!(TyCon, "tycon");

/// A constructor of a datatype, or an exception.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Con(u32);
entity_impl!(Con, "con");

#[derive(Clone, Debug)]
pub enum TyKind {
    /// A type variable, identified by this id. One that nothing lists as a parameter stands for `unit`.
    Var,
    /// The same type as another: a solved unification variable.
    Link(Ty),
    Apply(TyCon, Box<[Ty]>),
    /// The record with labels 1 to n, for any n.
    Tuple(Box<[Ty]>),
    /// Fields in an order that depends only on the set of labels, with numeric labels ascending.
    Record(Box<[(Symbol, Ty)]>),
    Func(Ty, Ty),
}

#[derive(Clone, Debug)]
pub struct TyConData {
    pub name: Symbol,
    pub def: TyConDef,
}

#[derive(Clone, Debug)]
pub enum TyConDef {
    /// The `u8`s are widths in bits.
    Int(u8),
    Word(u8),
    Char(u8),
    Real(u8),
    IntInf,
    Bool,
    List,
    Ref,
    Array,
    Vector,
    Exn,
    Cont,
    Opaque,
    /// `params` are type variables, which the constructors' arguments mention. Those may also mention
    /// the type variables of declarations around the datatype.
    Data {
        params: Box<[Ty]>,
        cons: Box<[Con]>,
    },
    /// An abbreviation, or what an abstract type really is.
    Alias {
        params: Box<[Ty]>,
        body: Ty,
    },
    /// Has no definition, so the running program never meets it: a type of a signature.
    Abstract,
}

#[derive(Clone, Debug)]
pub struct ConData {
    pub name: Symbol,
    /// [`TyCon::EXN`] for an exception.
    pub tycon: TyCon,
    /// Not given for `::` and `ref`, whose types are built in.
    pub arg: Option<Ty>,
}

impl TyCon {
    pub const BOOL: TyCon = TyCon(0);
    pub const LIST: TyCon = TyCon(1);
    pub const REF: TyCon = TyCon(2);
    pub const ARRAY: TyCon = TyCon(3);
    pub const VECTOR: TyCon = TyCon(4);
    pub const EXN: TyCon = TyCon(5);
    pub const CONT: TyCon = TyCon(6);
    pub const OPAQUE: TyCon = TyCon(7);
    pub const INT_INF: TyCon = TyCon(8);
    pub const CHAR: TyCon = TyCon(9);
    pub const WIDE_CHAR: TyCon = TyCon(10);
    pub const REAL32: TyCon = TyCon(11);
    pub const REAL64: TyCon = TyCon(12);

    /// `bits` is 1 to 64.
    pub const fn int(bits: u8) -> TyCon {
        TyCon(TyCon::REAL64.0 + bits as u32)
    }

    /// `bits` is 1 to 64.
    pub const fn word(bits: u8) -> TyCon {
        TyCon(TyCon::int(64).0 + bits as u32)
    }
}

impl Con {
    pub const FALSE: Con = Con(0);
    pub const TRUE: Con = Con(1);
    pub const NIL: Con = Con(2);
    pub const CONS: Con = Con(3);
    pub const REF: Con = Con(4);
    pub const MATCH: Con = Con(5);
    pub const BIND: Con = Con(6);
    pub const OVERFLOW: Con = Con(7);
    pub const DIV: Con = Con(8);
}

pub(super) fn builtin_tycons() -> PrimaryMap<TyCon, TyConData> {
    use TyConDef::*;
    let tycon = |name: &str, def| TyConData { name: Symbol::new(name), def };
    let named = [
        tycon("bool", Bool),
        tycon("list", List),
        tycon("ref", Ref),
        tycon("array", Array),
        tycon("vector", Vector),
        tycon("exn", Exn),
        tycon("cont", Cont),
        tycon("opaque", Opaque),
        tycon("intinf", IntInf),
        tycon("char", Char(8)),
        tycon("widechar", Char(32)),
        tycon("real32", Real(32)),
        tycon("real64", Real(64)),
    ];
    let ints = (1..=64).map(|bits| tycon(&format!("int{bits}"), Int(bits)));
    let words = (1..=64).map(|bits| tycon(&format!("word{bits}"), Word(bits)));
    named.into_iter().chain(ints).chain(words).collect()
}

pub(super) fn builtin_cons() -> PrimaryMap<Con, ConData> {
    let cons = [
        ("false", TyCon::BOOL),
        ("true", TyCon::BOOL),
        ("nil", TyCon::LIST),
        ("::", TyCon::LIST),
        ("ref", TyCon::REF),
        ("Match", TyCon::EXN),
        ("Bind", TyCon::EXN),
        ("Overflow", TyCon::EXN),
        ("Div", TyCon::EXN),
    ];
    let con = |(name, tycon)| ConData { name: Symbol::new(name), tycon, arg: None };
    cons.into_iter().map(con).collect()
}
