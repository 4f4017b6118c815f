//! The functions on numbers that the Basis imports, in their plainest form.

use super::{Stop, Val, fault};
use dashu_int::IBig;
use dashu_int::ops::{BitTest, Gcd, UnsignedAbs};

/// Rust refuses to format with more digits than this, and larger shifts could take all memory.
const MOST: u64 = u16::MAX as u64;

pub(super) fn call(symbol: &str, args: &[Val]) -> Result<Val, Stop> {
    let result = if let Some(name) = symbol.strip_prefix("weft_int_") {
        int_inf(name, args)?
    } else if let Some(name) = symbol.strip_prefix("weft_real_") {
        real(name, args)?
    } else {
        libm(symbol, args).map(|real| Val::Bits(real.to_bits()))
    };
    result.map_or_else(|| fault(format!("the interpreter cannot call `{symbol}` in this way")), Ok)
}

fn libm(symbol: &str, args: &[Val]) -> Option<f64> {
    let reals = args.iter().map(|arg| arg.bits().ok().map(f64::from_bits));
    Some(match (symbol, &reals.collect::<Option<Vec<_>>>()?[..]) {
        ("sin", [x]) => x.sin(),
        ("cos", [x]) => x.cos(),
        ("tan", [x]) => x.tan(),
        ("asin", [x]) => x.asin(),
        ("acos", [x]) => x.acos(),
        ("atan", [x]) => x.atan(),
        ("exp", [x]) => x.exp(),
        ("log", [x]) => x.ln(),
        ("log10", [x]) => x.log10(),
        ("atan2", [y, x]) => y.atan2(*x),
        ("pow", [x, y]) => x.powf(*y),
        ("fmod", [x, y]) => x % y,
        _ => return None,
    })
}

fn text(numeral: &str) -> Val {
    numeral.replace('-', "~").as_bytes().into()
}

fn read(bytes: &Val, length: u64) -> Result<String, Stop> {
    Ok(String::from_utf8_lossy(&bytes.bytes(0, length)?).into_owned())
}

fn int_inf(name: &str, args: &[Val]) -> Result<Option<Val>, Stop> {
    use Val::{Bits, IntInf};
    let floor_rem = |a: &IBig, b: &IBig| (a % b + b) % b;
    Ok(Some(match (name, args) {
        ("add", [IntInf(a), IntInf(b)]) => (&**a + &**b).into(),
        ("sub", [IntInf(a), IntInf(b)]) => (&**a - &**b).into(),
        ("mul", [IntInf(a), IntInf(b)]) => (&**a * &**b).into(),
        ("quot" | "rem" | "div" | "mod", [_, IntInf(b)]) if b.is_zero() => {
            return fault("this division is undefined");
        }
        ("quot", [IntInf(a), IntInf(b)]) => (&**a / &**b).into(),
        ("rem", [IntInf(a), IntInf(b)]) => (&**a % &**b).into(),
        ("div", [IntInf(a), IntInf(b)]) => ((&**a - floor_rem(a, b)) / &**b).into(),
        ("mod", [IntInf(a), IntInf(b)]) => floor_rem(a, b).into(),
        ("and", [IntInf(a), IntInf(b)]) => (&**a & &**b).into(),
        ("or", [IntInf(a), IntInf(b)]) => (&**a | &**b).into(),
        ("xor", [IntInf(a), IntInf(b)]) => (&**a ^ &**b).into(),
        ("shift_left", [IntInf(a), Bits(n @ ..=MOST)]) => (&**a << *n as usize).into(),
        ("shift_right", [IntInf(a), Bits(n)]) => (&**a >> *n as usize).into(),
        ("gcd", [IntInf(a), IntInf(b)]) if a.is_zero() && b.is_zero() => IBig::ZERO.into(),
        ("gcd", [IntInf(a), IntInf(b)]) => IBig::from((&**a).gcd(&**b)).into(),
        ("compare", [IntInf(a), IntInf(b)]) => (a.cmp(b) as i64).into(),
        ("from_word", [Bits(word), negative]) => {
            (IBig::from(*word) - (IBig::from(negative.bits()?) << 64)).into()
        }
        ("low_word", [IntInf(a)]) => Bits(&**a & u64::MAX),
        ("fits_word", [IntInf(a)]) => i64::try_from(&**a).is_ok().into(),
        ("bit_length", [IntInf(a)]) => Bits((&**a).unsigned_abs().bit_len() as u64),
        ("format", [IntInf(a), Bits(radix @ 2..=36)]) => {
            text(&a.in_radix(*radix as u8).to_string().to_uppercase())
        }
        _ => return Ok(None),
    }))
}

