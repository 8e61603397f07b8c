//! From a path to the bytes to read: those of a file, of an archive's member or of a workbook's sheet.

mod archive;
mod workbook;

use std::path::{Path, PathBuf};

use encoding_rs::Encoding;

pub use archive::open_zip;

use super::text::{Bytes, unreadable};
use crate::error::{Error, Result};
use crate::read::table::names;
use crate::words::{quoted_list, words_of_name};

/// What is sought in a file that has several parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    Graph,
    Nodes,
    Features,
    /// Labels, or a matrix.
    Other,
}

impl Wanted {
    /// Words in the name of such a part.
    fn words(self) -> &'static str {
        match self {
            Self::Graph => {
                "edge edges edgelist links link arcs ties rels relationships graphml gexf gml mtx net sif"
            }
            Self::Nodes => "nodes node nodelist vertices vertex attributes",
            Self::Features => "features feature",
            Self::Other => "labels label clusters target",
        }
    }

    fn is_in_name(self, part: &str) -> bool {
        let words = words_of_name(part.rsplit('/').next().unwrap_or(part));
        self.words().split(' ').any(|known| words.iter().any(|word| word == known))
    }

    /// The one of `parts` that is named so.
    fn among(self, parts: &[String]) -> Option<&String> {
        let is_named = |part: &&String| {
            self.is_in_name(part) && !(self == Self::Graph && Self::Nodes.is_in_name(part))
        };
        sole(parts.iter().filter(is_named))
    }
}

fn sole<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

/// The file that a path leads into, and what is left of the path: `book.xlsx/Edges` is a sheet.
pub fn split(path: &Path) -> (&Path, Option<String>) {
    match path.ancestors().skip(1).find(|outer| outer.is_file()) {
        Some(file) => {
            let inner =
                path.strip_prefix(file).unwrap_or(path).iter().map(|part| part.to_string_lossy());
            (file, Some(Vec::from_iter(inner).join("/")))
        }
        None => (path, None),
    }
}

/// `-` is standard input. Text is decoded as a byte-order mark says, or else as `encoding`, or else as UTF-8.
pub fn open(path: &Path, wanted: Wanted, encoding: Option<&'static Encoding>) -> Result<Bytes> {
    if path.is_dir() {
        return open_folder(path);
    }
    let (file, named) = split(path);
    let bytes = Bytes::open(file, encoding)?;
    let choice = PartChoice { file, named, wanted };
    match bytes.head[..] {
        [b'P', b'K', 3, 4, ..] => archive::open(bytes, &choice, encoding),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            workbook::open(bytes.into_file()?, workbook::Kind::Xls, &choice)
        }
        _ if choice.named.is_some() => Err(Error::input(
            "the path leads into a file that is neither a zip file nor a workbook",
            "Check the path.",
        )),
        _ => Ok(bytes),
    }
}

struct PartChoice<'a> {
    file: &'a Path,
    named: Option<String>,
    wanted: Wanted,
}

impl PartChoice<'_> {
    /// Opens the right one of `parts` with `open`, and remembers a node table beside a graph.
    fn open(
        &self,
        parts: &[String],
        noun: &str,
        open: impl FnOnce(&str) -> Result<Bytes>,
    ) -> Result<Bytes> {
        const NOTES: [&str; 7] =
            ["readme", "notes", "about", "info", "instructions", "cover", "legend"];
        let nodes = Wanted::Nodes.among(parts).filter(|_| self.wanted == Wanted::Graph);
        let has_data = |&part: &&String| {
            let stem = Path::new(part).file_stem().unwrap_or_default().to_string_lossy();
            Some(part) != nodes && !NOTES.contains(&names::key(&stem).as_str())
        };
        let is_not_misnamed = |part: &&String| {
            let kinds = [Wanted::Graph, Wanted::Nodes, Wanted::Features];
            self.wanted.is_in_name(part) || !kinds.iter().any(|kind| kind.is_in_name(part))
        };
        let found = match &self.named {
            Some(name) => parts.iter().find(|part| part.to_lowercase() == name.to_lowercase()),
            None => sole(parts.iter())
                .or_else(|| self.wanted.among(parts))
                .or_else(|| sole(parts.iter().filter(has_data)).filter(is_not_misnamed)),
        };
        let part = found.ok_or_else(|| match parts.first() {
            None => Error::input(
                format!("there is no {noun} with data in it"),
                "Check that this is the right file.",
            ),
            Some(first) => Error::input(
                format!("cannot tell which {noun} to read, of {}", quoted_list(parts, 12)),
                format!("Add its name to the path, as in {}.", self.file.join(first).display()),
            ),
        })?;
        let mut bytes = open(part)?;
        bytes.wrappers.insert(0, format!("the {noun} {}", quoted_list([part], 1)));
        let nodes = nodes.filter(|&nodes| self.named.is_none() && nodes != part);
        bytes.node_table = nodes.map(|nodes| self.file.join(nodes));
        Ok(bytes)
    }
}

/// Spark, Dask and Arrow write a table as a folder of Parquet files.
fn open_folder(folder: &Path) -> Result<Bytes> {
    const MOST_LEVELS: usize = 8;
    let (mut parts, mut unvisited) = (Vec::<PathBuf>::new(), vec![(folder.to_owned(), 0)]);
    while let Some((folder, level)) = unvisited.pop() {
        for entry in folder.read_dir().map_err(unreadable)? {
            let (name, path) =
                entry.map(|entry| (entry.file_name(), entry.path())).map_err(unreadable)?;
            let name = name.to_string_lossy();
            match (name.starts_with(['_', '.']), path.is_dir()) {
                (false, false) => parts.push(path),
                (false, true) if name.contains('=') && level < MOST_LEVELS => {
                    unvisited.push((path, level + 1))
                }
                _ => {}
            }
        }
    }
    parts.sort();
    let first = parts.first().map(|first| Bytes::open(first, None)).transpose()?;
    let mut bytes = first.filter(Bytes::is_parquet).ok_or_else(|| {
        Error::input("this is a folder, and not one of Parquet files", "Name a file in it.")
    })?;
    bytes.wrappers.push(format!("a folder of {}", crate::words::count(parts.len(), "file")));
    bytes.folder = Some((folder.to_owned(), parts));
    Ok(bytes)
}
