//! Chooses how to multiply.

#[cfg(target_arch = "x86_64")]
use super::avx512;
use super::rows::{ADD, STORE, row};
use dashu_int::UBig;

/// With an operand up to this many words, rows beat dashu's product and its copies.
const ROWS_UP_TO: usize = 32;

/// `out` is as long as the two together, and neither is empty.
#[inline]
pub fn multiply(out: &mut [u64], a: &[u64], b: &[u64]) {
    let (long, short) = if a.len() < b.len() { (b, a) } else { (a, b) };
    match *short {
        #[cfg(target_arch = "x86_64")]
        [factor] if avx512::suits_digit(long.len(), factor) && avx512::is_available() => {
            // SAFETY: the processor has the instructions.
            unsafe { avx512::multiply_by_digit(out, long, factor) }
        }
        [factor] => out[long.len()] = row::<STORE>(out, long, factor),
        _ => by_several_words(out, long, short),
    }
}

fn by_several_words(out: &mut [u64], long: &[u64], short: &[u64]) {
    #[cfg(target_arch = "x86_64")]
    if avx512::suits(long.len(), short.len()) && avx512::is_available() {
        // SAFETY: the processor has the instructions.
        return unsafe { avx512::multiply(out, long, short) };
    }
    without_vectors(out, long, short)
}

pub(super) fn without_vectors(out: &mut [u64], long: &[u64], short: &[u64]) {
    if short.len() > ROWS_UP_TO {
        return with_dashu(out, long, short);
    }
    out[long.len()] = row::<STORE>(out, long, short[0]);
    for (shift, &factor) in short.iter().enumerate().skip(1) {
        out[shift + long.len()] = row::<ADD>(&mut out[shift..], long, factor);
    }
}

#[inline(never)]
fn with_dashu(out: &mut [u64], long: &[u64], short: &[u64]) {
    let left = UBig::from_words(long);
    let product =
        if std::ptr::eq(long, short) { left.sqr() } else { left * UBig::from_words(short) };
    let (words, zeros) = out.split_at_mut(product.as_words().len());
    words.copy_from_slice(product.as_words());
    zeros.fill(0);
}
