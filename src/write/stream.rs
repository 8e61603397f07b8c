//! One output of any length: a file that appears whole or not at all, or a pipe.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::drafts;
use crate::error::{Error, Result};
use crate::message::{Message, Setting, message};

pub struct Stream {
    shown: PathBuf,
    outlet: Outlet,
}

enum Outlet {
    Pipe(Box<dyn Write + Send>),
    /// The draft is made at the first write, so that Ctrl-C before it leaves nothing behind.
    File {
        path: PathBuf,
        replace: bool,
        draft: Option<NamedTempFile>,
    },
}

impl Stream {
    /// `-` is standard output. `replace` allows a file that exists, unless it is one of `inputs`.
    pub fn new<'a>(
        shown: &Path,
        replace: bool,
        inputs: impl IntoIterator<Item = &'a Path>,
    ) -> Result<Self> {
        let refuse =
            |problem: &str, remedy: Message| Err(Error::input(problem, remedy).in_file(shown));
        let path = fs::canonicalize(shown).unwrap_or_else(|_| shown.to_owned());
        let outlet = match fs::metadata(shown) {
            _ if shown == "-" => {
                return Ok(Self {
                    shown: "standard output".into(),
                    outlet: Outlet::Pipe(Box::new(io::stdout())),
                });
            }
            _ if shown.extension().is_some_and(|extension| extension == "gz") => {
                return refuse(
                    "the walks are plain text",
                    message!["Leave out ", Setting::Output, ", and pipe them to gzip."],
                );
            }
            Ok(metadata) if metadata.is_dir() => {
                return refuse("this is a folder", "Name a file.".into());
            }
            Ok(metadata) if !metadata.is_file() => {
                let pipe = File::options().write(true).open(shown);
                Outlet::Pipe(Box::new(pipe.map_err(|cause| Error::writing(shown, cause))?))
            }
            Ok(_) if !replace => {
                return refuse(
                    "the file exists",
                    message!["Name another, or pass ", Setting::Force, " to replace it."],
                );
            }
            Ok(_) if inputs.into_iter().any(|input| super::folder::lies_in(input, &path)) => {
                return refuse("the file is this run's input", "Name another.".into());
            }
            _ => {
                draft_for(&path).map_err(|cause| Error::writing(shown, cause.kind()))?;
                drafts::sweep(folder_of(&path));
                Outlet::File { path, replace, draft: None }
            }
        };
        Ok(Self { shown: shown.to_owned(), outlet })
    }

    pub fn is_file(&self) -> bool {
        matches!(self.outlet, Outlet::File { .. })
    }

    /// False once a pipe's reader has gone away, which is no error.
    pub fn write(&mut self, bytes: &[u8]) -> Result<bool> {
        let written = match &mut self.outlet {
            Outlet::Pipe(pipe) => pipe.write_all(bytes),
            Outlet::File { draft: Some(draft), .. } => draft.as_file().write_all(bytes),
            Outlet::File { path, draft, .. } => {
                draft_for(path).and_then(|file| draft.insert(file).as_file().write_all(bytes))
            }
        };
        match written {
            Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(false),
            other => other.map(|()| true).map_err(|cause| Error::writing(&self.shown, cause)),
        }
    }

    pub fn finish(self) -> Result<()> {
        let Outlet::File { path, replace, draft: Some(draft) } = self.outlet else { return Ok(()) };
        drafts::sync(draft.as_file()).map_err(|cause| Error::writing(&self.shown, cause))?;
        let moved = if replace { draft.persist(&path) } else { draft.persist_noclobber(&path) };
        drafts::sync_folder(folder_of(&path));
        moved.map(drop).map_err(|mut refusal| {
            refusal.file.disable_cleanup(true);
            Error::writing(&self.shown, refusal.error)
                .with_remedy(drafts::rescue(refusal.file.path(), &path))
        })
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| *parent != "").unwrap_or(".".as_ref())
}

/// As open as the file that it replaces, or as any new one.
fn draft_for(path: &Path) -> io::Result<NamedTempFile> {
    let draft = tempfile::Builder::new()
        .prefix(&drafts::prefix())
        .make_in(folder_of(path), |name| File::create_new(name))?;
    // Where there are no locks, the sweep goes by a draft's age.
    let _ = draft.as_file().lock();
    fs::metadata(path)
        .map_or(Ok(()), |earlier| draft.as_file().set_permissions(earlier.permissions()))?;
    Ok(draft)
}
