//! Sums of rows by group. A row whose group is not below `k` is in none.

use fearless_simd::{Level, dispatch};
use ndarray::{Array2, ArrayView1, ArrayView2, Axis};
use rayon::prelude::*;

use super::dense::{is_zero, values};
use super::sparse::add_scaled;

/// Fewer rows than this are not worth another thread.
const ROWS_A_THREAD: usize = 8192;

/// Each group's sum of rows, and how many of them are not zero.
pub fn sums_of(rows: ArrayView2<'_, f32>, groups: &[u32], k: usize) -> (Array2<f32>, Vec<f32>) {
    weighted_sums(rows, groups, k, |_| 1.0)
}

/// The same, with each row multiplied by its `weight`.
///
/// The threads share out the groups, not the rows, so each sum is taken in the order of the rows.
pub fn weighted_sums(
    rows: ArrayView2<'_, f32>,
    groups: &[u32],
    k: usize,
    weight: impl Fn(ArrayView1<'_, f32>) -> f32 + Sync,
) -> (Array2<f32>, Vec<f32>) {
    let width = rows.ncols();
    let mut sums = Array2::zeros((k, width));
    let mut sizes = vec![0.0; k];
    let threads = (rows.nrows() / ROWS_A_THREAD).clamp(1, rayon::current_num_threads());
    let share = k.div_ceil(threads).max(1);
    let shares = sums.axis_chunks_iter_mut(Axis(0), share).into_par_iter().enumerate();
    shares.zip(sizes.par_chunks_mut(share)).for_each(|((number, mut sums), sizes)| {
        let sums = sums.as_slice_mut().expect("the sums are stored by rows");
        // A copy, since neighbouring threads' sizes lie in the same cache line.
        let mut counts = sizes.to_vec();
        dispatch!(Level::new(), _ => {
            for (row, &group) in rows.outer_iter().zip(groups) {
                let index = (group as usize).wrapping_sub(number * share);
                if index < counts.len() {
                    add_scaled(&mut sums[index * width..][..width], weight(row), values(row));
                    counts[index] += f32::from(!is_zero(row));
                }
            }
        });
        sizes.copy_from_slice(&counts);
    });
    (sums, sizes)
}
