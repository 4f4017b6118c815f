//! Products by number-theoretic transforms modulo three primes of 50 bits, with a word for each coefficient.
//!
//! Node `k` of a level holds a polynomial modulo `x^2m - w[k]^2`, and splits it into nodes `2k` and
//! `2k + 1`, modulo `x^m - w[k]` and `x^m + w[k]`. Splitting stops at one vector, where a schoolbook
//! product costs no more than the last three levels would, and needs no shuffles. Residues are
//! reduced lazily, after Harvey, "Faster arithmetic for number-theoretic transforms".

use super::{DIGIT_MASK, LANES, Vector, lanes_for, splat};
use std::arch::x86_64::*;
use std::cell::RefCell;

/// The most words in the shorter operand, so that a coefficient is less than the product of the primes.
pub const LONGEST: usize = 1 << 21;

/// In rising order, each with a number that has no square root. Each is 1 modulo 2^24.
const PRIMES: [(u64, u64); 3] =
    [(0x3_ffff_db00_0001, 5), (0x3_ffff_dc00_0001, 3), (0x3_ffff_e400_0001, 5)];

/// A node of up to this many vectors fits in the first cache, and is transformed level by level.
const CACHED: usize = 256;

const fn times(a: u64, b: u64, prime: u64) -> u64 {
    (a as u128 * b as u128 % prime as u128) as u64
}

const fn power(base: u64, exponent: u64, prime: u64) -> u64 {
    if exponent == 0 {
        return 1;
    }
    let rest = power(times(base, base, prime), exponent / 2, prime);
    if exponent % 2 == 1 { times(rest, base, prime) } else { rest }
}

/// A constant to multiply by, with its quotient by the prime as a fraction of 52 bits.
#[derive(Clone, Copy)]
struct Factor(u64, u64);

impl Factor {
    const fn new(value: u64, prime: u64) -> Self {
        Self(value, (((value as u128) << 52) / prime as u128) as u64)
    }

    const fn inverse_of(value: u64, prime: u64) -> Self {
        Self::new(power(value, prime - 2, prime), prime)
    }
}

// `w` for each prime. That of a short transform starts that of a long one.
thread_local!(static ROOTS: RefCell<[Vec<Factor>; 3]> = RefCell::default());

fn extend_roots(roots: &mut Vec<Factor>, count: usize, (prime, non_square): (u64, u64)) {
    if roots.is_empty() {
        roots.push(Factor::new(1, prime));
    }
    while roots.len() < count {
        let root = power(non_square, (prime - 1) / (4 * roots.len() as u64), prime);
        for index in 0..roots.len() {
            roots.push(Factor::new(times(roots[index].0, root, prime), prime));
        }
    }
}

/// Arithmetic modulo one prime, `p`.
#[derive(Clone, Copy)]
struct Field<'a> {
    prime: u64,
    roots: &'a [Factor],
    minus_one: Factor,
}

/// Takes `bound` from the lanes that reach it.
#[inline]
#[target_feature(enable = "avx512f")]
fn reduced(x: Vector, bound: u64) -> Vector {
    _mm512_min_epu64(x, _mm512_sub_epi64(x, splat(bound)))
}

