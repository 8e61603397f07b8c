//! How sure each node is of the cluster that it ends up in.

use rayon::prelude::*;

use super::Structure;
use super::refine::judging_pace;
use crate::cluster::beliefs;
use crate::cluster::evidence::{Evidence, Pace, Shape, Summary};
use crate::cluster::network::Network;
use crate::cluster::partition::Partition;
use crate::graph::NodeId;

/// Words are not independent evidence, so the odds come out too long, and are raised to this power.
const POWER_WITH_FEATURES: f32 = 0.75;

/// Each node's posterior probability of its cluster. Where features count, the embedding placed the nodes, and
/// has half the say.
pub fn confidences(
    evidence: &Evidence<'_>,
    partition: &Partition,
    summary: &Summary<'_>,
    structure: Structure,
) -> Vec<f32> {
    let (Partition { clusters, k }, has_groups) = (partition, structure != Structure::None);
    if *k == 1 {
        return vec![1.0; clusters.len()];
    }
    let Some(joint) = evidence.joint.as_ref().filter(|_| has_groups) else {
        return by_beliefs(evidence, partition, summary, has_groups);
    };
    let by_embedding = beliefs::confidences(evidence.rows(0).all().view(), clusters, *k);
    let second_opinion = match evidence.shape {
        // The block model cannot judge baskets that mix many tastes, or rows without links.
        Shape::TwoMode => return by_embedding,
        Shape::Points => by_neighbours(joint, clusters),
        Shape::Graph => by_beliefs(evidence, partition, summary, has_groups),
    };
    by_embedding
        .into_iter()
        .zip(second_opinion)
        .map(|(first, second)| first.midpoint(second))
        .collect()
}

/// The share of each node's weight that stays in its cluster, or a half if it has none.
fn by_neighbours(network: &Network, clusters: &[u32]) -> Vec<f32> {
    let share = |node: NodeId| {
        let is_inside = |&(cluster, _): &(u32, f64)| cluster == clusters[node as usize];
        let inside: f64 =
            network.arcs_to(node, clusters).filter(is_inside).map(|(_, weight)| weight).sum();
        let strength = network.strengths[node as usize];
        if strength > 0.0 { (inside / strength).min(1.0) as f32 } else { 0.5 }
    };
    network.nodes().into_par_iter().map(share).collect()
}

/// Each node's posterior under the block model.
fn by_beliefs(
    evidence: &Evidence<'_>,
    partition: &Partition,
    summary: &Summary<'_>,
    has_groups: bool,
) -> Vec<f32> {
    let Partition { clusters, k } = partition;
    let after = |pace| evidence.propagate(clusters, *k, 0.0, pace);
    let settled = after(judging_pace(evidence, summary.is_beyond_doubt()));
    // Beliefs drift away from clusters that the likelihood cannot speak for, such as a tree's
    // branches, or one that `-k` forced. Their nodes are judged by their neighbours as they are.
    let have_all_drifted = evidence.is_only_a_forest() || settled.log_evidence <= 0.0;
    let votes = clusters.iter().zip(&settled.clusters);
    let votes =
        Vec::from_iter(votes.map(|(ours, likeliest)| if ours == likeliest { 1.0 } else { -1.0 }));
    let has_drifted = |surplus: f64| has_groups && (have_all_drifted || surplus < 0.0);
    let drifted = Vec::from_iter(partition.sums(&votes).into_iter().map(has_drifted));
    let at_first = drifted.contains(&true).then(|| after(Pace::at_most(1)));

    let power = if evidence.joint.is_some() { POWER_WITH_FEATURES } else { 1.0 };
    let probability = |(node, &cluster): (NodeId, &u32)| {
        let posterior = at_first.as_ref().filter(|_| drifted[cluster as usize]).unwrap_or(&settled);
        let raw = posterior.probability(node, cluster);
        raw.powf(power) / (raw.powf(power) + (1.0 - raw).powf(power))
    };
    (0..).zip(clusters).map(probability).collect()
}
