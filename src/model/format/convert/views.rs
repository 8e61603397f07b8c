//! The fused method's views.

use super::{PackedMatrix, optional, require, v1};
use crate::graph::Graph;
use crate::views::Views;
use crate::weigh::Balance;

/// A view's rows have unit length, but for rounding.
const LARGEST_IN_VIEW: f32 = 1.01;

impl<'a> From<&'a Views> for v1::Views<'a> {
    fn from(views: &'a Views) -> Self {
        let Balance { attributes, attribute_weight, links_have_structure } = &views.balance;
        Self {
            balance: v1::Balance {
                weights: attributes.iter().map(|attribute| attribute.weight).collect(),
                assortativities: attributes
                    .iter()
                    .map(|attribute| attribute.assortativity)
                    .collect(),
                attribute_weight: *attribute_weight,
                has_features: views.has_features(),
                links_have_structure: *links_have_structure,
            },
            walks: (&views.walks).into(),
            features: views.features.as_ref().map(Into::into),
            columns: views.columns.as_ref().map(Into::into),
            smoothed: views.smoothed.iter().map(Into::into).collect(),
            similar: views.similar.as_ref().map(Into::into),
        }
    }
}

impl v1::Views<'_> {
    pub fn restore(self, graph: &Graph) -> Option<Views> {
        let nodes = graph.node_count();
        let view = |saved: PackedMatrix<'_>| saved.restore(nodes, LARGEST_IN_VIEW);
        require(self.balance.has_features == self.features.is_some())?;
        Some(Views {
            balance: self.balance.restore(graph)?,
            walks: view(self.walks)?,
            features: optional(self.features, view)?,
            columns: optional(self.columns, view)?,
            // With features, version 0.1.0 smoothed twice, and last as later ones do.
            smoothed: optional(self.smoothed.into_iter().last(), view)?,
            similar: optional(self.similar, |similar| similar.restore(nodes))?,
        })
    }
}

impl v1::Balance {
    fn restore(self, graph: &Graph) -> Option<Balance> {
        let count = graph.attributes.count();
        require(self.weights.len() == count && self.assortativities.len() == count)?;
        require((0.0..=1.0).contains(&self.attribute_weight))?;
        let measures = self.weights.into_iter().zip(self.assortativities);
        Some(Balance::from_measures(
            graph,
            measures,
            self.attribute_weight,
            self.links_have_structure,
        ))
    }
}
