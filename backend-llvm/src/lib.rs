//! Flat to object code through LLVM.
//!
//! Jumps are `musttail` calls in `preserve_nonecc`, whose first parameter is the worker. Each unit is a module
//! in a context of its own, compiled in parallel with the others; the static data is one more object file.

mod cold_call;
mod machine;
mod translate;
mod unit;
mod widths;

use inkwell::context::Context;
use inkwell::module::Module as LlvmModule;
use inkwell::passes::PassBuilderOptions;
use inkwell::support::error_handling::install_fatal_error_handler;
use inkwell::targets::{FileType, TargetMachine};
use machine::Machine;
use rayon::prelude::*;
use std::ffi::{CStr, c_char};
use std::sync::Once;
use weft_flat::codegen::{self, Arch, Options, Product, Unit, UnknownCpu};
use weft_flat::elf::ObjectFile;
use weft_flat::layout::DataLayout;
use weft_flat::{Effort, Func, FuncId, Module, Registers};

/// On x86-64 `musttail` takes 11 integer parameters, the worker among them, and a function returns
/// three integers and two floats in registers.
pub fn registers(arch: Arch) -> Registers {
    match arch {
        Arch::X86_64 => Registers { ints: 10, floats: 8, int_results: 3, float_results: 2 },
        Arch::Aarch64 => Registers { ints: 16, floats: 8, int_results: 8, float_results: 8 },
    }
}

pub fn compile(
    module: &Module,
    options: &Options,
    product: Product,
) -> Result<Vec<Vec<u8>>, UnknownCpu> {
    static HANDLING_ERRORS: Once = Once::new();
    // SAFETY: no other thread is in LLVM yet. The handler may be called on any thread, and does not return.
    HANDLING_ERRORS.call_once(|| unsafe { install_fatal_error_handler(fatal_error) });
    let layout = &DataLayout::of(module);
    let compiler = Compiler { module, options, layout, machine: Machine::new(options)? };
    let units = codegen::units(module, |func| affordable_effort(func).min(options.max_effort));
    let (mut pieces, data): (Vec<_>, _) = rayon::join(
        || {
            units
                .par_iter()
                .with_max_len(1)
                .flat_map_iter(|unit| widths::compile(&compiler, unit, product))
                .collect()
        },
        || (product == Product::Objects).then(|| ObjectFile::new(module, layout, options).finish()),
    );
    pieces.extend(data);
    Ok(pieces)
}

/// Reports LLVM's failure as any other bug is reported. The panic cannot unwind, so it aborts.
extern "C" fn fatal_error(reason: *const c_char) {
    // SAFETY: LLVM passes a C string that outlives the call.
    panic!("LLVM failed: {}", unsafe { CStr::from_ptr(reason) }.to_string_lossy());
}

struct Compiler<'a> {
    module: &'a Module,
    options: &'a Options,
    layout: &'a DataLayout,
    machine: Machine,
}

impl Compiler<'_> {
    /// The unit's functions, optimised. `suffix` says what to add to the symbol of each.
    fn optimised<'c>(
        &self,
        context: &'c Context,
        unit: &Unit,
        suffix: &dyn Fn(FuncId) -> &'static str,
    ) -> (LlvmModule<'c>, TargetMachine) {
        let machine = self.machine.target(unit.effort);
        let module = unit::build(self, context, &machine, unit, suffix);
        if self.options.verify
            && let Err(error) = module.verify()
        {
            panic!("LLVM rejects the module: {error}");
        }
        let passes = format!("function({})", passes(unit.effort));
        module
            .run_passes(&passes, &machine, PassBuilderOptions::create())
            .expect("LLVM has these passes");
        (module, machine)
    }
}

fn emit(module: &LlvmModule, machine: &TargetMachine, product: Product) -> Vec<u8> {
    let kind = match product {
        Product::Ir => return module.print_to_string().to_bytes().to_vec(),
        Product::Assembly => FileType::Assembly,
        Product::Objects => FileType::Object,
    };
    let buffer =
        machine.write_to_memory_buffer(module, kind).expect("the target writes both kinds of file");
    buffer.as_slice().to_vec()
}

/// LLVM's optimiser takes time quadratic in the edges into a block: 5 s for a match with 10,000 arms. Only
/// generated code comes near these limits.
fn affordable_effort(func: &Func) -> Effort {
    const MOST_BLOCKS: usize = 5000;
    const LARGEST: usize = 50_000;
    let is_huge = func.blocks.len() > MOST_BLOCKS || func.size() > LARGEST;
    if is_huge { Effort::RunsOnce } else { func.effort }
}

/// The CPS optimiser has done everything between functions. No instruction has fast-math flags, so
/// no pass reassociates or contracts floats.
fn passes(effort: Effort) -> &'static str {
    match effort {
        Effort::RunsOnce => "mem2reg",
        Effort::Straight => "mem2reg,early-cse,instcombine<no-verify-fixpoint>,simplifycfg",
        Effort::Loops | Effort::Vectors => {
            "mem2reg,early-cse<memssa>,simplifycfg,instcombine<no-verify-fixpoint>,jump-threading,\
             correlated-propagation,constraint-elimination,simplifycfg,\
             loop-mssa(loop-instsimplify,licm,loop-rotate,licm,simple-loop-unswitch),simplifycfg,\
             instcombine<no-verify-fixpoint>,loop(loop-idiom,indvars,loop-deletion,loop-unroll-full),\
             gvn,correlated-propagation,dse,loop-mssa(licm,simple-loop-unswitch),\
             adce,simplifycfg,instcombine<no-verify-fixpoint>,\
             loop(loop-rotate),loop-vectorize,loop-load-elim,instcombine<no-verify-fixpoint>,simplifycfg,\
             loop-mssa(licm),loop-sink,instsimplify,div-rem-pairs,simplifycfg"
        }
    }
}
