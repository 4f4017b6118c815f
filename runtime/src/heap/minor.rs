//! Minor collections, which promote every young object that is still reachable.
//!
//! The copy is depth first, so a list or tree ends up in the order in which programs walk it.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use weft_abi::{Header, Kind, POINTER_TAG_MASK, WORD};

use super::Heap;
use super::helpers::WORTH_SHARING;
use super::nepotism;
use super::object::{self, Object, Slot, for_later_fields};
use super::work::{ROUND, Stack, Tracer, Tracing, Work};
use crate::arch::prefetch;
use crate::os::{KIB, lock};
use crate::sched::{self, Gang, PromotedFork, Stopped};
use crate::worker::Worker;

/// Stopping one more worker costs about as much as promoting this many bytes.
const STOP_COST: usize = 64 * KIB;

/// Collects the worker's own nursery, into which nothing outside points.
pub fn collect_local(worker: &'static Worker) {
    let start = Instant::now();
    let mut tracer = lock(&worker.tracer);
    add_roots(worker, &mut tracer.work);
    let mut promotion = Promotion { heap: &worker.runtime.heap, tracer: &mut tracer };
    while promotion.round::<false>() {}
    follow_exceptions(&worker.runtime.heap, std::iter::once(worker), worker.nursery_range());
    let promoted = std::mem::take(&mut tracer.traced);
    sched::offer(worker.runtime, &mut tracer.forks);
    worker.stats.promoted.add(promoted);
    if worker.nursery_filled() {
        worker.adapt_nursery(promoted);
    }
    worker.reset_nursery();
    worker.stats.local_minor.record(start.elapsed());
}

/// Collects every nursery.
pub fn collect_global(world: &Stopped) {
    let (start, leader) = (Instant::now(), world.leader);
    let runtime = leader.runtime;
    let used: usize = runtime.workers.all().map(Worker::nursery_used).sum();
    let mut policy = lock(&runtime.heap.nepotism);
    let traced = nepotism::prune(world, &mut policy, used);
    let involved = runtime.workers.all().filter(|worker| {
        worker.nursery_used() > 0 || worker.has_remembered() || worker.roots().next().is_some()
    });
    let mut others = 0;
    for other in involved.filter(|other| other.index != leader.index) {
        if other.root_count().get() == 0 {
            // It is idle, so a task would only wake it.
            add_roots(other, &mut lock(&leader.tracer).work);
        } else {
            others += 1;
            Gang::add(runtime, Some(other.index), move |helper| {
                trace(helper, Some(other), Work::default(), 0)
            });
        }
    }
    let mut trials = lock(&runtime.heap.trials);
    let head_start = match others {
        0 if trials.wants_help() => WORTH_SHARING / 4,
        0 => usize::MAX / 2,
        _ => 0,
    };
    trace(leader, Some(leader), Work::default(), head_start);
    Gang::finish(world);
    follow_exceptions(&runtime.heap, runtime.workers.all(), runtime.heap.young.range());

    let mut promoted = 0;
    let mut forks = std::mem::take(&mut lock(&leader.tracer).forks);
    for worker in runtime.workers.all() {
        let mut tracer = lock(&worker.tracer);
        forks.append(&mut tracer.forks);
        worker.stats.promoted.add(tracer.traced);
        promoted += std::mem::take(&mut tracer.traced);
    }
    policy.record(used, traced, promoted, runtime.stats.live.get());
    if others == 0 && promoted >= WORTH_SHARING {
        trials.record(promoted, start.elapsed());
    }
    sched::offer(runtime, &mut forks);
    lock(&leader.tracer).forks = forks;
    let (filled, cost) = (leader.nursery_filled(), traced + promoted + others * STOP_COST);
    for worker in runtime.workers.all() {
        let own = worker.nursery_used();
        if filled && own > 0 {
            worker.adapt_nursery((cost as u128 * own as u128 / used as u128) as usize);
        }
        worker.reset_nursery();
    }
    runtime.heap.shared_young.store(false, Relaxed);
}

fn follow_exceptions<'a>(
    heap: &Heap,
    workers: impl Iterator<Item = &'a Worker>,
    range: Range<usize>,
) {
    crate::trace::after_collection(workers, range, |value| {
        if !heap.young.holds(value) {
            return value;
        }
        // SAFETY: the value is a young pointer, and nurseries stay intact until the collection ends.
        let header = unsafe { Object::at(value) }.header();
        if header.kind() == Kind::Moved {
            object::moved_to(header) | value & POINTER_TAG_MASK
        } else {
            0
        }
    });
}

