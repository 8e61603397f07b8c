//! An attribute as evidence: each cluster draws its members' values from its own distribution.

use special::Gamma;

use crate::cluster::partition::Partition;
use crate::cluster::tally::Tally;
use crate::graph::{NodeId, SparseRows};

/// An attribute keeps this many of its commonest values.
const MOST_VALUES: usize = 2048;
/// The prior is tried at these strengths. A strong one suits clusters that differ only a little, and a
/// weak one a few short texts.
const STRENGTHS: [f64; 4] = [0.125, 1.0, 4.0, 16.0];

#[derive(Clone, Debug)]
pub struct Draws {
    /// Each node's values, and how many draws each is.
    pub rows: SparseRows,
    /// Each value's share of all draws.
    pub base_rates: Vec<f32>,
    /// What its log-likelihood is multiplied by.
    pub weight: f32,
    /// The logarithm of the gamma function at each value's prior, for each strength.
    prior_terms: [Vec<f64>; STRENGTHS.len()],
    /// That of all values at the base rates.
    base_log_likelihood: f64,
}

impl Draws {
    /// Values that only one node has are left out: they say nothing about any other.
    pub fn new<'a>(
        rows: impl Iterator<Item = &'a [(u32, f32)]> + Clone,
        width: usize,
        weight: f32,
    ) -> Self {
        let mut holders = vec![0_u32; width];
        rows.clone().flatten().for_each(|&(value, _)| holders[value as usize] += 1);
        let mut kept: Vec<usize> = (0..width).filter(|&value| holders[value] > 1).collect();
        kept.sort_by_key(|&value| std::cmp::Reverse(holders[value]));
        kept.truncate(MOST_VALUES);
        let mut numbers = vec![None; width];
        (0..).zip(&kept).for_each(|(number, &value)| numbers[value] = Some(number));
        let (mut shared, mut draws) = (SparseRows::new(kept.len()), vec![0.0_f64; kept.len()]);
        for row in rows {
            shared.push(
                row.iter().filter_map(|&(value, amount)| Some((numbers[value as usize]?, amount))),
            );
        }
        shared
            .rows()
            .flatten()
            .for_each(|&(value, amount)| draws[value as usize] += f64::from(amount));
        let total: f64 = draws.iter().sum();
        let base_rates = Vec::from_iter(draws.iter().map(|draws| (draws / total) as f32));
        let base_log_likelihood = draws.iter().map(|draws| draws * (draws / total).ln()).sum();
        let mut attribute = Self {
            rows: shared,
            base_rates,
            weight,
            prior_terms: Default::default(),
            base_log_likelihood,
        };
        attribute.prior_terms = STRENGTHS.map(|strength| {
            (0..kept.len())
                .map(|value| ln_gamma(strength * f64::from(attribute.prior(value))))
                .collect()
        });
        attribute
    }

    pub fn among(&self, nodes: &[NodeId]) -> Self {
        let rows = self.rows.select(nodes);
        Self::new(rows.rows(), rows.width(), self.weight)
    }

    /// The pseudo-count with which a value starts in every cluster. On average it is 1.
    pub fn prior(&self, value: usize) -> f32 {
        self.base_rates.len() as f32 * self.base_rates[value]
    }

    /// How much likelier the values are with these counts in the clusters than at the base rates.
    /// The distributions are integrated out, so small clusters do not gain by fitting noise.
    pub fn gain(&self, counts: &SparseRows) -> f64 {
        let with_prior = |(&strength, terms): (&f64, &Vec<f64>)| {
            counts.rows().map(|row| self.log_likelihood(row, strength, terms)).sum::<f64>()
        };
        // Clusters need not differ in every attribute, so the base rates are an option too.
        let likeliest = STRENGTHS
            .iter()
            .zip(&self.prior_terms)
            .map(with_prior)
            .fold(self.base_log_likelihood, f64::max);
        f64::from(self.weight) * (likeliest - self.base_log_likelihood)
    }

    /// That of one cluster's counts under a Dirichlet prior.
    fn log_likelihood(&self, counts: &[(u32, f32)], strength: f64, prior_terms: &[f64]) -> f64 {
        if counts.is_empty() {
            return 0.0;
        }
        let of_value = |&(value, count): &(u32, f32)| {
            let value = value as usize;
            ln_gamma(strength * f64::from(self.prior(value)) + f64::from(count))
                - prior_terms[value]
        };
        let draws: f64 = counts.iter().map(|&(_, count)| f64::from(count)).sum();
        let priors = strength * self.base_rates.len() as f64;
        counts.iter().map(of_value).sum::<f64>() + ln_gamma(priors) - ln_gamma(priors + draws)
    }
}

pub fn ln_gamma(number: f64) -> f64 {
    Gamma::ln_gamma(number).0
}

/// The sum of each cluster's rows.
pub fn summed(rows: &SparseRows, partition: &Partition) -> SparseRows {
    let (width, mut sums) = (rows.width(), SparseRows::new(rows.width()));
    // A table of all sums lets the rows be read in order, but only pays if it is mostly filled.
    if partition.k * width <= 2 * rows.entry_count() {
        let mut table = vec![0.0; partition.k * width];
        for (row, &cluster) in rows.rows().zip(&partition.clusters) {
            let of_cluster = &mut table[cluster as usize * width..][..width];
            row.iter().for_each(|&(value, amount)| of_cluster[value as usize] += f64::from(amount));
        }
        for cluster in 0..partition.k {
            let of_cluster = table[cluster * width..][..width].iter().map(|&sum| sum as f32);
            sums.push((0..).zip(of_cluster).filter(|&(_, sum)| sum > 0.0));
        }
        return sums;
    }
    let (members, mut tally) = (partition.members(), Tally::new(width));
    for cluster in 0..partition.k as u32 {
        for &node in members.of(cluster) {
            tally.add_all(rows.row(node).iter().map(|&(value, amount)| (value, amount.into())));
        }
        sums.push(tally.drain().map(|(value, sum)| (value, sum as f32)));
    }
    sums
}
