//! Where arguments and results travel.
//!
//! Every jump passes the allocation pointer, a frame and then its values. `F64`s take float registers
//! and everything else, widened to a word, takes integer registers. What is left over goes through the worker.

use super::builder::{Builder, worker};
use std::mem::offset_of;
use weft_abi::{Descriptor, FRAME_PARENT, WORD, Worker};
use weft_flat::*;

pub const ON_RETURN: usize = offset_of!(Descriptor, on_return);
pub const ON_RAISE: usize = offset_of!(Descriptor, on_raise);

/// The registers that are still free, and the next slot in the worker.
pub struct Places {
    ints: usize,
    floats: usize,
    surplus: usize,
}

impl Places {
    pub fn new(ints: usize, floats: usize) -> Places {
        Places { ints, floats, surplus: 0 }
    }

    /// `None` for a register.
    pub fn next(&mut self, ty: Ty) -> Option<Address> {
        let free = if ty == Ty::F64 { &mut self.floats } else { &mut self.ints };
        if *free > 0 {
            *free -= 1;
            return None;
        }
        self.surplus += 1;
        assert!(self.surplus <= weft_abi::WORKER_SLOTS, "too many values are passed at once");
        Some(worker(offset_of!(Worker, surplus) + (self.surplus - 1) * WORD))
    }

    /// The types of the registers that such values take.
    pub fn registers(mut self, types: impl IntoIterator<Item = Ty>) -> Vec<Ty> {
        types.into_iter().filter(|&ty| self.next(ty).is_none()).map(register_type).collect()
    }
}

fn register_type(ty: Ty) -> Ty {
    if ty == Ty::F64 { Ty::F64 } else { Ty::I64 }
}

impl Builder<'_> {
    /// Places for parameters, of which `fixed` integer ones are taken.
    pub fn parameter_places(&self, fixed: usize) -> Places {
        let registers = self.shared.registers;
        Places::new(registers.ints - fixed, registers.floats)
    }

    /// Places for what a function returns, which must suit stacked code as well.
    pub fn result_places(&self) -> Places {
        Places::new(self.shared.results.0, self.shared.results.1)
    }

    /// The types of all the registers that results may take.
    pub fn result_register_types(&self) -> Vec<Ty> {
        [vec![Ty::I64; self.shared.results.0], vec![Ty::F64; self.shared.results.1]].concat()
    }

    /// Stores the values that do not fit in registers, and gives the others.
    pub fn send(
        &mut self,
        mut places: Places,
        values: impl IntoIterator<Item = Operand>,
    ) -> Operands {
        let mut in_registers = Operands::new();
        for value in values {
            let ty = self.type_of(value);
            match places.next(ty) {
                Some(slot) => self.store(slot, value, Alias::Worker),
                None if ty == Ty::F64 => in_registers.push(value),
                None => in_registers.push(self.widen(value)),
            }
        }
        in_registers
    }

    /// The inverse of `send`. `register` gives the next register, which has the type it is asked for.
    pub fn receive(
        &mut self,
        mut places: Places,
        types: impl IntoIterator<Item = Ty>,
        mut register: impl FnMut(&mut Self, Ty) -> Operand,
    ) -> Operands {
        let take = |ty| match places.next(ty) {
            Some(slot) => self.load(ty, slot, Alias::Worker),
            None => {
                let value = register(self, register_type(ty));
                if ty == Ty::F64 { value } else { self.narrow(value, ty) }
            }
        };
        types.into_iter().map(take).collect()
    }

    /// Makes `fixed` and then values of these types the function's parameters.
    pub fn parameters(
        &mut self,
        fixed: &[Local],
        places: Places,
        types: impl IntoIterator<Item = Ty>,
    ) -> Operands {
        self.func.params.extend(fixed);
        self.receive(places, types, |b, ty| {
            let param = b.local(ty);
            b.func.params.push(param);
            param.into()
        })
    }

    /// Starts a function that is jumped to or, if it is stacked, called.
    pub fn enter(&mut self, types: impl IntoIterator<Item = Ty>) -> Operands {
        let fixed = [self.alloc, self.frame];
        self.parameters(
            &fixed[..if self.stack.is_some() { 1 } else { 2 }],
            self.parameter_places(2),
            types,
        )
    }

    /// Starts the code that a frame runs for a return or a raise.
    pub fn enter_returned(&mut self, types: impl IntoIterator<Item = Ty>) -> Operands {
        self.parameters(&[self.alloc, self.frame], self.result_places(), types)
    }

    /// A tail call of code with this function's convention. Stacked code passes no frame.
    pub fn jump(&mut self, to: Operand, frame: Operand, values: impl IntoIterator<Item = Operand>) {
        self.jump_with(to, frame, self.parameter_places(2), values);
    }

    pub fn jump_with(
        &mut self,
        to: Operand,
        frame: Operand,
        places: Places,
        values: impl IntoIterator<Item = Operand>,
    ) {
        let mut args = Operands::from_elem(self.settled_alloc(), 1);
        args.extend(self.stack.is_none().then_some(frame));
        args.extend(self.send(places, values));
        self.exit(Exit::Jump { to, args });
    }

    /// The code at `offset` in the descriptor of a frame or a closure.
    pub fn code_of(&mut self, object: Operand, offset: usize) -> Operand {
        let descriptor = self.load_word(object, 0);
        self.load_word(descriptor, offset)
    }

    /// Returns (`ON_RETURN`) or raises (`ON_RAISE`) to the current frame.
    pub fn leave(&mut self, way: usize, values: impl IntoIterator<Item = Operand>) {
        if self.stack.is_some() {
            return self.leave_stacked(way, values.into_iter().collect());
        }
        let code = self.code_of(self.frame.into(), way);
        self.jump_with(code, self.frame.into(), self.result_places(), values);
    }

    pub fn pop_frame(&mut self) {
        let parent = self.load_word(self.frame, FRAME_PARENT);
        self.assign(self.frame, parent);
    }
}
