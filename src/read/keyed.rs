//! Tables whose rows belong to nodes: finds the header and the column of ids.

use std::borrow::Cow;

use super::ReadSettings;
use super::table::{Expected, Row, Table, names};
use super::text::Bytes;
use crate::error::Result;
use crate::graph::number::is_number;
use crate::spreadsheet;

/// How the ids of a table's rows are read.
pub struct IdColumn {
    pub column: usize,
    /// Neo4j's id space, where the graph's ids start with it.
    space: Option<String>,
    /// kithmap wrote the file, and put apostrophes before formulas.
    pub is_own_file: bool,
}

impl IdColumn {
    pub fn id<'a>(&self, row: &'a Row) -> Cow<'a, str> {
        let cell = row.get(self.column);
        match &self.space {
            Some(space) => format!("{space}:{cell}").into(),
            None if self.is_own_file => spreadsheet::unescape(cell).into(),
            None => cell.into(),
        }
    }
}

/// `is_known` tells whether the graph has an id. `id_column` is the user's choice.
pub fn open(
    bytes: Bytes,
    settings: &ReadSettings,
    least_width: usize,
    id_column: Option<&str>,
    is_known: &dyn Fn(&str) -> bool,
) -> Result<(Table, IdColumn)> {
    let knows_names = |header: &[String]| match id_column.filter(|name| !is_number(name)) {
        Some(name) => names::find_given(header, name).is_some(),
        None => names::id(header).is_some() && !is_known(&header[0]),
    };
    let is_header = |first: &Row, below: &[Row]| {
        let recurs = |column: usize| below.iter().any(|row| row.get(column) == first.get(column));
        let is_data = is_known(first.get(0))
            || is_number(first.get(0))
            || (0..first.len()).any(|column| !first.get(column).is_empty() && recurs(column));
        let has_numbers = first.iter().any(is_number);
        Some(first.get(0).is_empty() || !is_data && !has_numbers)
    };
    let expected =
        Expected { least_width, header: None, knows_names: &knows_names, is_header: &is_header };
    let table = Table::open(bytes, settings, &expected)?;

    let matches = |column: usize| {
        let cells: std::collections::HashSet<&str> = table.sample_of(column).collect();
        cells.into_iter().filter(|cell| is_known(cell)).count()
    };
    let column = match (id_column, table.header()) {
        (Some(name), _) => table.given_column("--id-column", name)?,
        (None, Some(header)) => names::id(header).unwrap_or_else(|| {
            // After an unnamed first column, the second may hold the ids; so may `name`.
            let second = (names::is_index(&header[0]) && header.len() > 1).then_some(1);
            let candidates = [Some(0), names::find(header, &["name"]), second];
            candidates.into_iter().flatten().max_by_key(|&column| matches(column)).unwrap_or(0)
        }),
        (None, None) => 0,
    };
    let space = table.header().and_then(|header| names::id_space(&header[column]));
    let is_used =
        |space: &&str| table.sample_of(column).any(|id| is_known(&format!("{space}:{id}")));
    let is_own =
        |header: &[String]| header == ["id"] || header.iter().any(|name| name == "placed_by");
    let ids = IdColumn {
        column,
        space: space.filter(is_used).map(str::to_owned),
        is_own_file: table.header().is_some_and(is_own),
    };
    Ok((table, ids))
}

/// The columns other than the ids and the row numbers of pandas and R.
pub fn other_columns(table: &Table, ids: &IdColumn) -> Vec<usize> {
    let has_index = table.header().is_some_and(|header| names::is_index(&header[0]));
    (usize::from(has_index)..table.width()).filter(|&column| column != ids.column).collect()
}
