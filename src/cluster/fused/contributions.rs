//! How much the links and each attribute say about the final clusters.

use serde::{Serialize, Serializer};

use crate::cluster::evidence::{Evidence, Summary};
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

/// Each source's share of the evidence for a partition. `sources` has, for each of the evidence's
/// attributes, the index of its entry in `balance`.
pub fn contributions(
    evidence: &Evidence<'_>,
    sources: &[usize],
    balance: &Balance,
    summary: &Summary<'_>,
) -> Vec<Contribution> {
    let (of_links, of_attributes) = summary.gains(&Partition::singletons(summary.cluster_count()));
    let mut all = vec![Contribution {
        source: Source::Links,
        is_used: evidence.link_weight > 0.0,
        share: of_links.max(0.0),
        assortativity: None,
    }];
    all.extend(balance.attributes.iter().map(|attribute| Contribution {
        source: Source::Attribute(attribute.name.clone()),
        is_used: attribute.weight > 0.0,
        share: 0.0,
        assortativity: Some(attribute.assortativity),
    }));
    for (&source, gain) in sources.iter().zip(of_attributes) {
        all[1 + source].share += gain.max(0.0);
    }
    let total: f64 = all.iter().map(|source| source.share).sum();
    // With one cluster, all that is left is rounding.
    let scale = if summary.cluster_count() > 1 && total > 0.0 { total.recip() } else { 0.0 };
    all.iter_mut().for_each(|source| source.share *= scale);
    all
}
