//! The attributes as one dense view: TF-IDF, and a truncated SVD that keeps them sparse.

use ndarray::Array2;

use crate::compute::rng::{Key, Purpose, unit};
use crate::compute::subspace::Subspace;
use crate::compute::{dense, sparse};
use crate::graph::{Attribute, Encoder, Graph, SparseRows};

pub const RANK: usize = 128;
const SPARE_RANK: usize = 16;
const ITERATIONS: usize = 4;

/// `weights` has one entry for each attribute in use; its part of a row has that squared length.
pub fn attribute_view(graph: &Graph, weights: &[f32], seed: u64) -> Array2<f32> {
    let matrix = weighted_rows(graph, weights);
    let transposed = matrix.transposed();
    let key = Key::new(seed, Purpose::Views, 0);
    let rank = (RANK + SPARE_RANK).min(matrix.width()).max(1);
    let start = Array2::from_shape_fn((matrix.width(), rank), |(value, column)| {
        unit(key.draw(value as u32, column as u32)) - 0.5
    });
    // The right singular vectors are the eigenvectors of matrixᵀ · matrix.
    let iterate = |basis: &Array2<f32>| {
        Subspace::spanned_by(&multiply(&transposed, &multiply(&matrix, basis)))
    };
    let mut subspace = iterate(&start);
    drop(start);
    for _ in 1..ITERATIONS {
        subspace = iterate(&subspace.basis);
    }
    let projected = {
        let image = multiply(&matrix, &subspace.basis);
        dense::inner_products(image.view(), image.view())
    };
    let mut view = multiply(&matrix, &subspace.eigenpairs(&projected, rank.min(RANK)).vectors);
    dense::standardise(&mut view);
    view
}

/// One attribute's part of the rows.
enum Part<'a> {
    /// Magnitudes, as points on half circles, so that near values are alike.
    Quantities(SparseRows),
    /// For each value that several nodes share, its column and its weight. Rare ones weigh more.
    Shared(Attribute<'a>, Vec<Option<(u32, f64)>>),
}

fn weighted_rows(graph: &Graph, weights: &[f32]) -> SparseRows {
    let (mut parts, mut width) = (Vec::new(), 0);
    for (attribute, &weight) in
        graph.attributes.used().zip(weights).filter(|(_, weight)| **weight > 0.0)
    {
        let (encoder, first_column) = (Encoder::fit(attribute, graph.node_count()), width);
        let part = match encoder.half_circles() {
            Some(points) => {
                width += points.width() as u32;
                Part::Quantities(points)
            }
            None => {
                let claim = |(code, &frequency): (u32, &u32)| {
                    width += u32::from(frequency > 1);
                    (frequency > 1).then(|| (width - 1 - first_column, encoder.weight(code)))
                };
                Part::Shared(attribute, (0..).zip(encoder.frequencies()).map(claim).collect())
            }
        };
        parts.push((part, first_column, f64::from(weight)));
    }
    let (mut rows, mut row, mut entries) =
        (SparseRows::new(width as usize), Vec::new(), Vec::new());
    for node in graph.links.nodes() {
        for (part, first_column, weight) in &parts {
            match part {
                Part::Quantities(points) => {
                    entries.extend(
                        points
                            .row(node)
                            .iter()
                            .map(|&(column, amount)| (column, f64::from(amount))),
                    );
                }
                Part::Shared(attribute, kept) => {
                    entries.extend(attribute.entries(node).filter_map(|(code, amount)| {
                        kept[code as usize]
                            .map(|(column, weight)| (column, f64::from(amount) * weight))
                    }))
                }
            }
            let square: f64 = entries.iter().map(|(_, amount)| amount * amount).sum();
            let scale = (weight / square.max(f64::MIN_POSITIVE)).sqrt();
            row.extend(
                entries
                    .drain(..)
                    .map(|(column, amount)| (first_column + column, (amount * scale) as f32)),
            );
        }
        rows.push(row.drain(..));
    }
    rows
}

fn multiply(matrix: &SparseRows, dense: &Array2<f32>) -> Array2<f32> {
    sparse::product(matrix.row_count(), |row| matrix.row(row).iter().copied(), dense.view())
}
