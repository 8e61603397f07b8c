//! What training gives. It never changes, and holds all that a cut needs beside the graph.

use std::sync::Arc;

use ndarray::Array2;

use crate::settings::{Clusterer, Method, Settings};
use crate::som::SomMap;
use crate::views::Views;

/// A row for each node. They are large, so models share them.
pub type Vectors = Arc<Array2<f32>>;

#[derive(Debug)]
pub enum Trained {
    Fused(FusedViews),
    AaCluster(WalkEmbedding),
    Deepwalk(WalkEmbedding),
    /// A baseline has nothing to train: all its work is in the cut.
    SaCluster {
        seed: u64,
    },
    Bagc {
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
    /// `None` after opening a file that holds the vectors only as they were drawn together.
    joined: Option<Vectors>,
}

impl FusedViews {
    pub fn new(settings: &Settings, views: Views, joined: Option<Vectors>) -> Self {
        Self { views, clusterer: settings.clusterer, seed: settings.embed.seed, joined }
    }

    /// The views joined.
    pub fn embedding(&self) -> Vectors {
        self.joined.clone().unwrap_or_else(|| Arc::new(self.views.joined()))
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
    pub fn method(&self) -> Method {
        match self {
            Self::Fused(_) => Method::Fused,
            Self::AaCluster(_) => Method::AaCluster,
            Self::Deepwalk(_) => Method::Deepwalk,
            Self::SaCluster { .. } => Method::SaCluster,
            Self::Bagc { .. } => Method::Bagc,
            Self::Som { .. } => Method::Som,
        }
    }

    /// Vectors that know nothing of any clusters. A baseline has none.
    pub fn embedding(&self) -> Option<Vectors> {
        match self {
            Self::Fused(fused) => Some(fused.embedding()),
            Self::AaCluster(WalkEmbedding { embedding, .. })
            | Self::Deepwalk(WalkEmbedding { embedding, .. })
            | Self::Som { embedding, .. } => Some(Arc::clone(embedding)),
            Self::SaCluster { .. } | Self::Bagc { .. } => None,
        }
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
