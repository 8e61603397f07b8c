//! The clusters as named circles, joined by their links.

use std::f64::consts::PI;

use super::svg::{Anchor, MARGIN, Point, Svg, colour, ink_on, text_width};
use crate::profile::{Findings, Profile};
use crate::words::{count, shortened};

/// The picture shows this many of the largest clusters.
pub const MOST_CLUSTERS: usize = 500;
const WIDTH: f64 = 1000.0;
/// The share of the picture that the circles fill: with few clusters, and with the most.
const FILL: [f64; 2] = [0.11, 0.3];
const ROUNDS: usize = 200;
const LABEL_SIZE: f64 = 13.0;
const NAMED_CLUSTERS: usize = 16;
const ALWAYS_NAMED: usize = 3;

pub fn linked_clusters(findings: &Findings) -> String {
    let profiles = &findings.profiles[..findings.profiles.len().min(MOST_CLUSTERS)];
    let k = profiles.len();
    let height = match k {
        0..=4 => 340.0,
        5..=40 => 520.0,
        _ => 680.0,
    };
    let fill = FILL[usize::from(k > 100)];
    let nodes: f64 = profiles.iter().map(|profile| profile.size as f64).sum();
    let radius = |profile: &Profile| {
        (fill * WIDTH * height * profile.size as f64 / nodes / PI).sqrt().clamp(3.0, height / 5.0)
    };
    let radii: Vec<f64> = profiles.iter().map(radius).collect();
    // Each cluster's few heaviest links; all of them would hide the rest.
    let most = match k {
        0..=12 => k,
        13..=100 => 3,
        _ => 1,
    };
    let mut drawn = vec![0; k];
    let shown = findings.links.iter().filter(|([a, b], _)| {
        *b < k && {
            drawn[*a] += 1;
            drawn[*b] += 1;
            drawn[*a].min(drawn[*b]) <= most
        }
    });
    let links: Vec<([usize; 2], f64)> =
        shown.map(|&(ends, weight)| (ends, weight / findings.links[0].1)).collect();

    let mut caption = "A circle is a cluster, with an area that follows its size. The thicker a line, the more links it stands for.".to_owned();
    if links.len() < findings.links.len() {
        caption += " Only each cluster's heaviest lines are drawn.";
    }
    let mut svg = Svg::new(WIDTH, "How the clusters link", &caption);
    let top = svg.top;
    let centres: Vec<Point> =
        arrange(&radii, &links, [WIDTH, height]).into_iter().map(|[x, y]| [x, y + top]).collect();
    for &(ends, share) in links.iter().rev() {
        // Among many clusters, one pair of giants would leave all other lines hairs.
        svg.link(
            ends.map(|cluster| centres[cluster]),
            if k <= 12 { share } else { share.sqrt() },
            if k <= 40 { 9.0 } else { 5.0 },
        );
    }
    for ((profile, &at), &radius) in profiles.iter().zip(&centres).zip(&radii) {
        let (fill, number) = (colour(profile.cluster as usize), profile.cluster.to_string());
        svg.with_tip(
            &format!("{number}: {} ({})", profile.name, count(profile.size, "node")),
            |svg| {
                svg.circle(at, radius, fill);
                let size = (1.7 * radius / text_width(&number, 1.0).max(1.2)).min(20.0);
                if size >= 7.0 {
                    svg.text(at, Anchor::Middle, size, ink_on(fill), &number);
                }
            },
        );
    }
    let mut taken: Vec<[Point; 2]> =
        centres.iter().zip(&radii).map(|(&at, &radius)| [at, [0.85 * radius; 2]]).collect();
    for (rank, ((profile, &[x, y]), &radius)) in
        profiles.iter().zip(&centres).zip(&radii).take(NAMED_CLUSTERS).enumerate()
    {
        let name = format!(
            "{} · {}",
            profile.cluster,
            shortened(&profile.name, if k <= 12 { 44 } else { 26 })
        );
        let half = [text_width(&name, LABEL_SIZE) / 2.0, 0.65 * LABEL_SIZE];
        let (beside, within) =
            (radius + half[0] + 4.0, x.clamp(half[0] + 4.0, WIDTH - half[0] - 4.0));
        let is_free = |at: &Point| {
            let is_apart = |[other, size]: &[Point; 2]| {
                (0..2).any(|axis| (at[axis] - other[axis]).abs() > half[axis] + size[axis])
            };
            (half[0]..WIDTH - half[0]).contains(&at[0]) && at[1] > top && taken.iter().all(is_apart)
        };
        let tries = [
            [within, y + radius + 11.0],
            [within, y - radius - 11.0],
            [x + beside, y],
            [x - beside, y],
        ];
        // The largest are named even where a name must cover a neighbour.
        if let Some(at) =
            tries.into_iter().find(is_free).or((rank < ALWAYS_NAMED).then_some(tries[0]))
        {
            svg.label(at, LABEL_SIZE, &name);
            taken.push([at, half]);
        }
    }
    svg.finish(top + height)
}

