//! What the first cells of a column show, alone and beside another's.

use hashbrown::HashSet;

use crate::graph::are_dates;
use crate::graph::number::{is_number, means_missing};
use crate::read::table::{Row, names};
use crate::words::is_name_of_ids;

/// Seconds, and milliseconds, since 1970: from 1990 to 2100.
const TIMESTAMPS: [std::ops::Range<f64>; 2] = [6.3e8..4.1e9, 6.3e11..4.1e12];
/// So few values that repeat are ratings, counts or types, beside a column with three times as many.
const FEW_VALUES: usize = 12;
/// In fewer rows, it says nothing that no cell repeats.
pub const LEAST_ROWS: usize = 5;

pub fn is_timestamp(cell: &str) -> bool {
    cell.parse().is_ok_and(|value: f64| TIMESTAMPS.iter().any(|range| range.contains(&value)))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Text,
    /// Ids, or counts.
    Whole,
    Measure,
    /// Dates, or times of the day.
    Time,
    /// It has too many empty cells to name an end of every edge.
    Gappy,
}

pub struct Column<'a> {
    /// In the table.
    pub index: usize,
    /// Empty without a header.
    pub name: &'a str,
    pub cells: Vec<&'a str>,
    distinct: HashSet<&'a str>,
    pub kind: Kind,
    pub has_few_values: bool,
}

fn kind_of(cells: &[&str]) -> Kind {
    let filled = Vec::from_iter(cells.iter().copied().filter(|cell| !means_missing(cell)));
    let first = &filled[..filled.len().min(20)];
    let is_time = |cell: &&str| cell.contains(':') && cell.parse::<jiff::civil::Time>().is_ok();
    let is_fraction = |cell: &&str| cell.parse().map_or(true, |number: f64| number.fract() != 0.0);
    // As arXiv's `1501.00001` has.
    let has_fixed_form =
        |cell: &&str| cell.len() == first[0].len() && cell.len() > 8 && cell.find('.') == Some(4);
    match () {
        () if filled.is_empty() || cells.len() - filled.len() > 1 + cells.len() / 10 => Kind::Gappy,
        () if filled.iter().all(|cell| is_number(cell)) && !filled.iter().all(has_fixed_form) => {
            if filled.iter().any(is_fraction) {
                Kind::Measure
            } else {
                Kind::Whole
            }
        }
        () if first.iter().all(is_time) || are_dates(first) => Kind::Time,
        () => Kind::Text,
    }
}

/// These columns of the `rows`.
pub fn summarise<'a>(
    header: Option<&'a [String]>,
    indices: &[usize],
    rows: &'a [Row],
) -> Vec<Column<'a>> {
    let mut columns = Vec::from_iter(indices.iter().map(|&index| {
        let rows = rows.iter().filter(|row| row.filled_len() > 1);
        let cells = Vec::from_iter(rows.map(|row| row.get(index)));
        let distinct = cells.iter().copied().filter(|cell| !cell.is_empty()).collect();
        let (name, kind) = (header.map_or("", |header| &header[index]), kind_of(&cells));
        Column { index, name, cells, distinct, kind, has_few_values: false }
    }));
    let ids = columns.iter().filter(|column| matches!(column.kind, Kind::Text | Kind::Whole));
    let most = ids.filter(|column| !column.counts_rows()).map(Column::count).max().unwrap_or(0);
    for column in &mut columns {
        column.has_few_values = column.count() <= FEW_VALUES.min(most / 3);
    }
    columns
}

impl Column<'_> {
    pub fn count(&self) -> usize {
        self.distinct.len()
    }

    pub fn all(&self, test: impl Fn(&str) -> bool) -> bool {
        self.distinct.iter().all(|cell| test(cell))
    }

    /// Whether each row has its own value.
    pub fn is_key(&self) -> bool {
        self.count() == self.cells.len() && self.count() >= LEAST_ROWS
    }

    pub fn counts_rows(&self) -> bool {
        self.is_key()
            && self.kind == Kind::Whole
            && self.cells.is_sorted_by_key(|cell| cell.parse::<i64>().ok())
    }

    /// Bare whole numbers could as well be amounts.
    pub fn surely_names(&self) -> bool {
        self.kind == Kind::Text || self.has_name_of_ids()
    }

    pub fn has_name_of_ids(&self) -> bool {
        is_name_of_ids(names::display(self.name))
    }

    /// The values that both have.
    pub fn shared_with(&self, other: &Self) -> usize {
        self.distinct.intersection(&other.distinct).count()
    }

    /// The different edges that the two would make.
    pub fn pairs_with(&self, other: &Self) -> usize {
        HashSet::<_>::from_iter(self.cells.iter().zip(&other.cells)).len()
    }

    pub fn loops_with(&self, other: &Self) -> usize {
        self.cells.iter().zip(&other.cells).filter(|(a, b)| a == b).count()
    }

    /// Whether `other` is an attribute of what this names.
    pub fn determines(&self, other: &Self) -> bool {
        self.count() < self.cells.len() && self.could_determine(other)
    }

    pub fn could_determine(&self, other: &Self) -> bool {
        20 * self.pairs_with(other) <= 21 * self.count()
    }

    /// Whether the two never meet in a row, as an edge's ends do not, though chance would have them meet.
    pub fn avoids(&self, other: &Self) -> bool {
        let meetings = self.cells.iter().map(|a| other.cells.iter().filter(|&b| a == b).count());
        self.loops_with(other) == 0 && meetings.sum::<usize>() >= 2 * self.cells.len()
    }

    /// As a code and its number do.
    pub fn renames(&self, other: &Self) -> bool {
        self.determines(other) && other.determines(self) && self.shared_with(other) == 0
    }

    /// Whether both draw on one set of ids. Any small numbers overlap, so numbers must do so well.
    pub fn shares_ids_with(&self, other: &Self) -> bool {
        let (shared, rows) = (self.shared_with(other), self.cells.len());
        let (fewer, more) = (self.count().min(other.count()), self.count().max(other.count()));
        let overlaps = match self.kind {
            Kind::Text => 10 * shared >= fewer && shared > usize::from(rows >= 2 * LEAST_ROWS),
            _ => 10 * shared >= 3 * fewer && 4 * fewer >= more,
        };
        self.kind == other.kind && overlaps && 4 * self.loops_with(other) <= rows
    }
}
