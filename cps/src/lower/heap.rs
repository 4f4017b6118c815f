//! Allocation, heap checks and the write barrier.

use super::builder::{Builder, at, worker};
use super::layout::{Record, Rep};
use super::statics::word;
use std::mem::offset_of;
use weft_abi::{ALLOCATION_SLACK, SEQUENCE_DATA, SEQUENCE_LENGTH, WORD, Worker, entry};
use weft_flat::*;

/// The values needed after something that may collect, apart from the frame.
pub type Live = [(Local, Rep)];

pub fn root_slot(index: usize) -> Address {
    worker(offset_of!(Worker, roots) + index * WORD)
}

impl Builder<'_> {
    /// Runs `calls`, which may collect, with the live pointers in the worker.
    pub fn collecting<T>(&mut self, live: &Live, calls: impl FnOnce(&mut Self) -> T) -> T {
        if self.stack.is_none() {
            return self.with_roots(live, calls);
        }
        self.empty_the_stack(live);
        self.with_base_frame(|b| b.with_roots(live, calls))
    }

    fn with_roots<T>(&mut self, live: &Live, calls: impl FnOnce(&mut Self) -> T) -> T {
        let pointers = live.iter().filter(|live| live.1.pointer).map(|live| live.0);
        let roots: Vec<Local> = std::iter::once(self.frame).chain(pointers).collect();
        assert!(roots.len() < weft_abi::WORKER_SLOTS, "{} pointers are live at once", roots.len());
        for (index, &root) in roots.iter().enumerate() {
            self.store(root_slot(index), root.into(), Alias::Worker);
        }
        self.store(worker(offset_of!(Worker, root_count)), word(roots.len() as u64), Alias::Worker);
        self.note_here();
        self.save_alloc();
        let result = calls(self);
        self.reload(self.alloc, worker(offset_of!(Worker, alloc)));
        roots.iter().enumerate().for_each(|(index, &root)| self.reload(root, root_slot(index)));
        self.room = 0;
        result
    }

    /// Runs a `call` that may allocate an `IntInf`, and hands over the roots only if there is no room.
    pub fn making_int_inf(
        &mut self,
        live: &Live,
        call: impl FnOnce(&mut Self) -> Operand,
    ) -> Operand {
        self.store(worker(offset_of!(Worker, root_count)), word(0), Alias::Worker);
        self.save_alloc();
        let (result, first) = (self.local(Ty::I64), call(self));
        self.reload_alloc();
        self.assign(result, first);
        let is_deferred = self.compare(CompareOp::Eq, first, word(0));
        let done = self.branch(is_deferred, true);
        let deferred =
            self.collecting(live, |b| b.call_runtime(entry::DEFERRED_INT, &[], &[Ty::I64]))[0];
        self.assign(result, deferred);
        self.fall_into(done);
        result.into()
    }

    pub fn save_alloc(&mut self) {
        let alloc = self.settled_alloc();
        self.store(worker(offset_of!(Worker, alloc)), alloc, Alias::Worker);
    }

    pub fn reload(&mut self, to: Local, from: Address) {
        self.push(Inst::Load { to, from, alias: Alias::Worker, order: Order::Plain });
    }

    /// Whether the nursery is full or the worker has been interrupted.
    pub fn is_past_limit(&mut self) -> Operand {
        let alloc = self.settled_alloc();
        let limit = self.load_ordered(
            Ty::I64,
            worker(offset_of!(Worker, limit)),
            Alias::Worker,
            Order::Relaxed,
        );
        self.compare(CompareOp::ULt, limit, alloc)
    }

    /// Makes room for the slack. This is also the poll.
    pub fn check_heap(&mut self, live: &Live) {
        let full = self.is_past_limit();
        let done = self.branch(full, true);
        match self.stack {
            Some(_) => self.empty_the_stack(live),
            None => self.with_roots(live, |b| b.call_cold(entry::COLLECT)),
        }
        self.fall_into(done);
        self.room = ALLOCATION_SLACK;
    }

    /// A new object whose address carries `tag`. `live` includes the pointers among `fields`, and matters
    /// only if there is no room. A field that is `None` is left unwritten.
    pub fn allocate(
        &mut self,
        header: Operand,
        record: &Record,
        fields: impl IntoIterator<Item = Option<Operand>>,
        tag: i32,
        live: &Live,
    ) -> Operand {
        let bytes = record.object_bytes();
        let fields =
            record.fields.iter().zip(fields).filter_map(|(&field, value)| Some((field, value?)));
        if bytes > ALLOCATION_SLACK.max(self.room) {
            let object = self.collecting(live, |b| {
                b.call_runtime(entry::ALLOCATE, &[header, word(0)], &[Ty::I64])
            })[0];
            for ((rep, offset), value) in fields {
                self.store_mutable(
                    at(object, WORD as i32 + offset),
                    value,
                    rep.pointer,
                    record.alias(rep),
                );
            }
            return self.offset(object, tag);
        }
        if self.room < bytes {
            self.check_heap(live);
        }
        let start = self.pending;
        self.store(at(self.alloc, start), header, Alias::Immutable);
        for ((rep, offset), value) in fields {
            self.store(at(self.alloc, start + WORD as i32 + offset), value, record.alias(rep));
        }
        self.pending += bytes as i32;
        self.room -= bytes;
        self.binary(BinaryOp::Add, self.alloc.into(), word((start + tag) as u64))
    }

    /// A new sequence with cleared pointer slots: in line if it fits in the slack.
    pub fn allocate_sequence(&mut self, to: Local, element: &Record, length: Operand, live: &Live) {
        let header = word(element.sequence_header().0);
        let most =
            (ALLOCATION_SLACK - SEQUENCE_DATA).checked_div(element.bytes).unwrap_or(usize::MAX);
        let (slow, done) = (self.new_block(true), self.new_block(false));
        let is_small = self.compare(CompareOp::ULe, length, word(most as u64));
        self.branch_else(is_small, false, slow);
        let (full, fast) = (self.is_past_limit(), self.new_block(false));
        self.exit(Exit::Branch { test: full, yes: slow, no: fast });

        self.block = fast;
        self.store(at(self.alloc, 0), header, Alias::Immutable);
        self.store(at(self.alloc, SEQUENCE_LENGTH as i32), length, Alias::Immutable);
        self.assign(to, self.alloc.into());
        let mut bytes = self.binary(BinaryOp::Mul, length, word(element.bytes as u64));
        if !element.bytes.is_multiple_of(WORD) {
            bytes = self.offset(bytes, WORD as i32 - 1);
            bytes = self.binary(BinaryOp::And, bytes, word(!(WORD as u64 - 1)));
        }
        let data = self.offset(to.into(), SEQUENCE_DATA as i32);
        if element.pointers > 0 {
            self.push(Inst::ZeroBytes { to: data, count: bytes });
        }
        self.push(Inst::Binary { to: self.alloc, op: BinaryOp::Add, args: [data, bytes] });
        self.exit(Exit::Goto(done));

        self.block = slow;
        let object = self
            .collecting(live, |b| b.call_runtime(entry::ALLOCATE, &[header, length], &[Ty::I64]))
            [0];
        self.assign(to, object);
        self.fall_into(done);
    }

    /// Stores into an object that may be old.
    pub fn store_mutable(&mut self, to: Address, value: Operand, pointer: bool, alias: Alias) {
        if pointer {
            self.write_barrier(to, value, alias);
        }
        // Release, so that another worker that reads the pointer sees the object's fields.
        let order = if pointer && self.shared.reach.forks { Order::Release } else { Order::Plain };
        self.push(Inst::Store { to, value, alias, order });
    }

    /// Remembers `slot` if `value`, about to be stored there, makes it point from old to young.
    pub fn write_barrier(&mut self, slot: Address, value: Operand, alias: Alias) {
        if !matches!(value, Operand::Local(_)) {
            return;
        }
        let base = self.load(Ty::I64, worker(offset_of!(Worker, young_base)), Alias::Worker);
        let size = self.load(Ty::I64, worker(offset_of!(Worker, young_size)), Alias::Worker);
        let done = self.new_block(false);
        let distance = self.binary(BinaryOp::Sub, value, base);
        let is_young = self.compare(CompareOp::ULt, distance, size);
        self.branch_else(is_young, false, done);
        let proceed_unless_young = |b: &mut Self, distance: Operand| {
            let is_old = b.compare(CompareOp::ULe, size, distance);
            b.branch_else(is_old, false, done);
        };
        if matches!(slot.base, Operand::Local(_)) {
            let distance = self.binary(BinaryOp::Sub, slot.base, base);
            proceed_unless_young(self, distance);
        }
        // A slot that already holds a young pointer has been remembered. An immediate must not pass for one.
        let old = self.load_ordered(Ty::I64, slot, alias, self.shared.mutable_load_order());
        let (distance, immediate) =
            (self.binary(BinaryOp::Sub, old, base), self.binary(BinaryOp::Shl, old, word(63)));
        let distance = self.binary(BinaryOp::Or, distance, immediate);
        proceed_unless_young(self, distance);

        let (top, top_field) = (self.local(Ty::I64), worker(offset_of!(Worker, remembered_top)));
        self.reload(top, top_field);
        let end = self.load(Ty::I64, worker(offset_of!(Worker, remembered_end)), Alias::Worker);
        let full = self.compare(CompareOp::ULe, end, top.into());
        let roomy = self.branch(full, true);
        self.call_cold(entry::REMEMBER);
        self.reload(top, top_field);
        self.fall_into(roomy);
        let (address, next) = (self.address(slot), self.offset(top.into(), WORD as i32));
        self.store(at(top, 0), address, Alias::Worker);
        self.store(top_field, next, Alias::Worker);
        self.fall_into(done);
    }
}
