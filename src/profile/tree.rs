//! The clusters of every level, each with a name and traits.

use std::cmp::Reverse;

use hashbrown::HashSet;
use rayon::prelude::*;

use super::traits::{Described, traits};
use super::{Findings, Trait, names};
use crate::best::best;
use crate::cluster::Clustering;
use crate::cluster::fused::Levels;
use crate::cluster::points::members;
use crate::graph::{Graph, NodeId};

const MOST_TRAITS: usize = 3;

/// A cluster of one level.
#[derive(Clone, Debug, Default)]
pub struct Branch {
    /// As `levels.csv` has it.
    pub number: u32,
    /// That of the cluster that it lies in, one level coarser.
    pub parent: Option<u32>,
    pub size: usize,
    pub name: String,
    /// Each one's phrase, and the share of the members that have it.
    pub traits: Vec<(String, f64)>,
}

/// For each level from the coarsest, its clusters from the largest. A run without levels has one.
pub struct Tree(pub Vec<Vec<Branch>>);

fn phrases(traits: &[Trait]) -> Vec<(String, f64)> {
    traits.iter().take(MOST_TRAITS).map(|shared| (shared.phrase.clone(), shared.share)).collect()
}

/// Gives no name twice, and names no two clusters after one node.
struct Namer<'a> {
    graph: &'a Graph,
    typicalities: &'a [f32],
    described: Vec<Described<'a>>,
    names: HashSet<String>,
    is_namesake: Vec<bool>,
}

impl Namer<'_> {
    /// The clusters with these `members`. One that is also a cluster of the `adjacent` level keeps that one's words.
    fn level(&mut self, members: &[Vec<NodeId>], adjacent: (&[u32], &[Branch])) -> Vec<Branch> {
        let describe = |members: &Vec<NodeId>| {
            let twin = members.first().map(|&node| &adjacent.1[adjacent.0[node as usize] as usize]);
            if let Some(twin) = twin.filter(|twin| twin.size == members.len()) {
                return (twin.clone(), None);
            }
            let comparisons = Vec::from_iter(self.described.iter().map(|it| it.compare(members)));
            let (name, traits) = (names::generated(&comparisons), phrases(&traits(&comparisons)));
            let namesake = best(members.iter().copied(), |&node| {
                let index = node as usize;
                (!self.is_namesake[index], self.graph.links.degree(node), self.typicalities[index])
            });
            (Branch { size: members.len(), name, traits, ..Branch::default() }, namesake)
        };
        let (mut branches, namesakes): (Vec<_>, Vec<_>) = members.par_iter().map(describe).unzip();
        let mut unnamed = Vec::new();
        for (branch, namesake) in branches.iter_mut().zip(namesakes) {
            if let Some(node) = namesake
                && (branch.name.is_empty() || !self.names.insert(branch.name.clone()))
            {
                self.is_namesake[node as usize] = true;
                unnamed.push((branch, self.graph.label(node)));
            }
        }
        let labels = names::labels_apart(&Vec::from_iter(unnamed.iter().map(|&(_, label)| label)));
        for ((branch, _), label) in unnamed.into_iter().zip(labels) {
            branch.name = names::around(&branch.name, &label);
        }
        branches
    }
}

impl Tree {
    pub fn new(
        graph: &Graph,
        clustering: &Clustering,
        levels: Option<&Levels>,
        findings: &Findings,
    ) -> Self {
        let shown =
            findings.profiles.iter().zip(&clustering.sizes).map(|(profile, &size)| Branch {
                number: profile.cluster,
                parent: None,
                size,
                name: profile.name.clone(),
                traits: phrases(&profile.traits),
            });
        let Some(&Levels { ref clusters, chosen }) = levels else {
            return Self(vec![shown.collect()]);
        };
        let indices =
            |level: usize| if level == chosen { &clustering.clusters } else { &clusters[level] };
        let mut tree = vec![Vec::new(); clusters.len()];
        tree[chosen] = Vec::from_iter(shown);
        let mut namer = Namer {
            graph,
            typicalities: &findings.typicalities,
            described: Described::all(graph, |_| true),
            names: tree[chosen].iter().map(|branch| branch.name.clone()).collect(),
            is_namesake: vec![false; graph.node_count()],
        };
        clustering.medoids.iter().for_each(|&node| namer.is_namesake[node as usize] = true);
        let of_level = |level: usize| {
            members(
                indices(level),
                indices(level).iter().max().map_or(0, |&last| last as usize + 1),
            )
        };
        let all_members: Vec<_> = (0..clusters.len()).into_par_iter().map(of_level).collect();
        let coarser = (0..chosen).rev().map(|level| (level, level + 1));
        for (level, adjacent) in
            coarser.chain((chosen + 1..clusters.len()).map(|level| (level, level - 1)))
        {
            tree[level] = namer.level(&all_members[level], (indices(adjacent), &tree[adjacent]));
            (0..).zip(&mut tree[level]).for_each(|(number, branch)| branch.number = number);
        }
        for (level, (branches, members)) in tree.iter_mut().zip(all_members).enumerate() {
            let number_above = |node: NodeId| match level.checked_sub(1)? {
                above if above == chosen => Some(clustering.number(node)),
                above => Some(clusters[above][node as usize]),
            };
            for (branch, members) in branches.iter_mut().zip(members) {
                branch.parent = members.first().copied().and_then(number_above);
            }
            branches.retain(|branch| branch.size > 0);
            branches.sort_by_key(|branch| Reverse(branch.size));
        }
        Self(tree)
    }
}
