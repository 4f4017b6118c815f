//! Tests weft on generated and mutated programs. See `docs/testing.md`.

mod command;
mod compare;
mod generate;
mod mutate;
mod shrink;

pub use compare::{Comparison, Verdict};
pub use generate::{Program, small_cases};
pub use mutate::{EXTENSIONS, Fuzzer};

/// A program that weft mishandles.
pub struct Failure {
    pub file_name: String,
    pub text: Vec<u8>,
    pub report: String,
}
