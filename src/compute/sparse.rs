//! A sparse matrix times a dense one.
//!
//! The sparse matrix is a function from a row's number to its (column, value) entries, so it need
//! not be stored. A row's terms are added in the order of its entries and without fused
//! multiply-adds, so every instruction set gives the same bits.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use ndarray::parallel::prelude::*;
use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, NdFloat};

use super::dense::{values, values_mut};
use super::simd::prefetch;
use super::sparse_rows::SparseRows;

/// A thread lists the entries of at most this many rows at a time.
const MOST_BLOCK_ROWS: usize = 256;
/// The dense row of the entry this far ahead is asked for early.
const ENTRIES_AHEAD: usize = 16;
/// A smaller dense matrix stays in the cache, and prefetching it only costs time.
const CACHED_VALUES: usize = 1 << 17;
const VALUES_IN_A_LINE: usize = 16;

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
        block.offsets.clear();
        block.offsets.push(0);
        for (row, sum) in (number * block_rows..).zip(sums.outer_iter_mut()) {
            prepare(row, values_mut(sum));
            // Chained iterators run much faster under `for_each` than under `extend`.
            entries_of(row as u32).into_iter().for_each(|entry| block.entries.push(entry));
            block.offsets.push(block.entries.len());
        }
        add_entries(sums, &block.offsets, &block.entries, dense);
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
    offsets: Vec<usize>,
}

/// Adds the product of some `rows` of a stored matrix to `sums`, on this thread.
pub fn add_rows_product(
    sums: ArrayViewMut2<'_, f32>,
    matrix: &SparseRows,
    rows: Range<usize>,
    dense: ArrayView2<'_, f32>,
) {
    let dense = dense.as_slice().expect("the layout is standard");
    add_entries(sums, &matrix.offsets()[rows.start..=rows.end], matrix.entries(), dense);
}

/// Each row's entries lie between two `offsets`.
fn add_entries(
    mut sums: ArrayViewMut2<'_, f32>,
    offsets: &[usize],
    entries: &[(u32, f32)],
    dense: &[f32],
) {
    let width = sums.ncols();
    dispatch!(Level::new(), _ => {
        for (sum, ends) in sums.outer_iter_mut().zip(offsets.windows(2)) {
            let mut row = Row { entries, range: ends[0]..ends[1], dense, width, done: 0 };
            let sum = values_mut(sum);
            row.add_in_parts_of::<80>(sum);
            row.add_in_parts_of::<64>(sum);
            row.add_in_parts_of::<48>(sum);
            row.add_in_parts_of::<24>(sum);
            row.add_in_parts_of::<16>(sum);
            row.add_in_parts_of::<4>(sum);
            row.add_in_parts_of::<1>(sum);
        }
    });
}

/// One row's product, of which so many columns are `done`.
struct Row<'a> {
    entries: &'a [(u32, f32)],
    range: Range<usize>,
    dense: &'a [f32],
    width: usize,
    done: usize,
}

impl Row<'_> {
    /// The sums of so many columns stay in registers.
    #[inline(always)]
    fn add_in_parts_of<const COLUMNS: usize>(&mut self, sum: &mut [f32]) {
        while let Some(part) = sum[self.done..].first_chunk_mut::<COLUMNS>() {
            let (mut sums, dense) = (*part, &self.dense[self.done.min(self.dense.len())..]);
            for index in self.range.clone() {
                if let Some(&(coming, _)) = self.entries.get(index + ENTRIES_AHEAD)
                    && dense.len() > CACHED_VALUES
                {
                    let first = dense.as_ptr().wrapping_add(coming as usize * self.width);
                    // A row need not start on a cache line, so its last value may lie in one more.
                    for column in (0..COLUMNS).step_by(VALUES_IN_A_LINE).chain([COLUMNS - 1]) {
                        prefetch(first.wrapping_add(column));
                    }
                }
                let (column, value) = self.entries[index];
                add_scaled(&mut sums, value, &dense[column as usize * self.width..][..COLUMNS]);
            }
            *part = sums;
            self.done += COLUMNS;
        }
    }
}
