//! Stands in for compiled code in the tests.

use std::sync::atomic::Ordering::Relaxed;

use weft_abi::{Convention, Descriptor, Header, Program, WORD};

use crate::heap::{Object, Slot};
use crate::options::Options;
use crate::worker::Worker;
use crate::{Runtime, entry, stats};

const CELL: Header = Header::record(2, 1, 0);

/// A mutator. Its roots are the worker's first four, so it reloads its pointers after every allocation.
#[derive(Clone, Copy)]
pub struct Mutator(pub &'static Worker);

pub fn object(pointer: usize) -> Object {
    // SAFETY: the tests pass pointers that they have read from roots since the last collection.
    unsafe { Object::at(pointer) }
}

pub fn program(forks: bool) -> &'static Program {
    let globals = Box::leak(Box::new([0; 2]));
    Box::leak(Box::new(Program {
        convention: Convention::Llvm,
        main: 0,
        on_exhausted: 0,
        on_call: 0,
        forks: forks.into(),
        globals: globals.as_mut_ptr(),
        global_count: globals.len(),
        places: std::ptr::null(),
    }))
}

impl Mutator {
    pub fn start(workers: usize, forks: bool, options: Options) -> Mutator {
        let worker = Runtime::start(&Options { workers: Some(workers), ..options }, program(forks));
        worker.root_count().set(4);
        Mutator(worker)
    }

    pub fn root(self, index: usize) -> Slot {
        self.0.root(index)
    }

    pub fn bump(self, header: usize, words: usize) -> Object {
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
    pub fn cons(self, root: usize, number: usize) {
        let cell = self.bump(CELL.0 as usize, 2);
        cell.word(1).set(self.root(root).get());
        cell.word(2).set(number);
        self.root(root).set(cell.address() | 2);
    }

    pub fn store(self, slot: Slot, value: usize) {
        let young = self.0.runtime.heap.young;
        if young.holds(value) && !young.holds(slot.address()) && !young.holds(slot.get()) {
            self.0.remember(slot);
        }
        slot.set(value);
    }

    pub fn element(self, root: usize, index: usize) -> Slot {
        object(self.root(root).get()).word(2 + index)
    }

    /// Stores a new list of one number in the array in root 0.
    pub fn put(self, index: usize, number: usize) {
        self.root(1).set(1);
        self.cons(1, number);
        self.store(self.element(0, index), self.root(1).get());
    }

    pub fn statistic(self, index: i64) -> usize {
        stats::statistic(self.0, index)
    }
}

pub fn numbers(mut list: usize) -> Vec<usize> {
    let mut numbers = Vec::new();
    while list > 1 {
        assert_eq!(list & 7, 2, "the tag is kept");
        numbers.push(object(list).word(2).get());
        list = object(list).word(1).get();
    }
    numbers
}

/// Pushes a fork frame, with a pointer and a number, on the chain in root 0. A thief calls `on_steal`.
pub fn fork(ml: Mutator, on_steal: usize, pointer: Slot, number: usize) {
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

/// Ends a branch whose frame is in root 0, and returns the other branch's outcome if that ended first.
pub fn join(ml: Mutator, number: usize) -> Option<Vec<usize>> {
    ml.root(1).set(1);
    ml.cons(1, number);
    end_branch(ml, 0).then(|| numbers(ml.root(2).get() | 2))
}

/// Ends a branch with the new cell in root 1 as its outcome, and says whether it was the second to end.
pub fn end_branch(ml: Mutator, tag: u16) -> bool {
    let outcome = object(ml.root(1).get());
    outcome.word(0).set(Header::record(2, 1, tag).0 as usize);
    ml.root(1).set(outcome.address());
    // SAFETY: the roots hold a stolen frame and an outcome.
    unsafe { entry::weft_join(ml.0.abi()) == 1 }
}
