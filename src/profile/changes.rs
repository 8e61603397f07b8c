//! Carries an earlier run's numbers and names over to new clusters, and tells what changed.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

use super::Name;
use crate::cluster::Clustering;
use crate::error::Result;
use crate::graph::{Graph, MISSING, NodeId};
use crate::settings::Settings;
use crate::words::{count, grouped, quoted};

/// A sentence names so many clusters on either side of a change.
const MOST_NAMED: usize = 6;

/// What is needed of an earlier run.
#[derive(Clone, Debug)]
pub struct Previous {
    pub graph: Arc<Graph>,
    pub clustering: Clustering,
    pub names: Vec<Name>,
    /// For each cluster, its class, if the run had known classes.
    pub classes: Vec<String>,
    /// The first number that no run in this line has used.
    pub next_number: u32,
    /// The user picked its clusters as a level, or by dividing one, and gave no k.
    pub is_picked: bool,
    /// That of its settings.
    pub resolution: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    Split,
    Merged,
    Appeared,
    Vanished,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Change {
    pub kind: ChangeKind,
    /// The clusters, by number: as they were, and as they are.
    pub from: Vec<u32>,
    pub to: Vec<u32>,
    /// The names of `from`.
    pub earlier_names: Vec<String>,
}

/// The nodes that one earlier cluster and one present one have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flow {
    /// The earlier cluster's, and the present one's.
    pub numbers: [u32; 2],
    pub nodes: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Changes {
    pub earlier_clusters: usize,
    pub clusters: usize,
    pub events: Vec<Change>,
    /// The largest first.
    #[serde(skip)]
    pub flows: Vec<Flow>,
    /// The clusters that kept an earlier one's number.
    pub kept_clusters: usize,
    pub common_nodes: usize,
    pub new_nodes: usize,
    pub gone_nodes: usize,
    /// Those that stayed with their cluster when it merged into one of another number.
    pub renumbered_nodes: usize,
    /// The other nodes whose cluster has another number now, in the input's order, and their earlier one.
    #[serde(rename = "moved_nodes", serialize_with = "as_count")]
    pub moved: Vec<(NodeId, u32)>,
}

fn as_count<S: serde::Serializer>(
    moved: &[(NodeId, u32)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    moved.len().serialize(serializer)
}

impl Previous {
    /// A resolution of 1 is the default's scale, and so overrules a level that was picked.
    pub fn has_scale_of(&self, settings: &Settings) -> bool {
        let (earlier, asked) = (self.resolution, settings.resolution);
        earlier == asked || !self.is_picked && earlier.unwrap_or(1.0) == asked.unwrap_or(1.0)
    }

    /// The index of the cluster that each node of `graph` was placed in, or [`MISSING`].
    pub fn clusters_of(&self, graph: &Graph) -> Result<Vec<u32>> {
        let cluster = |node: Option<NodeId>| {
            let placed =
                node.filter(|&node| !self.clustering.placements[node as usize].is_arbitrary());
            placed.map_or(MISSING, |node| self.clustering.clusters[node as usize])
        };
        Ok(graph.find_in(&self.graph)?.into_iter().map(cluster).collect())
    }

    /// The index of each node's earlier class among the graph's known ones, or [`MISSING`]. `None` unless
    /// the user knows just what they knew: a new label is to count in full.
    pub fn classes_of(&self, graph: &Graph) -> Option<Vec<u32>> {
        let (now, before) = graph.known.as_ref().zip(self.graph.known.as_ref())?;
        let found = graph.find_in(&self.graph).ok()?;
        let is_unchanged = |(node, was): (NodeId, &Option<NodeId>)| {
            now.name_of(node) == was.and_then(|was| before.name_of(was))
        };
        let index = |class: &String| now.names.iter().position(|name| name == class);
        let indices = Vec::from_iter(self.classes.iter().map(index));
        let class = |cluster: u32| Some((*indices.get(cluster as usize)?)? as u32);
        let clusters = self.clusters_of(graph).ok()?.into_iter();
        (0..)
            .zip(&found)
            .all(is_unchanged)
            .then(|| clusters.map(|it| class(it).unwrap_or(MISSING)).collect())
    }

    /// Renumbers `clustering`. Returns the changes, and each cluster's earlier name, or an empty one.
    pub fn carry_over(
        &self,
        graph: &Graph,
        clustering: &mut Clustering,
    ) -> Result<(Changes, Vec<Name>)> {
        let (old, found) = (&self.clustering, graph.find_in(&self.graph)?);
        let was_in = |node: NodeId| {
            found[node as usize].map(|earlier| old.clusters[earlier as usize] as usize)
        };
        let mut flows = BTreeMap::new();
        // For each earlier cluster and each present one, its nodes that are in both runs.
        let mut left = vec![0; old.sizes.len()];
        let mut came = vec![0; clustering.sizes.len()];
        for (node, &to) in (0..).zip(&clustering.clusters) {
            if let Some(from) = was_in(node) {
                *flows.entry((from, to as usize)).or_insert(0_usize) += 1;
                left[from] += 1;
                came[to as usize] += 1;
            }
        }
        let mut all_flows = Vec::from_iter(flows);
        all_flows.sort_by_key(|&(_, nodes)| Reverse(nodes));
        let mut flows = all_flows.clone();
        // A group does not take over the number or the name of the unplaced nodes, nor they a group's.
        flows.retain(|&((from, to), _)| {
            (old.unplaced() == Some(from)) == (clustering.unplaced() == Some(to))
        });
        // A few strays do not tie a cluster that is gone to one that is new.
        flows
            .retain(|&((from, to), nodes)| 10 * nodes >= old.sizes[from].min(clustering.sizes[to]));

        let mut successors = vec![None; left.len()];
        let mut predecessors = vec![None; came.len()];
        // Where much of each earlier cluster went, and where much of each present one came from.
        let mut parts = vec![Vec::new(); left.len()];
        let mut sources = vec![Vec::new(); came.len()];
        for &((from, to), nodes) in &flows {
            let is_half = 2 * nodes >= left[from].min(came[to]);
            if is_half && successors[from].is_none() && predecessors[to].is_none() {
                successors[from] = Some(to);
                predecessors[to] = Some(from);
            }
            if 4 * nodes >= left[from] || 2 * nodes >= clustering.sizes[to] {
                parts[from].push(to);
            }
            if 4 * nodes >= came[to] || 2 * nodes >= old.sizes[from] {
                sources[to].push(from);
            }
        }
        let mut fresh = self.next_number..;
        let number = |predecessor: &Option<usize>| {
            predecessor.map(|from| old.numbers[from]).or_else(|| fresh.next())
        };
        clustering.numbers = predecessors.iter().filter_map(number).collect();

        let change = |kind, from: &[usize], to: &[usize]| Change {
            kind,
            from: from.iter().map(|&cluster| old.numbers[cluster]).collect(),
            to: to.iter().map(|&cluster| clustering.numbers[cluster]).collect(),
            earlier_names: from.iter().map(|&cluster| self.names[cluster].text.clone()).collect(),
        };
        let is_among = |groups: &[Vec<usize>], cluster| {
            groups.iter().any(|all| all.len() > 1 && all.contains(&cluster))
        };
        let mut events = Vec::new();
        for (from, to) in parts.iter().enumerate() {
            if to.len() > 1 {
                events.push(change(ChangeKind::Split, &[from], to));
            } else if successors[from].is_none() && !is_among(&sources, from) {
                events.push(change(ChangeKind::Vanished, &[from], &[]));
            }
        }
        for (to, from) in sources.iter().enumerate() {
            if from.len() > 1 {
                events.push(change(ChangeKind::Merged, from, &[to]));
            } else if predecessors[to].is_none() && !is_among(&parts, to) {
                events.push(change(ChangeKind::Appeared, &[], &[to]));
            }
        }
        events.sort_by_key(|event| event.kind);
        let mut merged_into = vec![None; left.len()];
        let mut renumbered_nodes = 0;
        for &((from, to), nodes) in &flows {
            let is_merged =
                sources[to].len() > 1 && sources[to].contains(&from) && 2 * nodes > left[from];
            if is_merged && old.numbers[from] != clustering.numbers[to] {
                merged_into[from] = Some(clustering.numbers[to]);
                renumbered_nodes += nodes;
            }
        }
        let moved = |&node: &NodeId| {
            let (from, number) = (was_in(node)?, clustering.number(node));
            (old.numbers[from] != number && merged_into[from] != Some(number))
                .then_some((node, old.numbers[from]))
        };
        let flow = |((from, to), nodes): ((usize, usize), usize)| Flow {
            numbers: [old.numbers[from], clustering.numbers[to]],
            nodes,
        };
        let common_nodes = left.iter().sum();
        let changes = Changes {
            earlier_clusters: left.len(),
            clusters: came.len(),
            events,
            flows: all_flows.into_iter().map(flow).collect(),
            renumbered_nodes,
            kept_clusters: predecessors.iter().flatten().count(),
            common_nodes,
            new_nodes: found.len() - common_nodes,
            gone_nodes: self.graph.node_count() - common_nodes,
            moved: graph.input_order.iter().filter_map(moved).collect(),
        };
        let mut names = vec![Name::default(); came.len()];
        for &((from, to), nodes) in
            flows.iter().filter(|((from, to), _)| successors[*from] == Some(*to))
        {
            names[to] = self.names[from].carried(5 * nodes >= 3 * left[from].max(came[to]));
        }
        Ok((changes, names))
    }
}

impl ChangeKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Split => "split",
            Self::Merged => "merged",
            Self::Appeared => "appeared",
            Self::Vanished => "vanished",
        }
    }
}

