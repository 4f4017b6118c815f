//! weft's typed CPS: the IR, its checker, interpreter and text form, the optimiser, and lowering to Flat.

pub mod analysis;
pub mod ir;
