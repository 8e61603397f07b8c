//! Tests of whether links and values hold more than their shuffles do.
//!
//! Optimising finds some modularity in any graph, and much in a sparse one. So clusters are held
//! against an optimised random graph, not against a random partition.

use std::collections::BTreeMap;

use hashbrown::HashSet;
use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::evidence::Draws;
use super::leiden::leiden;
use super::network::Network;
use crate::compute::rng::{Purpose, sequence, spaced};
use crate::graph::{Csr, NodeId};

/// Larger graphs need no shuffles: they have enough edges for the likelihood to tell.
const MOST_SHUFFLED_EDGES: usize = 1 << 14;
const SAMPLED_EDGES: usize = 1 << 12;
/// A sample must be expected to hold so many edges of a kind to stand for them.
const RARE_EDGES: usize = 8;
const SHUFFLES: u32 = 12;
const SWAPS_AN_EDGE: usize = 6;
const STANDARD_DEVIATIONS: f64 = 3.5;

/// Whether a measure of the data is well above that of their shuffles, which `of_shuffle` gets by number.
fn beats_shuffles(measure: f64, of_shuffle: impl Fn(u32) -> f64 + Sync + Send) -> bool {
    let measures: Vec<f64> = (0..SHUFFLES).into_par_iter().map(of_shuffle).collect();
    let mean = measures.iter().sum::<f64>() / f64::from(SHUFFLES);
    let squares: f64 = measures.iter().map(|measure| (measure - mean).powi(2)).sum();
    measure > mean + STANDARD_DEVIATIONS * (squares / f64::from(SHUFFLES - 1)).sqrt() + 1e-6
}

/// Whether optimising finds more modularity than in random graphs with the same degrees and weights.
pub fn links_beat_shuffles(network: &Network, seed: u64) -> bool {
    let optimum = |network: &Network| network.modularity(&leiden(network, 1.0, seed));
    (2..=MOST_SHUFFLED_EDGES).contains(&network.edge_count())
        && beats_shuffles(optimum(network), |number| optimum(&shuffled(network, seed, number)))
}

/// Whether the values of some `nodes` go together more than when each attribute's are dealt out anew.
pub fn values_beat_shuffles(attributes: &[&Draws], nodes: &[NodeId], seed: u64) -> bool {
    let sampled = spaced(nodes.len(), SAMPLED_EDGES);
    let cells_of = |draws: &&Draws| {
        let of_row = |(row, &at): (u32, &u32)| {
            draws.rows.row(nodes[at as usize]).iter().map(move |cell| (row, cell.0))
        };
        (0..).zip(&sampled).flat_map(of_row).unzip()
    };
    let cells: Vec<(Vec<u32>, Vec<u32>)> = attributes.iter().map(cells_of).collect();
    let association = |shuffle: Option<u32>| {
        let (mut all, mut width) = (Vec::new(), 0);
        let mut random = shuffle.map(|number| sequence(seed, Purpose::Shuffles, number));
        for ((rows, values), draws) in cells.iter().zip(attributes) {
            let mut values = values.clone();
            random.iter_mut().for_each(|random| values.shuffle(random));
            all.extend(rows.iter().zip(values).map(|(&row, value)| [row, width + value]));
            width += draws.rows.width() as u32;
        }
        strongest_association(&all, [sampled.len(), width as usize], seed)
    };
    beats_shuffles(association(None), |number| association(Some(number)))
}

/// The first singular value of correspondence analysis, for a table with a 1 in each of these `cells`.
fn strongest_association(cells: &[[u32; 2]], shape: [usize; 2], seed: u64) -> f64 {
    let sums = [0, 1].map(|side| {
        crate::metrics::sizes(&Vec::from_iter(cells.iter().map(|cell| cell[side])), shape[side])
    });
    // Every row and value counts as if it were commoner, or two rare ones that meet would lead.
    let weights =
        sums.each_ref().map(|sums| sums.len() as f64).map(|count| cells.len() as f64 / count);
    let scale = |side: usize, at: usize| (sums[side][at] as f64 + weights[side]).sqrt().recip();
    let mut random = sequence(seed, Purpose::Shuffles, u32::MAX);
    let mut vector = Vec::from_iter((0..shape[0]).map(|_| random.random::<f64>() - 0.5));
    let mut length = 0.0;
    for (from, to) in [(0, 1), (1, 0)].repeat(40) {
        (0..shape[from]).for_each(|at| vector[at] *= scale(from, at));
        let mean =
            vector.iter().zip(&sums[from]).map(|(entry, &sum)| entry * sum as f64).sum::<f64>()
                / cells.len() as f64;
        let mut next = vec![0.0; shape[to]];
        cells.iter().for_each(|cell| next[cell[to] as usize] += vector[cell[from] as usize] - mean);
        (0..shape[to]).for_each(|at| next[at] *= scale(to, at));
        length = next.iter().fold(0.0, |sum, entry| sum + entry * entry).sqrt();
        vector = next.into_iter().map(|entry| entry / length.max(f64::MIN_POSITIVE)).collect();
    }
    length
}

