//! k-medoids at any size: FasterPAM on several samples, then refinement on all points.

use ndarray::{ArrayView2, Axis};
use rand::seq::index;
use rayon::prelude::*;

use super::fasterpam;
use super::points::{self, spread_seeds};
use crate::compute::nearest::{loss, nearest};
use crate::compute::rng::{Purpose, sequence};
use crate::error::{Error, Result};
use crate::progress::Observer;

/// The samples' medoids are judged on at most about this many points.
const JUDGING_POINTS: usize = 1 << 15;
const MOST_REFINEMENTS: usize = 10;

#[derive(Clone, Debug)]
pub struct Medoids {
    /// The point at the centre of each cluster.
    pub medoids: Vec<usize>,
    /// For each point.
    pub clusters: Vec<u32>,
}

/// Clusters points of unit length by cosine distance.
pub fn kmedoids(
    points: ArrayView2<'_, f32>,
    k: usize,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Medoids> {
    let count = points.nrows();
    if !(1..=count).contains(&k) {
        return Err(Error::input(
            format!("cannot make {k} clusters of {count} points"),
            "Give another k.",
        ));
    }
    let sample_size = (24 * k).clamp(1536, 6144).max(k + k / 2).min(count);
    // A try costs the square of its sample, so tiny inputs can afford many.
    let tries = ((1 << 21) / sample_size.pow(2)).clamp(4, 32) as u32;
    let judges = points.slice(ndarray::s![..;count.div_ceil(JUDGING_POINTS.max(4 * k)), ..]);
    let attempt = |number: u32| {
        observer.proceed()?;
        let mut random = sequence(seed, Purpose::Medoids, number);
        let sample = index::sample(&mut random, count, sample_size).into_vec();
        let rows = points.select(Axis(0), &sample);
        let medoids = fasterpam::improve(rows.view(), spread_seeds(rows.view(), k, &mut random));
        let medoids: Vec<usize> = medoids.into_iter().map(|row| sample[row]).collect();
        Ok((loss(&nearest(judges, points.select(Axis(0), &medoids).view())), medoids))
    };
    let attempts: Vec<_> = (0..tries).into_par_iter().map(attempt).collect::<Result<_>>()?;
    let (_, medoids) = attempts.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).expect("some tries");

    let mut best = assign(points, medoids);
    for round in 0..MOST_REFINEMENTS {
        observer.advance(round as u64, MOST_REFINEMENTS as u64, "rounds")?;
        let central = points::medoids(points, &best.clusters, k);
        let medoids = Vec::from_iter(central.into_iter().map(|row| row as usize));
        if medoids == best.medoids {
            break;
        }
        best = assign(points, medoids);
    }
    Ok(best)
}

fn assign(points: ArrayView2<'_, f32>, medoids: Vec<usize>) -> Medoids {
    let mut found = nearest(points, points.select(Axis(0), &medoids).view());
    // Even where two medoids coincide, each keeps itself, so no cluster is empty.
    (0..).zip(&medoids).for_each(|(cluster, &medoid)| found[medoid] = (cluster, 0.0));
    Medoids { medoids, clusters: found.iter().map(|&(cluster, _)| cluster).collect() }
}
