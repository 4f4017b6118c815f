//! The mechanism under ML threads, whose scheduler is basis/internal/scheduler.sml.
//!
//! See Note [Switching threads] in [`weft_abi::threads`]. Each worker's queue of threads is its own. An idle worker
//! asks a busy one to move some to the shared queue, and `posted` says that the scheduler has shared work to look at.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, fence};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use weft_abi::Descriptor;
use weft_abi::threads::*;

use super::signal::{SPIN, spin};
use super::watcher::{IDLE_PERIOD, Watcher};
use super::{Thief, fork};
use crate::Runtime;
use crate::heap::{self, Object};
use crate::os::lock;
use crate::worker::Worker;

pub struct Threads {
    pub(super) watcher: Watcher,
    pub(super) posted: AtomicBool,
    /// How many workers are not idle. While it is locked at 0, only the watcher changes anything.
    active: Mutex<usize>,
}

pub(super) static THREADS: OnceLock<Threads> = OnceLock::new();

pub(super) fn threads() -> &'static Threads {
    THREADS.get().expect("the scheduler has started")
}

impl Worker {
    /// Has the worker run the scheduler soon. It may miss the interrupt, so a caller that waits repeats this.
    pub(super) fn call_for(&self, reason: usize) {
        self.local(DUE).atomic().fetch_or(reason, SeqCst);
        self.interrupt();
    }

    pub(super) fn is_away(&self) -> bool {
        self.local(AWAY).atomic().load(SeqCst) != 0
    }

    /// See [`weft_threads_settle`].
    pub(super) fn set_away(&self, away: bool) {
        self.local(AWAY).set(away.into());
        fence(SeqCst);
    }

    pub(super) fn has_other_work(&self) -> bool {
        [READY, BLOCKED, REQUEST].iter().any(|&index| self.local(index).get() != 0)
    }

    fn scheduler(&self) -> usize {
        self.runtime.workers.get(0).local(SCHEDULER).get()
    }

    /// Trades the current frame, which is the only root and takes nothing, for the scheduler's.
    fn switch(&self) {
        self.local(REASONS).set(self.local(DUE).atomic().swap(0, SeqCst));
        fence(SeqCst);
        if !self.runtime.exhausted.load(Relaxed) {
            self.local(MASK).set(self.local(MASK).get() + MASK_STEP);
            self.local(INTERRUPTED).set(self.root(0).get());
            self.root(0).set(self.scheduler());
        }
    }

    /// Switches if that is due and allowed.
    pub fn preempt(&self) {
        if self.local(DUE).get() > self.local(MASK).get() {
            self.switch();
        }
    }
}

/// # Safety
/// `scheduler` is a frame that takes nothing, and no other worker has run ML code yet.
#[unsafe(no_mangle)]
unsafe extern "C" fn weft_threads_start(scheduler: usize) {
    let worker = Worker::current();
    worker.local(SCHEDULER).set(scheduler);
    heap::collect_nursery(worker);
    let runtime = worker.runtime;
    THREADS.get_or_init(|| Threads {
        watcher: Watcher::new(),
        posted: AtomicBool::new(false),
        active: Mutex::new(1),
    });
    Watcher::start(runtime);
}

/// The current thread is about to block, perhaps until a branch of its own fork wakes it. May collect.
#[unsafe(no_mangle)]
extern "C" fn weft_threads_offer_forks() {
    let worker = Worker::current();
    fork::offer_young_forks(worker);
    worker.local(BLOCKED).set(1);
}

#[unsafe(no_mangle)]
extern "C" fn weft_threads_switch() {
    Worker::current().switch();
}

#[unsafe(no_mangle)]
extern "C" fn weft_threads_leave() {
    /// ML code jumps here with the trampoline's return address in place.
    extern "C" fn to_trampoline() {}
    /// Both a frame and its descriptor start with the only word that a return reads.
    static DESCRIPTOR: extern "C" fn() = to_trampoline;
    static FRAME: &extern "C" fn() = &DESCRIPTOR;
    const _: () = assert!(std::mem::offset_of!(Descriptor, on_return) == 0);
    Worker::current().root(0).set(&raw const FRAME as usize);
}

/// Announces work that any worker may do.
#[unsafe(no_mangle)]
extern "C" fn weft_threads_post() {
    threads().post(Worker::current().runtime);
}

/// Whether there has been an announcement since the last call.
#[unsafe(no_mangle)]
extern "C" fn weft_threads_take_post() -> i32 {
    let posted = &threads().posted;
    (posted.load(Relaxed) && posted.swap(false, SeqCst)).into()
}

#[unsafe(no_mangle)]
extern "C" fn weft_threads_set_away(away: i32) {
    Worker::current().set_away(away != 0);
}

/// Returns once no other worker runs a thread that was cancelled before the call. May collect.
///
/// A worker looks at the cancellation flags after it clears its reasons or comes back from being away, with a fence
/// between. So either this sees it do so, or it sees the flags. The caller is away meanwhile, and must look too.
#[unsafe(no_mangle)]
extern "C" fn weft_threads_settle() {
    let worker = Worker::current();
    let runtime = worker.runtime;
    worker.set_away(true);
    worker.stop_running();
    let present = || runtime.workers.all().filter(|other| !other.is_away());
    present().for_each(|other| other.call_for(CANCELLATION));
    let settled = || {
        let late =
            present().filter(|other| other.local(DUE).atomic().load(SeqCst) & CANCELLATION != 0);
        late.map(Worker::interrupt).count() == 0
    };
    while !spin(runtime, SPIN, settled) {
        std::thread::sleep(SPIN);
    }
    worker.start_running();
    worker.set_away(false);
}

