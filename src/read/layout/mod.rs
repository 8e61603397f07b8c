//! Decides what a table that is given as the graph holds. What is clear is read; where two readings
//! fit and differ, both are shown, and the user is asked.

mod columns;
mod named_ends;
mod rows;

use serde::{Deserialize, Serialize};

use super::table::{Row, Table, names};
use super::{ReadSettings, matrix, metis};
use crate::error::{Error, Result};
use crate::message::{Message, Setting, message};
use crate::words::quoted_list;

pub use columns::is_timestamp;
pub use named_ends::{check_named_ends, knows_names};
pub use rows::{Counts, items, owner};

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
}

impl Layout {
    pub(crate) const NAMED: [(&str, Self); 5] = [
        ("edges", Self::Edges),
        ("adjacency-list", Self::AdjacencyList),
        ("sif", Self::Sif),
        ("matrix", Self::Matrix),
        ("metis", Self::Metis),
    ];

    fn option(self) -> Message {
        Setting::Format.set_to(Self::NAMED[self as usize].0)
    }
}

pub struct Decision {
    pub layout: Layout,
    /// The columns of an edge list's ends, if their contents point out other than the first two.
    pub ends: Option<[usize; 2]>,
    /// If the first row may count the nodes and edges.
    pub counts: Option<Counts>,
    /// Neither the user nor the header vouches for the layout.
    pub is_guess: bool,
}

/// How well the sample supports another reading than "the first two columns are an edge".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fit {
    No,
    /// Both could be meant.
    Also,
    Clearly,
}

pub fn decide(table: &Table, settings: &ReadSettings) -> Result<Decision> {
    let counts = Counts::of(table).filter(|_| settings.header.is_none());
    let of = |layout, is_guess| Decision { layout, ends: None, counts, is_guess };
    if let Some(layout) = settings.format {
        return Ok(of(layout, false));
    }
    let sample = &table.sample()[usize::from(counts.is_some())..];
    let is_named = table.header().is_some_and(|header| knows_names(header, settings));
    let has_lists = rows::hold_lists_in_a_cell(table, sample);
    if settings.source_column.is_some() || is_named && !has_lists {
        return Ok(of(Layout::Edges, false));
    }
    if metis::fits(table) {
        return Ok(of(Layout::Metis, false));
    } else if has_lists {
        return Ok(of(Layout::AdjacencyList, false));
    } else if matrix::table::fits(table) {
        return Ok(of(Layout::Matrix, false));
    }
    let Some(first) = sample.first() else { return Ok(of(Layout::Edges, true)) };
    if first.filled_len() == 2
        && sample.iter().any(|row| row.get(1).starts_with("{'") || row.get(1) == "{}")
    {
        let problem = "this is networkx's multiline adjacency list, which is not read";
        return Err(Error::input(problem, "Save the graph with write_edgelist or write_graphml."));
    }
    let free = table.data_columns();
    let columns = free.first_chunk().map(|&columns| columns::FirstColumns::new(sample, columns));
    let by_relation =
        columns.as_ref().map_or(Fit::No, columns::FirstColumns::have_relation_between);
    let is_ragged = rows::are_ragged(sample);
    if by_relation == Fit::Clearly
        && free[0] == 0
        && (is_ragged || table.width() == 3)
        && table.header().is_none()
    {
        return Ok(of(Layout::Sif, false));
    }
    let by_mark = columns.as_ref().map_or(Fit::No, columns::FirstColumns::have_mark_before);
    match rows::list_neighbours(table, sample) {
        Fit::Clearly => return Ok(of(Layout::AdjacencyList, false)),
        Fit::Also if is_ragged || by_mark == Fit::No => {
            let others = quoted_list(first.iter().skip(1), 4);
            let reading =
                format!("as a list of neighbours, it joins the first to each of {others}");
            return Err(two_readings(
                first,
                [0, 1],
                &reading,
                message![Layout::AdjacencyList.option(), " for the second."],
            ));
        }
        Fit::Also | Fit::No => {}
    }
    let has_named_ends =
        table.named_header().is_some_and(|header| names::likely_ends(header, &free).is_some());
    let Some(columns) = columns.filter(|_| !has_named_ends) else {
        return Ok(of(Layout::Edges, !has_named_ends));
    };
    let usual = [free[0], free[1]];
    for (fit, ends, what) in [
        (by_relation, [free[0], free[2]], "with a relation or a weight between the ends"),
        (by_mark, [free[1], free[2]], "with a time, a layer or a number first"),
    ] {
        match fit {
            Fit::Clearly => return Ok(Decision { ends: Some(ends), ..of(Layout::Edges, true) }),
            Fit::Also if table.named_header().is_none() => {
                let reading =
                    format!("{what}, it joins {}", quoted_list(ends.map(|end| first.get(end)), 2));
                let [source, target] =
                    [(Setting::SourceColumn, ends[0]), (Setting::TargetColumn, ends[1])]
                        .map(|(setting, column)| setting.set_to(column + 1));
                return Err(two_readings(
                    first,
                    usual,
                    &reading,
                    message![
                        source,
                        " ",
                        target,
                        " for the second. Lists of neighbours take ",
                        Layout::AdjacencyList.option(),
                        "."
                    ],
                ));
            }
            Fit::Also | Fit::No => {}
        }
    }
    if table.named_header().is_none() && columns.are_measurements() {
        return Err(no_edge_list("its cells are fractions that hardly repeat, as ids would"));
    }
    Ok(of(Layout::Edges, true))
}

