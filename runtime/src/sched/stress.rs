//! Under `WEFT_STRESS_SEED`, brings about at random what an ordinary run seldom meets: collections at any heap check,
//! steals of the newest forks, switches of threads, and workers that stall.

use std::time::Duration;

use weft_abi::threads::{HUNGER, TICK};

use super::signal::{SPIN, spin};
use super::threads::THREADS;
use crate::stats::Counter;
use crate::worker::Worker;

/// One worker's random choices.
#[derive(Default)]
pub struct Dice {
    rolls: Counter,
    /// How many bytes the worker may allocate before it collects.
    pub allowance: Counter,
}

impl Worker {
    /// A number below `sides`, by SplitMix64's mixing.
    fn roll(&self, seed: usize, sides: usize) -> usize {
        self.dice.rolls.add(1);
        let mix = |x: usize| (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9).rotate_left(27);
        let parts = [seed, self.index, self.dice.rolls.get(), 0];
        parts.into_iter().fold(1, |hash, part| mix(hash ^ part)) % sides
    }

    /// The gaps grow with what has been allocated, so that even a large program ends.
    pub fn choose_stress_point(&self) {
        let Some(seed) = self.runtime.config.stress_seed else { return };
        let longest = (64 + self.stats.allocated.get() / 64).min(self.nursery.size());
        self.dice.allowance.set(self.roll(seed, longest) >> (4 * self.roll(seed, 4)));
    }

    /// Comes after a collection that a heap check has led to.
    pub fn disturb(&'static self) {
        let runtime = self.runtime;
        let Some(seed) = runtime.config.stress_seed else { return };
        let (has_threads, has_company) = (THREADS.get().is_some(), runtime.config.workers > 1);
        match self.roll(seed, 8) {
            0 | 1 if has_threads => self.call_for(TICK),
            2 if has_threads && has_company => self.call_for(HUNGER),
            3 | 4 if !self.deque.is_empty() && has_company => {
                runtime.workers.work.wake(1);
                spin(runtime, SPIN, || self.deque.is_empty());
            }
            5 if has_company => {
                spin(runtime, Duration::from_micros(self.roll(seed, 30) as u64), || false);
            }
            _ => {}
        }
    }
}
