//! Scores every cluster for a node, by each source of evidence.

use std::collections::BTreeSet;

use ndarray::{Array1, Array2, s};

use super::tallies::{Subject, Tallies};
use crate::cluster::points::centres;
use crate::cluster::{Clustering, Placement};
use crate::graph::{Attribute, AttributeKind, Csr, Encoder, Graph, Weighting, category_key};
use crate::model::Model;
use crate::progress::Observer;
use crate::words::{count, quoted, quoted_list};

/// The rows of a node's scores. Each block of features has one more, after these.
const SIZE: usize = 0;
const VOTES: usize = 1;
const VOTE_ODDS: usize = 2;
const DIRECTION: usize = 3;
const COLUMNS: usize = 4;

/// Where the nodes of one graph stand so far.
pub struct Standing<'a> {
    pub links: &'a Csr,
    /// Of no account while a node's vote has no weight.
    pub clusters: Vec<u32>,
    /// How much a node's cluster counts with its neighbours.
    pub vote_weights: Vec<f32>,
    /// Of unit length.
    pub vectors: Array2<f32>,
}

/// What is known about one node.
pub struct Verdict {
    /// A row for each source, and a column for each cluster.
    pub scores: Array2<f32>,
    /// The mean vector of its neighbours.
    pub surroundings: Array1<f32>,
    /// What there was to go by.
    pub placement: Placement,
}

/// Takes from `scores` all that the links said.
pub fn forget_links(scores: &mut Array2<f32>) {
    scores.slice_mut(s![VOTES..=DIRECTION, ..]).fill(0.0);
}

pub struct Judge<'a> {
    sizes: &'a [usize],
    pub centres: Array2<f32>,
    /// A few columns are near enough to independent, so their likelihoods add up to one source.
    columns: Tallies,
    feature_blocks: Vec<Tallies>,
}

impl<'a> Judge<'a> {
    pub fn new(
        saved: &Model,
        clustering: &'a Clustering,
        newer: &Graph,
        observer: &dyn Observer,
    ) -> Self {
        let encoders = saved.graph.attributes.encoders(saved.graph.node_count());
        let (mut columns, mut feature_blocks) = (Vec::new(), Vec::new());
        for pair @ (encoder, _) in find_again(&encoders, newer, observer) {
            match encoder.attribute().kind() {
                AttributeKind::Column => columns.push(pair),
                AttributeKind::Features => feature_blocks.push(pair),
            }
        }
        let tally =
            |pairs: &[_], weighting| Tallies::new(pairs, weighting, newer.node_count(), clustering);
        Self {
            sizes: &clustering.sizes,
            centres: centres(saved.embedding.view(), &clustering.clusters, clustering.sizes.len()),
            columns: tally(&columns, Weighting::Shares),
            feature_blocks: feature_blocks
                .chunks(1)
                .map(|block| tally(block, Weighting::Likeness))
                .collect(),
        }
    }

    /// `standing` is that of the subject's graph.
    pub fn verdict(&self, standing: &Standing<'_>, subject: Subject) -> Verdict {
        let (links, node) = (standing.links, subject.node());
        let mut scores = Array2::zeros((COLUMNS + 1 + self.feature_blocks.len(), self.sizes.len()));
        let mut surroundings = Array1::zeros(self.centres.ncols());
        let mut votes = 0.0;
        let heaviest = links.arcs(node).map(|arc| links.weight(arc)).fold(0.0, f64::max);
        for (arc, &other) in links.arcs(node).zip(links.neighbours(node)) {
            let vote =
                standing.vote_weights[other as usize] * (links.weight(arc) / heaviest) as f32;
            if vote > 0.0 {
                scores[(VOTES, standing.clusters[other as usize] as usize)] += vote;
                surroundings.scaled_add(vote, &standing.vectors.row(other as usize));
                votes += vote;
            }
        }
        surroundings /= f32::max(votes, 1.0);
        let nodes = self.sizes.iter().sum::<usize>() as f32;
        for (cluster, &size) in self.sizes.iter().enumerate() {
            scores[(SIZE, cluster)] = (size as f32).ln();
            scores[(VOTE_ODDS, cluster)] = (scores[(VOTES, cluster)] * nodes / size as f32).ln_1p();
            scores[(VOTES, cluster)] /= f32::max(votes, 1.0);
        }
        scores.row_mut(DIRECTION).assign(&self.centres.dot(&surroundings));
        self.columns.add_likelihoods(subject, self.sizes, scores.row_mut(COLUMNS));
        for (source, block) in (COLUMNS + 1..).zip(&self.feature_blocks) {
            block.add_cosines(subject, scores.row_mut(source));
        }

        let mut attributes = self.feature_blocks.iter().chain([&self.columns]);
        let placement = if votes > 0.0 {
            Placement::Links
        } else if attributes.any(|tallies| !tallies.row(subject).is_empty()) {
            Placement::Attributes
        } else {
            Placement::Size
        };
        Verdict { scores, surroundings, placement }
    }
}

/// Each encoder whose attribute `newer` has too, with that attribute. Notes what cannot count.
fn find_again<'a>(
    encoders: &'a [Encoder<'a>],
    newer: &'a Graph,
    observer: &dyn Observer,
) -> Vec<(&'a Encoder<'a>, Attribute<'a>)> {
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