impl Threads {
    pub(super) fn post(&self, runtime: &'static Runtime) {
        self.posted.store(true, SeqCst);
        runtime.workers.rouse_one(runtime);
    }

    pub(super) fn has_work(&self, runtime: &Runtime) -> bool {
        self.posted.load(SeqCst) || runtime.workers.all().any(|other| !other.deque.is_empty())
    }

    pub(super) fn is_quiet(&self) -> bool {
        *lock(&self.active) == 0
    }

    fn activate(&self) {
        let mut active = lock(&self.active);
        *active += 1;
        if *active == 1 {
            self.watcher.resume_ticks();
        }
    }

    /// Counts a worker as idle, unless it is the last and nothing could ever wake one.
    fn retire(&self, runtime: &Runtime) -> bool {
        let mut active = lock(&self.active);
        let is_stuck = *active == 1 && !self.watcher.expects_events() && !self.has_work(runtime);
        *active -= usize::from(!is_stuck);
        !is_stuck
    }
}

/// When an idle worker last looked at the others, and how many switches they had made.
struct Look {
    time: Instant,
    switches: usize,
}

impl Thief {
    /// What a worker does outside ML code, in a program with threads.
    pub(super) fn serve(mut self, threads: &Threads) -> ! {
        let runtime = self.worker.runtime;
        if self.worker.index == 0 {
            self.work(threads);
        }
        self.worker.set_away(true);
        let mut look = Look { time: Instant::now(), switches: 0 };
        loop {
            if runtime.gang.help(self.worker) {
                spin(runtime, SPIN, || runtime.gang.has_tasks());
            } else if threads.has_work(runtime) {
                threads.activate();
                self.work(threads);
            } else if threads.is_quiet() {
                let ready = || threads.has_work(runtime) || !threads.is_quiet();
                runtime.workers.work.sleep(Some(IDLE_PERIOD), ready);
            } else {
                self.ask_for_threads(&mut look);
                self.ask_and_wait();
            }
        }
    }

    /// Threads that switch very often run best on one worker, unless there are many.
    fn ask_for_threads(&mut self, last: &mut Look) {
        const SHORT_RUN: Duration = Duration::from_micros(2);
        const MANY: usize = 256;
        let elapsed = last.time.elapsed();
        if elapsed < SPIN {
            return;
        }
        let all = self.worker.runtime.workers.all();
        let switches = all.map(|other| other.local(SWITCHES).get()).sum::<usize>();
        let recent = u32::try_from(switches - last.switches).unwrap_or(u32::MAX);
        let least = if elapsed > SHORT_RUN * recent { 1 } else { MANY };
        *last = Look { time: Instant::now(), switches };
        if let Some(victim) = self.pick(|other| other.local(READY).get() >= least) {
            victim.call_for(HUNGER);
        }
    }

    /// Runs stolen forks and the scheduler by turns, until neither has anything to do. The worker counts as active.
    fn work(&mut self, threads: &Threads) {
        let (worker, start) = (self.worker, Instant::now());
        let runtime = worker.runtime;
        worker.start_running();
        self.become_busy();
        let mut reasons = 0;
        loop {
            self.take_turn(std::mem::take(&mut reasons));
            if !worker.has_other_work() {
                worker.set_away(true);
                if threads.retire(runtime) {
                    break;
                }
                reasons = DEADLOCK;
            }
        }
        // The last thread's state must not keep its data alive.
        (SCHEDULER + 1..POINTER_LOCALS).for_each(|index| worker.local(index).set(0));
        self.become_idle();
        if start.elapsed() > Self::WORTHWHILE {
            self.patience = Self::FIRST_PATIENCE;
        }
    }

    /// Runs a stolen fork if there is one, and then the scheduler. The worker is running.
    pub(super) fn take_turn(&mut self, reasons: usize) {
        let worker = self.worker;
        worker.set_away(false);
        if worker.local(REQUEST).get() != 0 {
            // A join has left a guard, and a stolen branch would overwrite it.
        } else if let Some(frame) = self.pick(|other| !other.deque.is_empty()).and_then(fork::steal)
        {
            worker.stats.steals.add(1);
            // The branch unmasks once it has told the worker whose it is.
            self.enter(frame.descriptor().on_steal, frame.address());
        } else {
            worker.local(BLOCKED).set(0);
        }
        worker.local(REASONS).set(reasons);
        // SAFETY: the scheduler's frame is old, and the worker is running.
        let scheduler = unsafe { Object::at(worker.scheduler()) };
        self.enter(scheduler.descriptor().on_return, scheduler.address());
    }

    fn enter(&self, code: usize, frame: usize) {
        self.worker.local(MASK).set(MASK_STEP);
        // SAFETY: each caller passes a frame's own code, and the worker is running.
        unsafe { self.worker.run(code, frame) };
    }
}
