//! Finds a table's delimiter, header and width from its first lines.

use std::collections::BTreeMap;

use super::are_distinct;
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
    /// The rows above the header, and one of units or sub-headings below it.
    pub titles: Vec<Row>,
    /// The line on which the header, or that row below it, starts; 0 if it is absent, or in a comment.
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
        let (titles, header_line, marks_are_comments) = Default::default();
        Self { delimiter, header, titles, header_line, width, sample, marks_are_comments, rank }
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
        // `#name` is no comment until the rows below have shown that.
        let marked =
            sample.iter().take_while(|row| row.is_marked()).last().filter(|row| !is_data(row));
        let marked = marked.map(cells);
        if marks_are_comments || !sample.iter().any(|row| row.is_marked() && is_data(row)) {
            let mut number = 0..;
            sample.retain(|row| number.next() < Some(below) || is_data(row));
        }
        let data = &sample[named.map_or(0, |at| at + 1)..];
        let usual = usual_length(data).or(named.map(|at| sample[at].len())).unwrap_or(0);
        // A sentence has as many words as a row has cells only by chance.
        let is_sentence = rows.delimiter == Delimiter::Spaces
            || marked.is_none() && comment.is_some_and(|text| text.contains(", "));
        let could_name = |names: &[String]| {
            !is_sentence
                && usual > 1
                && !names
                    .iter()
                    .any(|name| name.is_empty() || is_number(name.trim_start_matches(['#', '%'])))
        };
        let in_comment = marked.or_else(|| Some(cells(&rows.split_text(comment?).ok()?)));
        let in_comment = in_comment.filter(|names| {
            expected.header != Some(false)
                && names.len() == usual
                && ((expected.knows_names)(names) || could_name(names))
        });
        // The user's word that there is a header must not cost a row where the comment is one.
        let unasked =
            Expected { header: expected.header.filter(|_| in_comment.is_none()), ..*expected };
        let lacks_a_name = || {
            let (first, below) = sample.split_first().filter(|_| expected.header != Some(false))?;
            let has_names =
                first.len() + 1 == usual && first.len() > 1 && !first.iter().any(is_number);
            (has_names && has_row_names(below, rows.delimiter)).then_some(0)
        };
        let position =
            named.or_else(lacks_a_name).or_else(|| inferred_header(&sample, usual, &unasked));
        let mut header = position.map(|at| cells(&sample[at])).or(in_comment);
        if let Some([first, ..]) = header
            .as_deref_mut()
            .filter(|names| names.len() > 1 && !names[1].starts_with(['#', '%']))
        {
            *first = first
                .strip_prefix(['#', '%'])
                .filter(|name| !name.is_empty())
                .unwrap_or(first)
                .to_owned();
        }

        let mut titles: Vec<Row> = sample.drain(..position.map_or(0, |at| at + 1)).collect();
        let mut header_line = titles.pop().map_or(0, |row| row.line);
        if header.is_some() && starts_with_units(&sample) {
            header_line = sample[0].line;
            titles.push(sample.remove(0));
        }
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
        // Lists of neighbours fit no width. Their ids may hold spaces.
        let divided = sample.iter().filter(|row| row.len() > 1).count();
        Self {
            delimiter: rows.delimiter,
            rank: (
                named.is_some() && fits * 2 > sample.len(),
                splits || rows.is_too_wide,
                if splits || width == 1 {
                    fits
                } else {
                    divided.saturating_sub(torn)
                        / if rows.delimiter == Delimiter::Spaces { 2 } else { 1 }
                },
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
    let numbers: Option<Vec<u64>> = rows.iter().map(|row| row.get(0).parse().ok()).collect();
    let counts_rows = numbers.is_some_and(|numbers| numbers.is_sorted_by(|a, b| a < b));
    let all_quoted =
        rows.iter().all(Row::starts_quoted) && are_distinct(rows.iter().map(|row| row.get(0)));
    all_quoted || counts_rows && rows.len() > if delimiter == Delimiter::Comma { 4 } else { 2 }
}

/// Whether the first of these rows continues the header: it has words over columns of numbers, or no id.
fn starts_with_units(rows: &[Row]) -> bool {
    let Some((first, below @ [_, _, _, ..])) = rows.split_first() else { return false };
    let lacks_id = first.get(0).is_empty()
        && are_distinct(below.iter().map(|row| row.get(0)))
        && first.filled_len() > 2;
    let words = (0..first.len()).filter(|&column| heads_numbers(first, below, column)).count();
    let is_data = |cell: &str| {
        is_number(cell)
            || !first.get(0).is_empty()
                && !means_missing(cell)
                && below.iter().flat_map(Row::iter).any(|other| other == cell)
    };
    !first.iter().any(is_data) && (words > 1 || lacks_id || words > 0 && first.get(0).is_empty())
}

fn heads_numbers(first: &Row, below: &[Row], column: usize) -> bool {
    let mut cells = below.iter().map(|row| row.get(column)).filter(|cell| !means_missing(cell));
    !means_missing(first.get(column)) && cells.clone().next().is_some() && cells.all(is_number)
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
    let by_content = |at: usize| {
        let (first, below) = (&rows[at], &rows[at + 1..]);
        !first.iter().any(is_number) && (0..usual).any(|column| heads_numbers(first, below, column))
    };
    // Headings that span several columns leave gaps, above the names.
    let has_gaps = |row: &Row| row.iter().skip(1).any(str::is_empty);
    let spans = has_gaps(&rows[at])
        && rows.get(at + 1).is_some_and(|names| !has_gaps(names))
        && by_content(at + 1)
        && !rows[at].iter().any(is_number);
    let at = at + usize::from(spans && expected.header != Some(false));
    let verdict = expected.header.or_else(|| (expected.is_header)(&rows[at], &rows[at + 1..]));
    verdict.unwrap_or_else(|| by_content(at)).then_some(at)
}
