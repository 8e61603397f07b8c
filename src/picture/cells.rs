//! What all of a map's pictures show: its units, with their sizes and super-clusters.

use super::svg::colour;
use crate::cluster::Clustering;
use crate::profile::Name;
use crate::som::SomMap;
use crate::words::count;

const NAMED_CLUSTERS: usize = 40;

pub struct MapCells<'a> {
    pub map: &'a SomMap,
    pub hits: Vec<usize>,
    /// Each unit's super-cluster, by its number.
    pub clusters: Vec<u32>,
    clustering: &'a Clustering,
    names: &'a [Name],
}

impl<'a> MapCells<'a> {
    pub fn new(map: &'a SomMap, clustering: &'a Clustering, names: &'a [Name]) -> Self {
        let cut = map.super_clusters(clustering.sizes.len());
        let mut numbers = vec![0; clustering.sizes.len()];
        for (&medoid, &number) in clustering.medoids.iter().zip(&clustering.numbers) {
            numbers[cut[map.units[medoid as usize] as usize] as usize] = number;
        }
        let mut clusters = Vec::from_iter(cut.into_iter().map(|cluster| numbers[cluster as usize]));
        // After `assign`, other units may hold nodes than when the cut was made.
        for (node, &unit) in (0..).zip(&map.units) {
            clusters[unit as usize] = clustering.number(node);
        }
        Self { map, hits: map.hits(), clusters, clustering, names }
    }

    pub fn tip(&self, unit: usize) -> String {
        format!(
            "unit {unit}, in cluster {}: {}",
            self.clusters[unit],
            count(self.hits[unit], "node")
        )
    }

    /// From 0 to 1, so that a circle's area follows the unit's nodes.
    pub fn radius(&self, unit: usize) -> f64 {
        (self.hits[unit] as f64 / self.hits.iter().copied().max().unwrap_or(1) as f64).sqrt()
    }

    pub fn colour(&self, unit: usize) -> &'static str {
        colour(self.clusters[unit] as usize)
    }

    pub fn legend(&self) -> Vec<(&'static str, String)> {
        let named = self.clustering.numbers.iter().zip(self.names).take(NAMED_CLUSTERS);
        let entries = named
            .map(|(&number, name)| (colour(number as usize), format!("#{number}  {}", name.text)));
        let more = self.names.len().saturating_sub(NAMED_CLUSTERS);
        entries
            .chain(
                (more > 0).then(|| ("#ffffff", format!("and {}", count(more, "smaller cluster")))),
            )
            .collect()
    }
}
