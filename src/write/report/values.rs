//! Where on a map each value lies, for the page's search.

use std::cmp::Reverse;

use hashbrown::HashMap;

use crate::graph::Graph;
use crate::profile::Subject;

const MOST_UNITS: usize = 24;

/// A value's phrase, the nodes that have it, and the units that hold most of them, each with their number.
pub type Value = (String, usize, Vec<(u32, u32)>);

/// The commonest values, at most so many.
pub fn values(graph: &Graph, units: &[u32], most: usize) -> Vec<Value> {
    let subjects = Subject::all(graph);
    let mut holders = Vec::new();
    let has_words = |subject: &Subject<'_>| {
        !matches!(subject, Subject::Bins(..) | Subject::Extremes(..) | Subject::Side(..))
    };
    for subject in subjects.iter().filter(|subject| has_words(subject)) {
        let mut units_of = vec![Vec::new(); subject.width()];
        for (node, &unit) in (0..).zip(units) {
            subject.codes(node, |code| units_of[code as usize].push(unit));
        }
        holders.extend(
            (0..)
                .zip(units_of)
                .filter(|(_, units)| !units.is_empty())
                .map(|(code, units)| (subject, code, units)),
        );
    }
    holders.sort_by_key(|(.., units)| Reverse(units.len()));
    let value = |(subject, code, units): (&Subject<'_>, u32, Vec<u32>)| {
        let mut counts = HashMap::new();
        units.iter().for_each(|&unit| *counts.entry(unit).or_insert(0) += 1);
        let mut fullest = Vec::from_iter(counts);
        fullest.sort_unstable_by_key(|&(unit, count)| (Reverse(count), unit));
        fullest.truncate(MOST_UNITS);
        (subject.words([code; 2]).phrase, units.len(), fullest)
    };
    holders.into_iter().take(most).map(value).collect()
}
