//! An output folder that appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Component, Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::error::{Error, Result};
use crate::message::{Message, Setting, message};
use crate::progress::Observer;
use crate::words::quoted_list;

const RECORD: &str = "run.json";
const PROGRAM: &str = "kithmap";
/// What file managers leave in a folder that was merely looked at.
const LITTER: [&str; 3] = [".DS_Store", "Thumbs.db", "desktop.ini"];

/// `run.json`: a record, and what shows that kithmap wrote the folder.
#[derive(Serialize, Deserialize)]
struct Manifest<T> {
    program: String,
    version: String,
    #[serde(flatten)]
    record: T,
    files: Vec<String>,
}

#[derive(Deserialize)]
struct Unread {}

/// A place that was found fit for a run's folder before the work started.
#[derive(Clone, Debug)]
pub struct Destination {
    /// As the user gave it.
    shown: PathBuf,
    path: PathBuf,
    replace: bool,
}

impl Destination {
    /// `replace` allows a folder that kithmap wrote, unless it holds one of `inputs`.
    pub fn new<'a>(
        shown: &Path,
        replace: bool,
        inputs: impl IntoIterator<Item = &'a Path>,
    ) -> Result<Self> {
        let absolute = std::path::absolute(shown).map_err(|cause| Error::writing(shown, cause))?;
        let resolve = |known: &Path| {
            let mut path = fs::canonicalize(known).ok()?;
            path.extend(absolute.strip_prefix(known).ok()?);
            Some(path)
        };
        let path = absolute.ancestors().find_map(resolve).unwrap_or_else(|| absolute.clone());
        let destination = Self { shown: shown.to_owned(), path, replace };
        let climbs = destination.path.components().any(|part| part == Component::ParentDir);
        if climbs || destination.path.is_symlink() {
            return Err(destination.refusal(
                "the path leads through a folder that does not exist",
                "Name another folder.",
            ));
        }
        destination.check_contents()?;
        if inputs.into_iter().any(|input| lies_in(input, &destination.path)) {
            return Err(
                destination.refusal("the folder holds this run's input", "Name another folder.")
            );
        }
        if is_in_use(&destination.path) {
            let problem = "the current folder, or a mount point, cannot be replaced as a whole";
            return Err(destination.refusal(problem, "Name a new folder inside it."));
        }
        destination.draft()?;
        Ok(destination)
    }

    fn refusal(&self, problem: &str, remedy: impl Into<Message>) -> Error {
        Error::input(problem, remedy).in_file(&self.shown)
    }

    /// Whether the folder holds anything; an error if that must not be replaced.
    fn check_contents(&self) -> Result<bool> {
        let entries = match fs::read_dir(&self.path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(false),
            Err(cause) => {
                return Err(self.refusal(
                    &format!("cannot be used as a folder: {cause}"),
                    "Name another folder.",
                ));
            }
            Ok(entries) => entries,
        };
        let names = entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
        let mut names = names
            .collect::<io::Result<Vec<_>>>()
            .map_err(|cause| Error::writing(&self.shown, cause))?;
        let holds_anything = !names.is_empty();
        names.retain(|name| !LITTER.contains(&name.as_str()));
        if !names.is_empty() && !self.replace {
            let remedy = message![
                "Name another folder, or pass ",
                Setting::Force,
                " to replace an earlier run."
            ];
            return Err(self.refusal("the folder already holds files", remedy));
        }
        let manifest = fs::read(self.path.join(RECORD)).ok();
        let manifest =
            manifest.and_then(|json| serde_json::from_slice::<Manifest<Unread>>(&json).ok());
        let manifest = manifest.filter(|manifest| manifest.program == PROGRAM);
        let written = manifest.map_or(Vec::new(), |manifest| manifest.files);
        names.retain(|name| !written.contains(name) || !self.path.join(name).is_file());
        if !names.is_empty() {
            names.sort();
            let problem =
                format!("the folder holds {}, which kithmap did not write", quoted_list(names, 3));
            return Err(self.refusal(&problem, "Move that away, or name another folder."));
        }
        Ok(holds_anything)
    }

    /// Starts the folder under a hidden name, on the same file system.
    pub(crate) fn draft(&self) -> Result<Draft<'_>> {
        let base =
            self.path.ancestors().skip(1).find(|ancestor| ancestor.exists()).unwrap_or(&self.path);
        let folder = tempfile::Builder::new().prefix(".kithmap-").tempdir_in(base);
        let folder = folder.map_err(|cause| Error::writing(&self.shown, cause.kind()))?;
        // Results must be no more open than the folder that the user made for them.
        if let Ok(existing) = fs::metadata(&self.path) {
            fs::set_permissions(folder.path(), existing.permissions())
                .map_err(|cause| Error::writing(&self.shown, cause))?;
        }
        Ok(Draft { destination: self, folder, files: Vec::new() })
    }
}

