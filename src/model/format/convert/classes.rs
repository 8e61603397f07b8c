//! The known classes, and what a run made of them.

use super::{Packed, optional, require, v3};
use crate::cluster::fused::{Classification, Suspect, Validation};
use crate::graph::{Classes, MISSING};
use crate::metrics::filled;

impl<'a> From<&'a Classes> for v3::Classes<'a> {
    fn from(Classes { names, of_nodes }: &'a Classes) -> Self {
        Self {
            names: names.iter().map(str::to_owned).collect(),
            of_nodes: Packed::borrowed(of_nodes),
        }
    }
}

impl v3::Classes<'_> {
    pub fn restore(self, nodes: usize) -> Option<Classes> {
        let (k, of_nodes) = (self.names.len(), self.of_nodes.into_vec());
        require(k > 0 && of_nodes.len() == nodes)?;
        require(of_nodes.iter().all(|&class| class == MISSING || (class as usize) < k))?;
        require(filled(&of_nodes, k) == k)?;
        Some(Classes { names: self.names.into_iter().collect(), of_nodes })
    }
}

impl From<Classification> for v3::Classification {
    fn from(Classification { classes, validation }: Classification) -> Self {
        let suspect = |it: Suspect| (it.node, it.likelier_class, it.confidence);
        let validation = validation.map(|validation| v3::Validation {
            tested: validation.tested,
            right: validation.right,
            right_by_guessing: validation.right_by_guessing,
            mislabelled: validation.mislabelled.into_iter().map(suspect).collect(),
            label_next: validation.label_next,
        });
        Self { classes, validation }
    }
}

impl v3::Classification {
    /// For so many nodes in `k` clusters.
    pub fn restore(self, nodes: usize, k: usize) -> Option<Classification> {
        require(self.classes.len() == k)?;
        let validation = optional(self.validation, |saved| {
            let v3::Validation { tested, right, right_by_guessing, mislabelled, label_next } =
                saved;
            require(tested <= nodes && right.max(right_by_guessing) <= tested)?;
            require(label_next.iter().all(|&node| (node as usize) < nodes))?;
            let suspect = |(node, likelier_class, confidence): (u32, String, f32)| {
                require((node as usize) < nodes && confidence.is_finite())?;
                Some(Suspect { node, likelier_class, confidence })
            };
            let mislabelled = mislabelled.into_iter().map(suspect).collect::<Option<_>>()?;
            Some(Validation { tested, right, right_by_guessing, mislabelled, label_next })
        })?;
        Some(Classification { classes: self.classes, validation })
    }
}
