//! Magnitudes as numerals.

use super::divide::Reciprocal;
use super::{divide, division_room, multiply, trimmed};

/// Decimal digits come in groups, as many as a word can hold.
const GROUP: usize = 19;
const GROUP_BASE: u64 = 10_u64.pow(GROUP as u32);
const BY_GROUP_BASE: Reciprocal = Reciprocal::of(GROUP_BASE);
/// A number of more groups is split in two.
const SPLIT_ABOVE: usize = 16;

/// Calls `take` with the digits in a radix of 2, 8, 10 or 16, after one or more zeros.
/// `words` are not read after that.
pub fn with_digits<T>(words: &[u64], radix: u64, take: impl FnOnce(&mut [u8]) -> T) -> T {
    let bits = radix.ilog2() as usize;
    // A group holds more than 63 bits.
    let groups = (words.len() * 64).div_ceil(63);
    let length = 1 + if radix == 10 { groups * GROUP } else { (words.len() * 64).div_ceil(bits) };
    let (mut short, mut long) = ([b'0'; 128], Vec::new());
    let text = short.get_mut(..length).unwrap_or_else(|| {
        long.resize(length, b'0');
        &mut long
    });
    if radix == 10 {
        let powers = powers_for(groups);
        decimal(text[1..].as_chunks_mut().0, words, &powers);
    } else {
        binary(&mut text[1..], words, bits);
    }
    take(text)
}

/// Each digit takes `bits` bits.
fn binary(text: &mut [u8], words: &[u64], bits: usize) {
    const AT_ONCE: usize = 16;
    for (index, digits) in text.rchunks_mut(AT_ONCE).enumerate() {
        let (word, shift) = (index * AT_ONCE * bits / 64, index * AT_ONCE * bits % 64);
        let above = words.get(word + 1).copied().unwrap_or(0);
        let mut value = (super::join(above, words[word]) >> shift) as usize;
        for digit in digits.iter_mut().rev() {
            *digit = b"0123456789ABCDEF"[value & ((1 << bits) - 1) & 15];
            value >>= bits;
        }
    }
}

/// The group base to the power of `groups`, without its low words that are zero.
struct Power {
    groups: usize,
    zeros: usize,
    words: Vec<u64>,
}

/// The powers that halve a number of so many groups again and again, the smallest first.
fn powers_for(groups: usize) -> Vec<Power> {
    fn power(groups: usize, smaller: &mut Vec<Power>) -> Power {
        if groups == 1 {
            return Power { groups, zeros: 0, words: vec![GROUP_BASE] };
        }
        let half = power(groups / 2, smaller);
        let mut words = vec![0; 2 * half.words.len()];
        multiply(&mut words, &half.words, &half.words);
        if groups % 2 == 1 {
            let square = std::mem::replace(&mut words, vec![0; 2 * half.words.len() + 1]);
            multiply(&mut words, &square, &[GROUP_BASE]);
        }
        words.truncate(trimmed(&words).len());
        let zeros = words.iter().take_while(|&&word| word == 0).count();
        words.drain(..zeros);
        let zeros = zeros + 2 * half.zeros;
        smaller.push(half);
        Power { groups, zeros, words }
    }
    let mut powers = Vec::new();
    if groups > SPLIT_ABOVE {
        let largest = power(groups / 2, &mut powers);
        powers.push(largest);
    }
    powers
}

/// `text` holds zeros, and is long enough.
fn decimal(text: &mut [[u8; GROUP]], words: &[u64], powers: &[Power]) {
    let words = trimmed(words);
    if words.len() <= SPLIT_ABOVE {
        return short_decimal(text, words);
    }
    // Powers are rounded down, so one may have to serve twice.
    let fits = |power: &Power| power.zeros + power.words.len() < words.len();
    let powers = &powers[..=powers.iter().rposition(fits).expect("the first power is one word")];
    let Power { groups, zeros, words: divisor } = &powers[powers.len() - 1];
    let (kept, dividend) = words.split_at(*zeros);
    let mut all = vec![0; words.len() + 1 + division_room(dividend, divisor)];
    let (results, room) = all.split_at_mut(words.len() + 1);
    let (low, high) = results.split_at_mut(zeros + divisor.len());
    low[..*zeros].copy_from_slice(kept);
    divide(high, Some(&mut low[*zeros..]), (dividend, divisor), room);
    all.truncate(words.len() + 1);
    let (low, high) = all.split_at(zeros + divisor.len());
    let (high_text, low_text) = text.split_at_mut(text.len() - groups);
    decimal(high_text, high, powers);
    decimal(low_text, low, powers);
}

fn short_decimal(text: &mut [[u8; GROUP]], words: &[u64]) {
    let (mut left, mut length) = ([0; SPLIT_ABOVE], words.len());
    left[..length].copy_from_slice(words);
    for group in text.iter_mut().rev() {
        if length == 0 {
            break;
        }
        let mut value = 0;
        for word in left[..length].iter_mut().rev() {
            (*word, value) = BY_GROUP_BASE.divide(value, *word);
        }
        length -= usize::from(left[length - 1] == 0);
        const EIGHT: u64 = 100_000_000;
        group[..3].copy_from_slice(&eight_digits(value / EIGHT / EIGHT)[5..]);
        group[3..11].copy_from_slice(&eight_digits(value / EIGHT % EIGHT));
        group[11..].copy_from_slice(&eight_digits(value % EIGHT));
    }
}

/// Splits the value in two, four and eight parts, which lie side by side in one word.
fn eight_digits(value: u64) -> [u8; 8] {
    let fours = (value / 10_000) | (value % 10_000) << 32;
    let hundreds = (fours * 10_486) >> 20 & 0x7f_0000_007f;
    let twos = hundreds | (fours - 100 * hundreds) << 16;
    let tens = (twos * 103) >> 10 & 0xf_000f_000f_000f;
    (tens | (twos - 10 * tens) << 8 | 0x3030_3030_3030_3030).to_le_bytes()
}
