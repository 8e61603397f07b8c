//! The likelihood by which SA-Cluster chooses its weight for a link: a block model of the links, and
//! a categorical distribution for each attribute.

use ndarray::{Array1, Array2};

use crate::graph::{Attribute, Csr, NodeId, SparseRows};

/// A column keeps this many of its commonest values.
const MOST_VALUES: usize = 2048;
/// An edge counts as at most this many average ones.
const HEAVIEST: f64 = 4.0;

/// A column's shared values, each node's adding up to 1, and how common each value is.
pub struct ColumnEvidence {
    pub rows: SparseRows,
    shares: Vec<f32>,
}

impl ColumnEvidence {
    /// Features count as a list of those that are above 0.
    pub fn of(attribute: Attribute<'_>, nodes: usize) -> Self {
        let draws = attribute.shared_draws(nodes);
        Self::of_codes(|node| draws.row(node).iter().map(|&(code, _)| code), draws.width(), nodes)
    }

    fn of_codes<C: Iterator<Item = u32> + Clone>(
        codes: impl Fn(NodeId) -> C,
        width: usize,
        nodes: usize,
    ) -> Self {
        let mut counts = vec![0_u32; width];
        (0..nodes as NodeId).flat_map(&codes).for_each(|code| counts[code as usize] += 1);
        let mut kept: Vec<usize> = (0..counts.len()).filter(|&code| counts[code] > 1).collect();
        kept.sort_by_key(|&code| std::cmp::Reverse(counts[code]));
        kept.truncate(MOST_VALUES);
        let mut numbers = vec![None; counts.len()];
        (0..).zip(&kept).for_each(|(value, &code)| numbers[code] = Some(value));
        let (mut rows, mut shares) = (SparseRows::new(kept.len()), vec![0.0; kept.len()]);
        for node in 0..nodes as NodeId {
            let values = codes(node).filter_map(|code| numbers[code as usize]);
            let share = (values.clone().count() as f32).recip();
            rows.push(values.map(|value| (value, share)));
            rows.row(node).iter().for_each(|&(value, share)| shares[value as usize] += share);
        }
        let total: f32 = shares.iter().sum();
        shares.iter_mut().for_each(|share| *share /= total);
        Self { rows, shares }
    }

    /// Each value's count in each cluster, and each cluster's total, with a prior of the base rates.
    fn counts(&self, clusters: &[u32], k: usize) -> (Array2<f32>, Array1<f32>) {
        let prior = self.shares.len() as f32;
        let mut counts =
            Array2::from_shape_fn((self.shares.len(), k), |(value, _)| prior * self.shares[value]);
        for (row, &cluster) in self.rows.rows().zip(clusters) {
            for &(value, share) in row {
                counts[(value as usize, cluster as usize)] += share;
            }
        }
        let totals = counts.sum_axis(ndarray::Axis(0));
        (counts, totals)
    }

    /// The log-likelihood that the clusters gain over the base rates, in predicting each node's
    /// value from the other nodes.
    pub fn gain(&self, clusters: &[u32], k: usize) -> f64 {
        let (counts, totals) = self.counts(clusters, k);
        let of_node = |(node, &cluster): (NodeId, &u32)| {
            let (counts, total) = (counts.column(cluster as usize), totals[cluster as usize]);
            self.rows.row(node).iter().map(move |&(value, share)| {
                let probability =
                    (counts[value as usize] - share).max(1e-6) / (total - 1.0).max(1e-6);
                f64::from(share * (probability / self.shares[value as usize]).ln())
            })
        };
        (0..).zip(clusters).flat_map(of_node).sum()
    }
}

/// The links, with weights around 1.
pub struct Links<'a> {
    links: &'a Csr,
    unit: f64,
    pub strengths: Vec<f32>,
    pub total: f64,
}

impl<'a> Links<'a> {
    pub fn new(links: &'a Csr) -> Self {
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
    pub fn arcs(&self, node: NodeId) -> impl Iterator<Item = (usize, f32)> {
        let weight = |arc| (self.links.weight(arc) / self.unit).min(HEAVIEST) as f32;
        self.links.arcs(node).map(move |arc| (self.links.targets()[arc] as usize, weight(arc)))
    }

    /// The log-likelihood of the edges that the clusters gain over the degrees alone. Each
    /// pair of clusters has its own rate here, so links that join unlike nodes count too.
    pub fn gain(&self, clusters: &[u32], k: usize) -> f64 {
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
