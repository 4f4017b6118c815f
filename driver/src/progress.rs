//! The line that a terminal shows during a long build. All other output to stderr goes around it.

use std::io::{IsTerminal, Write, stderr};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

const QUIET_TIME: Duration = Duration::from_secs(2);
const ERASE_LINE: &str = "\r\x1b[K";

struct Line {
    /// What the compiler is doing, or `None` once it has finished.
    activity: Option<&'static str>,
    shown: bool,
}

fn line() -> MutexGuard<'static, Line> {
    static LINE: Mutex<Line> = Mutex::new(Line { activity: None, shown: false });
    LINE.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn start() {
    if !stderr().is_terminal() || std::env::var_os("TERM").is_some_and(|term| term == "dumb") {
        return;
    }
    let start = Instant::now();
    thread::spawn(move || {
        thread::sleep(QUIET_TIME);
        loop {
            let mut line = line();
            let Some(activity) = line.activity else { return };
            _ = write!(stderr(), "{ERASE_LINE}weft: {activity} ({} s)", start.elapsed().as_secs());
            line.shown = true;
            drop(line);
            thread::sleep(Duration::from_millis(250));
        }
    });
}

pub fn now(activity: &'static str) {
    line().activity = Some(activity);
}

pub fn finish() {
    line().activity = None;
    print("");
}

/// Writes to stderr. A closed stderr is no reason to stop compiling.
pub fn print(text: &str) {
    let mut line = line();
    let erase = if std::mem::take(&mut line.shown) { ERASE_LINE } else { "" };
    _ = write!(stderr(), "{erase}{text}");
}
