//! Measures work and span, in processor time.
//!
//! Each worker knows the length of the longest chain of dependent steps that ends in what it is running. A stolen
//! branch starts from the length at its fork, and a join goes on from the longer branch.
//!
//! Timing every fork would cost more than most of them do. Instead a *beat* makes the workers offer their forks, and a
//! worker that finds one of its own still there runs it as a thief would. So the forks that outlast a beat are measured,
//! and the others count as sequential and cost nothing.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::{is_on, thread_clock};
use crate::heap::Object;
use crate::os::lock;
use crate::stats::Counter;
use crate::worker::Worker;

/// The workers take turns.
const BEAT: Duration = Duration::from_millis(1);
/// How many of the forks offered after a beat are measured however short their left branch, such as one strip of a loop.
const OUTERMOST: usize = 2;

static WORK: AtomicUsize = AtomicUsize::new(0);
/// By the address of each offered fork frame. A frame that is moved loses its entry, and so counts as sequential.
static FORKS: Mutex<BTreeMap<usize, Fork>> = Mutex::new(BTreeMap::new());

struct Fork {
    start: usize,
    longest_branch: usize,
    /// It is worth measuring if its left branch lasts until then, in nanoseconds from the start of the program.
    worthwhile_at: usize,
}

#[derive(Default)]
pub struct Strand {
    /// The chain's length when the thread's clock was last read, and that reading.
    length: Counter,
    clock: Counter,
    busy_since: Counter,
    offers_since_beat: Counter,
    /// Non-zero from when the worker has claimed its own fork until the left branch has arrived.
    has_claimed: Counter,
    /// Then that fork's frame.
    claimed: Counter,
}

/// Brings the length up to date and gives it.
fn advance(worker: &Worker) -> usize {
    let (strand, now) = (&worker.sampler.strand, thread_clock());
    strand.length.add(now.saturating_sub(strand.clock.get()));
    strand.clock.set(now);
    strand.length.get()
}

pub fn answer_beat(worker: &Worker) {
    advance(worker);
    worker.sampler.strand.offers_since_beat.set(0);
}

pub fn start(worker: &'static Worker) {
    begin_work(worker);
    let workers = &worker.runtime.workers;
    let beat = move |turn: usize| {
        std::thread::sleep(BEAT);
        let busy = workers.all().filter(|worker| worker.running.load(Relaxed));
        busy.clone().nth(turn % busy.count().max(1)).inspect(|worker| worker.interrupt());
    };
    if worker.runtime.program.forks != 0 {
        std::thread::spawn(move || (0..=usize::MAX).for_each(beat));
    }
}

pub fn begin_work(worker: &Worker) {
    if is_on() {
        let (strand, now) = (&worker.sampler.strand, thread_clock());
        strand.busy_since.set(now);
        strand.clock.set(now);
    }
}

pub fn end_work(worker: &Worker) {
    if is_on() {
        WORK.fetch_add(
            thread_clock().saturating_sub(worker.sampler.strand.busy_since.get()),
            Relaxed,
        );
    }
}

/// `owner` has made this fork since its last beat.
pub fn offer(owner: &Worker, frame: Object) {
    if is_on() {
        let Strand { length, offers_since_beat, .. } = &owner.sampler.strand;
        offers_since_beat.add(1);
        let delay = if offers_since_beat.get() <= OUTERMOST { 0 } else { BEAT.as_nanos() as usize };
        let (start, worthwhile_at) = (length.get(), owner.runtime.stats.nanoseconds() + delay);
        lock(&FORKS).insert(frame.address(), Fork { start, longest_branch: start, worthwhile_at });
    }
}

/// This thread starts the right branch of the fork.
pub fn steal(frame: Object) {
    if is_on() {
        let thief = Worker::current();
        advance(thief);
        lock(&FORKS)
            .get(&frame.address())
            .inspect(|fork| thief.sampler.strand.length.set(fork.start));
    }
}

/// The worker has taken its own fork back. Says whether it is to go on as if a thief had it.
pub fn steals_own(worker: &Worker, frame: Object, has_raised: bool) -> bool {
    if !is_on() {
        return false;
    }
    let (mut forks, now) = (lock(&FORKS), worker.runtime.stats.nanoseconds());
    let steals =
        !has_raised && forks.get(&frame.address()).is_some_and(|fork| fork.worthwhile_at <= now);
    if !steals {
        forks.remove(&frame.address());
    }
    worker.sampler.strand.has_claimed.set(steals.into());
    steals
}

/// Runs `join` for a branch that has ended. It says whether that was the second, and leaves the fork's frame in the
/// first root.
pub fn arrive(worker: &Worker, join: impl FnOnce() -> bool) -> bool {
    if !is_on() {
        return join();
    }
    let (strand, length) = (&worker.sampler.strand, advance(worker));
    if let Some(fork) = lock(&FORKS).get_mut(&worker.root(0).get()) {
        fork.longest_branch = fork.longest_branch.max(length);
    }
    let is_second = join();
    if is_second {
        lock(&FORKS)
            .remove(&worker.root(0).get())
            .inspect(|fork| strand.length.raise_to(fork.longest_branch));
    } else if strand.has_claimed.get() != 0 {
        strand.has_claimed.set(0);
        strand.claimed.set(worker.root(0).get());
    }
    is_second
}

/// The fork that the worker must run the right branch of, now that it has left ML code.
pub fn take_claimed(worker: &Worker) -> Option<Object> {
    let claimed = &worker.sampler.strand.claimed;
    // SAFETY: it is a fork frame, which has not moved because the worker has kept running since it arrived.
    let frame = (claimed.get() != 0).then(|| unsafe { Object::at(claimed.get()) })?;
    claimed.set(0);
    steal(frame);
    Some(frame)
}

/// The work and the span, if the program has offered a fork.
pub fn totals(worker: &Worker) -> Option<(usize, usize)> {
    let span = advance(worker);
    end_work(worker);
    let work = WORK.load(Relaxed);
    worker
        .runtime
        .workers
        .all()
        .any(|worker| worker.stats.offers.get() > 0)
        .then_some((work, span.min(work)))
}
