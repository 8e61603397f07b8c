//! A map's grid on a picture, with its super-clusters' borders.

use std::f64::consts::TAU;

use super::Figure;
use super::cells::MapCells;
use super::figure::Key;
use super::svg::{Anchor, GREY, INK, Pick, Point, Svg};
use crate::som::{Grid, Topology};
use crate::words::shortened;

const GRID_WIDTH: f64 = 560.0;
const EDGE: f64 = 4.0;
/// In a narrower cell, a unit's number would cover what the cell shows.
const LEAST_NUMBERED_PITCH: f64 = 34.0;
/// The steps of a scale of shades, and the width of each.
const SHADES: u32 = 20;
const SHADE_WIDTH: f64 = 6.0;

pub struct Sheet<'a> {
    pub svg: Svg,
    cells: &'a MapCells<'a>,
    grid: Grid,
    /// The distance between adjacent units.
    pub pitch: f64,
    origin: Point,
    width: f64,
    bottom: f64,
    title: String,
    caption: String,
}

impl<'a> Sheet<'a> {
    pub fn new(cells: &'a MapCells<'a>, title: &str, caption: &str) -> Self {
        let grid = cells.map.grid;
        let span = [0, 1].map(|axis| {
            (0..grid.units()).map(|unit| grid.position(unit)[axis]).fold(0.0, f64::max) + 1.0
        });
        let pitch = (GRID_WIDTH / span[0].max(span[1])).min(100.0);
        let width = (pitch * span[0] + 2.0 * EDGE).max(340.0);
        let top = EDGE + if grid.topology == Topology::Hexagonal { 0.1 * pitch } else { 0.0 };
        Self {
            svg: Svg::new(width),
            cells,
            grid,
            pitch,
            origin: [EDGE + pitch / 2.0, top + pitch / 2.0],
            width,
            bottom: 2.0 * top + pitch * span[1],
            title: shortened(title, 60),
            caption: caption.to_owned(),
        }
    }

    pub fn centre(&self, unit: usize) -> Point {
        [0, 1].map(|axis| self.origin[axis] + self.pitch * self.grid.position(unit)[axis])
    }

    /// Half the length of a cell's side.
    fn half_side(&self) -> f64 {
        self.pitch * if self.grid.topology == Topology::Square { 0.5 } else { 0.5 / 3_f64.sqrt() }
    }

    pub fn cell(&mut self, unit: usize, fill: &str, opacity: f64, detail: &str) {
        let sides = if self.grid.topology == Topology::Square { 4 } else { 6 };
        let ([x, y], reach) = (self.centre(unit), self.half_side().hypot(self.pitch / 2.0));
        let corner = |corner: u32| {
            let (sine, cosine) = (TAU * (f64::from(corner) + 0.5) / f64::from(sides)).sin_cos();
            [x + reach * cosine, y + reach * sine]
        };
        let corners: Vec<Point> = (0..sides).map(corner).collect();
        self.svg.with_tip(self.cells.pick(unit), &(self.cells.tip(unit) + detail), |svg| {
            svg.polygon(&corners, fill, opacity)
        });
    }

    pub fn tint_by_cluster(&mut self) {
        (0..self.grid.units()).for_each(|unit| self.cell(unit, self.cells.colour(unit), 0.2, ""));
    }

