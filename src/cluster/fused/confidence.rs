//! How sure each node is of the cluster that it ends up in.

use super::Structure;
use super::refine::judging_pace;
use crate::cluster::beliefs;
use crate::cluster::evidence::{Evidence, Pace, Shape, Summary};
use crate::cluster::partition::Partition;
use crate::graph::NodeId;

/// Words are not independent evidence, so the odds come out too long, and are raised to this power.
const POWER_WITH_FEATURES: f32 = 0.75;

/// Each node's posterior probability of its cluster; where features count, the mean of two.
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
    let by_embedding = || beliefs::confidences(evidence.rows(0).all().view(), clusters, *k);
    // The block model cannot judge baskets that mix many tastes. The embedding placed them.
    if has_groups && evidence.shape == Shape::TwoMode {
        return by_embedding();
    }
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
    let by_beliefs = (0..).zip(clusters).map(probability);
    // The embedding placed the nodes, and the block model alone is often sure that it erred.
    match has_groups && evidence.joint.is_some() {
        true => {
            by_beliefs.zip(by_embedding()).map(|(first, second)| first.midpoint(second)).collect()
        }
        false => by_beliefs.collect(),
    }
}
