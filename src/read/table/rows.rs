//! Splits lines into cells.

use std::ops::Range;

use csv_core::ReadFieldResult;

use crate::error::{Error, Result};
use crate::graph::number::is_number;
use crate::message::{Setting, message};
use crate::read::text::{Lines, MAX_LINE_BYTES, too_long};
use crate::words::grouped;

const MAX_CELLS: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Delimiter {
    Tab,
    Semicolon,
    Comma,
    Pipe,
    /// Runs of spaces and tabs.
    #[serde(rename = "space")]
    Spaces,
}

impl Delimiter {
    /// Where two fit a file equally well, the earlier is less likely to be part of a value.
    pub const NAMED: [(&str, Self); 5] = [
        ("tab", Self::Tab),
        ("semicolon", Self::Semicolon),
        ("comma", Self::Comma),
        ("pipe", Self::Pipe),
        ("space", Self::Spaces),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }

    pub fn byte(self) -> u8 {
        match self {
            Self::Tab => b'\t',
            Self::Semicolon => b';',
            Self::Comma => b',',
            Self::Pipe => b'|',
            Self::Spaces => b' ',
        }
    }

    #[inline]
    fn ends_cell(self, byte: u8) -> bool {
        byte == self.byte() || self == Self::Spaces && byte == b'\t'
    }

