//! All that a run found: enough to save it, to cut it again, and to place new nodes in it.

mod assign;
mod format;
mod trained;

use std::path::Path;
use std::sync::Arc;

use ndarray::Array2;
use serde::Serialize;

pub(crate) use format::FILE_NAME;
pub(crate) use trained::{FusedViews, Trained, Vectors, WalkEmbedding};

use crate::cluster::choose_k::Candidate;
use crate::cluster::fused::{Contribution, Evidence};
pub use crate::cluster::{Clustering, Placement};
use crate::error::{Error, Result};
use crate::graph::{AttributeName, Graph, NodeId};
use crate::profile::changes::{Changes, Previous};
use crate::profile::layout::NodeLayout;
use crate::profile::{Findings, Name};
use crate::read::profile_names;
use crate::settings::{K, Method, Settings};
use crate::som::SomMap;

pub(crate) const PROFILES: &str = "profiles.csv";

/// A run's graph, vectors and clusters. A clone shares the large arrays.
#[derive(Clone, Debug)]
pub struct Model {
    pub graph: Arc<Graph>,
    /// As the user gave them.
    pub settings: Settings,
    /// A row for each node, as results show them.
    pub embedding: Arc<Array2<f32>>,
    pub(crate) state: State,
    pub(crate) origin: Origin,
}

/// How far a run went.
#[derive(Clone, Debug)]
pub(crate) enum State {
    /// Only the embedding was asked for.
    Uncut {
        trained: Arc<Trained>,
    },
    Cut {
        trained: Arc<Trained>,
        grouping: Grouping,
        layout: NodeLayout,
    },
    /// Nodes were placed in an earlier run's clusters. They were never trained on, so there is
    /// nothing to cut again.
    Assigned {
        grouping: Grouping,
        layout: NodeLayout,
        /// Sorted.
        new_nodes: Vec<NodeId>,
    },
}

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
    /// The first cluster number that neither this run nor those that it followed have used.
    pub next_number: u32,
}

impl Grouping {
    /// Takes over the numbers and names of an earlier run's clusters, and tells what changed.
    pub fn follow(&mut self, previous: &Previous, graph: &Graph) -> Result<Changes> {
        let (changes, names) = previous.carry_over(graph, &mut self.clustering)?;
        self.names = names;
        let after_used = self.clustering.numbers.iter().map(|number| number + 1);
        self.next_number = after_used.fold(previous.next_number, u32::max);
        Ok(changes)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Origin {
    /// The commands that led here, the earliest first.
    pub commands: Vec<String>,
    /// What was read, in words.
    pub reading: Vec<String>,
    /// The ids were given as whole numbers, not as text.
    pub has_integer_ids: bool,
}

impl Model {
    /// As [`Self::load`], but the names in a folder's `profiles.csv` overrule the saved ones, since
    /// the user may have edited them.
    pub fn open(path: &Path) -> Result<Self> {
        let mut model = Self::load(path)?;
        let table = if path.ends_with(FILE_NAME) {
            path.with_file_name(PROFILES)
        } else {
            path.join(PROFILES)
        };
        if let Some(Grouping { clustering, names, .. }) = model.grouping_mut()
            && table.exists()
        {
            for (cluster, text) in profile_names(&table, &clustering.numbers)? {
                let saved = &mut names[cluster];
                if saved.is_edited || !saved.text.split_whitespace().eq(text.split_whitespace()) {
                    *saved = Name { text, is_edited: true };
                }
            }
        }
        Ok(model)
    }

    /// `None` if only the embedding was asked for.
    pub fn clustering(&self) -> Option<&Clustering> {
        self.grouping().map(|grouping| &grouping.clustering)
    }

    /// If it is a map: each node's unit.
    pub fn units(&self) -> Option<&[u32]> {
        self.map().map(|map| &map.units[..])
    }

    /// If nodes were placed after training: those that came last, sorted.
    pub fn new_nodes(&self) -> Option<&[NodeId]> {
        match &self.state {
            State::Assigned { new_nodes, .. } => Some(new_nodes),
            State::Uncut { .. } | State::Cut { .. } => None,
        }
    }

    pub(crate) fn trained(&self) -> Option<&Trained> {
        match &self.state {
            State::Uncut { trained } | State::Cut { trained, .. } => Some(trained),
            State::Assigned { .. } => None,
        }
    }

    pub(crate) fn map(&self) -> Option<&SomMap> {
        self.trained()?.map()
    }

    pub(crate) fn layout(&self) -> Option<&NodeLayout> {
        match &self.state {
            State::Cut { layout, .. } | State::Assigned { layout, .. } => Some(layout),
            State::Uncut { .. } => None,
        }
    }

    pub(crate) fn grouping(&self) -> Option<&Grouping> {
        match &self.state {
            State::Cut { grouping, .. } | State::Assigned { grouping, .. } => Some(grouping),
            State::Uncut { .. } => None,
        }
    }

    pub(crate) fn grouping_mut(&mut self) -> Option<&mut Grouping> {
        match &mut self.state {
            State::Cut { grouping, .. } | State::Assigned { grouping, .. } => Some(grouping),
            State::Uncut { .. } => None,
        }
    }

    pub(crate) fn require_grouping(&self) -> Result<&Grouping> {
        let remedy = "Cut it with `kithmap recluster`, and name that folder.";
        self.grouping()
            .ok_or_else(|| Error::input("the saved run has an embedding, but no clusters", remedy))
    }

    pub(crate) fn as_previous(&self) -> Result<Previous> {
        let Grouping { clustering, names, next_number, .. } = self.require_grouping()?.clone();
        Ok(Previous { ids: self.graph.ids.clone(), clustering, names, next_number })
    }

    /// Describes the clusters, and names those that have no name.
    pub(crate) fn describe(&mut self) -> Option<Findings> {
        let grouping @ Grouping { clustering, names, .. } = self.grouping()?;
        let is_trained = |attribute: &AttributeName| self.is_trained_on(attribute, grouping);
        let findings = Findings::new(&self.graph, &self.embedding, clustering, names, is_trained);
        for (name, profile) in self.grouping_mut()?.names.iter_mut().zip(&findings.profiles) {
            name.text.clone_from(&profile.name);
        }
        Some(findings)
    }

    /// Whether an attribute in use had a say in the clusters.
    fn is_trained_on(&self, attribute: &AttributeName, grouping: &Grouping) -> bool {
        match self.settings.method {
            Method::Fused => grouping.contributions.iter().any(|contribution| {
                contribution.is_used
                    && matches!(&contribution.source, Evidence::Attribute(name) if name == attribute)
            }),
            Method::Deepwalk => grouping.clustering.placements.contains(&Placement::Attributes),
            Method::Som => self.map().is_none_or(|map| map.attributes.contains(attribute)),
            Method::AaCluster | Method::SaCluster | Method::Bagc => true,
        }
    }
}
