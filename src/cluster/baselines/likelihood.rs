//! The likelihood by which SA-Cluster chooses its weight for a link: a block model of the links, and
//! a categorical distribution for each attribute.

use crate::cluster::evidence::gain_of_values;
use crate::graph::{Csr, Graph, NodeId};

/// An edge counts as at most this many average ones.
const HEAVIEST: f64 = 4.0;

/// The log-likelihood that the links and the attributes gain by `k` clusters. Features count as a list of
/// those that are above 0.
pub fn gain(graph: &Graph, clusters: &[u32], k: usize) -> f64 {
    let draws = graph.attributes.used().map(|attribute| attribute.shared_draws(clusters.len()));
    let of_attributes: f64 = draws.map(|draws| gain_of_values(&draws, clusters, k)).sum();
    Links::new(&graph.links).gain(clusters, k) + of_attributes
}

/// The links, with weights around 1.
struct Links<'a> {
    links: &'a Csr,
    unit: f64,
    strengths: Vec<f32>,
    total: f64,
}

impl<'a> Links<'a> {
    fn new(links: &'a Csr) -> Self {
        // The geometric mean, which one huge weight cannot sway.
        let unit = links.weights().map_or(1.0, |all| {
            (all.iter().map(|weight| weight.ln()).sum::<f64>() / all.len() as f64).exp()
        });
        let mut scaled = Self { links, unit, strengths: Vec::new(), total: 0.0 };
        scaled.strengths =
            links.nodes().map(|node| scaled.arcs(node).map(|(_, weight)| weight).sum()).collect();
        scaled.total = scaled.strengths.iter().copied().map(f64::from).sum();
        scaled
    }

    #[inline]
    fn arcs(&self, node: NodeId) -> impl Iterator<Item = (usize, f32)> {
        let weight = |arc| (self.links.weight(arc) / self.unit).min(HEAVIEST) as f32;
        self.links.arcs(node).map(move |arc| (self.links.targets()[arc] as usize, weight(arc)))
    }

    /// The log-likelihood of the edges that the clusters gain over the degrees alone. Each
    /// pair of clusters has its own rate here, so links that join unlike nodes count too.
    fn gain(&self, clusters: &[u32], k: usize) -> f64 {
        let (mut volumes, mut blocks) = (vec![0.0; k], hashbrown::HashMap::new());
        for (node, &cluster) in (0..).zip(clusters) {
            volumes[cluster as usize] += f64::from(self.strengths[node as usize]);
            for (other, weight) in self.arcs(node).filter(|&(_, weight)| weight > 0.0) {
                *blocks.entry((cluster, clusters[other])).or_insert(0.0) += f64::from(weight);
            }
        }
        let mut blocks: Vec<((u32, u32), f64)> = blocks.into_iter().collect();
        blocks.sort_unstable_by_key(|&(pair, _)| pair);
        let gain = |&((a, b), weight): &((u32, u32), f64)| {
            weight * (weight * self.total / (volumes[a as usize] * volumes[b as usize])).ln()
        };
        blocks.iter().map(gain).sum::<f64>() / 2.0
    }
}
