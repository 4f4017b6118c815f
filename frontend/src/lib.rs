//! The front end: Standard ML source to typed CPS.

pub mod annotations;
pub mod ast;
pub mod diagnostic;
mod elab;
mod lex;
pub mod library;
pub mod matching;
pub mod mlb;
mod name_pattern;
mod options;
mod parse;
mod session;
pub mod source;
pub mod symbol;
pub mod translate;
pub mod typed;

pub use name_pattern::NamePattern;
pub use options::{DefaultInt, DefaultReal, DefaultWord, Options};
pub use session::{Failed, Session};

/// Runs one level of a recursion, on a new stack if little of the current one is left.
#[inline]
pub(crate) fn with_stack<Output>(level: impl FnOnce() -> Output) -> Output {
    stacker::maybe_grow(128 << 10, 8 << 20, level)
}
