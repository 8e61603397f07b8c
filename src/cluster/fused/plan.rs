//! Decides once what the data are, and how much work they can afford. Nothing after this asks what
//! kind of data it has, or how much.

use std::sync::Arc;

use ndarray::{Array1, Array2, Axis};

use self::SimilarNodes::{AreEvidence, ShowIslands, ShowNothing};
use super::terms::{Terms, terms};
use crate::cluster::evidence::{DrawKind, Evidence, Posterior, Summary};
use crate::cluster::leiden::affordable_passes;
use crate::cluster::network::Network;
use crate::cluster::partition::Partition;
use crate::compute::Backend;
use crate::compute::compact::Compact;
use crate::compute::nearest::nearest_others;
use crate::error::Result;
use crate::graph::{Csr, Graph, MISSING, NodeId};
use crate::progress::Observer;
use crate::views::{Views, similar_nodes};
use crate::weigh::Balance;

/// An island is tiny if it has fewer nodes than this, no more than one cycle, and under a quarter
/// of the nodes of the largest component.
const TINY: usize = 10;
/// A graph with fewer edges than this for each node has hardly any cycles.
const FOREST_DENSITY: f64 = 1.1;
/// However often its rows repeat, a table counts as this many observations at least.
const LEAST_OBSERVATIONS: usize = 64;
/// Among similar nodes any compact patch holds a walk for one step, and only a real group holds it for so many.
const STEPS: u32 = 3;
/// So few words of a node are about as independent as the block model takes them for.
const FEW_WORDS: usize = 8;
/// The weight of a tie between clusters that only their centres give, beside that of chance.
const FAINT: f32 = 1e-6;
/// A cluster has so many others for its neighbours.
pub const NEIGHBOURING_CLUSTERS: usize = 8;

/// How a proposal's nodes are moved to the clusters that suit them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refinement {
    /// Belief propagation in the block model, for links and categories.
    Beliefs,
    /// Linear discriminant analysis in the embedding, for features and words.
    Discriminant,
    /// That, and then a few rounds of beliefs. The few words of a title say too little for the embedding.
    Both,
    /// Groups of measurements can have any shape, which both of those would cut across.
    None,
}

/// What the similar nodes say about a border.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SimilarNodes {
    /// Those of words, or beside links, mix freely within a group, as links do.
    AreEvidence,
    /// Those of measurements can be cut anywhere, so only a border that none crosses tells.
    ShowIslands,
    /// There are none, or they come from categories, each of which makes an island.
    ShowNothing,
}

/// Limits on the work. None of them changes what is looked for.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// Of the optimiser, where it divides clusters.
    pub passes: usize,
    /// Of belief propagation.
    pub rounds: usize,
    /// The rounds end once a node's belief in its cluster moves by less than this, on average.
    pub settled: f64,
    /// How many of the search's margins a proposal may be behind, and still be refined.
    pub patience: f64,
    /// Without a given k or similar nodes, one that trails seldom wins, and is slow to refine.
    pub patience_without_k: f64,
}

impl Effort {
    fn new(links: &Network, joint: Option<&Network>) -> Self {
        let passes = affordable_passes(joint.unwrap_or(links).edge_count());
        Self {
            passes: passes.min(2),
            rounds: 6 + 4 * passes,
            settled: 0.02 / passes as f64,
            patience: (passes - 1).min(3) as f64,
            patience_without_k: (passes - 1).min(if joint.is_some() { 3 } else { 1 }) as f64,
        }
    }
}

