//! AA-Cluster's edge weights: how alike the attributes are at, and around, an edge's two ends.

use rayon::prelude::*;

use super::rings::Rings;
use crate::compute::rng::{Key, Purpose};
use crate::compute::simd::prefetch;
use crate::error::{Result, check_range};
use crate::graph::{Csr, Graph, NodeId, SparseRows, UnitVectors};
use crate::message::Setting;
use crate::progress::Observer;

/// A further ring would add under 2⁻³² to a weight.
pub const MAX_HOPS: u32 = 32;
/// About this many histogram entries are held at once; more are done in bands of values.
const MAX_ENTRIES: usize = 48 << 20;
const BLOCK_NODES: usize = 1024;

/// For each arc, the sum over `l` from 0 to `hops` of `s_l / 2^l`. `s_l` is the mean, over the
/// attributes, of the cosine between the two ends' histograms at a distance of exactly `l`.
pub fn similarities(
    graph: &Graph,
    hops: u32,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Vec<f32>> {
    check_range(Setting::Hops, hops, 0..=MAX_HOPS)?;
    in_bands(graph, hops, seed, MAX_ENTRIES, observer)
}

fn in_bands(
    graph: &Graph,
    hops: u32,
    seed: u64,
    max_entries: usize,
    observer: &dyn Observer,
) -> Result<Vec<f32>> {
    let links = &graph.links;
    let unit = graph.attributes.unit_vectors(graph.node_count());
    let (vectors, parts) = (&unit.rows, &unit.parts);
    let values = RingValues { links, vectors: &unit, key: Key::new(seed, Purpose::Rings, 0) };
    let mut total = vec![0.0; links.targets().len()];
    let mut dots = total.clone();
    for distance in 0..=hops {
        if distance == 0 {
            add_dots(links, vectors.width(), |node| (vectors, node), &mut dots);
        } else {
            let bands = values.estimate_entries(distance).div_ceil(max_entries).max(1) as u32;
            for band in 0..bands {
                let blocks =
                    values.histograms(distance, |value| bands == 1 || value % bands == band);
                let row = |node: NodeId| {
                    (&blocks[node as usize / BLOCK_NODES], node % BLOCK_NODES as u32)
                };
                add_dots(links, vectors.width(), row, &mut dots);
                observer.proceed()?;
            }
        }
        let share = 0.5_f32.powi(distance as i32) / parts.len().max(1) as f32;
        // Features can be negative, and so can their cosine.
        let add =
            |(total, dot): (&mut f32, &mut f32)| *total += share * std::mem::take(dot).max(0.0);
        total.par_iter_mut().zip(&mut dots).for_each(add);
        observer.advance(u64::from(distance) + 1, u64::from(hops) + 1, "rings")?;
    }
    mirror(links, &mut total);
    Ok(total)
}

/// The attribute values on the rings around each node.
struct RingValues<'a> {
    links: &'a Csr,
    vectors: &'a UnitVectors,
    key: Key,
}

/// Scratch space for one histogram.
struct Counter<'a> {
    rings: Rings<'a>,
    sums: Vec<f32>,
    /// Each attribute's squared length.
    squares: Vec<f32>,
    entries: Vec<(u32, f32)>,
}

impl RingValues<'_> {
    fn counter(&self) -> Counter<'_> {
        Counter {
            rings: Rings::new(self.links, self.key),
            sums: vec![0.0; self.vectors.rows.width()],
            squares: vec![0.0; self.vectors.parts.len()],
            entries: Vec::new(),
        }
    }

    /// All attributes' histograms over a ring, each of unit length.
    fn histogram<'c>(
        &self,
        counter: &'c mut Counter<'_>,
        node: NodeId,
        distance: u32,
    ) -> &'c [(u32, f32)] {
        let Counter { rings, sums, squares, entries } = counter;
        entries.clear();
        if distance == 1 {
            look_ahead(self.links, node, |other, is_start_known| {
                self.vectors.rows.prefetch(other, is_start_known)
            });
        }
        for &member in rings.ring(node, distance) {
            for &(value, amount) in self.vectors.rows.row(member) {
                if sums[value as usize] == 0.0 {
                    entries.push((value, 0.0));
                }
                sums[value as usize] += amount;
            }
        }
        let part = |value: u32| self.vectors.attribute_of(value);
        squares.fill(0.0);
        entries.retain_mut(|(value, sum)| {
            *sum = std::mem::take(&mut sums[*value as usize]);
            squares[part(*value)] += *sum * *sum;
            *sum * *sum > 0.0
        });
        squares.iter_mut().for_each(|square| *square = square.sqrt().recip());
        entries.iter_mut().for_each(|(value, sum)| *sum *= squares[part(*value)]);
        entries
    }

    fn estimate_entries(&self, distance: u32) -> usize {
        let stride = self.links.node_count().div_ceil(BLOCK_NODES);
        let mut counter = self.counter();
        let sample = self.links.nodes().step_by(stride);
        stride
            * sample.map(|node| self.histogram(&mut counter, node, distance).len()).sum::<usize>()
    }

    /// Every node's histogram, in blocks of nodes, with the values that `keep` accepts.
    fn histograms(&self, distance: u32, keep: impl Fn(u32) -> bool + Sync) -> Vec<SparseRows> {
        let blocks = self.links.nodes().into_par_iter().chunks(BLOCK_NODES);
        let fill = |counter: &mut Counter<'_>, nodes: Vec<NodeId>| {
            let mut rows = SparseRows::new(self.vectors.rows.width());
            for node in nodes {
                let entries = self.histogram(counter, node, distance).iter().copied();
                rows.push(entries.filter(|entry| keep(entry.0)));
            }
            rows.shrink_to_fit();
            rows
        };
        blocks.map_init(|| self.counter(), fill).collect()
    }
}

