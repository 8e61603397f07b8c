//! Decides, before training, which attributes count and how much beside the links.

use std::cell::LazyCell;

use super::relevance::{Assortativity, assortativities, has_structure, heavy_links};
use super::repeats::{Variable, are_lone, originals};
use crate::graph::{Attribute, AttributeKind, AttributeName, Csr, Graph};

/// For an attribute that weak links cannot vouch for, beside one that they can.
const DOUBTFUL_WEIGHT: f32 = 0.05;
/// Most of a two-mode graph's links lead to popular items, so its similar nodes count for more.
const TWO_MODE_WEIGHT: f64 = 0.7;

/// How much one attribute counts beside the others.
#[derive(Clone, Debug, PartialEq)]
pub struct Relevance {
    pub name: AttributeName,
    pub kind: AttributeKind,
    /// From 0 to 1.
    pub weight: f32,
    /// How much more alike linked nodes are in it than others.
    pub assortativity: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Balance {
    /// One for each attribute in use.
    pub attributes: Vec<Relevance>,
    /// 0 is the links alone and 1 the attributes alone. At a half, each counts by its evidence.
    pub attribute_weight: f64,
}

impl Balance {
    /// Attributes that have nothing to do with the links are dropped: they describe another
    /// grouping, if any. But links that look random are no judge of that. Nor do they vouch for a
    /// column in which linked nodes differ: its groups would be those that the links avoid.
    pub fn new(graph: &Graph, attribute_weight: Option<f64>, seed: u64) -> Self {
        let heavy = heavy_links(&graph.links).filter(|_| graph.attributes.count() > 0);
        let along = |links| assortativities(graph, graph.attributes.used().collect(), links, seed);
        let mut measured = along(&graph.links);
        let on_heavy_links = heavy.iter().flat_map(along);
        for (on_all, on_heavy) in measured.iter_mut().zip(on_heavy_links) {
            if on_heavy.is_significant && !on_all.is_significant {
                *on_all = on_heavy;
            }
        }
        for (attribute, measure) in graph.attributes.used().zip(&mut measured) {
            measure.is_significant &=
                attribute.kind() != AttributeKind::Column || measure.value > 0.0;
        }
        let significant = measured.iter().filter(|measure| measure.is_significant);
        let strongest = significant.map(|measure| measure.value.abs()).fold(0.0, f64::max);
        // The test is slow, and only an attribute in doubt needs it.
        let links_have_structure = LazyCell::new(|| {
            heavy
                .iter()
                .chain([&graph.links])
                .any(|links| links.edge_count() > 0 && has_structure(links, seed))
        });
        let weigh = |measure: &Assortativity| match attribute_weight {
            Some(given) => f32::from(given > 0.0),
            None if measure.is_significant => (measure.value.abs() / strongest) as f32,
            None if *links_have_structure => 0.0,
            None if strongest > 0.0 => DOUBTFUL_WEIGHT,
            None => 1.0,
        };
        let measures = measured.iter().map(|measure| (weigh(measure), measure.value));
        let attribute_weight = attribute_weight.unwrap_or(if strongest == 0.0 { 1.0 } else { 0.5 });
        Self::from_measures(graph, measures, attribute_weight)
    }

    /// `measures` has a weight and an assortativity for each attribute in use.
    pub fn from_measures(
        graph: &Graph,
        measures: impl Iterator<Item = (f32, f64)>,
        attribute_weight: f64,
    ) -> Self {
        let relevance = |(attribute, (weight, assortativity)): (Attribute<'_>, _)| Relevance {
            name: attribute.name(),
            kind: attribute.kind(),
            weight,
            assortativity,
        };
        let attributes = graph.attributes.used().zip(measures).map(relevance).collect();
        let mut balance = Self { attributes, attribute_weight };
        balance.fall_back_on_links();
        balance
    }

    /// Has columns that repeat each other share one column's weight. Returns each such set's names.
    pub fn share_among_repeats(&mut self, graph: &Graph, seed: u64) -> Vec<Vec<String>> {
        let counted = graph.attributes.used().zip(&mut self.attributes);
        let (variables, mut counted): (Vec<_>, Vec<_>) = counted
            .filter(|(_, relevance)| relevance.weight > 0.0)
            .map(|(attribute, relevance)| {
                (Variable::of_column(attribute, graph.node_count()), relevance)
            })
            .unzip();
        let mut sets = vec![Vec::new(); variables.len()];
        originals(&variables, seed)
            .into_iter()
            .enumerate()
            .for_each(|(index, original)| sets[original].push(index));
        sets.retain(|set| set.len() > 1);
        for set in &sets {
            set.iter().for_each(|&index| counted[index].weight /= set.len() as f32);
        }
        sets.iter()
            .map(|set| set.iter().map(|&index| counted[index].name.text.clone()).collect())
            .collect()
    }

    /// In a table, a column that goes with no other counts only as far as it agrees between the rows
    /// that are `alike` in their words. At full weight it would cut every topic apart.
    pub fn judge_lone_columns(&mut self, graph: &Graph, alike: &Csr, seed: u64) {
        let used = Vec::from_iter(graph.attributes.used());
        let variable = |&attribute| Variable::of_column(attribute, graph.node_count());
        let lone = are_lone(&Vec::from_iter(used.iter().map(variable)), seed);
        let measures = assortativities(graph, used, alike, seed);
        for ((column, measure), is_lone) in self.attributes.iter_mut().zip(measures).zip(lone) {
            if is_lone && column.kind == AttributeKind::Column {
                let agreement = if measure.is_significant { measure.value.max(0.0) } else { 0.0 };
                column.weight *= agreement as f32;
            }
        }
    }

    /// Whether any attribute of this kind counts.
    pub fn counts(&self, kind: AttributeKind) -> bool {
        self.weights_of(kind).iter().any(|&weight| weight > 0.0)
    }

    /// For each attribute in use: its weight if it is of this kind, and otherwise 0.
    pub fn weights_of(&self, kind: AttributeKind) -> Vec<f32> {
        let weight = |attribute: &Relevance| match attribute.kind == kind {
            true => attribute.weight,
            false => 0.0,
        };
        self.attributes.iter().map(weight).collect()
    }

    /// Takes all weight from the attributes of this kind.
    pub fn leave_out(&mut self, kind: AttributeKind) {
        for attribute in self.attributes.iter_mut().filter(|attribute| attribute.kind == kind) {
            attribute.weight = 0.0;
        }
        self.fall_back_on_links();
    }

    /// Where no attribute counts, the links alone do, whatever was asked for.
    fn fall_back_on_links(&mut self) {
        if self.attributes.iter().all(|attribute| attribute.weight == 0.0) {
            self.attribute_weight = 0.0;
        }
    }

    /// What the similar nodes count for beside the links. Those of a two-mode graph come from its
    /// links, and so count whatever the attributes do.
    pub fn similar_weight(&self, graph: &Graph) -> f64 {
        if graph.is_dense_two_mode() {
            self.attribute_weight.max(TWO_MODE_WEIGHT)
        } else {
            self.attribute_weight
        }
    }

    /// A share of steps that jump, moved from its usual value as that weight is from a half.
    pub fn jump_share(&self, graph: &Graph, usual: f64) -> f64 {
        let weight = self.similar_weight(graph);
        let (jumps, links) = (usual * weight, (1.0 - usual) * (1.0 - weight));
        jumps / (jumps + links)
    }
}
