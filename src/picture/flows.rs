//! Where the nodes of an earlier run's clusters are now.

use std::collections::BTreeMap;

use super::colours::NEUTRAL;
use super::svg::{Anchor, GREY, INK, Pick, Svg};
use super::{Colours, Figure};
use crate::profile::changes::Changes;
use crate::words::{count, grouped};

const WIDTH: f64 = 400.0;
const HEIGHT: f64 = 330.0;
const GAP: f64 = 5.0;
const BAR: f64 = 12.0;
/// Where the bars of either side start.
const BARS_X: [f64; 2] = [84.0, WIDTH - 84.0 - BAR];
/// Smaller clusters share a last bar.
const MOST_BARS: usize = 12;

/// `None` if the two runs have no node in common.
pub fn flows(changes: &Changes, colours: &Colours) -> Option<Figure> {
    let total: usize = changes.flows.iter().map(|flow| flow.nodes).sum();
    let mut bars = [0, 1].map(|side| {
        let mut sizes = BTreeMap::new();
        changes
            .flows
            .iter()
            .for_each(|flow| *sizes.entry(flow.numbers[side]).or_insert(0) += flow.nodes);
        let mut numbers = Vec::from_iter(sizes.keys().copied());
        numbers.sort_by_key(|number| std::cmp::Reverse(sizes[number]));
        numbers.truncate(MOST_BARS);
        numbers
    });
    let place = |bars: &[u32], number: u32| {
        bars.iter().position(|&bar| bar == number).unwrap_or(bars.len())
    };
    // An earlier cluster lies opposite the one that took most of it, so that few bands cross.
    let [earlier, present] = &mut bars;
    earlier.sort_by_key(|&number| {
        changes
            .flows
            .iter()
            .find(|flow| flow.numbers[0] == number)
            .map(|flow| place(present, flow.numbers[1]))
    });
    let mut bands = BTreeMap::new();
    for flow in &changes.flows {
        *bands.entry([0, 1].map(|side| place(&bars[side], flow.numbers[side]))).or_insert(0) +=
            flow.nodes;
    }
    let clusters = [changes.earlier_clusters, changes.clusters];
    let (mut svg, top) = (Svg::new(WIDTH), 28.0);
    let scale = (HEIGHT - GAP * bars[0].len().max(bars[1].len()) as f64) / total as f64;
    let fill = |bar: usize| bars[1].get(bar).map_or(NEUTRAL, |&number| colours.of(number));
    let mut starts = [0, 1].map(|side| {
        let (mut starts, mut y) = (Vec::new(), top);
        svg.text(
            [BARS_X[side] + BAR / 2.0, 10.0],
            Anchor::Middle,
            13.0,
            GREY,
            ["before", "now"][side],
        );
        for bar in 0..=bars[side].len() {
            let nodes: usize =
                bands.iter().filter(|(ends, _)| ends[side] == bar).map(|(_, nodes)| nodes).sum();
            let (number, height) = (bars[side].get(bar), scale * nodes as f64);
            let label = number
                .map_or(count(clusters[side].saturating_sub(MOST_BARS), "other"), u32::to_string);
            let pick =
                number.filter(|_| side == 1).map_or(Pick::Nothing, |&number| Pick::Cluster(number));
            let (x, anchor) =
                [(BARS_X[0] - 6.0, Anchor::End), (BARS_X[1] + BAR + 6.0, Anchor::Start)][side];
            if nodes > 0 {
                svg.with_tip(pick, &format!("{label}: {}", count(nodes, "node")), |svg| {
                    svg.rectangle(
                        [BARS_X[side], y],
                        [BAR, height.max(1.0)],
                        [GREY, fill(bar)][side],
                    );
                    // Where bars are thin, their labels yield to those of the rest.
                    let rank =
                        if number.is_none() || height >= 4.0 { r#"data-label="""# } else { "" };
                    svg.group(rank, |svg| {
                        svg.text([x, y + height / 2.0], anchor, 13.0, INK, &label)
                    });
                });
            }
            starts.push(y);
            y += height + GAP;
        }
        starts
    });
    let mut counts = Vec::new();
    for (ends, nodes) in bands {
        let (height, left) = (scale * nodes as f64, [BARS_X[0] + BAR, starts[0][ends[0]]]);
        let [from, to] =
            [0, 1].map(|side| bars[side].get(ends[side]).map_or("others".into(), u32::to_string));
        svg.with_tip(
            Pick::Nothing,
            &format!("{} from {from} to {to}", count(nodes, "node")),
            |svg| svg.band([left, [BARS_X[1], starts[1][ends[1]]]], height, fill(ends[1])),
        );
        counts.push((nodes, [left[0] + 5.0, left[1] + height / 2.0]));
        (0..2).for_each(|side| starts[side][ends[side]] += height);
    }
    // Where they are crowded, the report keeps the first.
    counts.sort_by_key(|&(nodes, _)| std::cmp::Reverse(nodes));
    for (nodes, at) in counts {
        svg.text(at, Anchor::Start, 12.0, INK, &grouped(nodes as u64));
    }
    let caption =
        "A band carries nodes from an earlier cluster to a present one, and says how many.";
    (total > 0).then(|| svg.finish(top + HEIGHT + 8.0, "Where the nodes went", caption))
}