/// Says whether the object is a fork frame that has not been offered. Compiled code leaves the join slot of such a
/// frame unwritten, so this writes it, and must come before any scan.
pub(super) fn ready_fork_frame(object: Object) -> bool {
    let header = object.header();
    let is_fork = header.kind() == Kind::Frame && !object::descriptor(header).offered.is_null();
    if is_fork {
        sched::join_slot(object).set(sched::OFFERED);
    }
    is_fork
}

fn add_roots(owner: &Worker, work: &mut Work) {
    owner.take_remembered(work);
    work.stack.extend(owner.roots().map(Slot::address));
}

/// One worker's part in a global collection.
fn trace(worker: &'static Worker, roots_of: Option<&Worker>, given: Work, head_start: usize) {
    let mut tracer = lock(&worker.tracer);
    tracer.work.absorb(given);
    if let Some(owner) = roots_of {
        add_roots(owner, &mut tracer.work);
    }
    let share = |work| Gang::add(worker.runtime, None, move |helper| trace(helper, None, work, 0));
    Promotion { heap: &worker.runtime.heap, tracer: &mut tracer }.finish(worker, head_start, share);
}

struct Promotion<'a> {
    heap: &'a Heap,
    tracer: &'a mut Tracer,
}

/// Small objects are copied in pieces of this many words, which may run past their end.
const PIECE_WORDS: usize = 4;

/// How far from an object the copy loop prefetches.
const REACH: usize = 1024;

/// Why the inner loop ended.
enum Pause {
    StackEmpty,
    RoundOver,
    /// The slot points to an object that needs the general path.
    Unusual(Slot),
    BufferFull(Slot, usize),
}

impl Tracing for Promotion<'_> {
    fn tracer(&mut self) -> &mut Tracer {
        self.tracer
    }

    fn round<const RACING: bool>(&mut self) -> bool {
        let mut fuel = ROUND;
        loop {
            match self.promote_small::<RACING>(&mut fuel) {
                Pause::RoundOver => return true,
                Pause::StackEmpty if self.refill_stack() => {}
                Pause::StackEmpty => return false,
                Pause::Unusual(slot) => self.promote_any::<RACING>(slot),
                Pause::BufferFull(slot, bytes) => {
                    self.tracer.buffer.refill(&self.heap.old, bytes);
                    self.tracer.work.stack.push(slot.address());
                }
            }
        }
    }
}

