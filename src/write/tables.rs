//! Tables as CSV: those with a row for each node or edge, and those for a spreadsheet.

use std::borrow::Cow;
use std::io::{self, Write};

use rayon::prelude::*;

use super::Draft;
use super::results::{self, Cell, Cells, Columns};
use crate::cluster::Clustering;
use crate::cluster::fused::Suspect;
use crate::error::Result;
use crate::generate::Generated;
use crate::graph::{CLASS, CLUSTER, CONFIDENCE, Graph, MISSING, NodeId};
use crate::model::Model;
use crate::profile::changes::Changes;
use crate::profile::crossings::crossings;
use crate::profile::tree::Tree;
use crate::spreadsheet;

/// Rows are spelled out in blocks of so many, and so many blocks at a time.
const BLOCK: usize = 4096;
const BLOCKS_AT_ONCE: usize = 64;

/// For a table whose rows start with ids.
pub(super) fn dialect_for_ids(graph: &Graph) -> csv::WriterBuilder {
    // Without quotes, such an id would start a comment.
    let needs_quotes = graph.ids.iter().any(|id| id.starts_with(['#', '%']));
    let style = if needs_quotes { csv::QuoteStyle::NonNumeric } else { csv::QuoteStyle::Necessary };
    let mut dialect = csv::WriterBuilder::new();
    dialect.quote_style(style).buffer_capacity(1 << 16);
    dialect
}

