//! Waiting for a condition that another thread makes true.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::{Duration, Instant};

use crate::Runtime;
use crate::sync::{AtomicUsize, Futex, SPINS, fence};

/// An event count. Signalling it takes no system call while nobody sleeps.
#[derive(Default)]
pub struct Signal {
    epoch: Futex,
    sleepers: AtomicUsize,
}

impl Signal {
    /// Sleeps unless `ready`, until woken or until the time is up. It may return early.
    pub fn sleep(&self, timeout: Option<Duration>, ready: impl FnOnce() -> bool) {
        let seen = self.epoch.word.load(SeqCst);
        self.sleepers.fetch_add(1, SeqCst);
        // Pairs with the fence in `wake`: either that sees this sleeper, or `ready` sees the waker's change.
        fence(SeqCst);
        if !ready() {
            self.epoch.wait(seen, timeout);
        }
        self.sleepers.fetch_sub(1, SeqCst);
    }

    /// Wakes up to `count` sleepers, and says whether there were any.
    pub fn wake(&self, count: usize) -> bool {
        fence(SeqCst);
        let any = self.sleepers() > 0;
        if any {
            self.epoch.word.fetch_add(1, SeqCst);
            self.epoch.wake(count);
        }
        any
    }

    pub fn sleepers(&self) -> usize {
        self.sleepers.load(Relaxed)
    }
}

/// About what it costs to sleep and be woken, and so the longest that spinning pays.
pub const SPIN: Duration = Duration::from_micros(60);

/// Polls `ready` for at most `time`, and says whether it came true.
pub fn spin(runtime: &Runtime, time: Duration, mut ready: impl FnMut() -> bool) -> bool {
    if ready() {
        return true;
    }
    let crowded = runtime.config.workers > runtime.config.cores;
    let start = Instant::now();
    while SPINS && start.elapsed() < time {
        if crowded {
            std::thread::yield_now();
        } else {
            (0..4).for_each(|_| std::hint::spin_loop());
        }
        if ready() {
            return true;
        }
    }
    false
}
