//! Replaces each row by a weighted mean of other rows, in rounds.

mod cpu;
mod gpu;

use bytemuck::{Pod, Zeroable};
use ndarray::Array2;

use super::Backend;
use super::sparse_rows::SparseRows;
use super::vectors::Vectors;
use crate::error::Result;
use crate::progress::Observer;

#[derive(Clone, Copy, Debug)]
pub struct Smoothing<'a> {
    /// For each row, the rows of its mean and their shares. On a GPU, one round of [`Blend::MEAN`]
    /// takes any shape, and is a plain product.
    pub shares: &'a SparseRows,
    /// At least 1.
    pub rounds: usize,
    pub blend: Blend,
}

/// A row's next values are a sum of four terms, each times its factor here.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Blend {
    /// The mean of the other rows.
    mean: f32,
    /// Its values now, one round ago, and at the start. The last two are never both used.
    current: f32,
    previous: f32,
    start: f32,
}

impl Blend {
    pub const MEAN: Self = Self::restarting(0.0);

    /// Personalised PageRank: a row takes back this share of its first values in every round.
    pub const fn restarting(share: f32) -> Self {
        Self { mean: 1.0 - share, current: 0.0, previous: 0.0, start: share }
    }

    /// Chebyshev's recurrence: the eigenvectors from -1 to `edge` stay small, and those above it grow.
    pub fn raising_above(edge: f32) -> Self {
        let (centre, radius) = ((edge - 1.0) / 2.0, (edge + 1.0) / 2.0);
        Self { mean: 2.0 / radius, current: -2.0 * centre / radius, previous: -1.0, start: 0.0 }
    }

    fn restarts(self) -> bool {
        self.start != 0.0
    }
}

impl Smoothing<'_> {
    pub fn run<'g>(
        &self,
        start: Vectors<'g>,
        backend: Backend<'g>,
        observer: &dyn Observer,
    ) -> Result<Vectors<'g>> {
        Ok(match backend {
            Backend::Reference => Vectors::Floats(self.reference(&start.into_floats()?)),
            Backend::Cpu(instructions) => {
                Vectors::Compact(cpu::smooth(self, start.into_compact()?, instructions, observer)?)
            }
            Backend::Gpu(device) => Vectors::Device(
                device,
                gpu::smooth(self, start.into_device(device)?, device, observer)?,
            ),
        })
    }

    /// In double precision, and on one thread.
    fn reference(&self, start: &Array2<f32>) -> Array2<f32> {
        let [of_mean, of_current, of_previous, of_start] =
            bytemuck::cast::<_, [f32; 4]>(self.blend).map(f64::from);
        let start = start.mapv(f64::from);
        let (mut current, mut previous) = (start.clone(), Array2::zeros(start.dim()));
        for _ in 0..self.rounds {
            let mut next: Array2<f64> =
                of_current * &current + of_previous * &previous + of_start * &start;
            for (mut sum, shares) in next.outer_iter_mut().zip(self.shares.rows()) {
                for &(other, share) in shares {
                    sum.scaled_add(of_mean * f64::from(share), &current.row(other as usize));
                }
            }
            previous = std::mem::replace(&mut current, next);
        }
        current.mapv(|value| value as f32)
    }
}
