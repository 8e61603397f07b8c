//! One node's step in belief propagation: it hears its neighbours, weighs its values, and answers.

use super::Evidence;
use super::beliefs::{Belief, NEGLIGIBLE, Odds};
use super::lifts::Lifts;
use crate::best::best;
use crate::compute::simd::prefetch;
use crate::graph::{MISSING, NodeId};

/// With no more clusters than this, every one is weighed for every node.
const FEW_CLUSTERS: usize = 16;
/// So many of a node's likeliest clusters go into its answers.
const CONTENDERS: usize = 6;
/// Beside attributes, a node's links count as at most this many, or as an average node's. A hub fits
/// no cluster, and at full weight that misfit would outvote all else that is known about it.
const MOST_EDGES: f64 = 16.0;

/// What one turn's nodes are updated from.
pub struct Turn<'a> {
    evidence: &'a Evidence,
    messages: &'a [Belief],
    lifts: &'a [Lifts<'a>],
    /// Each cluster's share of the strengths, and of the nodes.
    volumes: &'a [f32],
    sizes: Vec<f32>,
    affinity: f32,
    /// For each cluster, the logarithm of how much a neighbour that is certain of it favours it.
    pulls: Vec<f32>,
    most_strength: f64,
}

pub struct Update {
    pub belief: Belief,
    pub cluster: u32,
    pub log_evidence: f64,
    /// The weight of its edges that the affinity explains.
    pub inside: f64,
}

/// The clusters that are weighed for one node, and the log-likelihood of each.
pub struct Candidates {
    /// For each cluster, its index in the lists, or [`MISSING`].
    indices: Vec<u32>,
    pub clusters: Vec<u32>,
    of_links: Vec<f32>,
    pub of_values: Vec<f32>,
}

impl Candidates {
    #[inline]
    pub fn include(&mut self, cluster: u32) -> usize {
        if self.indices[cluster as usize] == MISSING {
            self.indices[cluster as usize] = self.clusters.len() as u32;
            self.clusters.push(cluster);
            self.of_links.push(0.0);
            self.of_values.push(0.0);
        }
        self.indices[cluster as usize] as usize
    }

    fn clear(&mut self) {
        self.clusters.drain(..).for_each(|cluster| self.indices[cluster as usize] = MISSING);
        self.of_links.clear();
        self.of_values.clear();
    }
}

pub struct Scratch {
    candidates: Candidates,
    heard: Vec<Belief>,
    posteriors: Vec<Odds>,
}

impl Scratch {
    pub fn new(k: usize) -> Self {
        let (clusters, of_links, of_values) = Default::default();
        let candidates = Candidates { indices: vec![MISSING; k], clusters, of_links, of_values };
        Self { candidates, heard: Vec::new(), posteriors: Vec::new() }
    }
}

