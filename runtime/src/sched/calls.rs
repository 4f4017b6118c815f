//! Calls from C to ML: callbacks, and the functions and top level of a library.
//!
//! Note [Calls from C]
//! A worker whose ML code is inside a blocking import serves the call itself, and sets that code's roots aside. Any
//! other thread borrows a *guest* worker. Either way the call starts a frame chain of its own, whose base frame leaves
//! ML code. If the call forks, a thief may be the one to end it. The caller then waits, and does not steal: what it
//! stole might in turn wait for the caller's C code.
//!
//! A call runs masked, so no other thread gets on top of the caller's C frames unless the call blocks.

use std::cell::Cell;
use std::ffi::{CStr, c_char};
use std::sync::atomic::Ordering::{Acquire, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Condvar, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use weft_abi::threads::{INHERITED, MASK, MASK_STEP};
use weft_abi::{MACHINE_STACK, WORD};

use super::Thief;
use super::signal::{SPIN, Signal, spin};
use super::threads::{THREADS, Threads};
use crate::Runtime;
use crate::heap::{Slot, pins};
use crate::os::{self, KIB, lock};
use crate::stats::Counter;
use crate::worker::Worker;

/// What a call needs of the caller's stack: room for stacked code, and for a collection below that.
const STACK_NEEDED: usize = MACHINE_STACK + 88 * KIB;
/// How many roots the suspended code of one worker may hold.
const SUSPENDED_ROOTS: usize = 1 << 22;

/// In place of an export's index.
const TOP_LEVEL: i64 = i64::MIN;

/// basis/internal/calls.sml reads the first two fields.
#[repr(C)]
struct Call {
    export: i64,
    /// The arguments, a word each. The result replaces the first.
    values: *mut u64,
    name: *const c_char,
    caller: &'static Worker,
    ended: AtomicBool,
}

/// A worker's part in calls from C.
#[derive(Default)]
pub struct Calls {
    /// The innermost [`Call`], or 0.
    current: Counter,
    suspended: OnceLock<usize>,
    suspended_count: Counter,
    ended: Signal,
}

impl Calls {
    /// The roots of the ML code that waits for C on this worker's stack, below a callback.
    pub fn suspended_roots(&self) -> impl DoubleEndedIterator<Item = Slot> {
        (0..self.suspended_count.get()).map(|index| self.suspended_root(index))
    }

    fn suspended_root(&self, index: usize) -> Slot {
        if index >= SUSPENDED_ROOTS {
            os::fail("weft: calls between C and ML are nested too deeply");
        }
        let area = self.suspended.get_or_init(|| os::reserve(SUSPENDED_ROOTS * WORD));
        // SAFETY: the index lies within that permanent mapping.
        unsafe { Slot::at(area + index * WORD) }
    }
}

/// The workers that threads of C's own take turns with.
pub struct Guests {
    runtime: &'static Runtime,
    spare: Mutex<Vec<&'static Worker>>,
    returned: Condvar,
    queueing: AtomicUsize,
    /// Guests in use. In an executable, the program itself counts as one.
    busy: AtomicUsize,
    dozing: AtomicUsize,
}

pub static GUESTS: OnceLock<Guests> = OnceLock::new();

impl Guests {
    /// Lets C call in.
    pub fn admit(runtime: &'static Runtime) -> &'static Guests {
        GUESTS.get_or_init(|| Guests {
            runtime,
            spare: Mutex::default(),
            returned: Condvar::new(),
            queueing: AtomicUsize::new(0),
            busy: AtomicUsize::new(1),
            dozing: AtomicUsize::new(0),
        })
    }

    fn borrow(&self) -> &'static Worker {
        let workers = &self.runtime.workers;
        let mut spare = lock(&self.spare);
        let guest = loop {
            if let Some(guest) = spare.pop().or_else(|| workers.add_guest(self.runtime)) {
                break guest;
            }
            self.queueing.fetch_add(1, SeqCst);
            spare = self.returned.wait(spare).unwrap_or_else(PoisonError::into_inner);
            self.queueing.fetch_sub(1, SeqCst);
        };
        drop(spare);
        // With the same two accesses in `doze`, either this sees the thief or the thief sees the call.
        self.busy.fetch_add(1, SeqCst);
        if self.dozing.load(SeqCst) > 0 {
            workers.work.wake(1);
        }
        guest.make_current();
        guest
    }

    fn give_back(&self, guest: &'static Worker) {
        Worker::forget_current();
        lock(&self.spare).push(guest);
        self.busy.fetch_sub(1, SeqCst);
        if self.queueing.load(SeqCst) > 0 {
            self.returned.notify_one();
        }
    }

    /// Runs a library's top level on its first worker, which is a guest from then on.
    pub fn run_top_level(&self, first: &'static Worker) {
        self.runtime.workers.guests.fetch_add(1, SeqCst);
        first.stop_running();
        serve(
            first,
            self.runtime.program.main,
            TOP_LEVEL,
            c"the library".as_ptr(),
            std::ptr::null_mut(),
        );
        self.give_back(first);
    }
}

/// Keeps a thief asleep for as long as no call is in a library, once it has waited long. Says whether it slept.
pub(super) fn doze(patience: Duration) -> bool {
    let is_idle = |guests: &&Guests| {
        guests.busy.load(SeqCst) == 0 && patience > 8 * SPIN && THREADS.get().is_none()
    };
    let Some(guests) = GUESTS.get().filter(is_idle) else { return false };
    let Runtime { workers, gang, .. } = guests.runtime;
    guests.dozing.fetch_add(1, SeqCst);
    workers.work.sleep(None, || guests.busy.load(SeqCst) > 0 || gang.has_tasks());
    guests.dozing.fetch_sub(1, SeqCst);
    true
}

fn refuse(name: *const c_char, why: &str) -> ! {
    // SAFETY: every call's name is a C string literal.
    let name = unsafe { CStr::from_ptr(name) }.to_string_lossy();
    os::fail(format_args!("weft: C called `{name}` {why}"))
}

/// What the C function for an `_export` calls.
///
/// # Safety
/// `values` holds the arguments of that export, and at least one word. `name` is a C string literal.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn weft_call(export: i64, name: *const c_char, values: *mut u64) {
    let Some(guests) = GUESTS.get() else { refuse(name, "before the ML program started") };
    let code = guests.runtime.program.on_call;
    match Worker::of_this_thread() {
        Some(worker) if worker.running.load(SeqCst) => {
            refuse(name, "from an `_import` that is not declared `reentrant`")
        }
        Some(worker) => serve(worker, code, export, name, values),
        None => {
            let guest = guests.borrow();
            serve(guest, code, export, name, values);
            guests.give_back(guest);
        }
    }
}

