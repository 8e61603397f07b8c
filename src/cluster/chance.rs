//! Tests of whether links are more than chance would give.

use std::collections::BTreeMap;

use hashbrown::HashSet;
use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::leiden::leiden;
use super::network::Network;
use super::partition::Partition;
use crate::compute::rng::{Purpose, sequence};
use crate::graph::Csr;

/// Larger graphs need no shuffles: they have enough edges for the likelihood to tell.
pub const MOST_SHUFFLED_EDGES: usize = 1 << 14;
const SAMPLED_EDGES: usize = 1 << 12;
/// A sample must be expected to hold so many edges of a kind to stand for them.
const RARE_EDGES: usize = 8;
const SHUFFLES: u32 = 12;
const SWAPS_AN_EDGE: usize = 6;
const STANDARD_DEVIATIONS: f64 = 3.5;

/// Whether `modularity` is above what optimising finds in random graphs with the same degrees and weights.
pub fn beats_shuffles(network: &Network, modularity: f64, seed: u64) -> bool {
    if !(2..=MOST_SHUFFLED_EDGES).contains(&network.edge_count()) {
        return false;
    }
    let optimum = |number: u32| {
        let shuffled = shuffled(network, seed, number);
        shuffled.modularity(&leiden(&shuffled, 1.0, seed))
    };
    let optima: Vec<f64> = (0..SHUFFLES).into_par_iter().map(optimum).collect();
    let mean = optima.iter().sum::<f64>() / f64::from(SHUFFLES);
    let variance = optima.iter().map(|optimum| (optimum - mean).powi(2)).sum::<f64>()
        / f64::from(SHUFFLES - 1);
    modularity > mean + STANDARD_DEVIATIONS * variance.sqrt() + 1e-6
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
    let (mut edges, mut weights): (Vec<_>, Vec<_>) = network.edges().unzip();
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
}

/// The log-likelihood that the links between clusters gain if those within each of `groups` have a
/// higher rate than the rest, less what it costs to state that rate, and which cluster is in which group.
/// `clusters` is the graph of the clusters.
pub fn tie_evidence(clusters: &Network, groups: &Partition) -> f64 {
    let [inside, by_chance] =
        clusters.inside_and_chance(&Partition::singletons(clusters.node_count()));
    let [inside_groups, groups_by_chance] = clusters.inside_and_chance(groups);
    let of_all = Rate { found: 1.0 - inside, expected: 1.0 - by_chance };
    let of_siblings =
        Rate { found: inside_groups - inside, expected: groups_by_chance - by_chance };
    let of_others = Rate { found: 1.0 - inside_groups, expected: 1.0 - groups_by_chance };
    let gain = match of_siblings.found * of_others.expected > of_others.found * of_siblings.expected
    {
        true => of_siblings.gain() + of_others.gain() - of_all.gain(),
        false => 0.0,
    };
    let edges = clusters.volume / 2.0;
    edges * gain - clusters.node_count() as f64 * (groups.k as f64).ln() - edges.max(1.0).ln() / 2.0
}

/// The share of all edges that some pairs of nodes have, and the share that the degrees would give.
#[derive(Clone, Copy)]
pub struct Rate {
    pub found: f64,
    pub expected: f64,
}

impl Rate {
    /// The log-likelihood, for each edge of the graph, that these pairs gain by a rate of their own.
    pub fn gain(self) -> f64 {
        match self.found > 0.0 && self.expected > 0.0 {
            true => self.found * (self.found / self.expected).ln(),
            false => 0.0,
        }
    }
}
