//! One Flat function to LLVM IR: locals, control flow and calls.

mod arithmetic;
mod memory;

use crate::unit::{Arity, UnitBuilder, convention};
use cranelift_entity::{PrimaryMap, SecondaryMap};
use inkwell::IntPredicate;
use inkwell::basic_block::BasicBlock;
use inkwell::builder::BuilderError;
use inkwell::types::FunctionType;
use inkwell::values::{
    BasicMetadataValueEnum, BasicValue, BasicValueEnum, CallSiteValue, FunctionValue,
    InstructionValue, IntValue, LLVMTailCallKind, PointerValue,
};
use weft_flat::{Block, Call, Callee, Exit, Func, Inst, Local, Operand, Symbol, Ty};

type Built<T = ()> = Result<T, BuilderError>;
type Value<'c> = BasicValueEnum<'c>;

#[derive(Clone, Copy, Default)]
enum Binding<'c> {
    #[default]
    Unassigned,
    Value(Value<'c>),
    /// An `I8` that is 0 or 1, held as the `i1` that a branch wants.
    Truth(IntValue<'c>),
    /// An `alloca`, which `mem2reg` turns into phis.
    Slot(PointerValue<'c>),
}

struct Translator<'a, 'u, 'c> {
    unit: &'a mut UnitBuilder<'u, 'c>,
    func: &'a Func,
    function: FunctionValue<'c>,
    arity: Arity,
    worker: PointerValue<'c>,
    locals: SecondaryMap<Local, Binding<'c>>,
    blocks: PrimaryMap<Block, BasicBlock<'c>>,
}

pub fn translate<'c>(unit: &mut UnitBuilder<'_, 'c>, func: &Func, function: FunctionValue<'c>) {
    let blocks =
        func.blocks.keys().map(|_| unit.context.append_basic_block(function, "")).collect();
    let worker = function.get_first_param().expect("the worker comes first").into_pointer_value();
    let locals = SecondaryMap::with_capacity(func.locals.len());
    let mut translator =
        Translator { unit, func, function, arity: Arity::of(func), worker, locals, blocks };
    if let Err(error) = translator.body() {
        panic!("{error}, in {func}");
    }
}

impl<'c> Translator<'_, '_, 'c> {
    fn body(&mut self) -> Built {
        let func = self.func;
        let subprogram = self.unit.subprogram(func);
        if let Some(subprogram) = subprogram {
            self.function.set_subprogram(subprogram);
        }
        for id in func.reverse_postorder() {
            let block = &func.blocks[id];
            self.unit.builder.position_at_end(self.blocks[id]);
            if let Some(subprogram) = subprogram {
                let pos = if block.pos.line == 0 { func.pos } else { block.pos };
                self.unit.builder.set_current_debug_location(self.unit.location(subprogram, pos));
            }
            if id == func.entry() {
                self.enter()?;
            }
            block.insts.iter().try_for_each(|inst| self.inst(inst))?;
            self.exit(&block.exit)?;
        }
        Ok(())
    }

    fn enter(&mut self) -> Built {
        let func = self.func;
        for local in func.reassigned() {
            self.locals[local] = Binding::Slot(
                self.unit.builder.build_alloca(self.unit.ty(func.locals[local]), "")?,
            );
        }
        let types = func.params.iter().map(|&param| func.locals[param]);
        for (&param, position) in func.params.iter().zip(self.positions(types)) {
            self.assign(
                param,
                self.function.get_nth_param(position as u32).expect("the prototype has room"),
            )?;
        }
        Ok(())
    }

    /// Where values of these types go in this function's prototype.
    fn positions(&self, types: impl Iterator<Item = Ty>) -> Vec<usize> {
        let floats_apart = !self.func.is_native();
        let mut last = [0, self.arity.ints];
        let next = |ty: Ty| {
            let last = &mut last[usize::from(floats_apart && ty.is_float())];
            *last += 1;
            *last
        };
        types.map(next).collect()
    }

    fn assign(&mut self, local: Local, value: Value<'c>) -> Built {
        match self.locals[local] {
            Binding::Slot(slot) => _ = self.unit.builder.build_store(slot, value)?,
            _ => self.locals[local] = Binding::Value(value),
        }
        Ok(())
    }

    fn assign_truth(&mut self, local: Local, truth: IntValue<'c>) -> Built {
        if let Binding::Slot(_) = self.locals[local] {
            return self.assign(local, self.byte(truth)?);
        }
        self.locals[local] = Binding::Truth(truth);
        Ok(())
    }

