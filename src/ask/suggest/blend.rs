//! From a candidate's clues to its chance: a linear model beside one small hidden layer.

use ndarray::{Array1, Array2, ArrayView2, Axis, Zip, array, s};
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::paths::{ALLOCATION, CANDIDATES, CLUES, Clues, DEGREE};
use crate::compute::regression;
use crate::compute::rng::{Purpose, sequence};
use crate::compute::softmax::softmax;

const HIDDEN: usize = 16;
const STEPS: i32 = 700;
const NODES_A_STEP: usize = 32;
const RATE: f32 = 0.03;
/// Over the number of examples, how hard the weights are pulled back to where they start.
const RIDGE: f32 = 3.0;
/// Fewer examples say too little to leave resource allocation.
const LEAST_EXAMPLES: usize = 30;
/// The chances are calibrated on the candidates of so many nodes.
const CALIBRATED_NODES: usize = 1000;

/// One node's candidates.
pub struct Example {
    pub clues: Vec<Clues>,
    pub are_links: Vec<bool>,
}

pub struct Blend {
    means: Array1<f32>,
    scales: Array1<f32>,
    /// A column for each hidden unit, and a last one for the linear model. A row for each clue, one for
    /// the biases, and one for what each column counts in the sum.
    weights: Array2<f32>,
    /// The weights of [`calibration_terms`].
    calibration: Array1<f32>,
}

impl Blend {
    pub fn fit(examples: &[Example], seed: u64) -> Self {
        let mut random = sequence(seed, Purpose::Suggestions, 1);
        let mut weights = Array2::zeros((CLUES + 2, HIDDEN + 1));
        weights
            .slice_mut(s![..CLUES, ..HIDDEN])
            .mapv_inplace(|_: f32| random.random_range(-0.4..0.4));
        weights[(ALLOCATION, HIDDEN)] = 1.0;
        weights[(CLUES + 1, HIDDEN)] = 1.0;
        let (means, scales) = (Array1::zeros(CLUES), Array1::ones(CLUES));
        // Uncalibrated, a tenth of a link is shared among the candidates.
        let mut blend = Self { means, scales, weights, calibration: array![1.0, -1.0, 0.0, -2.3] };
        let telling =
            Vec::from_iter(examples.iter().filter(|example| example.are_links.contains(&true)));
        if telling.len() >= LEAST_EXAMPLES {
            let clues = Array2::from(Vec::from_iter(
                telling.iter().take(CALIBRATED_NODES).flat_map(|example| example.clues.clone()),
            ));
            blend.means = clues.mean_axis(Axis(0)).expect("there are examples");
            blend.scales =
                clues.std_axis(Axis(0), 0.0).mapv(|deviation| deviation.max(0.05).recip());
            blend.descend(&telling, &mut random);
            blend.calibrate(examples);
        }
        blend
    }

    /// The standardised clues, the columns' outputs, and the sum of those for each candidate.
    fn forward(&self, clues: &[Clues]) -> (Array2<f32>, Array2<f32>, Array1<f32>) {
        let inputs = (&ArrayView2::from(clues) - &self.means) * &self.scales;
        let mut outputs =
            inputs.dot(&self.weights.slice(s![..CLUES, ..])) + self.weights.row(CLUES);
        outputs.slice_mut(s![.., ..HIDDEN]).mapv_inplace(|output| output.max(0.0));
        let logits = outputs.dot(&self.weights.row(CLUES + 1));
        (inputs, outputs, logits)
    }

