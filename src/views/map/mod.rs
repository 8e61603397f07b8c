//! A map's views: each says how unlike any two nodes are, and all are brought to one scale.
//!
//! Commute time needs all pairs in either form of the map, since its cheap approximations lose the
//! communities.

mod columns;
mod paths;
mod plan;
mod spectral;

use ndarray::parallel::prelude::*;
use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use rand::seq::index;

pub use paths::commute_times;
pub use plan::{GraphView, ViewPlan, ViewSettings};
pub use spectral::spectral;

use super::landmarks::Landmarks;
use crate::compute::rng::{Purpose, sequence, spaced};
use crate::graph::{AttributeName, NodeId, SparseRows};

const LANDMARKS: usize = 256;
/// The most coordinates that stand in for a matrix.
const RANK: usize = 32;
const BLOCK: usize = 2048;
/// The scale of features is measured on about this many nodes.
const SCALE_NODES: usize = 1 << 15;

#[derive(Clone, Debug)]
pub enum Geometry {
    /// Their squared Euclidean distances are the dissimilarities.
    Features(SparseRows),
    /// Symmetric, and zero on the diagonal.
    Dissimilarities(Array2<f32>),
}

#[derive(Clone, Debug)]
pub struct MapView {
    pub name: String,
    /// The attributes that it holds.
    pub attributes: Vec<AttributeName>,
    pub geometry: Geometry,
    /// Half the mean dissimilarity: the distortion of a map with one unit.
    pub spread: f64,
    /// What the dissimilarities were divided by.
    pub scale: f64,
}

impl MapView {
    /// Divides a view by the Frobenius norm of its centred kernel, over the number of nodes. That
    /// matters more than any rule for the weights. `None` if all nodes are alike in it.
    pub fn new(name: &str, mut geometry: Geometry) -> Option<Self> {
        let (spread, scale) = match &geometry {
            Geometry::Features(rows) => moments_of_features(rows),
            Geometry::Dissimilarities(matrix) => moments_of_matrix(matrix.view()),
        };
        if !(spread > 1e-30 && scale > 1e-30) {
            return None;
        }
        match &mut geometry {
            Geometry::Features(rows) => rows.scale(scale.sqrt().recip() as f32),
            Geometry::Dissimilarities(matrix) => *matrix /= scale as f32,
        }
        Some(Self {
            name: name.to_owned(),
            attributes: Vec::new(),
            geometry,
            spread: spread / scale,
            scale,
        })
    }

    pub fn node_count(&self) -> usize {
        match &self.geometry {
            Geometry::Features(rows) => rows.row_count(),
            Geometry::Dissimilarities(matrix) => matrix.nrows(),
        }
    }
}

impl Geometry {
    pub fn of_rows(dense: ArrayView2<'_, f32>) -> Self {
        let mut rows = SparseRows::new(dense.ncols());
        dense.outer_iter().for_each(|row| rows.push((0..).zip(row.iter().copied())));
        rows.shrink_to_fit();
        Self::Features(rows)
    }

    pub fn exact(nodes: usize, between: impl Fn(NodeId, NodeId) -> f32 + Sync) -> Self {
        let mut matrix = Array2::zeros((nodes, nodes));
        matrix.outer_iter_mut().into_par_iter().enumerate().for_each(|(node, mut row)| {
            row.iter_mut()
                .zip(0..)
                .for_each(|(cell, other)| *cell = between(node as NodeId, other));
        });
        Self::Dissimilarities(matrix)
    }

