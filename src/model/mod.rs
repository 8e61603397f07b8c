//! All that a run found: enough to save it, to cut it again, and to place new nodes in it.

mod alignment;
mod assign;
mod classes;
mod format;
mod grouping;
mod options;
mod outcome;
mod trained;

use std::path::Path;
use std::sync::Arc;

use ndarray::Array2;
use serde::Serialize;

pub(crate) use alignment::Space;
pub use classes::{KnownRecord, SuspectRecord};
pub(crate) use format::FILE_NAME;
pub(crate) use grouping::Grouping;
pub use options::Wishes;
pub(crate) use outcome::MapRecord;
pub use outcome::{Devices, Outcome, Record};
pub(crate) use trained::{FusedViews, Trained, Vectors, WalkEmbedding};

use crate::cluster::fused::Source;
pub use crate::cluster::fused::Structure;
pub use crate::cluster::{Clustering, Placement};
use crate::error::Result;
use crate::graph::{AttributeName, Graph, NodeId};
use crate::profile::Findings;
use crate::profile::changes::Previous;
use crate::profile::layout::NodeLayout;
use crate::read::memory::EDGES_IN_MEMORY;
use crate::read::{ReadSettings, profile_names};
use crate::settings::{Method, Settings};
use crate::som::SomMap;
use crate::words::without_folders;

pub(crate) const PROFILES: &str = "profiles.csv";

/// A run's graph, vectors and clusters. A clone shares the large arrays.
#[derive(Clone, Debug)]
pub struct Model {
    pub graph: Arc<Graph>,
    /// As the user gave them, with the number of walks that was made.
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
        /// For each node that `assign` has judged, how badly it fits; above 1, it fits no cluster. Else 0.
        misfits: Vec<f32>,
        map: Option<Box<SomMap>>,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Origin {
    /// The commands that led here, the earliest first.
    pub commands: Vec<String>,
    /// What was read, in words.
    pub reading: Vec<String>,
    /// The ids were given as whole numbers, not as text.
    pub has_integer_ids: bool,
    /// The number of walks was left to the fused method.
    pub is_budgeted: bool,
    /// The embedding is that of a file in format 1, and so does not follow from the views.
    #[serde(skip)]
    pub has_old_embedding: bool,
    /// `None` in format 1.
    #[serde(skip)]
    pub read_settings: Option<ReadSettings>,
}

impl Origin {
    /// The first file that was read, if any was, with at most one folder.
    pub fn source(&self) -> Option<&str> {
        let (file, _) = self.reading.first()?.split_once(": ")?;
        let file = file.rmatch_indices(['/', '\\']).nth(1).map_or(file, |(at, _)| &file[at..]);
        Some(file.trim_start_matches(['.', '/', '\\']))
            .filter(|&file| !["", "-", EDGES_IN_MEMORY].contains(&file))
    }

    /// The model and the report are passed on, so they name files without their absolute paths.
    pub fn forget_folders(&mut self) {
        let short = |word: String| {
            let start = match word.as_bytes() {
                [b'-', b'-', ..] => word.find('=').map_or(0, |at| at + 1),
                [b'-', b'o', ..] => 2,
                _ => 0,
            };
            format!("{}{}", &word[..start], without_folders(&word[start..]))
        };
        for command in &mut self.commands {
            let words = Vec::from_iter(shlex::split(command).into_iter().flatten().map(short));
            *command = shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default();
        }
        for line in &mut self.reading {
            if let Some((file, rest)) = line.split_once(": ") {
                *line = format!("{}: {rest}", without_folders(file));
            }
        }
    }
}

impl Model {
    /// As [`Self::load`], but the names in a folder's `profiles.csv` overrule the saved ones, since
    /// the user may have edited them.
    pub fn open(path: &Path) -> Result<Self> {
        let mut model = Self::load(path)?;
        model.read_names(path).map(|()| model)
    }

