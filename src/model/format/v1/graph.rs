//! The cleaned graph and its attributes. In an array of codes, `u32::MAX` is an empty cell.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::Packed;

#[derive(Serialize, Deserialize)]
pub(crate) struct Graph<'a> {
    /// Sorted, the shortest first.
    pub ids: Ids<'a>,
    pub input_order: Packed<'a, u32>,
    pub links: Csr<'a>,
    /// If it is directed: for each arc, the weight that leads its way.
    pub outward: Option<Packed<'a, f64>>,
    pub layers: Vec<Layer<'a>>,
    pub attributes: Attributes<'a>,
    pub labels: Option<Packed<'a, u32>>,
    pub cleaning: Cleaning,
}

/// Texts joined, and the byte at which each ends.
#[derive(Serialize, Deserialize)]
pub(crate) struct Ids<'a> {
    pub text: Cow<'a, str>,
    pub ends: Packed<'a, u64>,
}

/// Each edge is two arcs. A node's arcs are sorted by target.
#[derive(Serialize, Deserialize)]
pub(crate) struct Csr<'a> {
    pub offsets: Packed<'a, u32>,
    pub targets: Packed<'a, u32>,
    pub weights: Option<Packed<'a, f64>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Layer<'a> {
    pub name: String,
    pub links: Csr<'a>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SparseRows<'a> {
    pub width: usize,
    pub offsets: Packed<'a, u64>,
    /// A column, and the bits of an `f32`.
    pub entries: Packed<'a, [u32; 2]>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Attributes<'a> {
    pub schema: Schema<'a>,
    /// One for each column of the schema.
    pub values: Vec<Values<'a>>,
    pub texts: Vec<Texts<'a>>,
    pub features: Option<Features<'a>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Schema<'a> {
    pub columns: Vec<ColumnSchema<'a>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ColumnSchema<'a> {
    pub name: String,
    pub kind: ColumnType<'a>,
    pub left_out: Option<String>,
    pub is_described: bool,
    pub remark: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum ColumnType<'a> {
    Categorical { values: Ids<'a> },
    Numeric { cuts: Vec<f64> },
    Date { cuts: Vec<f64> },
    List { values: Ids<'a> },
    Vector,
    Missing,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Values<'a> {
    Categories(Packed<'a, u32>),
    Numbers { numbers: Packed<'a, f64>, bins: Packed<'a, u32> },
    Lists(SparseRows<'a>),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Texts<'a> {
    pub distinct: Ids<'a>,
    /// Empty if the user set the column aside.
    pub cells: Packed<'a, u32>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Features<'a> {
    pub names: Ids<'a>,
    pub rows: SparseRows<'a>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Cleaning {
    pub edge_rows: usize,
    pub merged_repeats: usize,
    pub dropped_loops: usize,
    pub dropped_zero_weights: usize,
    pub node_table_join: Option<Join>,
    pub features_join: Option<Join>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Join {
    pub matched: usize,
    pub only_in_graph: usize,
    pub only_in_file: usize,
}
