//! How much the links and each attribute say about the final clusters.

use serde::{Serialize, Serializer};

use super::plan::Plan;
use crate::cluster::partition::Partition;
use crate::graph::{AttributeKind, AttributeName};
use crate::weigh::Balance;

/// Something that can speak for a partition.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    Links,
    Attribute(AttributeName),
}

impl Source {
    /// Its kind, as results word it.
    pub fn kind_name(&self) -> &str {
        match self {
            Self::Links => "links",
            Self::Attribute(name) => match name.kind {
                AttributeKind::Column => "column",
                AttributeKind::Features => &name.text,
            },
        }
    }

    /// Its name, if it is a column.
    pub fn column(&self) -> Option<&str> {
        match self {
            Self::Links => None,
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
