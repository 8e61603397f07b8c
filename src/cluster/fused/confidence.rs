//! How sure each node is of the cluster that it ends up in.

use super::Structure;
use super::plan::{Plan, Refinement};
use crate::cluster::beliefs;
use crate::cluster::partition::Partition;
use crate::graph::NodeId;

/// Words are not independent evidence, so the odds come out too long, and are raised to this power.
const POWER_WITH_FEATURES: f32 = 0.75;

/// Each node's posterior probability of its cluster. Where features count, the embedding placed the nodes, and
/// has half the say.
pub fn confidences(plan: &Plan<'_>, partition: &Partition, structure: Structure) -> Vec<f32> {
    let (Partition { clusters, k }, has_groups) = (partition, structure != Structure::None);
    if *k == 1 {
        return vec![1.0; clusters.len()];
    } else if plan.refinement == Refinement::Beliefs || !has_groups {
        return by_beliefs(plan, partition, has_groups);
    }
    let by_embedding =
        beliefs::confidences(plan.embedding().select(&plan.nodes).view(), clusters, *k);
    let second_opinion = match plan.fits_block_model {
        true => by_beliefs(plan, partition, has_groups),
        false => plan.of_originals(&plan.network().shares_inside(partition)),
    };
    by_embedding.into_iter().zip(second_opinion).map(|(a, b)| a.midpoint(b)).collect()
}

/// Each node's posterior under the block model.
fn by_beliefs(plan: &Plan<'_>, partition: &Partition, has_groups: bool) -> Vec<f32> {
    let Partition { clusters, k } = partition;
    let after = |rounds| plan.propagate(clusters, *k, 0.0, rounds);
    let settled = after(plan.judging_rounds());
    // Beliefs drift away from clusters that the likelihood cannot speak for, such as a tree's
    // branches, or one that `-k` forced. Their nodes are judged by their neighbours as they are.
    let have_all_drifted = plan.is_forest() || settled.log_evidence <= 0.0;
    let votes = clusters.iter().zip(&settled.clusters);
    let votes =
        Vec::from_iter(votes.map(|(ours, likeliest)| if ours == likeliest { 1.0 } else { -1.0 }));
    let has_drifted = |surplus: f64| has_groups && (have_all_drifted || surplus < 0.0);
    let drifted = Vec::from_iter(partition.sums(&votes).into_iter().map(has_drifted));
    let at_first = drifted.contains(&true).then(|| after(1));

    let power = if plan.refinement != Refinement::Beliefs { POWER_WITH_FEATURES } else { 1.0 };
    let probability = |(node, &cluster): (NodeId, &u32)| {
        let posterior = at_first.as_ref().filter(|_| drifted[cluster as usize]).unwrap_or(&settled);
        let raw = posterior.probability(node, cluster);
        raw.powf(power) / (raw.powf(power) + (1.0 - raw).powf(power))
    };
    (0..).zip(clusters).map(probability).collect()
}
