//! Structures, signatures and functors.

use super::{ConBind, Datatypes, Dec, Ident, LongId, Ty};
use crate::source::Span;

/// `structure name : sig = body` is `name` with an `Ascribe`.
#[derive(Debug)]
pub struct StrBind {
    pub name: Ident,
    pub body: StrExp,
}

#[derive(Debug)]
pub struct StrExp {
    pub kind: StrExpKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum StrExpKind {
    Struct(Vec<Dec>),
    Id(LongId),
    Ascribe {
        body: Box<StrExp>,
        sig: Box<SigExp>,
        opaque: bool,
    },
    /// `F (decs)` has a `Struct` as its argument.
    App(Ident, Box<StrExp>),
    Let(Vec<Dec>, Box<StrExp>),
}

#[derive(Debug)]
pub struct SigBind {
    pub name: Ident,
    pub sig: SigExp,
}

#[derive(Debug)]
pub struct SigExp {
    pub kind: SigExpKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum SigExpKind {
    Sig(Vec<Spec>),
    Id(Ident),
    /// Each `where type` and `and type` in turn.
    Where(Box<SigExp>, Vec<WhereType>),
}

#[derive(Debug)]
pub struct WhereType {
    pub tyvars: Vec<Ident>,
    pub name: LongId,
    pub ty: Ty,
}

#[derive(Debug)]
pub struct Spec {
    pub kind: SpecKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum SpecKind {
    Val(Vec<(Ident, Ty)>),
    /// Either every description has a definition or none has.
    Type(Vec<TypeDesc>),
    /// No description has a definition.
    Eqtype(Vec<TypeDesc>),
    Datatype(Datatypes),
    Replicate(Ident, LongId),
    Exception(Vec<ConBind>),
    Structure(Vec<(Ident, SigExp)>),
    Include(Vec<SigExp>),
    /// Constrains the specifications before it in the same list.
    SharingType(Vec<LongId>),
    SharingStructure(Vec<LongId>),
}

#[derive(Debug)]
pub struct TypeDesc {
    pub tyvars: Vec<Ident>,
    pub name: Ident,
    pub definition: Option<Ty>,
}

/// `functor name (param : param_sig) = body`. A result signature is an `Ascribe` in `body`.
#[derive(Debug)]
pub struct FunctorBind {
    pub name: Ident,
    /// `None` for `functor F (specs)`, whose parameter is opened in `body`.
    pub param: Option<Ident>,
    pub param_sig: SigExp,
    pub body: StrExp,
}
