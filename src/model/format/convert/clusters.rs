//! The clusters, and the picture of the nodes.

use std::collections::BTreeSet;

use super::{LARGEST_COORDINATE, Packed, require, restore_node_set, v1};
use crate::cluster::choose_k::Candidate;
use crate::cluster::fused::{Contribution, Source};
use crate::cluster::{Clustering, Placement};
use crate::graph::{AttributeKind, AttributeName, MAX_NODES};
use crate::metrics::sizes;
use crate::model::Grouping;
use crate::profile::Name;
use crate::profile::layout::NodeLayout;
use crate::settings::K;

impl<'a> From<&'a Grouping> for v1::Grouping<'a> {
    fn from(grouping: &'a Grouping) -> Self {
        let name = |Name { text, is_edited, .. }| v1::Name { text, is_edited };
        let candidate = |&Candidate { k, silhouette }: &_| v1::Candidate { k, silhouette };
        Self {
            clustering: (&grouping.clustering).into(),
            names: grouping.names.iter().cloned().map(name).collect(),
            k_range: match &grouping.asked {
                K::Auto => v1::AUTO_K,
                asked @ (K::Fixed(_) | K::Range(_)) => asked.bounds(),
            },
            k_evidence: grouping.k_evidence.iter().map(candidate).collect(),
            contributions: grouping.contributions.iter().map(Into::into).collect(),
            next_number: grouping.next_number,
        }
    }
}

impl v1::Grouping<'_> {
    pub fn restore(self, nodes: usize) -> Option<Grouping> {
        let clustering = self.clustering.restore(nodes)?;
        require(self.names.len() == clustering.sizes.len())?;
        // A later run must find a fresh number for each of its clusters.
        require(self.next_number.checked_add(MAX_NODES as u32).is_some())?;
        require(clustering.numbers.iter().all(|&number| number < self.next_number))?;
        let name = |v1::Name { text, is_edited }| Name { text, is_edited, is_unchecked: false };
        // After `assign`, the evidence is that of a graph that may have had more nodes.
        let candidate = |v1::Candidate { k, silhouette }| {
            (k <= MAX_NODES && silhouette.abs() <= 2.0).then_some(Candidate { k, silhouette })
        };
        let contributions = self.contributions.into_iter().map(v1::Contribution::restore);
        Some(Grouping {
            clustering,
            names: self.names.into_iter().map(name).collect(),
            asked: match self.k_range {
                v1::AUTO_K => K::Auto,
                [least, most] => K::from(least..=most),
            },
            k_evidence: self.k_evidence.into_iter().map(candidate).collect::<Option<_>>()?,
            contributions: contributions.collect::<Option<_>>()?,
            support: None,
            levels: None,
            classification: None,
            next_number: self.next_number,
        })
    }
}

impl<'a> From<&'a Clustering> for v1::Clustering<'a> {
    fn from(clustering: &'a Clustering) -> Self {
        let byte = |placement: &Placement| match placement {
            Placement::Links | Placement::Known => 0,
            Placement::Attributes => 1,
            Placement::Size | Placement::Nowhere => 2,
            Placement::Map => 3,
        };
        Self {
            clusters: Packed::borrowed(&clustering.clusters),
            placements: clustering.placements.iter().map(byte).collect(),
            confidences: Packed::borrowed(&clustering.confidences),
            medoids: clustering.medoids.clone(),
            sizes: clustering.sizes.clone(),
            numbers: clustering.numbers.clone(),
        }
    }
}

impl v1::Clustering<'_> {
    pub fn restore(self, nodes: usize) -> Option<Clustering> {
        let placement = |byte| match byte {
            0 => Some(Placement::Links),
            1 => Some(Placement::Attributes),
            2 => Some(Placement::Size),
            3 => Some(Placement::Map),
            _ => None,
        };
        let placements: Vec<_> =
            self.placements.into_vec().into_iter().map(placement).collect::<Option<_>>()?;
        let (clusters, confidences) = (self.clusters.into_vec(), self.confidences.into_vec());
        require([clusters.len(), placements.len(), confidences.len()] == [nodes; 3])?;
        require(confidences.iter().all(|confidence| confidence.is_finite()))?;

        let k = self.sizes.len();
        let distinct_numbers = BTreeSet::from_iter(&self.numbers).len();
        require([self.medoids.len(), self.numbers.len(), distinct_numbers] == [k; 3])?;
        require(clusters.iter().all(|&cluster| (cluster as usize) < k))?;
        require(self.sizes == sizes(&clusters, k))?;
        for (cluster, &medoid) in (0..).zip(&self.medoids) {
            require(clusters.get(medoid as usize) == Some(&cluster))?;
        }
        let Self { medoids, sizes, numbers, .. } = self;
        Some(Clustering { clusters, placements, confidences, medoids, sizes, numbers })
    }
}

impl From<&Contribution> for v1::Contribution {
    fn from(contribution: &Contribution) -> Self {
        Self {
            source: match &contribution.source {
                Source::Links | Source::Layer(_) => v1::Source::Links,
                Source::Attribute(name) => match name.kind {
                    AttributeKind::Column => v1::Source::Column,
                    AttributeKind::Features => v1::Source::Features,
                },
            },
            column: match &contribution.source {
                Source::Attribute(name) if *name != AttributeName::features() => {
                    Some(name.text.clone())
                }
                Source::Layer(name) => Some(name.clone()),
                Source::Attribute(_) | Source::Links => None,
            },
            is_used: contribution.is_used,
            share: contribution.share,
            assortativity: contribution.assortativity,
        }
    }
}

impl v1::Contribution {
    fn restore(self) -> Option<Contribution> {
        let Self { source, column, is_used, share, assortativity } = self;
        let source = match source {
            v1::Source::Links => column.map_or(Source::Links, Source::Layer),
            v1::Source::Column => Source::Attribute(AttributeName::column(column?)),
            v1::Source::Features if column.is_some() => Source::Attribute(AttributeName::block()),
            v1::Source::Features => Source::Attribute(AttributeName::features()),
        };
        Some(Contribution { source, is_used, share, assortativity })
    }
}

impl<'a> From<&'a NodeLayout> for v1::Layout<'a> {
    fn from(layout: &'a NodeLayout) -> Self {
        Self { nodes: Packed::borrowed(&layout.nodes), places: (&layout.coordinates).into() }
    }
}

impl v1::Layout<'_> {
    pub fn restore(self, nodes: usize) -> Option<NodeLayout> {
        let sample = restore_node_set(self.nodes, nodes)?;
        let coordinates = self.places.restore(sample.len(), LARGEST_COORDINATE)?;
        (coordinates.ncols() == 2).then_some(NodeLayout { nodes: sample, coordinates })
    }
}
