//! The self-organising map's algorithms, against their definitions.

use crate::compute::Backend;
use crate::compute::factor::eigen;
use crate::compute::gpu::Tuning;
use crate::compute::simd::InstructionSet;
use crate::generate::Planted;
use crate::graph::NodeId;
use crate::progress::Silent;
use crate::som::check::check_epoch;
use crate::som::prototypes::{Prototypes, winner};
use crate::som::{
    self, Form, Grid, MapTraining, Neighbourhood, Schedule, Sides, Topology, WeightRule, Weights,
    online,
};
use crate::views::map::{Geometry, MapView, commute_times, spectral};
use ndarray::{Array1, Array2, array, s};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::tests::support::{assert_near, cpu, gpu, graph};

const NODES: usize = 60;
const GRID: Grid = Grid { sides: Sides(3, 4), topology: Topology::Hexagonal };

fn points(seed: u64, width: usize) -> Array2<f32> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    Array2::from_shape_simple_fn((NODES, width), || random.random())
}

fn squared_distances(points: &Array2<f32>) -> Array2<f32> {
    Array2::from_shape_fn((NODES, NODES), |(a, b)| (&points.row(a) - &points.row(b)).pow2().sum())
}

fn view(geometry: Geometry) -> MapView {
    MapView::new("view", geometry).unwrap()
}

fn matrix(view: &MapView) -> Array2<f64> {
    let Geometry::Dissimilarities(matrix) = &view.geometry else { panic!("it has features") };
    matrix.mapv(f64::from)
}

/// Each step from the definitions, with nothing cached. Returns the mixtures and the weights.
fn plain_online(views: &[MapView], starts: &[NodeId], draws: &[NodeId]) -> (Array2<f64>, Vec<f64>) {
    let (matrices, units) = (Vec::from_iter(views.iter().map(matrix)), GRID.units());
    let mut mixtures = Array2::from_shape_fn((units, NODES), |(unit, node)| {
        f64::from(starts[unit] as usize == node)
    });
    let spreads = Array1::from_iter(matrices.iter().map(|matrix| matrix.mean().unwrap() / 2.0));
    let (mut distortions, mut weights) =
        (spreads.clone(), Array1::from_elem(views.len(), 1.0 / views.len() as f64));
    for (step, &node) in draws.iter().enumerate() {
        let distances = Array2::from_shape_fn((views.len(), units), |(view, unit)| {
            let product = matrices[view].dot(&mixtures.row(unit));
            product[node as usize] - product.dot(&mixtures.row(unit)) / 2.0
        });
        let best = winner(weights.dot(&distances));
        let radius = 2.0 * (0.3_f64 / 2.0).powf(step as f64 / (draws.len() - 1) as f64);
        let pulls = Array1::from_shape_fn(units, |unit| {
            (-GRID.squared_distance(best, unit) / (2.0 * radius * radius)).exp()
        });
        for (mut mixture, pull) in mixtures.outer_iter_mut().zip(&pulls) {
            let rate = 0.3 / (1.0 + 0.2 * (step + 1) as f64 / units as f64) * pull;
            mixture *= 1.0 - rate;
            mixture[node as usize] += rate;
        }
        distortions += &((distances.dot(&pulls) / pulls.sum() - &distortions) / NODES as f64);
        weights = (-&distortions / &spreads).exp();
        weights /= weights.sum();
    }
    (mixtures, weights.to_vec())
}

