//! The loop: propose partitions, refine each, and choose among them.

use std::ops::RangeInclusive;

use rayon::prelude::*;

use super::choose::Chooser;
use super::levels::{finer, is_resolution_limited};
use super::propose::{self, ViewCuts};
use super::refine::{Refined, Refiner};
use super::{Structure, Support};
use crate::best::best;
use crate::cluster::chance::beats_shuffles;
use crate::cluster::choose_k::{Candidate, ladder};
use crate::cluster::dendrogram::{Dendrogram, Linkage};
use crate::cluster::evidence::{Evidence, Shape};
use crate::cluster::leiden::leiden;
use crate::cluster::partition::Partition;
use crate::compute::Backend;
use crate::error::Result;
use crate::graph::MISSING;
use crate::progress::Observer;
use crate::settings::K;

/// With features, each view proposes its so many most stable cuts.
const CUTS_A_VIEW: usize = 2;
const MANY_NODES: usize = 1 << 15;
/// Merging and refining alternate at most so often, and so do dividing and refining.
const MOST_REPEATS: usize = 3;
/// A cut is not worth refining if it has less than these shares of a refined rival's saving and stability.
const HOPELESS: [f64; 2] = [0.75, 0.9];
/// Stability is flat near its top. Within this share of it, the evidence decides for a finer level.
const PLATEAU: f64 = 0.03;
/// The search for weak groups ends once so many further numbers of clusters have not helped.
const PATIENCE: usize = 2;
/// Words cost so much to fit that too few clusters show nothing, so the search goes this far at least.
const LEAST_TRIED_WITH_FEATURES: usize = 8;

/// The clusters of an earlier run.
#[derive(Clone)]
pub struct Earlier {
    /// Each node's, or [`MISSING`].
    pub clusters: Vec<u32>,
    /// The user picked them as a level, so they stand however stable others are.
    pub is_picked: bool,
}

pub struct Search<'a> {
    pub evidence: &'a Evidence<'a>,
    pub earlier: Option<Earlier>,
    pub seed: u64,
    pub backend: Backend<'a>,
    pub observer: &'a dyn Observer,
}

pub struct Found {
    pub partition: Partition,
    pub support: Support,
    /// If k was chosen: the silhouettes of the embedding's cuts.
    pub k_evidence: Vec<Candidate>,
    /// The next finer level, if the search has worked it out.
    pub finer: Option<Partition>,
}

