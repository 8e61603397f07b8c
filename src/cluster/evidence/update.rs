//! One node's step in belief propagation: it hears its neighbours, weighs its values, and answers.

use super::Evidence;
use super::answers::{Answers, favour};
use super::beliefs::{Belief, CONTENDERS, LISTED, NEGLIGIBLE, Odds};
use super::lifts::Lifts;
use crate::best::highest;
use crate::cluster::tally::Tally;
use crate::compute::logarithms::{exp, ln};
use crate::compute::simd::prefetch;
use crate::graph::{MISSING, NodeId};

/// With no more clusters than this, every one is weighed for every node.
const FEW_CLUSTERS: usize = 16;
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
    /// That of the share of the edges that lead anywhere.
    unexplained: f32,
    most_strength: f64,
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
    pulls: Tally,
    posteriors: Vec<f32>,
    contenders: Vec<Odds>,
}

impl Scratch {
    pub fn new(k: usize) -> Self {
        let (clusters, of_links, of_values, heard, posteriors, contenders) = Default::default();
        let candidates = Candidates { indices: vec![MISSING; k], clusters, of_links, of_values };
        Self { candidates, heard, pulls: Tally::new(k), posteriors, contenders }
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
        let pulls = volumes.iter().map(|volume| ln(1.0 + odds / volume)).collect();
        let most_strength = match lifts {
            [] => f64::MAX,
            _ => MOST_EDGES.max(evidence.links.volume / evidence.node_count() as f64),
        };
        let unexplained = ln(1.0 - affinity);
        Self {
            evidence,
            messages,
            lifts,
            volumes,
            sizes,
            affinity,
            pulls,
            unexplained,
            most_strength,
        }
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

    /// Adds the node's belief to the `answers`, and then its message for each of its arcs. Returns its
    /// likeliest cluster.
    pub fn update(
        &self,
        node: NodeId,
        earlier: Belief,
        (start, loyalty): (u32, f32),
        scratch: &mut Scratch,
        answers: &mut Answers,
    ) -> u32 {
        let strongest_pull = self.hear(node, scratch);
        let Scratch { candidates, heard, pulls, posteriors, contenders } = scratch;
        let (links, link_weight) = (&self.evidence.links, self.evidence.link_weight as f32);
        candidates.clear();
        if self.volumes.len() <= FEW_CLUSTERS {
            (0..self.volumes.len() as u32).for_each(|cluster| _ = candidates.include(cluster));
        } else {
            candidates.include(if start == MISSING { 0 } else { start });
            earlier.excesses().for_each(|(cluster, _)| _ = candidates.include(cluster));
            self.lifts.iter().for_each(|lifts| lifts.suggest(node, candidates));
        }
        for (cluster, pull) in pulls.drain() {
            let index = candidates.include(cluster);
            candidates.of_links[index] = link_weight * pull as f32;
        }
        self.lifts.iter().for_each(|lifts| lifts.add(node, earlier, candidates));

        let (mut others, log_normaliser) =
            self.normalise(candidates, 1.0, (start, 0.0), posteriors);
        let link_share = (self.most_strength / links.strengths[node as usize]).min(1.0) as f32;
        if link_share < 1.0 || loyalty > 0.0 {
            others = self.normalise(candidates, link_share, (start, loyalty), posteriors).0;
        }
        let cluster = candidates.clusters[highest(&*posteriors).0];
        // The values' part in the evidence is worked out for all nodes together.
        let of_values = posteriors.iter().zip(&candidates.of_values).map(|(odds, log)| odds * log);
        answers.log_evidence += f64::from(log_normaliser - of_values.sum::<f32>());

        // Taking out one neighbour cannot bring the rest into play.
        let least = NEGLIGIBLE * exp(-(strongest_pull * link_weight * link_share).min(50.0));
        contenders.clear();
        for (&cluster, &odds) in candidates.clusters.iter().zip(&*posteriors) {
            let volume = self.volumes[cluster as usize];
            match odds >= least {
                true => contenders.push(Odds { cluster, lift: odds / volume, volume }),
                false => others += odds,
            }
        }
        let is_certain = contenders.len() == 1 && others < least;
        let mut likeliest = [Odds::ABSENT; CONTENDERS];
        for (index, &contender) in contenders.iter().enumerate() {
            let rank = if index < CONTENDERS { index } else { weakest(&likeliest) };
            let is_better = contender.lift > likeliest[rank].lift;
            others += if is_better { likeliest[rank] } else { contender }.probability();
            likeliest[rank] = if is_better { contender } else { likeliest[rank] };
        }

        match is_certain {
            true => answers.told.push(Belief::certain(cluster)),
            false => answers.ask((&likeliest, others), Belief::default(), [0.0, 1.0]),
        }
        let (mut inside, mut across) = (0.0, 0.0);
        for (&(_, weight), &message) in links.arcs(node).iter().zip(&*heard) {
            match message.certainty().filter(|_| is_certain) {
                Some(theirs) => {
                    answers.told.push(Belief::certain(cluster));
                    inside += if theirs == cluster { weight } else { 0.0 };
                    across += if theirs == cluster { 0.0 } else { weight };
                }
                None => {
                    let power = weight * link_weight * link_share;
                    answers.ask((&likeliest, others), message, [weight, power]);
                }
            }
        }
        let (volume, pull) = (self.volumes[cluster as usize], self.pulls[cluster as usize]);
        let explained = self.affinity / (self.affinity + (1.0 - self.affinity) * volume);
        answers.inside += f64::from(inside * explained);
        answers.of_edges += f64::from((inside + across) * self.unexplained - inside * pull) / 2.0;
        cluster
    }

    /// Collects the node's messages, and how much they favour each cluster. Returns the most that one does.
    #[inline]
    fn hear(&self, node: NodeId, Scratch { heard, pulls, .. }: &mut Scratch) -> f32 {
        let links = &self.evidence.links;
        let inward = &links.reverse_arcs()[links.arc_range(node)];
        heard.clear();
        heard.extend(inward.iter().map(|&arc| self.messages[arc as usize]));
        let mut strongest = 0.0_f32;
        for (&(_, weight), &message) in links.arcs(node).iter().zip(&*heard) {
            if let Some(cluster) = message.certainty() {
                let pull = weight * self.pulls[cluster as usize];
                pulls.add(cluster, pull.into());
                strongest = strongest.max(pull);
                continue;
            }
            let listed = message.listed();
            let volumes = listed.map(|(cluster, _)| self.volumes[cluster as usize]);
            let found: [f32; LISTED] = std::array::from_fn(|rank| {
                weight * ln(favour(self.affinity, message, listed[rank].1, volumes[rank]))
            });
            pulls.add_all((0..LISTED).map(|rank| (listed[rank].0, found[rank].into())));
            // The first has the highest lift, unless its excess has rounded to nothing.
            strongest = strongest.max(found[0]).max(found[1]);
        }
        strongest
    }

    /// Fills in the candidates' posteriors. Returns that of all other clusters, and the logarithm
    /// of what they were divided by.
    fn normalise(
        &self,
        candidates: &Candidates,
        link_share: f32,
        (start, loyalty): (u32, f32),
        posteriors: &mut Vec<f32>,
    ) -> (f32, f32) {
        // The clusters that are not weighed count as one more, which nothing speaks for.
        let (mut others_logit, mut others_size, mut highest) = (0.0, 1.0, f32::MIN);
        let terms = candidates.of_links.iter().zip(&candidates.of_values);
        posteriors.clear();
        posteriors.extend(candidates.clusters.iter().zip(terms).map(
            |(&cluster, (of_links, &of_values))| {
                let logit = link_share * of_links
                    + of_values
                    + if cluster == start { loyalty } else { 0.0 };
                others_logit = if of_values < others_logit { of_values } else { others_logit };
                highest = if logit > highest { logit } else { highest };
                others_size -= self.sizes[cluster as usize];
                logit
            },
        ));
        let has_others = candidates.clusters.len() < self.volumes.len();
        let others_logit = if has_others { others_logit } else { f32::MIN };
        let highest = highest.max(others_logit);
        // Denormal numbers are slow.
        let odds = |size: f32, logit: f32| {
            if logit - highest > -50.0 { size * exp(logit - highest) } else { 0.0 }
        };
        let others = odds(others_size.max(1e-9), others_logit);
        let mut sum = others;
        for (posterior, &cluster) in posteriors.iter_mut().zip(&candidates.clusters) {
            *posterior = odds(self.sizes[cluster as usize], *posterior);
            sum += *posterior;
        }
        let scale = sum.recip();
        posteriors.iter_mut().for_each(|posterior| *posterior *= scale);
        (others * scale, highest + ln(sum))
    }
}

fn weakest(contenders: &[Odds; CONTENDERS]) -> usize {
    highest(contenders.iter().map(|contender| -contender.lift)).0
}
