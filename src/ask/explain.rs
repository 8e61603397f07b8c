//! Why a node is in its cluster.

use serde::Serialize;

use crate::cluster::Clustering;
use crate::error::Result;
use crate::graph::{Graph, MISSING, NodeId};
use crate::model::Grouping;
use crate::model::Outcome;
use crate::profile::crossings::shares_by_cluster;
use crate::profile::{Findings, Subject, Trait};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Explanation {
    pub id: String,
    /// The node's own, if a column names the nodes.
    pub name: Option<String>,
    pub cluster: u32,
    pub cluster_name: String,
    /// That of its cluster, if the run was given known classes.
    pub class: Option<String>,
    pub placed_by: &'static str,
    pub confidence: f32,
    /// On a map.
    pub unit: Option<u32>,
    pub runner_up: Option<u32>,
    pub runner_up_name: Option<String>,
    pub outlier: f32,
    /// Those of its cluster, the clearest first.
    pub traits: Vec<TraitMatch>,
    /// The heaviest first.
    pub links: Vec<ClusterLinks>,
}

/// A node against one of its cluster's traits.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TraitMatch {
    pub phrase: String,
    /// `None` if its cell is empty.
    pub has: Option<bool>,
    /// Its cell, or its amount of the feature.
    pub value: Option<String>,
    /// Of the members, and of all nodes, that have the trait.
    pub share: f64,
    pub base_rate: f64,
}

/// A node's links to one cluster.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ClusterLinks {
    pub cluster: u32,
    pub cluster_name: String,
    pub links: usize,
    /// Of its links, by weight.
    pub share: f64,
}

/// Holds the nodes against their clusters' traits.
pub struct Explainer<'a> {
    graph: &'a Graph,
    subjects: Vec<Subject<'a>>,
    /// For each subject and each side of the graph, whether any node there has a value.
    concerns: Vec<[bool; 2]>,
    clustering: &'a Clustering,
    findings: &'a Findings,
}

impl<'a> Explainer<'a> {
    pub fn new(graph: &'a Graph, clustering: &'a Clustering, findings: &'a Findings) -> Self {
        let subjects = Subject::all(graph);
        let concerns = Vec::from_iter(subjects.iter().map(|subject| {
            let has_value = |side, node| graph.side_of(node) == side && subject.codes(node, drop);
            [0, 1].map(|side| graph.links.nodes().any(|node| has_value(side, node)))
        }));
        Self { graph, subjects, concerns, clustering, findings }
    }

    /// Each trait of a node's cluster, and whether the node has it; `None` if its cell is empty.
    pub fn traits(&self, node: NodeId) -> impl Iterator<Item = (&'a Trait, Option<bool>)> {
        let profile = &self.findings.profiles[self.clustering.clusters[node as usize] as usize];
        profile.traits.iter().map(
            move |shared @ &Trait { subject, codes: [first, last], .. }| {
                (shared, self.subjects[subject].has(node, first..=last))
            },
        )
    }

    /// Whether a node could have a trait at all. A product has no household's age.
    pub fn concerns(&self, shared: &Trait, node: NodeId) -> bool {
        self.concerns[shared.subject][self.graph.side_of(node)]
    }
}

impl Outcome {
    /// Why each of `nodes` is in its cluster.
    pub fn explain(&self, nodes: &[NodeId]) -> Result<Vec<Explanation>> {
        let (graph, clustering) = (&*self.model.graph, &self.model.require_grouping()?.clustering);
        let findings = self.findings.as_ref().ok_or_else(Grouping::absent)?;
        let explainer = Explainer::new(graph, clustering, findings);
        let explain = |&node: &NodeId| {
            let index = node as usize;
            let profile = &findings.profiles[clustering.clusters[index] as usize];
            let runner_up = Some(findings.runners_up[index]).filter(|&cluster| cluster != MISSING);
            let runner_up = runner_up.map(|cluster| &findings.profiles[cluster as usize]);
            let match_trait = |(shared, has): (&Trait, Option<bool>)| TraitMatch {
                phrase: shared.phrase.clone(),
                has,
                value: explainer.subjects[shared.subject]
                    .value(node, shared.codes[0])
                    .filter(|_| has.is_some()),
                share: shared.share,
                base_rate: shared.base_rate,
            };
            let name_links = |(cluster, links, share): (u32, usize, f64)| {
                let other = &findings.profiles[cluster as usize];
                ClusterLinks {
                    cluster: other.cluster,
                    cluster_name: other.name.clone(),
                    links,
                    share,
                }
            };
            let arcs = graph.links.weighted_neighbours(node);
            let mut links =
                Vec::from_iter(shares_by_cluster(arcs, &clustering.clusters, &mut Vec::new()));
            links.sort_by(|a, b| b.2.total_cmp(&a.2));
            Explanation {
                id: graph.ids.get(node).to_owned(),
                name: graph.name(node).map(str::to_owned),
                cluster: profile.cluster,
                cluster_name: profile.name.clone(),
                class: self.model.class_of(node).map(str::to_owned),
                placed_by: clustering.placements[index].name(),
                confidence: clustering.confidences[index],
                unit: self.model.units().map(|units| units[index]),
                runner_up: runner_up.map(|profile| profile.cluster),
                runner_up_name: runner_up.map(|profile| profile.name.clone()),
                outlier: findings.outliers[index],
                traits: explainer
                    .traits(node)
                    .filter(|(shared, _)| explainer.concerns(shared, node))
                    .map(match_trait)
                    .collect(),
                links: links.into_iter().map(name_links).collect(),
            }
        };
        Ok(nodes.iter().map(explain).collect())
    }
}
