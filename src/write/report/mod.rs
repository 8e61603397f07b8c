//! `report.html`: one page that needs no other file and no network.

mod directory;
mod evidence;
mod json;
mod levels;
mod links;
mod nodes;
mod values;

use hashbrown::HashMap;
use minijinja::value::Serde;
use minijinja::{Environment, context};
use serde_json::json;

use crate::cluster::fused::Contribution;
use crate::graph::NodeId;
use crate::model::{Grouping, Model, Trained};
use crate::picture::flows::flows;
use crate::picture::{Atlas, Figure, MOST_CLUSTERS};
use crate::profile::changes::Changes;
use crate::profile::tree::Tree;
use crate::profile::{Findings, Profile};
use crate::settings::{K, Method};
use crate::words::{count, grouped, percent, rounded, shortened, shortened_apart};
use evidence::{AgainstChance, Silhouettes};

/// The page's bytes; and of those, the least that are left for single nodes, and the most that these take.
const PAGE_BYTES: usize = 4_900_000;
const LEAST_NODE_BYTES: usize = 700_000;
const NODE_BYTES: usize = 3_000_000;
/// The least and the most that the levels may take. They yield a byte for each node.
const TREE_BYTES: [usize; 2] = [300_000, 1_200_000];
/// The search knows so many of a map's values.
const MOST_VALUES: usize = 2000;
/// What a map's pictures leave for the page's text, script and cards.
const TEXT_BYTES: usize = 700_000;
/// What they leave for each node, as far as there is room beside the first.
const BYTES_A_NODE: usize = 100;
/// The characters that are shown of an id or a name.
const LONGEST_TEXT: usize = 80;
/// Where the template leaves room for the nodes. No user's text can spell it, since `<` is escaped.
const NODES_MARK: &str = "<nodes/>";
const DIRECTORY_MARK: &str = "<directory/>";

/// Each after those that it imports.
const MODULES: [&str; 11] = [
    include_str!("../../../assets/report/data.js"),
    include_str!("../../../assets/report/directory.js"),
    include_str!("../../../assets/report/selection.js"),
    include_str!("../../../assets/report/address.js"),
    include_str!("../../../assets/report/search.js"),
    include_str!("../../../assets/report/elements.js"),
    include_str!("../../../assets/report/labels.js"),
    include_str!("../../../assets/report/dots.js"),
    include_str!("../../../assets/report/panel.js"),
    include_str!("../../../assets/report/levels.js"),
    include_str!("../../../assets/report/main.js"),
];

pub struct Report<'a> {
    model: &'a Model,
    grouping: &'a Grouping,
    findings: &'a Findings,
    changes: Option<&'a Changes>,
    atlas: &'a Atlas,
    tree: &'a Tree,
    /// The earlier cluster of each node that has moved.
    moved: HashMap<NodeId, u32>,
    /// The nodes that the script may come to know, the most needed first, and each one's place among them.
    nodes: Vec<NodeId>,
    rows: HashMap<NodeId, usize>,
}

/// The modules as one, in which nothing needs importing.
fn script() -> String {
    let lines = MODULES.iter().flat_map(|module| module.lines());
    Vec::from_iter(lines.filter(|line| !line.starts_with("import "))).join("\n")
}

impl<'a> Report<'a> {
    pub fn new(
        model: &'a Model,
        grouping: &'a Grouping,
        findings: &'a Findings,
        changes: Option<&'a Changes>,
        atlas: &'a Atlas,
        tree: &'a Tree,
    ) -> Self {
        let (mut nodes, mut rows) = (
            nodes::by_priority(&model.graph, &grouping.clustering, findings, atlas),
            HashMap::new(),
        );
        nodes.retain(|&node| rows.try_insert(node, rows.len()).is_ok());
        let moved = changes.iter().flat_map(|changes| changes.moved.iter().copied()).collect();
        Self { model, grouping, findings, changes, atlas, tree, moved, nodes, rows }
    }

