//! The stages from a graph to a map.

use std::sync::Arc;

use super::Run;
use crate::cluster::fused::groups_in;
use crate::device::{Device, DeviceChoice};
use crate::error::{Error, Result};
use crate::graph::{Attribute, AttributeKind, Csr, Graph};
use crate::machine::check_memory;
use crate::message::{Setting, message};
use crate::model::Trained;
use crate::progress::Stage;
use crate::som::check::check_epoch;
use crate::som::{EXACT_NODES, Form, Grid, MapSettings, MapTraining, Sides, WeightRule};
use crate::views::map::{GraphView, MapView, ViewPlan};
use crate::views::walk_view;
use crate::weigh::{Balance, Relevance, Steps, Transitions};
use crate::words::{count, quoted_list};

/// A node of a batch map is about as much work for a GPU as this many tokens.
const TOKENS_A_NODE: u64 = 40;
/// The exact form takes about as long for each view as the batch form does for hundreds.
const EXACT_VIEWS: usize = 32;

impl Run<'_> {
    /// `k` is the fewest super-clusters that will be asked of it.
    pub(super) fn train_map(&mut self, graph: &mut Graph, k: usize) -> Result<Trained> {
        let (settings, observer, nodes) = (self.settings, self.observer, graph.node_count());
        let asked = &settings.map.clone().unwrap_or_default();
        let grid =
            Grid { sides: asked.grid.unwrap_or(Sides::usual(nodes, k)), topology: asked.topology };
        let matrices = std::mem::take(&mut graph.matrices);
        let mut unrelated = self.timed(Stage::Weigh, |run| run.unrelated_columns(graph, asked, k));
        let names = Vec::from_iter(unrelated.iter().map(|column| column.name.clone()));
        let plan = ViewPlan::new(graph, matrices, &asked.views, &names)?;
        unrelated.retain(|column| !plan.holds(&column.name));
        if !unrelated.is_empty() {
            self.note_set_aside(unrelated.iter());
            observer.note(message!["a column that ", Setting::View, " names is always mapped"]);
        }
        let unmapped = graph
            .attributes
            .used_columns()
            .filter(|column| !plan.holds(&Attribute::Column(*column).name()));
        for column in unmapped.filter(|column| !column.schema.is_in_block) {
            self.inspection
                .iter_mut()
                .for_each(|read| read.leave_out(&column.schema.name, "the map leaves it out"));
        }
        let form = self.choose_form(asked, &plan, nodes);
        check(asked, &plan, form, grid, nodes, k)?;
        if asked.views.graph_view == GraphView::Walks {
            self.prepare_walks(graph)?;
        }

        let views = self.stage(Stage::Weigh, |run| {
            let embed = |links: &Csr| {
                let steps = Steps::along(links, None);
                let mut vectors = run.embed(Transitions::biased(&steps, settings.bias))?;
                walk_view(&mut vectors, &steps);
                Ok(vectors)
            };
            plan.build(form == Form::Exact, settings.embed.seed, embed, observer)
        })?;
        let rule = match &asked.view_weights {
            WeightRule::Fixed(all) => WeightRule::Fixed(
                all.iter()
                    .zip(&views)
                    .filter_map(|(&weight, view)| view.as_ref().map(|_| weight))
                    .collect(),
            ),
            rule => rule.clone(),
        };
        let views: Vec<MapView> = views.into_iter().flatten().collect();
        if views.is_empty() || !rule.is_allowed() {
            return Err(Error::input(
                "all nodes are alike in every view that counts",
                message![
                    "Give attributes that tell them apart. For a tiny or a two-sided graph, try ",
                    Setting::GraphView.set_to("hops"),
                    "."
                ],
            ));
        }
        let training = MapTraining {
            views: &views,
            grid,
            form,
            schedule: asked.schedule,
            rule,
            steps: asked.steps,
            seed: settings.embed.seed,
        };
        if form == Form::Batch {
            self.choose_device(|| Device::adapter_for(TOKENS_A_NODE * nodes as u64), &check_epoch)?;
        } else if matches!(self.device, Device::Gpu(_)) && self.tokens == 0 {
            observer.note("the exact form takes one node at a time, and runs on the CPU");
            self.device = settings.device.cpu()?;
        }
        let (map, embedding) = self.stage(Stage::Embed, |run| {
            run.train_on_device(|device| training.run(device.backend(), observer))
        })?;
        self.devices.neighbours = Some(self.device.kind());
        Ok(Trained::Som { map, embedding: Arc::new(embedding) })
    }

    /// The columns that have nothing to do with the links. Such a column cuts across their groups,
    /// and so at least doubles them. If `k` asks for that many, the user means it to, and none is returned.
    fn unrelated_columns(&self, graph: &Graph, asked: &MapSettings, k: usize) -> Vec<Relevance> {
        let links_judge = asked.views.graph_view != GraphView::None && graph.links.edge_count() > 0;
        // A weight for each view names them all.
        let are_all_named = matches!(asked.view_weights, WeightRule::Fixed(_));
        if !links_judge || are_all_named || graph.attributes.used_columns().next().is_none() {
            return Vec::new();
        }
        let seed = self.settings.embed.seed;
        let mut unrelated = Balance::new(graph, None, seed).attributes;
        unrelated
            .retain(|attribute| attribute.weight == 0.0 && attribute.kind == AttributeKind::Column);
        if unrelated.is_empty() || k <= 2 {
            return unrelated;
        }
        let groups = groups_in(&graph.links, seed);
        if k >= 2 * groups {
            let names = quoted_list(unrelated.drain(..).map(|column| column.name.text), 8);
            let groups = count(groups, "group");
            self.observer.note(format!(
                "the links hold only {groups}, so columns that cut across them count too: {names}"
            ));
        }
        unrelated
    }

    fn choose_form(&self, asked: &MapSettings, plan: &ViewPlan<'_>, nodes: usize) -> Form {
        let device = &self.settings.device;
        let wants_shaders = matches!(device.device, DeviceChoice::Gpu | DeviceChoice::Software)
            || device.adapter.is_some();
        let suits_exact =
            nodes <= EXACT_NODES && plan.names().len() <= EXACT_VIEWS || plan.holds_all_pairs();
        asked.form.unwrap_or(if asked.steps.is_some() || suits_exact && !wants_shaders {
            Form::Exact
        } else {
            Form::Batch
        })
    }
}

