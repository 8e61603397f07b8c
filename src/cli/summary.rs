//! What a finished command prints.

use std::path::Path;

use crate::cluster::Clustering;
use crate::cluster::fused::Contribution;
use crate::graph::Graph;
use crate::metrics::Metrics;
use crate::pipeline::Outcome;
use crate::words::{count, grouped, quoted};

const SHOWN_CLUSTERS: usize = 12;
const SHOWN_COLUMNS: usize = 8;

pub fn run(graph: &Graph, outcome: &Outcome, folder: &Path) -> String {
    let record = &outcome.record;
    let made = match record.k {
        Some(k) => count(k, "cluster"),
        None => format!("An embedding in {} dimensions", outcome.embedding.vectors.ncols()),
    };
    let seconds = record.seconds.last().map_or(0.0, |total| total.1);
    let (nodes, edges) = (count(record.nodes, "node"), count(record.edges, "edge"));
    let mut parts = vec![format!("{made} of {nodes} and {edges}, in {seconds:.1} s")];
    parts.extend(outcome.clustering.as_ref().map(|clustering| clusters(graph, clustering)));
    parts.extend((!record.contributions.is_empty()).then(|| contributions(&record.contributions)));
    parts.extend(record.metrics.as_ref().map(metrics));
    parts.push(format!("Wrote {}", folder.display()));
    parts.join("\n\n")
}

fn clusters(graph: &Graph, clustering: &Clustering) -> String {
    let mut lines = vec![format!("{:>7}  {:>9}  most central node", "cluster", "nodes")];
    for (cluster, (&size, &medoid)) in
        clustering.sizes.iter().zip(&clustering.medoids).enumerate().take(SHOWN_CLUSTERS)
    {
        lines.push(format!(
            "{cluster:>7}  {:>9}  {}",
            grouped(size as u64),
            quoted(graph.ids.get(medoid))
        ));
    }
    let more = clustering.sizes.len().saturating_sub(SHOWN_CLUSTERS);
    lines.extend((more > 0).then(|| format!("and {}", count(more, "smaller cluster"))));
    lines.join("\n")
}

fn contributions(all: &[Contribution]) -> String {
    let mut sorted: Vec<_> = all.iter().collect();
    sorted.sort_by(|a, b| b.share.total_cmp(&a.share));
    let phrase = |own: &&Contribution| {
        format!(
            "{} {:.0}%",
            own.column.as_deref().map_or(own.source.to_owned(), quoted),
            100.0 * own.share
        )
    };
    let mut phrases: Vec<_> = sorted.iter().take(SHOWN_COLUMNS).map(phrase).collect();
    phrases.extend((all.len() > SHOWN_COLUMNS).then(|| "…".to_owned()));
    format!("What counted: {}", phrases.join(", "))
}

pub fn metrics(metrics: &Metrics) -> String {
    let line =
        |name: &str, value: f64, meaning: &str| format!("{name:<10} {value:>7.4}  {meaning}");
    let mut lines = vec![
        line("density", metrics.density, "share of the edges inside clusters"),
        line("modularity", metrics.modularity, "that share, less what chance would give"),
    ];
    lines.extend(
        metrics.entropy.map(|bits| line("entropy", bits, "bits; lower means more alike inside")),
    );
    if (2..=SHOWN_COLUMNS).contains(&metrics.entropy_by_column.len()) {
        lines.extend(
            metrics.entropy_by_column.iter().map(|(name, bits)| line("", *bits, &quoted(name))),
        );
    }
    if let Some(agreement) = metrics.agreement {
        lines.push(line("NMI", agreement.nmi, "agreement with the labels; 1 is perfect"));
        lines.push(line("ARI", agreement.ari, "agreement on pairs of nodes; 0 is chance"));
        lines.extend(
            agreement.accuracy.map(|share| {
                line("accuracy", share, "share right, with one cluster for each label")
            }),
        );
    }
    lines.join("\n")
}
