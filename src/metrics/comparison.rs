//! The measures of several methods over k.

use serde::Serialize;

use super::Metrics;

/// One method at one k and seed.
#[derive(Clone, Debug, Serialize)]
pub struct Trial {
    pub method: &'static str,
    pub k: usize,
    pub seed: u64,
    pub metrics: Metrics,
    /// The largest cluster's share of the nodes. One giant cluster has a high density for nothing.
    pub largest_share: f64,
    pub device: String,
    /// The training serves every k.
    pub training_seconds: f64,
    pub clustering_seconds: f64,
    /// What qualifies this result, such as clusters that the method did not find itself.
    pub notes: Vec<String>,
}

pub struct Measure {
    /// For columns and files.
    pub name: &'static str,
    pub title: &'static str,
    pub meaning: &'static str,
    pub of: fn(&Trial) -> Option<f64>,
}

pub const MEASURES: [Measure; 6] = [
    Measure {
        name: "density",
        title: "Density",
        meaning: "The share of the edges that lie inside clusters; higher is better linked.",
        of: |trial| Some(trial.metrics.density),
    },
    Measure {
        name: "entropy",
        title: "Entropy",
        meaning: "The columns' mean entropy inside clusters, in bits; lower is more alike.",
        of: |trial| trial.metrics.entropy,
    },
    Measure {
        name: "nmi",
        title: "NMI",
        meaning: "Agreement with the labels; 1 is perfect.",
        of: |trial| trial.metrics.agreement.map(|agreement| agreement.nmi),
    },
    Measure {
        name: "modularity",
        title: "Modularity",
        meaning: "Density, less what chance would give.",
        of: |trial| Some(trial.metrics.modularity),
    },
    Measure {
        name: "largest_share",
        title: "The largest cluster",
        meaning: "Its share of the nodes. One giant cluster has a high density for nothing.",
        of: |trial| Some(trial.largest_share),
    },
    Measure {
        name: "time",
        title: "Time",
        meaning: "Seconds to train, and to cluster at this k.",
        of: |trial| Some(trial.training_seconds + trial.clustering_seconds),
    },
];

impl Measure {
    /// For each method, its mean over the seeds at each k. Empty if the trials lack this measure.
    /// They are in the order of their methods.
    pub fn means(&self, trials: &[Trial]) -> Vec<(&'static str, Vec<(usize, f64)>)> {
        let of_method = |trials: &[Trial]| {
            let mut values: Vec<(usize, f64)> = trials
                .iter()
                .map(|trial| Some((trial.k, (self.of)(trial)?)))
                .collect::<Option<_>>()?;
            values.sort_by_key(|&(k, _)| k);
            let mean = |seeds: &[(usize, f64)]| {
                let (k, _) = seeds[0];
                (k, seeds.iter().map(|(_, value)| value).sum::<f64>() / seeds.len() as f64)
            };
            Some((
                trials[0].method,
                values.chunk_by(|(k, _), (next_k, _)| k == next_k).map(mean).collect(),
            ))
        };
        trials.chunk_by(|a, b| a.method == b.method).filter_map(of_method).collect()
    }
}
