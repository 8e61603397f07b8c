//! Decides what a table that is given as the graph holds. What is clear is read; where two readings
//! fit and differ, both are shown, and the user is asked.

mod columns;
mod ends;
mod header;
mod rows;

use serde::{Deserialize, Serialize};

use super::table::Table;
use super::{ReadSettings, matrix, metis};
use crate::error::{Error, Result};
use crate::graph::GraphBuilder;
use crate::graph::number::is_number;
use crate::message::{Message, Setting};
use crate::words::quoted_list;

pub use columns::is_timestamp;
pub use ends::{Ends, find_ends, no_ends};
pub use header::{could_be_edge, is_header, knows_names, was_edge};
pub use rows::{Counts, items, owner};

/// Many rows among so few nodes are plainly no graph.
const HANDFUL: usize = 10;

/// How a table's rows hold a graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Layout {
    /// An edge on each row.
    Edges,
    /// A node, and then all its neighbours.
    AdjacencyList,
    /// A node, a relation, and then one neighbour or more.
    Sif,
    /// A row for each node, and a column for each node or for each of another kind.
    Matrix,
    /// A line of counts, and then on each line the neighbours of the next node.
    Metis,
    /// The items of one basket, which is a node of another kind.
    Baskets,
}

impl Layout {
    pub(crate) const NAMED: [(&str, Self); 6] = [
        ("edges", Self::Edges),
        ("adjacency-list", Self::AdjacencyList),
        ("sif", Self::Sif),
        ("matrix", Self::Matrix),
        ("metis", Self::Metis),
        ("baskets", Self::Baskets),
    ];

    fn option(self) -> Message {
        Setting::Format.set_to(Self::NAMED[self as usize].0)
    }
}

/// How well the sample supports another reading than "the first two columns are an edge".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fit {
    No,
    /// Both could be meant.
    Also,
    Clearly,
}

/// Also returns the counts of nodes and edges that the first row may give.
pub fn decide(table: &Table, settings: &ReadSettings) -> Result<(Layout, Option<Counts>)> {
    let counts = Counts::of(table).filter(|_| settings.header.is_none());
    let layout = || by_rows(table, usize::from(counts.is_some()), settings);
    Ok((settings.format.map_or_else(layout, Ok)?, counts))
}

fn by_rows(table: &Table, first_row: usize, settings: &ReadSettings) -> Result<Layout> {
    let sample = &table.sample()[first_row..];
    let is_named = table.header().is_some_and(|header| knows_names(header, settings));
    let has_lists = rows::hold_lists_in_a_cell(table, sample);
    let first = match sample.first() {
        _ if settings.source_column.is_some() || is_named && !has_lists => {
            return Ok(Layout::Edges);
        }
        _ if metis::fits(table) => return Ok(Layout::Metis),
        _ if has_lists => return Ok(Layout::AdjacencyList),
        _ if matrix::table::fits(table) => return Ok(Layout::Matrix),
        None => return Ok(Layout::Edges),
        Some(first) => first,
    };
    if first.filled_len() == 2
        && sample.iter().any(|row| row.get(1).starts_with("{'") || row.get(1) == "{}")
    {
        let problem = "this is networkx's multiline adjacency list, which is not read";
        return Err(Error::input(problem, "Save the graph with write_edgelist or write_graphml."));
    }
    let is_ragged = rows::are_ragged(sample);
    let ends = find_ends(None, &[0, 1, 2], sample).ok().map(|ends| ends.columns);
    let has_relations = table.header().is_none() && !sample.iter().any(|row| is_number(row.get(1)));
    if has_relations && ends == Some([0, 2]) && (is_ragged || table.width() == 3) {
        return Ok(Layout::Sif);
    }
    let ask = |other: Layout, reading: &str| {
        let others = quoted_list(first.iter().skip(1), 4);
        let both =
            format!("the first row {reading}; or it joins its first cell to each of {others}");
        let options = [other, Layout::AdjacencyList].map(Layout::option);
        Err(Error::two_readings("this file", &both, options).at_line(first.line))
    };
    match rows::list_neighbours(table, sample) {
        Fit::Clearly => Ok(Layout::AdjacencyList),
        Fit::Also if is_ragged || ends == Some([0, 1]) => ask(Layout::Edges, "is a plain edge"),
        Fit::No if is_ragged && table.header().is_none() => {
            ask(Layout::Baskets, "lists the items of a basket")
        }
        Fit::Also | Fit::No => Ok(Layout::Edges),
    }
}

/// Refuses a guess at a `table`'s ends that has given plainly no graph.
pub fn check_guess(table: &Table, ends: [usize; 2], builder: &GraphBuilder) -> Result<()> {
    let (width, rows, nodes) = (table.width(), builder.edge_rows(), builder.ids().len());
    let are_lone_pairs = || {
        let mut partners = vec![None; nodes];
        let mut arcs = builder.edges().iter().flat_map(|&[a, b]| [[a, b], [b, a]]);
        arcs.all(|[node, other]| *partners[node as usize].get_or_insert(other) == other)
    };
    let [first, second] = ends.map(|end| table.sample_of(end).all(is_number));
    let reason = match () {
        () if width > 2 && nodes <= HANDFUL && rows > nodes * nodes.max(3) => {
            format!("its {rows} rows would make only {nodes} nodes")
        }
        () if nodes <= HANDFUL && width >= 3 * rows.max(2) => format!(
            "its {width} columns would make only {nodes} nodes. If each column is an edge, save it transposed"
        ),
        () if nodes >= HANDFUL && (width > 2 || first != second) && are_lone_pairs() => {
            "each node would have just one partner, as a code has its number".into()
        }
        () => return Ok(()),
    };
    let problem = format!("this does not look like an edge list: {reason}");
    Err(no_ends(&problem, table.header(), table.sample()))
}
