//! Minor collections, which promote every young object that is still reachable.
//!
//! The copy is depth first, so a list or tree ends up in the order in which programs walk it.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use weft_abi::{Header, Kind, POINTER_TAG_MASK, WORD};

use super::Heap;
use super::object::{self, FEW_POINTERS, Object, Slot};
use super::work::{ROUND, Stack, Tracer, Work};
use crate::os::{KIB, lock};
use crate::sched::{self, Gang, PromotedFork, Stopped};
use crate::worker::Worker;

/// Stopping one more worker costs about as much as promoting this many bytes.
const STOP_COST: usize = 64 * KIB;
/// A collection that promotes less than this is over before a helper could wake.
const WORTH_SHARING: usize = 256 * KIB;

/// Collects the worker's own nursery, into which nothing outside points.
pub fn collect_local(worker: &'static Worker) {
    let start = Instant::now();
    let mut tracer = lock(&worker.tracer);
    add_roots(worker, &mut tracer.work);
    let mut promotion = Promotion { heap: &worker.runtime.heap, tracer: &mut tracer };
    while promotion.round::<false>() {}
    let promoted = std::mem::take(&mut tracer.traced);
    sched::offer(worker.runtime, &mut tracer.forks);
    worker.stats.promoted.add(promoted);
    if worker.nursery_filled() {
        worker.adapt_nursery(worker.nursery_used(), promoted);
    }
    worker.reset_nursery();
    worker.stats.local_minor.record(start.elapsed());
}

/// Collects every nursery.
pub fn collect_global(world: &Stopped) {
    let leader = world.leader;
    let runtime = leader.runtime;
    let involved = runtime.workers.all().filter(|worker| {
        worker.nursery_used() > 0 || worker.has_remembered() || worker.root_count().get() > 0
    });
    let mut others = 0;
    for other in involved.filter(|other| other.index != leader.index) {
        if other.root_count().get() == 0 {
            // It is idle, so a task would only wake it.
            add_roots(other, &mut lock(&leader.tracer).work);
        } else {
            others += 1;
            Gang::add(runtime, Some(other.index), move |helper| {
                trace(helper, true, Some(other), Work::default())
            });
        }
    }
    trace(leader, others > 0, Some(leader), Work::default());
    Gang::finish(world);

    let (mut used, mut promoted) = (0, 0);
    let mut forks = std::mem::take(&mut lock(&leader.tracer).forks);
    for worker in runtime.workers.all() {
        let mut tracer = lock(&worker.tracer);
        forks.append(&mut tracer.forks);
        worker.stats.promoted.add(tracer.traced);
        promoted += std::mem::take(&mut tracer.traced);
        used += worker.nursery_used();
    }
    sched::offer(runtime, &mut forks);
    lock(&leader.tracer).forks = forks;
    let (filled, cost) = (leader.nursery_filled(), promoted + others * STOP_COST);
    for worker in runtime.workers.all() {
        let own = worker.nursery_used();
        if filled && own > 0 {
            worker.adapt_nursery(own, (cost as u128 * own as u128 / used as u128) as usize);
        }
        worker.reset_nursery();
    }
    runtime.heap.shared_young.store(false, Relaxed);
}

fn add_roots(owner: &Worker, work: &mut Work) {
    owner.take_remembered(work);
    work.stack.extend(owner.roots().map(Slot::address));
}

/// One worker's part in a global collection. It needs no atomic operations until it has company.
fn trace(worker: &'static Worker, mut racing: bool, roots_of: Option<&Worker>, given: Work) {
    let mut tracer = lock(&worker.tracer);
    tracer.work.absorb(given);
    if let Some(owner) = roots_of {
        add_roots(owner, &mut tracer.work);
    }
    let mut promotion = Promotion { heap: &worker.runtime.heap, tracer: &mut tracer };
    let mut next_offer =
        promotion.tracer.traced + if racing { WORTH_SHARING / 8 } else { WORTH_SHARING };
    while if racing { promotion.round::<true>() } else { promotion.round::<false>() } {
        if promotion.tracer.traced >= next_offer
            && let Some(shared) = promotion.tracer.work.share(worker)
        {
            racing = true;
            next_offer = promotion.tracer.traced + WORTH_SHARING / 8;
            Gang::add(worker.runtime, None, move |helper| trace(helper, true, None, shared));
        }
    }
}

struct Promotion<'a> {
    heap: &'a Heap,
    tracer: &'a mut Tracer,
}

/// Small objects are copied in pieces of this many words, which may run past their end.
const PIECE_WORDS: usize = 4;

/// Why the inner loop ended.
enum Pause {
    StackEmpty,
    RoundOver,
    /// The slot points to an object that needs the general path.
    Unusual(Slot),
    BufferFull(Slot, usize),
}

impl Promotion<'_> {
    /// Does a bounded amount of work, and says whether any is left.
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

    /// The inner loop. It takes slots from the stack, and promotes small records and plain frames without a call.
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
                let header = from.header();
                let (words, pointers) = match object::small_record(header) {
                    Some(sizes) => sizes,
                    None if header.kind() == Kind::Moved => {
                        slot.set(object::moved_to(header) | value & POINTER_TAG_MASK);
                        break;
                    }
                    None => match plain_frame(header) {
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
                let mut index = pointers;
                while index > 1 {
                    // SAFETY: a round has at most `ROUND` objects, each of at most `FEW_POINTERS` pointers.
                    unsafe {
                        stack.push_if(young.holds(from.word(index).get()), to.word(index).address())
                    };
                    index -= 1;
                }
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
        if header.kind() == Kind::Frame && !object::descriptor(header).offered.is_null() {
            sched::join_slot(to).set(sched::OFFERED);
            self.tracer.forks.push(PromotedFork { young: from.address(), old: to });
        }
        let shape = to.shape_with(header);
        self.tracer.traced += shape.bytes;
        self.tracer.work.add_span(shape.slots);
    }

    /// Puts more slots on the empty stack, and says whether there were any to look at.
    fn refill_stack(&mut self) -> bool {
        let (young, work) = (self.heap.young, &mut self.tracer.work);
        if let Some(piece) = work.next_piece() {
            piece.for_each(|slot| {
                if young.holds(slot.get()) {
                    crate::arch::prefetch(slot.get());
                    work.stack.push(slot.address());
                }
            });
            return true;
        }
        let Some(card) = work.cards.pop() else { return false };
        let mut bits = self.heap.bitmap.card(card).get();
        self.heap.bitmap.card(card).set(0);
        while let Some(highest) = bits.checked_ilog2() {
            work.stack.push(card + highest as usize * WORD);
            bits ^= 1 << highest;
        }
        true
    }
}

/// The size in words and the pointer count of a small frame that is not a fork's.
#[inline(always)]
fn plain_frame(header: Header) -> Option<(usize, usize)> {
    let frame = (header.kind() == Kind::Frame).then(|| object::descriptor(header))?;
    let (words, pointers) = (1 + frame.words as usize, frame.pointers as usize);
    (frame.offered.is_null() && words <= 32 && pointers <= FEW_POINTERS)
        .then_some((words, pointers))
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