impl<'a> Turn<'a> {
    pub fn new(
        evidence: &'a Evidence,
        messages: &'a [Belief],
        lifts: &'a [Lifts<'a>],
        volumes: &'a [f32],
        sizes: Vec<f32>,
        affinity: f32,
    ) -> Self {
        let odds = affinity / (1.0 - affinity);
        let pulls = volumes.iter().map(|volume| (odds / volume).ln_1p()).collect();
        let most_strength = match lifts {
            [] => f64::MAX,
            _ => MOST_EDGES.max(evidence.links.volume / evidence.node_count() as f64),
        };
        Self { evidence, messages, lifts, volumes, sizes, affinity, pulls, most_strength }
    }

    /// Asks the cache for what the nodes after the first of these will hear, and before that for where it is.
    #[inline]
    pub fn look_ahead(&self, coming: &[NodeId]) {
        let links = &self.evidence.links;
        links.look_ahead(coming);
        if let Some(&node) = coming.get(5) {
            prefetch(links.reverse_arcs().as_ptr().wrapping_add(links.arc_range(node).start));
            let attributes = self.evidence.attributes.iter();
            attributes.take(8).for_each(|draws| draws.rows.prefetch(node, true));
        }
        if let Some(&node) = coming.get(2) {
            for &arc in links.reverse_arcs()[links.arc_range(node)].iter().take(32) {
                prefetch(self.messages.as_ptr().wrapping_add(arc as usize));
            }
        }
    }

    /// Appends the node's message for each of its arcs to `told`.
    pub fn update(
        &self,
        node: NodeId,
        earlier: Belief,
        (start, loyalty): (u32, f32),
        scratch: &mut Scratch,
        told: &mut Vec<Belief>,
    ) -> Update {
        let (Scratch { candidates, heard, posteriors }, links) = (scratch, &self.evidence.links);
        candidates.clear();
        if self.volumes.len() <= FEW_CLUSTERS {
            (0..self.volumes.len() as u32).for_each(|cluster| _ = candidates.include(cluster));
        } else {
            candidates.include(if start == MISSING { 0 } else { start });
            earlier.excesses().for_each(|(cluster, _)| _ = candidates.include(cluster));
            self.lifts.iter().for_each(|lifts| lifts.suggest(node, candidates));
        }
        heard.clear();
        let inward = &links.reverse_arcs()[links.arc_range(node)];
        heard.extend(inward.iter().map(|&arc| self.messages[arc as usize]));
        let link_weight = self.evidence.link_weight as f32;
        let (mut log_evidence, unexplained) = (0.0, (1.0 - self.affinity).ln());
        let mut strongest_pull = 0.0_f32;
        for (&(_, weight), message) in links.arcs(node).iter().zip(&*heard) {
            let weight = weight * link_weight;
            let mut add = |cluster: u32, pull: f32| {
                let index = candidates.include(cluster);
                candidates.of_links[index] += weight * pull;
                strongest_pull = strongest_pull.max(weight * pull);
            };
            if let Some(cluster) = message.certainty() {
                add(cluster, self.pulls[cluster as usize]);
                log_evidence += f64::from(weight * unexplained);
                continue;
            }
            for (cluster, excess) in message.excesses() {
                add(cluster, self.favour(*message, cluster, excess).ln());
            }
            log_evidence += f64::from(weight * self.base_factor(*message).ln());
        }
        self.lifts.iter().for_each(|lifts| lifts.add(node, earlier, candidates));

        let (mut others, log_normaliser) =
            self.normalise(candidates, 1.0, (start, 0.0), posteriors);
        let link_share = (self.most_strength / links.strengths[node as usize]).min(1.0) as f32;
        if link_share < 1.0 || loyalty > 0.0 {
            others = self.normalise(candidates, link_share, (start, loyalty), posteriors).0;
        }
        let cluster =
            best(posteriors.iter(), |entry| entry.odds).expect("there is a candidate").cluster;
        // The values' part in the evidence is worked out for all nodes together.
        let of_values = posteriors.iter().zip(&candidates.of_values);
        log_evidence -= f64::from(of_values.map(|(entry, log)| entry.odds * log).sum::<f32>());
        // Taking out one neighbour cannot bring the rest into play.
        let least = NEGLIGIBLE * (-strongest_pull * link_share).exp();
        posteriors.retain(|entry| {
            others += if entry.odds < least { entry.odds } else { 0.0 };
            entry.odds >= least
        });
        let belief = Belief::new(posteriors, others);
        let unlikely = posteriors.drain(CONTENDERS.min(posteriors.len())..);
        others += unlikely.map(|entry| entry.odds).sum::<f32>();
        let is_certain = posteriors.len() == 1 && others < least;

        let mut inside = 0.0;
        for (&(_, weight), &message) in links.arcs(node).iter().zip(&*heard) {
            let counted = weight * link_weight * link_share;
            let answer = if is_certain {
                belief
            } else {
                self.without(posteriors, others, message, counted)
            };
            told.push(answer);
            let (likelihood, logarithm) = match (answer.certainty(), message.certainty()) {
                (Some(ours), Some(theirs)) if ours == theirs => {
                    let likelihood =
                        1.0 - self.affinity + self.affinity / self.volumes[ours as usize];
                    (likelihood, unexplained + self.pulls[ours as usize])
                }
                (Some(_), Some(_)) => (1.0 - self.affinity, unexplained),
                _ => {
                    let likelihood = self.edge_likelihood(answer, message);
                    (likelihood, likelihood.ln())
                }
            };
            // Both ends have counted the edge, so each takes back half of it.
            log_evidence -= f64::from(weight * link_weight * logarithm / 2.0);
            inside += f64::from(weight * (1.0 - (1.0 - self.affinity) / likelihood));
        }
        Update { belief, cluster, log_evidence: log_evidence + log_normaliser, inside }
    }

    /// How much likelier than by chance an edge is, from a cluster that its message does not list.
    #[inline]
    fn base_factor(&self, message: Belief) -> f32 {
        1.0 - self.affinity + self.affinity * message.spread()
    }

    /// How much likelier still it is from a cluster that the message has this excess for.
    #[inline]
    fn favour(&self, message: Belief, cluster: u32, excess: f32) -> f32 {
        1.0 + self.affinity * excess / (self.volumes[cluster as usize] * self.base_factor(message))
    }

    /// How much likelier than by chance an edge is, given what each end believes without it.
    #[inline]
    fn edge_likelihood(&self, ours: Belief, theirs: Belief) -> f32 {
        let shared = ours.excesses().map(|(cluster, excess)| {
            excess * theirs.excess(cluster) / self.volumes[cluster as usize]
        });
        let unlisted = 1.0 - (1.0 - ours.spread()) * (1.0 - theirs.spread());
        1.0 - self.affinity + self.affinity * (unlisted + shared.sum::<f32>())
    }

    /// The belief that `posteriors` would give without one `message`.
    #[inline]
    fn without(&self, posteriors: &[Odds], others: f32, message: Belief, weight: f32) -> Belief {
        let mut cavity = [Odds { cluster: 0, odds: 0.0, volume: 0.0 }; CONTENDERS];
        let cavity = &mut cavity[..posteriors.len()];
        cavity.copy_from_slice(posteriors);
        for (cluster, excess) in message.excesses() {
            if let Some(entry) = cavity.iter_mut().find(|entry| entry.cluster == cluster) {
                let favour = self.favour(message, cluster, excess);
                entry.odds /= if weight == 1.0 { favour } else { favour.powf(weight).min(1e15) };
            }
        }
        Belief::new(cavity, others)
    }

    /// Fills in the candidates' posteriors. Returns that of all other clusters, and the logarithm
    /// of what they were divided by.
    fn normalise(
        &self,
        candidates: &Candidates,
        link_share: f32,
        (start, loyalty): (u32, f32),
        posteriors: &mut Vec<Odds>,
    ) -> (f32, f64) {
        let logits = candidates.clusters.iter().enumerate().map(|(index, &cluster)| {
            let favour = if cluster == start { loyalty } else { 0.0 };
            let of_links = link_share * candidates.of_links[index];
            (cluster, favour + of_links + candidates.of_values[index])
        });
        // The clusters that are not weighed count as one more, which nothing speaks for.
        let has_others = candidates.clusters.len() < self.volumes.len();
        let lowest = || candidates.of_values.iter().copied().fold(0.0, f32::min);
        let others_logit = if has_others { lowest() } else { f32::MIN };
        let others_size = 1.0
            - candidates.clusters.iter().map(|&cluster| self.sizes[cluster as usize]).sum::<f32>();
        let highest = logits.clone().map(|entry| entry.1).fold(others_logit, f32::max);
        // Denormal numbers are slow.
        let odds = |size: f32, logit: f32| {
            if logit - highest > -50.0 { size * (logit - highest).exp() } else { 0.0 }
        };
        posteriors.clear();
        posteriors.extend(logits.map(|(cluster, logit)| {
            let (size, volume) = (self.sizes[cluster as usize], self.volumes[cluster as usize]);
            Odds { cluster, odds: odds(size, logit), volume }
        }));
        let others = odds(others_size.max(1e-9), others_logit);
        let sum = others + posteriors.iter().map(|entry| entry.odds).sum::<f32>();
        posteriors.iter_mut().for_each(|entry| entry.odds /= sum);
        (others / sum, f64::from(highest) + f64::from(sum).ln())
    }
}
