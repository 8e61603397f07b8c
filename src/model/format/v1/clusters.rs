//! The clusters, and what results show of them.

use serde::{Deserialize, Serialize};

use super::{Packed, PackedMatrix};

/// The `k_range` of a run that was given no k.
pub(crate) const AUTO_K: [usize; 2] = [2, 64];

#[derive(Serialize, Deserialize)]
pub(crate) struct Grouping<'a> {
    pub clustering: Clustering<'a>,
    pub names: Vec<Name>,
    /// The least and the most clusters that were asked for.
    pub k_range: [usize; 2],
    pub k_evidence: Vec<Candidate>,
    pub contributions: Vec<Contribution>,
    pub next_number: u32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Clustering<'a> {
    /// For each node.
    pub clusters: Packed<'a, u32>,
    /// 0 by its links, 1 by its attributes, 2 by the clusters' sizes, 3 by a map.
    pub placements: Packed<'a, u8>,
    pub confidences: Packed<'a, f32>,
    /// For each cluster.
    pub medoids: Vec<u32>,
    pub sizes: Vec<usize>,
    pub numbers: Vec<u32>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Name {
    pub text: String,
    pub is_edited: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Candidate {
    pub k: usize,
    pub silhouette: f64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Contribution {
    pub source: Source,
    pub column: Option<String>,
    pub is_used: bool,
    pub share: f64,
    pub assortativity: Option<f64>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Source {
    Links,
    Column,
    Features,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Layout<'a> {
    /// A sample of the nodes, sorted.
    pub nodes: Packed<'a, u32>,
    /// Two coordinates for each.
    pub places: PackedMatrix<'a>,
}
