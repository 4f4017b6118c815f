//! The heap: a nursery for each worker and one old generation. This file decides when to collect which.

mod bitmap;
mod helpers;
mod major;
mod mark;
mod minor;
mod nepotism;
mod nursery;
mod object;
mod pages;
pub(crate) mod pins;
mod remembered;
mod space;
mod sweep;
mod unwound;
mod verify;
pub(crate) mod weak;
mod work;

use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed};
use std::time::Instant;

use weft_abi::{Header, Kind, SEQUENCE_DATA, SEQUENCE_LENGTH, WORD};

pub(crate) use self::nursery::Nursery;
pub(crate) use self::object::{Object, Slot};
use self::object::{Region, Span};
pub(crate) use self::remembered::{REMEMBERED_CAPACITY, Spilled, copy_elements};
pub(crate) use self::unwound::adopt_frames;
pub(crate) use self::verify::walk;
pub(crate) use self::work::Tracer;
use crate::Runtime;
use crate::options::Config;
use crate::os::{self, KIB, MIB};
use crate::profile;
use crate::sched::{self, Stopped};
use crate::sync::{AtomicBool, fence};
use crate::worker::{CacheLine, Worker};

pub(crate) struct Heap {
    /// All the nurseries.
    pub young: Region,
    nursery_stride: usize,
    old: space::Space,
    bitmap: bitmap::Bitmap,
    smallest_budget: usize,
    pace: major::Pace,
    trials: Mutex<helpers::Trials>,
    nepotism: Mutex<nepotism::Policy>,
    /// See Note [Shared young objects].
    shared_young: CacheLine<AtomicBool>,
    weak_pointers: Mutex<Vec<Object>>,
    /// Under stress, the minor collections since the last major one.
    stressed_minors: AtomicUsize,
}

impl Heap {
    pub fn new(config: &Config, forks: bool) -> Heap {
        let smallest_budget = major::smallest_budget(config, forks);
        let old = space::Space::new(config.old_reservation, smallest_budget);
        Heap {
            young: nursery::reserve_all(config),
            nursery_stride: nursery::stride(config),
            bitmap: bitmap::Bitmap::new(old.region),
            old,
            smallest_budget,
            pace: major::Pace::default(),
            trials: Mutex::default(),
            nepotism: Mutex::default(),
            shared_young: CacheLine::default(),
            weak_pointers: Mutex::default(),
            stressed_minors: AtomicUsize::new(0),
        }
    }

    pub fn holds(&self, value: usize) -> bool {
        self.young.holds(value) || self.old.region.holds(value)
    }

    /// The index of the worker in whose nursery a young address lies.
    pub fn nursery_index(&self, address: usize) -> usize {
        (address - self.young.base) / self.nursery_stride
    }

    /// A job for an idle worker: page faults cost a growing heap more than collections do. Says whether there was any.
    pub fn fetch_expected_page(&self) -> bool {
        self.old.fetch_expected_page()
    }

    pub fn expects_pages(&self) -> bool {
        self.old.expects_pages()
    }

    pub fn young_is_shared(&self) -> bool {
        fence(Acquire);
        self.shared_young.load(Relaxed)
    }
}

/// The bytes that count toward the ceiling.
pub(crate) fn size(runtime: &Runtime) -> usize {
    runtime.heap.old.occupied.load(Relaxed)
        + runtime.workers.all().map(|worker| worker.nursery.size()).sum::<usize>()
}

fn globals(runtime: &Runtime) -> Span {
    // SAFETY: the compiler lists this many slots of the executable's data.
    Span::of_words(
        unsafe { Slot::at(runtime.program.globals as usize) },
        runtime.program.global_count,
    )
}

/// Answers any interrupt, and collects unless the nursery has room for `bytes`.
pub(crate) fn poll(worker: &'static Worker, bytes: usize) {
    let interrupted = worker.limit().load(Relaxed) == 0;
    if profile::is_on() {
        worker.sample();
    }
    if interrupted || profile::is_on() {
        worker.reset_limit();
    }
    if worker.follow_leader() {
        return;
    }
    if worker.alloc().get() + bytes > worker.collection_point() {
        collect_nursery(worker);
        worker.disturb();
    } else if interrupted {
        sched::offer_young_forks(worker);
    }
    if interrupted && profile::is_on() {
        profile::answer_beat(worker);
    }
}

/// Empties the worker's nursery, and collects whatever else that takes or makes due.
pub(crate) fn collect_nursery(worker: &'static Worker) {
    let runtime = worker.runtime;
    if runtime.config.stress {
        runtime.heap.stressed_minors.fetch_add(1, Relaxed);
    }
    // Idle workers can help only with a global collection.
    let deserves_help = worker.nursery_used() >= 2 * MIB
        && runtime
            .workers
            .all()
            .all(|other| other.index == worker.index || !other.running.load(Relaxed));
    let occupied = runtime.heap.old.occupied.load(Relaxed);
    let local = !runtime.heap.young_is_shared() && !deserves_help;
    if local {
        minor::collect_local(worker);
    }
    if (!local || major_is_due(runtime, 0))
        && let Some(world) = stop_and_empty_nurseries(worker)
        && major_is_due(runtime, 0)
    {
        collect_old(&world, 0);
    }
    if runtime.heap.old.occupied.load(Relaxed) > occupied && runtime.heap.old.expect_growth() {
        sched::rouse_spare_core(runtime);
    }
}

/// Collects everything.
pub(crate) fn collect_all(worker: &'static Worker) {
    loop {
        if let Some(world) = stop_and_empty_nurseries(worker) {
            return collect_old(&world, 0);
        }
    }
}

