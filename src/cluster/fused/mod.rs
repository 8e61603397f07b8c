//! The fused method's last step: one partition from all views, without labels.
//!
//! A block model can weigh links and a few columns by their evidence, so there it refines each
//! view's partition, and the likeliest wins. Thousands of words are far from independent
//! evidence, and no likelihood here holds for them; so with features the highest modularity wins,
//! on the links and on the graph of similar nodes together.

mod block_model;
mod contributions;

use ndarray::{Array2, ArrayView2};

pub use contributions::{Contribution, Evidence};

use super::Clustering;
use super::beliefs::{Gaussians, confidences, likeliest};
use super::kmeans::{kmeans, polish};
use crate::cluster::likelihood::{ColumnEvidence, Links};
use crate::compute::dense;
use crate::error::Result;
use crate::graph::{AttributeKind, Graph};
use crate::metrics::{density_and_modularity, filled};
use crate::progress::Observer;
use crate::views::Views;
use block_model::BlockModel;

const TRIES: u32 = 4;
/// What an earlier partition's score is multiplied by. Two seeds differ by about this much.
const INERTIA: f64 = 1.015;
/// The log-odds by which a node then favours its earlier cluster: the first that loses no cluster.
const LOYALTIES: [f32; 3] = [3.0, 6.0, 12.0];
/// The block model holds a belief for each node and cluster, and is left out beyond this many.
pub const MOST_BELIEFS: usize = 1 << 28;
/// In the embedding, the weight of the direction of a node's cluster.
const RESULT_WEIGHT: f32 = 0.5;

pub struct Memberships {
    /// A node about which nothing is known has k or more.
    pub clusters: Vec<u32>,
    pub confidences: Vec<f32>,
}

impl Memberships {
    /// Each node's likeliest cluster.
    fn of(beliefs: &Array2<f32>) -> Self {
        let (clusters, confidences) = likeliest(beliefs.view());
        Self { clusters, confidences }
    }
}

fn best<T>(all: impl IntoIterator<Item = T>, score: impl Fn(&T) -> f64) -> T {
    crate::best::best(all, score).expect("there is a partition")
}

/// Refines an earlier partition. With more clusters than the data has groups, the model would
/// empty some, and other clusters would be halved by chance to make up for them.
fn keep_to(model: &BlockModel<'_>, earlier: &[u32]) -> Memberships {
    let filled = |clusters: &[u32]| filled(clusters, model.k);
    let refine = |loyalty| Memberships::of(&model.refine(earlier, loyalty));
    let [milder @ .., strongest] = LOYALTIES;
    let found =
        milder.into_iter().map(refine).find(|refined| filled(&refined.clusters) >= filled(earlier));
    found.unwrap_or_else(|| refine(strongest))
}

pub struct Fuser<'a> {
    graph: &'a Graph,
    views: &'a Views,
    /// The views joined.
    embedding: &'a Array2<f32>,
    k: usize,
    seed: u64,
    links: Links<'a>,
    /// The columns that count.
    columns: Vec<ColumnEvidence>,
}

impl<'a> Fuser<'a> {
    pub fn new(
        graph: &'a Graph,
        views: &'a Views,
        embedding: &'a Array2<f32>,
        k: usize,
        seed: u64,
    ) -> Self {
        let weighted = graph.attributes.used().zip(views.balance.weights_of(AttributeKind::Column));
        let counted = weighted.filter(|&(_, weight)| weight > 0.0);
        let columns =
            counted.map(|(column, _)| ColumnEvidence::of(column, graph.node_count())).collect();
        Self { graph, views, embedding, k, seed, links: Links::new(&graph.links), columns }
    }

