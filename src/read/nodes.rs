//! Node tables.

use super::table::{Row, Table, names};
use super::text::Bytes;
use super::two_mode::KnownIds;
use super::{ReadSettings, keyed};
use crate::error::{Error, Result};
use crate::graph::{GraphBuilder, SetAside, Source};
use crate::message::{Message, Setting, message};
use crate::words::quoted;

/// What NodeXL adds to its sheet of vertices, for its drawing and from its own metrics.
const NODEXL_COLUMNS: &str = "Color,Shape,Size,Opacity,Image File,Visibility,Label Fill Color,Label Position,\
    Tooltip,Layout Order,X,Y,Locked?,Polar R,Polar Angle,Degree,In-Degree,Out-Degree,Betweenness Centrality,\
    Closeness Centrality,Eigenvector Centrality,PageRank,Clustering Coefficient,Reciprocated Vertex Pair Ratio,\
    ID,Dynamic Filter";

/// Reads the table into `builder`, and says how the file was understood.
pub fn read(
    bytes: Bytes,
    settings: &ReadSettings,
    builder: &mut GraphBuilder,
) -> Result<Vec<Message>> {
    let known =
        KnownIds { has: &|id| builder.find(id).is_some(), two_mode: builder.two_mode.as_ref() };
    let (mut table, mut ids) = keyed::open(
        bytes,
        settings,
        1,
        settings.id_column.as_deref(),
        settings.node_header,
        known,
    )?;
    let side = known.side_named(&table.column_name(ids.column));
    let has_ids = !builder.ids().is_empty()
        || settings.id_column.is_some()
        || !settings.known_columns.contains(&table.column_name(ids.column))
            && holds_ids(&table, ids.column);
    let borrowed_prefix = side.and_then(|side| builder.add_prefixes(side));
    ids.space = borrowed_prefix.clone().or(ids.space);
    let is_nodexl = table.header().is_some_and(|header| {
        header[0] == "Vertex"
            && header.iter().any(|name| ["ID", "Dynamic Filter"].contains(&&**name))
    });
    let mut columns = Vec::new();
    for in_row in if has_ids { keyed::other_columns(&table, &ids) } else { table.data_columns() } {
        let name = table.column_name(in_row);
        let column = builder.table.add_column(&name, table.decimal);
        builder.table.set_number(column, in_row + 1);
        if table.is_kithmap_parquet() && name == "embedding" {
            builder.table.set_aside(column, SetAside::Result);
        } else if name == "_pos"
            || is_nodexl && NODEXL_COLUMNS.split(',').any(|known| known == name)
        {
            builder.table.set_aside(column, SetAside::Drawing);
        }
        columns.push((in_row, column));
    }
    if table.sample().is_empty() && table.header().is_some() && !table.read(&mut Row::default())? {
        let remedy = message!["Check that the export finished, or leave out ", Setting::Nodes, "."];
        return Err(Error::input("the table has a header but no rows", remedy));
    }

    let add = |row: &Row, builder: &mut GraphBuilder| {
        let id = if has_ids { ids.id(row) } else { builder.listed_count().to_string().into() };
        add_row(&id, columns.iter().map(|&(in_row, column)| (column, row.get(in_row))), builder)
            .map(drop)
    };
    let mut description = keyed::add_rows(&mut table, has_ids.then_some(&ids), builder, add)?;
    if borrowed_prefix.is_some() {
        builder.drop_prefixes();
    }
    builder.settle_columns()?;
    if has_ids && !ids.is_certain {
        builder.check_rival_ids(
            &table.column_name(ids.column),
            columns.iter().map(|&(_, column)| column),
        )?;
    }
    description.push(match has_ids {
        true => message!["ids in ", quoted(&table.column_name(ids.column))],
        false => message![
            "no ids, so the rows are numbered from 0 (",
            Setting::IdColumn,
            " names a column of ids)"
        ],
    });
    Ok(description)
}

/// Without a graph to match, whether a column is meant as ids, or is a measurement like the others.
fn holds_ids(table: &Table, column: usize) -> bool {
    let name = table.header().map_or("", |header| &header[column]);
    let cells = Vec::from_iter(table.sample_of(column));
    table.index_column() == Some(column)
        || names::id(&[name.to_owned()]).is_some()
        || names::looks_like_ids(name, &cells)
}

/// Sets the `cells` of a node, each with its column in the builder, and returns the node.
pub fn add_row<'a>(
    id: &str,
    mut cells: impl Iterator<Item = (usize, &'a str)>,
    builder: &mut GraphBuilder,
) -> Result<u32> {
    let node = builder.node(id, Source::NodeTable)?;
    let set = cells.try_for_each(|(column, cell)| builder.set_cell(column, node, cell));
    set.map(|()| node).map_err(|error| error.about(format!("id {}", quoted(id))))
}
