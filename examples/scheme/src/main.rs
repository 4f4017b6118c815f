//! Prints the CPS of a Scheme file, for `weft run` or `weft build`.

use anyhow::{Context, Result};
use std::io::Write;
use std::{env, fs, io};

fn main() -> Result<()> {
    let path = env::args().nth(1).context("usage: weft-scheme FILE.scm > FILE.cps")?;
    let source = fs::read_to_string(&path).with_context(|| format!("cannot read {path}"))?;
    Ok(write!(io::stdout(), "{}", weft_scheme::compile(&source)?)?)
}
