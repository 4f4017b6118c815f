//! Facts about a function or a program that several passes need.

mod cfg;

pub use cfg::Cfg;
