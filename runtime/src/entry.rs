//! The functions that compiled code calls. [`weft_abi::entry`] gives the contract of each.
//!
//! # Safety
//! Every one takes the worker that the calling ML code was entered with.

use weft_abi::Header;

use crate::heap::{self, Object};
use crate::worker::Worker;
use crate::{os, profile, sched};

type Abi = *mut weft_abi::Worker;

#[unsafe(no_mangle)]
pub unsafe extern "C" fn weft_collect(worker: Abi) {
    // SAFETY: the module's contract.
    let worker = unsafe { Worker::from_abi(worker) };
    os::keeping_errno(|| heap::poll(worker, 0));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn weft_remember(worker: Abi) {
    // SAFETY: the module's contract.
    unsafe { Worker::from_abi(worker) }.make_room_to_remember();
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn weft_allocate(worker: Abi, header: u64, length: usize) -> usize {
    // SAFETY: the module's contract.
    heap::allocate(unsafe { Worker::from_abi(worker) }, Header(header), length).address()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn weft_copy(
    worker: Abi,
    to: usize,
    at: usize,
    from: usize,
    start: usize,
    count: usize,
) {
    // SAFETY: the module's contract; compiled code passes two sequences and ranges that lie within them.
    unsafe {
        heap::copy_elements(
            Worker::from_abi(worker),
            (Object::at(to), at),
            (Object::at(from), start),
            count,
        )
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn weft_reclaim(worker: Abi, frame: usize, has_raised: u64) -> u64 {
    // SAFETY: the module's contract; compiled code passes a fork frame.
    let (worker, frame) = unsafe { (Worker::from_abi(worker), Object::at(frame)) };
    (sched::reclaim(worker, frame) && !profile::steals_own(worker, frame, has_raised != 0)).into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn weft_join(worker: Abi) -> u64 {
    // SAFETY: the module's contract.
    let worker = unsafe { Worker::from_abi(worker) };
    // SAFETY: compiled code has put a stolen frame and an outcome in the roots.
    profile::arrive(worker, || unsafe { sched::join(worker) }).into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn weft_enter_blocking(worker: Abi) {
    // SAFETY: the module's contract.
    let worker = unsafe { Worker::from_abi(worker) };
    os::keeping_errno(|| {
        sched::offer_young_forks(worker);
        worker.stop_running();
    });
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn weft_leave_blocking(worker: Abi) {
    // SAFETY: the module's contract.
    let worker = unsafe { Worker::from_abi(worker) };
    os::keeping_errno(|| worker.start_running());
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn weft_unwound(worker: Abi, outermost: usize) -> usize {
    // SAFETY: the module's contract; compiled code has written whole frames from `outermost` on.
    os::keeping_errno(|| unsafe { heap::adopt_frames(Worker::from_abi(worker), outermost) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn weft_fold_trail(worker: Abi) {
    // SAFETY: the module's contract.
    os::keeping_errno(|| unsafe { Worker::from_abi(worker) }.fold_trail());
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn weft_save_trail(worker: Abi) -> usize {
    // SAFETY: the module's contract.
    unsafe { Worker::from_abi(worker) }.save_trail().address()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn weft_restore_trail(worker: Abi, saved: usize) {
    // SAFETY: the module's contract; compiled code passes what `weft_save_trail` gave.
    unsafe { Worker::from_abi(worker).restore_trail(Object::at(saved)) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn weft_recall_trail(worker: Abi, exception: usize) -> u64 {
    // SAFETY: the module's contract.
    unsafe { Worker::from_abi(worker) }.recall_trail(exception).into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn weft_backtrace(worker: Abi, exception: usize, is_report: u64) -> usize {
    // SAFETY: the module's contract.
    unsafe { Worker::from_abi(worker) }.backtrace(exception, is_report != 0) as usize
}
