//! A model's clusters, with their names and what is known about them.

use std::sync::Arc;

use crate::cluster::Clustering;
use crate::cluster::choose_k::Candidate;
use crate::cluster::fused::{Classification, Contribution, Levels, Structure, Support};
use crate::error::{Error, Result};
use crate::graph::{Graph, NodeId};
use crate::message::{Setting, message};
use crate::profile::Name;
use crate::profile::changes::{Changes, Previous};
use crate::settings::K;

/// Clusters, their names, and how they were chosen.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Grouping {
    pub clustering: Clustering,
    /// For each cluster.
    pub names: Vec<Name>,
    pub asked: K,
    /// If k was chosen: how well each candidate did.
    pub k_evidence: Vec<Candidate>,
    /// For the fused method: what the links and each attribute counted for.
    pub contributions: Vec<Contribution>,
    /// For the fused method's own last step.
    pub support: Option<Support>,
    /// The same, if no k was given.
    pub levels: Option<Levels>,
    /// If the clusters are the classes of known nodes.
    pub classification: Option<Classification>,
    /// The first cluster number that neither this run nor those that it followed have used.
    pub next_number: u32,
}

impl Grouping {
    /// The error for a run that has none.
    pub fn absent() -> Error {
        let remedy = "Cut it with `kithmap recluster`, and name that folder.";
        Error::input("the saved run has an embedding, but no clusters", remedy)
    }

    /// The index of the cluster whose `number` a `setting` gives.
    pub fn find(&self, number: u32, setting: Setting) -> Result<usize> {
        let problem = match self.clustering.numbers.iter().position(|&known| known == number) {
            Some(cluster) if Some(cluster) != self.clustering.unplaced() => return Ok(cluster),
            Some(_) => {
                format!("cluster {number} holds the unplaced nodes, which nothing tells apart")
            }
            None => format!("the saved run has no cluster {number}"),
        };
        Err(Error::input(
            problem,
            message!["Give ", setting, " the number of a cluster in its profiles."],
        ))
    }

    pub fn class(&self, cluster: usize) -> Option<&str> {
        let class = self.classification.as_ref()?.classes.get(cluster)?;
        (!class.is_empty()).then_some(class)
    }

    /// For these clusters, once they have been divided or joined into those of `changed`.
    pub fn classification_of(&self, changed: &Clustering) -> Option<Classification> {
        self.classification.as_ref()?;
        let mut classes = vec![""; changed.sizes.len()];
        for (&was, &now) in self.clustering.clusters.iter().zip(&changed.clusters) {
            classes[now as usize] = self.class(was as usize).unwrap_or(classes[now as usize]);
        }
        Some(Classification {
            classes: classes.into_iter().map(Into::into).collect(),
            validation: None,
        })
    }

    /// Names a cluster that is a whole class after it, unless the user has named it.
    pub fn name_classes(&mut self) {
        let Some(Classification { classes, .. }) = &self.classification else { return };
        for (name, class) in self.names.iter_mut().zip(classes).filter(|(name, _)| !name.is_edited)
        {
            if !class.is_empty() && classes.iter().filter(|&other| other == class).count() == 1 {
                *name = Name { text: class.clone(), ..Name::default() };
            }
        }
    }

    /// Takes a name that the user may have edited.
    pub fn rename(&mut self, cluster: usize, text: String) {
        if !self.names[cluster].text.split_whitespace().eq(text.split_whitespace()) {
            self.names[cluster] = Name::edited(text);
        }
    }

    pub fn as_previous(&self, graph: &Arc<Graph>) -> Previous {
        let Self { clustering, names, next_number, .. } = self;
        Previous {
            graph: Arc::clone(graph),
            clustering: clustering.clone(),
            names: names.clone(),
            classes: self.classification.iter().flat_map(|it| it.classes.clone()).collect(),
            next_number: *next_number,
            resolution: None,
            // A given k leaves neither levels nor a cluster of the unplaced.
            is_picked: self.asked != K::Auto
                && (self.levels.is_some() || clustering.unplaced().is_some()),
        }
    }

    /// A node's cluster at one of the `levels`. At the chosen one, it has the number that results show.
    pub fn number_at(&self, levels: &Levels, level: usize, node: NodeId) -> u32 {
        if level == levels.chosen {
            self.clustering.number(node)
        } else {
            levels.clusters[level][node as usize]
        }
    }

    /// What a reader must know before trusting these clusters, if anything.
    pub fn verdict(&self) -> Option<String> {
        let Support { structure, is_forced } = self.support?;
        let k = self.clustering.placed_count();
        Some(match (structure, is_forced) {
            (Structure::Clear, false) => return None,
            (Structure::None, _) if self.classification.is_some() => {
                "the known nodes do not tell each other's classes clearly better than guessing does, so do not trust these classes".to_owned()
            }
            (Structure::Weak, false) if self.classification.is_some() => {
                "the classes are uncertain, and more known nodes would help".to_owned()
            }
            (Structure::None, _) if k == 1 => {
                "no grouping of these nodes is better than chance, so they are all in one cluster"
                    .to_owned()
            }
            (Structure::None, _) => format!(
                "this cut into {k} clusters was forced, and is no better than chance: the data show no groups"
            ),
            (Structure::Weak, false) => {
                "the groups are weak: many nodes could as well be in another".to_owned()
            }
            (Structure::Weak | Structure::Clear, true) => format!(
                "this cut into {k} clusters was forced: the data support fewer, so some of its borders are no better than chance"
            ),
        })
    }

    /// Takes over the numbers and names of an earlier run's clusters, and tells what changed.
    pub fn follow(&mut self, previous: &Previous, graph: &Graph) -> Result<Changes> {
        let (changes, names) = previous.carry_over(graph, &mut self.clustering)?;
        self.names = names;
        let after_used = self.clustering.numbers.iter().map(|number| number + 1);
        self.next_number = after_used.fold(previous.next_number, u32::max);
        Ok(changes)
    }
}
