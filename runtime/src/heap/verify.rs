//! Walks the heap with no help from the collector, to measure values and to check the collector under stress.

use std::collections::BTreeSet;

use weft_abi::Kind;

use super::Heap;
use super::object::Object;
use crate::os::lock;
use crate::sched::Stopped;

/// Visits each heap object that the values reach once, before reading its pointers.
///
/// # Safety
/// The values are what pointer slots may hold, and no collection runs meanwhile.
pub unsafe fn walk(heap: &Heap, mut pending: Vec<usize>, mut visit: impl FnMut(Object)) {
    let mut seen = BTreeSet::new();
    while let Some(value) = pending.pop() {
        if heap.young.holds(value) || heap.old.region.holds(value) {
            // SAFETY: as the caller promises.
            let object = unsafe { Object::at(value) };
            if seen.insert(object.address()) {
                visit(object);
                let shape = object.shape();
                let unwritten =
                    object.header().kind() == Kind::Frame && !object.descriptor().offered.is_null();
                let join_slot = unwritten.then(|| crate::sched::join_slot(object).address());
                shape.slots.for_each(|slot| {
                    pending.extend((Some(slot.address()) != join_slot).then(|| slot.get()))
                });
            }
        }
    }
}

/// Panics unless every reachable object is old, whole and clear of free memory. Runs after a major collection.
pub(super) fn check(world: &Stopped) {
    let runtime = world.leader.runtime;
    let heap = &runtime.heap;
    let mut roots = Vec::new();
    super::globals(runtime).for_each(|slot| roots.push(slot.get()));
    for worker in runtime.workers.all() {
        roots.extend(worker.roots().map(|root| root.get()));
        worker.deque.edit(|frames| roots.extend(frames.iter()));
    }
    let free = lock(&heap.old.free);
    let mut taken: BTreeSet<_> =
        free.runs().chain(free.holes.clone()).map(|gap| (gap.start, gap.end)).collect();
    let check = |object: Object| {
        let (start, header) = (object.address(), object.header());
        assert!(
            !heap.young.holds(start),
            "a pointer to the young object {start:#x} survived a collection"
        );
        assert!(
            header.kind() != Kind::Moved && header.0 != 0,
            "{start:#x} has the header {:#x}",
            header.0
        );
        let end = start + object.shape().bytes;
        let below = taken.range(..(end, 0)).next_back();
        assert!(
            below.is_none_or(|&(_, below)| below <= start),
            "{start:#x} overlaps an object or free memory"
        );
        taken.insert((start, end));
    };
    // SAFETY: these are the roots, and the world is stopped.
    unsafe { walk(heap, roots, check) };
}
