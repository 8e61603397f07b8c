//! The model's file: a mark, a format version, the model as CBOR, and a CRC-32 of all that.
//!
//! Only the frozen types of [`v1`], [`v2`] and [`v3`] are ever serialised, and [`convert`] alone knows both them and
//! the live ones.

mod convert;
mod packed;
mod v1;
mod v2;
mod v3;

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::path::Path;

use flate2::{CrcReader, CrcWriter};

use super::Model;
use crate::embed::check_room;
use crate::error::{Error, Result};

pub const FILE_NAME: &str = "model.kithmap";
const FORMAT_VERSION: u32 = 3;
const MARK: &[u8; 12] = b"kithmap\0mod\n";
const BUFFER_BYTES: usize = 1 << 18;

/// A file's contents, by its format version.
enum Saved<'a> {
    First(Box<v1::Model<'a>>),
    /// Format 2 is this one without its additions.
    Later(Box<v3::Model<'a>>),
}

impl Saved<'_> {
    /// The bytes of the floats that restoring works out from the views.
    fn growth(&self) -> u64 {
        match self {
            Self::Later(saved) => {
                saved.base.views.as_ref().map_or(0, |views| 5 * views.embedding.2.len() as u64)
            }
            Self::First(_) => 0,
        }
    }

    fn restore(self) -> Option<Model> {
        match self {
            Self::First(saved) => saved.restore(),
            Self::Later(saved) => saved.restore(),
        }
    }
}

impl Model {
    /// Writes the bytes of a model's file.
    pub fn write(&self, file: &mut (impl Write + ?Sized)) -> io::Result<()> {
        let mut summed = BufWriter::with_capacity(BUFFER_BYTES, CrcWriter::new(file));
        summed.write_all(MARK)?;
        summed.write_all(&FORMAT_VERSION.to_le_bytes())?;
        ciborium::into_writer(&v3::Model::from(self), &mut summed).map_err(
            |error| match error {
                ciborium::ser::Error::Io(cause) => cause,
                other => io::Error::other(other),
            },
        )?;
        let summed = summed.into_inner().map_err(io::IntoInnerError::into_error)?;
        let sum = summed.crc().sum();
        summed.into_inner().write_all(&sum.to_le_bytes())
    }

    /// Whether a path leads to a file, but not to a model's.
    pub fn is_other_file(path: &Path) -> bool {
        let mut mark = [0; MARK.len()];
        let is_marked = File::open(path).and_then(|mut file| file.read_exact(&mut mark)).is_ok()
            && &mark == MARK;
        path.ancestors().any(Path::is_file) && !is_marked && !path.ends_with(FILE_NAME)
    }

    /// Reads the model in a run's folder, or a model's file.
    pub fn load(path: &Path) -> Result<Self> {
        let path = &if path.is_file() { path.to_owned() } else { path.join(FILE_NAME) };
        let file = File::open(path).map_err(|cause| {
            let remedy = "Name a folder that `kithmap cluster`, `map` or `embed` wrote.";
            Error::input(format!("cannot open a saved run: {cause}"), remedy)
        });
        file.and_then(Self::read).map_err(|error| error.in_file(path))
    }

    /// Reads the bytes of a model's file. One that is cut short, altered or newer is refused.
    pub fn read(mut file: impl Read + Seek) -> Result<Self> {
        let damaged = |what: &str| {
            Error::input(
                format!("the model {what}"),
                "Copy it again from its source, or train again.",
            )
        };
        let unreadable = |cause: io::Error| match cause.kind() {
            io::ErrorKind::UnexpectedEof => damaged("is cut short"),
            _ => damaged(&format!("cannot be read: {cause}")),
        };
        let length = file.seek(io::SeekFrom::End(0)).map_err(unreadable)?;
        file.rewind().map_err(unreadable)?;
        // An array is held twice while it is read.
        check_room(length + length / 2)?;
        // A declared size is never allocated ahead of its bytes, so the sum can come last.
        let summed = CrcReader::new(file.by_ref().take(length.saturating_sub(4)));
        let mut body = BufReader::with_capacity(BUFFER_BYTES, summed);
        let (mut mark, mut word) = ([0; MARK.len()], [0; 4]);
        body.read_exact(&mut mark).and_then(|()| body.read_exact(&mut word)).map_err(unreadable)?;
        if &mark != MARK {
            let remedy = format!("Name a run's folder, or the {FILE_NAME} in it.");
            return Err(Error::input("this is not a kithmap model", remedy));
        }
        let version = u32::from_le_bytes(word);
        if version > FORMAT_VERSION {
            return Err(Error::input(
                format!(
                    "the model has format version {version}, and this kithmap reads up to {FORMAT_VERSION}"
                ),
                "A newer kithmap wrote it: upgrade this one.",
            ));
        }
        let model = match version {
            1 => ciborium::from_reader(&mut body).map(Saved::First),
            2 => ciborium::from_reader(&mut body)
                .map(|base: v2::Model<'_>| Saved::Later(Box::new(base.into()))),
            _ => ciborium::from_reader(&mut body).map(Saved::Later),
        };
        let rest = io::copy(&mut body, &mut io::sink()).map_err(unreadable)?;
        let sum = body.into_inner().crc().sum();
        file.read_exact(&mut word).map_err(unreadable)?;
        model.iter().try_for_each(|saved| check_room(length + saved.growth()))?;
        match model {
            Err(ciborium::de::Error::Io(cause)) if cause.kind() != io::ErrorKind::UnexpectedEof => {
                Err(unreadable(cause))
            }
            _ if sum != u32::from_le_bytes(word) => {
                Err(damaged("is cut short or altered: its checksum does not match"))
            }
            model => model
                .ok()
                .filter(|_| rest == 0)
                .and_then(Saved::restore)
                .ok_or_else(|| damaged("was altered: its parts do not fit together")),
        }
    }
}
