//! Weak pointers: old records of one word that the marker takes for a scalar.
//!
//! A young target is remembered like any other, so it is promoted and only a major collection can find it dead.

use weft_abi::{Header, Kind, POINTER_TAG_MASK, WORD};

use super::object::{self, Object, Slot};
use crate::Runtime;
use crate::os::lock;
use crate::worker::Worker;

/// A static object that stands for a dead target.
pub fn none() -> usize {
    static NONE: u64 = Header::record(0, 0, 0).0;
    &raw const NONE as usize
}

pub fn target(weak: Object) -> Slot {
    weak.word(1)
}

pub(super) fn targets(heap: &super::Heap) -> Vec<Slot> {
    lock(&heap.weak_pointers).iter().copied().map(target).collect()
}

/// # Safety
/// `value` is what a pointer slot may hold, and the worker is running.
pub unsafe fn new(worker: &Worker, value: usize) -> Object {
    let heap = &worker.runtime.heap;
    // SAFETY: the buffer gives room for the two words, which are written below.
    let weak = unsafe { Object::at(lock(&worker.tracer).buffer.allocate(&heap.old, 2 * WORD)) };
    weak.word(0).set(Header::record(1, 0, 0).0 as usize);
    if heap.young.holds(value) {
        worker.remember(target(weak));
    }
    target(weak).set(value);
    lock(&heap.weak_pointers).push(weak);
    weak
}

/// After marking, forgets the dead weak pointers and clears or updates the others.
pub(super) fn update(runtime: &Runtime) {
    let heap = &runtime.heap;
    let survivor = |object: Object| match object.header() {
        header if header.kind() == Kind::Moved => {
            let copy = object::moved_to(header);
            // SAFETY: the object has been copied there.
            Some(unsafe { Object::at(copy) })
        }
        _ => heap.bitmap.is_set(object.address()).then_some(object),
    };
    let updated = |value: usize| {
        if !heap.old.region.holds(value) {
            return Some(value);
        }
        // SAFETY: the target was alive at the last sweep or is newer, so its place has not been reused.
        survivor(unsafe { Object::at(value) })
            .map(|object| object.address() | value & POINTER_TAG_MASK)
    };
    lock(&heap.weak_pointers).retain_mut(|weak| {
        let Some(home) = survivor(*weak) else { return false };
        *weak = home;
        target(home).set(updated(target(home).get()).unwrap_or(none()));
        true
    });
    let or_zero = |value| updated(value).unwrap_or(0);
    crate::trace::after_collection(runtime.workers.all(), heap.old.region.range(), or_zero);
}
