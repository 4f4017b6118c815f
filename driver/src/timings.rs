//! The table that `--timings` prints, a row as each pass ends.

use crate::progress;
use std::time::Instant;

pub struct Timings {
    wanted: bool,
    start: Instant,
    last: Instant,
}

impl Timings {
    pub fn new(wanted: bool) -> Self {
        if wanted {
            progress::print(&format!(
                "{:<24}{:>10}{:>12}{:>10}\n",
                "pass", "ms", "size", "peak MB"
            ));
        }
        Timings { wanted, start: Instant::now(), last: Instant::now() }
    }

    /// Records a pass whose result has no size worth showing.
    pub fn lap(&mut self, pass: &str) {
        self.row(pass, String::new);
    }

    pub fn lap_with_size(&mut self, pass: &str, size: impl FnOnce() -> usize) {
        self.row(pass, || size().to_string());
    }

    pub fn total(&mut self) {
        self.last = self.start;
        self.lap("total");
    }

    fn row(&mut self, pass: &str, size: impl FnOnce() -> String) {
        if self.wanted {
            let milliseconds = self.last.elapsed().as_secs_f64() * 1000.0;
            progress::print(&format!(
                "{pass:<24}{milliseconds:>10.1}{:>12}{:>10}\n",
                size(),
                peak_kilobytes() / 1024
            ));
            self.last = Instant::now();
        }
    }
}

fn peak_kilobytes() -> i64 {
    // SAFETY: zeroes are a valid `rusage`, which the call only fills in.
    unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage.ru_maxrss
    }
}
