//! Vectors in a byte a value. They take a quarter of the memory, the disk and the traffic, and a
//! cosine between two of them is off by about 0.002.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, ArrayViewMut2, Axis};
use rayon::prelude::*;

use super::dense::{self, LEAST_LENGTH, values, values_mut};
use super::huge_pages::zeroed_on_huge_pages;
use super::logarithms::ROUNDER;
use super::rng::spaced;
use super::sparse::add_scaled;

/// Rows are padded with zeros to whole cache lines.
pub const LINE: usize = 64;
/// A thread makes so many rows at a time, which stay in its cache as floats.
const BLOCK: usize = 256;

/// A row is its bytes times its scale.
#[derive(Debug)]
pub struct Compact {
    bytes: Vec<i8>,
    /// Where the first row starts, so that none straddles more cache lines than it fills.
    start: usize,
    width: usize,
    scales: Vec<f32>,
}

/// Some consecutive rows.
#[derive(Clone, Copy)]
pub struct Block<'a> {
    bytes: &'a [i8],
    scales: &'a [f32],
    stride: usize,
}

impl<'a> Block<'a> {
    /// Each as [`Compact::row`] gives it.
    #[inline(always)]
    pub fn rows(self) -> impl Iterator<Item = (&'a [i8], &'a f32)> {
        self.bytes.chunks_exact(self.stride).zip(self.scales)
    }
}

impl Compact {
    pub fn zeroed(rows: usize, width: usize) -> Self {
        let bytes = zeroed_on_huge_pages::<i8>(rows * width.next_multiple_of(LINE) + 2 * LINE);
        Self { start: bytes.as_ptr().align_offset(2 * LINE), bytes, width, scales: vec![0.0; rows] }
    }

    pub fn new(rows: ArrayView2<'_, f32>) -> Self {
        Self::from_blocks(rows.nrows(), rows.ncols(), |range, mut block| {
            block.assign(&rows.slice_axis(Axis(0), range.into()));
        })
    }

    /// `fill` sets every value of the rows in a range. All rows are never floats at once.
    pub fn from_blocks(
        rows: usize,
        width: usize,
        fill: impl Fn(Range<usize>, ArrayViewMut2<'_, f32>) + Sync,
    ) -> Self {
        let mut compact = Self::zeroed(rows, width);
        compact.refill(|range, _, block| fill(range, block));
        compact
    }

    /// The same, in this memory. `fill` also gets the rows that it replaces.
    pub fn refill(
        &mut self,
        fill: impl Fn(Range<usize>, Block<'_>, ArrayViewMut2<'_, f32>) + Sync,
    ) {
        let (stride, width) = (self.stride(), self.width);
        let bytes = self.bytes[self.start..].par_chunks_mut(BLOCK * stride);
        let blocks = bytes.zip(self.scales.par_chunks_mut(BLOCK)).enumerate();
        let buffer = || Array2::zeros((BLOCK, width));
        blocks.for_each_init(buffer, |buffer, (number, (bytes, scales))| {
            let mut block = buffer.slice_axis_mut(Axis(0), (..scales.len()).into());
            fill(
                number * BLOCK..number * BLOCK + scales.len(),
                Block { bytes, scales, stride },
                block.view_mut(),
            );
            dispatch!(Level::new(), _ => {
                let rows = block.outer_iter().zip(bytes.chunks_exact_mut(stride));
                for ((row, bytes), scale) in rows.zip(scales) {
                    *scale = round(values(row), bytes);
                }
            });
        });
    }

    /// Rows of unit length from the bytes of [`Self::unpadded`]; `None` unless those fill the shape.
    pub fn from_directions(rows: usize, width: usize, bytes: &[i8]) -> Option<Self> {
        if bytes.is_empty() || rows.checked_mul(width)? != bytes.len() {
            return None;
        }
        let mut compact = Self::zeroed(rows, width);
        let stride = compact.stride();
        let padded = compact.bytes[compact.start..].par_chunks_exact_mut(stride);
        padded.zip(bytes.par_chunks(width)).for_each(|(row, bytes)| {
            row[..width].copy_from_slice(bytes);
        });
        compact.scales.fill(1.0);
        compact.normalise();
        Some(compact)
    }

    /// The bytes, row after row.
    pub fn unpadded(&self) -> std::borrow::Cow<'_, [i8]> {
        match self.width == self.stride() {
            true => self.bytes[self.start..][..self.row_count() * self.width].into(),
            false => {
                let rows = (0..self.row_count()).flat_map(|row| &self.row(row).0[..self.width]);
                rows.copied().collect()
            }
        }
    }

