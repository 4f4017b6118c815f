//! Facts about a function or a program that several passes need.

mod calls;
mod cfg;
mod cold;
mod identity;
mod liveness;
mod loops;

pub use calls::{Reach, components};
pub use cfg::Cfg;
pub use cold::cold_conts;
pub use identity::identity_types;
pub use liveness::Liveness;
pub use loops::Loops;
