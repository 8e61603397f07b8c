//! A sparse matrix times a dense one.
//!
//! The sparse matrix is a function from a row's number to its (column, value) entries, so it need
//! not be stored. A row's terms are added in the order of its entries and without fused
//! multiply-adds, so every instruction set gives the same bits.

use fearless_simd::{Level, dispatch};
use ndarray::parallel::prelude::*;
use ndarray::{Array2, ArrayView2, Axis, NdFloat};

use super::dense::{values, values_mut};
use super::simd::prefetch;

/// A thread lists the entries of at most this many rows at a time.
const MOST_BLOCK_ROWS: usize = 256;
/// The dense row of the entry this far ahead is asked for early.
const ENTRIES_AHEAD: usize = 16;
/// The hardware fetches the rest of a longer row by itself.
const MOST_FETCHED_VALUES: usize = 144;
const VALUES_IN_A_LINE: usize = 16;

/// The product of a sparse matrix of `row_count` rows with `dense`.
pub fn product<Entries: IntoIterator<Item = (u32, f32)>>(
    row_count: usize,
    entries_of: impl Fn(u32) -> Entries + Sync,
    dense: ArrayView2<'_, f32>,
) -> Array2<f32> {
    let mut result = Array2::zeros((row_count, dense.ncols()));
    add_product(&mut result, |_, _| {}, entries_of, dense);
    result
}

/// Adds the product to `result`. `prepare` first gets each row of `result` with its number, so
/// that clearing or scaling it takes no further pass over memory.
pub fn add_product<Entries: IntoIterator<Item = (u32, f32)>>(
    result: &mut Array2<f32>,
    prepare: impl Fn(usize, &mut [f32]) + Sync,
    entries_of: impl Fn(u32) -> Entries + Sync,
    dense: ArrayView2<'_, f32>,
) {
    assert_eq!(result.ncols(), dense.ncols());
    let dense = dense.as_standard_layout();
    let dense = dense.as_slice().expect("the layout is standard");
    // A few long rows should still keep every thread busy.
    let block_rows =
        (result.nrows() / (8 * rayon::current_num_threads())).clamp(1, MOST_BLOCK_ROWS);
    let blocks = result.axis_chunks_iter_mut(Axis(0), block_rows).into_par_iter().enumerate();
    blocks.for_each_init(Block::default, |block, (number, mut sums)| {
        block.entries.clear();
        block.row_ends.clear();
        for (row, sum) in (number * block_rows..).zip(sums.outer_iter_mut()) {
            prepare(row, values_mut(sum));
            // Chained iterators run much faster under `for_each` than under `extend`.
            entries_of(row as u32).into_iter().for_each(|entry| block.entries.push(entry));
            block.row_ends.push(block.entries.len());
        }
        block.add_product(sums.as_slice_mut().expect("the result is stored by rows"), dense);
    });
}

/// Adds the product of one sparse row with `dense` to `sum`, for work that goes a row at a time.
#[inline]
pub fn add_row_product<T: NdFloat>(
    sum: &mut [T],
    entries: impl IntoIterator<Item = (u32, T)>,
    dense: ArrayView2<'_, T>,
) {
    for (column, value) in entries {
        add_scaled(sum, value, values(dense.row(column as usize)));
    }
}

#[inline(always)]
pub(super) fn add_scaled<T: NdFloat>(sum: &mut [T], factor: T, row: &[T]) {
    for (sum, &value) in sum.iter_mut().zip(row) {
        *sum += factor * value;
    }
}

/// The entries of some consecutive rows. Listing them lets the product look ahead across rows.
#[derive(Default)]
struct Block {
    entries: Vec<(u32, f32)>,
    row_ends: Vec<usize>,
}

impl Block {
    fn add_product(&self, sums: &mut [f32], dense: &[f32]) {
        let width = sums.len() / self.row_ends.len();
        let fetched_lines = width.min(MOST_FETCHED_VALUES).div_ceil(VALUES_IN_A_LINE);
        dispatch!(Level::new(), _ => {
            let mut start = 0;
            for (row, &end) in self.row_ends.iter().enumerate() {
                let sum = &mut sums[row * width..][..width];
                for index in start..end {
                    if let Some(&(coming, _)) = self.entries.get(index + ENTRIES_AHEAD) {
                        let first = dense.as_ptr().wrapping_add(coming as usize * width);
                        for line in 0..fetched_lines {
                            prefetch(first.wrapping_add(line * VALUES_IN_A_LINE));
                        }
                    }
                    let (column, value) = self.entries[index];
                    add_scaled(sum, value, &dense[column as usize * width..][..width]);
                }
                start = end;
            }
        });
    }
}