/// Whether an input is the file or in the folder at `path`, which is canonical.
pub(super) fn lies_in(input: &Path, path: &Path) -> bool {
    let input = if input == "-" { Path::new("/dev/stdin") } else { input };
    fs::canonicalize(input).is_ok_and(|input| input.starts_with(path))
}

fn is_in_use(path: &Path) -> bool {
    #[cfg(unix)]
    if let (Ok(folder), Some(Ok(parent))) = (fs::metadata(path), path.parent().map(fs::metadata)) {
        use std::os::unix::fs::MetadataExt;
        if folder.dev() != parent.dev() {
            return true;
        }
    }
    std::env::current_dir().and_then(fs::canonicalize).is_ok_and(|current| current == path)
}

/// What writes a file's contents.
pub type Fill<'a> = Box<dyn FnOnce(&mut (dyn Write + Send)) -> io::Result<()> + Send + 'a>;

/// A folder that is being written. Dropping it removes it.
#[derive(Debug)]
pub struct Draft<'a> {
    destination: &'a Destination,
    folder: TempDir,
    files: Vec<String>,
}

impl Draft<'_> {
    pub fn write<T>(
        &mut self,
        name: &str,
        fill: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<T>,
    ) -> Result<T> {
        self.files.push(name.to_owned());
        let (file, result) = self.fill(name, fill)?;
        file.sync_all().map(|()| result).map_err(|cause| self.failure(name, cause))
    }

    /// Writes several files at once, so that one's text is made while another waits for the disk.
    pub fn write_all(
        &mut self,
        files: Vec<(String, Fill<'_>)>,
        observer: &dyn Observer,
    ) -> Result<()> {
        self.files.extend(files.iter().map(|(name, _)| name.clone()));
        let fill = |(name, fill): (String, Fill<'_>)| {
            observer.proceed()?;
            self.fill(&name, fill).map(|(file, ())| (name, file))
        };
        // A thread that only waits for the disk takes no core.
        std::thread::scope(|scope| {
            let sync = |(name, file): (String, File)| {
                let syncing =
                    std::thread::Builder::new().spawn_scoped(scope, move || file.sync_all());
                Ok((syncing.map_err(|cause| self.failure(&name, cause))?, name))
            };
            let started: Vec<_> = files
                .into_par_iter()
                .with_max_len(1)
                .map(|file| fill(file).and_then(sync))
                .collect();
            started.into_iter().try_for_each(|started| {
                let (syncing, name) = started?;
                syncing
                    .join()
                    .expect("syncing does not panic")
                    .map_err(|cause| self.failure(&name, cause))
            })
        })
    }

    fn fill<T>(
        &self,
        name: &str,
        fill: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<T>,
    ) -> Result<(File, T)> {
        let write = || {
            let mut file =
                BufWriter::with_capacity(1 << 20, File::create_new(self.folder.path().join(name))?);
            let result = fill(&mut file)?;
            Ok((file.into_inner()?, result))
        };
        write().map_err(|cause| self.failure(name, cause))
    }

    fn failure(&self, name: &str, cause: io::Error) -> Error {
        Error::writing(&self.destination.shown.join(name), cause)
    }

    /// Adds `run.json`, and puts the folder in its place.
    pub fn publish(mut self, record: &impl Serialize, observer: &dyn Observer) -> Result<()> {
        let manifest = Manifest {
            program: PROGRAM.to_owned(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            record,
            files: self.files.iter().cloned().chain([RECORD.to_owned()]).collect(),
        };
        self.write(RECORD, |file| {
            serde_json::to_writer_pretty(&mut *file, &manifest)?;
            writeln!(file)
        })?;
        observer.proceed()?;
        // The folder may have changed during a long run.
        self.destination.check_contents()?;
        self.move_in().map_err(|cause| Error::writing(&self.destination.shown, cause))
    }

    fn move_in(&self) -> io::Result<()> {
        let (new, target) = (self.folder.path(), &self.destination.path);
        let parent = target.parent().unwrap_or(target);
        if !target.exists() {
            fs::create_dir_all(parent)?;
            return fs::rename(new, target);
        }
        // After an exchange the draft holds the earlier run, and takes it along when dropped.
        #[cfg(target_os = "linux")]
        {
            use rustix::fs::{CWD, RenameFlags, renameat_with};
            if renameat_with(CWD, new, CWD, target, RenameFlags::EXCHANGE).is_ok() {
                return Ok(());
            }
        }
        let earlier = new.with_extension("earlier");
        fs::rename(target, &earlier)?;
        fs::rename(new, target).inspect_err(|_| drop(fs::rename(&earlier, target)))?;
        fs::remove_dir_all(earlier)
    }
}
