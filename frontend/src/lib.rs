//! The front end: Standard ML source to typed CPS.

pub mod annotations;
pub mod ast;
pub mod diagnostic;
pub mod library;
pub mod mlb;
pub mod source;
pub mod symbol;