impl Promotion<'_> {
    /// The inner loop. It takes slots from the stack, and promotes small objects without a call.
    #[inline(always)]
    fn promote_small<const RACING: bool>(&mut self, fuel: &mut usize) -> Pause {
        let young = self.heap.young;
        let (start, end) = (self.tracer.buffer.current.start, self.tracer.buffer.current.end);
        let mut next = start;
        let mut stack = Stack::open(&mut self.tracer.work.stack);
        let pause = 'slots: loop {
            // SAFETY: nothing else touches the vector until `close`, and it holds addresses of slots.
            let Some(mut slot) = (unsafe { stack.pop().map(|address| Slot::at(address)) }) else {
                break Pause::StackEmpty;
            };
            let mut value = slot.get();
            // Follows first fields without going through the stack.
            while young.holds(value) {
                // SAFETY: the value is a young pointer, and nurseries stay intact until the collection ends.
                let from = unsafe { Object::at(value) };
                // A list leads down through the nursery, and a tree mostly up.
                prefetch(value - REACH);
                prefetch(value + REACH);
                let header = from.header();
                let (words, pointers) = match object::small_record(header) {
                    Some(sizes) => sizes,
                    None if header.kind() == Kind::Moved => {
                        slot.set(object::moved_to(header) | value & POINTER_TAG_MASK);
                        break;
                    }
                    None => match object::small_other(from, header) {
                        Some(sizes) => sizes,
                        None => break 'slots Pause::Unusual(slot),
                    },
                };
                let room = (words + PIECE_WORDS) * WORD;
                if next + room > end {
                    break 'slots Pause::BufferFull(slot, room);
                }
                if *fuel == 0 {
                    // SAFETY: `open` left room for one entry besides those of a round's objects.
                    unsafe { stack.push_if(true, slot.address()) };
                    break 'slots Pause::RoundOver;
                }
                *fuel -= 1;
                // SAFETY: the buffer has room for the object and a piece more, and nurseries end in as much padding.
                let to = unsafe { copy_in_pieces(from, next, header, words) };
                if let Err(winner) = from.forward::<RACING>(header, to) {
                    slot.set(winner | value & POINTER_TAG_MASK);
                    break;
                }
                slot.set(next | value & POINTER_TAG_MASK);
                next += words * WORD;
                if pointers == 0 {
                    break;
                }
                for_later_fields(pointers, |index| {
                    let child = from.word(index).get();
                    prefetch(if young.holds(child) { child } else { value });
                    // SAFETY: a round has at most `ROUND` objects, each of at most `FEW_POINTERS` pointers.
                    unsafe { stack.push_if(young.holds(child), to.word(index).address()) };
                });
                (slot, value) = (to.word(1), from.word(1).get());
            }
        };
        // SAFETY: this is the vector that was opened.
        unsafe { stack.close(&mut self.tracer.work.stack) };
        self.tracer.buffer.current.start = next;
        self.tracer.traced += next - start;
        pause
    }

    fn promote_any<const RACING: bool>(&mut self, slot: Slot) {
        let value = slot.get();
        if !self.heap.young.holds(value) {
            return;
        }
        // SAFETY: the value is a young pointer, and nurseries stay intact until the collection ends.
        let from = unsafe { Object::at(value) };
        let (address, copied) = self.tracer.relocate::<RACING>(self.heap, from);
        slot.set(address | value & POINTER_TAG_MASK);
        let Some(to) = copied else { return };
        let header = to.header();
        if ready_fork_frame(to) {
            self.tracer.forks.push(PromotedFork { young: from.address(), old: to });
        }
        let shape = to.shape_with(header);
        self.tracer.traced += shape.bytes;
        self.tracer.work.add_span(shape.slots);
    }

    /// Puts more slots on the empty stack, and says whether there were any to look at.
    fn refill_stack(&mut self) -> bool {
        /// Taking this many at once lets their cache misses overlap.
        const BATCH: usize = 128;
        let (heap, work) = (self.heap, &mut self.tracer.work);
        let piece = work.next_piece();
        let Work { stack, remembered, cards, .. } = work;
        let mut push = |slot: Slot| {
            if heap.young.holds(slot.get()) {
                prefetch(slot.get());
                stack.push(slot.address());
            }
        };
        if let Some(piece) = piece {
            piece.for_each(push);
        } else if !remembered.is_empty() {
            let first = remembered.len().saturating_sub(BATCH);
            remembered[first.saturating_sub(BATCH)..first].iter().for_each(|&slot| prefetch(slot));
            // SAFETY: a remembered slot is a global or lies in the old generation.
            remembered.drain(first..).for_each(|slot| push(unsafe { Slot::at(slot) }));
        } else if !cards.is_empty() {
            let first = cards.len().saturating_sub(4 * BATCH);
            cards[first..].iter().for_each(|&card| prefetch(heap.bitmap.card(card).address()));
            for card in cards.drain(first..) {
                let mut bits = heap.bitmap.card(card).get();
                heap.bitmap.card(card).set(0);
                while let Some(highest) = bits.checked_ilog2() {
                    remembered.push(card + highest as usize * WORD);
                    bits ^= 1 << highest;
                }
            }
        } else {
            return false;
        }
        true
    }
}

/// # Safety
/// Both places extend for `words + PIECE_WORDS` words, and the one at `to` is free and this thread's.
#[inline(always)]
unsafe fn copy_in_pieces(from: Object, to: usize, header: Header, words: usize) -> Object {
    type Piece = [usize; PIECE_WORDS];
    // SAFETY: as the caller promises.
    let to = unsafe { Object::at(to) };
    to.word(0).set(header.0 as usize);
    let mut index = 1;
    loop {
        // SAFETY: as the caller promises. Words past the object's end may be changing, but are never used.
        unsafe {
            *(to.word(index).address() as *mut Piece) =
                (from.word(index).address() as *const Piece).read()
        };
        index += PIECE_WORDS;
        if index >= words {
            return to;
        }
    }
}

impl Tracer {
    /// Moves an object of any kind to the old generation. Returns its new address, and the copy if this call made it.
    #[inline]
    pub(super) fn relocate<const RACING: bool>(
        &mut self,
        heap: &Heap,
        from: Object,
    ) -> (usize, Option<Object>) {
        let header = from.header();
        if header.kind() == Kind::Moved {
            return (object::moved_to(header), None);
        }
        let bytes = from.shape_with(header).bytes;
        // SAFETY: the buffer gives room that is free and this thread's, and the object extends for `bytes`.
        let to = unsafe {
            let to = Object::at(self.buffer.allocate(&heap.old, bytes));
            (to.word(1).address() as *mut u8)
                .copy_from_nonoverlapping(from.word(1).address() as _, bytes - WORD);
            to
        };
        to.word(0).set(header.0 as usize);
        match from.forward::<RACING>(header, to) {
            Ok(()) => (to.address(), Some(to)),
            Err(winner) => (winner, None),
        }
    }
}
