//! Tables whose rows belong to nodes: finds the header and the column of ids.

use std::borrow::Cow;

use super::ReadSettings;
use super::table::{Expected, Row, Table, names};
use super::text::Bytes;
use super::two_mode::KnownIds;
use crate::error::Result;
use crate::graph::number::{Decimal, is_number, means_missing};
use crate::graph::{GraphBuilder, LEAST_RIVAL_ROWS, PLACED_BY, TwoMode, two_id_columns};
use crate::message::{Message, Setting};
use crate::spreadsheet;

/// How the ids of a table's rows are read.
pub struct IdColumn {
    pub column: usize,
    /// The name of its side or of Neo4j's id space, where the graph's ids start with it.
    pub space: Option<String>,
    /// kithmap wrote the file, and put apostrophes before formulas.
    pub is_from_kithmap: bool,
    /// The user or the file's own record names the column.
    pub is_certain: bool,
}

impl IdColumn {
    pub fn id<'a>(&self, row: &'a Row) -> Cow<'a, str> {
        let cell = row.get(self.column);
        match &self.space {
            Some(space) => TwoMode::prefixed(space, cell).into(),
            None if self.is_from_kithmap => spreadsheet::unescape(cell).into(),
            None => cell.into(),
        }
    }
}

/// `id_column` and `header` are the user's choices.
pub fn open(
    bytes: Bytes,
    settings: &ReadSettings,
    least_width: usize,
    id_column: Option<&str>,
    header: Option<bool>,
    known: KnownIds<'_>,
) -> Result<(Table, IdColumn)> {
    let is_known = |id: &str| known.knows(id);
    let knows_names = |header: &[String]| match id_column.filter(|name| !is_number(name)) {
        Some(name) => names::find_given(header, name).is_some(),
        None => header.first().is_some_and(|first| {
            (names::id(header).is_some()
                || ["name", "key", "index"].contains(&names::key(first).as_str())
                || settings.known_columns.contains(first))
                && !is_known(first)
        }),
    };
    let is_header = |first: &Row, below: &[Row]| {
        // pandas numbers the columns that have no names.
        if first.len() > 2
            && first.iter().zip(0_usize..).all(|(cell, number)| cell.parse() == Ok(number))
            && below.iter().any(|row| row.get(1).contains('.'))
        {
            return Some(true);
        }
        let start = (0..first.len())
            .find(|&column| below.iter().chain([first]).any(|row| !row.get(column).is_empty()))
            .unwrap_or(0);
        let heads_numbers =
            |column: usize| !below.is_empty() && below.iter().all(|row| is_number(row.get(column)));
        let is_word_over_numbers = |column: usize| {
            !is_number(first.get(column))
                && !means_missing(first.get(column))
                && heads_numbers(column)
        };
        let recurs = |column: usize| {
            !first.get(column).is_empty()
                && below.iter().any(|row| row.get(column) == first.get(column))
        };
        let (id, mut columns) = (first.get(start), start..first.len());
        // Years can name columns.
        let numbers = Vec::from_iter(first.iter().filter_map(|cell| cell.parse::<i32>().ok()));
        let are_years = numbers.len() > 1
            && numbers.is_sorted_by(|&a, &b| a > 1000 && b.checked_sub(a) == Some(1));
        let is_like_data = columns
            .clone()
            .any(|column| recurs(column) || is_number(first.get(column)) && !are_years);
        Some(
            id.is_empty()
                || !is_known(id)
                    && !is_number(id)
                    && (columns.any(is_word_over_numbers) || !is_like_data),
        )
    };
    let expected =
        Expected { least_width, header, knows_names: &knows_names, is_header: &is_header };
    let table = Table::open(bytes, settings, &expected)?;

    let distinct =
        |column: usize| table.sample_of(column).collect::<std::collections::HashSet<_>>();
    let matches =
        |column: usize| distinct(column).into_iter().filter(|cell| is_known(cell)).count();
    let of_a_side = |header: &[String]| {
        (0..header.len())
            .find(|&column| known.side_named(&header[column]).is_some() && matches(column) > 0)
    };
    let recorded = table.index_column().filter(|&index| {
        matches(index) > 0 || (0..table.width()).all(|column| matches(column) == 0)
    });
    let is_certain = id_column.is_some()
        || recorded.is_some()
        || table.header().is_some_and(|header| header[0] == "Vertex");
    let mut column = match (id_column, table.header()) {
        (Some(name), _) => table.given_column(Setting::IdColumn, name)?,
        (None, Some(_)) if let Some(index) = recorded => index,
        // NodeXL numbers its rows in a column `ID`.
        (None, Some(header)) if header[0] == "Vertex" => 0,
        (None, Some(header)) => {
            names::id(header).or_else(|| of_a_side(header)).unwrap_or_else(|| {
                // After an unnamed first column, the next may hold the ids; so may `name`.
                let index =
                    header.iter().position(|name| !name.is_empty() && names::is_index(name));
                let next = table.data_columns().first().copied();
                let candidates =
                    [index, Some(table.first_column()), names::find(header, &["name"]), next];
                candidates
                    .into_iter()
                    .flatten()
                    .max_by_key(|&column| (matches(column), distinct(column).len()))
                    .unwrap_or(0)
            })
        }
        (None, None) => table.first_column(),
    };
    // Only a node table has a row for each id, and an option that names their column.
    let rows = table.sample().len();
    let is_better = |&rival: &usize| {
        distinct(rival).len() == rows
            && 10 * matches(rival) >= 9 * rows
            && 2 * matches(column) < rows
    };
    if least_width == 1
        && !is_certain
        && rows >= LEAST_RIVAL_ROWS
        && let Some(rival) = table.data_columns().into_iter().find(is_better)
    {
        if matches(column) > 0 {
            return Err(two_id_columns(&table.column_name(column), &table.column_name(rival)));
        }
        column = rival;
    }
    let space = table.header().and_then(|header| names::id_space(&header[column]));
    let is_used =
        |space: &&str| table.sample_of(column).any(|id| (known.has)(&TwoMode::prefixed(space, id)));
    let is_kithmap_header =
        |header: &[String]| header == ["id"] || header.iter().any(|name| name == PLACED_BY);
    let space = match space.filter(is_used) {
        Some(space) => Some(space.to_owned()),
        None => known.prefix_for(
            &table.column_name(column),
            table.sample_of(column),
            table.is_short(),
        )?,
    };
    let ids = IdColumn {
        column,
        space,
        is_certain,
        is_from_kithmap: !table.is_kithmap_parquet()
            && table.header().is_some_and(is_kithmap_header),
    };
    Ok((table, ids))
}