/// Runs `code` until it has ended the call. The worker is this thread's, and is not running before or after.
fn serve(worker: &'static Worker, code: usize, export: i64, name: *const c_char, values: *mut u64) {
    /// ML code jumps here with the trampoline's return address in place.
    extern "C" fn leave() {}
    /// A return reads only the first word of a frame, and the first of its descriptor.
    static DESCRIPTOR: extern "C" fn() = leave;
    static BASE_FRAME: &extern "C" fn() = &DESCRIPTOR;

    let call = Call { export, values, name, caller: worker, ended: AtomicBool::new(false) };
    if stack_left(&raw const call as usize) < STACK_NEEDED {
        refuse(name, &format!("with less than {} KiB of stack left", STACK_NEEDED / KIB));
    }
    worker.start_running();
    let calls = &worker.calls;
    let (base, count) = (calls.suspended_count.get(), worker.root_count().get());
    let held = || (0..count).map(|at| worker.root(at)).chain(INHERITED.map(|at| worker.local(at)));
    held().zip(base..).for_each(|(root, at)| calls.suspended_root(at).set(root.get()));
    calls.suspended_count.set(base + count + INHERITED.len());
    let scalars = [worker.root_count(), worker.stack_floor(), worker.local(MASK)];
    let (saved, outer) = (scalars.map(Slot::get), calls.current.get());
    worker.root_count().set(0);
    worker.local(MASK).set(if export == TOP_LEVEL { 0 } else { MASK_STEP });
    calls.current.set(&raw const call as usize);

    // SAFETY: the code is a root of the program, which takes any frame, and the worker is running.
    unsafe { worker.run(code, &raw const BASE_FRAME as usize) };
    // Nothing else would run the threads that are left on a guest.
    while !call.has_ended() || count == 0 && worker.has_other_work() {
        call.wait();
    }

    calls.current.set(outer);
    held().zip(base..).for_each(|(root, at)| root.set(calls.suspended_root(at).get()));
    calls.suspended_count.set(base);
    scalars.into_iter().zip(saved).for_each(|(slot, value)| slot.set(value));
    worker.stack_limit().set(worker.stack_floor().get());
    step_away(worker);
}

