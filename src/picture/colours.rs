//! Which colour a cluster has, and the other colours that values have.

use hashbrown::{HashMap, HashSet};

use super::MOST_CLUSTERS;
use super::svg::Point;
use crate::best::{best, highest_few};
use crate::cluster::Clustering;
use crate::profile::Findings;
use crate::som::Grid;

/// The first nine are Paul Tol's "muted" scheme, which all common kinds of colour blindness can tell apart.
const OF_CLUSTERS: [&str; 18] = [
    "#332288", "#cc6677", "#44aa99", "#ddcc77", "#88ccee", "#882255", "#117733", "#aa4499",
    "#999933", "#7f5539", "#b39ddb", "#f4a6c0", "#006d77", "#a5d6a7", "#6a7fdb", "#4f5d1a",
    "#c49a6c", "#607d8b",
];
/// For an attribute's values and a chart's lines, from Okabe and Ito's scheme and IBM's.
pub const OF_VALUES: [&str; 8] =
    ["#e69f00", "#0072b2", "#2b2b2b", "#f0e442", "#d55e00", "#785ef0", "#00c2a8", "#dc267f"];
/// For the unplaced nodes, and for the clusters that are too small to be shown.
pub const NEUTRAL: &str = "#b9bdc6";
/// A cluster differs from so many of those that it links to most, and of those that lie nearest in a picture.
const NEAR: usize = 4;

/// Two clusters, by their indices.
type Pair = [usize; 2];

/// By the clusters' numbers.
#[derive(Clone)]
pub struct Colours(HashMap<u32, String>);

impl Colours {
    /// No two clusters that are `near` share a colour, and nor do the largest.
    pub fn new(clustering: &Clustering, near: &[Pair]) -> Self {
        let k = clustering.placed_count().min(MOST_CLUSTERS);
        let mut larger_near = vec![Vec::new(); k];
        for &[a, b] in near.iter().filter(|&&[a, b]| a != b && a.max(b) < k) {
            larger_near[a.max(b)].push(a.min(b));
        }
        let (mut chosen, mut uses) = (Vec::<usize>::new(), vec![0; OF_CLUSTERS.len()]);
        for (cluster, larger) in larger_near.iter().enumerate() {
            let taken = HashSet::<usize>::from_iter(larger.iter().map(|&other| chosen[other]));
            // Where it can, a number keeps its colour from run to run.
            let usual = clustering.numbers[cluster] as usize % OF_CLUSTERS.len();
            let free = (0..uses.len()).filter(|colour| !taken.contains(colour));
            let colour =
                best(free, |&colour| (colour < OF_CLUSTERS.len(), -uses[colour], colour == usual));
            let colour = colour.unwrap_or(uses.len());
            uses.resize(uses.len().max(colour + 1), 0);
            uses[colour] += 1;
            chosen.push(colour);
        }
        Self(clustering.numbers.iter().copied().zip(chosen.into_iter().map(spelled)).collect())
    }

    pub fn of(&self, number: u32) -> &str {
        self.0.get(&number).map_or(NEUTRAL, String::as_str)
    }
}

/// Beyond the palette, hues follow each other at the golden angle.
fn spelled(colour: usize) -> String {
    OF_CLUSTERS.get(colour).map_or_else(
        || format!("#{:x}", colorous::RAINBOW.eval_continuous((colour as f64 * 0.618_034).fract())),
        |&colour| colour.to_owned(),
    )
}

pub fn most_linked(findings: &Findings) -> Vec<Pair> {
    findings.heaviest_links(NEAR, findings.profiles.len()).map(|(ends, _)| ends).collect()
}

/// Each circle with those whose rims are nearest to its own.
pub fn nearest(circles: &[(Point, f64)]) -> Vec<Pair> {
    let of_circle = |(index, &([x, y], _)): (usize, &(Point, f64))| {
        let closeness = |&([other_x, other_y], radius): &(Point, f64)| {
            radius - (other_x - x).hypot(other_y - y)
        };
        let scored = circles.iter().map(|other| closeness(other) as f32).zip(0..);
        highest_few(scored, NEAR + 1).into_iter().map(move |other| [index, other as usize])
    };
    circles.iter().enumerate().flat_map(of_circle).collect()
}

/// The clusters of the units that touch.
pub fn touching(grid: Grid, clusters: &[usize]) -> Vec<Pair> {
    let pairs = grid.near_pairs().filter(|&[a, b]| grid.touch(a, b));
    pairs.map(|units| units.map(|unit| clusters[unit])).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cluster::Placement;

    #[test]
    fn near_clusters_differ_even_beyond_the_palette() {
        let k = 30;
        let clustering = Clustering {
            clusters: (0..k).collect(),
            placements: vec![Placement::Links; k as usize],
            confidences: vec![1.0; k as usize],
            medoids: (0..k).collect(),
            sizes: vec![1; k as usize],
            numbers: (0..k).map(|index| 18 * index).collect(),
        };
        let distinct = |near: &[Pair]| {
            let colours = Colours::new(&clustering, near);
            HashSet::<String>::from_iter(
                clustering.numbers.iter().map(|&number| colours.of(number).to_owned()),
            )
            .len()
        };
        assert_eq!(distinct(&[]), OF_CLUSTERS.len());
        assert_eq!(
            distinct(&Vec::from_iter((0..30).flat_map(|a| (0..a).map(move |b| [a, b])))),
            30
        );
        assert!(OF_VALUES.iter().all(|colour| !OF_CLUSTERS.contains(colour)));
    }
}
