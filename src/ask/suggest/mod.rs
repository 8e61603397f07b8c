//! Links that do not exist yet, ranked by a blend that is fitted on the graph's own hidden edges.
//!
//! The embedding is no part of the blend: it was trained on the hidden edges too, so the fit would
//! trust it far too much.

mod blend;
mod likeness;
mod paths;

use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::ScoredPair;
use crate::compute::pool::Pool;
use crate::compute::rng::{Purpose, sequence};
use crate::error::{Error, Result};
use crate::graph::{Csr, Graph, NodeId};
use crate::model::{Model, Trained};
use crate::progress::Observer;
use crate::words::{count, quoted_list};
use blend::{Blend, Example};
use likeness::Likeness;
use paths::{CANDIDATES, Finder, Scratch};

/// One of so many folds of the edges is hidden at a time. A small graph hides each in turn.
const FOLDS: usize = 10;
/// The blend is fitted on about so many nodes that have lost a link.
const EXAMPLES: usize = 6000;
const BATCH: usize = 256;

impl Model {
    /// For each of `nodes`, up to `top` others that it is likeliest to lack a link to, the likeliest
    /// first. A score is the chance of that link, if a tenth of all links are missing.
    pub fn suggest(
        &self,
        nodes: &[NodeId],
        top: usize,
        observer: &dyn Observer,
    ) -> Result<Vec<ScoredPair>> {
        let graph = &*self.graph;
        if graph.links.edge_count() == 0 {
            let remedy = "Ask for the similar nodes instead.";
            return Err(Error::input("the run has no links to learn from", remedy));
        }
        // Similar nodes are found from the features alone, but for a two-mode graph's.
        let views = self.trained().and_then(Trained::views).filter(|_| graph.two_mode.is_none());
        let likeness = Likeness::new(graph, views.and_then(|views| views.similar.as_ref()));
        let seed = self.settings.embed.seed;
        let (blend, finder) = rayon::join(
            || {
                examples(graph, &likeness, seed, observer)
                    .map(|examples| Blend::fit(&examples, seed))
            },
            || Finder::new(graph, &graph.links, &likeness),
        );
        let (blend, scratches) = (blend?, Pool::new(|| Scratch::new(&finder)));
        let of_batch = |batch: &[NodeId]| {
            observer.proceed()?;
            let mut pairs = Vec::new();
            scratches.with(|scratch| {
                for &node in batch {
                    let found = finder.candidates(node, CANDIDATES.max(top), scratch);
                    let scored = blend.chances(&found.clues).into_iter().zip(found.nodes);
                    pairs.extend(ScoredPair::highest(node, scored.collect(), top));
                }
            });
            Ok(pairs)
        };
        let pairs = nodes.par_chunks(BATCH).map(of_batch).collect::<Result<Vec<_>>>()?.concat();
        note_unanswered(graph, nodes, &pairs, observer);
        Ok(pairs)
    }
}

fn note_unanswered(graph: &Graph, nodes: &[NodeId], pairs: &[ScoredPair], observer: &dyn Observer) {
    let mut is_answered = vec![false; graph.node_count()];
    pairs.iter().for_each(|pair| is_answered[pair.node as usize] = true);
    let unanswered = Vec::from_iter(nodes.iter().filter(|&&node| !is_answered[node as usize]));
    if !unanswered.is_empty() {
        observer.note(format!(
            "no suggestion for {}, for want of links that lead to a new node: {}",
            count(unanswered.len(), "node"),
            quoted_list(unanswered.iter().map(|&&node| graph.ids.get(node)), 5)
        ));
    }
}

/// The candidates of some nodes in a graph that lacks some edges, and which of them those were.
fn examples(
    graph: &Graph,
    likeness: &Likeness<'_>,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Vec<Example>> {
    let mut random = sequence(seed, Purpose::Suggestions, 0);
    let mut edges = Vec::from_iter(graph.links.edges().map(|(a, b, _)| [a, b]));
    edges.shuffle(&mut random);
    let (mut examples, mut useful) = (Vec::new(), 0);
    let fold_size = edges.len().div_ceil(FOLDS);
    for (fold, hidden) in edges.chunks(fold_size).enumerate() {
        observer.proceed()?;
        let start = fold * fold_size;
        let kept = [&edges[..start], &edges[start + hidden.len()..]].concat();
        let kept = Csr::from_pairs(graph.node_count(), kept);
        let finder = Finder::new(graph, &kept, likeness);
        let mut sample = Vec::from_iter(graph.links.linked_nodes());
        sample.shuffle(&mut random);
        // Those that lost nothing tell only how rare a missing link is.
        let is_wanted = |&node: &NodeId| {
            useful += usize::from(kept.degree(node) < graph.links.degree(node));
            useful <= EXAMPLES
        };
        let sample = Vec::from_iter(sample.into_iter().take_while(is_wanted));
        let scratches = Pool::new(|| Scratch::new(&finder));
        examples.par_extend(sample.into_par_iter().map(|node| {
            let found = scratches.with(|scratch| finder.candidates(node, CANDIDATES, scratch));
            let is_link = |&other: &NodeId| graph.links.weight_between(node, other) > 0.0;
            Example { are_links: found.nodes.iter().map(is_link).collect(), clues: found.clues }
        }));
        if 2 * useful >= EXAMPLES {
            break;
        }
    }
    examples.retain(|example| !example.clues.is_empty());
    Ok(examples)
}
