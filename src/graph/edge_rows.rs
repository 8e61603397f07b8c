//! The edges as they were read, and how repeats merge. No result depends on the order of the rows.

use rayon::prelude::*;

use super::{Csr, Ids, Interner, Layer, NodeId};
use crate::error::{Error, Result};
use crate::message::{Setting, message};
use crate::words::{quoted, quoted_list};

pub const MAX_LAYERS: usize = 64;

/// What a row says about its edge besides the ends and the weight.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EdgeKind {
    /// From [`EdgeRows::layer`].
    pub layer: u8,
    /// The file declares it undirected, so it leads both ways even in a directed graph.
    pub is_mutual: bool,
}

#[derive(Debug, Default)]
pub struct EdgeRows {
    pub(super) ends: Vec<[u32; 2]>,
    /// Empty until an edge has a weight.
    pub(super) weights: Vec<f64>,
    /// Empty until an edge has another kind than the default.
    kinds: Vec<EdgeKind>,
    layers: Interner,
}

impl EdgeRows {
    /// The number of an edge type. Edges with an empty cell are a type too.
    pub fn layer(&mut self, name: &str) -> Result<u8> {
        match self.layers.intern(&super::category_key(name.trim())) as usize {
            layer @ ..MAX_LAYERS => Ok(layer as u8),
            _ => Err(Error::input(
                format!("with {}, there are over {MAX_LAYERS} types of edge", quoted(name)),
                message![
                    "Check that ",
                    Setting::LayerColumn,
                    " names the right column, or merge rare types."
                ],
            )),
        }
    }

    pub fn has_layers(&self) -> bool {
        !self.layers.texts().is_empty()
    }

    #[inline]
    pub(super) fn push(&mut self, ends: [u32; 2], weight: Option<f64>, kind: EdgeKind) {
        if weight.is_some() || !self.weights.is_empty() {
            self.weights.resize(self.ends.len(), 1.0);
            self.weights.push(weight.unwrap_or(1.0));
        }
        if kind != EdgeKind::default() || !self.kinds.is_empty() {
            self.kinds.resize(self.ends.len(), EdgeKind::default());
            self.kinds.push(kind);
        }
        self.ends.push(ends);
    }

    /// Merges the weighted rows that have the same ends in the same order. Returns how many went.
    pub(super) fn add_up_repeats(&mut self) -> usize {
        let (count, by_columns) =
            (self.ends.len(), |a: &[u32; 2], b: &[u32; 2]| (a[1], a[0]) < (b[1], b[0]));
        if self.weights.is_empty()
            || self.has_layers()
            || self.ends.is_sorted_by(|a, b| a < b)
            || self.ends.is_sorted_by(by_columns)
        {
            return 0;
        }
        let mut rows = Vec::from_iter(self.ends.drain(..).zip(self.weights.drain(..)));
        rows.par_sort_unstable_by_key(|&(ends, weight)| (ends, weight.to_bits()));
        for repeats in rows.chunk_by(|(ends, _), (next, _)| ends == next) {
            self.ends.push(repeats[0].0);
            self.weights.push(repeats.iter().map(|(_, weight)| weight).sum());
        }
        // All of a matrix's entries are of one kind.
        self.kinds.truncate(self.ends.len());
        count - self.ends.len()
    }

    /// A matrix of ones has no weights, and a symmetric one holds each edge twice: neither makes
    /// an edge in both directions stronger. Returns the number of rows that this took away.
    pub(super) fn settle_matrix_weights(&mut self) -> usize {
        if self.weights.iter().all(|&weight| weight == 1.0) {
            self.weights = Vec::new();
            return 0;
        }
        let triangle = |is_upper: bool| {
            let entries =
                self.ends.iter().zip(&self.weights).filter(|([a, b], _)| (a < b) == is_upper);
            let mut entries: Vec<_> =
                entries.map(|(&[a, b], weight)| (a.min(b), a.max(b), weight.to_bits())).collect();
            entries.par_sort_unstable();
            entries
        };
        let upper = triangle(true);
        if self.has_layers() || upper != triangle(false) {
            return 0;
        }
        (self.ends, self.weights) =
            upper.into_iter().map(|(a, b, bits)| ([a, b], f64::from_bits(bits))).unzip();
        self.kinds = vec![EdgeKind { layer: 0, is_mutual: true }; self.ends.len()];
        self.ends.len()
    }

