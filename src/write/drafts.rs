//! Hidden drafts: their names, how they reach the disk, and the sweeping of those that a kill left.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

const PREFIX: &str = ".kithmap-";
const RANDOM_LETTERS: usize = 6;
/// Another machine's lock may not show here, so its drafts get this long.
const PATIENCE: Duration = Duration::from_secs(24 * 60 * 60);

/// The start of the names of this machine's drafts.
pub fn prefix() -> String {
    let mut host = flate2::Crc::new();
    host.update(sysinfo::System::host_name().unwrap_or_default().as_bytes());
    format!("{PREFIX}{:08x}", host.sum())
}

/// Keeps a draft from being swept, for as long as the result lives.
pub fn hold(draft: &Path) -> Option<File> {
    File::open(draft).ok().filter(|file| file.lock().is_ok())
}

/// Removes the drafts in `folder` that no run is writing any more.
pub fn sweep(folder: &Path) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let drafts = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX));
    for path in drafts.map(|entry| entry.path()).filter(|path| is_stale(path).unwrap_or(false)) {
        // One that stays does no harm.
        let _ = fs::remove_dir_all(&path).or_else(|_| fs::remove_file(&path));
    }
}

fn is_stale(path: &Path) -> io::Result<bool> {
    let (name, metadata) = (path.file_name().unwrap_or_default(), fs::symlink_metadata(path)?);
    let (name, prefix) = (name.to_string_lossy(), prefix());
    let is_draft = [PREFIX.len(), prefix.len()].contains(&name.len().saturating_sub(RANDOM_LETTERS))
        && name[PREFIX.len()..].bytes().all(|byte| byte.is_ascii_alphanumeric())
        // Version 0.1.0 left these two if it was killed between its renames.
        && !path.with_extension("earlier").exists();
    if !is_draft || !(metadata.is_dir() || metadata.is_file()) {
        return Ok(false);
    }
    // A draft is locked before anything is put in it.
    let is_started =
        if metadata.is_dir() { fs::read_dir(path)?.next().is_some() } else { metadata.len() > 0 };
    let is_old = metadata.modified()?.elapsed().is_ok_and(|age| age > PATIENCE);
    Ok(match File::open(path)?.try_lock() {
        Ok(()) => is_old || is_started && name.starts_with(&prefix),
        Err(TryLockError::WouldBlock) => false,
        Err(TryLockError::Error(_)) => is_old,
    })
}

/// Waits for the disk, on a file system that can.
pub fn sync(file: &File) -> io::Result<()> {
    use io::ErrorKind::{InvalidInput, Unsupported};
    file.sync_all().or_else(|cause| {
        if matches!(cause.kind(), InvalidInput | Unsupported) { Ok(()) } else { Err(cause) }
    })
}

/// The same for a folder's names. Not every system opens a folder, and the files are safe anyway.
pub fn sync_folder(folder: &Path) {
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
}

/// A name beside `draft` that shows, and that no sweep takes: `run.finished-Ab12Cd`.
pub fn visible(draft: &Path, target: &Path, what: &str) -> PathBuf {
    let [draft_name, name] =
        [draft, target].map(|path| path.file_name().unwrap_or_default().to_string_lossy());
    let random = &draft_name[draft_name.len().saturating_sub(RANDOM_LETTERS)..];
    draft.with_file_name(format!("{}.{what}-{random}", String::from_iter(name.chars().take(50))))
}

/// Moves a finished draft that cannot take the place of `target` to where it shows, and says where.
pub fn rescue(draft: &Path, target: &Path) -> String {
    let shown = visible(draft, target, "finished");
    let kept = if fs::rename(draft, &shown).is_ok() || shown.exists() { &shown } else { draft };
    format!("The finished result is in {}. Move it to where you want it.", kept.display())
}
