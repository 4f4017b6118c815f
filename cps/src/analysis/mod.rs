//! Facts about a function or a program that several passes need.

mod calls;
mod cfg;
mod cold;
mod liveness;

pub use calls::{Reach, components};
pub use cfg::Cfg;
pub use cold::cold_conts;
pub use liveness::Liveness;
