//! Runs hot recursive code on the machine stack, and writes its frames to the heap only on demand.
//!
//! # Note [Stacked code]
//! A stacked function is called natively, so its returns are predicted and its frame costs no allocation.
//! It returns the allocation pointer and its results. In place of the allocation pointer it may return an
//! odd *status*: the address of the trail's next entry plus [`RAISING`], with an exception, or that of a spare entry
//! plus [`UNWINDING`]. A caller can thus add to the trail without keeping the worker across the call.
//!
//! When the nursery is full, the worker is interrupted, the stack has grown as far as it may, or a
//! call may collect, the innermost function writes the heap frame that it would have had and returns
//! `UNWINDING`. So does each of its callers, down to [`Builder::run_stacked`], which links the frames into
//! the chain. The collector and the thieves thus see only heap frames, as for all other code.
//!
//! Returning to such a frame calls its function again with the stack limit set so that the check at its
//! entry fails. The cold path of that check switches to the *resume point* that the descriptor names.
//!
//! A heap check needs code to write and to read a frame, so one at the entry serves the whole function where it
//! can: after a call it may still allocate [`ROOM_AFTER_CALL`] bytes, which the nursery's overshoot covers for
//! every function on the stack. Resuming a frame does that check again on its behalf.
//!
//! Unwinding needs bounded room: a machine frame takes at least 16 bytes, and a function whose heap
//! frames exceed [`EXPANSION`] times that pads its machine frame.

use super::builder::{Builder, at, worker};
use super::convention::{ON_RAISE, ON_RETURN};
use super::heap::Live;
use super::layout::{Record, Rep};
use super::statics::{describe, extend, place_field, word};
use super::trail::trail_entry;
use super::{Common, Shared};
use crate::ir::Type;
use std::mem::offset_of;
use weft_abi::trail::LAST_ENTRY;
use weft_abi::{Descriptor, MACHINE_STACK, OVERSHOOT, UNWOUND_BYTES, WORD, Worker, entry};
use weft_flat::*;

const RAISING: i32 = 1;
const UNWINDING: i32 = 3;
const EXPANSION: usize = 16;
const ROOM_AFTER_CALL: usize = (OVERSHOOT - UNWOUND_BYTES) / (MACHINE_STACK / 16) / WORD * WORD;
const LARGEST_FRAME: usize = UNWOUND_BYTES - EXPANSION * MACHINE_STACK;

/// How a frame is resumed. Added to the resume point in its descriptor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Way {
    Return,
    Raise,
    Join,
}

pub const WAYS: u64 = 3;

/// What is gathered while a stacked function is built.
pub struct Stack {
    /// The function itself.
    code: Operand,
    points: Vec<(u64, Block)>,
    next_point: u64,
    /// The descriptors of the frames that its checks write, and the id of that data.
    pub descriptors: Data,
    data: DataId,
    largest_frame: usize,
    /// Where the next frame ends, while unwinding; or the exception.
    pub carried: Local,
}

/// The fields that make the descriptor of a stacked function's frame resume it at `point`.
pub fn resume_fields(code: Operand, point: u64) -> [(usize, Operand); 2] {
    [(offset_of!(Descriptor, stacked), code), (offset_of!(Descriptor, resume_point), word(point))]
}

/// What a descriptor holds if its frame's function goes on without a heap check after getting these results:
/// 1, and above it a bit for each integer register that holds a pointer. `None` if some are not in registers.
pub fn unchecked_results(shared: &Shared, results: &[Type]) -> Option<u64> {
    let (floats, ints): (Vec<Rep>, Vec<Rep>) =
        results.iter().map(|&ty| shared.layouts.rep(ty)).partition(|rep| rep.ty == Ty::F64);
    let pointers = ints.iter().enumerate().filter(|int| int.1.pointer).map(|(index, _)| 2 << index);
    (ints.len() <= shared.results.0 && floats.len() <= shared.results.1)
        .then(|| pointers.sum::<u64>() + 1)
}

