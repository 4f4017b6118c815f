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

/// Makes a back end's listing hold only the chosen functions.
pub fn choose(module: &mut Module, only: Option<&NamePattern>) -> Result<()> {
    let Some(pattern) = only else { return Ok(()) };
    let others = module.funcs.iter().filter(|(_, func)| !is_chosen(pattern, &func.name));
    module.left_out.extend(others.map(|(id, _)| id));
    require(module.funcs.keys().any(|id| !module.left_out.contains(id)), pattern)
}

/// An anonymous function goes with the one that it is written in.
fn is_chosen(pattern: &NamePattern, name: &str) -> bool {
    pattern.matches(name.trim_start_matches("fn in "))
}

pub fn found(text: String, pattern: &NamePattern) -> Result<Vec<u8>> {
    require(!text.is_empty(), pattern).map(|()| text.into())
}

fn require(is_found: bool, pattern: &NamePattern) -> Result<()> {
    ensure!(
        is_found,
        "no function is called `{pattern}` at this stage; -O0 keeps functions from being inlined"
    );
    Ok(())
}
