//! Division: by reciprocals after Möller and Granlund, "Improved division by invariant integers",
//! and for long operands by halves, after Burnikel and Ziegler, "Fast recursive division".

use super::rows::{SUBTRACT, row};
use super::{
    adjust, compare, join, multiply, shift_left, shift_right, shifted, step_by_one, trimmed,
};
use std::hint::select_unpredictable;

/// Division by halves needs a divisor and a quotient of at least these lengths to gain.
const HALVES_FROM: (usize, usize) = (28, 10);

/// Gives the remainder, and hands `quotient` each word of the quotient with its index.
#[inline]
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
    by_reciprocal(dividend, divisor, quotient)
}

fn by_reciprocal(dividend: &[u64], divisor: u64, mut quotient: impl FnMut(usize, u64)) -> u64 {
    let shift = divisor.leading_zeros();
    let reciprocal = Reciprocal::of(divisor << shift);
    let mut step = |remainder: u64, index: usize| {
        let below = if index == 0 { 0 } else { dividend[index - 1] };
        let (digit, remainder) =
            reciprocal.divide(remainder, shifted(dividend[index], below, shift));
        quotient(index, digit);
        remainder
    };
    let first = shifted(0, dividend[dividend.len() - 1], shift);
    let half = dividend.len() / 2;
    if !folds(half, divisor) {
        return (0..dividend.len()).rev().fold(first, step) >> shift;
    }
    // Each step waits for the last, so two halves side by side take little longer than one.
    let upper = (2 * half..dividend.len()).fold(first, &mut step);
    let lower = shifted(remainder_by_word(&dividend[half..], divisor), dividend[half - 1], shift);
    let both = |(upper, lower), index| (step(upper, half + index), step(lower, index));
    (0..half).rev().fold((upper, lower), both).1 >> shift
}

/// Whether [`remainder_by_word`] is much faster than dividing.
fn folds(length: usize, divisor: u64) -> bool {
    length >= 16 && divisor < 1 << 62
}

/// Folds in two words at a time by their weights modulo the divisor, if three such products fit.
pub fn remainder_by_word(dividend: &[u64], divisor: u64) -> u64 {
    if !folds(dividend.len(), divisor) {
        return divide_by_word(dividend, divisor, |_, _| ());
    }
    let shift_up = |weight: u128| (weight << 64) % u128::from(divisor);
    let first = shift_up(1);
    let second = shift_up(first);
    let [first, second, third] = [first, second, shift_up(second)].map(|weight| weight as u64);
    let times = |a: u64, b: u64| u128::from(a) * u128::from(b);
    let (pairs, top) = dividend.as_chunks::<2>();
    let top = top.first().map_or(0, |&word| word.into());
    let sum = pairs.iter().rfold(top, |sum: u128, &[low, high]| {
        let fresh = u128::from(low) + times(high, first);
        fresh + times(sum as u64, second) + times((sum >> 64) as u64, third)
    });
    (sum % u128::from(divisor)) as u64
}

/// Divides by a word that has its top bit set.
pub(super) struct Reciprocal {
    divisor: u64,
    inverse: u64,
}

impl Reciprocal {
    pub const fn of(divisor: u64) -> Self {
        let dividend = (!divisor as u128) << 64 | u64::MAX as u128;
        Self { divisor, inverse: (dividend / divisor as u128) as u64 }
    }

