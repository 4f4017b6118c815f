//! Arithmetic on magnitudes, low word first. It reads the operands where they lie in the heap,
//! where dashu would need its own copies. Results may have leading zeros.
//!
//! The instructions are chosen at run time: ADX for a row of a product, and AVX-512 with IFMA for
//! sums and whole products. Without IFMA, long products are dashu's.

#[cfg(target_arch = "x86_64")]
mod avx512;
mod divide;
mod multiply;
mod radix;
mod rows;
#[cfg(test)]
mod tests;

pub use divide::{divide, divide_by_word, division_room, remainder_by_word};
pub use multiply::multiply;
pub use radix::with_digits;

use std::cmp::Ordering;

pub fn trimmed(words: &[u64]) -> &[u64] {
    &words[..words.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1)]
}

/// Neither may have leading zeros, unless they have one length.
#[inline]
pub fn compare(a: &[u64], b: &[u64]) -> Ordering {
    a.len().cmp(&b.len()).then_with(|| {
        // Equal leading words are passed a block at a time.
        let mut length = a.len();
        if a.last() == b.last() {
            let blocks = a.as_rchunks::<4>().1.iter().zip(b.as_rchunks::<4>().1);
            length -= 4 * blocks.rev().take_while(|(a, b)| a == b).count();
        }
        a[..length].iter().rev().cmp(b[..length].iter().rev())
    })
}

/// Runs a loop over `length` words, compiled for the widest vectors that it is long enough to use.
#[inline(always)]
pub fn vectorised<T>(length: usize, work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx2")]
        fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        if length >= 16 && is_x86_feature_detected!("avx2") {
            // SAFETY: the processor has AVX2.
            return unsafe { with_avx2(work) };
        }
    }
    let _ = length;
    work()
}

/// `out` is one word longer than `long`, which is no shorter than `short`.
#[inline]
pub fn add(out: &mut [u64], long: &[u64], short: &[u64]) {
    out[long.len()] = ripple::<false>(out, long, short).into();
}

/// `out` is as long as `large`, which is no less than `small`.
#[inline]
pub fn subtract(out: &mut [u64], large: &[u64], small: &[u64]) {
    ripple::<true>(out, large, small);
}

#[inline(always)]
fn ripple<const SUBTRACT: bool>(out: &mut [u64], long: &[u64], short: &[u64]) -> bool {
    let (common, rest) = out[..long.len()].split_at_mut(short.len());
    let (long, long_rest) = long.split_at(short.len());
    // SAFETY: the three have one length, and `common` overlaps neither of the others.
    let carry = unsafe { combine::<SUBTRACT>(common.as_mut_ptr(), long.as_ptr(), short) };
    if rest.is_empty() {
        return carry;
    }
    rest.copy_from_slice(long_rest);
    carry && step_by_one::<SUBTRACT>(rest)
}

/// Adds or subtracts in place, and gives the carry or borrow. `by` is no longer than `words`.
fn adjust<const SUBTRACT: bool>(words: &mut [u64], by: &[u64]) -> bool {
    let (common, rest) = words.split_at_mut(by.len());
    let common = common.as_mut_ptr();
    // SAFETY: `common` is as long as `by`, and does not overlap it.
    unsafe { combine::<SUBTRACT>(common, common, by) && step_by_one::<SUBTRACT>(rest) }
}

/// The sum or difference of `left` and `right`, with its carry or borrow.
///
/// # Safety
/// `out` and `left` point to as many words as `right` has. `out` is `left`, or overlaps neither.
#[inline(always)]
unsafe fn combine<const SUBTRACT: bool>(out: *mut u64, left: *const u64, right: &[u64]) -> bool {
    // Within a block the carry stays in the processor's flag.
    const BLOCK: usize = 8;
    #[cfg(target_arch = "x86_64")]
    if right.len() >= BLOCK && avx512::is_available() {
        // SAFETY: the processor has the instructions, and the rest is the caller's promise.
        return unsafe { avx512::combine::<SUBTRACT>(out, left, right) };
    }
    let (mut at, mut carry) = (0, false);
    let mut step = |&word: &u64| {
        // SAFETY: there is one step for each word of `right`.
        let (out, left) = unsafe { (out.add(at), left.add(at).read()) };
        let result;
        (result, carry) =
            if SUBTRACT { left.borrowing_sub(word, carry) } else { left.carrying_add(word, carry) };
        // SAFETY: as above.
        unsafe { out.write(result) };
        at += 1;
    };
    let (blocks, rest) = right.as_chunks::<BLOCK>();
    blocks.iter().for_each(|block| block.iter().for_each(&mut step));
    rest.iter().for_each(step);
    carry
}

/// Says whether the carry or borrow went past the last word.
fn step_by_one<const SUBTRACT: bool>(words: &mut [u64]) -> bool {
    words.iter_mut().all(|word| {
        let wrapped;
        (*word, wrapped) = if SUBTRACT { word.overflowing_sub(1) } else { word.overflowing_add(1) };
        wrapped
    })
}

/// The caller has left room for the carry.
pub fn increment(words: &mut [u64]) {
    step_by_one::<false>(words);
}

fn join(high: u64, low: u64) -> u128 {
    u128::from(high) << 64 | u128::from(low)
}

/// `high`, shifted left by less than a word and filled from `low`.
#[inline(always)]
fn shifted(high: u64, low: u64, shift: u32) -> u64 {
    high << shift | low >> 1 >> (63 - shift)
}

/// `out` is one word longer than `words`, which is not empty, and `shift` is less than a word.
#[inline]
pub fn shift_left(out: &mut [u64], words: &[u64], shift: u32) {
    out[0] = words[0] << shift;
    out[words.len()] = shifted(0, words[words.len() - 1], shift);
    vectorised(words.len(), move || {
        for ((out, &high), &low) in out[1..].iter_mut().zip(&words[1..]).zip(words) {
            *out = shifted(high, low, shift);
        }
    });
}

/// `out` is no shorter than `words`, which is not empty, and `shift` is less than a word.
#[inline]
pub fn shift_right(out: &mut [u64], words: &[u64], shift: u32) {
    out[words.len() - 1] = words[words.len() - 1] >> shift;
    vectorised(words.len(), move || {
        for ((out, &low), &high) in out.iter_mut().zip(words).zip(&words[1..]) {
            *out = low >> shift | high << 1 << (63 - shift);
        }
    });
}
