//! Whether the data hold groups at all: a test against a null, apart from the search.
//!
//! The null has random links with the same degrees; values and words that are dealt out at random;
//! and measurements that form one symmetric cloud, of any covariance.

use ndarray::Array2;

use super::Structure;
use super::borders::has_border;
use super::plan::Plan;
use super::valley::skew;
use crate::cluster::chance::{links_beat_shuffles, values_beat_shuffles};
use crate::cluster::evidence::DrawKind;
use crate::cluster::partition::Partition;
use crate::graph::{MISSING, NodeId};

/// Clusters that beat the null and hold this share of the links leave no node in doubt.
const TIGHT: f64 = 0.9;
/// In standard errors. Every cluster is tried, and each has been chosen for standing out.
const SKEWED: f64 = 5.0;

/// `partition` is the best that a search has found. In data without groups, none would pass.
pub fn verdict(plan: &Plan<'_>, partition: &Partition) -> Structure {
    let (evidence, observed) = (&plan.evidence, plan.observed(partition));
    // Under the null, the chance that any partition saves s is below e^-s.
    let saves = partition.k > 1 && plan.summary(partition).saving() > 0.0;
    if saves || plan.measurements.is_some() && has_border(plan, partition) {
        return Structure::Clear;
    }
    if evidence.link_weight > 0.0 && links_beat_shuffles(&evidence.links, plan.seed) {
        let [inside, _] = evidence.links.inside_and_chance(partition);
        return if inside >= TIGHT && partition.k > 1 { Structure::Clear } else { Structure::Weak };
    }
    let observations = (0..).zip(&observed).filter(|&(_, &cluster)| cluster != MISSING);
    let observations: Vec<NodeId> = observations.map(|(node, _)| node).collect();
    let values = evidence.attributes.iter().filter(|draws| draws.kind != DrawKind::Measurements);
    // Weak groups are likelier than none when summed over all ways to assign the nodes.
    let are_likely = || {
        plan.propagate(&partition.clusters, partition.k, 0.0, plan.effort.rounds).log_evidence > 0.0
    };
    let is_skewed = |rows: &Array2<f32>, cluster: u32| {
        let (members, others): (Vec<NodeId>, Vec<NodeId>) =
            observations.iter().partition(|&&node| partition.cluster_of(node) == cluster);
        let [members, others] = [members, others]
            .map(|nodes| Vec::from_iter(nodes.into_iter().map(|node| plan.nodes[node as usize])));
        skew(rows.view(), [&members, &others]) > SKEWED
    };
    let is_weak = plan.is_forest()
        || plan
            .measurements
            .as_ref()
            .is_some_and(|rows| (0..partition.k as u32).any(|cluster| is_skewed(rows, cluster)))
        || evidence.link_weight > 0.0 && are_likely()
        || values_beat_shuffles(&Vec::from_iter(values), &observations, plan.seed);
    if is_weak { Structure::Weak } else { Structure::None }
}
