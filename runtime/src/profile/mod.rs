//! Samples for `weft profile`. [`weft_abi::profile`] describes the records.
//!
//! A timer's signal records the instruction and interrupts the worker. The poll that answers has the worker's frames in
//! the heap, and records those. Allocation is sampled by keeping the heap limit a little ahead.

mod span;

use std::ffi::c_void;
use std::fs::File;
use std::io::Write;
use std::sync::OnceLock;

use weft_abi::profile::*;

pub use self::span::{
    answer_beat, arrive, begin_work, end_work, offer, steal, steals_own, take_claimed,
};
use crate::os::{self, KIB};
use crate::stats::Counter;
use crate::worker::Worker;

/// The kernel may tick less often.
const TIMER_MICROSECONDS: i64 = 1000;
/// The stride between samples of allocation grows when they come within this many nanoseconds, and shrinks when rare.
const SHORTEST_GAP: usize = 1_000_000;
const LEAST_STRIDE: usize = 4 * KIB;
const DEEPEST_WALK: usize = 16_000;
/// A frame is left out if its place is among this many before it.
const CYCLE: usize = 8;

static SAMPLES: OnceLock<File> = OnceLock::new();

/// Changed only by the worker's own thread.
#[derive(Default)]
pub struct Sampler {
    /// The thread's processor time at its last signal.
    clock: Counter,
    wants_stack: Counter,
    /// In bytes that the worker has allocated: the last sample and the next.
    sampled: Counter,
    due: Counter,
    stride: Counter,
    sampled_at: Counter,
    strand: span::Strand,
}

#[inline]
pub fn is_on() -> bool {
    SAMPLES.get().is_some()
}

/// One `write`, which a signal handler may call and which keeps the workers' records apart.
fn record(words: &[u64]) {
    // SAFETY: any words are also bytes.
    let bytes = unsafe { std::slice::from_raw_parts(words.as_ptr().cast(), size_of_val(words)) };
    SAMPLES.get().inspect(|&(mut file)| _ = file.write(bytes));
}

fn thread_clock() -> usize {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is writable.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
    (time.tv_sec * 1_000_000_000 + time.tv_nsec) as usize
}

#[unsafe(no_mangle)]
extern "C" fn weft_profile_start() {
    let Some(path) = std::env::var_os(VARIABLE) else { return };
    let file = File::options().append(true).open(path);
    SAMPLES.get_or_init(|| {
        file.unwrap_or_else(|error| os::fail(format_args!("weft: {VARIABLE}: {error}")))
    });
    let worker = Worker::current();
    worker.sampler.clock.set(thread_clock());
    span::start(worker);
    worker.interrupt();
    let period = libc::timeval { tv_sec: 0, tv_usec: TIMER_MICROSECONDS };
    // SAFETY: zeroes are a valid `sigaction`, and the handler does only what a handler may.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = on_timer as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
        libc::sigaction(libc::SIGPROF, &action, std::ptr::null_mut());
        let timer = libc::itimerval { it_interval: period, it_value: period };
        libc::syscall(libc::SYS_setitimer, libc::ITIMER_PROF, &raw const timer, 0usize);
    }
}

extern "C" fn on_timer(_: i32, _: *mut libc::siginfo_t, context: *mut c_void) {
    let Some(worker) = Worker::of_this_thread() else { return };
    os::keeping_errno(|| {
        let (sampler, now) = (&worker.sampler, thread_clock());
        let is_idle = worker.stats.idle_since.get() != 0;
        // SAFETY: the kernel passes the interrupted thread's context.
        let context = unsafe { &*context.cast() };
        let address = if is_idle { 0 } else { crate::arch::instruction(context) };
        let used = now.saturating_sub(sampler.clock.get());
        sampler.clock.set(now);
        record(&[TIME, worker.index as u64, used as u64, address, 0]);
        if !is_idle {
            sampler.wants_stack.set(1);
            worker.interrupt();
        }
    });
}

#[unsafe(no_mangle)]
extern "C" fn weft_is_profiled() -> i32 {
    is_on().into()
}

/// The program is about to exit.
pub fn finish(worker: &Worker) {
    if let Some((work, span)) = is_on().then(|| span::totals(worker)).flatten() {
        record(&[PARALLELISM, worker.index as u64, work as u64, span as u64, 0]);
    }
}

impl Worker {
    fn allocated(&self) -> usize {
        self.stats.allocated.get() + self.nursery_used()
    }

    /// Where the allocation pointer is when the next sample is due.
    pub fn sampling_point(&self) -> usize {
        self.alloc().get() + self.sampler.due.get().saturating_sub(self.allocated())
    }

    /// Leaves bytes that the program did not ask for out of the samples.
    pub fn discount(&self, bytes: usize) {
        self.sampler.sampled.add(bytes);
        self.sampler.due.add(bytes);
    }

    /// Records the calls in progress if a sample is due. The worker is in a call that may collect.
    #[cold]
    pub fn sample(&self) {
        let sampler = &self.sampler;
        let bytes = if self.allocated() > sampler.due.get() { self.take_allocated() } else { 0 };
        if bytes == 0 && sampler.wants_stack.get() == 0 {
            return;
        }
        sampler.wants_stack.set(0);
        let mut words =
            vec![STACK, self.index as u64, bytes as u64, self.allocator().get() as u64, 0];
        let mut places = self.stack().map(u64::from);
        for place in places.by_ref().take(DEEPEST_WALK) {
            if place != 0
                && !words[HEAD_WORDS..].iter().rev().take(CYCLE).any(|&seen| seen == place)
            {
                words.push(place);
            }
        }
        words.extend(places.next().map(|_| CUT));
        words[HEAD_WORDS - 1] = (words.len() - HEAD_WORDS) as u64;
        record(&words);
    }

    fn take_allocated(&self) -> usize {
        let (sampler, now) = (&self.sampler, self.runtime.stats.nanoseconds());
        let stride = match now - sampler.sampled_at.get() {
            gap if gap < SHORTEST_GAP => sampler.stride.get() * 5 / 4,
            gap if gap > 4 * SHORTEST_GAP => sampler.stride.get() / 2,
            _ => sampler.stride.get(),
        };
        let (stride, bytes) = (stride.max(LEAST_STRIDE), self.allocated() - sampler.sampled.get());
        sampler.stride.set(stride);
        sampler.sampled_at.set(now);
        sampler.sampled.add(bytes);
        // Uneven, so that the samples do not fall in step with a loop.
        sampler.due.set(self.allocated() + stride / 2 + now.wrapping_mul(0x9e37_79b9) % stride);
        bytes
    }
}
