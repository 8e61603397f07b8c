//! What nodes tell their neighbours: each its belief without that neighbour's message. Most nodes
//! have few, so the answers of many nodes are worked out together, one in each lane of a vector.

use fearless_simd::{Level, dispatch};

use super::beliefs::{Belief, CONTENDERS, LISTED, Odds};
use crate::compute::logarithms::{exp, ln};

const LANES: usize = 32;
/// No more than this logarithm of a message is taken out, or no odds might be left at all.
const STRONGEST_PULL: f32 = 34.0;

/// How much likelier than by chance an edge is, from a cluster that its message does not list.
#[inline(always)]
fn base_factor(affinity: f32, message: Belief) -> f32 {
    1.0 - affinity + affinity * message.spread()
}

/// How much likelier still it is from a cluster of this `volume`, for which the message has an `excess`.
#[inline(always)]
pub fn favour(affinity: f32, message: Belief, excess: f32, volume: f32) -> f32 {
    1.0 + affinity * excess / (volume * base_factor(affinity, message))
}

#[derive(Default)]
pub struct Answers {
    pub told: Vec<Belief>,
    /// The nodes' part in the evidence, and the edges' at their full weight.
    pub log_evidence: f64,
    pub of_edges: f64,
    /// The weight of the edges that the affinity explains.
    pub inside: f64,
    affinity: f32,
    waiting: Waiting,
}

#[derive(Default)]
struct Waiting {
    count: usize,
    places: [usize; LANES],
    clusters: [[u32; LANES]; CONTENDERS],
    lifts: [[f32; LANES]; CONTENDERS],
    volumes: [[f32; LANES]; CONTENDERS],
    others: [f32; LANES],
    messages: [[u32; LANES]; LISTED],
    weights: [f32; LANES],
    /// What each message counted for in its hearer's belief.
    powers: [f32; LANES],
}

impl Answers {
    pub fn new(affinity: f32, count: usize) -> Self {
        Self { told: Vec::with_capacity(count), affinity, ..Self::default() }
    }

    /// Adds the answer to a `message` along an edge of some `weight`, once [`Self::finish`] is called.
    #[inline(always)]
    pub fn ask(
        &mut self,
        (contenders, others): (&[Odds; CONTENDERS], f32),
        message: Belief,
        [weight, power]: [f32; 2],
    ) {
        let (lane, waiting) = (self.waiting.count % LANES, &mut self.waiting);
        for (rank, contender) in contenders.iter().enumerate() {
            waiting.clusters[rank][lane] = contender.cluster;
            waiting.lifts[rank][lane] = contender.lift;
            waiting.volumes[rank][lane] = contender.volume;
        }
        (waiting.places[lane], waiting.others[lane]) = (self.told.len(), others);
        waiting.messages.iter_mut().zip(message.0).for_each(|(words, word)| words[lane] = word);
        (waiting.weights[lane], waiting.powers[lane], waiting.count) = (weight, power, lane + 1);
        self.told.push(message);
        if lane + 1 == LANES {
            self.finish();
        }
    }

    pub fn finish(&mut self) {
        let (waiting, affinity) = (&mut self.waiting, self.affinity);
        let mut answers = [Belief::default(); LANES];
        let (mut logarithms, mut insides) = ([0.0; LANES], [0.0; LANES]);
        // In one long loop, each step would wait for the last.
        dispatch!(Level::new(), _ => {
            waiting.take_out_messages(affinity);
            waiting.believe(&mut answers);
            waiting.judge_edges(affinity, &answers, &mut logarithms, &mut insides);
        });
        for lane in 0..std::mem::take(&mut waiting.count) {
            self.told[waiting.places[lane]] = answers[lane];
            self.of_edges += f64::from(logarithms[lane]);
            self.inside += f64::from(insides[lane]);
        }
    }
}

impl Waiting {
    #[inline(always)]
    fn message(&self, lane: usize) -> Belief {
        Belief(std::array::from_fn(|rank| self.messages[rank][lane]))
    }

    #[inline(always)]
    fn take_out_messages(&mut self, affinity: f32) {
        let is_plain = self.powers.iter().fold(true, |all, &power| all & (power == 1.0));
        for rank in 0..CONTENDERS {
            let mut favours = [0.0; LANES];
            for (lane, found) in favours.iter_mut().enumerate() {
                let message = self.message(lane);
                let excess = message.excess(self.clusters[rank][lane]);
                *found = favour(affinity, message, excess, self.volumes[rank][lane]);
            }
            if !is_plain {
                for (favour, power) in favours.iter_mut().zip(self.powers) {
                    *favour = exp((power * ln(*favour)).min(STRONGEST_PULL));
                }
            }
            self.lifts[rank].iter_mut().zip(favours).for_each(|(lift, favour)| *lift /= favour);
        }
    }

    /// Leaves the volumes in the order of the answers' words.
    #[inline(always)]
    fn believe(&mut self, answers: &mut [Belief; LANES]) {
        for (lane, answer) in answers.iter_mut().enumerate() {
            let mut cavity = std::array::from_fn(|rank| Odds {
                cluster: self.clusters[rank][lane],
                lift: self.lifts[rank][lane],
                volume: self.volumes[rank][lane],
            });
            *answer = Belief::new(&mut cavity, self.others[lane]);
            (0..LISTED).for_each(|rank| self.volumes[rank][lane] = cavity[rank].volume);
        }
    }

    /// By how much likelier than by chance each is, given what each end believes without it.
    #[inline(always)]
    fn judge_edges(
        &self,
        affinity: f32,
        answers: &[Belief; LANES],
        logarithms: &mut [f32; LANES],
        insides: &mut [f32; LANES],
    ) {
        for (lane, answer) in answers.iter().enumerate() {
            let (message, weight) = (self.message(lane), self.weights[lane]);
            let mut together = 1.0 - (1.0 - answer.spread()) * (1.0 - message.spread());
            for (volumes, (cluster, excess)) in self.volumes.iter().zip(&answer.listed()) {
                together += excess * message.excess(*cluster) / volumes[lane];
            }
            let likelihood = 1.0 - affinity + affinity * together;
            // Both ends have counted the edge, so each takes back half of it.
            logarithms[lane] =
                weight * ln(base_factor(affinity, message).powi(2) / likelihood) / 2.0;
            insides[lane] = weight * (1.0 - (1.0 - affinity) / likelihood);
        }
    }
}
