//! Attributes whose values are magnitudes, so that near values are alike: numbers, dates and dense
//! features. Each quantity is measured on its own scale, so that none drowns the others.

use std::f32::consts::PI;

use super::{Attribute, Features, MANY_NUMERIC, NodeId, SparseRows};

/// Features are dense if at least this share of the cells is filled, and not all with one value.
const DENSE: f64 = 0.3;
/// The scales of features are measured on about this many nodes.
const SCALE_NODES: usize = 1 << 14;
/// Many dense features use this much of the half circle, so that distances along it are nearly straight.
const ARC: f32 = 0.5;
/// Numbers go by their quantile bins, cut further at so many even steps.
const STEPS: usize = 16;

/// A quantity's 1st and 99th percentile.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    low: f64,
    high: f64,
}

impl Scale {
    /// `None` if nearly all `numbers` are equal.
    pub fn fit(mut numbers: Vec<f64>) -> Option<Self> {
        numbers.sort_unstable_by(f64::total_cmp);
        let tail = numbers.len() / 100;
        let (low, high) = (*numbers.get(tail)?, numbers[numbers.len() - 1 - tail]);
        (high > low).then_some(Self { low, high })
    }

    /// From 0 to 1; NaN for NaN.
    pub fn position(self, number: f64) -> f32 {
        // Halves cannot overflow.
        ((number / 2.0 - self.low / 2.0) / (self.high / 2.0 - self.low / 2.0)).clamp(0.0, 1.0)
            as f32
    }
}

/// A position as a point on a half circle. The dot product of two falls as they move apart.
pub fn on_half_circle(position: f32) -> [f32; 2] {
    (PI * position).sin_cos().into()
}

impl Features {
    /// Whether they are measurements. Sparse ones, such as words, have zeros that say nothing.
    pub fn are_dense(&self) -> bool {
        let (rows, entries) = (&self.rows, self.rows.entries());
        let filled = rows.rows().filter(|row| !row.is_empty()).count();
        entries.len() as f64 >= DENSE * filled as f64 * rows.width() as f64
            && entries.iter().any(|&(_, amount)| amount != entries[0].1)
    }
}

/// The features that vary, and the scale of each.
#[derive(Clone, Debug)]
pub struct DenseScales(Vec<(u32, Scale)>);

impl DenseScales {
    /// `None` for sparse features.
    pub fn fit(features: &Features) -> Option<Self> {
        let rows = features.are_dense().then_some(&features.rows)?;
        let filled = Vec::from_iter(rows.rows().filter(|row| !row.is_empty()));
        let sample = filled.iter().step_by(filled.len().div_ceil(SCALE_NODES));
        let scale_of = |feature: u32| {
            Some((
                feature,
                Scale::fit(sample.clone().map(|row| amount_in(row, feature)).collect())?,
            ))
        };
        let scales = Vec::from_iter((0..rows.width() as u32).filter_map(scale_of));
        (!scales.is_empty()).then_some(Self(scales))
    }

    /// The number of columns that [`Self::encode`] fills.
    pub fn width(&self) -> usize {
        2 * self.0.len()
    }

    /// A row of features, sorted, as points on half circles, with unit length in all.
    pub fn encode(&self, row: &[(u32, f32)]) -> Vec<(u32, f32)> {
        let arc = if self.0.len() < MANY_NUMERIC { 1.0 } else { ARC };
        let radius = (self.0.len() as f32).sqrt().recip();
        let points = self.0.iter().flat_map(|&(feature, scale)| {
            on_half_circle(arc * scale.position(amount_in(row, feature)))
        });
        (0..)
            .zip(points.map(|coordinate| radius * coordinate))
            .filter(|_| !row.is_empty())
            .collect()
    }
}

/// A feature's amount in a sorted row.
#[inline]
pub fn amount_in(row: &[(u32, f32)], feature: u32) -> f64 {
    // In a full row, each feature stands at its own number.
    if let Some(&(_, amount)) = row.get(feature as usize).filter(|&&(code, _)| code == feature) {
        return amount.into();
    }
    row.binary_search_by_key(&feature, |&(code, _)| code).map_or(0.0, |index| row[index].1.into())
}

impl Attribute<'_> {
    /// For up to `most` of its quantities, each node's position, or NaN. None if it has none.
    pub fn quantities(self, nodes: usize, most: usize) -> Vec<Vec<f32>> {
        let features = match self {
            Self::Column(column) => return Vec::from_iter(column.values.scaled()),
            Self::Features(features) => features,
        };
        let scales = DenseScales::fit(features).map_or(Vec::new(), |scales| scales.0);
        let positions = |&(feature, scale): &(u32, Scale)| {
            let position = |node| match features.rows.row(node) {
                [] => f32::NAN,
                row => scale.position(amount_in(row, feature)),
            };
            (0..nodes as NodeId).map(position).collect()
        };
        scales.iter().step_by(scales.len().div_ceil(most).max(1)).map(positions).collect()
    }

    /// Each node's codes, with shares that add up to 1. Quantile bins straddle the gaps between
    /// groups, so even steps cut them further.
    pub fn shared_draws(self, nodes: usize) -> SparseRows {
        let positions = self.column().and_then(|column| column.values.scaled());
        let mut rows = SparseRows::new(self.width() + STEPS);
        for node in 0..nodes as NodeId {
            let step = positions
                .as_ref()
                .map_or(0, |positions| (positions[node as usize] * STEPS as f32) as u32);
            let share = (self.codes(node).count() as f32).recip();
            rows.push(self.codes(node).map(|code| (code + step, share)));
        }
        rows
    }
}