impl Field<'_> {
    /// From below `4p` to below `2p`.
    #[inline]
    #[target_feature(enable = "avx512ifma")]
    fn scaled(self, x: Vector, Factor(value, fraction): Factor) -> Vector {
        let zero = _mm512_setzero_si512();
        let quotient = _mm512_madd52hi_epu64(zero, x, splat(fraction));
        let product = _mm512_madd52lo_epu64(zero, x, splat(value));
        let left = _mm512_madd52lo_epu64(product, quotient, splat((1 << 52) - self.prime));
        _mm512_and_si512(left, splat(DIGIT_MASK))
    }

    /// From below `2p` to below `4p`.
    #[inline]
    #[target_feature(enable = "avx512f")]
    fn minus(self, x: Vector, y: Vector) -> Vector {
        _mm512_sub_epi64(_mm512_add_epi64(x, splat(2 * self.prime)), y)
    }

    /// Appends the transform of `words`, which has `length` vectors with lanes below `4p`.
    #[target_feature(enable = "avx512ifma")]
    fn append_transform(self, data: &mut Vec<Vector>, words: &[u64], length: usize) {
        let start = data.len();
        data.extend(words.chunks(LANES).map(|words| {
            // SAFETY: these lanes lie within the chunk.
            let x =
                unsafe { _mm512_maskz_loadu_epi64(lanes_for(words.len()), words.as_ptr().cast()) };
            let low = _mm512_and_si512(x, splat((1 << 50) - 1));
            _mm512_madd52lo_epu64(low, _mm512_srli_epi64::<50>(x), splat((1 << 50) - self.prime))
        }));
        // While the upper half of a node is zero, both its children are copies of the lower.
        let size = (data.len() - start).next_power_of_two();
        data.resize(start + size, _mm512_setzero_si512());
        (1..length / size).for_each(|_| data.extend_from_within(start..start + size));
        for (node, data) in data[start..].chunks_exact_mut(size).enumerate() {
            self.transform::<false>(data, node);
        }
    }

    /// Takes a node down to its leaves, or back up and multiplied by its length.
    #[target_feature(enable = "avx512ifma")]
    fn transform<const BACK: bool>(self, data: &mut [Vector], node: usize) {
        let length = data.len();
        if length <= CACHED {
            for step in 0..length.ilog2() {
                let level = if BACK { length.ilog2() - 1 - step } else { step };
                for (index, data) in data.chunks_exact_mut(length >> level).enumerate() {
                    self.butterflies::<BACK>(data, (node << level) + index);
                }
            }
            return;
        }
        if !BACK {
            self.butterflies::<BACK>(data, node);
        }
        self.transform::<BACK>(&mut data[..length / 2], 2 * node);
        self.transform::<BACK>(&mut data[length / 2..], 2 * node + 1);
        if BACK {
            self.butterflies::<BACK>(data, node);
        }
    }

    /// Lanes stay below `4p` on the way down, and below `2p` on the way back.
    #[inline]
    #[target_feature(enable = "avx512ifma")]
    fn butterflies<const BACK: bool>(self, data: &mut [Vector], node: usize) {
        // Between two powers of two, `-1 / w[k]` is `w` read backwards.
        let root = match node.checked_ilog2() {
            _ if !BACK => self.roots[node],
            Some(level) => self.roots[node ^ ((1 << level) - 1)],
            None => self.minus_one,
        };
        let (low, high) = data.split_at_mut(data.len() / 2);
        for (x, y) in low.iter_mut().zip(high) {
            (*x, *y) = if BACK {
                let sum = reduced(_mm512_add_epi64(*x, *y), 2 * self.prime);
                (sum, self.scaled(self.minus(*y, *x), root))
            } else {
                let (x, y) = (reduced(*x, 2 * self.prime), self.scaled(*y, root));
                (_mm512_add_epi64(x, y), self.minus(x, y))
            };
        }
    }

    /// Multiplies each leaf by the same one of `others`, or by itself, and divides it by 2^52.
    #[target_feature(enable = "avx512ifma")]
    fn multiply_leaves(self, leaves: &mut [Vector], others: &mut [Vector]) {
        let (prime, zero) = (self.prime, _mm512_setzero_si512());
        let lowest = |x| reduced(reduced(x, 2 * prime), prime);
        // Newton's step doubles the 24 bits in which the prime is its own inverse.
        let step = |x: u64| x.wrapping_mul(2_u64.wrapping_sub(prime.wrapping_mul(x)));
        let inverse = splat(step(step(prime)));
        others.iter_mut().for_each(|other| *other = lowest(*other));
        for (node, leaf) in leaves.iter_mut().enumerate() {
            let x = lowest(*leaf);
            // SAFETY: a vector is eight words.
            let factors: &[u64; LANES] =
                unsafe { std::mem::transmute(others.get(node).unwrap_or(&x)) };
            // What passes the top comes in at the bottom, times `w` or `-w`.
            let signed = if node % 2 == 0 { x } else { self.minus(zero, x) };
            let wrapped = reduced(self.scaled(signed, self.roots[node / 2]), prime);
            let rotations = [
                x,
                _mm512_alignr_epi64::<7>(x, wrapped),
                _mm512_alignr_epi64::<6>(x, wrapped),
                _mm512_alignr_epi64::<5>(x, wrapped),
                _mm512_alignr_epi64::<4>(x, wrapped),
                _mm512_alignr_epi64::<3>(x, wrapped),
                _mm512_alignr_epi64::<2>(x, wrapped),
                _mm512_alignr_epi64::<1>(x, wrapped),
            ];
            let (mut low, mut high) = (zero, splat(prime));
            for (rotation, &factor) in rotations.into_iter().zip(factors) {
                low = _mm512_madd52lo_epu64(low, rotation, splat(factor));
                high = _mm512_madd52hi_epu64(high, rotation, splat(factor));
            }
            // Montgomery's reduction.
            let multiple = _mm512_madd52lo_epu64(zero, low, inverse);
            let high = _mm512_add_epi64(high, _mm512_srli_epi64::<52>(low));
            let left = _mm512_sub_epi64(high, _mm512_madd52hi_epu64(zero, multiple, splat(prime)));
            *leaf = reduced(left, 2 * prime);
        }
    }
}

