//! Places a newer graph's new nodes in a saved run's clusters.
//!
//! A node's neighbours and attributes each give a score for every cluster. How much each counts is
//! fitted on the saved nodes, so it follows whatever made the clusters.

mod judge;
mod tallies;
mod units;

use std::sync::Arc;

use ndarray::{Array1, Array2};
use rayon::prelude::*;

use super::{Grouping, Model, State};
use crate::best::highest;
use crate::cluster::points::unit_rows;
use crate::cluster::{Clustering, Placement};
use crate::compute::dense;
use crate::compute::regression::{self, Example};
use crate::compute::rng::spaced;
use crate::error::Result;
use crate::graph::{Graph, MISSING, NodeId};
use crate::profile::Name;
use crate::profile::layout::NodeLayout;
use crate::progress::Observer;
use judge::{Judge, Standing, Verdict, forget_links};
use tallies::Subject;

/// The weights are fitted on about this many nodes, and fewer where there are many clusters.
const EXAMPLES: usize = 4000;
const EXAMPLE_SCORES: usize = 400_000;
/// New nodes hear from each other in rounds: a few, and more while that reaches further nodes.
const LEAST_ROUNDS: usize = 4;
const MOST_ROUNDS: usize = 50;

/// A judge, and the fitted weights of its sources.
struct Classifier<'a> {
    judge: Judge<'a>,
    with_links: Array1<f32>,
    /// Beside the links, attributes may count for nothing; without them, they are all there is.
    without_links: Array1<f32>,
    /// The cluster of the nodes that nothing places, if the saved run has one.
    unplaced: Option<usize>,
}

/// Where a new node goes.
struct Decision {
    cluster: u32,
    probability: f32,
    /// Of unit length.
    vector: Array1<f32>,
    placement: Placement,
}

impl<'a> Classifier<'a> {
    fn fit(judge: Judge<'a>, saved: &Standing<'_>, unplaced: Option<usize>) -> Self {
        let wanted = EXAMPLES.min(EXAMPLE_SCORES / judge.centres.nrows()).max(100);
        let example = |node: NodeId| {
            let cluster = saved.clusters[node as usize];
            let scores = judge.verdict(saved, Subject::Saved { node, cluster }).scores;
            Example { scores, class: cluster as usize }
        };
        let sample = spaced(saved.clusters.len(), wanted).into_par_iter();
        let mut examples: Vec<_> = sample.map(example).collect();
        let with_links = regression::fit(&examples);
        examples.iter_mut().for_each(|example| forget_links(&mut example.scores));
        Self { judge, with_links, without_links: regression::fit(&examples), unplaced }
    }

    fn probabilities(&self, standing: &Standing<'_>, node: NodeId) -> (Array1<f32>, Verdict) {
        let verdict = self.judge.verdict(standing, Subject::Newer(node));
        let has_links = verdict.placement == Placement::Links;
        let weights = if has_links { &self.with_links } else { &self.without_links };
        (regression::probabilities(&verdict.scores, weights), verdict)
    }

    fn decide(&self, standing: &Standing<'_>, node: NodeId) -> Decision {
        let (mut probabilities, Verdict { surroundings: mut vector, placement, .. }) =
            self.probabilities(standing, node);
        // A link to a cluster places a node, however many are unplaced.
        if let Some(unplaced) = self.unplaced.filter(|_| placement == Placement::Links) {
            probabilities += f32::MIN_POSITIVE;
            probabilities[unplaced] = 0.0;
            probabilities /= probabilities.sum();
        }
        let (likeliest, _) = highest(&probabilities);
        let cluster =
            if placement == Placement::Size { self.unplaced.unwrap_or(0) } else { likeliest };
        vector.scaled_add(0.5, &probabilities.dot(&self.judge.centres));
        vector /= vector.dot(&vector).sqrt().max(1e-12);
        if Some(cluster) == self.unplaced {
            return Decision {
                cluster: cluster as u32,
                probability: 0.0,
                vector,
                placement: Placement::Nowhere,
            };
        }
        Decision { cluster: cluster as u32, probability: probabilities[cluster], vector, placement }
    }
}

/// For each node of the newer graph, its entry of `values` if the saved run had it.
fn carried<T: Copy>(earlier: &[Option<NodeId>], values: &[T], if_new: T) -> Vec<T> {
    earlier.iter().map(|node| node.map_or(if_new, |node| values[node as usize])).collect()
}

impl Model {
    /// Each node of `graph` among the saved ones. A plain table's row is known only by its values.
    pub(crate) fn find_known(&self, graph: &Graph) -> Result<Vec<Option<NodeId>>> {
        if self.graph.is_plain_table() {
            graph.find_rows_in(&self.graph)
        } else {
            graph.find_in(&self.graph)
        }
    }