/// Its nodes are numbered by their order in `nodes`.
pub struct Plan<'a> {
    /// The nodes of the graph that it is about, sorted.
    pub nodes: Vec<NodeId>,
    pub evidence: Evidence,
    /// For each of the evidence's attributes, its index among those in use.
    pub sources: Vec<usize>,
    /// If the links do not count: a row of quantities for each node of the graph.
    pub measurements: Option<Arc<Array2<f32>>>,
    /// The links and the similar nodes as one graph, if there are similar nodes.
    joint: Option<Network>,
    /// If there are none, and the links have weights: the links with more of their contrast.
    contrasted: Option<Network>,
    /// For each node, the one that it is a copy of, or itself. Only that one has arcs.
    originals: Vec<NodeId>,
    /// It has a row for every node of the graph.
    pub embedding: Option<&'a Compact>,
    pub refinement: Refinement,
    pub similar_nodes: SimilarNodes,
    /// The block model cannot judge measurements, or baskets that mix many tastes.
    pub fits_block_model: bool,
    /// Of the walks that measure stability: one for the links, and more as far as nodes have similar ones.
    pub steps: u32,
    pub effort: Effort,
    pub seed: u64,
}

impl<'a> Plan<'a> {
    pub fn new(
        graph: &Graph,
        views: &'a Views,
        seed: u64,
        backend: Backend<'_>,
        observer: &dyn Observer,
    ) -> Result<Self> {
        // Columns have no similar nodes beside links, and need them where the links do not count.
        let by_columns = (views.similar.is_none() && views.balance.attribute_weight == 1.0)
            .then(|| similar_nodes(&views.embedding, |_| false, seed, backend, observer))
            .transpose()?;
        let similar = views.similar.as_ref().or(by_columns.as_ref());
        Ok(Self::untrained(graph, &views.balance, similar, seed).with_embedding(&views.embedding))
    }

    pub fn with_embedding(self, embedding: &'a Compact) -> Self {
        Self { embedding: Some(embedding), ..self }
    }

    pub fn untrained(graph: &Graph, balance: &Balance, similar: Option<&Csr>, seed: u64) -> Self {
        let Terms { evidence, sources, measurements } = terms(graph, balance, seed);
        let links_count = evidence.link_weight > 0.0;
        let (mut originals, mut joint, mut steps) = (Vec::from_iter(graph.links.nodes()), None, 1);
        if let Some(similar) = similar {
            originals = originals_in(similar, |node| links_count && graph.links.degree(node) > 0);
            let distinct = similar.among(|node| originals[node as usize] == node);
            let copies = crate::metrics::sizes(&originals, originals.len());
            let network = evidence.links.joined_with(&distinct, balance.similar_weight(graph));
            let with_similar = distinct.linked_nodes().count() as f64 / graph.node_count() as f64;
            let among_similar = (f64::from(STEPS) * with_similar).round() as u32;
            steps = if links_count { 1 + among_similar } else { STEPS };
            joint = Some(network.with_copies(&copies));
        }
        let has_only = |kind| evidence.attributes.iter().all(|draws| draws.kind == kind);
        let has_words = evidence.attributes.iter().any(|draws| draws.kind == DrawKind::Words);
        let draws: usize = evidence.attributes.iter().map(|draws| draws.rows.entry_count()).sum();
        let has_few_words = has_words && draws <= FEW_WORDS * graph.node_count();
        let (refinement, similar_nodes) = match joint {
            None => (Refinement::Beliefs, ShowNothing),
            _ if links_count && has_few_words => (Refinement::Both, AreEvidence),
            _ if links_count || has_words => (Refinement::Discriminant, AreEvidence),
            _ if has_only(DrawKind::Values) => (Refinement::Beliefs, ShowNothing),
            _ if has_only(DrawKind::Measurements) => (Refinement::None, ShowIslands),
            _ => (Refinement::None, ShowNothing),
        };
        Self {
            nodes: graph.links.nodes().collect(),
            effort: Effort::new(&evidence.links, joint.as_ref()),
            fits_block_model: measurements.is_none() && !graph.is_dense_two_mode(),
            embedding: None,
            refinement,
            similar_nodes,
            contrasted: Network::of_contrasted_links(&graph.links).filter(|_| joint.is_none()),
            measurements: measurements.map(Into::into),
            evidence,
            sources,
            joint,
            originals,
            steps,
            seed,
        }
    }