/// Links pull, all circles push, and in the end none overlaps another.
fn arrange(radii: &[f64], links: &[([usize; 2], f64)], size: Point) -> Vec<Point> {
    let k = radii.len();
    let spiral = |cluster: usize| {
        let (sine, cosine) = (cluster as f64 * PI * (3.0 - 5_f64.sqrt())).sin_cos();
        [cosine, sine].map(|part| part * (cluster as f64 + 0.5).sqrt())
    };
    let mut centres: Vec<Point> = (0..k).map(spiral).collect();
    let gap = |centres: &[Point], a: usize, b: usize| {
        let gap = [centres[b][0] - centres[a][0], centres[b][1] - centres[a][1]];
        (gap, (gap[0] * gap[0] + gap[1] * gap[1]).sqrt().max(1e-6))
    };
    let pull = |moves: &mut [Point], [a, b]: [usize; 2], gap: Point, by: f64| {
        for axis in 0..2 {
            moves[a][axis] += by * gap[axis];
            moves[b][axis] -= by * gap[axis];
        }
    };
    let pairs = || (0..k).flat_map(|a| (0..a).map(move |b| [a, b]));
    let mut heaviest = vec![0.0_f64; k];
    links.iter().for_each(|(ends, weight)| {
        ends.iter().for_each(|&cluster| heaviest[cluster] = heaviest[cluster].max(*weight))
    });
    for round in 0..ROUNDS {
        let mut moves: Vec<Point> =
            centres.iter().map(|at| at.map(|coordinate| -0.6 * coordinate)).collect();
        for [a, b] in pairs() {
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
    for (axis, edge) in [(0, if k <= 40 { 170.0 } else { 30.0 }), (1, radii[0] + 24.0)] {
        let along = || centres.iter().map(|at| at[axis]);
        let (low, high) = (along().fold(f64::MAX, f64::min), along().fold(f64::MIN, f64::max));
        let scale = (size[axis] - 2.0 * edge) / (high - low).max(1e-6);
        centres
            .iter_mut()
            .for_each(|at| at[axis] = size[axis] / 2.0 + (at[axis] - low.midpoint(high)) * scale);
    }
    let room = if k <= 40 {
        40.0
    } else if k <= 100 {
        22.0
    } else {
        2.0
    };
    for _ in 0..ROUNDS / 4 {
        for [a, b] in pairs() {
            let (gap, length) = gap(&centres, a, b);
            pull(
                &mut centres,
                [a, b],
                gap,
                (length - radii[a] - radii[b] - room).min(0.0) / length / 2.0,
            );
        }
        for (at, radius) in centres.iter_mut().zip(radii) {
            *at = [0, 1].map(|axis| {
                at[axis].clamp(radius + MARGIN / 2.0, size[axis] - radius - MARGIN / 2.0)
            });
        }
    }
    centres
}
