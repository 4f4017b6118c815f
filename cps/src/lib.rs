//! weft's typed CPS: the IR, its checker, interpreter and text form, the optimiser, and lowering to Flat.

pub mod analysis;
pub mod eval;
mod features;
pub mod interp;
pub mod ir;
pub mod profile;
pub mod text;
mod verify;

pub use verify::{Place, VerifyError, verify};
mod lower;
mod opt;

pub use features::resolve_features;
pub use lower::{Target, lower};
pub use opt::{Options, optimise, pass_names};
