//! Whether a new node fits its cluster as the saved members do.
//!
//! Each source gives a misfit above 0: the links, the numbers, the categories, and each text or block of
//! sparse features. What is too much is read off the saved nodes, each judged as if it were new.

use rayon::prelude::*;

use super::judge::{Judge, Pair, Standing, votes};
use super::measures::{Measures, holds_quantities};
use super::tallies::{Subject, Tallies};
use crate::cluster::fused::Source;
use crate::cluster::{Clustering, Placement};
use crate::compute::rng::spaced;
use crate::graph::{AttributeKind, ColumnType, NodeId, SparseRows, Weighting};
use crate::model::{Model, State};
use crate::words::{count, grouped, percent};

const SAMPLE: usize = 3000;
/// The sources' limits leave out this share of the saved nodes together, and are then widened by the
/// margin, so that hardly any node of a tight cluster is refused.
const TAIL: f32 = 0.03;
const MARGIN: f32 = 1.25;
/// A node's share of links inside starts from so many links of the usual kind.
const PRIOR_LINKS: f32 = 6.0;
const MOST_MISFIT: f32 = 1e6;
/// The refused texts draw others to them only as far as they are more than so many unrelated ones.
const PRIOR_STRANGERS: f32 = 25.0;
const STRANGER_ROUNDS: usize = 4;
/// It is time to train again once this share of the new nodes is refused, and so many.
const TOO_MANY: (f64, usize) = (0.1, 5);

/// One source's misfits among the saved nodes.
#[derive(Clone, Copy)]
struct Norm {
    median: f32,
    limit: f32,
}

pub struct Gauge<'a> {
    /// The usual share of a node's links that stay in its cluster, if the links count.
    inside: Option<f32>,
    measures: Measures<'a>,
    categories: Tallies,
    words: Vec<(Pair<'a>, &'a Tallies)>,
    /// For each source; `None` if no saved node has it.
    norms: Vec<Option<Norm>>,
}

/// The weight of a node's links into a cluster, and that of all.
fn links_into(standing: &Standing<'_>, node: NodeId, wanted: u32) -> [f32; 2] {
    votes(standing, node).fold([0.0; 2], |[inside, all], (other, vote)| {
        [inside + vote * f32::from(standing.clusters[other as usize] == wanted), all + vote]
    })
}

