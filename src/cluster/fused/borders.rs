//! Tells the borders between clusters that the data show from those that chance would explain.
//!
//! Two clusters are *distinct* if, as a data set of their own, they save more in describing their
//! links and values than it costs to say who is in which; or if their measurements have a valley
//! between them. An optimiser's pieces of one group are neither.

use hashbrown::HashSet;
use rayon::prelude::*;

use super::plan::{NEIGHBOURING_CLUSTERS, Plan, SimilarNodes};
use super::valley::valley_depth;
use crate::cluster::evidence::Summary;
use crate::cluster::network::Network;
use crate::cluster::partition::Partition;
use crate::cluster::points::members;
use crate::graph::NodeId;

/// The depth of a valley that keeps two clusters apart. Chance seldom leaves a deeper one.
const DEEP: f64 = 4.0;
/// The best of many borders gets deeper by chance than a given one.
const DEEPEST_OF_MANY: f64 = 4.5;
/// A node's similar nodes are as much evidence as so many links.
const LINKS_OF_SIMILAR: f64 = 16.0;
/// Fewer rows than this can lie apart from the rest by chance.
const LEAST_ISLAND: f64 = 32.0;

/// What the tests need to know of some clusters.
struct Clusters<'a> {
    plan: &'a Plan<'a>,
    summary: Summary<'a>,
    /// Their graph in the plan's network, and the same with ties between islands.
    network: Network,
    neighbours: Network,
    /// Each one's rows among the plan's measurements, if it has any.
    rows: Vec<Vec<NodeId>>,
}

impl<'a> Clusters<'a> {
    fn new(plan: &'a Plan<'a>, partition: &Partition) -> Self {
        let (observed, summary) = (plan.observed(partition), plan.summary(partition));
        let joint = plan.has_similar_nodes().then(|| plan.network().aggregated(partition));
        let network = joint.unwrap_or_else(|| summary.links.clone());
        let mut rows = members(&observed, plan.measurements.as_ref().map_or(0, |_| partition.k));
        rows.iter_mut().flatten().for_each(|node| *node = plan.nodes[*node as usize]);
        let neighbours = plan.with_ties(&network, partition);
        Self { plan, summary, network, neighbours, rows }
    }

    fn grouped(&self, grouping: &Partition) -> Self {
        let mut rows = vec![Vec::new(); grouping.k];
        for (nodes, &group) in self.rows.iter().zip(&grouping.clusters) {
            rows[group as usize].extend(nodes);
        }
        Self {
            plan: self.plan,
            summary: self.summary.grouped(grouping),
            network: self.network.aggregated(grouping),
            neighbours: self.neighbours.aggregated(grouping),
            rows,
        }
    }

    fn are_distinct(&self, pair: [u32; 2], deep: f64) -> bool {
        let Self { plan, summary, network, .. } = self;
        let is_sizeable = |cluster: u32| summary.sizes[cluster as usize] >= LEAST_ISLAND;
        let by_similar_nodes = match plan.similar_nodes {
            SimilarNodes::AreEvidence => summary.saves_apart_in(network, LINKS_OF_SIMILAR, pair),
            // Two rings have no valley along any line.
            SimilarNodes::ShowIslands => {
                network.weight_between(pair) == 0.0 && pair.into_iter().all(is_sizeable)
            }
            SimilarNodes::ShowNothing => false,
        };
        let rows = || pair.map(|cluster| &self.rows[cluster as usize][..]);
        by_similar_nodes
            || summary.saves_apart(pair)
            || plan.measurements.as_ref().is_some_and(|all| valley_depth(all.view(), rows()) > deep)
    }

    /// One round: of each of these `pairs` that is not distinct, the smaller joins the larger. A cluster can
    /// double at most, so that none bridges two that are distinct. Also returns the distinct pairs.
    fn merger(&self, pairs: &[[u32; 2]], deep: f64) -> (Partition, Vec<[u32; 2]>) {
        let sizes = &self.summary.sizes;
        let (mut homes, mut room) = (Vec::from_iter(self.network.nodes()), sizes.clone());
        let by_size = |pair: [u32; 2]| {
            let [a, b] = pair.map(|cluster| cluster as usize);
            if sizes[a] < sizes[b] { [a, b] } else { [b, a] }
        };
        let is_open = |pair: [u32; 2], room: &[f64]| {
            let [small, large] = by_size(pair);
            room[small] == sizes[small] && sizes[small] <= room[large]
        };
        let mut distinct = Vec::new();
        for batch in pairs.chunks(16 + pairs.len() / 64) {
            let open = batch.par_iter().filter(|&&pair| is_open(pair, &room));
            let tested: Vec<_> = open.map(|&pair| (pair, self.are_distinct(pair, deep))).collect();
            for (pair, is_distinct) in tested {
                let [small, large] = by_size(pair);
                if is_distinct {
                    distinct.push(pair);
                } else if is_open(pair, &room) {
                    homes[small] = large as u32;
                    (room[small], room[large]) = (-1.0, room[large] - sizes[small].max(0.5));
                }
            }
        }
        (Partition::from_labels(homes), distinct)
    }
}

/// Merges neighbouring clusters, the most tightly linked first, until all are distinct.
pub fn merge_by_chance(plan: &Plan<'_>, partition: &Partition) -> Partition {
    merged(plan, partition, DEEP)
}

/// Whether any border is real.
pub fn has_border(plan: &Plan<'_>, partition: &Partition) -> bool {
    merged(plan, partition, DEEPEST_OF_MANY).k > 1
}

fn merged(plan: &Plan<'_>, partition: &Partition, deep: f64) -> Partition {
    let mut clusters = Clusters::new(plan, partition);
    let (mut grouping, mut known_distinct) = (Partition::singletons(partition.k), HashSet::new());
    loop {
        let parts = grouping.members();
        // A cluster's first part and their number tell it from every other, now or later.
        let key = |pair: [u32; 2]| pair.map(|group| (parts.of(group)[0], parts.of(group).len()));
        let mut pairs = clusters.neighbours.tightest_pairs(NEIGHBOURING_CLUSTERS);
        pairs.retain(|&pair| !known_distinct.contains(&key(pair)));
        let (merger, distinct) = clusters.merger(&pairs, deep);
        if merger.k == grouping.k {
            return partition.grouped(&grouping);
        }
        known_distinct.extend(distinct.into_iter().map(key));
        (clusters, grouping) = (clusters.grouped(&merger), grouping.grouped(&merger));
    }
}
