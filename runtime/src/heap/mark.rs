//! Marks the live objects of the old generation, and on request moves those in sparse blocks as it finds them.

use std::sync::Arc;

use weft_abi::{Kind, POINTER_TAG_MASK, WORD};

use super::Heap;
use super::object::{self, FEW_POINTERS, Object, Shape, Slot, Span, for_later_fields};
use super::sweep::BLOCK;
use super::work::{ROUND, Stack, Tracer, Tracing, Work};
use crate::Runtime;
use crate::arch::prefetch;
use crate::os::{MIB, lock};
use crate::sched::{Gang, Stopped};
use crate::worker::Worker;

/// How many objects are on their way from memory at a time.
const LOOKAHEAD: usize = 16;
/// An object that lies less than this far past the last one is as good as cached.
const NEAR: usize = 512;
/// Marking less than this is over before a helper could wake.
const WORTH_SHARING: usize = MIB;

/// For each block, whether to move the objects that start in it.
pub type Evacuation = Option<Arc<[bool]>>;

/// Marks all that the roots reach, and returns the size of the objects that had to be scanned. Nurseries are empty.
pub fn mark_all(world: &Stopped, evacuation: &Evacuation) -> usize {
    let runtime = world.leader.runtime;
    {
        let mut tracer = lock(&world.leader.tracer);
        let mut marker =
            Marker { heap: &runtime.heap, tracer: &mut tracer, evacuation: evacuation.as_deref() };
        each_root(runtime, |root| marker.visit::<false>(root));
        tracer.work.add_span(super::globals(runtime));
    }
    // The last collection tells whether this one is likely to be long.
    let head_start = if runtime.stats.live.get() > 4 * WORTH_SHARING { 0 } else { WORTH_SHARING };
    trace(world.leader, Work::default(), head_start, evacuation);
    Gang::finish(world);
    runtime.workers.all().map(|worker| std::mem::take(&mut lock(&worker.tracer).traced)).sum()
}

/// All but the globals. The world is stopped.
pub fn each_root(runtime: &Runtime, mut visit: impl FnMut(Slot)) {
    // SAFETY: the entry is a word that outlives the visit.
    let slot = |entry: &mut usize| unsafe { Slot::at(std::ptr::from_mut(entry) as usize) };
    for worker in runtime.workers.all() {
        worker.roots().for_each(&mut visit);
        worker.deque.edit(|frames| frames.iter_mut().for_each(|entry| visit(slot(entry))));
    }
    lock(&super::pins::PINS).iter_mut().for_each(|pin| visit(slot(&mut pin.object)));
}

/// One worker's part.
fn trace(worker: &'static Worker, given: Work, head_start: usize, evacuation: &Evacuation) {
    let mut tracer = lock(&worker.tracer);
    tracer.work.absorb(given);
    let mut marker = Marker {
        heap: &worker.runtime.heap,
        tracer: &mut tracer,
        evacuation: evacuation.as_deref(),
    };
    marker.finish(worker, head_start, |work| {
        let evacuation = evacuation.clone();
        Gang::add(worker.runtime, None, move |helper| trace(helper, work, 0, &evacuation));
    });
}

struct Marker<'a> {
    heap: &'a Heap,
    tracer: &'a mut Tracer,
    evacuation: Option<&'a [bool]>,
}

impl Tracing for Marker<'_> {
    fn tracer(&mut self) -> &mut Tracer {
        self.tracer
    }

    fn round<const RACING: bool>(&mut self) -> bool {
        if self.evacuation.is_some() {
            self.mark_moving::<RACING>();
        } else {
            self.mark_in_place::<RACING>();
        }
        // Enough for the next round, so that its queue stays full.
        for _ in 0..ROUND {
            if self.tracer.work.stack.len() >= ROUND {
                break;
            }
            let Some(piece) = self.tracer.work.next_piece() else { break };
            self.scan::<RACING>(piece);
        }
        !self.tracer.work.is_empty()
    }
}

