//! The regularised spectral view of a graph, by subspace iteration with a Chebyshev filter.

use ndarray::parallel::prelude::*;
use ndarray::{Array1, Array2, Axis, s};

use crate::compute::dense;
use crate::compute::rng::{Key, Purpose, unit};
use crate::compute::simd::prefetch;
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
        let scales = (&strengths + strengths.mean().unwrap_or(0.0)).mapv(|own| own.sqrt().recip());
        let entry = |node: NodeId, arc: usize| {
            let ends = scales[node as usize] * scales[links.targets()[arc] as usize];
            (links.weight(arc) / heaviest * ends) as f32
        };
        let entries = links.nodes().flat_map(|node| links.arcs(node).map(move |arc| (node, arc)));
        Self { links, entries: entries.map(|(node, arc)| entry(node, arc)).collect() }
    }

    /// Sets `result` to gain · (operator − shift) · `block` + keep · `result`.
    fn apply(&self, block: &Array2<f32>, [gain, shift, keep]: [f32; 3], result: &mut Array2<f32>) {
        let (width, targets) = (block.ncols(), self.links.targets());
        let values = block.as_slice().expect("blocks are stored by rows");
        let row = |node: NodeId| &values[node as usize * width..][..width];
        result.outer_iter_mut().into_par_iter().enumerate().for_each(|(node, sum)| {
            let (sum, node) = (sum.into_slice().expect("as above"), node as NodeId);
            sum.iter_mut()
                .zip(row(node))
                .for_each(|(sum, own)| *sum = keep * *sum - gain * shift * own);
            for arc in self.links.arcs(node) {
                if let Some(&ahead) = targets.get(arc + 16) {
                    row(ahead).iter().step_by(16).for_each(|line| prefetch(line));
                }
                let entry = gain * self.entries[arc];
                sum.iter_mut()
                    .zip(row(targets[arc]))
                    .for_each(|(sum, other)| *sum += entry * other);
            }
        });
    }

    /// The eigenvectors and eigenvalues within the span of `block`, the largest first.
    fn ritz(&self, block: &Array2<f32>) -> (Array2<f32>, Vec<f64>) {
        let basis = dense::orthonormal(&dense::orthonormal(block));
        let mut image = Array2::zeros(basis.dim());
        self.apply(&basis, [1.0, 0.0, 0.0], &mut image);
        let (axes, values) = dense::eigen(&dense::inner_products(basis.view(), image.view()));
        (dense::product(basis.view(), axes.mapv(|own| own as f32).view()), values)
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

/// The `rank` leading eigenvectors, each times its eigenvalue if that is positive, with each node's row at unit length.
pub fn spectral(
    links: &Csr,
    rank: usize,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Array2<f32>> {
    let (operator, nodes) = (Operator::new(links), links.node_count());
    let (rank, width, key) = (rank.min(nodes), rank + SPARE_RANK, Key::new(seed, Purpose::Map, 1));
    let is_dense = nodes <= DENSE_NODES.max(3 * width);
    let start = |(node, at): (usize, usize)| match links.degree(node as NodeId) {
        0 => 0.0,
        _ if is_dense => f32::from(node == at),
        _ => unit(key.draw(node as u32, at as u32)) - if at == 0 { 0.0 } else { 0.5 },
    };
    let width = if is_dense { nodes } else { width };
    let (mut vectors, mut values) = operator.ritz(&Array2::from_shape_fn((nodes, width), start));
    for round in (0..MOST_ROUNDS).filter(|_| !is_dense) {
        observer.advance(round, MOST_ROUNDS, "rounds")?;
        // The first estimate is too low to bound the eigenvalues.
        let largest = if round < 2 { 1.0 } else { 1.05 * values[0] as f32 };
        let cut = values[width - 1].clamp(0.0, 0.98 * values[0].max(0.0)) as f32;
        let earlier;
        (earlier, (vectors, values)) =
            (values, operator.ritz(&operator.filter(vectors, cut, largest)));
        if (0..rank).all(|at| (values[at] - earlier[at]).abs() < SETTLED * values[0]) {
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