macro_rules! field {
    ($name:ident) => {
        worker(offset_of!(Worker, $name))
    };
}

/// Inside a stacked function.
impl Builder<'_> {
    /// Resume points below `first_point` are left to the caller.
    pub fn become_stacked(
        &mut self,
        results: &[Ty],
        code: Operand,
        data: DataId,
        first_point: u64,
    ) {
        self.func.convention = Convention::Stacked(self.stacked_registers(results));
        let carried = self.local(Ty::I64);
        self.stack = Some(Stack {
            code,
            points: Vec::new(),
            next_point: first_point,
            descriptors: Data::default(),
            data,
            largest_frame: 0,
            carried,
        });
    }

    fn stack(&mut self) -> &mut Stack {
        self.stack.as_mut().expect("the function is stacked")
    }

    /// The allocation pointer, room for an exception at least, and the results.
    fn stacked_registers(&self, results: &[Ty]) -> Vec<Ty> {
        let registers = self.result_places().registers(results.iter().copied());
        let floats = registers.iter().filter(|ty| ty.is_float()).count();
        [vec![Ty::I64; 1 + (registers.len() - floats).max(1)], vec![Ty::F64; floats]].concat()
    }

    fn return_stacked(&mut self, status: Operand, values: &[Operand]) {
        let (mut ints, mut floats): (Vec<Operand>, Vec<Operand>) =
            values.iter().rev().partition(|&&value| self.type_of(value) == Ty::I64);
        ints.push(status);
        let next = |&ty: &Ty| {
            if ty.is_float() { floats.pop() } else { ints.pop() }.unwrap_or(Operand::Const(ty, 0))
        };
        let values = self.func.results().iter().map(next).collect();
        self.exit(Exit::Return(values));
    }

    pub fn leave_stacked(&mut self, way: usize, values: Operands) {
        if way == ON_RAISE {
            self.save_alloc();
            let length = self.trail_length();
            let status = self.address(trail_entry(length, RAISING));
            return self.pass_raise_on(status, values[0]);
        }
        let (alloc, values) = (self.settled_alloc(), self.send(self.result_places(), values));
        self.return_stacked(alloc, &values);
    }

    /// Raises with the allocation pointer already in the worker.
    pub fn pass_raise_on(&mut self, status: Operand, exception: Operand) {
        self.return_stacked(status, &[exception]);
    }

    /// Calls, and goes on where the callee has returned; if it has not, goes to `abnormal`.
    pub fn call_stacked(
        &mut self,
        code: Operand,
        args: Operands,
        results: &[Ty],
        abnormal: Block,
    ) -> Operands {
        let mut passed = Operands::from_elem(self.settled_alloc(), 1);
        passed.extend(self.send(self.parameter_places(2), args));
        let registers = self.call(Callee::Stacked(code), passed, &self.stacked_registers(results));
        let carried = self.stack().carried;
        self.assign(self.alloc, registers[0]);
        self.assign(carried, registers[1]);
        self.room = self.room.min(ROOM_AFTER_CALL);
        let returned = self.status_lacks(RAISING);
        self.branch_else(returned, false, abnormal);
        let (mut ints, mut floats): (Vec<Operand>, Vec<Operand>) =
            registers[1..].iter().rev().partition(|&&value| self.type_of(value) == Ty::I64);
        let register = |_: &mut Self, ty: Ty| {
            if ty.is_float() { floats.pop() } else { ints.pop() }
                .expect("the registers were counted")
        };
        self.receive(self.result_places(), results.iter().copied(), register)
    }

    fn status_lacks(&mut self, bit: i32) -> Operand {
        let masked = self.binary(BinaryOp::And, self.alloc.into(), word(bit as u64));
        self.compare(CompareOp::Eq, masked, word(0))
    }

    /// After an abnormal return of either kind.
    pub fn add_call_to_trail(&mut self) {
        self.note(at(self.alloc, -RAISING), self.current_place());
    }

    /// Ends the trail where a raise's status says.
    pub fn settle_trail(&mut self, status: Operand) {
        let start = self.address(trail_entry(word(0), RAISING));
        let length = self.binary(BinaryOp::Sub, status, start);
        self.set_trail_length(length);
    }

    /// After an abnormal return: goes on where it was a raise, and gives the block for unwinding.
    pub fn split_abnormal(&mut self) -> Block {
        let raised = self.status_lacks(UNWINDING - RAISING);
        self.branch(raised, false)
    }

    pub fn reload_alloc(&mut self) {
        self.reload(self.alloc, field!(alloc));
    }

    /// Writes this function's frame below those of its callees, and has its caller do the same. The status is in place.
    pub fn unwind(
        &mut self,
        descriptor: Operand,
        record: &Record,
        fields: impl IntoIterator<Item = Option<Operand>>,
    ) {
        let bytes = record.object_bytes();
        assert!(bytes <= LARGEST_FRAME, "a frame of {bytes} bytes is too large");
        let stack = self.stack();
        stack.largest_frame = stack.largest_frame.max(bytes);
        let end = stack.carried.into();
        let frame = self.offset(end, -(bytes as i32));
        self.store(at(frame, 0), descriptor, Alias::Worker);
        for (&(_, offset), value) in record.fields.iter().zip(fields) {
            value.into_iter().for_each(|value| {
                self.store(at(frame, WORD as i32 + offset), value, Alias::Worker)
            });
        }
        self.return_stacked(self.alloc.into(), &[frame]);
    }

    /// Goes on in a new block, which is entered with `frame` set when that frame is resumed at `point`.
    pub fn add_resume_point(&mut self, point: u64) {
        self.block = self.new_block(true);
        self.room = 0;
        let block = self.block;
        self.stack().points.push((point, block));
    }

    /// The values that a frame was resumed with.
    pub fn resumed_values(&mut self, types: impl IntoIterator<Item = Ty>) -> Operands {
        let mut next = [0, self.shared.results.0];
        self.receive(self.result_places(), types, |b, ty| {
            let next = &mut next[usize::from(ty.is_float())];
            *next += 1;
            b.load(ty, resumed_slot(*next - 1), Alias::Worker)
        })
    }

    /// Unwinds the whole machine stack and comes back here, with room in the nursery.
    pub fn empty_the_stack(&mut self, live: &Live) {
        let record =
            Record::of(std::iter::once(Rep::POINTER).chain(live.iter().map(|live| live.1)));
        let place = place_field(self.place);
        let stack = self.stack();
        let (point, offset) =
            (stack.next_point, extend(&mut stack.descriptors, size_of::<Descriptor>()));
        stack.next_point += 1;
        describe(&mut stack.descriptors, offset, &record, &resume_fields(stack.code, point));
        let code = [
            (ON_RETURN, Common::Resume(Way::Return).code()),
            (ON_RAISE, Common::PassRaise.code()),
            place,
        ];
        describe(&mut stack.descriptors, offset, &record, &code);
        let (descriptor, carried) =
            (Operand::Symbol(Symbol::Data(stack.data), offset as i32), stack.carried);
        self.save_alloc();
        let end = self.load(Ty::I64, field!(unwound_end), Alias::Worker);
        self.assign(carried, end);
        let status = self.address(trail_entry(word(LAST_ENTRY as u64), UNWINDING));
        self.assign(self.alloc, status);
        self.unwind(
            descriptor,
            &record,
            std::iter::once(None).chain(live.iter().map(|live| Some(live.0.into()))),
        );
        self.add_resume_point(point);
        for (&(to, _), &(_, offset)) in live.iter().zip(&record.fields[1..]) {
            self.push(Inst::Load {
                to,
                from: at(self.frame, WORD as i32 + offset),
                alias: Alias::Immutable,
                order: Order::Plain,
            });
        }
        self.unwindings += 1;
    }

    /// Runs `body` with the frame below the machine stack as the current one. The stack must be empty.
    pub fn with_base_frame<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        self.reload(self.frame, field!(base_frame));
        let result = body(self);
        self.store(field!(base_frame), self.frame.into(), Alias::Worker);
        result
    }

    /// Ends the entry block, whose parameters are `params`, once every resume point is known.
    pub fn guard_entry(
        &mut self,
        params: &Live,
        start: Block,
        makes_calls: bool,
        checks_heap: bool,
    ) {
        if self.stack().points.is_empty() && !checks_heap {
            return self.exit(Exit::Goto(start));
        }
        let (entry, position) = (self.block, self.local(Ty::I64));
        let first = self.func.blocks[entry].insts.len();
        let failed = self.new_block(true);
        let fail_if = |b: &mut Self, test| {
            let passed = b.new_block(false);
            b.exit(Exit::Branch { test, yes: failed, no: passed });
            b.block = passed;
        };
        // Either check fails when a frame is resumed.
        if makes_calls || !checks_heap {
            let limit =
                self.load_ordered(Ty::I64, field!(stack_limit), Alias::Worker, Order::Relaxed);
            let is_past = self.compare(CompareOp::ULt, position.into(), limit);
            fail_if(self, is_past);
        }
        if checks_heap {
            let is_full = self.is_past_limit();
            fail_if(self, is_full);
        }
        self.exit(Exit::Goto(start));

        self.block = failed;
        self.reload(self.frame, field!(resuming));
        let (is_fresh, resumes) =
            (self.compare(CompareOp::Eq, self.frame.into(), word(0)), self.new_block(true));
        self.branch_else(is_fresh, false, resumes);
        if makes_calls || checks_heap {
            self.empty_the_stack(params);
        }
        self.exit(Exit::Goto(start));

        self.block = resumes;
        self.store(field!(resuming), word(0), Alias::Worker);
        self.reload_alloc();
        let floor = self.load(Ty::I64, field!(stack_floor), Alias::Worker);
        self.set_stack_limit(floor);
        let (on, cases) = (
            self.load(Ty::I64, field!(resume_point), Alias::Worker),
            std::mem::take(&mut self.stack().points),
        );
        self.exit(Exit::Switch { on, cases, default: None });
        let needed = self.stack().largest_frame.div_ceil(EXPANSION);
        let reserve = if needed > 16 { needed as u32 } else { 0 };
        self.func.blocks[entry].insts.insert(first, Inst::StackAddress { to: position, reserve });
    }

    fn set_stack_limit(&mut self, value: Operand) {
        self.push(Inst::Store {
            to: field!(stack_limit),
            value,
            alias: Alias::Worker,
            order: Order::Relaxed,
        });
    }
}

