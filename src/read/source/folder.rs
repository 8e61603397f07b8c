//! Spark, Dask and Arrow write a table as a folder of Parquet files.
//!
//! Files that lie beside another folder of them stop the run, since that could be a backup.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::read::text::{Bytes, unreadable};
use crate::words::{count, quoted};

const MOST_LEVELS: usize = 8;

/// Delta Lake, Hudi and Iceberg keep the files that later versions have replaced. Only their logs know which.
fn refuse_versions(folder: &Path) -> Result<()> {
    let mut files = folder.join("metadata").read_dir().into_iter().flatten().flatten();
    let is_iceberg =
        files.any(|file| file.file_name().to_string_lossy().contains(".metadata.json"));
    let log = ["_delta_log", ".hoodie"].into_iter().find(|log| folder.join(log).exists());
    log.or(is_iceberg.then_some("metadata")).map_or(Ok(()), |log| {
        Err(Error::input(
            format!("this table keeps versions in {log}, so its files may hold deleted rows"),
            "Read it with the program that wrote it, and save it as plain Parquet.",
        ))
    })
}

pub fn open(folder: &Path) -> Result<Bytes> {
    // It may be a table's `data`, or one of its partitions.
    let whole = folder.canonicalize().map_err(unreadable)?;
    whole.ancestors().skip(1).take(MOST_LEVELS).try_for_each(refuse_versions)?;
    let mut parts = gather(folder, 0, true)?;
    parts.sort();
    let mut bytes = open_first(&parts)?;
    bytes.wrappers.push(format!("a folder of {}", count(parts.len(), "file")));
    bytes.folder = Some((folder.to_owned(), parts));
    Ok(bytes)
}

fn open_first(files: &[PathBuf]) -> Result<Bytes> {
    let first = files.iter().min().map(|first| Bytes::open(first, None)).transpose()?;
    first.filter(Bytes::is_parquet).ok_or_else(|| {
        Error::input("this is a folder, and not one of Parquet files", "Name a file in it.")
    })
}

/// The table's files at any depth. Where a folder `is_partition`, as `year=2024` is, all its files count. Another
/// may hold logs or results, so there only those count that are named as Parquet.
fn gather(folder: &Path, level: usize, is_partition: bool) -> Result<Vec<PathBuf>> {
    refuse_versions(folder)?;
    let (mut files, mut folders) = (Vec::new(), Vec::new());
    for entry in folder.read_dir().map_err(unreadable)? {
        let entry = entry.map_err(unreadable)?;
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
        if name.starts_with(['_', '.']) {
            continue;
        } else if path.is_dir() {
            folders.extend((level < MOST_LEVELS).then_some(name));
        } else if is_partition || name.contains(".parq") {
            files.push(path);
        }
    }
    // A folder of other files is refused before it is searched.
    if level == 0 && !files.is_empty() {
        open_first(&files)?;
    }
    let has_files = !files.is_empty();
    folders.sort();
    for name in folders {
        let found = gather(&folder.join(&name), level + 1, name.contains('='))?;
        if has_files && !found.is_empty() && !name.contains('=') {
            return Err(Error::input(
                format!(
                    "cannot tell whether the Parquet files in {} belong to those beside it",
                    quoted(&name)
                ),
                "Name that folder, move it away, or move its files up.",
            ));
        }
        files.extend(found);
    }
    Ok(files)
}
