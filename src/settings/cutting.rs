//! What a user can ask of a cut: how many clusters, and how large.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::message::{Message, Setting, message};
use crate::words::count;

/// How many clusters to make.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum K {
    /// The user has no idea, and leaves it to the method.
    #[default]
    Auto,
    Fixed(usize),
    /// The best number in this range.
    Range(RangeInclusive<usize>),
}

impl K {
    /// The numbers to choose among. Under [`Self::Auto`], the fused method is not bound by them.
    pub fn range(&self) -> RangeInclusive<usize> {
        match self {
            Self::Auto => 2..=64,
            Self::Fixed(k) => *k..=*k,
            Self::Range(range) => range.clone(),
        }
    }

    /// The least and the most of those.
    pub(crate) fn bounds(&self) -> [usize; 2] {
        self.range().into_inner().into()
    }
}

impl From<RangeInclusive<usize>> for K {
    fn from(range: RangeInclusive<usize>) -> Self {
        if range.start() == range.end() { Self::Fixed(*range.start()) } else { Self::Range(range) }
    }
}

/// A way to cluster an embedding directly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Clusterer {
    Kmeans,
    Kmedoids,
}

/// Bounds on the number of nodes in a cluster.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sizes {
    pub min_size: Option<usize>,
    pub max_size: Option<usize>,
}

impl Sizes {
    pub(crate) fn least(self) -> usize {
        self.min_size.unwrap_or(1)
    }

    pub(crate) fn most(self) -> usize {
        self.max_size.unwrap_or(usize::MAX)
    }

    /// The numbers of clusters that so many nodes can make within the bounds. It may be empty.
    fn counts(self, nodes: usize) -> RangeInclusive<usize> {
        nodes.div_ceil(self.most())..=nodes / self.least()
    }

    /// The numbers in `k` that so many nodes can make.
    pub(crate) fn narrow(self, k: &K, nodes: usize) -> K {
        let ((fewest, most), [from, to]) = (self.counts(nodes).into_inner(), k.bounds());
        if *k == K::Auto { K::Auto } else { (from.max(fewest)..=to.min(most)).into() }
    }

    /// Whether so many nodes can make `k` clusters within the bounds.
    pub(crate) fn fit(self, k: &K, nodes: usize) -> bool {
        !self.counts(nodes).is_empty() && !self.narrow(k, nodes).range().is_empty()
    }

    /// Refuses bounds that no graph can meet.
    pub(crate) fn check(self) -> Result<()> {
        for (setting, size) in
            [(Setting::MinSize, self.min_size), (Setting::MaxSize, self.max_size)]
        {
            if size == Some(0) {
                return Err(Error::input(
                    message![setting, " cannot be 0"],
                    "Give a number of nodes from 1 up.",
                ));
            }
        }
        if self.least() > self.most() {
            let problem = message![
                Setting::MinSize.set_to(self.least()),
                " is above ",
                Setting::MaxSize.set_to(self.most())
            ];
            return Err(Error::input(
                problem,
                "Give a smallest size that is no larger than the largest.",
            ));
        }
        Ok(())
    }

    /// Refuses bounds that `k` clusters of so many nodes cannot meet.
    pub(crate) fn check_fit(self, k: &K, nodes: usize) -> Result<()> {
        self.check()?;
        if self.fit(k, nodes) {
            return Ok(());
        }
        let given = [(Setting::MinSize, self.min_size), (Setting::MaxSize, self.max_size)];
        let bounds = Vec::from_iter(
            given.into_iter().filter_map(|(setting, size)| Some(setting.set_to(size?))),
        );
        let (bounds, counts, nodes) =
            (Message::join(&bounds, " and "), self.counts(nodes), count(nodes, "node"));
        if counts.is_empty() {
            let problem = message!["no number of clusters holds {nodes} with ", bounds];
            return Err(Error::input(problem, "Lower the smallest size, or raise the largest."));
        }
        let (fewest, most) = counts.into_inner();
        let possible =
            if fewest == most { fewest.to_string() } else { format!("{fewest} to {most}") };
        Err(Error::input(
            message!["with ", bounds, ", {nodes} make {possible} clusters"],
            message!["Give ", Setting::K, " a number that fits, or widen the bounds."],
        ))
    }
}