impl Changes {
    pub fn totals(&self) -> String {
        let before = count(self.earlier_clusters, "cluster");
        let clusters = match self.clusters == self.earlier_clusters {
            true => format!("{before}, as before"),
            false => format!("{before} became {}", grouped(self.clusters as u64)),
        };
        let renumbered = match self.renumbered_nodes {
            0 => String::new(),
            nodes => format!(", and {} only got a new number in a merge", grouped(nodes as u64)),
        };
        format!(
            "{clusters}; {} kept an earlier number. Of {} in both runs, {} moved{renumbered}; {} new, {} gone.",
            count(self.kept_clusters, "cluster"),
            count(self.common_nodes, "node"),
            grouped(self.moved.len() as u64),
            grouped(self.new_nodes as u64),
            grouped(self.gone_nodes as u64),
        )
    }

    /// The totals, and then a sentence for each event.
    pub fn lines(&self) -> Vec<String> {
        let sentence = |Change { kind, from, to, earlier_names }: &Change| {
            let named =
                from.iter().zip(earlier_names).map(|(number, name)| match name.is_empty() {
                    true => number.to_string(),
                    false => format!("{number} {}", quoted(name)),
                });
            let listed = |mut all: Vec<String>| {
                let more = all.drain(all.len().min(MOST_NAMED)..).count();
                all.extend((more > 0).then(|| format!("{more} more")));
                all.join(" and ")
            };
            let [from, to] = [named.collect(), to.iter().map(u32::to_string).collect()].map(listed);
            match kind {
                ChangeKind::Split => format!("{from} split: its nodes are now in {to}"),
                ChangeKind::Merged => format!("{from} merged: {to} now has nodes of each"),
                ChangeKind::Appeared => format!("{to} appeared"),
                ChangeKind::Vanished => format!("{from} vanished"),
            }
        };
        [self.totals()].into_iter().chain(self.events.iter().map(sentence)).collect()
    }
}
