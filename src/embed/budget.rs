//! How much the fused method trains. Smoothing makes up for most of what further walks would add.

use super::EmbedSettings;

/// At least one walk is made from each node, and at most so many.
const MOST_WALKS: usize = 10;
/// A graph is coarsened until it has only twice as many nodes as there are to be walks, or else this
/// share of its own.
const COARSENING: usize = 16;
const LEAST_HALVED: u32 = 64;

/// What a job can afford. It follows from the kind of device, never from a timing.
#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    /// About so many walks are made in all.
    walks: usize,
    may_coarsen: bool,
}

impl Allowance {
    /// A mid-range card makes nearly a million walks a second. Clusters gain less from them than vectors do.
    pub fn of_card(is_for_clusters: bool) -> Self {
        Self { walks: if is_for_clusters { 1_000_000 } else { 5_000_000 }, may_coarsen: false }
    }

    pub fn of_cpu(may_coarsen: bool) -> Self {
        Self { walks: 12_000, may_coarsen }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// With a number of walks.
    pub settings: EmbedSettings,
    /// The most nodes to train on. Each may stand for several.
    pub nodes: usize,
}

impl Budget {
    /// For so many nodes that have a step. A given number of walks is made from every one of them.
    pub fn new(settings: &EmbedSettings, nodes: usize, allowance: Allowance) -> Self {
        if settings.num_walks.is_some() {
            return Self { settings: *settings, nodes };
        }
        let walks = allowance.walks.div_ceil(nodes.max(1)).min(MOST_WALKS);
        let most = if allowance.may_coarsen {
            (2 * allowance.walks).max(nodes / COARSENING)
        } else {
            nodes
        };
        let settings = EmbedSettings { num_walks: Some(walks as u32), ..*settings };
        Self { settings, nodes: nodes.min(most) }
    }

    /// Beside features, the walks have a small part in the embedding, so there are half as many, of half
    /// the dimensions.
    pub fn beside_features(settings: &EmbedSettings, nodes: usize, allowance: Allowance) -> Self {
        let dimensions = settings.dimensions.min(LEAST_HALVED.max(settings.dimensions / 2));
        let allowance = Allowance { walks: allowance.walks / 2, ..allowance };
        Self::new(&EmbedSettings { dimensions, ..*settings }, nodes, allowance)
    }

    pub fn tokens(&self) -> u64 {
        self.settings.tokens(self.nodes)
    }
}
