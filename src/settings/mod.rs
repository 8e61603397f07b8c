//! What a user can set about a run.

mod cutting;

use serde::{Deserialize, Serialize};

pub(crate) use cutting::rival_of_resolution;
pub use cutting::{Clusterer, K, Recut, Sizes};

use crate::device::Device;
pub use crate::device::{DeviceChoice, DeviceSettings};
use crate::embed::Allowance;
pub use crate::embed::{EmbedSettings, Objective};
use crate::error::{Error, Result, check_range};
use crate::graph::Graph;
use crate::message::{Setting, message};
pub use crate::som::{Form, MapSettings, Schedule, Sides, Topology, WeightRule};
pub use crate::views::map::{GraphView, ViewSettings};
pub use crate::weigh::Bias;
use crate::weigh::MAX_HOPS;

/// How the clusters, or the vectors, are found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// Walks, smoothed attributes and a last step that weighs them.
    #[default]
    Fused,
    /// Walks prefer edges whose ends, and their surroundings, have similar attributes.
    AaCluster,
    /// Walks follow the links alone.
    Deepwalk,
    /// Medoids on the graph with a vertex for each attribute value.
    SaCluster,
    /// A Bayesian block model.
    Bagc,
    /// The Leiden algorithm alone, on the links and their plain weights.
    Leiden,
    /// The multiple-kernel self-organising map.
    Som,
}

impl Method {
    /// Those of `cluster`.
    pub(crate) const NAMED: [(&str, Self); 6] = [
        Self::Fused.named(),
        Self::AaCluster.named(),
        Self::Deepwalk.named(),
        Self::SaCluster.named(),
        Self::Bagc.named(),
        Self::Leiden.named(),
    ];

    /// Those that train an embedding on walks.
    pub(crate) const WALKING: &[(&str, Self)] = Self::NAMED.split_at(3).0;

    const fn named(self) -> (&'static str, Self) {
        (self.name(), self)
    }

    pub const fn name(self) -> &'static str {
        match self {
            Self::Fused => "fused",
            Self::AaCluster => "aa-cluster",
            Self::Deepwalk => "deepwalk",
            Self::SaCluster => "sa-cluster",
            Self::Bagc => "bagc",
            Self::Leiden => "leiden",
            Self::Som => "som",
        }
    }

    /// It goes from the graph straight to clusters, and trains nothing.
    pub fn is_baseline(self) -> bool {
        match self {
            Self::SaCluster | Self::Bagc | Self::Leiden => true,
            Self::Fused | Self::AaCluster | Self::Deepwalk | Self::Som => false,
        }
    }

    pub fn default_objective(self) -> Objective {
        match self {
            Self::AaCluster => Objective::Hierarchical,
            Self::Fused
            | Self::Deepwalk
            | Self::SaCluster
            | Self::Bagc
            | Self::Leiden
            | Self::Som => Objective::Negative,
        }
    }
}

/// All that a user can set about training.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub method: Method,
    /// For AA-Cluster: how far around an edge's ends the attributes are compared.
    pub hops: u32,
    /// Clusters the embedding directly, in place of the method's own last step.
    pub clusterer: Option<Clusterer>,
    /// For the fused method: 0 is the links alone and 1 the attributes alone.
    pub attribute_weight: Option<f64>,
    /// Higher gives finer clusters. For the fused method, 1 is its own choice; for Leiden, it is modularity's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resolution: Option<f64>,
    /// For [`Method::Som`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub map: Option<MapSettings>,
    /// For the fused method.
    #[serde(flatten)]
    pub sizes: Sizes,
    #[serde(flatten)]
    pub bias: Bias,
    #[serde(flatten)]
    pub embed: EmbedSettings,
    #[serde(flatten)]
    pub device: DeviceSettings,
}

impl Default for Settings {
    fn default() -> Self {
        Self::new(Method::default())
    }
}

impl Settings {
    pub fn check(&self) -> Result<()> {
        self.embed.check()?;
        self.bias.check()?;
        self.sizes.check()?;
        if self.sizes != Sizes::default() {
            let given =
                if self.sizes.min_size.is_some() { Setting::MinSize } else { Setting::MaxSize };
            self.require_fused_cut(given)?;
        }
        if let Some(resolution) = self.resolution {
            if !(resolution > 0.0 && resolution.is_finite()) {
                return Err(Error::input(
                    message![Setting::Resolution, " cannot be {resolution}"],
                    "Give a number above 0. The default is 1, and higher is finer.",
                ));
            } else if self.method != Method::Leiden {
                self.require_fused_cut(Setting::Resolution)?;
            }
        }
        if self.method.is_baseline() && self.clusterer.is_some() {
            let method = self.method.name();
            let problem = message![
                Setting::Method.set_to(method),
                " has no embedding for ",
                Setting::Clusterer
            ];
            return Err(Error::input(problem, "Leave out one of the two."));
        }
        self.map.iter().try_for_each(MapSettings::check)?;
        check_range(Setting::Hops, self.hops, 0..=MAX_HOPS)?;
        match self.attribute_weight {
            Some(_) if self.method != Method::Fused => Err(Error::input(
                message![Setting::AttributeWeight, " is for ", Setting::Method.set_to("fused")],
                "Leave out one of the two.",
            )),
            Some(weight) if !(0.0..=1.0).contains(&weight) => Err(Error::input(
                message![Setting::AttributeWeight, " cannot be {weight}"],
                "Give a number from 0 (the links alone) to 1 (the attributes alone).",
            )),
            _ => Ok(()),
        }
    }

    /// Refuses a `setting` that only the fused method's own last step knows.
    pub(crate) fn require_fused_cut(&self, setting: Setting) -> Result<()> {
        let other = match (self.method, self.clusterer) {
            (Method::Fused, None) => return Ok(()),
            (Method::Fused, Some(_)) => message![Setting::Clusterer],
            (Method::Som, _) => message!["a map"],
            (
                Method::AaCluster
                | Method::Deepwalk
                | Method::SaCluster
                | Method::Bagc
                | Method::Leiden,
                _,
            ) => Setting::Method.set_to(self.method.name()),
        };
        Err(Error::input(
            message![setting, " does not go with ", other],
            message!["Leave it out, or cluster by the default method and its own last step."],
        ))
    }

    /// How much the fused method trains on a device.
    pub(crate) fn allowance(
        &self,
        graph: &Graph,
        device: &Device,
        is_for_clusters: bool,
    ) -> Allowance {
        if device.is_card() {
            return Allowance::of_card(is_for_clusters);
        }
        // A coarser graph has neither the directions nor the triangles that some walks heed.
        Allowance::of_cpu(graph.outward.is_none() && self.bias == Bias::default())
    }

    pub fn new(method: Method) -> Self {
        Self {
            method,
            hops: 1,
            clusterer: None,
            attribute_weight: None,
            resolution: None,
            map: None,
            sizes: Sizes::default(),
            bias: Bias::default(),
            embed: EmbedSettings {
                objective: method.default_objective(),
                ..EmbedSettings::default()
            },
            device: DeviceSettings::default(),
        }
    }
}