    fn byte(&self, truth: IntValue<'c>) -> Built<Value<'c>> {
        Ok(self.unit.builder.build_int_z_extend(truth, self.unit.context.i8_type(), "")?.into())
    }

    fn value(&mut self, operand: Operand) -> Built<Value<'c>> {
        let (context, builder) = (self.unit.context, &self.unit.builder);
        match operand {
            Operand::Local(local) => match self.locals[local] {
                Binding::Value(value) => Ok(value),
                Binding::Truth(truth) => self.byte(truth),
                Binding::Slot(slot) => {
                    builder.build_load(self.unit.ty(self.func.locals[local]), slot, "")
                }
                Binding::Unassigned => {
                    panic!("{local} is read before it is assigned in {}", self.func)
                }
            },
            // Going through the bits keeps a NaN's payload.
            Operand::Const(Ty::F32, bits) => builder.build_bit_cast(
                context.i32_type().const_int(bits, false),
                context.f32_type(),
                "",
            ),
            Operand::Const(Ty::F64, bits) => builder.build_bit_cast(
                context.i64_type().const_int(bits, false),
                context.f64_type(),
                "",
            ),
            Operand::Const(ty, bits) => {
                Ok(self.unit.ty(ty).into_int_type().const_int(bits, false).into())
            }
            Operand::Symbol(..) | Operand::Worker => {
                let pointer = self.pointer(operand)?;
                Ok(self.unit.builder.build_ptr_to_int(pointer, context.i64_type(), "")?.into())
            }
        }
    }

