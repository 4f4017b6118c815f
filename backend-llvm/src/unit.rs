//! One LLVM module: its symbols, prototypes, metadata and line tables.

use crate::{Compiler, cold_call, translate};
use inkwell::AddressSpace;
use inkwell::GlobalVisibility;
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::builder::Builder;
use inkwell::context::Context;
use inkwell::debug_info::{
    AsDIScope, DIFlags, DIFlagsConstants, DILocation, DISubprogram, DWARFEmissionKind,
    DWARFSourceLanguage, DebugInfoBuilder,
};
use inkwell::module::{FlagBehavior, Module};
use inkwell::targets::TargetMachine;
use inkwell::types::{BasicMetadataTypeEnum, BasicType, BasicTypeEnum, FunctionType, PointerType};
use inkwell::values::{BasicMetadataValueEnum, FunctionValue, MetadataValue, PointerValue};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use weft_flat::codegen::{self, Unit};
use weft_flat::layout::{Contents, SegmentId};
use weft_flat::{Alias, Convention, Effort, Exit, ExternId, Func, FuncId, Pos, Symbol, Ty};

/// The numbers of LLVM's calling conventions.
pub mod convention {
    pub const C: u32 = 0;
    pub const FAST: u32 = 8;
    pub const PRESERVE_NONE: u32 = 21;
}

/// How many integers and floats follow the worker in a jump function's prototype.
#[derive(Clone, Copy, Default)]
pub struct Arity {
    pub ints: usize,
    pub floats: usize,
}

impl Arity {
    /// `musttail` wants a call to have its caller's prototype, so that has room for the parameters and for
    /// every jump. The target's own prototype may differ, since the nth argument is in the same register in all.
    pub fn of(func: &Func) -> Arity {
        let mut arity = Arity::default();
        arity.widen(func.params.iter().map(|&param| func.locals[param]));
        for block in func.blocks.values() {
            if let Exit::Jump { args, .. } = &block.exit {
                arity.widen(args.iter().map(|&arg| func.type_of(arg)));
            }
        }
        arity
    }

    fn widen(&mut self, types: impl ExactSizeIterator<Item = Ty>) {
        let (all, floats) = (types.len(), types.filter(|ty| ty.is_float()).count());
        *self = Arity { ints: self.ints.max(all - floats), floats: self.floats.max(floats) };
    }
}

pub struct UnitBuilder<'a, 'c> {
    pub compiler: &'a Compiler<'a>,
    pub context: &'c Context,
    pub module: Module<'c>,
    pub builder: Builder<'c>,
    pub pointer: PointerType<'c>,
    pub alias_kind: u32,
    pub weights_kind: u32,
    attributes: [Attribute; 3],
    effort: Effort,
    /// The inline assembly that calls each stub.
    cold_calls: BTreeMap<ExternId, PointerValue<'c>>,
    funcs: FxHashMap<FuncId, FunctionValue<'c>>,
    segments: FxHashMap<SegmentId, PointerValue<'c>>,
    alias_tags: FxHashMap<Alias, MetadataValue<'c>>,
    lines: Option<DebugInfoBuilder<'c>>,
}

pub fn build<'c>(
    compiler: &Compiler,
    context: &'c Context,
    machine: &TargetMachine,
    unit: &Unit,
    suffix: &dyn Fn(FuncId) -> &'static str,
) -> Module<'c> {
    let module = context.create_module("weft");
    module.set_triple(&machine.get_triple());
    module.set_data_layout(&machine.get_target_data().get_data_layout());
    let mut builder = UnitBuilder {
        compiler,
        context,
        builder: context.create_builder(),
        pointer: context.ptr_type(AddressSpace::default()),
        alias_kind: context.get_kind_id("tbaa"),
        weights_kind: context.get_kind_id("prof"),
        attributes: [
            context.create_enum_attribute(Attribute::get_named_enum_kind_id("nounwind"), 0),
            // A cold call pushes, unknown to LLVM.
            context.create_enum_attribute(Attribute::get_named_enum_kind_id("noredzone"), 0),
            context.create_string_attribute("tune-cpu", compiler.machine.tuning()),
        ],
        effort: unit.effort,
        cold_calls: BTreeMap::new(),
        funcs: FxHashMap::default(),
        segments: FxHashMap::default(),
        alias_tags: FxHashMap::default(),
        lines: compiler.options.line_tables.then(|| start_line_tables(context, &module)),
        module,
    };
    // Declared first, so that the code comes out in the unit's order.
    let functions: Vec<_> = unit
        .funcs
        .iter()
        .map(|&id| match suffix(id) {
            "" => builder.function(id),
            suffix => builder.declare(id, suffix),
        })
        .collect();
    for (&id, function) in unit.funcs.iter().zip(functions) {
        builder
            .attributes
            .iter()
            .for_each(|&attribute| function.add_attribute(AttributeLoc::Function, attribute));
        translate::translate(&mut builder, &compiler.module.funcs[id], function);
    }
    let support = |&stub: &ExternId| {
        cold_call::support(compiler.options.arch, &compiler.module.externs[stub])
    };
    builder.module.set_inline_assembly(&builder.cold_calls.keys().map(support).collect::<String>());
    // Dropping it finishes the tables.
    drop(builder.lines.take());
    builder.module
}

