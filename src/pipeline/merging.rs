//! Joins some clusters of a saved run, and keeps the others as they are.

use std::sync::Arc;

use super::clustering::Basis;
use super::cut::Cut;
use crate::cluster::Clustering;
use crate::cluster::fused::{Levels, Solver};
use crate::cluster::partition::Partition;
use crate::compute::Backend;
use crate::error::{Error, Result};
use crate::graph::components;
use crate::message::{Setting, message};
use crate::model::{Grouping, Vectors};
use crate::profile::Name;
use crate::progress::Observer;
use crate::settings::K;
use crate::words::{quoted, quoted_list};

/// For each saved cluster, its group. `merges` list clusters by their numbers.
fn groups(saved: &Grouping, merges: &[Vec<u32>]) -> Result<Partition> {
    let mut pairs = Vec::new();
    for numbers in merges {
        let find = |&number: &u32| Ok(saved.find(number, Setting::Merge)? as u32);
        let clusters: Vec<u32> = numbers.iter().map(find).collect::<Result<_>>()?;
        if clusters.iter().all(|&cluster| cluster == clusters[0]) {
            let problem = message![Setting::Merge, " takes two clusters or more"];
            return Err(Error::input(problem, "Give their numbers together, such as 3,7."));
        }
        pairs.extend(clusters.iter().map(|&cluster| [clusters[0], cluster]));
    }
    let (clusters, k) = components(saved.names.len(), pairs.into_iter());
    let groups = Partition { clusters, k };
    let members = groups.members();
    for group in 0..k as u32 {
        let classes = members.of(group).iter().filter_map(|&it| saved.class(it as usize));
        let classes = std::collections::BTreeSet::from_iter(classes);
        if classes.len() > 1 {
            return Err(Error::input(
                format!("known nodes keep these classes apart: {}", quoted_list(classes, 5)),
                message!["Give them one class in ", Setting::Known, "."],
            ));
        }
    }
    Ok(groups)
}

impl Basis {
    /// `vectors` are those that the saved run shows.
    pub(super) fn merge(
        &self,
        saved: &Grouping,
        vectors: &Vectors,
        merges: &[Vec<u32>],
        observer: &dyn Observer,
    ) -> Result<(Cut, K)> {
        if self.trained.map().is_some() {
            let problem =
                message![Setting::Merge, " does not go with a map, whose tree joins the units"];
            return Err(Error::input(problem, message!["Give a smaller ", Setting::K, "."]));
        }
        let (old, groups) = (&saved.clustering, groups(saved, merges)?);
        let merged = Vec::from_iter(old.clusters.iter().map(|&it| groups.cluster_of(it)));
        let (fused, support) = (self.trained.fused(), saved.support);
        let (clustering, contributions) = match fused.zip(support) {
            Some((fused, support)) if saved.classification.is_none() => {
                let (views, cpu) = (&fused.views, Backend::cpu());
                let solver = Solver::new(&self.graph, views, fused.seed, cpu, observer)?;
                solver.adopt(&merged, old, support.structure)
            }
            _ => {
                let (placements, confidences) = (old.placements.clone(), old.confidences.clone());
                let (clustering, _) = Clustering::ordered(
                    vectors,
                    merged.clone(),
                    placements,
                    confidences,
                    groups.k,
                    &[],
                );
                (clustering, saved.contributions.clone())
            }
        };
        let members = groups.members();
        let name = |&medoid: &u32| {
            let parts = members.of(merged[medoid as usize]);
            let names = parts.iter().map(|&part| &saved.names[part as usize]);
            let mut kept = names.filter(|name| name.is_edited || parts.len() == 1);
            let name: Name = kept.next().cloned().unwrap_or_default();
            for lost in kept {
                let [lost, name] = [lost, &name].map(|name| quoted(&name.text));
                observer.note(format!("the cluster {lost} is now part of {name}"));
            }
            name
        };
        let levels = saved.levels.as_ref().map(|levels| levels.around(&clustering.clusters));
        let asked = K::Fixed(clustering.placed_count());
        let cut = Cut {
            k_evidence: Vec::new(),
            contributions,
            vectors: fused.map_or_else(|| Arc::clone(vectors), |it| it.shown(Some(&clustering))),
            support,
            levels,
            classification: saved.classification_of(&clustering),
            names: Some(clustering.medoids.iter().map(name).collect()),
            clustering,
        };
        Ok((cut, asked))
    }
}

impl Levels {
    /// With `merged`, in which some of the chosen level's clusters are one, as the chosen level. The coarser
    /// levels that part those clusters go.
    fn around(&self, merged: &[u32]) -> Self {
        let partition = Partition::from_labels(merged.to_vec());
        let is_coarser = |level: &&Vec<u32>| {
            let level = Partition::from_labels(level.to_vec());
            level.k < partition.k && partition.grouped(&partition.grouping_in(&level)) == level
        };
        let (coarser, finer) = self.clusters.split_at(self.chosen);
        let mut clusters = Vec::from_iter(coarser.iter().filter(is_coarser).cloned());
        let chosen = clusters.len();
        clusters.extend([merged.to_vec()].into_iter().chain(finer.iter().cloned()));
        Self { clusters, chosen }
    }
}
