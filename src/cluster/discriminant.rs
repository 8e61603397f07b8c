//! k-means under the clusters' pooled covariance, as in linear discriminant analysis. Directions in
//! which members of one cluster differ count for less, so a wide cluster is not cut across.

use ndarray::{Array1, Array2, Axis};

use super::partition::Partition;
use crate::compute::factor::positive_definite_inverse;
use crate::compute::groups::sums_of;
use crate::compute::nearest::Points;
use crate::compute::{Backend, dense};
use crate::error::Result;

const MOST_ROUNDS: usize = 10;
/// The rounds end once no more than this share of the nodes moves.
const SETTLED: f64 = 0.002;
/// How far the covariance is drawn towards a sphere. Without that, a cut would confirm itself.
const SHRINKAGE: f64 = 0.5;

pub struct Discriminant<'a> {
    points: Points<'a>,
    /// The sum of the rows' outer products.
    scatter: Array2<f64>,
}

impl<'a> Discriminant<'a> {
    pub fn new(rows: Array2<f32>, backend: Backend<'a>) -> Result<Self> {
        let scatter = dense::inner_products(rows.view(), rows.view());
        Ok(Self { points: Points::new(rows, backend)?, scatter })
    }

    /// Moves each row to its likeliest cluster, in rounds. No cluster is emptied.
    pub fn reassigned(&self, mut partition: Partition) -> Result<Partition> {
        for _ in 0..MOST_ROUNDS {
            let Some((directions, offsets)) = self.fit(&partition) else { break };
            let clusters = self.points.best_centres(directions.view(), offsets.view())?;
            let next = Partition { clusters, ..partition };
            if next.sizes().contains(&0) {
                break;
            }
            let pairs = next.clusters.iter().zip(&partition.clusters);
            let moved = pairs.filter(|(new, old)| new != old).count();
            partition = next;
            if moved as f64 <= SETTLED * partition.clusters.len() as f64 {
                break;
            }
        }
        Ok(partition)
    }

    /// Each cluster's log-likelihood is a row's dot product with its direction, plus its offset.
    /// `None` if the rows do not vary within clusters.
    fn fit(&self, partition: &Partition) -> Option<(Array2<f32>, Array1<f32>)> {
        let sums =
            sums_of(self.points.rows.view(), &partition.clusters, partition.k).0.mapv(f64::from);
        let sizes = Array1::from_iter(partition.sizes().into_iter().map(|size| size as f64));
        let means = &sums / &sizes.insert_axis(Axis(1));
        let mut covariance = &self.scatter - &sums.t().dot(&means);
        let mean_variance = covariance.diag().mean().filter(|&variance| variance > 1e-6)?;
        covariance *= 1.0 - SHRINKAGE;
        covariance.diag_mut().mapv_inplace(|variance| variance + SHRINKAGE * mean_variance);
        let directions = means.dot(&positive_definite_inverse(covariance / mean_variance)?);
        let offsets = (&directions * &means).sum_axis(Axis(1)) / -2.0;
        Some((directions.mapv(|entry| entry as f32), offsets.mapv(|offset| offset as f32)))
    }
}
