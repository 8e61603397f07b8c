//! The vector arithmetic on rows.
//!
//! Every pointer that these functions take must lead to `stride` values, which no other thread
//! writes meanwhile, nor reads if the function writes them. That is their whole safety contract.

use fearless_simd::f32x4;
use fearless_simd::prelude::*;

use super::rows::LINE;

/// Dot products are taken this many at a time: enough to hide the latency of a multiply-add.
pub const DOTS: usize = 8;

#[derive(Clone, Copy)]
pub struct Kernels<S> {
    pub simd: S,
    /// A multiple of [`LINE`].
    pub stride: usize,
}

impl<S: Simd> Kernels<S> {
    const LANES: usize = S::f32s::LEN;

    #[inline(always)]
    unsafe fn load<V: SimdBase<S>>(self, from: *const V::Element, vector: usize) -> V {
        // SAFETY: callers stay within the row.
        V::from_slice(self.simd, unsafe {
            std::slice::from_raw_parts(from.add(vector * V::LEN), V::LEN)
        })
    }

    #[inline(always)]
    unsafe fn store<V: SimdBase<S>>(self, to: *mut V::Element, vector: usize, value: V) {
        // SAFETY: callers stay within the row.
        value.store_slice(unsafe {
            std::slice::from_raw_parts_mut(to.add(vector * V::LEN), V::LEN)
        });
    }

    #[inline(always)]
    fn vectors(self) -> usize {
        self.stride / LINE * (LINE / Self::LANES)
    }

    #[inline(always)]
    fn splat(self, value: f32) -> S::f32s {
        S::f32s::splat(self.simd, value)
    }

    /// The sums of the lanes of four vectors.
    #[inline(always)]
    fn sum_four(self, vectors: &[S::f32s]) -> f32x4<S> {
        let mut folded = [f32x4::splat(self.simd, 0.0); 4];
        for (folded, vector) in folded.iter_mut().zip(vectors) {
            *folded = f32x4::from_slice(self.simd, &vector.as_slice()[..4]);
            for block in 1..Self::LANES / 4 {
                *folded += f32x4::from_slice(self.simd, &vector.as_slice()[4 * block..][..4]);
            }
        }
        let [a, b, c, d] = folded;
        let (ab, cd) = (a.unzip_low(b) + a.unzip_high(b), c.unzip_low(d) + c.unzip_high(d));
        ab.unzip_low(cd) + ab.unzip_high(cd)
    }

    /// The dot products of `row` with each of `others`.
    #[inline(always)]
    pub unsafe fn dots(self, row: *const f32, others: &[*const f32; DOTS], dots: &mut [f32; DOTS]) {
        let mut sums = [self.splat(0.0); DOTS];
        for vector in 0..self.vectors() {
            // SAFETY: the module's contract.
            unsafe {
                let own: S::f32s = self.load(row, vector);
                for (sum, &other) in sums.iter_mut().zip(others) {
                    *sum = own.mul_add(self.load::<S::f32s>(other, vector), *sum);
                }
            }
        }
        self.sum_four(&sums[..4]).store_slice(&mut dots[..4]);
        self.sum_four(&sums[4..]).store_slice(&mut dots[4..]);
    }

    /// Turns each dot product into `true_weight - weight * sigmoid(dot)`. The lengths are equal,
    /// and a multiple of [`LINE`].
    #[inline(always)]
    pub fn coefficients(self, dots: &mut [f32], true_weights: &[f32], weights: &[f32]) {
        let weights = true_weights.chunks_exact(Self::LANES).zip(weights.chunks_exact(Self::LANES));
        for (dots, (true_weights, weights)) in dots.chunks_exact_mut(Self::LANES).zip(weights) {
            let exponent = S::f32s::from_slice(self.simd, dots) * -std::f32::consts::LOG2_E;
            let odds = self.power_of_two(exponent.max(-40.0).min(40.0));
            let expected = S::f32s::from_slice(self.simd, weights) / (odds + 1.0);
            (S::f32s::from_slice(self.simd, true_weights) - expected).store_slice(dots);
        }
    }

    /// Taylor's series around the nearest whole exponent: within 3e-6, relatively.
    #[inline(always)]
    fn power_of_two(self, exponent: S::f32s) -> S::f32s {
        let whole = exponent.round_ties_even();
        let rest = (exponent - whole) * std::f32::consts::LN_2;
        let mut power = self.splat(1.0 / 120.0);
        for term in [1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
            power = power.mul_add(rest, term);
        }
        let shift = whole.to_int::<S::i32s>().cast_unsigned() << 23;
        S::f32s::from_bits(power.to_bits() + shift)
    }

