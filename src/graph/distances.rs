//! Weights that are distances: a node is linked to its nearest, not to its farthest.

use rayon::prelude::*;

use super::edge_rows::EdgeRows;
use super::{Csr, NodeId};
use crate::compute::rng::{Key, Purpose, below};
use crate::error::Error;
use crate::message::{Setting, message};
use crate::words::words_of_name;

/// A node is linked to a quarter of the nodes, within these bounds.
const NEAREST: [usize; 2] = [2, 15];
/// Among fewer nodes, strengths can obey the triangle inequality by chance.
const LEAST_NODES: usize = 6;
const TRIANGLES: u32 = 20_000;
/// Distances are rounded, by up to this share of the longest.
const ROUNDING: f64 = 0.01;

pub fn is_name_of_distances(name: &str) -> bool {
    words_of_name(name).iter().any(|word| {
        word == "dist" || ["distan", "dissimil"].iter().any(|stem| word.starts_with(stem))
    })
}

/// Asks whether the weights are distances, as they seem to be for a `reason`.
pub fn question(reason: &str) -> Error {
    let [yes, no] = Setting::Distances.yes_and_no();
    Error::input(
        format!(
            "the weights look like distances: {reason}. As strengths, they would bind the farthest pairs most"
        ),
        message![
            "Give ",
            yes,
            " to link each node to its nearest, or ",
            no,
            " if higher means closer."
        ],
    )
}

impl Csr {
    /// Whether nearly all pairs have a weight, and those obey the triangle inequality without being so even
    /// that they must.
    pub(super) fn is_metric(&self) -> bool {
        let (nodes, longest) = (self.node_count(), self.heaviest());
        let key = Key::new(0, Purpose::Samples, 1);
        let obeys = |triangle: u32| {
            let [a, b, c] = [0, 1, 2].map(|corner| below(key.draw(triangle, corner), nodes as u32));
            self.weight_between(a, c)
                <= self.weight_between(a, b) + self.weight_between(b, c) + ROUNDING * longest
        };
        nodes >= LEAST_NODES
            && 4 * self.edge_count() >= nodes * (nodes - 1)
            && self.weights().is_some_and(|all| all.iter().any(|weight| 2.0 * weight < longest))
            && (0..TRIANGLES).all(obeys)
    }
}

impl EdgeRows {
    /// Keeps the rows that lead to one of an end's nearest, within their type, and turns their distances into
    /// strengths. Of a pair's rows, the shortest counts.
    pub(super) fn keep_nearest(&mut self, nodes: usize) {
        let count = (nodes / 4).clamp(NEAREST[0], NEAREST[1]);
        let pair = |row: usize| {
            let [a, b] = self.ends[row];
            (self.kind(row).layer, a.min(b), a.max(b))
        };
        let mut rows = Vec::from_iter(0..self.ends.len());
        rows.par_sort_unstable_by_key(|&row| (pair(row), self.weights[row].to_bits()));
        rows.dedup_by_key(|row| pair(*row));
        let ends = |&row: &usize| self.ends[row].map(|node| ((self.kind(row).layer, node), row));
        let mut arcs: Vec<((u8, NodeId), usize)> = rows.iter().flat_map(ends).collect();
        // Among equal distances, the order of the ids must not make hubs.
        let key = Key::new(0, Purpose::Samples, 2);
        arcs.par_sort_unstable_by_key(|&(end, row)| {
            let (_, a, b) = pair(row);
            (end, self.weights[row].to_bits(), key.draw(a, b), a, b)
        });
        // Each end adds to a row by its own scale, so that dense and sparse regions count alike.
        let mut strengths = vec![0.0; self.ends.len()];
        for of_node in arcs.chunk_by(|a, b| a.0 == b.0) {
            let nearest = &of_node[..count.min(of_node.len())];
            let distance = |rank: usize| self.weights[nearest[rank].1];
            let scale = Some(distance(nearest.len() / 2))
                .filter(|&it| it > 0.0)
                .unwrap_or(distance(nearest.len() - 1));
            for &(_, row) in nearest {
                strengths[row] +=
                    1.0 / (1.0 + (self.weights[row] / scale.max(f64::MIN_POSITIVE)).powi(2));
            }
        }
        rows.retain(|&row| strengths[row] > 0.0);
        self.keep_as_mutual(&rows, &strengths);
    }
}