impl Search<'_> {
    pub fn run(&self, k: &K) -> Result<Found> {
        let (least, most) = k.range().into_inner();
        if least == most {
            return self.with_k(least);
        }
        let free = self.free(least..=most)?;
        if *k == K::Auto || (least..=most).contains(&free.partition.k) {
            return Ok(free);
        }
        Ok(Found {
            k_evidence: free.k_evidence,
            ..self.with_k(free.partition.k.clamp(least, most))?
        })
    }

    /// With so many nodes, each further proposal would cost much time and change few of them.
    fn is_hurried(&self) -> bool {
        self.evidence.joint.is_some() && self.evidence.node_count() > MANY_NODES
    }

    fn chooser(&self, keeps_k: bool) -> Chooser {
        Chooser {
            has_network: self.evidence.network_counts(),
            links_count: self.evidence.link_weight > 0.0,
            keeps_k,
            trusts_likelihood: match self.evidence.shape {
                Shape::Graph => true,
                Shape::Points => !keeps_k,
                Shape::TwoMode => false,
            },
        }
    }

    /// The best partition into `k` clusters; into fewer, if no view tells so many nodes apart.
    fn with_k(&self, k: usize) -> Result<Found> {
        let evidence = self.evidence;
        let optimised = match evidence.network_counts() && k > 1 {
            true => propose::optimised(evidence.network(), k, self.seed),
            false => Vec::new(),
        };
        let refiner = Refiner::new(evidence, true, optimised.first(), self.seed);
        let cut = |view| {
            self.observer.proceed()?;
            propose::cut(evidence.rows(view), k, self.seed.wrapping_add(view as u64), self.backend)
        };
        let cuts = (0..evidence.views.len()).into_par_iter().map(cut).collect::<Result<_>>()?;
        let mut all =
            self.refine_all(&refiner, optimised, cuts, |start| vec![refiner.refine(start)])?;
        let most = all.iter().map(|refined| refined.partition.k).max().unwrap_or(0);
        all.retain(|refined| refined.partition.k == most);
        // Shaving off a few nodes is the cheapest way to reach k, and tells the user nothing.
        let (shaved, whole): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|refined| self.has_sliver(&refined.partition));
        let (all, chooser) = (if whole.is_empty() { shaved } else { whole }, self.chooser(true));
        let mut chosen = chooser.choose(all).expect("every view gives a cut");

        let mut supported_k = self.supported_count(&chosen.partition);
        let mut structure = Structure::Clear;
        // Only a free search finds weak groups, and small ones that the embedding has blurred.
        if supported_k == 1 || supported_k < k && evidence.joint.is_some() {
            let free = Self { earlier: None, ..*self }.free(K::Auto.range())?;
            if supported_k == 1 {
                structure = free.support.structure;
            }
            supported_k = supported_k.max(free.partition.k);
            // Refining has then only fitted noise. The columns' values at least mean something.
            if structure == Structure::None
                && evidence.joint.is_none()
                && !evidence.attributes.is_empty()
            {
                let by_columns = cut(evidence.views.len() - 1)?;
                if by_columns.k == k {
                    chosen = refiner.measure(by_columns);
                }
            }
            if free.partition.k >= k && k > 1 {
                let rival =
                    refiner.measure(propose::merged(evidence.network(), &free.partition, k));
                if rival.saving > 0.0 {
                    chosen = chooser.choose(vec![chosen, rival]).expect("there are two");
                }
            }
        }
        if let Some((earlier, _)) =
            self.earlier_clusters(None).filter(|&(_, earlier_k)| earlier_k == k)
        {
            chosen = chooser.prefer(refiner.keep_to(&earlier, k), chosen);
        }
        let support = Support { structure, is_forced: supported_k < k };
        Ok(Found { partition: chosen.partition, support, k_evidence: Vec::new(), finer: None })
    }

    /// Whether a cluster is tiny, and no better than chance.
    fn has_sliver(&self, partition: &Partition) -> bool {
        let sizes = partition.sizes();
        let least = propose::least_size(partition.clusters.len(), partition.k);
        sizes.iter().any(|&size| size < least) && {
            let (merged, _) = self.evidence.merge_by_chance(partition);
            let (groups, merged_sizes) = (partition.grouping_in(&merged), merged.sizes());
            let is_sliver = |(&size, &group): (&usize, &u32)| {
                size < least && merged_sizes[group as usize] > size
            };
            sizes.iter().zip(&groups.clusters).any(is_sliver)
        }
    }

    /// How many of the clusters are more than chance. Those that the whole graph would merge are
    /// tested again as a graph of their own, as the parts of a finer level are.
    fn supported_count(&self, partition: &Partition) -> usize {
        let (merged, _) = self.evidence.merge_by_chance(partition);
        if merged.k == 1 || merged.k == partition.k {
            return merged.k;
        }
        let members = merged.members();
        let count = |group: u32| {
            let nodes = members.of(group);
            let parts = Partition::from_labels(
                nodes.iter().map(|&node| partition.cluster_of(node)).collect(),
            );
            if parts.k == 1 { 1 } else { self.evidence.among(nodes).merge_by_chance(&parts).0.k }
        };
        (0..merged.k as u32).into_par_iter().map(count).sum()
    }

    /// The best partition of any number of clusters. The views are cut at the numbers in `range`.
    fn free(&self, range: RangeInclusive<usize>) -> Result<Found> {
        let evidence = self.evidence;
        let optimum = evidence.network_counts().then(|| leiden(evidence.network(), 1.0, self.seed));
        let mut refiner = Refiner::new(evidence, false, optimum.as_ref(), self.seed);
        let (cuts, k_evidence) = self.cut_views(&refiner, range.clone())?;
        let is_forest = evidence.is_only_a_forest();
        let mut all = Vec::new();
        if !is_forest {
            // An island is a group, even beside a graph that has none.
            let islands = (evidence.has_only_links() && !refiner.is_brief)
                .then(|| evidence.network().components())
                .filter(|islands| islands.k > 1);
            let optimised = optimum
                .iter()
                .cloned()
                .chain(self.most_stable_merger(&refiner))
                .chain(islands)
                .collect();
            all = self.refine_all(&refiner, optimised, cuts, |start| {
                self.refine_and_merge(&refiner, start)
            })?;
            if all.iter().all(|refined| refined.saving <= 0.0) {
                all.extend(self.weak_groups(&refiner, range)?);
            }
            let least = |refined: &Refined| {
                if refined.saving > 0.0 { 0.0 } else { evidence.least_evidence() }
            };
            all.retain(|refined| refined.log_evidence > least(refined) && refined.partition.k > 1);
        }
        // The likelihood cannot speak for a tree's branches, and it needs more edges than shuffles do.
        let fall_back = || {
            let optimum = refiner.measure(optimum.filter(|_| evidence.link_weight > 0.0)?);
            let modularity = evidence.links.modularity(&optimum.partition);
            let stands = is_forest || beats_shuffles(&evidence.links, modularity, self.seed);
            (stands && optimum.partition.k > 1).then_some(optimum)
        };
        let Some(mut chosen) = self.chooser(false).choose(all).or_else(fall_back) else {
            let support = Support { structure: Structure::None, is_forced: false };
            return Ok(Found {
                partition: Partition::whole(evidence.node_count()),
                support,
                k_evidence,
                finer: None,
            });
        };
        if let Some((earlier, k)) = self.earlier_clusters(Some(&chosen.partition)) {
            let mut kept = refiner.keep_to(&earlier, k);
            if self.earlier.as_ref().is_some_and(|earlier| earlier.is_picked) {
                let support = Support { structure: chosen.structure(), is_forced: false };
                return Ok(Found { partition: kept.partition, support, k_evidence, finer: None });
            }
            if kept.saving > 0.0 && !is_forest {
                kept = refiner.finish(evidence.merge_by_chance(&kept.partition).0.clusters);
            }
            if kept.partition.k > 1 {
                chosen = self.chooser(false).prefer(kept, chosen);
            }
        }

        // Nothing has settled the finer parts.
        refiner.is_brief = false;
        let mut next_level = finer(evidence, &chosen.partition, self.seed);
        for _ in 0..MOST_REPEATS {
            self.observer.proceed()?;
            let is_as_stable = || {
                let parts = refiner.measure(next_level.clone());
                parts.saving > chosen.saving
                    && parts.stability >= (1.0 - PLATEAU) * chosen.stability
            };
            if is_forest
                || !(is_resolution_limited(evidence, &chosen.partition, &next_level)
                    || is_as_stable())
            {
                break;
            }
            let divided = refiner.refine(&next_level);
            if divided.partition.k <= chosen.partition.k {
                break;
            }
            chosen = divided;
            next_level = finer(evidence, &chosen.partition, self.seed);
        }
        let support = Support { structure: chosen.structure(), is_forced: false };
        Ok(Found { partition: chosen.partition, support, k_evidence, finer: Some(next_level) })
    }

    /// Refines the optimiser's proposals, and then the cuts that could rival them.
    fn refine_all(
        &self,
        refiner: &Refiner<'_>,
        mut optimised: Vec<Partition>,
        mut cuts: Vec<Partition>,
        refine: impl Fn(&Partition) -> Vec<Refined> + Sync,
    ) -> Result<Vec<Refined>> {
        // With features, refining a cut is quick, and changes it most.
        if refiner.is_brief && self.evidence.joint.is_none() && optimised.len() + cuts.len() > 1 {
            let proposals = Vec::from_iter(optimised.iter().chain(&cuts).cloned());
            if let Some(shortlist) = refiner.shortlist(proposals) {
                (optimised, cuts) = (shortlist, Vec::new());
            }
        }
        let refine_each = |starts: &[Partition]| -> Result<Vec<Refined>> {
            let refined =
                starts.par_iter().map(|start| self.observer.proceed().map(|()| refine(start)));
            Ok(refined.collect::<Result<Vec<_>>>()?.concat())
        };
        let mut all = refine_each(&optimised)?;
        // Refining draws straight borders, and groups of points can have any shape.
        if self.evidence.shape == Shape::Points {
            all.extend(optimised.into_iter().map(|start| refiner.measure(start)));
        }
        if let Some(leader) =
            best(&all, |refined| refined.saving).filter(|leader| leader.saving > 0.0)
        {
            cuts.retain(|cut| {
                refiner.stability(cut) >= HOPELESS[1] * leader.stability
                    || self.evidence.saving(cut) >= HOPELESS[0] * leader.saving
            });
        }
        all.extend(refine_each(&cuts)?);
        // The embedding blurs small groups, and belief propagation does not.
        let needs_beliefs = self.evidence.shape == Shape::Graph
            && !(refiner.is_brief && self.is_hurried())
            || all.iter().all(|refined| refined.saving <= 0.0);
        if self.evidence.joint.is_some() && needs_beliefs {
            let leaders =
                [best(&all, |refined| refined.stability), best(&all, |refined| refined.saving)];
            let mut starts =
                Vec::from_iter(leaders.into_iter().flatten().map(|leader| &leader.partition));
            starts.dedup();
            let propagated: Vec<_> =
                starts.into_par_iter().map(|start| refiner.propagate(start)).collect();
            all.extend(propagated);
        }
        Ok(all)
    }

    /// The refined proposal, and what is left of it each time that chance's clusters are merged.
    fn refine_and_merge(&self, refiner: &Refiner<'_>, start: &Partition) -> Vec<Refined> {
        let mut stages = vec![refiner.refine(start)];
        for _ in 0..MOST_REPEATS {
            let last = &stages[stages.len() - 1];
            let (merged, _) = self.evidence.merge_by_chance(&last.partition);
            if merged.k == last.partition.k || merged.k == 1 {
                break;
            } else if refiner.is_brief {
                stages.push(refiner.finish(merged.clusters));
                break;
            }
            stages.push(refiner.refine(&merged));
        }
        stages
    }

    /// With features, the optimiser's own measure is not the one that chooses. So a finer optimum is
    /// merged down to where it is most stable.
    fn most_stable_merger(&self, refiner: &Refiner<'_>) -> Option<Partition> {
        let joint = self.evidence.joint.as_ref().filter(|_| !self.is_hurried())?;
        let finer = leiden(joint, 2.0, self.seed);
        let dendrogram = Dendrogram::new(&joint.aggregated(&finer), Linkage::Ratio);
        let groupings = Vec::from_iter(ladder(2..=finer.k).into_iter().map(|k| dendrogram.cut(k)));
        let stabilities = refiner.stabilities(&finer, groupings.iter());
        best(groupings.iter().zip(stabilities), |&(_, stability)| stability)
            .map(|(grouping, _)| finer.grouped(grouping))
    }

    /// Each view's most promising cuts, and the silhouettes of all the embedding's.
    fn cut_views(
        &self,
        refiner: &Refiner<'_>,
        range: RangeInclusive<usize>,
    ) -> Result<(Vec<Partition>, Vec<Candidate>)> {
        let evidence = self.evidence;
        let has_features = evidence.joint.is_some();
        let cut_view = |view: usize| {
            self.observer.proceed()?;
            let seed = self.seed.wrapping_add(view as u64);
            let Some(cuts) = ViewCuts::new(evidence.rows(view), range.clone(), seed) else {
                return Ok(Default::default());
            };
            let mut picks = Vec::new();
            let silhouettes =
                if view == 0 || !has_features { cuts.silhouettes() } else { Vec::new() };
            if has_features || evidence.network_counts() && !refiner.is_brief {
                let groupings = cuts.groupings.iter().map(|(_, grouping)| grouping);
                let stabilities = refiner.stabilities(&cuts.cells(self.backend)?, groupings);
                picks.extend(0..stabilities.len());
                picks.sort_by(|&a, &b| stabilities[b].total_cmp(&stabilities[a]));
                picks.truncate(if has_features { CUTS_A_VIEW } else { 1 });
            }
            // Where the links are all there is and have been settled, the walks know nothing more.
            let is_known = refiner.is_brief && evidence.has_only_links();
            if !has_features && !is_known {
                picks.extend(best(0..silhouettes.len(), |&index| silhouettes[index].silhouette));
                picks.dedup();
            }
            let polished = picks.into_iter().map(|index| cuts.polished(index, self.backend));
            let polished = polished.collect::<Result<_>>()?;
            Ok((polished, silhouettes))
        };
        let all: Vec<(Vec<Partition>, Vec<Candidate>)> =
            (0..if refiner.is_brief && self.is_hurried() { 1 } else { evidence.views.len() })
                .into_par_iter()
                .map(cut_view)
                .collect::<Result<_>>()?;
        let (proposals, mut silhouettes): (Vec<_>, Vec<_>) = all.into_iter().unzip();
        Ok((proposals.concat(), silhouettes.swap_remove(0)))
    }

    /// Groups that are too weak for the optimiser still show in the walks, but no cheap measure tells
    /// their number. So ever more are tried, for as long as the evidence grows.
    fn weak_groups(
        &self,
        refiner: &Refiner<'_>,
        range: RangeInclusive<usize>,
    ) -> Result<Vec<Refined>> {
        let (rows, mut found) = (self.evidence.rows(0), Vec::new());
        let (mut k, mut highest, mut misses) = (2, 0.0, 0);
        let least_tried = if self.evidence.joint.is_some() { LEAST_TRIED_WITH_FEATURES } else { 0 };
        while (misses < PATIENCE || k <= least_tried) && k <= *range.end() {
            self.observer.proceed()?;
            let refined = refiner.propagate(&propose::cut(rows, k, self.seed, self.backend)?);
            misses = if refined.log_evidence > highest { 0 } else { misses + 1 };
            highest = refined.log_evidence.max(highest);
            found.push(refined);
            k += 1 + k / 16;
        }
        Ok(found)
    }

    /// The earlier clusters that still have nodes, numbered from 0, and their number. A cluster of
    /// `fresh` that has mostly new nodes is added to them.
    fn earlier_clusters(&self, fresh: Option<&Partition>) -> Option<(Vec<u32>, usize)> {
        let mut clusters = self.earlier.as_ref()?.clusters.clone();
        let first_free = clusters.iter().filter(|&&cluster| cluster != MISSING).max()? + 1;
        if let Some(fresh) = fresh {
            let votes = clusters.iter().map(|&cluster| if cluster == MISSING { 1.0 } else { -1.0 });
            let surplus_of_new = fresh.sums(&Vec::from_iter(votes));
            for (cluster, &now) in clusters.iter_mut().zip(&fresh.clusters) {
                if *cluster == MISSING && surplus_of_new[now as usize] > 0.0 {
                    *cluster = first_free + now;
                }
            }
        }
        let known = Partition::from_labels(
            clusters.iter().copied().filter(|&cluster| cluster != MISSING).collect(),
        );
        let slots = clusters.iter_mut().filter(|cluster| **cluster != MISSING);
        slots.zip(known.clusters).for_each(|(cluster, number)| *cluster = number);
        Some((clusters, known.k))
    }
}
