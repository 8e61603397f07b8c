//! Many numeric columns as one block of features, such as an image's pixels or a survey's answers.
//! The columns stay as they are, for profiles and exports.

use rayon::prelude::*;

use super::schema::MANY_NUMERIC;
use super::{Attributes, Column, Features, Interner, NodeId, SparseRows, Values};

/// With more zeros than this, the columns are counts of words or the like.
const SPARSE: f64 = 0.9;

impl Column<'_> {
    /// Each node's cell as a number, or NaN, whichever type the column was read as.
    pub fn numbers(self, nodes: usize) -> Vec<f64> {
        if let Values::Numbers { numbers, .. } = self.values {
            return numbers.clone();
        }
        let parsed = self.texts.distinct.iter().map(|text| text.parse().unwrap_or(f64::NAN));
        let parsed = Vec::from_iter(parsed);
        let of_node = |node: usize| parsed.get(*self.texts.cells.get(node)? as usize).copied();
        (0..nodes).map(|node| of_node(node).filter(|n| n.is_finite()).unwrap_or(f64::NAN)).collect()
    }

    fn is_flag(self) -> bool {
        self.schema.names().is_some_and(|names| names.iter().eq(["0", "1"]))
    }

    /// Whether nearly all its cells are 0 or empty.
    pub fn is_sparse(self, nodes: usize) -> bool {
        zeros(&self.numbers(nodes)) as f64 > SPARSE * nodes as f64
    }
}

fn zeros(numbers: &[f64]) -> usize {
    numbers.iter().filter(|number| **number == 0.0 || number.is_nan()).count()
}

impl Attributes {
    /// The columns in use that hold quantities, or 0 and 1, if there are many.
    pub(crate) fn many_numeric(&self) -> Vec<Column<'_>> {
        let is_numeric = |column: &Column<'_>| column.schema.is_numeric() || column.is_flag();
        let numeric = Vec::from_iter(self.used_columns().filter(is_numeric));
        if numeric.len() >= MANY_NUMERIC { numeric } else { Vec::new() }
    }

    /// Makes the block of the columns that `is_member` accepts by their names, if there are any.
    pub(crate) fn form_block(&mut self, nodes: usize, is_member: impl Fn(&str) -> bool) {
        self.schema
            .columns
            .iter_mut()
            .for_each(|column| column.is_in_block = is_member(&column.name));
        let members = Vec::from_iter(self.columns().filter(|column| column.schema.is_in_block));
        self.block = (!members.is_empty()).then(|| block_of(members, nodes));
    }
}

fn block_of(members: Vec<Column<'_>>, nodes: usize) -> Features {
    // Another graph's columns are found by their names, in any case.
    let mut names = Interner::default();
    let mut members = Vec::from_iter(
        members
            .into_iter()
            .map(|column| (names.intern(&column.schema.name.to_lowercase()), column)),
    );
    let (names, ranks) = names.into_sorted();
    members.sort_by_key(|&(name, _)| ranks[name as usize]);
    members.dedup_by_key(|&mut (name, _)| name);
    let numbers: Vec<_> = members.par_iter().map(|(_, column)| column.numbers(nodes)).collect();
    let is_sparse = numbers.iter().map(|column| zeros(column)).sum::<usize>() as f64
        > SPARSE * (nodes * numbers.len()) as f64;
    let stand_in = |column: &Vec<f64>| {
        let mut filled = Vec::from_iter(column.iter().copied().filter(|number| !number.is_nan()));
        match filled.len() {
            count if count == 0 || count == nodes || is_sparse => 0.0,
            count => *filled.select_nth_unstable_by(count / 2, f64::total_cmp).1,
        }
    };
    let medians: Vec<f64> = numbers.par_iter().map(stand_in).collect();
    let fill = |(): &mut (), node: NodeId, row: &mut Vec<(u32, f32)>| {
        let cells = numbers.iter().map(|column| column[node as usize]);
        if !cells.clone().all(f64::is_nan) {
            let amounts = cells
                .zip(&medians)
                .map(|(cell, &median)| if cell.is_nan() { median } else { cell });
            let amounts = amounts.map(|amount| (amount as f32).clamp(f32::MIN, f32::MAX));
            // Among measurements, 0 is a value like any other.
            row.extend((0..).zip(amounts).filter(|&(_, amount)| amount != 0.0 || !is_sparse));
        }
    };
    Features { rows: SparseRows::from_fn((nodes, names.len()), || (), fill), names, is_block: true }
}
