//! Parquet files, as rows of text like any other table's.

use std::cell::Cell;
use std::fmt::Write;
use std::fs::File;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use jiff::Timestamp;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::{ParquetError, Result as ParquetResult};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};

use super::rows::Row;
use super::{SAMPLE_BYTES, SAMPLE_ROWS};
use crate::error::{Error, Result};
use crate::graph::Ids;

const BATCH_ROWS: usize = 1024;

pub struct Parquet {
    file: SerializedFileReader<File>,
    /// The leaves that are read: all but lists of lists.
    leaves: Vec<(usize, ColumnDescPtr)>,
    next_group: usize,
    readers: Vec<ColumnReader>,
    /// A batch of rows, column by column.
    cells: Vec<Ids>,
    next_row: usize,
    rows_read: u64,
    pub header: Vec<String>,
    pub left_out: Vec<String>,
    pub written_by_kithmap: bool,
}

impl Parquet {
    pub fn open(file: File) -> Result<Self> {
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
        Ok(Self {
            header: leaves.iter().map(name).collect(),
            left_out: nested.iter().map(name).collect(),
            written_by_kithmap: metadata
                .created_by()
                .is_some_and(|writer| writer.starts_with("kithmap")),
            cells: vec![Ids::default(); leaves.len()],
            file,
            leaves,
            next_group: 0,
            readers: Vec::new(),
            next_row: 0,
            rows_read: 0,
        })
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
        row.fill(self.cells.iter().map(|column| column.get(self.next_row as u32)));
        self.next_row += 1;
        self.rows_read += 1;
        row.line = self.rows_read;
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

/// Runs the library, which panics on some damaged files. That becomes an error, and prints nothing.
fn guarded<T>(work: impl FnOnce() -> ParquetResult<T>) -> Result<T> {
    thread_local!(static IS_GUARDED: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let earlier = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_GUARDED.get() {
                earlier(info)
            }
        }));
    });
    IS_GUARDED.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    IS_GUARDED.set(false);
    result.unwrap_or_else(|_| Err(ParquetError::General("its data is malformed".into()))).map_err(|cause| {
        let remedy = "If it is damaged or cut short, export it again. It may be packed with snappy, gzip, zstd or lz4.";
        Error::input(format!("cannot read this Parquet file: {cause}"), remedy)
    })
}

fn read_cells(
    reader: &mut ColumnReader,
    leaf: &ColumnDescriptor,
    cells: &mut Ids,
) -> ParquetResult<()> {
    let bytes = |bytes: &[u8], text: &mut String| write_bytes(bytes, leaf, text);
    match reader {
        ColumnReader::BoolColumnReader(reader) => {
            read_typed(reader, leaf, cells, |value, text| show(value, text))
        }
        ColumnReader::FloatColumnReader(reader) => {
            read_typed(reader, leaf, cells, |value, text| show(value, text))
        }
        ColumnReader::DoubleColumnReader(reader) => {
            read_typed(reader, leaf, cells, |value, text| show(value, text))
        }
        ColumnReader::Int32ColumnReader(reader) => {
            read_typed(reader, leaf, cells, |&value, text| match leaf.converted_type() {
                ConvertedType::UINT_32 => show(value as u32, text),
                _ => write_integer(value.into(), leaf, text),
            })
        }
        ColumnReader::Int64ColumnReader(reader) => {
            read_typed(reader, leaf, cells, |&value, text| match leaf.converted_type() {
                ConvertedType::UINT_64 => show(value as u64, text),
                _ => write_integer(value.into(), leaf, text),
            })
        }
        ColumnReader::Int96ColumnReader(reader) => {
            read_typed(reader, leaf, cells, |value, text| {
                write_moment(value.to_seconds().into(), text)
            })
        }
        ColumnReader::ByteArrayColumnReader(reader) => {
            read_typed(reader, leaf, cells, |value, text| bytes(value.data(), text))
        }
        ColumnReader::FixedLenByteArrayColumnReader(reader) => {
            read_typed(reader, leaf, cells, |value, text| bytes(value.data(), text))
        }
    }
}