#[test]
fn the_online_form_follows_its_definition_in_every_geometry() {
    let all = [points(1, 2), points(2, 5)];
    let relational =
        all.each_ref().map(|rows| view(Geometry::Dissimilarities(squared_distances(rows))));
    let numeric = all.each_ref().map(|rows| view(Geometry::of_rows(rows.view())));
    let rescaled = [(0, 1e6), (1, 1e-3)]
        .map(|(at, by)| view(Geometry::Dissimilarities(squared_distances(&all[at]) * by)));
    let mut random = ChaCha8Rng::seed_from_u64(3);
    let draws: Vec<NodeId> = (0..300).map(|_| random.random_range(0..NODES as u32)).collect();
    let (starts, nodes) = (Vec::from_iter(0..GRID.units() as u32), Vec::from_iter(0..NODES as u32));
    let (mixtures, expected) = plain_online(&relational, &starts, &draws);

    let results = [&relational, &numeric, &rescaled].map(|views| {
        let mut prototypes = views.each_ref().map(|view| Prototypes::new(&view.geometry, &starts));
        let mut weights = Weights::new(
            WeightRule::Softmax,
            views.iter().map(|view| view.spread).collect(),
            NODES,
        );
        online::train(
            &mut prototypes,
            &mut weights,
            &Neighbourhood::new(GRID, Schedule::Narrowing),
            &draws,
            &Silent,
        )
        .unwrap();
        weights
            .current
            .iter()
            .zip(&expected)
            .for_each(|(&actual, &expected)| assert_near(actual, expected, 1e-6));
        assert_near(weights.current.iter().sum(), 1.0, 1e-12);
        let winners = Vec::from_iter(
            som::distances(&prototypes, &weights.current, &nodes)
                .outer_iter()
                .map(|row| winner(row.to_vec())),
        );
        (winners, prototypes)
    });
    for (winners, prototypes) in &results[1..] {
        assert_eq!(winners, &results[0].0);
        assert!(
            (prototypes[1].between_units() - results[0].1[1].between_units())
                .abs()
                .iter()
                .all(|&error| error < 1e-5)
        );
    }
    for (prototypes, view) in results[0].1.iter().zip(&relational) {
        assert!((&prototypes.table.t() - &mixtures).abs().iter().all(|&error| error < 1e-9));
        for (mixture, &within) in prototypes.table.columns().into_iter().zip(&prototypes.within) {
            assert!(mixture.iter().all(|&share| share >= 0.0));
            assert_near(mixture.sum(), 1.0, 1e-12);
            assert_near(within, matrix(view).dot(&mixture).dot(&mixture), 1e-9);
        }
    }
}

#[test]
fn a_batch_epochs_gradients_are_the_distortions_derivatives() {
    let views = [1, 2].map(|seed| view(Geometry::of_rows(points(seed, 3).view())));
    let (starts, nodes) = (Vec::from_iter(0..GRID.units() as u32), Vec::from_iter(0..NODES as u32));
    let mut prototypes = views.each_ref().map(|view| Prototypes::new(&view.geometry, &starts));
    let (points, neighbourhood) =
        (som::batch::Points::new(&prototypes), Neighbourhood::new(GRID, Schedule::Narrowing));
    let tally = som::batch::Tallier::new(&points, GRID.units(), cpu())
        .unwrap()
        .tally(&prototypes, &[0.7, 0.3])
        .unwrap();
    let distortion = |weights: [f64; 2]| {
        let distances = som::distances(&prototypes, &weights, &nodes);
        let of_node = |(row, &winner): (ndarray::ArrayView1<'_, f64>, &u32)| {
            let pulls = Array1::from_iter(neighbourhood.pulls(winner as usize, 0.5));
            row.dot(&pulls) / pulls.sum()
        };
        distances.outer_iter().zip(&tally.winners).map(of_node).sum::<f64>() / NODES as f64
    };
    let expected = [[0.701, 0.3], [0.7, 0.301]]
        .map(|moved| (distortion(moved) - distortion([0.7, 0.3])) / 0.001);
    let (gradients, pull) =
        som::batch::update(&mut prototypes, &points, &tally, &neighbourhood, 0.5);
    gradients
        .iter()
        .zip(expected)
        .for_each(|(actual, expected)| assert_near(actual / pull, expected, 1e-5));
}

#[test]
fn every_back_end_takes_the_references_epoch() {
    let whole = gpu();
    let sharded = whole.tuned(Tuning { binding_bytes: 1 << 20, dispatch_width: 7, ..whole.tuning });
    let cpus = InstructionSet::available().into_iter().map(Backend::Cpu);
    for backend in cpus.chain([Backend::Gpu(&whole), Backend::Gpu(&sharded)]) {
        let mut outcomes = Vec::new();
        check_epoch(backend, &mut |outcome| outcomes.push(outcome)).unwrap();
        assert!(
            outcomes.len() == 2 && outcomes.iter().all(|outcome| outcome.passed()),
            "{outcomes:?}"
        );
    }
}

