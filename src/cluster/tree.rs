//! Nested levels around a partition, from a few large clusters down to small dense groups.
//!
//! The optimiser divides the chosen clusters, and then their parts, in a few long strides. From each
//! such division, it joins the clusters again at a ladder of falling resolutions, up to the one before.
//! The levels are the rungs that last, and then others between them.

use ordered_float::OrderedFloat;
use rayon::prelude::*;

use super::connect::absorb_small;
use super::leiden::{leiden, leiden_in};
use super::network::Network;
use super::partition::Partition;

/// Fewer nodes are no group.
const LEAST_GROUP: usize = 3;
const MOST_LEVELS: usize = 12;
/// The ratio between two rungs' resolutions at most, and about the least between two levels' counts.
const STEP: f64 = 1.7;

pub struct Tree<'a> {
    pub network: &'a Network,
    /// The graph of the chosen clusters.
    pub clusters: Network,
    pub chosen: &'a Partition,
    pub passes: usize,
    pub seed: u64,
}

struct Rung<'a> {
    division: &'a Partition,
    /// Of the division's clusters.
    grouping: Partition,
    resolution: f64,
    /// If a whole step down in resolution joins hardly any of its clusters, the ratio by which their
    /// number falls. Such a rung is a scale of the data.
    slight_fall: Option<f64>,
}

