//! What a tracing loop has still to visit, and how it hands some of that to other workers.

use weft_abi::WORD;

use super::object::{FEW_POINTERS, Span};
use super::space::Buffer;
use crate::os::{KIB, MIB};
use crate::sched::{Gang, PromotedFork};
use crate::worker::Worker;

/// How many objects a tracing loop visits between looking for helpers.
pub const ROUND: usize = 1024;
/// About how many slots of a large object go on the stack at a time.
const PIECE: usize = 256;

/// One thread's state in a collection. It is kept between collections, so that they allocate nothing.
#[derive(Default)]
pub struct Tracer {
    pub buffer: Buffer,
    pub work: Work,
    pub forks: Vec<PromotedFork>,
    /// The bytes that this thread has promoted, or marked and scanned, in this collection.
    pub traced: usize,
}

#[derive(Default)]
pub struct Work {
    /// Addresses of slots in a minor collection, and of objects in a major one.
    pub stack: Vec<usize>,
    pub spans: Vec<Span>,
    /// Addresses of remembered slots, which are seldom cached.
    pub remembered: Vec<usize>,
    /// Addresses of cards whose bits stand for remembered slots.
    pub cards: Vec<usize>,
}

impl Work {
    pub fn is_empty(&self) -> bool {
        self.stack.is_empty()
            && self.spans.is_empty()
            && self.remembered.is_empty()
            && self.cards.is_empty()
    }

    pub fn add_span(&mut self, span: Span) {
        if !span.is_empty() {
            self.spans.push(span);
        }
    }

    /// Takes the first few elements of the newest span.
    pub fn next_piece(&mut self) -> Option<Span> {
        let span = self.spans.pop()?;
        if span.count * span.pointers <= PIECE {
            return Some(span);
        }
        let (piece, rest) = span.split_at(PIECE.div_ceil(span.pointers));
        self.add_span(rest);
        // Pieces come in rising order and their slots in falling order, which the processor does not foresee.
        (0..PIECE)
            .step_by(8)
            .for_each(|word| crate::arch::prefetch(rest.first.offset(PIECE + word).address()));
        Some(piece)
    }

    /// Splits off about half, if there is enough and another worker could take it.
    fn share(&mut self, worker: &Worker) -> Option<Work> {
        /// Keeps splitting a huge stack from taking time in proportion to it.
        const MOST: usize = 16 * 1024;
        if !Gang::wants_task(worker.runtime) {
            return None;
        }
        // The oldest entries tend to lead to the most work.
        fn older_half<T>(items: &mut Vec<T>) -> Vec<T> {
            let count = items.len();
            if count > 2 * MOST {
                items.split_off(count - MOST)
            } else {
                items.drain(..count / 2).collect()
            }
        }
        let Work { stack, spans, remembered, cards } = self;
        let mut shared = Work {
            stack: older_half(stack),
            spans: older_half(spans),
            remembered: older_half(remembered),
            cards: older_half(cards),
        };
        if let [span] = &mut spans[..]
            && span.count * span.pointers > 2 * PIECE
        {
            let rest;
            (*span, rest) = span.split_at(span.count.div_ceil(2));
            shared.add_span(rest);
        }
        (!shared.is_empty()).then_some(shared)
    }

    pub fn absorb(&mut self, mut other: Work) {
        self.stack.append(&mut other.stack);
        self.spans.append(&mut other.spans);
        self.remembered.append(&mut other.remembered);
        self.cards.append(&mut other.cards);
    }
}

/// A loop that can run on several workers at once.
pub trait Tracing {
    fn tracer(&mut self) -> &mut Tracer;

    /// Does a bounded amount of work, and says whether any is left. `RACING` says whether other threads are at it too.
    fn round<const RACING: bool>(&mut self) -> bool;

    /// Runs to the end. After `head_start` bytes it passes work to `share` whenever a helper could take some.
    fn finish(&mut self, worker: &Worker, head_start: usize, share: impl Fn(Work)) {
        let gang = &worker.runtime.gang;
        let mut next_offer = self.tracer().traced + head_start;
        let mut gap = 32 * KIB;
        while if gang.is_alone() { self.round::<false>() } else { self.round::<true>() } {
            let tracer = self.tracer();
            if tracer.traced >= next_offer
                && let Some(work) = tracer.work.share(worker)
            {
                share(work);
                // A list gives helpers only crumbs, so each offer waits longer than the last.
                gap = (gap + gap / 2).min(4 * MIB);
                next_offer = tracer.traced + gap;
            }
        }
    }
}

/// The top of a [`Work::stack`], in a form that stays in registers.
pub struct Stack {
    bottom: *mut usize,
    top: *mut usize,
}

impl Stack {
    /// Makes room for a round's worth of small objects.
    #[inline(always)]
    pub fn open(stack: &mut Vec<usize>) -> Stack {
        stack.reserve(ROUND * FEW_POINTERS + 1);
        let bottom = stack.as_mut_ptr();
        Stack { bottom, top: bottom.wrapping_add(stack.len()) }
    }

    /// Pushes without a branch, since whether a pointer needs a visit is hard to predict.
    ///
    /// # Safety
    /// The vector is untouched since `open`, and at most `ROUND * FEW_POINTERS` entries have been pushed.
    #[inline(always)]
    pub unsafe fn push_if(&mut self, wanted: bool, entry: usize) {
        // SAFETY: `open` reserved the room.
        unsafe { self.top.write(entry) };
        self.top = self.top.wrapping_add(usize::from(wanted));
    }

    /// # Safety
    /// The vector is untouched since `open`.
    #[inline(always)]
    pub unsafe fn pop(&mut self) -> Option<usize> {
        (self.top != self.bottom).then(|| {
            self.top = self.top.wrapping_sub(1);
            // SAFETY: every entry below the top has been written.
            unsafe { self.top.read() }
        })
    }

    /// # Safety
    /// `stack` is the vector that was opened, untouched since.
    #[inline(always)]
    pub unsafe fn close(self, stack: &mut Vec<usize>) {
        // SAFETY: every entry below the top has been written.
        unsafe { stack.set_len((self.top as usize - self.bottom as usize) / WORD) };
    }
}
