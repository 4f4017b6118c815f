//! Reals to and from decimal text, as `Real.fmt` and `Real.scan` specify. Both round in the current
//! mode. A single is passed as the double that equals it.

use super::new_string;
use super::rounding::Mode;
use std::io::Write;
use std::{iter, ptr, slice};

/// No double has a non-zero digit further than this from its point or its first digit.
const EXACT_DIGITS: usize = 1074;

/// Enough for most results, so that the buffer does not grow.
const USUAL_LENGTH: usize = 48;

/// `d.ddd` times ten to the `exponent`, with no sign.
struct Decimal {
    digits: Vec<u8>,
    exponent: i64,
}

impl Decimal {
    /// From Rust's `{:e}`.
    fn parse(arguments: std::fmt::Arguments) -> Self {
        let mut digits = Vec::with_capacity(USUAL_LENGTH);
        digits.write_fmt(arguments).expect("a vector takes any text");
        let marker = digits.iter().rposition(|&c| c == b'e').expect("`{:e}` writes an exponent");
        let exponent =
            str::from_utf8(&digits[marker + 1..]).ok().and_then(|text| text.parse().ok());
        digits.truncate(marker);
        if digits.len() > 1 {
            digits.remove(1);
        }
        Self { digits, exponent: exponent.expect("the exponent is a number") }
    }

    /// `x` rounded to `after` digits after the first. Zeros at the end may be left out.
    fn rounded(x: f64, after: usize) -> Self {
        let (mode, after) = (Mode::current(), after.min(EXACT_DIGITS));
        if mode == Mode::Nearest {
            let exact = || Self::parse(format_args!("{:.after$e}", x.abs()));
            return Self::by_scaling(x, after).unwrap_or_else(exact);
        }
        let mut decimal = Self::parse(format_args!("{:.EXACT_DIGITS$e}", x.abs()));
        if cut(&mut decimal.digits, 1 + after, mode.rounds_away(x < 0.0)) {
            decimal.digits.pop();
            decimal.exponent += 1;
        }
        decimal
    }

    /// Rounds to nearest, where [`scaled`] can.
    fn by_scaling(x: f64, after: usize) -> Option<Self> {
        let limit = *POWERS_OF_TEN.get(after + 1)?;
        // This is the exponent or one less, since 78913 / 2^18 is the logarithm of 2.
        let mut exponent = (((x.abs().to_bits() >> 52) as i64 - 1023) * 78913) >> 18;
        let mut whole = scaled(x, usize::try_from(after as i64 - exponent).ok()?)?;
        if u128::from(whole) >= limit {
            exponent += 1;
            whole = scaled(x, usize::try_from(after as i64 - exponent).ok()?)?;
        }
        let mut digits = Vec::with_capacity(USUAL_LENGTH);
        write_digits(&mut digits, whole, 1);
        Some(Self { digits, exponent })
    }

    fn trimmed(mut self) -> Self {
        self.digits
            .truncate(self.digits.iter().rposition(|&c| c != b'0').map_or(1, |last| last + 1));
        self
    }

    /// With `after` digits after the point.
    fn write_scientific(&self, out: &mut Vec<u8>, after: usize) {
        out.push(self.digits[0]);
        write_fraction(out, &self.digits[1..], after);
        write_exponent(out, self.exponent);
    }
}

/// As far as a product with a double's 53 bits fits.
const POWERS_OF_TEN: [u128; 23] = {
    let (mut powers, mut index) = ([1; 23], 1);
    while index < powers.len() {
        powers[index] = 10 * powers[index - 1];
        index += 1;
    }
    powers
};

/// The magnitude of `x` times ten to the `power`, rounded to nearest, if integer arithmetic can
/// find it. It can for most numbers that programs print, and much faster than Rust's formatting.
fn scaled(x: f64, power: usize) -> Option<u64> {
    let bits = x.abs().to_bits();
    let shift = 1075_u64.checked_sub(bits >> 52).filter(|shift| (1..128).contains(shift))?;
    let product = u128::from(bits % (1 << 52) + (1 << 52)) * POWERS_OF_TEN.get(power)?;
    let (whole, fraction) = (product >> shift, product << (128 - shift));
    let rounds_up = fraction | (whole & 1) > 1 << 127;
    u64::try_from(whole + u128::from(rounds_up)).ok()
}

/// With zeros in front, to make at least `width` digits.
fn write_digits(out: &mut Vec<u8>, mut value: u64, width: usize) {
    let start = out.len();
    write_zeros(out, width.max(value.checked_ilog10().unwrap_or(0) as usize + 1));
    for digit in out[start..].iter_mut().rev() {
        *digit += (value % 10) as u8;
        value /= 10;
    }
}

/// Keeps `length` characters of a numeral, and adds one in the last place if `away` is set and
/// anything was lost. Says whether that made a new first digit.
fn cut(numeral: &mut Vec<u8>, length: usize, away: bool) -> bool {
    let inexact = numeral.drain(length..).any(|c| c > b'0');
    if !(away && inexact) {
        return false;
    }
    for c in numeral.iter_mut().rev().filter(|c| **c != b'.') {
        if *c != b'9' {
            *c += 1;
            return false;
        }
        *c = b'0';
    }
    numeral.insert(0, b'1');
    true
}

fn write_zeros(out: &mut Vec<u8>, count: usize) {
    out.extend(iter::repeat_n(b'0', count));
}

/// A point and `digits`, padded to `width`; nothing if that is 0.
fn write_fraction(out: &mut Vec<u8>, digits: &[u8], width: usize) {
    if width > 0 {
        out.push(b'.');
        out.extend_from_slice(digits);
        write_zeros(out, width - digits.len());
    }
}

