//! Compiles a function with vectorised loops once for each width of vector, in code for any x86-64 processor.
//!
//! The function's own symbol then names a few instructions that jump to the version for this processor.

use crate::machine::Machine;
use crate::{Compiler, emit};
use inkwell::IntPredicate;
use inkwell::attributes::AttributeLoc;
use inkwell::builder::BuilderError;
use inkwell::context::Context;
use inkwell::module::Module;
use inkwell::values::{BasicValue, FunctionValue, InstructionOpcode, LLVMTailCallKind};
use weft_flat::codegen::{self, Arch, Cpu, Options, Product, Unit};
use weft_flat::{Effort, FuncId};

/// What each version adds to the symbol, by [`weft_flat::Module::cpu_level`].
const SUFFIXES: [&str; 3] = [".v2", ".v3", ".v4"];

/// One piece for each version of the unit.
pub fn compile(compiler: &Compiler, unit: &Unit, product: Product) -> Vec<Vec<u8>> {
    let (context, Options { arch, cpu, .. }) = (Context::create(), compiler.options);
    let has_versions =
        unit.effort == Effort::Vectors && (*arch, cpu) == (Arch::X86_64, &Cpu::Baseline);
    let mut wide = Unit {
        effort: unit.effort,
        funcs: if has_versions { unit.funcs.clone() } else { Vec::new() },
    };
    let symbol = |id: FuncId, suffix: &str| codegen::func_symbol(compiler.module, id) + suffix;
    let mut pieces = Vec::new();
    for (suffix, cpu) in [(SUFFIXES[2], "x86-64-v4"), (SUFFIXES[1], "x86-64-v3")] {
        if wide.funcs.is_empty() {
            break;
        }
        let options = &Options { cpu: Cpu::Named(cpu.into()), ..compiler.options.clone() };
        let machine = Machine::new(options).expect("LLVM knows these processors");
        let (module, machine) =
            Compiler { options, machine, ..*compiler }.optimised(&context, &wide, &|_| suffix);
        // What the widest instructions cannot vectorise, none can.
        wide.funcs.retain(|&id| {
            let function = module.get_function(&symbol(id, suffix)).expect("it was just built");
            let is_wanted = !pieces.is_empty() || has_vectors(function);
            if !is_wanted {
                // SAFETY: nothing refers to a version but its dispatcher, which is in another module.
                unsafe { function.delete() };
            }
            is_wanted
        });
        pieces.extend((!wide.funcs.is_empty()).then(|| emit(&module, &machine, product)));
    }
    let suffix = |id| if wide.funcs.binary_search(&id).is_ok() { SUFFIXES[0] } else { "" };
    let (module, machine) = compiler.optimised(&context, unit, &suffix);
    for &id in &wide.funcs {
        add_dispatcher(&context, &module, &symbol(id, ""), compiler.module.cpu_level)
            .expect("the builder has a place");
    }
    pieces.push(emit(&module, &machine, product));
    pieces
}

fn has_vectors(function: FunctionValue) -> bool {
    let mut instructions =
        function.get_basic_block_iter().flat_map(|block| block.get_instructions());
    // A store has no type of its own.
    instructions.any(|instruction| {
        let is_store = instruction.get_opcode() == InstructionOpcode::Store;
        let stored = is_store.then(|| instruction.get_operand(0)?.value()).flatten();
        instruction.get_type().is_vector_type()
            || stored.is_some_and(|value| value.is_vector_value())
    })
}

fn add_dispatcher<'c>(
    context: &'c Context,
    module: &Module<'c>,
    symbol: &str,
    level_offset: i32,
) -> Result<(), BuilderError> {
    let baseline =
        module.get_function(&format!("{symbol}{}", SUFFIXES[0])).expect("it was just built");
    let declare = |suffix: &str| {
        let name = format!("{symbol}{suffix}");
        let function = module
            .get_function(&name)
            .unwrap_or_else(|| module.add_function(&name, baseline.get_type(), None));
        function.set_call_conventions(baseline.get_call_conventions());
        function.as_global_value().set_visibility(baseline.as_global_value().get_visibility());
        function
    };
    let (dispatcher, builder, byte) = (declare(""), context.create_builder(), context.i8_type());
    for attribute in baseline.attributes(AttributeLoc::Function) {
        dispatcher.add_attribute(AttributeLoc::Function, attribute);
    }
    builder.position_at_end(context.append_basic_block(dispatcher, ""));
    let args: Vec<_> = dispatcher.get_param_iter().map(Into::into).collect();
    let worker = dispatcher.get_first_param().expect("the worker comes first").into_pointer_value();
    let offset = context.i32_type().const_int(level_offset as u64, true);
    // SAFETY: one index suits a byte, and the offset lies within the worker.
    let level = unsafe { builder.build_in_bounds_gep(byte, worker, &[offset], "") }?;
    let level = builder.build_load(byte, level, "")?.into_int_value();
    for (index, suffix) in SUFFIXES.into_iter().enumerate().rev() {
        let lower = (index > 0).then(|| context.append_basic_block(dispatcher, ""));
        if let Some(lower) = lower {
            let (chosen, wanted) =
                (context.prepend_basic_block(lower, ""), byte.const_int(index as u64, false));
            let suits = builder.build_int_compare(IntPredicate::UGE, level, wanted, "")?;
            builder.build_conditional_branch(suits, chosen, lower)?;
            builder.position_at_end(chosen);
        }
        let call = builder.build_call(declare(suffix), &args, "")?;
        call.set_call_convention(baseline.get_call_conventions());
        call.set_tail_call_kind(LLVMTailCallKind::LLVMTailCallKindMustTail);
        let results = call.try_as_basic_value().basic();
        builder.build_return(results.as_ref().map(|results| results as &dyn BasicValue))?;
        lower.into_iter().for_each(|lower| builder.position_at_end(lower));
    }
    Ok(())
}