    /// The length of the blanks that come before a cell.
    #[inline]
    fn padding(self, bytes: &[u8]) -> usize {
        let is_blank = |&&byte: &&u8| byte == b' ' || self != Self::Tab && byte == b'\t';
        bytes.iter().take_while(is_blank).count()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Row {
    text: String,
    cells: Vec<Range<usize>>,
    pub line: u64,
    /// So many lines above it are comments.
    pub comments_above: u64,
}

impl Row {
    pub fn of(cells: &[String]) -> Self {
        let mut row = Self::default();
        row.fill(cells.iter());
        row
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    pub fn byte_count(&self) -> usize {
        self.text.len()
    }

    /// The number of cells up to the last one that holds something.
    pub fn filled_len(&self) -> usize {
        let last = (0..self.len()).rfind(|&column| !self.get(column).is_empty());
        last.map_or(0, |column| column + 1)
    }

    /// A cell, trimmed; empty past the end of the row.
    #[inline]
    pub fn get(&self, column: usize) -> &str {
        let cell = self.cells.get(column).map_or("", |cell| &self.text[cell.clone()]);
        // Decoding the characters at both ends would take a fifth of the time to read a file.
        let is_plain = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_graphic);
        if is_plain(cell.as_bytes().first()) && is_plain(cell.as_bytes().last()) {
            cell
        } else {
            cell.trim()
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.len()).map(|column| self.get(column))
    }

    pub fn fill(&mut self, cells: impl Iterator<Item = impl AsRef<str>>) {
        // Not a quote or a comment mark, whatever the first cell starts with.
        self.text.replace_range(.., " ");
        self.cells.clear();
        for cell in cells {
            let cell = cell.as_ref();
            self.cells.push(self.text.len()..self.text.len() + cell.len());
            self.text.push_str(cell);
        }
    }

    /// Whether it has numbers, and nothing else after its first filled cell, as a row of totals does.
    pub fn holds_only_sums(&self) -> bool {
        let mut filled = self.iter().filter(|cell| !cell.is_empty());
        filled.clone().any(is_number) && filled.by_ref().skip(1).all(is_number)
    }

    pub fn starts_quoted(&self) -> bool {
        self.text.starts_with('"')
    }

    /// Has a second id that starts with `#` or `%` too, which no comment does.
    pub fn is_all_tags(&self) -> bool {
        self.is_marked() && self.get(1).starts_with(['#', '%'])
    }

    /// Starts with `#` or `%`, like a comment or a hashtag.
    pub fn is_marked(&self) -> bool {
        self.text.starts_with(['#', '%'])
    }
}

/// `# note` and `%%` are comments; `#rust,#python` is not.
#[inline]
pub fn is_comment(line: &[u8]) -> bool {
    matches!(line.trim_ascii_start(), [b'#' | b'%'] | [b'#' | b'%', b' ' | b'\t' | b'#' | b'%', ..])
}

/// networkx starts its lists with the command that wrote them: `#make.py`.
fn is_python_command(line: &[u8]) -> bool {
    let program = line.split(u8::is_ascii_whitespace).next().unwrap_or_default();
    program == b"#-c" || program.starts_with(b"#") && program.ends_with(b".py")
}

/// The length of a first cell such as `(0, 1)` or `{'weight': 2}`, which Python writes without quotes.
#[cold]
fn bracketed(rest: &[u8], delimiter: Delimiter) -> Option<usize> {
    // A search to the line's end from each of many open brackets would take quadratic time.
    const LONGEST: usize = 1 << 12;
    let mut depth = 0;
    let close = rest.iter().take(LONGEST).position(|byte| {
        depth += i32::from(b"([{".contains(byte)) - i32::from(b")]}".contains(byte));
        depth == 0
    })?;
    rest.get(close + 1).is_none_or(|&next| delimiter.ends_cell(next)).then_some(close + 1)
}

pub struct RowReader {
    pub lines: Lines,
    pub delimiter: Delimiter,
    /// Whether `#tag` and `%tag` start comments too.
    pub marks_are_comments: bool,
    /// Whether no line is a comment.
    pub has_no_comments: bool,
    /// Whether a row has had more cells than the limit.
    pub is_too_wide: bool,
    /// The comment lines so far.
    pub comments: usize,
    line: Vec<u8>,
    unquoted: Vec<u8>,
    parser: csv_core::Reader,
}

impl RowReader {
    pub fn new(lines: Lines, delimiter: Delimiter) -> Self {
        Self {
            lines,
            delimiter,
            marks_are_comments: false,
            has_no_comments: false,
            is_too_wide: false,
            comments: 0,
            line: Vec::new(),
            unquoted: Vec::new(),
            parser: csv_core::ReaderBuilder::new().delimiter(delimiter.byte()).build(),
        }
    }

    /// Reads the next row that is neither empty nor a comment. False at the end of the file.
    #[inline]
    pub fn read(&mut self, row: &mut Row) -> Result<bool> {
        loop {
            self.line.clear();
            if !self.lines.read(&mut self.line)? {
                return Ok(false);
            }
            let is_marked = || matches!(self.line.trim_ascii_start(), [b'#' | b'%', ..]);
            let is_comment = is_comment(&self.line) && !self.has_no_comments
                || self.marks_are_comments && is_marked()
                || self.lines.number == 1 && is_python_command(&self.line);
            self.comments += usize::from(is_comment);
            // DOS programs end a file with Ctrl-Z.
            if is_comment || self.line == [0x1a] {
                continue;
            }
            (row.line, row.comments_above) = (self.lines.number, self.comments as u64);
            self.split(row).map_err(|error| error.at_line(row.line))?;
            if row.iter().any(|cell| !cell.is_empty()) {
                return Ok(true);
            }
        }
    }

    /// Splits a line of text that was not read from the file.
    pub fn split_text(&mut self, text: &str) -> Result<Row> {
        let mut row = Row::default();
        self.line = text.as_bytes().to_vec();
        self.split(&mut row).map(|()| row)
    }

    #[inline]
    fn split(&mut self, row: &mut Row) -> Result<()> {
        row.cells.clear();
        let delimiter = self.delimiter;
        let mut at = 0;
        while at <= self.line.len() {
            at += delimiter.padding(&self.line[at..]);
            let rest = &self.line[at..];
            if rest.is_empty() && delimiter == Delimiter::Spaces {
                break;
            }
            // Among words, a quotation mark on its own is one too.
            let is_word = || {
                delimiter == Delimiter::Spaces
                    && rest.starts_with(b"\" ")
                    && !rest[1..].contains(&b'"')
            };
            let (cell, next) = if rest.first() == Some(&b'"') && !is_word() {
                self.unquote(at)?
            } else if let [b'(' | b'[' | b'{', ..] = rest
                && let Some(length) = bracketed(rest, delimiter)
            {
                (at..at + length, at + length + 1)
            } else {
                let end = at + rest.iter().take_while(|&&b| !delimiter.ends_cell(b)).count();
                (at..end, end + 1)
            };
            if row.cells.len() == MAX_CELLS {
                self.is_too_wide = true;
                let remedy = message![
                    "Check that this is the right file. Many attributes go, as rows of id, feature and value, to ",
                    Setting::Features,
                    "."
                ];
                return Err(Error::input(
                    format!("the row has more than {} cells", grouped(MAX_CELLS as u64)),
                    remedy,
                ));
            }
            row.cells.push(cell);
            at = next;
        }
        row.text.clear();
        row.text.push_str(self.lines.decoding.text(&self.line)?);
        Ok(())
    }

    /// Unquotes the cell at `start` in place, reading on while its quotes are open. Returns
    /// where its text lies, and where the next cell starts.
    fn unquote(&mut self, start: usize) -> Result<(Range<usize>, usize)> {
        // Most quoted cells hold no quote, and need no parsing.
        if let Some(end) = memchr::memchr(b'"', &self.line[start + 1..]).map(|at| start + 1 + at)
            && self.line.get(end + 1).is_none_or(|&next| self.delimiter.ends_cell(next))
        {
            return Ok((start + 1..end, end + 2));
        }
        self.parser.reset();
        let (mut at, mut length, first_line) = (start, 0, self.lines.number);
        loop {
            self.line.push(b'\n');
            if self.unquoted.len() < self.line.len() {
                self.unquoted.resize(self.line.len(), 0);
            }
            let (result, read, written) =
                self.parser.read_field(&self.line[at..], &mut self.unquoted[length..]);
            at += read;
            length += written;
            if let ReadFieldResult::Field { .. } = result {
                if self.lines.number > first_line
                    && !self.line[..at - 1].trim_ascii_end().ends_with(b"\"")
                {
                    return Err(Error::input(
                        format!(
                            "a quotation mark is not closed until line {}, in the middle of a cell",
                            self.lines.number
                        ),
                        "Close it, or double it if it is part of the value.",
                    ));
                }
                // The opening quote stays, so that `"#tag"` is never taken for a comment.
                let cell = start + 1..start + 1 + length;
                self.line[cell.clone()].copy_from_slice(&self.unquoted[..length]);
                self.line[cell.end..at].fill(b' ');
                self.line.pop();
                return Ok((cell, at));
            }
            if self.line.len() > MAX_LINE_BYTES {
                return Err(too_long("a quoted cell"));
            }
            if !self.lines.read(&mut self.line)? {
                return Err(Error::input(
                    "a quotation mark is never closed",
                    "Close it, or double it if it is part of the value.",
                ));
            }
        }
    }
}
