//! The other cluster that would suit each node best.

use fearless_simd::{Level, dispatch};
use ndarray::Array2;
use rayon::prelude::*;

use super::MOST_COMPARED;
use crate::best::{best, keep_highest};
use crate::cluster::Clustering;
use crate::compute::dense::{dot, values};
use crate::graph::{Csr, MISSING, NodeId};

/// Beside those that a node links to, so many of the clusters nearest to its own can be its runner-up.
const NEAR_CLUSTERS: usize = 8;
/// A node with more neighbours is judged by so many, evenly spaced.
const MOST_NEIGHBOURS: usize = 256;
const BLOCK: usize = 1024;

/// For each node, the index of the other cluster with the highest sum of its cosine to the centre and its
/// share of the node's links; or [`MISSING`], if nothing placed the node or there is no other.
pub fn runners_up(
    links: &Csr,
    vectors: &Array2<f32>,
    clustering: &Clustering,
    centres: &Array2<f32>,
) -> Vec<u32> {
    let placed = clustering.placed_count() as u32;
    let heaviest = links.heaviest();
    let near_to = |cluster: u32| {
        let closeness =
            |other: u32| centres.row(other as usize).dot(&centres.row(cluster as usize));
        let others = (0..placed.min(MOST_COMPARED as u32)).filter(|&other| other != cluster);
        let mut near = Vec::from_iter(others.map(|other| (closeness(other), other)));
        keep_highest(&mut near, NEAR_CLUSTERS);
        Vec::from_iter(near.into_iter().map(|(_, other)| (other, 0.0)))
    };
    let near: Vec<Vec<(u32, f32)>> = (0..placed).into_par_iter().map(near_to).collect();
    let of_node = |shares: &mut Vec<(u32, f32)>, node: NodeId| {
        let (cluster, row) = (clustering.clusters[node as usize], vectors.row(node as usize));
        if clustering.placements[node as usize].is_arbitrary() || cluster >= placed {
            return MISSING;
        }
        shares.clone_from(&near[cluster as usize]);
        let weight = |arc: usize| links.weight(arc) / heaviest;
        let total: f64 = links.spaced_arcs(node, MOST_NEIGHBOURS).map(weight).sum();
        for arc in links.spaced_arcs(node, MOST_NEIGHBOURS) {
            let (other, share) = (
                clustering.clusters[links.targets()[arc] as usize],
                (weight(arc) / total.max(f64::MIN_POSITIVE)) as f32,
            );
            if other != cluster && other < placed {
                match shares.iter_mut().find(|(known, _)| *known == other) {
                    Some((_, sum)) => *sum += share,
                    None => shares.push((other, share)),
                }
            }
        }
        dispatch!(Level::new(), _ => {
            let scale = dot(values(row), values(row)).sqrt().max(1e-12).recip();
            for (other, score) in shares.iter_mut() {
                *score += scale * dot(values(row), values(centres.row(*other as usize)));
            }
        });
        best(shares.iter(), |(_, score)| *score).map_or(MISSING, |&(other, _)| other)
    };
    links.nodes().into_par_iter().with_min_len(BLOCK).map_init(Vec::new, of_node).collect()
}
