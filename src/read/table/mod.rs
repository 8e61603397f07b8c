//! Delimited text in its dialects, and Parquet, as a header and a stream of rows of one width.

mod delimited;
mod layout;
pub mod names;
mod parquet;
mod parquet_cells;
mod rows;

pub use layout::{Expected, cells};
pub use rows::{Delimiter, Row, RowReader};

use super::ReadSettings;
use super::text::Bytes;
use crate::error::{Error, Result};
use crate::graph::number::{Decimal, DecimalHint, is_number};
use crate::message::{Message, Setting, message};
use crate::words::{quoted, quoted_list};
use delimited::Delimited;
use layout::TableLayout;
use parquet::Parquet;

/// A table is understood from so many first rows, or about so many bytes of them.
const SAMPLE_ROWS: usize = 1000;
const SAMPLE_BYTES: usize = 1 << 20;

enum Storage {
    Delimited(Box<Delimited>),
    /// And how many rows of the sample have been given out.
    Parquet(Box<Parquet>, usize),
}

pub struct Table {
    storage: Storage,
    layout: TableLayout,
    pub decimal: DecimalHint,
}

impl Table {
    pub fn open(bytes: Bytes, settings: &ReadSettings, expected: &Expected<'_>) -> Result<Self> {
        if bytes.is_parquet() {
            let mut parquet = Box::new(Parquet::open(bytes)?);
            let layout = TableLayout::given(parquet.header.clone(), parquet.sample()?);
            if layout.width < expected.least_width {
                return Err(Error::input(
                    "the file has too few columns",
                    "Check that this is the right file.",
                ));
            }
            return Ok(Self {
                storage: Storage::Parquet(parquet, 0),
                layout,
                decimal: DecimalHint::Given(Decimal::Point),
            });
        }
        let is_sheet = bytes.is_sheet;
        let (delimited, layout) = Delimited::open(bytes, settings, expected)?;
        let decimal = match (settings.decimal, layout.delimiter) {
            _ if is_sheet => DecimalHint::Likely(Decimal::Point),
            (Some(mark), _) => DecimalHint::Given(mark),
            (None, Delimiter::Semicolon) => DecimalHint::Likely(Decimal::Comma),
            (None, Delimiter::Comma) => DecimalHint::Likely(Decimal::Point),
            (None, _) => DecimalHint::Unknown,
        };
        Ok(Self { storage: Storage::Delimited(Box::new(delimited)), layout, decimal })
    }

    pub fn first_comment(&self) -> &str {
        match &self.storage {
            Storage::Delimited(text) => &text.first_comment,
            Storage::Parquet(..) => "",
        }
    }

    /// Lets the rows that are read from now on have any number of cells.
    pub fn allow_any_width(&mut self) {
        self.set_any_width(true);
    }

    fn set_any_width(&mut self, takes_any_width: bool) {
        if let Storage::Delimited(text) = &mut self.storage {
            text.takes_any_width = takes_any_width;
        }
    }

    /// Reads one row, whatever its width.
    pub fn read_odd_row(&mut self) -> Result<Row> {
        let mut row = Row::default();
        self.set_any_width(true);
        self.read(&mut row)?;
        self.set_any_width(false);
        Ok(row)
    }

    /// From now on, no row is a comment.
    pub fn take_cells_as_they_are(&mut self) {
        self.layout.marks_are_comments = false;
        if let Storage::Delimited(text) = &mut self.storage {
            text.rows.has_no_comments = true;
        }
    }

    pub fn has_header_in_comment(&self) -> bool {
        matches!(self.storage, Storage::Delimited(_))
            && self.header().is_some()
            && self.layout.header_line == 0
    }

    pub fn has_header_in_first_row(&self) -> bool {
        self.layout.header_line > 0 && self.layout.titles.is_empty()
    }

    /// It was a row of data after all.
    pub fn disown_header(&mut self) {
        self.layout.header = None;
    }

    /// The column that pandas recorded as a named index.
    pub fn index_column(&self) -> Option<usize> {
        match &self.storage {
            Storage::Parquet(parquet, _) => parquet.index_column,
            Storage::Delimited(_) => None,
        }
    }

    pub fn is_kithmap_parquet(&self) -> bool {
        matches!(&self.storage, Storage::Parquet(parquet, _) if parquet.written_by_kithmap)
    }

    /// The columns that have a name or a value, without the row numbers of pandas and R, and those that
    /// Neo4j is to ignore.
    pub fn data_columns(&self) -> Vec<usize> {
        let name = |column: usize| self.header().map(|header| header[column].as_str());
        let first = self.first_column();
        let is_index = |column: usize| {
            let counts_rows = matches!(&self.storage, Storage::Parquet(parquet, _) if parquet.counting_column() == Some(column));
            counts_rows
                || name(column).is_some_and(|name| {
                    names::is_ignored(name)
                        || names::is_index(name) && (column == first || !name.is_empty())
                })
        };
        (0..self.width()).filter(|&column| !is_index(column) && !self.is_blank(column)).collect()
    }

    /// A spreadsheet's table need not start in its first column.
    pub fn first_column(&self) -> usize {
        (0..self.width()).find(|&column| !self.is_blank(column)).unwrap_or(0)
    }

    fn is_blank(&self, column: usize) -> bool {
        self.header().is_none_or(|header| header[column].is_empty())
            && self.sample_of(column).all(str::is_empty)
    }

    pub fn header(&self) -> Option<&[String]> {
        self.layout.header.as_deref()
    }

    /// A header that only numbers the columns says no more than none.
    pub fn named_header(&self) -> Option<&[String]> {
        self.header().filter(|header| !header.iter().all(|name| is_number(name)))
    }