/// About the modularity that optimising gives for `k` clusters in a random graph with the same degrees and
/// weights. That hardly depends on the graph's size, so a sample of the nodes stands for a large one.
pub fn random_optimum(links: &Csr, k: usize, seed: u64) -> f64 {
    let mut random = sequence(seed, Purpose::Shuffles, u32::MAX);
    let mut nodes = Vec::from_iter(links.linked_nodes());
    nodes.shuffle(&mut random);
    let (mut stubs, heaviest, mut sampled) = (Vec::new(), links.heaviest(), 0);
    // A dense graph needs more edges, or its sample would be nearly complete.
    let least_nodes = 4 * links.targets().len() / nodes.len();
    for &node in &nodes {
        if stubs.len() >= 2 * SAMPLED_EDGES && sampled as usize >= least_nodes
            || stubs.len() >= 16 * SAMPLED_EDGES
        {
            break;
        }
        let weights = links
            .arcs(node)
            .take(SAMPLED_EDGES / 8)
            .map(|arc| (links.weight(arc) / heaviest).max(1e-20) as f32);
        stubs.extend(weights.map(|weight| (sampled, weight)));
        sampled += 1;
    }
    stubs.shuffle(&mut random);
    let mut edges = BTreeMap::new();
    for &[(a, weight), (b, _)] in stubs.as_chunks().0.iter().filter(|[a, b]| a.0 != b.0) {
        *edges.entry([a.min(b), a.max(b)]).or_insert(0.0) += weight;
    }
    if edges.is_empty() {
        return 0.0;
    }
    let network = Network::from_edges(sampled as usize, &Vec::from_iter(edges));
    let free = network.modularity(&leiden(&network, 1.0, seed));
    // Two clusters reach four fifths of what any number does (Reichardt and Bornholdt 2006).
    let optimum = free * if k == 2 { 0.8 } else { 1.0 };
    // An optimiser keeps the few heaviest edges inside, and a sample would miss them.
    let missed =
        heaviest_share(links, RARE_EDGES * links.targets().len() / stubs.len() - RARE_EDGES);
    (missed + (1.0 - missed) * optimum).clamp(0.0, 1.0 - 1.0 / k as f64)
}

/// The share of all weight that the `count` heaviest edges hold.
fn heaviest_share(links: &Csr, count: usize) -> f64 {
    let Some(weights) = links.weights() else { return 0.0 };
    let heaviest = links.heaviest();
    let mut weights = Vec::from_iter(weights.iter().map(|weight| weight / heaviest));
    let (total, arcs) = (weights.iter().sum::<f64>(), (2 * count).min(weights.len() - 1));
    weights.select_nth_unstable_by(arcs, |a, b| b.total_cmp(a)).0.iter().sum::<f64>() / total
}

/// Swaps the ends of random pairs of edges, and deals out the weights anew.
fn shuffled(network: &Network, seed: u64, number: u32) -> Network {
    let mut random = sequence(seed, Purpose::Shuffles, number);
    let (mut edges, mut weights): (Vec<_>, Vec<_>) =
        network.edges().map(|(ends, weight)| (ends, weight / network.hub_damping(ends))).unzip();
    let mut present: HashSet<[u32; 2]> = edges.iter().copied().collect();
    for _ in 0..SWAPS_AN_EDGE * edges.len() {
        let [first, second] = [(); 2].map(|()| random.random_range(0..edges.len()));
        let ([a, b], mut other) = (edges[first], edges[second]);
        other.shuffle(&mut random);
        let swapped = [[a, other[0]], [b, other[1]]].map(|[a, b]| [a.min(b), a.max(b)]);
        if swapped[0] != swapped[1]
            && swapped.iter().all(|edge| edge[0] != edge[1] && !present.contains(edge))
        {
            for (index, edge) in [first, second].into_iter().zip(swapped) {
                present.remove(&std::mem::replace(&mut edges[index], edge));
                present.insert(edge);
            }
        }
    }
    weights.shuffle(&mut random);
    Network::from_edges(network.node_count(), &Vec::from_iter(edges.into_iter().zip(weights)))
        .with_hubs_damped()
}
