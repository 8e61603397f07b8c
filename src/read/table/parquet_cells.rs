//! A Parquet column's values as the texts that a CSV file would hold.

use std::fmt::Write;

use jiff::Timestamp;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::{ParquetError, Result as ParquetResult};
use parquet::schema::types::ColumnDescriptor;

use crate::graph::Ids;

const BATCH_ROWS: usize = 1024;

/// Appends the cells of the next rows.
pub fn read_cells(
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
    let is_vector = leaf.max_rep_level() > 0
        && (size_of::<T::T>() <= 8 || leaf.logical_type_ref() == Some(&LogicalType::Float16));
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
        // Through a float, a long id would lose its last digits.
        ConvertedType::DECIMAL
            if let Some(unit) = u32::try_from(leaf.type_scale())
                .ok()
                .and_then(|scale| 10_u128.checked_pow(scale)) =>
        {
            let (whole, fraction) = (value.unsigned_abs() / unit, value.unsigned_abs() % unit);
            let digits = format!("{whole}.{fraction:0width$}", width = leaf.type_scale() as usize);
            text.extend((value < 0).then_some('-'));
            show(digits.trim_end_matches('0').trim_end_matches('.'), text)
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
        (Some(LogicalType::Float16), ..) if let &[low, high] = bytes => {
            show(half::f16::from_le_bytes([low, high]), text)
        }
        (Some(LogicalType::Uuid), ..) => bytes.iter().enumerate().try_for_each(|(at, byte)| {
            text.extend([4, 6, 8, 10].contains(&at).then_some('-'));
            show(format_args!("{byte:02x}"), text)
        }),
        (Some(LogicalType::String), Err(_)) => {
            Err(ParquetError::General("a text is not UTF-8".into()))
        }
        (.., Err(_)) => bytes.iter().try_for_each(|byte| show(format_args!("{byte:02x}"), text)),
        (.., Ok(string)) => show(string, text),
    }
}
