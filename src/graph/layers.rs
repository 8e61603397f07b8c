//! Edges of several types, and the links that they add up to.

use std::borrow::Cow;

use super::edge_rows::merge;
use super::{BuildSettings, Csr, Graph, NodeId, category_key};
use crate::error::{Error, Result};
use crate::message::{Setting, message};
use crate::words::{quoted, quoted_list};

/// The edges of one type.
#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    pub name: String,
    pub links: Csr,
    /// As [`Graph::outward`], for these edges.
    pub outward: Option<Vec<f64>>,
}

impl Graph {
    /// For each type, the weight that one of `given`, such as `friend=2`, sets.
    pub(crate) fn given_layer_weights(&self, given: &[String]) -> Result<Vec<Option<f64>>> {
        let mut weights = vec![None; self.layers.len()];
        for text in given {
            let parse = |(name, weight): (&str, &str)| {
                let weight: f64 = weight.trim().parse().ok()?;
                (0.0..=1e9).contains(&weight).then(|| (category_key(name.trim()), weight))
            };
            let (name, weight) = text.rsplit_once('=').and_then(parse).ok_or_else(|| {
                let problem = message![Setting::LayerWeight, " cannot be ", quoted(text)];
                Error::input(problem, "Give a type and a number from 0 up, such as friend=2.")
            })?;
            let names = || self.layers.iter().map(|layer| &layer.name);
            let layer = names().position(|other| category_key(other) == name).ok_or_else(|| {
                let remedy = match self.layers.is_empty() {
                    true => message![
                        "Name the column of types with ",
                        Setting::LayerColumn,
                        ", or the identifiers with ",
                        Setting::LinkBy,
                        "."
                    ],
                    false => message!["The types are ", quoted_list(names(), 64), "."],
                };
                Error::input(
                    message![Setting::LayerWeight, ": no edge has the type ", quoted(&name)],
                    remedy,
                )
            })?;
            weights[layer] = Some(weight);
        }
        Ok(weights)
    }

    /// The weights that the `settings` give, less an earlier run's for types that are gone.
    pub(crate) fn applicable_layer_weights(&self, settings: &BuildSettings) -> Vec<String> {
        let applies = |text: &&String| {
            !settings.columns.may_lack.contains(text)
                || self.given_layer_weights(std::slice::from_ref(text)).is_ok()
        };
        settings.layer_weight.iter().filter(applies).cloned().collect()
    }

    /// The sum of the types, each times its weight.
    fn sum_of_layers(&self, weights: &[f64]) -> Result<Csr> {
        let layers = self.layers.iter().zip(weights).filter(|(_, weight)| **weight > 0.0);
        let edges = layers.flat_map(|(layer, factor)| {
            layer
                .links
                .edges()
                .map(move |(a, b, weight)| ([a, b], (weight * factor).max(f64::MIN_POSITIVE)))
        });
        let (ends, weights) = edges.unzip();
        Ok(merge(&self.ids, ends, weights)?.without_equal_weights())
    }

    /// Makes the links that sum. A type of weight 0 is as good as absent.
    pub(crate) fn weigh_layers(&mut self, weights: Vec<f64>) -> Result<()> {
        let links = self.sum_of_layers(&weights)?;
        if links.edge_count() == 0 {
            let problem = message![Setting::LayerWeight, " leaves no edge"];
            return Err(Error::input(problem, "Give some type a weight above 0."));
        }
        self.outward = self.outward.take().map(|outward| {
            let weight = |(from, arc): (NodeId, usize)| {
                let before = self.links.neighbours(from).binary_search(&links.targets()[arc]);
                let before = before.map(|at| self.links.arcs(from).start + at);
                links.weight(arc) * before.map_or(1.0, |arc| outward[arc] / self.links.weight(arc))
            };
            links
                .nodes()
                .flat_map(|from| links.arcs(from).map(move |arc| (from, arc)))
                .map(weight)
                .collect()
        });
        (self.links, self.layer_weights) = (links, weights);
        Ok(())
    }

    /// Weighs the types as a `saved` graph does, but for the `given` weights. A new type counts as its
    /// lightest that counts at all.
    pub(crate) fn weigh_layers_as(&mut self, saved: &Self, given: &[String]) -> Result<()> {
        let lightest = saved.layer_weights.iter().copied().filter(|&it| it > 0.0).reduce(f64::min);
        let Some(lightest) = lightest.filter(|_| !self.layers.is_empty()) else { return Ok(()) };
        let weight = |(layer, given): (&Layer, Option<f64>)| {
            let twin = saved.layers.iter().position(|other| other.name == layer.name);
            given.unwrap_or(twin.map_or(lightest, |twin| saved.layer_weights[twin]))
        };
        self.weigh_layers(
            self.layers.iter().zip(self.given_layer_weights(given)?).map(weight).collect(),
        )
    }

    /// The links before their types were weighed.
    pub(crate) fn links_as_given(&self) -> Cow<'_, Csr> {
        let sum = || match self.layers.iter().any(|layer| layer.links.weights().is_some()) {
            true => self.sum_of_layers(&vec![1.0; self.layers.len()]).ok(),
            false => {
                let edges = self.layers.iter().flat_map(|layer| layer.links.edges());
                Some(Csr::from_pairs(self.node_count(), edges.map(|(a, b, _)| [a, b]).collect()))
            }
        };
        (!self.layer_weights.is_empty())
            .then(sum)
            .flatten()
            .map_or(Cow::Borrowed(&self.links), Cow::Owned)
    }
}