    pub fn row_count(&self) -> usize {
        self.scales.len()
    }

    pub fn width(&self) -> usize {
        self.width
    }

    #[inline(always)]
    pub fn stride(&self) -> usize {
        self.width.next_multiple_of(LINE)
    }

    /// A row's bytes, with their padding, and its scale.
    #[inline(always)]
    pub fn row(&self, row: usize) -> (&[i8], &f32) {
        (&self.bytes[self.start + row * self.stride()..][..self.stride()], &self.scales[row])
    }

    pub fn is_zero(&self, row: u32) -> bool {
        self.scales[row as usize] == 0.0
    }

    /// Writes these rows to `block`.
    pub fn expand_into(
        &self,
        rows: impl Iterator<Item = usize>,
        mut block: ArrayViewMut2<'_, f32>,
    ) {
        dispatch!(Level::new(), _ => {
            for (row, floats) in rows.zip(block.outer_iter_mut()) {
                let (bytes, &scale) = self.row(row);
                expand(bytes, scale, values_mut(floats));
            }
        });
    }

    pub fn select(&self, rows: &[u32]) -> Array2<f32> {
        dense::from_blocks(rows.len(), self.width, |range, block| {
            self.expand_into(rows[range].iter().map(|&row| row as usize), block);
        })
    }

    pub fn expanded(&self) -> Array2<f32> {
        dense::from_blocks(self.row_count(), self.width, |rows, block| {
            self.expand_into(rows, block)
        })
    }

    /// At most `count` rows, the same for every view.
    fn sample(&self, count: usize) -> Array2<f32> {
        self.select(&spaced(self.row_count(), count))
    }

    /// Scales each row to unit length, by a scale that follows from its bytes alone.
    pub fn normalise(&mut self) {
        let stride = self.stride();
        let bytes = self.bytes[self.start..].par_chunks_mut(BLOCK * stride);
        bytes.zip(self.scales.par_chunks_mut(BLOCK)).for_each(|(bytes, scales)| {
            dispatch!(Level::new(), _ => {
                for (bytes, scale) in bytes.chunks_exact_mut(stride).zip(scales) {
                    let square: i32 = bytes.iter().map(|&byte| i32::from(byte).pow(2)).sum();
                    let length = (square as f32).sqrt();
                    if length * *scale > LEAST_LENGTH {
                        *scale = length.recip();
                    } else {
                        bytes.fill(0);
                        *scale = 0.0;
                    }
                }
            })
        });
    }

    /// Centres the rows that are not zero, and scales them to unit length.
    pub fn standardise(&mut self) {
        let seen = Vec::from_iter(self.scales.iter().map(|&scale| f32::from(scale != 0.0)));
        self.subtract(&self.weighted_mean(&seen));
        self.normalise();
    }

    /// From each row that is not zero.
    pub fn subtract(&mut self, mean: &Array1<f32>) {
        let mean = values(mean.view());
        self.refill(|_, earlier, mut block| {
            dispatch!(Level::new(), _ => {
                for ((bytes, &scale), floats) in earlier.rows().zip(block.outer_iter_mut()) {
                    let (floats, share) = (values_mut(floats), f32::from(scale != 0.0));
                    expand(bytes, scale, floats);
                    add_scaled(floats, -share, mean);
                }
            })
        });
    }

    /// Adds `factor` times each row of `other`.
    pub fn add(&mut self, other: &Self, factor: f32) {
        self.refill(|rows, earlier, mut block| {
            other.expand_into(rows, block.view_mut());
            dispatch!(Level::new(), _ => {
                for ((bytes, &scale), floats) in earlier.rows().zip(block.outer_iter_mut()) {
                    for (value, &byte) in values_mut(floats).iter_mut().zip(bytes) {
                        *value = factor * *value + scale * f32::from(byte);
                    }
                }
            })
        });
    }

    pub fn weighted_mean(&self, weights: &[f32]) -> Array1<f32> {
        const ROWS_A_SUM: usize = 1 << 12;
        let sum = |(number, weights): (usize, &[f32])| {
            let weighted =
                (number * ROWS_A_SUM..).zip(weights).map(|(row, &weight)| (row, 0, weight));
            self.sums(weighted, 1).row(0).mapv(f64::from)
        };
        let sums: Vec<_> = weights.par_chunks(ROWS_A_SUM).enumerate().map(sum).collect();
        let total = weights.iter().copied().map(f64::from).sum::<f64>().max(f64::MIN_POSITIVE);
        let sum = sums.into_iter().fold(Array1::<f64>::zeros(self.width), |sum, part| sum + part);
        sum.mapv(|sum| (sum / total) as f32)
    }

