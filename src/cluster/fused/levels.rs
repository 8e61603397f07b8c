//! Nested partitions around the chosen one: its clusters grouped, and divided.

use rayon::prelude::*;

use crate::best::best;
use crate::cluster::chance::{MOST_SHUFFLED_EDGES, beats_shuffles, tie_evidence};
use crate::cluster::choose_k::ladder;
use crate::cluster::connect::connected;
use crate::cluster::dendrogram::{Dendrogram, Linkage};
use crate::cluster::evidence::Evidence;
use crate::cluster::leiden::{affordable_passes, leiden_in};
use crate::cluster::network::Network;
use crate::cluster::partition::Partition;

/// There are at most so many levels on either side of the chosen one.
const MOST_ON_A_SIDE: usize = 2;
/// No smaller cluster is divided, and no level is whose clusters are smaller on average.
const LEAST_DIVIDED: usize = 8;
const LEAST_MEAN_SIZE: usize = 40;
/// Parts are as good as cliques if they hold this share of all edges, and this share of their pairs is linked.
const CLIQUE_SHARE: f64 = 0.8;

/// Each level that the data support, the coarsest first, and the index of `chosen` among them.
/// `next_finer` is the level after it, if that is known.
pub fn around(
    evidence: &Evidence<'_>,
    chosen: &Partition,
    next_finer: Option<Partition>,
    seed: u64,
) -> (Vec<Partition>, usize) {
    let mut levels = vec![chosen.clone()];
    while levels.len() <= MOST_ON_A_SIDE
        && let Some(grouped) = coarser(evidence, &levels[0])
    {
        levels.insert(0, grouped);
    }
    let index = levels.len() - 1;
    let mut next = next_finer.unwrap_or_else(|| finer(evidence, chosen, seed));
    while next.k > levels[levels.len() - 1].k {
        let is_last = levels.len() - index == MOST_ON_A_SIDE
            || next.k * LEAST_MEAN_SIZE > evidence.node_count();
        levels.push(next);
        if is_last {
            break;
        }
        next = finer(evidence, &levels[levels.len() - 1], seed);
    }
    (levels, index)
}

/// The clusters in the groups that their links speak for most, if they speak for any.
fn coarser(evidence: &Evidence<'_>, partition: &Partition) -> Option<Partition> {
    if !evidence.network_counts() {
        return None;
    }
    let clusters = evidence.network().aggregated(partition);
    let dendrogram = Dendrogram::new(&clusters, Linkage::Ratio);
    let least = clusters.components().k.max(2);
    let weigh = |k| (k, tie_evidence(&clusters, &dendrogram.cut(k)));
    let weighed: Vec<_> = ladder(least..=partition.k - 1).into_par_iter().map(weigh).collect();
    let (k, _) =
        best(weighed, |&(_, evidence)| evidence).filter(|&(_, evidence)| evidence > 0.0)?;
    Some(partition.grouped(&dendrogram.cut(k)))
}

/// Divides each cluster as a graph of its own, as far as that beats chance.
pub fn finer(evidence: &Evidence<'_>, partition: &Partition, seed: u64) -> Partition {
    let members = partition.members();
    let (addresses, passes) =
        (members.addresses(), affordable_passes(evidence.network().edge_count()));
    let can_shuffle =
        evidence.has_only_links() && evidence.links.edge_count() <= MOST_SHUFFLED_EDGES / 4;
    let divide = |cluster: u32| {
        let nodes = members.of(cluster);
        if nodes.len() < LEAST_DIVIDED || !evidence.network_counts() {
            return Partition::whole(nodes.len());
        }
        let inside = evidence.within(cluster, nodes, &addresses);
        let network = inside.network();
        // Members without a link inside the cluster would each be a part.
        let parts = super::propose::absorb_tiny(network, &leiden_in(passes, network, 1.0, seed), 2);
        if evidence.is_only_a_forest() && nodes.len() >= LEAST_MEAN_SIZE {
            return parts;
        }
        let (supported, _) = inside.merge_by_chance(&parts);
        match supported.k == 1
            && can_shuffle
            && beats_shuffles(network, network.modularity(&parts), seed)
        {
            true => parts,
            false if evidence.has_only_links() => connected(network, &supported),
            false => supported,
        }
    };
    partition.divided(&(0..partition.k as u32).into_par_iter().map(divide).collect::<Vec<_>>())
}

/// With many groups, modularity joins some for no good reason, and then their parts are the real
/// clusters. That is so if the parts are cliques, or if nothing but chance ties them together.
pub fn is_resolution_limited(
    evidence: &Evidence<'_>,
    clusters: &Partition,
    parts: &Partition,
) -> bool {
    if parts.k == clusters.k {
        return false;
    }
    if evidence.link_weight > 0.0 && are_cliques(&evidence.links, parts) {
        return true;
    }
    let judge = if evidence.link_weight > 0.0 { &evidence.links } else { evidence.network() };
    // Links that do not follow the parts say nothing about their ties.
    let links_can_tell =
        || evidence.saving_by_links(parts) > evidence.saving_by_links(clusters).max(0.0);
    tie_evidence(&judge.aggregated(parts), &parts.grouping_in(clusters)) <= 0.0
        && (evidence.link_weight == 0.0 || links_can_tell())
}

fn are_cliques(links: &Network, parts: &Partition) -> bool {
    let inside =
        links.edges().filter(|&([a, b], _)| parts.cluster_of(a) == parts.cluster_of(b)).count();
    let pairs: usize =
        parts.sizes().into_iter().map(|size| size * size.saturating_sub(1) / 2).sum();
    inside as f64 >= CLIQUE_SHARE * pairs.max(links.edge_count()) as f64
}
