//! From a path to the bytes to read: those of a file, of an archive's member or of a workbook's sheet.

mod archive;
mod folder;
mod parts;
mod workbook;

use std::path::Path;

use encoding_rs::Encoding;

pub use archive::open_zip;
use parts::PartChoice;
pub use parts::Wanted;

use super::text::Bytes;
use crate::error::{Error, Result};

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
        return folder::open(path);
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
