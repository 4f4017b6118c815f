//! The slow paths of `IntInf`. Every function takes small integers too. See [`Header::BIG_INT`].

use super::{limbs, new_string};
use crate::heap::{allocate_sequence, has_room};
use crate::worker::Worker;
use dashu_int::UBig;
use dashu_int::ops::Gcd;
use std::cmp::Ordering;
use std::ops::{BitAnd, BitOr, BitXor};
use std::slice;
use std::sync::atomic::Ordering::Relaxed;
use weft_abi::{Header, SEQUENCE_DATA, SEQUENCE_LENGTH, WORD};

thread_local!(static DEFERRED: std::cell::Cell<(bool, Vec<u64>)> = const { std::cell::Cell::new((false, Vec::new())) });

/// See [`weft_abi::entry::DEFERRED_INT`].
#[unsafe(no_mangle)]
extern "C" fn weft_deferred_int(_: *mut weft_abi::Worker) -> Int {
    let (negative, words) = DEFERRED.take();
    Int::new(negative, words)
}

/// An `IntInf` as compiled code holds it. One that points to an object is valid until the next
/// allocation; this module makes no other kind.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
struct Int(usize);

/// A view of an [`Int`] as a sign and a magnitude.
struct Parts {
    negative: bool,
    small: u64,
    big: Option<*const [u64]>,
}

impl Int {
    const ZERO: Int = Int(1);
    const ONE: Int = Int(3);

    fn parts(self) -> Parts {
        if self.0 & 1 == 1 {
            let value = self.0 as i64 >> 1;
            return Parts { negative: value < 0, small: value.unsigned_abs(), big: None };
        }
        // SAFETY: an even `Int` is the address of a `BIG_INT`, which has a length and a sign word.
        unsafe {
            let length = *((self.0 + SEQUENCE_LENGTH) as *const usize);
            let sign = (self.0 + SEQUENCE_DATA) as *const u64;
            let words = std::ptr::slice_from_raw_parts(sign.add(1), length - 1);
            Parts { negative: *sign != 0, small: 0, big: Some(words) }
        }
    }

    /// `words` have no leading zeros.
    fn small(negative: bool, words: &[u64]) -> Option<Self> {
        match *words {
            [] => Some(Self::ZERO),
            [word] if word < (1 << 62) + u64::from(negative) => {
                let value = if negative { word.wrapping_neg() } else { word };
                Some(Self((value << 1 | 1) as usize))
            }
            _ => None,
        }
    }

    /// May collect. `words` may have leading zeros.
    /// See [`weft_abi::entry::DEFERRED_INT`] for what happens if the caller has given no roots.
    #[inline(never)]
    fn new(negative: bool, mut words: Vec<u64>) -> Self {
        words.truncate(limbs::trimmed(&words).len());
        Self::small(negative, &words).unwrap_or_else(|| {
            let worker = Worker::current();
            if worker.root_count().get() == 0
                && !has_room(worker, SEQUENCE_DATA + (1 + words.len()) * WORD)
            {
                DEFERRED.set((negative, words));
                return Self(0);
            }
            let object = allocate_sequence(Header::BIG_INT, 1 + words.len());
            // SAFETY: the fresh object has room for the sign and the words.
            unsafe {
                let sign = object.add(SEQUENCE_DATA / WORD);
                sign.write(negative.into());
                sign.add(1).copy_from_nonoverlapping(words.as_ptr(), words.len());
            }
            Self(object as usize)
        })
    }

    fn from_word(negative: bool, word: u64) -> Self {
        Self::build(negative, 1, |out| out[0] = word)
    }

    #[inline(always)]
    fn build(negative: bool, length: usize, fill: impl FnOnce(&mut [u64])) -> Self {
        Self::build_with_room(negative, length, 0, |out, _| fill(out))
    }

