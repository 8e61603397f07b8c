//! METIS: a line of counts, and then on line i the neighbours of node i, from 1. An empty line is a
//! node without any.

use hashbrown::HashSet;

use super::ReadSettings;
use super::table::{Row, Table};
use crate::error::{Error, Result};
use crate::graph::number::DecimalHint;
use crate::graph::{EdgeKind, GraphBuilder};
use crate::message::Message;
use crate::words::quoted;

struct Header {
    nodes: u64,
    edges: u64,
    /// The numbers that start each line: the node's size, and its weights.
    has_size: bool,
    node_weights: usize,
    has_edge_weights: bool,
}

fn malformed(problem: impl Into<Message>) -> Error {
    Error::input(problem, "This was read as METIS. Check that the file is whole, and correct it.")
}

/// Empty lines count, and comments do not.
fn line_of(row: &Row) -> u64 {
    row.line - row.comments_above
}

impl Header {
    fn parse(row: &Row) -> Option<Self> {
        let flags: u8 = if row.len() > 2 {
            u8::from_str_radix(row.get(2), 2).ok().filter(|&flags| flags < 8)?
        } else {
            0
        };
        let constraints = if row.len() > 3 { row.get(3).parse::<u8>().ok()?.max(1) } else { 1 };
        (row.len() <= 4).then_some(Self {
            nodes: row.get(0).parse().ok()?,
            edges: row.get(1).parse().ok()?,
            has_size: flags & 4 != 0,
            node_weights: if flags & 2 != 0 { constraints.into() } else { 0 },
            has_edge_weights: flags & 1 != 0,
        })
    }

    fn leading(&self) -> usize {
        usize::from(self.has_size) + self.node_weights
    }

    /// A line's neighbours, with their weights.
    fn neighbours<'a>(
        &self,
        row: &'a Row,
    ) -> impl Iterator<Item = Result<(u64, Option<f64>)>> + 'a {
        let (nodes, is_weighted) = (self.nodes, self.has_edge_weights);
        (self.leading()..row.len()).step_by(1 + usize::from(is_weighted)).map(move |at| {
            let id = row.get(at).parse().ok().filter(|id| (1..=nodes).contains(id));
            let id = id.ok_or_else(|| {
                malformed(format!("{} is not a node from 1 to {nodes}", quoted(row.get(at))))
            })?;
            let weight = is_weighted.then(|| row.get(at + 1).parse());
            Ok((
                id,
                weight
                    .transpose()
                    .map_err(|_| malformed(format!("the edge to {id} has no weight")))?,
            ))
        })
    }
}

/// Whether the first lines list each edge among them from both of its ends.
pub fn fits(table: &Table) -> bool {
    let Some((first, rows)) = table.sample().split_first().filter(|_| table.header().is_none())
    else {
        return false;
    };
    let Some(header) = Header::parse(first) else { return false };
    let place = |row: &Row| line_of(row) - line_of(first);
    let (mut arcs, last) = (HashSet::new(), rows.last().map_or(0, place));
    for row in rows {
        for neighbour in header.neighbours(row) {
            let Ok((other, _)) = neighbour else { return false };
            arcs.insert([place(row), other]);
        }
    }
    let inside = Vec::from_iter(arcs.iter().filter(|&&[_, other]| other <= last));
    let is_symmetric =
        inside.iter().all(|&&[node, other]| node != other && arcs.contains(&[other, node]));
    let is_complete = last <= header.nodes && arcs.len() as u64 == header.edges.saturating_mul(2);
    let is_ragged = rows.iter().any(|row| row.len() != rows[0].len());
    is_symmetric
        && rows.len() > 2
        && (is_complete || !table.is_short() && (is_ragged || inside.len() > 20))
}

/// Reads the graph into `builder`, and says how the file was understood.
pub fn read(
    mut table: Table,
    settings: &ReadSettings,
    builder: &mut GraphBuilder,
) -> Result<Vec<Message>> {
    table.allow_any_width();
    let mut row = Row::default();
    let header = table.read(&mut row)?.then(|| Header::parse(&row)).flatten();
    let header = header.ok_or_else(|| {
        malformed("the first line does not count the nodes and edges").at_line(row.line.max(1))
    })?;
    let first_line = line_of(&row);
    builder.numbered_nodes(1, header.nodes)?;
    let size = header.has_size.then(|| "size".to_owned());
    let names =
        size.into_iter().chain((1..=header.node_weights).map(|number| format!("weight {number}")));
    let columns =
        Vec::from_iter(names.map(|name| builder.table.add_column(&name, DecimalHint::Unknown)));
    let mut arcs = 0_u64;
    while table.read(&mut row)? {
        let id = line_of(&row) - first_line;
        let mut add = || {
            if id > header.nodes {
                return Err(malformed(format!(
                    "there are more lines than the {} nodes",
                    header.nodes
                )));
            }
            let node = id as u32 - 1;
            columns
                .iter()
                .zip(row.iter())
                .try_for_each(|(&column, cell)| builder.set_cell(column, node, cell))?;
            header.neighbours(&row).try_for_each(|neighbour| {
                let (other, weight) = neighbour?;
                arcs += 1;
                let weight = weight.filter(|_| !settings.unweighted);
                match other > id {
                    true => builder.edge(
                        [node, other as u32 - 1],
                        weight,
                        EdgeKind { layer: 0, is_mutual: true },
                    ),
                    false => Ok(()),
                }
            })
        };
        add().map_err(|error| error.at_line(row.line))?;
    }
    if arcs != header.edges.saturating_mul(2) || 2 * builder.edge_rows() as u64 != arcs {
        return Err(malformed(format!(
            "the file declares {} edges, but does not list each from both ends",
            header.edges
        )));
    }
    builder.graph_lists_nodes = true;
    Ok(vec!["METIS".into()])
}
