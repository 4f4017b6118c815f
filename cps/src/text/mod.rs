//! CPS as text, as `docs/cps.md` describes it.

mod lex;
mod names;
mod parse;
mod parse_body;
mod parse_value;
mod print;
mod print_body;
#[cfg(test)]
mod tests;
mod words;

pub use parse::{parse, parse_unverified};
pub(crate) use print::{describe, show_types};
pub use print::{show_func, show_funcs};

use std::fmt;

const VERSION: &str = "1";

/// What the parser supplies when the text does not, and so what the printer leaves out.
const DEFAULT_EXN: &str = "data exn {}\n";
const DEFAULT_ON_EXHAUSTED: &str = r#"fun on_exhausted() {
  import "write" (2:i32, "out of memory\n", 14)
  import "weft_exit" (1:i32)
  unreachable
}
"#;

/// Lines and columns count from 1, and columns count characters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    pub line: usize,
    pub column: usize,
    pub message: String,
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.line, self.column, self.message)
    }
}

impl std::error::Error for ParseError {}
