//! The fused method's last step: one partition from all views, without labels.
//!
//! A block model can weigh links and a few columns by their evidence, so there it refines each
//! view's partition, and the likeliest wins. Thousands of words are far from independent
//! evidence, and no likelihood here holds for them; so with features the highest modularity wins,
//! on the links and on the graph of similar nodes together.

mod block_model;

use ndarray::{Array2, ArrayView2};
use serde::Serialize;

use super::Clustering;
use super::beliefs::{Gaussians, confidences};
use super::kmeans::{kmeans, sums_of};
use crate::error::Result;
use crate::graph::{Graph, MISSING};
use crate::metrics::density_and_modularity;
use crate::progress::Observer;
use crate::views::{Part, Views, dense};
use block_model::{BlockModel, Evidence, Links};

const TRIES: u32 = 4;
/// The block model holds a belief for each node and cluster, and is left out beyond this many.
const MOST_BELIEFS: usize = 1 << 28;
/// In the embedding, the weight of the direction of a node's cluster.
const RESULT_WEIGHT: f32 = 0.5;

pub struct Fused {
    /// [`MISSING`] for a node about which nothing is known.
    pub clusters: Vec<u32>,
    pub confidences: Vec<f32>,
}

/// How much one source says about the clusters.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Contribution {
    /// `links`, `features`, or `column`.
    pub source: &'static str,
    pub column: Option<String>,
    /// Of all the evidence.
    pub share: f64,
    /// How much more alike linked nodes are in it than others.
    pub assortativity: Option<f64>,
}

pub struct Fuser<'a> {
    pub graph: &'a Graph,
    pub views: &'a Views,
    /// The views joined.
    pub embedding: &'a Array2<f32>,
    pub without: &'a [Part],
    pub k: usize,
    pub seed: u64,
}