    /// Writes the sum of `coefficient * row` over `terms` to `sum`, or adds it if `ADD`.
    /// Returns the squares of the result, summed in each lane.
    #[inline(always)]
    pub unsafe fn combine<const ADD: bool>(
        self,
        terms: impl Iterator<Item = (f32, *const f32)> + Clone,
        sum: *mut f32,
    ) -> S::f32s {
        let (mut first, mut squares) = (0, self.splat(0.0));
        // SAFETY: the module's contract; each block ends within the row.
        unsafe {
            while first + 8 <= self.vectors() {
                squares += self.combine_block::<8, ADD>(terms.clone(), sum, first);
                first += 8;
            }
            if first + 4 <= self.vectors() {
                squares += self.combine_block::<4, ADD>(terms.clone(), sum, first);
                first += 4;
            }
            if first + 2 <= self.vectors() {
                squares += self.combine_block::<2, ADD>(terms.clone(), sum, first);
                first += 2;
            }
            if first < self.vectors() {
                squares += self.combine_block::<1, ADD>(terms, sum, first);
            }
        }
        squares
    }

    #[inline(always)]
    unsafe fn combine_block<const VECTORS: usize, const ADD: bool>(
        self,
        terms: impl Iterator<Item = (f32, *const f32)>,
        sum: *mut f32,
        first: usize,
    ) -> S::f32s {
        let mut sums = [self.splat(0.0); VECTORS];
        let mut squares = [self.splat(0.0); 2];
        // SAFETY: the caller's block ends within the row.
        unsafe {
            for (vector, own) in sums.iter_mut().enumerate().filter(|_| ADD) {
                *own = self.load(sum, first + vector);
            }
            for (coefficient, row) in terms {
                let coefficient = self.splat(coefficient);
                for (vector, own) in sums.iter_mut().enumerate() {
                    *own = coefficient.mul_add(self.load::<S::f32s>(row, first + vector), *own);
                }
            }
            for (vector, own) in sums.into_iter().enumerate() {
                self.store(sum, first + vector, own);
                squares[vector % 2] = own.mul_add(own, squares[vector % 2]);
            }
        }
        squares[0] + squares[1]
    }

    /// Rounds `scale * gradient` to integers, and writes them to `sum`, or adds them if `ADD`.
    #[inline(always)]
    pub unsafe fn round_into<const ADD: bool>(
        self,
        gradient: *const f32,
        scale: f32,
        sum: *mut i32,
    ) {
        for vector in 0..self.vectors() {
            // SAFETY: the module's contract.
            unsafe {
                let scaled = self.load::<S::f32s>(gradient, vector) * scale;
                let mut rounded: S::i32s = scaled.round_ties_even().to_int();
                if ADD {
                    rounded += self.load::<S::i32s>(sum, vector);
                }
                self.store(sum, vector, rounded);
            }
        }
    }

    #[inline(always)]
    pub unsafe fn add_sums(self, other: *const i32, sum: *mut i32) {
        for vector in 0..self.vectors() {
            // SAFETY: the module's contract.
            unsafe {
                let total = self.load::<S::i32s>(sum, vector) + self.load::<S::i32s>(other, vector);
                self.store(sum, vector, total);
            }
        }
    }

    /// Turns a sum into floats in place. Returns their squares, summed in each lane.
    #[inline(always)]
    pub unsafe fn make_floats(self, sum: *mut i32) -> S::f32s {
        let (mut squares, mut other_squares) = (self.splat(0.0), self.splat(0.0));
        for vector in 0..self.vectors() {
            // SAFETY: the module's contract; both types have the same size and alignment.
            unsafe {
                let value: S::f32s = self.load::<S::i32s>(sum, vector).to_float();
                self.store(sum.cast::<f32>(), vector, value);
                (squares, other_squares) = (other_squares, value.mul_add(value, squares));
            }
        }
        squares + other_squares
    }

    /// Moves `row` by `factor * direction`, cut to the length `clip`.
    #[inline(always)]
    pub unsafe fn move_row(
        self,
        row: *mut f32,
        direction: *const f32,
        squares: S::f32s,
        factor: f32,
        clip: f32,
    ) {
        let square = squares.reduce_sum();
        let mut factor = factor;
        // As a branch, this lets the move start before the length is known.
        if square * factor * factor > clip * clip {
            std::hint::cold_path();
            factor = clip / square.sqrt();
        }
        for vector in 0..self.vectors() {
            // SAFETY: the module's contract.
            unsafe {
                let moved = self
                    .load::<S::f32s>(direction, vector)
                    .mul_add(factor, self.load::<S::f32s>(row, vector));
                self.store(row, vector, moved);
            }
        }
    }
}
