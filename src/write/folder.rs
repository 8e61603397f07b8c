//! An output folder that appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Component, Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::drafts;
use super::edited_names::{EditedNames, profiles_checksum};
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
    /// That of `profiles.csv`, if no name in it was edited. It spares a look at the model.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    profiles_checksum: Option<u32>,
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
    /// That of the folder's `profiles.csv` at the start.
    profiles_checksum: Option<u32>,
    edited_names: Option<EditedNames>,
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
        let profiles_checksum = profiles_checksum(&path);
        let mut destination =
            Self { shown: shown.to_owned(), path, replace, profiles_checksum, edited_names: None };
        let climbs = destination.path.components().any(|part| part == Component::ParentDir);
        if climbs || destination.path.is_symlink() {
            return Err(destination.refusal(
                "the path leads through a folder that does not exist",
                "Name another folder.",
            ));
        }
        let as_written = destination.check_contents()?;
        if inputs.into_iter().any(|input| lies_in(input, &destination.path)) {
            return Err(
                destination.refusal("the folder holds this run's input", "Name another folder.")
            );
        }
        if is_in_use(&destination.path) {
            let problem = "the current folder, or a mount point, cannot be replaced as a whole";
            return Err(destination.refusal(problem, "Name a new folder inside it."));
        }
        destination.draft()?.try_out().map_err(|cause| Error::writing(shown, cause))?;
        drafts::sweep(destination.base());
        if profiles_checksum.is_some() && profiles_checksum != as_written {
            destination.edited_names = EditedNames::find(shown)?;
        }
        Ok(destination)
    }

    /// As [`Self::new`], for a result that has no clusters to take over any names.
    pub(crate) fn without_clusters<'a>(
        shown: &Path,
        replace: bool,
        inputs: impl IntoIterator<Item = &'a Path>,
    ) -> Result<Self> {
        let destination = Self::new(shown, replace, inputs)?;
        destination.edited_names.iter().try_for_each(|edited| edited.require_in(None))?;
        Ok(destination)
    }

    pub(crate) fn edited_names(&self) -> Option<&EditedNames> {
        self.edited_names.as_ref()
    }

    /// Lets these edited names go, since the user has replaced them.
    #[cfg(feature = "python")]
    pub(crate) fn releasing(mut self, former: &[String]) -> Self {
        self.edited_names
            .iter_mut()
            .for_each(|edited| edited.names.retain(|name| !former.contains(name)));
        self
    }

    /// The nearest folder above it that exists.
    fn base(&self) -> &Path {
        self.path.ancestors().skip(1).find(|ancestor| ancestor.exists()).unwrap_or(&self.path)
    }

    fn refusal(&self, problem: &str, remedy: impl Into<Message>) -> Error {
        Error::input(problem, remedy).in_file(&self.shown)
    }

    /// An error if the folder must not be replaced; or else its manifest's checksum of the profiles.
    fn check_contents(&self) -> Result<Option<u32>> {
        let entries = match fs::read_dir(&self.path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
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
        let (written, checksum) = manifest
            .map_or((Vec::new(), None), |manifest| (manifest.files, manifest.profiles_checksum));
        names.retain(|name| !written.contains(name) || !self.path.join(name).is_file());
        if !names.is_empty() {
            names.sort();
            let problem =
                format!("the folder holds {}, which kithmap did not write", quoted_list(names, 3));
            return Err(self.refusal(&problem, "Move that away, or name another folder."));
        }
        Ok(checksum)
    }

    /// Starts the folder under a hidden name, on the same file system.
    pub(crate) fn draft(&self) -> Result<Draft<'_>> {
        let folder = tempfile::Builder::new().prefix(&drafts::prefix()).tempdir_in(self.base());
        let folder = folder.map_err(|cause| Error::writing(&self.shown, cause.kind()))?;
        // Results must be no more open than the folder that the user made for them.
        if let Ok(existing) = fs::metadata(&self.path) {
            fs::set_permissions(folder.path(), existing.permissions())
                .map_err(|cause| Error::writing(&self.shown, cause))?;
        }
        let _lock = drafts::hold(folder.path());
        Ok(Draft { destination: self, _lock, folder, files: Vec::new(), has_edited_names: false })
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
    // A bind mount has its parent's device. Linux compares the mounts before it looks for the file.
    let absent = format!("{}-absent", drafts::prefix());
    let moved = fs::rename(path.join(&absent), path.with_file_name(&absent));
    moved.is_err_and(|cause| cause.kind() == io::ErrorKind::CrossesDevices)
        || std::env::current_dir().and_then(fs::canonicalize).is_ok_and(|current| current == path)
}

/// What writes a file's contents.
pub type Fill<'a> = Box<dyn FnOnce(&mut (dyn Write + Send)) -> io::Result<()> + Send + 'a>;

/// A folder that is being written. Dropping it removes it.
#[derive(Debug)]
pub struct Draft<'a> {
    destination: &'a Destination,
    _lock: Option<File>,
    folder: TempDir,
    files: Vec<String>,
    pub has_edited_names: bool,
}

impl Draft<'_> {
    /// Does what publishing will, on an empty folder.
    fn try_out(self) -> io::Result<()> {
        let [first, second] = ["first", "second"].map(|name| self.folder.path().join(name));
        fs::create_dir(&first)?;
        fs::rename(first, second)
    }

    pub fn write<T>(
        &mut self,
        name: &str,
        fill: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<T>,
    ) -> Result<T> {
        self.files.push(name.to_owned());
        let (file, result) = self.fill(name, fill)?;
        drafts::sync(&file).map(|()| result).map_err(|cause| self.failure(name, cause))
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
                    std::thread::Builder::new().spawn_scoped(scope, move || drafts::sync(&file));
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
            profiles_checksum: profiles_checksum(self.folder.path())
                .filter(|_| !self.has_edited_names),
        };
        self.write(RECORD, |file| {
            serde_json::to_writer_pretty(&mut *file, &manifest)?;
            writeln!(file)
        })?;
        observer.proceed()?;
        drafts::sync_folder(self.folder.path());
        let Destination { shown, path, profiles_checksum: at_start, .. } = self.destination;
        // The folder may have changed during a long run.
        let moved = self.destination.check_contents().and_then(|_| {
            if profiles_checksum(path).is_some_and(|now| Some(now) != *at_start) {
                return Err(self
                    .destination
                    .refusal("its profiles.csv changed during this run", ""));
            }
            self.move_in().map_err(|cause| Error::writing(shown, cause))
        });
        drafts::sync_folder(self.destination.base());
        moved.map_err(|error| error.with_remedy(drafts::rescue(&self.folder.keep(), path)))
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
        replace_in_steps(new, target, |from, to| fs::rename(from, to))
    }
}

/// Wherever a kill stops this, both results are whole, and neither has a draft's name.
pub(crate) fn replace_in_steps(
    draft: &Path,
    target: &Path,
    rename: impl Fn(&Path, &Path) -> io::Result<()>,
) -> io::Result<()> {
    let [finished, earlier] =
        ["finished", "earlier"].map(|what| drafts::visible(draft, target, what));
    rename(draft, &finished)?;
    rename(target, &earlier)?;
    rename(&finished, target).inspect_err(|_| drop(rename(&earlier, target)))?;
    // If it stays, it only takes room.
    let _ = rename(&earlier, draft);
    Ok(())
}
