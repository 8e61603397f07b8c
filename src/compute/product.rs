//! Stored sparse matrices times a dense one, on any back end.

use ndarray::Array2;

use super::smoothing::{Blend, Smoothing};
use super::sparse_rows::SparseRows;
use super::vectors::Vectors;
use super::{Backend, dense, sparse};
use crate::error::Result;
use crate::progress::Silent;

/// Multiplies `columns` by each of the `matrices` in turn. On a GPU, what lies between stays there.
pub fn multiply(
    matrices: &[&SparseRows],
    columns: &Array2<f32>,
    backend: Backend<'_>,
) -> Result<Array2<f32>> {
    let mut product = Vectors::Floats(columns.clone());
    for &matrix in matrices {
        product = match backend {
            Backend::Reference => Vectors::Floats(reference(matrix, &product.into_floats()?)),
            Backend::Cpu(_) => {
                let columns = product.into_floats()?;
                Vectors::Floats(dense::from_blocks(
                    matrix.row_count(),
                    columns.ncols(),
                    |rows, block| {
                        sparse::add_rows_product(block, matrix, rows, columns.view());
                    },
                ))
            }
            Backend::Gpu(_) => Smoothing { shares: matrix, rounds: 1, blend: Blend::MEAN }
                .run(product, backend, &Silent)?,
        };
    }
    product.into_floats()
}

fn reference(matrix: &SparseRows, columns: &Array2<f32>) -> Array2<f32> {
    Array2::from_shape_fn((matrix.row_count(), columns.ncols()), |(row, column)| {
        let term = |&(at, value): &(u32, f32)| {
            f64::from(value) * f64::from(columns[(at as usize, column)])
        };
        matrix.row(row as u32).iter().map(term).sum::<f64>() as f32
    })
}
