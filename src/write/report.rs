//! `report.html`: one page that needs no other file and no network.

use minijinja::value::Serde;
use minijinja::{Environment, context};
use serde::Serialize;

use crate::cluster::fused::Contribution;
use crate::graph::NodeId;
use crate::model::{Grouping, Model};
use crate::picture::chart::Chart;
use crate::picture::clusters::{MOST_CLUSTERS, linked_clusters};
use crate::picture::{PALETTE, Picture, colour};
use crate::profile::Findings;
use crate::profile::changes::Changes;
use crate::settings::K;
use crate::words::{count, grouped, percent, rounded, shortened};

/// Together these keep the page under 5 MB: the bytes for the ids that can be searched, those for
/// a map's pictures, and the characters shown of an id.
const SEARCH_BYTES: usize = 900_000;
const PICTURE_BYTES: usize = 1_200_000;
const LONGEST_ID: usize = 80;

pub struct Report<'a> {
    pub model: &'a Model,
    pub findings: &'a Findings,
    pub changes: Option<&'a Changes>,
    pub map_pictures: &'a [Picture],
}

/// What the page's script knows. The nodes that are drawn come first.
#[derive(Default, Serialize)]
struct Nodes {
    total: usize,
    ids: Vec<String>,
    clusters: Vec<u32>,
    /// In per cent.
    confidences: Vec<u8>,
    /// In thousandths of the picture's sides.
    coordinates: Vec<[i16; 2]>,
}

