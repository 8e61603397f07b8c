//! Reads delimited text under the layout that its first lines show.

use super::layout::{Expected, TableLayout, cells};
use super::rows::{Delimiter, Row, RowReader, is_comment};
use super::{SAMPLE_BYTES, SAMPLE_ROWS};
use crate::error::{Error, Result};
use crate::message::{Setting, message};
use crate::read::text::{Bytes, Lines};
use crate::words::{count, quoted_list};

pub struct Delimited {
    rows: RowReader,
    pub first_comment: String,
    /// Whether a row of data has started with `#` or `%`.
    has_tags: bool,
    repeated_headers: usize,
}

impl Delimited {
    pub fn open(
        bytes: Bytes,
        delimiter: Option<Delimiter>,
        expected: &Expected<'_>,
    ) -> Result<(Self, TableLayout)> {
        let mut lines = Lines::new(bytes);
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
        let preview = lines.preview(SAMPLE_ROWS, SAMPLE_BYTES)?;
        let layout = TableLayout::find(&preview, last_comment.as_deref(), delimiter, expected);
        let mut rows = RowReader::new(lines, layout.delimiter);
        while rows.lines.number < layout.header_line && rows.read(&mut Row::default())? {}
        rows.comments = 0;
        let has_tags = layout.sample.iter().any(Row::is_marked);
        Ok((
            Self {
                rows,
                first_comment: first_comment.unwrap_or_default(),
                has_tags,
                repeated_headers: 0,
            },
            layout,
        ))
    }

    #[inline]
    pub fn read(&mut self, row: &mut Row, layout: &TableLayout) -> Result<bool> {
        let width = layout.width;
        while self.rows.read(row)? {
            if layout.marks_are_comments && row.is_marked() && !row.is_all_tags() {
                self.rows.comments += 1;
            } else if row.len() == width || (row.filled_len()..=row.len()).contains(&width) {
                // Files that were joined end to end repeat their header.
                if !layout.header.as_ref().is_some_and(|header| row.iter().take(width).eq(header)) {
                    return Ok(true);
                }
                self.repeated_headers += 1;
            } else if row.is_marked() && !self.has_tags {
                self.rows.comments += 1;
            } else {
                let (cells, delimiter) = (row.len(), layout.delimiter.name());
                let problem = format!(
                    "expected {width} {delimiter}-separated cells but found {cells}: {}",
                    quoted_list(row.iter(), 6)
                );
                let remedy = message![
                    "Complete or delete the row, and put quotes around a value that ",
                    "holds the delimiter. ",
                    Setting::Delimiter,
                    " sets another one."
                ];
                return Err(Error::input(problem, remedy).at_line(row.line));
            }
        }
        Ok(false)
    }

    pub fn describe(&self, layout: &TableLayout) -> Vec<String> {
        let mut phrases = match layout.width {
            1 => vec!["one column".to_owned()],
            _ => vec![format!("{}-separated", layout.delimiter.name())],
        };
        let encoding = self.rows.lines.decoding.0;
        phrases.extend((encoding != encoding_rs::UTF_8).then(|| encoding.name().to_owned()));
        phrases.push(if layout.header.is_some() { "a header" } else { "no header" }.to_owned());
        if !layout.titles.is_empty() {
            let titles = layout.titles.iter().map(|row| cells(row).join(" "));
            phrases.push(format!("skipped {} above the header", quoted_list(titles, 3)));
        }
        let repeats = self.repeated_headers;
        phrases.extend(
            (repeats > 0).then(|| format!("skipped {} equal to the header", count(repeats, "row"))),
        );
        let comments = self.rows.comments;
        phrases.extend(
            (comments > 0)
                .then(|| format!("skipped {} among the rows", count(comments, "comment"))),
        );
        phrases
    }
}
