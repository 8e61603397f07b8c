//! The units' prototypes in one view. Each is a mixture of nodes.

use ndarray::{Array1, Array2, ArrayView2, Axis};

use crate::best::highest;
use crate::compute::dense::values_mut;
use crate::compute::sparse::add_row_product;
use crate::graph::{NodeId, SparseRows};
use crate::views::map::{Geometry, squared_distance};

/// Every table has a column for each unit.
pub struct Prototypes<'a> {
    pub geometry: &'a Geometry,
    /// With features, a row for each feature. With dissimilarities Δ, the mixtures β themselves: a
    /// row for each node.
    pub table: Array2<f64>,
    /// The mean dissimilarity within each mixture: βᵀΔβ. Features have no need of it.
    pub within: Array1<f64>,
}

impl<'a> Prototypes<'a> {
    /// Each unit starts as one node.
    pub fn new(geometry: &'a Geometry, starts: &[NodeId]) -> Self {
        let rows = match geometry {
            Geometry::Features(rows) => rows.width(),
            Geometry::Dissimilarities(matrix) => matrix.nrows(),
        };
        let units = starts.len();
        let mut prototypes =
            Self { geometry, table: Array2::zeros((rows, units)), within: Array1::zeros(units) };
        prototypes.mix(&Array1::zeros(units), starts, Array2::eye(units).view());
        prototypes
    }

    /// Keeps a share of each prototype, and adds a row of `shares` of each of `nodes`.
    pub fn mix(&mut self, kept: &Array1<f64>, nodes: &[NodeId], shares: ArrayView2<'_, f64>) {
        for mut row in self.table.outer_iter_mut() {
            // Denormal numbers are slow.
            row.zip_mut_with(kept, |value, kept| {
                *value = if value.abs() > 1e-100 { *value * kept } else { 0.0 }
            });
        }
        for (&node, shares) in nodes.iter().zip(shares.outer_iter()) {
            let entries = match self.geometry {
                Geometry::Features(rows) => rows.row(node),
                Geometry::Dissimilarities(_) => &[(node, 1.0)],
            };
            for &(row, value) in entries {
                self.table.row_mut(row as usize).scaled_add(value.into(), &shares);
            }
        }
    }

    pub fn between_nodes(&self, a: NodeId, b: NodeId) -> f64 {
        f64::from(match self.geometry {
            Geometry::Features(rows) => squared_distance(rows.row(a), rows.row(b)),
            Geometry::Dissimilarities(matrix) => matrix[(a as usize, b as usize)],
        })
    }

    /// A row for each of `nodes`. They can be negative where Δ is not Euclidean.
    pub fn distances(&self, nodes: &[NodeId]) -> Array2<f64> {
        match self.geometry {
            Geometry::Features(rows) => self.feature_distances(rows, nodes),
            Geometry::Dissimilarities(matrix) => {
                let mut rows = Array2::zeros((nodes.len(), matrix.ncols()));
                for (mut row, &node) in rows.outer_iter_mut().zip(nodes) {
                    row.zip_mut_with(&matrix.row(node as usize), |wide, &narrow| {
                        *wide = narrow.into()
                    });
                }
                rows.dot(&self.table) - &self.within / 2.0
            }
        }
    }

    fn feature_distances(&self, rows: &SparseRows, nodes: &[NodeId]) -> Array2<f64> {
        let squares = self.squares();
        let mut distances = Array2::zeros((nodes.len(), squares.len()));
        for (mut sum, &node) in distances.outer_iter_mut().zip(nodes) {
            sum.fill(rows.row(node).iter().map(|&(_, value)| f64::from(value).powi(2)).sum());
            sum += &squares;
            let entries =
                rows.row(node).iter().map(|&(feature, value)| (feature, -2.0 * f64::from(value)));
            add_row_product(values_mut(sum), entries, self.table.view());
        }
        distances
    }

    /// With features: each prototype's squared length.
    pub fn squares(&self) -> Array1<f64> {
        self.table.fold_axis(Axis(0), 0.0, |sum, value| sum + value * value)
    }

    /// The dissimilarities between the units.
    pub fn between_units(&self) -> Array2<f64> {
        let units = self.table.ncols();
        let products = match self.geometry {
            Geometry::Features(_) => self.table.t().dot(&self.table),
            Geometry::Dissimilarities(matrix) => {
                let nodes = Vec::from_iter(0..matrix.nrows() as NodeId);
                let blocks = nodes.chunks(256).zip(self.table.axis_chunks_iter(Axis(0), 256));
                blocks.fold(Array2::zeros((units, units)), |sum, (nodes, mixtures)| {
                    sum - mixtures.t().dot(&self.distances(nodes)) / 2.0
                })
            }
        };
        Array2::from_shape_fn((units, units), |(u, v)| {
            products[(u, u)] + products[(v, v)] - products[(u, v)] - products[(v, u)]
        })
    }
}

/// The first of the nearest units.
pub fn winner(distances: impl IntoIterator<Item = f64>) -> usize {
    highest(distances.into_iter().map(|distance| -distance)).0
}
