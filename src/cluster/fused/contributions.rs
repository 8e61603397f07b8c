//! How much the links and each attribute say about the final clusters.

use ndarray::ArrayView2;
use serde::{Serialize, Serializer};

use super::Fuser;
use crate::compute::groups::sums_of;
use crate::graph::{AttributeKind, AttributeName};

/// Something that can speak for a partition.
#[derive(Clone, Debug, PartialEq)]
pub enum Evidence {
    Links,
    Attribute(AttributeName),
}

impl Evidence {
    /// Its kind, as results word it.
    pub fn kind_name(&self) -> &'static str {
        match self {
            Self::Links => "links",
            Self::Attribute(name) => match name.kind {
                AttributeKind::Column => "column",
                AttributeKind::Features => "features",
            },
        }
    }

    /// Its name, if it is a column.
    pub fn column(&self) -> Option<&str> {
        match self {
            Self::Links => None,
            Self::Attribute(name) => name.as_column(),
        }
    }
}

/// As the keys `source` and `column` of `run.json`.
impl Serialize for Evidence {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map([("source", Some(self.kind_name())), ("column", self.column())])
    }
}

/// How much one source says about the clusters.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Contribution {
    #[serde(flatten)]
    pub source: Evidence,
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
        let [link_scale, attribute_scale] = self.evidence_scales().map(f64::from);
        let contribution = |source, gain: Option<f64>, assortativity| Contribution {
            source,
            is_used: gain.is_some(),
            share: gain.unwrap_or(0.0).max(0.0),
            assortativity,
        };
        let of_links = (link_scale > 0.0).then(|| link_scale * self.links.gain(clusters, self.k));
        let mut all = vec![contribution(Evidence::Links, of_links, None)];
        let mut counted_columns = self.columns.iter();
        for attribute in &self.views.balance.attributes {
            let gain = match attribute.name.kind {
                AttributeKind::Column if attribute.weight > 0.0 => {
                    counted_columns.next().map(|column| column.gain(clusters, self.k))
                }
                AttributeKind::Column => None,
                AttributeKind::Features => {
                    let view = self.views.features.as_ref();
                    view.map(|view| gaussian_gain(view.view(), clusters, self.k))
                }
            };
            all.push(contribution(
                Evidence::Attribute(attribute.name.clone()),
                gain.map(|gain| attribute_scale * gain),
                Some(attribute.assortativity),
            ));
        }
        let total = all.iter().map(|source| source.share).sum::<f64>().max(f64::MIN_POSITIVE);
        all.iter_mut().for_each(|source| source.share /= total);
        all
    }
}

/// The log-likelihood that spherical Gaussians around the clusters' means gain over a single one.
fn gaussian_gain(view: ArrayView2<'_, f32>, clusters: &[u32], k: usize) -> f64 {
    let (sums, sizes) = sums_of(view, clusters, k);
    let nodes = f64::from(sizes.iter().sum::<f32>()).max(1.0);
    let explained: f32 =
        sums.outer_iter().zip(sizes).map(|(sum, size)| sum.dot(&sum) / size.max(1.0)).sum();
    -nodes * view.ncols() as f64 / 2.0 * (1.0 - f64::from(explained) / nodes).max(1e-3).ln()
}
