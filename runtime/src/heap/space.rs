//! The free parts of the old generation, which is one range of addresses that all workers share.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicIsize, AtomicUsize};

use super::object::Region;
use super::pages;
use crate::os::{self, HUGE_PAGE, KIB, MIB, lock};

/// A free extent of at least this size is a *run*, and a smaller one a *hole*. Only small objects go in holes.
pub const RUN: usize = 8 * KIB;
/// What a worker takes at a time, so that it seldom needs the lock.
const RATION: usize = 128 * KIB;

pub type Extent = Range<usize>;

pub struct Space {
    pub region: Region,
    pub free: Mutex<Free>,
    /// The bytes that may still be handed out before the next major collection.
    pub budget: AtomicIsize,
    /// The bytes below the top that are not in runs.
    pub occupied: AtomicUsize,
}

pub struct Free {
    /// From the highest address to the lowest.
    pub holes: Vec<Extent>,
    /// Sizes and starts. Taking the best fit keeps long runs whole for large objects.
    runs: BTreeSet<(usize, usize)>,
    /// Everything from here to `end` is free.
    pub top: usize,
    end: usize,
    /// For each huge page from `first_page` on, whether it may have been written since the system last cleared it.
    dirty: Vec<bool>,
    first_page: usize,
    /// Huge pages that will soon be written. An idle worker faults them in from the last, to meet the writer halfway.
    expected: Vec<usize>,
    /// The top when pages were last expected beyond it.
    last_top: usize,
    /// The size of page has been chosen up to here.
    prepared: usize,
}

impl Space {
    pub fn new(size: usize, budget: usize) -> Space {
        let size = size / MIB * MIB;
        let base = os::reserve_aligned(size);
        let (holes, runs, dirty, expected) = Default::default();
        let free = Free {
            holes,
            runs,
            top: base,
            end: base + size,
            dirty,
            first_page: base,
            expected,
            last_top: base,
            // The start has small pages, so that a small program stays small.
            prepared: base + 2 * HUGE_PAGE,
        };
        Space {
            region: Region { base, size },
            free: Mutex::new(free),
            budget: AtomicIsize::new(budget as isize),
            occupied: AtomicUsize::new(0),
        }
    }

    pub fn has_budget_for(&self, bytes: usize) -> bool {
        self.budget.load(Relaxed) >= bytes as isize
    }

    fn take(&self, free: &mut Free, least: usize, most: usize) -> Option<Extent> {
        let extent = free.take(least, most)?;
        self.budget.fetch_sub(extent.len() as isize, Relaxed);
        self.occupied.fetch_add(extent.len(), Relaxed);
        Some(extent)
    }

    /// Room for one large object, zeroed if asked.
    pub fn take_exactly(&self, bytes: usize, zeroed: bool) -> Option<usize> {
        let mut free = lock(&self.free);
        let extent = self.take(&mut free, bytes, bytes)?;
        let stale = if zeroed { free.dirty_parts(&extent) } else { Vec::new() };
        free.expect(extent.start + HUGE_PAGE..extent.end);
        free.set_dirty(&extent);
        drop(free);
        for part in stale {
            // SAFETY: the extent is mapped, and was free until this thread took it.
            unsafe { (part.start as *mut u8).write_bytes(0, part.len()) };
        }
        Some(extent.start)
    }

    /// Expects the top to rise as far again as it just has. Says whether there are pages for an idle worker to fetch.
    pub fn expect_growth(&self) -> bool {
        let mut free = lock(&self.free);
        let risen = free.top.saturating_sub(free.last_top);
        free.last_top = free.top;
        // The guess must add little to the footprint if it is wrong.
        let affordable =
            (self.budget.load(Relaxed).max(0) as usize).min(self.occupied.load(Relaxed) / 6);
        if risen > 0 && affordable >= HUGE_PAGE {
            let ahead = free.top
                ..free.end.min(free.top + (risen + 2 * HUGE_PAGE).min(affordable) + HUGE_PAGE);
            free.expect(ahead);
        }
        !free.expected.is_empty()
    }

    pub fn expects_pages(&self) -> bool {
        !lock(&self.free).expected.is_empty()
    }

    /// Faults in one expected page, and says whether there was one.
    pub fn fetch_expected_page(&self) -> bool {
        let page = lock(&self.free).expected.pop();
        page.inspect(|&page| os::populate(page..page + HUGE_PAGE)).is_some()
    }

    /// Room to promote into. Collections are timed so that there is always some.
    fn take_ration(&self, free: &mut Free, least: usize) -> Extent {
        let most = if least < RUN { RATION } else { least };
        let extent = self.take(free, least, most);
        let extent = extent
            .unwrap_or_else(|| os::fail("weft: out of address space; set a lower WEFT_MAX_HEAP"));
        free.set_dirty(&extent);
        extent
    }
}

impl Free {
    fn take(&mut self, least: usize, most: usize) -> Option<Extent> {
        if let Some(&(size, start)) = self.runs.range((least, 0)..).next() {
            self.runs.remove(&(size, start));
            let taken = size.min(most);
            self.add(start + taken..start + size);
            return Some(start..start + taken);
        }
        let start = self.top;
        (self.end - start >= least).then(|| {
            self.top += most.min(self.end - start);
            start..self.top
        })
    }

