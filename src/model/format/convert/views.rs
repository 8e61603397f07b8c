//! The fused method's views.

use super::{Packed, PackedMatrix, optional, require, v1, v2};
use crate::compute::compact::Compact;
use crate::graph::Graph;
use crate::views::{Parts, Views};
use crate::weigh::Balance;

/// A view's rows have unit length, but for rounding.
const LARGEST_IN_VIEW: f32 = 1.01;

impl<'a> From<&'a Compact> for v2::Directions<'a> {
    fn from(view: &'a Compact) -> Self {
        Self(view.row_count(), view.width(), Packed::from(view.unpadded()))
    }
}

impl<'a> From<&'a Views> for v2::Views<'a> {
    fn from(views: &'a Views) -> Self {
        let Balance { attributes, attribute_weight } = &views.balance;
        Self {
            balance: v2::Balance {
                weights: attributes.iter().map(|attribute| attribute.weight).collect(),
                assortativities: attributes
                    .iter()
                    .map(|attribute| attribute.assortativity)
                    .collect(),
                attribute_weight: *attribute_weight,
            },
            embedding: (&views.embedding).into(),
            proposers: Vec::new(),
            similar: views.similar.as_ref().map(Into::into),
        }
    }
}

impl v2::Views<'_> {
    pub fn restore(self, graph: &Graph) -> Option<Views> {
        let nodes = graph.node_count();
        let view = |v2::Directions(rows, columns, bytes): v2::Directions<'_>| {
            require(rows == nodes && columns <= super::MOST_VIEW_COLUMNS)?;
            Compact::from_directions(rows, columns, &bytes.into_vec())
        };
        Some(Views {
            balance: self.balance.restore(graph)?,
            embedding: view(self.embedding)?,
            similar: optional(self.similar, |similar| similar.restore(nodes))?,
        })
    }
}

impl v1::Views<'_> {
    /// Format 1 holds the parts of the embedding, which are joined as a fresh run's are.
    pub fn restore(self, graph: &Graph) -> Option<Views> {
        let nodes = graph.node_count();
        let view = |saved: PackedMatrix<'_>| {
            require(saved.1 <= super::MOST_VIEW_COLUMNS)?;
            Some(Compact::new(saved.restore(nodes, LARGEST_IN_VIEW)?.view()))
        };
        let v1::Balance { weights, assortativities, attribute_weight, has_features, .. } =
            self.balance;
        require(has_features == self.features.is_some())?;
        let balance = v2::Balance { weights, assortativities, attribute_weight }.restore(graph)?;
        // With features, version 0.1.0 smoothed twice, and last as later ones do.
        let smoothed = optional(self.smoothed.into_iter().last(), view)?;
        let parts = Parts { walks: view(self.walks)?, smoothed };
        let embedding = parts.joined(
            has_features,
            optional(self.columns, view)?.as_ref(),
            &balance,
            parts.walks.width(),
        );
        let similar = optional(self.similar, |similar| similar.restore(nodes))?;
        Some(Views { balance, embedding, similar })
    }
}

impl v2::Balance {
    fn restore(self, graph: &Graph) -> Option<Balance> {
        let count = graph.attributes.count();
        require(self.weights.len() == count && self.assortativities.len() == count)?;
        require(self.weights.iter().all(|weight| (0.0..=1.0).contains(weight)))?;
        require((0.0..=1.0).contains(&self.attribute_weight))?;
        let measures = self.weights.into_iter().zip(self.assortativities);
        Some(Balance::from_measures(graph, measures, self.attribute_weight))
    }
}