/// Refuses, before any work, a map that cannot be made.
fn check(
    asked: &MapSettings,
    plan: &ViewPlan<'_>,
    form: Form,
    grid: Grid,
    nodes: usize,
    k: usize,
) -> Result<()> {
    let (names, units) = (plan.names(), grid.units());
    if names.is_empty() {
        let remedy = message![
            "Give edges, columns that are in use, ",
            Setting::Features,
            ", ",
            Setting::Kernel,
            " or ",
            Setting::Dissimilarity,
            "."
        ];
        return Err(Error::input("there is nothing to map the nodes by", remedy));
    }
    if k > units {
        let problem = format!("cannot make {k} super-clusters of {}", count(units, "unit"));
        return Err(Error::input(
            problem,
            message!["Give a smaller ", Setting::K, ", or a larger ", Setting::Grid, "."],
        ));
    }
    if let WeightRule::Fixed(weights) = &asked.view_weights
        && weights.len() != names.len()
    {
        let (numbers, views) = (count(weights.len(), "number"), count(names.len(), "view"));
        return Err(Error::input(
            message![Setting::ViewWeights, " has {numbers} for {views}"],
            format!("The views are, in order: {}.", quoted_list(names, 100)),
        ));
    }
    let (form_name, remedy) = match form {
        _ if plan.holds_all_pairs() => (
            "all pairs",
            message![
                "Choose ",
                Setting::GraphView.set_to("spectral"),
                ", and give features in place of a matrix."
            ],
        ),
        Form::Exact => ("the exact form", message!["Pass ", Setting::Form.set_to("batch"), "."]),
        Form::Batch => ("the map", message!["Use fewer views, or a machine with more memory."]),
    };
    let bytes = plan.bytes(form == Form::Exact, units);
    check_memory(bytes, remedy)
        .map_err(|error| error.of_input().about(format!("{form_name} of {}", count(nodes, "node"))))
}
