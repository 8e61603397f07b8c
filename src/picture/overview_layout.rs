//! Where the overview puts each cluster's circle.

use std::f64::consts::PI;

use super::MOST_CLUSTERS;
use super::svg::Point;
use crate::profile::Findings;

/// For a wide screen, and for a narrow one.
const WIDTHS: [f64; 2] = [800.0, 360.0];
/// The share of the picture that the circles fill: with few clusters, and with the most.
const FILL: [f64; 2] = [0.11, 0.3];
const ROUNDS: usize = 200;

pub struct OverviewLayout {
    pub size: Point,
    /// The centre and the radius of each of the largest clusters.
    pub circles: Vec<(Point, f64)>,
    /// Those that are drawn, each with its share of the heaviest.
    pub links: Vec<([usize; 2], f64)>,
}

impl OverviewLayout {
    pub fn wide_and_narrow(findings: &Findings) -> [Self; 2] {
        let profiles = &findings.profiles[..findings.profiles.len().min(MOST_CLUSTERS)];
        let k = profiles.len();
        // Each cluster's few heaviest links; all of them would hide the rest.
        let (heights, most_links) = match k {
            0..=4 => ([320.0, 320.0], k),
            5..=12 => ([480.0, 440.0], k),
            13..=100 => ([560.0, 520.0], 3),
            _ => ([620.0, 560.0], 1),
        };
        let share = |(ends, weight): ([usize; 2], f64)| (ends, weight / findings.links[0].1);
        let links = Vec::from_iter(findings.heaviest_links(most_links, k).map(share));
        let (centres, nodes) =
            (arrange(k, &links), profiles.iter().map(|profile| profile.size as f64).sum::<f64>());
        [0, 1].map(|screen| {
            let size = [WIDTHS[screen], heights[screen]];
            let area = FILL[usize::from(k > 100)] * size[0] * size[1];
            let radius = |members: usize| {
                (area * members as f64 / nodes / PI).sqrt().clamp(2.5, size[0].min(size[1]) / 5.0)
            };
            let radii = Vec::from_iter(profiles.iter().map(|profile| radius(profile.size)));
            // The longer way of the arrangement goes along the longer side.
            let turned = centres.iter().map(|&[x, y]| if screen == 0 { [x, y] } else { [y, x] });
            let circles = spread(turned.collect(), &radii, size).into_iter().zip(radii).collect();
            Self { size, circles, links: links.clone() }
        })
    }
}

fn pairs(k: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..k).flat_map(|a| (0..a).map(move |b| [a, b]))
}

/// The way from `a` to `b`, and its length.
fn gap(centres: &[Point], a: usize, b: usize) -> (Point, f64) {
    let gap = [centres[b][0] - centres[a][0], centres[b][1] - centres[a][1]];
    (gap, (gap[0] * gap[0] + gap[1] * gap[1]).sqrt().max(1e-6))
}

fn pull(moves: &mut [Point], [a, b]: [usize; 2], gap: Point, by: f64) {
    for axis in 0..2 {
        moves[a][axis] += by * gap[axis];
        moves[b][axis] -= by * gap[axis];
    }
}

/// Links pull, and all clusters push.
fn arrange(k: usize, links: &[([usize; 2], f64)]) -> Vec<Point> {
    let spiral = |cluster: usize| {
        let (sine, cosine) = (cluster as f64 * PI * (3.0 - 5_f64.sqrt())).sin_cos();
        [cosine, sine].map(|part| part * (cluster as f64 + 0.5).sqrt())
    };
    let mut centres: Vec<Point> = (0..k).map(spiral).collect();
    let mut heaviest = vec![0.0_f64; k];
    links.iter().for_each(|(ends, weight)| {
        ends.iter().for_each(|&cluster| heaviest[cluster] = heaviest[cluster].max(*weight))
    });
    for round in 0..ROUNDS {
        let mut moves: Vec<Point> =
            centres.iter().map(|at| at.map(|coordinate| -0.6 * coordinate)).collect();
        for [a, b] in pairs(k) {
            let (gap, length) = gap(&centres, a, b);
            pull(&mut moves, [a, b], gap, -1.0 / (length * length));
        }
        for &([a, b], weight) in links {
            pull(
                &mut moves,
                [a, b],
                gap(&centres, a, b).0,
                0.6 * weight / (heaviest[a] * heaviest[b]).sqrt(),
            );
        }
        let most = 0.1 * (k as f64).sqrt() * (1.0 - round as f64 / ROUNDS as f64);
        for (at, step) in centres.iter_mut().zip(moves) {
            let by = (most / step[0].hypot(step[1])).min(0.3);
            *at = [at[0] + by * step[0], at[1] + by * step[1]];
        }
    }
    if k == 2 {
        centres = vec![[-1.0, 0.0], [1.0, 0.0]];
    }
    centres
}

/// Stretches the centres over a picture, and parts the circles that overlap.
fn spread(mut centres: Vec<Point>, radii: &[f64], size: Point) -> Vec<Point> {
    let k = radii.len();
    // Few clusters leave room for their names.
    for (axis, edge) in [(0, size[0] * if k <= 40 { 0.14 } else { 0.03 }), (1, radii[0] + 24.0)] {
        let along = || centres.iter().map(|at| at[axis]);
        let (low, high) = (along().fold(f64::MAX, f64::min), along().fold(f64::MIN, f64::max));
        // Halfway to even spacing, so that a few loose clusters do not squeeze the rest together.
        let mut order = Vec::from_iter(0..k);
        order.sort_by(|&a, &b| centres[a][axis].total_cmp(&centres[b][axis]));
        for (rank, cluster) in order.into_iter().enumerate() {
            let as_arranged =
                (centres[cluster][axis] - low.midpoint(high)) / (high - low).max(1e-6);
            let evenly = (rank as f64 + 0.5) / k as f64 - 0.5;
            let offset = if k > 4 { 0.4 * as_arranged + 0.65 * evenly } else { as_arranged };
            centres[cluster][axis] = size[axis] / 2.0 + offset * (size[axis] - 2.0 * edge);
        }
    }
    let room = if k <= 100 { (0.3 * (size[0] * size[1] / k as f64).sqrt()).min(40.0) } else { 2.0 };
    for _ in 0..ROUNDS / 4 {
        for [a, b] in pairs(k) {
            let (gap, length) = gap(&centres, a, b);
            let overlap = radii[a] + radii[b] + room - length;
            if overlap > 0.0 {
                pull(&mut centres, [a, b], gap, -overlap / length / 2.0);
            }
        }
        for (at, radius) in centres.iter_mut().zip(radii) {
            *at = [0, 1].map(|axis| at[axis].clamp(radius + 4.0, size[axis] - radius - 4.0));
        }
    }
    centres
}