/// The rounding mode is always to nearest.
fn real(name: &str, args: &[Val]) -> Result<Option<Val>, Stop> {
    Ok(match (name, args) {
        ("rounding", _) => Some(0.into()),
        ("narrow", [Val::Bits(x), Val::Bits(0)]) => {
            Some(Val::Bits((f64::from_bits(*x) as f32).to_bits().into()))
        }
        ("parse", [numeral, Val::Bits(length), negative, single]) => {
            let sign = if negative.bits()? == 0 { "" } else { "-" };
            let numeral = sign.to_owned() + &read(numeral, *length)?;
            let single = single.bits()? != 0;
            let x = if single { numeral.parse::<f32>().map(f64::from) } else { numeral.parse() };
            x.ok().map(|x| Val::Bits(x.to_bits()))
        }
        (_, [Val::Bits(x), detail]) if detail.bits()? < MOST => {
            let x = f64::from_bits(*x);
            let is_signed = x < 0.0 || name == "exact" && x == 0.0 && x.is_sign_negative();
            let magnitude = magnitude(name, x.abs(), detail.bits()? as usize);
            magnitude.map(|digits| text(&if is_signed { format!("-{digits}") } else { digits }))
        }
        _ => None,
    })
}

/// As `Real.fmt` writes it. `detail` is a count of digits, or for `exact` whether `x` is a single.
fn magnitude(format: &str, x: f64, detail: usize) -> Option<String> {
    let significant = |numeral: String| {
        let (mantissa, exponent) = numeral.split_once('e')?;
        Some((mantissa.replace('.', ""), exponent.parse::<i64>().ok()?))
    };
    Some(match format {
        "scientific" | "fixed" | "general" | "exact" if !x.is_finite() => {
            x.to_string().to_lowercase()
        }
        "scientific" => format!("{x:.detail$E}"),
        "fixed" => format!("{x:.detail$}"),
        "general" => {
            let (digits, exponent) = significant(format!("{x:.*e}", detail.checked_sub(1)?))?;
            let digits = &digits[..digits.trim_end_matches('0').len().max(1)];
            let with_point = |digits: &str, at: usize| match digits.split_at(at) {
                (whole, "") => whole.to_owned(),
                (whole, fraction) => format!("{whole}.{fraction}"),
            };
            let (before, whole) =
                ("0".repeat((-exponent).max(0) as usize), exponent.max(0) as usize + 1);
            let fixed = with_point(&format!("{before}{digits:0<whole$}"), whole);
            let scientific = format!("{}E{exponent}", with_point(digits, 1));
            if scientific.len() < fixed.len() { scientific } else { fixed }
        }
        "exact" => {
            let shortest = if detail == 0 { format!("{x:e}") } else { format!("{:e}", x as f32) };
            match significant(shortest)? {
                (digits, exponent) if x == 0.0 || exponent == -1 => format!("0.{digits}"),
                (digits, exponent) => format!("0.{digits}E{}", exponent + 1),
            }
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::magnitude;

    #[test]
    fn reals_are_written_as_the_basis_specifies() {
        for (format, x, detail, expected) in [
            ("general", 100.0, 12, "100"),
            ("general", 1000.0, 12, "1E3"),
            ("general", 12.345, 4, "12.35"),
            ("general", 0.01, 12, "0.01"),
            ("general", 0.00012, 12, "1.2E-4"),
            ("general", 0.0, 12, "0"),
            ("scientific", 1250.0, 2, "1.25E3"),
            ("fixed", 2.5, 0, "2"),
            ("fixed", f64::NAN, 3, "nan"),
            ("exact", 12.5, 0, "0.125E2"),
            ("exact", 0.1f32.into(), 1, "0.1"),
        ] {
            assert_eq!(magnitude(format, x, detail).unwrap(), expected);
        }
    }
}
