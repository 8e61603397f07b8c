//! How far the known nodes bear each other out, and which nodes to ask the user about.

use super::classifier::Classifier;
use crate::best::{highest, highest_few};
use crate::cluster::fused::Structure;
use crate::cluster::kmeans::kmeans;
use crate::cluster::{Clustering, Placement, points};
use crate::compute::compact::Compact;
use crate::compute::rng::{Key, Purpose, unit};
use crate::graph::{Classes, MISSING, NodeId};
use crate::metrics::sizes;

/// A known node looks mislabelled if another class is likelier than not, and so many times as likely as its own.
const LEAST_ODDS: f32 = 3.0;
const TO_LABEL: usize = 20;
/// They stand for a sample of the doubtful nodes: one node in so many, up to so many.
const DOUBTFUL: [usize; 2] = [4, 2048];
/// In standard deviations. Guessing gets further one time in twenty.
const BEYOND_GUESSING: f64 = 1.645;

/// A known node that the others would put in another class.
#[derive(Clone, Debug, PartialEq)]
pub struct Suspect {
    pub node: NodeId,
    pub likelier_class: String,
    pub confidence: f32,
}

/// What came of classifying each known node by the others.
#[derive(Clone, Debug, PartialEq)]
pub struct Validation {
    /// A node that is alone in its class cannot be tested.
    pub tested: usize,
    pub right: usize,
    /// Those that always guessing the commonest class would get right.
    pub right_by_guessing: usize,
    /// The surest first.
    pub mislabelled: Vec<Suspect>,
    /// The most useful first.
    pub label_next: Vec<NodeId>,
}

impl Validation {
    /// Without any nodes to label next.
    pub(super) fn new(classifier: &Classifier<'_>, known: &Classes) -> Self {
        let (mut tested, mut right, mut mislabelled) = (Vec::new(), 0, Vec::new());
        for (node, probabilities) in classifier.held_out() {
            let class = known.of_nodes[node as usize];
            if class == MISSING {
                continue;
            }
            let (likeliest, &confidence) = highest(&probabilities);
            tested.push(class);
            right += usize::from(likeliest == class as usize);
            // A new group that takes in a known node is more in doubt than the node's label.
            if likeliest < known.names.len()
                && confidence > f32::max(0.5, LEAST_ODDS * probabilities[class as usize])
            {
                let likelier_class = known.names.get(likeliest as u32).to_owned();
                mislabelled.push(Suspect { node, likelier_class, confidence });
            }
        }
        mislabelled.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
        let right_by_guessing = sizes(&tested, known.names.len()).into_iter().max().unwrap_or(0);
        Self { tested: tested.len(), right, right_by_guessing, mislabelled, label_next: Vec::new() }
    }

    pub fn accuracy(&self) -> Option<f64> {
        (self.tested > 0).then(|| self.right as f64 / self.tested as f64)
    }

    /// The classes are clear if they mend half of the errors of guessing. Where guessing makes none,
    /// there is nothing to tell by.
    pub(super) fn structure(&self) -> Structure {
        let [tested, right, guessed] =
            [self.tested, self.right, self.right_by_guessing].map(|count| count as f64);
        if guessed == tested {
            Structure::Weak
        } else if right <= guessed + BEYOND_GUESSING * (guessed * (1.0 - guessed / tested)).sqrt() {
            Structure::None
        } else if right < guessed.midpoint(tested) {
            Structure::Weak
        } else {
            Structure::Clear
        }
    }
}

/// The middle of each region of doubtful nodes, the largest region first. The most doubtful nodes
/// themselves are oddities, or all lie on one border.
pub(super) fn label_next(embedding: &Compact, clustering: &Clustering, seed: u64) -> Vec<NodeId> {
    let (key, nodes) = (Key::new(seed, Purpose::Classes, 2), clustering.clusters.len());
    let is_open = |&node: &NodeId| {
        clustering.placements[node as usize] != Placement::Known && !embedding.is_zero(node)
    };
    // The highest of these are a sample in proportion to the doubts.
    let priority = |node: NodeId| {
        ((1.0 - clustering.confidences[node as usize]) / (1.0 - unit(key.draw(node, 0))), node)
    };
    let count = (nodes / DOUBTFUL[0]).clamp(TO_LABEL, DOUBTFUL[1]);
    let doubtful = highest_few((0..nodes as NodeId).filter(is_open).map(priority), count);
    let (vectors, k) = (embedding.select(&doubtful), TO_LABEL.min(doubtful.len()));
    if k == 0 {
        return Vec::new();
    }
    let regions = kmeans(vectors.view(), k, 1, seed);
    let medoids = points::medoids(vectors.view(), &regions, k);
    let filled = sizes(&regions, k).into_iter().zip(medoids).filter(|&(size, _)| size > 0);
    highest_few(filled.map(|(size, medoid)| (size as f32, doubtful[medoid as usize])), k)
}