    /// Text in a cell, if it fits.
    pub fn write(&mut self, unit: usize, fill: &str, text: &str) {
        let size =
            (0.9 * self.pitch / super::svg::text_width(text, 1.0)).min(13.0).min(0.5 * self.pitch);
        if size >= 7.0 {
            // The report may enlarge it, but not beyond its cell.
            let (room, at) = (format!(r#"data-room="{:.0}""#, self.pitch), self.centre(unit));
            self.svg.group(&room, |svg| svg.text(at, Anchor::Middle, size, fill, text));
        }
    }

    /// Draws the lines between super-clusters, and a number on each piece of one.
    pub fn borders(&mut self) {
        let (clusters, units) = (&self.cells.clusters, self.grid.units());
        for [a, b] in self.grid.near_pairs() {
            if clusters[a] != clusters[b] && self.grid.squared_distance(a, b) < 1.5 {
                let ([ax, ay], [bx, by], reach) =
                    (self.centre(a), self.centre(b), self.half_side() / self.pitch);
                let end = |way: f64| {
                    [ax.midpoint(bx) + way * (by - ay), ay.midpoint(by) - way * (bx - ax)]
                };
                self.svg.line(
                    &[end(reach), end(-reach)],
                    INK,
                    (self.pitch / 30.0).clamp(1.0, 2.5),
                    "",
                );
            }
        }
        let mut is_labelled = vec![false; units];
        let mut fullest_first =
            Vec::from_iter((0..units).filter(|&unit| self.cells.hits[unit] > 0));
        fullest_first.sort_by_key(|&unit| std::cmp::Reverse(self.cells.hits[unit]));
        for unit in fullest_first {
            if std::mem::replace(&mut is_labelled[unit], true) {
                continue;
            }
            let mut piece = vec![unit];
            while let Some(member) = piece.pop() {
                let adjoins = |&other: &usize| {
                    clusters[other] == clusters[member]
                        && self.grid.squared_distance(member, other) < 1.5
                };
                piece.extend(
                    (0..units)
                        .filter(adjoins)
                        .filter(|&other| !std::mem::replace(&mut is_labelled[other], true)),
                );
            }
            let shift =
                if self.grid.topology == Topology::Square { [0.36, 0.37] } else { [0.0, 0.32] };
            let at = [0, 1].map(|axis| self.centre(unit)[axis] - shift[axis] * self.pitch);
            self.svg.label(
                Pick::Cluster(clusters[unit]),
                at,
                (self.pitch / 5.0).clamp(10.0, 13.0),
                &format!("#{}", clusters[unit]),
            );
        }
    }

    /// Writes each unit's number low in its cell; in a fine grid, only along the first row.
    pub fn number_units(&mut self) {
        let shift = if self.grid.topology == Topology::Square { [0.46, 0.36] } else { [0.2, 0.36] };
        let is_fine = self.pitch < LEAST_NUMBERED_PITCH;
        for unit in
            (0..self.grid.units()).filter(|&unit| !is_fine || self.grid.position(unit)[1] == 0.0)
        {
            let at = [0, 1].map(|axis| self.centre(unit)[axis] + shift[axis] * self.pitch);
            self.svg.text(at, Anchor::End, (self.pitch / 2.2).min(10.0), GREY, &unit.to_string());
        }
        self.caption += " The units are numbered in grey, down each column.";
    }

    /// Fills each cell by its value, writes the value in it, and adds the scale.
    pub fn shade(&mut self, values: &[Option<f64>], word: impl Fn(f64) -> String) {
        let present = || values.iter().flatten().copied();
        let (low, high) = (present().fold(f64::MAX, f64::min), present().fold(f64::MIN, f64::max));
        let shade = |share: f64| {
            format!("#{:x}", colorous::YELLOW_GREEN_BLUE.eval_continuous(0.05 + 0.85 * share))
        };
        for (unit, value) in values.iter().enumerate() {
            let Some(value) = *value else {
                self.cell(unit, "#f1f1f1", 1.0, "");
                continue;
            };
            let fill = shade(if high > low {
                (value / 2.0 - low / 2.0) / (high / 2.0 - low / 2.0)
            } else {
                0.5
            });
            self.cell(unit, &fill, 1.0, &format!("; {}", word(value)));
            self.write(unit, super::svg::ink_on(&fill), &word(value));
        }
        if high < low {
            return;
        }
        let half = f64::from(SHADES) * SHADE_WIDTH / 2.0;
        let [x, y] = [self.width / 2.0, self.bottom + 14.0];
        for step in 0..SHADES {
            let fill = shade(f64::from(step) / f64::from(SHADES - 1));
            self.svg.rectangle(
                [x - half + SHADE_WIDTH * f64::from(step), y - 7.0],
                [SHADE_WIDTH + 0.5, 14.0],
                &fill,
            );
        }
        self.svg.text([x - half - 8.0, y], Anchor::End, 12.5, INK, &word(low));
        self.svg.text([x + half + 8.0, y], Anchor::Start, 12.5, INK, &word(high));
        self.bottom += 28.0;
    }

    pub fn finish(self, legend: Vec<Key>) -> Figure {
        self.svg.finish(self.bottom, &self.title, &self.caption).with_legend(legend)
    }
}
