//! Clusters that are the user's classes. The search finds what the data hold by themselves, and that is
//! the prior under which a [classifier] learns from the known nodes.

mod classifier;
mod spreading;
mod validation;

pub use validation::{Suspect, Validation};

use super::contributions::contributions;
use super::{Levels, Request, Solution, Solver, Support};
use crate::best::highest;
use crate::cluster::partition::Partition;
use crate::cluster::points::compact_medoids;
use crate::cluster::{Clustering, Placement};
use crate::compute::rng::spaced;
use crate::error::Result;
use crate::graph::{Classes, Graph, MISSING, NodeId, SparseRows};
use crate::metrics::sizes;
use crate::settings::K;
use classifier::Classifier;

/// What two nodes add to their vectors' product by sharing every level's cluster, and the chosen level's.
const OF_ALL_LEVELS: f32 = 0.3;
const OF_CHOSEN_LEVEL: f32 = 0.1;
/// A new group starts from as many of its members as a class has known nodes, and at least from so many.
const LEAST_SEEDS: usize = 5;

/// What a run knows if its clusters are classes.
#[derive(Clone, Debug, PartialEq)]
pub struct Classification {
    /// For each cluster, the name of its class. That of a new group is empty.
    pub classes: Vec<String>,
    /// `None` once the nodes or the clusters have changed.
    pub validation: Option<Validation>,
}

impl Solver<'_> {
    /// A `k` above the number of classes also finds new groups. `earlier` has each node's class in an
    /// earlier run, or [`MISSING`].
    pub fn learn(
        &self,
        known: &Classes,
        k: &K,
        earlier: Option<&[u32]>,
    ) -> Result<(Solution, Classification)> {
        let (graph, plan, named) = (self.graph, &self.plan, known.names.len());
        let [least, most] = k.bounds();
        let k =
            if *k == K::Auto || most == named { K::Auto } else { (least.max(named)..=most).into() };
        let (prior, attributes) = rayon::join(
            || self.solve(&Request { k: k.clone(), ..Request::default() }, None),
            || graph.attributes.likeness_rows(graph.node_count()),
        );
        let Solution { clustering: found, levels, support, .. } = prior?;
        let mut seeds = known.of_nodes.clone();
        let new_groups = if k == K::Auto { 0 } else { seed_new_groups(&found, named, &mut seeds) };
        let k = named + new_groups;
        let classifier =
            Classifier::fit(plan, (&seeds, k), &memberships(&found, levels), &attributes);
        drop(attributes);
        let (mut classes, mut confidences) = classifier.classify(earlier, self.observer)?;
        for (node, probabilities) in classifier.held_out() {
            confidences[node as usize] = probabilities[seeds[node as usize] as usize];
        }

        let mut placements =
            Vec::from_iter(graph.links.nodes().map(|node| Placement::by_degree(graph, node)));
        let class_sizes = sizes(&classes, k);
        let (commonest, &size) = highest(&class_sizes);
        for node in self.unreached(&found, &seeds) {
            if !classifier.heeds_attributes_of(node) {
                let node = node as usize;
                (classes[node], placements[node]) = (commonest as u32, Placement::Size);
                confidences[node] = size as f32 / classes.len() as f32;
            }
        }
        let partition = Partition { clusters: classes.clone(), k }.by_size();
        let mut clustering = Clustering {
            sizes: partition.sizes(),
            clusters: partition.clusters.clone(),
            placements,
            confidences,
            medoids: Vec::new(),
            numbers: (0..k as u32).collect(),
        };
        clustering.pin(graph);
        let embedding = &self.views.embedding;
        let ((medoids, label_next), contributions) = rayon::join(
            || {
                let medoids = compact_medoids(embedding, &clustering.without_strays(), k);
                (medoids, validation::label_next(embedding, &clustering, plan.seed))
            },
            || contributions(plan, &self.views.balance, &partition),
        );
        clustering.medoids = medoids;

        let validation = Validation { label_next, ..Validation::new(&classifier, known) };
        let is_forced = new_groups > 0 && support.is_forced;
        let support = Support { structure: validation.structure(), is_forced };
        let name = |&medoid: &NodeId| {
            known.names.iter().nth(classes[medoid as usize] as usize).unwrap_or("").to_owned()
        };
        let classes = clustering.medoids.iter().map(name).collect();
        Ok((
            Solution { clustering, levels: None, support, k_evidence: Vec::new(), contributions },
            Classification { classes, validation: Some(validation) },
        ))
    }

    /// The nodes that the search could not place, and from which no path leads to a known one.
    fn unreached(&self, found: &Clustering, seeds: &[u32]) -> Vec<NodeId> {
        let is_stray = |&node: &NodeId| found.placements[node as usize].is_arbitrary();
        let mut strays = Vec::from_iter(self.graph.links.nodes().filter(is_stray));
        if !strays.is_empty() {
            let islands = self.plan.network().components();
            let known =
                islands.sums(&Vec::from_iter(seeds.iter().map(|&it| f64::from(it != MISSING))));
            strays.retain(|&node| known[islands.cluster_of(node) as usize] == 0.0);
        }
        strays
    }
}

impl Clustering {
    /// Marks the nodes whose class is known.
    pub(crate) fn pin(&mut self, graph: &Graph) {
        for node in graph.known.iter().flat_map(Classes::nodes) {
            self.placements[node as usize] = Placement::Known;
            self.confidences[node as usize] = 1.0;
        }
    }
}

/// A column for each cluster of each level.
fn memberships(found: &Clustering, levels: Option<Levels>) -> SparseRows {
    let levels =
        levels.unwrap_or_else(|| Levels { clusters: vec![found.clusters.clone()], chosen: 0 });
    let (counts, of_each) = (levels.counts(), OF_ALL_LEVELS / levels.clusters.len() as f32);
    let fill = |(): &mut (), node: NodeId, row: &mut Vec<_>| {
        let mut first = 0;
        for (level, clusters) in levels.clusters.iter().enumerate() {
            let weight = of_each + OF_CHOSEN_LEVEL * f32::from(level == levels.chosen);
            let is_placed = !found.placements[node as usize].is_arbitrary();
            row.extend(is_placed.then_some((first + clusters[node as usize], weight.sqrt())));
            first += counts[level] as u32;
        }
    };
    SparseRows::from_fn((found.clusters.len(), counts.iter().sum()), || (), fill)
}

/// As many of the `found` clusters as there are beyond the `named` classes become classes too: those with
/// the most nodes for each known one. Gives some of their surest members a class, and returns how many they are.
fn seed_new_groups(found: &Clustering, named: usize, classes: &mut [u32]) -> usize {
    let known = classes.iter().filter(|&&class| class != MISSING).count();
    let without_known = |mut members: Vec<NodeId>| {
        let size = members.len();
        members.retain(|&node| classes[node as usize] == MISSING);
        let known = size - members.len();
        (!members.is_empty()).then_some((known as f32 / size as f32, members))
    };
    let mut groups = Vec::from_iter(found.members().into_iter().filter_map(without_known));
    groups.sort_by(|(a, _), (b, _)| a.total_cmp(b));
    groups.truncate(found.sizes.len().saturating_sub(named));
    for (class, (_, members)) in (named as u32..).zip(&mut groups) {
        let confidence = |node: &NodeId| found.confidences[*node as usize];
        members.sort_by(|a, b| confidence(b).total_cmp(&confidence(a)));
        for index in spaced(members.len().div_ceil(2), (known / named).max(LEAST_SEEDS)) {
            classes[members[index as usize] as usize] = class;
        }
    }
    groups.len()
}