/// Rows are two dependent cache misses away. This asks for those of the next node's neighbours,
/// and for the starts of those of the node after it.
#[inline]
fn look_ahead(links: &Csr, node: NodeId, fetch: impl Fn(NodeId, bool)) {
    const MOST: usize = 32;
    for (coming, is_start_known) in [(node + 1, true), (node + 2, false)] {
        if links.nodes().contains(&coming) {
            links
                .neighbours(coming)
                .iter()
                .take(MOST)
                .for_each(|&other| fetch(other, is_start_known));
        }
    }
}

/// Whether `node` works out the edge to `other`. The end with more links spreads its histogram
/// out once, so an edge costs only the size of the other's, and a hub is not quadratic.
#[inline]
fn owns(links: &Csr, node: NodeId, other: NodeId) -> bool {
    (links.degree(node), node) > (links.degree(other), other)
}

/// Adds the dot product of an edge's two rows to the arc of the end that owns it.
fn add_dots<'a>(
    links: &Csr,
    width: usize,
    locate: impl Fn(NodeId) -> (&'a SparseRows, u32) + Sync,
    dots: &mut [f32],
) {
    let row = |node| {
        let (block, index) = locate(node);
        block.row(index)
    };
    let nodes = links.split_by_node(dots).into_par_iter().zip(links.nodes());
    let add = |spread: &mut Vec<f32>, (dots, node): (&mut [f32], NodeId)| {
        look_ahead(links, node, |other, is_start_known| {
            if !is_start_known {
                prefetch(&links.offsets()[other as usize]);
            }
            let (block, index) = locate(other);
            block.prefetch(index, is_start_known);
        });
        row(node).iter().for_each(|&(value, amount)| spread[value as usize] = amount);
        for (dot, &other) in dots.iter_mut().zip(links.neighbours(node)) {
            if owns(links, node, other) {
                let products =
                    row(other).iter().map(|&(value, amount)| spread[value as usize] * amount);
                *dot += products.sum::<f32>();
            }
        }
        row(node).iter().for_each(|&(value, _)| spread[value as usize] = 0.0);
    };
    nodes.with_min_len(BLOCK_NODES).for_each_init(|| vec![0.0; width], add);
}

/// Gives both arcs of each edge the value that one of them has.
fn mirror(links: &Csr, values: &mut [f32]) {
    // A node's arcs to smaller nodes come first, in the order that this loop meets them.
    let mut next = links.offsets().to_vec();
    for node in links.nodes() {
        for arc in next[node as usize] as usize..links.arcs(node).end {
            let back = &mut next[links.targets()[arc] as usize];
            values[arc] += values[*back as usize];
            values[*back as usize] = values[arc];
            *back += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generate::Planted;
    use crate::progress::Silent;

    #[test]
    fn bands_of_values_add_up_to_the_whole() {
        let graph = Planted::new(300, 900, 4).graph().unwrap();
        let whole = in_bands(&graph, 2, 0, MAX_ENTRIES, &Silent).unwrap();
        let banded = in_bands(&graph, 2, 0, 1000, &Silent).unwrap();
        assert_ne!(whole, banded, "the sums are grouped differently");
        assert!(whole.iter().zip(banded).all(|(a, b)| (a - b).abs() < 1e-5));
    }
}