    /// Features from each node's dissimilarity `to` each of `landmarks`, by their index. For a
    /// kernel this is Nyström's method.
    pub fn approximate(
        nodes: usize,
        landmarks: &[NodeId],
        to: impl Fn(NodeId, usize) -> f32 + Sync,
    ) -> Self {
        let count = landmarks.len();
        let between = Array2::from_shape_fn((count, count), |(i, j)| to(landmarks[i], j));
        let fitted = Landmarks::new(between.view(), RANK);
        let mut features = Array2::zeros((nodes, fitted.rank()));
        let blocks = features.axis_chunks_iter_mut(Axis(0), BLOCK).into_par_iter().enumerate();
        blocks.for_each(|(block, mut rows)| {
            let to_landmark = |(i, j): (usize, usize)| to((block * BLOCK + i) as NodeId, j);
            let coordinates =
                fitted.coordinates(Array2::from_shape_fn((rows.nrows(), count), to_landmark));
            rows.assign(&coordinates);
        });
        Self::of_rows(features.view())
    }
}

pub fn landmarks(nodes: usize, seed: u64) -> Vec<NodeId> {
    let drawn = index::sample(&mut sequence(seed, Purpose::Map, 0), nodes, LANDMARKS.min(nodes));
    drawn.into_iter().map(|node| node as NodeId).collect()
}

/// The squared distance between two rows whose entries are sorted by column.
pub fn squared_distance(mut a: &[(u32, f32)], mut b: &[(u32, f32)]) -> f32 {
    let mut sum = 0.0;
    while let (Some(x), Some(y)) = (a.first(), b.first()) {
        let (takes_a, takes_b) = (x.0 <= y.0, y.0 <= x.0);
        sum += (f32::from(takes_a) * x.1 - f32::from(takes_b) * y.1).powi(2);
        (a, b) = (&a[usize::from(takes_a)..], &b[usize::from(takes_b)..]);
    }
    sum + a.iter().chain(b).map(|entry| entry.1 * entry.1).sum::<f32>()
}

/// The spread, and the centred kernel's norm over the number of nodes.
fn moments_of_matrix(matrix: ArrayView2<'_, f32>) -> (f64, f64) {
    let nodes = matrix.nrows() as f64;
    let means =
        matrix.map_axis(Axis(1), |row| row.fold(0.0, |sum, &value| sum + f64::from(value)) / nodes);
    let mean = means.sum() / nodes;
    let of_row = |row: usize| {
        let centred =
            |(&value, other): (&f32, &f64)| (means[row] + other - mean - f64::from(value)) / 2.0;
        matrix.slice(s![row, ..]).iter().zip(&means).map(|pair| centred(pair).powi(2)).sum::<f64>()
    };
    (mean / 2.0, (0..matrix.nrows()).map(of_row).sum::<f64>().sqrt() / nodes)
}

/// The same, from the features' covariance, whose norm is the same and which is never held whole.
fn moments_of_features(all: &SparseRows) -> (f64, f64) {
    let moments = |count: usize| {
        let rows = all.select(&spaced(all.row_count(), count));
        let (nodes, columns) = (rows.row_count() as f64, rows.transposed());
        let sum =
            |column: &[(u32, f32)]| column.iter().map(|&(_, value)| f64::from(value)).sum::<f64>();
        let means: Array1<f64> = columns.rows().map(|column| sum(column) / nodes).collect();
        let mean_square = means.dot(&means);
        let (mut products, mut met) = (vec![0.0; rows.width()], Vec::new());
        let (mut trace, mut squares) = (0.0, 0.0);
        for (column, entries) in columns.rows().enumerate() {
            for &(node, value) in entries {
                for &(other, partner) in rows.row(node) {
                    met.extend((products[other as usize] == 0.0).then_some(other as usize));
                    products[other as usize] += f64::from(value) * f64::from(partner) / nodes;
                }
            }
            trace += products[column];
            // Every covariance is that of a zero product, but for those that were met.
            squares += means[column].powi(2) * mean_square;
            for other in met.drain(..) {
                let product = std::mem::take(&mut products[other]);
                squares += product * (product - 2.0 * means[column] * means[other]);
            }
        }
        let spread = trace - mean_square;
        (spread > 1e-9 * trace).then(|| (spread, squares.max(0.0).sqrt()))
    };
    // A sample can miss the few nodes that differ.
    moments(SCALE_NODES).or_else(|| moments(all.row_count())).unwrap_or((0.0, 0.0))
}