    /// `high` is less than the divisor.
    #[inline]
    pub fn divide(&self, high: u64, low: u64) -> (u64, u64) {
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

/// Divides by two words, of which the higher has its top bit set.
#[derive(Clone, Copy)]
struct WideReciprocal {
    divisor: u128,
    inverse: u64,
}

impl WideReciprocal {
    fn of(high: u64, low: u64) -> Self {
        let (divisor, mut inverse) = (join(high, low), Reciprocal::of(high).inverse);
        let (mut product, wrapped) = high.wrapping_mul(inverse).overflowing_add(low);
        if wrapped {
            let twice = product >= high;
            inverse -= 1 + u64::from(twice);
            product = product.wrapping_sub(high).wrapping_sub(if twice { high } else { 0 });
        }
        let (lower, upper) = inverse.carrying_mul(low, 0);
        if let (product, true) = product.overflowing_add(upper) {
            inverse -= 1 + u64::from(join(product, lower) >= divisor);
        }
        Self { divisor, inverse }
    }

    /// `high` is less than the divisor.
    #[inline]
    fn divide(self, high: u128, low: u64) -> (u64, u128) {
        let Self { divisor, inverse } = self;
        let estimate = u128::from(inverse) * (high >> 64) + high;
        let digit = (estimate >> 64) as u64;
        let middle = (high as u64).wrapping_sub(digit.wrapping_mul((divisor >> 64) as u64));
        let taken = u128::from(digit) * u128::from(divisor as u64);
        let remainder = join(middle, low).wrapping_sub(divisor).wrapping_sub(taken);
        let (digit, remainder) = select_unpredictable(
            (remainder >> 64) as u64 >= estimate as u64,
            (digit, remainder.wrapping_add(divisor)),
            (digit.wrapping_add(1), remainder),
        );
        if remainder < divisor {
            (digit, remainder)
        } else {
            (one_more(digit, 0, 0).0, remainder - divisor)
        }
    }
}

/// How many words [`divide`] needs to work in.
pub fn division_room(a: &[u64], b: &[u64]) -> usize {
    a.len() + 2 * b.len() + 2
}

/// Divides `a` by `b`, which has at least two words, no more than `a`, and no leading zeros.
/// `quotient` has one word more than `a` has over `b`, and `remainder` is as long as `b`.
/// Says whether anything remained.
pub fn divide(
    quotient: &mut [u64],
    remainder: Option<&mut [u64]>,
    (a, b): (&[u64], &[u64]),
    room: &mut [u64],
) -> bool {
    let ignored = b.len().saturating_sub(quotient.len() + 2);
    if ignored < 4 {
        let (left, shift) = divide_shifted(quotient, a, b, room);
        remainder.into_iter().for_each(|remainder| shift_right(remainder, left, shift));
        return !trimmed(left).is_empty();
    }
    // The leading words give a short quotient, or one too many. The other words take less than the
    // quotient from what is left, so if that is longer, the quotient stands.
    let (left, _) = divide_shifted(quotient, &a[ignored..], &b[ignored..], room);
    if remainder.is_none() && trimmed(left).len() > quotient.len() + 1 {
        return true;
    }
    let product = &mut room[..a.len() + 1];
    let digits = trimmed(quotient).len().max(1);
    product[b.len() + digits..].fill(0);
    multiply(&mut product[..b.len() + digits], b, &quotient[..digits]);
    if compare(trimmed(product), trimmed(a)).is_gt() {
        step_by_one::<true>(quotient);
        adjust::<true>(product, b);
    }
    let (a, product) = (&a[..b.len()], &product[..b.len()]);
    remainder.into_iter().for_each(|remainder| super::subtract(remainder, a, product));
    a != product
}

/// Gives the remainder shifted left, and by how much.
fn divide_shifted<'a>(
    quotient: &mut [u64],
    a: &[u64],
    b: &[u64],
    room: &'a mut [u64],
) -> (&'a [u64], u32) {
    let shift = b[b.len() - 1].leading_zeros();
    let (left, room) = room.split_at_mut(a.len() + 1);
    let (divisor, room) = room.split_at_mut(b.len() + 1);
    shift_left(left, a, shift);
    shift_left(divisor, b, shift);
    let top = WideReciprocal::of(divisor[b.len() - 1], divisor[b.len() - 2]);
    by_halves(quotient, left, &divisor[..b.len()], top, room);
    (&left[..b.len()], shift)
}

/// Leaves the remainder in the low words of `left`, which is as long as the quotient and the divisor
/// together. Gives the bit above the quotient. `top` is for the divisor's two leading words.
fn by_halves(
    quotient: &mut [u64],
    left: &mut [u64],
    divisor: &[u64],
    top: WideReciprocal,
    room: &mut [u64],
) -> bool {
    let (digits, length) = (quotient.len(), divisor.len());
    if length < HALVES_FROM.0 || digits < HALVES_FROM.1 {
        return by_rows(quotient, left, divisor, top);
    }
    if digits >= length {
        let (low, high) = quotient.split_at_mut(digits / 2);
        let overflow = by_halves(high, &mut left[low.len()..], divisor, top, room);
        by_halves(low, &mut left[..digits / 2 + length], divisor, top, room);
        return overflow;
    }
    // The leading words give a quotient that is a little too large at worst.
    let (ignored, leading) = divisor.split_at(length - digits);
    let mut overflow = by_halves(quotient, &mut left[ignored.len()..], leading, top, room);
    let (left, product) = (&mut left[..length], &mut room[..length]);
    multiply(product, quotient, ignored);
    let mut debt = u8::from(adjust::<true>(left, product));
    debt += u8::from(overflow && adjust::<true>(&mut left[digits..], ignored));
    while debt > 0 {
        overflow &= !step_by_one::<true>(quotient);
        debt -= u8::from(adjust::<false>(left, divisor));
    }
    overflow
}

/// As [`by_halves`], a word at a time.
fn by_rows(quotient: &mut [u64], left: &mut [u64], divisor: &[u64], top: WideReciprocal) -> bool {
    let (length, lower) = (divisor.len(), divisor.len() - 2);
    let leading = &mut left[quotient.len()..];
    let overflow = compare(leading, divisor).is_ge();
    if overflow {
        adjust::<true>(leading, divisor);
    }
    for (at, digit) in quotient.iter_mut().enumerate().rev() {
        let window = &mut left[at..=at + length];
        let high = join(window[length], window[length - 1]);
        if high == top.divisor {
            *digit = u64::MAX;
            row::<SUBTRACT>(window, divisor, *digit);
            continue;
        }
        let high_left;
        (*digit, high_left) = top.divide(high, window[lower]);
        let borrow = row::<SUBTRACT>(window, &divisor[..lower], *digit);
        let (high_left, too_large) = high_left.overflowing_sub(borrow.into());
        (window[lower], window[lower + 1]) = (high_left as u64, (high_left >> 64) as u64);
        if too_large {
            *digit -= 1;
            adjust::<false>(&mut window[..length], divisor);
        }
    }
    overflow
}
