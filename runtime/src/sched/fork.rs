//! Offering, stealing, reclaiming and joining fork frames.
//!
//! Note [The join slot]
//! A promoted fork frame's join slot is [`OFFERED`]. A thief or the owner claims the right branch by changing it to
//! [`CLAIMED`]. If the thief won, the first branch to end replaces that with its outcome, and the second finds it there.
//! The slot alone decides who runs what. A deque only says where to look, so a frame may be resumed on any worker.
//!
//! A thief whose branch must stop if the left one raises first replaces [`CLAIMED`] with a *guard*: a request to the
//! scheduler, which a raise that arrives first passes on. So such a fork costs nothing more until it is stolen.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

use weft_abi::entry::RAISED;
use weft_abi::threads::REQUEST;
use weft_abi::{FRAME_JOIN, FRAME_PARENT, WORD};

use crate::Runtime;
use crate::heap::{self, Object, Slot};
use crate::profile;
use crate::sync::{AtomicBool, Mutex, lock};
use crate::worker::Worker;

pub const OFFERED: usize = 0;
const CLAIMED: usize = usize::MAX;
/// A pointer tag that a guard has and an outcome lacks. [`CLAIMED`] has it too.
const PENDING: usize = 0b10;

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
    // When a thread blocks, its own worker takes its forks. So it does for a profile.
    let others =
        runtime.config.workers > 1 || super::threads::THREADS.get().is_some() || profile::is_on();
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
            own.iter().for_each(|fork| profile::offer(worker, fork.old));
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
    let stolen = victim.deque.edit(|frames| {
        std::iter::from_fn(|| frames.pop_front()).map(frame).find(|&frame| claim(frame))
    });
    stolen.inspect(|&frame| profile::steal(frame))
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
    if slot().get() & PENDING != 0 {
        prepare_to_share(worker, outcome, slot());
    }
    // The first branch's Release publishes its outcome and all its writes to the second's Acquire.
    let arrive = |seen| (seen & PENDING != 0).then(|| outcome.get());
    match slot().atomic().fetch_update(AcqRel, Acquire, arrive) {
        Ok(guard) => {
            // SAFETY: as the caller promises.
            if guard != CLAIMED && unsafe { is_left_raise(outcome.get()) } {
                worker.local(REQUEST).set(guard & !PENDING);
            }
            false
        }
        Err(first) => {
            worker.root(2).set(first);
            true
        }
    }
}

/// # Safety
/// The value is an outcome, and the worker is running.
unsafe fn is_left_raise(outcome: usize) -> bool {
    // SAFETY: as the caller promises.
    unsafe { Object::at(outcome) }.header().tag() == RAISED
}

/// Lets the value in a root go into a join slot. May collect, and so move the slot.
fn prepare_to_share(worker: &'static Worker, root: Slot, slot: Slot) {
    let heap = &worker.runtime.heap;
    if heap.young.holds(root.get()) {
        if heap.young_is_shared() {
            // Promoting the value would stop the world, and sharing one more young object costs nothing.
            worker.remember(slot);
        } else {
            heap::collect_nursery(worker);
        }
    }
}

/// Sets the guard of the innermost fork, and says whether its left branch has raised already. May collect.
///
/// # Safety
/// The caller is that fork's stolen branch, and `guard` is a request.
#[unsafe(no_mangle)]
pub(super) unsafe extern "C" fn weft_guard_fork(guard: usize) -> i32 {
    let worker = Worker::current();
    let slot = || {
        // SAFETY: the first root is the current frame, and the walk ends at the fork's.
        let frame = |link: Slot| unsafe { Object::at(link.get()) };
        let mut link = worker.root(0);
        while frame(link).descriptor().on_steal == 0 {
            link = frame(link).word(FRAME_PARENT / WORD);
        }
        join_slot(frame(link))
    };
    let root = worker.local(REQUEST);
    root.set(guard);
    prepare_to_share(worker, root, slot());
    // Release publishes the guard to the left branch's arrival, and Acquire reads that one's outcome.
    let left = slot().atomic().compare_exchange(CLAIMED, root.get() | PENDING, AcqRel, Acquire);
    root.set(0);
    // SAFETY: only the left branch's outcome can have replaced the thief's claim.
    left.is_err_and(|outcome| unsafe { is_left_raise(outcome) }).into()
}
