//! The cleaned graph that every stage reads, and the builder that holds every cleaning rule.

mod attributes;
mod builder;
mod csr;
mod ids;
mod merge;
pub mod number;
mod raw_table;
mod schema;
mod sparse;

pub use attributes::{Attributes, Column, Features, MISSING, Texts, Values};
pub use builder::{BuildSettings, Cleaning, GraphBuilder, Join, Repeats, Source};
pub use csr::Csr;
pub use ids::{Ids, Interner};
pub use raw_table::RawTable;
pub use schema::{
    CLUSTER, CONFIDENCE, ColumnSchema, ColumnSettings, ColumnType, PLACED_BY, Schema, category_key,
};
pub use sparse::SparseRows;

/// A node's place in sorted id order, so that the order of the input's rows cannot matter.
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
    pub attributes: Attributes,
    /// True classes, for scoring alone; [`MISSING`] where a node has none.
    pub labels: Option<Vec<u32>>,
    pub cleaning: Cleaning,
}

impl Graph {
    pub fn node_count(&self) -> usize {
        self.ids.len()
    }
}
