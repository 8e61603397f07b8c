//! What all of a map's pictures show: its units, with their sizes and super-clusters.

use super::Colours;
use super::figure::Key;
use super::svg::Pick;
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
    pub colours: &'a Colours,
    pub clustering: &'a Clustering,
    names: &'a [Name],
}

/// The index of each unit's super-cluster.
pub fn unit_clusters(map: &SomMap, clustering: &Clustering) -> Vec<usize> {
    let cut = map.super_clusters(clustering.sizes.len());
    let mut indices = vec![0; clustering.sizes.len()];
    for (index, &medoid) in clustering.medoids.iter().enumerate() {
        indices[cut[map.units[medoid as usize] as usize] as usize] = index;
    }
    let mut clusters = Vec::from_iter(cut.into_iter().map(|cluster| indices[cluster as usize]));
    // After `assign`, other units may hold nodes than when the cut was made.
    for (&unit, &cluster) in map.units.iter().zip(&clustering.clusters) {
        clusters[unit as usize] = cluster as usize;
    }
    clusters
}

impl<'a> MapCells<'a> {
    pub fn new(
        map: &'a SomMap,
        unit_clusters: &[usize],
        clustering: &'a Clustering,
        names: &'a [Name],
        colours: &'a Colours,
    ) -> Self {
        let clusters = unit_clusters.iter().map(|&cluster| clustering.numbers[cluster]).collect();
        Self { map, hits: map.hits(), clusters, colours, clustering, names }
    }

    pub fn pick(&self, unit: usize) -> Pick {
        Pick::Unit { unit, cluster: self.clusters[unit] }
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

    pub fn colour(&self, unit: usize) -> &'a str {
        self.colours.of(self.clusters[unit])
    }

    /// Without swatches, unless the picture `has_colours` of the clusters.
    pub fn legend(&self, has_colours: bool) -> Vec<Key> {
        let key = |(&number, name): (&u32, &Name)| Key {
            colour: has_colours.then(|| self.colours.of(number).to_owned()),
            text: name.text.clone(),
            cluster: Some(number),
        };
        let named = self.clustering.numbers.iter().zip(self.names).take(NAMED_CLUSTERS);
        let more = self.names.len().saturating_sub(NAMED_CLUSTERS);
        let rest = Key {
            colour: None,
            text: format!("and {}", count(more, "smaller cluster")),
            cluster: None,
        };
        named.map(key).chain((more > 0).then_some(rest)).collect()
    }
}