    /// The integer whose `length` words `fill` writes, given `spare` more to work in. The operands
    /// are last read inside `fill`. If the nursery has room, nothing moves, so the result is made
    /// where it will stay.
    #[inline(always)]
    fn build_with_room(
        negative: bool,
        length: usize,
        spare: usize,
        fill: impl FnOnce(&mut [u64], &mut [u64]),
    ) -> Self {
        const PREFIX: usize = SEQUENCE_DATA / WORD + 1;
        let worker = Worker::current();
        let (address, all) = (worker.alloc().get(), PREFIX + length + spare);
        if address + all * WORD > worker.limit().load(Relaxed) {
            let mut words = vec![0; length + spare];
            let (out, spare) = words.split_at_mut(length);
            fill(out, spare);
            words.truncate(length);
            return Self::new(negative, words);
        }
        // SAFETY: the nursery from the allocation pointer to the limit is mapped, and is this
        // thread's alone until it next allocates.
        let room = unsafe { slice::from_raw_parts_mut(address as *mut u64, all) };
        let (prefix, room) = room.split_at_mut(PREFIX);
        let (words, spare) = room.split_at_mut(length);
        fill(words, spare);
        let words = limbs::trimmed(words);
        Self::small(negative, words).unwrap_or_else(|| {
            prefix.copy_from_slice(&[Header::BIG_INT.0, 1 + words.len() as u64, negative.into()]);
            worker.alloc().set(address + (PREFIX + words.len()) * WORD);
            Self(address)
        })
    }
}

impl Parts {
    /// With no leading zeros.
    fn words(&self) -> &[u64] {
        match self.big {
            // SAFETY: no function here reads an operand after it has allocated.
            Some(words) => unsafe { &*words },
            None => &slice::from_ref(&self.small)[..usize::from(self.small != 0)],
        }
    }

    fn magnitude(&self) -> UBig {
        UBig::from_words(self.words())
    }
}

/// The one with more words comes first.
fn by_length<'a>(a: &'a Parts, b: &'a Parts) -> (&'a Parts, &'a Parts) {
    if a.words().len() < b.words().len() { (b, a) } else { (a, b) }
}

#[inline]
fn sum(a: Parts, b: Parts) -> Int {
    if a.negative == b.negative {
        let (long, short) = by_length(&a, &b);
        let (long, short) = (long.words(), short.words());
        return Int::build(a.negative, long.len() + 1, |out| limbs::add(out, long, short));
    }
    let (large, small) =
        if limbs::compare(a.words(), b.words()).is_lt() { (&b, &a) } else { (&a, &b) };
    Int::build(large.negative, large.words().len(), |out| {
        limbs::subtract(out, large.words(), small.words())
    })
}

#[unsafe(no_mangle)]
extern "C" fn weft_int_add(a: Int, b: Int) -> Int {
    match (a, b) {
        (Int::ZERO, other) | (other, Int::ZERO) => other,
        _ => sum(a.parts(), b.parts()),
    }
}

#[unsafe(no_mangle)]
extern "C" fn weft_int_sub(a: Int, b: Int) -> Int {
    let b = b.parts();
    sum(a.parts(), Parts { negative: !b.negative, ..b })
}

#[unsafe(no_mangle)]
extern "C" fn weft_int_mul(a: Int, b: Int) -> Int {
    let (a, b) = match (a, b) {
        (Int::ZERO, _) | (_, Int::ZERO) => return Int::ZERO,
        (Int::ONE, other) | (other, Int::ONE) => return other,
        _ => (a.parts(), b.parts()),
    };
    let (negative, a, b) = (a.negative != b.negative, a.words(), b.words());
    Int::build(negative, a.len() + b.len(), |out| limbs::multiply(out, a, b))
}

/// Rounds towards zero or, if `floor` is set, down. `b` is not zero.
fn quotient(a: Parts, b: Parts, floor: bool) -> Int {
    let (negative, a, b) = (a.negative != b.negative, a.words(), b.words());
    let away_from_zero = floor && negative;
    let Some(length) = (a.len() + 1).checked_sub(b.len()).filter(|&length| length > 0) else {
        return Int::from_word(negative, (away_from_zero && !a.is_empty()).into());
    };
    Int::build_with_room(negative, length + 1, limbs::division_room(a, b), |out, room| {
        out[length] = 0;
        let is_inexact = match *b {
            [divisor] => limbs::divide_by_word(a, divisor, |index, word| out[index] = word) != 0,
            _ => limbs::divide(&mut out[..length], None, (a, b), room),
        };
        if away_from_zero && is_inexact {
            limbs::increment(out);
        }
    })
}

