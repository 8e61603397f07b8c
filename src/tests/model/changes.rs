//! What changed between an earlier run's clusters and new ones.

use super::profiles::clustering;
use crate::profile::Name;
use crate::profile::changes::{ChangeKind, Previous};
use crate::tests::support::graph;

#[test]
fn splits_merges_arrivals_and_departures_are_told_apart() {
    let nodes = |ids: std::ops::Range<u32>| {
        graph(&String::from_iter(ids.skip(1).map(|id| format!("{} {id}\n", id - 1))), "")
    };
    let runs = |runs: &[(u32, usize)]| {
        clustering(runs.iter().flat_map(|&(cluster, count)| vec![cluster; count]).collect()).1
    };
    let previous = Previous {
        classes: Vec::new(),
        is_picked: false,
        resolution: None,
        graph: nodes(0..200).into(),
        clustering: runs(&[(4, 10), (0, 70), (1, 50), (2, 40), (3, 30)]),
        names: ["a", "b", "c", "d", "e"]
            .map(|name| Name { text: name.into(), is_edited: name == "a", is_unchecked: false })
            .to_vec(),
        next_number: 8,
    };
    // The ten of cluster 4 are gone, and fifteen are new. One node strays from 3 to 0.
    let mut now = runs(&[(2, 45), (4, 25), (0, 90), (3, 29), (2, 1), (5, 15)]);
    let (changes, names) = previous.carry_over(&nodes(10..215), &mut now).unwrap();
    // The generated name of a cluster that has nearly doubled would no longer be true.
    assert_eq!(now.numbers, [1, 0, 3, 8, 9]);
    assert!(names.iter().map(|name| &name.text).eq(["", "a", "d", "", ""]));
    let events = changes.events.iter().map(|event| (event.kind, &event.from[..], &event.to[..]));
    let expected: [(_, &[u32], &[u32]); 4] = [
        (ChangeKind::Split, &[0], &[0, 8]),
        (ChangeKind::Merged, &[1, 2], &[1]),
        (ChangeKind::Appeared, &[], &[9]),
        (ChangeKind::Vanished, &[4], &[]),
    ];
    assert_eq!(Vec::from_iter(events), expected);
    assert_eq!((changes.moved.len(), changes.new_nodes, changes.gone_nodes), (25 + 1, 15, 10));
    let totals = "5 clusters, as before; 3 clusters kept an earlier number. Of 190 nodes in both runs, 26 moved, and 40 only";
    assert!(changes.totals().starts_with(totals), "{}", changes.totals());
}
