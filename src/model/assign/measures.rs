//! How far a node's numbers lie from those of a cluster's members.

use rayon::prelude::*;

use super::tallies::Subject;
use crate::cluster::Clustering;
use crate::graph::{Attribute, Features, NodeId, Values};

/// A cluster's radius starts from so many members of the usual kind.
const PRIOR_MEMBERS: f64 = 8.0;
/// The variance within clusters is at least this share of the whole.
const LEAST_VARIANCE: f64 = 0.01;

/// Some quantities, in the saved graph and in the newer one.
enum Quantities<'a> {
    Column([Vec<f64>; 2]),
    /// With the saved code of each newer feature.
    Features([&'a Features; 2], Vec<Option<u32>>),
}

pub struct Measures<'a> {
    all: Vec<Quantities<'a>>,
    sizes: &'a [usize],
    /// For each cluster and quantity; NaN if no member has it.
    means: Vec<Vec<f64>>,
    /// For each quantity, within clusters; 0 if it does not vary at all.
    variances: Vec<f64>,
    /// For each cluster, its members' mean square.
    radii: Vec<f64>,
}

pub fn holds_quantities(attribute: Attribute<'_>) -> bool {
    match attribute {
        Attribute::Column(column) => matches!(column.values, Values::Numbers { .. }),
        Attribute::Features(features) => features.are_measurements(),
    }
}

/// For each quantity: how many values there are, their mean, and the sum of their squared deviations.
fn moments(rows: impl Iterator<Item = Vec<f64>>) -> Vec<[f64; 3]> {
    let mut all = Vec::new();
    for row in rows {
        all.resize(row.len(), [0.0; 3]);
        for ([count, mean, squares], value) in all.iter_mut().zip(row).filter(|it| !it.1.is_nan()) {
            let deviation = value - *mean;
            *count += 1.0;
            *mean += deviation / *count;
            *squares += deviation * (value - *mean);
        }
    }
    all
}

impl<'a> Measures<'a> {
    /// Each attribute comes as the saved graph has it, and as the newer one, of so many nodes, does.
    pub fn new(
        pairs: &[[Attribute<'a>; 2]],
        clustering: &'a Clustering,
        newer_nodes: usize,
    ) -> Self {
        let quantities = |pair: &[Attribute<'a>; 2]| match *pair {
            [Attribute::Column(saved), Attribute::Column(newer)] => Some(Quantities::Column([
                saved.numbers(clustering.clusters.len()),
                newer.numbers(newer_nodes),
            ])),
            [Attribute::Features(saved), Attribute::Features(newer)] => {
                let codes = newer.names.iter().map(|name| saved.names.find(name));
                Some(Quantities::Features([saved, newer], codes.collect()))
            }
            _ => None,
        };
        let (all, sizes) = (pairs.iter().filter_map(quantities).collect(), &clustering.sizes);
        let mut measures =
            Self { all, sizes, means: Vec::new(), variances: Vec::new(), radii: Vec::new() };
        let row = |&node: &NodeId| measures.row(Subject::Saved { node, cluster: 0 });
        let of_clusters: Vec<_> = clustering
            .members()
            .par_iter()
            .map(|members| moments(members.iter().map(row)))
            .collect();
        let variance = |quantity: usize| {
            let parts = || of_clusters.iter().map(|of_cluster| of_cluster[quantity]);
            let sum = |term: &dyn Fn([f64; 3]) -> f64| parts().map(term).sum::<f64>();
            let (count, within) = (sum(&|it| it[0]).max(1.0), sum(&|it| it[2]));
            let mean = sum(&|it| it[0] * it[1]) / count;
            let whole = (within + sum(&|it| it[0] * (it[1] - mean).powi(2))) / count;
            (within / sum(&|it| (it[0] - 1.0).max(0.0)).max(1.0)).max(LEAST_VARIANCE * whole)
        };
        let variances = Vec::from_iter((0..of_clusters[0].len()).map(variance));
        let radius = |(of_cluster, &size): (&Vec<[f64; 3]>, &usize)| {
            let varying = of_cluster.iter().zip(&variances).filter(|it| *it.1 > 0.0);
            let squares: f64 = varying.clone().map(|(it, variance)| it[2] / variance).sum();
            (squares / varying.count().max(1) as f64 + PRIOR_MEMBERS)
                / (size as f64 - 1.0 + PRIOR_MEMBERS)
        };
        let mean = |&[count, mean, _]: &[f64; 3]| if count > 0.0 { mean } else { f64::NAN };
        measures.radii = of_clusters.iter().zip(sizes).map(radius).collect();
        measures.means = of_clusters.iter().map(|it| it.iter().map(mean).collect()).collect();
        Self { variances, ..measures }
    }

    /// NaN where it has no value.
    fn row(&self, subject: Subject) -> Vec<f64> {
        let (node, graph) = (subject.node(), usize::from(matches!(subject, Subject::Newer(_))));
        let mut row = Vec::new();
        for quantities in &self.all {
            match quantities {
                Quantities::Column(numbers) => row.push(numbers[graph][node as usize]),
                Quantities::Features(features, codes) => {
                    let (first, entries) = (row.len(), features[graph].rows.row(node));
                    let absent = if entries.is_empty() { f64::NAN } else { 0.0 };
                    row.resize(first + features[0].rows.width(), absent);
                    for &(code, amount) in entries {
                        if let Some(code) =
                            if graph == 0 { Some(code) } else { codes[code as usize] }
                        {
                            row[first + code as usize] = amount.into();
                        }
                    }
                }
            }
        }
        row
    }

    /// From the other members' mean, in the cluster's radii. `None` without a number to go by.
    pub fn distance(&self, subject: Subject, cluster: u32) -> Option<f32> {
        let (size, means) = (self.sizes[cluster as usize] as f64, &self.means[cluster as usize]);
        let terms = self.row(subject).into_iter().zip(means).zip(&self.variances);
        let squares = terms
            .filter(|it| *it.1 > 0.0)
            .map(|((value, mean), variance)| (value - mean).powi(2) / variance);
        let (sum, count) = squares
            .filter(|it| !it.is_nan())
            .fold((0.0, 0.0), |(sum, count), it| (sum + it, count + 1.0));
        let without_itself = if subject.is_counted_in(cluster) { size / (size - 1.0) } else { 1.0 };
        let distance = without_itself * (sum / count / self.radii[cluster as usize]).sqrt();
        (!distance.is_nan()).then_some(distance as f32)
    }
}
