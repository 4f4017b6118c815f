//! Linear-time arithmetic on magnitudes, low word first. These read the operands where they lie in
//! the heap, where dashu would need its own copies. Results may have leading zeros.

use std::cmp::Ordering;
use std::hint::select_unpredictable;

pub fn trimmed(words: &[u64]) -> &[u64] {
    &words[..words.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1)]
}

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
    if at < long.len() {
        out[at..long.len()].copy_from_slice(&long[at..]);
    }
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
    // Past this length the reciprocal repays the division that finds it.
    const SHORT: usize = 4;
    if dividend.len() <= SHORT {
        return dividend.iter().enumerate().rev().fold(0, |remainder, (index, &word)| {
            let digit = (join(remainder, word) / u128::from(divisor)) as u64;
            quotient(index, digit);
            word.wrapping_sub(digit.wrapping_mul(divisor))
        });
    }
    let shift = divisor.leading_zeros();
    let divisor = Reciprocal::of(divisor << shift);
    let mut remainder = shifted(0, dividend[dividend.len() - 1], shift);
    for index in (0..dividend.len()).rev() {
        let below = if index == 0 { 0 } else { dividend[index - 1] };
        let digit;
        (digit, remainder) = divisor.divide(remainder, shifted(dividend[index], below, shift));
        quotient(index, digit);
    }
    remainder >> shift
}

/// Division by a word with its top bit set, after Möller and Granlund, "Improved division by
/// invariant integers".
struct Reciprocal {
    divisor: u64,
    inverse: u64,
}

impl Reciprocal {
    fn of(divisor: u64) -> Self {
        Self { divisor, inverse: (join(!divisor, u64::MAX) / u128::from(divisor)) as u64 }
    }

    /// `high` is less than the divisor.
    fn divide(&self, high: u64, low: u64) -> (u64, u64) {
        let estimate = u128::from(self.inverse) * u128::from(high) + join(high, low);
        let digit = ((estimate >> 64) as u64).wrapping_add(1);
        let remainder = low.wrapping_sub(digit.wrapping_mul(self.divisor));
        let (digit, remainder) = select_unpredictable(
            remainder > estimate as u64,
            (digit.wrapping_sub(1), remainder.wrapping_add(self.divisor)),
            (digit, remainder),
        );
        if remainder < self.divisor {
            (digit, remainder)
        } else {
            one_more(digit, remainder, self.divisor)
        }
    }
}

#[cold]
#[inline(never)]
fn one_more(digit: u64, remainder: u64, divisor: u64) -> (u64, u64) {
    (digit + 1, remainder - divisor)
}

fn join(high: u64, low: u64) -> u128 {
    u128::from(high) << 64 | u128::from(low)
}

/// `high`, shifted left by less than a word and filled from `low`.
fn shifted(high: u64, low: u64, shift: u32) -> u64 {
    high << shift | low >> 1 >> (63 - shift)
}

/// `out` is one word longer than `words`, which is not empty, and `shift` is less than a word.
pub fn shift_left(out: &mut [u64], words: &[u64], shift: u32) {
    out[0] = words[0] << shift;
    for ((out, &high), &low) in out[1..].iter_mut().zip(&words[1..]).zip(words) {
        *out = shifted(high, low, shift);
    }
    out[words.len()] = shifted(0, words[words.len() - 1], shift);
}

/// `out` is no shorter than `words`, which is not empty, and `shift` is less than a word.
pub fn shift_right(out: &mut [u64], words: &[u64], shift: u32) {
    for ((out, &low), &high) in out.iter_mut().zip(words).zip(&words[1..]) {
        *out = low >> shift | high << 1 << (63 - shift);
    }
    out[words.len() - 1] = words[words.len() - 1] >> shift;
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
