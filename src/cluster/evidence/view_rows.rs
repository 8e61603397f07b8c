//! One view's rows for the nodes of some evidence. They become floats only a part at a time.

use ndarray::{Array2, ArrayView2};

use crate::cluster::kmeans::sample_among;
use crate::compute::Backend;
use crate::compute::compact::Compact;
use crate::compute::nearest::nearest_centres;
use crate::error::Result;
use crate::graph::{MISSING, NodeId};

/// So many rows stay in the CPU's cache; a GPU takes more at a time.
const CPU_ROWS: usize = 1 << 13;
const GPU_ROWS: usize = 1 << 16;

#[derive(Clone, Copy)]
pub struct ViewRows<'a> {
    pub view: &'a Compact,
    pub nodes: &'a [NodeId],
}

impl ViewRows<'_> {
    pub fn all(self) -> Array2<f32> {
        self.view.select(self.nodes)
    }

    /// At most so many of the rows that the view sees.
    pub fn sample(self, count: usize, seed: u64) -> Array2<f32> {
        let seen = self.nodes.iter().copied().filter(|&node| !self.view.is_zero(node));
        self.view.select(&sample_among(&Vec::from_iter(seen), count, seed))
    }

    /// Each node's nearest centre; [`MISSING`] if the view does not see it.
    pub fn nearest(self, centres: ArrayView2<'_, f32>, backend: Backend<'_>) -> Result<Vec<u32>> {
        let mut found = Vec::with_capacity(self.nodes.len());
        for nodes in
            self.nodes.chunks(if let Backend::Gpu(_) = backend { GPU_ROWS } else { CPU_ROWS })
        {
            let nearest = nearest_centres(self.view.select(nodes).view(), centres, backend)?;
            let seen = |(&node, centre)| if self.view.is_zero(node) { MISSING } else { centre };
            found.extend(nodes.iter().zip(nearest).map(seen));
        }
        Ok(found)
    }
}
