//! The one way by which any reader's node values reach the builder. A column of vectors becomes
//! features here; the other columns are typed once all is read.

use super::vectors::{Vector, vector_length};
use super::{GraphBuilder, MISSING, SetAside};
use crate::error::{Error, ErrorKind, Result};
use crate::message::{Setting, message};
use crate::words::quoted;

/// Whether a column holds vectors is told from so many of its first cells. They would take far
/// more memory as text.
const SAMPLE_CELLS: usize = 1000;
/// The table's own limit allows for so many bytes of text in a cell.
const SHORT_CELL: usize = 16;

/// Where a column of vectors goes.
#[derive(Clone, Debug)]
pub(super) struct VectorColumn {
    /// The feature of each coordinate; none if the column is not to be trained on.
    pub features: Vec<u32>,
    has_vector: Vec<bool>,
}

impl GraphBuilder {
    /// Sets a node's cell. An empty text sets nothing; a second, different text is an error.
    #[inline]
    pub fn set_cell(&mut self, column: usize, node: u32, text: &str) -> Result<()> {
        let text = text.trim();
        let raw = &mut self.table.columns[column];
        if text.is_empty() {
            return Ok(());
        } else if raw.vector.is_some() {
            return self.add_vector(column, node, text);
        }
        raw.cells_given += 1;
        let is_sampled = raw.cells_given == SAMPLE_CELLS;
        let is_drawing = raw.set_aside == Some(SetAside::Drawing);
        self.hold(text.len().saturating_sub(SHORT_CELL))?;
        // Rows may differ in a column that is no data, whose values no message is to show.
        let set = self.table.set(column, node, text);
        if set.as_ref().is_err_and(|error| {
            error.kind() != ErrorKind::Input
                || !is_drawing && !self.is_among(column, &self.column_settings.ignore)
        }) {
            return set;
        }
        if is_sampled { self.find_vectors(column) } else { Ok(()) }
    }

    /// Decides on the columns that have fewer cells than a sample, once their file has ended.
    pub fn settle_columns(&mut self) -> Result<()> {
        for column in 0..self.table.columns.len() {
            if self.table.columns[column].cells_given < SAMPLE_CELLS {
                self.table.columns[column].cells_given = SAMPLE_CELLS;
                self.find_vectors(column)?;
            }
        }
        Ok(())
    }

    fn is_among(&self, column: usize, names: &[String]) -> bool {
        names.iter().any(|name| self.table.find_given(name) == Some(column))
    }

    fn find_vectors(&mut self, column: usize) -> Result<()> {
        let names_it = |names: &[String]| self.is_among(column, names);
        let (asked, raw) = (&self.column_settings, &self.table.columns[column]);
        let Some(length) = vector_length(raw.texts.texts().iter()) else { return Ok(()) };
        if [
            &asked.categorical[..],
            &asked.text,
            &asked.link_by,
            asked.label_column.as_slice(),
            asked.known_column.as_slice(),
            asked.name_column.as_slice(),
        ]
        .into_iter()
        .any(names_it)
        {
            return Ok(());
        }
        let is_wanted =
            raw.set_aside.is_none() && !names_it(&asked.ignore) && !names_it(&asked.describe);
        let names = Vec::from_iter(
            (0..length).filter(|_| is_wanted).map(|at| format!("{}[{at}]", raw.name)),
        );
        let features = names.iter().map(|name| self.feature_name(name)).collect();
        let raw = &mut self.table.columns[column];
        raw.vector = Some(VectorColumn { features, has_vector: Vec::new() });
        let (texts, cells) = (std::mem::take(&mut raw.texts), std::mem::take(&mut raw.cells));
        let filled = (0..).zip(cells).filter(|&(_, cell)| cell != MISSING);
        filled
            .into_iter()
            .try_for_each(|(node, cell)| self.add_vector(column, node, texts.texts().get(cell)))
    }

    fn add_vector(&mut self, column: usize, node: u32, text: &str) -> Result<()> {
        let Some(VectorColumn { features, has_vector }) = &mut self.table.columns[column].vector
        else {
            return Ok(());
        };
        if features.is_empty() {
            return Ok(());
        }
        has_vector.resize(has_vector.len().max(node as usize + 1), false);
        if std::mem::replace(&mut has_vector[node as usize], true) {
            return Err(Error::input(
                "an earlier row has this id too",
                "Keep one row for each id.",
            ));
        }
        let mut vector = Vector::parse(text)
            .filter(|vector| vector.length == features.len())
            .ok_or_else(|| {
                Error::input(
                    format!(
                        "{} is not a list of {} numbers, as in the first rows",
                        quoted(text),
                        features.len()
                    ),
                    message!["Correct the cell, or name its column in ", Setting::Ignore, "."],
                )
            })?;
        vector.entries.iter_mut().for_each(|(at, _)| *at = features[*at] as usize);
        vector
            .entries
            .into_iter()
            .try_for_each(|(feature, value)| self.feature(node, feature as u32, value))
    }
}
