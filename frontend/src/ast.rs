//! The syntax tree of Standard ML.
//!
//! Infix operators are resolved, and fixity declarations and parentheses are gone. Derived forms
//! are kept as written. A tree reaches the elaborator only if its file had no syntax error, so it
//! obeys those restrictions of the Definition's sections 2.9 and 3.5 that need no environment.

mod core;
mod module;
mod parallel;
mod print;

pub use self::core::*;
pub use self::module::*;
pub use self::parallel::*;
use crate::annotations::Annotations;
use crate::source::Span;
use crate::symbol::Symbol;

/// One parsed source file.
#[derive(Debug)]
pub struct File {
    /// The runs of declarations between top-level semicolons. A top-level expression `e` is
    /// already `val it = e`.
    pub topdecs: Vec<Vec<Dec>>,
    pub annotations: Annotations,
}

/// A name where it is written. A type variable keeps its quotes, and a numeric label is its digits.
#[derive(Clone, Copy, Debug)]
pub struct Ident {
    pub name: Symbol,
    pub span: Span,
}

/// `A.B.name`.
#[derive(Clone, Debug)]
pub struct LongId {
    pub path: Box<[Symbol]>,
    pub name: Symbol,
    pub span: Span,
}

impl LongId {
    /// The identifier, if it has no qualifier.
    pub fn as_short(&self) -> Option<Ident> {
        self.path.is_empty().then_some(Ident { name: self.name, span: self.span })
    }
}

impl From<Ident> for LongId {
    fn from(Ident { name, span }: Ident) -> Self {
        LongId { path: Box::default(), name, span }
    }
}

impl std::fmt::Display for LongId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.path.iter().try_for_each(|structure| write!(f, "{structure}."))?;
        write!(f, "{}", self.name)
    }
}

/// The classes of names. Values include constructors and exceptions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Namespace {
    Value,
    Type,
    Structure,
    Signature,
    Functor,
}

/// Lets a tree of any depth be dropped on a small stack. `$leaf` is a kind with no children.
macro_rules! drop_on_a_growing_stack {
    ($($node:ty => $leaf:expr,)*) => {$(
        impl Drop for $node {
            fn drop(&mut self) {
                let kind = std::mem::replace(&mut self.kind, $leaf);
                crate::with_stack(|| drop(kind));
            }
        }
    )*};
}

drop_on_a_growing_stack! {
    Exp => ExpKind::Tuple(Vec::new()),
    Pat => PatKind::Wild,
    Ty => TyKind::Tuple(Vec::new()),
    Dec => DecKind::Open(Vec::new()),
    StrExp => StrExpKind::Struct(Vec::new()),
    SigExp => SigExpKind::Sig(Vec::new()),
}
