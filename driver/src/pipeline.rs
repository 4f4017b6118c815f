//! The stages from CPS to machine code, each timed and, if asked, verified.

use crate::backend::Backend;
use crate::cli::Compile;
use crate::progress;
use crate::timings::Timings;
use anyhow::{Result, ensure};
use weft_cps::ir::Program;
use weft_cps::profile::Map;
use weft_flat::Module;
use weft_flat::codegen::{Options, Product};

pub fn check_pass_name(name: &str) -> Result<()> {
    let names = weft_cps::pass_names();
    ensure!(
        names.contains(&name),
        "there is no pass `{name}`; the passes are {}",
        names.join(", ")
    );
    Ok(())
}

/// The number of statements and exits that the program reaches.
pub fn size(program: &Program) -> usize {
    weft_cps::analysis::Reach::of(program)
        .funcs
        .into_iter()
        .map(|id| &program.funcs[id])
        .flat_map(|func| func.conts.values())
        .map(|cont| cont.stmts.len() + 1)
        .sum()
}

/// Calls `after` with the name of each pass that has just run.
pub fn optimise(
    program: &mut Program,
    compile: &Compile,
    backend: &Backend,
    timings: &mut Timings,
    mut after: impl FnMut(&str, &Program),
) {
    progress::now("optimising");
    if compile.verify {
        weft_cps::verify(program)
            .unwrap_or_else(|error| panic!("the CPS is wrong before any pass: {error:?}"));
        timings.lap("verify");
    }
    // The second version of a loop pays only as vector code.
    let unwanted = (!backend.vectorises).then(|| "versions".to_owned());
    let options = weft_cps::Options {
        level: compile.level,
        verify: compile.verify,
        skip: compile.skip_pass.iter().cloned().chain(unwanted).collect(),
    };
    weft_cps::optimise(program, &options, &mut |pass, program| {
        timings.lap_with_size(pass, || size(program));
        after(pass, program);
    });
}

pub fn lower(
    program: Program,
    compile: &Compile,
    backend: &Backend,
    options: &Options,
    timings: &mut Timings,
) -> (Module, Map) {
    progress::now("lowering");
    let target = backend.target(options.arch, compile);
    let (module, map) = weft_cps::lower(&program, &target);
    drop(program);
    timings.lap_with_size("lower", || module.size());
    if options.verify {
        weft_flat::verify(&module, target.registers)
            .unwrap_or_else(|error| panic!("the Flat is wrong: {error}"));
        timings.lap("verify");
    }
    (module, map)
}

pub fn generate(
    program: Program,
    compile: &Compile,
    backend: &Backend,
    options: &Options,
    product: Product,
    timings: &mut Timings,
) -> Result<Vec<Vec<u8>>> {
    let (module, _) = lower(program, compile, backend, options, timings);
    self::compile(module, backend, options, product, timings)
}

pub fn compile(
    module: Module,
    backend: &Backend,
    options: &Options,
    product: Product,
    timings: &mut Timings,
) -> Result<Vec<Vec<u8>>> {
    progress::now("generating code");
    let pieces = backend.compile(&module, options, product)?;
    // Only the linker is left to run, so freeing this would be wasted time.
    std::mem::forget(module);
    timings.lap_with_size("generate code", || pieces.iter().map(Vec::len).sum());
    progress::now("linking");
    Ok(pieces)
}