    /// An `earlier` partition is one more start, and stands unless another is clearly better.
    pub fn fuse(&self, earlier: Option<&[u32]>, observer: &dyn Observer) -> Result<Memberships> {
        let (k, views) = (self.k, self.candidates());
        let partition = |(number, view): (usize, &ArrayView2<'_, f32>)| {
            observer.proceed()?;
            Ok(kmeans(view.view(), k, TRIES, self.seed.wrapping_add(number as u64)))
        };
        let mut starts: Vec<_> = views.iter().enumerate().map(partition).collect::<Result<_>>()?;
        let has_features = self.views.has_features();
        if has_features {
            let polished = earlier
                .iter()
                .flat_map(|earlier| views.iter().map(|view| polish(view.view(), earlier, k)));
            let all = starts
                .into_iter()
                .map(|start| (1.0, start))
                .chain(polished.map(|start| (INERTIA, start)));
            let (_, start) = best(all, |(favour, start)| favour * self.modularity(start));
            starts = vec![start];
        }
        let is_too_large = self.graph.node_count() * k > MOST_BELIEFS;
        let refines = !(has_features && self.columns.is_empty());
        if refines && is_too_large {
            observer.note(
                "with this many nodes and clusters, the block model's refinement is left out",
            );
        }
        if !refines || is_too_large {
            let clusters = starts.swap_remove(0);
            return Ok(Memberships { confidences: confidences(&views, &clusters, k), clusters });
        }

        let [link_scale, column_scale] = self.evidence_scales();
        let model = BlockModel {
            links: &self.links,
            columns: &self.columns,
            prior: None,
            link_scale,
            column_scale,
            k,
        };
        starts.extend(
            self.views
                .columns
                .iter()
                .filter(|_| has_features)
                .map(|view| kmeans(view.view(), k, TRIES, self.seed)),
        );
        let refine = |(done, start): (usize, &Vec<u32>)| {
            observer
                .advance(done as u64, starts.len() as u64, "views")
                .map(|()| Memberships::of(&model.refine(start, 0.0)))
        };
        let refined: Vec<_> = starts.iter().enumerate().map(refine).collect::<Result<_>>()?;
        let score = |partition: &Memberships| {
            model.score(&partition.clusters, self.views.balance.links_have_structure)
        };
        let fresh = refined.into_iter().map(|partition| (score(&partition), partition));
        let kept = earlier.map(|earlier| keep_to(&model, earlier)).map(|partition| {
            let score = score(&partition);
            // On a small graph, chance moves a score by more than that share.
            ((INERTIA * score).max(score + 2.0 * score.abs().sqrt()), partition)
        });
        let (_, likeliest) = best(fresh.chain(kept), |&(score, _)| score);
        if !has_features {
            return Ok(likeliest);
        }

        // The other way to add the columns: the features' partition, which has counted the links
        // already, stands in for them. Columns then join the modularities, on the same scale.
        let prior = Gaussians::fit(self.embedding.view(), &starts[0], k);
        let with_features = Memberships::of(
            &BlockModel { prior: Some(&prior), link_scale: 0.0, ..model }.refine(&starts[0], 0.0),
        );
        Ok(best([with_features, likeliest], |partition| {
            let gain: f64 = model.column_gains(&partition.clusters).iter().sum();
            let naming = self.graph.node_count() as f64 * (k as f64).ln();
            let explained = (gain / naming.max(1.0)).clamp(0.0, 1.0) * (1.0 - 1.0 / k as f64);
            self.modularity(&partition.clusters) + self.views.balance.attribute_weight * explained
        }))
    }

    /// The views that each give a partition, the joined one first.
    fn candidates(&self) -> Vec<ArrayView2<'_, f32>> {
        let Views { balance, walks, columns, smoothed, .. } = self.views;
        let mut views = vec![self.embedding];
        if !smoothed.is_empty() {
            let walks_count = self.views.has_features() || balance.attribute_weight < 1.0;
            views.extend(walks_count.then_some(walks));
            views.extend(if self.views.has_features() {
                &smoothed[..]
            } else {
                columns.as_slice()
            });
        }
        views.into_iter().map(|view| view.view()).collect()
    }

    /// The weighted mean of a partition's modularity on the links and among similar nodes.
    fn modularity(&self, clusters: &[u32]) -> f64 {
        let clusters: Vec<u32> =
            clusters.iter().map(|&cluster| cluster.min(self.k as u32)).collect();
        let on = |links| density_and_modularity(links, &clusters).1;
        let weight = self.views.balance.attribute_weight;
        (1.0 - weight) * on(&self.graph.links)
            + weight * self.views.similar.as_ref().map_or(0.0, on)
    }

    /// What the evidence of the links, and of the attributes, is multiplied by.
    fn evidence_scales(&self) -> [f32; 2] {
        let weight = self.views.balance.attribute_weight as f32;
        [1.0 - weight, weight].map(|share| (2.0 * share).min(1.0))
    }
}

/// Draws each node towards its cluster by as much as it is sure of it, so that what the last step
/// found is in the vectors too.
pub fn drawn_together(mut vectors: Array2<f32>, clustering: &Clustering) -> Array2<f32> {
    let Clustering { clusters, confidences, sizes, .. } = clustering;
    let centres = super::points::centres(vectors.view(), clusters, sizes.len());
    for ((mut row, &cluster), confidence) in vectors.outer_iter_mut().zip(clusters).zip(confidences)
    {
        row.scaled_add(RESULT_WEIGHT * confidence, &centres.row(cluster as usize));
    }
    dense::normalise(&mut vectors);
    vectors
}
