//! How much each view counts, and how that is learnt.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::best::highest;

/// The reduced gradient's first step size.
const FIRST_STEP: f64 = 1e-3;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WeightRule {
    /// A view weighs exp(−distortion / spread), which keeps any two within a factor e.
    #[default]
    Softmax,
    Equal,
    /// The published rule. It ends with all weight on the view that is easiest to quantise.
    ReducedGradient,
    /// One for each view.
    Fixed(Vec<f64>),
}

impl WeightRule {
    pub fn is_allowed(&self) -> bool {
        let Self::Fixed(weights) = self else { return true };
        weights.iter().all(|weight| (0.0..1e100).contains(weight))
            && weights.iter().any(|&weight| weight > 0.0)
    }
}

impl FromStr for WeightRule {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, &'static str> {
        let rule = match text {
            "softmax" => Some(Self::Softmax),
            "equal" => Some(Self::Equal),
            "reduced-gradient" => Some(Self::ReducedGradient),
            _ => text
                .split(',')
                .map(|number| number.trim().parse().ok())
                .collect::<Option<_>>()
                .map(Self::Fixed),
        };
        rule.filter(Self::is_allowed).ok_or(
            "give softmax, equal, reduced-gradient, or a number from 0 up for each view, as in 2,1,1",
        )
    }
}

#[derive(Clone, Debug)]
pub struct Weights {
    rule: WeightRule,
    /// They add up to 1.
    pub current: Vec<f64>,
    spreads: Vec<f64>,
    /// For softmax: each view's running mean distortion.
    distortions: Vec<f64>,
    nodes: f64,
    /// The weights at even intervals, from the start.
    pub trace: Vec<Vec<f64>>,
}

impl Weights {
    pub fn new(rule: WeightRule, spreads: Vec<f64>, nodes: usize) -> Self {
        let mut current = match &rule {
            WeightRule::Fixed(weights) => weights.clone(),
            _ => vec![1.0; spreads.len()],
        };
        normalise(&mut current);
        let (distortions, trace) = (spreads.clone(), vec![current.clone()]);
        Self { rule, current, spreads, distortions, nodes: nodes as f64, trace }
    }

    /// Learns from so many `steps`. `gradients` are the mean derivatives of a step's distortion in
    /// each weight, `pull` is the mean sum of its pulls, and `decay` that of the learning rate.
    pub fn learn(&mut self, gradients: &[f64], pull: f64, decay: f64, steps: f64) {
        match self.rule {
            WeightRule::Equal | WeightRule::Fixed(_) => return,
            WeightRule::Softmax => {
                for (view, distortion) in self.distortions.iter_mut().enumerate() {
                    *distortion += (gradients[view] / pull - *distortion) * steps / self.nodes;
                    self.current[view] =
                        (-*distortion / self.spreads[view]).clamp(-30.0, 30.0).exp();
                }
            }
            WeightRule::ReducedGradient => self.descend(gradients, FIRST_STEP * decay * steps),
        }
        normalise(&mut self.current);
    }

    /// A step along SimpleMKL's descent direction, which stays on the simplex.
    fn descend(&mut self, gradients: &[f64], step: f64) {
        let views = 0..self.current.len();
        let heaviest = highest(self.current.iter()).0;
        let towards = |view: usize| match gradients[heaviest] - gradients[view] {
            ..0.0 if self.current[view] == 0.0 => 0.0,
            gain => gain,
        };
        let mut direction: Vec<f64> = views.map(towards).collect();
        direction[heaviest] = -direction.iter().sum::<f64>();
        let falling = self.current.iter().zip(&direction).filter(|(_, change)| **change < 0.0);
        let step = falling.map(|(weight, change)| -weight / change).fold(step, f64::min);
        for (weight, change) in self.current.iter_mut().zip(direction) {
            *weight = Some(*weight + step * change).filter(|&weight| weight > 1e-12).unwrap_or(0.0);
        }
    }

    pub fn record(&mut self) {
        self.trace.push(self.current.clone());
    }
}

fn normalise(weights: &mut [f64]) {
    let sum: f64 = weights.iter().sum();
    weights.iter_mut().for_each(|weight| *weight /= sum);
}
