//! Linear-time arithmetic on magnitudes, low word first. These read the operands where they lie in
//! the heap, where dashu would need its own copies. Results may have leading zeros.

use std::cmp::Ordering;

/// Neither may have leading zeros.
pub fn compare(a: &[u64], b: &[u64]) -> Ordering {
    a.len().cmp(&b.len()).then_with(|| a.iter().rev().cmp(b.iter().rev()))
}

/// `out` is one word longer than `long`, which is no shorter than `short`.
pub fn add(out: &mut [u64], long: &[u64], short: &[u64]) {
    out[long.len()] = ripple(out, long, short, u64::carrying_add).into();
}

/// `out` is as long as `large`, which is no less than `small`.
pub fn subtract(out: &mut [u64], large: &[u64], small: &[u64]) {
    ripple(out, large, small, u64::borrowing_sub);
}

#[inline(always)]
fn ripple(
    out: &mut [u64],
    long: &[u64],
    short: &[u64],
    step: impl Fn(u64, u64, bool) -> (u64, bool),
) -> bool {
    // Within a block the carry stays in the processor's flag.
    const BLOCK: usize = 8;
    let mut carry = false;
    let blocks = out.as_chunks_mut::<BLOCK>().0.iter_mut().zip(long.as_chunks::<BLOCK>().0);
    for ((out, a), b) in blocks.zip(short.as_chunks::<BLOCK>().0) {
        for i in 0..BLOCK {
            (out[i], carry) = step(a[i], b[i], carry);
        }
    }
    let mut at = short.len() / BLOCK * BLOCK;
    while at < short.len() || carry && at < long.len() {
        (out[at], carry) = step(long[at], short.get(at).copied().unwrap_or(0), carry);
        at += 1;
    }
    out[at..long.len()].copy_from_slice(&long[at..]);
    carry
}

/// The schoolbook product. `out` is as long as the two together, and `short` is not empty.
pub fn multiply(out: &mut [u64], long: &[u64], short: &[u64]) {
    let mut carry = 0;
    for (out, &word) in out.iter_mut().zip(long) {
        (*out, carry) = word.carrying_mul(short[0], carry);
    }
    out[long.len()] = carry;
    for (shift, &factor) in short.iter().enumerate().skip(1) {
        let mut carry = 0;
        for (out, &word) in out[shift..].iter_mut().zip(long) {
            (*out, carry) = word.carrying_mul_add(factor, *out, carry);
        }
        out[shift + long.len()] = carry;
    }
}

/// Gives the remainder, and hands `quotient` each word of the quotient with its index.
pub fn divide_by_word(dividend: &[u64], divisor: u64, mut quotient: impl FnMut(usize, u64)) -> u64 {
    let mut remainder = 0;
    for (index, &word) in dividend.iter().enumerate().rev() {
        let digit = ((u128::from(remainder) << 64 | u128::from(word)) / u128::from(divisor)) as u64;
        remainder = word.wrapping_sub(digit.wrapping_mul(divisor));
        quotient(index, digit);
    }
    remainder
}

/// The caller has left room for the carry.
pub fn increment(words: &mut [u64]) {
    for word in words {
        *word = word.wrapping_add(1);
        if *word != 0 {
            break;
        }
    }
}
