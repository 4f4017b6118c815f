//! Flat: first-order code over machine types, which a back end translates instruction by instruction.
//!
//! Closures, frames, object layout, heap checks, barriers and polls are all explicit here. Addresses are
//! `I64`. Locals may be assigned more than once, and a back end builds SSA form; every path to a use
//! passes an assignment.

pub mod codegen;
#[cfg(feature = "elf")]
pub mod elf;
mod flow;
mod ir;
pub mod layout;
mod print;
mod verify;

pub use ir::*;
pub use verify::{VerifyError, verify};
