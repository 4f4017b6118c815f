//! Sums and products in AVX-512, whose IFMA instructions multiply eight pairs of 52-bit numbers at once.

mod columns;
mod transform;

use std::arch::x86_64::*;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

type Vector = __m512i;
const LANES: usize = 8;
const DIGIT_MASK: u64 = (1 << 52) - 1;

/// With a shorter operand of this many words, a transform beats summing columns.
const TRANSFORM_FROM: usize = 320;

#[inline]
pub fn is_available() -> bool {
    const UNKNOWN: u8 = 2;
    static ANSWER: AtomicU8 = AtomicU8::new(UNKNOWN);
    #[cold]
    fn detect() -> bool {
        let found = is_x86_feature_detected!("avx512ifma")
            && is_x86_feature_detected!("avx512vbmi")
            && is_x86_feature_detected!("avx512bw");
        ANSWER.store(found.into(), Relaxed);
        found
    }
    match ANSWER.load(Relaxed) {
        UNKNOWN => detect(),
        answer => answer != 0,
    }
}

/// Whether [`multiply`] takes operands of these lengths, and gains on them.
pub fn suits(long: usize, short: usize) -> bool {
    (5..=transform::LONGEST).contains(&short) && long * short >= 120
}

#[target_feature(enable = "avx512ifma,avx512vbmi,avx512bw")]
pub fn multiply(out: &mut [u64], long: &[u64], short: &[u64]) {
    // A very long operand goes in pieces that stay in the cache, or that just fill a transform.
    let by_columns = short.len() < TRANSFORM_FROM;
    let piece = if by_columns { 2048 } else { (3 * short.len()).next_power_of_two() - short.len() };
    let mut overlap = Vec::new();
    for (index, part) in long.chunks(piece).enumerate() {
        let out = &mut out[index * piece..][..part.len() + short.len()];
        if index > 0 {
            out[..short.len()].clone_into(&mut overlap);
        }
        if by_columns {
            columns::multiply(out, part, short);
        } else {
            transform::multiply(out, part, short);
        }
        super::adjust::<false>(out, &overlap);
    }
}

#[inline]
#[target_feature(enable = "avx512f")]
fn splat(value: u64) -> Vector {
    _mm512_set1_epi64(value as i64)
}

/// The lanes that `count` words fill.
#[inline]
fn lanes_for(count: usize) -> u8 {
    ((1_u32 << count.min(LANES)) - 1) as u8
}

/// The lanes that receive a carry, given those that make one and those that would pass one on.
/// `carry` enters the first lane, and is replaced by what leaves the last of `count`.
#[inline]
fn carried_into(makes: u8, passes: u8, carry: &mut u32, count: usize) -> u8 {
    let sum = 2 * u32::from(makes) + u32::from(passes) + *carry;
    *carry = sum >> count & 1;
    sum as u8 ^ passes
}

/// # Safety
/// As for [`super::combine`], and the processor has AVX-512.
#[target_feature(enable = "avx512f")]
pub unsafe fn combine<const SUBTRACT: bool>(
    out: *mut u64,
    left: *const u64,
    right: &[u64],
) -> bool {
    let (ones, mut carry) = (splat(u64::MAX), 0);
    let mut step = |at: usize, count: usize| {
        let lanes = lanes_for(count);
        // SAFETY: the lanes lie within all three, as the caller promises.
        let [a, b] = [left, right.as_ptr()]
            .map(|words| unsafe { _mm512_maskz_loadu_epi64(lanes, words.add(at).cast()) });
        let result = if SUBTRACT {
            let difference = _mm512_sub_epi64(a, b);
            let (makes, passes) = (_mm512_cmplt_epu64_mask(a, b), _mm512_cmpeq_epu64_mask(a, b));
            let borrows = carried_into(makes, passes & lanes, &mut carry, count);
            _mm512_mask_add_epi64(difference, borrows, difference, ones)
        } else {
            let sum = _mm512_add_epi64(a, b);
            let (makes, passes) =
                (_mm512_cmplt_epu64_mask(sum, a), _mm512_cmpeq_epu64_mask(sum, ones));
            _mm512_mask_sub_epi64(sum, carried_into(makes, passes, &mut carry, count), sum, ones)
        };
        // SAFETY: as above.
        unsafe { _mm512_mask_storeu_epi64(out.add(at).cast(), lanes, result) };
    };
    let whole = right.len() / LANES;
    (0..whole).for_each(|index| step(index * LANES, LANES));
    if whole * LANES < right.len() {
        step(whole * LANES, right.len() % LANES);
    }
    carry != 0
}
