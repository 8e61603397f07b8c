//! Sums of rows by group.

use fearless_simd::{Level, dispatch};
use ndarray::{Array2, ArrayView2};

use super::dense::is_zero;
use super::nearest::values;
use crate::graph::MISSING;

/// Each cluster's sum of rows, and how many of them are not zero.
pub fn sums_of(points: ArrayView2<'_, f32>, clusters: &[u32], k: usize) -> (Array2<f32>, Vec<f32>) {
    let (width, mut sums, mut sizes) =
        (points.ncols(), vec![0.0; k * points.ncols()], vec![0.0; k]);
    dispatch!(Level::new(), _ => {
        for (row, &cluster) in points.outer_iter().zip(clusters) {
            if cluster != MISSING {
                let sum = &mut sums[cluster as usize * width..][..width];
                sum.iter_mut().zip(values(row)).for_each(|(sum, value)| *sum += value);
                sizes[cluster as usize] += f32::from(!is_zero(row));
            }
        }
    });
    (Array2::from_shape_vec((k, width), sums).expect("a row for each cluster"), sizes)
}
