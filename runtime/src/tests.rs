//! Drives the runtime as compiled code does, on heaps built by hand.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use weft_abi::{Header, WORD};

use crate::heap::{self, Slot};
use crate::mutator::{Mutator, fork, join, numbers, object};
use crate::options::Options;
use crate::os::{KIB, MIB};
use crate::worker::Worker;
use crate::{entry, sched, services};

const POINTERS: Header = Header::sequence(8, 1);
const BYTES: Header = Header::sequence(1, 0);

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

static ORDER: AtomicUsize = AtomicUsize::new(0);
const FORKS: usize = 4;
const SLOTS: usize = 50_000;

/// Fills a part of the shared array many times over, so that nurseries point into each other.
fn fill_part(ml: Mutator, part: usize) {
    for round in 0..6 {
        (part * SLOTS..(part + 1) * SLOTS).for_each(|index| ml.put(index, index + round));
    }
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
