//! The cells of the node table's columns.

use super::quantities::Scale;
use super::{ColumnSchema, Ids, NodeId, SparseRows};

/// The code of an empty cell. It matches nothing, not even itself.
pub const MISSING: u32 = u32::MAX;

/// A column's value for each node, as codes of its [`ColumnSchema`].
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    Categories(Vec<u32>),
    /// Quantities or dates (NaN where missing), and the quantile bin of each.
    Numbers {
        numbers: Vec<f64>,
        bins: Vec<u32>,
    },
    /// A list's items, each with 1, or a text's terms with their weights.
    Lists(SparseRows),
}

impl Values {
    /// For numbers: each node's position, from 0 to 1, between the 1st and the 99th percentile.
    pub fn scaled(&self) -> Option<Vec<f32>> {
        let Self::Numbers { numbers, .. } = self else { return None };
        let scale =
            Scale::fit(numbers.iter().copied().filter(|number| !number.is_nan()).collect())?;
        Some(numbers.iter().map(|&number| scale.position(number)).collect())
    }

    /// The codes that a node has: none if its cell is empty.
    pub fn codes(&self, node: NodeId) -> impl Iterator<Item = u32> + Clone {
        let (single, list) = self.cell(node);
        single.into_iter().chain(list.iter().map(|&(code, _)| code))
    }

    /// A node's category or bin, and the entries of its list. One of the two at most is filled.
    #[inline]
    pub(super) fn cell(&self, node: NodeId) -> (Option<u32>, &[(u32, f32)]) {
        match self {
            Self::Categories(codes) | Self::Numbers { bins: codes, .. } => {
                (Some(codes[node as usize]).filter(|&code| code != MISSING), &[])
            }
            Self::Lists(lists) => (None, lists.row(node)),
        }
    }
}

/// A column's cells as they were written, for exports.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Texts {
    pub distinct: Ids,
    /// For each node, its index in `distinct`. Empty if the user set the column aside.
    pub cells: Vec<u32>,
}

impl Texts {
    /// Each node's cell, which may be empty.
    pub fn all(&self) -> Vec<&str> {
        (0..self.cells.len() as NodeId).map(|node| self.get(node).unwrap_or("")).collect()
    }

    pub fn get(&self, node: NodeId) -> Option<&str> {
        self.cells
            .get(node as usize)
            .filter(|&&cell| cell != MISSING)
            .map(|&cell| self.distinct.get(cell))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Column<'a> {
    pub schema: &'a ColumnSchema,
    pub values: &'a Values,
    pub texts: &'a Texts,
}
