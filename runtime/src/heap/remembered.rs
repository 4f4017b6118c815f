//! The runtime's half of the write barrier.
//!
//! Note [Shared young objects]
//! Any worker can read an old object, so once one holds a young pointer, any nursery may point into any other. One flag
//! says so. A worker's buffer has no room after a minor collection, so its first such store calls in here and sets the
//! flag before the pointer is stored. A worker that has read such a pointer therefore sees the flag (its acquire fence
//! pairs with the fence here), and one that does not see the flag can collect its nursery alone. Only a collection of
//! every nursery clears the flag.

use std::sync::atomic::Ordering::{Relaxed, Release};

use weft_abi::WORD;

use super::bitmap::{Bitmap, CARD};
use super::object::{Object, Slot, Span};
use super::work::Work;
use crate::os::lock;
use crate::sync::fence;
use crate::worker::Worker;

pub const REMEMBERED_CAPACITY: usize = 128 * 1024;

/// What did not fit in the buffer. Its size is bounded by that of the heap, however many stores there are.
#[derive(Default)]
pub struct Spilled {
    /// The cards in which this worker was the first to set a bit.
    cards: Vec<usize>,
    globals: bool,
}

impl Worker {
    fn buffered_slots(&self) -> impl DoubleEndedIterator<Item = usize> {
        let base = self.remembered_base();
        (0..(self.remembered_top().get() - base.address()) / WORD)
            .map(move |index| base.offset(index).get())
    }

    pub fn has_remembered(&self) -> bool {
        self.remembered_end().get() != self.remembered_base().address()
    }

    /// Whether any of `words` slots from `first` may be remembered. It looks only where that costs less than copying them.
    fn may_remember_any(&self, first: Slot, words: usize) -> bool {
        let buffered = (self.remembered_top().get() - self.remembered_base().address()) / WORD;
        let range = first.address()..first.offset(words).address();
        self.has_remembered()
            && (4 * buffered + 32 > words
                || !lock(&self.spilled).cards.is_empty()
                || self.buffered_slots().any(|slot| range.contains(&slot)))
    }

    pub fn reset_remembered(&self) {
        self.remembered_top().set(self.remembered_base().address());
        self.remembered_end().set(self.remembered_base().address());
    }

    pub fn make_room_to_remember(&self) {
        if self.has_remembered() {
            self.spill();
        } else {
            self.runtime.heap.shared_young.store(true, Relaxed);
            fence(Release);
            self.remembered_end().set(self.remembered_base().offset(REMEMBERED_CAPACITY).address());
        }
    }

    /// Moves the buffer's entries to the bitmap.
    fn spill(&self) {
        let heap = &self.runtime.heap;
        let mut spilled = lock(&self.spilled);
        let mut slots = self.buffered_slots().peekable();
        let mut ahead = self.buffered_slots().skip(16);
        while let Some(slot) = slots.next() {
            if let Some(later) = ahead.next().filter(|&later| heap.old.region.holds(later)) {
                crate::arch::prefetch(heap.bitmap.card(later).address());
            }
            if !heap.old.region.holds(slot) {
                spilled.globals = true;
                continue;
            }
            let mut bits = Bitmap::bit(slot);
            while let Some(neighbour) = slots.next_if(|next| next / CARD == slot / CARD) {
                bits |= Bitmap::bit(neighbour);
            }
            if heap.bitmap.card(slot).atomic().fetch_or(bits, Relaxed) == 0 {
                spilled.cards.push(slot / CARD * CARD);
            }
        }
        self.remembered_top().set(self.remembered_base().address());
    }

    /// To be called before a young pointer is stored in `slot`, which is not young.
    #[inline]
    pub fn remember(&self, slot: Slot) {
        if self.remembered_top().get() >= self.remembered_end().get() {
            self.make_room_to_remember();
        }
        let top = self.remembered_top().get();
        // SAFETY: the top lies within the buffer.
        unsafe { Slot::at(top) }.set(slot.address());
        self.remembered_top().set(top + WORD);
    }

    /// Empties the remembered set into the work of a minor collection.
    pub(super) fn take_remembered(&self, work: &mut Work) {
        if !self.has_remembered() {
            return;
        }
        work.remembered.extend(self.buffered_slots().rev());
        self.reset_remembered();
        let mut spilled = lock(&self.spilled);
        work.cards.extend(spilled.cards.drain(..).rev());
        if std::mem::take(&mut spilled.globals) {
            work.add_span(super::globals(self.runtime));
        }
    }
}

/// Copies elements that hold pointers, from and to a sequence and an index, with the barrier.
///
/// # Safety
/// The two sequences have one layout, both ranges lie within them, and the worker is running.
pub unsafe fn copy_elements(
    worker: &Worker,
    to: (Object, usize),
    from: (Object, usize),
    count: usize,
) {
    let heap = &worker.runtime.heap;
    let elements = |(sequence, index): (Object, usize)| {
        sequence.shape().slots.split_at(index).1.split_at(count).0
    };
    let (Span { first: target, stride, pointers, .. }, source) =
        (elements(to), elements(from).first);
    let (young, words) = (heap.young, count * stride);
    let needs_barrier = !young.holds(target.address());
    // Whoever reads one of these pointers must find its object complete.
    fence(Release);
    let may_hold_young = || young.holds(source.address()) || worker.may_remember_any(source, words);
    if worker.runtime.program.forks == 0 && !(needs_barrier && may_hold_young()) {
        // SAFETY: both ranges lie within their sequences, and no other thread can see a word half copied.
        return unsafe {
            std::ptr::copy(source.address() as *const usize, target.address() as *mut usize, words)
        };
    }
    // Each word is read once, since another worker may be changing the source.
    let copy = |index: usize, is_pointer: bool| {
        let (slot, value) = (target.offset(index), source.offset(index).get());
        if needs_barrier && is_pointer && young.holds(value) && !young.holds(slot.get()) {
            worker.remember(slot);
        }
        slot.set(value);
    };
    let copy_element = |element: usize| {
        (0..stride).for_each(|word| copy(element * stride + word, word < pointers))
    };
    let overlaps_ahead =
        (source.address()..source.offset(words).address()).contains(&target.address());
    match (stride == pointers, overlaps_ahead) {
        (true, false) => (0..words).for_each(|index| copy(index, true)),
        (true, true) => (0..words).rev().for_each(|index| copy(index, true)),
        (false, false) => (0..count).for_each(copy_element),
        (false, true) => (0..count).rev().for_each(copy_element),
    }
}