    pub fn html(&self) -> String {
        let chance =
            AgainstChance::new(self.model, self.grouping, self.findings.metrics.modularity);
        let (nodes, [least, most]) = (self.model.graph.node_count(), TREE_BYTES);
        let (mut page, mut levels) = (String::new(), Vec::new());
        // Escaping can make users' text six times as long.
        for divisor in [1, 2, 4, 16] {
            levels =
                levels::listed_levels(self.tree, most.saturating_sub(nodes).max(least) / divisor);
            page = self.without_nodes(&levels, chance.as_ref(), divisor);
            if page.len() + LEAST_NODE_BYTES <= PAGE_BYTES {
                break;
            }
        }
        let mut groups = self.model.levels().unwrap_or_default();
        groups.truncate(levels.len());
        groups.extend(self.model.units().map(<[_]>::to_vec));

        let room = PAGE_BYTES.saturating_sub(page.len());
        let mut rows = self.node_rows(&groups, room.min(NODE_BYTES));
        let mut directory = String::new();
        if rows.len() < nodes {
            let finest = groups.last().map(Vec::as_slice);
            directory = self.directory(finest, room.saturating_sub(LEAST_NODE_BYTES));
            rows = json::as_many_as_fit(rows, room.saturating_sub(directory.len()));
        }
        let page = page.replacen(DIRECTORY_MARK, &directory, 1);
        page.replacen(NODES_MARK, &format!("[{}]", rows.join(",")), 1)
    }

    /// With the usual number of profiles, and the usual room for pictures, over `divisor`.
    fn without_nodes(
        &self,
        levels: &[String],
        chance: Option<&AgainstChance>,
        divisor: usize,
    ) -> String {
        let Self { model, grouping, findings, atlas, .. } = *self;
        let mut pages = Environment::new();
        pages.add_filter("percent", percent);
        pages.add_filter("hundredths", |number: f64| {
            format!("{:.2}", (100.0 * number).round() / 100.0 + 0.0)
        });
        pages.add_filter("grouped", grouped);
        pages.add_filter("rounded", rounded);
        let colours = atlas.colours.clone();
        pages.add_filter("colour", move |number: u32| colours.of(number).to_owned());
        pages.add_filter("counted", |number: usize, noun: &str| count(number, noun));
        pages.add_filter("short", |text: &str| shortened(text, LONGEST_TEXT));
        // The name's ending turns escaping on.
        pages
            .add_template("report.html", include_str!("../../../assets/report/report.html"))
            .expect("the template is valid");

        let profiles = &findings.profiles[..findings.profiles.len().min(MOST_CLUSTERS / divisor)];
        let names = shortened_apart(
            &Vec::from_iter(profiles.iter().map(|profile| &*profile.name)),
            LONGEST_TEXT,
        );
        let mut contributions: Vec<&Contribution> = grouping.contributions.iter().collect();
        contributions.sort_by(|a, b| b.share.total_cmp(&a.share));
        let for_nodes =
            (BYTES_A_NODE * model.graph.node_count()).clamp(LEAST_NODE_BYTES, NODE_BYTES);
        let of_first = atlas.map.first().map_or(0, |(_, figure)| figure.drawing.len());
        let mut room = (PAGE_BYTES - for_nodes - TEXT_BYTES).max(of_first) / divisor;
        let fits = |figure: &&Figure| {
            room.checked_sub(figure.drawing.len()).map(|rest| room = rest).is_some()
        };
        let map_figures = Vec::from_iter(atlas.map.iter().map(|(_, figure)| figure).filter(fits));
        let (clustering, support) = (&grouping.clustering, grouping.support);
        let is_by_beliefs =
            support.is_some() && model.trained().is_some_and(Trained::judges_by_beliefs_alone);
        let is_calibrated = is_by_beliefs && grouping.classification.is_none()
            || model.validation().is_some_and(|validation| validation.tested > 0);
        let page = context! {
            version => env!("CARGO_PKG_VERSION"),
            style => include_str!("../../../assets/report/report.css"),
            script => script(),
            data => self.data(profiles, levels, divisor),
            source => Serde(model.origin.source()),
            method => Serde(model.settings.method),
            k => findings.profiles.len(),
            k_range => Serde(grouping.asked.bounds()),
            support => Serde(support.map(|support| support.structure)),
            is_calibrated,
            has_rings => model.graph.has_only_identifier_links(),
            has_classes => grouping.classification.is_some(),
            validation => Serde(model.validation_in_words()),
            refusals => Serde(model.refusals_in_words()),
            verdict => Serde(grouping.verdict()),
            chance => Serde(chance),
            levels => Serde(grouping.levels.as_ref().map(|levels| (levels.counts(), levels.chosen))),
            listed_levels => levels.len(),
            is_k_given => grouping.asked != K::Auto,
            nodes => model.graph.node_count(),
            largest => clustering.sizes[0] as f64 / model.graph.node_count() as f64,
            is_weighted => model.graph.links.weights().is_some(),
            edges => model.graph.links.edge_count(),
            metrics => Serde(&findings.metrics),
            overviews => Serde(&atlas.overviews),
            profiles => Serde(profiles),
            names => Serde(&names),
            typical => Serde(Vec::from_iter(profiles.iter().map(|profile| self.typical(profile)))),
            changes => Serde(self.changes),
            change_totals => Serde(self.changes.map(Changes::totals)),
            flows => Serde(self.changes.and_then(|changes| flows(changes, &atlas.colours))),
            new_nodes => Serde(model.new_nodes().map(<[_]>::len)),
            contributions => Serde(contributions),
            silhouettes => Serde(Silhouettes::new(grouping)),
            borderline => Serde(self.listed(&findings.borderline)),
            outliers => Serde(self.listed(&atlas.outliers)),
            map => Serde(model.map().map(|map| (map.weights(), map.quantisation_error, map.topographic_error))),
            figures_left_out => atlas.map.len() - map_figures.len(),
            map_figures => Serde(map_figures),
            origin => Serde(&model.origin),
        };
        pages
            .get_template("report.html")
            .and_then(|template| template.render(page))
            .expect("the template fits its data")
    }

