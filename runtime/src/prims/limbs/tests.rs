//! Every routine against dashu, on seeded operands of lengths around each threshold.

use super::*;
use dashu_int::UBig;
use dashu_int::ops::DivRem;

const LENGTHS: [usize; 24] = [
    1, 2, 3, 4, 5, 7, 8, 9, 13, 16, 17, 26, 27, 28, 33, 57, 104, 255, 319, 320, 512, 513, 2049,
    4500,
];

/// Operands with no leading zeros. Most have long runs of equal bits, which make rare carries common.
struct Operands(fastrand::Rng);

impl Operands {
    fn next(&mut self, length: usize) -> Vec<u64> {
        let (style, rng) = (self.0.usize(..5), &mut self.0);
        let word = |_| match style {
            0 => rng.u64(..),
            1 => u64::MAX,
            2 if rng.usize(..16) > 0 => 0,
            3 if rng.usize(..16) > 0 => u64::MAX,
            _ => [0, 1, 1 << 63, u64::MAX - 1, u64::MAX, rng.u64(..)][rng.usize(..6)],
        };
        let mut words: Vec<u64> = (0..length).map(word).collect();
        words[length - 1] = (words[length - 1] >> (rng.u32(..128).saturating_sub(64))).max(1);
        words
    }
}

/// Calls `check` with pairs in which the first is no shorter, and with more of the short ones.
fn for_pairs(mut check: impl FnMut(&[u64], &[u64])) {
    let mut operands = Operands(fastrand::Rng::with_seed(7));
    for (index, &long) in LENGTHS.iter().enumerate() {
        for &short in &LENGTHS[..=index] {
            for _ in 0..1 + 400 / long.max(10) {
                check(&operands.next(long), &operands.next(short));
            }
        }
    }
}

fn big(words: &[u64]) -> UBig {
    UBig::from_words(words)
}

/// The number that `fill` writes over rubbish.
fn written(length: usize, fill: impl FnOnce(&mut [u64])) -> UBig {
    let mut out = vec![0xdead_beef; length];
    fill(&mut out);
    big(&out)
}

#[test]
fn sums_differences_and_shifts_are_right() {
    for_pairs(|a, b| {
        let (sum, shift) = (big(a) + big(b), (a[0] % 64) as u32);
        for other in [a, b, sum.as_words()] {
            assert_eq!(compare(a, other), big(a).cmp(&big(other)));
        }
        assert_eq!(written(a.len() + 1, |out| add(out, a, b)), sum);
        assert_eq!(written(sum.as_words().len(), |out| subtract(out, sum.as_words(), b)), big(a));
        assert_eq!(written(a.len() + 1, |out| shift_left(out, a, shift)), big(a) << shift as usize);
        assert_eq!(written(a.len(), |out| shift_right(out, a, shift)), big(a) >> shift as usize);
    });
}

#[test]
fn products_are_right_with_and_without_vectors() {
    for_pairs(|a, b| {
        let (length, product) = (a.len() + b.len(), big(a) * big(b));
        assert_eq!(written(length, |out| multiply(out, b, a)), product);
        assert_eq!(written(length, |out| multiply::without_vectors(out, a, b)), product);
        let digit = b[0] >> 12;
        assert_eq!(written(a.len() + 1, |out| multiply(out, a, &[digit])), big(a) * digit);
        assert_eq!(written(2 * b.len(), |out| multiply(out, b, b)), big(b).sqr());
    });
}

#[test]
fn rows_agree_with_the_portable_ones() {
    fn check<const MODE: u8>(a: &[u64], b: &[u64]) {
        let (mut fast, mut plain) = (a.to_vec(), a.to_vec());
        let carry = rows::row::<MODE>(&mut fast, b, a[0]);
        assert_eq!((carry, fast), (rows::portable::<MODE>(&mut plain, b, a[0]), plain));
    }
    for_pairs(|a, b| {
        check::<{ rows::STORE }>(a, b);
        check::<{ rows::ADD }>(a, b);
        check::<{ rows::SUBTRACT }>(a, b);
    });
}

fn check_division(a: &[u64], b: &[u64]) {
    let (quotient, remainder) = big(a).div_rem(big(b));
    if let [divisor] = *b {
        let mut out = vec![0; a.len()];
        let left = divide_by_word(a, divisor, |index, word| out[index] = word);
        assert_eq!((big(&out), left.into()), (quotient, remainder));
        return assert_eq!(remainder_by_word(a, divisor), left);
    }
    let (mut left, mut room) = (vec![1; b.len()], vec![1; division_room(a, b)]);
    for wanted in [None, Some(&mut left[..])] {
        let found = written(a.len() - b.len() + 1, |out| {
            assert_eq!(divide(out, wanted, (a, b), &mut room), !remainder.is_zero());
        });
        assert_eq!(found, quotient);
    }
    assert_eq!(big(&left), remainder);
}

#[test]
fn quotients_are_right_at_and_just_below_a_multiple() {
    for_pairs(|a, b| {
        check_division(a, b);
        check_division(a, &[(b[0] >> (b.len() % 64)).max(1)]);
        let product = big(a) * big(b);
        for (divisor, other) in [(a, b), (b, a)] {
            check_division(product.as_words(), divisor);
            if other != [1] {
                check_division((&product - 1_u8).as_words(), divisor);
            }
        }
    });
}

#[test]
fn numerals_are_right() {
    let mut operands = Operands(fastrand::Rng::with_seed(7));
    let random = (1..80).chain(LENGTHS).map(|length| big(&operands.next(length)));
    let powers = (1..3000).step_by(19).map(|digits| UBig::from(10_u8).pow(digits));
    for number in random.chain(powers.flat_map(|power| [&power - 1_u8, power])) {
        for radix in [2, 8, 10, 16] {
            let found = with_digits(number.as_words(), radix, |text| text.to_vec());
            let expected = format!("{:#}", number.in_radix(radix as _));
            assert_eq!(found[0], b'0');
            assert_eq!(str::from_utf8(&found).unwrap().trim_start_matches('0'), expected);
        }
    }
}
