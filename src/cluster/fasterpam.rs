//! FasterPAM (Schubert and Rousseeuw 2021), with distances worked out a block at a time.

use ndarray::{Array2, ArrayView2, Axis};

use super::points::distances_to;
use crate::compute::nearest::distance;

const CANDIDATES: usize = 128;
const MOST_SWEEPS: usize = 20;
/// A swap must gain more than rounding can, or two swaps could undo each other for ever.
const LEAST_GAIN: f64 = 1e-5;
/// Farther than any two points can be. With one medoid, it stands in for the second.
const FAR: Medoid = Medoid { number: usize::MAX, distance: 3.0 };

/// A medoid, as one point sees it.
#[derive(Clone, Copy)]
struct Medoid {
    number: usize,
    distance: f32,
}

/// A point's nearest and second nearest medoid.
#[derive(Clone, Copy)]
struct Closest {
    first: Medoid,
    second: Medoid,
}

impl Closest {
    fn among(distances: impl IntoIterator<Item = f32>) -> Self {
        let mut closest = Self { first: FAR, second: FAR };
        for (number, distance) in distances.into_iter().enumerate() {
            closest.offer(Medoid { number, distance });
        }
        closest
    }

    #[inline]
    fn offer(&mut self, medoid: Medoid) {
        if medoid.distance < self.first.distance {
            self.second = self.first;
            self.first = medoid;
        } else if medoid.distance < self.second.distance {
            self.second = medoid;
        }
    }
}

struct Search<'a> {
    points: ArrayView2<'a, f32>,
    medoids: Vec<usize>,
    medoid_rows: Array2<f32>,
    closest: Vec<Closest>,
    /// What the loss would rise by without each medoid.
    removal_losses: Vec<f64>,
}

/// Swaps medoids for other points until no swap lowers the sum of distances.
pub fn improve(points: ArrayView2<'_, f32>, medoids: Vec<usize>) -> Vec<usize> {
    let medoid_rows = points.select(Axis(0), &medoids);
    let mut search = Search {
        closest: points
            .outer_iter()
            .map(|point| Closest::among(distances_to(medoid_rows.view(), point)))
            .collect(),
        removal_losses: vec![0.0; medoids.len()],
        points,
        medoids,
        medoid_rows,
    };
    search.update_removal_losses();
    let mut since_swap = 0;
    for _ in 0..MOST_SWEEPS {
        for (number, block) in points.axis_chunks_iter(Axis(0), CANDIDATES).enumerate() {
            let distances = block.dot(&points.t()).mapv_into(distance);
            for (candidate, row) in
                (number * CANDIDATES..).zip(distances.as_standard_layout().outer_iter())
            {
                let swapped =
                    search.try_swap(candidate, row.to_slice().expect("the layout is standard"));
                since_swap = if swapped { 0 } else { since_swap + 1 };
                if since_swap == points.nrows() {
                    return search.medoids;
                }
            }
        }
    }
    search.medoids
}

impl Search<'_> {
    fn update_removal_losses(&mut self) {
        self.removal_losses.fill(0.0);
        for Closest { first, second } in &self.closest {
            self.removal_losses[first.number] +=
                f64::from(second.distance) - f64::from(first.distance);
        }
    }

    /// Weighs the candidate against all medoids in one pass, and makes the best swap if it gains.
    fn try_swap(&mut self, candidate: usize, distances: &[f32]) -> bool {
        let mut changes = self.removal_losses.clone();
        let mut shared_change = 0.0;
        for (Closest { first, second }, &distance) in self.closest.iter().zip(distances) {
            if distance < second.distance {
                shared_change += (f64::from(distance) - f64::from(first.distance)).min(0.0);
                changes[first.number] +=
                    f64::from(distance.max(first.distance)) - f64::from(second.distance);
            }
        }
        let best = changes.into_iter().enumerate().min_by(|a, b| a.1.total_cmp(&b.1));
        let Some((leaving, _)) = best.filter(|best| best.1 + shared_change < -LEAST_GAIN) else {
            return false;
        };
        if self.medoids.contains(&candidate) {
            return false;
        }
        self.medoids[leaving] = candidate;
        self.medoid_rows.row_mut(leaving).assign(&self.points.row(candidate));
        for ((closest, &distance), point) in
            self.closest.iter_mut().zip(distances).zip(self.points.outer_iter())
        {
            let Closest { first, second } = *closest;
            if first.number == leaving || second.number == leaving {
                if distance > second.distance {
                    // A medoid that was third may now be second.
                    *closest = Closest::among(distances_to(self.medoid_rows.view(), point));
                    continue;
                }
                let staying = if first.number == leaving { second } else { first };
                *closest = Closest { first: staying, second: FAR };
            }
            closest.offer(Medoid { number: leaving, distance });
        }
        self.update_removal_losses();
        true
    }
}
