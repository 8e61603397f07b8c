//! A node's links to the clusters, as the run weighed them and beside what chance would give.

use crate::cluster::Clustering;
use crate::cluster::network::Network;
use crate::graph::{Graph, NodeId};
use crate::model::Model;
use crate::profile::crossings::shares_by_cluster;
use crate::settings::Method;

/// Beside its own, its runner-up and the heaviest other, a node's row has so many clusters that it leans to.
const OTHER_CLUSTERS: usize = 1;

pub struct WeighedLinks<'a> {
    graph: &'a Graph,
    clustering: &'a Clustering,
    network: Network,
    /// For each side and cluster: its share of the weight that the nodes of that side can link to.
    by_chance: [Vec<f64>; 2],
}

impl<'a> WeighedLinks<'a> {
    pub fn new(Model { graph, settings, .. }: &'a Model, clustering: &'a Clustering) -> Self {
        let network = match settings.method {
            Method::Fused => Network::of_links(&graph.links).with_hubs_damped(),
            _ => Network::of_plain_links(&graph.links),
        };
        let mut by_chance = [(); 2].map(|()| vec![0.0; clustering.sizes.len()]);
        for (node, (&cluster, strength)) in
            (0..).zip(clustering.clusters.iter().zip(&network.strengths))
        {
            let linking_side = graph.side_of(node) ^ usize::from(graph.two_mode.is_some());
            by_chance[linking_side][cluster as usize] += strength;
        }
        for strengths in &mut by_chance {
            let total = strengths.iter().sum::<f64>().max(f64::MIN_POSITIVE);
            strengths.iter_mut().for_each(|strength| *strength /= total);
        }
        Self { graph, clustering, network, by_chance }
    }

    /// For some clusters, the most favoured first: its number, the node's links to it, and in per cent
    /// their share by weight and that by chance. `runner_up` is an index.
    pub fn of(&self, node: NodeId, runner_up: u32) -> Vec<[u32; 4]> {
        if self.graph.links.degree(node) == 0 {
            return Vec::new();
        }
        let (clustering, by_chance) = (self.clustering, &self.by_chance[self.graph.side_of(node)]);
        let arcs = self.network.arcs(node).iter().map(|&(target, weight)| (target, weight.into()));
        let mut shares =
            Vec::from_iter(shares_by_cluster(arcs, &clustering.clusters, &mut Vec::new()));
        let home = clustering.clusters[node as usize];
        let elsewhere = shares.iter().filter(|&&(cluster, ..)| cluster != home);
        let heaviest = elsewhere.max_by(|a, b| a.2.total_cmp(&b.2)).map_or(home, |it| it.0);
        let always = [home, runner_up, heaviest];
        for cluster in always.into_iter().filter(|&cluster| (cluster as usize) < by_chance.len()) {
            if shares.iter().all(|&(linked, ..)| linked != cluster) {
                shares.push((cluster, 0, 0.0));
            }
        }
        let excess = |&(cluster, _, share): &(u32, usize, f64)| share - by_chance[cluster as usize];
        shares.sort_by(|a, b| excess(b).total_cmp(&excess(a)));
        let mut others = 0..OTHER_CLUSTERS;
        shares.retain(|(cluster, ..)| always.contains(cluster) || others.next().is_some());
        let percent = |share: f64| (100.0 * share).round() as u32;
        Vec::from_iter(shares.into_iter().map(|(cluster, links, share)| {
            let cluster = cluster as usize;
            [clustering.numbers[cluster], links as u32, percent(share), percent(by_chance[cluster])]
        }))
    }
}
