//! How little each node fits its surroundings.
//!
//! A node's fit is the mean cosine between it and its neighbours, and among those. The score is 1
//! less the fit. It falls with the share of the node's links that lie in a triangle, which keeps
//! most hubs from being outliers, and where the neighbours fit badly too.

use fearless_simd::{Level, dispatch};
use ndarray::Array2;
use rayon::prelude::*;

use crate::cluster::Clustering;
use crate::compute::dense::{dot, values};
use crate::compute::pool::Pool;
use crate::compute::simd::prefetch;
use crate::graph::{Csr, NodeId};

/// A node with more neighbours is judged by so many.
const MOST_NEIGHBOURS: usize = 24;
/// Beside the cosines, what the share of a node's links that lie in triangles counts. It keeps most hubs, whose
/// neighbours are many kinds, from being outliers.
const CLOSURE_WEIGHT: f32 = 0.3;
/// How far a node is excused by neighbours that fit as badly.
const NEIGHBOURS_WEIGHT: f32 = 0.4;
/// Each node starts from so many cosines, and so many links, of the usual kind. One odd link then makes no outlier.
const PRIOR_COSINES: f32 = 1.0;
const PRIOR_LINKS: f32 = 2.0;
const SOFTNESS: f32 = 0.1;
const BLOCK: usize = 1024;

/// A sum of observations, and their number.
type Tally = [f32; 2];

/// For each node, about 0 if it and its neighbours are all alike, and about 1 if they are unrelated. One without
/// links is held against its cluster's centre, by its entry of `typicalities`.
pub fn outliers(
    links: &Csr,
    vectors: &Array2<f32>,
    clustering: &Clustering,
    typicalities: &[f32],
    closed_links: &[Tally],
    new_nodes: &[NodeId],
) -> Vec<f32> {
    let mut cosines = cosines(links, vectors);
    for node in (0..cosines.len()).filter(|&node| links.degree(node as NodeId) == 0) {
        // `assign` makes a new node's vector from the centres, so it says nothing against them.
        if !clustering.placements[node].is_arbitrary()
            && new_nodes.binary_search(&(node as NodeId)).is_err()
        {
            cosines[node] = [typicalities[node], 1.0];
        }
    }
    let ((fits, usual_fit), (closures, usual_closure)) =
        (shrunk(&cosines, PRIOR_COSINES), shrunk(closed_links, PRIOR_LINKS));
    let score = |node: NodeId| {
        let arcs = links.spaced_arcs(node, MOST_NEIGHBOURS);
        let count = arcs.len().max(1) as f32;
        let around: f32 = arcs.map(|arc| fits[links.targets()[arc] as usize] - usual_fit).sum();
        let closure = closures[node as usize] - usual_closure;
        let misfit = 1.0 - fits[node as usize] - CLOSURE_WEIGHT * closure
            + NEIGHBOURS_WEIGHT * around / count;
        // Above 0, without the ties that cutting it off would make.
        SOFTNESS * (misfit / SOFTNESS).exp().ln_1p()
    };
    links.nodes().into_par_iter().with_min_len(BLOCK).map(score).collect()
}

/// Each tally's mean, with `prior` more observations of the usual mean; and that. Where nothing was observed,
/// nothing speaks against any node, and the usual mean is 1.
fn shrunk(tallies: &[Tally], prior: f32) -> (Vec<f32>, f32) {
    let observed = || tallies.iter().filter(|[_, count]| *count > 0.0);
    let usual = match observed().count() {
        0 => 1.0,
        nodes => observed().map(|[sum, count]| f64::from(sum / count)).sum::<f64>() / nodes as f64,
    };
    (
        tallies.iter().map(|[sum, count]| (sum + prior * usual as f32) / (count + prior)).collect(),
        usual as f32,
    )
}

/// Those between a node and its neighbours, and among these. A node that links at random lies between its
/// neighbours in the embedding too, but they are unlike each other.
fn cosines(links: &Csr, vectors: &Array2<f32>) -> Vec<Tally> {
    let (row, weights) =
        (|node: NodeId| values(vectors.row(node as usize)), links.tempered_weights());
    let of_node = |sum: &mut Vec<f32>, node: NodeId| {
        let scale = |node: NodeId| dot(row(node), row(node)).max(1e-24).sqrt().recip();
        let (mut total, mut squares) = (0.0, 0.0);
        sum.fill(0.0);
        dispatch!(Level::new(), _ => for arc in links.spaced_arcs(node, MOST_NEIGHBOURS) {
            if let Some(&coming) = links.targets().get(arc + 4) {
                row(coming).iter().step_by(16).for_each(|line| prefetch(line));
            }
            let (other, weight) = (links.targets()[arc], weights.as_ref().map_or(1.0, |all| all[arc] as f32));
            let factor = weight * scale(other);
            sum.iter_mut().zip(row(other)).for_each(|(sum, value)| *sum += factor * value);
            (total, squares) = (total + weight, squares + weight * weight);
        });
        if total == 0.0 {
            return [0.0; 2];
        }
        // Of very unequal weights, fewer links count than there are.
        let count = total * total / squares;
        let to_them = count * dot(sum, row(node)) * scale(node) / total;
        let among_them = if links.degree(node) > 1 { dot(sum, sum) / squares - 1.0 } else { 0.0 };
        [to_them + among_them, 2.0 * count - 1.0]
    };
    links
        .nodes()
        .into_par_iter()
        .with_min_len(BLOCK)
        .map_init(|| vec![0.0; vectors.ncols()], of_node)
        .collect()
}

/// The links of each node whose other end shares a neighbour with it.
pub fn closed_links(links: &Csr) -> Vec<Tally> {
    // A bit for each node, so that they stay in the cache.
    let marks = Pool::new(|| vec![0_u64; links.node_count().div_ceil(64)]);
    let of_node = |node: NodeId, marks: &mut Vec<u64>| {
        let (neighbours, arcs) =
            (links.neighbours(node), links.spaced_arcs(node, MOST_NEIGHBOURS / 2));
        if neighbours.len() < 2 {
            return [0.0; 2];
        }
        // The coming nodes' neighbours are fetched while this one's are searched, and before that where they are.
        let ahead = |arcs: usize| {
            let coming = links.targets().iter().skip(links.arcs(node).start + arcs);
            coming.take(neighbours.len().min(MOST_NEIGHBOURS))
        };
        ahead(2 * MOST_NEIGHBOURS).for_each(|&other| prefetch(&links.offsets()[other as usize]));
        ahead(MOST_NEIGHBOURS).for_each(|&other| prefetch(links.neighbours(other).as_ptr()));
        neighbours.iter().for_each(|&other| marks[other as usize / 64] |= 1 << (other % 64));
        let is_closed = |&arc: &usize| match links.neighbours(links.targets()[arc]) {
            of_hub if of_hub.len() > 32 * neighbours.len() => {
                neighbours.iter().any(|other| of_hub.binary_search(other).is_ok())
            }
            further => further.iter().any(|&far| marks[far as usize / 64] >> (far % 64) & 1 == 1),
        };
        let tally = [arcs.clone().filter(is_closed).count() as f32, arcs.len() as f32];
        neighbours.iter().for_each(|&other| marks[other as usize / 64] = 0);
        tally
    };
    let mut tallies = vec![[0.0; 2]; links.node_count()];
    tallies.par_chunks_mut(BLOCK).enumerate().for_each(|(block, tallies)| {
        let nodes = ((block * BLOCK) as NodeId..).zip(tallies);
        marks.with(|marks| nodes.for_each(|(node, tally)| *tally = of_node(node, marks)));
    });
    tallies
}