fn write_exponent(out: &mut Vec<u8>, exponent: i64) {
    out.extend_from_slice(if exponent < 0 { b"E~" } else { b"E" });
    write_digits(out, exponent.unsigned_abs(), 1);
}

/// Writes the sign and the special values, and leaves a finite magnitude to `write`.
fn format(x: f64, negative: bool, write: impl FnOnce(&mut Vec<u8>)) -> *mut u64 {
    let mut out = Vec::with_capacity(USUAL_LENGTH);
    if negative && !x.is_nan() {
        out.push(b'~');
    }
    if x.is_finite() {
        write(&mut out);
    } else {
        out.extend_from_slice(if x.is_nan() { b"nan" } else { b"inf" });
    }
    new_string(&out)
}

#[unsafe(no_mangle)]
extern "C" fn weft_real_scientific(x: f64, after: usize) -> *mut u64 {
    format(x, x < 0.0, |out| Decimal::rounded(x, after).write_scientific(out, after))
}

#[unsafe(no_mangle)]
extern "C" fn weft_real_fixed(x: f64, after: usize) -> *mut u64 {
    format(x, x < 0.0, |out| {
        let (mode, kept) = (Mode::current(), after.min(EXACT_DIGITS));
        if mode == Mode::Nearest
            && let Some(whole) = scaled(x, kept)
        {
            write_digits(out, whole, kept + 1);
            if kept > 0 {
                out.insert(out.len() - kept, b'.');
            }
        } else if mode == Mode::Nearest {
            write!(out, "{:.kept$}", x.abs()).expect("a vector takes any text");
        } else {
            let mut numeral = format!("{:.EXACT_DIGITS$}", x.abs()).into_bytes();
            let length = numeral.len() - (EXACT_DIGITS - kept) - usize::from(kept == 0);
            cut(&mut numeral, length, mode.rounds_away(x < 0.0));
            out.append(&mut numeral);
        }
        write_zeros(out, after - kept);
    })
}

/// The shorter of the two notations, with at most `significant` digits; a tie goes to fixed point.
#[unsafe(no_mangle)]
extern "C" fn weft_real_general(x: f64, significant: usize) -> *mut u64 {
    format(x, x < 0.0, |out| {
        let decimal = Decimal::rounded(x, significant - 1).trimmed();
        let (digits, exponent) = (&decimal.digits[..], decimal.exponent);
        let count = digits.len() as i64;
        let fixed_exponents = if count == 1 { -2..3 } else { -3..count + 3 };
        if !fixed_exponents.contains(&exponent) {
            decimal.write_scientific(out, digits.len() - 1);
        } else if exponent < 0 {
            out.extend_from_slice(b"0.");
            write_zeros(out, (-exponent - 1) as usize);
            out.extend_from_slice(digits);
        } else {
            let (whole, fraction) = digits.split_at(count.min(exponent + 1) as usize);
            out.extend_from_slice(whole);
            write_zeros(out, exponent as usize + 1 - whole.len());
            write_fraction(out, fraction, fraction.len());
        }
    })
}

/// The fewest digits that read back as `x`.
#[unsafe(no_mangle)]
extern "C" fn weft_real_exact(x: f64, single: i32) -> *mut u64 {
    format(x, x.is_sign_negative(), |out| {
        let Decimal { digits, exponent } = if single != 0 {
            Decimal::parse(format_args!("{:e}", x.abs() as f32))
        } else {
            Decimal::parse(format_args!("{:e}", x.abs()))
        };
        out.push(b'0');
        write_fraction(out, &digits, digits.len());
        if x != 0.0 && exponent != -1 {
            write_exponent(out, exponent + 1);
        }
    })
}

/// `text` is an unsigned decimal numeral in C's spelling.
#[unsafe(no_mangle)]
unsafe extern "C" fn weft_real_parse(
    text: *const u8,
    length: usize,
    negative: i32,
    single: i32,
) -> f64 {
    // SAFETY: the range is a live ASCII string.
    let text = unsafe { str::from_utf8_unchecked(slice::from_raw_parts(text, length)) };
    if Mode::current() == Mode::Nearest {
        let magnitude = if single != 0 { text.parse::<f32>().map(f64::from) } else { text.parse() };
        let magnitude = magnitude.expect("the Basis has checked the numeral");
        return if negative != 0 { -magnitude } else { magnitude };
    }
    // Rust's parser knows only one mode, and C's follows the current one.
    let text = format!("{}{text}\0", if negative != 0 { "-" } else { "" });
    let (text, no_end) = (text.as_ptr().cast(), ptr::null_mut());
    // SAFETY: the text ends with a zero byte.
    unsafe {
        if single != 0 { libc::strtof(text, no_end).into() } else { libc::strtod(text, no_end) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scaling_gives_the_digits_of_exact_formatting() {
        let (mut rng, mut compared) = (fastrand::Rng::with_seed(7), 0);
        for _ in 0..50_000 {
            let x = match rng.usize(..3) {
                // Ties, and the neighbours of powers of ten.
                0 => f64::from(rng.u16(..)) / f64::from(1 << rng.u32(..16)),
                1 => f64::from_bits(10_f64.powi(rng.i32(-24..20)).to_bits() + rng.u64(..5) - 2),
                _ => f64::from_bits(rng.u64(930 << 52..1090 << 52)),
            };
            let after = rng.usize(..24);
            if let Some(found) = Decimal::by_scaling(x, after) {
                let exact = Decimal::parse(format_args!("{x:.after$e}"));
                assert_eq!((found.digits, found.exponent), (exact.digits, exact.exponent), "{x:e}");
                compared += 1;
            }
            if let Some(whole) = scaled(x, after) {
                assert_eq!(format!("{x:.after$}").replace('.', "").parse(), Ok(whole), "{x:e}");
            }
        }
        assert!(compared > 20_000);
    }
}