/// What [`quotient`] leaves over.
fn remainder(a: Parts, b: Parts, floor: bool) -> Int {
    let from_divisor = floor && a.negative != b.negative;
    let (negative, a, b) = (if floor { b.negative } else { a.negative }, a.words(), b.words());
    if let [divisor] = *b {
        let left = limbs::remainder_by_word(a, divisor);
        return Int::from_word(
            negative,
            if from_divisor && left != 0 { divisor - left } else { left },
        );
    }
    let digits = (a.len() + 1).saturating_sub(b.len());
    Int::build_with_room(negative, b.len(), digits + limbs::division_room(a, b), |out, room| {
        let (quotient, room) = room.split_at_mut(digits);
        let is_inexact = if digits == 0 {
            out[..a.len()].copy_from_slice(a);
            out[a.len()..].fill(0);
            !a.is_empty()
        } else {
            limbs::divide(quotient, Some(out), (a, b), room)
        };
        if from_divisor && is_inexact {
            room[..b.len()].copy_from_slice(out);
            limbs::subtract(out, b, &room[..b.len()]);
        }
    })
}

#[unsafe(no_mangle)]
extern "C" fn weft_int_quot(a: Int, b: Int) -> Int {
    quotient(a.parts(), b.parts(), false)
}

#[unsafe(no_mangle)]
extern "C" fn weft_int_div(a: Int, b: Int) -> Int {
    quotient(a.parts(), b.parts(), true)
}

#[unsafe(no_mangle)]
extern "C" fn weft_int_rem(a: Int, b: Int) -> Int {
    remainder(a.parts(), b.parts(), false)
}

#[unsafe(no_mangle)]
extern "C" fn weft_int_mod(a: Int, b: Int) -> Int {
    remainder(a.parts(), b.parts(), true)
}

/// -1, 0 or 1.
#[unsafe(no_mangle)]
extern "C" fn weft_int_compare(a: Int, b: Int) -> i64 {
    let (a, b) = (a.parts(), b.parts());
    let order = match (a.negative, b.negative) {
        (false, false) => limbs::compare(a.words(), b.words()),
        (true, true) => limbs::compare(b.words(), a.words()),
        (true, false) => Ordering::Less,
        (false, true) => Ordering::Greater,
    };
    order as i64
}

/// The integer whose two's complement is `bits` with ones above them if it is `negative`.
#[unsafe(no_mangle)]
extern "C" fn weft_int_from_word(bits: u64, negative: i32) -> Int {
    Int::from_word(negative != 0, if negative != 0 { bits.wrapping_neg() } else { bits })
}

/// The low 64 bits of the two's complement.
#[unsafe(no_mangle)]
extern "C" fn weft_int_low_word(n: Int) -> u64 {
    let n = n.parts();
    let low = n.words().first().copied().unwrap_or(0);
    if n.negative { low.wrapping_neg() } else { low }
}

/// Whether `n` fits in an `i64`.
#[unsafe(no_mangle)]
extern "C" fn weft_int_fits_word(n: Int) -> i32 {
    let n = n.parts();
    match *n.words() {
        [] => 1,
        [word] => (word < (1 << 63) + u64::from(n.negative)).into(),
        _ => 0,
    }
}

/// Of the magnitude.
#[unsafe(no_mangle)]
extern "C" fn weft_int_bit_length(n: Int) -> usize {
    let n = n.parts();
    n.words().last().map_or(0, |top| n.words().len() * 64 - top.leading_zeros() as usize)
}

