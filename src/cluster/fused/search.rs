//! The search: propose partitions, refine each, make it meet the constraints, and select by one score.

use super::borders::merge_by_chance;
use super::cuts::{Cut, Cutter};
use super::plan::{Effort, Plan, Refinement};
use super::refine::Refiner;
use super::stability::Stability;
use super::{propose, sizes};
use crate::best::best;
use crate::cluster::choose_k::Candidate;
use crate::cluster::connect::connected;
use crate::cluster::partition::Partition;
use crate::compute::Backend;
use crate::error::Result;
use crate::graph::MISSING;
use crate::progress::Observer;
use crate::settings::{K, Sizes};

/// Two seeds can differ by about half of this share of the stability. So an earlier run's clusters stand
/// unless others are that much more stable, and the effort says by how many margins a proposal may trail.
const MARGIN: f64 = 0.05;
/// Beliefs always gain a little over the embedding's placing, which is better unless they gain this much.
const OVERRULING_GAIN: f64 = 1.25;

/// What a partition must meet.
#[derive(Clone, Copy, Default)]
pub struct Constraints<'a> {
    /// Without it, the clusters must be distinct.
    pub k: Option<usize>,
    pub sizes: Sizes,
    /// Each node's cluster in an earlier run, or [`MISSING`].
    pub earlier: Option<&'a [u32]>,
    /// The user picked the earlier clusters' scale, so no others compete.
    pub is_picked: bool,
}

/// A proposal that has been refined, and meets the constraints.
#[derive(Clone)]
pub struct Contender {
    partition: Partition,
    /// Its clusters are distinct.
    is_supported: bool,
    /// It reaches a given k with a sliver that chance explains.
    is_padded: bool,
    stability: f64,
    /// What refining added to that.
    improvement: f64,
    /// The log-likelihood that the links and the attributes gain by it.
    gain: f64,
}

impl Contender {
    /// Its stability, times its share of the highest gain among the `rivals`. Gain grows with the
    /// logarithm of the number of clusters at any scale, so a finer rival's is scaled down by that.
    fn score(&self, rivals: &[Self]) -> f64 {
        let scale = |contender: &Self| (contender.partition.k.max(2) as f64).ln();
        let gains = rivals.iter().map(|rival| rival.gain * (scale(self) / scale(rival)).min(1.0));
        let highest = gains.fold(self.gain, f64::max);
        self.stability * if highest > 0.0 { self.gain / highest } else { 1.0 }
    }
}

/// Whether a cluster is under a tenth of the mean size, and only a part of a `distinct` one.
fn has_sliver(partition: &Partition, distinct: &Partition) -> bool {
    let (sizes, distinct_sizes) = (partition.sizes(), distinct.sizes());
    let least = partition.clusters.len() / (10 * partition.k);
    let size_at = |sizes: &[usize], cluster: &u32| sizes[*cluster as usize];
    partition.clusters.iter().zip(&distinct.clusters).any(|(cluster, whole)| {
        size_at(&sizes, cluster) < least && size_at(&distinct_sizes, whole) >= least
    })
}

pub struct Search<'a> {
    plan: &'a Plan<'a>,
    constraints: Constraints<'a>,
    stability: &'a Stability,
    refiner: Refiner<'a>,
    backend: Backend<'a>,
    observer: &'a dyn Observer,
    contenders: Vec<Contender>,
}

impl<'a> Search<'a> {
    pub fn new(
        plan: &'a Plan<'a>,
        stability: &'a Stability,
        constraints: Constraints<'a>,
        backend: Backend<'a>,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        let refiner =
            Refiner::new(plan, constraints.k.is_some() || constraints.is_picked, backend)?;
        Ok(Self {
            plan,
            constraints,
            stability,
            refiner,
            backend,
            observer,
            contenders: Vec::new(),
        })
    }

