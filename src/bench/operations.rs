//! Times the operations of the fused method that are not training.

use std::time::{Duration, Instant};

use ndarray::Array1;

use super::{Task, Timing, stopwatch};
use crate::cluster::leiden::leiden;
use crate::cluster::network::Network;
use crate::compute::Backend;
use crate::compute::compact::Compact;
use crate::compute::nearest::{Points, nearest_others};
use crate::compute::product::multiply;
use crate::compute::smoothing::{Blend, Smoothing};
use crate::compute::vectors::Vectors;
use crate::error::Result;
use crate::graph::Csr;
use crate::views::check::{random_rows, random_sparse_rows};
use crate::views::{LEAF_NODES, NEIGHBOURS};
use crate::weigh::Steps;

/// The rounds of one call. The vectors stay on the device from call to call, and the steps do not.
const ROUNDS: usize = 4;
const MOST_SEARCHED: usize = 1 << 15;
const WORDS: usize = 4096;
const CLUSTERS: usize = 64;

/// A row counts once for each round.
pub fn time_smoothing(
    links: &Csr,
    width: usize,
    backend: Backend<'_>,
    duration: Duration,
) -> Result<Timing> {
    let (shares, nodes) = (Steps::along(links, None).lazy_shares(), links.node_count());
    let smoothing = Smoothing { shares: &shares, rounds: ROUNDS, blend: Blend::MEAN };
    let mut vectors = Vectors::Compact(Compact::new(random_rows(nodes, width, 0).view()));
    let rate = stopwatch::rate::<()>(duration, |observer| {
        for calls in 1.. {
            vectors = smoothing.run(vectors, backend, observer)?;
            observer.advance(calls * (ROUNDS * nodes) as u64, u64::MAX, "rows")?;
        }
        Ok(())
    })?;
    Ok(Timing { rows_per_second: Some(rate), ..Timing::of(Task::Smoothing) })
}

/// In groups as large as a tree's leaves, with the transfers to and from the device.
pub fn time_neighbours(
    nodes: usize,
    width: usize,
    backend: Backend<'_>,
    duration: Duration,
) -> Result<Timing> {
    let rows = random_rows(nodes.min(MOST_SEARCHED), width, 0);
    let firsts = (0..rows.nrows()).step_by(LEAF_NODES);
    let groups = Vec::from_iter(firsts.map(|first| first..rows.nrows().min(first + LEAF_NODES)));
    time_rows(Task::Neighbours, rows.nrows(), duration, || {
        nearest_others(rows.view(), &groups, NEIGHBOURS, backend).map(drop)
    })
}

/// A round of subspace iteration, as for the SVD of features.
pub fn time_svd(
    nodes: usize,
    width: usize,
    backend: Backend<'_>,
    duration: Duration,
) -> Result<Timing> {
    let matrix = random_sparse_rows(nodes.min(MOST_SEARCHED), WORDS);
    let (transposed, columns) = (matrix.transposed(), random_rows(WORDS, width, 0));
    time_rows(Task::Svd, matrix.row_count(), duration, || {
        multiply(&[&matrix, &transposed], &columns, backend).map(drop)
    })
}

/// A round of finding each row's likeliest cluster. The rows stay on the device.
pub fn time_discriminant(
    nodes: usize,
    width: usize,
    backend: Backend<'_>,
    duration: Duration,
) -> Result<Timing> {
    let points = Points::new(random_rows(nodes, width, 0), backend)?;
    let (directions, offsets) = (random_rows(CLUSTERS, width, 1), Array1::zeros(CLUSTERS));
    time_rows(Task::Discriminant, nodes, duration, || {
        points.best_centres(directions.view(), offsets.view()).map(drop)
    })
}

fn time_rows(
    task: Task,
    rows: usize,
    duration: Duration,
    call: impl Fn() -> Result<()> + Sync,
) -> Result<Timing> {
    let rate = stopwatch::rate(duration, |observer| {
        (1..).try_for_each(|calls| {
            call().and_then(|()| observer.advance(calls * rows as u64, u64::MAX, "rows"))
        })
    })?;
    Ok(Timing { rows_per_second: Some(rate), ..Timing::of(task) })
}

/// Leiden on the links, once.
pub fn time_optimiser(links: &Csr, seed: u64) -> Timing {
    let network = Network::of_links(links);
    let started = Instant::now();
    // As in a run, the work is handed out from inside the pool.
    let optimum = rayon::scope(|_| leiden(&network, 1.0, seed));
    let seconds = Some(started.elapsed().as_secs_f64());
    Timing {
        seconds,
        modularity: Some(network.modularity(&optimum)),
        ..Timing::of(Task::Optimiser)
    }
}
