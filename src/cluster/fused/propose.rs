//! First partitions from the optimiser.

use super::plan::Plan;
use super::stability::Stability;
use crate::best::best;
use crate::cluster::choose_k::ladder;
use crate::cluster::connect::absorb_small;
use crate::cluster::dendrogram::{Dendrogram, Linkage};
use crate::cluster::leiden::leiden;
use crate::cluster::partition::Partition;
use crate::cluster::tree::divided;

/// Modularity's optimum, merged for as long as that makes it more stable.
pub fn optimised(plan: &Plan<'_>, stability: &Stability) -> Partition {
    let optimum = without_loners(plan, &leiden(plan.network(), 1.0, plan.seed));
    let dendrogram = Dendrogram::new(&plan.network().aggregated(&optimum), Linkage::Ratio);
    let (stability, counts) = (stability.between(&optimum), ladder(2..=optimum.k).into_iter());
    let merger = best(counts.map(|k| dendrogram.cut(k)), |grouping| stability.of(grouping));
    merger.map(|grouping| optimum.grouped(&grouping)).unwrap_or(optimum)
}

/// Some refined clusters divided, since small or weak groups get joined.
pub fn division(plan: &Plan<'_>, leader: &Partition) -> Partition {
    let network = plan.network();
    // The resolution at which modularity is the likelihood of these clusters (Newman 2016).
    let [inside, by_chance] = network.inside_and_chance(leader);
    let rates = [inside / by_chance, (1.0 - inside).max(1e-3) / (1.0 - by_chance)];
    let resolution = ((rates[0] - rates[1]) / (rates[0] / rates[1]).ln()).max(1.0);
    plan.with_copies(&divided(network, leader, resolution, plan.effort.passes, plan.seed))
}

/// Partitions into `k` clusters, as far as the network can be cut into so many: finer ones, merged down.
pub fn optimised_into(plan: &Plan<'_>, k: usize) -> Vec<Partition> {
    let (network, mut resolution, mut proposals) = (plan.network(), 1.0, Vec::new());
    while proposals.len() < 2 * plan.effort.passes && resolution <= network.node_count() as f64 {
        let finer = without_loners(plan, &leiden(network, resolution, plan.seed));
        if finer.k >= k {
            let clusters = plan.with_ties(&network.aggregated(&finer), &finer);
            let merged = |linkage| finer.grouped(&Dendrogram::new(&clusters, linkage).cut(k));
            proposals.extend([Linkage::Ratio, Linkage::Modularity].map(merged));
        }
        resolution *= (k as f64 / finer.k as f64).max(2.0);
    }
    proposals
}

/// The optimiser leaves each node that has no arcs alone. Refining finds where it belongs.
fn without_loners(plan: &Plan<'_>, partition: &Partition) -> Partition {
    absorb_small(plan.network(), &plan.with_copies(partition), 2)
}
