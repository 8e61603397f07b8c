//! Each node's most similar nodes: exactly on small graphs, and by random trees on large ones.

use ndarray::{Array1, Array2, Axis};
use rand::seq::{IndexedRandom, SliceRandom};
use rayon::prelude::*;

use crate::compute::dense::is_zero;
use crate::compute::nearest::{Match, nearest_others};
use crate::compute::rng::{Purpose, sequence};
use crate::graph::{Csr, NodeId};

const NEIGHBOURS: usize = 20;
const EXACT_NODES: usize = 16_384;
const TREES: u32 = 6;
const LEAF_NODES: usize = 1024;
const SPLIT_SAMPLE: usize = 256;

/// A graph that joins each node to its nearest nodes in `view`.
pub fn similar_nodes(view: &Array2<f32>, seed: u64) -> Csr {
    nearest_nodes(view, NEIGHBOURS, seed)
}

/// The same, with so many for each node.
pub fn nearest_nodes(view: &Array2<f32>, count: usize, seed: u64) -> Csr {
    let mut nodes: Vec<NodeId> =
        (0..view.nrows() as NodeId).filter(|&node| !is_zero(view.row(node as usize))).collect();
    let (trees, leaf_nodes) =
        if nodes.len() <= EXACT_NODES { (1, EXACT_NODES) } else { (TREES, LEAF_NODES) };
    let mut nearest = vec![Vec::<Match>::new(); view.nrows()];
    for tree in 0..trees {
        // The shuffle also breaks ties at random, not by node number.
        nodes.shuffle(&mut sequence(seed, Purpose::Neighbours, tree));
        let leaves = split(view, &mut nodes, leaf_nodes, seed);
        let found: Vec<_> = leaves.par_iter().flat_map(|leaf| search(view, leaf, count)).collect();
        for (node, mut matches) in found {
            let best = &mut nearest[node as usize];
            matches.retain(|found| best.iter().all(|known| known.row != found.row));
            best.extend(matches);
            best.sort_by(|a, b| b.product.total_cmp(&a.product));
            best.truncate(count);
        }
    }
    let mut pairs = Vec::new();
    for (node, matches) in (0..).zip(&nearest) {
        pairs.extend(matches.iter().map(|found| [node, found.row]));
    }
    Csr::from_pairs(view.nrows(), pairs)
}

/// Halves `nodes` again and again, each time across the direction in which they spread most.
fn split<'a>(
    view: &Array2<f32>,
    nodes: &'a mut [NodeId],
    leaf_nodes: usize,
    seed: u64,
) -> Vec<&'a [NodeId]> {
    if nodes.len() <= leaf_nodes {
        return vec![nodes];
    }
    let mut random = sequence(seed.wrapping_add(nodes.len() as u64), Purpose::Neighbours, nodes[0]);
    let sample: Vec<usize> =
        nodes.sample(&mut random, SPLIT_SAMPLE).map(|&node| node as usize).collect();
    let mut rows = view.select(Axis(0), &sample);
    rows -= &rows.mean_axis(Axis(0)).expect("the sample has rows");
    // Two rounds of power iteration leave enough randomness for the trees to differ.
    let mut direction: Array1<f32> = rows.row(0).to_owned();
    for _ in 0..2 {
        direction = rows.t().dot(&rows.dot(&direction));
    }
    let mut projected: Vec<_> =
        nodes.par_iter().map(|&node| (view.row(node as usize).dot(&direction), node)).collect();
    projected.par_sort_by(|(a, _), (b, _)| a.total_cmp(b));
    for (slot, (_, node)) in nodes.iter_mut().zip(projected) {
        *slot = node;
    }
    let (low, high) = nodes.split_at_mut(nodes.len() / 2);
    let (low, high) =
        rayon::join(|| split(view, low, leaf_nodes, seed), || split(view, high, leaf_nodes, seed));
    [low, high].concat()
}

/// Each of `nodes` with the nearest of the others, as rows of `view`.
fn search(view: &Array2<f32>, nodes: &[NodeId], count: usize) -> Vec<(NodeId, Vec<Match>)> {
    let rows = view.select(Axis(0), &Vec::from_iter(nodes.iter().map(|&node| node as usize)));
    let mut nearest = nearest_others(rows.view(), count);
    for found in nearest.iter_mut().flatten() {
        found.row = nodes[found.row as usize];
    }
    nodes.iter().copied().zip(nearest).collect()
}