/// Under stress, holds for a few of the minor collections.
fn is_stressed_round(runtime: &Runtime) -> bool {
    runtime.config.stress && runtime.heap.stressed_minors.load(Relaxed) % 64 == 5
}

fn major_is_due(runtime: &Runtime, request: usize) -> bool {
    // Checking the whole heap after every minor collection would take quadratic time.
    let stressed =
        || runtime.heap.stressed_minors.load(Relaxed) > 16 + runtime.stats.live.get() / 8;
    (!runtime.heap.old.has_budget_for(request) || runtime.config.stress && stressed())
        && !runtime.exhausted.load(Relaxed)
}

/// Returns nothing if another worker stopped the world first. The nurseries have been emptied either way.
fn stop_and_empty_nurseries(worker: &'static Worker) -> Option<Stopped> {
    let (start, runtime) = (Instant::now(), worker.runtime);
    let world = worker.stop_world()?;
    let parallel_before = runtime.gang.parallel_time.get();
    minor::collect_global(&world);
    let time = start.elapsed();
    runtime.stats.global_minor.record(time);
    let parallel = runtime.gang.parallel_time.get() - parallel_before;
    runtime.stats.global_minor_serial.add((time.as_nanos() as usize).saturating_sub(parallel));
    Some(world)
}

fn collect_old(world: &Stopped, request: usize) {
    world.leader.runtime.heap.stressed_minors.store(0, Relaxed);
    if !major::collect(world, request) {
        exhausted(world);
    }
}

/// Reports that the heap is full, and lets the program flush its output while the others stay stopped.
fn exhausted(world: &Stopped) -> ! {
    let (worker, runtime) = (world.leader, world.leader.runtime);
    if !runtime.exhausted.swap(true, Relaxed) {
        let ceiling = runtime.config.ceiling;
        let (amount, unit) =
            if ceiling < 4 * MIB { (ceiling / KIB, 'K') } else { (ceiling / MIB, 'M') };
        os::report(format_args!(
            "weft: out of memory at a heap of {amount}{unit}; WEFT_MAX_HEAP sets the limit{}",
            worker.stack_report()
        ));
        worker.root_count().set(0);
        // SAFETY: this code takes a null frame, and the leader is running.
        unsafe { worker.run(runtime.program.on_exhausted, 0) };
    }
    // SAFETY: `_exit` has no preconditions.
    unsafe { libc::_exit(1) }
}

/// Allocates a sequence of `length` elements and returns the address of its header. The header and the length are
/// written, pointer slots are zeroed, and scalars are not. It may collect, which moves objects.
pub fn allocate_sequence(header: Header, length: usize) -> *mut u64 {
    allocate(Worker::current(), header, length).address() as *mut u64
}

/// See [`weft_abi::entry::ALLOCATE`].
#[inline]
pub(crate) fn allocate(worker: &'static Worker, header: Header, length: usize) -> Object {
    // No heap is this large, and the sums below cannot overflow.
    const TOO_LARGE: usize = 1 << 60;
    let is_sequence = header.kind() == Kind::Sequence;
    let (bytes, zeroed) = if is_sequence {
        let data = length.saturating_mul(header.size()).min(TOO_LARGE);
        (SEQUENCE_DATA + data.next_multiple_of(WORD), header.pointers() > 0)
    } else {
        ((1 + object::fixed_size(header).0) * WORD, true)
    };
    let address = if has_room(worker, bytes) {
        bump(worker, bytes, zeroed)
    } else {
        find_room(worker, bytes, zeroed)
    };
    // SAFETY: the room is this thread's, and the header is written first.
    let object = unsafe { Object::at(address) };
    object.word(0).set(header.0 as usize);
    if is_sequence {
        object.word(SEQUENCE_LENGTH / WORD).set(length);
    }
    object
}

/// Whether so many bytes can be allocated without a collection.
pub(crate) fn has_room(worker: &Worker, bytes: usize) -> bool {
    worker.alloc().get() + bytes <= worker.limit().load(Relaxed) && is_small(worker, bytes)
}

fn is_small(worker: &Worker, bytes: usize) -> bool {
    bytes <= worker.nursery.size() / 4
}

#[inline]
fn bump(worker: &Worker, bytes: usize, zeroed: bool) -> usize {
    let address = worker.alloc().get();
    worker.alloc().set(address + bytes);
    if zeroed {
        // SAFETY: the caller has checked that the nursery has this much room.
        unsafe { (address as *mut u8).write_bytes(0, bytes) };
    }
    address
}

#[cold]
fn find_room(worker: &'static Worker, bytes: usize, zeroed: bool) -> usize {
    let runtime = worker.runtime;
    poll(worker, if is_small(worker, bytes) { bytes } else { 0 });
    // The collection may have resized the nursery.
    if is_small(worker, bytes) && worker.alloc().get() + bytes <= worker.nursery.end() {
        return bump(worker, bytes, zeroed);
    }
    // Filling a large array may take long, and compiled code may not poll meanwhile.
    if bytes >= 4 * MIB {
        sched::offer_young_forks(worker);
    }
    worker.stats.allocated.add(bytes);
    if profile::is_on() {
        worker.interrupt();
    }
    let take = || {
        let address = runtime.heap.old.take_exactly(bytes, zeroed);
        if bytes >= 4 * MIB && runtime.heap.expects_pages() {
            sched::rouse_spare_core(runtime);
        }
        address
    };
    loop {
        if !major_is_due(runtime, bytes)
            && let Some(address) = take()
        {
            return address;
        }
        if let Some(world) = stop_and_empty_nurseries(worker) {
            collect_old(&world, bytes);
            return take().unwrap_or_else(|| exhausted(&world));
        }
    }
}
