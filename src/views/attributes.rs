//! The attributes as one dense view: TF-IDF, and a truncated SVD that keeps them sparse.

use std::f32::consts::PI;

use ndarray::Array2;

use crate::compute::rng::{Key, Purpose, unit};
use crate::compute::subspace::Subspace;
use crate::compute::{dense, sparse};
use crate::graph::{Encoder, Graph, NodeId, SparseRows};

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

/// A quantity is a point on a half circle, so that near values are alike.
struct HalfCircle {
    /// It takes this column and the next.
    first_column: u32,
    radius: f32,
    /// For each node, from 0 to 1; NaN where it is missing.
    positions: Vec<f32>,
}

impl HalfCircle {
    fn entries(&self, node: NodeId) -> Option<[(u32, f32); 2]> {
        let position = self.positions[node as usize];
        let (sine, cosine) = (PI * position).sin_cos();
        let entries = [
            (self.first_column, self.radius * sine),
            (self.first_column + 1, self.radius * cosine),
        ];
        (!position.is_nan()).then_some(entries)
    }
}

/// The values that several nodes share, with rare ones weighing more.
fn weighted_rows(graph: &Graph, weights: &[f32]) -> SparseRows {
    let vectors = graph.attributes.unit_vectors(graph.node_count());
    // For each value that is kept, its column in the result and its inverse document frequency.
    let mut kept_values = vec![None; vectors.rows.width()];
    let mut half_circles = Vec::new();
    let mut width = 0;
    for ((attribute, part), &weight) in graph.attributes.used().zip(&vectors.parts).zip(weights) {
        if weight == 0.0 {
            continue;
        }
        if let Some(positions) = attribute.column().and_then(|column| column.values.scaled()) {
            half_circles.push(HalfCircle { first_column: width, radius: weight.sqrt(), positions });
            width += 2;
            continue;
        }
        let encoder = Encoder::fit(attribute, graph.node_count());
        for code in (0..part.len() as u32).filter(|&code| encoder.frequencies()[code as usize] > 1)
        {
            kept_values[(part.start + code) as usize] = Some((width, encoder.idf(code)));
            width += 1;
        }
    }
    let mut rows = SparseRows::new(width as usize);
    let mut row = Vec::new();
    let attribute_of = |&(value, _): &(u32, f32)| vectors.attribute_of(value);
    for node in graph.links.nodes() {
        row.extend(half_circles.iter().filter_map(|circle| circle.entries(node)).flatten());
        for entries in vectors.rows.row(node).chunk_by(|a, b| attribute_of(a) == attribute_of(b)) {
            let kept = entries.iter().filter_map(|&(value, amount)| {
                kept_values[value as usize].map(|(column, idf)| (column, amount * idf))
            });
            let square: f32 = kept.clone().map(|(_, amount)| amount * amount).sum();
            let scale =
                weights[attribute_of(&entries[0])].sqrt() / square.max(f32::MIN_POSITIVE).sqrt();
            row.extend(kept.map(|(column, amount)| (column, amount * scale)));
        }
        rows.push(row.drain(..));
    }
    rows
}

fn multiply(matrix: &SparseRows, dense: &Array2<f32>) -> Array2<f32> {
    sparse::product(matrix.row_count(), |row| matrix.row(row).iter().copied(), dense.view())
}
