//! Line charts.

use super::Figure;
use super::colours::OF_VALUES;
use super::figure::Key;
use super::svg::{Anchor, GREY, INK, MARGIN, PALE, Pick, Point, Svg};
use crate::words::rounded;

const PLOT: Point = [480.0, 280.0];
const LEFT: f64 = 68.0;
/// With more points than this, a line has no dots.
const DOTS: usize = 24;

pub struct Chart<'a> {
    pub title: &'a str,
    pub caption: &'a str,
    pub x_label: &'a str,
    /// Each line's name and points. A lone line needs no name.
    pub lines: Vec<(String, Vec<Point>)>,
    /// A point to single out, and what to call it.
    pub marked: Option<(Point, String)>,
}

/// Round numbers that span `values`, at least `least_step` apart.
fn ticks(values: impl Iterator<Item = f64> + Clone, least_step: f64) -> Vec<f64> {
    let (low, high) = (values.clone().fold(f64::MAX, f64::min), values.fold(f64::MIN, f64::max));
    let rough = if high > low { (high - low) / 6.0 } else { 1.0 }.max(least_step);
    let power = 10_f64.powf(rough.log10().floor());
    let step = [1.0, 2.0, 5.0]
        .map(|factor| factor * power)
        .into_iter()
        .find(|&step| step >= rough)
        .unwrap_or(10.0 * power);
    let first = (low / step + 1e-9).floor() as i64;
    (first..=((high / step - 1e-9).ceil() as i64).max(first + 1))
        .map(|multiple| multiple as f64 * step)
        .collect()
}

impl Chart<'_> {
    /// The x values are whole numbers. The y axis includes 0.
    pub fn figure(&self) -> Figure {
        let has_legend = self.lines.iter().any(|(name, _)| !name.is_empty());
        let mut svg = Svg::new(LEFT + PLOT[0] + 2.0 * MARGIN);
        let colour = |line: usize| OF_VALUES[line % OF_VALUES.len()];
        let along = |axis: usize| {
            self.lines.iter().flat_map(|(_, points)| points).map(move |point| point[axis])
        };
        let (xs, ys) = (ticks(along(0), 1.0), ticks(along(1).chain([0.0]), 0.0));
        let bottom = 14.0 + PLOT[1];
        let share =
            |ticks: &[f64], value: f64| (value - ticks[0]) / (ticks[ticks.len() - 1] - ticks[0]);
        let position =
            |[x, y]: Point| [LEFT + PLOT[0] * share(&xs, x), bottom - PLOT[1] * share(&ys, y)];
        for &y in &ys {
            let [_, height] = position([0.0, y]);
            svg.line(
                &[[LEFT, height], [LEFT + PLOT[0], height]],
                if y == 0.0 { GREY } else { PALE },
                1.0,
                "",
            );
            svg.text([LEFT - 8.0, height], Anchor::End, 12.0, GREY, &rounded(y));
        }
        let mut distinct_xs = Vec::from_iter(along(0));
        distinct_xs.sort_by(f64::total_cmp);
        distinct_xs.dedup();
        let has_room =
            distinct_xs.windows(2).all(|pair| share(&xs, pair[1]) - share(&xs, pair[0]) > 0.06);
        for &x in if has_room { &distinct_xs } else { &xs } {
            svg.text(
                [position([x, 0.0])[0], bottom + 14.0],
                Anchor::Middle,
                12.0,
                GREY,
                &format!("{x:.0}"),
            );
        }
        svg.text([LEFT + PLOT[0] / 2.0, bottom + 40.0], Anchor::Middle, 13.0, INK, self.x_label);
        let drawn = || self.lines.iter().enumerate().filter(|(_, (_, points))| !points.is_empty());
        for (number, (name, points)) in drawn() {
            let points: Vec<Point> = points.iter().copied().map(position).collect();
            let dashes = if number < OF_VALUES.len() { "" } else { r#"stroke-dasharray="2 5""# };
            svg.with_tip(Pick::Nothing, name, |svg| {
                svg.line(&points, colour(number), 2.2, dashes);
                points
                    .iter()
                    .filter(|_| points.len() <= DOTS)
                    .for_each(|&at| svg.circle(at, 4.0, colour(number)));
            });
        }
        if let Some((at, text)) = &self.marked {
            let [x, y] = position(*at);
            svg.circle([x, y], 6.0, colour(1));
            svg.label(Pick::Nothing, [x, y + 20.0], 13.0, text);
        }
        let entries = drawn().filter(|_| has_legend).map(|(number, (name, _))| {
            let style = if number < OF_VALUES.len() { "" } else { "(dotted) " };
            Key::of_value(colour(number), format!("{style}{name}"))
        });
        svg.finish(bottom + 54.0, self.title, self.caption).with_legend(entries.collect())
    }
}