    pub(super) fn renumber(&mut self, ranks: &[NodeId]) {
        self.ends.par_iter_mut().for_each(|ends| *ends = ends.map(|node| ranks[node as usize]));
    }

    /// Keeps only these `rows`, with their entries of `weights`. They lead both ways.
    pub(super) fn keep_as_mutual(&mut self, rows: &[usize], weights: &[f64]) {
        self.kinds =
            rows.iter().map(|&row| EdgeKind { is_mutual: true, ..self.kind(row) }).collect();
        (self.ends, self.weights) = rows.iter().map(|&row| (self.ends[row], weights[row])).unzip();
    }

    pub(super) fn kind(&self, row: usize) -> EdgeKind {
        self.kinds.get(row).copied().unwrap_or_default()
    }

    /// The simple graph of the rows that `keeps` accepts.
    fn merged_where(&self, ids: &Ids, keeps: impl Fn(usize) -> bool) -> Result<Csr> {
        let rows = |count: usize| (0..count).filter(|&row| keeps(row));
        let ends = rows(self.ends.len()).map(|row| self.ends[row]).collect();
        merge(ids, ends, rows(self.weights.len()).map(|row| self.weights[row]).collect())
    }

    pub(super) fn layers(&self, ids: &Ids, is_directed: bool) -> Result<Vec<Layer>> {
        let layer = |(number, name): (u8, &str)| {
            let is_of_layer = |row| self.kind(row).layer == number;
            let links = self.merged_where(ids, is_of_layer)?;
            let directions =
                is_directed.then(|| self.by_direction(ids, is_of_layer)).transpose()?;
            let outward = directions.map(|directions| outward_weights(&links, &directions));
            Ok(Layer { name: name.to_owned(), links, outward })
        };
        let named = (0..).zip(self.layers.texts().iter());
        let mut layers: Vec<Layer> = named.map(layer).collect::<Result<_>>()?;
        layers.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(layers)
    }

    /// Of the rows that `keeps` accepts: the edges that lead from their smaller node to their larger
    /// one, and the other way.
    pub(super) fn by_direction(
        &self,
        ids: &Ids,
        keeps: impl Fn(usize) -> bool,
    ) -> Result<[Csr; 2]> {
        let [rising, falling] = [true, false].map(|rises| {
            self.merged_where(ids, |row| {
                keeps(row) && (self.kind(row).is_mutual || self.ends[row].is_sorted() == rises)
            })
        });
        Ok([rising?, falling?])
    }

    pub(super) fn into_links(self, ids: &Ids) -> Result<Csr> {
        merge(ids, self.ends, self.weights)
    }
}

/// For each arc of `links`, the weight of the edges that lead its way.
pub(super) fn outward_weights(links: &Csr, [rising, falling]: &[Csr; 2]) -> Vec<f64> {
    let of_node = |from: NodeId| {
        let weight =
            move |&to: &NodeId| if from < to { rising } else { falling }.weight_between(from, to);
        links.neighbours(from).iter().map(weight)
    };
    links.nodes().flat_map(of_node).collect()
}

pub(super) fn merge(ids: &Ids, mut edges: Vec<[NodeId; 2]>, mut weights: Vec<f64>) -> Result<Csr> {
    if weights.is_empty() {
        return Ok(Csr::from_pairs(ids.len(), edges));
    }
    let upward = edges.drain(..).map(|[a, b]| [a.min(b), a.max(b)]);
    let mut rows: Vec<_> = upward.zip(weights.drain(..)).collect();
    // Sorting by weight too makes each sum independent of the order of the rows.
    rows.par_sort_unstable_by_key(|&([a, b], weight)| {
        (u64::from(a) << 32 | u64::from(b), weight.to_bits())
    });
    for repeats in rows.chunk_by(|(edge, _), (next, _)| edge == next) {
        let (edge, _) = repeats[0];
        let sum: f64 = repeats.iter().map(|(_, weight)| weight).sum();
        if !sum.is_finite() {
            let ends = quoted_list(edge.map(|node| ids.get(node)), 2);
            let problem = format!("the weights between {ends} add up to more than 1e308");
            return Err(Error::input(problem, "Divide all weights by a constant."));
        }
        edges.push(edge);
        weights.push(sum);
    }
    drop(rows);
    Ok(Csr::new(ids.len(), &edges, Some(&weights)))
}