    /// For these links and nothing else. It has no embedding, so it can judge a partition, but not search.
    pub fn of_links(links: Network, seed: u64) -> Self {
        Self {
            nodes: links.nodes().collect(),
            originals: links.nodes().collect(),
            effort: Effort::new(&links, None),
            evidence: Evidence::of_links(links),
            sources: Vec::new(),
            measurements: None,
            joint: None,
            contrasted: None,
            embedding: None,
            refinement: Refinement::Beliefs,
            similar_nodes: ShowNothing,
            fits_block_model: true,
            steps: 1,
            seed,
        }
    }

    /// The same about some of its nodes, which are sorted.
    pub fn among(&self, nodes: &[NodeId]) -> Self {
        let original = |(index, &node): (NodeId, &NodeId)| {
            nodes.binary_search(&self.originals[node as usize]).map_or(index, |at| at as NodeId)
        };
        let (evidence, joint) =
            (self.evidence.among(nodes), self.joint.as_ref().map(|joint| joint.among(nodes)));
        Self {
            nodes: nodes.iter().map(|&node| self.nodes[node as usize]).collect(),
            effort: Effort::new(&evidence.links, joint.as_ref()),
            originals: (0..).zip(nodes).map(original).collect(),
            sources: self.sources.clone(),
            contrasted: self.contrasted.as_ref().map(|links| links.among(nodes)),
            measurements: self.measurements.clone(),
            evidence,
            joint,
            ..*self
        }
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    pub fn embedding(&self) -> &'a Compact {
        self.embedding.expect("only a plan without similar nodes may have none")
    }

    /// The graph to optimise on.
    pub fn network(&self) -> &Network {
        self.joint.as_ref().unwrap_or(&self.evidence.links)
    }

    /// The graph of the levels. Small groups are made of strong ties, which the evidence tempers.
    pub fn network_of_levels(&self) -> &Network {
        self.contrasted.as_ref().unwrap_or_else(|| self.network())
    }

    pub fn has_similar_nodes(&self) -> bool {
        self.joint.is_some()
    }

    pub fn has_only_links(&self) -> bool {
        self.joint.is_none() && self.evidence.attributes.is_empty()
    }

    /// Any tree can be cut into well-knit pieces, though no likelihood speaks for them.
    pub fn is_forest(&self) -> bool {
        let edges = self.evidence.links.edge_count() as f64;
        self.has_only_links() && edges < FOREST_DENSITY * self.node_count() as f64
    }

