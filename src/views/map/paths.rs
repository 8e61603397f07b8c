//! Dissimilarities along a graph's paths: hop counts and commute times.

use ndarray::Array2;
use rayon::prelude::*;

use crate::compute::factor::positive_definite_inverse;
use crate::error::{Error, Result};
use crate::graph::{Csr, NodeId};
use crate::message::{Setting, message};

const UNREACHED: u16 = u16::MAX;

/// The hops from each of `sources` to every node. No path counts as one more than the longest.
/// They are not squared: that would make them far from Euclidean.
pub fn hop_counts(links: &Csr, sources: &[NodeId]) -> Vec<Vec<u16>> {
    let from = |&source: &NodeId| {
        let (mut hops, mut queue, mut done) =
            (vec![UNREACHED; links.node_count()], vec![source], 0);
        hops[source as usize] = 0;
        while let Some(&node) = queue.get(done) {
            let further = (hops[node as usize] + 1).min(UNREACHED - 1);
            for &next in links.neighbours(node) {
                if hops[next as usize] == UNREACHED {
                    hops[next as usize] = further;
                    queue.push(next);
                }
            }
            done += 1;
        }
        (hops[queue[done - 1] as usize], hops)
    };
    let (longest, mut all): (Vec<_>, Vec<_>) = sources.par_iter().map(from).unzip();
    let beyond = longest.into_iter().max().unwrap_or(0) + 1;
    all.par_iter_mut()
        .for_each(|hops| hops.iter_mut().for_each(|count| *count = beyond.min(*count)));
    all
}

/// The dissimilarities of the kernel L⁺, the Laplacian's pseudo-inverse, with the heaviest edge as
/// the unit of weight.
pub fn commute_times(links: &Csr) -> Result<Array2<f32>> {
    let (nodes, heaviest) = (links.node_count(), links.heaviest());
    let (components, count) = links.components();
    let mut sizes = vec![0.0_f64; count];
    components.iter().for_each(|&component| sizes[component as usize] += 1.0);
    // The projection on the Laplacian's null space, whose addition makes it invertible.
    let null = |i: usize, j: usize| {
        f64::from(components[i] == components[j]) / sizes[components[i] as usize]
    };
    let mut laplacian = Array2::from_shape_fn((nodes, nodes), |(i, j)| null(i, j));
    for (a, b, weight) in links.edges() {
        for (i, j) in [(a as usize, b as usize), (b as usize, a as usize)] {
            laplacian[(i, i)] += weight / heaviest;
            laplacian[(i, j)] -= weight / heaviest;
        }
    }
    let is_accurate =
        |inverse: &Array2<f64>| inverse.diag().iter().all(|entry| (0.0..1e10).contains(entry));
    let Some(inverse) = positive_definite_inverse(laplacian).filter(is_accurate) else {
        return Err(Error::input(
            "the edges' weights lie too far apart for commute times",
            message!["Pass ", Setting::Unweighted, ", or choose another ", Setting::GraphView, "."],
        ));
    };
    let kernel = |i: usize, j: usize| inverse[(i, j)] - null(i, j);
    let between = |(i, j)| (kernel(i, i) + kernel(j, j) - kernel(i, j) - kernel(j, i)) as f32;
    Ok(Array2::from_shape_fn((nodes, nodes), between))
}
