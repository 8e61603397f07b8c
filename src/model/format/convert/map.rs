//! A self-organising map.

use super::{Packed, require, v1};
use crate::graph::AttributeName;
use crate::som::{Grid, Merge, Sides, SomMap};

impl<'a> From<&'a SomMap> for v1::Map<'a> {
    fn from(map: &'a SomMap) -> Self {
        let Grid { sides: Sides(columns, rows), topology } = map.grid;
        let column = |name: &AttributeName| name.as_column().map(str::to_owned);
        Self {
            grid: v1::Grid { sides: [columns, rows], topology: topology.into() },
            form: map.form.into(),
            units: Packed::borrowed(&map.units),
            between: (&map.between).into(),
            merges: map
                .merges
                .iter()
                .map(|&Merge { parts, cost }| v1::Merge { parts, cost })
                .collect(),
            views: map.views.clone(),
            attributes: map.attributes.iter().map(column).collect(),
            trace: map.trace.clone(),
            quantisation_error: map.quantisation_error,
            topographic_error: map.topographic_error,
        }
    }
}

impl v1::Map<'_> {
    pub fn restore(self, nodes: usize) -> Option<SomMap> {
        let [columns, rows] = self.grid.sides;
        let grid = Grid { sides: Sides(columns, rows), topology: self.grid.topology.into() };
        require(grid.sides.is_allowed() && is_tree(&self.merges, grid.units()))?;
        let units = self.units.into_vec();
        require(units.len() == nodes && units.iter().all(|&unit| (unit as usize) < grid.units()))?;
        let between = self.between.restore(grid.units(), f32::MAX)?;
        require(between.is_square() && between.iter().all(|&gap| gap >= 0.0))?;
        require(self.trace.iter().all(|weights| weights.len() == self.views.len()))?;
        let name = |column: Option<String>| {
            column.map_or_else(AttributeName::features, AttributeName::column)
        };
        Some(SomMap {
            grid,
            form: self.form.into(),
            units,
            between,
            merges: self
                .merges
                .iter()
                .map(|&v1::Merge { parts, cost }| Merge { parts, cost })
                .collect(),
            views: self.views,
            attributes: self.attributes.into_iter().map(name).collect(),
            trace: self.trace,
            quantisation_error: self.quantisation_error,
            topographic_error: self.topographic_error,
        })
    }
}

/// Whether the merges join all units, and each joins two groups that still exist.
fn is_tree(merges: &[v1::Merge], units: usize) -> bool {
    let mut exists = vec![true; units];
    for merge in merges {
        if !merge.parts.iter().all(|&part| exists.get_mut(part).is_some_and(std::mem::take)) {
            return false;
        }
        exists.push(true);
    }
    merges.len() + 1 == units
}
