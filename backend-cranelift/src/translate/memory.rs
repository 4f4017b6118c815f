//! Loads, stores and atomic operations.

use super::{Translator, machine_type};
use cranelift_codegen::ir::{
    AtomicRmwOp, InstBuilder, MemFlagsData, StackSlotData, StackSlotKind, Type, Value, types,
};
use weft_flat::codegen::Arch;
use weft_flat::{Address, Operand, Order, Ty};

const UNALIGNED: MemFlagsData = MemFlagsData::new().with_notrap();
const ALIGNED: MemFlagsData = MemFlagsData::trusted();

impl Translator<'_> {
    /// The address without its offset, which a plain access takes as an immediate.
    fn indexed(&mut self, address: Address) -> Value {
        let base = self.value(address.base);
        let Some((index, scale)) = address.index else { return base };
        let index = self.value(index);
        let scaled = match scale {
            1 => index,
            _ if scale.is_power_of_two() => {
                self.builder.ins().ishl_imm_u(index, i64::from(scale.ilog2()))
            }
            _ => self.builder.ins().imul_imm_u(index, i64::from(scale)),
        };
        self.builder.ins().iadd(base, scaled)
    }

    fn whole(&mut self, address: Address) -> Value {
        let indexed = self.indexed(address);
        if address.offset == 0 {
            indexed
        } else {
            self.builder.ins().iadd_imm_s(indexed, i64::from(address.offset))
        }
    }

    fn reinterpret(&mut self, value: Value, ty: Type) -> Value {
        if self.builder.func.dfg.value_type(value) == ty {
            value
        } else {
            self.builder.ins().bitcast(ty, MemFlagsData::new(), value)
        }
    }

    /// An aligned plain load is atomic on both targets, but the optimiser would merge it with an earlier one.
    pub(super) fn load(&mut self, ty: Ty, from: Address, order: Order) -> Value {
        let ty = machine_type(ty);
        if order == Order::Plain || !self.optimised {
            let address = self.indexed(from);
            return self.builder.ins().load(ty, UNALIGNED, address, from.offset);
        }
        let address = self.whole(from);
        let bits = self.builder.ins().atomic_load(ty.as_int(), ALIGNED, address);
        self.reinterpret(bits, ty)
    }

    /// On x86-64 every store releases, and `atomic_store` would add an `mfence`.
    pub(super) fn store(&mut self, to: Address, value: Operand, order: Order) {
        let (ty, value) = (machine_type(self.func.type_of(value)), self.value(value));
        if order == Order::Release && self.compiler.options.arch == Arch::Aarch64 {
            let (bits, address) = (self.reinterpret(value, ty.as_int()), self.whole(to));
            self.builder.ins().atomic_store(ALIGNED, bits, address);
        } else {
            let address = self.indexed(to);
            self.builder.ins().store(UNALIGNED, value, address, to.offset);
        }
    }

    pub(super) fn stack_address(&mut self, reserve: u32) -> Value {
        if reserve == 0 {
            return self.builder.ins().get_stack_pointer(types::I64);
        }
        let slot = self.builder.create_sized_stack_slot(StackSlotData::new(
            StackSlotKind::ExplicitSlot,
            reserve,
            3,
        ));
        self.builder.ins().stack_addr(types::I64, slot, 0)
    }

    pub(super) fn compare_swap(&mut self, at: Address, expected: Operand, new: Operand) -> Value {
        let (address, expected, new) = (self.whole(at), self.value(expected), self.value(new));
        self.builder.ins().atomic_cas(ALIGNED, address, expected, new)
    }

    pub(super) fn fetch_add(&mut self, at: Address, amount: Operand) -> Value {
        let (ty, address, amount) =
            (machine_type(self.func.type_of(amount)), self.whole(at), self.value(amount));
        self.builder.ins().atomic_rmw(ty, ALIGNED, AtomicRmwOp::Add, address, amount)
    }
}
