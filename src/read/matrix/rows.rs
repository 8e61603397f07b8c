//! Decides which node each row belongs to, where the rows have no ids.
//!
//! Files and arrays in memory both come here. A wrong guess would go unseen, so doubt is an error.

use super::MatrixShape;
use crate::error::{Error, Result};
use crate::graph::{GraphBuilder, Ids, Source};
use crate::message::{Message, Setting, message};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FeatureRows {
    /// A row belongs to the node whose id is its number.
    Id,
    /// Rows are in the order of the node table, or else of the graph file's nodes.
    Order,
}

/// How rows without ids reach their nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowMatch {
    /// The ids count up from `first`.
    Numbers { first: u64 },
    /// The rows follow this one of the lists of nodes.
    Order { list: usize },
}

/// The one reading of the rows that fits; `None` if none does, and an error if two differ.
///
/// `known_ids` are those of all nodes so far. `lists` are the orders in which the input lists
/// nodes: the node table's before the graph's.
pub fn match_rows<'a>(
    shape: MatrixShape,
    chosen: Option<FeatureRows>,
    known_ids: impl Iterator<Item = &'a str>,
    lists: &[&Ids],
) -> Result<Option<RowMatch>> {
    let mut fitting = (0..lists.len()).filter(|&list| lists[list].len() as u64 == shape.rows);
    let list = fitting.next().filter(|_| chosen != Some(FeatureRows::Id));
    let first = first_id(shape, known_ids).filter(|_| chosen != Some(FeatureRows::Order));
    if let (Some(list), None) = (list, chosen) {
        let ids = || lists[list].iter();
        if first.is_some_and(|first| !ids().zip(first..).all(|(id, row)| number(id) == Some(row))) {
            let [by_id, by_order] = ["id", "order"].map(|way| Setting::FeatureRows.set_to(way));
            return Err(Error::input(
                "the rows could go by the nodes' ids, or by the order in which the nodes are listed",
                message!["Say which: ", by_id, " or ", by_order, "."],
            ));
        }
        if fitting.any(|other| !lists[other].iter().eq(ids())) {
            let by_order = Setting::FeatureRows.set_to("order");
            return Err(Error::input(
                "the rows could go by the node table's order, or by the graph's",
                message!["Give the rows ids, or pass ", by_order, " to follow the table."],
            ));
        }
    }
    let by_numbers = first.map(|first| RowMatch::Numbers { first });
    Ok(by_numbers.or(list.map(|list| RowMatch::Order { list })))
}

/// The node of each row, and a phrase that says how it was found.
pub fn match_to_nodes(
    shape: MatrixShape,
    chosen: Option<FeatureRows>,
    builder: &mut GraphBuilder,
) -> Result<(Vec<u32>, Message)> {
    let listed = builder.listed_nodes();
    let listed_ids: Option<Ids> =
        listed.as_ref().map(|nodes| nodes.iter().map(|&node| builder.ids().get(node)).collect());
    let lists = Vec::from_iter(&listed_ids);
    match (match_rows(shape, chosen, builder.ids().iter(), &lists)?, listed) {
        (Some(RowMatch::Numbers { first }), _) => {
            GraphBuilder::check_declared(shape.rows)?;
            let nodes = (first..first + shape.rows)
                .map(|id| builder.node(&id.to_string(), Source::Features));
            Ok((nodes.collect::<Result<_>>()?, message!["the first row is id {first}"]))
        }
        (Some(RowMatch::Order { .. }), Some(nodes)) => {
            nodes.iter().for_each(|&node| builder.name_in(node, Source::Features));
            Ok((nodes, "rows in the order in which the nodes are listed".into()))
        }
        _ => Err(no_match(shape.rows, builder.ids().len())),
    }
}

pub fn no_match(rows: u64, nodes: usize) -> Error {
    Error::input(
        format!("cannot match the {rows} rows to the {nodes} nodes"),
        message![
            "Give a node table (",
            Setting::Nodes,
            ") with one row for each row of the matrix, in the same order; ",
            "or use the rows' numbers as ids."
        ],
    )
}

/// The number that an id spells in the plain way: `7`, but not `07`.
pub fn number(id: &str) -> Option<u64> {
    id.parse::<u64>().ok().filter(|number| number.to_string() == id)
}

/// The id of the first row, 0 or 1, if every id is the number of a row.
fn first_id<'a>(shape: MatrixShape, ids: impl Iterator<Item = &'a str>) -> Option<u64> {
    let (mut least, mut most) = (u64::MAX, 0);
    for id in ids {
        let number = number(id)?;
        least = least.min(number);
        most = most.max(number);
    }
    let fits = |&first: &u64| least >= first && most >= first && most - first < shape.rows;
    [shape.first_number, 1 - shape.first_number].into_iter().find(fits)
}
