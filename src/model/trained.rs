//! What training gives. It holds all that a cut needs beside the graph, and no cut changes what the next finds.

use std::sync::{Arc, Mutex};

use ndarray::Array2;

use crate::cluster::Clustering;
use crate::cluster::fused::{HeadStart, drawn_together};
use crate::profile::layout::NodeLayout;
use crate::settings::{Clusterer, Method, Settings};
use crate::som::SomMap;
use crate::views::Views;

/// A row for each node. They are large, so models share them.
pub type Vectors = Arc<Array2<f32>>;

#[derive(Debug)]
pub enum Trained {
    Fused(Box<FusedViews>),
    AaCluster(WalkEmbedding),
    Deepwalk(WalkEmbedding),
    /// A baseline has nothing to train: all its work is in the cut.
    SaCluster {
        seed: u64,
    },
    Bagc {
        seed: u64,
    },
    Leiden {
        seed: u64,
    },
    Som {
        map: SomMap,
        embedding: Vectors,
    },
}

#[derive(Debug)]
pub struct FusedViews {
    pub views: Views,
    /// Clusters the embedding directly, in place of the method's last step.
    pub clusterer: Option<Clusterer>,
    pub seed: u64,
    /// The first cut takes it.
    pub head_start: Mutex<Option<HeadStart>>,
}

impl FusedViews {
    pub fn new(settings: &Settings, views: Views) -> Self {
        Self {
            views,
            clusterer: settings.clusterer,
            seed: settings.embed.seed,
            head_start: Mutex::default(),
        }
    }

    /// The vectors that results show, with these clusters or without any.
    pub fn shown(&self, clustering: Option<&Clustering>) -> Vectors {
        Arc::new(match clustering.filter(|_| self.clusterer.is_none()) {
            Some(clustering) => drawn_together(&self.views.embedding, clustering),
            None => self.views.embedding.expanded(),
        })
    }
}

/// An embedding of walks, which is clustered directly.
#[derive(Debug)]
pub struct WalkEmbedding {
    pub embedding: Vectors,
    pub clusterer: Clusterer,
    pub seed: u64,
}

impl WalkEmbedding {
    pub fn new(settings: &Settings, embedding: Vectors) -> Self {
        let clusterer = settings.clusterer.unwrap_or(Clusterer::Kmedoids);
        Self { embedding, clusterer, seed: settings.embed.seed }
    }
}

impl Trained {
    /// Whether confidences come from the block model alone, which makes them chances.
    pub fn judges_by_beliefs_alone(&self) -> bool {
        matches!(self, Self::Fused(fused) if fused.views.similar.is_none())
    }

    pub fn method(&self) -> Method {
        match self {
            Self::Fused(_) => Method::Fused,
            Self::AaCluster(_) => Method::AaCluster,
            Self::Deepwalk(_) => Method::Deepwalk,
            Self::SaCluster { .. } => Method::SaCluster,
            Self::Bagc { .. } => Method::Bagc,
            Self::Leiden { .. } => Method::Leiden,
            Self::Som { .. } => Method::Som,
        }
    }

    /// Vectors that know nothing of any clusters. A baseline has none.
    pub fn embedding(&self) -> Option<Vectors> {
        match self {
            Self::Fused(fused) => Some(fused.shown(None)),
            Self::AaCluster(WalkEmbedding { embedding, .. })
            | Self::Deepwalk(WalkEmbedding { embedding, .. })
            | Self::Som { embedding, .. } => Some(Arc::clone(embedding)),
            Self::SaCluster { .. } | Self::Bagc { .. } | Self::Leiden { .. } => None,
        }
    }

    /// That of [`Self::embedding`].
    pub fn layout(&self, seed: u64) -> Option<NodeLayout> {
        let Some(Views { embedding, .. }) = self.views() else {
            return self.embedding().map(|embedding| NodeLayout::new(&embedding, seed));
        };
        Some(NodeLayout::of_rows(embedding.row_count(), |nodes| embedding.select(nodes), seed))
    }

    pub fn fused(&self) -> Option<&FusedViews> {
        if let Self::Fused(fused) = self { Some(fused) } else { None }
    }

    pub fn views(&self) -> Option<&Views> {
        self.fused().map(|fused| &fused.views)
    }

    pub fn map(&self) -> Option<&SomMap> {
        if let Self::Som { map, .. } = self { Some(map) } else { None }
    }
}
