//! Reads the free extents off the mark bitmap, and clears it. No object is touched.

use std::sync::{Arc, Mutex};

use weft_abi::WORD;

use super::bitmap::{Bitmap, CARD};
use super::space::{Extent, append};
use crate::os::{KIB, MIB, lock};
use crate::sched::{Gang, Stopped};

/// The unit in which live data is counted, and in which the heap is compacted.
pub const BLOCK: usize = 32 * KIB;
/// The share of the heap that one task sweeps.
const SEGMENT: usize = 32 * MIB;

#[derive(Default)]
pub struct Swept {
    /// In order of address. A gap counts only if it includes a whole card.
    pub free: Vec<Extent>,
    /// The live bytes in each block.
    pub live: Vec<u32>,
}

/// Sweeps the blocks that `range`, which starts with one, touches.
pub fn sweep(world: &Stopped, range: Extent) -> Swept {
    let runtime = world.leader.runtime;
    let bitmap = runtime.heap.bitmap;
    let end = range.end.next_multiple_of(BLOCK);
    if range.len() <= SEGMENT {
        return sweep_segment(bitmap, range.start..end);
    }
    let starts = range.step_by(SEGMENT);
    let parts: Arc<[Mutex<Swept>]> = starts.clone().map(|_| Mutex::default()).collect();
    for (index, start) in starts.enumerate() {
        let parts = parts.clone();
        Gang::add(runtime, None, move |_| {
            *lock(&parts[index]) = sweep_segment(bitmap, start..end.min(start + SEGMENT))
        });
    }
    Gang::finish(world);
    let mut whole = Swept::default();
    for part in parts.iter() {
        let part = std::mem::take(&mut *lock(part));
        part.free.into_iter().for_each(|extent| append(&mut whole.free, extent));
        whole.live.extend(part.live);
    }
    whole
}

fn sweep_segment(bitmap: Bitmap, range: Extent) -> Swept {
    const CARDS: usize = BLOCK / CARD;
    let mut swept = Swept::default();
    // Just past the last live word so far.
    let mut gap = range.start;
    for block in range.clone().step_by(BLOCK) {
        // SAFETY: the bitmap covers the block, and only this task uses these words until the sweep ends.
        let cards = unsafe { &mut *(bitmap.card(block).address() as *mut [usize; CARDS]) };
        let (any, all) =
            cards.iter().fold((0, usize::MAX), |(any, all), bits| (any | bits, all & bits));
        if any == 0 {
            swept.live.push(0);
            continue;
        }
        if all == usize::MAX && gap == block {
            swept.live.push(BLOCK as u32);
            gap += BLOCK;
        } else {
            swept.live.push(cards.iter().map(|bits| bits.count_ones()).sum::<u32>() * WORD as u32);
            for (index, bits) in cards.iter().enumerate().filter(|&(_, &bits)| bits != 0) {
                let card = block + index * CARD;
                if card - gap >= CARD {
                    swept.free.push(gap..card + bits.trailing_zeros() as usize * WORD);
                }
                gap = card + CARD - bits.leading_zeros() as usize * WORD;
            }
        }
        cards.fill(0);
    }
    if range.end - gap >= CARD {
        swept.free.push(gap..range.end);
    }
    swept
}
