//! Flat to object code through Cranelift.
//!
//! Jumps are `return_call`s in the `tail` convention, and the worker is in the pinned register. Units are
//! compiled in parallel and then joined with the static data into one object file, whose functions are
//! local symbols and so cost the linker little.

mod frame_pointer;
mod isa;
mod lines;
mod machine_code;
mod translate;

use cranelift_codegen::Context;
use cranelift_codegen::control::ControlPlane;
use cranelift_frontend::FunctionBuilderContext;
use machine_code::MachineCode;
use rayon::prelude::*;
use weft_flat::codegen::{self, Arch, Options, Product, Unit, UnknownCpu};
use weft_flat::layout::DataLayout;
use weft_flat::{Effort, Module, Registers};

const MOST_SINGLE_PASS_BLOCKS: usize = 2000;

/// `tail` has six integer argument registers on both targets: it sets `x0` and `x1` aside on aarch64.
pub fn registers(_: Arch) -> Registers {
    Registers { ints: 6, floats: 8, int_results: 6, float_results: 8 }
}

pub fn compile(
    module: &Module,
    options: &Options,
    product: Product,
) -> Result<Vec<Vec<u8>>, UnknownCpu> {
    let compiler = Compiler {
        module,
        options,
        layout: DataLayout::of(module),
        isas: isa::Isas::new(options)?,
    };
    let units = codegen::units(module, |func| compiler.effort(func));
    if product != Product::Objects {
        return Ok(units
            .par_iter()
            .map(|unit| compiler.text(unit, product).into_bytes())
            .collect());
    }
    let code: Vec<_> = units.par_iter().map(|unit| compiler.machine_code(unit)).collect();
    Ok(vec![machine_code::write_object(&compiler, code)])
}

struct Compiler<'a> {
    module: &'a Module,
    options: &'a Options,
    layout: DataLayout,
    isas: isa::Isas,
}

impl Compiler<'_> {
    /// Only the optimiser turns division by a constant into multiplication, so it is worth running there.
    fn effort(&self, func: &weft_flat::Func) -> Effort {
        use weft_flat::{BinaryOp::*, Inst::Binary, Operand::Const};
        let mut insts = func.blocks.values().flat_map(|block| &block.insts);
        let divides = |inst| {
            matches!(inst, &Binary { op: SDiv | SRem | UDiv | URem, args: [_, Const(..)], .. })
        };
        let effort = if func.effort == Effort::Straight && insts.any(divides) {
            Effort::Loops
        } else {
            func.effort
        };
        // The single-pass allocator takes time quadratic in the edges into a block.
        let least = if func.blocks.len() > MOST_SINGLE_PASS_BLOCKS {
            Effort::Straight
        } else {
            Effort::RunsOnce
        };
        effort.min(self.options.max_effort).min(Effort::Loops).max(least)
    }

    /// Hands each function of the unit, as Cranelift IR, to `consume`.
    fn translate(&self, unit: &Unit, mut consume: impl FnMut(weft_flat::FuncId, &mut Context)) {
        let (mut context, mut scratch) = (Context::new(), FunctionBuilderContext::new());
        for &id in &unit.funcs {
            context.clear();
            translate::translate(
                self,
                unit.effort,
                &self.module.funcs[id],
                &mut context.func,
                &mut scratch,
            );
            consume(id, &mut context);
        }
    }

    fn generate(&self, unit: &Unit, context: &mut Context) {
        if let Err(error) =
            context.compile(self.isas.get(unit.effort), &mut ControlPlane::default())
        {
            panic!("Cranelift failed: {:?}\n{}", error.inner, error.func);
        }
    }

    fn machine_code(&self, unit: &Unit) -> MachineCode {
        let mut code = MachineCode::default();
        self.translate(unit, |id, context| {
            self.generate(unit, context);
            code.append(id, context, self.options.arch);
        });
        code
    }

    fn text(&self, unit: &Unit, product: Product) -> String {
        let mut text = String::new();
        self.translate(unit, |id, context| {
            let symbol = codegen::func_symbol(self.module, id);
            text += &if product == Product::Ir {
                format!("; {symbol}\n{}\n", context.func)
            } else {
                context.set_disasm(true);
                self.generate(unit, context);
                let listing = context.compiled_code().and_then(|code| code.vcode.as_deref());
                format!("{symbol}:\n{}\n", listing.expect("a listing was asked for"))
            };
        });
        text
    }
}