impl Marker<'_> {
    /// The inner loop. Promotion lays objects out in the order in which this finds them, so most are next to the last
    /// one and are marked at once. The others wait in a queue while they are prefetched.
    #[inline(never)]
    fn mark_in_place<const RACING: bool>(&mut self) {
        let (old, bitmap) = (self.heap.old.region, self.heap.bitmap);
        let mut queue = [0; LOOKAHEAD];
        let (mut taken, mut queued) = (0, 0);
        let (mut fuel, mut scanned, mut last) = (ROUND, 0, 0);
        let is_near = |value: usize, last: usize| value.wrapping_sub(last) < NEAR;
        let mut stack = Stack::open(&mut self.tracer.work.stack);
        while fuel > 0 {
            // SAFETY: nothing else touches the vector until `close`.
            let mut value = match unsafe { stack.pop() } {
                Some(value) if is_near(value, last) => value,
                None if taken == queued => break,
                popped => {
                    if let Some(far) = popped {
                        if bitmap.is_set(far) {
                            continue;
                        }
                        prefetch(far);
                        queue[queued % LOOKAHEAD] = far;
                        queued += 1;
                        if queued - taken < LOOKAHEAD {
                            continue;
                        }
                    }
                    taken += 1;
                    queue[(taken - 1) % LOOKAHEAD]
                }
            };
            while !bitmap.is_set(value) {
                // SAFETY: the value points to a reachable old object.
                let object = unsafe { Object::at(value) };
                let header = object.header();
                let small =
                    object::small_record(header).or_else(|| object::small_other(object, header));
                fuel -= 1;
                last = object.address();
                prefetch(last + NEAR);
                let Some((words, pointers)) = small else {
                    let shape = object.shape_with(header);
                    if bitmap.mark::<RACING>(last, shape.bytes / WORD) {
                        scanned += scanned_words(&shape);
                        self.tracer
                            .work
                            .spans
                            .extend((!shape.slots.is_empty()).then_some(shape.slots));
                    }
                    break;
                };
                if !bitmap.mark::<RACING>(last, words) {
                    break;
                }
                scanned += words;
                if pointers == 0 {
                    break;
                }
                for_later_fields(pointers, |index| {
                    let child = object.word(index).get();
                    // SAFETY: a round has at most `ROUND` objects, each of at most `FEW_POINTERS` pointers.
                    unsafe { stack.push_if(old.holds(child), child) };
                });
                value = object.word(1).get();
                if value & !POINTER_TAG_MASK != object.word(words).address() || fuel == 0 {
                    // SAFETY: as above.
                    unsafe { stack.push_if(old.holds(value), value) };
                    break;
                }
            }
        }
        // SAFETY: this is the vector that was opened.
        unsafe { stack.close(&mut self.tracer.work.stack) };
        self.tracer.work.stack.extend((taken..queued).map(|index| queue[index % LOOKAHEAD]));
        self.tracer.traced += scanned * WORD;
    }

    /// Queues what a piece of a large object points to. The slots of a hash table would defeat a branch.
    fn scan<const RACING: bool>(&mut self, piece: Span) {
        if self.evacuation.is_some() || piece.count * piece.pointers > ROUND {
            return piece.for_each(|slot| self.visit::<RACING>(slot));
        }
        let old = self.heap.old.region;
        let mut stack = Stack::open(&mut self.tracer.work.stack);
        piece.for_each(|slot| {
            let value = slot.get();
            // SAFETY: there are at most `ROUND` slots, and nothing else touches the vector until `close`.
            unsafe { stack.push_if(old.holds(value), value) };
        });
        // SAFETY: this is the vector that was opened.
        unsafe { stack.close(&mut self.tracer.work.stack) };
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
            self.tracer.traced += scanned_words(&shape) * WORD;
            if shape.slots.count * shape.slots.pointers > FEW_POINTERS {
                self.tracer.work.spans.push(shape.slots);
            } else {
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

/// What an object costs to mark. Without pointers, a long one costs little more than a short one.
fn scanned_words(shape: &Shape) -> usize {
    let words = shape.bytes / WORD;
    if shape.slots.is_empty() { words.min(8) } else { words }
}
