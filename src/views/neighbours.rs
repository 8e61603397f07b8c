//! Each node's most similar nodes: exactly on small graphs, and by random trees on large ones.

use std::ops::Range;

use ndarray::{Array1, Array2, Axis};
use rand::seq::{IndexedRandom, SliceRandom};
use rayon::prelude::*;

use super::LARGE;
use crate::compute::Backend;
use crate::compute::compact::Compact;
use crate::compute::nearest::{Match, Matches, nearest_others};
use crate::compute::rng::{Purpose, sequence};
use crate::error::Result;
use crate::graph::{Csr, NodeId};
use crate::progress::Observer;

pub const NEIGHBOURS: usize = 10;
const EXACT_NODES: usize = 8192;
/// From here on, the search gets rougher: it would soon take longer than all else.
const MANY_NODES: usize = 1 << 15;
const TREES: u32 = 6;
pub const LEAF_NODES: usize = 512;
const SPLIT_SAMPLE: usize = 256;
/// The rows of so many leaves are floats at a time.
const SEARCHED_LEAVES: usize = 128;

/// Joins each distinct row of `view` to its nearest. Equal rows would form cliques, so only the first of
/// them takes part; a later one is joined to that alone, unless it `is_linked` and needs no such tie.
pub fn similar_nodes(
    view: &Compact,
    is_linked: impl Fn(NodeId) -> bool,
    seed: u64,
    backend: Backend<'_>,
    observer: &dyn Observer,
) -> Result<Csr> {
    let (mut firsts, mut distinct, mut pairs) = (hashbrown::HashMap::new(), Vec::new(), Vec::new());
    for node in seen_nodes(view) {
        match *firsts.entry(view.row(node as usize).0).or_insert(node) {
            first if first == node => distinct.push(node),
            first => pairs.extend((!is_linked(node)).then_some([first, node])),
        }
    }
    // More would reach across the gaps between the groups of a small table, and take long in a large one.
    let affordable = if distinct.len() > LARGE { NEIGHBOURS / 2 } else { NEIGHBOURS };
    let count = (distinct.len() / 2).isqrt().clamp(1, affordable);
    pairs.extend(nearest_pairs(view, distinct, count, seed, backend, observer)?);
    Ok(Csr::from_pairs(view.row_count(), pairs))
}

/// A graph that joins each node to so many of its nearest nodes in `view`.
pub fn nearest_nodes(
    view: &Compact,
    count: usize,
    seed: u64,
    backend: Backend<'_>,
    observer: &dyn Observer,
) -> Result<Csr> {
    let pairs = nearest_pairs(view, seen_nodes(view).collect(), count, seed, backend, observer)?;
    Ok(Csr::from_pairs(view.row_count(), pairs))
}

/// Joins each of a sample of the nodes to its nearest in that sample.
pub fn nearest_in_sample(view: &Compact, seed: u64, observer: &dyn Observer) -> Result<Csr> {
    let step = view.row_count().div_ceil(2 * LEAF_NODES);
    let sample = seen_nodes(view).step_by(step).collect();
    let pairs = nearest_pairs(view, sample, 1, seed, Backend::cpu(), observer)?;
    Ok(Csr::from_pairs(view.row_count(), pairs))
}

fn seen_nodes(view: &Compact) -> impl Iterator<Item = NodeId> {
    (0..view.row_count() as NodeId).filter(|&node| !view.is_zero(node))
}

fn nearest_pairs(
    view: &Compact,
    mut nodes: Vec<NodeId>,
    count: usize,
    seed: u64,
    backend: Backend<'_>,
    observer: &dyn Observer,
) -> Result<Vec<[NodeId; 2]>> {
    let all = view.row_count();
    let (trees, leaf_nodes) = match nodes.len() {
        count if count > LARGE => (TREES / 3, LEAF_NODES),
        count if count > MANY_NODES => (TREES / 2, LEAF_NODES),
        count if count > EXACT_NODES => (TREES, LEAF_NODES),
        _ => (1, EXACT_NODES),
    };
    let mut nearest = Matches::absent(all, count);
    for tree in 0..trees {
        // The shuffle also breaks ties at random, not by node number.
        nodes.shuffle(&mut sequence(seed, Purpose::Neighbours, tree));
        let mut leaves = split(view, &mut nodes, leaf_nodes, seed);
        leaves.retain(|leaf| leaf.len() > 1);
        for leaves in leaves.chunks(SEARCHED_LEAVES) {
            observer.proceed()?;
            let members = leaves.concat();
            let found =
                nearest_others(view.select(&members).view(), &ranges(leaves), count, backend)?;
            for (index, &node) in members.iter().enumerate() {
                let best = &mut nearest.all[node as usize * count..][..count];
                for found in found.of(index) {
                    let row = members[found.row as usize];
                    if found.product <= best[count - 1].product {
                        break;
                    } else if best.iter().all(|known| known.row != row) {
                        Match { row, ..*found }.offer_to(best, node);
                    }
                }
            }
        }
    }
    let pairs_of =
        |node: NodeId| nearest.of(node as usize).iter().map(move |found| [node, found.row]);
    Ok((0..all as NodeId).flat_map(pairs_of).collect())
}

/// Where each leaf lies once they are put end to end.
fn ranges(leaves: &[&[NodeId]]) -> Vec<Range<usize>> {
    let claim = |end: &mut usize, leaf: &&[NodeId]| {
        *end += leaf.len();
        Some(*end - leaf.len()..*end)
    };
    leaves.iter().scan(0, claim).collect()
}

/// Halves `nodes` again and again, each time across the direction in which they spread most.
fn split<'a>(
    view: &Compact,
    nodes: &'a mut [NodeId],
    leaf_nodes: usize,
    seed: u64,
) -> Vec<&'a [NodeId]> {
    if nodes.len() <= leaf_nodes {
        return vec![nodes];
    }
    let mut random = sequence(seed.wrapping_add(nodes.len() as u64), Purpose::Neighbours, nodes[0]);
    let mut rows: Array2<f32> =
        view.select(&Vec::from_iter(nodes.sample(&mut random, SPLIT_SAMPLE).copied()));
    rows -= &rows.mean_axis(Axis(0)).expect("the sample has rows");
    // Two rounds of power iteration leave enough randomness for the trees to differ.
    let mut direction: Array1<f32> = rows.row(0).to_owned();
    for _ in 0..2 {
        direction = rows.t().dot(&rows.dot(&direction));
    }
    let heights = view.products(nodes.len(), |index| Some((nodes[index], direction.view())));
    let mut projected = Vec::from_iter(heights.into_iter().zip(nodes.iter().copied()));
    projected.par_sort_by(|(a, _), (b, _)| a.total_cmp(b));
    for (slot, (_, node)) in nodes.iter_mut().zip(projected) {
        *slot = node;
    }
    let (low, high) = nodes.split_at_mut(nodes.len() / 2);
    let (low, high) =
        rayon::join(|| split(view, low, leaf_nodes, seed), || split(view, high, leaf_nodes, seed));
    [low, high].concat()
}
