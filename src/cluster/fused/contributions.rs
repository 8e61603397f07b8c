//! How much the links and each attribute say about the final clusters.

use serde::{Serialize, Serializer};

use super::plan::Plan;
use crate::cluster::network::Network;
use crate::cluster::partition::Partition;
use crate::graph::{AttributeKind, AttributeName, Graph, Layer};
use crate::weigh::Balance;

/// Something that can speak for a partition.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    Links,
    /// The edges of one type.
    Layer(String),
    Attribute(AttributeName),
}

impl Source {
    /// Its kind, as results word it.
    pub fn kind_name(&self) -> &str {
        match self {
            Self::Links | Self::Layer(_) => "links",
            Self::Attribute(name) => match name.kind {
                AttributeKind::Column => "column",
                AttributeKind::Features => &name.text,
            },
        }
    }

    /// Its name, if it is a column or a type of edge.
    pub fn column(&self) -> Option<&str> {
        match self {
            Self::Links => None,
            Self::Layer(name) => Some(name),
            Self::Attribute(name) => name.as_column(),
        }
    }
}

/// As the keys `source` and `column` of `run.json`.
impl Serialize for Source {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map([("source", Some(self.kind_name())), ("column", self.column())])
    }
}

/// How much one source says about the clusters.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Contribution {
    #[serde(flatten)]
    pub source: Source,
    /// False if the method left it out.
    pub is_used: bool,
    /// Of all the evidence.
    pub share: f64,
    /// How much more alike linked nodes are in it than others.
    pub assortativity: Option<f64>,
}

/// Divides the links' share among their types, by the weight that each has inside the `k` clusters beyond chance.
pub fn by_layer(all: &mut Vec<Contribution>, graph: &Graph, clusters: &[u32], k: usize) {
    if graph.layers.is_empty() || all.first().is_none_or(|first| first.source != Source::Links) {
        return;
    }
    let (links, partition) = (all.remove(0), Partition { clusters: clusters.to_vec(), k });
    let weight = |layer: usize| graph.layer_weights.get(layer).copied().unwrap_or(1.0);
    let heaviest = graph.layers.iter().map(|layer| layer.links.heaviest()).fold(0.0, f64::max);
    let surplus = |(index, layer): (usize, &Layer)| {
        let modularity = Network::of_plain_links(&layer.links).modularity(&partition).max(0.0);
        weight(index) * modularity * layer.links.edges().map(|edge| edge.2 / heaviest).sum::<f64>()
    };
    let surpluses = Vec::from_iter(graph.layers.iter().enumerate().map(surplus));
    let total = surpluses.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let part = |(index, layer): (usize, &Layer)| Contribution {
        source: Source::Layer(layer.name.clone()),
        is_used: links.is_used && weight(index) > 0.0,
        share: links.share * surpluses[index] / total,
        assortativity: None,
    };
    all.splice(..0, graph.layers.iter().enumerate().map(part));
}

/// Each source's share of the evidence for a partition.
pub fn contributions(
    plan: &Plan<'_>,
    balance: &Balance,
    partition: &Partition,
) -> Vec<Contribution> {
    let summary = plan.summary(partition);
    let mut all = vec![Contribution {
        source: Source::Links,
        is_used: plan.evidence.link_weight > 0.0,
        share: summary.gain_of_links().max(0.0),
        assortativity: None,
    }];
    all.extend(balance.attributes.iter().map(|attribute| Contribution {
        source: Source::Attribute(attribute.name.clone()),
        is_used: attribute.weight > 0.0,
        share: 0.0,
        assortativity: Some(attribute.assortativity),
    }));
    for (&source, gain) in plan.sources.iter().zip(summary.gains_of_attributes()) {
        all[1 + source].share += gain.max(0.0);
    }
    let total: f64 = all.iter().map(|source| source.share).sum();
    // With one cluster, all that is left is rounding.
    let has_evidence = partition.k > 1 && total > 0.0;
    for source in &mut all {
        source.share = if has_evidence { source.share / total } else { 0.0 };
    }
    all
}
