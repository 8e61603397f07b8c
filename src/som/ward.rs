//! Super-clusters: Ward's method on the units, each with weight 1, the empty ones too.

use ndarray::Array2;

use super::prototypes::winner;

/// Units are numbered from 0, and each merge takes the next number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Merge {
    pub parts: [usize; 2],
    /// Twice the rise in the prototypes' sum of squares.
    pub cost: f64,
}

/// `between` is never negative, and plays the part of squared distances.
pub fn merges(between: &Array2<f32>) -> Vec<Merge> {
    let units = between.nrows();
    let pairs = (0..units).flat_map(|a| (a + 1..units).map(move |b| (a, b)));
    // The library squares its input, and takes the root of its output.
    let mut distances: Vec<f64> = pairs.map(|pair| f64::from(between[pair]).sqrt()).collect();
    let tree = kodama::linkage(&mut distances, units, kodama::Method::Ward);
    let merge = |step: &kodama::Step<f64>| Merge {
        parts: [step.cluster1, step.cluster2],
        cost: step.dissimilarity.powi(2),
    };
    tree.steps().iter().map(merge).collect()
}

/// How many merges leave `k` groups that hold nodes, and each unit's super-cluster then. A group
/// that holds none joins the one with the nearest unit.
pub fn cut(merges: &[Merge], between: &Array2<f32>, hits: &[usize], k: usize) -> (usize, Vec<u32>) {
    let mut groups: Vec<Vec<usize>> = (0..hits.len()).map(|unit| vec![unit]).collect();
    let is_filled = |group: &Vec<usize>| group.iter().any(|&unit| hits[unit] > 0);
    let mut filled = groups.iter().filter(|group| is_filled(group)).count();
    for merge in merges {
        let joins_filled = merge.parts.iter().all(|&part| is_filled(&groups[part]));
        if joins_filled && filled <= k {
            break;
        }
        filled -= usize::from(joins_filled);
        let merged = merge.parts.map(|part| std::mem::take(&mut groups[part])).concat();
        groups.push(merged);
    }
    let (full, empty): (Vec<_>, Vec<_>) = groups.iter().partition(|group| is_filled(group));
    let mut clusters = vec![0; hits.len()];
    for group in full.iter().chain(&empty) {
        let gap = |other: &&Vec<usize>| {
            let pairs = group.iter().flat_map(|&a| other.iter().map(move |&b| (a, b)));
            if group == other {
                -1.0
            } else {
                pairs.map(|pair| f64::from(between[pair])).fold(f64::MAX, f64::min)
            }
        };
        let cluster = winner(full.iter().map(gap)) as u32;
        group.iter().for_each(|&unit| clusters[unit] = cluster);
    }
    (groups.len() - hits.len(), clusters)
}
