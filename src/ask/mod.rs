//! Questions to a finished run: why a node is where it is, which nodes are like it, and which links it lacks.

mod explain;
mod similar;
mod suggest;

pub(crate) use explain::Explainer;
pub use explain::{ClusterLinks, Explanation, TraitMatch};

use rayon::prelude::*;

use crate::best::keep_highest;
use crate::error::{Error, Result};
use crate::graph::{Graph, NodeId};
use crate::spreadsheet;
use crate::words::quoted;

const NEAR_MATCHES: usize = 5;
/// An id that is less alike than this, from 0 to 1, is not offered.
const LEAST_LIKENESS: f64 = 0.5;
/// Edit distances take quadratic time.
const LONGEST_COMPARED: usize = 200;

/// An answer about two nodes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScoredPair {
    /// The one that was asked about.
    pub node: NodeId,
    pub other: NodeId,
    pub score: f32,
}

impl ScoredPair {
    /// The `top` of a node's `scored` others, the highest first.
    fn highest(
        node: NodeId,
        mut scored: Vec<(f32, NodeId)>,
        top: usize,
    ) -> impl Iterator<Item = Self> {
        keep_highest(&mut scored, top);
        scored.into_iter().map(move |(score, other)| Self { node, other, score })
    }
}

impl Graph {
    /// The node with this id. The error for an unknown one offers the nearest ids and names.
    pub fn node(&self, id: &str) -> Result<NodeId> {
        let id = id.trim();
        let found = self.ids.find(id).or_else(|| self.ids.find(spreadsheet::unescape(id)));
        found.ok_or_else(|| self.lacks(id, "the run"))
    }

    /// That error, about a `holder` of this graph.
    pub(crate) fn lacks(&self, id: &str, holder: &str) -> Error {
        let offer = |node: NodeId| match self.name(node) {
            Some(name) => format!("{} ({})", quoted(self.ids.get(node)), quoted(name)),
            None => quoted(self.ids.get(node)),
        };
        let remedy = match Vec::from_iter(self.near_matches(id).into_iter().map(offer)) {
            near if near.is_empty() => {
                let first = self.input_order.iter().copied().take(3).map(offer);
                format!(
                    "No id is like it. Its first nodes are {}.",
                    Vec::from_iter(first).join(", ")
                )
            }
            near => format!("Did you mean {}?", near.join(" or ")),
        };
        Error::input(format!("{holder} has no node {}", quoted(id)), remedy)
    }

    fn near_matches(&self, id: &str) -> Vec<NodeId> {
        let sought = id.to_lowercase();
        let of_node = |node: NodeId| {
            let side_id = self.side(node).map(|(_, id)| id);
            let texts = [self.ids.get(node)].into_iter().chain(side_id).chain(self.name(node));
            (texts.map(|text| likeness(&sought, &text.to_lowercase())).fold(0.0, f64::max), node)
        };
        let all = self.links.nodes().into_par_iter().map(of_node);
        let mut near: Vec<_> = all.filter(|&(likeness, _)| likeness >= LEAST_LIKENESS).collect();
        near.sort_by(|a, b| b.0.total_cmp(&a.0));
        // Beside a match but for its case, or by its name, the rest are noise.
        let least =
            near.first().map_or(1.0, |&(best, _)| if best == 1.0 { best } else { best - 0.1 });
        let offered = near.into_iter().take(NEAR_MATCHES).filter(|found| found.0 >= least);
        offered.map(|(_, node)| node).collect()
    }
}

/// From 0 to 1. A part of a text is at least half like it.
fn likeness(sought: &str, text: &str) -> f64 {
    let is_same_number = |number: f64| number.abs() < 1e15 && text.parse() == Ok(number);
    if sought.parse().is_ok_and(is_same_number) {
        1.0
    } else if !sought.is_empty() && text.contains(sought) {
        0.5 + 0.5 * sought.len() as f64 / text.len() as f64
    } else if text.len().max(sought.len()) > LONGEST_COMPARED.min(2 * text.len().min(sought.len()))
    {
        0.0
    } else {
        1.0 - strsim::osa_distance(sought, text) as f64 / text.len().max(sought.len()) as f64
    }
}
