//! Each operation as plainly as it can be written, in double precision and on one thread.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2};

pub fn product(left: ArrayView2<'_, f64>, right: ArrayView2<'_, f64>) -> Array2<f64> {
    Array2::from_shape_fn((left.nrows(), right.ncols()), |(row, column)| {
        (0..left.ncols()).map(|inner| left[(row, inner)] * right[(inner, column)]).sum()
    })
}

pub fn sparse_product(sparse: &[Vec<(u32, f32)>], dense: ArrayView2<'_, f64>) -> Array2<f64> {
    Array2::from_shape_fn((sparse.len(), dense.ncols()), |(row, column)| {
        let term =
            |&(inner, value): &(u32, f32)| f64::from(value) * dense[(inner as usize, column)];
        sparse[row].iter().map(term).sum()
    })
}

pub fn group_sums(rows: ArrayView2<'_, f64>, groups: &[u32], k: usize) -> Array2<f64> {
    Array2::from_shape_fn((k, rows.ncols()), |(group, column)| {
        let members = (0..rows.nrows()).filter(|&row| groups[row] as usize == group);
        members.map(|row| rows[(row, column)]).sum()
    })
}

/// All of `candidates` with their products with `point`, the highest first. Equals keep their order.
pub fn ranked(
    point: ArrayView1<'_, f64>,
    rows: ArrayView2<'_, f64>,
    candidates: impl Iterator<Item = usize>,
) -> Vec<(usize, f64)> {
    let mut ranked = Vec::from_iter(candidates.map(|row| (row, (&point * &rows.row(row)).sum())));
    ranked.sort_by(|(_, a), (_, b)| b.partial_cmp(a).expect("the products are numbers"));
    ranked
}

pub fn softmax(logits: ArrayView1<'_, f64>) -> Array1<f64> {
    logits.mapv(|logit| 1.0 / logits.iter().map(|other| (other - logit).exp()).sum::<f64>())
}

/// A symmetric matrix's eigenvalues, the largest first, by Jacobi's rotations.
pub fn eigenvalues(matrix: &Array2<f64>) -> Vec<f64> {
    const SWEEPS: usize = 12;
    let mut matrix = matrix.clone();
    let size = matrix.nrows();
    for _ in 0..SWEEPS {
        for (p, q) in (0..size).flat_map(|q| (0..q).map(move |p| (p, q))) {
            if matrix[(p, q)] == 0.0 {
                continue;
            }
            let angle = (2.0 * matrix[(p, q)] / (matrix[(p, p)] - matrix[(q, q)])).atan() / 2.0;
            let (sine, cosine) = angle.sin_cos();
            // Once for the columns, and once for the rows.
            for _ in 0..2 {
                for mut row in matrix.outer_iter_mut() {
                    (row[p], row[q]) =
                        (cosine * row[p] + sine * row[q], cosine * row[q] - sine * row[p]);
                }
                matrix.swap_axes(0, 1);
            }
        }
    }
    let mut values = matrix.diag().to_vec();
    values.sort_by(|a, b| b.total_cmp(a));
    values
}
