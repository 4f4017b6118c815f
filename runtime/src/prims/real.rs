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
            return Self::parse(format_args!("{:.after$e}", x.abs()));
        }
        let mut decimal = Self::parse(format_args!("{:.EXACT_DIGITS$e}", x.abs()));
        if cut(&mut decimal.digits, 1 + after, mode.rounds_away(x < 0.0)) {
            decimal.digits.pop();
            decimal.exponent += 1;
        }
        decimal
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
    let sign = if exponent < 0 { "~" } else { "" };
    write!(out, "E{sign}{}", exponent.abs()).expect("a vector takes any text");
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
        if mode == Mode::Nearest {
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
