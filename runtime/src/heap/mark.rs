//! Marks the live objects of the old generation, and on request moves those in sparse blocks as it finds them.

use std::sync::Arc;

use weft_abi::{Kind, POINTER_TAG_MASK, WORD};

use super::Heap;
use super::object::{self, FEW_POINTERS, Object, Slot, Span};
use super::sweep::BLOCK;
use super::work::{ROUND, Stack, Tracer, Work};
use crate::arch::prefetch;
use crate::os::{KIB, lock};
use crate::sched::{Gang, Stopped};
use crate::worker::Worker;

/// How many objects are on their way from memory at a time.
const LOOKAHEAD: usize = 16;
/// Marking less than this is over before a helper could wake.
const WORTH_SHARING: usize = 512 * KIB;

/// For each block, whether to move the objects that start in it.
pub type Evacuation = Option<Arc<[bool]>>;

/// Marks all that the roots reach, and returns the size of the objects that had to be scanned. Nurseries are empty.
pub fn mark_all(world: &Stopped, evacuation: &Evacuation) -> usize {
    let runtime = world.leader.runtime;
    {
        let mut tracer = lock(&world.leader.tracer);
        let mut marker =
            Marker { heap: &runtime.heap, tracer: &mut tracer, evacuation: evacuation.as_deref() };
        for worker in runtime.workers.all() {
            worker.roots().for_each(|root| marker.visit::<false>(root));
            // SAFETY: the entry is a word that outlives the visit.
            let slot = |entry: &mut usize| unsafe { Slot::at(std::ptr::from_mut(entry) as usize) };
            worker.deque.edit(|frames| {
                frames.iter_mut().for_each(|entry| marker.visit::<false>(slot(entry)))
            });
        }
        tracer.work.add_span(super::globals(runtime));
    }
    trace(world.leader, None, evacuation);
    Gang::finish(world);
    runtime.workers.all().map(|worker| std::mem::take(&mut lock(&worker.tracer).traced)).sum()
}

/// One worker's part. The leader needs no atomic operations until it has shared some work.
fn trace(worker: &'static Worker, given: Option<Work>, evacuation: &Evacuation) {
    let mut tracer = lock(&worker.tracer);
    let mut racing = given.is_some();
    tracer.work.absorb(given.unwrap_or_default());
    let mut marker = Marker {
        heap: &worker.runtime.heap,
        tracer: &mut tracer,
        evacuation: evacuation.as_deref(),
    };
    let mut next_offer = if racing { 0 } else { WORTH_SHARING };
    while if racing { marker.round::<true>() } else { marker.round::<false>() } {
        if marker.tracer.traced >= next_offer
            && let Some(shared) = marker.tracer.work.share(worker)
        {
            racing = true;
            next_offer = marker.tracer.traced + WORTH_SHARING / 8;
            let evacuation = evacuation.clone();
            Gang::add(worker.runtime, None, move |helper| trace(helper, Some(shared), &evacuation));
        }
    }
}

struct Marker<'a> {
    heap: &'a Heap,
    tracer: &'a mut Tracer,
    evacuation: Option<&'a [bool]>,
}

