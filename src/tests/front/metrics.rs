//! The measures, against values worked by hand.

use crate::graph::MISSING;
use crate::metrics::{Agreement, Metrics};

use crate::tests::support::{assert_near, graph};

const TRIANGLES: [u32; 6] = [0, 0, 0, 1, 1, 1];

#[test]
fn density_modularity_and_entropy_equal_those_worked_by_hand() {
    let nodes = "id,colour,size\na,red,S\nb,red,S\nc,blue,S\nd,blue,S\ne,blue,L\nf,blue,\n";
    let metrics = Metrics::new(&graph("a,b\nb,c\na,c\nd,e\ne,f\nd,f\nc,d\n", nodes), &TRIANGLES);
    assert_near(metrics.density, 6.0 / 7.0, 1e-12);
    assert_near(metrics.modularity, 6.0 / 7.0 - 0.5, 1e-12);
    let (colour, size) = ((3_f64.log2() - 2.0 / 3.0) / 2.0, 2.0 / 5.0);
    assert_near(metrics.entropy_by_column[0].1, colour, 1e-12);
    assert_near(metrics.entropy_by_column[1].1, size, 1e-12);
    assert_near(metrics.entropy.unwrap(), (colour + size) / 2.0, 1e-12);
}

#[test]
fn density_and_modularity_use_the_weights() {
    let metrics = Metrics::new(&graph("a,b,3\nb,c,1\nc,d,4\nd,e,1\ne,f,1\n", ""), &TRIANGLES);
    assert_near(metrics.density, 0.6, 1e-12);
    assert_near(metrics.modularity, 0.6 - 0.36 - 0.16, 1e-12);
    assert_eq!(metrics.entropy, None);
}

#[test]
fn agreement_equals_that_worked_by_hand() {
    let agreement = Agreement::new(&[0, 0, 1, 1, 2, 2, 2], &[0, 0, 0, 1, 1, 1, MISSING]).unwrap();
    assert_near(agreement.nmi, (2.0 / 3.0) / ((1.0 + 3_f64.log2()) / 2.0), 1e-12);
    assert_near(agreement.ari, (2.0 - 1.2) / (4.5 - 1.2), 1e-12);
    assert_near(agreement.accuracy.unwrap(), 4.0 / 6.0, 1e-12);
}

#[test]
fn accuracy_takes_the_best_matching_not_the_greedy_one() {
    let agreement = Agreement::new(&[0, 0, 0, 0, 0, 1, 1], &[0, 0, 0, 1, 1, 0, 0]).unwrap();
    assert_near(agreement.accuracy.unwrap(), 4.0 / 7.0, 1e-12);
}

#[test]
fn trivial_partitions_have_finite_agreement() {
    let perfect = Some(Agreement { nmi: 1.0, ari: 1.0, accuracy: Some(1.0) });
    assert_eq!(Agreement::new(&[0, 0, 0], &[4, 4, 4]), perfect);
    assert_eq!(Agreement::new(&[0, 1, 2], &[2, 0, 1]), perfect);
    assert_eq!(Agreement::new(&[3], &[0]), perfect);
    assert_eq!(
        Agreement::new(&[0, 0], &[0, 1]),
        Some(Agreement { nmi: 0.0, ari: 0.0, accuracy: Some(0.5) })
    );
    assert_eq!(Agreement::new(&[0], &[MISSING]), None);
}