    /// Whether the sample has all rows.
    pub fn is_short(&self) -> bool {
        // Comments and the header take up some of the sample's lines.
        2 * self.sample().len() < SAMPLE_ROWS
            && 2 * self.sample().iter().map(Row::byte_count).sum::<usize>() < SAMPLE_BYTES
    }

    pub fn width(&self) -> usize {
        self.layout.width
    }

    /// The first rows of data, which [`Self::read`] gives too.
    pub fn sample(&self) -> &[Row] {
        &self.layout.sample
    }

    pub fn sample_of(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        self.sample().iter().map(move |row| row.get(column))
    }

    pub fn column_name(&self, column: usize) -> String {
        match self.header().map(|header| names::display(&header[column])) {
            Some(name) if !name.is_empty() => name.to_owned(),
            _ => format!("column {}", column + 1),
        }
    }

    /// The column that `setting` names, by its name or by its number from 1.
    pub fn given_column(&self, setting: impl Into<Message>, name: &str) -> Result<usize> {
        let named = self.header().and_then(|header| names::find_given(header, name));
        let number = name.parse::<usize>().ok().filter(|n| (1..=self.width()).contains(n));
        named.or(number.map(|number| number - 1)).ok_or_else(|| {
            let known = quoted_list((0..self.width()).map(|column| self.column_name(column)), 30);
            Error::input(
                message![setting, ": no column is named ", quoted(name)],
                format!("Give a name, or a number from 1. The columns are {known}."),
            )
        })
    }

    /// A parser for a column that must hold numbers.
    pub fn numbers(&self, column: usize, what: &'static str) -> Result<NumberColumn> {
        Ok(NumberColumn {
            column,
            what,
            mark: Decimal::infer(self.sample_of(column), self.decimal)?,
            mark_is_known: matches!(self.decimal, DecimalHint::Given(_))
                || self.sample_of(column).any(|cell| cell.contains(['.', ','])),
            hint: self.decimal,
        })
    }

    /// Reads the next row of data. False at the end of the file.
    #[inline]
    pub fn read(&mut self, row: &mut Row) -> Result<bool> {
        match &mut self.storage {
            Storage::Delimited(text) => text.read(row, &self.layout),
            Storage::Parquet(parquet, given) => match self.layout.sample.get(*given) {
                Some(sampled) => {
                    *given += 1;
                    row.clone_from(sampled);
                    Ok(true)
                }
                None => parquet.read(row),
            },
        }
    }

    /// Gives each row to `take`, and names the line in its errors. Meanwhile another thread splits
    /// the next rows.
    pub fn for_each(&mut self, mut take: impl FnMut(&Row) -> Result<()> + Send) -> Result<()> {
        let (mut ready, mut next) = (RowBatch::default(), RowBatch::default());
        let mut more = self.fill(&mut ready);
        loop {
            let mut take_all = || {
                let mut rows = ready.rows[..ready.count].iter();
                rows.try_for_each(|row| take(row).map_err(|error| error.at_line(row.line)))
            };
            if !matches!(more, Ok(true)) {
                return take_all().and(more.map(drop));
            }
            let taken;
            (taken, more) = rayon::join(take_all, || self.fill(&mut next));
            taken?;
            std::mem::swap(&mut ready, &mut next);
        }
    }

    /// False at the end of the file. After an error, `batch` has the rows before it.
    fn fill(&mut self, batch: &mut RowBatch) -> Result<bool> {
        const BATCH_BYTES: usize = 1 << 16;
        let mut bytes = 0;
        batch.count = 0;
        while bytes < BATCH_BYTES {
            batch.rows.resize_with(batch.rows.len().max(batch.count + 1), Row::default);
            if !self.read(&mut batch.rows[batch.count])? {
                return Ok(false);
            }
            bytes += 1 + batch.rows[batch.count].byte_count();
            batch.count += 1;
        }
        Ok(true)
    }

    /// The dialect, in a few phrases, once the rows have been read.
    pub fn describe(&self) -> Vec<Message> {
        let phrases = match &self.storage {
            Storage::Delimited(text) => text.describe(&self.layout),
            Storage::Parquet(parquet, _) => {
                let nested = (!parquet.left_out.is_empty()).then(|| {
                    format!("nested lists not used: {}", quoted_list(&parquet.left_out, 5))
                });
                ["Parquet".to_owned()].into_iter().chain(nested).collect()
            }
        };
        phrases.into_iter().map(Message::from).collect()
    }
}

pub fn are_distinct<'a>(mut cells: impl Iterator<Item = &'a str>) -> bool {
    let mut seen = hashbrown::HashSet::new();
    cells.all(|cell| seen.insert(cell))
}

pub fn not_a_number(what: &str, cell: &str) -> Error {
    let remedy = message!["Correct it. ", Setting::Decimal, " sets the mark before fractions."];
    Error::input(format!("the {what} {} is not a number", quoted(cell)), remedy)
}

/// Rows whose memory is used again.
#[derive(Default)]
struct RowBatch {
    rows: Vec<Row>,
    count: usize,
}

pub struct NumberColumn {
    column: usize,
    what: &'static str,
    mark: Decimal,
    /// False while the column has shown only whole numbers.
    mark_is_known: bool,
    hint: DecimalHint,
}

impl NumberColumn {
    #[inline]
    pub fn parse(&mut self, row: &Row) -> Result<f64> {
        let cell = row.get(self.column);
        if !self.mark_is_known && cell.contains(['.', ',']) {
            self.mark = Decimal::infer([cell].into_iter(), self.hint)?;
            self.mark_is_known = true;
        }
        self.mark.parse(cell).ok_or_else(|| not_a_number(self.what, cell))
    }
}
