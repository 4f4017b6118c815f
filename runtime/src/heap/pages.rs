//! Chooses between huge and small pages for memory that the heap is about to use.
//!
//! A huge page is usually ten times cheaper than its small ones. But a virtual machine that hands free huge pages back
//! to its host pays the host's faults for each, a hundred times as much, while small pages come from the kernel's own
//! caches. So the first page of each new range is timed, and the kind changes when it proves slow.

use std::ops::Range;
use std::sync::Mutex;
use std::time::Duration;

use crate::os::{self, HUGE_PAGE, lock};

/// Twice what small pages take, and thirty times what a huge one does, when all is well.
const SLOW: Duration = Duration::from_micros(1500);

#[derive(Default)]
struct Choice {
    /// How many more ranges get small pages before huge ones are tried again.
    small_ranges: u32,
    /// How often in a row huge pages have been slow and small ones have not.
    failures: u32,
}

impl Choice {
    fn is_huge(&self) -> bool {
        self.small_ranges == 0
    }

    fn record(&mut self, time: Duration) {
        *self = match (self.is_huge(), time > SLOW) {
            (true, true) => {
                Choice { small_ranges: 2 << self.failures.min(8), failures: self.failures + 1 }
            }
            (false, false) => Choice { small_ranges: self.small_ranges - 1, ..*self },
            (true, false) | (false, true) => Choice::default(),
        };
    }
}

/// Takes untouched memory, of which the first whole huge page is about to be written.
pub fn prepare(range: Range<usize>) {
    static CHOICE: Mutex<Choice> = Mutex::new(Choice { small_ranges: 0, failures: 0 });
    let start = range.start.next_multiple_of(HUGE_PAGE);
    let (first, rest) = (start..start + HUGE_PAGE, start + HUGE_PAGE..range.end);
    if first.end > range.end {
        return;
    }
    if lock(&CHOICE).is_huge() {
        os::prefer_huge_pages(first.clone());
    }
    let before = thread_time();
    os::populate(first);
    let (time, mut choice) = (thread_time() - before, lock(&CHOICE));
    choice.record(time);
    if choice.is_huge() {
        os::prefer_huge_pages(rest);
    }
}

fn thread_time() -> Duration {
    Duration::from_nanos(crate::sys::clock::weft_sys_clock(libc::CLOCK_THREAD_CPUTIME_ID) as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Of 100 ranges, given the microseconds that each kind takes.
    fn huge_ranges(choice: &mut Choice, huge: u64, small: u64) -> usize {
        let probe = |_: &u32| {
            choice.record(Duration::from_micros(if choice.is_huge() { huge } else { small }));
            choice.is_huge()
        };
        (0..100).filter(probe).count()
    }

    #[test]
    fn the_cheaper_kind_is_used_nearly_always_and_a_change_is_noticed() {
        let mut choice = Choice::default();
        assert_eq!(huge_ranges(&mut choice, 50, 700), 100);
        assert!(huge_ranges(&mut choice, 4700, 700) <= 6);
        assert!(huge_ranges(&mut choice, 50, 700) >= 60);
        assert!(huge_ranges(&mut choice, 4700, 5800) >= 50);
    }
}
