//! Makes sure that none of the k clusters is empty.

use ndarray::Array2;

use super::{kmeans, points};
use crate::best::best;
use crate::graph::Graph;

/// Fills empty clusters by halving the largest ones. The data had fewer groups than were asked for.
pub fn split_largest(
    graph: &Graph,
    vectors: &Array2<f32>,
    clusters: &mut [u32],
    confidences: &mut [f32],
    k: usize,
) {
    let mut members = points::members(clusters, k);
    while let Some(empty) = members.iter().position(Vec::is_empty) {
        let largest = best(&mut members, |members| members.len()).expect("k is not 0");
        let mut moved = Vec::new();
        if largest.len() > 1 {
            let rows = points::unit_rows(vectors, largest);
            let mut halves = kmeans::kmeans(rows.view(), 2, 2, empty as u64);
            if halves.iter().all(|&half| (half == 1) == (halves[0] == 1)) {
                halves = (0..rows.nrows()).map(|row| u32::from(row == 0)).collect();
            }
            largest.iter().for_each(|&node| confidences[node as usize] /= 2.0);
            let mut halves = halves.into_iter();
            moved.extend(largest.extract_if(.., |_| halves.next() == Some(1)));
        } else {
            moved.extend(
                graph.links.linked_nodes().find(|&node| clusters[node as usize] >= k as u32),
            );
            assert!(!moved.is_empty(), "k is at most the number of linked nodes");
        }
        moved.iter().for_each(|&node| clusters[node as usize] = empty as u32);
        members[empty] = moved;
    }
}