    /// The optimiser's contender, where there is no k.
    pub fn first(mut self) -> Result<Contender> {
        // Refining will need these, and neither keeps all threads busy.
        let (plan, stability) = (self.plan, self.stability);
        let (proposal, _) = rayon::join(
            || propose::optimised(plan, stability),
            || plan.evidence.links.reverse_arcs(),
        );
        self.enter(vec![proposal], 0.0)?;
        Ok(self.contenders.remove(0))
    }

    /// Goes on from the [`first`](Self::first) contender, if that is known. Also returns the silhouettes of
    /// the embedding's cuts, unless k is given.
    pub fn run(mut self, first: Option<Contender>) -> Result<(Partition, Vec<Candidate>)> {
        let (plan, stability, k) = (self.plan, self.stability, self.constraints.k);
        self.contenders.extend(first);
        let optimise = || match k {
            _ if !self.contenders.is_empty() => Vec::new(),
            Some(k) => propose::optimised_into(plan, k),
            None => vec![propose::optimised(plan, stability)],
        };
        let (proposals, cuts) = rayon::join(optimise, || self.cuts());
        let (mut cuts, silhouettes) = cuts?;
        self.enter(proposals, 0.0)?;
        cuts.sort_by(|a, b| b.stability.total_cmp(&a.stability));
        for cut in cuts {
            if self.is_within_reach(cut.stability) {
                self.enter(vec![cut.partition()?], 0.0)?;
            }
        }
        if self.constraints.k.is_none() {
            let leader = self.leader();
            let parts = propose::division(plan, &leader.partition);
            // If the clusters are not even distinct, any group is among the parts as they are.
            let parts = if leader.is_supported { merge_by_chance(plan, &parts) } else { parts };
            self.enter(vec![parts], leader.improvement.max(0.0))?;
        }
        self.contenders.extend(self.overruled_leader());
        let fresh = self.leader();
        let stands = |kept: &Contender| {
            self.constraints.is_picked
                || fresh.stability - kept.stability <= MARGIN * fresh.stability.abs()
        };
        let kept = self.earlier(&fresh.partition).transpose()?.filter(stands);
        Ok((kept.map_or_else(|| fresh.partition.clone(), |kept| kept.partition), silhouettes))
    }

    fn leader(&self) -> &Contender {
        best(&self.contenders, |contender| {
            (contender.is_supported, !contender.is_padded, contender.score(&self.contenders))
        })
        .expect("there is a proposal")
    }

    /// The embedding can pad small groups with a large one's nodes, against their links.
    fn overruled_leader(&self) -> Option<Contender> {
        let (plan, leader) = (self.plan, self.leader());
        let has_links = plan.evidence.link_weight > 0.0 && plan.fits_block_model;
        (plan.refinement == Refinement::Discriminant && has_links && leader.is_supported)
            .then(|| self.contender(self.refiner.propagated(&leader.partition).0, true))
            .filter(|rival| rival.partition.k > 1 && rival.gain > OVERRULING_GAIN * leader.gain)
    }

    /// Whether a proposal could still take the lead, as far as the effort allows.
    fn is_within_reach(&self, stability: f64) -> bool {
        let Effort { patience, patience_without_k, .. } = self.plan.effort;
        let patience = if self.constraints.k.is_some() { patience } else { patience_without_k };
        self.contenders.is_empty()
            || !self.leader().is_supported
            || stability >= (1.0 - patience * MARGIN) * self.leader().stability
    }

    /// The embedding's cuts, and their silhouettes.
    fn cuts(&self) -> Result<(Vec<Cut<'a>>, Vec<Candidate>)> {
        let Some(embedding) = self.plan.embedding else { return Ok(Default::default()) };
        let cutter = Cutter::new(embedding, self.plan, self.stability, self.backend);
        match self.constraints.k {
            Some(k) => Ok((vec![cutter.cut(k)?], Vec::new())),
            None => cutter.best_cuts(K::Auto.range()),
        }
    }