impl Fuser<'_> {
    pub fn fuse(&self, observer: &dyn Observer) -> Result<Fused> {
        let (balance, k) = (&self.views.balance, self.k);
        let views = self.candidates();
        let partition = |(number, view): (usize, &ArrayView2<'_, f32>)| {
            observer.advance(number as u64, 2 * views.len() as u64, "views")?;
            Ok(kmeans(view.view(), k, TRIES, self.seed.wrapping_add(number as u64)))
        };
        let mut starts: Vec<_> = views.iter().enumerate().map(partition).collect::<Result<_>>()?;
        if balance.has_features {
            let scored = starts.into_iter().map(|start| (self.modularity(&start), start));
            starts =
                Vec::from_iter(scored.rev().max_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1));
        }
        let columns = self.columns();
        let has_more_to_weigh = !balance.has_features || !columns.is_empty();
        if !has_more_to_weigh
            || self.without.contains(&Part::Refinement)
            || self.graph.node_count() * k > MOST_BELIEFS
        {
            let clusters = starts.swap_remove(0);
            return Ok(Fused { confidences: confidences(&views, &clusters, k), clusters });
        }

        let links = Links::new(&self.graph.links);
        let [link_trust, column_trust] = self.trusts();
        // The chosen partition has counted the links and the features; only the columns are left.
        let (link_trust, prior) = match balance.has_features {
            true => (0.0, Some(Gaussians::fit(self.embedding.view(), &starts[0], k))),
            false => (link_trust, None),
        };
        let model = BlockModel {
            links: &links,
            columns: &columns,
            prior: prior.as_ref(),
            link_trust,
            column_trust,
            k,
        };
        let mut best: Option<(f64, Fused)> = None;
        for (number, start) in starts.iter().enumerate() {
            observer.advance((views.len() + number) as u64, 2 * views.len() as u64, "views")?;
            let surest = |row: ndarray::ArrayView1<'_, f32>| {
                (0..).zip(row).fold((0, 0.0), |best, (cluster, &belief)| {
                    if belief > best.1 { (cluster, belief) } else { best }
                })
            };
            let (clusters, confidences): (Vec<u32>, _) =
                model.refine(start).outer_iter().map(surest).unzip();
            // A model that finds fewer clusters than were asked for keeps the view's own.
            let fused = match super::sizes(&clusters, k).contains(&0) && !start.contains(&MISSING) {
                true => Fused {
                    confidences: super::beliefs::confidences(&views, start, k),
                    clusters: start.clone(),
                },
                false => Fused { clusters, confidences },
            };
            let score = model.score(&fused.clusters);
            best = best.filter(|best| best.0 >= score).or(Some((score, fused)));
        }
        Ok(best.expect("there is a view").1)
    }

    /// The views that each give a partition, the joined one first.
    fn candidates(&self) -> Vec<ArrayView2<'_, f32>> {
        let Views { balance, walks, attributes, smoothed, .. } = self.views;
        let mut views = vec![self.embedding];
        if attributes.is_some() && !self.without.contains(&Part::Choice) {
            let walks_count = balance.has_features || balance.attribute_weight < 1.0;
            views.extend((walks_count && !self.without.contains(&Part::Walks)).then_some(walks));
            views.extend(if balance.has_features { &smoothed[..] } else { attributes.as_slice() });
        }
        views.into_iter().map(|own| own.view()).collect()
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

    fn counted_columns(&self) -> impl Iterator<Item = (crate::graph::Column<'_>, bool)> {
        self.graph
            .attributes
            .used_columns()
            .zip(self.views.balance.weights.iter().map(|&weight| weight > 0.0))
    }

    fn columns(&self) -> Vec<Evidence> {
        let counted = self.counted_columns().filter(|column| column.1);
        counted.map(|(column, _)| Evidence::new(column, self.graph.node_count())).collect()
    }

    /// What the evidence of the links, and of the attributes, is multiplied by.
    fn trusts(&self) -> [f32; 2] {
        let weight = self.views.balance.attribute_weight as f32;
        [1.0 - weight, weight].map(|share| (2.0 * share).min(1.0))
    }

    /// Each source's share of the evidence for the final clusters.
    pub fn contributions(&self, clusters: &[u32]) -> Vec<Contribution> {
        let (balance, [link_trust, trust]) = (&self.views.balance, self.trusts().map(f64::from));
        let mut assortativities = balance.assortativities.iter().copied();
        let mut all = vec![Contribution {
            source: "links",
            column: None,
            share: link_trust * Links::new(&self.graph.links).gain(clusters, self.k),
            assortativity: None,
        }];
        for (column, counts) in self.counted_columns() {
            let share = if counts {
                trust * Evidence::new(column, clusters.len()).gain(clusters, self.k)
            } else {
                0.0
            };
            all.push(Contribution {
                source: "column",
                column: Some(column.schema.name.clone()),
                share,
                assortativity: assortativities.next(),
            });
        }
        if self.graph.attributes.features.is_some() {
            let view = self.views.attributes.as_ref().filter(|_| balance.has_features);
            let share =
                view.map_or(0.0, |view| trust * gaussian_gain(view.view(), clusters, self.k));
            all.push(Contribution {
                source: "features",
                column: None,
                share,
                assortativity: assortativities.next(),
            });
        }
        let total: f64 = all.iter().map(|own| own.share.max(0.0)).sum();
        all.iter_mut()
            .for_each(|own| own.share = if total > 0.0 { own.share.max(0.0) / total } else { 0.0 });
        all
    }
}

/// Draws each node towards its cluster by as much as it is sure of it, so that what the last step
/// found is in the vectors too.
pub fn draw_together(vectors: &mut Array2<f32>, clustering: &Clustering) {
    let Clustering { clusters, confidences, sizes, .. } = clustering;
    let (mut centres, _) = sums_of(vectors.view(), clusters, sizes.len());
    dense::normalise(&mut centres);
    for ((mut row, &cluster), confidence) in vectors.outer_iter_mut().zip(clusters).zip(confidences)
    {
        row.scaled_add(RESULT_WEIGHT * confidence, &centres.row(cluster as usize));
    }
    dense::normalise(vectors);
}

/// How much better spherical Gaussians around the clusters' means fit a view than one does; in nats.
fn gaussian_gain(view: ArrayView2<'_, f32>, clusters: &[u32], k: usize) -> f64 {
    let (sums, sizes) = sums_of(view, clusters, k);
    let nodes = f64::from(sizes.iter().sum::<f32>()).max(1.0);
    let explained: f32 =
        sums.outer_iter().zip(sizes).map(|(sum, size)| sum.dot(&sum) / size.max(1.0)).sum();
    -nodes * view.ncols() as f64 / 2.0 * (1.0 - f64::from(explained) / nodes).max(1e-3).ln()
}