    pub fn summary(&self, partition: &Partition) -> Summary<'_> {
        let links = self.evidence.links.aggregated(partition);
        Summary::new(&self.evidence, links, &self.observed(partition))
    }

    /// The log-likelihood that the links and all attributes gain by a partition; 0 if that is no judge.
    pub fn gain(&self, partition: &Partition) -> f64 {
        if !self.fits_block_model {
            return 0.0;
        }
        let summary = self.summary(partition);
        summary.gain_of_links() + summary.gains_of_attributes().iter().sum::<f64>()
    }

    /// At most so many `rounds` of belief propagation; see [`Evidence::propagate`].
    pub fn propagate(&self, start: &[u32], k: usize, loyalty: f32, rounds: usize) -> Posterior {
        self.evidence.propagate(start, k, loyalty, (rounds, self.effort.settled))
    }

    /// Words are not the independent evidence that the block model takes them for, so in many rounds
    /// the beliefs would drift to other clusters than those that they are to judge.
    pub fn judging_rounds(&self) -> usize {
        if self.refinement == Refinement::Beliefs { self.effort.rounds } else { 3 }
    }

    /// With each copy in the cluster of its original.
    pub fn with_copies(&self, partition: &Partition) -> Partition {
        Partition::from_labels(self.of_originals(&partition.clusters))
    }

    /// The same for the copies that `chosen` has not parted from their originals.
    pub fn with_copies_in(&self, level: &Partition, chosen: &Partition) -> Partition {
        let cluster = |(node, &original): (NodeId, &NodeId)| {
            let is_together = chosen.cluster_of(node) == chosen.cluster_of(original);
            level.cluster_of(if is_together { original } else { node })
        };
        Partition::from_labels((0..).zip(&self.originals).map(cluster).collect())
    }

    /// For each node, its original's entry.
    pub fn of_originals<T: Copy>(&self, entries: &[T]) -> Vec<T> {
        self.originals.iter().map(|&node| entries[node as usize]).collect()
    }

    /// Each node's cluster, or [`MISSING`] if it is no observation of its own. Where every row occurs
    /// ten times, ten copies are one observation.
    pub fn observed(&self, partition: &Partition) -> Vec<u32> {
        let mut copies = crate::metrics::sizes(&self.originals, self.node_count());
        let fewest = copies.iter().copied().filter(|&count| count > 0).min().unwrap_or(1);
        let stride = fewest.min(self.node_count() / LEAST_OBSERVATIONS).max(1);
        let observe = |(&original, &cluster): (&NodeId, &u32)| {
            copies[original as usize] -= 1;
            if copies[original as usize].is_multiple_of(stride) { cluster } else { MISSING }
        };
        self.originals.iter().zip(&partition.clusters).map(observe).collect()
    }

    /// The graph of a partition's `clusters`. Among similar nodes, each is also tied faintly to those whose
    /// centres are nearest, so that islands have neighbours too.
    pub fn with_ties(&self, clusters: &Network, partition: &Partition) -> Network {
        if self.joint.is_none() {
            return clusters.clone();
        }
        let mut of_all = vec![MISSING; self.embedding().row_count()];
        for (&node, &cluster) in self.nodes.iter().zip(&partition.clusters) {
            of_all[node as usize] = cluster;
        }
        let mut centres = self.embedding().centres(&of_all, partition.k);
        // Only products above 0 are matches.
        centres.push(Axis(1), Array1::from_elem(partition.k, 1.01).view()).expect("one for each");
        let (centres, all) = (centres.as_standard_layout(), 0..partition.k);
        let nearest = nearest_others(centres.view(), &[all], NEIGHBOURING_CLUSTERS, Backend::cpu())
            .expect("the CPU cannot fail");
        let ties = clusters.nodes().flat_map(|cluster| {
            nearest.of(cluster as usize).iter().map(move |other| {
                let ends = [cluster, other.row];
                (ends, FAINT * other.product.powi(4) * clusters.by_chance(ends).max(1.0) as f32)
            })
        });
        clusters.with_edges(ties)
    }

    /// The nodes that something places: those outside tiny islands, and those that share an island with
    /// a node that has an attribute that counts.
    pub fn placeable(&self) -> Vec<NodeId> {
        let network = self.network();
        let islands = self.with_copies(&network.components());
        let sizes = islands.sizes();
        let degrees = Vec::from_iter(network.nodes().map(|node| network.arcs(node).len() as f64));
        let largest = sizes.iter().copied().max().unwrap_or(0);
        let is_sizeable = |(&size, arcs): (&usize, f64)| {
            size >= TINY || arcs > 2.0 * size as f64 || size > 1 && 4 * size >= largest
        };
        let mut is_placed =
            Vec::from_iter(sizes.iter().zip(islands.sums(&degrees)).map(is_sizeable));
        for node in network.nodes() {
            let has_values =
                self.evidence.attributes.iter().any(|draws| !draws.rows.row(node).is_empty());
            let is_seen =
                self.embedding.is_none_or(|rows| !rows.is_zero(self.nodes[node as usize]));
            is_placed[islands.cluster_of(node) as usize] |= has_values && is_seen;
        }
        network.nodes().filter(|&node| is_placed[islands.cluster_of(node) as usize]).collect()
    }
}

/// A node without links that is similar to just one earlier node is a copy of it.
fn originals_in(similar: &Csr, is_linked: impl Fn(NodeId) -> bool) -> Vec<NodeId> {
    let original = |node: NodeId| match *similar.neighbours(node) {
        [only] if only < node && !is_linked(node) => only,
        _ => node,
    };
    similar.nodes().map(original).collect()
}
