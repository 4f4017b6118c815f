//! Pattern matching: the rows that both the checker and the match compiler take apart, and the checker.

mod check;
mod missing;
pub(crate) mod rows;
#[cfg(test)]
pub(crate) mod tests;

pub use check::check;
