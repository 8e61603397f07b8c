//! Tells a file's format from its first bytes. Names and extensions mislead.

use super::text::Bytes;
use crate::error::{Error, Result};
use crate::message::{Message, Setting, message};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Delimited text, a sheet, or Parquet.
    Table,
    Xml,
    Gml,
    Json,
    Pajek,
    MatrixMarket,
    Npz,
    Npy,
}

const WITH_GEPHI: &str = "Open it in Gephi, and export it as GraphML.";
const AS_TABLE: &str =
    "Open it with the program that wrote it, and save the edges as CSV or Parquet.";

/// What starts at an offset, what it is, and how to convert it.
const UNREAD: [(usize, &[u8], &str, &str); 10] = [
    (
        0,
        b"MATLAB ",
        "a MATLAB .mat file",
        "Load it with scipy.io.loadmat, and save the matrix with scipy.io.mmwrite.",
    ),
    (257, b"ustar", "a tar archive", "Unpack it with `tar xf`, and name the file in it."),
    (0, b"7z\xbc\xaf", "a 7-Zip archive", "Unpack it, and name the file in it."),
    (0, b"Rar!\x1a", "a RAR archive", "Unpack it, and name the file in it."),
    (
        0,
        b"\x89HDF",
        "an HDF5 or AnnData file",
        "Load it in Python, and give the object to kithmap.Cluster().fit.",
    ),
    (0, b"ARROW1\0", "a Feather file", "Read it with pandas, and save it with to_parquet."),
    (
        0,
        b"\xe2\x9b\xbe gt",
        "a graph-tool file",
        "Load it with graph-tool, and save it as GraphML.",
    ),
    (0, b"SQLite format", "an SQLite database", AS_TABLE),
    (0, b"X\n\0\0\0", "an R object", AS_TABLE),
    (0, b"RDX", "an R workspace", AS_TABLE),
];

fn unread(what: &str, remedy: impl Into<Message>) -> Error {
    Error::input(format!("this is {what}, which is not read"), remedy)
}

/// LGL heads each node's neighbours with `# name`, which would pass for a comment.
pub fn refuse_lgl(bytes: &Bytes) -> Result<()> {
    let head = bytes.head_text();
    let lines =
        Vec::from_iter(head.lines().take(200).map(|line| Vec::from_iter(line.split_whitespace())));
    let heads_neighbours =
        |[mark, next]: &[Vec<&str>; 2]| matches!(mark[..], ["#", _]) && next.first() != Some(&"#");
    let is_neighbour = |name: &str| lines.iter().any(|line| line.first() == Some(&name));
    let is_lgl = lines.first().is_some_and(|line| matches!(line[..], ["#", _]))
        && lines.iter().all(|line| line.len() <= 2 && !line.concat().contains([',', ';']))
        && lines.array_windows().filter(|pair| heads_neighbours(pair)).count() > 1
        && lines
            .iter()
            .any(|line| line.len() == 1 || matches!(line[..], ["#", name] if is_neighbour(name)));
    if is_lgl {
        Err(unread("an LGL file", "Load it with igraph's Read_Lgl, and save it as GraphML."))
    } else {
        Ok(())
    }
}

impl Format {
    pub fn of(bytes: &Bytes) -> Result<Self> {
        match bytes.head[..] {
            _ if bytes.is_parquet() || bytes.is_sheet => return Ok(Self::Table),
            [b'P', b'K', 3, 4, ..] => return Ok(Self::Npz),
            [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => return Ok(Self::Npy),
            [0x80, 2..=5, ..] => return Err(unread("a Python pickle", AS_TABLE)),
            _ => {}
        }
        // Text can start with the same letters, but has no NUL.
        let is_marked = |(at, mark, ..): &&(usize, &[u8], _, _)| {
            bytes.head.get(*at..).is_some_and(|rest| rest.starts_with(mark))
                && bytes.head.contains(&0)
        };
        if let Some((_, _, what, remedy)) = UNREAD.iter().find(is_marked) {
            return Err(unread(what, *remedy));
        }
        let head = bytes.head_text().to_ascii_lowercase();
        if head.matches('\0').count() * 8 > head.len() {
            return Err(unread(
                "binary, or UTF-16 without a byte-order mark",
                message!["For UTF-16, pass ", Setting::Encoding.set_to("utf-16le"), "."],
            ));
        }
        Self::of_text(head.trim_start())
    }

    fn of_text(head: &str) -> Result<Self> {
        let lines = head.split(['\n', '\r']).map(str::trim);
        let lines = lines.filter(|line| !line.is_empty() && !line.starts_with(['#', '%']));
        let first = lines.clone().next().unwrap_or("");
        let starts =
            |text: &str, starts: &[&str]| starts.iter().any(|start| text.starts_with(start));
        let preamble = |line: &&str| {
            starts(line, &["creator", "version", "comment"]) && !line.contains("graph [")
        };
        let body: String =
            lines.clone().skip_while(preamble).take(2).flat_map(str::split_whitespace).collect();
        let words = |line: &str| -> Vec<String> {
            line.split([' ', '\t', ',', '=', '{'])
                .filter(|word| !word.is_empty())
                .take(5)
                .map(str::to_owned)
                .collect()
        };
        let after = |comments: &[&str]| {
            lines
                .clone()
                .find(|line| *line != "c" && !starts(line, comments))
                .map_or(Vec::new(), words)
        };
        let is_dot = matches!(
            after(&["//", "/*", "*"]).first().map(String::as_str),
            Some("graph" | "digraph" | "strict")
        );
        let is_dimacs = matches!(&after(&["c ", "c\t"])[..], [p, _, n, m] if p == "p" && [n, m].iter().all(|count| count.parse::<u64>().is_ok()));
        let is_dl = words(first).first().is_some_and(|word| word == "dl")
            && lines.clone().any(|line| line.contains("data:"));
        match () {
            () if head.trim_start_matches('%').starts_with("matrixmarket")
                && head.starts_with('%') =>
            {
                Ok(Self::MatrixMarket)
            }
            () if starts(head, &["<?xml", "<!", "<graphml", "<gexf", "<html"]) => Ok(Self::Xml),
            () if first.starts_with("*network")
                || lines.clone().take(20).any(|line| line.starts_with("*vertices")) =>
            {
                Ok(Self::Pajek)
            }
            () if body.starts_with("graph[")
                || head.lines().take(20).any(|line| line.trim() == "graph [")
                || starts(&body, &["creator"]) && body.contains("graph[") =>
            {
                Ok(Self::Gml)
            }
            () if starts(&body, &["{\"", "[{", "[[", "{}"]) || body == "[[" => Ok(Self::Json),
            () if is_dot && head.contains('{') => Err(unread(
                "a DOT file",
                "Convert it with Graphviz: `gv2gml graph.dot > graph.gml`.",
            )),
            () if first.starts_with("nodedef>") => Err(unread("a GDF file", WITH_GEPHI)),
            () if is_dl => Err(unread("a UCINET DL file", WITH_GEPHI)),
            () if is_dimacs => Err(unread(
                "a DIMACS file",
                "Its edges are an edge list: `grep '^[ea] ' graph.col | cut -c 3- > edges.txt`.",
            )),
            () => Ok(Self::Table),
        }
    }
}
