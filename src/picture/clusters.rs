//! The clusters as named circles, joined by their links.

use super::overview_layout::OverviewLayout;
use super::svg::{Anchor, Pick, Point, Svg, ink_on, text_width};
use super::{Colours, Figure};
use crate::best::best;
use crate::profile::{Findings, Profile};
use crate::words::{count, shortened, shortened_apart};

/// The picture shows this many of the largest clusters.
pub const MOST_CLUSTERS: usize = 500;
const LABEL_SIZE: f64 = 13.0;
/// There is one name for so much of the picture's area.
const AREA_A_NAME: f64 = 26_000.0;
/// A name is cut to the first of these lengths at which it has room.
const NAME_LENGTHS: [usize; 4] = [36, 26, 18, 12];
/// The largest clusters are named even where that covers a circle.
const ALWAYS_NAMED: usize = 3;
/// A name may cover so much of the squares around the circles, and a few times as much if it must.
const UNNOTICED_AREA: f64 = 40.0;

/// A rectangle, by its centre and half of its sides.
type Extent = [Point; 2];

pub fn linked_clusters(findings: &Findings, layout: &OverviewLayout, colours: &Colours) -> Figure {
    let (OverviewLayout { size, circles, links }, profiles) = (layout, &findings.profiles);
    let (mut svg, k) = (Svg::new(size[0]), circles.len());
    for &(ends, share) in links.iter().rev() {
        // Among many clusters, one pair of giants would leave all other lines hairs.
        let share = if k <= 12 { share } else { share.sqrt() };
        svg.link(ends.map(|cluster| circles[cluster].0), share, if k <= 40 { 8.0 } else { 4.0 });
    }
    for (profile, &(at, radius)) in profiles.iter().zip(circles) {
        let (fill, number) = (colours.of(profile.cluster), profile.cluster.to_string());
        let tip =
            format!("{number}: {} ({})", shortened(&profile.name, 60), count(profile.size, "node"));
        svg.with_tip(Pick::Cluster(profile.cluster), &tip, |svg| {
            svg.circle(at, radius, fill);
            let size = (1.8 * radius / text_width(&number, 1.0).max(1.1)).min(20.0);
            if size >= 10.0 {
                svg.text(at, Anchor::Middle, size, ink_on(fill), &number);
            }
        });
    }
    write_names(&mut svg, profiles, layout);
    let mut caption = "A circle is a cluster, with an area that follows its size.".to_owned();
    if !links.is_empty() {
        caption += " The thicker a line, the more links it stands for.";
    }
    if links.len() < findings.links.len() {
        caption += " Only each cluster's heaviest lines are drawn.";
    }
    svg.finish(
        size[1],
        if links.is_empty() { "The clusters" } else { "How the clusters link" },
        &caption,
    )
}

/// The largest clusters first. No smaller one is named where a larger one is not.
fn write_names(svg: &mut Svg, profiles: &[Profile], layout: &OverviewLayout) {
    let count = layout.circles.len().min((layout.size[0] * layout.size[1] / AREA_A_NAME) as usize);
    let names = Vec::from_iter(profiles[..count].iter().map(|profile| &*profile.name));
    let (cuts, mut labels) =
        (NAME_LENGTHS.map(|longest| shortened_apart(&names, longest)), Vec::new());
    for (rank, profile) in profiles[..count].iter().enumerate() {
        let tries = cuts.iter().filter_map(|names| {
            let text = format!("{} · {}", profile.cluster, names[rank])
                .replace("..…", "…")
                .replace(".…", "…");
            let half = [text_width(&text, LABEL_SIZE) / 2.0, 0.7 * LABEL_SIZE];
            let (at, covered) = label_place(layout.circles[rank], half, layout, &labels)?;
            Some((text, [at, half], covered))
        });
        let clearest = best(tries, |(.., covered)| -covered.max(UNNOTICED_AREA));
        let Some((text, extent, _)) =
            clearest.filter(|(.., covered)| *covered < 5.0 * UNNOTICED_AREA || rank < ALWAYS_NAMED)
        else {
            break;
        };
        svg.label(Pick::Cluster(profile.cluster), extent[0], LABEL_SIZE, &text);
        labels.push(extent);
    }
}

fn overlap([a, a_half]: Extent, [b, b_half]: Extent) -> f64 {
    let along = |axis: usize| {
        let shared = a_half[axis] + b_half[axis] - (a[axis] - b[axis]).abs();
        shared.clamp(0.0, 2.0 * a_half[axis].min(b_half[axis]))
    };
    along(0) * along(1)
}

/// Beside a circle, clear of the other `labels`, and over as little of any circle as can be; and that area.
fn label_place(
    ([x, y], radius): (Point, f64),
    half: Point,
    layout: &OverviewLayout,
    labels: &[Extent],
) -> Option<(Point, f64)> {
    let (across, down) = (radius + half[0] + 3.0, radius + half[1] + 2.0);
    let shifted = [0.0, 0.7, -0.7]
        .into_iter()
        .flat_map(|shift| [down, -down].map(|down| [x + shift * half[0], y + down]));
    let inside =
        |at: Point| [0, 1].map(|axis| at[axis].min(layout.size[axis] - half[axis]).max(half[axis]));
    let tries = shifted.chain([[x + across, y], [x - across, y]]).map(inside);
    let free = tries.filter(|&at| labels.iter().all(|&label| overlap([at, half], label) == 0.0));
    let covered = |&at: &Point| {
        layout
            .circles
            .iter()
            .map(|&(centre, radius)| overlap([at, half], [centre, [0.9 * radius; 2]]))
            .sum::<f64>()
    };
    best(free.map(|at| (at, covered(&at))), |(_, covered)| -covered)
}
