//! A block model's sources of evidence, and what each says for a partition.

use ndarray::{Array1, Array2};

use crate::graph::{Attribute, Csr, NodeId, SparseRows};

/// A column keeps this many of its commonest values.
const MOST_VALUES: usize = 2048;
const STEPS: usize = 16;
/// A cluster's rate starts from the mean one, as if from so many ends.
const PRIOR_ENDS: f64 = 200.0;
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
        // Quantile bins straddle the gaps between groups, so even steps cut them further.
        let positions = attribute.column().and_then(|column| column.values.scaled());
        let codes = |node: NodeId| {
            let position = positions.as_ref().map_or(0.0, |positions| positions[node as usize]);
            let step = (position * STEPS as f32) as u32;
            attribute.codes(node).map(move |code| code + step)
        };
        Self::of_codes(codes, attribute.width() + STEPS, nodes)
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
    pub fn counts(
        &self,
        k: usize,
        add: impl Fn(NodeId, f32, &mut [f32]),
    ) -> (Array2<f32>, Array1<f32>) {
        let prior = self.shares.len() as f32;
        let mut counts =
            Array2::from_shape_fn((self.shares.len(), k), |(value, _)| prior * self.shares[value]);
        for node in 0..self.rows.row_count() as NodeId {
            self.rows.row(node).iter().for_each(|&(value, share)| {
                add(
                    node,
                    share,
                    counts.row_mut(value as usize).into_slice().expect("rows are contiguous"),
                )
            });
        }
        let totals = counts.sum_axis(ndarray::Axis(0));
        (counts, totals)
    }

    /// The log-likelihood that the clusters gain over the base rates, in predicting each node's
    /// value from the other nodes.
    pub fn gain(&self, clusters: &[u32], k: usize) -> f64 {
        let (counts, totals) =
            self.counts(k, |node, share, counts| counts[clusters[node as usize] as usize] += share);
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

    /// The rates of edges inside each cluster, and between any two, over chance; given each
    /// cluster's share of all ends, and of those that stay inside. Links that avoid a cluster say
    /// nothing here. With one rate for all, a large cluster would push its own hubs out.
    pub fn rates(&self, shares: &[f64], insides: &[f64]) -> (Vec<f64>, f64) {
        let by_chance: f64 = shares.iter().map(|share| share * share).sum();
        let inside = insides.iter().sum::<f64>().min(1.0 - 1.0 / (self.total + 2.0));
        if inside.is_nan() || inside <= by_chance {
            return (vec![1.0; shares.len()], 1.0);
        }
        let (between, prior) = ((1.0 - inside) / (1.0 - by_chance), PRIOR_ENDS / self.total);
        let rate = |(share, share_inside): (&f64, &f64)| {
            ((share_inside + prior) / (share * share + prior * by_chance / inside)).max(between)
        };
        (shares.iter().zip(insides).map(rate).collect(), between)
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
