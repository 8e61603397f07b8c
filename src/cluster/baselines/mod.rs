//! The methods that train no embedding: Leiden, and the two that the AA-Cluster paper compares itself with.

pub mod bagc;
pub mod leiden;
pub mod sa_cluster;

use ndarray::Array2;

/// What a baseline finds.
pub struct Baseline {
    /// Not below k for a node that it cannot place.
    pub clusters: Vec<u32>,
    pub confidences: Vec<f32>,
    /// A row for each node, to find medoids and draw pictures by.
    pub vectors: Array2<f32>,
}
