//! Objects whose addresses C holds while collections go on. They are old, they stay alive, and compaction leaves their
//! blocks alone. C knows an object by the address of its contents.

use std::sync::Mutex;

use crate::os::{self, lock};
use crate::worker::Worker;

pub(super) struct Pin {
    pub object: usize,
    contents: usize,
}

/// An object is here once for each time that it is pinned. Only a running worker adds to it.
pub(super) static PINS: Mutex<Vec<Pin>> = Mutex::new(Vec::new());

/// Pins the object whose contents start `offset` bytes in, and gives their address from now on. May collect.
#[unsafe(no_mangle)]
extern "C" fn weft_pin(contents: usize, offset: usize) -> usize {
    let (worker, mut object) = (Worker::current(), contents - offset);
    if worker.runtime.heap.young.holds(object) {
        let count = worker.root_count().get();
        worker.root(count).set(object);
        worker.root_count().set(count + 1);
        os::keeping_errno(|| super::collect_nursery(worker));
        worker.root_count().set(count);
        object = worker.root(count).get();
    }
    os::keeping_errno(|| lock(&PINS).push(Pin { object, contents: object + offset }));
    object + offset
}

#[unsafe(no_mangle)]
pub extern "C" fn weft_unpin(contents: usize) {
    os::keeping_errno(|| {
        let mut pins = lock(&PINS);
        if let Some(index) = pins.iter().rposition(|pin| pin.contents == contents) {
            pins.swap_remove(index);
        }
    });
}

/// The object that C hands back.
#[unsafe(no_mangle)]
extern "C" fn weft_pinned_object(contents: usize, offset: usize) -> usize {
    let object = contents.wrapping_sub(offset);
    if !lock(&PINS).iter().rev().any(|pin| (pin.object, pin.contents) == (object, contents)) {
        os::fail(
            "weft: C passed its own memory for an ML array, vector, string or ref; \
             export a function that takes an MLton.Pointer.t",
        );
    }
    object
}
