//! A worker: one thread that runs ML code, with its nursery and its deque.

use std::cell::Cell;
use std::mem::offset_of;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;

use weft_abi::{MACHINE_STACK, UNWOUND_BYTES};

use crate::heap::{Nursery, REMEMBERED_CAPACITY, Slot, Spilled, Tracer};
use crate::profile::Sampler;
use crate::sched::{Calls, Deque, Dice};
use crate::stats::WorkerStats;
use crate::sync::{AtomicBool, Word};
use crate::trace::Tally;
use crate::{Runtime, arch, os};

/// A worker's fields belong to its own thread while it is running, and otherwise to whoever has stopped the world.
/// That protocol orders the accesses (see Note [Stopping the world]), so relaxed atomics suffice.
pub struct Worker {
    pub runtime: &'static Runtime,
    pub index: usize,
    home: usize,
    pub nursery: Nursery,
    pub spilled: Mutex<Spilled>,
    /// What this worker's thread collects with, whoever's objects those are.
    pub tracer: Mutex<Tracer>,
    pub stats: WorkerStats,
    pub calls: Calls,
    /// The earlier entries of a long trail.
    pub tally: Mutex<Tally>,
    pub dice: Dice,
    pub sampler: Sampler,
    /// Polled by other threads.
    pub running: CacheLine<AtomicBool>,
    pub deque: CacheLine<Deque>,
}

/// Keeps a value that other threads poll apart from those that change often.
#[derive(Default)]
#[repr(align(128))]
pub struct CacheLine<T>(T);

impl<T> std::ops::Deref for CacheLine<T> {
    type Target = T;
    fn deref(&self) -> &T {
        &self.0
    }
}

/// One mapping, so that a worker can be found from the pointer that compiled code holds.
#[repr(C)]
struct Home {
    worker: Worker,
    abi: weft_abi::Worker,
    remembered: [usize; REMEMBERED_CAPACITY],
}

