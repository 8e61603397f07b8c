//! The clusters of every level, each with a name and traits.

use std::cmp::Reverse;
use std::sync::OnceLock;

use hashbrown::HashSet;
use rayon::prelude::*;

use super::traits::{Counts, Described, traits};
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

/// A cluster of one level, while the tree is made.
#[derive(Default)]
struct Group {
    members: Vec<NodeId>,
    /// The indices of the clusters that it holds, one level finer.
    parts: Vec<usize>,
    /// A name, which may be empty or another's too, and traits.
    words: OnceLock<(String, Vec<(String, f64)>)>,
}

/// Finds the words of a cluster and of all that lie in it. `levels` start with its own. Its counts
/// are the sums of its parts', so each node is looked at only once.
fn describe(levels: &[Vec<Group>], cluster: usize, described: &[Described<'_>]) -> Vec<Counts> {
    let Group { members, parts, words } = &levels[0][cluster];
    let counts = match parts[..] {
        [] => described.iter().map(|subject| subject.counts_among(members)).collect(),
        [only] => {
            let counts = describe(&levels[1..], only, described);
            words.get_or_init(|| levels[1][only].words.get().cloned().unwrap_or_default());
            return counts;
        }
        _ => {
            let of_parts: Vec<_> =
                parts.par_iter().map(|&part| describe(&levels[1..], part, described)).collect();
            let mut sums = Vec::from_iter(described.iter().map(|_| Counts::default()));
            for counts in of_parts {
                sums.iter_mut().zip(counts).for_each(|(sum, counts)| sum.add(counts));
            }
            sums.iter_mut().for_each(Counts::settle);
            sums
        }
    };
    let comparisons = Vec::from_iter(
        described.iter().zip(&counts).map(|(subject, counts)| subject.compare(members, counts)),
    );
    words.get_or_init(|| {
        (names::generated(&comparisons), phrases(&traits(&comparisons, MOST_TRAITS)))
    });
    counts
}

/// Gives no name twice, and names no two clusters after one node.
struct Namer<'a> {
    graph: &'a Graph,
    typicalities: &'a [f32],
    names: HashSet<String>,
    is_namesake: Vec<bool>,
}

impl Namer<'_> {
    /// A cluster that is also one of the `adjacent` level keeps that one's name.
    fn level(&mut self, groups: &mut [Group], adjacent: (&[u32], &[Branch])) -> Vec<Branch> {
        let (mut branches, mut unnamed) = (Vec::new(), Vec::new());
        for (index, Group { members, words, .. }) in groups.iter_mut().enumerate() {
            let (number, size) = (index as u32, members.len());
            let twin = members.first().map(|&node| &adjacent.1[adjacent.0[node as usize] as usize]);
            if let Some(twin) = twin.filter(|twin| twin.size == size) {
                branches.push(Branch { number, ..twin.clone() });
                continue;
            }
            let (name, traits) = words.take().unwrap_or_default();
            if size > 0 && (name.is_empty() || !self.names.insert(name.clone())) {
                unnamed.push(index);
            }
            branches.push(Branch { number, parent: None, size, name, traits });
        }
        let rank = |&node: &NodeId| {
            let index = node as usize;
            (!self.is_namesake[index], self.graph.links.degree(node), self.typicalities[index])
        };
        let namesakes: Vec<NodeId> = unnamed
            .par_iter()
            .filter_map(|&index| best(groups[index].members.iter().copied(), rank))
            .collect();
        let labels = names::labels_apart(&Vec::from_iter(
            namesakes.iter().map(|&node| self.graph.label(node)),
        ));
        for ((index, node), label) in unnamed.into_iter().zip(namesakes).zip(labels) {
            self.is_namesake[node as usize] = true;
            branches[index].name = names::around(&branches[index].name, &label);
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
        let of_level = |level: usize| {
            let count = indices(level).iter().max().map_or(0, |&last| last as usize + 1);
            Vec::from_iter(
                members(indices(level), count)
                    .into_iter()
                    .map(|members| Group { members, ..Group::default() }),
            )
        };
        let mut groups: Vec<_> = (0..clusters.len()).into_par_iter().map(of_level).collect();
        let parent_of = |level: usize, group: &Group| {
            Some(indices(level.checked_sub(1)?)[*group.members.first()? as usize] as usize)
        };
        for level in 1..groups.len() {
            for part in 0..groups[level].len() {
                if let Some(parent) = parent_of(level, &groups[level][part]) {
                    groups[level - 1][parent].parts.push(part);
                }
            }
        }
        let described = Described::all(graph, |_| true);
        if !described.is_empty() {
            (0..groups[0].len())
                .into_par_iter()
                .for_each(|cluster| drop(describe(&groups, cluster, &described)));
        }

        let mut tree = vec![Vec::new(); clusters.len()];
        tree[chosen] = Vec::from_iter(shown);
        let mut namer = Namer {
            graph,
            typicalities: &findings.typicalities,
            names: tree[chosen].iter().map(|branch| branch.name.clone()).collect(),
            is_namesake: vec![false; graph.node_count()],
        };
        clustering.medoids.iter().for_each(|&node| namer.is_namesake[node as usize] = true);
        let coarser = (0..chosen).rev().map(|level| (level, level + 1));
        for (level, adjacent) in
            coarser.chain((chosen + 1..clusters.len()).map(|level| (level, level - 1)))
        {
            tree[level] = namer.level(&mut groups[level], (indices(adjacent), &tree[adjacent]));
        }
        for level in (0..tree.len()).rev() {
            let (coarser, [branches, ..]) = tree.split_at_mut(level) else { continue };
            for (branch, group) in branches.iter_mut().zip(&groups[level]) {
                branch.parent =
                    parent_of(level, group).map(|parent| coarser[level - 1][parent].number);
            }
            branches.retain(|branch| branch.size > 0);
            branches.sort_by_key(|branch| Reverse(branch.size));
        }
        Self(tree)
    }
}