#[target_feature(enable = "avx512ifma")]
pub fn multiply(out: &mut [u64], a: &[u64], b: &[u64]) {
    let length = out.len().div_ceil(LANES).next_power_of_two();
    let mut roots = ROOTS.take();
    for (roots, prime) in roots.iter_mut().zip(PRIMES) {
        extend_roots(roots, length / 2, prime);
    }
    let fields = [0, 1, 2].map(|index| {
        let prime = PRIMES[index].0;
        Field { prime, roots: &roots[index], minus_one: Factor::new(prime - 1, prime) }
    });
    let mut data = Vec::with_capacity(4 * length);
    for field in fields {
        let start = data.len();
        field.append_transform(&mut data, a, length);
        if !std::ptr::eq(a, b) {
            field.append_transform(&mut data, b, length);
        }
        let (product, other) = data[start..].split_at_mut(length);
        field.multiply_leaves(product, other);
        field.transform::<true>(product, 0);
        data.truncate(start + length);
    }
    recombine(out, fields, &data);
    ROOTS.set(roots);
}

/// Finds each coefficient from its residues by Garner's method, and carries.
#[target_feature(enable = "avx512ifma")]
fn recombine(out: &mut [u64], fields: [Field; 3], residues: &[Vector]) {
    const P: u64 = PRIMES[0].0;
    const Q: u64 = PRIMES[1].0;
    const R: u64 = PRIMES[2].0;
    let (length, [_, q, r]) = (residues.len() / 3, fields);
    let scales = [P, Q, R].map(|prime| {
        Factor::new(times(prime - (prime - 1) / length as u64, 1 << 52, prime), prime)
    });
    let mut carry = 0;
    for (index, out) in out.chunks_mut(LANES).enumerate() {
        let residue = |n: usize| fields[n].scaled(residues[n * length + index], scales[n]);
        // The coefficient is `x + P * (y + Q * z)`.
        let x = reduced(residue(0), P);
        let y = reduced(q.scaled(q.minus(residue(1), x), const { Factor::inverse_of(P, Q) }), Q);
        let z = r.scaled(r.minus(residue(2), x), const { Factor::inverse_of(P, R) });
        let z = reduced(r.scaled(r.minus(z, y), const { Factor::inverse_of(Q, R) }), R);
        // SAFETY: a vector is eight words.
        let [x, y, z]: [[u64; LANES]; 3] = unsafe { std::mem::transmute([x, y, z]) };
        for (lane, out) in out.iter_mut().enumerate() {
            let (low, high) = z[lane].carrying_mul(Q, y[lane]);
            let sum = u128::from(low) * u128::from(P) + u128::from(x[lane]) + carry;
            *out = sum as u64;
            carry = (sum >> 64) + u128::from(high) * u128::from(P);
        }
    }
}
