//! How much the links and each attribute say about the final clusters.

use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};

use super::Fuser;
use crate::compute::groups::sums_of;

/// How much one source says about the clusters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contribution {
    /// `links`, `features`, or `column`.
    pub source: String,
    pub column: Option<String>,
    /// False if the method left it out.
    pub is_used: bool,
    /// Of all the evidence.
    pub share: f64,
    /// How much more alike linked nodes are in it than others.
    pub assortativity: Option<f64>,
}

impl Fuser<'_> {
    /// Each source's share of the evidence for the final clusters.
    pub fn contributions(&self, clusters: &[u32]) -> Vec<Contribution> {
        let (balance, [link_trust, trust]) = (&self.views.balance, self.trusts().map(f64::from));
        let contribution = |source: &str, column, gain: Option<f64>| Contribution {
            source: source.to_owned(),
            column,
            is_used: gain.is_some(),
            share: gain.unwrap_or(0.0).max(0.0),
            assortativity: None,
        };
        let of_links = (link_trust > 0.0).then(|| link_trust * self.links.gain(clusters, self.k));
        let (mut all, mut evidence) =
            (vec![contribution("links", None, of_links)], self.columns.iter());
        for (column, &weight) in self.graph.attributes.used_columns().zip(&balance.weights) {
            let gain = (weight > 0.0)
                .then(|| evidence.next())
                .flatten()
                .map(|own| trust * own.gain(clusters, self.k));
            all.push(contribution("column", Some(column.schema.name.clone()), gain));
        }
        if self.graph.attributes.features.is_some() {
            let gain = self
                .views
                .features
                .as_ref()
                .map(|view| trust * gaussian_gain(view.view(), clusters, self.k));
            all.push(contribution("features", None, gain));
        }
        all[1..]
            .iter_mut()
            .zip(&balance.assortativities)
            .for_each(|(own, &value)| own.assortativity = Some(value));
        let total = all.iter().map(|own| own.share).sum::<f64>().max(f64::MIN_POSITIVE);
        all.iter_mut().for_each(|own| own.share /= total);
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