    /// Makes contenders of the proposals that are new and within reach, the most stable first. Refining
    /// is expected to raise their stability by `improvement`.
    fn enter(&mut self, proposals: Vec<Partition>, improvement: f64) -> Result<()> {
        let proposals = proposals.iter().map(|proposal| self.plan.with_copies(proposal));
        let mut ranked =
            Vec::from_iter(proposals.map(|proposal| (self.stability.of(&proposal), proposal)));
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked.dedup_by(|a, b| a.1 == b.1);
        for (stability, proposal) in ranked {
            self.observer.proceed()?;
            let is_new = self.contenders.iter().all(|known| known.partition != proposal);
            if is_new && self.is_within_reach(stability + improvement) {
                let settled = self.settle(proposal)?;
                let improvement = settled.stability - stability;
                self.contenders.push(Contender { improvement, ..settled });
            }
        }
        Ok(())
    }

    fn settle(&self, proposal: Partition) -> Result<Contender> {
        let plan = self.plan;
        if plan.is_forest() {
            return Ok(self.contender(proposal, true));
        }
        let (refined, log_evidence) = self.refiner.refine(&proposal)?;
        let distinct = merge_by_chance(plan, &refined);
        if self.constraints.k.is_some() {
            let is_supported = distinct.k == refined.k;
            let is_padded = |partition: &Partition| has_sliver(partition, &distinct);
            // Beliefs wear a surplus cluster down to a few nodes.
            let kept =
                if is_padded(&refined) && !is_padded(&proposal) { proposal } else { refined };
            return Ok(Contender {
                is_padded: is_padded(&kept),
                ..self.contender(kept, is_supported)
            });
        }
        let is_likely =
            log_evidence.is_none_or(|log| log > 0.0) || plan.summary(&distinct).saving() > 0.0;
        Ok(match distinct.k > 1 && is_likely {
            true => self.contender(self.in_one_piece(distinct), true),
            false => self.contender(proposal, false),
        })
    }

    fn contender(&self, partition: Partition, is_supported: bool) -> Contender {
        let partition =
            sizes::meet(self.plan, partition, self.constraints.k, self.constraints.sizes);
        let (stability, gain) = (self.stability.of(&partition), self.plan.gain(&partition));
        Contender { partition, is_supported, is_padded: false, stability, improvement: 0.0, gain }
    }

    /// Where only links count, nothing else could hold a cluster's pieces together.
    fn in_one_piece(&self, partition: Partition) -> Partition {
        if self.plan.has_only_links() {
            connected(self.plan.network(), &partition)
        } else {
            partition
        }
    }

    /// An earlier run's clusters as a contender, if they can meet the constraints. Without a given k, a
    /// cluster of `fresh` that has mostly new nodes is added to them.
    fn earlier(&self, fresh: &Partition) -> Option<Result<Contender>> {
        let Constraints { k, earlier, is_picked, .. } = self.constraints;
        let mut clusters = earlier?.to_vec();
        let first_free = clusters.iter().filter(|&&cluster| cluster != MISSING).max()? + 1;
        let votes = clusters.iter().map(|&cluster| if cluster == MISSING { 1.0 } else { -1.0 });
        let surplus_of_new = fresh.sums(&Vec::from_iter(votes));
        for (cluster, &now) in clusters.iter_mut().zip(&fresh.clusters) {
            if *cluster == MISSING && surplus_of_new[now as usize] > 0.0 && k.is_none() {
                *cluster = first_free + now;
            }
        }
        let known = Partition::from_labels(
            clusters.iter().copied().filter(|&cluster| cluster != MISSING).collect(),
        );
        let slots = clusters.iter_mut().filter(|cluster| **cluster != MISSING);
        slots.zip(known.clusters).for_each(|(cluster, number)| *cluster = number);
        if k.is_some_and(|k| k != known.k) {
            return None;
        }
        Some(self.refiner.keep_to(&clusters, known.k).map(|mut kept| {
            if k.is_none() && !is_picked && self.plan.summary(&kept).saving() > 0.0 {
                kept = merge_by_chance(self.plan, &kept);
            }
            self.contender(if k.is_none() { self.in_one_piece(kept) } else { kept }, true)
        }))
    }
}
