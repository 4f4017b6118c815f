//! Takes over the frames that compiled code has unwound from the machine stack.

use weft_abi::{FRAME_PARENT, WORD};

use super::Object;
use crate::worker::Worker;

/// See [`weft_abi::entry::UNWOUND`].
///
/// # Safety
/// Whole frames lie from `outermost` to the end of the worker's area for them.
pub unsafe fn adopt_frames(worker: &'static Worker, outermost: usize) -> usize {
    let (start, bytes) = (worker.alloc().get(), worker.unwound_end().get() - outermost);
    // SAFETY: the nursery has room for the whole area past its limit, and a heap check precedes any further unwinding.
    unsafe { (start as *mut u8).copy_from_nonoverlapping(outermost as *const u8, bytes) };
    let (mut parent, mut next) = (worker.base_frame().get(), start);
    while next < start + bytes {
        // SAFETY: a frame was copied here.
        let frame = unsafe { Object::at(next) };
        frame.word(FRAME_PARENT / WORD).set(parent);
        (parent, next) = (next, next + (1 + frame.descriptor().words as usize) * WORD);
    }
    worker.alloc().set(next);
    worker.root(0).set(parent);
    worker.root_count().set(1);
    worker.here().set(0);
    worker.discount(bytes);
    super::poll(worker, 0);
    worker.preempt();
    worker.root(0).get()
}
