//! Format 2: the fused method's vectors in a byte a value, and what its last step adds to a grouping.
//! These types are frozen, as those of format 1 are, which they build on.

use serde::{Deserialize, Serialize};

use super::packed::{Packed, PackedMatrix};
use super::v1;

#[derive(Serialize, Deserialize)]
pub(crate) struct Model<'a> {
    pub graph: v1::Graph<'a>,
    pub additions: Additions<'a>,
    pub settings: v1::Settings,
    pub min_size: Option<usize>,
    pub max_size: Option<usize>,
    /// The number of walks was left to the fused method.
    pub is_budgeted: bool,
    /// A row for each node, as results show them. Without it, they are the views' embedding; and
    /// unless the settings name a clusterer, a grouping draws each towards its cluster's mean
    /// direction, by half its confidence.
    pub embedding: Option<PackedMatrix<'a>>,
    /// Those of the fused method, unless nodes were assigned.
    pub views: Option<Views<'a>>,
    /// That of the method `som`.
    pub map: Option<v1::Map<'a>>,
    /// `None` if only the embedding was asked for.
    pub grouping: Option<(v1::Grouping<'a>, Cut<'a>)>,
    /// There is one if there is a grouping.
    pub layout: Option<v1::Layout<'a>>,
    /// If nodes were placed after training: those that came last, sorted.
    pub new_nodes: Option<Packed<'a, u32>>,
    pub origin: v1::Origin,
    /// The options by which the graph was read, as a JSON object. Its keys and values are those of
    /// the command line, with underscores.
    pub read_options: Option<String>,
}

/// What a graph has that format 1 cannot hold. Columns are known by their indices.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Additions<'a> {
    pub two_mode: Option<TwoMode<'a>>,
    pub name_column: Option<usize>,
    /// The columns that are trained on as one block of features, which comes after the others.
    pub block: Vec<usize>,
    /// The columns that are text, each with its languages. The graph has them as lists of terms.
    pub texts: Vec<(usize, Vec<String>)>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct TwoMode<'a> {
    pub names: [String; 2],
    pub sides: Packed<'a, u8>,
    pub is_prefixed: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Views<'a> {
    pub balance: Balance,
    pub embedding: Directions<'a>,
    pub proposers: Vec<Directions<'a>>,
    pub similar: Option<v1::Csr<'a>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Balance {
    /// For each column in use, and then for the features and the block, if there are any.
    pub weights: Vec<f32>,
    pub assortativities: Vec<f64>,
    pub attribute_weight: f64,
}

/// Rows, columns, and the values row by row. Each row stands for itself at unit length, or is zero.
#[derive(Serialize, Deserialize)]
pub(crate) struct Directions<'a>(pub usize, pub usize, pub Packed<'a, i8>);

#[derive(Default, Serialize, Deserialize)]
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
