//! Subspace iteration, which finds the leading eigenvectors of a large symmetric matrix.
//!
//! A round multiplies a block of columns by the matrix, or by a polynomial in it, and takes the
//! [`Subspace`] that they span. [`Subspace::eigenpairs`] reads the answer from that.

use ndarray::{Array2, s};

use super::{dense, factor};

/// A column shorter than this share of the longest is mostly rounding, and is stretched no further.
const LEAST_SHARE: f32 = 1e-4;

pub struct Subspace {
    /// Orthonormal columns.
    pub basis: Array2<f32>,
}

pub struct Eigenpairs {
    /// A column for each.
    pub vectors: Array2<f32>,
    /// The largest first.
    pub values: Vec<f64>,
}

impl Subspace {
    pub fn spanned_by(columns: &Array2<f32>) -> Self {
        // In single precision, one pass loses the weak directions.
        Self { basis: orthonormalise(&orthonormalise(columns)) }
    }

    /// The best estimates of the first `count` eigenpairs of a matrix M that the subspace holds
    /// (Rayleigh–Ritz). `projected` is basisᵀ · M · basis.
    pub fn eigenpairs(&self, projected: &Array2<f64>, count: usize) -> Eigenpairs {
        let (rotation, mut values) = factor::eigen(projected);
        let rotation = rotation.slice(s![.., ..count]).mapv(|entry| entry as f32);
        values.truncate(count);
        Eigenpairs { vectors: dense::product(self.basis.view(), rotation.view()), values }
    }
}

fn orthonormalise(columns: &Array2<f32>) -> Array2<f32> {
    let (mut vectors, lengths) = dense::right_singular_vectors(columns.view());
    for (mut vector, &length) in vectors.columns_mut().into_iter().zip(&lengths) {
        let longest = lengths[0];
        vector *= if longest > 0.0 { length.max(LEAST_SHARE * longest).recip() } else { 0.0 };
    }
    dense::product(columns.view(), vectors.view())
}
