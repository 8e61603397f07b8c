//! Similarities and alias tables.

use std::f64::consts::FRAC_1_SQRT_2;

use crate::graph::Graph;
use crate::progress::Silent;
use crate::weigh::{AliasBuilder, AliasSlot, similarities};
use proptest::prelude::*;

use crate::tests::support::{Files, assert_near, graph, seeded};

/// Checks the similarity of each edge, in sorted order, from both of its ends.
#[track_caller]
fn assert_similarities(graph: &Graph, hops: u32, expected: &[f64]) {
    let (links, values) = (&graph.links, similarities(graph, hops, 0, &Silent).unwrap());
    assert_eq!(links.edge_count(), expected.len());
    for ((a, b, _), &expected) in links.edges().zip(expected) {
        for (from, to) in [(a, b), (b, a)] {
            let arc = links.arcs(from).start + links.neighbours(from).binary_search(&to).unwrap();
            assert_near(values[arc].into(), expected, 1e-6);
        }
    }
}

/// A triangle a, b, c with a tail c, d, e.
///
/// | node | values   | ring 1: colours, sizes   | ring 2: colours, sizes |
/// |------|----------|--------------------------|------------------------|
/// | a    | red, S   | b c:   1r 1b, 1S 1L      | d:   1b, 1L            |
/// | b    | red, L   | a c:   1r 1b, 2S         | d:   1b, 1L            |
/// | c    | blue, S  | a b d: 2r 1b, 1S 2L      | e:   1r, 1L            |
/// | d    | blue, L  | c e:   1r 1b, 1S 1L      | a b: 2r, 1S 1L         |
/// | e    | red, L   | d:     1b,    1L         | c:   1b, 1S            |
#[test]
fn weights_equal_those_worked_by_hand() {
    let nodes = "id,colour,size\na,red,S\nb,red,L\nc,blue,S\nd,blue,L\ne,red,L\n";
    let graph = graph("a,b\na,c\nb,c\nc,d\nd,e\n", nodes);
    let (half, wide) = (FRAC_1_SQRT_2, 3.0 / 10_f64.sqrt());
    let s0 = [0.5, 0.5, 0.0, 0.5, 0.5];
    let s1 = [(1.0 + half) / 2.0, wide, (wide + 0.2_f64.sqrt()) / 2.0, wide, half];
    let s2 = [1.0, 0.5, 0.5, (1.0 + half) / 2.0, half / 2.0];
    assert_similarities(&graph, 0, &s0);
    assert_similarities(&graph, 1, &[0, 1, 2, 3, 4].map(|e| s0[e] + s1[e] / 2.0));
    assert_similarities(&graph, 2, &[0, 1, 2, 3, 4].map(|e| s0[e] + s1[e] / 2.0 + s2[e] / 4.0));
}

#[test]
fn empty_cells_and_empty_rings_match_nothing() {
    let graph = graph("a,b\nc,d\ne,f\n", "id,colour\na,\nb,\nc,red\nd,red\ne,red\nf,blue\n");
    assert_similarities(&graph, 3, &[0.0, 1.5, 0.0]);
}

#[test]
fn features_count_as_one_attribute_compared_by_cosine() {
    let features = b"id,feature,value\na,x,3\na,y,4\nb,x,1e30\nc,x,-2\n";
    let files = Files { features, ..Files::new("a,b\nb,c\n", "id,colour\na,red\nb,red\nc,blue\n") };
    assert_similarities(&files.graph(), 0, &[(1.0 + 0.6) / 2.0, 0.0]);
}

#[test]
fn a_sampled_ring_keeps_its_distribution() {
    // Two joined hubs. Each one's second ring is the other's 10,000 leaves.
    let (mut edges, mut nodes) = ("a,b\n".to_owned(), "id,colour\n".to_owned());
    for leaf in 0..20_000 {
        let (hub, is_red) = if leaf < 10_000 { ("a", leaf < 7500) } else { ("b", leaf < 12_500) };
        edges += &format!("{hub},leaf{leaf}\n");
        nodes += &format!("leaf{leaf},{}\n", if is_red { "red" } else { "blue" });
    }
    let graph = graph(&edges, &nodes);
    // Both rings compare (3, 1) with (1, 3).
    assert_near(
        similarities(&graph, 2, 0, &Silent).unwrap()[0].into(),
        0.6 / 2.0 + 0.6 / 4.0,
        0.002,
    );
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn alias_tables_hold_their_weights(exponents in prop::collection::vec(-30.0..30.0_f64, 1..40), spread in 0.0..1.0) {
        let weights: Vec<f64> = exponents.iter().map(|e| 10_f64.powf(e * spread * spread)).collect();
        let mut slots = vec![AliasSlot::default(); weights.len()];
        let outcomes: Vec<u32> = (0..weights.len() as u32).collect();
        AliasBuilder::default().fill(&mut slots, &outcomes, weights.iter().copied());
        let mut shares = vec![0.0; weights.len()];
        for slot in &slots {
            let kept = f64::from(slot.threshold) / 2_f64.powi(32);
            shares[slot.outcome as usize] += kept / slots.len() as f64;
            shares[slot.alias as usize] += (1.0 - kept) / slots.len() as f64;
        }
        for (share, weight) in shares.iter().zip(&weights) {
            assert_near(*share, weight / weights.iter().sum::<f64>(), 1e-9);
        }
    }
}
