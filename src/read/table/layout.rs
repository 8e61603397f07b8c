//! Finds a table's delimiter, header and width from its first lines.

use std::collections::BTreeMap;

use super::rows::{Delimiter, Row, RowReader};
use crate::graph::number::{is_number, means_missing};
use crate::read::text::Lines;

/// A header is sought among this many first rows.
const MOST_TITLE_ROWS: usize = 12;

/// What the reader of a table knows about it beforehand.
pub struct Expected<'a> {
    pub least_width: usize,
    /// Whether there is a header, if the user said.
    pub header: Option<bool>,
    /// Whether these cells are column names that the reader knows.
    pub knows_names: &'a dyn Fn(&[String]) -> bool,
    /// Whether a first row is a header, given the rows below it; `None` if it cannot tell.
    pub is_header: &'a dyn Fn(&Row, &[Row]) -> Option<bool>,
}

pub struct TableLayout {
    pub delimiter: Delimiter,
    pub header: Option<Vec<String>>,
    /// The rows above the header.
    pub titles: Vec<Row>,
    /// The line on which the header starts; 0 if it is absent, or in a comment.
    pub header_line: u64,
    pub width: usize,
    /// The first rows of data.
    pub sample: Vec<Row>,
    /// The ids are numbers, so `#3 4` is a comment, whatever its width.
    pub marks_are_comments: bool,
    /// Better layouts compare greater.
    rank: (bool, bool, usize),
}

impl TableLayout {
    /// For a table that has a header, and no dialect.
    pub fn given(header: Vec<String>, sample: Vec<Row>) -> Self {
        let (delimiter, rank) = (Delimiter::Comma, Default::default());
        let (width, header) = (header.len(), Some(header));
        Self {
            delimiter,
            header,
            titles: Vec::new(),
            header_line: 0,
            width,
            sample,
            marks_are_comments: false,
            rank,
        }
    }

    /// `comment` is the last comment above the first row; some tools put the header there.
    pub fn find(
        preview: &Lines,
        comment: Option<&str>,
        (delimiter, has_comments): (Option<Delimiter>, Option<bool>),
        expected: &Expected<'_>,
    ) -> Self {
        let candidates = Delimiter::NAMED
            .into_iter()
            .map(|named| named.1)
            .filter(|&d| delimiter.is_none_or(|given| given == d));
        let layouts = candidates.map(|d| {
            Self::under(RowReader::new(preview.replay(), d), comment, has_comments, expected)
        });
        // `max_by_key` takes the last of equals.
        let best = layouts.rev().max_by_key(|layout| layout.rank);
        best.expect("there is a delimiter to try")
    }

    fn under(
        mut rows: RowReader,
        comment: Option<&str>,
        has_comments: Option<bool>,
        expected: &Expected<'_>,
    ) -> Self {
        let mut sample = Vec::new();
        let mut row = Row::default();
        // A bad row is reported when the table is read.
        while let Ok(true) = rows.read(&mut row) {
            sample.push(row.clone());
        }
        let named = named_header(&sample, expected);
        // Among numeric ids, or where the cells do not fit, `#3 4` and `#old edges` are no data.
        let below = named.map_or(0, |at| at + 1);
        let plain: Vec<Row> =
            sample[below..].iter().filter(|row| !row.is_marked()).cloned().collect();
        let plain_length = usual_length(&plain);
        let marks_are_comments = has_comments.unwrap_or_else(|| {
            let is_numbered =
                |row: &Row| is_number(row.get(0)) && !row.get(1).starts_with(['#', '%']);
            !plain.is_empty() && plain.iter().skip(usize::from(plain.len() > 1)).all(is_numbered)
        });
        let is_data = |row: &Row| {
            !row.is_marked()
                || plain_length.is_none_or(|length| row.len() == length)
                    && (row.is_all_tags() || !marks_are_comments)
        };
        if marks_are_comments || !sample.iter().any(|row| row.is_marked() && is_data(row)) {
            let mut number = 0..;
            sample.retain(|row| number.next() < Some(below) || is_data(row));
        }
        let data = &sample[named.map_or(0, |at| at + 1)..];
        let usual = usual_length(data).or(named.map(|at| sample[at].len())).unwrap_or(0);
        let in_comment = comment
            .filter(|_| expected.header != Some(false))
            .and_then(|text| rows.split_text(text).ok());
        let in_comment = in_comment
            .map(|row| cells(&row))
            .filter(|names| names.len() == usual && (expected.knows_names)(names));
        // The user's word that there is a header must not cost a row where the comment is one.
        let unasked =
            Expected { header: expected.header.filter(|_| in_comment.is_none()), ..*expected };
        let position = named.or_else(|| inferred_header(&sample, usual, &unasked));
        let mut header = position.map(|at| cells(&sample[at])).or(in_comment);

        let mut titles: Vec<Row> = sample.drain(..position.map_or(0, |at| at + 1)).collect();
        let header_line = titles.pop().map_or(0, |row| row.line);
        let fitting = || sample.iter().filter(|row| row.len() == usual);
        let filled = fitting().map(Row::filled_len).max().unwrap_or(0);
        let width = match &mut header {
            Some(names) => {
                if names.len() + 1 == filled && has_row_names(&sample, rows.delimiter) {
                    names.insert(0, String::new());
                }
                let named = names.iter().rposition(|name| !name.is_empty());
                names.truncate(named.map_or(0, |last| last + 1).max(filled));
                names.resize(names.len().max(expected.least_width), String::new());
                names.len()
            }
            None => filled.max(expected.least_width),
        };
        let fits = sample.iter().filter(|row| (row.filled_len()..=row.len()).contains(&width));
        let fits = fits.count() + usize::from(position.is_some());
        let is_torn = |cell: &str| {
            cell.matches(['(', '{', '[']).count() != cell.matches([')', '}', ']']).count()
        };
        let torn = sample.iter().filter(|row| row.iter().any(is_torn)).count();
        let splits = width > 1 && fits * 2 > sample.len() && 2 * torn <= sample.len();
        // Lists of neighbours fit no width.
        let divided = sample.iter().filter(|row| row.len() > 1).count();
        Self {
            delimiter: rows.delimiter,
            rank: (
                named.is_some() && fits * 2 > sample.len(),
                splits,
                if splits || width == 1 { fits } else { divided.saturating_sub(torn) },
            ),
            header,
            titles,
            marks_are_comments,
            header_line,
            width,
            sample,
        }
    }
}

