//! The product of a number and one word, which is the inner loop of multiplication and division.

/// What becomes of the product.
pub const STORE: u8 = 0;
pub const ADD: u8 = 1;
pub const SUBTRACT: u8 = 2;

/// Puts `words * factor` into as many words of `out`, and gives the word that is carried or borrowed.
#[inline(always)]
pub fn row<const MODE: u8>(out: &mut [u64], words: &[u64], factor: u64) -> u64 {
    #[cfg(target_arch = "x86_64")]
    if words.len() >= 4 && is_x86_feature_detected!("adx") && is_x86_feature_detected!("bmi2") {
        // SAFETY: the processor has the instructions.
        return unsafe { with_adx::<MODE>(out, words, factor) };
    }
    portable::<MODE>(out, words, factor)
}

#[inline(always)]
pub(super) fn portable<const MODE: u8>(out: &mut [u64], words: &[u64], factor: u64) -> u64 {
    // `out - x` is `!(!out + x)`.
    let flip = if MODE == SUBTRACT { u64::MAX } else { 0 };
    out.iter_mut().zip(words).fold(0, |carry, (out, &word)| {
        let addend = if MODE == STORE { 0 } else { *out ^ flip };
        let (low, high) = word.carrying_mul_add(factor, addend, carry);
        *out = low ^ flip;
        high
    })
}

/// Keeps two chains of carries, in the carry and overflow flags, which the compiler cannot do.
///
/// # Safety
/// The processor has ADX and BMI2, and there are at least four words.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
unsafe fn with_adx<const MODE: u8>(out: &mut [u64], words: &[u64], factor: u64) -> u64 {
    macro_rules! step {
        ($offset:literal, $carry_in:literal, $carry_out:literal) => {
            concat!(
                "mulx ",
                $carry_out,
                ", {low}, [{words} + ",
                $offset,
                "]\n",
                "adcx {low}, ",
                $carry_in,
                "\n",
                ".if {mode} == {add}\n",
                "adox {low}, [{out} + ",
                $offset,
                "]\n",
                ".elseif {mode} == {subtract}\n",
                "mov ",
                $carry_in,
                ", [{out} + ",
                $offset,
                "]\n",
                "not ",
                $carry_in,
                "\n",
                "adox {low}, ",
                $carry_in,
                "\n",
                "not {low}\n",
                ".endif\n",
                "mov [{out} + ",
                $offset,
                "], {low}",
            )
        };
    }
    let odd = words.len() % 4;
    let (out, words) = (out[..words.len()].split_at_mut(odd), words.split_at(odd));
    let mut carry = portable::<MODE>(out.0, words.0, factor);
    // SAFETY: both slices hold the same positive multiple of four words, and the loop touches no others.
    unsafe {
        std::arch::asm!(
            "xor {low:e}, {low:e}",
            "2:",
            step!(0, "{carry}", "{high}"),
            step!(8, "{high}", "{carry}"),
            step!(16, "{carry}", "{high}"),
            step!(24, "{high}", "{carry}"),
            // These leave the flags alone.
            "lea {words}, [{words} + 32]",
            "lea {out}, [{out} + 32]",
            "lea rcx, [rcx - 4]",
            "jrcxz 3f",
            "jmp 2b",
            "3:",
            "adcx {carry}, rcx",
            "adox {carry}, rcx",
            mode = const MODE,
            add = const ADD,
            subtract = const SUBTRACT,
            out = inout(reg) out.1.as_mut_ptr() => _,
            words = inout(reg) words.1.as_ptr() => _,
            carry = inout(reg) carry,
            low = out(reg) _,
            high = out(reg) _,
            inout("rcx") words.1.len() => _,
            in("rdx") factor,
            options(nostack),
        );
    }
    carry
}