    /// What the script knows beside the nodes.
    fn data(&self, profiles: &[Profile], levels: &[String], divisor: usize) -> String {
        let cluster = |profile: &Profile| {
            json!({
                "number": profile.cluster,
                "name": shortened(&profile.name, 2 * LONGEST_TEXT),
                "size": profile.size,
                "colour": self.atlas.colours.of(profile.cluster),
                "traits": Vec::from_iter(profile.traits.iter().map(|shared| (&shared.phrase, percent(shared.share)))),
            })
        };
        let graph = &self.model.graph;
        let values =
            self.model.units().map(|units| values::values(graph, units, MOST_VALUES / divisor));
        let summary = json::embeddable(&json!({
            "total": graph.node_count(),
            "clusters": Vec::from_iter(profiles.iter().map(cluster)),
            "chosenLevel": self.grouping.levels.as_ref().map_or(0, |levels| levels.chosen),
            "unitSizes": self.model.map().map_or(Vec::new(), |map| map.hits()),
            "values": values.unwrap_or_default(),
            "sides": graph.two_mode.as_ref().map_or(&[][..], |two_mode| &two_mode.names),
            "hasNames": graph.attributes.name_column.is_some(),
            "isTempered": self.model.settings.method == Method::Fused,
        }));
        format!(r#"{{"levels":[{}],{}"#, levels.join(","), &summary[1..])
    }

    /// The medoid and the typical members of each side, each with its label.
    fn typical(&self, profile: &Profile) -> Vec<serde_json::Value> {
        let graph = &self.model.graph;
        let ids = [&profile.medoid].into_iter().chain(&profile.typical);
        let mut nodes = Vec::from_iter(ids.filter_map(|id| graph.ids.find(id)));
        nodes.sort_by_key(|&node| graph.side_of(node));
        let of_side = |nodes: &[NodeId]| {
            let labels = Vec::from_iter(nodes.iter().map(|&node| graph.label(node)));
            let is_bare = |&node: &NodeId| {
                let id = graph.side(node).map_or(graph.ids.get(node), |(_, id)| id);
                graph.attributes.name_column.is_none()
                    && id.bytes().all(|byte| byte.is_ascii_digit())
            };
            let rows = nodes.iter().map(|node| self.rows[node]);
            json!({
                "side": graph.side(nodes[0]).map(|(side, _)| side),
                "nodes": Vec::from_iter(rows.zip(shortened_apart(&labels, LONGEST_TEXT / 2))),
                "are_bare": nodes.iter().all(is_bare),
            })
        };
        nodes.chunk_by(|&a, &b| graph.side_of(a) == graph.side_of(b)).map(of_side).collect()
    }

    /// The rows of a table of nodes.
    fn listed(&self, nodes: &[NodeId]) -> Vec<serde_json::Value> {
        let (graph, clustering) = (&self.model.graph, &self.grouping.clustering);
        let labels = shortened_apart(
            &Vec::from_iter(nodes.iter().map(|&node| graph.label(node))),
            LONGEST_TEXT,
        );
        let row = |(&node, label): (&NodeId, String)| {
            let index = node as usize;
            let clusters = [clustering.clusters[index], self.findings.runners_up[index]];
            let profiles = clusters.map(|cluster| self.findings.profiles.get(cluster as usize));
            json!({
                "row": self.rows[&node],
                "label": label,
                "confidence": clustering.confidences[index],
                "outlier": self.findings.outliers[index],
                "degree": graph.links.degree(node),
                "clusters": profiles.map(|profile| profile.map(|profile| (profile.cluster, &profile.name))),
            })
        };
        nodes.iter().zip(labels).map(row).collect()
    }
}
