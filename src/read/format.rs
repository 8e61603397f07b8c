//! Tells a file's format from its first bytes. Names and extensions mislead.

use super::text::Bytes;
use crate::error::{Error, Result};
use crate::message::{Message, Setting, message};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Delimited text, or Parquet.
    Table,
    Xml,
    Gml,
    Pajek,
    MatrixMarket,
    Npz,
    Npy,
}

const FORMATS: &str = "Export it as CSV, GraphML, GEXF, GML, Pajek, MatrixMarket, .npz or Parquet.";

fn unsupported(what: &str, remedy: impl Into<Message>) -> Error {
    Error::input(format!("this is {what}, which is not read"), remedy)
}

impl Format {
    pub fn of(bytes: &Bytes) -> Result<Self> {
        match bytes.head[..] {
            [b'P', b'K', 3, 4, ..] => return Ok(Self::Npz),
            [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => return Ok(Self::Npy),
            [0xd0, 0xcf, 0x11, 0xe0, ..] => {
                return Err(unsupported("an Office document", "Save the sheet as CSV."));
            }
            [0x80, 2..=5, ..] => return Err(unsupported("a Python pickle", FORMATS)),
            [0x28, 0xb5, 0x2f, 0xfd, ..]
            | [0xfd, b'7', b'z', b'X', b'Z', ..]
            | [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] => {
                return Err(unsupported("a zstd, xz or bzip2 file", "Unpack it, or use gzip."));
            }
            _ if bytes.is_parquet() => return Ok(Self::Table),
            _ => {}
        }
        let head = bytes.head_text().to_ascii_lowercase();
        if head.matches('\0').count() * 8 > head.len() {
            return Err(unsupported(
                "binary, or UTF-16 without a byte-order mark",
                message!["For UTF-16, pass ", Setting::Encoding.set_to("utf-16le"), "."],
            ));
        }
        let head = head.trim_start();
        let lines = head.split(['\n', '\r']).map(str::trim);
        let mut lines = lines.filter(|line| !line.is_empty() && !line.starts_with(['#', '%']));
        let first = lines.clone().next().unwrap_or("");
        let starts =
            |text: &str, starts: &[&str]| starts.iter().any(|start| text.starts_with(start));
        let preamble = |line: &&str| {
            starts(line, &["creator", "version", "comment"]) && !line.contains("graph [")
        };
        let body: String =
            lines.by_ref().skip_while(preamble).take(2).flat_map(str::split_whitespace).collect();
        match () {
            () if head.starts_with("%%matrixmarket") => Ok(Self::MatrixMarket),
            () if starts(head, &["<?xml", "<!", "<graphml", "<gexf", "<html"]) => Ok(Self::Xml),
            () if starts(first, &["*vertices", "*network"]) => Ok(Self::Pajek),
            () if body.starts_with("graph[")
                || head.lines().take(20).any(|line| line.trim() == "graph [")
                || starts(&body, &["creator"]) && body.contains("graph[") =>
            {
                Ok(Self::Gml)
            }
            () if starts(&body, &["{\"", "[{", "[["]) => Err(unsupported("JSON", FORMATS)),
            () if starts(first, &["digraph", "graph", "strict"]) && body.contains('{') => {
                Err(unsupported("a DOT file", FORMATS))
            }
            () if first.starts_with("nodedef>") => Err(unsupported("a GDF file", FORMATS)),
            () => Ok(Self::Table),
        }
    }
}
