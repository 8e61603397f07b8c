//! Neo4j's APOC export, whose one table has rows of nodes and rows of edges.

use super::edge_columns::EdgeColumns;
use super::table::{Table, names};
use crate::error::Result;
use crate::graph::{EdgeKind, GraphBuilder, Source};
use crate::message::Message;

fn column(table: &Table, name: &str) -> Option<usize> {
    table.header()?.iter().position(|cell| names::display(cell) == name)
}

/// The column of node ids, if this is such a table.
pub fn id_column(table: &Table) -> Option<usize> {
    column(table, "_start").and(column(table, "_id"))
}

/// The nodes' properties come before `_start`, and the edges' after it.
pub fn read(
    mut table: Table,
    ids: usize,
    edges: &EdgeColumns,
    builder: &mut GraphBuilder,
) -> Result<Vec<Message>> {
    let properties = (0..column(&table, "_start").unwrap_or(0)).filter(|&in_row| in_row != ids);
    let add =
        |in_row| (in_row, builder.table.add_column(&table.column_name(in_row), table.decimal));
    let columns: Vec<_> = properties.map(add).collect();
    let mut weights =
        edges.weight.map(|column| Ok((column, table.numbers(column, "weight")?))).transpose()?;
    table.for_each(|row| {
        if row.get(edges.ends[0]).is_empty() {
            let node = builder.node(row.get(ids), Source::Graph)?;
            return columns
                .iter()
                .try_for_each(|&(in_row, column)| builder.set_cell(column, node, row.get(in_row)));
        }
        let [from, to] = edges.ends.map(|end| builder.node(row.get(end), Source::Graph));
        // Edges of some types may lack the property.
        let weights = weights.as_mut().filter(|(column, _)| !row.get(*column).is_empty());
        let weight = weights.map(|(_, weights)| weights.parse(row)).transpose()?;
        let layer = edges.layer.map_or(Ok(0), |column| builder.rows.layer(row.get(column)))?;
        builder.edge([from?, to?], weight, EdgeKind { layer, is_mutual: false })
    })?;
    let weighing =
        edges.description.iter().filter(|phrase| phrase.to_string().contains("weights")).cloned();
    Ok(table
        .describe()
        .into_iter()
        .chain(["nodes and edges from APOC".into()])
        .chain(weighing)
        .collect())
}
