//! What a run that was given known classes says about them.

use serde::Serialize;

use super::Model;
use crate::cluster::fused::{Classification, Suspect, Validation};
use crate::graph::NodeId;
use crate::words::{count, grouped, percent};

/// The key `known` of `run.json`.
#[derive(Clone, Debug, Serialize)]
pub struct KnownRecord {
    pub nodes: usize,
    pub classes: Vec<String>,
    /// The known nodes that were each classified by the others, and the share of them that came out right.
    pub tested: usize,
    pub accuracy: Option<f64>,
    pub mislabelled: Vec<SuspectRecord>,
    pub label_next: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct SuspectRecord {
    pub id: String,
    pub class: String,
    pub likelier_class: String,
    pub confidence: f32,
}

impl Model {
    pub(crate) fn classification(&self) -> Option<&Classification> {
        self.grouping()?.classification.as_ref()
    }

    pub(crate) fn validation(&self) -> Option<&Validation> {
        self.classification()?.validation.as_ref()
    }

    /// `None` in a new group, among the unplaced nodes, and in a run without known classes.
    pub fn class_of(&self, node: NodeId) -> Option<&str> {
        let grouping = self.grouping()?;
        grouping.class(grouping.clustering.clusters[node as usize] as usize)
    }

    pub(crate) fn known_record(&self) -> Option<KnownRecord> {
        let (known, validation) = self.graph.known.as_ref().zip(self.validation())?;
        let id = |&node: &NodeId| self.graph.ids.get(node).to_owned();
        let suspect = |Suspect { node, likelier_class, confidence }: &Suspect| SuspectRecord {
            id: id(node),
            class: self.class_of(*node).unwrap_or("").to_owned(),
            likelier_class: likelier_class.clone(),
            confidence: *confidence,
        };
        Some(KnownRecord {
            nodes: known.nodes().count(),
            classes: known.names.iter().map(str::to_owned).collect(),
            tested: validation.tested,
            accuracy: validation.accuracy(),
            mislabelled: validation.mislabelled.iter().map(suspect).collect(),
            label_next: validation.label_next.iter().map(id).collect(),
        })
    }

    pub(crate) fn validation_in_words(&self) -> Option<String> {
        let validation @ &Validation { tested, right, right_by_guessing, .. } =
            self.validation()?;
        let Some(accuracy) = validation.accuracy() else {
            return Some("No class has two known nodes, so nothing could be tested, and the confidences are rough.".into());
        };
        let mislabelled = match validation.mislabelled.len() {
            0 => "None looks mislabelled.".to_owned(),
            nodes => format!(
                "See mislabelled.csv for {} that may have a wrong class.",
                grouped(nodes as u64)
            ),
        };
        let next = if validation.label_next.is_empty() {
            ""
        } else {
            " The nodes in label_next.csv would help most."
        };
        Some(format!(
            "The cross-validated accuracy is {}: of {}, each held out in turn, {} came out right, where guessing gives {}. {mislabelled}{next}",
            percent(accuracy),
            count(tested, "known node"),
            grouped(right as u64),
            grouped(right_by_guessing as u64),
        ))
    }
}
