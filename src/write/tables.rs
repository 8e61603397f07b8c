//! The CSV files of a run.

use std::borrow::Cow;
use std::io::{self, Write};

use super::Draft;
use crate::cluster::Clustering;
use crate::error::Result;
use crate::generate::Generated;
use crate::graph::{CLUSTER, CONFIDENCE, Graph, PLACED_BY};
use crate::spreadsheet;

/// Writes a row for each node, in the input's order, starting with its id. Returns how many ids
/// were escaped.
fn node_rows<const COLUMNS: usize>(
    file: &mut dyn Write,
    graph: &Graph,
    header: [&str; COLUMNS],
    cells: impl Fn(usize) -> [String; COLUMNS],
) -> io::Result<usize> {
    // Without quotes, such an id would start a comment.
    let needs_quotes = graph.ids.iter().any(|id| id.starts_with(['#', '%']));
    let style = if needs_quotes { csv::QuoteStyle::NonNumeric } else { csv::QuoteStyle::Necessary };
    let mut writer = csv::WriterBuilder::new().quote_style(style).from_writer(file);
    writer.write_record(["id"].into_iter().chain(header))?;
    let mut escaped = 0;
    for &node in &graph.input_order {
        let id = spreadsheet::escape(graph.ids.get(node));
        escaped += usize::from(matches!(id, Cow::Owned(_)));
        writer.write_field(&*id)?;
        writer.write_record(cells(node as usize))?;
    }
    writer.flush().map(|()| escaped)
}

pub fn ids_csv(file: &mut dyn Write, graph: &Graph) -> io::Result<usize> {
    node_rows(file, graph, [], |_| [])
}

pub fn clusters_csv(
    file: &mut dyn Write,
    graph: &Graph,
    clustering: &Clustering,
) -> io::Result<usize> {
    let cells = |node: usize| {
        [
            clustering.clusters[node].to_string(),
            clustering.placements[node].name().to_owned(),
            format!("{:.6}", clustering.confidences[node]),
        ]
    };
    node_rows(file, graph, [CLUSTER, PLACED_BY, CONFIDENCE], cells)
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
