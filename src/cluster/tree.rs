//! Nested levels around a partition, from a few large clusters down to small dense groups.
//!
//! The optimiser runs at a ladder of resolutions. It starts inside each chosen cluster, with the whole
//! graph's degrees, and each rung joins the groups of the one below. The levels are some of the rungs.

use rayon::prelude::*;

use super::dendrogram::{Dendrogram, Linkage};
use super::leiden::{leiden, leiden_in, moved};
use super::network::Network;
use super::partition::Partition;
use crate::best::{best, highest};

/// Fewer nodes are no group.
const LEAST_GROUP: usize = 3;
const MOST_LEVELS: usize = 12;
/// The resolutions of two rungs are in this ratio.
const STEP: f64 = 2.0;
/// The counts of two levels are in this ratio at least, and in its square at most.
const LEAST_RATIO: f64 = 1.75;

pub struct Tree<'a> {
    pub network: &'a Network,
    /// The graph of the chosen clusters.
    pub clusters: Network,
    pub chosen: &'a Partition,
    pub passes: usize,
    pub seed: u64,
}

impl Tree<'_> {
    /// The levels, the coarsest first, and the index of the chosen one.
    pub fn levels(&self) -> (Vec<Partition>, usize) {
        let (coarser, finer) = (self.coarser_rungs(), self.finer_rungs());
        let mut step = LEAST_RATIO;
        let [coarser, finer] = loop {
            let picks = [&coarser, &finer].map(|rungs| picked(self.chosen.k, rungs, step));
            if picks
                .iter()
                .flatten()
                .map(|(counts, rung)| counts.len() + usize::from(rung.k > 1))
                .sum::<usize>()
                < MOST_LEVELS
            {
                break picks;
            }
            step *= 1.1;
        };
        let mut levels = self.filled(coarser, |grouping| self.chosen.grouped(grouping));
        levels.reverse();
        let chosen = levels.len() - 1;
        levels.extend(self.filled(finer, Partition::clone).into_iter().skip(1));
        (levels, chosen)
    }

    /// The partition at `ratio` times the resolution at which the chosen clusters start to change.
    pub fn at_resolution(&self, ratio: f64) -> Partition {
        if ratio < 1.0 {
            let merger = leiden(&self.clusters, ratio * self.first_merger(), self.seed);
            // One cluster would say that there are no groups.
            let coarsest = || self.coarser_rungs().into_iter().rfind(|rung| rung.k > 1);
            let merger = Some(merger).filter(|merger| merger.k > 1).or_else(coarsest);
            return merger
                .map_or_else(|| self.chosen.clone(), |merger| self.chosen.grouped(&merger));
        }
        let divide =
            |resolution| divided(self.network, self.chosen, resolution, self.passes, self.seed);
        let ladder = self.rising_resolutions();
        let first_split = ladder.iter().find(|&&resolution| divide(resolution).k > self.chosen.k);
        let Some(asked) = first_split.map(|first| ratio * first / STEP) else {
            return self.chosen.clone();
        };
        // Beyond the finest groups the nodes fall apart, and gather again in fewer clusters.
        let up_to_asked = ladder.iter().copied().filter(|&rung| rung < asked).chain([asked]);
        best(up_to_asked.map(divide), |partition| partition.k).expect("one resolution is asked")
    }

    /// The resolution below which the optimiser would join two of the chosen clusters, up to 1.
    fn first_merger(&self) -> f64 {
        let ratios = self
            .clusters
            .edges()
            .map(|(pair, weight)| f64::from(weight) / self.clusters.by_chance(pair));
        ratios.fold(0.0, f64::max).min(1.0)
    }

    /// They end where two average nodes would hardly join.
    fn rising_resolutions(&self) -> Vec<f64> {
        let linked =
            self.network.nodes().filter(|&node| !self.network.arcs(node).is_empty()).count();
        let last = (linked * linked) as f64 / (2 * self.network.edge_count().max(1)) as f64;
        let first = STEP * self.first_merger().max(0.25);
        let step = if self.passes > 1 { STEP } else { 1.5 * STEP };
        let ladder = std::iter::successors(Some(first), |resolution| Some(resolution * step));
        ladder.take_while(|&resolution| resolution < STEP * last.max(first)).collect()
    }

    fn coarser_rungs(&self) -> Vec<Partition> {
        let (mut clusters, mut resolution) = (self.clusters.clone(), self.first_merger());
        let (mut rungs, mut grouping) = (Vec::new(), Partition::singletons(self.chosen.k));
        while clusters.edge_count() > 0 && resolution > 1e-12 {
            resolution /= STEP.sqrt();
            let merger = leiden(&clusters, resolution, self.seed);
            (clusters, grouping) = (clusters.aggregated(&merger), grouping.grouped(&merger));
            rungs.push(grouping.clone());
        }
        rungs
    }

    fn finer_rungs(&self) -> Vec<Partition> {
        let resolutions = self.rising_resolutions();
        let climb = |inside: Network, share: f64| {
            let (mut groups, mut rungs) = (Partition::singletons(inside.node_count()), Vec::new());
            let mut network = inside;
            for (climbed, resolution) in (1..).zip(resolutions.iter().rev()) {
                let merger = match self.passes {
                    1 => moved(&network, resolution * share, self.seed),
                    _ => leiden_in(1, &network, resolution * share, self.seed),
                };
                (network, groups) = (network.aggregated(&merger), groups.grouped(&merger));
                // The first rung is where most of the weight is in groups, and the rest join those.
                if rungs.is_empty() {
                    let sizes = groups.sizes();
                    let volumes = network.strengths.iter().zip(&sizes);
                    let grouped: f64 = volumes
                        .filter(|&(_, &size)| size >= LEAST_GROUP)
                        .map(|(volume, _)| volume)
                        .sum();
                    if 2.0 * grouped < network.volume {
                        continue;
                    }
                    let merger = homes_of_small(&network, &sizes, LEAST_GROUP);
                    (network, groups) = (network.aggregated(&merger), groups.grouped(&merger));
                }
                rungs.resize(climbed, groups.clone());
            }
            rungs.resize(resolutions.len(), Partition::whole(groups.clusters.len()));
            rungs
        };
        let mut ladders = in_each(self.network, self.chosen, climb);
        let rungs =
            resolutions.iter().map(|_| Vec::from_iter(ladders.iter_mut().filter_map(Vec::pop)));
        Vec::from_iter(rungs).par_iter().map(|parts| self.chosen.divided(parts)).collect()
    }

    /// The chosen clusters, and then each of the `picks`, after the cuts that fill the gap before it.
    fn filled(
        &self,
        picks: Picks<'_>,
        of_nodes: impl Fn(&Partition) -> Partition,
    ) -> Vec<Partition> {
        let mut levels = vec![self.chosen.clone()];
        for (counts, rung) in picks {
            let (last, rung) = (&levels[levels.len() - 1], of_nodes(rung));
            if !counts.is_empty() {
                let (coarse, fine) = if rung.k < last.k { (&rung, last) } else { (last, &rung) };
                let parts = match fine.k <= self.chosen.k {
                    true => self.clusters.aggregated(&self.chosen.grouping_in(fine)),
                    false => self.network.aggregated(fine),
                };
                let parents = fine.grouping_in(coarse);
                let dendrogram = Dendrogram::new(&parts.inside(&parents), Linkage::Modularity);
                let cut = |k| fine.grouped(&dendrogram.cut(k).within(&parents));
                levels.extend(Vec::from_iter(counts.into_iter().map(cut)));
            }
            levels.extend((rung.k > 1).then_some(rung));
        }
        levels
    }
}

