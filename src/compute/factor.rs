//! Factorisations of small dense matrices, by faer.
//!
//! Every call passes `Par::Seq`. faer's shorter forms read a global setting instead, which another
//! crate in the same program could change, and the rounding would then follow the thread count.

use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt;
use faer::linalg::evd::{self, ComputeEigenvectors};
use faer::linalg::lu::partial_pivoting as lu;
use faer::linalg::svd::{self, ComputeSvdVectors};
use faer::{Mat, MatMut, Par};
use ndarray::{Array1, Array2};

use crate::best::highest;

fn to_faer(matrix: &Array2<f64>) -> Mat<f64> {
    Mat::from_fn(matrix.nrows(), matrix.ncols(), |row, column| matrix[(row, column)])
}

/// A symmetric matrix's eigenvectors as columns, and its eigenvalues, the largest first. Only the
/// lower triangle is read. All are NaN if the matrix is not finite.
///
/// An eigenvector's sign is arbitrary, so its entry of the largest magnitude is made positive.
pub fn eigen(matrix: &Array2<f64>) -> (Array2<f64>, Vec<f64>) {
    let size = matrix.nrows();
    let undefined = || (Array2::from_elem((size, size), f64::NAN), vec![f64::NAN; size]);
    if size == 0 || !matrix.iter().all(|entry| entry.is_finite()) {
        return undefined();
    }
    // The solver's thresholds suit entries of about 1.
    let scale = matrix.fold(f64::MIN_POSITIVE, |largest, entry| largest.max(entry.abs()));
    let (mut vectors, mut values) = (Mat::zeros(size, size), Diag::zeros(size));
    let scratch = evd::self_adjoint_evd_scratch::<f64>(
        size,
        ComputeEigenvectors::Yes,
        Par::Seq,
        Default::default(),
    );
    let outcome = evd::self_adjoint_evd(
        to_faer(&(matrix / scale)).as_ref(),
        values.as_mut(),
        Some(vectors.as_mut()),
        Par::Seq,
        MemStack::new(&mut MemBuffer::new(scratch)),
        Default::default(),
    );
    if outcome.is_err() {
        return undefined();
    }
    // faer has the smallest first.
    let mut vectors =
        Array2::from_shape_fn((size, size), |(row, column)| vectors[(row, size - 1 - column)]);
    for mut vector in vectors.columns_mut() {
        let (largest, _) = highest(vector.iter().map(|entry| entry.abs()));
        vector *= vector[largest].signum();
    }
    (vectors, (0..size).rev().map(|index| scale * values[index]).collect())
}

/// The orthogonal matrix that is nearest to a square one: U·Vᵀ of its singular value decomposition.
pub fn nearest_rotation(matrix: &Array2<f64>) -> Option<Array2<f64>> {
    let (size, full) = (matrix.nrows(), ComputeSvdVectors::Full);
    let (mut left, mut right) = (Mat::zeros(size, size), Mat::zeros(size, size));
    let scratch = svd::svd_scratch::<f64>(size, size, full, full, Par::Seq, Default::default());
    svd::svd(
        to_faer(matrix).as_ref(),
        Diag::zeros(size).as_mut(),
        Some(left.as_mut()),
        Some(right.as_mut()),
        Par::Seq,
        MemStack::new(&mut MemBuffer::new(scratch)),
        Default::default(),
    )
    .ok()?;
    let [left, right] =
        [left, right].map(|side| Array2::from_shape_fn((size, size), |at| side[at]));
    Some(left.dot(&right.t()))
}

/// The inverse of a symmetric matrix, by Cholesky's method; `None` unless it is positive definite.
pub fn positive_definite_inverse(matrix: Array2<f64>) -> Option<Array2<f64>> {
    let size = matrix.nrows();
    let mut factor = to_faer(&matrix);
    let scratch = llt::factor::cholesky_in_place_scratch::<f64>(size, Par::Seq, Default::default())
        .or(llt::inverse::inverse_scratch::<f64>(size, Par::Seq));
    let mut scratch = MemBuffer::new(scratch);
    let stack = MemStack::new(&mut scratch);
    llt::factor::cholesky_in_place(
        factor.as_mut(),
        Default::default(),
        Par::Seq,
        stack,
        Default::default(),
    )
    .ok()?;

    // The matrix can be large, so its memory is used again. faer fills in only the lower triangle.
    let (mut entries, _) = matrix.into_raw_vec_and_offset();
    entries.truncate(size * size);
    let lower = MatMut::from_column_major_slice_mut(&mut entries, size, size);
    llt::inverse::inverse(lower, factor.as_ref(), Par::Seq, stack);
    for column in 0..size {
        for row in 0..column {
            entries[column * size + row] = entries[row * size + column];
        }
    }
    Some(Array2::from_shape_vec((size, size), entries).expect("the matrix is square"))
}

/// The x for which `matrix` · x = `right`, by LU with partial pivoting; `None` if the matrix is singular.
pub fn solve(matrix: &Array2<f64>, right: &Array1<f64>) -> Option<Array1<f64>> {
    let size = matrix.nrows();
    let mut factors = to_faer(matrix);
    let mut solution = Mat::from_fn(size, 1, |row, _| right[row]);
    let (mut order, mut inverse_order) = (vec![0_usize; size], vec![0_usize; size]);
    let scratch =
        lu::factor::lu_in_place_scratch::<usize, f64>(size, size, Par::Seq, Default::default())
            .or(lu::solve::solve_in_place_scratch::<usize, f64>(size, 1, Par::Seq));
    let mut scratch = MemBuffer::new(scratch);
    let stack = MemStack::new(&mut scratch);
    let (_, pivots) = lu::factor::lu_in_place(
        factors.as_mut(),
        &mut order,
        &mut inverse_order,
        Par::Seq,
        stack,
        Default::default(),
    );
    lu::solve::solve_in_place(
        factors.as_ref(),
        factors.as_ref(),
        pivots,
        solution.as_mut(),
        Par::Seq,
        stack,
    );
    let solution = Array1::from_shape_fn(size, |row| solution[(row, 0)]);
    solution.iter().all(|entry| entry.is_finite()).then_some(solution)
}
