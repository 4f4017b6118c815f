//! Addresses, loads, stores and atomic operations.

use super::{Built, Translator, Value};
use inkwell::types::BasicType;
use inkwell::values::{BasicValue, InstructionValue, IntValue, PointerValue};
use inkwell::{AtomicOrdering, AtomicRMWBinOp};
use weft_flat::codegen::Arch;
use weft_flat::{Address, Alias, Effort, Operand, Order, Ty};

impl<'c> Translator<'_, '_, 'c> {
    pub(super) fn pointer(&mut self, operand: Operand) -> Built<PointerValue<'c>> {
        match operand {
            Operand::Worker => Ok(self.worker),
            Operand::Symbol(symbol, offset) => {
                let (global, start) = self.unit.symbol(symbol);
                self.offset(global, start + i64::from(offset))
            }
            Operand::Local(_) | Operand::Const(..) => {
                let address = self.int(operand)?;
                self.unit.builder.build_int_to_ptr(address, self.unit.pointer, "")
            }
        }
    }

    fn step(
        &self,
        base: PointerValue<'c>,
        stride: impl BasicType<'c>,
        count: IntValue<'c>,
    ) -> Built<PointerValue<'c>> {
        // SAFETY: one index suits any sized type. That the result stays within its object is a rule of Flat.
        unsafe { self.unit.builder.build_in_bounds_gep(stride, base, &[count], "") }
    }

    fn offset(&self, base: PointerValue<'c>, bytes: i64) -> Built<PointerValue<'c>> {
        let context = self.unit.context;
        if bytes == 0 {
            Ok(base)
        } else {
            self.step(base, context.i8_type(), context.i64_type().const_int(bytes as u64, true))
        }
    }

    /// The index goes last, so that the rest can leave a loop.
    fn address(&mut self, address: Address) -> Built<PointerValue<'c>> {
        let base = self.pointer(address.base)?;
        let start = self.offset(base, address.offset.into())?;
        let Some((index, scale)) = address.index else { return Ok(start) };
        let index = self.int(index)?;
        self.step(start, self.unit.context.i8_type().array_type(scale), index)
    }

    fn describe(&mut self, access: InstructionValue<'c>, ty: Ty, alias: Alias, order: Order) {
        const IS_ACCESS: &str = "the instruction is a load or a store";
        access
            .set_metadata(self.unit.alias_tag(alias), self.unit.alias_kind)
            .expect("a tag is a node");
        access
            .set_alignment(if order == Order::Plain { 1 } else { ty.bits() / 8 })
            .expect(IS_ACCESS);
        match order {
            Order::Plain => {}
            // Each run of a function without loops reads the heap limit afresh, and a plain load folds into its comparison.
            Order::Relaxed if alias == Alias::Worker && self.func.effort == Effort::Straight => {}
            // An aligned volatile access is atomic on both targets. LLVM takes a `monotonic` one to overwrite
            // all of memory, so one poll would keep every load inside its loop.
            Order::Relaxed => access.set_volatile(true).expect(IS_ACCESS),
            Order::Release => access.set_atomic_ordering(AtomicOrdering::Release).expect(IS_ACCESS),
        }
    }

    pub(super) fn load(
        &mut self,
        ty: Ty,
        from: Address,
        alias: Alias,
        order: Order,
    ) -> Built<Value<'c>> {
        let address = self.address(from)?;
        let value = self.unit.builder.build_load(self.unit.ty(ty), address, "")?;
        self.describe(
            value.as_instruction_value().expect("a load is an instruction"),
            ty,
            alias,
            order,
        );
        Ok(value)
    }

    pub(super) fn store(
        &mut self,
        to: Address,
        value: Operand,
        alias: Alias,
        order: Order,
    ) -> Built {
        let (ty, address, value) =
            (self.func.type_of(value), self.address(to)?, self.value(value)?);
        let store = self.unit.builder.build_store(address, value)?;
        self.describe(store, ty, alias, order);
        Ok(())
    }

    pub(super) fn stack_address(&mut self, reserve: u32) -> Built<Value<'c>> {
        let (context, builder) = (self.unit.context, &self.unit.builder);
        let word = context.i64_type();
        if reserve > 0 {
            let room = builder.build_alloca(context.i8_type().array_type(reserve), "")?;
            return Ok(builder.build_ptr_to_int(room, word, "")?.into());
        }
        let name = if self.unit.compiler.options.arch == Arch::X86_64 { "rsp" } else { "sp" };
        let register = context.metadata_node(&[context.metadata_string(name).into()]);
        self.intrinsic_at(word.into(), "llvm.read_register", &[register.into()])
    }

    pub(super) fn compare_swap(
        &mut self,
        at: Address,
        expected: Operand,
        new: Operand,
    ) -> Built<Value<'c>> {
        let (address, expected, new) = (self.address(at)?, self.int(expected)?, self.int(new)?);
        let order = AtomicOrdering::SequentiallyConsistent;
        let outcome = self.unit.builder.build_cmpxchg(address, expected, new, order, order)?;
        self.unit.builder.build_extract_value(outcome, 0, "")
    }

    pub(super) fn fetch_add(&mut self, at: Address, amount: Operand) -> Built<Value<'c>> {
        let (address, amount) = (self.address(at)?, self.int(amount)?);
        let order = AtomicOrdering::SequentiallyConsistent;
        Ok(self.unit.builder.build_atomicrmw(AtomicRMWBinOp::Add, address, amount, order)?.into())
    }

    pub(super) fn copy_bytes(&mut self, to: Operand, from: Operand, count: Operand) -> Built {
        let (to, from, count) = (self.pointer(to)?, self.pointer(from)?, self.int(count)?);
        self.unit.builder.build_memmove(to, 1, from, 1, count).map(drop)
    }

    pub(super) fn zero_bytes(&mut self, to: Operand, count: Operand) -> Built {
        let (to, count) = (self.pointer(to)?, self.int(count)?);
        self.unit
            .builder
            .build_memset(to, 1, self.unit.context.i8_type().const_zero(), count)
            .map(drop)
    }
}
