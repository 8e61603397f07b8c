//! Places a newer graph's new nodes in a saved run's clusters.
//!
//! A node's neighbours and attributes each give the clusters a score. How much each counts is fitted on
//! the saved nodes, so it follows whatever made the clusters. A node that fits even its best cluster worse
//! than nearly all members do stays unplaced.

mod classifier;
mod judge;
mod measures;
mod misfits;
mod tallies;
mod units;

use std::sync::Arc;

use ndarray::Array2;
use rayon::prelude::*;

use super::{Grouping, Model, State};
use crate::cluster::fused::Classification;
use crate::cluster::points::unit_rows;
use crate::cluster::{Clustering, Placement};
use crate::compute::dense;
use crate::error::{Error, Result};
use crate::graph::{Graph, LEAST_BINDING, MISSING, NodeId, category_key};
use crate::message::{Setting, message};
use crate::profile::Name;
use crate::profile::layout::NodeLayout;
use crate::progress::Observer;
use crate::words::quoted;
use classifier::{Classifier, Decision};
use judge::{Judge, Standing, find_again};
use misfits::Gauge;
use tallies::Subject;

/// New nodes hear from each other in rounds: a few, and more while that reaches further nodes.
const LEAST_ROUNDS: usize = 4;
const MOST_ROUNDS: usize = 50;

