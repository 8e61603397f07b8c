//! Node columns as text, before their types are known.

use rayon::prelude::*;

use super::cells::VectorColumn;
use super::number::DecimalHint;
use super::{Ids, Interner, MISSING};
use crate::error::{Error, Result};
use crate::message::{Setting, message};
use crate::words::quoted;

/// The most that a cell takes: as a text's number, as a quantity, and as a bin.
const CELL_BYTES: u64 = 16;

/// Why its source says that a column is no data about the nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SetAside {
    Result,
    Drawing,
}

#[derive(Clone, Debug, Default)]
pub(super) struct RawColumn {
    pub name: String,
    pub texts: Interner,
    /// For each node, its index in `texts`, or `MISSING`.
    pub cells: Vec<u32>,
    pub decimal: DecimalHint,
    /// Its place in its file, from 1.
    pub number: usize,
    pub set_aside: Option<SetAside>,
    /// The filled cells so far, as far as they are counted.
    pub cells_given: usize,
    /// If its cells are vectors, which are not kept here.
    pub vector: Option<VectorColumn>,
}

#[derive(Clone, Debug, Default)]
pub struct RawTable {
    pub(super) columns: Vec<RawColumn>,
    names: Interner,
    /// The number of cells that is known to fit in memory.
    checked_cells: usize,
}

impl RawTable {
    /// Adds a column and returns its number. A repeated name gets a suffix.
    pub fn add_column(&mut self, name: &str, decimal: DecimalHint) -> usize {
        let mut unique = name.to_owned();
        while self.names.find(&unique).is_some() {
            unique = format!("{unique} ({})", self.columns.len() + 1);
        }
        self.names.intern(&unique);
        self.columns.push(RawColumn {
            name: unique,
            decimal,
            number: self.columns.len() + 1,
            ..RawColumn::default()
        });
        self.columns.len() - 1
    }

    /// The column with this name: exactly if there is one, or else in any case.
    pub fn find_column(&self, name: &str) -> Option<usize> {
        let loosely = |known: &str| known.to_lowercase() == name.to_lowercase();
        let exact = self.names.find(name).map(|column| column as usize);
        exact.or_else(|| self.names.texts().iter().position(loosely))
    }

    /// The column that a user means: by its name, or else by its number in the last file that has one so.
    pub fn find_given(&self, name: &str) -> Option<usize> {
        let numbered =
            || self.columns.iter().rposition(|column| name.trim().parse() == Ok(column.number));
        self.find_column(name.trim()).or_else(numbered)
    }

    /// Without this, a column's number is its place among those that were added.
    pub fn set_number(&mut self, column: usize, number: usize) {
        self.columns[column].number = number;
    }

    /// Leaves a column out of training unless the user asks for it.
    pub fn set_aside(&mut self, column: usize, reason: SetAside) {
        self.columns[column].set_aside = Some(reason);
    }

    /// A column's cells so far, in the nodes' order.
    pub(super) fn cell_texts(&self, column: usize) -> Ids {
        let RawColumn { texts, cells, .. } = &self.columns[column];
        cells
            .iter()
            .map(|&cell| if cell == MISSING { "" } else { texts.texts().get(cell) })
            .collect()
    }

    /// The later columns' numbers fall by one.
    pub(super) fn remove_column(&mut self, column: usize) {
        self.columns.remove(column);
        self.names = Interner::default();
        for column in &self.columns {
            self.names.intern(&column.name);
        }
    }

    /// A second, different text for one cell is an error.
    pub(super) fn set(&mut self, column: usize, node: u32, text: &str) -> Result<()> {
        self.check_size(node as usize + 1)?;
        let column = &mut self.columns[column];
        if column.cells.len() <= node as usize {
            column.cells.resize(node as usize + 1, MISSING);
        }
        let cell = &mut column.cells[node as usize];
        if *cell == MISSING {
            *cell = column.texts.intern(text);
            return Ok(());
        }
        let earlier = column.texts.texts().get(*cell);
        if earlier == text {
            return Ok(());
        }
        Err(Error::input(
            format!(
                "this node's {} is {} here, but {} in an earlier row",
                quoted(&column.name),
                quoted(text),
                quoted(earlier)
            ),
            message![
                "Keep one row for each id, or name the right column with ",
                Setting::IdColumn,
                "."
            ],
        ))
    }

    /// Every column has a cell for every node, however few are filled.
    pub(super) fn check_size(&mut self, nodes: usize) -> Result<()> {
        let (columns, cells) = (self.columns.len(), nodes.saturating_mul(self.columns.len()));
        if cells > self.checked_cells.max(1 << 20) {
            self.checked_cells = cells.saturating_add(cells / 4);
            let about = |error: Error| {
                error.of_input().about(format!("{columns} columns for {nodes} nodes"))
            };
            let remedy = message![
                "Give attributes that are mostly empty as sparse ",
                Setting::Features,
                "."
            ];
            crate::machine::check_memory((cells as u64).saturating_mul(CELL_BYTES), remedy)
                .map_err(about)?;
        }
        Ok(())
    }

    /// Moves each node's cells to its new number.
    pub(super) fn renumber(&mut self, ranks: &[u32]) {
        self.columns.par_iter_mut().for_each(|column| {
            let mut cells = vec![MISSING; ranks.len()];
            for (&cell, &rank) in column.cells.iter().zip(ranks) {
                cells[rank as usize] = cell;
            }
            column.cells = cells;
        });
    }
}