/// Writes a row for each of `nodes`, starting with its id. Returns how many ids were escaped.
fn node_rows<'c>(
    file: &mut dyn Write,
    graph: &Graph,
    nodes: &[NodeId],
    columns: &[(impl AsRef<str> + Sync, Cells<'c>)],
) -> io::Result<usize> {
    let dialect = dialect_for_ids(graph);
    let mut header = dialect.from_writer(file);
    header.write_record(["id"].into_iter().chain(columns.iter().map(|(name, _)| name.as_ref())))?;
    let file = header.into_inner().map_err(csv::IntoInnerError::into_error)?;
    let spell_out = |block: &[NodeId]| -> io::Result<(Vec<u8>, usize)> {
        // The nodes lie all over memory. Fetched column by column, their cache misses overlap.
        let ids = Vec::from_iter(block.iter().map(|&node| graph.ids.get(node)));
        let ids = Vec::from_iter(ids.into_iter().map(spreadsheet::escape));
        let fetch =
            |(_, cells): &(_, Cells<'c>)| Vec::from_iter(block.iter().map(|&node| cells.get(node)));
        let columns = Vec::from_iter(columns.iter().map(fetch));
        let (mut writer, mut text) = (dialect.from_writer(Vec::new()), String::new());
        // A whole record is written several times as fast as its fields.
        let mut record = csv::ByteRecord::new();
        for (row, id) in ids.iter().enumerate() {
            record.clear();
            record.push_field(id.as_bytes());
            for cells in &columns {
                match cells[row] {
                    Cell::Word(word) => record.push_field(spreadsheet::escape(word).as_bytes()),
                    Cell::Whole(number) if number != MISSING => {
                        record.push_field(itoa::Buffer::new().format(number).as_bytes())
                    }
                    other => {
                        other.write(&mut text);
                        record.push_field(text.as_bytes());
                    }
                }
            }
            writer.write_byte_record(&record)?;
        }
        let escaped = ids.iter().filter(|id| matches!(id, Cow::Owned(_))).count();
        Ok((writer.into_inner().map_err(csv::IntoInnerError::into_error)?, escaped))
    };
    let mut escaped = 0;
    for blocks in nodes.chunks(BLOCK * BLOCKS_AT_ONCE) {
        for block in blocks.par_chunks(BLOCK).map(spell_out).collect::<Vec<_>>() {
            let (rows, escaped_here) = block?;
            file.write_all(&rows)?;
            escaped += escaped_here;
        }
    }
    Ok(escaped)
}

pub fn ids_csv(file: &mut dyn Write, graph: &Graph) -> io::Result<usize> {
    node_rows(file, graph, &graph.input_order, &Columns::new())
}

/// A row for each node, in the input's order.
pub fn nodes_csv(file: &mut dyn Write, graph: &Graph, columns: &Columns<'_>) -> io::Result<()> {
    node_rows(file, graph, &graph.input_order, columns).map(drop)
}

pub fn cluster_links_csv(
    file: &mut dyn Write,
    graph: &Graph,
    clustering: &Clustering,
) -> io::Result<()> {
    let all = crossings(&graph.links_as_given(), clustering);
    other_rows(file, all.len(), &results::cluster_links(&all))
}

pub fn tree_csv(file: &mut dyn Write, tree: &Tree) -> io::Result<()> {
    let rows = results::tree_rows(&tree.0);
    mark_unless_ascii(file, rows.iter().flat_map(|(_, branch, traits)| [&branch.name, traits]))?;
    other_rows(file, rows.len(), &results::tree(&rows))
}

/// A table of so many `rows` that are not about nodes.
fn other_rows(file: &mut dyn Write, rows: usize, columns: &Columns<'_>) -> io::Result<()> {
    let (mut writer, mut text) = (csv::Writer::from_writer(file), String::new());
    writer.write_record(columns.iter().map(|(name, _)| &**name))?;
    for row in 0..rows as u32 {
        for (_, cells) in columns {
            cells.get(row).write(&mut text);
            writer.write_field(&*spreadsheet::escape(&text))?;
        }
        writer.write_record(None::<&[u8]>)?;
    }
    writer.flush()
}

pub fn moved_csv(
    file: &mut dyn Write,
    graph: &Graph,
    clustering: &Clustering,
    changes: &Changes,
) -> io::Result<usize> {
    let earlier: hashbrown::HashMap<NodeId, u32> = changes.moved.iter().copied().collect();
    let columns = [
        ("previous_cluster", Cells::Whole(Box::new(|node| earlier[&node]))),
        (CLUSTER, Cells::Whole(Box::new(|node| clustering.number(node)))),
    ];
    node_rows(file, graph, &Vec::from_iter(changes.moved.iter().map(|&(node, _)| node)), &columns)
}

/// The nodes' names, if they have any, as a column.
fn name_column(graph: &Graph) -> Option<(&str, Cells<'_>)> {
    let name = |node| graph.name(node).unwrap_or("");
    graph.attributes.name_column.map(|_| ("name", Cells::Word(Box::new(name))))
}

/// The known nodes that the others would put in another class.
pub fn mislabelled_csv(file: &mut dyn Write, model: &Model, all: &[Suspect]) -> io::Result<usize> {
    let (graph, mut confidences) = (&model.graph, vec![0.0; model.graph.node_count()]);
    all.iter().for_each(|suspect| confidences[suspect.node as usize] = suspect.confidence);
    let likelier: hashbrown::HashMap<NodeId, &str> =
        all.iter().map(|suspect| (suspect.node, &*suspect.likelier_class)).collect();
    let mut columns = vec![
        (CLASS, Cells::Word(Box::new(|node| model.class_of(node).unwrap_or("")))),
        ("likelier_class", Cells::Word(Box::new(|node| likelier[&node]))),
        (CONFIDENCE, Cells::Decimal(confidences.into())),
    ];
    columns.extend(name_column(graph));
    node_rows(file, graph, &Vec::from_iter(all.iter().map(|suspect| suspect.node)), &columns)
}

/// It has an empty column for the user's answers.
pub fn label_next_csv(file: &mut dyn Write, model: &Model, nodes: &[NodeId]) -> io::Result<usize> {
    let confidences = model.clustering().map_or(&[][..], |clustering| &clustering.confidences);
    let mut columns = vec![
        (CLASS, Cells::Word(Box::new(|_| ""))),
        ("guess", Cells::Word(Box::new(|node| model.class_of(node).unwrap_or("")))),
        (CONFIDENCE, Cells::Decimal(confidences.into())),
    ];
    columns.extend(name_column(&model.graph));
    node_rows(file, &model.graph, nodes, &columns)
}

/// `edges.csv`, `nodes.csv` and `labels.csv`. No generated cell needs quotes.
pub fn generated_csvs(draft: &mut Draft<'_>, generated: &Generated) -> Result<()> {
    draft.write("edges.csv", |file| {
        writeln!(file, "source,target")?;
        generated.edges.iter().try_for_each(|[from, to]| writeln!(file, "{from},{to}"))
    })?;
    draft.write("nodes.csv", |file| {
        let header: Vec<_> =
            ["id".to_owned()].into_iter().chain(generated.column_names()).collect();
        writeln!(file, "{}", header.join(","))?;
        for node in 0..generated.settings.nodes {
            write!(file, "{node}")?;
            (0..generated.settings.columns)
                .try_for_each(|column| write!(file, ",{}", generated.cell(node, column)))?;
            writeln!(file)?;
        }
        Ok(())
    })?;
    draft.write("labels.csv", |file| {
        writeln!(file, "id,label")?;
        generated
            .groups
            .iter()
            .enumerate()
            .try_for_each(|(node, group)| writeln!(file, "{node},{group}"))
    })
}

/// Excel takes a file without this mark for the local code page.
fn mark_unless_ascii<'a>(
    file: &mut dyn Write,
    mut cells: impl Iterator<Item = &'a String>,
) -> io::Result<()> {
    file.write_all(if cells.all(|cell| cell.is_ascii()) { "" } else { "\u{feff}" }.as_bytes())
}

/// A table that people open in a spreadsheet, and save again.
pub fn sheet(file: &mut dyn Write, rows: &[Vec<String>]) -> io::Result<()> {
    mark_unless_ascii(file, rows.iter().flatten())?;
    let mut writer = csv::Writer::from_writer(file);
    for row in rows {
        writer.write_record(row.iter().map(|cell| spreadsheet::escape(cell).into_owned()))?;
    }
    writer.flush()
}
