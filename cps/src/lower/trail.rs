//! Notes where an exception is raised and which frames it leaves. See Note [The trail] in `weft_abi::trail`.

use super::body::Body;
use super::builder::{Builder, at, worker};
use super::convention::ON_RAISE;
use super::places;
use super::statics::word;
use crate::ir::{self, PlaceId};
use std::mem::offset_of;
use weft_abi::trail::*;
use weft_abi::{Descriptor, Worker, entry};
use weft_flat::*;

macro_rules! field {
    ($name:ident) => {
        worker(offset_of!(Worker, trail.$name))
    };
}

fn half(value: u32) -> Operand {
    Operand::Const(Ty::I32, value.into())
}

/// So many bytes past the entry that starts `offset` bytes into the trail.
pub fn trail_entry(offset: Operand, past: i32) -> Address {
    let entries = worker(offset_of!(Worker, trail_entries));
    Address { index: Some((offset, 1)), offset: entries.offset + past, ..entries }
}

impl Body<'_> {
    pub fn lower_raising(&mut self, place: PlaceId, exception: Option<Operand>) {
        let number = self.shared.places.of_raise(self.plan.id, place);
        let Some(exception) = exception else { return self.b.start_trail(number) };
        let is_own = places::is_shown(self.shared.program, self.plan.func.places[place]);
        self.b.rejoin_trail(exception, number, if is_own { REJOINS | AGAIN } else { REJOINS });
    }

    /// Checks that fail on different lines share all but the store of their place.
    pub fn raise_constant(&mut self, exception: ir::Value) {
        let known = self.raises.get(&exception).copied();
        let block = known.unwrap_or_else(|| self.b.new_block(false));
        self.b.fall_into(block);
        if known.is_none() {
            self.raises.insert(exception, block);
            let exception = self.operand(exception);
            self.go(ir::Cont::RAISE, &[exception]);
        }
    }
}

impl Builder<'_> {
    pub fn note(&mut self, to: Address, value: Operand) {
        if self.shared.leaves_trails {
            self.store(to, value, Alias::Worker);
        }
    }

    fn start_trail(&mut self, place: u32) {
        // As a word, so that the length is cleared too.
        self.note(field!(origin), word(place.into()));
    }

    /// Goes on with the trail if it is that of `exception`, and otherwise starts one.
    fn rejoin_trail(&mut self, exception: Operand, place: u32, flags: u32) {
        let [same, other, done] = [(); 3].map(|()| self.new_block(false));
        let origin = self.load(Ty::I32, field!(origin), Alias::Worker);
        let flag = self.binary(BinaryOp::And, origin, half(CAUGHT));
        let is_caught = self.compare(CompareOp::Ne, flag, half(0));
        self.branch_else(is_caught, false, other);
        let caught = self.load(Ty::I64, field!(caught), Alias::Worker);
        let test = self.compare(CompareOp::Eq, caught, exception);
        self.exit(Exit::Branch { test, yes: same, no: other });

        self.block = other;
        if self.shared.keeps_trails {
            let found = self.call_runtime(entry::RECALL_TRAIL, &[exception], &[Ty::I64])[0];
            let is_new = self.compare(CompareOp::Eq, found, word(0));
            self.branch_else(is_new, false, same);
        }
        self.start_trail(place);
        self.exit(Exit::Goto(done));

        self.block = same;
        self.add_to_trail(half(place | flags));
        self.fall_into(done);
    }

    pub fn note_caught(&mut self, exception: Operand) {
        let origin = self.load(Ty::I32, field!(origin), Alias::Worker);
        let origin = self.binary(BinaryOp::Or, origin, half(CAUGHT));
        self.note(field!(origin), origin);
        self.note(field!(caught), exception);
    }

    pub fn note_here(&mut self) {
        let place = if self.stack.is_some() { 0 } else { self.place };
        self.store(field!(here), word(place.into()), Alias::Worker);
    }

    /// For a profile, which charges a sample of allocation to the last place before the heap check.
    pub fn note_allocator(&mut self) {
        self.store(worker(offset_of!(Worker, allocator)), word(self.place.into()), Alias::Worker);
    }

    pub fn trail_length(&mut self) -> Operand {
        if !self.shared.leaves_trails {
            return word(0);
        }
        let length = self.load(Ty::I32, field!(length), Alias::Worker);
        let length = self.binary(BinaryOp::And, length, half(LENGTH_MASK as u32));
        self.widen(length)
    }

    pub fn set_trail_length(&mut self, length: Operand) {
        let length = self.narrow(length, Ty::I32);
        self.note(field!(length), length);
    }

    /// Gives the new length.
    pub fn add_to_trail(&mut self, place: Operand) -> Operand {
        let length = self.trail_length();
        self.note(trail_entry(length, 0), place);
        let length = self.offset(length, ENTRY_BYTES as i32);
        self.set_trail_length(length);
        length
    }

    pub fn current_place(&self) -> Operand {
        half(self.place)
    }

    /// An exception has reached the current frame, which is in the heap.
    pub fn add_frame_to_trail(&mut self) {
        let descriptor = self.load_word(self.frame, 0);
        let place = at(descriptor, offset_of!(Descriptor, place) as i32);
        let place = self.load(Ty::I32, place, Alias::Immutable);
        let length = self.add_to_trail(place);
        let is_long = self.compare(CompareOp::ULt, word(LONGEST as u64), length);
        let done = self.branch(is_long, true);
        self.call_cold(entry::FOLD_TRAIL);
        self.fall_into(done);
    }

    pub fn pass_raise(&mut self) {
        let exception = self.enter_returned([Ty::I64]);
        self.add_frame_to_trail();
        self.pop_frame();
        self.leave(ON_RAISE, exception);
    }
}
