//! Attributes whose values are magnitudes, so that near values are alike: numbers, dates and dense
//! features. Each quantity is measured on its own scale, so that none drowns the others.

use std::f32::consts::PI;

use rayon::prelude::*;

use super::{Attribute, Features, MANY_NUMERIC, NodeId, SparseRows};

/// Features are measurements if this share of the cells is filled, or if there are no more than so many.
const DENSE: f64 = 0.3;
const MOST_SPARSE_MEASUREMENTS: usize = 1024;
/// The scales of features are measured on about this many nodes.
const SCALE_NODES: usize = 1 << 14;
/// Many dense features use this much of the half circle, so that distances along it are nearly straight.
const ARC: f32 = 0.5;
/// Beyond this, the two tails would come too near each other.
const TAIL: f32 = 1.0 / 3.0;
/// Numbers go by their quantile bins, cut further at so many even steps.
const STEPS: usize = 16;

/// A quantity's 1st and 99th percentile.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    low: f64,
    high: f64,
}

impl Scale {
    /// From the least to the greatest, if nearly all `numbers` are equal; `None` if all are.
    pub fn fit(mut numbers: Vec<f64>) -> Option<Self> {
        let last = numbers.len().checked_sub(1)?;
        let mut without = |tail: usize| {
            let [low, high] = [tail, last - tail]
                .map(|rank| *numbers.select_nth_unstable_by(rank, f64::total_cmp).1);
            (high > low).then_some(Self { low, high })
        };
        without((last + 1) / 100).or_else(|| without(0))
    }

    /// From 0 to 1, and beyond in the tails; NaN for NaN.
    pub fn position(self, number: f64) -> f32 {
        // Halves cannot overflow.
        ((number / 2.0 - self.low / 2.0) / (self.high / 2.0 - self.low / 2.0)).clamp(-1e6, 1e6)
            as f32
    }
}

/// A position as a point on a half circle. The dot product of two falls as they move apart.
/// The tails go on along the circle, so that a few far values stay apart from the rest.
pub fn on_half_circle(position: f32) -> [f32; 2] {
    (PI * position.clamp(-TAIL, 1.0 + TAIL)).sin_cos().into()
}

impl Features {
    /// Whether they are measurements, among which 0 is a value like any other. The rest are words or the
    /// like: marks, counts that are mostly 1, weights that give each row unit length, or a wide vocabulary.
    pub fn are_measurements(&self) -> bool {
        let (rows, entries) = (&self.rows, self.rows.entries());
        let filled = || rows.rows().filter(|row| !row.is_empty());
        if entries.len() as f64 >= DENSE * filled().count() as f64 * rows.width() as f64 {
            return entries.iter().any(|&(_, amount)| amount != entries[0].1);
        }
        let mostly_count_one =
            || 2 * entries.iter().filter(|&&(_, amount)| amount == 1.0).count() >= entries.len();
        let has_unit_length = |row: &[(u32, f32)]| {
            (row.iter().map(|(_, amount)| amount * amount).sum::<f32>() - 1.0).abs() < 0.01
        };
        rows.width() <= MOST_SPARSE_MEASUREMENTS
            && !mostly_count_one()
            && !filled().all(has_unit_length)
    }
}

/// The features that vary, and the scale of each.
#[derive(Clone, Debug)]
pub struct DenseScales(Vec<(u32, Scale)>);

impl DenseScales {
    /// `None` for sparse features.
    pub fn fit(features: &Features) -> Option<Self> {
        let rows = features.are_measurements().then_some(&features.rows)?;
        let filled = Vec::from_iter(
            (0..rows.row_count() as NodeId).filter(|&node| !rows.row(node).is_empty()),
        );
        let sample = Vec::from_iter(
            filled.iter().copied().step_by(filled.len().div_ceil(SCALE_NODES).max(1)),
        );
        let columns = rows.select(&sample).transposed();
        let scale_of = |feature: u32| {
            let mut amounts =
                Vec::from_iter(columns.row(feature).iter().map(|&(_, amount)| amount.into()));
            amounts.resize(sample.len(), 0.0);
            Some((feature, Scale::fit(amounts)?))
        };
        let scales: Vec<_> =
            (0..rows.width() as u32).into_par_iter().filter_map(scale_of).collect();
        (!scales.is_empty()).then_some(Self(scales))
    }

    /// The number of columns that [`Self::encode`] fills.
    pub fn width(&self) -> usize {
        2 * self.0.len()
    }

    /// If there are many features: each row as a point with the distances that [`Self::encode`] gives to
    /// near rows. Its zeros stay out of it, so it is far quicker to work with.
    pub fn straight_rows(&self, rows: &SparseRows) -> Option<SparseRows> {
        let (mut scales, count) = (vec![None; rows.width()], self.0.len());
        for (column, &(feature, scale)) in (0..).zip(&self.0) {
            scales[feature as usize] = Some((column, scale));
        }
        let length = ARC * PI / (count as f32).sqrt();
        let coordinate = |&(feature, amount): &(u32, f32)| {
            let (column, scale) = scales[feature as usize]?;
            let [position, of_zero] =
                [amount.into(), 0.0].map(|number| scale.position(number).clamp(-TAIL, 1.0 + TAIL));
            Some((column, length * (position - of_zero)))
        };
        let fill = |(): &mut (), node, row: &mut Vec<_>| {
            row.extend(rows.row(node).iter().filter_map(coordinate))
        };
        (count >= MANY_NUMERIC).then(|| SparseRows::from_fn((rows.row_count(), count), || (), fill))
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
        let scales = Vec::from_iter(scales.iter().step_by(scales.len().div_ceil(most).max(1)));
        // A row is read once for so many features, which it mostly holds side by side.
        let positions = |some: &[&(u32, Scale)]| {
            let mut positions = vec![Vec::with_capacity(nodes); some.len()];
            for row in features.rows.rows() {
                let mut rest = &row[row.partition_point(|entry| entry.0 < some[0].0)..];
                for (positions, &&(feature, scale)) in positions.iter_mut().zip(some) {
                    rest = &rest[rest.iter().take_while(|entry| entry.0 < feature).count()..];
                    let amount = rest
                        .first()
                        .filter(|entry| entry.0 == feature)
                        .map_or(0.0, |entry| entry.1);
                    positions.push(if row.is_empty() {
                        f32::NAN
                    } else {
                        scale.position(amount.into())
                    });
                }
            }
            positions
        };
        scales.par_chunks(16).flat_map_iter(positions).collect()
    }

    /// Each node's codes, with shares that add up to 1. Quantile bins straddle the gaps between
    /// groups, so even steps cut them further.
    pub fn shared_draws(self, nodes: usize) -> SparseRows {
        let positions = self.column().and_then(|column| column.values.scaled());
        let mut rows = SparseRows::new(self.width() + STEPS);
        for node in 0..nodes as NodeId {
            let step = positions.as_ref().map_or(0, |positions| {
                (positions[node as usize].clamp(0.0, 1.0) * STEPS as f32) as u32
            });
            let share = (self.codes(node).count() as f32).recip();
            rows.push(self.codes(node).map(|code| (code + step, share)));
        }
        rows
    }
}