/// A null is an empty cell. A list of numbers is `[1,2]`, and any other list `a;b`.
fn read_typed<T: DataType>(
    reader: &mut ColumnReaderImpl<T>,
    leaf: &ColumnDescriptor,
    cells: &mut Ids,
    write: impl Fn(&T::T, &mut String) -> ParquetResult<()>,
) -> ParquetResult<()> {
    let (mut definitions, mut repetitions, mut values) = (Vec::new(), Vec::new(), Vec::new());
    let (_, _, levels) = reader.read_records(
        BATCH_ROWS,
        Some(&mut definitions),
        Some(&mut repetitions),
        &mut values,
    )?;
    let is_vector = leaf.max_rep_level() > 0 && size_of::<T::T>() <= 8;
    let (mut values, mut text) = (values.iter(), String::new());
    for level in 0..levels {
        let continues =
            |level: usize| repetitions.get(level).is_some_and(|&repetition| repetition > 0);
        let is_present =
            definitions.get(level).is_none_or(|&definition| definition == leaf.max_def_level());
        let is_bracketed = is_vector && (is_present || continues(level) || continues(level + 1));
        text.extend(match (continues(level), is_bracketed) {
            (true, true) => Some(','),
            (true, false) => Some(';'),
            (false, bracketed) => bracketed.then_some('['),
        });
        if is_present {
            write(
                values.next().ok_or_else(|| ParquetError::General("a value is missing".into()))?,
                &mut text,
            )?;
        }
        if !continues(level + 1) {
            text.extend(is_bracketed.then_some(']'));
            cells.push(&text);
            text.clear();
        }
    }
    Ok(())
}

fn show(value: impl std::fmt::Display, text: &mut String) -> ParquetResult<()> {
    write!(text, "{value}").map_err(|cause| ParquetError::External(cause.into()))
}

fn write_moment(seconds: i128, text: &mut String) -> ParquetResult<()> {
    // Some systems write the last day of 9999 for "never", which is then missing.
    let moment =
        i64::try_from(seconds).ok().and_then(|seconds| Timestamp::from_second(seconds).ok());
    moment.map_or(Ok(()), |moment| show(moment.to_string().trim_end_matches("T00:00:00Z"), text))
}

fn write_integer(value: i128, leaf: &ColumnDescriptor, text: &mut String) -> ParquetResult<()> {
    let is_nanos = matches!(leaf.logical_type_ref(), Some(LogicalType::Timestamp(timestamp)) if timestamp.unit == TimeUnit::NANOS);
    match leaf.converted_type() {
        _ if is_nanos => write_moment(value.div_euclid(1_000_000_000), text),
        ConvertedType::TIMESTAMP_MICROS => write_moment(value.div_euclid(1_000_000), text),
        ConvertedType::TIMESTAMP_MILLIS => write_moment(value.div_euclid(1_000), text),
        ConvertedType::DATE => write_moment(value * 86_400, text),
        ConvertedType::DECIMAL if leaf.type_scale() > 0 => {
            show(value as f64 / 10_f64.powi(leaf.type_scale()), text)
        }
        _ => show(value, text),
    }
}

fn write_bytes(bytes: &[u8], leaf: &ColumnDescriptor, text: &mut String) -> ParquetResult<()> {
    if leaf.converted_type() == ConvertedType::DECIMAL {
        let sign = if bytes.first().is_some_and(|&first| first >= 0x80) { -1 } else { 0 };
        return write_integer(
            bytes.iter().fold(sign, |value, &byte| value << 8 | i128::from(byte)),
            leaf,
            text,
        );
    }
    match (leaf.logical_type_ref(), str::from_utf8(bytes)) {
        (Some(LogicalType::Float16), ..) => {
            Err(ParquetError::General("16-bit floats are not read".into()))
        }
        (Some(LogicalType::String), Err(_)) => {
            Err(ParquetError::General("a text is not UTF-8".into()))
        }
        (Some(LogicalType::Uuid), ..) | (.., Err(_)) => {
            bytes.iter().try_for_each(|byte| show(format_args!("{byte:02x}"), text))
        }
        (.., Ok(string)) => show(string, text),
    }
}
