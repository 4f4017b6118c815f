//! Work stealing: the workers' threads, and what they do when they have no ML code to run.

mod calls;
mod fork;
mod gang;
#[cfg(all(test, feature = "model"))]
mod model;
mod signal;
mod stress;
mod threads;
mod watcher;
mod world;

use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::time::{Duration, Instant};

pub use calls::{Calls, Guests};
pub use fork::{Deque, OFFERED, PromotedFork, join, join_slot, offer, offer_young_forks, reclaim};
pub use gang::Gang;
use signal::{SPIN, Signal, spin};
pub use stress::Dice;
pub use world::{Stopped, World};

use crate::Runtime;
use crate::heap::Object;
use crate::options::WORKER_STACK;
use crate::sync::{AtomicUsize, Mutex, lock};
use crate::worker::{CacheLine, Worker};

/// The workers that exist so far. One more starts whenever there is work and none is idle.
pub struct Workers {
    slots: Box<[OnceLock<&'static Worker>]>,
    started: AtomicUsize,
    /// How many of them have no thread of their own. See Note [Calls from C].
    guests: AtomicUsize,
    starting: Mutex<()>,
    idle: CacheLine<AtomicUsize>,
    work: Signal,
}

impl Workers {
    pub fn new(count: usize) -> Workers {
        Workers {
            slots: (0..count).map(|_| OnceLock::new()).collect(),
            started: AtomicUsize::new(0),
            guests: AtomicUsize::new(0),
            starting: Mutex::new(()),
            idle: CacheLine::default(),
            work: Signal::default(),
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &'static Worker> + Clone {
        // Sequentially consistent, so that a leader misses no worker that is running.
        (0..self.started.load(SeqCst)).map(|index| self.get(index))
    }

    pub fn get(&self, index: usize) -> &'static Worker {
        self.slots[index].get().expect("a worker exists before it is counted")
    }

    /// How many workers have ML code to run, whether or not they are stopped.
    pub fn busy(&self) -> usize {
        self.started.load(Relaxed).saturating_sub(self.idle.load(Relaxed)).max(1)
    }

