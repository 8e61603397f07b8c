//! The cleaned graph that every stage reads, and the builder that holds every cleaning rule.

mod attributes;
mod block;
mod builder;
mod cells;
mod classes;
mod columns;
mod components;
mod csr;
mod distances;
mod edge_rows;
mod encoder;
mod features;
mod identifiers;
mod ids;
mod join;
mod layers;
mod matching;
mod matrix;
pub mod number;
mod quantities;
mod raw_table;
mod schema;
mod text;
mod two_mode;
mod vectors;

pub use attributes::{Attribute, AttributeKind, AttributeName, Attributes};
pub use block::Amounts;
pub use builder::{
    BuildSettings, Cleaning, GraphBuilder, LEAST_RIVAL_ROWS, Negative, Repeats, Source,
    two_id_columns,
};
pub use classes::{ClassRows, Classes, means_unknown};
pub use columns::{Column, MISSING, Texts, Values};
pub use components::components;
pub use csr::Csr;
pub use distances::is_name_of_distances;
pub use edge_rows::{EdgeKind, MAX_LAYERS};
pub use encoder::{Encoded, Encoder, UnitVectors, Weighting, side_by_side};
pub use features::Features;
pub use identifiers::LEAST_BINDING;
pub use ids::{Ids, Interner};
pub use join::{Join, is_rounded};
pub use layers::Layer;
pub use matrix::{Matrix, MatrixKind};
pub use quantities::{amount_in, on_half_circle};
pub use raw_table::{RawTable, SetAside};
pub(crate) use schema::are_dates;
pub use schema::{
    CLASS, CLUSTER, CLUSTER_COLOUR, CLUSTER_NAME, CONFIDENCE, ColumnSchema, ColumnSettings,
    ColumnType, DEGREE, INSIDE_SHARE, IS_NEW, LEVEL, MANY_NUMERIC, OUTLIER, PARTICIPATION,
    PLACED_BY, RUNNER_UP, SIDE, SIDE_ID, Schema, UNIT, bin_of, category_key,
};
pub use text::{Languages, Vocabulary, word_count};
pub use two_mode::TwoMode;
pub use vectors::vector_length;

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
    /// For each type, what its edges are multiplied by in the links. Empty if those are as they were read.
    pub(crate) layer_weights: Vec<f64>,
    /// For a map, which uses them up.
    pub(crate) matrices: Vec<Matrix>,
    /// If it has two kinds of node.
    pub(crate) two_mode: Option<TwoMode>,
    pub attributes: Attributes,
    /// True classes, for scoring alone; `u32::MAX` where a node has none.
    pub labels: Option<Vec<u32>>,
    /// The classes that the user knows, which the clusters are then to be.
    pub(crate) known: Option<Classes>,
    pub(crate) cleaning: Cleaning,
}

impl Graph {
    pub fn node_count(&self) -> usize {
        self.ids.len()
    }

    /// Whether the nodes came without any edges.
    pub fn is_plain_table(&self) -> bool {
        self.cleaning.edge_rows == 0 && self.links.edge_count() == 0
    }

    /// Whether it has two kinds of node, and four edges for each. With fewer, the links hold many small
    /// groups, which a few axes cannot show.
    pub(crate) fn is_dense_two_mode(&self) -> bool {
        self.two_mode.is_some() && self.links.edge_count() >= 4 * self.links.linked_nodes().count()
    }

    /// A node's cell in the column of names, if there is one.
    pub fn name(&self, node: NodeId) -> Option<&str> {
        self.attributes.texts[self.attributes.name_column?].get(node)
    }

    /// What a reader knows a node by: its name, or else its id.
    pub fn label(&self, node: NodeId) -> &str {
        self.name(node).unwrap_or_else(|| self.ids.get(node))
    }

    /// For each node, its place in [`Self::input_order`].
    pub fn input_rows(&self) -> Vec<usize> {
        let mut rows = vec![0; self.node_count()];
        self.input_order.iter().enumerate().for_each(|(row, &node)| rows[node as usize] = row);
        rows
    }

    /// 0 or 1. A graph with one kind of node has only the first side.
    pub(crate) fn side_of(&self, node: NodeId) -> usize {
        self.two_mode.as_ref().map_or(0, |two_mode| two_mode.side(node))
    }

    /// In a two-mode graph: the name of a node's column, and its id there.
    pub fn side(&self, node: NodeId) -> Option<(&str, &str)> {
        let two_mode = self.two_mode.as_ref()?;
        Some((&two_mode.names[two_mode.side(node)], two_mode.side_id(&self.ids, node)))
    }
}