    /// Of the cross-entropy between each node's links and a softmax over its candidates. That ranks
    /// better than a loss on single pairs, which mostly learns which nodes lack links at all.
    fn gradient(&self, batch: &[&Example]) -> Array2<f32> {
        let clues = Vec::from_iter(batch.iter().flat_map(|example| &example.clues).copied());
        let (inputs, outputs, mut errors) = self.forward(&clues);
        let mut rest = errors.view_mut();
        for Example { are_links, .. } in batch {
            let mut errors;
            (errors, rest) = rest.split_at(Axis(0), are_links.len());
            softmax(errors.view_mut());
            let share = (are_links.iter().filter(|&&is_link| is_link).count() as f32).recip();
            errors
                .iter_mut()
                .zip(are_links)
                .for_each(|(error, &is_link)| *error -= share * f32::from(is_link));
        }
        let mut by_output = &errors.view().insert_axis(Axis(1)) * &self.weights.row(CLUES + 1);
        Zip::from(by_output.slice_mut(s![.., ..HIDDEN]))
            .and(outputs.slice(s![.., ..HIDDEN]))
            .for_each(|error, &output| *error *= f32::from(output > 0.0));
        let mut gradient = Array2::zeros(self.weights.dim());
        gradient.slice_mut(s![..CLUES, ..]).assign(&inputs.t().dot(&by_output));
        gradient.row_mut(CLUES).assign(&by_output.sum_axis(Axis(0)));
        gradient.row_mut(CLUES + 1).assign(&errors.dot(&outputs));
        gradient / batch.len() as f32
    }

    /// By Adam (Kingma and Ba 2015), at a rate that falls to 0.
    fn descend(&mut self, examples: &[&Example], random: &mut impl rand::Rng) {
        let (start, ridge) = (self.weights.clone(), RIDGE / examples.len() as f32);
        let [mut means, mut squares] = [(); 2].map(|()| Array2::<f32>::zeros(start.dim()));
        for step in 1..=STEPS {
            let batch = Vec::from_iter(examples.sample(random, NODES_A_STEP).copied());
            let gradient = self.gradient(&batch) + (&self.weights - &start) * ridge;
            let rate =
                RATE * (1.0 - step as f32 / STEPS as f32) * (1.0 - 0.99_f32.powi(step)).sqrt()
                    / (1.0 - 0.9_f32.powi(step));
            Zip::from(&mut self.weights).and(&mut means).and(&mut squares).and(&gradient).for_each(
                |weight, mean, square, gradient| {
                    *mean += 0.1 * (gradient - *mean);
                    *square += 0.01 * (gradient * gradient - *square);
                    *weight -= rate * *mean / (square.sqrt() + 1e-8);
                },
            );
        }
    }

    fn calibrate(&mut self, examples: &[Example]) {
        let mut pairs = Vec::new();
        for example in examples.iter().step_by(examples.len().div_ceil(CALIBRATED_NODES)) {
            for (terms, &is_link) in self.calibration_terms(&example.clues).zip(&example.are_links)
            {
                let scores = terms.map(|term| [0.0, term]).to_vec().into();
                pairs.push(regression::Example { scores, class: usize::from(is_link) });
            }
        }
        self.calibration = regression::fit(&pairs);
        // The ranking must stand, whatever a few examples say.
        self.calibration[0] = self.calibration[0].max(0.1);
    }

    /// For each candidate: its logit, the soft maximum of all, the node's degree, and 1.
    fn calibration_terms(&self, clues: &[Clues]) -> impl Iterator<Item = [f32; 4]> {
        let (_, _, logits) = self.forward(clues);
        // Further candidates must not change the others' chances.
        let usual = logits.slice(s![..clues.len().min(CANDIDATES)]);
        let highest = usual.fold(f32::MIN, |highest, &logit| highest.max(logit));
        let total = highest + usual.fold(0.0, |sum, logit| sum + (logit - highest).exp()).ln();
        logits.into_iter().zip(clues).map(move |(logit, clues)| [logit, total, clues[DEGREE], 1.0])
    }

    /// For each of one node's candidates, the chance that it is a hidden link.
    pub fn chances(&self, clues: &[Clues]) -> Vec<f32> {
        let odds = |terms: [f32; 4]| {
            terms.iter().zip(&self.calibration).map(|(term, weight)| term * weight).sum::<f32>()
        };
        self.calibration_terms(clues).map(|terms| (1.0 + (-odds(terms)).exp()).recip()).collect()
    }
}
