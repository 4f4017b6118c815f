//! Flat: first-order code over machine types, which a back end translates instruction by instruction.
//!
//! Closures, frames, object layout, heap checks, barriers and polls are all explicit here. Addresses are
//! `I64`. Locals may be assigned more than once, and a back end builds SSA form; every path to a use
//! passes an assignment.

mod ir;

pub use ir::*;
