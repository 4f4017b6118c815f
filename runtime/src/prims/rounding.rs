//! The processor's rounding mode, which belongs to the thread.

use std::ffi::c_int;

/// In the order of `WeftRounding.code`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Nearest,
    Down,
    Up,
    ToZero,
}

const MODES: [Mode; 4] = [Mode::Nearest, Mode::Down, Mode::Up, Mode::ToZero];

/// `FE_TONEAREST`, `FE_DOWNWARD`, `FE_UPWARD` and `FE_TOWARDZERO` of `<fenv.h>`.
#[cfg(target_arch = "x86_64")]
const C_MODES: [c_int; 4] = [0, 0x400, 0x800, 0xc00];
#[cfg(target_arch = "aarch64")]
const C_MODES: [c_int; 4] = [0, 0x80_0000, 0x40_0000, 0xc0_0000];

#[link(name = "m")]
unsafe extern "C" {
    safe fn fegetround() -> c_int;
    safe fn fesetround(mode: c_int) -> c_int;
}

impl Mode {
    pub fn current() -> Self {
        MODES[weft_real_rounding()]
    }

    /// Whether an inexact result of this sign moves away from zero. Not for `Nearest`.
    pub fn rounds_away(self, negative: bool) -> bool {
        self == if negative { Self::Down } else { Self::Up }
    }
}

#[unsafe(no_mangle)]
extern "C" fn weft_real_rounding() -> usize {
    let current = fegetround();
    C_MODES.iter().position(|&mode| mode == current).expect("IEEE 754 has four rounding modes")
}

#[unsafe(no_mangle)]
extern "C" fn weft_real_set_rounding(mode: usize) {
    fesetround(C_MODES[mode]);
}

/// Operations that the compiler cannot see into, so that each rounds in the mode of its moment.
macro_rules! in_current_mode {
    ($($name:ident($($arg:ident: $ty:ty),*) -> $result:ty = $body:expr;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name($($arg: $ty),*) -> $result {
            $body
        }
    )*};
}

in_current_mode! {
    weft_real32_add(x: f32, y: f32) -> f32 = x + y;
    weft_real32_sub(x: f32, y: f32) -> f32 = x - y;
    weft_real32_mul(x: f32, y: f32) -> f32 = x * y;
    weft_real32_div(x: f32, y: f32) -> f32 = x / y;
    weft_real32_sqrt(x: f32) -> f32 = x.sqrt();
    weft_real32_from_int(n: i64) -> f32 = n as f32;
    weft_real32_from_double(x: f64) -> f32 = x as f32;
    weft_real64_add(x: f64, y: f64) -> f64 = x + y;
    weft_real64_sub(x: f64, y: f64) -> f64 = x - y;
    weft_real64_mul(x: f64, y: f64) -> f64 = x * y;
    weft_real64_div(x: f64, y: f64) -> f64 = x / y;
    weft_real64_sqrt(x: f64) -> f64 = x.sqrt();
    weft_real64_from_int(n: i64) -> f64 = n as f64;
}

/// Rounds to a single in the given mode, whatever the current one is.
#[unsafe(no_mangle)]
extern "C" fn weft_real_narrow(x: f64, mode: usize) -> f32 {
    // In any mode this is one of the two neighbours of `x`.
    let near = x as f32;
    if x.is_nan() || f64::from(near) == x {
        return near;
    }
    let (below, above) =
        if f64::from(near) < x { (near, near.next_up()) } else { (near.next_down(), near) };
    let up = match MODES[mode] {
        Mode::Down => false,
        Mode::Up => true,
        Mode::ToZero => x < 0.0,
        Mode::Nearest => {
            // An infinity stands where the next power of two would. The sum is exact.
            const BEYOND: f64 = f64::from_bits((1023 + 128) << 52);
            let [low, high] = [below, above].map(|end| f64::from(end).clamp(-BEYOND, BEYOND));
            let middle = (low + high) / 2.0;
            x > middle || x == middle && above.to_bits() & 1 == 0
        }
    };
    if up { above } else { below }
}
