//! What format 2 adds to a grouping: unplaced nodes, the verdict and the levels.

use super::{Packed, optional, require, v2};
use crate::cluster::fused::{Levels, Structure, Support};
use crate::cluster::{Clustering, Placement};
use crate::model::Grouping;
use crate::settings::K;

impl<'a> From<&'a Grouping> for v2::Cut<'a> {
    fn from(grouping: &'a Grouping) -> Self {
        let support = |Support { structure, is_forced }| v2::Support {
            structure: match structure {
                Structure::Clear => v2::Structure::Clear,
                Structure::Weak => v2::Structure::Weak,
                Structure::None => v2::Structure::None,
            },
            is_forced,
        };
        let levels = |levels: &'a Levels| v2::Levels {
            clusters: levels.clusters.iter().map(|level| Packed::borrowed(level)).collect(),
            chosen: levels.chosen,
        };
        Self {
            is_k_given: grouping.asked != K::Auto,
            has_unplaced: grouping.clustering.unplaced().is_some(),
            support: grouping.support.map(support),
            levels: grouping.levels.as_ref().map(levels),
        }
    }
}

impl v2::Cut<'_> {
    pub fn restore(self, grouping: &mut Grouping) -> Option<()> {
        if self.is_k_given {
            grouping.asked = grouping.asked.range().into();
        }
        let Clustering { clusters, placements, sizes, .. } = &mut grouping.clustering;
        if self.has_unplaced {
            let last = placements
                .iter_mut()
                .zip(&*clusters)
                .filter(|(_, cluster)| **cluster as usize == sizes.len() - 1);
            last.for_each(|(placement, _)| *placement = Placement::Nowhere);
        }
        grouping.support = self.support.map(|v2::Support { structure, is_forced }| Support {
            structure: match structure {
                v2::Structure::Clear => Structure::Clear,
                v2::Structure::Weak => Structure::Weak,
                v2::Structure::None => Structure::None,
            },
            is_forced,
        });
        grouping.levels = optional(self.levels, |levels| {
            let all = Vec::from_iter(levels.clusters.into_iter().map(Packed::into_vec));
            let nodes = clusters.len();
            require(all.iter().all(|level| {
                level.len() == nodes && level.iter().all(|&cluster| (cluster as usize) < nodes)
            }))?;
            require(
                all.get(levels.chosen) == Some(&*clusters)
                    && !(self.has_unplaced && sizes.len() == 1),
            )?;
            Some(Levels { clusters: all, chosen: levels.chosen })
        })?;
        Some(())
    }
}
