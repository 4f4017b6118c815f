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
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512dq");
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
    let passes = passes & lanes_for(count);
    let sum = 2 * u32::from(makes) + u32::from(passes) + *carry;
    *carry = sum >> count;
    sum as u8 ^ passes
}

/// Adds the first `count` lanes as one number each. `carry` is as for [`carried_into`].
#[inline]
#[target_feature(enable = "avx512f")]
fn add_lanes(a: Vector, b: Vector, carry: &mut u32, count: usize) -> Vector {
    let (sum, ones) = (_mm512_add_epi64(a, b), splat(u64::MAX));
    let (makes, passes) = (_mm512_cmplt_epu64_mask(sum, a), _mm512_cmpeq_epu64_mask(sum, ones));
    _mm512_mask_sub_epi64(sum, carried_into(makes, passes, carry, count), sum, ones)
}

/// Writes what `step` makes of each vector of `inputs`. It also gets the number of lanes in use,
/// and finds zeros in the others.
///
/// # Safety
/// Each pointer is to `length` words, and `out` is an input or overlaps none.
#[inline]
#[target_feature(enable = "avx512f")]
unsafe fn map_vectors<const N: usize>(
    out: *mut u64,
    inputs: [*const u64; N],
    length: usize,
    mut step: impl FnMut([Vector; N], usize) -> Vector,
) {
    let mut visit = |at: usize, count: usize| {
        let lanes = lanes_for(count);
        // SAFETY: the lanes lie within the input.
        let load =
            |words: *const u64| unsafe { _mm512_maskz_loadu_epi64(lanes, words.add(at).cast()) };
        let result = step(inputs.map(load), count);
        // SAFETY: the lanes lie within `out`.
        unsafe { _mm512_mask_storeu_epi64(out.add(at).cast(), lanes, result) };
    };
    let whole = length / LANES;
    (0..whole).for_each(|index| visit(index * LANES, LANES));
    if whole * LANES < length {
        visit(whole * LANES, length % LANES);
    }
}

/// # Safety
/// As for [`super::combine`], and the processor has AVX-512.
#[target_feature(enable = "avx512f")]
pub unsafe fn combine<const SUBTRACT: bool>(
    out: *mut u64,
    left: *const u64,
    right: &[u64],
) -> bool {
    // `a - b` is `!(!a + b)`.
    let (flip, mut carry) = (splat(if SUBTRACT { u64::MAX } else { 0 }), 0);
    let step = |[a, b]: [Vector; 2], count| {
        _mm512_xor_si512(add_lanes(_mm512_xor_si512(a, flip), b, &mut carry, count), flip)
    };
    // SAFETY: the caller's promise.
    unsafe { map_vectors(out, [left, right.as_ptr()], right.len(), step) };
    carry != 0
}

/// Whether [`multiply_by_digit`] takes this factor, and gains on so many words.
pub fn suits_digit(length: usize, factor: u64) -> bool {
    length >= 5 * LANES && factor <= DIGIT_MASK
}

/// `out` is one word longer than `words`, which is not empty.
#[target_feature(enable = "avx512ifma,avx512dq")]
pub fn multiply_by_digit(out: &mut [u64], words: &[u64], factor: u64) {
    let (top, out) = out[..=words.len()].split_last_mut().expect("the range is not empty");
    let (factors, mut high_before, mut carry) = (splat(factor), _mm512_setzero_si512(), 0);
    let step = |[words]: [Vector; 1], count| {
        let above_digit = _mm512_mullo_epi64(_mm512_srli_epi64::<52>(words), factors);
        let high = _mm512_srli_epi64::<12>(_mm512_madd52hi_epu64(above_digit, words, factors));
        let high_below = _mm512_maskz_alignr_epi64::<7>(lanes_for(count), high, high_before);
        high_before = high;
        add_lanes(_mm512_mullo_epi64(words, factors), high_below, &mut carry, count)
    };
    // SAFETY: the two slices have one length.
    unsafe { map_vectors(out.as_mut_ptr(), [words.as_ptr()], words.len(), step) };
    *top = words[words.len() - 1].carrying_mul(factor, 0).1 + u64::from(carry);
}
