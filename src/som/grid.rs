//! The units' positions, and how strongly a winner draws the others along.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

pub const MAX_SIDE: u32 = 50;
/// The narrowing schedule's last radius.
const LAST_RADIUS: f64 = 0.3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Topology {
    #[default]
    Square,
    Hexagonal,
}

/// Columns and rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sides(pub u32, pub u32);

impl Sides {
    /// SOMbrero's rule, widened to give each of `k` super-clusters two units.
    pub fn usual(nodes: usize, k: usize) -> Self {
        let root = |area: f64| area.sqrt().ceil() as u32;
        let side = root(nodes as f64 / 10.0).clamp(5, 10).max(root(2.0 * k as f64)).min(MAX_SIDE);
        Self(side, side)
    }

    pub fn is_allowed(self) -> bool {
        [self.0, self.1].iter().all(|side| (1..=MAX_SIDE).contains(side)) && self.0 * self.1 > 1
    }
}

impl FromStr for Sides {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (columns, rows) = text.split_once(['x', 'X', '×', '*', ',']).unwrap_or((text, text));
        let sides = columns.trim().parse().ok().zip(rows.trim().parse().ok());
        let sides = sides.map(|(columns, rows)| Self(columns, rows));
        sides.filter(|sides| sides.is_allowed()).ok_or_else(|| {
            format!("a grid is written 5x5; it has 2 units at least, and sides of up to {MAX_SIDE}")
        })
    }
}

/// The unit in column x and row y has the number x · rows + y.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Grid {
    pub sides: Sides,
    pub topology: Topology,
}

impl Grid {
    pub fn units(self) -> usize {
        (self.sides.0 * self.sides.1) as usize
    }

    /// Adjacent units are 1 apart.
    pub fn position(self, unit: usize) -> [f64; 2] {
        let [x, y] = [unit / self.sides.1 as usize, unit % self.sides.1 as usize];
        match self.topology {
            Topology::Square => [x as f64, y as f64],
            Topology::Hexagonal => {
                [x as f64 + 0.5 * f64::from(y % 2 == 0), y as f64 * 3_f64.sqrt() / 2.0]
            }
        }
    }

    pub fn squared_distance(self, a: usize, b: usize) -> f64 {
        let ([ax, ay], [bx, by]) = (self.position(a), self.position(b));
        (ax - bx).powi(2) + (ay - by).powi(2)
    }

    /// Each two units whose numbers are close enough for them to touch.
    pub fn near_pairs(self) -> impl Iterator<Item = [usize; 2]> {
        let later = move |unit: usize| unit + 1..self.units().min(unit + 2 + self.sides.1 as usize);
        (0..self.units()).flat_map(move |a| later(a).map(move |b| [a, b]))
    }

    /// Up to eight units touch a square one, and six a hexagonal one.
    pub fn touch(self, a: usize, b: usize) -> bool {
        a != b && self.squared_distance(a, b) < 2.5
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Schedule {
    #[default]
    Narrowing,
    /// SOMbrero's Gaussian, which stays wide to the end.
    Sombrero,
}

pub struct Neighbourhood {
    units: usize,
    /// Squared grid distances, for each pair of units.
    distances: Vec<f64>,
    /// What those are divided by, at the start and at the end.
    widths: [f64; 2],
}

impl Neighbourhood {
    pub fn new(grid: Grid, schedule: Schedule) -> Self {
        let (units, [columns, rows]) = (grid.units(), [grid.sides.0, grid.sides.1].map(f64::from));
        let between = |pair: usize| grid.squared_distance(pair / units, pair % units);
        let distances: Vec<f64> = (0..units * units).map(between).collect();
        let widths = match schedule {
            Schedule::Narrowing => {
                [columns.max(rows) / 2.0, LAST_RADIUS].map(|radius| 2.0 * radius * radius)
            }
            Schedule::Sombrero => {
                let mut apart: Vec<f64> =
                    distances.iter().copied().filter(|&square| square > 0.0).collect();
                apart.sort_unstable_by(f64::total_cmp);
                let median = apart[apart.len() / 2 - 1].midpoint(apart[apart.len() / 2]);
                [1.0 + 2.0 / 3.0 * columns.hypot(rows), 1.0].map(|radius| median * radius * radius)
            }
        };
        Self { units, distances, widths }
    }

    pub fn units(&self) -> usize {
        self.units
    }

    /// How strongly `winner` draws each unit, at a `progress` from 0 to 1.
    pub fn pulls(&self, winner: usize, progress: f64) -> impl Iterator<Item = f64> {
        let width = self.widths[0] * (self.widths[1] / self.widths[0]).powf(progress);
        // Smaller pulls do not matter, and denormal numbers are slow.
        let pull =
            move |square: &f64| if square / width < 100.0 { (-square / width).exp() } else { 0.0 };
        self.distances[winner * self.units..][..self.units].iter().map(pull)
    }

    /// The learning rate of a step, counted from 1, over the first rate.
    pub fn decay(&self, step: f64) -> f64 {
        (1.0 + 0.2 * step / self.units as f64).recip()
    }
}