    fn add(&mut self, extent: Extent) {
        if extent.len() >= RUN {
            self.runs.insert((extent.len(), extent.start));
        } else if !extent.is_empty() {
            self.holes.push(extent);
        }
    }

    /// Replaces all free extents with these, which are in order of address.
    pub fn reset(&mut self, mut extents: Vec<Extent>) {
        if let Some(last) = extents.pop_if(|last| last.end >= self.top) {
            self.top = last.start;
        }
        self.runs.clear();
        self.expected.clear();
        self.holes.clear();
        extents.into_iter().rev().for_each(|extent| self.add(extent));
    }

    pub fn runs(&self) -> impl Iterator<Item = Extent> {
        self.runs
            .iter()
            .map(|&(size, start)| start..start + size)
            .chain(std::iter::once(self.top..self.end))
    }

    fn pages(&self, extent: &Extent) -> Range<usize> {
        (extent.start - self.first_page) / HUGE_PAGE
            ..(extent.end - self.first_page).div_ceil(HUGE_PAGE)
    }

    fn set_dirty(&mut self, extent: &Extent) {
        if extent.end > self.prepared {
            let step = ((self.prepared - self.first_page) / 16).max(4 * HUGE_PAGE);
            let end = extent.end.max(self.prepared + step).next_multiple_of(HUGE_PAGE);
            pages::prepare(self.prepared..end.min(self.end));
            self.prepared = end;
        }
        let pages = self.pages(extent);
        self.dirty.resize(self.dirty.len().max(pages.end), false);
        self.dirty[pages].fill(true);
    }

    fn expect(&mut self, extent: Extent) {
        for page in (extent.start.next_multiple_of(HUGE_PAGE)..extent.end / HUGE_PAGE * HUGE_PAGE)
            .step_by(HUGE_PAGE)
        {
            let whole = page..page + HUGE_PAGE;
            if self.dirty.get(self.pages(&whole).start) != Some(&true) {
                self.set_dirty(&whole);
                self.expected.push(page);
            }
        }
    }

    fn dirty_parts(&self, extent: &Extent) -> Vec<Extent> {
        let mut parts = Vec::new();
        for page in self.pages(extent).filter(|&page| self.dirty.get(page) == Some(&true)) {
            let start = self.first_page + page * HUGE_PAGE;
            append(&mut parts, start.max(extent.start)..(start + HUGE_PAGE).min(extent.end));
        }
        parts
    }

    /// Gives free memory back to the system, except for the first `keep` bytes that allocation will reach.
    pub fn release_beyond(&mut self, mut keep: usize) {
        let highest = self.first_page + self.dirty.len() * HUGE_PAGE;
        let mut surplus = Vec::new();
        for run in self.runs() {
            let kept = keep.min(run.len());
            keep -= kept;
            let whole = (run.start + kept).next_multiple_of(HUGE_PAGE)
                ..run.end.min(highest) / HUGE_PAGE * HUGE_PAGE;
            if !whole.is_empty() {
                surplus.extend(self.dirty_parts(&whole));
            }
        }
        for part in surplus {
            let pages = self.pages(&part);
            // SAFETY: the pages lie within a free run.
            if unsafe { os::release(part) } {
                self.dirty[pages].fill(false);
            }
        }
    }
}

/// Adds an extent that lies above the others, merging it with the last if they touch.
pub fn append(extents: &mut Vec<Extent>, extent: Extent) {
    match extents.last_mut() {
        Some(last) if last.end == extent.start => last.end = extent.end,
        _ => extents.push(extent),
    }
}

/// The free memory that one worker promotes into, by bumping a pointer.
#[derive(Default)]
pub struct Buffer {
    pub current: Extent,
    /// For objects that are too large to be worth abandoning `current` for.
    overflow: Extent,
    holes: Vec<Extent>,
}

impl Buffer {
    const SMALL: usize = 256;

    #[inline]
    pub fn allocate(&mut self, space: &Space, bytes: usize) -> usize {
        let extent = if self.current.len() >= bytes {
            &mut self.current
        } else if bytes <= Self::SMALL {
            self.refill(space, bytes);
            &mut self.current
        } else if bytes >= RUN {
            return space.take_ration(&mut lock(&space.free), bytes).start;
        } else {
            if self.overflow.len() < bytes {
                self.overflow = space.take_ration(&mut lock(&space.free), bytes);
            }
            &mut self.overflow
        };
        extent.start += bytes;
        extent.start - bytes
    }

    /// Moves on to an extent of at least `bytes`, which is small.
    #[inline(never)]
    pub fn refill(&mut self, space: &Space, bytes: usize) {
        while self.current.len() < bytes {
            self.current = self.holes.pop().unwrap_or_else(|| self.take_more(space, bytes));
        }
    }

    fn take_more(&mut self, space: &Space, bytes: usize) -> Extent {
        let mut free = lock(&space.free);
        let first = free.holes.len().saturating_sub(32);
        self.holes.extend(free.holes.drain(first..));
        space.budget.fetch_sub(self.holes.iter().map(|hole| hole.len() as isize).sum(), Relaxed);
        self.holes.pop().unwrap_or_else(|| space.take_ration(&mut free, bytes))
    }
}