    fn int(&mut self, operand: Operand) -> Built<IntValue<'c>> {
        Ok(self.value(operand)?.into_int_value())
    }

    fn truth(&mut self, operand: Operand) -> Built<IntValue<'c>> {
        if let Operand::Local(local) = operand
            && let Binding::Truth(truth) = self.locals[local]
        {
            return Ok(truth);
        }
        let byte = self.int(operand)?;
        self.unit.builder.build_int_compare(
            IntPredicate::NE,
            byte,
            byte.get_type().const_zero(),
            "",
        )
    }

    fn inst(&mut self, inst: &Inst) -> Built {
        let locals = &self.func.locals;
        let (to, value) = match *inst {
            Inst::Move { to, from } => (to, self.value(from)?),
            Inst::Unary { to, op, arg } => (to, self.unary(op, arg, locals[to])?),
            Inst::Binary { to, op, args } => (to, self.binary(op, args)?),
            Inst::Compare { to, op, args } => {
                let truth = self.compare(op, args)?;
                return self.assign_truth(to, truth);
            }
            Inst::Overflowing { to, overflow, op, args } => {
                let (result, overflowed) = self.overflowing(op, args)?;
                self.assign_truth(overflow, overflowed)?;
                (to, result)
            }
            Inst::Select { to, test, args } => {
                let (test, yes, no) =
                    (self.truth(test)?, self.value(args[0])?, self.value(args[1])?);
                let chosen = self.unit.builder.build_select(test, yes, no, "")?;
                // Otherwise LLVM may make it a branch again.
                if let Some(select) = chosen.as_instruction_value() {
                    let context = self.unit.context;
                    select
                        .set_metadata(
                            context.metadata_node(&[]),
                            context.get_kind_id("unpredictable"),
                        )
                        .expect("it is a node");
                }
                (to, chosen)
            }
            Inst::Load { to, from, alias, order } => {
                (to, self.load(locals[to], from, alias, order)?)
            }
            Inst::CompareSwap { to, at, expected, new } => {
                (to, self.compare_swap(at, expected, new)?)
            }
            Inst::FetchAdd { to, at, amount } => (to, self.fetch_add(at, amount)?),
            Inst::StackAddress { to, reserve } => (to, self.stack_address(reserve)?),
            Inst::Store { to, value, alias, order } => return self.store(to, value, alias, order),
            Inst::CopyBytes { to, from, count } => return self.copy_bytes(to, from, count),
            Inst::ZeroBytes { to, count } => return self.zero_bytes(to, count),
            Inst::Call(ref call) => return self.call(call),
        };
        self.assign(to, value)
    }

    fn call_with(
        &mut self,
        convention: u32,
        prototype: FunctionType<'c>,
        callee: Operand,
        args: &[BasicMetadataValueEnum<'c>],
    ) -> Built<CallSiteValue<'c>> {
        let callee = self.pointer(callee)?;
        let call = self.unit.builder.build_indirect_call(prototype, callee, args, "")?;
        call.set_call_convention(convention);
        Ok(call)
    }

    fn call(&mut self, call: &Call) -> Built {
        let (convention, callee) = match call.callee {
            Callee::Native(id) => (convention::FAST, Operand::Symbol(Symbol::Func(id), 0)),
            Callee::Stacked(callee) => (convention::PRESERVE_NONE, callee),
            Callee::C(callee) => (convention::C, callee),
            Callee::Cold { preserving, .. } => {
                let (prototype, assembly) = self.unit.cold_call(preserving);
                return self
                    .unit
                    .builder
                    .build_indirect_call(prototype, assembly, &[self.worker.into()], "")
                    .map(drop);
            }
        };
        let mut args: Vec<Value> =
            Vec::from_iter((convention != convention::C).then(|| self.worker.into()));
        for &operand in &call.args {
            args.push(self.value(operand)?);
        }
        let params: Vec<_> = args.iter().map(|arg| arg.get_type().into()).collect();
        let results: Vec<_> = call.results.iter().map(|&result| self.func.locals[result]).collect();
        let args: Vec<_> = args.into_iter().map(Into::into).collect();
        let site =
            self.call_with(convention, self.unit.prototype(&params, &results), callee, &args)?;
        match (site.try_as_basic_value().basic(), &call.results[..]) {
            (None, _) => Ok(()),
            (Some(value), &[result]) => self.assign(result, value),
            (Some(values), results) => results.iter().zip(0..).try_for_each(|(&result, index)| {
                let value =
                    self.unit.builder.build_extract_value(values.into_struct_value(), index, "")?;
                self.assign(result, value)
            }),
        }
    }

    fn exit(&mut self, exit: &Exit) -> Built {
        match exit {
            Exit::Goto(to) => _ = self.unit.builder.build_unconditional_branch(self.blocks[*to])?,
            Exit::Branch { test, yes, no } => {
                let test = self.truth(*test)?;
                let branch = self.unit.builder.build_conditional_branch(
                    test,
                    self.blocks[*yes],
                    self.blocks[*no],
                )?;
                self.weigh(branch, [Some(*yes), Some(*no)].into_iter());
            }
            Exit::Switch { on, cases, default } => self.switch(*on, cases, *default)?,
            Exit::Jump { to, args } => self.jump(*to, args)?,
            Exit::Return(values) => {
                let values =
                    values.iter().map(|&value| self.value(value)).collect::<Built<Vec<_>>>()?;
                match &values[..] {
                    [] => self.unit.builder.build_return(None),
                    [value] => self.unit.builder.build_return(Some(value)),
                    values => self.unit.builder.build_aggregate_return(values),
                }?;
            }
            Exit::Unreachable => _ = self.unit.builder.build_unreachable()?,
        }
        Ok(())
    }

    /// Marks the cold successors of a branch, if it has warm ones too. `None` is one that is never taken.
    fn weigh(
        &self,
        branch: InstructionValue<'c>,
        successors: impl Iterator<Item = Option<Block>> + Clone,
    ) {
        let is_cold = |block: Block| self.func.blocks[block].cold;
        if successors.clone().flatten().any(is_cold) && !successors.clone().flatten().all(is_cold) {
            let cold: Vec<_> = successors.map(|block| block.is_none_or(is_cold)).collect();
            branch
                .set_metadata(self.unit.weights(&cold), self.unit.weights_kind)
                .expect("weights are a node");
        }
    }

    fn switch(&mut self, on: Operand, cases: &[(u64, Block)], default: Option<Block>) -> Built {
        let on = self.int(on)?;
        let arms: Vec<_> = cases
            .iter()
            .map(|&(value, to)| (on.get_type().const_int(value, false), self.blocks[to]))
            .collect();
        let otherwise = default.map_or_else(
            || self.unit.context.append_basic_block(self.function, ""),
            |to| self.blocks[to],
        );
        let switch = self.unit.builder.build_switch(on, otherwise, &arms)?;
        self.weigh(switch, [default].into_iter().chain(cases.iter().map(|&(_, to)| Some(to))));
        if default.is_none() {
            self.unit.builder.position_at_end(otherwise);
            self.unit.builder.build_unreachable()?;
        }
        Ok(())
    }

    fn jump(&mut self, to: Operand, operands: &[Operand]) -> Built {
        let mut args: Vec<BasicMetadataValueEnum> = vec![self.worker.into()];
        args.resize(1 + self.arity.ints, self.unit.context.i64_type().get_poison().into());
        args.resize(
            args.len() + self.arity.floats,
            self.unit.context.f64_type().get_poison().into(),
        );
        for (&operand, position) in
            operands.iter().zip(self.positions(operands.iter().map(|&arg| self.func.type_of(arg))))
        {
            args[position] = self.value(operand)?.into();
        }
        let call =
            self.call_with(convention::PRESERVE_NONE, self.function.get_type(), to, &args)?;
        call.set_tail_call_kind(LLVMTailCallKind::LLVMTailCallKindMustTail);
        let results = call.try_as_basic_value().basic();
        self.unit.builder.build_return(results.as_ref().map(|results| results as _)).map(drop)
    }
}
