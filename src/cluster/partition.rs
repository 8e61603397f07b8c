//! Every node's cluster, with none empty.

use crate::graph::{MISSING, NodeId};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Partition {
    /// For each node, a number below `k`.
    pub clusters: Vec<u32>,
    pub k: usize,
}

/// Each cluster's nodes, in order.
pub struct Members {
    offsets: Vec<usize>,
    nodes: Vec<NodeId>,
}

impl Members {
    pub fn of(&self, cluster: u32) -> &[NodeId] {
        &self.nodes[self.offsets[cluster as usize]..self.offsets[cluster as usize + 1]]
    }

    /// Those of a cluster and of all later ones.
    pub fn from(&self, cluster: u32) -> &[NodeId] {
        &self.nodes[self.offsets[cluster as usize]..]
    }

    /// For each node, its cluster and its index among that cluster's members.
    pub fn addresses(&self) -> Vec<[u32; 2]> {
        let mut addresses = vec![[0, 0]; self.nodes.len()];
        for cluster in 0..self.offsets.len() as u32 - 1 {
            for (index, &node) in (0..).zip(self.of(cluster)) {
                addresses[node as usize] = [cluster, index];
            }
        }
        addresses
    }
}

impl Partition {
    /// Numbers the labels by their first nodes, so that equal partitions compare equal.
    pub fn from_labels(mut labels: Vec<u32>) -> Self {
        let mut numbers = vec![MISSING; labels.iter().max().map_or(0, |&last| last as usize + 1)];
        let mut k = 0;
        for label in &mut labels {
            let number = &mut numbers[*label as usize];
            if *number == MISSING {
                *number = k;
                k += 1;
            }
            *label = *number;
        }
        Self { clusters: labels, k: k as usize }
    }

    pub fn whole(nodes: usize) -> Self {
        Self { clusters: vec![0; nodes], k: nodes.min(1) }
    }

    pub fn singletons(nodes: usize) -> Self {
        Self { clusters: (0..nodes as u32).collect(), k: nodes }
    }

    #[inline]
    pub fn cluster_of(&self, node: NodeId) -> u32 {
        self.clusters[node as usize]
    }

    /// With its clusters joined as `grouping`, a partition of them, has it.
    pub fn grouped(&self, grouping: &Self) -> Self {
        Self::from_labels(
            self.clusters.iter().map(|&cluster| grouping.cluster_of(cluster)).collect(),
        )
    }

    /// With each cluster divided as its entry of `parts`, a partition of its members, has it.
    pub fn divided(&self, parts: &[Self]) -> Self {
        let (members, mut labels, mut first) = (self.members(), self.clusters.clone(), 0);
        for (cluster, parts) in (0..).zip(parts) {
            for (&node, part) in members.of(cluster).iter().zip(&parts.clusters) {
                labels[node as usize] = first + part;
            }
            first += parts.k as u32;
        }
        Self::from_labels(labels)
    }

    /// The cluster of `coarser` that each cluster lies in.
    pub fn grouping_in(&self, coarser: &Self) -> Self {
        let mut groups = vec![0; self.k];
        for (&cluster, &group) in self.clusters.iter().zip(&coarser.clusters) {
            groups[cluster as usize] = group;
        }
        Self { clusters: groups, k: coarser.k }
    }

    /// Numbered by size, the largest first.
    pub fn by_size(&self) -> Self {
        let first_come = Self::from_labels(self.clusters.clone());
        let sizes = first_come.sizes();
        let mut order = Vec::from_iter(0..sizes.len());
        order.sort_by_key(|&cluster| std::cmp::Reverse(sizes[cluster]));
        let mut ranks = vec![0; sizes.len()];
        (0..).zip(order).for_each(|(rank, cluster)| ranks[cluster] = rank);
        Self {
            clusters: first_come.clusters.iter().map(|&cluster| ranks[cluster as usize]).collect(),
            k: sizes.len(),
        }
    }

    pub fn sizes(&self) -> Vec<usize> {
        crate::metrics::sizes(&self.clusters, self.k)
    }

    /// The sum of the nodes' `amounts` in each cluster.
    pub fn sums(&self, amounts: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; self.k];
        for (&cluster, amount) in self.clusters.iter().zip(amounts) {
            sums[cluster as usize] += amount;
        }
        sums
    }

    pub fn members(&self) -> Members {
        self.members_in(0..self.clusters.len() as NodeId)
    }

    /// With each cluster's nodes in this order of all nodes.
    pub fn members_in(&self, order: impl Iterator<Item = NodeId>) -> Members {
        let mut offsets = vec![0];
        for size in self.sizes() {
            offsets.push(offsets[offsets.len() - 1] + size);
        }
        let (mut next, mut nodes) = (offsets.clone(), vec![0; self.clusters.len()]);
        for node in order {
            let cluster = self.cluster_of(node);
            nodes[next[cluster as usize]] = node;
            next[cluster as usize] += 1;
        }
        Members { offsets, nodes }
    }
}
