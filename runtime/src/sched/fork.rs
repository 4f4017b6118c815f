//! Offering, stealing, reclaiming and joining fork frames.
//!
//! Note [The join slot]
//! A promoted fork frame's join slot is [`OFFERED`]. A thief or the owner claims the right branch by changing it to
//! [`CLAIMED`]. If the thief won, the first branch to end replaces that with its outcome, and the second finds it there.
//! The slot alone decides who runs what. A deque only says where to look, so a frame may be resumed on any worker.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

use weft_abi::{FRAME_JOIN, FRAME_PARENT, WORD};

use crate::Runtime;
use crate::heap::{self, Object, Slot};
use crate::os::lock;
use crate::worker::Worker;

pub const OFFERED: usize = 0;
const CLAIMED: usize = usize::MAX;

/// The offered fork frames of one worker, oldest first. Only a promoted frame gets here, so the lock is off the path
/// of an ordinary fork.
#[derive(Default)]
pub struct Deque {
    frames: Mutex<VecDeque<usize>>,
    occupied: AtomicBool,
}

impl Deque {
    pub fn is_empty(&self) -> bool {
        !self.occupied.load(Relaxed)
    }

    pub fn edit<T>(&self, edit: impl FnOnce(&mut VecDeque<usize>) -> T) -> T {
        let mut frames = lock(&self.frames);
        let result = edit(&mut frames);
        if self.is_empty() != frames.is_empty() {
            self.occupied.store(!frames.is_empty(), Relaxed);
        }
        result
    }
}

/// A fork frame that a minor collection has copied.
#[derive(Clone, Copy)]
pub struct PromotedFork {
    pub young: usize,
    pub old: Object,
}

pub fn join_slot(frame: Object) -> Slot {
    frame.word(FRAME_JOIN / WORD)
}

fn claim(frame: Object) -> bool {
    // The deque's lock has already published the frame.
    join_slot(frame).atomic().compare_exchange(OFFERED, CLAIMED, Relaxed, Relaxed).is_ok()
}

fn has_thieves(runtime: &Runtime) -> bool {
    // When a thread blocks, its own worker takes its forks.
    let others = runtime.config.workers > 1 || super::threads::THREADS.get().is_some();
    others && runtime.program.forks != 0 && !runtime.exhausted.load(Relaxed)
}

/// Puts each frame on the deque of the worker in whose nursery it lay.
pub fn offer(runtime: &'static Runtime, forks: &mut Vec<PromotedFork>) {
    if !forks.is_empty() && has_thieves(runtime) {
        // A frame is allocated after its parent, so within a nursery the lower address is the older fork.
        forks.sort_unstable_by_key(|fork| fork.young);
        let owner = |fork: &PromotedFork| runtime.heap.nursery_index(fork.young);
        for own in forks.chunk_by(|a, b| owner(a) == owner(b)) {
            own.iter()
                .for_each(|fork| fork.old.word(0).set(fork.old.descriptor().offered as usize));
            let worker = runtime.workers.get(owner(&own[0]));
            worker.deque.edit(|frames| frames.extend(own.iter().map(|fork| fork.old.address())));
            worker.stats.offers.add(own.len());
        }
        runtime.workers.rouse_one(runtime);
    }
    forks.clear();
}

/// Collects the nursery if that would give thieves something to take.
pub fn offer_young_forks(worker: &'static Worker) {
    // The first root is the current frame.
    let frame = worker.roots().next().map_or(0, Slot::get);
    if has_thieves(worker.runtime) && leads_to_young_fork(worker.runtime, frame) {
        heap::collect_nursery(worker);
    }
}

fn leads_to_young_fork(runtime: &Runtime, mut value: usize) -> bool {
    /// Past this, collecting once is cheaper than walking the chain at every request.
    const LONGEST_WALK: usize = 4096;
    for _ in 0..LONGEST_WALK {
        if !runtime.heap.young.holds(value) {
            return false;
        }
        // SAFETY: the value is a young frame of the chain, and its worker is running.
        let frame = unsafe { Object::at(value) };
        if !frame.descriptor().offered.is_null() {
            return true;
        }
        value = frame.word(FRAME_PARENT / WORD).get();
    }
    true
}

/// Takes the oldest fork that `victim` offers. The thief must be running, so that the frame cannot move.
pub fn steal(victim: &Worker) -> Option<Object> {
    // SAFETY: a deque holds old fork frames, and is a root of major collections.
    let frame = |address| unsafe { Object::at(address) };
    victim.deque.edit(|frames| {
        std::iter::from_fn(|| frames.pop_front()).map(frame).find(|&frame| claim(frame))
    })
}

/// Takes an offered frame back, unless a thief has it.
pub fn reclaim(worker: &Worker, frame: Object) -> bool {
    worker.deque.edit(|frames| {
        frames.pop_back_if(|newest| *newest == frame.address());
        claim(frame)
    })
}

/// Records that one branch has ended, and says whether it was the second. See [`weft_abi::entry::JOIN`].
///
/// # Safety
/// The worker's first root is a stolen fork frame, and its second an outcome.
pub unsafe fn join(worker: &'static Worker) -> bool {
    // SAFETY: as the caller promises; a collection keeps the root up to date.
    let slot = || join_slot(unsafe { Object::at(worker.root(0).get()) });
    let outcome = worker.root(1);
    let heap = &worker.runtime.heap;
    if slot().get() == CLAIMED && heap.young.holds(outcome.get()) {
        if heap.young_is_shared() {
            // Promoting the outcome would stop the world, and sharing one more young object costs nothing.
            worker.remember(slot());
        } else {
            heap::collect_nursery(worker);
        }
    }
    // The first branch's Release publishes its outcome and all its writes to the second's Acquire.
    let first = slot().atomic().compare_exchange(CLAIMED, outcome.get(), AcqRel, Acquire).err();
    first.inspect(|&first| worker.root(2).set(first)).is_some()
}
