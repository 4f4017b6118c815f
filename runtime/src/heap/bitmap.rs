//! One bit for each word of the old generation.
//!
//! A major collection sets the bit of every word of every live object, and the sweep clears them again. Between major
//! collections, the bits stand for slots that did not fit in a remembered-set buffer.

use std::sync::atomic::Ordering::Relaxed;

use weft_abi::WORD;

use super::object::{Region, Slot};
use crate::os;

const BITS: usize = usize::BITS as usize;
/// The bytes of heap that one word of the bitmap covers.
pub const CARD: usize = BITS * WORD;

#[derive(Clone, Copy)]
pub struct Bitmap {
    /// Where the bits for address 0 would be.
    origin: usize,
}

impl Bitmap {
    pub fn new(covered: Region) -> Bitmap {
        let bytes = covered.size / BITS + WORD;
        let start = os::reserve_aligned(bytes);
        if bytes > os::HUGE_PAGE {
            os::prefer_huge_pages(start + os::HUGE_PAGE..start + bytes);
        }
        Bitmap { origin: start.wrapping_sub(covered.base / BITS) }
    }

    /// The word that holds the bit for `address`, which lies in the old generation.
    #[inline(always)]
    pub fn card(self, address: usize) -> Slot {
        // SAFETY: the bitmap is mapped for good, and covers the old generation.
        unsafe { Slot::at(self.origin.wrapping_add(address / CARD * WORD)) }
    }

    #[inline(always)]
    pub fn bit(address: usize) -> usize {
        1 << (address / WORD % BITS)
    }

    #[inline(always)]
    pub fn is_set(self, address: usize) -> bool {
        self.card(address).get() & Self::bit(address) != 0
    }

    /// Sets the bits of an object, unless another thread has just done so. `RACING` says whether one can.
    #[inline(always)]
    pub fn mark<const RACING: bool>(self, address: usize, words: usize) -> bool {
        let shift = address / WORD % BITS;
        let card = self.card(address);
        let here = words.min(BITS - shift);
        if set::<RACING>(card, ones(here) << shift) & 1 << shift != 0 {
            return false;
        }
        if words > here {
            mark_from_start::<RACING>(card.offset(1), words - here);
        }
        true
    }
}

#[inline(always)]
fn ones(count: usize) -> usize {
    usize::MAX >> (BITS - count)
}

/// Sets bits and returns the word as it was.
#[inline(always)]
fn set<const RACING: bool>(card: Slot, bits: usize) -> usize {
    if RACING {
        card.atomic().fetch_or(bits, Relaxed)
    } else {
        let before = card.get();
        card.set(before | bits);
        before
    }
}

#[inline(always)]
fn mark_from_start<const RACING: bool>(card: Slot, words: usize) {
    let whole = (words - 1) / BITS;
    (0..whole).for_each(|index| card.offset(index).set(usize::MAX));
    set::<RACING>(card.offset(whole), ones(words - whole * BITS));
}
