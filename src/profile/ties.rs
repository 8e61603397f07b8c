//! The identifiers that tie a cluster's members together, and how unusual that is.
//!
//! A tie of m members scores minus the logarithm of the share of its column's values that have m
//! holders or more, times the share of its holders that are members. Cohesion is the sum.

use serde::Serialize;

use crate::graph::{Column, Graph, NodeId};
use crate::metrics::sizes;

const MOST_LISTED: usize = 12;

/// A value that several members share.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Tie {
    pub column: String,
    pub value: String,
    pub members: usize,
    /// In the whole table.
    pub holders: usize,
}

struct Identifiers<'a> {
    column: Column<'a>,
    /// For each value.
    holders: Vec<usize>,
    /// By a number of holders: minus the logarithm of the share of the values that have at least so many.
    surprises: Vec<f64>,
}

pub struct Ties<'a>(Vec<Identifiers<'a>>);

impl<'a> Ties<'a> {
    /// `None` unless identifiers link the rows.
    pub fn new(graph: &'a Graph) -> Option<Self> {
        let identifiers = |column: Column<'a>| {
            let held =
                Vec::from_iter(graph.links.nodes().flat_map(|node| column.values.codes(node)));
            let holders = sizes(&held, column.schema.code_count());
            let mut at_least = vec![0; holders.iter().max().map_or(0, |most| most + 1)];
            holders.iter().for_each(|&count| at_least[count] += 1);
            (1..at_least.len()).rev().for_each(|count| at_least[count - 1] += at_least[count]);
            // A row without a shared value is taken to have one of its own.
            let unshared =
                graph.links.nodes().filter(|&node| column.values.codes(node).next().is_none());
            let values = (holders.len() + unshared.count()) as f64;
            Identifiers {
                column,
                holders,
                surprises: at_least.into_iter().map(|it| (values / f64::from(it)).ln()).collect(),
            }
        };
        let all = Vec::from_iter(
            graph.attributes.columns().filter(|it| it.links_rows()).map(identifiers),
        );
        (!all.is_empty()).then_some(Self(all))
    }

    /// The cohesion of some `members`, which is the sum of their ties' surprises; and the most surprising ties.
    pub fn among(&self, members: &[NodeId]) -> (f64, Vec<Tie>) {
        let mut ties = Vec::new();
        for identifiers in &self.0 {
            let mut codes =
                Vec::from_iter(members.iter().flat_map(|&it| identifiers.column.values.codes(it)));
            codes.sort_unstable();
            for run in codes.chunk_by(|a, b| a == b).filter(|run| run.len() > 1) {
                // A public value is no tie of the few members that happen to have it.
                let share = run.len() as f64 / identifiers.holders[run[0] as usize] as f64;
                ties.push((
                    share * identifiers.surprises[run.len()],
                    identifiers,
                    run[0],
                    run.len(),
                ));
            }
        }
        ties.sort_by(|a, b| b.0.total_cmp(&a.0));
        let tie = |&(_, Identifiers { column, holders, .. }, code, members): &(
            _,
            &Identifiers<'_>,
            u32,
            _,
        )| Tie {
            column: column.schema.name.clone(),
            value: column.schema.names().map_or("", |names| names.get(code)).to_owned(),
            members,
            holders: holders[code as usize],
        };
        (
            ties.iter().fold(0.0, |sum, tie| sum + tie.0),
            ties.iter().take(MOST_LISTED).map(tie).collect(),
        )
    }
}