impl Report<'_> {
    /// `None` for a model without clusters.
    pub fn html(&self) -> Option<String> {
        let (model, findings, grouping) = (self.model, self.findings, self.model.grouping()?);
        let mut pages = Environment::new();
        pages.add_filter("percent", percent);
        pages.add_filter("grouped", grouped);
        pages.add_filter("rounded", rounded);
        pages.add_filter("colour", colour);
        pages.add_filter("counted", |number: usize, noun: &str| count(number, noun));
        pages.add_filter("short", |text: &str| shortened(text, LONGEST_ID));
        // The name's ending turns escaping on.
        pages
            .add_template("report.html", include_str!("../../assets/report/report.html"))
            .expect("the template is valid");

        let profiles = &findings.profiles[..findings.profiles.len().min(MOST_CLUSTERS)];
        let names = Vec::from_iter(
            profiles
                .iter()
                .map(|profile| (profile.cluster, shortened(&profile.name, 2 * LONGEST_ID))),
        );
        let borderline = findings.borderline.iter().map(|unsure| {
            let cluster = grouping.clustering.clusters[unsure.node as usize] as usize;
            context! {
                id => model.graph.label(unsure.node),
                confidence => grouping.clustering.confidences[unsure.node as usize],
                clusters => Serde([cluster, unsure.rival].map(|cluster| (findings.profiles[cluster].cluster, &findings.profiles[cluster].name))),
            }
        });
        let mut contributions: Vec<&Contribution> = grouping.contributions.iter().collect();
        contributions.sort_by(|a, b| b.share.total_cmp(&a.share));
        let mut room = PICTURE_BYTES;
        let fits = |picture: &&Picture| {
            room.checked_sub(picture.svg.len()).map(|rest| room = rest).is_some()
        };
        let map_pictures: Vec<&Picture> = self.map_pictures.iter().filter(fits).collect();
        let page = context! {
            version => env!("CARGO_PKG_VERSION"),
            style => include_str!("../../assets/report/report.css"),
            script => include_str!("../../assets/report/report.js"),
            longest_id => LONGEST_ID,
            palette => Serde(PALETTE),
            method => Serde(model.settings.method),
            k => findings.profiles.len(),
            k_range => Serde(grouping.asked.bounds()),
            support => Serde(grouping.support.map(|support| support.structure)),
            verdict => Serde(grouping.verdict()),
            levels => Serde(grouping.levels.as_ref().map(|levels| (levels.counts(), levels.chosen))),
            is_k_given => grouping.asked != K::Auto,
            nodes => Serde(self.nodes(grouping)?),
            edges => model.graph.links.edge_count(),
            metrics => Serde(&findings.metrics),
            overview => linked_clusters(findings),
            profiles => Serde(profiles),
            names => Serde(names),
            changes => Serde(self.changes.map(Changes::lines)),
            new_nodes => Serde(model.new_nodes().map(<[_]>::len)),
            contributions => Serde(contributions),
            // The fused method does not choose by the silhouette.
            evidence => Serde(evidence_chart(grouping).filter(|_| grouping.support.is_none())),
            borderline => Vec::from_iter(borderline),
            map => Serde(model.map().map(|map| (map.weights(), map.quantisation_error, map.topographic_error))),
            pictures_left_out => self.map_pictures.len() - map_pictures.len(),
            map_pictures => Serde(map_pictures),
            origin => Serde(&model.origin),
        };
        Some(
            pages
                .get_template("report.html")
                .and_then(|template| template.render(page))
                .expect("the template fits its data"),
        )
    }

    fn nodes(&self, Grouping { clustering, .. }: &Grouping) -> Option<Nodes> {
        let (graph, profiles) = (&self.model.graph, &self.findings.profiles);
        let medoids = clustering.medoids.iter().copied().take(MOST_CLUSTERS);
        let typical = profiles
            .iter()
            .flat_map(|profile| &profile.typical)
            .take(MOST_CLUSTERS)
            .filter_map(|id| graph.ids.find(id));
        let named =
            medoids.chain(typical).chain(self.findings.borderline.iter().map(|unsure| unsure.node));
        let drawn = self.model.layout()?.including(&self.model.embedding, named.collect());
        // A few strays would squeeze the rest into a corner, so they go on the edge.
        let bounds = [0, 1].map(|axis| {
            let mut along: Vec<f32> = drawn.iter().map(|(_, position)| position[axis]).collect();
            along.sort_unstable_by(f32::total_cmp);
            (along[along.len() / 500], along[along.len() - 1 - along.len() / 500])
        });
        let thousandths = |at: [f32; 2]| {
            [0, 1].map(|axis| {
                let (low, high) = bounds[axis];
                (1000.0 * (at[axis] - low) / (high - low)).clamp(0.0, 1000.0) as i16
            })
        };
        let is_drawn: hashbrown::HashSet<NodeId> = drawn.iter().map(|&(node, _)| node).collect();
        let others = graph
            .input_order
            .iter()
            .filter(|node| !is_drawn.contains(*node))
            .map(|&node| (node, None));
        let (mut nodes, mut bytes) = (Nodes { total: graph.node_count(), ..Nodes::default() }, 0);
        for (node, position) in drawn.iter().map(|&(node, at)| (node, Some(at))).chain(others) {
            let mut id = shortened(graph.ids.get(node), LONGEST_ID);
            if let Some(name) = graph.name(node) {
                id = format!("{} ({id})", shortened(name, LONGEST_ID));
            }
            // In a page, JSON spells these out.
            bytes += id.len() + 5 * id.matches(['<', '>', '&', '\'', '"', '\\']).count() + 10;
            if bytes > SEARCH_BYTES {
                break;
            }
            nodes.ids.push(id);
            nodes.clusters.push(clustering.number(node));
            nodes.confidences.push((100.0 * clustering.confidences[node as usize]).round() as u8);
            nodes.coordinates.extend(position.map(thousandths));
        }
        Some(nodes)
    }
}

fn evidence_chart(grouping: &Grouping) -> Option<String> {
    let points: Vec<_> = grouping
        .k_evidence
        .iter()
        .map(|candidate| [candidate.k as f64, candidate.silhouette])
        .collect();
    let best =
        points.iter().copied().min_by_key(|&[k, _]| (k as usize).abs_diff(grouping.names.len()))?;
    let chart = Chart {
        title: "Silhouette at each number of clusters",
        caption: "How much nearer nodes are to their own cluster than to the next, from −1 to 1. The mark is the \
                  choice. A sharp peak is strong evidence; on a plateau, any number will do.",
        x_label: "clusters",
        lines: vec![(String::new(), points)],
        marked: Some((best, format!("k = {}", best[0]))),
    };
    Some(chart.svg())
}
