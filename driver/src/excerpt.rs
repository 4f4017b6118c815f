//! Dumps of the IR, whole or cut down to the functions that `--emit-only` names.

use anyhow::{Result, ensure};
use weft_cps::ir::Program;
use weft_flat::Module;
use weft_frontend::NamePattern;

pub fn cps(program: &Program, only: Option<&NamePattern>) -> Result<Vec<u8>> {
    let Some(pattern) = only else { return Ok(program.to_string().into()) };
    found(weft_cps::text::show_funcs(program, |name| is_chosen(pattern, name)), pattern)
}

pub fn flat(module: &Module, only: Option<&NamePattern>) -> Result<Vec<u8>> {
    let Some(pattern) = only else { return Ok(module.to_string().into()) };
    let chosen = module.funcs.iter().filter(|(_, func)| is_chosen(pattern, &func.name));
    let texts: Vec<_> = chosen.map(|(id, func)| format!("fun {id} {func}")).collect();
    found(texts.join("\n"), pattern)
}

/// An anonymous function goes with the one that it is written in.
fn is_chosen(pattern: &NamePattern, name: &str) -> bool {
    pattern.matches(name.trim_start_matches("fn in "))
}

fn found(text: String, pattern: &NamePattern) -> Result<Vec<u8>> {
    ensure!(
        !text.is_empty(),
        "no function is called `{pattern}` at this stage; -O0 keeps functions from being inlined"
    );
    Ok(text.into())
}
