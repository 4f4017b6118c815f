//! The schoolbook product in digits of 52 bits, summed column by column.

use super::{DIGIT_MASK, LANES, Vector, carried_into, splat};
use std::arch::x86_64::*;
use std::mem::{MaybeUninit, transmute};

/// What a vector of digits takes when it is packed.
const BYTES: usize = 52;
/// So many vectors of columns are summed together, which keeps the multipliers busy.
const GROUP: usize = 4;

/// For each byte of a vector of digits, the packed byte that it comes from.
const UNPACK: Vector = {
    let (mut from, mut byte) = ([0_u8; 64], 0);
    while byte < 64 {
        from[byte] = (byte / 8 * 13 / 2 + byte % 8) as u8;
        byte += 1;
    }
    // SAFETY: any 64 bytes are a vector.
    unsafe { transmute(from) }
};

/// For each packed byte, where the even or odd digit's share of it lies. The last byte is always zero.
const fn packing(parity: usize) -> Vector {
    let (mut from, mut byte) = ([63_u8; 64], 0);
    while byte < BYTES {
        if let Some(within @ 0..7) = (byte % 13).checked_sub(6 * parity) {
            from[byte] = (byte / 13 * 16 + 8 * parity + within) as u8;
        }
        byte += 1;
    }
    // SAFETY: any 64 bytes are a vector.
    unsafe { transmute(from) }
}

/// An odd digit starts in the middle of a byte.
#[inline]
#[target_feature(enable = "avx512f")]
fn odd_shifts() -> Vector {
    _mm512_set4_epi64(4, 0, 4, 0)
}

/// The bytes of a packed vector that lie among `left` more.
#[inline]
fn bytes_for(left: usize) -> u64 {
    (1 << left.min(BYTES)) - 1
}

/// Leaves rubbish above each digit, which IFMA ignores.
#[inline]
#[target_feature(enable = "avx512vbmi,avx512bw")]
fn unpack(digits: &mut [MaybeUninit<Vector>], words: &[u64]) {
    for (digits, at) in digits.iter_mut().zip((0..size_of_val(words)).step_by(BYTES)) {
        let bytes = bytes_for(size_of_val(words) - at);
        // SAFETY: these bytes lie within `words`.
        let packed = unsafe { _mm512_maskz_loadu_epi8(bytes, words.as_ptr().byte_add(at).cast()) };
        digits.write(_mm512_srlv_epi64(_mm512_permutexvar_epi8(UNPACK, packed), odd_shifts()));
    }
}

/// `short` has fewer than 2,048 digits, so that a column fits in a word.
#[target_feature(enable = "avx512ifma,avx512vbmi,avx512bw")]
pub fn multiply(out: &mut [u64], long: &[u64], short: &[u64]) {
    let zero = _mm512_setzero_si512();
    let [long_digits, short_digits] = [long, short].map(|words| (words.len() * 64).div_ceil(52));
    let [long_vectors, short_vectors] = [long_digits, short_digits].map(|n| n.div_ceil(LANES));
    let length = long_vectors + 2 * GROUP + short_vectors;
    let (mut near, mut far) = ([MaybeUninit::uninit(); 80], Vec::new());
    let room = near.get_mut(..length).unwrap_or_else(|| {
        far.reserve(length);
        &mut far.spare_capacity_mut()[..length]
    });
    let (padded, factors) = room.split_at_mut(long_vectors + 2 * GROUP);
    padded[..GROUP].fill(MaybeUninit::new(zero));
    padded[GROUP + long_vectors..][..GROUP].fill(MaybeUninit::new(zero));
    unpack(&mut padded[GROUP..], long);
    unpack(factors, short);
    let (padded, factors) = (padded.as_ptr().cast::<u64>(), factors.as_ptr().cast::<u64>());

    let (mask, size) = (splat(DIGIT_MASK), size_of_val(out));
    let (mut high_before, mut excess_before, mut carry) = (zero, zero, 0);
    for group in 0..size.div_ceil(GROUP * BYTES) {
        let column = group * GROUP * LANES;
        let (mut lows, mut highs) = ([zero; GROUP], [zero; GROUP]);
        let rows =
            (column + 1).saturating_sub(long_digits)..short_digits.min(column + GROUP * LANES);
        for row in rows {
            // SAFETY: `unpack` wrote this digit.
            let factor = splat(unsafe { factors.add(row).read() });
            for index in 0..GROUP {
                let at = (GROUP + index) * LANES + column - row;
                // SAFETY: `column - row` lies between minus a group and the last digit, so the
                // window is within the digits and their padding.
                let window = unsafe { _mm512_loadu_epi64(padded.add(at).cast()) };
                lows[index] = _mm512_madd52lo_epu64(lows[index], window, factor);
                highs[index] = _mm512_madd52hi_epu64(highs[index], window, factor);
            }
        }
        for index in 0..GROUP {
            let at = (group * GROUP + index) * BYTES;
            if at >= size {
                return;
            }
            let sums =
                _mm512_add_epi64(lows[index], _mm512_alignr_epi64::<7>(highs[index], high_before));
            let excess = _mm512_srli_epi64::<52>(sums);
            let excess_below = _mm512_alignr_epi64::<7>(excess, excess_before);
            (high_before, excess_before) = (highs[index], excess);
            let sums = _mm512_add_epi64(_mm512_and_si512(sums, mask), excess_below);
            let (makes, passes) =
                (_mm512_cmpgt_epu64_mask(sums, mask), _mm512_cmpeq_epu64_mask(sums, mask));
            let carries = carried_into(makes, passes, &mut carry, LANES);
            let digits =
                _mm512_and_si512(_mm512_mask_add_epi64(sums, carries, sums, splat(1)), mask);
            let aligned = _mm512_sllv_epi64(digits, odd_shifts());
            let packed = _mm512_or_si512(
                _mm512_permutexvar_epi8(const { packing(0) }, aligned),
                _mm512_permutexvar_epi8(const { packing(1) }, aligned),
            );
            // SAFETY: these bytes lie within `out`.
            unsafe {
                let to = out.as_mut_ptr().byte_add(at).cast();
                _mm512_mask_storeu_epi8(to, bytes_for(size - at), packed);
            }
        }
    }
}
