//! Scores the clusters that a node could be in, by each source of evidence.

use std::collections::BTreeSet;

use ndarray::{Array1, Array2, ArrayView1, s};

use super::tallies::{Subject, Tallies};
use crate::best::highest_few;
use crate::cluster::kmeans::kmeans;
use crate::cluster::points::{centres, members};
use crate::cluster::{Clustering, Placement};
use crate::graph::{
    Attribute, AttributeKind, Csr, Encoder, Graph, NodeId, Weighting, category_key,
};
use crate::model::Model;
use crate::progress::Observer;
use crate::words::{count, quoted, quoted_list};

/// The rows of a node's scores. Each block of features has one more, after these.
const SIZE: usize = 0;
const VOTES: usize = 1;
const VOTE_ODDS: usize = 2;
const DIRECTION: usize = 3;
const IS_REST: usize = 4;
const COLUMNS: usize = 5;
/// Up to so many clusters are all scored. Among more, so many of a node's neighbours' are, and those that
/// its attributes nominate.
const FEW_CLUSTERS: usize = 64;
const LINKED_CLUSTERS: usize = 16;

/// A saved run's encoder, and the same attribute in the newer graph.
pub type Pair<'a> = (&'a Encoder<'a>, Attribute<'a>);

/// Where the nodes of one graph stand so far.
pub struct Standing<'a> {
    pub links: &'a Csr,
    /// A link of this weight or less speaks for no cluster.
    pub least_weight: f64,
    /// Of no account while a node's vote has no weight.
    pub clusters: Vec<u32>,
    /// How much a node's cluster counts with its neighbours.
    pub vote_weights: Vec<f32>,
    /// Of unit length.
    pub vectors: Array2<f32>,
}

/// What is known about one node.
pub struct Verdict {
    /// A row for each source, and a column for each candidate. If there are other clusters, a last column
    /// stands for them all.
    pub scores: Array2<f32>,
    /// The mean vector of its neighbours.
    pub surroundings: Array1<f32>,
    /// What there was to go by.
    pub placement: Placement,
}

/// The neighbours that speak for a cluster, and how much.
pub fn votes(standing: &Standing<'_>, node: NodeId) -> impl Iterator<Item = (NodeId, f32)> {
    let links = standing.links;
    let heaviest = links.arcs(node).map(|arc| links.weight(arc)).fold(0.0, f64::max);
    let vote = move |(arc, &other): (usize, &NodeId)| {
        let weight = Some(links.weight(arc)).filter(|&weight| weight > standing.least_weight);
        (other, standing.vote_weights[other as usize] * (weight.unwrap_or(0.0) / heaviest) as f32)
    };
    links.arcs(node).zip(links.neighbours(node)).map(vote).filter(|&(_, vote)| vote > 0.0)
}

pub struct Judge<'a> {
    sizes: &'a [usize],
    nodes: usize,
    pub centres: Array2<f32>,
    pub pairs: &'a [Pair<'a>],
    /// A few columns are near enough to independent, so their likelihoods add up to one source.
    columns: Tallies,
    /// For each of the other pairs.
    pub feature_blocks: Vec<Tallies>,
}

