//! A worker's nursery, and how its size follows the program.

use std::sync::atomic::Ordering::Relaxed;

use weft_abi::ALLOCATION_SLACK;

use super::object::Region;
use super::pages;
use crate::Runtime;
use crate::options::Config;
use crate::os::{self, HUGE_PAGE, KIB, MIB};
use crate::stats::Counter;
use crate::worker::Worker;

/// How many fillings of the nursery are judged together.
const WINDOW: usize = 8;
/// A nursery doubles when more than this many bytes are promoted for each microsecond that passes, which takes about
/// 4% of the time, and halves when fewer than `SHRINK_BELOW` are.
const GROW_ABOVE: usize = 128;
const SHRINK_BELOW: usize = 24;

/// The distance from one nursery to the next. The copy loop reads a little past the end of an object.
pub fn stride(config: &Config) -> usize {
    (config.largest_nursery + config.overshoot() + 2 * ALLOCATION_SLACK).next_multiple_of(HUGE_PAGE)
}

/// A size near `bytes` that wastes no huge page, with a margin for allocation past the limit.
fn fit_to_pages(bytes: usize) -> usize {
    if bytes < HUGE_PAGE {
        bytes / KIB * KIB
    } else {
        (bytes + HUGE_PAGE / 2) / HUGE_PAGE * HUGE_PAGE - 128 * KIB
    }
}

pub fn reserve_all(config: &Config) -> Region {
    let size = (config.workers + config.guests) * stride(config);
    Region { base: os::reserve_aligned(size), size }
}

#[derive(Default)]
pub struct Nursery {
    base: usize,
    size: Counter,
    /// The largest size since memory was last given back.
    touched: Counter,
    /// What has been allocated in this window, and what collecting it has cost, in bytes promoted.
    window_used: Counter,
    window_cost: Counter,
    /// In nanoseconds from the start of the program.
    window_start: Counter,
}

impl Nursery {
    pub fn new(runtime: &Runtime, index: usize) -> Nursery {
        let stride = stride(&runtime.config);
        let start = runtime.heap.young.base + index * stride;
        let nursery = Nursery { base: start, ..Nursery::default() };
        nursery.resize(runtime.config.smallest_nursery);
        nursery
    }

    fn resize(&self, size: usize) {
        // The start has small pages, so that a small program stays small.
        let fresh = self.base + self.touched.get().max(HUGE_PAGE);
        pages::prepare(fresh..(self.base + size).next_multiple_of(HUGE_PAGE));
        self.size.set(size);
        self.touched.raise_to(size);
    }

    pub fn size(&self) -> usize {
        self.size.get()
    }

    pub fn end(&self) -> usize {
        self.base + self.size()
    }

    /// Gives back the memory of a nursery that has shrunk a long way. It must be empty.
    pub fn trim(&self) {
        let (kept, touched) = (self.base + 2 * self.size(), self.base + self.touched.get());
        let surplus = kept.next_multiple_of(HUGE_PAGE)..touched.next_multiple_of(HUGE_PAGE);
        if !surplus.is_empty() {
            // SAFETY: the range lies in this nursery, past the part in use.
            unsafe { os::release(surplus) };
            self.touched.set(self.size());
        }
    }
}

impl Worker {
    /// The part of the nursery that is in use.
    pub fn nursery_range(&self) -> std::ops::Range<usize> {
        self.nursery.base..self.alloc().get()
    }

    pub fn nursery_used(&self) -> usize {
        self.alloc().get() - self.nursery.base
    }

    /// Whether the last collection came because the nursery filled, more or less, and not for some other reason.
    pub fn nursery_filled(&self) -> bool {
        self.nursery_used() >= self.nursery.size() / 2
    }

    /// Resizes the nursery, given that collecting it has just cost as much as promoting `cost` bytes.
    pub fn adapt_nursery(&self, cost: usize) {
        let (nursery, runtime) = (&self.nursery, self.runtime);
        let (size, config) = (nursery.size(), &runtime.config);
        nursery.window_used.add(self.nursery_used());
        nursery.window_cost.add(cost);
        let (used, cost) = (nursery.window_used.get(), nursery.window_cost.get());
        // A window ends early when much survives, so that a program that builds a large value soon has room.
        if used < WINDOW * size && cost < size / 2 {
            return;
        }
        let now = runtime.stats.nanoseconds();
        let microseconds = (now - nursery.window_start.get()) / 1000;
        let wanted = if cost > GROW_ABOVE * microseconds {
            // Nurseries far larger than the old generation would decide the program's footprint. One may match it,
            // and many together take half as much.
            let share = runtime.heap.old.occupied.load(Relaxed) / (2 * runtime.workers.busy() - 1);
            (2 * size).min(3 * MIB + share).max(size)
        } else if cost < SHRINK_BELOW * microseconds {
            size / 2
        } else {
            size
        };
        nursery.resize(fit_to_pages(wanted).clamp(config.smallest_nursery, config.largest_nursery));
        nursery.window_start.set(now);

        nursery.window_used.set(0);
        nursery.window_cost.set(0);
    }

    /// Starts the nursery afresh, once nothing points into it.
    pub fn reset_nursery(&self) {
        let base = self.nursery.base;
        let used = self.alloc().get().saturating_sub(base);
        self.stats.allocated.add(used);
        if self.runtime.config.stress {
            // SAFETY: the bytes lie in this nursery and are garbage. No valid header or pointer has this pattern.
            unsafe { (base as *mut u8).write_bytes(0xaa, used) };
        }
        self.alloc().set(base);
        self.choose_stress_point();
        self.reset_limit();
    }

    /// Where a collection is due. Under stress that is long before the nursery is full.
    pub fn collection_point(&self) -> usize {
        let early = self.nursery.base + self.dice.allowance.get();
        if self.runtime.config.stress { early } else { self.nursery.end() }
    }

    pub fn reset_limit(&self) {
        let sample = if crate::profile::is_on() { self.sampling_point() } else { usize::MAX };
        self.limit().store(self.collection_point().min(sample), Relaxed);
    }
}
