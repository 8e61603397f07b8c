//! Landmark MDS: coordinates for any point, from its dissimilarities to a few.

use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use crate::compute::factor::eigen;

/// A smaller share of the largest eigenvalue is the rounding of single precision.
const LEAST_EIGENVALUE: f64 = 1e-6;

pub struct Landmarks {
    means: Array1<f32>,
    /// A row for each landmark, and a column for each coordinate.
    projection: Array2<f32>,
}

impl Landmarks {
    /// `between` plays the part of the landmarks' squared distances. There is one coordinate at
    /// least, and at most `rank`.
    pub fn new(between: ArrayView2<'_, f32>, rank: usize) -> Self {
        let between = between.mapv(f64::from);
        let means = between.mean_axis(Axis(0)).expect("there are landmarks");
        let mean = means.mean().unwrap_or(0.0);
        let kernel = Array2::from_shape_fn(between.dim(), |(i, j)| {
            (means[i] + means[j] - mean - between[(i, j)]) / 2.0
        });
        let (mut vectors, values) = eigen(&kernel);
        let least = (LEAST_EIGENVALUE * values[0]).max(1e-30);
        for (mut vector, &value) in vectors.columns_mut().into_iter().zip(&values) {
            vector *= if value > least { -0.5 / value.sqrt() } else { 0.0 };
        }
        let rank = values.iter().filter(|&&value| value > least).count().clamp(1, rank);
        Self {
            means: means.mapv(|mean| mean as f32),
            projection: vectors.slice(s![.., ..rank]).mapv(|value| value as f32),
        }
    }

    pub fn rank(&self) -> usize {
        self.projection.ncols()
    }

    /// `dissimilarities` has a row for each point, and a column for each landmark.
    pub fn coordinates(&self, dissimilarities: Array2<f32>) -> Array2<f32> {
        (dissimilarities - &self.means).dot(&self.projection)
    }
}
