//! Partitions from k-means on the embedding. Its rows become floats only a part at a time.

use std::ops::RangeInclusive;

use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;

use super::plan::Plan;
use super::stability::Stability;
use crate::best::highest;
use crate::cluster::choose_k::{Candidate, CellSilhouettes, MergedCells};
use crate::cluster::kmeans::{TRIES, best_centres, sample_among, sample_size};
use crate::cluster::partition::Partition;
use crate::compute::Backend;
use crate::compute::compact::Compact;
use crate::compute::nearest::{nearest, nearest_centres};
use crate::error::Result;
use crate::graph::NodeId;

const CENTRES_IN_ALL_TRIES: usize = 2000;

/// Some centres in a view. Few cuts are worth the time that it takes to place every node.
pub struct Cut<'a> {
    cutter: Cutter<'a>,
    centres: Array2<f32>,
    pub stability: f64,
}

impl Cut<'_> {
    pub fn partition(&self) -> Result<Partition> {
        self.cutter.nearest(self.cutter.nodes, self.centres.view()).map(Partition::from_labels)
    }
}

#[derive(Clone, Copy)]
pub struct Cutter<'a> {
    view: &'a Compact,
    nodes: &'a [NodeId],
    stability: &'a Stability,
    seed: u64,
    backend: Backend<'a>,
}

impl<'a> Cutter<'a> {
    pub fn new(
        view: &'a Compact,
        plan: &'a Plan<'_>,
        stability: &'a Stability,
        backend: Backend<'a>,
    ) -> Self {
        Self { view, nodes: &plan.nodes, stability, seed: plan.seed, backend }
    }

    /// Into fewer clusters, if the view tells no more nodes apart.
    pub fn cut(self, k: usize) -> Result<Cut<'a>> {
        // Over very many clusters, the luck of one try evens out.
        let tries = (CENTRES_IN_ALL_TRIES / k).clamp(1, TRIES as usize) as u32;
        let centres = best_centres(&self.sample(sample_size(k)), k, tries, self.seed);
        self.with_centres(centres.unwrap_or_else(|| Array2::zeros((1, self.view.width()))))
    }

    /// The most stable cut and that with the highest silhouette, and the silhouettes of all. Cuts
    /// at every k are cheap to compare, because they are groupings of the same small cells.
    pub fn best_cuts(self, range: RangeInclusive<usize>) -> Result<(Vec<Cut<'a>>, Vec<Candidate>)> {
        // These cuts are only a start, so they take half the usual sample.
        let sample = self.sample(sample_size(*range.end()) / 2);
        let Some(MergedCells { sample, cells, cell_centres, centres }) =
            MergedCells::new(sample, range, self.seed)
        else {
            return Ok(Default::default());
        };
        let group = |centres: &Array2<f32>| {
            let nearest = nearest(cell_centres.view(), centres.view()).into_iter();
            Partition::from_labels(nearest.map(|(centre, _)| centre).collect())
        };
        let groupings: Vec<_> = centres.par_iter().map(group).collect();
        let stability = self.stability.between(&self.of_walked(cell_centres.view())?);
        let silhouettes = CellSilhouettes::new(sample.view(), &cells, cell_centres.nrows());
        let judge = |(centres, grouping): (&Array2<f32>, _)| {
            let silhouette = silhouettes.of(grouping);
            (stability.of(grouping), Candidate { k: centres.nrows(), silhouette })
        };
        let (stabilities, candidates): (Vec<_>, Vec<_>) =
            centres.par_iter().zip(&groupings).map(judge).unzip();
        let mut picks =
            vec![highest(stabilities).0, highest(candidates.iter().map(|cut| cut.silhouette)).0];
        picks.dedup();
        let cuts = picks.into_iter().map(|pick| self.with_centres(centres[pick].clone()));
        Ok((cuts.collect::<Result<_>>()?, candidates))
    }

    fn with_centres(self, centres: Array2<f32>) -> Result<Cut<'a>> {
        let stability = self.stability.of(&self.of_walked(centres.view())?);
        Ok(Cut { cutter: self, centres, stability })
    }

    /// The nearest centre of each node that matters to the stability.
    fn of_walked(self, centres: ArrayView2<'_, f32>) -> Result<Partition> {
        let (walked, mut clusters) = (self.stability.nodes(), vec![0; self.nodes.len()]);
        let rows = Vec::from_iter(walked.iter().map(|&node| self.nodes[node as usize]));
        for (node, centre) in walked.into_iter().zip(self.nearest(&rows, centres)?) {
            clusters[node as usize] = centre;
        }
        Ok(Partition { clusters, k: centres.nrows() })
    }

    /// At most so many of the rows that the view sees.
    fn sample(self, count: usize) -> Array2<f32> {
        let seen = self.nodes.iter().copied().filter(|&node| !self.view.is_zero(node));
        self.view.select(&sample_among(&Vec::from_iter(seen), count, self.seed))
    }

    /// Each node's nearest centre; the first, if the view does not see it.
    fn nearest(self, nodes: &[NodeId], centres: ArrayView2<'_, f32>) -> Result<Vec<u32>> {
        // So many rows stay in the CPU's cache; a GPU takes more at a time.
        let rows = if let Backend::Gpu(_) = self.backend { 1 << 16 } else { 1 << 13 };
        let mut found = Vec::with_capacity(nodes.len());
        for nodes in nodes.chunks(rows) {
            found.extend(nearest_centres(self.view.select(nodes).view(), centres, self.backend)?);
        }
        Ok(found)
    }
}