fn resumed_slot(index: usize) -> Address {
    worker(offset_of!(Worker, resumed) + index * WORD)
}

/// The shared code between heap frames and the machine stack.
impl Builder<'_> {
    /// Calls stacked code from code whose frames are in the heap.
    pub fn jump_to_stacked(&mut self, code: Operand, frame: Operand, args: Operands) {
        self.store(field!(callee), code, Alias::Worker);
        self.jump(Common::CallStacked.code(), frame, args);
    }

    pub fn enter_call_stacked(&mut self) {
        let registers = self.shared.registers;
        let args = self
            .enter([vec![Ty::I64; registers.ints - 2], vec![Ty::F64; registers.floats]].concat());
        let (floor, code) =
            (self.set_stack_floor(), self.load(Ty::I64, field!(callee), Alias::Worker));
        self.set_stack_limit(floor);
        self.run_stacked(code, args);
    }

    /// What a stacked function's heap frame runs.
    pub fn enter_resume(&mut self, way: Way) {
        let values = self.enter(self.result_register_types());
        self.set_stack_floor();
        if way == Way::Return {
            self.check_heap_for_frame(&values[..self.shared.results.0]);
        } else if way == Way::Raise {
            self.add_frame_to_trail();
        }
        values
            .into_iter()
            .enumerate()
            .for_each(|(index, value)| self.store(resumed_slot(index), value, Alias::Worker));
        let (code, point) = (offset_of!(Descriptor, stacked), offset_of!(Descriptor, resume_point));
        let (code, point) =
            (self.code_of(self.frame.into(), code), self.code_of(self.frame.into(), point));
        let point = self.offset(point, way as i32);
        self.store(field!(resume_point), point, Alias::Worker);
        self.store(field!(resuming), self.frame.into(), Alias::Worker);
        self.set_stack_limit(word(u64::MAX));
        self.pop_frame();
        self.save_alloc();
        self.assign(self.alloc, word(u64::MAX));
        self.run_stacked(code, Operands::new());
    }

    /// `results` are the integer registers. See [`unchecked_results`].
    fn check_heap_for_frame(&mut self, results: &[Operand]) {
        let is_full = self.is_past_limit();
        let done = self.branch(is_full, true);
        // The place lies above them in this word.
        let bits = self.code_of(self.frame.into(), offset_of!(Descriptor, unchecked_results));
        let has_bit = |b: &mut Self, bit: usize| {
            let masked = b.binary(BinaryOp::And, bits, word(1 << bit));
            b.compare(CompareOp::Ne, masked, word(0))
        };
        let is_wanted = has_bit(self, 0);
        self.branch_else(is_wanted, true, done);
        let (mut roots, mut tests) = (Vec::new(), Vec::new());
        for (index, &result) in results.iter().enumerate() {
            let (to, test) = (self.local(Ty::I64), has_bit(self, index + 1));
            self.push(Inst::Select { to, test, args: [result, word(0)] });
            roots.push((to, Rep::POINTER));
            tests.push(test);
        }
        self.collecting(&roots, |b| b.call_cold(entry::COLLECT));
        for ((&result, (root, _)), test) in results.iter().zip(roots).zip(tests) {
            let to = result.local().expect("a parameter is a local");
            self.push(Inst::Select { to, test, args: [root.into(), result] });
        }
        self.fall_into(done);
    }

    fn set_stack_floor(&mut self) -> Operand {
        let position = self.local(Ty::I64);
        self.push(Inst::StackAddress { to: position, reserve: 0 });
        let bytes = self.load(Ty::I64, field!(stack_bytes), Alias::Worker);
        let floor = self.binary(BinaryOp::Sub, position.into(), bytes);
        self.store(field!(stack_floor), floor, Alias::Worker);
        floor
    }

    fn run_stacked(&mut self, code: Operand, args: Operands) {
        self.store(field!(base_frame), self.frame.into(), Alias::Worker);
        let types = [vec![Ty::I64], self.result_register_types()].concat();
        let results = self.call(
            Callee::Stacked(code),
            std::iter::once(self.alloc.into()).chain(args).collect(),
            &types,
        );
        self.assign(self.alloc, results[0]);
        self.reload(self.frame, field!(base_frame));
        let returned = self.status_lacks(RAISING);
        let abnormal = self.branch(returned, false);
        self.leave(ON_RETURN, results[1..].iter().copied());

        self.block = abnormal;
        let unwound = self.split_abnormal();
        self.settle_trail(results[0]);
        self.reload_alloc();
        self.leave(ON_RAISE, [results[1]]);

        self.block = unwound;
        let innermost = self.call_runtime(entry::UNWOUND, &[results[1]], &[Ty::I64])[0];
        self.assign(self.frame, innermost);
        self.reload_alloc();
        self.leave(ON_RETURN, []);
    }
}