/// Applies an operation on bits to two's complements. That of `-n` is the complement of `n - 1`, so
/// complementing the magnitude is right for all but its words up to the first that is not zero.
#[inline(always)]
fn bitwise(a: Int, b: Int, apply: impl Fn(u64, u64) -> u64 + Copy) -> Int {
    let (a, b) = (a.parts(), b.parts());
    let (a, b) = by_length(&a, &b);
    let (long, short) = (a.words(), b.words());
    let [long_sign, short_sign] = [a, b].map(|n| u64::from(n.negative).wrapping_neg());
    let sign = apply(long_sign, short_sign);
    let length = if apply(!long_sign, short_sign) == sign { short.len() } else { long.len() };
    Int::build(sign != 0, length + 1, |out| {
        let (low, high) = out[..length].split_at_mut(short.len());
        let word = move |a: u64, b: u64| apply(a ^ long_sign, b ^ short_sign) ^ sign;
        limbs::vectorised(length, move || {
            low.iter_mut().zip(long).zip(short).for_each(|((out, &a), &b)| *out = word(a, b));
            high.iter_mut().zip(&long[short.len()..]).for_each(|(out, &a)| *out = word(a, 0));
        });
        let mut borrows = [a.negative, b.negative];
        for index in 0..length {
            if borrows == [false; 2] {
                break;
            }
            let (a, b) = (long[index], short.get(index).copied().unwrap_or(0));
            out[index] = word(a.wrapping_sub(borrows[0].into()), b.wrapping_sub(borrows[1].into()));
            borrows = [borrows[0] && a == 0, borrows[1] && b == 0];
        }
        out[length] = 0;
        if sign != 0 {
            limbs::increment(out);
        }
    })
}

#[unsafe(no_mangle)]
extern "C" fn weft_int_and(a: Int, b: Int) -> Int {
    bitwise(a, b, BitAnd::bitand)
}

#[unsafe(no_mangle)]
extern "C" fn weft_int_or(a: Int, b: Int) -> Int {
    bitwise(a, b, BitOr::bitor)
}

#[unsafe(no_mangle)]
extern "C" fn weft_int_xor(a: Int, b: Int) -> Int {
    bitwise(a, b, BitXor::bitxor)
}

/// `n` is not zero.
#[unsafe(no_mangle)]
extern "C" fn weft_int_shift_left(n: Int, amount: usize) -> Int {
    let n = n.parts();
    Int::build(n.negative, amount / 64 + n.words().len() + 1, |out| {
        let (zeros, out) = out.split_at_mut(amount / 64);
        zeros.fill(0);
        limbs::shift_left(out, n.words(), (amount % 64) as u32);
    })
}

/// Rounds down.
#[unsafe(no_mangle)]
extern "C" fn weft_int_shift_right(n: Int, amount: usize) -> Int {
    let n = n.parts();
    let shift = (amount % 64) as u32;
    let Some((lost, kept @ [lowest, ..])) = n.words().split_at_checked(amount / 64) else {
        return Int::from_word(n.negative, n.negative.into());
    };
    Int::build(n.negative, kept.len() + 1, |out| {
        limbs::shift_right(out, kept, shift);
        out[kept.len()] = 0;
        if n.negative && (lowest.trailing_zeros() < shift || lost.iter().any(|&word| word != 0)) {
            limbs::increment(out);
        }
    })
}

/// Never negative, and 0 only for two zeros.
#[unsafe(no_mangle)]
extern "C" fn weft_int_gcd(a: Int, b: Int) -> Int {
    let (a, b) = (a.parts().magnitude(), b.parts().magnitude());
    let divisor = if a.is_zero() { b } else { a.gcd(b) };
    Int::new(false, divisor.as_words().to_vec())
}

#[unsafe(no_mangle)]
extern "C" fn weft_int_format(n: Int, radix: u64) -> *mut u64 {
    let n = n.parts();
    limbs::with_digits(n.words(), radix, |text| {
        let first = text.iter().position(|&digit| digit != b'0').unwrap_or(text.len() - 1);
        let start = first - usize::from(n.negative);
        text[start..first].fill(b'~');
        new_string(&text[start..])
    })
}
