//! The functions that the Basis imports to ask about the process, the workers and the heap.

use std::ffi::{CStr, c_char};
use std::sync::OnceLock;

use crate::worker::Worker;
use crate::{heap, os, sched, stats};

/// The command line without the runtime's own options.
pub static ARGUMENTS: OnceLock<Vec<&'static CStr>> = OnceLock::new();

fn arguments() -> &'static [&'static CStr] {
    ARGUMENTS.get().map_or(&[], Vec::as_slice)
}

#[unsafe(no_mangle)]
pub extern "C" fn weft_argument_count() -> i64 {
    arguments().len() as i64
}

/// Argument 0 is the program's name. One that is out of range is empty.
#[unsafe(no_mangle)]
pub extern "C" fn weft_argument(index: i64) -> *const c_char {
    arguments().get(index as usize).unwrap_or(&c"").as_ptr()
}

#[unsafe(no_mangle)]
pub extern "C" fn weft_worker_count() -> i64 {
    Worker::current().runtime.config.workers as i64
}

#[unsafe(no_mangle)]
pub extern "C" fn weft_worker_index() -> i64 {
    // Programs index arrays with this, and a guest's own index lies past the count.
    (Worker::current().index % Worker::current().runtime.config.workers) as i64
}

/// May collect.
#[unsafe(no_mangle)]
pub extern "C" fn weft_collect_all() {
    heap::collect_all(Worker::current());
}

/// See [`stats::statistic`].
#[unsafe(no_mangle)]
pub extern "C" fn weft_statistic(index: i64) -> i64 {
    stats::statistic(Worker::current(), index) as i64
}

#[unsafe(no_mangle)]
pub extern "C" fn weft_exit(status: i32) -> ! {
    let worker = Worker::current();
    crate::profile::finish(worker);
    if worker.runtime.config.stats {
        os::report(stats::summary(worker));
    }
    // SAFETY: `exit` has no preconditions. It also flushes what imported C code has buffered.
    unsafe { libc::exit(status) }
}

/// Lets other workers make progress while this one waits for them. May collect.
#[unsafe(no_mangle)]
pub extern "C" fn weft_yield() {
    let worker = Worker::current();
    heap::poll(worker, 0);
    sched::offer_young_forks(worker);
    std::thread::yield_now();
}

/// # Safety
/// `target` is what a pointer slot may hold.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn weft_weak_new(target: usize) -> usize {
    // SAFETY: as the caller promises.
    unsafe { heap::weak::new(Worker::current(), target) }.address()
}

/// The target, or [`weft_weak_none`] once a major collection has found it unreachable.
///
/// # Safety
/// `weak` came from [`weft_weak_new`].
#[unsafe(no_mangle)]
pub unsafe extern "C" fn weft_weak_get(weak: usize) -> usize {
    // SAFETY: as the caller promises.
    heap::weak::target(unsafe { heap::Object::at(weak) }).get()
}

#[unsafe(no_mangle)]
pub extern "C" fn weft_weak_none() -> usize {
    heap::weak::none()
}

/// The bytes of heap that `value` reaches.
///
/// # Safety
/// `value` is what a pointer slot may hold.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn weft_object_size(value: usize) -> i64 {
    let mut bytes = 0;
    // SAFETY: as the caller promises; no collection can move an object while this worker is running.
    unsafe {
        heap::walk(&Worker::current().runtime.heap, vec![value], |object| {
            bytes += object.shape().bytes
        })
    };
    bytes as i64
}
