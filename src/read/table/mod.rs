//! Delimited text in its dialects, as a header and a stream of rows of one width.

mod layout;
pub mod names;
mod rows;

pub use layout::{Expected, cells};
pub use rows::{Delimiter, Row};

use super::ReadSettings;
use super::text::{Bytes, Lines};
use crate::error::{Error, Result};
use crate::graph::number::{Decimal, DecimalHint};
use crate::words::{quoted, quoted_list};
use layout::Layout;
use rows::{Rows, is_comment};

const PREVIEW_LINES: usize = 1000;

pub struct Table {
    rows: Rows,
    layout: Layout,
    pub first_comment: String,
    pub decimal: DecimalHint,
}

impl Table {
    pub fn open(bytes: Bytes, settings: &ReadSettings, expected: &Expected<'_>) -> Result<Self> {
        let mut lines = Lines::new(bytes, settings.encoding);
        let (mut first_comment, mut last_comment) = (None, None);
        loop {
            let mut line = Vec::new();
            if !lines.read(&mut line)? {
                let remedy = "Check that the export finished, and that this is the right file.";
                return Err(Error::input("the file is empty", remedy));
            }
            if is_comment(&line) {
                let text = String::from_utf8_lossy(&line);
                last_comment = Some(text.trim_start_matches(['#', '%', ' ', '\t']).to_owned());
                first_comment = first_comment.or_else(|| last_comment.clone());
            } else if !line.trim_ascii().is_empty() {
                lines.put_back(line);
                break;
            }
        }
        let preview = lines.preview(PREVIEW_LINES)?;
        let layout = Layout::find(&preview, last_comment.as_deref(), settings.delimiter, expected);
        let mut rows = Rows::new(lines, layout.delimiter);
        while rows.lines.number < layout.header_line && rows.read(&mut Row::default())? {}
        let decimal = match (settings.decimal, layout.delimiter) {
            (Some(mark), _) => DecimalHint::Given(mark),
            (None, Delimiter::Semicolon) => DecimalHint::Likely(Decimal::Comma),
            (None, Delimiter::Comma) => DecimalHint::Likely(Decimal::Point),
            (None, _) => DecimalHint::Unknown,
        };
        Ok(Self { rows, layout, first_comment: first_comment.unwrap_or_default(), decimal })
    }

    pub fn header(&self) -> Option<&[String]> {
        self.layout.header.as_deref()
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

    /// The column that `option` names, by its name or by its number from 1.
    pub fn given_column(&self, option: &str, name: &str) -> Result<usize> {
        let named = self.header().and_then(|header| names::find_given(header, name));
        let number = name.parse::<usize>().ok().filter(|n| (1..=self.width()).contains(n));
        named.or(number.map(|number| number - 1)).ok_or_else(|| {
            let known = quoted_list((0..self.width()).map(|column| self.column_name(column)), 30);
            Error::input(
                format!("{option}: no column is named {}", quoted(name)),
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
        let width = self.width();
        while self.rows.read(row)? {
            let fits = row.len() == width || (row.filled_len()..=row.len()).contains(&width);
            // Files that were joined end to end repeat their header.
            let is_header = |header: &[String]| row.iter().take(width).eq(header);
            if fits && !self.header().is_some_and(is_header) {
                return Ok(true);
            }
            if !fits && !row.is_marked() {
                let (cells, delimiter) = (row.len(), self.rows.delimiter.name());
                let problem = format!(
                    "expected {width} {delimiter}-separated cells but found {cells}: {}",
                    quoted_list(row.iter(), 6)
                );
                let remedy = "Complete or delete the row, and put quotes around a value that \
                              holds the delimiter. --delimiter sets another one.";
                return Err(Error::input(problem, remedy).at_line(row.line));
            }
        }
        Ok(false)
    }

    /// Gives each row to `take`, and names the line in its errors.
    pub fn for_each(&mut self, mut take: impl FnMut(&Row) -> Result<()>) -> Result<()> {
        let mut row = Row::default();
        while self.read(&mut row)? {
            take(&row).map_err(|error| error.at_line(row.line))?;
        }
        Ok(())
    }

    /// The dialect, in a few phrases.
    pub fn describe(&self) -> Vec<String> {
        let mut phrases = match self.width() {
            1 => vec!["one column".to_owned()],
            _ => vec![format!("{}-separated", self.rows.delimiter.name())],
        };
        if self.rows.lines.decoding.0 != encoding_rs::UTF_8 {
            phrases.push(self.rows.lines.decoding.0.name().to_owned());
        }
        phrases.push(if self.header().is_some() { "a header" } else { "no header" }.to_owned());
        if !self.layout.titles.is_empty() {
            let titles = self.layout.titles.iter().map(|row| cells(row).join(" "));
            phrases.push(format!("skipped {} above the header", quoted_list(titles, 3)));
        }
        phrases
    }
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
        self.mark.parse(cell).ok_or_else(|| {
            Error::input(
                format!("the {} {} is not a number", self.what, quoted(cell)),
                "Correct or delete the row. --decimal sets the mark before fractions.",
            )
        })
    }
}
