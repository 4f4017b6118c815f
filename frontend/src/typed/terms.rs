//! Declarations, expressions and patterns.

use super::{Con, Foreign, Intrinsic, Ty};
use crate::source::Span;
use crate::symbol::Symbol;
use cranelift_entity::entity_impl;
use dashu_int::IBig;
use smallvec::SmallVec;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(u32);
entity_impl!(Var, "v");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Expr(u32);
entity_impl!(Expr, "e");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Pat(u32);
entity_impl!(Pat, "p");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Match(u32);
entity_impl!(Match, "m");

#[derive(Clone, Debug)]
pub struct VarData {
    pub name: Symbol,
    /// The structure that declares it, such as `OS.Path`, for backtraces and profiles.
    pub structure: Option<Symbol>,
    /// Mentions the `params` of its declaration, if it is polymorphic.
    pub ty: Ty,
}

/// Types and datatypes need no declaration, and neither does `exception A = B`.
#[derive(Clone, Debug)]
pub enum Decl {
    /// `params` are the generalised type variables. If there are any, `expr` is non-expansive.
    Val { params: Box<[Ty]>, pat: Pat, expr: Expr, checks: Checks },
    /// Functions that may call each other. Each expression is an [`ExprKind::Fn`].
    Rec { params: Box<[Ty]>, funcs: Box<[(Var, Expr)]> },
    /// Makes a new exception each time it runs.
    Exception(Con),
}

#[derive(Clone, Debug)]
pub struct ExprData {
    pub kind: ExprKind,
    pub ty: Ty,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Var(Var),
    /// A function, if it takes an argument. Includes exceptions and `ref`.
    Con(Con),
    Literal(Literal),
    /// A function: `_prim`, `=`, `<>` or an overloaded operator.
    Intrinsic(Intrinsic),
    Foreign(Box<Foreign>),
    /// The function `#label`.
    Selector(Symbol),
    Tuple(Box<[Expr]>),
    /// In the order written, which is the order of evaluation.
    Record(Box<[(Symbol, Expr)]>),
    List(Box<[Expr]>),
    Vector(Box<[Expr]>),
    Apply(Expr, Expr),
    /// Takes as many curried arguments as each rule has patterns, and then matches them.
    Fn(Match),
    Case(Expr, Match),
    If(Expr, Expr, Expr),
    AndAlso(Expr, Expr),
    OrElse(Expr, Expr),
    /// Gives the value of the last; not empty.
    Sequence(Box<[Expr]>),
    While(Expr, Expr),
    Let(Box<[Decl]>, Expr),
    Raise(Expr),
    Handle(Expr, Match),
}

/// Its meaning depends on its type, which it fits.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Literal {
    /// An integer, a word or a character.
    Int(IBig),
    /// In the syntax of Rust's `f64::from_str`.
    Real(Box<str>),
    /// The characters of a string or a wide string.
    Text(Box<[u32]>),
}

#[derive(Clone, Debug)]
pub struct MatchData {
    /// Not empty.
    pub rules: Box<[Rule]>,
    pub span: Span,
    /// A handler should ignore `inexhaustive`.
    pub checks: Checks,
}

#[derive(Clone, Debug)]
pub struct Rule {
    /// One, except in a curried `fun`.
    pub pats: SmallVec<[Pat; 2]>,
    pub guard: Option<Expr>,
    pub body: Expr,
}

/// What to say about a faulty match or binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Checks {
    pub inexhaustive: Level,
    pub redundant: Level,
}

impl Checks {
    pub const NONE: Checks = Checks { inexhaustive: Level::Ignore, redundant: Level::Ignore };
    pub const WARN: Checks = Checks { inexhaustive: Level::Warn, redundant: Level::Warn };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Ignore,
    Warn,
    Error,
}

#[derive(Clone, Debug)]
pub struct PatData {
    pub kind: PatKind,
    pub ty: Ty,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum PatKind {
    Wild,
    Var(Var),
    As(Var, Pat),
    Literal(Literal),
    /// Includes exceptions and `ref`.
    Con(Con, Option<Pat>),
    Tuple(Box<[Pat]>),
    /// Some or all of the fields, in any order.
    Record(Box<[(Symbol, Pat)]>),
    List(Box<[Pat]>),
    Vector(Box<[Pat]>),
    /// Every alternative binds the same `Var`s.
    Or(Box<[Pat]>),
}
