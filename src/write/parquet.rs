//! Each node's id, cluster and vector, as Parquet.

use std::io::Write;
use std::sync::Arc;

use parquet::basic::Compression;
use parquet::data_type::{ByteArray, ByteArrayType, DataType, DoubleType, FloatType, Int32Type};
use parquet::errors::Result;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::parser::parse_message_type;

use super::results::{self, Cells};
use crate::graph::MISSING;
use crate::model::Outcome;

const GROUP_ROWS: usize = 1 << 15;

pub fn nodes(file: &mut (dyn Write + Send), outcome: &Outcome) -> Result<()> {
    let (graph, vectors, results) =
        (&outcome.model.graph, &outcome.model.embedding, results::columns(outcome));
    let declare = |(name, cells): &(_, Cells<'_>)| match cells {
        Cells::Whole(_) => format!("optional int32 {name};"),
        Cells::Word(_) => format!("required binary {name} (STRING);"),
        Cells::Decimal(_) => format!("required float {name};"),
        Cells::Amount(_) => format!("required double {name};"),
    };
    let schema = parse_message_type(&format!(
        "message nodes {{ required binary id (STRING); {} \
         required group embedding (LIST) {{ repeated group list {{ required float element; }} }} }}",
        String::from_iter(results.iter().map(declare))
    ))?;
    let properties = WriterProperties::builder()
        .set_created_by(format!("kithmap version {}", env!("CARGO_PKG_VERSION")))
        .set_compression(Compression::SNAPPY)
        .set_dictionary_enabled(false);
    let mut writer =
        SerializedFileWriter::new(file, Arc::new(schema), Arc::new(properties.build()))?;
    for nodes in graph.input_order.chunks(GROUP_ROWS) {
        let mut group = writer.next_row_group()?;
        let rows = || nodes.iter().map(|&node| node as usize);
        column::<ByteArrayType>(
            &mut group,
            nodes.iter().map(|&node| graph.ids.get(node).into()),
            None,
        )?;
        for (_, cells) in &results {
            let nodes = nodes.iter().copied();
            match cells {
                Cells::Whole(of) => {
                    let is_filled =
                        Vec::from_iter(nodes.clone().map(|node| i16::from(of(node) != MISSING)));
                    let filled = nodes.map(of).filter(|&number| number != MISSING);
                    write_column::<Int32Type>(
                        &mut group,
                        &Vec::from_iter(filled.map(|number| number as i32)),
                        Some(&is_filled),
                        None,
                    )
                }
                Cells::Word(of) => column::<ByteArrayType>(
                    &mut group,
                    nodes.map(|node| ByteArray::from(of(node))),
                    None,
                ),
                Cells::Decimal(all) => {
                    column::<FloatType>(&mut group, rows().map(|row| all[row]), None)
                }
                Cells::Amount(all) => {
                    column::<DoubleType>(&mut group, rows().map(|row| all[row]), None)
                }
            }?;
        }
        column::<FloatType>(
            &mut group,
            rows().flat_map(|row| vectors.row(row)).copied(),
            Some(vectors.ncols()),
        )?;
        group.close()?;
    }
    writer.close().map(drop)
}

/// Writes the group's next column: single values, or lists of one length.
fn column<T: DataType>(
    group: &mut SerializedRowGroupWriter<'_, impl Write + Send>,
    values: impl Iterator<Item = T::T>,
    list_length: Option<usize>,
) -> Result<()> {
    let values: Vec<_> = values.collect();
    let definitions = list_length.map(|_| vec![1; values.len()]);
    let repetitions = list_length
        .map(|length| Vec::from_iter((0..values.len()).map(|at| i16::from(at % length > 0))));
    write_column::<T>(group, &values, definitions.as_deref(), repetitions.as_deref())
}

fn write_column<T: DataType>(
    group: &mut SerializedRowGroupWriter<'_, impl Write + Send>,
    values: &[T::T],
    definitions: Option<&[i16]>,
    repetitions: Option<&[i16]>,
) -> Result<()> {
    let mut writer = group.next_column()?.expect("the schema has this column");
    writer.typed::<T>().write_batch(values, definitions, repetitions)?;
    writer.close()
}
