//! Zip files: plain ones, workbooks, and NumPy's.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::sync::mpsc::{Receiver, sync_channel};

use encoding_rs::Encoding;
use zip::ZipArchive;

use super::parts::{Part, PartChoice};
use super::workbook;
use crate::error::{Error, Result};
use crate::read::text::{Bytes, UNPACK_IT, unreadable};

const CHUNK_BYTES: u64 = 1 << 18;

pub fn open(
    bytes: Bytes,
    choice: &PartChoice<'_>,
    encoding: Option<&'static Encoding>,
) -> Result<Bytes> {
    let mut zip = open_zip(bytes.into_file()?)?;
    let mut names = Vec::from_iter(zip.file_names().flatten().map(|name| name.to_string()));
    let has = |wanted: &str| names.iter().any(|name| name == wanted);
    let kinds = [
        (has("xl/workbook.xml"), workbook::Kind::Xlsx),
        (has("xl/workbook.bin"), workbook::Kind::Xlsb),
        (has("content.xml") && has("mimetype"), workbook::Kind::Ods),
    ];
    if let Some((_, kind)) = kinds.into_iter().find(|&(fits, _)| fits) {
        workbook::check_limits(&mut zip)?;
        return workbook::open(rewound(zip)?, kind, choice);
    }
    if choice.named.is_none()
        && !names.is_empty()
        && names.iter().all(|name| name.ends_with(".npy"))
    {
        return Bytes::of_file(rewound(zip)?, encoding);
    }
    names.retain(|name| !is_clutter(name));
    names.sort();
    let parts = Vec::from_iter(names.into_iter().map(|name| Part {
        name,
        is_hidden: false,
        is_prose: false,
    }));
    choice.open(&parts, "member", |name| Bytes::new(Box::new(Member::new(zip, name)?), encoding))
}

pub fn open_zip(file: File) -> Result<ZipArchive<File>> {
    ZipArchive::new(file).map_err(|cause| {
        let remedy = "The file is damaged or cut short. Copy or save it again.";
        Error::input(format!("the archive cannot be opened: {cause}"), remedy)
    })
}

fn rewound(zip: ZipArchive<File>) -> Result<File> {
    let mut file = zip.into_inner();
    file.rewind().map_err(unreadable)?;
    Ok(file)
}

/// A folder, or what macOS and Windows add.
fn is_clutter(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.is_empty()
        || name.starts_with('.')
        || name.eq_ignore_ascii_case("thumbs.db")
        || path.starts_with("__MACOSX")
}

/// A member's reader borrows its archive, so a thread holds both. It unpacks only as far as is read.
struct Member {
    chunks: Receiver<io::Result<Vec<u8>>>,
    current: Cursor<Vec<u8>>,
}

impl Member {
    fn new(mut zip: ZipArchive<File>, name: &str) -> Result<Self> {
        zip.by_name(name)
            .map(drop)
            .map_err(|cause| Error::input(format!("cannot unpack it: {cause}"), UNPACK_IT))?;
        let ((sender, chunks), name) = (sync_channel(4), name.to_owned());
        let unpack = move || {
            let Ok(mut member) = zip.by_name(&name) else { return };
            loop {
                let mut chunk = Vec::new();
                let read = member.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk);
                let is_last = !matches!(read, Ok(1..));
                if sender.send(read.map(|_| chunk)).is_err() || is_last {
                    return;
                }
            }
        };
        std::thread::Builder::new().spawn(unpack).map_err(unreadable)?;
        Ok(Self { chunks, current: Cursor::default() })
    }
}

impl Read for Member {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.current.position() == self.current.get_ref().len() as u64 {
            self.current = Cursor::new(self.chunks.recv().unwrap_or(Ok(Vec::new()))?);
        }
        self.current.read(buffer)
    }
}