    /// The model of `graph`, in which known nodes keep their clusters and vectors.
    pub(crate) fn assign(&self, graph: Graph, observer: &dyn Observer) -> Result<Self> {
        let saved = self.require_grouping()?;
        let old = &saved.clustering;
        let earlier = self.find_known(&graph)?;
        let known = Standing {
            links: &self.graph.links,
            clusters: old.clusters.clone(),
            // An unplaced node has no cluster to speak for.
            vote_weights: old
                .placements
                .iter()
                .map(|&placement| f32::from(placement != Placement::Nowhere))
                .collect(),
            vectors: unit_rows(&self.embedding, &Vec::from_iter(self.graph.links.nodes())),
        };
        let classifier =
            Classifier::fit(Judge::new(self, old, &graph, observer), &known, old.unplaced());

        let earlier_rows = Vec::from_iter(earlier.iter().map(|node| node.unwrap_or(0)));
        let mut standing = Standing {
            links: &graph.links,
            clusters: carried(&earlier, &old.clusters, MISSING),
            vote_weights: carried(&earlier, &known.vote_weights, 0.0),
            vectors: dense::select(known.vectors.view(), &earlier_rows),
        };
        let on_map = self.map().map(|map| (map, known));
        let mut placements = carried(&earlier, &old.placements, Placement::Size);
        let mut confidences = carried(&earlier, &old.confidences, 0.0);
        let new_nodes: Vec<NodeId> =
            graph.links.nodes().filter(|&node| earlier[node as usize].is_none()).collect();
        // An unplaced node has no cluster to keep, and may have gained a link to one.
        let is_open = |&node: &NodeId| {
            earlier[node as usize].is_none() || placements[node as usize] == Placement::Nowhere
        };
        let open_nodes = Vec::from_iter(graph.links.nodes().filter(is_open));
        for round in 1..=MOST_ROUNDS {
            observer.proceed()?;
            let decisions: Vec<_> =
                open_nodes.par_iter().map(|&node| classifier.decide(&standing, node)).collect();
            let mut reaches_more = false;
            for (&node, decision) in open_nodes.iter().zip(decisions) {
                let Decision { cluster, probability, vector, placement } = decision;
                let node = node as usize;
                if earlier[node].is_some() && placement != Placement::Links {
                    continue;
                }
                reaches_more |= placements[node] != placement;
                placements[node] = placement;
                confidences[node] = probability;
                standing.clusters[node] = cluster;
                standing.vote_weights[node] =
                    if placement == Placement::Size { 0.0 } else { probability };
                standing.vectors.row_mut(node).assign(&vector);
            }
            if round >= LEAST_ROUNDS && !reaches_more {
                break;
            }
        }

        let map = on_map
            .map(|(map, known)| Box::new(self.place_on(map, &graph, &earlier, known, &standing)));
        let Standing { clusters, vectors: mut embedding, .. } = standing;
        self.restore_lengths(&mut embedding, &earlier);
        let (clustering, order) =
            Clustering::ordered(&embedding, clusters, placements, confidences, old.sizes.len());
        let numbers = order.iter().map(|&cluster| old.numbers[cluster]).collect();
        // A batch of new rows is no sample of the table that a name is about.
        let name = |name: &Name| {
            if self.graph.is_plain_table() { name.clone() } else { name.carried(true) }
        };
        let grouping = Grouping {
            clustering: Clustering { numbers, ..clustering },
            names: order.iter().map(|&cluster| name(&saved.names[cluster])).collect(),
            // The new nodes are placed at the chosen level alone.
            levels: None,
            ..saved.clone()
        };
        let layout = NodeLayout::new(&embedding, self.settings.embed.seed);
        let mut origin = self.origin.clone();
        origin.has_integer_ids &= graph.ids.iter().all(|id| id.parse::<i128>().is_ok());
        Ok(Self {
            graph: Arc::new(graph),
            settings: self.settings.clone(),
            embedding: Arc::new(embedding),
            state: State::Assigned { grouping, layout, new_nodes, map },
            origin,
        })
    }

    /// Gives known nodes their saved vectors back, and new nodes the mean length of those.
    fn restore_lengths(&self, unit_vectors: &mut Array2<f32>, earlier: &[Option<NodeId>]) {
        let lengths = self.embedding.outer_iter().map(|row| f64::from(row.dot(&row).sqrt()));
        let mean_length = (lengths.sum::<f64>() / self.embedding.nrows() as f64) as f32;
        for (mut row, earlier) in unit_vectors.outer_iter_mut().zip(earlier) {
            match earlier {
                Some(node) => row.assign(&self.embedding.row(*node as usize)),
                None => row *= mean_length,
            }
        }
    }
}