    /// For each of `k` groups, the sum of its terms, each a row, its group and its weight.
    pub fn sums(&self, terms: impl Iterator<Item = (usize, usize, f32)>, k: usize) -> Array2<f32> {
        let mut sums = Array2::zeros((k, self.width));
        dispatch!(Level::new(), _ => {
            for (row, group, weight) in terms {
                let (bytes, scale) = self.row(row);
                for (sum, &byte) in values_mut(sums.row_mut(group)).iter_mut().zip(bytes) {
                    *sum += weight * scale * f32::from(byte);
                }
            }
        });
        sums
    }

    /// Each group's mean direction, at unit length. A row whose group is not below `k` is in none.
    pub fn centres(&self, groups: &[u32], k: usize) -> Array2<f32> {
        let terms = groups.iter().enumerate().map(|(row, &group)| (row, group as usize, 1.0));
        let mut centres = self.sums(terms.filter(|&(_, group, _)| group < k), k);
        dense::normalise(&mut centres);
        centres
    }

    /// The products of so many pairs of a row and a vector; 0 where `pair` gives none.
    pub fn products<'v>(
        &self,
        count: usize,
        pair: impl Fn(usize) -> Option<(u32, ArrayView1<'v, f32>)> + Sync,
    ) -> Vec<f32> {
        let products = dense::from_blocks(count, 1, |pairs, mut products| {
            let mut floats = Array1::zeros(self.width);
            dispatch!(Level::new(), _ => {
                for (pair, product) in pairs.map(&pair).zip(&mut products) {
                    if let Some((row, vector)) = pair {
                        let (bytes, &scale) = self.row(row as usize);
                        expand(bytes, scale, values_mut(floats.view_mut()));
                        *product = dense::dot(values(floats.view()), values(vector));
                    }
                }
            });
        });
        products.into_raw_vec_and_offset().0
    }
}

/// As [`dense::join`].
pub fn join(views: &[(&Compact, f32)], dimensions: usize) -> Compact {
    let samples = Vec::from_iter(views.iter().map(|(view, _)| view.sample(dense::COMPONENT_ROWS)));
    let weighted = samples.iter().zip(views).map(|(sample, &(_, weight))| (sample.view(), weight));
    let projections = dense::projections(&Vec::from_iter(weighted), dimensions);
    let mut joined = Compact::from_blocks(views[0].0.row_count(), dimensions, |rows, mut block| {
        block.fill(0.0);
        for ((view, _), projection) in views.iter().zip(&projections) {
            let mut floats = Array2::zeros((rows.len(), view.width));
            view.expand_into(rows.clone(), floats.view_mut());
            ndarray::linalg::general_mat_mul(1.0, &floats, projection, 1.0, &mut block);
        }
    });
    joined.normalise();
    joined
}

#[inline(always)]
fn expand(bytes: &[i8], scale: f32, floats: &mut [f32]) {
    floats.iter_mut().zip(bytes).for_each(|(value, &byte)| *value = scale * f32::from(byte));
}

/// Returns the scale.
#[inline(always)]
fn round(floats: &[f32], bytes: &mut [i8]) -> f32 {
    // The bits of numbers that are not negative sort as the numbers do.
    let largest =
        f32::from_bits(floats.iter().map(|value| value.abs().to_bits()).fold(0, u32::max));
    let scale = if largest > 1e-30 { largest / f32::from(i8::MAX) } else { 0.0 };
    let factor = if scale > 0.0 { scale.recip() } else { 0.0 };
    for (byte, value) in bytes.iter_mut().zip(floats) {
        *byte = (value * factor + ROUNDER).to_bits() as i8;
    }
    scale
}

impl Clone for Compact {
    /// The copy's rows must start on cache lines too.
    fn clone(&self) -> Self {
        let mut copy =
            Self { scales: self.scales.clone(), ..Self::zeroed(self.row_count(), self.width) };
        let length = self.row_count() * self.stride();
        copy.bytes[copy.start..][..length].copy_from_slice(&self.bytes[self.start..][..length]);
        copy
    }
}
