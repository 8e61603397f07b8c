//! The regularised spectral view of a graph, by subspace iteration with a Chebyshev filter.

use ndarray::{Array1, Array2, Axis, s};

use crate::compute::rng::{Key, Purpose, unit};
use crate::compute::subspace::{Eigenpairs, Subspace};
use crate::compute::{dense, sparse};
use crate::error::Result;
use crate::graph::{Csr, NodeId};
use crate::progress::Observer;

/// Up to this many nodes, all eigenpairs are found at once.
const DENSE_NODES: usize = 128;
const SPARE_RANK: usize = 8;
/// Where many eigenvalues lie close, any of their vectors will do, so the rounds are bounded.
const MOST_ROUNDS: u64 = 16;
const MOST_DEGREE: usize = 12;
/// A filter may stretch one direction this much more than another; single precision would lose more.
const MOST_STRETCH: f32 = 300.0;
/// Settled, once no wanted eigenvalue moves by more than this share of the largest in a round.
const SETTLED: f64 = 2e-5;

/// S·A·S, where S holds (degree + mean degree)^−½. Its eigenvalues lie between −1 and 1.
struct Operator<'a> {
    links: &'a Csr,
    entries: Vec<f32>,
}

impl<'a> Operator<'a> {
    fn new(links: &'a Csr) -> Self {
        let heaviest = links.heaviest();
        let strength = |node| links.arcs(node).map(|arc| links.weight(arc) / heaviest).sum();
        let strengths: Array1<f64> = links.nodes().map(strength).collect();
        let scales =
            (&strengths + strengths.mean().unwrap_or(0.0)).mapv(|strength| strength.sqrt().recip());
        let entry = |node: NodeId, arc: usize| {
            let ends = scales[node as usize] * scales[links.targets()[arc] as usize];
            (links.weight(arc) / heaviest * ends) as f32
        };
        let entries = links.nodes().flat_map(|node| links.arcs(node).map(move |arc| (node, arc)));
        Self { links, entries: entries.map(|(node, arc)| entry(node, arc)).collect() }
    }

    /// Sets `result` to gain · (operator − shift) · `block` + keep · `result`.
    fn apply(&self, block: &Array2<f32>, [gain, shift, keep]: [f32; 3], result: &mut Array2<f32>) {
        let prepare = |node: usize, sum: &mut [f32]| {
            for (sum, value) in sum.iter_mut().zip(dense::values(block.row(node))) {
                *sum = keep * *sum - gain * shift * value;
            }
        };
        let entries_of = |node: NodeId| {
            let entries = self.entries[self.links.arcs(node)].iter().map(|entry| gain * entry);
            self.links.neighbours(node).iter().copied().zip(entries)
        };
        sparse::add_product(result, prepare, entries_of, block.view());
    }

    /// The best estimates of the eigenpairs within the span of `block`.
    fn eigenpairs(&self, block: &Array2<f32>) -> Eigenpairs {
        let subspace = Subspace::spanned_by(block);
        let mut image = Array2::zeros(block.dim());
        self.apply(&subspace.basis, [1.0, 0.0, 0.0], &mut image);
        let projected = dense::inner_products(subspace.basis.view(), image.view());
        subspace.eigenpairs(&projected, block.ncols())
    }

    /// Damps the eigenvalues from −`largest` to `cut`, and stretches those above.
    fn filter(&self, block: Array2<f32>, cut: f32, largest: f32) -> Array2<f32> {
        let (centre, radius) = ((cut - largest) / 2.0, (cut + largest) / 2.0);
        let growth = ((largest - centre) / radius).max(1.0001).acosh();
        let degree = ((MOST_STRETCH.acosh() / growth) as usize).clamp(2, MOST_DEGREE);
        let (mut before, mut now) = (Array2::zeros(block.dim()), block);
        for step in 0..degree {
            let gain = if step == 0 { 1.0 } else { 2.0 } / radius;
            self.apply(&now, [gain, centre, -1.0], &mut before);
            std::mem::swap(&mut before, &mut now);
        }
        now
    }
}

/// The `rank` leading eigenvectors, each times its eigenvalue if that is positive, with each
/// node's row at unit length.
pub fn spectral(
    links: &Csr,
    rank: usize,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Array2<f32>> {
    let (operator, nodes) = (Operator::new(links), links.node_count());
    let width = rank + SPARE_RANK;
    let rank = rank.min(nodes);
    let key = Key::new(seed, Purpose::Map, 1);
    let is_dense = nodes <= DENSE_NODES.max(3 * width);
    let start = |(node, column): (usize, usize)| match links.degree(node as NodeId) {
        0 => 0.0,
        _ if is_dense => f32::from(node == column),
        _ => unit(key.draw(node as u32, column as u32)) - if column == 0 { 0.0 } else { 0.5 },
    };
    let width = if is_dense { nodes } else { width };
    let Eigenpairs { mut vectors, mut values } =
        operator.eigenpairs(&Array2::from_shape_fn((nodes, width), start));
    for round in (0..MOST_ROUNDS).filter(|_| !is_dense) {
        observer.advance(round, MOST_ROUNDS, "rounds")?;
        // The first estimate is too low to bound the eigenvalues.
        let largest = if round < 2 { 1.0 } else { 1.05 * values[0] as f32 };
        let cut = values[width - 1].clamp(0.0, 0.98 * values[0].max(0.0)) as f32;
        let better = operator.eigenpairs(&operator.filter(vectors, cut, largest));
        let earlier = std::mem::replace(&mut values, better.values);
        vectors = better.vectors;
        if (0..rank).all(|index| (values[index] - earlier[index]).abs() < SETTLED * values[0]) {
            break;
        }
    }
    let mut view = vectors.slice(s![.., ..rank]).to_owned();
    for (mut vector, value) in view.axis_iter_mut(Axis(1)).zip(&values) {
        vector *= (value / values[0]).max(0.0) as f32;
    }
    dense::normalise(&mut view);
    Ok(view)
}
