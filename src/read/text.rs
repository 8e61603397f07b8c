//! Opens a file, and turns its bytes into lines of text.
//!
//! Outside comments, a byte that is not valid text is an error: replacing it could merge two ids.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use bzip2::read::MultiBzDecoder;
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::GzDecoder;
use liblzma::read::XzDecoder;

use crate::error::{Error, Result};
use crate::message::{Setting, message};

pub const MAX_LINE_BYTES: usize = 16 << 20;
pub const UNPACK_IT: &str = "Unpack it yourself, and name the file.";
const BUFFER_BYTES: usize = 1 << 16;

type ByteStream = Box<dyn Read + Send>;

/// A file's bytes, unpacked.
pub struct Bytes {
    /// The first of them, which the stream gives again.
    pub head: Vec<u8>,
    /// What they were taken out of, the outermost first.
    pub wrappers: Vec<String>,
    /// They are a sheet's cells, with tabs between them.
    pub is_sheet: bool,
    /// The node table that an archive or a workbook has beside them.
    pub node_table: Option<PathBuf>,
    /// If they are the first of a folder's Parquet files: the folder, and all those.
    pub folder: Option<(PathBuf, Vec<PathBuf>)>,
    pub stream: ByteStream,
    /// The file itself, if it can be read at random.
    file: Option<File>,
    decoding: Decoding,
}

impl Bytes {
    /// `-` is standard input.
    pub fn open(path: &Path, encoding: Option<&'static Encoding>) -> Result<Self> {
        if path.as_os_str() == "-" {
            return Self::new(Box::new(io::stdin()), encoding);
        }
        Self::of_file(File::open(path).map_err(unreadable)?, encoding)
    }

    pub fn of_file(file: File, encoding: Option<&'static Encoding>) -> Result<Self> {
        let bytes = Self::new(Box::new(file.try_clone().map_err(unreadable)?), encoding)?;
        let is_plain =
            bytes.wrappers.is_empty() && file.metadata().is_ok_and(|metadata| metadata.is_file());
        Ok(Self { file: is_plain.then_some(file), ..bytes })
    }

    pub fn new(stream: ByteStream, encoding: Option<&'static Encoding>) -> Result<Self> {
        let (head, stream) = peek(stream)?;
        let (packing, stream): (_, ByteStream) = match head[..] {
            [0x1f, 0x8b, ..] => (
                Some("gzip"),
                Box::new(GzipMembers(Some(GzDecoder::new(BufReader::with_capacity(
                    BUFFER_BYTES,
                    stream,
                ))))),
            ),
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                let mut decoder = zstd::Decoder::new(stream).map_err(unreadable)?;
                // `zstd --long` needs a window beyond the usual limit.
                let window = (crate::machine::memory() / 3).ilog2().clamp(27, 31);
                decoder.window_log_max(window).map_err(unreadable)?;
                (Some("zstd"), Box::new(decoder))
            }
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => {
                (Some("xz"), Box::new(XzDecoder::new_multi_decoder(stream)))
            }
            [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] => {
                (Some("bzip2"), Box::new(MultiBzDecoder::new(stream)))
            }
            _ => (None, stream),
        };
        let (head, stream) = if packing.is_some() { peek(stream)? } else { (head, stream) };
        let marked = Encoding::for_bom(&head).map(|(encoding, _)| encoding);
        let decoding = Decoding(marked.or(encoding).unwrap_or(UTF_8));
        let wrappers = Vec::from_iter(packing.map(str::to_owned));
        let (is_sheet, node_table, folder, file) = Default::default();
        Ok(Self { head, wrappers, is_sheet, node_table, folder, stream, file, decoding })
    }

    /// The head as text, good enough to tell the format by.
    pub fn head_text(&self) -> String {
        self.decoding.0.decode(&self.head).0.into_owned()
    }

    pub fn is_parquet(&self) -> bool {
        matches!(self.head[..], [b'P', b'A', b'R', b'1', 0x15 | 0x19, ..])
    }

    /// For formats that are read at random. A stream goes to a temporary file first.
    pub fn into_file(mut self) -> Result<File> {
        let spool = || {
            let mut file = tempfile::tempfile()?;
            io::copy(&mut self.stream, &mut file).map(|_| file)
        };
        self.file.map_or_else(spool, Ok).map_err(unreadable)
    }

    pub fn decode(self) -> (Box<dyn BufRead + Send>, Decoding) {
        let decoder = DecodeReaderBytesBuilder::new()
            .encoding(Some(self.decoding.0).filter(|&encoding| encoding != UTF_8))
            .utf8_passthru(true)
            .strip_bom(true)
            .build(self.stream);
        (Box::new(BufReader::with_capacity(BUFFER_BYTES, decoder)), self.decoding)
    }
}

/// The library takes the zeros that tapes and block devices add for another member.
struct GzipMembers(Option<GzDecoder<BufReader<ByteStream>>>);

