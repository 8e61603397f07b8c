//! Format 2: all of format 1, and what the fused method's last step adds to it. These types are
//! frozen, as those of format 1 are.

use serde::{Deserialize, Serialize};

use super::packed::Packed;
use super::v1;

#[derive(Serialize, Deserialize)]
pub(crate) struct Model<'a> {
    pub run: v1::Model<'a>,
    pub min_size: Option<usize>,
    pub max_size: Option<usize>,
    /// There is one if the run has a grouping.
    pub cut: Option<Cut<'a>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Cut<'a> {
    /// Format 1 cannot tell this from the range 2 to 64.
    pub is_k_given: bool,
    /// The last cluster holds the nodes that nothing places. The run has them placed by size.
    pub has_unplaced: bool,
    pub support: Option<Support>,
    pub levels: Option<Levels<'a>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Support {
    pub structure: Structure,
    pub is_forced: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Structure {
    Clear,
    Weak,
    None,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Levels<'a> {
    /// For each level, the coarsest first, each node's cluster.
    pub clusters: Vec<Packed<'a, u32>>,
    pub chosen: usize,
}