impl<'a> Judge<'a> {
    pub fn new(
        saved: &Model,
        clustering: &'a Clustering,
        pairs: &'a [Pair<'a>],
        newer_nodes: usize,
    ) -> Self {
        let (columns, blocks): (Vec<_>, Vec<_>) = pairs
            .iter()
            .partition(|(encoder, _)| encoder.attribute().kind() == AttributeKind::Column);
        let k = clustering.sizes.len();
        let centres = centres(saved.embedding.view(), &clustering.clusters, k);
        let groups = (k > FEW_CLUSTERS && !pairs.is_empty()).then(|| {
            let count = 2 * k.isqrt();
            let groups = kmeans(centres.view(), count, 1, saved.settings.embed.seed);
            let mut groups =
                members(&Vec::from_iter(groups.iter().map(|&it| it.min(count as u32))), count + 1);
            groups.retain(|group| !group.is_empty());
            groups
        });
        let tally = |pairs: &[_], weighting| {
            Tallies::new(pairs, weighting, newer_nodes, clustering, groups.as_ref())
        };
        Self {
            sizes: &clustering.sizes,
            nodes: clustering.clusters.len(),
            centres,
            pairs,
            columns: tally(&columns, Weighting::Shares),
            feature_blocks: blocks
                .chunks(1)
                .map(|block| tally(block, Weighting::Likeness))
                .collect(),
        }
    }

    fn attributes(&self) -> impl Iterator<Item = &Tallies> {
        [&self.columns].into_iter().chain(&self.feature_blocks)
    }

    /// The clusters to score for a subject whatever its links are, sorted. The largest is always one.
    pub fn nominees(&self, subject: Subject) -> Vec<u32> {
        if self.sizes.len() <= FEW_CLUSTERS {
            return (0..self.sizes.len() as u32).collect();
        }
        let nominees = self.attributes().flat_map(|tallies| tallies.nominees(subject));
        BTreeSet::from_iter(nominees.chain([0])).into_iter().collect()
    }

    /// The `nominees`, and the clusters that a node's links lead to most; sorted.
    pub fn candidates(&self, standing: &Standing<'_>, node: NodeId, nominees: &[u32]) -> Vec<u32> {
        if nominees.len() == self.sizes.len() {
            return nominees.to_vec();
        }
        let mut all = Vec::from_iter(
            votes(standing, node).map(|(other, vote)| (vote, standing.clusters[other as usize])),
        );
        all.sort_by_key(|&(_, cluster)| cluster);
        let sums =
            all.chunk_by(|a, b| a.1 == b.1).map(|run| (run.iter().map(|it| it.0).sum(), run[0].1));
        let linked = highest_few(sums, LINKED_CLUSTERS);
        BTreeSet::from_iter(linked.iter().chain(nominees)).into_iter().copied().collect()
    }

    /// For sorted `candidates`. `standing` is that of the subject's graph; without it, the links do not count.
    pub fn verdict(
        &self,
        standing: Option<&Standing<'_>>,
        subject: Subject,
        candidates: &[u32],
    ) -> Verdict {
        let (scored, nodes) = (candidates.len(), self.nodes as f32);
        let columns = self.sizes.len().min(scored + 1);
        let mut scores = Array2::zeros((COLUMNS + 1 + self.feature_blocks.len(), columns));
        let (mut surroundings, mut total) = (Array1::zeros(self.centres.ncols()), 0.0);
        if let Some(standing) = standing {
            for (other, vote) in votes(standing, subject.node()) {
                if let Ok(column) = candidates.binary_search(&standing.clusters[other as usize]) {
                    scores[(VOTES, column)] += vote;
                }
                surroundings.scaled_add(vote, &standing.vectors.row(other as usize));
                total += vote;
            }
        }
        surroundings /= f32::max(total, 1.0);
        let mut rest = self.nodes;
        for (column, &cluster) in candidates.iter().enumerate() {
            let size = self.sizes[cluster as usize];
            rest -= size;
            scores[(SIZE, column)] = (size as f32).ln();
            if total > 0.0 {
                scores[(VOTE_ODDS, column)] =
                    (scores[(VOTES, column)] * nodes / size as f32).ln_1p();
                scores[(VOTES, column)] /= f32::max(total, 1.0);
                scores[(DIRECTION, column)] = self.centres.row(cluster as usize).dot(&surroundings);
            }
        }
        if columns > scored {
            (scores[(SIZE, scored)], scores[(IS_REST, scored)]) = ((rest as f32).ln(), 1.0);
        }
        for (source, tallies) in (COLUMNS..).zip(self.attributes()) {
            let of_source = tallies.scores(subject, candidates);
            scores.slice_mut(s![source, ..scored]).assign(&ArrayView1::from(&of_source));
        }

        let placement = if total > 0.0 {
            Placement::Links
        } else if self.attributes().any(|tallies| !tallies.row(subject).is_empty()) {
            Placement::Attributes
        } else {
            Placement::Size
        };
        Verdict { scores, surroundings, placement }
    }
}

/// Each encoder whose attribute `newer` has too, with that attribute. Notes what cannot count.
pub fn find_again<'a>(
    encoders: &'a [Encoder<'a>],
    newer: &'a Graph,
    observer: &dyn Observer,
) -> Vec<Pair<'a>> {
    let (mut pairs, mut lacking) = (Vec::new(), Vec::new());
    for encoder in encoders {
        let name = encoder.attribute().name();
        match newer.attributes.find(&name) {
            Some(attribute) => pairs.push((encoder, attribute)),
            None => lacking.push(name),
        }
    }
    let columns = Vec::from_iter(lacking.iter().filter_map(|name| name.as_column()));
    if !columns.is_empty() {
        let (columns, names) = (count(columns.len(), "column"), quoted_list(columns, 8));
        observer.note(format!(
            "the newer graph lacks {columns} of the saved run, which cannot count, now or in a run assigned from this one: {names}"
        ));
    }
    for &(encoder, attribute) in &pairs {
        if let (Some(known), Some(found)) = (categories(encoder.attribute()), categories(attribute))
            && !found.is_subset(&known)
        {
            let name = quoted(&encoder.attribute().name().text);
            let unseen = quoted_list(found.difference(&known), 3);
            observer.note(format!(
                "column {name}: values that the saved run never saw count as missing: {unseen}"
            ));
        }
    }
    for block in lacking.iter().filter(|name| name.kind == AttributeKind::Features) {
        observer.note(format!(
            "the newer graph lacks the saved run's {}, which cannot count",
            block.text
        ));
    }
    pairs
}

/// A column's categories or list items, as they are compared.
fn categories(attribute: Attribute<'_>) -> Option<BTreeSet<String>> {
    Some(
        attribute
            .column()
            .filter(|column| !column.schema.is_text())?
            .schema
            .names()?
            .iter()
            .map(category_key)
            .collect(),
    )
}