impl Read for GzipMembers {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let count = member.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let rest = member.get_mut();
            while rest.fill_buf()?.first() == Some(&0) {
                rest.consume(1);
            }
            let has_more = !rest.fill_buf()?.is_empty();
            self.0 =
                self.0.take().filter(|_| has_more).map(|last| GzDecoder::new(last.into_inner()));
        }
        Ok(0)
    }
}

fn peek(mut stream: ByteStream) -> Result<(Vec<u8>, ByteStream)> {
    let mut head = Vec::new();
    stream.by_ref().take(BUFFER_BYTES as u64).read_to_end(&mut head).map_err(unreadable)?;
    Ok((head.clone(), Box::new(io::Cursor::new(head).chain(stream))))
}

/// The encoding that a file was read in.
#[derive(Clone, Copy, Debug)]
pub struct Decoding(pub &'static Encoding);

impl Decoding {
    /// Decoded bytes as text. UTF-8 passes through the decoder unchecked.
    #[inline]
    pub fn text(self, bytes: &[u8]) -> Result<&str> {
        let text = str::from_utf8(bytes).map_err(|_| self.bad_byte())?;
        self.check(text).map(|()| text)
    }

    /// The decoder marks a bad byte as U+FFFD.
    #[inline]
    pub fn check(self, text: &str) -> Result<()> {
        if self.0 == UTF_8 || !text.contains('\u{fffd}') { Ok(()) } else { Err(self.bad_byte()) }
    }

    pub fn bad_byte(self) -> Error {
        Error::input(
            format!("a byte is not {} text", self.0.name()),
            message![
                "Save the file as UTF-8, or name its encoding, as in ",
                Setting::Encoding.set_to("windows-1252"),
                "."
            ],
        )
    }
}

pub fn unreadable(cause: io::Error) -> Error {
    use io::ErrorKind::{InvalidData, InvalidInput, Other, UnexpectedEof, Unsupported};
    let remedy = match cause.kind() {
        Unsupported => UNPACK_IT,
        _ if cause.to_string().contains("too much memory") => UNPACK_IT,
        UnexpectedEof | InvalidInput | InvalidData | Other => {
            "The file is cut short or damaged. Copy or export it again."
        }
        _ => "Check the path, and that it names a file which you may read.",
    };
    Error::input(format!("cannot read: {cause}"), remedy)
}

pub fn too_long(what: &str) -> Error {
    Error::input(
        format!("{what} is longer than {} MiB", MAX_LINE_BYTES >> 20),
        "Check that this is the right file, and that its quotation marks are closed.",
    )
}

/// Lines that end in LF, CR or CRLF.
pub struct Lines {
    source: Box<dyn BufRead + Send>,
    ahead: VecDeque<Vec<u8>>,
    after_return: bool,
    pub decoding: Decoding,
    /// The number of the last line that was read, from 1.
    pub number: u64,
}

impl Lines {
    pub fn new(bytes: Bytes) -> Self {
        let (source, decoding) = bytes.decode();
        Self { source, ahead: VecDeque::new(), after_return: false, decoding, number: 0 }
    }

    /// Appends the next line to `line`, without its end. False at the end of the file.
    #[inline]
    pub fn read(&mut self, line: &mut Vec<u8>) -> Result<bool> {
        let found = match self.ahead.pop_front() {
            Some(ahead) => {
                line.extend(ahead);
                true
            }
            None => self.read_source(line)?,
        };
        self.number += u64::from(found);
        Ok(found)
    }

    /// Makes `line`, which was the last one read, the next one again.
    pub fn put_back(&mut self, line: Vec<u8>) {
        self.ahead.push_front(line);
        self.number -= 1;
    }

    /// A copy of up to `count` next lines, which are not used up.
    pub fn preview(&mut self, count: usize, most_bytes: usize) -> Result<Self> {
        let mut bytes = 0;
        while self.ahead.len() < count && bytes < most_bytes {
            let mut line = Vec::new();
            if !self.read_source(&mut line)? {
                break;
            }
            bytes += line.len();
            self.ahead.push_back(line);
        }
        Ok(self.replay())
    }

    /// A copy of the lines that have been looked at ahead.
    pub fn replay(&self) -> Self {
        Self { source: Box::new(io::empty()), ahead: self.ahead.clone(), ..*self }
    }

    #[inline]
    fn read_source(&mut self, line: &mut Vec<u8>) -> Result<bool> {
        let (start, number) = (line.len(), self.number + self.ahead.len() as u64 + 1);
        loop {
            let buffer = self.source.fill_buf().map_err(unreadable)?;
            if buffer.is_empty() {
                return Ok(line.len() > start);
            }
            let skip = usize::from(std::mem::take(&mut self.after_return) && buffer[0] == b'\n');
            let rest = &buffer[skip..];
            let end = memchr::memchr2(b'\n', b'\r', rest);
            let taken = end.unwrap_or(rest.len());
            line.extend_from_slice(&rest[..taken]);
            self.after_return = rest.get(taken) == Some(&b'\r');
            self.source.consume(skip + taken + usize::from(end.is_some()));
            if line.len() - start > MAX_LINE_BYTES {
                return Err(too_long("the line").at_line(number));
            }
            if end.is_some() {
                return Ok(true);
            }
        }
    }
}
