//! Learns whether idle workers speed up the minor collections of a program that runs on one worker.
//!
//! They do for bushy data on a quiet machine. For lists, or when other processes want the cores, they only add atomic
//! operations and waiting. So both ways are timed, and the slower is tried again now and then.

use std::time::Duration;

use crate::os::KIB;

/// A collection that promotes less than this is over before a helper could wake.
pub const WORTH_SHARING: usize = 768 * KIB;
const RETRY_EVERY: usize = 16;

#[derive(Default)]
pub struct Trials {
    /// Nanoseconds per KiB promoted, alone and with help; 0 until measured.
    cost: [usize; 2],
    count: usize,
}

impl Trials {
    pub fn wants_help(&self) -> bool {
        let [alone, helped] = self.cost;
        // Help takes a second core, so it must win clearly.
        let helps = helped + helped / 8 < alone;
        helps != (self.count % RETRY_EVERY == RETRY_EVERY - 1)
    }

    /// Takes note of a collection that was worth sharing and ran as [`Trials::wants_help`] said.
    pub fn record(&mut self, promoted: usize, time: Duration) {
        let cost = &mut self.cost[usize::from(self.wants_help())];
        let measured = time.as_nanos() as usize / (promoted / KIB);
        // Page faults only ever add time, so a fast run counts for more than a slow one.
        *cost = if *cost == 0 || measured < *cost {
            measured
        } else {
            (3 * *cost + measured.min(2 * *cost)) / 4
        };
        self.count += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_faster_way_is_used_nearly_always_and_a_change_is_noticed() {
        let mut trials = Trials::default();
        let mut helped_runs = |helped_cost: u64| {
            let run = |_: &u32| {
                let helped = trials.wants_help();
                trials.record(
                    WORTH_SHARING,
                    Duration::from_micros(if helped { helped_cost } else { 300 }),
                );
                helped
            };
            (0..160).filter(run).count()
        };
        assert!(helped_runs(500) <= 12);
        assert!(helped_runs(150) >= 130);
        assert!(helped_runs(500) <= 20);
    }
}
