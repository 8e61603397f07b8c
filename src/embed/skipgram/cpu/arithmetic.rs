//! The vector arithmetic on rows.
//!
//! Every pointer that these functions take must lead to `stride` values, which no other thread
//! writes meanwhile, nor reads if the function writes them. That is their whole safety contract.

use fearless_simd::f32x4;
use fearless_simd::prelude::*;

use super::rows::LINE;

/// A row's dot products are taken this many at a time.
pub const DOTS: usize = 4;

#[derive(Clone, Copy)]
pub struct Arithmetic<S> {
    pub simd: S,
    /// A multiple of [`LINE`].
    pub stride: usize,
}

impl<S: Simd> Arithmetic<S> {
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

    /// The dot products of some rows with each of four `others`. Each row comes with the index in
    /// `dots` at which its four belong.
    #[inline(always)]
    pub unsafe fn dots(
        self,
        mut rows: &[(usize, *const f32)],
        others: &[*const f32; DOTS],
        dots: &mut [f32],
    ) {
        // SAFETY: the module's contract.
        unsafe {
            while rows.len() > 4 || rows.len() == 3 {
                self.dots_of::<3>(&mut rows, others, dots);
            }
            while rows.len() >= 2 {
                self.dots_of::<2>(&mut rows, others, dots);
            }
            if !rows.is_empty() {
                self.dots_of::<1>(&mut rows, others, dots);
            }
        }
    }

    /// Those of the first so many rows, which it takes. Each value that is loaded serves several products.
    #[inline(always)]
    unsafe fn dots_of<const ROWS: usize>(
        self,
        rows: &mut &[(usize, *const f32)],
        others: &[*const f32; DOTS],
        dots: &mut [f32],
    ) {
        let rows = rows.split_off(..ROWS).expect("there are so many");
        let mut sums = [[self.splat(0.0); DOTS]; ROWS];
        for vector in 0..self.vectors() {
            let mut values = [self.splat(0.0); ROWS];
            // SAFETY: the module's contract.
            unsafe {
                for (values, &(_, row)) in values.iter_mut().zip(rows) {
                    *values = self.load(row, vector);
                }
                for (column, &other) in others.iter().enumerate() {
                    let other: S::f32s = self.load(other, vector);
                    for (sums, values) in sums.iter_mut().zip(values) {
                        sums[column] = values.mul_add(other, sums[column]);
                    }
                }
            }
        }
        for (&(index, _), sums) in rows.iter().zip(&sums) {
            self.sum_four(sums).store_slice(&mut dots[index..][..DOTS]);
        }
    }

