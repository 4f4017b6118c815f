//! Keeps dead old objects from promoting young ones.
//!
//! The last cell of a lazy stream or a linked queue is promoted, dies, and has meanwhile been given a young successor.
//! The next minor collection then promotes the whole chain, and so on for ever. Where far more is promoted than the
//! program keeps, it is cheaper first to trace all that is live, and to remember only the slots found that way.

use weft_abi::WORD;

use super::bitmap::{Bitmap, CARD};
use super::object::{Object, Slot, Span};
use super::work::Work;
use crate::os::{KIB, lock};
use crate::sched::Stopped;
use crate::worker::Worker;

/// Less promotion than this is not worth avoiding.
const WORTH_AVOIDING: usize = 128 * KIB;
/// So many collections in a row trace first. The next shows again what happens otherwise.
const STREAK: u32 = 24;

#[derive(Default)]
pub struct Policy {
    /// Of each KiB of nursery, the bytes that were promoted when nothing was traced first.
    promoted_per_kib: usize,
    /// How many of the next collections trace first, and how many do not before it is considered again.
    streak: u32,
    pause: u32,
    failures: u32,
    young: Marks,
    old: Marks,
}

/// A bit for each word of a space. The heap's own bitmap may hold remembered slots.
#[derive(Default)]
struct Marks(Vec<u64>);

impl Marks {
    fn cover(&mut self, bytes: usize) {
        if self.0.len() <= bytes / CARD {
            self.0 = vec![0; (bytes / CARD + 1).next_power_of_two()];
        }
    }

    /// Says whether the bit was clear.
    fn set(&mut self, offset: usize) -> bool {
        let (card, bit) = (&mut self.0[offset / CARD], Bitmap::bit(offset) as u64);
        std::mem::replace(card, *card | bit) & bit == 0
    }
}

impl Policy {
    fn expected(&self, used: usize) -> usize {
        self.promoted_per_kib * (used / KIB)
    }

    /// Takes note of a collection of `used` bytes, with the bytes that [`prune`] traced for it.
    pub fn record(&mut self, used: usize, traced: usize, promoted: usize, live: usize) {
        if self.streak == 0 {
            self.promoted_per_kib = promoted / used.div_ceil(KIB).max(1);
            self.pause = self.pause.saturating_sub(1);
            let is_suspect = promoted >= WORTH_AVOIDING.max(used / 16) && live < promoted / 2;
            self.streak = if is_suspect && self.pause == 0 { STREAK } else { 0 };
        } else if traced + promoted < self.expected(used) {
            (self.streak, self.failures) = (self.streak - 1, 0);
        } else {
            (self.streak, self.pause) = (0, 2 << self.failures.min(10));
            self.failures += 1;
        }
    }
}

/// Before a global minor collection of `used` bytes, may replace every remembered set with the slots that are live.
/// Gives the bytes that it traced.
pub fn prune(world: &Stopped, policy: &mut Policy, used: usize) -> usize {
    let runtime = world.leader.runtime;
    let heap = &runtime.heap;
    let budget = match policy.streak {
        _ if super::is_stressed_round(runtime) => 64 * KIB,
        0 => return 0,
        _ => policy.expected(used) / (2 * runtime.workers.busy().max(1)),
    };
    if !runtime.workers.all().any(Worker::has_remembered) {
        return 0;
    }
    let (young, old) = (heap.young, heap.old.region);
    policy.young.cover(young.size);
    policy.old.cover(lock(&heap.old.free).top - old.base);
    let (mut found, mut live_slots) = (Vec::new(), Vec::new());
    let mut reach = |found: &mut Vec<usize>, value: usize| {
        let is_new = match young.holds(value) {
            true => policy.young.set(value - young.base),
            false => old.holds(value) && policy.old.set(value - old.base),
        };
        found.extend(is_new.then_some(value));
    };
    super::mark::each_root(runtime, |root| reach(&mut found, root.get()));
    // A weak pointer can bring its target back until the next major collection.
    let weak_targets = super::weak::targets(heap).into_iter().map(|slot| Span::of_words(slot, 1));
    let mut spans: Vec<Span> = weak_targets.chain([super::globals(runtime)]).collect();
    let (mut traced, mut scanned) = (0, 0);
    while traced <= budget {
        let span = match (spans.pop(), found.get(scanned)) {
            (Some(span), _) => span,
            (None, Some(&value)) => {
                scanned += 1;
                // SAFETY: the value points to a reachable object, and no collection is under way.
                let object = unsafe { Object::at(value) };
                if young.holds(value) {
                    super::minor::ready_fork_frame(object);
                }
                object.shape().slots
            }
            (None, None) => break,
        };
        traced += (2 + span.count * span.pointers) * WORD;
        if traced <= budget {
            span.for_each(|slot: Slot| {
                if young.holds(slot.get()) && !young.holds(slot.address()) {
                    live_slots.push(slot.address());
                }
                reach(&mut found, slot.get());
            });
        }
    }
    for value in found {
        let (marks, base) = if young.holds(value) {
            (&mut policy.young, young.base)
        } else {
            (&mut policy.old, old.base)
        };
        marks.0[(value - base) / CARD] = 0;
    }
    if traced <= budget {
        // The slots that are dropped will point to nothing, but nothing reaches them.
        let mut dropped = Work::default();
        runtime.workers.all().for_each(|worker| worker.take_remembered(&mut dropped));
        dropped.cards.into_iter().for_each(|card| heap.bitmap.card(card).set(0));
        lock(&world.leader.tracer).work.remembered.extend(live_slots);
    }
    traced.min(budget)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::os::MIB;

    /// How many of 200 collections of 4 MiB trace first, if that leaves so much to promote of 2 MiB.
    fn traced_collections(still_promoted: usize, live: usize) -> usize {
        let mut policy = Policy::default();
        let collect = |_: &u32| {
            let traces = policy.streak > 0;
            let (traced, promoted) = if traces { (live, still_promoted) } else { (0, 2 * MIB) };
            policy.record(4 * MIB, traced, promoted, live);
            traces
        };
        (0..200).filter(collect).count()
    }

    #[test]
    fn tracing_first_goes_on_only_while_it_pays() {
        assert!(traced_collections(100 * KIB, 100 * KIB) >= 190);
        assert!(traced_collections(2 * MIB, 100 * KIB) <= 8);
        assert_eq!(traced_collections(100 * KIB, 50 * MIB), 0);
    }
}