fn start_line_tables<'c>(context: &'c Context, module: &Module<'c>) -> DebugInfoBuilder<'c> {
    let version =
        context.i32_type().const_int(inkwell::debug_info::debug_metadata_version().into(), false);
    module.add_basic_value_flag("Debug Info Version", FlagBehavior::Warning, version);
    let (language, kind) = (DWARFSourceLanguage::C, DWARFEmissionKind::LineTablesOnly);
    module
        .create_debug_info_builder(
            true, language, "weft", ".", "weft", true, "", 0, "", kind, 0, false, false, "", "",
        )
        .0
}

impl<'c> UnitBuilder<'_, 'c> {
    pub fn ty(&self, ty: Ty) -> BasicTypeEnum<'c> {
        match ty {
            Ty::I8 => self.context.i8_type().into(),
            Ty::I16 => self.context.i16_type().into(),
            Ty::I32 => self.context.i32_type().into(),
            Ty::I64 => self.context.i64_type().into(),
            Ty::F32 => self.context.f32_type().into(),
            Ty::F64 => self.context.f64_type().into(),
        }
    }

    /// Several results travel as a structure.
    pub fn prototype(
        &self,
        params: &[BasicMetadataTypeEnum<'c>],
        results: &[Ty],
    ) -> FunctionType<'c> {
        match results {
            [] => self.context.void_type().fn_type(params, false),
            [result] => self.ty(*result).fn_type(params, false),
            _ => {
                let fields: Vec<_> = results.iter().map(|&result| self.ty(result)).collect();
                self.context.struct_type(&fields, false).fn_type(params, false)
            }
        }
    }

    pub fn function(&mut self, id: FuncId) -> FunctionValue<'c> {
        let function = self.funcs.get(&id).copied().unwrap_or_else(|| self.declare(id, ""));
        self.funcs.insert(id, function);
        function
    }

    fn declare(&self, id: FuncId, suffix: &str) -> FunctionValue<'c> {
        let func = &self.compiler.module.funcs[id];
        let (convention, params) = match func.convention {
            Convention::Jump | Convention::Stacked(_) => {
                let Arity { ints, floats } = Arity::of(func);
                (convention::PRESERVE_NONE, [vec![Ty::I64; ints], vec![Ty::F64; floats]].concat())
            }
            Convention::Native(_) => {
                (convention::FAST, func.params.iter().map(|&param| func.locals[param]).collect())
            }
        };
        let params: Vec<_> = [self.pointer.into()]
            .into_iter()
            .chain(params.iter().map(|&ty| self.ty(ty).into()))
            .collect();
        let symbol = codegen::func_symbol(self.compiler.module, id) + suffix;
        let function =
            self.module.add_function(&symbol, self.prototype(&params, func.results()), None);
        function.set_call_conventions(convention);
        function.as_global_value().set_visibility(GlobalVisibility::Hidden);
        if let Convention::Stacked(_) = func.convention {
            // Keeps `instcombine` from fitting a call to this prototype by position, across register classes.
            function.add_attribute(
                AttributeLoc::Function,
                self.context.create_string_attribute("thunk", ""),
            );
        }
        function
    }

    /// What to call, with the worker, to reach a stub that preserves registers.
    pub fn cold_call(&mut self, stub: ExternId) -> (FunctionType<'c>, PointerValue<'c>) {
        let (prototype, Compiler { module, options, .. }) =
            (self.prototype(&[self.pointer.into()], &[]), self.compiler);
        let assembly = self.cold_calls.entry(stub).or_insert_with(|| {
            let (text, constraints) = (
                cold_call::call(options.arch, &module.externs[stub]),
                cold_call::constraints(options, self.effort),
            );
            self.context.create_inline_asm(prototype, text, constraints, true, false, None, false)
        });
        (prototype, *assembly)
    }

    /// A global, and the symbol's offset from it.
    pub fn symbol(&mut self, symbol: Symbol) -> (PointerValue<'c>, i64) {
        let bytes = |count| self.context.i8_type().array_type(count);
        match symbol {
            Symbol::Func(id) => (self.function(id).as_global_value().as_pointer_value(), 0),
            Symbol::Extern(id) => {
                // Declared as bytes, so that LLVM assumes nothing of it, be it code or data.
                let name = &self.compiler.module.externs[id];
                let global = self
                    .module
                    .get_global(name)
                    .unwrap_or_else(|| self.module.add_global(bytes(0), None, name));
                (global.as_pointer_value(), 0)
            }
            Symbol::Data(id) => {
                let (id, offset) = self.compiler.layout.place(id);
                let declare = || {
                    let segment = &self.compiler.layout.segments[id];
                    let global = self.module.add_global(bytes(segment.size), None, &id.to_string());
                    global.set_visibility(GlobalVisibility::Hidden);
                    global.set_constant(segment.contents == Contents::Constant);
                    global.set_alignment(8);
                    global.as_pointer_value()
                };
                (*self.segments.entry(id).or_insert_with(declare), offset)
            }
        }
    }

    /// The TBAA access tag of a class. All classes are siblings, and so disjoint.
    pub fn alias_tag(&mut self, alias: Alias) -> MetadataValue<'c> {
        let context = self.context;
        *self.alias_tags.entry(alias).or_insert_with(|| {
            let zero = context.i64_type().const_zero().into();
            let root = context.metadata_node(&[context.metadata_string("weft").into()]);
            let class = context.metadata_node(&[
                context.metadata_string(&format!("{alias:?}")).into(),
                root.into(),
                zero,
            ]);
            context.metadata_node(&[class.into(), class.into(), zero])
        })
    }

    /// Branch weights for successors of which some are cold.
    pub fn weights(&self, cold: &[bool]) -> MetadataValue<'c> {
        let weight = |&cold: &bool| {
            self.context.i32_type().const_int(if cold { 1 } else { 1 << 16 }, false).into()
        };
        let label: BasicMetadataValueEnum = self.context.metadata_string("branch_weights").into();
        self.context
            .metadata_node(&[label].into_iter().chain(cold.iter().map(weight)).collect::<Vec<_>>())
    }

    /// The function's entry in the line tables, if there are any.
    pub fn subprogram(&self, func: &Func) -> Option<DISubprogram<'c>> {
        let lines = self.lines.as_ref()?;
        let (file, line) = (lines.create_file(self.path(func.pos), "."), func.pos.line);
        let (scope, ty) = (
            file.as_debug_info_scope(),
            lines.create_subroutine_type(file, None, &[], DIFlags::ZERO),
        );
        let name = func.name.replace('\0', "");
        Some(lines.create_function(
            scope,
            &name,
            None,
            file,
            line,
            ty,
            false,
            true,
            line,
            DIFlags::ZERO,
            true,
        ))
    }

    /// Inlined code may come from another file than its function, which takes a scope to say.
    pub fn location(&self, subprogram: DISubprogram<'c>, pos: Pos) -> DILocation<'c> {
        let lines = self.lines.as_ref().expect("a subprogram comes from line tables");
        let file = lines.create_file(self.path(pos), ".");
        let scope = lines.create_lexical_block(subprogram.as_debug_info_scope(), file, pos.line, 0);
        lines.create_debug_location(self.context, pos.line, 0, scope.as_debug_info_scope(), None)
    }

    fn path(&self, pos: Pos) -> &str {
        self.compiler.module.files.get(pos.file as usize).map_or("weft", String::as_str)
    }
}
