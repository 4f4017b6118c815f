//! Pattern matching: the rows that both the checker and the match compiler take apart, and the checker.

mod check;
mod missing;
pub(crate) mod rows;

pub use check::check;