pub fn cells(row: &Row) -> Vec<String> {
    row.iter().map(str::to_owned).collect()
}

/// The most common number of cells; of equals, the one seen first.
fn usual_length(rows: &[Row]) -> Option<usize> {
    let mut counts = BTreeMap::new();
    rows.iter().for_each(|row| *counts.entry(row.len()).or_insert(0) += 1);
    rows.iter().rev().map(Row::len).max_by_key(|length| counts[length])
}

/// R's `write.table` starts each row with its number, and has no name for that column.
fn has_row_names(rows: &[Row], delimiter: Delimiter) -> bool {
    let first_cells: std::collections::HashSet<_> = rows.iter().map(|row| row.get(0)).collect();
    let counts_rows = (1..).zip(rows).all(|(number, row)| row.get(0).parse() == Ok(number));
    let all_quoted = rows.iter().all(Row::starts_quoted) && first_cells.len() == rows.len();
    all_quoted || counts_rows && rows.len() > 2 && delimiter != Delimiter::Comma
}

/// The first row that holds known names, unless the rows above it look like data.
fn named_header(rows: &[Row], expected: &Expected<'_>) -> Option<usize> {
    if expected.header == Some(false) {
        return None;
    }
    let first = rows.iter().take(MOST_TITLE_ROWS).enumerate();
    let known: Vec<_> = first.filter(|(_, row)| (expected.knows_names)(&cells(row))).collect();
    // A title can hold such words too, but seldom has as many cells as the rows below.
    let fits = |&&(at, row): &&(usize, &Row)| usual_length(&rows[at + 1..]) == Some(row.len());
    let &(at, header) =
        known.iter().find(fits).or(known.iter().find(|(_, row)| !row.is_marked()))?;
    let is_data = |row: &&Row| row.filled_len() == header.filled_len() && !row.is_marked();
    let full: Vec<_> = rows[..at].iter().filter(is_data).collect();
    let recurs = |cell: &str| {
        !cell.is_empty() && rows[at + 1..].iter().flat_map(Row::iter).any(|other| other == cell)
    };
    let is_one_of_them =
        !full.is_empty() && full.iter().chain([&header]).any(|row| row.iter().take(2).any(recurs));
    (full.len() < 3 && !is_one_of_them).then_some(at)
}

/// A first full row of unknown names.
fn inferred_header(rows: &[Row], usual: usize, expected: &Expected<'_>) -> Option<usize> {
    let is_full = |row: &Row| row.len() == usual && row.filled_len() >= usual.min(2);
    let at = rows.iter().take(MOST_TITLE_ROWS).position(is_full)?;
    let (first, below) = (&rows[at], &rows[at + 1..]);
    let heads_numbers = |column: usize| {
        let mut cells = below.iter().map(|row| row.get(column)).filter(|c| !means_missing(c));
        !means_missing(first.get(column)) && cells.clone().next().is_some() && cells.all(is_number)
    };
    let by_content = || !first.iter().any(is_number) && (0..usual).any(heads_numbers);
    let verdict = expected.header.or_else(|| (expected.is_header)(first, below));
    verdict.unwrap_or_else(by_content).then_some(at)
}
