//! The slow paths of `IntInf`. Every function takes small integers too. See [`Header::BIG_INT`].

use super::{limbs, new_string};
use crate::heap::{allocate_sequence, has_room};
use crate::worker::Worker;
use dashu_int::ops::{DivRem, Gcd};
use dashu_int::{IBig, Sign, UBig};
use std::cmp::Ordering;
use std::io::Write;
use std::ops::{BitAnd, BitOr, BitXor};
use std::slice;
use std::sync::atomic::Ordering::Relaxed;
use weft_abi::{Header, SEQUENCE_DATA, SEQUENCE_LENGTH, WORD};

/// With an operand up to this many words, the schoolbook product beats dashu's and its copies.
const SCHOOLBOOK_WORDS: usize = 24;

thread_local!(static DEFERRED: std::cell::Cell<(bool, Vec<u64>)> = const { std::cell::Cell::new((false, Vec::new())) });

/// See [`weft_abi::entry::DEFERRED_INT`].
#[unsafe(no_mangle)]
extern "C" fn weft_deferred_int(_: *mut weft_abi::Worker) -> Int {
    let (negative, words) = DEFERRED.take();
    Int::new(negative, &words)
}

/// An `IntInf` as compiled code holds it. One that points to an object is valid until the next
/// allocation; this module makes no other kind.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Int(usize);

/// A view of an [`Int`] as a sign and a magnitude.
struct Parts {
    negative: bool,
    small: u64,
    big: Option<*const [u64]>,
}

