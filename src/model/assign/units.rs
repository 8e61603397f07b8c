//! Places new nodes on a saved map's grid, each in a unit of the cluster that it was given.

use rayon::prelude::*;

use super::carried;
use super::classifier::Classifier;
use super::judge::{Judge, Pair, Standing};
use crate::best::highest;
use crate::cluster::Clustering;
use crate::cluster::points::members;
use crate::graph::{Graph, NodeId};
use crate::model::Model;
use crate::som::SomMap;

impl Model {
    /// `known` and `newer` are the standings of the saved and the newer graph in the saved clusters.
    pub(super) fn place_on(
        &self,
        map: &SomMap,
        (graph, pairs): (&Graph, &[Pair<'_>]),
        earlier: &[Option<NodeId>],
        mut known: Standing<'_>,
        newer: &Standing<'_>,
    ) -> SomMap {
        let old = self.clustering().expect("nodes are placed in clusters");
        let (by_unit, units) = Clustering::ordered(
            &self.embedding,
            map.units.clone(),
            old.placements.clone(),
            old.confidences.clone(),
            map.grid.units(),
            &[],
        );
        known.clusters.clone_from(&by_unit.clusters);
        let judge = Judge::new(self, &by_unit, pairs, graph.node_count());
        let classifier = Classifier::new(&judge, &known, None);
        let clusters = Vec::from_iter(by_unit.medoids.iter().map(|&it| old.clusters[it as usize]));
        let units_in = members(&clusters, old.sizes.len());
        let standing = Standing {
            links: &graph.links,
            least_weight: newer.least_weight,
            clusters: carried(earlier, &by_unit.clusters, 0),
            vote_weights: carried(earlier, &known.vote_weights, 0.0),
            vectors: newer.vectors.clone(),
        };
        let unit_of = |node: NodeId| {
            if let Some(was) = earlier[node as usize] {
                return map.units[was as usize];
            }
            let candidates = &units_in[newer.clusters[node as usize] as usize];
            let (probabilities, _) = classifier.probabilities(&standing, node, candidates);
            let (best, _) = highest(probabilities.iter().take(candidates.len()));
            units[candidates[best] as usize] as u32
        };
        SomMap { units: graph.links.nodes().into_par_iter().map(unit_of).collect(), ..map.clone() }
    }
}
