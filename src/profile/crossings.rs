//! How the links stay inside the clusters or cross between them: for each node, and for each pair of clusters.

use hashbrown::HashMap;
use rayon::prelude::*;

use crate::cluster::Clustering;
use crate::graph::{Csr, NodeId};

/// The nodes whose edges are summed together. It is fixed, so that no sum depends on the threads.
const BLOCK: usize = 1 << 15;

/// The edges between two clusters, or within one.
pub struct Crossing {
    /// Their numbers, the lower first.
    pub clusters: [u32; 2],
    pub links: u32,
    pub weight: f64,
    /// The weight over what the clusters' total weights would give by chance; NaN if either has no link.
    pub lift: f64,
}

/// Each cluster with itself, and each pair that has a link, by their numbers.
pub fn crossings(links: &Csr, clustering: &Clustering) -> Vec<Crossing> {
    let add =
        |sum: &mut (u32, f64), (count, weight): (u32, f64)| *sum = (sum.0 + count, sum.1 + weight);
    let numbers: Vec<u32> =
        links.nodes().into_par_iter().map(|node| clustering.number(node)).collect();
    // In this unit no sum overflows, and a power of two changes no digit.
    let unit = links.heaviest().max(1.0).log2().floor().min(1023.0).exp2();
    let of_block = |first: NodeId| {
        let mut sums = HashMap::new();
        for node in (first..links.nodes().end).take(BLOCK) {
            for (other, weight) in
                links.weighted_neighbours(node).filter(|&(other, _)| other > node)
            {
                let [a, b] = [node, other].map(|end| numbers[end as usize]);
                add(sums.entry([a.min(b), a.max(b)]).or_default(), (1, weight / unit));
            }
        }
        sums
    };
    let blocks: Vec<_> = links.nodes().into_par_iter().step_by(BLOCK).map(of_block).collect();
    let mut sums = HashMap::<_, _>::from_iter(
        clustering.numbers.iter().map(|&number| ([number; 2], (0, 0.0))),
    );
    for (clusters, sum) in blocks.into_iter().flatten() {
        add(sums.entry(clusters).or_default(), sum);
    }
    let mut sums = Vec::from_iter(sums);
    sums.par_sort_unstable_by_key(|&(clusters, _)| clusters);

    let (mut volumes, mut total) = (HashMap::new(), 0.0);
    for &(clusters, (_, weight)) in &sums {
        for cluster in clusters {
            *volumes.entry(cluster).or_insert(0.0) += weight;
            total += weight;
        }
    }
    let crossing = |(clusters @ [a, b], (links, weight)): ([u32; 2], (u32, f64))| {
        let expected = volumes[&a] * (volumes[&b] / total) / if a == b { 2.0 } else { 1.0 };
        Crossing { clusters, links, weight: weight * unit, lift: weight / expected }
    };
    sums.into_iter().map(crossing).collect()
}

/// For each node, by weight: the share of its links that stay inside its cluster, and the chance that two of
/// its links lead to different clusters (Guimerà and Amaral's participation). NaN without a link.
pub fn inside_shares_and_participations(
    links: &Csr,
    clustering: &Clustering,
) -> (Vec<f32>, Vec<f32>) {
    let of_node = |arcs: &mut Vec<(u32, f64)>, node: NodeId| {
        if links.degree(node) == 0 {
            return (f32::NAN, f32::NAN);
        }
        let (mut inside, mut squares) = (0.0, 0.0);
        let weighted = links.weighted_neighbours(node);
        for (cluster, _, share) in shares_by_cluster(weighted, &clustering.clusters, arcs) {
            inside += if cluster == clustering.clusters[node as usize] { share } else { 0.0 };
            squares += share * share;
        }
        (inside as f32, (1.0 - squares).max(0.0) as f32)
    };
    links.nodes().into_par_iter().with_min_len(1 << 10).map_init(Vec::new, of_node).unzip()
}

/// The index of each cluster that some weighted `arcs` lead to, the number of those, and their share by weight.
pub fn shares_by_cluster<'a>(
    arcs: impl Iterator<Item = (NodeId, f64)>,
    clusters: &[u32],
    scratch: &'a mut Vec<(u32, f64)>,
) -> impl Iterator<Item = (u32, usize, f64)> + 'a {
    scratch.clear();
    scratch.extend(arcs.map(|(target, weight)| (clusters[target as usize], weight)));
    scratch.sort_by_key(|&(cluster, _)| cluster);
    // The plain sum could overflow.
    let heaviest = scratch.iter().map(|&(_, weight)| weight).fold(0.0, f64::max);
    let weight =
        move |arcs: &[(u32, f64)]| arcs.iter().map(|&(_, weight)| weight / heaviest).sum::<f64>();
    let total = weight(scratch);
    scratch.chunk_by(|a, b| a.0 == b.0).map(move |run| (run[0].0, run.len(), weight(run) / total))
}