#[test]
fn dissimilarities_that_are_not_euclidean_give_negative_distances() {
    // The hop counts of K₃,₃, with a prototype spread evenly over each side.
    let hops = Geometry::exact(6, |a, b| {
        if a == b {
            0.0
        } else if a / 3 == b / 3 {
            2.0
        } else {
            1.0
        }
    });
    let table = Array2::from_shape_fn((6, 2), |(node, unit)| f64::from(node / 3 == unit) / 3.0);
    let prototypes = Prototypes { geometry: &hops, table, within: array![4.0, 4.0] / 3.0 };
    assert_near(prototypes.between_units()[(0, 1)], -1.0 / 3.0, 1e-12);

    let grid = Grid { sides: Sides(2, 2), topology: Topology::Square };
    let training = MapTraining {
        views: &[view(hops)],
        grid,
        form: Form::Exact,
        schedule: Schedule::Narrowing,
        rule: WeightRule::Equal,
        steps: Some(500),
        seed: 0,
    };
    let (map, vectors) = training.run(cpu(), &Silent).unwrap();
    assert!(
        map.between.iter().all(|&value| value >= 0.0)
            && vectors.iter().all(|value| value.is_finite())
    );
}

#[test]
fn grids_and_schedules_have_their_published_shapes() {
    let square = |side| Grid { sides: Sides(side, side), topology: Topology::Square };
    let last_pull =
        |side, schedule| Neighbourhood::new(square(side), schedule).pulls(0, 1.0).nth(1).unwrap();
    assert_near(last_pull(5, Schedule::Sombrero), (-1.0_f64 / 6.5).exp(), 1e-12);
    assert_near(last_pull(10, Schedule::Sombrero), (-1.0_f64 / 26.0).exp(), 1e-12);
    assert_near(last_pull(5, Schedule::Narrowing), (-1.0_f64 / 0.18).exp(), 1e-12);
    let touching = |grid: Grid| (0..25).filter(|&unit| grid.touch(12, unit)).count();
    assert_eq!(
        [touching(square(5)), touching(Grid { topology: Topology::Hexagonal, ..square(5) })],
        [8, 6]
    );
    assert_eq!(
        [(77, 6), (400, 2), (9999, 2), (9999, 100)].map(|(nodes, k)| Sides::usual(nodes, k).0),
        [5, 7, 10, 15]
    );
}

#[test]
fn commute_times_are_effective_resistances() {
    let times = commute_times(&graph("a b\nb c\nc a\nc d\nx y\n", "").links).unwrap();
    for (pair, expected) in [((0, 1), 2.0 / 3.0), ((2, 3), 1.0), ((0, 3), 5.0 / 3.0), ((4, 5), 1.0)]
    {
        assert_near(times[pair].into(), expected, 1e-6);
    }
}

#[test]
fn the_iterated_spectral_view_equals_the_dense_one() {
    let links = Planted::new(300, 1800, 4).graph().unwrap().links;
    let scale = |node: usize| (links.degree(node as u32) as f64 + 12.0).sqrt().recip();
    let entry = |(a, b)| scale(a) * links.weight_between(a as u32, b as u32) * scale(b);
    let (vectors, values) = eigen(&Array2::from_shape_fn((300, 300), entry));
    let mut expected =
        (&vectors * &Array1::from(values)).slice(s![.., ..6]).mapv(|entry| entry as f32);
    crate::compute::dense::normalise(&mut expected);
    let actual = spectral(&links, 6, 0, &Silent).unwrap();
    let errors = (actual.dot(&actual.t()) - expected.dot(&expected.t())).abs();
    assert!(errors.mean().unwrap() < 2e-3, "{}", errors.mean().unwrap());
}