/// The nodes whose class is known, but which `clusters` has elsewhere, each with its class's cluster.
fn misplaced(graph: &Graph, saved: &Grouping, clusters: &[u32]) -> Result<Vec<(NodeId, u32)>> {
    let Some(known) = &graph.known else { return Ok(Vec::new()) };
    let keys = Vec::from_iter((0..saved.names.len()).map(|it| saved.class(it).map(category_key)));
    let mut misplaced = Vec::new();
    for (node, class) in known.nodes().filter_map(|node| Some((node, known.name_of(node)?))) {
        let key = Some(category_key(class));
        if keys.get(clusters[node as usize] as usize) != Some(&key) {
            let cluster = keys.iter().position(|other| *other == key).ok_or_else(|| {
                let [id, class] = [graph.ids.get(node), class].map(quoted);
                let problem =
                    format!("the saved run has no class {class}, which the node {id} has");
                Error::input(problem, message!["Train again with ", Setting::Previous, "."])
            })?;
            misplaced.push((node, cluster as u32));
        }
    }
    Ok(misplaced)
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
    pub(crate) fn assign(&self, mut graph: Graph, observer: &dyn Observer) -> Result<Self> {
        let saved = self.require_grouping()?;
        let old = &saved.clustering;
        let earlier = self.find_known(&graph)?;
        let is_batch = self.graph.is_plain_table()
            && self.new_nodes().is_some_and(|new| 2 * new.len() > self.graph.node_count());
        if old.placed_count() == 0 {
            let problem = "the saved run holds only rows that fitted no cluster";
            return Err(Error::input(problem, "Assign from the run that was trained."));
        } else if is_batch {
            observer.note("the saved run holds only a batch of rows, which is too little to refuse any by; the run that was trained knows more");
        }
        graph.keep_known_of(&self.graph, &earlier);
        let has_rings = self.graph.has_only_identifier_links() && old.unplaced().is_some();
        let least_weight = if has_rings { LEAST_BINDING } else { 0.0 };
        let known = Standing {
            least_weight,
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
        let encoders = self.graph.attributes.encoders(self.graph.node_count());
        let pairs = find_again(&encoders, &graph, observer);
        let judge = Judge::new(self, old, &pairs, graph.node_count());
        let (classifier, gauge) = rayon::join(
            || Classifier::new(&judge, &known, old.unplaced()),
            || Gauge::new((self, old), &judge, &known, graph.node_count()),
        );

        let earlier_rows = Vec::from_iter(earlier.iter().map(|node| node.unwrap_or(0)));
        let mut standing = Standing {
            least_weight,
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
        let pinned = misplaced(&graph, saved, &standing.clusters)?;
        for &(node, cluster) in &pinned {
            let node = node as usize;
            (standing.clusters[node], standing.vote_weights[node]) = (cluster, 1.0);
            (placements[node], confidences[node]) = (Placement::Known, 1.0);
            standing.vectors.row_mut(node).assign(&judge.centres.row(cluster as usize));
        }
        // An unplaced node has no cluster to keep, and may have gained a link to one.
        let is_open = |&node: &NodeId| match placements[node as usize] {
            Placement::Nowhere => true,
            placement => placement != Placement::Known && earlier[node as usize].is_none(),
        };
        let mut open_nodes = Vec::from_iter(graph.links.nodes().filter(is_open));
        let nominate = |&node: &NodeId| (node, judge.nominees(Subject::Newer(node)));
        let mut unsettled: Vec<_> = open_nodes.par_iter().map(nominate).collect();
        for round in 1..=MOST_ROUNDS {
            observer.proceed()?;
            let decide = |(node, nominees): &(NodeId, Vec<u32>)| {
                classifier.decide(&standing, *node, nominees)
            };
            let decisions: Vec<_> = unsettled.par_iter().map(decide).collect();
            let mut reaches_more = false;
            for (&(node, _), decision) in unsettled.iter().zip(decisions) {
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
            if round == 1 {
                let is_open = |other: &NodeId| open_nodes.binary_search(other).is_ok();
                unsettled.retain(|&(node, _)| graph.links.neighbours(node).iter().any(is_open));
            } else if round >= LEAST_ROUNDS && !reaches_more {
                break;
            }
        }

        let mut misfits =
            self.misfits().map_or(vec![0.0; earlier.len()], |it| carried(&earlier, it, 0.0));
        open_nodes.retain(|&node| {
            earlier[node as usize].is_none() || placements[node as usize] == Placement::Links
        });
        let unplaced = old.placed_count();
        for (&node, misfit) in open_nodes.iter().zip(gauge.misfits(&standing, &open_nodes)) {
            let node = node as usize;
            let misfit = if is_batch { misfit.min(1.0) } else { misfit };
            misfits[node] = misfit;
            // On a map, every node is in a unit.
            if misfit > 1.0 && on_map.is_none() {
                standing.clusters[node] = unplaced as u32;
                (placements[node], confidences[node]) = (Placement::Nowhere, 0.0);
            }
        }

        let map = on_map.map(|(map, known)| {
            Box::new(self.place_on(map, (&graph, &pairs), &earlier, known, &standing))
        });
        let Standing { clusters, vectors: mut embedding, .. } = standing;
        self.restore_lengths(&mut embedding, &earlier);
        let (mut clustering, order) = Clustering::ordered(
            &embedding,
            clusters,
            placements,
            confidences,
            unplaced + 1,
            &new_nodes,
        );
        clustering.pin(&graph);
        let number =
            |&cluster: &usize| old.numbers.get(cluster).copied().unwrap_or(saved.next_number);
        clustering.numbers = order.iter().map(number).collect();
        // A batch of new rows is no sample of the table that a name is about.
        let name = |&cluster: &usize| match saved.names.get(cluster) {
            Some(name) if self.graph.is_plain_table() => name.clone(),
            Some(name) => name.carried(true),
            None => Name::default(),
        };
        let classification = saved.classification.as_ref().map(|_| Classification {
            classes: order.iter().map(|&it| saved.class(it).unwrap_or("").to_owned()).collect(),
            validation: None,
        });
        let grouping = Grouping {
            next_number: saved.next_number
                + u32::from(clustering.numbers.contains(&saved.next_number)),
            clustering,
            names: order.iter().map(name).collect(),
            // The new nodes are placed at the chosen level alone.
            levels: None,
            classification,
            ..saved.clone()
        };
        drop(gauge);
        let layout = NodeLayout::new(&embedding, self.settings.embed.seed);
        let mut origin = self.origin.clone();
        origin.has_integer_ids &= graph.ids.iter().all(|id| id.parse::<i128>().is_ok());
        Ok(Self {
            graph: Arc::new(graph),
            settings: self.settings.clone(),
            embedding: Arc::new(embedding),
            state: State::Assigned { grouping, layout, new_nodes, misfits, map },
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
