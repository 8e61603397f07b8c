//! `report.html`: one page that needs no other file and no network.

mod evidence;
mod nodes;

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
use crate::profile::{Findings, Profile};
use crate::settings::K;
use crate::words::{count, grouped, percent, rounded, shortened, shortened_apart};
use evidence::{AgainstChance, Silhouettes};

/// The page's bytes; and of those, the least that are left for single nodes, and the most that these take.
const PAGE_BYTES: usize = 4_900_000;
const LEAST_NODE_BYTES: usize = 700_000;
const NODE_BYTES: usize = 3_000_000;
/// What a map's pictures leave for the page's text, script and cards.
const TEXT_BYTES: usize = 700_000;
/// What they leave for each node, as far as there is room beside the first.
const BYTES_A_NODE: usize = 100;
/// The characters that are shown of an id or a name.
const LONGEST_TEXT: usize = 80;
/// Where the template leaves room for the nodes. No user's text can spell it, since `<` is escaped.
const NODES_MARK: &str = "<nodes/>";

/// Each after those that it imports.
const MODULES: [&str; 9] = [
    include_str!("../../../assets/report/data.js"),
    include_str!("../../../assets/report/selection.js"),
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
    ) -> Self {
        let (mut nodes, mut rows) = (
            nodes::by_priority(&model.graph, &grouping.clustering, findings, atlas),
            HashMap::new(),
        );
        nodes.retain(|&node| rows.try_insert(node, rows.len()).is_ok());
        Self { model, grouping, findings, changes, atlas, nodes, rows }
    }

    pub fn html(&self) -> String {
        let mut levels = self.model.levels().filter(|levels| levels.len() > 1).unwrap_or_default();
        let tree = nodes::level_tree(&mut levels);
        let chance =
            AgainstChance::new(self.model, self.grouping, self.findings.metrics.modularity);
        // Escaping can make users' text six times as long.
        let pages = [1, 2, 4, 16]
            .into_iter()
            .map(|divisor| self.without_nodes(&tree, chance.as_ref(), divisor));
        let mut page = String::new();
        for shorter in pages {
            page = shorter;
            if page.len() + LEAST_NODE_BYTES <= PAGE_BYTES {
                break;
            }
        }
        let rows = self.node_rows(&levels, PAGE_BYTES.saturating_sub(page.len()).min(NODE_BYTES));
        page.replacen(NODES_MARK, &rows, 1)
    }

    /// With the usual number of profiles, and the usual room for pictures, over `divisor`.
    fn without_nodes(
        &self,
        tree: &[Vec<[u32; 3]>],
        chance: Option<&AgainstChance>,
        divisor: usize,
    ) -> String {
        let Self { model, grouping, findings, atlas, .. } = *self;
        let mut pages = Environment::new();
        pages.add_filter("percent", percent);
        pages.add_filter("hundredths", |number: f64| format!("{number:.2}"));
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
        let page = context! {
                   version => env!("CARGO_PKG_VERSION"),
                   style => include_str!("../../../assets/report/report.css"),
                   script => script(),
                   data => nodes::embeddable(&self.data(profiles, tree)),
                   source => Serde(model.origin.source()),
                   method => Serde(model.settings.method),
                   k => findings.profiles.len(),
                   k_range => Serde(grouping.asked.bounds()),
                   support => Serde(grouping.support.map(|support| support.structure)),
                   is_calibrated => grouping.support.is_some() && model.trained().is_some_and(Trained::judges_by_beliefs_alone) && grouping.classification.is_none()
        || model.validation().is_some_and(|validation| validation.tested > 0),
                   has_rings => model.graph.has_only_identifier_links(),
            has_classes => grouping.classification.is_some(),
                   validation => Serde(model.validation_in_words()),
                   refusals => Serde(model.refusals_in_words()),
                   verdict => Serde(grouping.verdict()),
                   chance => Serde(chance),
                   levels => Serde(grouping.levels.as_ref().map(|levels| (levels.counts(), levels.chosen))),
                   is_k_given => grouping.asked != K::Auto,
                   nodes => model.graph.node_count(),
                   largest => grouping.clustering.sizes[0] as f64 / model.graph.node_count() as f64,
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
    fn data(&self, profiles: &[Profile], tree: &[Vec<[u32; 3]>]) -> serde_json::Value {
        let cluster = |profile: &Profile| {
            json!({
                "number": profile.cluster,
                "name": shortened(&profile.name, 2 * LONGEST_TEXT),
                "size": profile.size,
                "colour": self.atlas.colours.of(profile.cluster),
                "traits": Vec::from_iter(profile.traits.iter().map(|shared| (&shared.phrase, percent(shared.share)))),
            })
        };
        json!({
            "total": self.model.graph.node_count(),
            "clusters": Vec::from_iter(profiles.iter().map(cluster)),
            "levels": tree,
            "chosenLevel": self.grouping.levels.as_ref().map_or(0, |levels| levels.chosen),
            "unitSizes": self.model.map().map_or(Vec::new(), |map| map.hits()),
        })
    }

    /// The medoid and the typical members, each with its label.
    fn typical(&self, profile: &Profile) -> Vec<(usize, String)> {
        let graph = &self.model.graph;
        let nodes = Vec::from_iter(
            [&profile.medoid]
                .into_iter()
                .chain(&profile.typical)
                .filter_map(|id| graph.ids.find(id)),
        );
        let labels = shortened_apart(
            &Vec::from_iter(nodes.iter().map(|&node| graph.label(node))),
            LONGEST_TEXT / 2,
        );
        nodes.iter().map(|node| self.rows[node]).zip(labels).collect()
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
