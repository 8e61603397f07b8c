//! The cleaned graph that every stage reads, and the builder that holds every cleaning rule.

mod attributes;
mod builder;
mod columns;
mod components;
mod csr;
mod edge_rows;
mod encoder;
mod features;
mod ids;
mod matrix;
pub mod number;
mod quantities;
mod raw_table;
mod schema;

pub use attributes::{Attribute, AttributeKind, AttributeName, Attributes};
pub use builder::{BuildSettings, Cleaning, GraphBuilder, Join, Repeats, Source};
pub use columns::{Column, MISSING, Texts, Values};
pub use components::components;
pub use csr::Csr;
pub use edge_rows::{EdgeKind, Layer};
pub use encoder::{Encoded, Encoder, UnitVectors, Weighting, side_by_side};
pub use features::Features;
pub use ids::{Ids, Interner};
pub use matrix::{Matrix, MatrixKind};
pub use quantities::on_half_circle;
pub use raw_table::RawTable;
pub use schema::{
    CLUSTER, CONFIDENCE, ColumnSchema, ColumnSettings, ColumnType, IS_NEW, PLACED_BY, Schema, UNIT,
    bin_of, category_key,
};

pub use crate::compute::sparse_rows::SparseRows;

/// A node's index in sorted id order, so that the order of the input's rows cannot matter.
pub type NodeId = u32;

pub const MAX_NODES: usize = 1 << 30;
pub const MAX_EDGES: usize = (1 << 31) - 1;

/// A simple undirected graph whose nodes may have attributes.
#[derive(Clone, Debug)]
pub struct Graph {
    pub ids: Ids,
    /// The nodes as results list them: the node table's order, then first appearance.
    pub input_order: Vec<NodeId>,
    pub links: Csr,
    /// If it was read as directed: for each arc, the weight that leads its way, or 0. Only walks
    /// heed this.
    pub(crate) outward: Option<Vec<f64>>,
    /// The links again, by type, if they have types.
    pub(crate) layers: Vec<Layer>,
    /// For a map, which uses them up.
    pub(crate) matrices: Vec<Matrix>,
    pub attributes: Attributes,
    /// True classes, for scoring alone; `u32::MAX` where a node has none.
    pub labels: Option<Vec<u32>>,
    pub(crate) cleaning: Cleaning,
}

impl Graph {
    pub fn node_count(&self) -> usize {
        self.ids.len()
    }
}
