//! Format 3: a resolution, the method `leiden`, the weights and directions of types, known classes,
//! misfits and markers. These types are frozen, as those of format 2 are, which they build on.

use serde::{Deserialize, Serialize};

use super::packed::Packed;
use super::{v1, v2};

#[derive(Serialize, Deserialize)]
pub(crate) struct Model<'a> {
    /// Its views have no `proposers`.
    pub base: v2::Model<'a>,
    pub resolution: Option<f64>,
    /// The settings of format 1 cannot name this method. They then name `bagc`, whose runs have the same parts.
    pub is_leiden: bool,
    /// For each type of edge, what it is multiplied by in the links; or none. A contribution of the links
    /// that has a column is that of the type of this name.
    pub layer_weights: Vec<f64>,
    /// For each type of edge, as the graph's `outward`; or none.
    pub layer_outwards: Vec<Option<Packed<'a, f64>>>,
    /// Features that only describe the nodes.
    pub markers: Option<v1::Features<'a>>,
    pub known: Option<Classes<'a>>,
    /// If the grouping's clusters are classes. The known nodes are then placed as such, whatever it says.
    pub classification: Option<Classification>,
    /// If nodes were placed after training: for each node, how badly it fits, or 0.
    pub misfits: Option<Packed<'a, f32>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Classes<'a> {
    pub names: Vec<String>,
    /// An index of a name, or `u32::MAX`.
    pub of_nodes: Packed<'a, u32>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Classification {
    /// For each cluster; empty if it has none.
    pub classes: Vec<String>,
    pub validation: Option<Validation>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Validation {
    pub tested: usize,
    pub right: usize,
    pub right_by_guessing: usize,
    /// A node, its likelier class, and that class's probability.
    pub mislabelled: Vec<(u32, String, f32)>,
    pub label_next: Vec<u32>,
}
