//! Ridge regression in its dual form, which also tells what each example would score had it been left out.

use ndarray::{Array2, ArrayView2, Axis};
use rayon::prelude::*;

use super::dense;
use super::factor::positive_definite_inverse;
use super::sparse::add_product;
use super::sparse_rows::SparseRows;

/// Beside rows of about unit length.
const RIDGE: f64 = 0.6;
/// Solving takes cubic time. More examples are dealt into blocks, whose solutions are averaged.
const BLOCK: usize = 512;

/// Each row has a dense part and a sparse one.
pub struct Rows {
    pub dense: Array2<f32>,
    pub sparse: SparseRows,
}

/// For each column of the two parts, a weight for each target.
pub struct Weights {
    pub dense: Array2<f32>,
    pub sparse: Array2<f32>,
}

fn add_sparse_product(sums: &mut Array2<f32>, rows: &SparseRows, by: ArrayView2<'_, f32>) {
    add_product(sums, |_, _| {}, |row| rows.row(row).iter().copied(), by);
}

impl Rows {
    fn select(&self, rows: &[u32]) -> Self {
        Self { dense: self.dense.select(Axis(0), &indices(rows)), sparse: self.sparse.select(rows) }
    }

    /// The dot product of each row with each of `others`.
    fn products(&self, others: &Self) -> Array2<f32> {
        let (mut products, columns) =
            (self.dense.dot(&others.dense.t()), others.sparse.transposed());
        for (mut products, row) in products.outer_iter_mut().zip(self.sparse.rows()) {
            for &(column, amount) in row {
                for &(other, its_amount) in columns.row(column) {
                    products[other as usize] += amount * its_amount;
                }
            }
        }
        products
    }
}

fn indices(rows: &[u32]) -> Vec<usize> {
    rows.iter().map(|&row| row as usize).collect()
}

/// Fits the `targets` of the `examples` that `fitted` lists, in which like ones should stand together. Also
/// returns the scores of the `probes`: one for each example, under the weights that all others give.
pub fn fit(
    examples: &Rows,
    targets: ArrayView2<'_, f32>,
    fitted: &[u32],
    probes: &Rows,
) -> (Weights, Array2<f32>) {
    let blocks = fitted.len().div_ceil(BLOCK);
    let solve = |first: usize| {
        let members = Vec::from_iter(fitted[first..].iter().copied().step_by(blocks));
        let rows = examples.select(&members);
        let mut kernel = rows.products(&rows).mapv(f64::from);
        // Rounding can take a share of the largest product off the smallest eigenvalue.
        let ridge = RIDGE + 1e-5 * kernel.diag().sum();
        kernel.diag_mut().mapv_inplace(|square| square + ridge);
        let inverse = positive_definite_inverse(kernel).expect("the ridge makes it so");
        let inverse = inverse.mapv(|entry| entry as f32);
        let duals = inverse.dot(&targets.select(Axis(0), &indices(&members))) / blocks as f32;
        let seen = probes.select(&members).products(&rows);
        let leverages = (seen * &inverse).sum_axis(Axis(1)) / inverse.diag();
        (members, duals, leverages)
    };
    let solved: Vec<_> = (0..blocks).into_par_iter().map(solve).collect();
    let (mut duals, mut scores) = (Array2::zeros(targets.dim()), Array2::zeros(targets.dim()));
    for (members, of_block, leverages) in solved {
        for ((&member, row), leverage) in members.iter().zip(of_block.outer_iter()).zip(leverages) {
            duals.row_mut(member as usize).assign(&row);
            scores.row_mut(member as usize).scaled_add(-leverage, &row);
        }
    }
    let mut weights = Weights {
        dense: examples.dense.t().dot(&duals),
        sparse: Array2::zeros((examples.sparse.width(), targets.ncols())),
    };
    add_sparse_product(&mut weights.sparse, &examples.sparse.transposed(), duals.view());
    scores += &dense::product(probes.dense.view(), weights.dense.view());
    add_sparse_product(&mut scores, &probes.sparse, weights.sparse.view());
    (weights, scores)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_example_scores_as_in_a_fit_without_it() {
        let wave = |row: usize, column: usize| ((row * 7 + column * column * 3) as f32).sin();
        let rows = |shift: usize| {
            let mut sparse = SparseRows::new(3);
            (0..12).for_each(|row| sparse.push([((row + shift) as u32 % 3, 0.7)]));
            let dense = Array2::from_shape_fn((12, 4), |(row, column)| wave(row + shift, column));
            Rows { dense, sparse }
        };
        let targets = Array2::from_shape_fn((12, 2), |(row, column)| wave(3 * row, column + 5));
        let all = Vec::from_iter(0..12);
        let (_, held_out) = fit(&rows(0), targets.view(), &all, &rows(1));
        for left_out in 0..12 {
            let others = Vec::from_iter(all.iter().copied().filter(|&row| row != left_out));
            let (_, scores) = fit(&rows(0), targets.view(), &others, &rows(1));
            let error = &scores.row(left_out as usize) - &held_out.row(left_out as usize);
            assert!(error.dot(&error) < 1e-7, "{left_out}: {error}");
        }
    }
}