/// Some rungs, each with the numbers of clusters that fill the gap before it.
type Picks<'a> = Vec<(Vec<usize>, &'a Partition)>;

/// The `rungs` that lie at least a `step` apart, from so many clusters on. One that holds over two
/// resolutions is a scale of the data, and may be nearer.
fn picked(mut last: usize, rungs: &[Partition], step: f64) -> Picks<'_> {
    let mut picks = Vec::new();
    for (index, rung) in rungs.iter().enumerate() {
        let ratio = rung.k as f64 / last as f64;
        let steps = ratio.ln().abs() / step.ln() + 1e-9;
        let holds = rungs.get(index + 1).is_none_or(|next| next.k == rung.k);
        if steps >= if holds { 0.7 } else { 1.0 } {
            let steps = steps.floor().min((ratio.ln().abs() / (step * step).ln()).ceil());
            let count =
                |index: u32| (last as f64 * ratio.powf(f64::from(index) / steps)).round() as usize;
            picks.push(((1..steps as u32).map(count).collect(), rung));
            last = rung.k;
        }
    }
    picks
}

/// `work` gets each cluster as a graph with the whole graph's degrees, and its share of the volume.
fn in_each<T: Send>(
    network: &Network,
    partition: &Partition,
    work: impl Fn(Network, f64) -> T + Sync,
) -> Vec<T> {
    let members = partition.members();
    let addresses = members.addresses();
    let of_cluster = |cluster: u32| {
        let inside = network.part(cluster, members.of(cluster), &addresses);
        let share = inside.volume / network.volume;
        work(inside, share)
    };
    (0..partition.k as u32).into_par_iter().map(of_cluster).collect()
}

/// The optimum at a `resolution` among the partitions that are finer than this one.
pub fn divided(
    network: &Network,
    partition: &Partition,
    resolution: f64,
    passes: usize,
    seed: u64,
) -> Partition {
    partition.divided(&in_each(network, partition, |inside, share| {
        if inside.node_count() < 2 * LEAST_GROUP {
            return Partition::whole(inside.node_count());
        }
        absorb_small(&inside, &leiden_in(passes, &inside, resolution * share, seed), LEAST_GROUP)
    }))
}

/// Each cluster below `least_size` joins the sizeable one that it has most links to, or else the largest.
pub fn absorb_small(network: &Network, partition: &Partition, least_size: usize) -> Partition {
    let sizes = partition.sizes();
    match sizes.iter().all(|&size| size >= least_size) {
        true => partition.clone(),
        false => {
            partition.grouped(&homes_of_small(&network.aggregated(partition), &sizes, least_size))
        }
    }
}

/// The same, as a grouping of the graph of the `clusters`.
fn homes_of_small(clusters: &Network, sizes: &[usize], least_size: usize) -> Partition {
    let (is_sizeable, (largest, _)) =
        (|cluster: u32| sizes[cluster as usize] >= least_size, highest(sizes));
    let mut homes =
        Vec::from_iter(clusters.nodes().map(|cluster| is_sizeable(cluster).then_some(cluster)));
    // Some are linked to a sizeable cluster only through others.
    let mut waiting = Vec::from_iter(clusters.nodes().filter(|&cluster| !is_sizeable(cluster)));
    let mut count = 0;
    while std::mem::replace(&mut count, waiting.len()) != waiting.len() {
        waiting.retain(|&cluster| {
            let placed =
                clusters.arcs(cluster).iter().filter(|arc| homes[arc.0 as usize].is_some());
            homes[cluster as usize] =
                best(placed, |arc| arc.1).and_then(|arc| homes[arc.0 as usize]);
            homes[cluster as usize].is_none()
        });
    }
    let homes = homes.into_iter().map(|home| home.unwrap_or(largest as u32));
    Partition::from_labels(homes.collect())
}