impl<'a> Gauge<'a> {
    /// Only what had a say in the `saved` clusters counts.
    pub fn new(
        (saved, clustering): (&Model, &'a Clustering),
        judge: &'a Judge<'a>,
        standing: &Standing<'_>,
        newer_nodes: usize,
    ) -> Self {
        let grouping = saved.grouping().expect("nodes are placed in clusters");
        let counts =
            |(encoder, _): &Pair<'_>| saved.is_trained_on(&encoder.attribute().name(), grouping);
        let (quantities, others): (Vec<Pair<'a>>, Vec<_>) = judge
            .pairs
            .iter()
            .copied()
            .filter(counts)
            .partition(|it| holds_quantities(it.0.attribute()));
        let quantities = Vec::from_iter(quantities.iter().map(|it| [it.0.attribute(), it.1]));
        let is_column = |pair: &Pair<'_>| pair.0.attribute().kind() == AttributeKind::Column;
        let blocks =
            judge.pairs.iter().copied().filter(|it| !is_column(it)).zip(&judge.feature_blocks);

        let is_member = |&node: &NodeId| {
            !clustering.placements[node as usize].is_arbitrary()
                && clustering.sizes[clustering.clusters[node as usize] as usize] > 1
        };
        let sample =
            Vec::from_iter(spaced(clustering.clusters.len(), SAMPLE).into_iter().filter(is_member));
        let shares = sample
            .iter()
            .map(|&node| links_into(standing, node, clustering.clusters[node as usize]));
        let shares =
            Vec::from_iter(shares.filter(|it| it[1] > 0.0).map(|[inside, all]| inside / all));
        let links_count = grouping.contributions.is_empty()
            || grouping
                .contributions
                .iter()
                .any(|it| it.is_used && !matches!(it.source, Source::Attribute(_)));
        let categories = Vec::from_iter(others.into_iter().filter(is_column));
        let gauge = Self {
            inside: (links_count && !shares.is_empty())
                .then(|| shares.iter().sum::<f32>() / shares.len() as f32),
            measures: Measures::new(&quantities, clustering, newer_nodes),
            categories: Tallies::new(&categories, Weighting::Shares, newer_nodes, clustering, None),
            words: blocks
                .filter(|(pair, _)| counts(pair) && !holds_quantities(pair.0.attribute()))
                .collect(),
            norms: Vec::new(),
        };
        let of_member = |&node: &NodeId| {
            let cluster = clustering.clusters[node as usize];
            gauge.by_source(standing, Subject::Saved { node, cluster }, cluster)
        };
        let of_members: Vec<_> = sample.par_iter().map(of_member).collect();
        let of_source = |source: usize| {
            let mut misfits = Vec::from_iter(of_members.iter().filter_map(|all| all[source]));
            misfits.sort_unstable_by(f32::total_cmp);
            misfits
        };
        let sorted = Vec::from_iter((0..3 + gauge.words.len()).map(of_source));
        let tail = TAIL / sorted.iter().filter(|misfits| !misfits.is_empty()).count() as f32;
        let norm = |misfits: &Vec<f32>| {
            let above =
                |share: f32| misfits.iter().rev().nth((share * misfits.len() as f32) as usize);
            Some(Norm { median: *above(0.5)?, limit: MARGIN * above(tail)? })
        };
        Self { norms: sorted.iter().map(norm).collect(), ..gauge }
    }

    /// The links first. `None` where a source says nothing.
    fn by_source(
        &self,
        standing: &Standing<'_>,
        subject: Subject,
        cluster: u32,
    ) -> Vec<Option<f32>> {
        let [inside, all] = links_into(standing, subject.node(), cluster);
        let of_links = |usual: f32| (all + PRIOR_LINKS) / (inside + PRIOR_LINKS * usual);
        let columns: f32 = self.categories.row(subject).iter().map(|&(_, share)| share).sum();
        let of_categories = || (-self.categories.scores(subject, &[cluster])[0] / columns).exp();
        let of_words = |&((_, newer), tallies): &(Pair<'_>, &Tallies)| {
            let has_text =
                |node| newer.column().is_some_and(|column| column.texts.get(node).is_some());
            let speaks = !tallies.row(subject).is_empty()
                || matches!(subject, Subject::Newer(node) if has_text(node));
            speaks.then(|| tallies.scores(subject, &[cluster])[0].max(0.0).recip())
        };
        let first = [
            self.inside.filter(|_| all > 0.0).map(of_links),
            self.measures.distance(subject, cluster),
            (columns > 0.0).then(of_categories),
        ];
        let bounded = |misfit: Option<f32>| Some(misfit?.clamp(MOST_MISFIT.recip(), MOST_MISFIT));
        first.into_iter().chain(self.words.iter().map(of_words)).map(bounded).collect()
    }

    /// For each of the newer graph's `nodes`: above 1 if it fits worse than nearly all members, and 0 if
    /// there is nothing to judge it by.
    pub fn misfits(&self, standing: &Standing<'_>, nodes: &[NodeId]) -> Vec<f32> {
        let judge = |&node: &NodeId| {
            let misfits =
                self.by_source(standing, Subject::Newer(node), standing.clusters[node as usize]);
            let judged =
                Vec::from_iter(misfits.iter().zip(&self.norms).map(|(it, norm)| it.zip(*norm)));
            let vouches = |sources: &[Option<(f32, Norm)>]| {
                sources.iter().any(Option::is_some)
                    && sources.iter().flatten().all(|(it, norm)| *it <= norm.median)
            };
            let worst =
                judged.iter().flatten().map(|(it, norm)| it / norm.limit).fold(0.0, f32::max);
            // Good links outweigh odd attributes, and the other way round.
            let is_vouched = vouches(&judged[..1]) || vouches(&judged[1..]);
            (worst.min(if is_vouched { 1.0 } else { MOST_MISFIT }), vouches(&judged[..1]))
        };
        let (mut misfits, are_well_linked): (Vec<_>, Vec<_>) = nodes.par_iter().map(judge).unzip();
        for &(pair, tallies) in &self.words {
            if let Some(texts) = Texts::new(pair, tallies, standing, nodes) {
                texts.join_strangers(&mut misfits, &are_well_linked);
            }
        }
        misfits
    }
}

/// The new nodes' texts, with the words that the saved run does not count.
struct Texts {
    /// Of unit length.
    rows: SparseRows,
    /// Each one's cosine to its cluster.
    fits: Vec<f32>,
}

impl Texts {
    fn new(
        (encoder, newer): Pair<'_>,
        tallies: &Tallies,
        standing: &Standing<'_>,
        nodes: &[NodeId],
    ) -> Option<Self> {
        let (saved, column) = encoder.attribute().column().zip(newer.column())?;
        let ColumnType::Text(vocabulary) = &column.schema.kind else { return None };
        if saved.schema.kind != column.schema.kind {
            return None;
        }
        let cells = Vec::from_iter(nodes.iter().map(|&node| column.texts.get(node).unwrap_or("")));
        let (others, counted) = (vocabulary.other_words(&cells), newer.width() as u32);
        let length = |row: &[(u32, f32)]| row.iter().map(|it| it.1 * it.1).sum::<f32>().sqrt();
        let (mut rows, mut fits) = (SparseRows::new(newer.width() + others.width()), Vec::new());
        for (&node, others) in nodes.iter().zip(others.rows()) {
            let terms = newer
                .entries(node)
                .map(|(code, amount)| (code, amount * encoder.weight(code) as f32));
            let mut row = Vec::from_iter(terms);
            let of_terms = length(&row);
            row.extend(
                others
                    .iter()
                    .map(|&(word, amount)| (counted + word, amount * encoder.highest_idf())),
            );
            let of_all = length(&row).max(f32::MIN_POSITIVE);
            let cosine =
                tallies.scores(Subject::Newer(node), &[standing.clusters[node as usize]])[0];
            fits.push(cosine * of_terms / of_all);
            rows.push(row.into_iter().map(|(code, amount)| (code, amount / of_all)));
        }
        Some(Self { rows, fits })
    }

    /// A short text can fit a cluster by one chance word. So the refused texts compete as a cluster of their
    /// own, and take those that are more like them. Mere oddities share no words, and take none.
    fn join_strangers(&self, misfits: &mut [f32], are_well_linked: &[bool]) {
        let alone = misfits.to_vec();
        for _ in 0..STRANGER_ROUNDS {
            let mut sums = vec![0.0; self.rows.width()];
            for (row, _) in self.rows.rows().zip(&*misfits).filter(|it| *it.1 > 1.0) {
                row.iter().for_each(|&(code, amount)| sums[code as usize] += amount);
            }
            let length = (sums.iter().map(|sum| sum * sum).sum::<f32>() + PRIOR_STRANGERS).sqrt();
            for (index, row) in self.rows.rows().enumerate().filter(|it| !are_well_linked[it.0]) {
                let product: f32 =
                    row.iter().map(|&(code, amount)| amount * sums[code as usize]).sum();
                let cosine = (product - f32::from(misfits[index] > 1.0)) / length;
                let ratio = (cosine / self.fits[index].max(f32::MIN_POSITIVE)).min(MOST_MISFIT);
                misfits[index] = alone[index].max(ratio);
            }
        }
    }
}

impl Model {
    pub(crate) fn misfits(&self) -> Option<&[f32]> {
        if let State::Assigned { misfits, .. } = &self.state { Some(misfits) } else { None }
    }

    /// After `assign`: how many of the new nodes fit no cluster.
    pub(crate) fn refused_count(&self) -> Option<usize> {
        let (misfits, placements) = (self.misfits()?, &self.clustering()?.placements);
        let is_refused = |&&node: &&NodeId| {
            misfits[node as usize] > 1.0 && placements[node as usize] == Placement::Nowhere
        };
        Some(self.new_nodes()?.iter().filter(is_refused).count())
    }

    pub(crate) fn refusals_in_words(&self) -> Option<String> {
        let (refused, new) = (self.refused_count().filter(|&it| it > 0)?, self.new_nodes()?.len());
        let share = refused as f64 / new as f64;
        let advice = match share >= TOO_MANY.0 && refused >= TOO_MANY.1 {
            true => {
                " That is far more than chance would give: the data have changed, and it is time to train again."
            }
            false => "",
        };
        let (new, refused) = (count(new, "new node"), grouped(refused as u64));
        Some(format!(
            "Of {new}, {refused} ({}) fitted no cluster and went to \"unplaced\".{advice}",
            percent(share)
        ))
    }

    /// A node that `assign` placed has its cluster's vector, so only its links or its misfit can mark it.
    /// The score is 1 at the limit, and rises to 2.
    pub(in crate::model) fn score_misfits(&self, outliers: &mut [f32]) {
        let judged = self.graph.links.nodes().zip(self.misfits().unwrap_or_default());
        for ((node, &misfit), outlier) in judged.zip(outliers).filter(|it| *it.0.1 > 0.0) {
            let score = 2.0 - 2.0 / (1.0 + misfit * misfit);
            if self.graph.links.degree(node) == 0 || misfit > 1.0 && score > *outlier {
                *outlier = score;
            }
        }
    }
}