/// Stops the worker, so that neither a collection nor a cancellation waits for it.
fn step_away(worker: &Worker) {
    if THREADS.get().is_some() {
        worker.set_away(true);
    }
    worker.stop_running();
}

impl Call {
    fn has_ended(&self) -> bool {
        self.ended.load(Acquire)
    }

    /// Passes some time. In a program with threads, the call may be waiting for one that no other worker is free to run.
    fn wait(&self) {
        const LOOK_AGAIN: Duration = Duration::from_millis(1);
        let (worker, runtime) = (self.caller, self.caller.runtime);
        let is_needed = |threads: &Threads| {
            worker.has_other_work()
                || threads.has_work(runtime) && runtime.workers.idle.load(Acquire) == 0
        };
        if THREADS.get().is_some_and(is_needed) {
            return Thief::new(worker).take_turn(0);
        }
        step_away(worker);
        if !spin(runtime, SPIN, || self.has_ended()) {
            worker.calls.ended.sleep(THREADS.get().map(|_| LOOK_AGAIN), || self.has_ended());
        }
        worker.start_running();
    }
}

/// How much of this thread's stack lies below `position`. A coroutine's own stack is taken to be large enough.
fn stack_left(position: usize) -> usize {
    thread_local!(static LOWEST: usize = {
        let mut attributes = std::mem::MaybeUninit::uninit();
        let (mut lowest, mut size) = (std::ptr::null_mut(), 0);
        // SAFETY: the attributes are read only once they have been filled in.
        unsafe {
            if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) == 0 {
                libc::pthread_attr_getstack(attributes.as_ptr(), &mut lowest, &mut size);
                libc::pthread_attr_destroy(attributes.as_mut_ptr());
            }
        }
        lowest as usize
    });
    LOWEST.with(|&lowest| position.wrapping_sub(lowest))
}

/// The call that ML code has just been entered for, or 0.
#[unsafe(no_mangle)]
extern "C" fn weft_call_current() -> usize {
    Worker::current().calls.current.get()
}

/// Lets the caller return to C. Imported as if it collected, so that the worker can leave ML code after it.
///
/// # Safety
/// The call has not ended yet.
#[unsafe(no_mangle)]
unsafe extern "C" fn weft_call_end(call: *const Call) {
    // SAFETY: the caller waits until the store, and nothing reads the call after that.
    let (caller, ended) = unsafe { ((*call).caller, &raw const (*call).ended) };
    // SAFETY: as above. This Release publishes the result to the caller's Acquire.
    unsafe { &*ended }.store(true, Release);
    caller.calls.ended.wake(1);
}

/// # Safety
/// The call has not ended yet.
#[unsafe(no_mangle)]
unsafe extern "C" fn weft_call_undefined(call: *const Call) -> ! {
    // SAFETY: as the caller promises.
    refuse(unsafe { (*call).name }, "before its `_export` was given a function")
}

/// Takes over the pin on an object that an export has returned, until this thread gets another.
#[unsafe(no_mangle)]
extern "C" fn weft_keep_result(contents: usize) {
    struct Kept(Cell<usize>);
    impl Drop for Kept {
        fn drop(&mut self) {
            pins::weft_unpin(self.0.get());
        }
    }
    thread_local!(static KEPT: Kept = const { Kept(Cell::new(0)) });
    // A thread that is ending keeps its result for good.
    _ = KEPT.try_with(|kept| pins::weft_unpin(kept.0.replace(contents)));
}
