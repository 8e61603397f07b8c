//! The attributes as one dense view: TF-IDF, and a truncated SVD that keeps them sparse.

use std::f32::consts::PI;

use ndarray::parallel::prelude::*;
use ndarray::{Array2, s};

use crate::compute::dense;
use crate::compute::rng::{Key, Purpose, unit};
use crate::graph::{Graph, NodeId, SparseRows};

pub const RANK: usize = 128;
const SPARE_RANK: usize = 16;
const ITERATIONS: usize = 4;

/// `weights` has one entry for each attribute in use; its part of a row has that squared length.
pub fn attribute_view(graph: &Graph, weights: &[f32], seed: u64) -> Array2<f32> {
    let matrix = weighted_rows(graph, weights);
    let transposed = matrix.transposed();
    let (key, rank) =
        (Key::new(seed, Purpose::Views, 0), (RANK + SPARE_RANK).min(matrix.width()).max(1));
    let mut basis = Array2::from_shape_fn((matrix.width(), rank), |(value, at)| {
        unit(key.draw(value as u32, at as u32)) - 0.5
    });
    for _ in 0..ITERATIONS {
        basis = multiply(&transposed, &multiply(&matrix, &basis));
        basis = dense::orthonormal(&dense::orthonormal(&basis));
    }
    let (axes, _) = dense::right_singular_vectors(multiply(&matrix, &basis).view());
    let mut view =
        multiply(&matrix, &dense::product(basis.view(), axes.slice(s![.., ..rank.min(RANK)])));
    dense::standardise(&mut view);
    view
}

/// The inverse document frequency of a value that `count` nodes have.
pub fn rarity(count: u32, nodes: usize) -> f32 {
    ((1 + nodes) as f32 / (1 + count) as f32).ln() + 1.0
}

/// The values that several nodes share, with rare ones weighing more.
fn weighted_rows(graph: &Graph, weights: &[f32]) -> SparseRows {
    let unit = graph.attributes.unit_vectors(graph.node_count());
    let (vectors, parts) = (&unit.rows, &unit.parts);
    let mut counts = vec![0_u32; vectors.width()];
    graph
        .links
        .nodes()
        .flat_map(|node| vectors.row(node))
        .for_each(|entry| counts[entry.0 as usize] += 1);
    let (mut places, mut width) = (vec![None; counts.len()], 0);
    let (mut columns, mut arcs) = (graph.attributes.used_columns(), Vec::new());
    for (part, &weight) in parts.iter().zip(weights) {
        let column = columns.next();
        if weight == 0.0 {
            continue;
        }
        // A quantity is a point on a half circle, so that near values are alike.
        if let Some(places) = column.and_then(|column| column.values.scaled()) {
            arcs.push((width, weight.sqrt(), places));
            width += 2;
            continue;
        }
        for value in part.clone().filter(|&value| counts[value as usize] > 1) {
            places[value as usize] =
                Some((width, rarity(counts[value as usize], graph.node_count())));
            width += 1;
        }
    }
    let mut rows = SparseRows::new(width as usize);
    let part_of = |value: u32| unit.attribute_of(value);
    for node in graph.links.nodes() {
        let by_part = vectors.row(node).chunk_by(|a, b| part_of(a.0) == part_of(b.0));
        let on_arcs = arcs.iter().filter(|arc| !arc.2[node as usize].is_nan()).flat_map(
            |(first, scale, places)| {
                let (sine, cosine) = (PI * places[node as usize]).sin_cos();
                [(*first, scale * sine), (first + 1, scale * cosine)]
            },
        );
        rows.push(on_arcs.chain(by_part.flat_map(|entries| {
            let kept = entries.iter().filter_map(|&(value, amount)| {
                places[value as usize].map(|(place, rarity)| (place, amount * rarity))
            });
            let square =
                kept.clone().map(|entry| entry.1 * entry.1).sum::<f32>().max(f32::MIN_POSITIVE);
            let scale = weights[part_of(entries[0].0)].sqrt() / square.sqrt();
            kept.map(move |(place, amount)| (place, amount * scale))
        })));
    }
    rows
}

fn multiply(sparse: &SparseRows, dense: &Array2<f32>) -> Array2<f32> {
    let mut result = Array2::zeros((sparse.row_count(), dense.ncols()));
    result.outer_iter_mut().into_par_iter().enumerate().for_each(|(row, mut sum)| {
        for &(column, value) in sparse.row(row as NodeId) {
            sum.scaled_add(value, &dense.row(column as usize));
        }
    });
    result
}
