//! What the protocols between workers are built from. The model checker swaps this file for `model.rs`.

use std::sync::atomic::AtomicU32;
use std::time::Duration;

pub use crate::os::lock;
pub use std::sync::Mutex;
pub use std::sync::atomic::{AtomicBool, AtomicUsize, fence};

/// A word of mapped memory.
pub type Word = AtomicUsize;

/// Whether a thread polls for a while before it sleeps.
pub const SPINS: bool = true;

#[derive(Default)]
pub struct Futex {
    pub word: AtomicU32,
}

impl Futex {
    /// Sleeps if the word is still `seen`, until woken or until the time is up. It may return early.
    pub fn wait(&self, seen: u32, timeout: Option<Duration>) {
        let time = timeout.map(|time| libc::timespec {
            tv_sec: time.as_secs() as _,
            tv_nsec: time.subsec_nanos().into(),
        });
        self.call(libc::FUTEX_WAIT, seen, time.as_ref());
    }

    pub fn wake(&self, count: usize) {
        self.call(libc::FUTEX_WAKE, count.min(i32::MAX as usize) as u32, None);
    }

    fn call(&self, operation: i32, value: u32, timeout: Option<&libc::timespec>) {
        let timeout = timeout.map_or(std::ptr::null(), std::ptr::from_ref);
        let operation = operation | libc::FUTEX_PRIVATE_FLAG;
        // SAFETY: the kernel only reads the word and the timeout, which outlive the call.
        unsafe { libc::syscall(libc::SYS_futex, self.word.as_ptr(), operation, value, timeout) };
    }
}