/// Whether rows of three cells may have an index or a time before their ends.
#[cfg(feature = "python")]
pub fn may_start_with_mark(triples: &[[String; 3]]) -> bool {
    let rows = as_rows(triples);
    columns::FirstColumns::new(&rows, [0, 1, 2]).have_mark_before() != Fit::No
}

/// [`check_named_ends`], for the first `rows` of a frame.
#[cfg(feature = "python")]
pub fn check_frame_ends(
    header: &[String],
    free: &[usize],
    ends: [usize; 2],
    rows: &[Vec<String>],
) -> Result<()> {
    check_named_ends(header, free, ends, &as_rows(rows))
}

#[cfg(feature = "python")]
fn as_rows(cells: &[impl AsRef<[String]>]) -> Vec<Row> {
    let mut rows = vec![Row::default(); cells.len()];
    rows.iter_mut().zip(cells).for_each(|(row, cells)| row.fill(cells.as_ref().iter()));
    rows
}

fn two_readings(row: &Row, usual: [usize; 2], other: &str, second: Message) -> Error {
    let ends = quoted_list(usual.map(|end| row.get(end)), 2);
    Error::input(
        format!("two readings fit this file: as a plain edge, this row joins {ends}; {other}"),
        message!["Pass ", Layout::Edges.option(), " for the first, or ", second,],
    )
    .at_line(row.line)
}

fn no_edge_list(reason: &str) -> Error {
    Error::input(
        format!("this does not look like an edge list: {reason}"),
        message![
            "Name its ends with ",
            Setting::SourceColumn,
            " and ",
            Setting::TargetColumn,
            ", or its layout with ",
            Setting::Format,
            ", as in ",
            Layout::Matrix.option(),
            " or ",
            Layout::Edges.option(),
            ". A table of attributes goes to ",
            Setting::Nodes,
            "."
        ],
    )
}

impl Decision {
    /// Refuses a guess under which many cells of a wider table name only a handful of nodes.
    pub fn check_collapse(&self, width: usize, rows: usize, nodes: usize) -> Result<()> {
        const HANDFUL: usize = 10;
        if !self.is_guess || width <= 2 || nodes > HANDFUL {
            Ok(())
        } else if rows > nodes * nodes.max(3) {
            Err(no_edge_list(&format!("its {rows} rows would make only {nodes} nodes")))
        } else if width >= 3 * rows.max(2) {
            Err(no_edge_list(&format!(
                "its {width} columns would make only {nodes} nodes. If each column is an edge, save it transposed"
            )))
        } else {
            Ok(())
        }
    }
}
