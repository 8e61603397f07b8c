//! Stored sparse matrices times a dense one, on any back end.

use std::borrow::Cow;

use ndarray::Array2;

use super::smoothing::{Blend, Smoothing};
use super::sparse_rows::SparseRows;
use super::vectors::{DeviceRows, Vectors};
use super::{Backend, dense, sparse};
use crate::error::Result;
use crate::progress::Silent;

/// Multiplies `columns` by each of the `matrices` in turn. On a GPU, what lies between stays there.
pub fn multiply(
    matrices: &[&SparseRows],
    columns: &Array2<f32>,
    backend: Backend<'_>,
) -> Result<Array2<f32>> {
    if let Backend::Gpu(device) = backend {
        let start = Vectors::Device(device, DeviceRows::upload(device, columns.view())?);
        let times = |product, &shares| {
            Smoothing { shares, rounds: 1, blend: Blend::MEAN }.run(product, backend, &Silent)
        };
        return matrices.iter().try_fold(start, times)?.into_floats();
    }
    let times = |columns: Cow<'_, Array2<f32>>, &matrix: &&SparseRows| {
        Cow::Owned(match backend {
            Backend::Reference => reference(matrix, &columns),
            _ => dense::from_blocks(matrix.row_count(), columns.ncols(), |rows, block| {
                sparse::add_rows_product(block, matrix, rows, columns.view());
            }),
        })
    };
    Ok(matrices.iter().fold(Cow::Borrowed(columns), times).into_owned())
}

fn reference(matrix: &SparseRows, columns: &Array2<f32>) -> Array2<f32> {
    Array2::from_shape_fn((matrix.row_count(), columns.ncols()), |(row, column)| {
        let term = |&(at, value): &(u32, f32)| {
            f64::from(value) * f64::from(columns[(at as usize, column)])
        };
        matrix.row(row as u32).iter().map(term).sum::<f64>() as f32
    })
}
