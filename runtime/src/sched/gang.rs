//! Shares the work of a collection among whichever workers turn up.
//!
//! No task waits for another and none belongs to a worker, so the leader can finish alone, and a worker that has no
//! core holds nobody up unless it is in the middle of a task.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::Instant;

use super::Stopped;
use super::signal::{SPIN, spin};
use crate::Runtime;
use crate::stats::Counter;
use crate::sync::{AtomicBool, AtomicUsize, Mutex, lock};
use crate::worker::{CacheLine, Worker};

struct Task {
    /// The worker whose cache holds the data.
    best_on: Option<usize>,
    run: Box<dyn FnOnce(&'static Worker) + Send>,
}

#[derive(Default)]
pub struct Gang {
    tasks: Mutex<Vec<Task>>,
    any_queued: CacheLine<AtomicBool>,
    /// The tasks that are queued or running.
    unfinished: CacheLine<AtomicUsize>,
    /// Whether the leader has ended its own share of the work, which is not a task.
    leader_is_free: AtomicBool,
    shared_since: Mutex<Option<Instant>>,
    /// The nanoseconds from the first task of each phase to the end of its last.
    pub parallel_time: Counter,
}

impl Gang {
    pub fn has_tasks(&self) -> bool {
        self.any_queued.load(Relaxed)
    }

    /// Whether a task that split now would be likely to find a helper.
    pub fn wants_task(runtime: &Runtime) -> bool {
        let threads = runtime.config.workers.min(runtime.config.cores);
        let gang = &runtime.gang;
        !gang.has_tasks()
            && gang.unfinished.load(Relaxed) + usize::from(!gang.leader_is_free.load(Relaxed))
                < threads
    }

    /// Whether the caller, which is tracing, is the only one, and will be until it adds a task.
    pub fn is_alone(&self) -> bool {
        // Pairs with the Release that ends a task. A free leader has ended its share and adds nothing more.
        let own = usize::from(self.leader_is_free.load(Acquire));
        self.unfinished.load(Acquire) == own
    }

    /// Queues a task. The world must stay stopped until [`Gang::finish`] has returned.
    pub fn add(
        runtime: &'static Runtime,
        best_on: Option<usize>,
        run: impl FnOnce(&'static Worker) + Send + 'static,
    ) {
        let gang = &runtime.gang;
        let unfinished = gang.unfinished.fetch_add(1, Relaxed);
        if unfinished == 0 {
            lock(&gang.shared_since).get_or_insert_with(Instant::now);
        }
        let mut tasks = lock(&gang.tasks);
        tasks.push(Task { best_on, run: Box::new(run) });
        gang.any_queued.store(true, Relaxed);
        drop(tasks);
        if unfinished < runtime.config.cores
            && !runtime.world.leader.wake(1)
            && !runtime.world.followers.wake(1)
        {
            runtime.workers.rouse_one(runtime);
        }
    }

    /// Runs a task if there is one, and says whether there was.
    pub fn help(&self, worker: &'static Worker) -> bool {
        if !self.has_tasks() {
            return false;
        }
        let mut tasks = lock(&self.tasks);
        let Some(last) = tasks.len().checked_sub(1) else { return false };
        let own = tasks.iter().position(|task| task.best_on == Some(worker.index));
        let task = tasks.swap_remove(own.unwrap_or(last));
        self.any_queued.store(last > 0, Relaxed);
        drop(tasks);
        (task.run)(worker);
        // Pairs with the Acquire in `finish`.
        if self.unfinished.fetch_sub(1, Release) == 1 {
            worker.runtime.world.leader.wake(1);
        }
        true
    }

    /// Runs tasks until all have ended.
    pub fn finish(world: &Stopped) {
        let runtime = world.leader.runtime;
        let gang = &runtime.gang;
        let done = || gang.unfinished.load(Acquire) == 0;
        let ready = || done() || gang.has_tasks();
        gang.leader_is_free.store(true, Release);
        while !done() {
            if !gang.help(world.leader) && !spin(runtime, 4 * SPIN, ready) {
                runtime.world.leader.sleep(None, ready);
            }
        }
        gang.leader_is_free.store(false, Relaxed);
        if let Some(since) = lock(&gang.shared_since).take() {
            gang.parallel_time.add_time(since.elapsed());
        }
    }
}