impl Int {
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
            [] => Some(Self(1)),
            [word] if word < (1 << 62) + u64::from(negative) => {
                let value = if negative { word.wrapping_neg() } else { word };
                Some(Self((value << 1 | 1) as usize))
            }
            _ => None,
        }
    }

    /// May collect, so `words` must not lie in the heap. They may have leading zeros.
    /// See [`weft_abi::entry::DEFERRED_INT`] for what happens if the caller has given no roots.
    fn new(negative: bool, words: &[u64]) -> Self {
        let words = limbs::trimmed(words);
        Self::small(negative, words).unwrap_or_else(|| {
            let worker = Worker::current();
            if worker.root_count().get() == 0
                && !has_room(worker, SEQUENCE_DATA + (1 + words.len()) * WORD)
            {
                DEFERRED.set((negative, words.to_vec()));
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

    /// The integer whose `length` words `fill` writes. The operands are last read inside `fill`.
    /// If the nursery has room, nothing moves, so the result is made where it will stay.
    #[inline]
    fn build(negative: bool, length: usize, fill: impl FnOnce(&mut [u64])) -> Self {
        const PREFIX: usize = SEQUENCE_DATA / WORD + 1;
        let worker = Worker::current();
        let address = worker.alloc().get();
        if address + (PREFIX + length) * WORD > worker.limit().load(Relaxed) {
            let mut words = vec![0; length];
            fill(&mut words);
            return Self::new(negative, &words);
        }
        // SAFETY: the nursery from the allocation pointer to the limit is mapped, and is this
        // thread's alone until it next allocates.
        let room = unsafe { slice::from_raw_parts_mut(address as *mut u64, PREFIX + length) };
        let (prefix, words) = room.split_at_mut(PREFIX);
        fill(words);
        let words = limbs::trimmed(words);
        Self::small(negative, words).unwrap_or_else(|| {
            prefix.copy_from_slice(&[Header::BIG_INT.0, 1 + words.len() as u64, negative.into()]);
            worker.alloc().set(address + (PREFIX + words.len()) * WORD);
            Self(address)
        })
    }

    fn to_dashu(self) -> IBig {
        let parts = self.parts();
        IBig::from_parts(
            if parts.negative { Sign::Negative } else { Sign::Positive },
            parts.magnitude(),
        )
    }

    fn from_dashu(value: IBig) -> Self {
        let (sign, words) = value.as_sign_words();
        Self::new(sign == Sign::Negative, words)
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

/// Orders two magnitudes by length, the longer first.
fn by_length<'a>(a: &'a [u64], b: &'a [u64]) -> (&'a [u64], &'a [u64]) {
    if a.len() < b.len() { (b, a) } else { (a, b) }
}

#[inline]
fn sum(a: Parts, b: Parts) -> Int {
    if a.negative == b.negative {
        let (long, short) = by_length(a.words(), b.words());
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
    sum(a.parts(), b.parts())
}

#[unsafe(no_mangle)]
extern "C" fn weft_int_sub(a: Int, b: Int) -> Int {
    let b = b.parts();
    sum(a.parts(), Parts { negative: !b.negative, ..b })
}

#[unsafe(no_mangle)]
extern "C" fn weft_int_mul(a: Int, b: Int) -> Int {
    let is_square = a.0 == b.0;
    let (a, b) = (a.parts(), b.parts());
    let negative = a.negative != b.negative;
    let (long, short) = by_length(a.words(), b.words());
    match short.len() {
        0 => Int::new(false, &[]),
        1..=SCHOOLBOOK_WORDS => {
            Int::build(negative, long.len() + short.len(), |out| limbs::multiply(out, long, short))
        }
        _ if is_square => Int::new(false, a.magnitude().sqr().as_words()),
        _ => Int::new(negative, (a.magnitude() * b.magnitude()).as_words()),
    }
}

/// Rounds towards zero or, if `floor` is set, down. `b` is not zero.
fn quotient(a: Parts, b: Parts, floor: bool) -> Int {
    let negative = a.negative != b.negative;
    let away_from_zero = floor && negative;
    if let [divisor] = *b.words() {
        let length = a.words().len();
        return Int::build(negative, length, |out| {
            let remainder =
                limbs::divide_by_word(a.words(), divisor, |index, word| out[index] = word);
            if away_from_zero && remainder != 0 {
                limbs::increment(out);
            }
        });
    }
    let (quotient, remainder) = divide_leading(a.words(), b.words())
        .unwrap_or_else(|| a.magnitude().div_rem(b.magnitude()));
    Int::new(negative, (quotient + u8::from(away_from_zero && !remainder.is_zero())).as_words())
}

/// A short quotient from the leading words alone, with their remainder. The words left out take
/// less than the quotient from that remainder, so if it is larger, the quotient is the true one and
/// the true remainder is not zero either.
fn divide_leading(a: &[u64], b: &[u64]) -> Option<(UBig, UBig)> {
    let quotient_words = a.len().checked_sub(b.len())? + 1;
    let left_out = b.len().checked_sub(quotient_words + 2).filter(|&words| words > 0)?;
    let (quotient, remainder) =
        UBig::from_words(&a[left_out..]).div_rem(UBig::from_words(&b[left_out..]));
    (remainder > quotient).then_some((quotient, remainder))
}

/// What [`quotient`] leaves over.
fn remainder(a: Parts, b: Parts, floor: bool) -> Int {
    let remainder = match *b.words() {
        [divisor] => UBig::from(limbs::divide_by_word(a.words(), divisor, |_, _| ())),
        _ => a.magnitude() % b.magnitude(),
    };
    if floor && a.negative != b.negative && !remainder.is_zero() {
        Int::new(b.negative, (b.magnitude() - remainder).as_words())
    } else {
        Int::new(a.negative, remainder.as_words())
    }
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
    Int::new(negative != 0, &[if negative != 0 { bits.wrapping_neg() } else { bits }])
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

/// Applies one operation, given on words and on dashu's integers, to two's complements.
fn bitwise(
    a: Int,
    b: Int,
    on_words: impl Fn(u64, u64) -> u64,
    on_signed: fn(IBig, IBig) -> IBig,
) -> Int {
    let (left, right) = (a.parts(), b.parts());
    if left.negative || right.negative {
        return Int::from_dashu(on_signed(a.to_dashu(), b.to_dashu()));
    }
    let (long, short) = by_length(left.words(), right.words());
    let length = if on_words(1, 0) == 0 { short.len() } else { long.len() };
    Int::build(false, length, |out| {
        for ((out, &a), &b) in out.iter_mut().zip(long).zip(short) {
            *out = on_words(a, b);
        }
        out[short.len()..].copy_from_slice(&long[short.len()..length]);
    })
}

#[unsafe(no_mangle)]
extern "C" fn weft_int_and(a: Int, b: Int) -> Int {
    bitwise(a, b, BitAnd::bitand, BitAnd::bitand)
}

#[unsafe(no_mangle)]
extern "C" fn weft_int_or(a: Int, b: Int) -> Int {
    bitwise(a, b, BitOr::bitor, BitOr::bitor)
}

#[unsafe(no_mangle)]
extern "C" fn weft_int_xor(a: Int, b: Int) -> Int {
    bitwise(a, b, BitXor::bitxor, BitXor::bitxor)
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
        return Int::new(n.negative, &[n.negative.into()]);
    };
    Int::build(n.negative, kept.len() + 1, |out| {
        limbs::shift_right(out, kept, shift);
        out[kept.len()] = 0;
        if n.negative && (lowest.trailing_zeros() < shift || lost.iter().any(|&word| word != 0)) {
            limbs::increment(out);
        }
    })
}

#[unsafe(no_mangle)]
extern "C" fn weft_int_pow(base: Int, exponent: usize) -> Int {
    Int::from_dashu(base.to_dashu().pow(exponent))
}

/// Never negative, and 0 only for two zeros.
#[unsafe(no_mangle)]
extern "C" fn weft_int_gcd(a: Int, b: Int) -> Int {
    let (a, b) = (a.parts().magnitude(), b.parts().magnitude());
    let divisor = if a.is_zero() { b } else { a.gcd(b) };
    Int::new(false, divisor.as_words())
}

#[unsafe(no_mangle)]
extern "C" fn weft_int_format(n: Int, radix: u64) -> *mut u64 {
    let n = n.parts();
    let mut text = Vec::with_capacity(1 + n.words().len() * 64 / radix.ilog2() as usize);
    text.extend(n.negative.then_some(b'~'));
    // The alternate form has capital letters.
    write!(text, "{:#}", n.magnitude().in_radix(radix as _)).expect("a vector takes any text");
    new_string(&text)
}

/// `digits` are all digits of the radix, and there is at least one.
#[unsafe(no_mangle)]
unsafe extern "C" fn weft_int_parse(
    digits: *const u8,
    length: usize,
    radix: u64,
    negative: i32,
) -> Int {
    // SAFETY: the range is a live string of ASCII digits.
    let digits = unsafe { str::from_utf8_unchecked(slice::from_raw_parts(digits, length)) };
    let magnitude =
        UBig::from_str_radix(digits, radix as u32).expect("the Basis has checked the digits");
    Int::new(negative != 0, magnitude.as_words())
}
