//! Expressions, patterns, types and declarations.

use dashu_int::{IBig, UBig};

use super::{FunctorBind, Ident, LongId, Parallel, SigBind, StrBind};
use crate::source::Span;

/// A special constant. Its range is checked once its type is known.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Literal {
    Int(IBig),
    Word(UBig),
    /// In the syntax that `str::parse::<f64>` reads, so that each width rounds only once.
    Real(Box<str>),
    Char(u32),
    /// Character codes, which only a wide string may have above 255. UTF-8 text is its bytes.
    String(Box<[u32]>),
}

#[derive(Debug)]
pub struct Exp {
    pub kind: ExpKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum ExpKind {
    Literal(Literal),
    Var(LongId),
    /// Fields in source order, with distinct labels. A pun `{x}` is already `{x = x}`.
    Record(Vec<(Ident, Exp)>),
    /// `#label`
    Selector(Ident),
    /// `()`, or two or more components.
    Tuple(Vec<Exp>),
    List(Vec<Exp>),
    /// `#[a, b]`
    Vector(Vec<Exp>),
    /// `(a; b)`, with two or more parts.
    Seq(Vec<Exp>),
    /// A body of several expressions is a `Seq`.
    Let(Vec<Dec>, Box<Exp>),
    App(Box<Exp>, Box<Exp>),
    /// `left op right`, which means `op (left, right)`.
    Infix(Box<Exp>, Ident, Box<Exp>),
    Typed(Box<Exp>, Box<Ty>),
    Andalso(Box<Exp>, Box<Exp>),
    Orelse(Box<Exp>, Box<Exp>),
    Handle(Box<Exp>, Match),
    Raise(Box<Exp>),
    If(Box<Exp>, Box<Exp>, Box<Exp>),
    While(Box<Exp>, Box<Exp>),
    Case(Box<Exp>, Match),
    Fn(Match),
    Foreign(Box<Foreign>),
    Parallel(Box<Parallel>),
}

/// The arms of a `fn`, `case` or `handle`. There is at least one.
#[derive(Debug)]
pub struct Match {
    pub arms: Vec<Arm>,
    /// Parentheses enclose the expression, so it cannot have taken the arms of an outer match.
    pub parenthesised: bool,
}

/// `pat if guard => body`
#[derive(Debug)]
pub struct Arm {
    pub pat: Pat,
    pub guard: Option<Box<Exp>>,
    pub body: Exp,
}

/// `_import "name" attributes : ty;` and its relatives.
#[derive(Debug)]
pub struct Foreign {
    pub kind: ForeignKind,
    /// `None` for the `*` of `_import` and `_symbol`.
    pub name: Option<String>,
    /// As written. The elaborator checks them.
    pub attributes: Vec<Ident>,
    pub ty: Ty,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ForeignKind {
    Prim,
    Import,
    Export,
    Address,
    Symbol,
}

#[derive(Debug)]
pub struct Pat {
    pub kind: PatKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum PatKind {
    Wild,
    /// A real only under `--manticore`.
    Literal(Literal),
    /// A variable, or a constructor with no argument.
    Id(LongId),
    /// Fields in source order, with distinct labels. `{x : t as p}` is already `{x = x : t as p}`.
    Record {
        fields: Vec<(Ident, Pat)>,
        flexible: bool,
    },
    /// `()`, or two or more components.
    Tuple(Vec<Pat>),
    List(Vec<Pat>),
    Vector(Vec<Pat>),
    /// A constructor and its argument. `a :: b` is `::` with the tuple `(a, b)`.
    App(LongId, Box<Pat>),
    Typed(Box<Pat>, Box<Ty>),
    /// `name : ty as pat`
    As(Ident, Option<Box<Ty>>, Box<Pat>),
    /// Two or more alternatives.
    Or(Vec<Pat>),
}

#[derive(Debug)]
pub struct Ty {
    pub kind: TyKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum TyKind {
    Var(Ident),
    /// Fields in source order, with distinct labels.
    Record(Vec<(Ident, Ty)>),
    /// Two or more components.
    Tuple(Vec<Ty>),
    Con(Vec<Ty>, LongId),
    Arrow(Box<Ty>, Box<Ty>),
}

#[derive(Debug)]
pub struct Dec {
    pub kind: DecKind,
    pub span: Span,
}

/// A declaration of any level. The parser admits structures only outside expressions, and
/// signatures and functors only at the top of a file.
#[derive(Debug)]
pub enum DecKind {
    Val {
        tyvars: Vec<Ident>,
        binds: Vec<ValBind>,
    },
    Fun {
        tyvars: Vec<Ident>,
        binds: Vec<FunBind>,
    },
    Type(Vec<TypeBind>),
    Datatype(Datatypes),
    /// `datatype name = datatype original`
    Replicate(Ident, LongId),
    Abstype(Datatypes, Vec<Dec>),
    Exception(Vec<ExnBind>),
    Local(Vec<Dec>, Vec<Dec>),
    Open(Vec<LongId>),
    /// `do e`, which means `val () = e`.
    Do(Exp),
    Pval(Box<ValBind>),
    Overload(Box<Overload>),
    Structure(Vec<StrBind>),
    Signature(Vec<SigBind>),
    Functor(Vec<FunctorBind>),
}

#[derive(Debug)]
pub struct ValBind {
    /// This binding or an earlier one of the declaration has `rec`. Then `exp` is a `Fn`, perhaps
    /// under `Typed`.
    pub recursive: bool,
    pub pat: Pat,
    pub exp: Exp,
}

#[derive(Debug)]
pub struct FunBind {
    pub name: Ident,
    /// At least one, all with the same number of parameters, which is at least one.
    pub clauses: Vec<Clause>,
    pub span: Span,
}

/// `name params if guard : result = body`. An infix clause has a tuple as its first parameter.
#[derive(Debug)]
pub struct Clause {
    pub params: Vec<Pat>,
    pub guard: Option<Box<Exp>>,
    pub result: Option<Box<Ty>>,
    pub body: Exp,
    pub span: Span,
}

#[derive(Debug)]
pub struct TypeBind {
    pub tyvars: Vec<Ident>,
    pub name: Ident,
    pub ty: Ty,
}

/// The bindings of a `datatype` declaration or specification, or of an `abstype`.
#[derive(Debug)]
pub struct Datatypes {
    pub binds: Vec<DataBind>,
    pub withtype: Vec<TypeBind>,
}

#[derive(Debug)]
pub struct DataBind {
    pub tyvars: Vec<Ident>,
    pub name: Ident,
    pub constructors: Vec<ConBind>,
}

/// `name of argument`, for a constructor of a datatype or an exception.
#[derive(Debug)]
pub struct ConBind {
    pub name: Ident,
    pub argument: Option<Ty>,
}

#[derive(Debug)]
pub enum ExnBind {
    New(ConBind),
    /// `exception name = original`
    Alias(Ident, LongId),
}

/// `_overload priority name : ty as A.f and B.f`
#[derive(Debug)]
pub struct Overload {
    pub priority: Option<u32>,
    pub name: Ident,
    pub ty: Ty,
    pub instances: Vec<LongId>,
}