thread_local!(static CURRENT: Cell<Option<&'static Worker>> = const { Cell::new(None) });

macro_rules! abi_fields {
    ($($field:ident),*) => {$(
        pub fn $field(&self) -> Slot {
            self.slot_at(offset_of!(Home, abi.$field))
        }
    )*};
}

impl Worker {
    /// A worker that is not running and has no thread yet.
    pub fn new(runtime: &'static Runtime, index: usize) -> &'static Worker {
        let home = os::reserve(size_of::<Home>());
        let worker = Worker {
            runtime,
            index,
            home,
            nursery: Nursery::new(runtime, index),
            spilled: Mutex::default(),
            tracer: Mutex::default(),
            stats: WorkerStats::default(),
            calls: Calls::default(),
            tally: Mutex::default(),
            dice: Dice::default(),
            sampler: Sampler::default(),
            running: CacheLine::default(),
            deque: CacheLine::default(),
        };
        // SAFETY: the mapping is new, page-aligned and permanent, and a `Home` starts with its worker.
        let worker: &Worker =
            unsafe { (*(home as *mut std::mem::MaybeUninit<Worker>)).write(worker) };
        worker.young_base().set(runtime.heap.young.base);
        worker.young_size().set(runtime.heap.young.size);
        worker.cpu_level().set(crate::arch::cpu_level());
        let scale = runtime.config.stack_scale;
        worker.stack_bytes().set(scale * MACHINE_STACK);
        worker.unwound_end().set(os::reserve(scale * UNWOUND_BYTES) + scale * UNWOUND_BYTES);
        worker.reset_nursery();
        worker.reset_remembered();
        worker
    }

    /// # Safety
    /// `abi` is the worker pointer that ML code was entered with.
    pub unsafe fn from_abi(abi: *mut weft_abi::Worker) -> &'static Worker {
        // SAFETY: it is then a field of a permanent `Home`, which starts with its worker.
        unsafe { &*((abi as usize - offset_of!(Home, abi)) as *const Worker) }
    }

    pub fn abi(&self) -> *mut weft_abi::Worker {
        (self.home + offset_of!(Home, abi)) as *mut _
    }

    pub fn of_this_thread() -> Option<&'static Worker> {
        CURRENT.get()
    }

    pub fn current() -> &'static Worker {
        Self::of_this_thread().expect("only a worker's thread calls the runtime")
    }

    pub fn make_current(&'static self) {
        CURRENT.set(Some(self));
    }

    pub fn forget_current() {
        CURRENT.set(None);
    }

    fn slot_at(&self, offset: usize) -> Slot {
        // SAFETY: every caller names a word of this worker's permanent `Home`.
        unsafe { Slot::at(self.home + offset) }
    }

    abi_fields!(
        alloc,
        allocator,
        cpu_level,
        stack_bytes,
        unwound_end,
        young_base,
        young_size,
        remembered_top,
        remembered_end,
        root_count,
        stack_limit,
        stack_floor,
        base_frame
    );

    /// The trail's origin, and above it its length.
    pub fn trail_head(&self) -> Slot {
        self.slot_at(offset_of!(Home, abi.trail.origin))
    }

    pub fn caught(&self) -> Slot {
        self.slot_at(offset_of!(Home, abi.trail.caught))
    }

    pub fn here(&self) -> Slot {
        self.slot_at(offset_of!(Home, abi.trail.here))
    }

    pub fn limit(&self) -> &Word {
        self.slot_at(offset_of!(Home, abi.limit)).atomic()
    }

    pub fn remembered_base(&self) -> Slot {
        self.slot_at(offset_of!(Home, remembered))
    }

    pub fn root(&self, index: usize) -> Slot {
        assert!(index < weft_abi::WORKER_SLOTS);
        self.slot_at(offset_of!(Home, abi.roots) + index * weft_abi::WORD)
    }

    /// See [`weft_abi::threads`].
    pub fn local(&self, index: usize) -> Slot {
        assert!(index < weft_abi::threads::LOCALS);
        self.slot_at(offset_of!(Home, abi.locals) + index * weft_abi::WORD)
    }

    pub fn roots(&self) -> impl DoubleEndedIterator<Item = Slot> {
        let locals = (0..weft_abi::threads::POINTER_LOCALS).map(|index| self.local(index));
        (0..self.root_count().get())
            .map(|index| self.root(index))
            .chain(locals.filter(|slot| slot.get() != 0))
            .chain(self.calls.suspended_roots())
    }

    /// Makes the worker call the runtime at its next heap check. The worker may miss it, so a caller that waits repeats it.
    pub fn interrupt(&self) {
        for (word, value) in [(self.limit(), 0), (self.stack_limit().atomic(), usize::MAX)] {
            // A needless store would take the cache line from the worker.
            if word.load(Relaxed) != value {
                word.store(value, Relaxed);
            }
        }
    }

    /// Runs ML code until it leaves.
    ///
    /// # Safety
    /// `code` takes `frame`, and this is the calling thread's worker, which is running.
    pub unsafe fn run(&self, code: usize, frame: usize) {
        // SAFETY: as the caller promises.
        unsafe { self.run_once(code, frame) };
        while let Some(fork) = crate::profile::take_claimed(self) {
            // As for any thief in a program with threads, the branch unmasks itself.
            self.local(weft_abi::threads::MASK).set(crate::sched::thiefs_mask());
            // SAFETY: the descriptor of an offered frame names the code for a thief.
            unsafe { self.run_once(fork.descriptor().on_steal, fork.address()) };
        }
    }

    /// # Safety
    /// As for [`Self::run`].
    unsafe fn run_once(&self, code: usize, frame: usize) {
        // SAFETY: as the caller promises.
        unsafe {
            arch::enter(
                self.abi(),
                self.alloc().get(),
                frame,
                code,
                self.runtime.program.convention,
            )
        };
        self.root_count().set(0);
    }
}
