//! Parquet files, and folders of them, as rows of text like any other table's.

use std::borrow::Cow;
use std::fs::File;
use std::path::{Path, PathBuf};

use parquet::column::reader::ColumnReader;
use parquet::errors::{ParquetError, Result as ParquetResult};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::ColumnDescPtr;
use serde_json::Value;

use super::parquet_cells::read_cells;
use super::rows::Row;
use super::{SAMPLE_BYTES, SAMPLE_ROWS};
use crate::error::{Error, Result};
use crate::graph::Ids;
use crate::read::text::Bytes;

/// The leaves of one of Spark's vectors, which is sparse if its type is 0.
const SPARK_VECTOR: [&str; 4] = [".type", ".size", ".indices", ".values"];
/// What Hive calls the folder of the rows whose value is null.
const HIVE_NULL: &str = "__HIVE_DEFAULT_PARTITION__";

/// Where a column's cells come from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Leaf(usize),
    /// The first of its leaves.
    SparkVector(usize),
    /// The name of the folder at this level, as in `year=2024`.
    Folder(usize),
    /// pandas keeps an index that counts the rows as its start and its step.
    Count(i64, i64),
}

pub struct Parquet {
    file: SerializedFileReader<File>,
    /// In a folder: its path, and its later files, the last first.
    folder: PathBuf,
    later_files: Vec<PathBuf>,
    /// The keys and values in the names of the folders that the file lies in.
    partition: Vec<(String, String)>,
    /// The leaves that are read: all but lists of lists.
    leaves: Vec<(usize, ColumnDescPtr)>,
    origins: Vec<Origin>,
    next_group: usize,
    readers: Vec<ColumnReader>,
    /// A batch of rows, leaf by leaf.
    cells: Vec<Ids>,
    next_row: usize,
    rows_read: u64,
    pub header: Vec<String>,
    pub left_out: Vec<String>,
    pub index_column: Option<usize>,
    pub written_by_kithmap: bool,
}

fn partition_of(file: &Path, folder: &Path) -> Vec<(String, String)> {
    let folders =
        file.parent().and_then(|parent| parent.strip_prefix(folder).ok()).into_iter().flatten();
    let pairs = folders.filter_map(|name| name.to_str()?.split_once('='));
    let decoded = |text: &str| {
        percent_encoding::percent_decode_str(text).decode_utf8_lossy().replace(HIVE_NULL, "")
    };
    pairs.map(|(key, value)| (decoded(key), decoded(value))).collect()
}

impl Parquet {
    pub fn open(mut bytes: Bytes) -> Result<Self> {
        let (folder, mut later_files) = bytes.folder.take().unwrap_or_default();
        later_files.reverse();
        let partition = later_files.pop().map_or(Vec::new(), |first| partition_of(&first, &folder));
        let file = bytes.into_file()?;
        let file = guarded(|| SerializedFileReader::new(file))?;
        let metadata = file.metadata().file_metadata();
        let all = metadata.schema_descr().columns().iter().cloned().enumerate();
        let (leaves, nested): (Vec<_>, Vec<_>) =
            all.partition(|(_, leaf)| leaf.max_rep_level() <= 1);
        let name = |(_, leaf): &(usize, ColumnDescPtr)| {
            let parts = leaf.path().parts();
            let wrappers =
                if leaf.max_rep_level() > 0 { parts.len().saturating_sub(1).min(2) } else { 0 };
            parts[..parts.len() - wrappers].join(".")
        };
        let mut columns = columns_of(&Vec::from_iter(leaves.iter().map(name)));
        // Polars keeps the key in the files too.
        for (level, (key, _)) in partition.iter().enumerate() {
            if columns.iter().all(|(name, _)| name != key) {
                columns.push((key.clone(), Origin::Folder(level)));
            }
        }

        let pandas =
            metadata.key_value_metadata().into_iter().flatten().find(|entry| entry.key == "pandas");
        let pandas: Option<Value> =
            pandas.and_then(|entry| serde_json::from_str(entry.value.as_ref()?).ok());
        let index_name = match pandas
            .as_ref()
            .and_then(|pandas| pandas["index_columns"].as_array())
            .map(Vec::as_slice)
        {
            Some([Value::String(name)]) => {
                Some(name.as_str()).filter(|name| !super::names::is_index(name))
            }
            // Each file of a folder would count on its own.
            Some([range])
                if let (Some(name), true) = (range["name"].as_str(), later_files.is_empty()) =>
            {
                let [start, step] =
                    ["start", "step"].map(|key| range[key].as_i64().unwrap_or_default());
                columns.push((name.to_owned(), Origin::Count(start, step)));
                Some(name)
            }
            _ => None,
        };
        let index_column = columns.iter().rposition(|(name, _)| Some(name.as_str()) == index_name);
        let (header, origins) = columns.into_iter().unzip();
        Ok(Self {
            header,
            origins,
            index_column,
            left_out: nested.iter().map(name).collect(),
            written_by_kithmap: metadata
                .created_by()
                .is_some_and(|writer| writer.starts_with("kithmap")),
            cells: vec![Ids::default(); leaves.len()],
            file,
            folder,
            later_files,
            partition,
            leaves,
            next_group: 0,
            readers: Vec::new(),
            next_row: 0,
            rows_read: 0,
        })
    }