/// How to cut a saved run again.
#[derive(Clone, Debug, PartialEq)]
pub enum Recut {
    /// As a fresh run with these would.
    Afresh(K, Sizes),
    /// As a fresh run with this resolution would.
    Resolution(f64, Sizes),
    /// Takes one of the run's levels, counted from 0 and from the coarsest.
    Level(usize),
    /// Divides the cluster of this number into parts, and keeps the others.
    Within(u32, K, Sizes),
    /// Joins the clusters of each list of numbers, and keeps the others.
    Merge(Vec<Vec<u32>>),
}

impl Recut {
    /// From what a front end was given.
    pub fn new(k: K, sizes: Sizes, level: Option<usize>, within: Option<u32>) -> Result<Self> {
        let Some(level) = level else {
            return Ok(match within {
                Some(cluster) => Self::Within(cluster, k, sizes),
                None => Self::Afresh(k, sizes),
            });
        };
        let others = [
            (Setting::K, k != K::Auto),
            (Setting::Within, within.is_some()),
            (Setting::MinSize, sizes.min_size.is_some()),
            (Setting::MaxSize, sizes.max_size.is_some()),
        ];
        match others.into_iter().find(|&(_, is_given)| is_given) {
            None => Ok(Self::Level(level)),
            Some((other, _)) => Err(Error::input(
                message![Setting::Level, " takes a level as it is, and does not go with ", other],
                "Leave out one of the two.",
            )),
        }
    }

    /// The same at a resolution, if one is given.
    pub fn at_resolution(self, resolution: Option<f64>) -> Result<Self> {
        let Some(resolution) = resolution else { return Ok(self) };
        match self {
            Self::Afresh(K::Auto, sizes) | Self::Resolution(_, sizes) => {
                Ok(Self::Resolution(resolution, sizes))
            }
            Self::Afresh(..) => Err(rival_of_resolution(Setting::K)),
            Self::Level(_) => Err(rival_of_resolution(Setting::Level)),
            Self::Within(..) => Err(rival_of_resolution(Setting::Within)),
            Self::Merge(_) => Err(rival_of_resolution(Setting::Merge)),
        }
    }

    /// The `merges`, if there are any.
    pub fn or_merge(self, merges: Vec<Vec<u32>>) -> Result<Self> {
        let other = match &self {
            _ if merges.is_empty() => return Ok(self),
            Self::Afresh(k, _) if *k != K::Auto => Some(Setting::K),
            Self::Afresh(_, sizes) => sizes
                .min_size
                .map(|_| Setting::MinSize)
                .or(sizes.max_size.map(|_| Setting::MaxSize)),
            _ => self.setting(),
        };
        other.map_or(Ok(Self::Merge(merges)), |other| {
            let problem =
                message![Setting::Merge, " keeps the other clusters, and does not go with ", other];
            Err(Error::input(problem, "Leave out one of the two."))
        })
    }

    /// The one that asks for this, unless it is a fresh cut.
    pub(crate) fn setting(&self) -> Option<Setting> {
        match self {
            Self::Afresh(..) => None,
            Self::Resolution(..) => Some(Setting::Resolution),
            Self::Level(_) => Some(Setting::Level),
            Self::Within(..) => Some(Setting::Within),
            Self::Merge(_) => Some(Setting::Merge),
        }
    }

    /// Whether the clusters that it does not name stay as they are.
    pub fn keeps_others(&self) -> bool {
        matches!(self, Self::Within(..) | Self::Merge(_))
    }
}

pub(crate) fn rival_of_resolution(other: Setting) -> Error {
    let problem =
        message![Setting::Resolution, " and ", other, " each say how fine the clusters are"];
    Error::input(problem, "Leave out one of the two.")
}

impl From<K> for Recut {
    fn from(k: K) -> Self {
        Self::Afresh(k, Sizes::default())
    }
}

impl From<RangeInclusive<usize>> for Recut {
    fn from(range: RangeInclusive<usize>) -> Self {
        K::from(range).into()
    }
}
