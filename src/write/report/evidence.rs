//! What the report says about chance, and about the number of clusters.

use serde::Serialize;

use crate::cluster::chance::random_optimum;
use crate::cluster::choose_k::Candidate;
use crate::cluster::fused::Structure;
use crate::model::{Grouping, Model};
use crate::picture::Figure;
use crate::picture::chart::Chart;

/// A silhouette within so much of the best is as good.
const TIE: f64 = 0.02;

#[derive(Serialize)]
pub struct AgainstChance {
    /// The modularity that optimising gives in a random graph with the same degrees.
    random: f64,
    is_better: bool,
}

impl AgainstChance {
    /// `None` without links, or with one cluster.
    pub fn new(model: &Model, grouping: &Grouping, modularity: f64) -> Option<Self> {
        let (links, k) = (&model.graph.links, grouping.clustering.placed_count());
        let random = (links.edge_count() > 0 && k > 1)
            .then(|| random_optimum(links, k, model.settings.embed.seed))?;
        // The optimiser falls a little short, and one random graph differs from the next.
        let margin = 0.02 + 0.5 / (links.edge_count() as f64).sqrt();
        let is_denied =
            grouping.support.is_some_and(|support| support.structure == Structure::None);
        Some(Self { random, is_better: modularity > random + margin && !is_denied })
    }
}

#[derive(Serialize)]
pub struct Silhouettes {
    chart: Figure,
    /// The other numbers of clusters that do as well, in runs.
    as_good: Vec<[usize; 2]>,
    rises_to_the_end: bool,
}

impl Silhouettes {
    /// `None` unless they chose the number of clusters.
    pub fn new(grouping: &Grouping) -> Option<Self> {
        let all = Some(&grouping.k_evidence[..])
            .filter(|all| all.len() > 1 && grouping.support.is_none())?;
        let chosen =
            all.iter().min_by_key(|candidate| candidate.k.abs_diff(grouping.names.len()))?;
        let point = |candidate: &Candidate| [candidate.k as f64, candidate.silhouette];
        let chart = Chart {
            title: "Silhouette at each number of clusters",
            caption: "How much nearer nodes are to their own cluster than to the next, from −1 to 1. The mark is the choice.",
            x_label: "clusters",
            lines: vec![(String::new(), all.iter().map(point).collect())],
            marked: Some((point(chosen), format!("k = {}", chosen.k))),
        };
        let is_as_good =
            |other: &Candidate| other.k != chosen.k && other.silhouette >= chosen.silhouette - TIE;
        let runs = all.split(|other| !is_as_good(other));
        Some(Self {
            chart: chart.figure(),
            as_good: runs.filter_map(|run| Some([run.first()?.k, run.last()?.k])).collect(),
            rises_to_the_end: rises_to_the_end(all),
        })
    }
}

/// Whether the last is the highest.
fn rises_to_the_end(all: &[Candidate]) -> bool {
    all.split_last().is_some_and(|(last, earlier)| {
        earlier.iter().all(|other| other.silhouette < last.silhouette)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_peak_near_the_end_is_no_rise() {
        let curve = |heights: [f64; 3]| {
            Vec::from_iter((62..).zip(heights).map(|(k, silhouette)| Candidate { k, silhouette }))
        };
        assert!(rises_to_the_end(&curve([0.1, 0.2, 0.3])));
        assert!(!rises_to_the_end(&curve([0.1, 0.3, 0.2])));
    }
}