impl Tree<'_> {
    /// The levels, the coarsest first, and the index of the chosen one.
    pub fn levels(&self) -> (Vec<Partition>, usize) {
        let divisions = self.divisions(f64::MAX);
        let mut rungs = self.ladder(self.chosen, self.clusters.clone(), self.first_merger());
        let finer = divisions.par_windows(2).flat_map_iter(|pair| self.ladder_between(pair));
        rungs.par_extend(finer);
        rungs[1..].sort_by_key(|rung| {
            let fall = OrderedFloat(rung.slight_fall.unwrap_or(f64::MAX));
            (fall, rung.grouping.k.abs_diff(self.chosen.k))
        });
        let picks = |step: f64| {
            let (mut picks, mut fewest) = (vec![&rungs[0]], 2);
            // A gap that is left beside a lasting rung takes one that is a little nearer.
            for least in [step.ln(), 0.75 * step.ln()] {
                for rung in rungs.iter().filter(|rung| rung.grouping.k >= fewest) {
                    let ratio = |pick: &Rung| rung.grouping.k as f64 / pick.grouping.k as f64;
                    if picks.iter().all(|pick| ratio(pick).ln().abs() >= least) {
                        picks.push(rung);
                    }
                }
                fewest = picks.iter().map(|pick| pick.grouping.k).min().unwrap_or(2);
            }
            picks
        };
        let steps = std::iter::successors(Some(STEP), |step| Some(step * 1.05));
        let mut picks =
            steps.map(picks).find(|picks| picks.len() <= MOST_LEVELS).expect("steps never end");
        picks.sort_by_key(|rung| rung.grouping.k);
        let levels = picks.par_iter().map(|rung| rung.division.grouped(&rung.grouping));
        (levels.collect(), picks.partition_point(|rung| rung.grouping.k < self.chosen.k))
    }

    /// The partition at `ratio` times the resolution at which the chosen clusters start to change.
    pub fn at_resolution(&self, ratio: f64) -> Partition {
        if ratio < 1.0 {
            let merger = leiden(&self.clusters, ratio * self.first_merger(), self.seed);
            if merger.k > 1 {
                return self.chosen.grouped(&merger);
            }
            // One cluster would say that there are no groups.
            let rungs = self.ladder(self.chosen, self.clusters.clone(), self.first_merger());
            let coarsest = rungs.into_iter().rfind(|rung| rung.grouping.k > 1);
            return self.chosen.grouped(&coarsest.map_or(merger, |rung| rung.grouping));
        }
        let divisions = self.divisions(f64::MAX);
        let rungs = divisions.windows(2).flat_map(|pair| self.ladder_between(pair));
        let splits = rungs.filter(|rung| rung.grouping.k > self.chosen.k);
        let first_split = splits.map(|rung| rung.resolution).fold(f64::MAX, f64::min);
        self.divisions(ratio * first_split).pop().expect("the chosen clusters are one").0
    }

    /// The resolution below which the optimiser would join two of the chosen clusters, up to 1.
    fn first_merger(&self) -> f64 {
        let ratio = |(pair, weight)| f64::from(weight) / self.clusters.by_chance(pair);
        self.clusters.edges().map(ratio).fold(0.0, f64::max).min(1.0)
    }

    /// The chosen clusters and ever finer ones, each with its resolution. That is the one at which a
    /// typical cluster of the last is a graph of its own, up to where average nodes would hardly join.
    fn divisions(&self, highest: f64) -> Vec<(Partition, f64)> {
        let network = self.network;
        let linked = network.nodes().filter(|&node| !network.arcs(node).is_empty()).count();
        let finest = (linked * linked) as f64 / (4 * network.edge_count().max(1)) as f64;
        let of_typical = |partition| network.chance_inside(partition).recip();
        let highest = finest.max(of_typical(self.chosen)).min(highest);
        let mut divisions = vec![(self.chosen.clone(), 0.0)];
        while let Some((last, below)) = divisions.last().filter(|(_, below)| STEP * below < highest)
        {
            let resolution =
                network.chance_inside(last).recip().max(STEP * STEP * below).min(highest);
            let finer = divided(network, last, resolution, self.passes, self.seed);
            divisions.push((finer, resolution));
        }
        divisions
    }

    fn ladder_between<'d>(&self, pair: &'d [(Partition, f64)]) -> Vec<Rung<'d>> {
        let ((coarse, below), (fine, resolution)) = (&pair[0], &pair[1]);
        let parts = self.network.aggregated(fine).inside(&fine.grouping_in(coarse));
        let mut rungs = self.ladder(fine, parts, *resolution);
        // The last is the coarser division again, which lasts if it is reached early.
        let last = rungs.last_mut().expect("a ladder has a rung");
        last.slight_fall = (last.resolution >= STEP * below).then_some(1.0);
        rungs
    }

    /// Joins the `clusters` of a `division` for as long as any are linked.
    fn ladder<'d>(
        &self,
        division: &'d Partition,
        mut clusters: Network,
        mut resolution: f64,
    ) -> Vec<Rung<'d>> {
        let (mut rungs, mut grouping) = (Vec::new(), Partition::singletons(division.k));
        let mut step = STEP;
        while clusters.edge_count() > 0 && resolution > 1e-12 {
            let merger = leiden_in(self.passes, &clusters, resolution / step, self.seed);
            let fall = grouping.k as f64 / merger.k as f64;
            // Groups that are all alike join at nearly one resolution.
            if fall > STEP && step > 1.003 {
                step = step.sqrt();
                continue;
            }
            let coarser = grouping.grouped(&merger);
            let slight_fall = (step == STEP && fall < 1.1).then_some(fall);
            rungs.push(Rung { division, grouping, resolution, slight_fall });
            (clusters, grouping) = (clusters.aggregated(&merger), coarser);
            (resolution, step) = (resolution / step, STEP.min(step * step));
        }
        rungs.push(Rung { division, grouping, resolution, slight_fall: None });
        rungs
    }
}

/// The optimum at a `resolution` among the partitions that are finer than this one.
pub fn divided(
    network: &Network,
    partition: &Partition,
    resolution: f64,
    passes: usize,
    seed: u64,
) -> Partition {
    let members = partition.members();
    let addresses = members.addresses();
    let divide = |cluster: u32| {
        let members = members.of(cluster);
        if members.len() < 2 * LEAST_GROUP {
            return Partition::whole(members.len());
        }
        let inside = network.part(cluster, members, &addresses);
        let resolution = resolution * inside.volume / network.volume;
        absorb_small(&inside, &leiden_in(passes, &inside, resolution, seed), LEAST_GROUP)
    };
    partition.divided(&(0..partition.k as u32).into_par_iter().map(divide).collect::<Vec<_>>())
}