    fn add(&self, runtime: &'static Runtime) -> Option<&'static Worker> {
        let _one_at_a_time = lock(&self.starting);
        self.lacks_threads(runtime).then(|| self.push(runtime))?
    }

    fn add_guest(&self, runtime: &'static Runtime) -> Option<&'static Worker> {
        let _one_at_a_time = lock(&self.starting);
        let has_room = self.guests.load(Relaxed) < runtime.config.guests;
        has_room.then(|| self.push(runtime))?.inspect(|_| _ = self.guests.fetch_add(1, SeqCst))
    }

    fn lacks_threads(&self, runtime: &Runtime) -> bool {
        self.started.load(Relaxed) < runtime.config.workers + self.guests.load(Relaxed)
    }

    fn push(&self, runtime: &'static Runtime) -> Option<&'static Worker> {
        let index = self.started.load(Relaxed);
        let worker = *self.slots.get(index)?.get_or_init(|| Worker::new(runtime, index));
        self.started.store(index + 1, SeqCst);
        Some(worker)
    }

    /// Sees to it that some idle worker is looking for work.
    fn rouse_one(&self, runtime: &'static Runtime) {
        let idle = self.idle.load(Acquire);
        if idle == 0 {
            self.start_thread(runtime);
        } else if self.work.sleepers() >= idle {
            self.work.wake(1);
        }
    }

    fn start_thread(&self, runtime: &'static Runtime) {
        if self.lacks_threads(runtime)
            && let Some(worker) = self.add(runtime)
        {
            worker.stats.idle_since.set(runtime.stats.nanoseconds());
            self.idle.fetch_add(1, Release);
            // If the system refuses a thread, this worker stays idle for good and the program runs on the others.
            let _ = std::thread::Builder::new().stack_size(WORKER_STACK).spawn(move || {
                worker.make_current();
                Thief::new(worker).run()
            });
        }
    }
}

/// Makes the calling thread the first worker.
pub fn start(runtime: &'static Runtime) -> &'static Worker {
    let first = runtime.workers.add(runtime).expect("there is at least one worker");
    first.make_current();
    first.start_running();
    // SAFETY: the handler only stores to atomics, which the child of a `fork` may do.
    unsafe { libc::pthread_atfork(None, None, Some(world::forget_other_threads)) };
    if runtime.program.forks != 0 {
        // A fork is invisible until a thief asks for it or the nursery fills, which it may never do.
        runtime.workers.start_thread(runtime);
    }
    first
}

/// Has an idle worker look for a job, if there is a core for it.
pub fn rouse_spare_core(runtime: &'static Runtime) {
    if runtime.workers.all().filter(|worker| worker.running.load(Relaxed)).count()
        < runtime.config.cores
    {
        runtime.workers.rouse_one(runtime);
    }
}

/// The mask that a stolen branch starts with.
pub fn thiefs_mask() -> usize {
    if threads::THREADS.get().is_some() { weft_abi::threads::MASK_STEP } else { 0 }
}

/// Steals work for the rest of the process, once the worker has left ML code.
pub fn seek_work(worker: &'static Worker) -> ! {
    let thief = Thief::new(worker);
    thief.become_idle();
    thief.run()
}

struct Thief {
    worker: &'static Worker,
    /// How long to wait after asking for work before asking again.
    patience: Duration,
    /// How long to keep away after a steal that was not worthwhile.
    restraint: Duration,
    random: usize,
}

impl Thief {
    const FIRST_PATIENCE: Duration = Duration::from_micros(4);
    /// A stolen branch that ends sooner than this cost its victim more than it saved.
    const WORTHWHILE: Duration = Duration::from_micros(5);

    fn new(worker: &'static Worker) -> Thief {
        Thief {
            worker,
            patience: Self::FIRST_PATIENCE,
            restraint: Duration::ZERO,
            random: worker.index,
        }
    }

    fn run(mut self) -> ! {
        let runtime = self.worker.runtime;
        loop {
            if let Some(threads) = threads::THREADS.get() {
                self.serve(threads)
            } else if runtime.gang.help(self.worker) {
                spin(runtime, SPIN, || runtime.gang.has_tasks());
            } else if let Some(victim) = self.pick(|other| !other.deque.is_empty()) {
                self.rob(victim);
            } else {
                self.ask_and_wait();
            }
        }
    }

    /// Some other worker that is `suitable`, looking from a random place.
    fn pick(&mut self, suitable: impl Fn(&Worker) -> bool) -> Option<&'static Worker> {
        self.random = self.random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        let workers = &self.worker.runtime.workers;
        let count = workers.started.load(Acquire);
        let first = (self.random >> 33) % count;
        (first..count).chain(0..first).map(|index| workers.get(index)).find(|other| suitable(other))
    }

    fn rob(&mut self, victim: &Worker) {
        self.worker.start_running();
        let Some(frame) = fork::steal(victim) else { return self.worker.stop_running() };
        let start = Instant::now();
        self.run_stolen(frame);
        if start.elapsed() > Self::WORTHWHILE {
            (self.patience, self.restraint) = (Self::FIRST_PATIENCE, Duration::ZERO);
        } else {
            let runtime = self.worker.runtime;
            spin(runtime, self.restraint, || runtime.gang.has_tasks());
            self.restraint = (self.restraint + Duration::from_nanos(250)).min(SPIN);
        }
    }

    fn become_busy(&self) {
        let (runtime, stats) = (self.worker.runtime, &self.worker.stats);
        stats.idle.add(runtime.stats.nanoseconds() - stats.idle_since.get());
        stats.idle_since.set(0);
        crate::profile::begin_work(self.worker);
        runtime.workers.idle.fetch_sub(1, Release);
        // Where there was one fork there are likely more, and someone must ask for them.
        runtime.workers.rouse_one(runtime);
    }

    fn run_stolen(&self, frame: Object) {
        self.worker.stats.steals.add(1);
        self.become_busy();
        // SAFETY: the frame is an offered one, whose descriptor names the code for a thief, and the worker is running.
        unsafe { self.worker.run(frame.descriptor().on_steal, frame.address()) };
        self.become_idle();
    }

    fn become_idle(&self) {
        let runtime = self.worker.runtime;
        crate::profile::end_work(self.worker);
        self.worker.stop_running();
        self.worker.stats.idle_since.set(runtime.stats.nanoseconds());
        runtime.workers.idle.fetch_add(1, Release);
    }

    fn ask_and_wait(&mut self) {
        let runtime = self.worker.runtime;
        let workers = &runtime.workers;
        if runtime.program.forks == 0 {
            if !runtime.heap.fetch_expected_page() {
                workers
                    .work
                    .sleep(None, || runtime.gang.has_tasks() || runtime.heap.expects_pages());
            }
            return;
        }
        if calls::doze(self.patience) {
            self.patience = SPIN;
        }
        if let Some(victim) = self.pick(|other| other.running.load(Relaxed)) {
            victim.interrupt();
        }
        let ready =
            || runtime.gang.has_tasks() || workers.all().any(|other| !other.deque.is_empty());
        // A victim answers within microseconds, so only a long wait after that is worth a sleep.
        if !spin(runtime, self.patience.min(SPIN / 2), ready)
            && self.patience > SPIN / 2
            && !runtime.heap.fetch_expected_page()
        {
            workers.work.sleep(Some(self.patience), ready);
        }
        // Between them, the idle workers ask about once a millisecond at the least.
        let longest = Duration::from_millis(workers.idle.load(Relaxed) as u64);
        self.patience = (self.patience + self.patience / 8).min(longest);
    }
}
