//! How a map's units merge into super-clusters.

use super::Figure;
use super::cells::MapCells;
use super::svg::{Anchor, GREY, INK, MARGIN, Svg};
use crate::words::{count, percent};

const PLOT: [f64; 2] = [530.0, 320.0];

pub fn dendrogram(cells: &MapCells<'_>) -> Figure {
    let k = cells.clustering.sizes.len();
    let (merges, units) = (&cells.map.merges, cells.hits.len());
    // For each unit and each merge: its cluster, unless it spans several.
    let mut clusters: Vec<Option<u32>> = cells.clusters.iter().copied().map(Some).collect();
    for merge in merges {
        let [a, b] = merge.parts.map(|part| clusters[part]);
        clusters.push(a.filter(|_| a == b));
    }
    let (mut leaves, mut waiting) = (Vec::new(), vec![clusters.len() - 1]);
    while let Some(branch) = waiting.pop() {
        match branch.checked_sub(units) {
            Some(merge) => waiting.extend(merges[merge].parts),
            None => leaves.push(branch),
        }
    }
    let (below, above) = merges.split_at(cells.map.merges_for(k));
    let total = merges.iter().map(|merge| merge.cost).sum::<f64>().max(f64::MIN_POSITIVE);
    let caption = format!(
        "Units merge from the bottom up, by Ward's method: the higher a join, the more its two sides differ. \
         The dashed line cuts them into {}, which hold {} of the variance between units. A cut is clear where it crosses long stems. \
         A branch of empty units joins the nearest cluster.",
        count(k, "cluster"),
        percent(above.iter().map(|merge| merge.cost).sum::<f64>() / total + 0.0)
    );
    let mut svg = Svg::new(PLOT[0] + 2.0 * MARGIN);
    let (top, step) = (6.0, PLOT[0] / units as f64);
    let highest = merges.iter().map(|merge| merge.cost).fold(f64::MIN_POSITIVE, f64::max);
    let height = |cost: f64| top + PLOT[1] * (1.0 - (cost / highest).sqrt());
    let mut positions = vec![[0.0; 2]; units];
    for (index, &unit) in leaves.iter().enumerate() {
        positions[unit] = [MARGIN + step * (index as f64 + 0.5), height(0.0)];
        let [x, y] = positions[unit];
        svg.with_tip(cells.pick(unit), &cells.tip(unit), |svg| {
            svg.rectangle([x - step / 2.0, y + 2.0], [step + 0.3, 8.0], cells.colour(unit))
        });
        if step >= 14.0 {
            svg.text([x, y + 20.0], Anchor::Middle, 10.5, GREY, &unit.to_string());
        }
    }
    for (merge, cluster) in merges.iter().zip(&clusters[units..]) {
        let ([a, b], y) = (merge.parts.map(|part| positions[part]), height(merge.cost));
        svg.line(
            &[a, [a[0], y], [b[0], y], b],
            cluster.map_or(GREY, |cluster| cells.colours.of(cluster)),
            step.clamp(0.6, 1.8),
            "",
        );
        positions.push([a[0].midpoint(b[0]), y]);
    }
    if let Some(next) = above.first() {
        let y = height(next.cost).midpoint(height(below.last().map_or(0.0, |merge| merge.cost)));
        svg.line(&[[MARGIN, y], [MARGIN + PLOT[0], y]], INK, 1.0, r#"stroke-dasharray="5 5""#);
    }
    svg.text([MARGIN + PLOT[0] / 2.0, height(0.0) + 42.0], Anchor::Middle, 13.0, INK, "units");
    svg.finish(height(0.0) + 54.0, "How the units merge into clusters", &caption)
        .with_legend(cells.legend(true))
}
