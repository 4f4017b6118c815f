//! Stopping every worker, so that one of them can lead a collection.
//!
//! Note [Stopping the world]
//! A worker touches the heap only while its `running` flag is set. It sets the flag and then reads `stopping`; a leader
//! sets `stopping` and then reads each flag. All four accesses are sequentially consistent, so either the worker backs
//! off or the leader waits for it. A worker that is idle or blocked in C has its flag clear and holds nobody up.
//! Clearing `running` publishes the worker's writes to the leader, and clearing `stopping` publishes the leader's.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::Duration;

use super::signal::{SPIN, Signal, spin};
use crate::sync::AtomicBool;
use crate::worker::{CacheLine, Worker};

#[derive(Default)]
pub struct World {
    stopping: CacheLine<AtomicBool>,
    /// The leader waits here, for workers to stop and for tasks to end.
    pub(super) leader: Signal,
    /// Stopped workers wait here, for tasks and for the end of the collection.
    pub(super) followers: Signal,
}

/// Proof that no other worker is running. They resume when it is dropped.
pub struct Stopped {
    pub leader: &'static Worker,
}

impl Drop for Stopped {
    fn drop(&mut self) {
        let runtime = self.leader.runtime;
        if !runtime.exhausted.load(Relaxed) {
            runtime.world.stopping.store(false, SeqCst);
            runtime.world.followers.wake(usize::MAX);
        }
    }
}

/// Lets the child of a `fork` system call, which has only the calling thread, collect without waiting for the others.
pub extern "C" fn forget_other_threads() {
    let Some(survivor) = Worker::of_this_thread() else { return };
    for other in survivor.runtime.workers.all().filter(|other| other.index != survivor.index) {
        other.running.store(false, SeqCst);
        other.root_count().set(0);
    }
    survivor.runtime.world.stopping.store(false, SeqCst);
}

impl Worker {
    /// Stops the others. If another worker got there first, this waits for its collection, which empties every
    /// nursery, and returns nothing.
    pub fn stop_world(&'static self) -> Option<Stopped> {
        let runtime = self.runtime;
        if runtime.world.stopping.swap(true, SeqCst) && self.follow_leader() {
            return None;
        }
        let all_stopped = || {
            let running = runtime
                .workers
                .all()
                .filter(|other| other.index != self.index && other.running.load(SeqCst));
            running.map(Worker::interrupt).count() == 0
        };
        if !spin(runtime, SPIN, all_stopped) {
            // The timeout repeats an interrupt that was missed.
            while !all_stopped() {
                runtime.world.leader.sleep(Some(Duration::from_micros(500)), all_stopped);
            }
        }
        Some(Stopped { leader: self })
    }

    /// Takes part in another worker's collection if there is one, and says whether there was.
    pub fn follow_leader(&'static self) -> bool {
        let runtime = self.runtime;
        // Once the heap is exhausted, the only worker that runs is the leader.
        let follow = runtime.world.stopping.load(SeqCst) && !runtime.exhausted.load(Relaxed);
        if follow {
            self.running.store(false, SeqCst);
            self.wait_and_run();
        }
        follow
    }

    /// The worker's roots and allocation pointer must be stored, as a collection may follow at any time.
    pub fn stop_running(&self) {
        let runtime = self.runtime;
        // The leader of an exhausted heap keeps running, which is how `start_running` knows it.
        if !runtime.exhausted.load(Relaxed) {
            self.running.store(false, SeqCst);
            if runtime.world.stopping.load(SeqCst) {
                runtime.world.leader.wake(1);
            }
        }
    }

    pub fn start_running(&'static self) {
        if !self.running.load(Relaxed) && !self.try_to_run() {
            self.wait_and_run();
        }
    }

    fn try_to_run(&self) -> bool {
        self.running.store(true, SeqCst);
        let stopping = self.runtime.world.stopping.load(SeqCst);
        if stopping {
            self.running.store(false, SeqCst);
        }
        !stopping
    }

    fn wait_and_run(&'static self) {
        let runtime = self.runtime;
        let world = &runtime.world;
        let ready = || !world.stopping.load(SeqCst) || runtime.gang.has_tasks();
        loop {
            world.leader.wake(1);
            while world.stopping.load(SeqCst) {
                if !runtime.gang.help(self) && !spin(runtime, 4 * SPIN, ready) {
                    world.followers.sleep(None, ready);
                }
            }
            if self.try_to_run() {
                return;
            }
        }
    }
}
