//! An attribute as evidence: each cluster draws its members' values from its own distribution.

use special::Gamma;

use crate::cluster::points::members;
use crate::cluster::tally::Tally;
use crate::graph::SparseRows;

/// An attribute keeps this many of its commonest values.
const MOST_VALUES: usize = 2048;
/// The prior is tried at these strengths. A strong one suits clusters that differ only a little, and a
/// weak one a few short texts.
const STRENGTHS: [f64; 3] = [0.125, 1.0, 8.0];

/// Which tests against chance an attribute's likelihood can take part in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DrawKind {
    /// All.
    Values,
    /// Whether there are groups, but not whether two differ: texts that share a keyword save just what
    /// it costs to list them.
    Words,
    /// None: quantities that merely vary together would pass for groups.
    Measurements,
}

#[derive(Clone, Debug)]
pub struct Draws {
    /// Each node's values, and how many draws each is. The commonest value is the first.
    pub rows: SparseRows,
    /// Each value's share of all draws.
    pub base_rates: Vec<f32>,
    /// What its log-likelihood is multiplied by.
    pub weight: f32,
    pub kind: DrawKind,
}

impl Draws {
    pub fn new(rows: &SparseRows, weight: f32, kind: DrawKind) -> Self {
        Self::of_commonest(rows, MOST_VALUES, weight, kind)
    }

    /// Values that only one node has are left out: they say nothing about any other.
    pub fn of_commonest(rows: &SparseRows, most: usize, weight: f32, kind: DrawKind) -> Self {
        let mut holders = vec![0_u32; rows.width()];
        rows.entries().iter().for_each(|&(value, _)| holders[value as usize] += 1);
        let mut kept: Vec<usize> = (0..rows.width()).filter(|&value| holders[value] > 1).collect();
        kept.sort_by_key(|&value| std::cmp::Reverse(holders[value]));
        kept.truncate(most);
        let mut numbers = vec![None; rows.width()];
        (0..).zip(&kept).for_each(|(number, &value)| numbers[value] = Some(number));
        let (mut shared, mut draws) = (SparseRows::new(kept.len()), vec![0.0_f64; kept.len()]);
        for row in rows.rows() {
            shared.push(
                row.iter().filter_map(|&(value, amount)| Some((numbers[value as usize]?, amount))),
            );
        }
        for &(value, amount) in shared.entries() {
            draws[value as usize] += f64::from(amount);
        }
        let total: f64 = draws.iter().sum();
        let base_rates = draws.iter().map(|draws| (draws / total) as f32).collect();
        Self { rows: shared, base_rates, weight, kind }
    }

    /// The pseudo-count with which a value starts in every cluster. On average it is 1.
    pub fn prior(&self, value: usize) -> f32 {
        self.base_rates.len() as f32 * self.base_rates[value]
    }
}

/// The [`gain`] of some `rows` by `k` clusters.
pub fn gain_of_values(rows: &SparseRows, clusters: &[u32], k: usize) -> f64 {
    gain(&Vec::from_iter(summed(rows, clusters, k).rows()))
}

/// How much likelier the values are with these counts in some clusters than at their pooled rates.
/// The distributions are integrated out under a Dirichlet prior, so small clusters do not gain by
/// fitting noise. A cluster need not differ in every attribute, so none gains less than 0.
pub fn gain(clusters: &[&[(u32, f32)]]) -> f64 {
    let counts = || clusters.iter().copied().flatten();
    let mut pooled = vec![0.0; counts().map(|&(value, _)| value as usize + 1).max().unwrap_or(0)];
    counts().for_each(|&(value, count)| pooled[value as usize] += f64::from(count));
    let (total, values) =
        (pooled.iter().sum::<f64>(), pooled.iter().filter(|&&count| count > 0.0).count());
    let of_cluster = |counts: &&[(u32, f32)]| {
        let rated = || {
            counts.iter().map(|&(value, count)| (pooled[value as usize] / total, f64::from(count)))
        };
        let at_pooled_rates: f64 = rated().map(|(rate, count)| count * rate.ln()).sum();
        let draws: f64 = rated().map(|(_, count)| count).sum();
        let with_prior = |strength: f64| {
            let priors = strength * values as f64;
            rated().map(|(rate, count)| ln_rising(priors * rate, count)).sum::<f64>()
                - ln_rising(priors, draws)
        };
        STRENGTHS.into_iter().map(with_prior).fold(at_pooled_rates, f64::max) - at_pooled_rates
    };
    clusters.iter().map(of_cluster).sum()
}

/// The logarithm of the product of so many numbers that rise from `first` in steps of 1.
fn ln_rising(first: f64, count: f64) -> f64 {
    match count {
        0.0 => 0.0,
        // Most counts of words are this small.
        1.0 => first.ln(),
        2.0 => (first * (first + 1.0)).ln(),
        _ => ln_gamma(first + count) - ln_gamma(first),
    }
}

pub fn ln_gamma(number: f64) -> f64 {
    Gamma::ln_gamma(number).0
}

/// The sum of each cluster's rows. A row whose cluster is not below `k` is in none.
pub fn summed(rows: &SparseRows, clusters: &[u32], k: usize) -> SparseRows {
    let (members, width) = (members(clusters, k), rows.width());
    SparseRows::from_fn_reading(
        rows.entry_count(),
        (k, width),
        || Tally::new(width),
        |tally, cluster, sums| {
            let members = &members[cluster as usize];
            for (index, &node) in members.iter().enumerate() {
                rows.look_ahead(&members[index..]);
                tally.add_all(rows.row(node).iter().map(|&(value, amount)| (value, amount.into())));
            }
            sums.extend(tally.drain().map(|(value, sum)| (value, sum as f32)));
        },
    )
}
