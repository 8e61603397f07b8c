//! Each node's most similar nodes: exactly on small graphs, and by random trees on large ones.

use ndarray::{Array1, Array2, Axis};
use rand::seq::{IndexedRandom, SliceRandom};
use rayon::prelude::*;

use crate::compute::dense::is_zero;
use crate::compute::rng::{Purpose, sequence};
use crate::graph::{Csr, NodeId};

const NEIGHBOURS: usize = 20;
const EXACT_NODES: usize = 16_384;
const TREES: u32 = 6;
const LEAF_NODES: usize = 1024;
const SPLIT_SAMPLE: usize = 256;
const BLOCK: usize = 128;

/// (cosine, node), the best first.
type Nearest = Vec<(f32, NodeId)>;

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
    let mut nearest = vec![Nearest::new(); view.nrows()];
    for tree in 0..trees {
        // The shuffle also breaks ties at random, not by node number.
        nodes.shuffle(&mut sequence(seed, Purpose::Neighbours, tree));
        let leaves = split(view, &mut nodes, leaf_nodes, seed);
        let found: Vec<_> = leaves.par_iter().flat_map(|leaf| search(view, leaf, count)).collect();
        for (node, own) in found {
            let best = &mut nearest[node as usize];
            let new: Nearest = own
                .into_iter()
                .filter(|found| best.iter().all(|known| known.1 != found.1))
                .collect();
            best.extend(new);
            best.sort_by(|a, b| b.0.total_cmp(&a.0));
            best.truncate(count);
        }
    }
    let pairs = (0..)
        .zip(&nearest)
        .flat_map(|(node, own): (NodeId, _)| own.iter().map(move |found| [node, found.1]));
    Csr::from_pairs(view.nrows(), pairs.collect())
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
    // Two rounds of power iteration leave enough chance for the trees to differ.
    let mut direction: Array1<f32> = rows.row(0).to_owned();
    for _ in 0..2 {
        direction = rows.t().dot(&rows.dot(&direction));
    }
    let mut placed: Vec<_> =
        nodes.par_iter().map(|&node| (view.row(node as usize).dot(&direction), node)).collect();
    placed.par_sort_by(|a, b| a.0.total_cmp(&b.0));
    nodes.iter_mut().zip(placed).for_each(|(node, placed)| *node = placed.1);
    let (low, high) = nodes.split_at_mut(nodes.len() / 2);
    let (low, high) =
        rayon::join(|| split(view, low, leaf_nodes, seed), || split(view, high, leaf_nodes, seed));
    [low, high].concat()
}

fn search(view: &Array2<f32>, nodes: &[NodeId], count: usize) -> Vec<(NodeId, Nearest)> {
    let rows = view.select(Axis(0), &Vec::from_iter(nodes.iter().map(|&node| node as usize)));
    let search_block = |(block, own): (usize, &[NodeId])| {
        let cosines =
            rows.slice(ndarray::s![block * BLOCK..block * BLOCK + own.len(), ..]).dot(&rows.t());
        let nearest = |(at, row): (usize, ndarray::ArrayView1<'_, f32>)| {
            let (mut best, mut least) = (Nearest::with_capacity(count + 1), 0.0);
            // Each node starts from its own place, so that equal nodes do not all choose the same few.
            let place = block * BLOCK + at;
            for other in (place + 1..nodes.len()).chain(0..place) {
                if row[other] > least {
                    best.insert(
                        best.partition_point(|known| known.0 >= row[other]),
                        (row[other], nodes[other]),
                    );
                    best.truncate(count);
                    least = best.get(count - 1).map_or(0.0, |last| last.0);
                }
            }
            (nodes[place], best)
        };
        cosines.outer_iter().enumerate().map(nearest).collect::<Vec<_>>()
    };
    nodes.par_chunks(BLOCK).enumerate().flat_map(search_block).collect()
}
