//! Places new nodes on a saved map's grid, each in a unit of the cluster that it was given.

use rayon::prelude::*;

use super::judge::{Judge, Standing};
use super::{Classifier, carried};
use crate::best::highest;
use crate::cluster::Clustering;
use crate::graph::{Graph, NodeId};
use crate::model::Model;
use crate::progress::Silent;
use crate::som::SomMap;

impl Model {
    /// `known` and `newer` are the standings of the saved and the newer graph in the saved clusters.
    pub(super) fn place_on(
        &self,
        map: &SomMap,
        graph: &Graph,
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
        );
        known.clusters.clone_from(&by_unit.clusters);
        let classifier = Classifier::fit(Judge::new(self, &by_unit, graph, &Silent), &known, None);
        let standing = Standing {
            links: &graph.links,
            clusters: carried(earlier, &by_unit.clusters, 0),
            vote_weights: carried(earlier, &known.vote_weights, 0.0),
            vectors: newer.vectors.clone(),
        };
        let unit_of = |node: NodeId| {
            if let Some(was) = earlier[node as usize] {
                return map.units[was as usize];
            }
            let (probabilities, _) = classifier.probabilities(&standing, node);
            let within_cluster =
                by_unit.medoids.iter().zip(probabilities).map(|(&medoid, share)| {
                    if old.clusters[medoid as usize] == newer.clusters[node as usize] {
                        share
                    } else {
                        -1.0
                    }
                });
            units[highest(within_cluster).0] as u32
        };
        SomMap { units: graph.links.nodes().into_par_iter().map(unit_of).collect(), ..map.clone() }
    }
}
