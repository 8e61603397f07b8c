//! How much the links and each attribute say about the final clusters.

use ndarray::ArrayView2;
use serde::Serialize;

use super::Fuser;
use super::block_model::{Evidence, Links};
use crate::cluster::kmeans::sums_of;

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

impl Fuser<'_> {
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
            let view = self.views.features.as_ref();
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

/// How much better spherical Gaussians around the clusters' means fit a view than one does; in nats.
fn gaussian_gain(view: ArrayView2<'_, f32>, clusters: &[u32], k: usize) -> f64 {
    let (sums, sizes) = sums_of(view, clusters, k);
    let nodes = f64::from(sizes.iter().sum::<f32>()).max(1.0);
    let explained: f32 =
        sums.outer_iter().zip(sizes).map(|(sum, size)| sum.dot(&sum) / size.max(1.0)).sum();
    -nodes * view.ncols() as f64 / 2.0 * (1.0 - f64::from(explained) / nodes).max(1e-3).ln()
}
