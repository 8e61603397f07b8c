//! Many numeric columns as one block of features, such as an image's pixels or a survey's answers.
//! The columns stay as they are, for profiles and exports.

use rayon::prelude::*;

use super::schema::MANY_NUMERIC;
use super::{Attributes, Column, Features, Interner, NodeId, SparseRows, Values};

/// A column of numbers with gaps, as far as it takes to fill those.
#[derive(Default)]
pub struct Amounts {
    is_gap: Vec<bool>,
    other_than_zero: Vec<f64>,
}

impl Amounts {
    pub fn push(&mut self, amount: Option<f64>) {
        self.is_gap.push(amount.is_none());
        self.other_than_zero.extend(amount.filter(|&amount| amount != 0.0));
    }

    /// Their rows.
    pub fn gaps(&self) -> impl Iterator<Item = usize> {
        (0..self.is_gap.len()).filter(|&row| self.is_gap[row])
    }

    fn are_sparse<'a>(columns: impl Iterator<Item = &'a Self>) -> bool {
        let surplus = |column: &Self| {
            (1.0 - SPARSE) * column.is_gap.len() as f64 - column.other_than_zero.len() as f64
        };
        columns.map(surplus).sum::<f64>() > 0.0
    }

    /// What a gap stands for in each column: its median, or 0 among counts of words or the like.
    pub fn stand_ins<'a>(columns: impl Iterator<Item = &'a Self> + Clone) -> Vec<f64> {
        let is_sparse = Self::are_sparse(columns.clone());
        let median = |column: &Self| {
            let count = column.is_gap.len() - column.gaps().count();
            if count == 0 || count == column.is_gap.len() || is_sparse {
                return 0.0;
            }
            let mut filled = column.other_than_zero.clone();
            filled.resize(count, 0.0);
            *filled.select_nth_unstable_by(count / 2, f64::total_cmp).1
        };
        columns.map(median).collect()
    }
}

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
    let amounts = |column: &Vec<f64>| {
        let mut amounts = Amounts::default();
        column.iter().for_each(|&cell| amounts.push(Some(cell).filter(|cell| !cell.is_nan())));
        amounts
    };
    let amounts: Vec<_> = numbers.par_iter().map(amounts).collect();
    let (is_sparse, medians) =
        (Amounts::are_sparse(amounts.iter()), Amounts::stand_ins(amounts.iter()));
    drop(amounts);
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
