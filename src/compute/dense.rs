//! Dense linear algebra whose rounding does not depend on the number of threads.

use std::ops::Range;

use ndarray::parallel::prelude::*;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, ArrayViewMut1, ArrayViewMut2, Axis, s};

use super::factor::eigen;
use super::huge_pages::zeroed_on_huge_pages;
use super::rng::spaced;

/// A shorter row is what rounding leaves of a zero one.
pub const LEAST_LENGTH: f32 = 1e-5;
const BLOCK: usize = 1024;
/// Principal components are found from about this many rows.
pub const COMPONENT_ROWS: usize = 1 << 14;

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

#[inline(always)]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    sum_of_pairs(a, b, |a, b| a * b)
}

/// In sixteen sums without fused multiply-adds, so every instruction set gives the same bits.
#[inline(always)]
pub fn sum_of_pairs(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let ((a_lines, a_rest), (b_lines, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let mut sums = [0.0; 16];
    for (a, b) in a_lines.iter().zip(b_lines) {
        for lane in 0..16 {
            sums[lane] += term(a[lane], b[lane]);
        }
    }
    // Seeing how the sums are folded, the compiler would vectorise the loop in pairs.
    let sums = std::hint::black_box(sums);
    let quarter: [f32; 4] = std::array::from_fn(|lane| {
        (sums[lane] + sums[lane + 8]) + (sums[lane + 4] + sums[lane + 12])
    });
    let rest = a_rest.iter().zip(b_rest).fold(0.0, |sum, (&a, &b)| sum + term(a, b));
    (quarter[0] + quarter[2]) + (quarter[1] + quarter[3]) + rest
}

/// Scales each row to unit length. A zero row stays zero.
pub fn normalise(rows: &mut Array2<f32>) {
    rows.outer_iter_mut().into_par_iter().for_each(normalise_row);
}

#[inline]
pub fn length(row: ArrayView1<'_, f32>) -> f32 {
    row.to_slice().map_or_else(|| row.dot(&row), |values| dot(values, values)).sqrt()
}

pub fn normalise_row(mut row: ArrayViewMut1<'_, f32>) {
    let length = length(row.view());
    row *= if length > LEAST_LENGTH { length.recip() } else { 0.0 };
}

/// That of the rows that are not zero.
pub fn mean(rows: ArrayView2<'_, f32>) -> Array1<f32> {
    let (mut sum, mut count) = (Array1::<f64>::zeros(rows.ncols()), 0.0_f64);
    for row in rows.outer_iter().filter(|row| !is_zero(*row)) {
        sum.zip_mut_with(&row, |sum, &value| *sum += f64::from(value));
        count += 1.0;
    }
    sum.mapv(|sum| (sum / count.max(1.0)) as f32)
}

/// Centres the rows that are not zero, and scales them to unit length.
pub fn standardise(rows: &mut Array2<f32>) {
    let mean = mean(rows.view());
    rows.outer_iter_mut()
        .into_par_iter()
        .filter(|row| !is_zero(row.view()))
        .for_each(|mut row| row -= &mean);
    normalise(rows);
}

pub fn is_finite(rows: &Array2<f32>) -> bool {
    // Without an early exit, the loop is vectorised.
    let blocks = rows.axis_chunks_iter(Axis(0), BLOCK).into_par_iter();
    blocks.all(|block| block.fold(true, |all, value| all & value.is_finite()))
}

/// In parallel: `fill` gets a range of rows, and those rows, which start at zero.
pub fn from_blocks(
    rows: usize,
    width: usize,
    fill: impl Fn(Range<usize>, ArrayViewMut2<'_, f32>) + Sync,
) -> Array2<f32> {
    let mut result = Array2::from_shape_vec((rows, width), zeroed_on_huge_pages(rows * width))
        .expect("whole rows");
    let blocks = result.axis_chunks_iter_mut(Axis(0), BLOCK / 4).into_par_iter().enumerate();
    blocks.for_each(|(number, block)| {
        fill(number * BLOCK / 4..number * BLOCK / 4 + block.nrows(), block);
    });
    result
}

/// These rows of `rows`.
pub fn select(rows: ArrayView2<'_, f32>, numbers: &[u32]) -> Array2<f32> {
    from_blocks(numbers.len(), rows.ncols(), |range, mut block| {
        for (mut row, &number) in block.outer_iter_mut().zip(&numbers[range]) {
            row.assign(&rows.row(number as usize));
        }
    })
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

/// For each of some views, what its rows are multiplied by, so that the products add up to the views
/// side by side, each times its weight, on their first `dimensions` principal components. Further
/// dimensions than they have stay zero. `samples` holds the same rows of each.
pub fn projections(samples: &[(ArrayView2<'_, f32>, f32)], dimensions: usize) -> Vec<Array2<f32>> {
    let parts = Vec::from_iter(samples.iter().map(|(sample, weight)| sample * *weight));
    let wide = ndarray::concatenate(Axis(1), &Vec::from_iter(parts.iter().map(|part| part.view())));
    let (components, _) = right_singular_vectors(wide.expect("equally many rows").view());
    let (kept, mut first) = (dimensions.min(components.ncols()), 0);
    let of_view = |(sample, weight): &(ArrayView2<'_, f32>, f32)| {
        let mut projection = Array2::zeros((sample.ncols(), dimensions));
        let part = components.slice(s![first..first + sample.ncols(), ..kept]);
        projection.slice_mut(s![.., ..kept]).scaled_add(*weight, &part);
        first += sample.ncols();
        projection
    };
    samples.iter().map(of_view).collect()
}

/// The views under their [`projections`], at unit length.
pub fn join(views: &[(ArrayView2<'_, f32>, f32)], dimensions: usize) -> Array2<f32> {
    let nodes = views[0].0.nrows();
    let sampled = spaced(nodes, COMPONENT_ROWS);
    let samples = Vec::from_iter(views.iter().map(|&(view, _)| select(view, &sampled)));
    let weighted = samples.iter().zip(views).map(|(sample, &(_, weight))| (sample.view(), weight));
    let projections = projections(&Vec::from_iter(weighted), dimensions);
    let mut joined = from_blocks(nodes, dimensions, |rows, mut block| {
        for ((view, _), projection) in views.iter().zip(&projections) {
            let rows = view.slice_axis(Axis(0), rows.clone().into());
            ndarray::linalg::general_mat_mul(1.0, &rows, projection, 1.0, &mut block);
        }
    });
    normalise(&mut joined);
    joined
}