    /// Turns each dot product into its pair's coefficient. A weight is positive for the label
    /// true and negative for false. The lengths are equal, and a multiple of [`LINE`].
    #[inline(always)]
    pub fn coefficients(self, dots: &mut [f32], weights: &[f32]) {
        for (dots, weights) in
            dots.chunks_exact_mut(Self::LANES).zip(weights.chunks_exact(Self::LANES))
        {
            let exponent = S::f32s::from_slice(self.simd, dots) * -std::f32::consts::LOG2_E;
            let odds = self.power_of_two(exponent.max(-40.0).min(40.0));
            let weights = S::f32s::from_slice(self.simd, weights);
            (weights.max(0.0) - weights.abs() / (odds + 1.0)).store_slice(dots);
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

    /// Gives the sum of `coefficient * row` over `terms` to `sink`, straight from the registers.
    #[inline(always)]
    pub unsafe fn combine(self, terms: impl Terms, sink: &mut impl GradientSink<S>) {
        let mut first = 0;
        // SAFETY: the module's contract; each block ends within the row.
        unsafe {
            while first + 8 <= self.vectors() {
                self.combine_block::<8>(terms.clone(), first, sink);
                first += 8;
            }
            if first + 4 <= self.vectors() {
                self.combine_block::<4>(terms.clone(), first, sink);
                first += 4;
            }
            if first + 2 <= self.vectors() {
                self.combine_block::<2>(terms.clone(), first, sink);
                first += 2;
            }
            if first < self.vectors() {
                self.combine_block::<1>(terms, first, sink);
            }
        }
    }

    #[inline(always)]
    unsafe fn combine_block<const VECTORS: usize>(
        self,
        terms: impl Terms,
        first: usize,
        sink: &mut impl GradientSink<S>,
    ) {
        let mut sums = [self.splat(0.0); VECTORS];
        // SAFETY: the caller's block ends within the row.
        unsafe {
            for (coefficient, row) in terms {
                let coefficient = self.splat(coefficient);
                for (vector, sum) in sums.iter_mut().enumerate() {
                    *sum = coefficient.mul_add(self.load::<S::f32s>(row, first + vector), *sum);
                }
            }
            for (vector, &sum) in sums.iter().enumerate() {
                sink.take(self, first + vector, sum);
            }
        }
    }

    /// Gives a row of integers to `sink`, as floats.
    #[inline(always)]
    pub unsafe fn convert(self, sum: *const i32, sink: &mut impl GradientSink<S>) {
        for vector in 0..self.vectors() {
            // SAFETY: the module's contract.
            unsafe { sink.take(self, vector, self.load::<S::i32s>(sum, vector).to_float()) };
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
}

/// The (coefficient, row) terms of a gradient.
pub trait Terms: Iterator<Item = (f32, *const f32)> + Clone {}
impl<T: Iterator<Item = (f32, *const f32)> + Clone> Terms for T {}

/// Where a gradient goes, one vector at a time.
pub trait GradientSink<S: Simd> {
    unsafe fn take(&mut self, arithmetic: Arithmetic<S>, vector: usize, value: S::f32s);
}

/// Writes to a row, or adds to it.
pub struct Keep<const ADD: bool>(pub *mut f32);

impl<S: Simd, const ADD: bool> GradientSink<S> for Keep<ADD> {
    #[inline(always)]
    unsafe fn take(&mut self, arithmetic: Arithmetic<S>, vector: usize, mut value: S::f32s) {
        // SAFETY: the module's contract.
        unsafe {
            if ADD {
                value += arithmetic.load::<S::f32s>(self.0, vector);
            }
            arithmetic.store(self.0, vector, value);
        }
    }
}

/// Scales, rounds, and writes to a sum or adds to it.
pub struct Round<const ADD: bool> {
    pub sum: *mut i32,
    pub scale: f32,
}

impl<S: Simd, const ADD: bool> GradientSink<S> for Round<ADD> {
    #[inline(always)]
    unsafe fn take(&mut self, arithmetic: Arithmetic<S>, vector: usize, value: S::f32s) {
        let mut rounded: S::i32s = (value * self.scale).round_ties_even().to_int();
        // SAFETY: the module's contract.
        unsafe {
            if ADD {
                rounded += arithmetic.load::<S::i32s>(self.sum, vector);
            }
            arithmetic.store(self.sum, vector, rounded);
        }
    }
}

/// Moves a row by `factor` times the gradient, before its length is known. Few moves are too
/// long, and those are taken back in part.
pub struct Move<S: Simd> {
    row: *mut f32,
    factor: f32,
    squares: [S::f32s; 2],
}

impl<S: Simd> Move<S> {
    #[inline(always)]
    pub fn new(arithmetic: Arithmetic<S>, row: *mut f32, factor: f32) -> Self {
        Self { row, factor, squares: [arithmetic.splat(0.0); 2] }
    }

    /// The second move, by the same gradient, that cuts this one to `clip`, if it needs one.
    #[inline(always)]
    pub fn correction(self, clip: f32) -> Option<Self> {
        let square = (self.squares[0] + self.squares[1]).reduce_sum();
        if square * self.factor * self.factor > clip * clip {
            std::hint::cold_path();
            return Some(Self { factor: clip / square.sqrt() - self.factor, ..self });
        }
        None
    }
}

impl<S: Simd> GradientSink<S> for Move<S> {
    #[inline(always)]
    unsafe fn take(&mut self, arithmetic: Arithmetic<S>, vector: usize, value: S::f32s) {
        self.squares = [self.squares[1], value.mul_add(value, self.squares[0])];
        // SAFETY: the module's contract.
        unsafe {
            let moved = value.mul_add(self.factor, arithmetic.load::<S::f32s>(self.row, vector));
            arithmetic.store(self.row, vector, moved);
        }
    }
}
