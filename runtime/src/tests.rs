//! Drives the runtime as compiled code does, on heaps built by hand.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use weft_abi::{Convention, Descriptor, Header, Program, WORD};

use crate::heap::{self, Object, Slot};
use crate::options::Options;
use crate::os::{KIB, MIB};
use crate::worker::Worker;
use crate::{Runtime, entry, sched, services, stats};

const CELL: Header = Header::record(2, 1, 0);
const POINTERS: Header = Header::sequence(8, 1);
const BYTES: Header = Header::sequence(1, 0);

/// A mutator. Its roots are the worker's first four, so it reloads its pointers after every allocation.
#[derive(Clone, Copy)]
struct Mutator(&'static Worker);

fn object(pointer: usize) -> Object {
    // SAFETY: the tests pass pointers that they have read from roots since the last collection.
    unsafe { Object::at(pointer) }
}

impl Mutator {
    fn start(workers: usize, forks: bool, options: Options) -> Mutator {
        let globals = Box::leak(Box::new([0; 2]));
        let program = Program {
            convention: Convention::Llvm,
            main: 0,
            on_exhausted: 0,
            on_call: 0,
            forks: forks.into(),
            globals: globals.as_mut_ptr(),
            global_count: globals.len(),
            places: std::ptr::null(),
        };
        let worker = Runtime::start(
            &Options { workers: Some(workers), ..options },
            Box::leak(Box::new(program)),
        );
        worker.root_count().set(4);
        Mutator(worker)
    }

    fn root(self, index: usize) -> Slot {
        self.0.root(index)
    }

    fn bump(self, header: usize, words: usize) -> Object {
        if self.0.alloc().get() > self.0.limit().load(Relaxed) {
            // SAFETY: this is the thread's worker, and its roots are stored.
            unsafe { entry::weft_collect(self.0.abi()) };
        }
        let new = object(self.0.alloc().get());
        self.0.alloc().set(new.word(1 + words).address());
        new.word(0).set(header);
        new
    }

    /// Pushes a cell on the list in a root. The pointer to it has a tag.
    fn cons(self, root: usize, number: usize) {
        let cell = self.bump(CELL.0 as usize, 2);
        cell.word(1).set(self.root(root).get());
        cell.word(2).set(number);
        self.root(root).set(cell.address() | 2);
    }

    fn store(self, slot: Slot, value: usize) {
        let young = self.0.runtime.heap.young;
        if young.holds(value) && !young.holds(slot.address()) && !young.holds(slot.get()) {
            self.0.remember(slot);
        }
        slot.set(value);
    }

    fn element(self, root: usize, index: usize) -> Slot {
        object(self.root(root).get()).word(2 + index)
    }

    /// Stores a new list of one number in the array in root 0.
    fn put(self, index: usize, number: usize) {
        self.root(1).set(1);
        self.cons(1, number);
        self.store(self.element(0, index), self.root(1).get());
    }

    fn statistic(self, index: i64) -> usize {
        stats::statistic(self.0, index)
    }
}

fn numbers(mut list: usize) -> Vec<usize> {
    let mut numbers = Vec::new();
    while list > 1 {
        assert_eq!(list & 7, 2, "the tag is kept");
        numbers.push(object(list).word(2).get());
        list = object(list).word(1).get();
    }
    numbers
}

#[test]
fn a_long_list_survives_minor_and_major_collections() {
    let ml = Mutator::start(2, false, Options::default());
    (0..2_000_000).for_each(|number| ml.cons(0, number));
    heap::collect_all(ml.0);
    assert!(numbers(ml.root(0).get()).into_iter().eq((0..2_000_000).rev()));
    assert_eq!(ml.statistic(6), 2_000_000 * 3 * WORD);
}

#[test]
fn an_immediate_that_looks_young_is_left_alone() {
    let ml = Mutator::start(1, false, Options::default());
    let immediate = ml.0.alloc().get() | 1;
    ml.root(0).set(immediate);
    ml.cons(0, 7);
    heap::collect_all(ml.0);
    assert_eq!(object(ml.root(0).get()).word(1).get(), immediate);
}

#[test]
fn empty_records_and_elements_keep_their_identity_and_length() {
    let ml = Mutator::start(1, false, Options { stress: true, ..Options::default() });
    ml.root(0).set(ml.bump(Header::record(0, 0, 9).0 as usize, 0).address());
    ml.root(1).set(ml.root(0).get());
    ml.root(2).set(heap::allocate(ml.0, Header::sequence(0, 0), 1 << 50).address());
    heap::collect_all(ml.0);
    assert_eq!(ml.root(0).get(), ml.root(1).get());
    assert_eq!(object(ml.root(0).get()).header(), Header::record(0, 0, 9));
    assert_eq!(object(ml.root(2).get()).word(1).get(), 1 << 50);
    assert_eq!(ml.statistic(6), 3 * WORD);
}

#[test]
fn stores_that_overflow_the_remembered_set_are_kept() {
    let ml = Mutator::start(2, false, Options { nursery: Some(8 * MIB), ..Options::default() });
    let count = 1_000_000;
    ml.root(0).set(heap::allocate(ml.0, POINTERS, count).address());
    // SAFETY: the program has two globals.
    let global = unsafe { Slot::at(ml.0.runtime.program.globals as usize) };
    ml.cons(2, 42);
    ml.store(global, ml.root(2).get());
    ml.root(2).set(0);
    (0..count).for_each(|index| ml.put(index * 7919 % count, index * 7919 % count));
    heap::collect_all(ml.0);
    assert!((0..count).all(|index| numbers(ml.element(0, index).get()) == [index]));
    assert_eq!(numbers(global.get()), [42]);
}

#[test]
fn copying_within_an_old_array_applies_the_barrier() {
    for (forks, to, from, expected) in
        [(false, 1, 0, [0, 0, 1, 2]), (true, 1, 0, [0, 0, 1, 2]), (true, 0, 1, [1, 2, 3, 3])]
    {
        let ml = Mutator::start(1, forks, Options { stress: true, ..Options::default() });
        ml.root(0).set(heap::allocate(ml.0, POINTERS, 4).address());
        [0, 1, 3, 2].into_iter().for_each(|index| ml.put(index, index));
        let array = ml.root(0).get();
        // SAFETY: both ranges lie within the array.
        unsafe { entry::weft_copy(ml.0.abi(), array, to, array, from, 3) };
        heap::collect_all(ml.0);
        assert_eq!([0, 1, 2, 3].map(|index| numbers(ml.element(0, index).get())[0]), expected);
    }
}

#[test]
fn sparse_survivors_are_compacted() {
    let ml = Mutator::start(2, false, Options::default());
    let count = 500_000;
    ml.root(0).set(heap::allocate(ml.0, POINTERS, count).address());
    (0..count).for_each(|index| ml.put(index, index));
    heap::collect_all(ml.0);
    (0..count).filter(|index| index % 10 != 0).for_each(|index| ml.element(0, index).set(1));
    heap::collect_all(ml.0);
    assert!(ml.0.runtime.stats.compactions.get() > 0);
    assert!(ml.statistic(8) - ml.0.nursery.size() < ml.statistic(6) + MIB);
    assert!((0..count).step_by(10).all(|index| numbers(ml.element(0, index).get()) == [index]));
}

#[test]
fn large_arrays_reuse_memory_and_start_without_stale_pointers() {
    let ml = Mutator::start(1, false, Options { max_heap: Some(32 * MIB), ..Options::default() });
    for round in 0..200 {
        let length = 300 * KIB + round * 20 * KIB;
        let bytes = heap::allocate(ml.0, BYTES, length);
        (0..length / WORD).step_by(64).for_each(|index| bytes.word(2 + index).set(8));
        ml.root(0).set(heap::allocate(ml.0, POINTERS, length / WORD).address());
        assert!((0..length / WORD).all(|index| ml.element(0, index).get() == 0));
    }
    assert!(ml.statistic(9) < 32 * MIB);
}

#[test]
fn a_weak_pointer_follows_its_target_until_that_dies() {
    let ml = Mutator::start(1, false, Options { stress: true, ..Options::default() });
    ml.cons(0, 5);
    // SAFETY: the roots hold a list, and then a weak pointer.
    let target = || unsafe { services::weft_weak_get(ml.root(1).get()) };
    // SAFETY: as above.
    ml.root(1).set(unsafe { services::weft_weak_new(ml.root(0).get()) });
    heap::collect_all(ml.0);
    assert_eq!(target(), ml.root(0).get());
    // SAFETY: as above.
    assert_eq!(unsafe { services::weft_object_size(target()) }, 24);
    ml.root(0).set(0);
    heap::collect_all(ml.0);
    assert_eq!(target(), services::weft_weak_none());
}

/// Pushes a fork frame, with a pointer and a number, on the chain in root 0. A thief calls `on_steal`.
fn fork(ml: Mutator, on_steal: usize, pointer: Slot, number: usize) {
    let plain = || Descriptor {
        on_return: 0,
        on_raise: 0,
        words: 4,
        pointers: 3,
        offered: std::ptr::null(),
        on_steal,
        stacked: 0,
        resume_point: 0,
        unchecked_results: 0,
        place: 0,
    };
    let descriptor =
        Box::leak(Box::new(Descriptor { offered: Box::leak(Box::new(plain())), ..plain() }));
    let frame = ml.bump(std::ptr::from_mut(descriptor) as usize, 4);
    // Compiled code leaves rubbish in the join slot.
    for (index, value) in
        [ml.root(0).get(), frame.address() + WORD, pointer.get(), number].into_iter().enumerate()
    {
        frame.word(1 + index).set(value);
    }
    ml.root(0).set(frame.address());
}

static ORDER: AtomicUsize = AtomicUsize::new(0);
const FORKS: usize = 4;
const SLOTS: usize = 50_000;

/// Fills a part of the shared array many times over, so that nurseries point into each other.
fn fill_part(ml: Mutator, part: usize) {
    for round in 0..6 {
        (part * SLOTS..(part + 1) * SLOTS).for_each(|index| ml.put(index, index + round));
    }
}

/// Ends a branch whose frame is in root 0, and returns the other branch's outcome if that ended first.
fn join(ml: Mutator, number: usize) -> Option<Vec<usize>> {
    ml.root(1).set(1);
    ml.cons(1, number);
    // SAFETY: the roots hold a stolen frame and an outcome.
    (unsafe { entry::weft_join(ml.0.abi()) } == 1).then(|| numbers(ml.root(2).get()))
}

static FINISHED: AtomicUsize = AtomicUsize::new(0);

extern "C" fn stolen_branch(frame: usize) {
    let ml = Mutator(Worker::current());
    let part = object(frame).word(4).get();
    assert_eq!(ORDER.fetch_add(1, SeqCst), part, "the oldest fork goes first");
    for (index, value) in [object(frame).word(3).get(), 0, 0, frame].into_iter().enumerate() {
        ml.root(index).set(value);
    }
    ml.0.root_count().set(4);
    fill_part(ml, part);
    ml.root(0).set(ml.root(3).get());
    assert_eq!(join(ml, part), None);
    FINISHED.fetch_add(1, SeqCst);
}

/// Stands in for compiled code, which takes the frame in a register of the jump convention.
#[unsafe(naked)]
extern "C" fn on_steal() {
    #[cfg(target_arch = "x86_64")]
    std::arch::naked_asm!("mov rdi, r14", "jmp {}", sym stolen_branch);
    #[cfg(target_arch = "aarch64")]
    std::arch::naked_asm!("mov x0, x22", "b {}", sym stolen_branch);
}

#[test]
fn a_thief_asks_for_forks_and_shares_young_objects_with_their_owner() {
    let ml = Mutator::start(2, true, Options::default());
    ml.root(2).set(heap::allocate(ml.0, POINTERS, (FORKS + 1) * SLOTS).address());
    (0..FORKS).for_each(|part| fork(ml, on_steal as *const () as usize, ml.root(2), part));
    while ORDER.load(SeqCst) == 0 {
        heap::poll(ml.0, 0);
    }
    ml.root(3).set(ml.root(0).get());
    ml.root(0).set(ml.root(2).get());
    while FINISHED.load(SeqCst) < FORKS {
        fill_part(ml, FORKS);
    }
    fill_part(ml, FORKS);
    assert!(
        (0..(FORKS + 1) * SLOTS).all(|index| numbers(ml.element(0, index).get()) == [index + 5])
    );
    ml.root(0).set(ml.root(3).get());
    for part in (0..FORKS).rev() {
        assert!(!sched::reclaim(ml.0, object(ml.root(0).get())));
        assert_eq!(join(ml, 99), Some(vec![part]));
        ml.root(0).set(object(ml.root(0).get()).word(1).get());
    }
}
