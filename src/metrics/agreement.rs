//! How far two partitions agree.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use pathfinding::prelude::{Matrix, kuhn_munkres};
use serde::Serialize;

use super::total_bits;
use crate::graph::MISSING;

/// Matching takes cubic time in the smaller partition's number of classes.
const MOST_MATCHED_CLASSES: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Agreement {
    /// Mutual information over the arithmetic mean of the two entropies.
    pub nmi: f64,
    /// The adjusted Rand index.
    pub ari: f64,
    /// The share of nodes that are right under the best one-to-one matching of classes. `None`
    /// if both partitions have over 2,000 classes.
    pub accuracy: Option<f64>,
}

impl Agreement {
    /// Over the nodes that have a class in both; `None` if there is none.
    pub fn new(first: &[u32], second: &[u32]) -> Option<Self> {
        let pairs = first.iter().zip(second).map(|(&a, &b)| [a, b]);
        let mut pairs: Vec<_> = pairs.filter(|pair| !pair.contains(&MISSING)).collect();
        pairs.sort_unstable();
        let cells: Vec<_> =
            pairs.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as f64)).collect();
        let margins = [0, 1].map(|side| {
            let mut sums = BTreeMap::new();
            cells.iter().for_each(|(pair, count)| *sums.entry(pair[side]).or_insert(0.0) += count);
            sums.into_values().collect::<Vec<f64>>()
        });
        let joint: Vec<f64> = cells.iter().map(|cell| cell.1).collect();
        let nodes = Some(pairs.len() as f64).filter(|&nodes| nodes > 0.0)?;

        let [a, b, both] =
            [&margins[0], &margins[1], &joint].map(|counts| total_bits(counts.iter().copied()));
        let nmi = if a + b == 0.0 { 1.0 } else { (2.0 * (a + b - both) / (a + b)).clamp(0.0, 1.0) };

        let pairs_within =
            |counts: &Vec<f64>| counts.iter().map(|n| n * (n - 1.0) / 2.0).sum::<f64>();
        let [a, b, both] = [&margins[0], &margins[1], &joint].map(pairs_within);
        let by_chance = a * b / pairs_within(&vec![nodes]);
        let ari = if a == both && b == both {
            1.0
        } else {
            (both - by_chance) / (a.midpoint(b) - by_chance)
        };

        let smaller = usize::from(margins[1].len() < margins[0].len());
        let can_match = margins[smaller].len() <= MOST_MATCHED_CLASSES;
        let accuracy = can_match.then(|| best_matching(&cells, smaller) as f64 / nodes);
        Some(Self { nmi, ari, accuracy })
    }
}

/// The most nodes that a matching can cover. `side` is the partition with fewer classes.
fn best_matching(cells: &[([u32; 2], f64)], side: usize) -> i64 {
    let mut cells: Vec<_> =
        cells.iter().map(|(pair, n)| (pair[side], Reverse(*n as i64), pair[1 - side])).collect();
    cells.sort_unstable();
    let rows: Vec<_> = cells.chunk_by(|a, b| a.0 == b.0).collect();
    // The other rows can take only so many columns, so a row needs no more than its best few.
    let useful = |row: usize| rows[row].iter().take(rows.len());
    let mut columns: Vec<u32> = (0..rows.len()).flat_map(useful).map(|cell| cell.2).collect();
    columns.sort_unstable();
    columns.dedup();
    let mut counts = Matrix::new(rows.len(), columns.len().max(rows.len()), 0);
    for row in 0..rows.len() {
        for &(_, Reverse(count), class) in useful(row) {
            counts[(row, columns.partition_point(|&other| other < class))] = count;
        }
    }
    kuhn_munkres(&counts).0
}