/// The columns other than the ids and the row numbers of pandas and R.
pub fn other_columns(table: &Table, ids: &IdColumn) -> Vec<usize> {
    table.data_columns().into_iter().filter(|&column| column != ids.column).collect()
}

/// Gives `add` each row but a last one of totals, and says how the table was read. `ids` is `None` if it has none.
pub fn add_rows(
    table: &mut Table,
    ids: Option<&IdColumn>,
    builder: &mut GraphBuilder,
    mut add: impl FnMut(&Row, &mut GraphBuilder) -> Result<()> + Send,
) -> Result<Vec<Message>> {
    // A row that looks like totals waits for the next.
    let (first_column, mut totals) = (table.first_column(), None::<Row>);
    table.for_each(|row| {
        if let Some(earlier) = totals.take() {
            add(&earlier, builder).map_err(|error| error.at_line(earlier.line))?;
        }
        let is_unnamed = ids.is_some_and(|ids| row.get(ids.column).is_empty());
        if (is_unnamed || names::is_total(row.get(first_column)))
            && row.holds_only_sums()
            && ids.is_none_or(|ids| builder.find(&ids.id(row)).is_none())
        {
            totals = Some(row.clone());
            return Ok(());
        }
        add(row, builder)
    })?;
    let mut description = table.describe();
    match totals {
        Some(row) if sums_up(table, &row) => {
            description.push("skipped a last row of totals".into())
        }
        Some(row) => add(&row, builder).map_err(|error| error.at_line(row.line))?,
        None => {}
    }
    Ok(description)
}

/// Whether a row has a number that is far above all others in its column. A company can be called Total.
fn sums_up(table: &Table, totals: &Row) -> bool {
    let number = |cell: &str| Decimal::Point.parse(cell).or(Decimal::Comma.parse(cell));
    let others = || table.sample().iter().filter(|row| row.line != totals.line);
    (0..table.width()).filter(|&column| is_number(totals.get(column))).any(|column| {
        let largest = others().filter_map(|row| number(row.get(column))).fold(0.0, f64::max);
        let sum: f64 = others().filter_map(|row| number(row.get(column))).sum();
        number(totals.get(column)).is_some_and(|total| total > largest && total > 0.5 * sum)
    })
}
