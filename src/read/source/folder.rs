//! Spark, Dask and Arrow write a table as a folder of Parquet files.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::read::text::{Bytes, unreadable};
use crate::words::count;

const MOST_LEVELS: usize = 8;
/// Delta Lake and Hudi keep the files that later versions have replaced. Only these logs know which.
const LOGS: [&str; 2] = ["_delta_log", ".hoodie"];

pub fn open(folder: &Path) -> Result<Bytes> {
    let mut parts = Vec::new();
    gather(folder, 0, &mut parts)?;
    let mut bytes = open_first(parts.first().ok_or_else(not_parquet)?)?;
    bytes.wrappers.push(format!("a folder of {}", count(parts.len(), "file")));
    bytes.folder = Some((folder.to_owned(), parts));
    Ok(bytes)
}

fn not_parquet() -> Error {
    Error::input("this is a folder, and not one of Parquet files", "Name a file in it.")
}

fn open_first(part: &Path) -> Result<Bytes> {
    Some(Bytes::open(part, None)?).filter(Bytes::is_parquet).ok_or_else(not_parquet)
}

/// Adds the files at any depth, in the order of their paths.
fn gather(folder: &Path, level: usize, parts: &mut Vec<PathBuf>) -> Result<()> {
    if level > MOST_LEVELS {
        let problem = format!("its folders lie more than {MOST_LEVELS} deep");
        return Err(Error::input(problem, "Name a file in it, or one of those folders."));
    }
    let entries = folder.read_dir().map_err(unreadable)?.map(|entry| Ok(entry?.file_name()));
    let mut names = entries.collect::<std::io::Result<Vec<_>>>().map_err(unreadable)?;
    names.sort();
    for name in names {
        let (path, name) = (folder.join(&name), name.to_string_lossy());
        if LOGS.contains(&&*name) {
            return Err(Error::input(
                format!("this table keeps versions in {name}, so its files may hold deleted rows"),
                "Read it with the program that wrote it, and save it as plain Parquet.",
            ));
        } else if name.starts_with(['_', '.']) {
            continue;
        } else if path.is_dir() {
            gather(&path, level + 1, parts)?;
        } else {
            // Any other folder is refused before it is searched.
            if parts.is_empty() {
                open_first(&path)?;
            }
            parts.push(path);
        }
    }
    Ok(())
}