impl Marker<'_> {
    /// Does a bounded amount of work, and says whether any is left.
    fn round<const RACING: bool>(&mut self) -> bool {
        if self.evacuation.is_some() {
            self.mark_moving::<RACING>();
        } else {
            self.mark_in_place::<RACING>();
        }
        // Enough for the next round, so that its queue stays full.
        for _ in 0..LOOKAHEAD {
            if self.tracer.work.stack.len() >= ROUND {
                break;
            }
            let Some(piece) = self.tracer.work.next_piece() else { break };
            piece.for_each(|slot| self.visit::<RACING>(slot));
        }
        !self.tracer.work.is_empty()
    }

    /// The inner loop. Objects pass from the stack through a queue, and are prefetched as they enter it.
    #[inline(never)]
    fn mark_in_place<const RACING: bool>(&mut self) {
        let (old, bitmap) = (self.heap.old.region, self.heap.bitmap);
        let mut queue = [0; LOOKAHEAD];
        let (mut taken, mut queued, mut scanned) = (0, 0, 0);
        let mut stack = Stack::open(&mut self.tracer.work.stack);
        loop {
            while queued < ROUND.min(taken + LOOKAHEAD) {
                // SAFETY: nothing else touches the vector until `close`.
                let Some(value) = (unsafe { stack.pop() }) else { break };
                prefetch(value);
                prefetch(bitmap.card(value).address());
                queue[queued % LOOKAHEAD] = value;
                queued += 1;
            }
            if taken == queued {
                break;
            }
            // SAFETY: the stack holds pointers to reachable old objects.
            let object = unsafe { Object::at(queue[taken % LOOKAHEAD]) };
            taken += 1;
            if bitmap.is_set(object.address()) {
                continue;
            }
            let header = object.header();
            let (words, slots) = match object::small_record(header) {
                Some((words, pointers)) => (words, Span::of_words(object.word(1), pointers)),
                None => {
                    let shape = object.shape_with(header);
                    let (words, count) =
                        (shape.bytes / WORD, shape.slots.count * shape.slots.pointers);
                    if count > FEW_POINTERS
                        || count > 0 && shape.slots.stride != shape.slots.pointers
                    {
                        if bitmap.mark::<RACING>(object.address(), words) {
                            scanned += words;
                            self.tracer.work.spans.push(shape.slots);
                        }
                        continue;
                    }
                    (words, Span::of_words(shape.slots.first, count))
                }
            };
            if bitmap.mark::<RACING>(object.address(), words) {
                scanned += words.min(UNSCANNED_WORDS);
                let mut index = slots.count;
                while index > 0 {
                    index -= 1;
                    let value = slots.first.offset(index).get();
                    // SAFETY: a round has at most `ROUND` objects, each of at most `FEW_POINTERS` pointers.
                    unsafe { stack.push_if(old.holds(value), value) };
                }
            }
        }
        // SAFETY: this is the vector that was opened.
        unsafe { stack.close(&mut self.tracer.work.stack) };
        self.tracer.traced += scanned * WORD;
    }

    fn mark_moving<const RACING: bool>(&mut self) {
        for _ in 0..ROUND {
            let Some(value) = self.tracer.work.stack.pop() else { return };
            // SAFETY: the stack holds pointers to reachable old objects that stay where they are.
            let object = unsafe { Object::at(value) };
            if self.heap.bitmap.is_set(object.address()) {
                continue;
            }
            let shape = object.shape();
            if !self.heap.bitmap.mark::<RACING>(object.address(), shape.bytes / WORD) {
                continue;
            }
            if shape.slots.count * shape.slots.pointers > FEW_POINTERS {
                self.tracer.traced += shape.bytes;
                self.tracer.work.spans.push(shape.slots);
            } else {
                self.tracer.traced += shape.bytes.min(UNSCANNED_WORDS * WORD);
                shape.slots.for_each(|slot| self.visit::<RACING>(slot));
            }
        }
    }

    /// Queues what a slot points to, after moving it if it must move. No slot is visited twice, so no object moves twice.
    #[inline(always)]
    fn visit<const RACING: bool>(&mut self, slot: Slot) {
        let (old, mut value) = (self.heap.old.region, slot.get());
        if !old.holds(value) {
            return;
        }
        if self.evacuation.is_some_and(|blocks| blocks[(value - old.base) / BLOCK]) {
            // SAFETY: the value points to a reachable old object, whose place is not reused before the sweep.
            let from = unsafe { Object::at(value) };
            let header = from.header();
            if header.kind() == Kind::Moved || from.shape_with(header).bytes < BLOCK {
                let (address, copied) = self.tracer.relocate::<RACING>(self.heap, from);
                slot.set(address | value & POINTER_TAG_MASK);
                let Some(copy) = copied else { return };
                value = copy.address();
            }
        }
        self.tracer.work.stack.push(value);
    }
}

/// An object with few pointers costs no more to mark than one of this many words, however long it is.
const UNSCANNED_WORDS: usize = 32;
