//! Reads delimited text under the layout that its first lines show.

use super::layout::{Expected, TableLayout, cells};
use super::rows::{Delimiter, Row, RowReader, is_comment};
use super::{SAMPLE_BYTES, SAMPLE_ROWS};
use crate::error::{Error, Result};
use crate::graph::number::is_number;
use crate::message::{Setting, message};
use crate::read::ReadSettings;
use crate::read::text::{Bytes, Lines};
use crate::words::{count, quoted_list};

pub struct Delimited {
    pub rows: RowReader,
    pub first_comment: String,
    /// Whether a row of data has started with `#` or `%`.
    has_tags: bool,
    repeated_headers: usize,
    is_sheet: bool,
    pub takes_any_width: bool,
    /// Unless the user has said what they are: the comments that are like rows of data, and the first of them.
    doubtful: Option<(usize, Option<Row>)>,
}

impl Delimited {
    pub fn open(
        bytes: Bytes,
        settings: &ReadSettings,
        expected: &Expected<'_>,
    ) -> Result<(Self, TableLayout)> {
        let is_sheet = bytes.is_sheet;
        let delimiter = if is_sheet { Some(Delimiter::Tab) } else { settings.delimiter };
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
        let layout = TableLayout::find(
            &preview,
            last_comment.as_deref(),
            (delimiter, settings.comments),
            expected,
        );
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
                is_sheet,
                takes_any_width: false,
                doubtful: settings.comments.is_none().then_some((0, None)),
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
                if let Some((count, first)) = &mut self.doubtful
                    && row.len() == width
                    && is_number(&row.get(0)[1..])
                {
                    *count += 1;
                    first.get_or_insert_with(|| row.clone());
                }
            } else if self.takes_any_width
                || row.len() == width
                || (row.filled_len()..=row.len()).contains(&width)
            {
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
                    " sets another one, and ",
                    Setting::Format.set_to("adjacency-list"),
                    " reads a graph's rows as lists of neighbours."
                ];
                return Err(Error::input(problem, remedy).at_line(row.line));
            }
        }
        self.check_comments().map(|()| false)
    }

    /// A few rows may have been struck out. Many are likelier to have ids that start with the mark.
    #[cold]
    fn check_comments(&self) -> Result<()> {
        match &self.doubtful {
            Some((rows @ 5.., Some(first))) if 50 * *rows as u64 >= self.rows.lines.number => {
                let subject = format!("{rows} rows such as {}", quoted_list(first.iter(), 3));
                let both = "they are comments, or their ids start with that mark";
                Err(Error::two_readings(&subject, both, Setting::Comments.yes_and_no())
                    .at_line(first.line))
            }
            _ => Ok(()),
        }
    }

    pub fn describe(&self, layout: &TableLayout) -> Vec<String> {
        let mut phrases = match layout.width {
            _ if self.is_sheet => Vec::new(),
            1 => vec!["one column".to_owned()],
            _ => vec![format!("{}-separated", layout.delimiter.name())],
        };
        let encoding = self.rows.lines.decoding.0;
        phrases.extend((encoding != encoding_rs::UTF_8).then(|| encoding.name().to_owned()));
        phrases.push(if layout.header.is_some() { "a header" } else { "no header" }.to_owned());
        if !layout.titles.is_empty() {
            let titles = layout.titles.iter().map(|row| cells(row).join(" "));
            phrases.push(format!("skipped {} beside the header", quoted_list(titles, 3)));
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
