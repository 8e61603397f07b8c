//! Pure functions of a graph and a partition. Clusters are numbered from 0.

mod agreement;
pub mod comparison;
mod structure;

use rayon::prelude::*;
use serde::Serialize;

pub use agreement::Agreement;
pub use structure::{density_and_modularity, entropy};

use crate::graph::{Graph, MISSING};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Metrics {
    /// The share of the edges' weight that lies inside clusters.
    pub density: f64,
    /// The mean over the columns in use, in bits; `None` without any.
    pub entropy: Option<f64>,
    #[serde(serialize_with = "crate::json::as_map")]
    pub entropy_by_column: Vec<(String, f64)>,
    pub modularity: f64,
    /// With the graph's labels, if it has any.
    #[serde(flatten)]
    pub agreement: Option<Agreement>,
}

impl Metrics {
    pub fn new(graph: &Graph, clusters: &[u32]) -> Self {
        let (density, modularity) = density_and_modularity(&graph.links, clusters);
        let in_block = graph.attributes.columns().filter(|column| column.schema.is_in_block);
        let columns = graph.attributes.used_columns().chain(in_block);
        let columns = Vec::from_iter(columns).into_par_iter();
        let by_column: Vec<_> =
            columns.map(|c| (c.schema.name.clone(), entropy(c.values, clusters))).collect();
        let sum: f64 = by_column.iter().map(|column| column.1).sum();
        Self {
            density,
            entropy: (!by_column.is_empty()).then(|| sum / by_column.len() as f64),
            entropy_by_column: by_column,
            modularity,
            agreement: graph.labels.as_ref().and_then(|labels| Agreement::new(clusters, labels)),
        }
    }
}

/// The nodes in each cluster, but for those whose cluster is [`MISSING`].
pub fn sizes(clusters: &[u32], k: usize) -> Vec<usize> {
    let mut sizes = vec![0; k];
    clusters.iter().filter(|&&c| c != MISSING).for_each(|&cluster| sizes[cluster as usize] += 1);
    sizes
}

/// The number of clusters that have nodes.
pub fn filled(clusters: &[u32], k: usize) -> usize {
    sizes(clusters, k).into_iter().filter(|&size| size > 0).count()
}

/// The entropy of these amounts in bits, times their sum.
fn total_bits(amounts: impl Iterator<Item = f64> + Clone) -> f64 {
    let total: f64 = amounts.clone().sum();
    // An empty sum is -0, which adding 0 mends.
    amounts
        .filter(|&amount| amount > 0.0)
        .map(|amount| amount * (total / amount).log2())
        .sum::<f64>()
        + 0.0
}
