//! Backtraces. See Note [The trail] in [`weft_abi::trail`].

mod kept;
mod tally;
mod text;

use std::ffi::c_char;
use std::ops::Range;

use weft_abi::trail::{CAUGHT, ENTRY_BYTES, FOLDED, LENGTH_MASK};
use weft_abi::{FRAME_PARENT, Header, SEQUENCE_DATA, SEQUENCE_LENGTH, WORD};

use self::tally::Step;
pub use self::tally::Tally;
use crate::heap::{self, Object};
use crate::os::lock;
use crate::worker::Worker;

impl Worker {
    fn origin(&self) -> u32 {
        self.trail_head().get() as u32
    }

    /// Empties the trail's entries.
    fn set_origin(&self, origin: u32) {
        self.trail_head().set(origin as usize);
    }

    /// Valid until ML code runs again.
    fn trail_entries(&self) -> &[u32] {
        let count = (self.trail_head().get() >> 32 & LENGTH_MASK) / ENTRY_BYTES;
        // SAFETY: the mask keeps the count within the array, which only this worker's thread writes.
        unsafe {
            std::slice::from_raw_parts((&raw const (*self.abi()).trail_entries).cast(), count)
        }
    }

    /// See [`weft_abi::entry::FOLD_TRAIL`].
    pub fn fold_trail(&self) {
        let mut tally = lock(&self.tally);
        if self.origin() & FOLDED == 0 {
            tally.clear();
        }
        tally.add_all(self.trail_entries());
        self.set_origin(self.origin() | FOLDED);
    }

    /// The trail, origin first.
    fn steps(&self) -> Vec<Step> {
        self.fold_trail();
        let origin = Step { place: self.origin() & !(CAUGHT | FOLDED), count: 1 };
        [&[origin][..], &lock(&self.tally).steps].concat()
    }

    fn set_steps(&self, steps: &[Step]) {
        let mut tally = lock(&self.tally);
        tally.clear();
        steps[1..].iter().for_each(|&step| tally.add(step));
        self.set_origin(steps[0].place | FOLDED);
    }

    /// See [`weft_abi::entry::SAVE_TRAIL`].
    pub fn save_trail(&'static self) -> Object {
        let steps = self.steps();
        let saved = heap::allocate(self, Header::sequence(size_of::<Step>(), 0), steps.len());
        let data = saved.word(SEQUENCE_DATA / WORD).address() as *mut Step;
        // SAFETY: the new sequence has room for this many steps.
        unsafe { data.copy_from_nonoverlapping(steps.as_ptr(), steps.len()) };
        saved
    }

    /// # Safety
    /// `saved` came from [`Self::save_trail`].
    pub unsafe fn restore_trail(&self, saved: Object) {
        let data = saved.word(SEQUENCE_DATA / WORD).address() as *const Step;
        // SAFETY: as the caller promises.
        self.set_steps(unsafe {
            std::slice::from_raw_parts(data, saved.word(SEQUENCE_LENGTH / WORD).get())
        });
    }

    /// See [`weft_abi::entry::RECALL_TRAIL`].
    pub fn recall_trail(&self, exception: usize) -> bool {
        kept::find(exception).inspect(|steps| self.set_steps(steps)).is_some()
    }

    /// See [`weft_abi::entry::BACKTRACE`].
    pub fn backtrace(&self, exception: usize, is_report: bool) -> *mut c_char {
        let is_latest = self.origin() & CAUGHT != 0 && self.caught().get() == exception;
        let steps = if is_latest { Some(self.steps()) } else { kept::find(exception) };
        let Some(steps) = steps.filter(|_| !is_report || self.runtime.config.backtraces) else {
            return std::ptr::null_mut();
        };
        let text = text::render(self.runtime.program, &steps, is_report);
        // SAFETY: `strndup` reads no more than the text's length.
        unsafe { libc::strndup(text.as_ptr().cast(), text.len()) }
    }

    /// The places of the code that has called the runtime and of its callers. The call is one that may collect.
    pub fn stack(&self) -> impl Iterator<Item = u32> {
        let heap = &self.runtime.heap;
        // A chain ends at 0 or at a frame of the runtime's own.
        // SAFETY: the first root and each frame's parent are frames, which stay put while this worker runs.
        let frame = |value: usize| heap.holds(value).then(|| unsafe { Object::at(value) });
        let top = if self.root_count().get() == 0 { None } else { frame(self.root(0).get()) };
        let frames =
            std::iter::successors(top, move |callee| frame(callee.word(FRAME_PARENT / WORD).get()));
        std::iter::once(self.here().get() as u32)
            .chain(frames.map(|frame| frame.descriptor().place))
    }

    /// The lines of a report on [`Self::stack`], each after a line break.
    pub fn stack_report(&self) -> String {
        if !self.runtime.config.backtraces {
            return String::new();
        }
        let mut tally = Tally::default();
        self.stack().for_each(|place| tally.add(Step { place, count: 1 }));
        format!("\n{}", text::render(self.runtime.program, &tally.steps, true))
            .trim_end()
            .to_owned()
    }
}

/// Follows the exceptions that a collection of `range` has moved, and forgets those that it has freed. `survivor`
/// gives what a value has become, or 0.
pub fn after_collection<'a>(
    workers: impl Iterator<Item = &'a Worker>,
    range: Range<usize>,
    survivor: impl Fn(usize) -> usize,
) {
    for caught in workers.map(Worker::caught).filter(|caught| range.contains(&caught.get())) {
        caught.set(survivor(caught.get()));
    }
    kept::update(range, &survivor);
}

/// See [`weft_abi::trail::KEEP`].
#[unsafe(no_mangle)]
extern "C" fn weft_keep_trail() {
    let worker = Worker::current();
    if worker.origin() & CAUGHT != 0 && worker.caught().get() != 0 {
        kept::keep(worker.caught().get(), worker.steps());
    }
}
