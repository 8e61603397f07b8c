//! Dense linear algebra whose rounding does not depend on the number of threads.

use ndarray::parallel::prelude::*;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, ArrayViewMut1, Axis, s};

use super::factor::eigen;

/// A shorter row is what rounding leaves of a zero one.
const LEAST_LENGTH: f32 = 1e-5;
const BLOCK: usize = 1024;
/// Principal components are found from about this many rows.
const COMPONENT_ROWS: usize = 1 << 15;

/// A row of an array that is stored by rows.
#[inline]
pub fn values<T>(row: ArrayView1<'_, T>) -> &[T] {
    row.to_slice().expect("rows are contiguous")
}

#[inline]
pub fn values_mut<T>(row: ArrayViewMut1<'_, T>) -> &mut [T] {
    row.into_slice().expect("rows are contiguous")
}

#[inline]
pub fn is_zero(row: ArrayView1<'_, f32>) -> bool {
    row.iter().all(|&value| value == 0.0)
}

/// Scales each row to unit length. A zero row stays zero.
pub fn normalise(rows: &mut Array2<f32>) {
    rows.outer_iter_mut().into_par_iter().for_each(|mut row| {
        let length = row.dot(&row).sqrt();
        row *= if length > LEAST_LENGTH { length.recip() } else { 0.0 };
    });
}

/// Centres the rows that are not zero, and scales them to unit length.
pub fn standardise(rows: &mut Array2<f32>) {
    let (mut sum, mut count) = (Array1::<f64>::zeros(rows.ncols()), 0.0);
    for row in rows.outer_iter().filter(|row| !is_zero(*row)) {
        sum.zip_mut_with(&row, |sum, &value| *sum += f64::from(value));
        count += 1.0;
    }
    let mean = sum.mapv(|sum| (sum / count) as f32);
    rows.outer_iter_mut()
        .into_par_iter()
        .filter(|row| !is_zero(row.view()))
        .for_each(|mut row| row -= &mean);
    normalise(rows);
}

pub fn product(rows: ArrayView2<'_, f32>, by: ArrayView2<'_, f32>) -> Array2<f32> {
    let mut result = Array2::zeros((rows.nrows(), by.ncols()));
    let blocks = result.axis_chunks_iter_mut(Axis(0), BLOCK).into_par_iter();
    blocks.zip(rows.axis_chunks_iter(Axis(0), BLOCK)).for_each(|(mut result, rows)| {
        ndarray::linalg::general_mat_mul(1.0, &rows, &by, 0.0, &mut result);
    });
    result
}

/// The dot product of each column of `a` with each of `b`.
pub fn inner_products(a: ArrayView2<'_, f32>, b: ArrayView2<'_, f32>) -> Array2<f64> {
    let blocks = a.axis_chunks_iter(Axis(0), 4 * BLOCK).into_par_iter();
    let blocks = blocks.zip(b.axis_chunks_iter(Axis(0), 4 * BLOCK));
    let parts: Vec<_> = blocks.map(|(a, b)| a.t().dot(&b)).collect();
    Array2::from_shape_fn((a.ncols(), b.ncols()), |cell| {
        parts.iter().map(|part| f64::from(part[cell])).sum()
    })
}

/// The right singular vectors as columns, and the singular values, the largest first.
pub fn right_singular_vectors(rows: ArrayView2<'_, f32>) -> (Array2<f32>, Vec<f32>) {
    let (vectors, values) = eigen(&inner_products(rows, rows));
    let singular_values = values.iter().map(|square| square.max(0.0).sqrt() as f32).collect();
    (vectors.mapv(|entry| entry as f32), singular_values)
}

/// Views side by side, each times its weight, on their first `dimensions` principal components and at
/// unit length. Further dimensions than they have stay zero.
pub fn join(views: &[(ArrayView2<'_, f32>, f32)], dimensions: usize) -> Array2<f32> {
    let nodes = views[0].0.nrows();
    let side_by_side = |rows: ndarray::Slice| {
        let parts: Vec<_> =
            views.iter().map(|(view, weight)| &view.slice_axis(Axis(0), rows) * *weight).collect();
        ndarray::concatenate(Axis(1), &Vec::from_iter(parts.iter().map(|part| part.view())))
            .expect("equally many rows")
    };
    let sample =
        side_by_side(ndarray::Slice::new(0, None, nodes.div_ceil(COMPONENT_ROWS) as isize));
    let (components, _) = right_singular_vectors(sample.view());
    let kept = dimensions.min(components.ncols());
    let mut joined = Array2::zeros((nodes, dimensions));
    joined.axis_chunks_iter_mut(Axis(0), BLOCK).into_par_iter().enumerate().for_each(
        |(block, mut rows)| {
            let wide = side_by_side((block * BLOCK..block * BLOCK + rows.nrows()).into());
            rows.slice_mut(s![.., ..kept]).assign(&wide.dot(&components.slice(s![.., ..kept])));
        },
    );
    normalise(&mut joined);
    joined
}