    /// The column of an index that merely counts the rows.
    pub fn counting_column(&self) -> Option<usize> {
        self.origins.iter().position(|origin| matches!(origin, Origin::Count(..)))
    }

    /// Reads the first rows.
    pub fn sample(&mut self) -> Result<Vec<Row>> {
        let (mut rows, mut row, mut bytes) = (Vec::new(), Row::default(), 0);
        while rows.len() < SAMPLE_ROWS && bytes < SAMPLE_BYTES && self.read(&mut row)? {
            bytes += row.iter().map(str::len).sum::<usize>();
            rows.push(row.clone());
        }
        Ok(rows)
    }

    /// False at the end of the file. A row's "line" is its number, from 1.
    pub fn read(&mut self, row: &mut Row) -> Result<bool> {
        if self.next_row == self.cells.first().map_or(0, Ids::len)
            && !guarded(|| self.read_batch())?
        {
            return Ok(false);
        }
        row.fill(self.origins.iter().map(|&origin| self.cell(origin)));
        self.next_row += 1;
        self.rows_read += 1;
        row.line = self.rows_read;
        Ok(true)
    }

    #[inline]
    fn cell(&self, origin: Origin) -> Cow<'_, str> {
        let leaf = |index: usize| self.cells[index].get(self.next_row as u32);
        match origin {
            Origin::Leaf(index) => leaf(index).into(),
            Origin::SparkVector(first) if leaf(first) == "0" => {
                let [indices, values] = [2, 3].map(|at| leaf(first + at).trim_matches(['[', ']']));
                format!("({},[{indices}],[{values}])", leaf(first + 1)).into()
            }
            Origin::SparkVector(first) => leaf(first + 3).into(),
            Origin::Folder(level) => {
                self.partition.get(level).map_or("", |(_, value)| value).into()
            }
            Origin::Count(start, step) => (i128::from(start)
                + i128::from(step) * i128::from(self.rows_read))
            .to_string()
            .into(),
        }
    }

    /// False if the folder has no more.
    fn open_next_file(&mut self) -> ParquetResult<bool> {
        let Some(path) = self.later_files.pop() else { return Ok(false) };
        let in_file =
            |problem: String| ParquetError::General(format!("{}: {problem}", path.display()));
        let file = SerializedFileReader::new(File::open(&path)?)
            .map_err(|cause| in_file(cause.to_string()))?;
        let leaves = |file: &SerializedFileReader<File>| {
            file.metadata().file_metadata().schema_descr().columns().to_vec()
        };
        let (before, now) = (leaves(&self.file), leaves(&file));
        let partition = partition_of(&path, &self.folder);
        if !before.iter().map(|leaf| leaf.path()).eq(now.iter().map(|leaf| leaf.path()))
            || !partition.iter().map(|(key, _)| key).eq(self.partition.iter().map(|(key, _)| key))
        {
            return Err(in_file("its columns differ from those of the first file".into()));
        }
        self.leaves.iter_mut().for_each(|(index, leaf)| *leaf = now[*index].clone());
        (self.file, self.partition) = (file, partition);
        (self.next_group, self.readers) = (0, Vec::new());
        Ok(true)
    }

    fn read_batch(&mut self) -> ParquetResult<bool> {
        self.next_row = 0;
        loop {
            for ((reader, (_, leaf)), cells) in
                self.readers.iter_mut().zip(&self.leaves).zip(&mut self.cells)
            {
                cells.clear();
                read_cells(reader, leaf, cells)?;
            }
            if self.cells.windows(2).any(|pair| pair[0].len() != pair[1].len()) {
                return Err(ParquetError::General("its columns differ in length".into()));
            }
            if self.cells.first().is_some_and(|cells| !cells.is_empty()) {
                return Ok(true);
            }
            if self.next_group == self.file.num_row_groups() {
                if self.open_next_file()? {
                    continue;
                }
                return Ok(false);
            }
            let group = self.file.get_row_group(self.next_group)?;
            self.readers = self
                .leaves
                .iter()
                .map(|leaf| group.get_column_reader(leaf.0))
                .collect::<ParquetResult<_>>()?;
            self.next_group += 1;
        }
    }
}

/// Each column's name and origin, from the names of the leaves.
fn columns_of(leaves: &[String]) -> Vec<(String, Origin)> {
    let (mut columns, mut index) = (Vec::new(), 0);
    while let Some(leaf) = leaves.get(index) {
        let is_vector = |name: &&str| {
            leaves[index..].starts_with(&SPARK_VECTOR.map(|part| format!("{name}{part}")))
        };
        let vector = leaf.strip_suffix(SPARK_VECTOR[0]).filter(is_vector);
        columns.push(vector.map_or((leaf.clone(), Origin::Leaf(index)), |name| {
            (name.to_owned(), Origin::SparkVector(index))
        }));
        index += if vector.is_some() { SPARK_VECTOR.len() } else { 1 };
    }
    columns
}

fn guarded<T>(work: impl FnOnce() -> ParquetResult<T>) -> Result<T> {
    let result = crate::guard::guarded(work)
        .unwrap_or_else(|| Err(ParquetError::General("its data is malformed".into())));
    result.map_err(|cause| {
        Error::input(
            format!("cannot read this Parquet file: {cause}"),
            "If it is damaged or cut short, export it again.",
        )
    })
}