    pub(crate) fn read_names(&mut self, path: &Path) -> Result<()> {
        let table = if path.ends_with(FILE_NAME) {
            path.with_file_name(PROFILES)
        } else {
            path.join(PROFILES)
        };
        if let Some(grouping) = self.grouping_mut().filter(|_| table.exists()) {
            for (cluster, text) in profile_names(&table, &grouping.clustering.numbers)? {
                grouping.rename(cluster, text);
            }
        }
        Ok(())
    }

    /// `None` if only the embedding was asked for.
    pub fn clustering(&self) -> Option<&Clustering> {
        self.grouping().map(|grouping| &grouping.clustering)
    }

    /// The nodes whose vectors mean nothing, since no walk came by them and no attribute placed them.
    pub fn untrained_nodes(&self) -> Vec<NodeId> {
        let is_untrained = |&node: &NodeId| match self.settings.method {
            Method::Deepwalk | Method::AaCluster | Method::Leiden => {
                self.graph.links.degree(node) == 0
            }
            Method::Fused => self
                .trained()
                .and_then(Trained::views)
                .is_some_and(|views| views.embedding.is_zero(node)),
            Method::SaCluster | Method::Bagc | Method::Som => false,
        };
        self.graph.input_order.iter().copied().filter(is_untrained).collect()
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
        match &self.state {
            State::Assigned { map, .. } => map.as_deref(),
            State::Uncut { trained } | State::Cut { trained, .. } => trained.map(),
        }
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
        self.grouping().ok_or_else(Grouping::absent)
    }

    pub(crate) fn as_previous(&self) -> Result<Previous> {
        let resolution = self.settings.resolution;
        Ok(Previous { resolution, ..self.require_grouping()?.as_previous(&self.graph) })
    }

    /// If the fused method chose the number of clusters: each node's cluster at every level, the
    /// coarsest first.
    pub fn levels(&self) -> Option<Vec<Vec<u32>>> {
        let (grouping, nodes) = (self.grouping()?, self.graph.links.nodes());
        let levels = grouping.levels.as_ref()?;
        let numbers =
            |level| nodes.clone().map(|node| grouping.number_at(levels, level, node)).collect();
        Some((0..levels.clusters.len()).map(numbers).collect())
    }

    /// Describes the clusters, and names those that have no name.
    pub(crate) fn describe(&mut self) -> Option<Findings> {
        self.grouping_mut()?.name_classes();
        let grouping @ Grouping { clustering, names, .. } = self.grouping()?;
        let is_trained = |attribute: &AttributeName| self.is_trained_on(attribute, grouping);
        // Other methods, and earlier versions, describe a cluster with all that is in it.
        let described = if grouping.support.is_some() {
            clustering.without_strays()
        } else {
            clustering.clusters.clone()
        };
        let mut findings = Findings::new(
            &self.graph,
            &self.embedding,
            clustering,
            &described,
            names,
            (self.new_nodes().unwrap_or_default(), self.misfits().unwrap_or_default()),
            is_trained,
        );
        self.score_misfits(&mut findings.outliers);
        for (name, profile) in self.grouping_mut()?.names.iter_mut().zip(&findings.profiles) {
            name.text.clone_from(&profile.name);
            name.is_unchecked = false;
        }
        Some(findings)
    }

    /// Whether an attribute in use had a say in the clusters.
    fn is_trained_on(&self, attribute: &AttributeName, grouping: &Grouping) -> bool {
        match self.settings.method {
            Method::Fused => grouping.contributions.iter().any(|contribution| {
                contribution.is_used
                    && matches!(&contribution.source, Source::Attribute(name) if name == attribute)
            }),
            Method::Deepwalk => grouping.clustering.placements.contains(&Placement::Attributes),
            Method::Som => self.map().is_none_or(|map| {
                map.attributes.iter().any(|name| name.as_column() == attribute.as_column())
            }),
            Method::AaCluster | Method::SaCluster | Method::Bagc => true,
            Method::Leiden => false,
        }
    }
}
