//! The fused method's stages from a graph to its views.

use super::Run;
use crate::cluster::chance::values_beat_shuffles;
use crate::cluster::coarsen::coarsen;
use crate::cluster::evidence::{DrawKind, Draws};
use crate::cluster::network::Network;
use crate::compute::Backend;
use crate::device::Device;
use crate::embed::check::check_few_steps;
use crate::embed::{self, Budget, Memory};
use crate::error::{Error, Result};
use crate::graph::{Attribute, AttributeKind, Graph};
use crate::message::{Setting, message};
use crate::model::{FusedViews, Trained};
use crate::progress::Stage;
use crate::settings::Settings;
use crate::views::check::{QUICK_CHECK, check_views};
use crate::views::{
    RANK, Spread, UntrainedViews, memory_of_views, nearest_in_sample, similar_nodes, view_of,
};
use crate::weigh::{Balance, Steps, Transitions};
use crate::words::{count, quoted_list};

const MOST_NOTES: usize = 8;
/// Finding a node's similar nodes is about as much work as so many tokens, and smoothing along so
/// many arcs as one.
const TOKENS_A_SEARCH: u64 = 64;
const ARCS_A_TOKEN: u64 = 8;

impl Run<'_> {
    /// Also returns the number of walks from each node.
    pub(super) fn train_views(&mut self, graph: &Graph) -> Result<(Trained, u32)> {
        let (settings, observer) = (self.settings, self.observer);
        let has_features = graph.is_plain_table()
            || graph.is_dense_two_mode()
            || graph.attributes.used().any(|used| used.kind() == AttributeKind::Features);
        let may_coarsen = settings.may_coarsen(graph);
        let budget = |nodes| Budget::new(&settings.embed, nodes, may_coarsen);
        self.prepare_views(graph, &budget(graph.node_count()), has_features)?;

        let (untrained, budget, transitions, spread) = self.stage(Stage::Weigh, |run| {
            let untrained = run.weigh_attributes(graph)?;
            let steps = untrained.steps();
            let stepping = graph.links.nodes().filter(|&node| steps.has_any(node)).count();
            let mut budget = budget(stepping);
            if untrained.features.is_some() {
                budget.halve_dimensions();
            }
            let coarse = (budget.nodes < stepping).then(|| coarse_steps(&steps, &budget));
            let (transitions, spread) = coarse.flatten().unwrap_or_else(|| {
                let transitions = Transitions::biased(&steps.directed_as(graph), settings.bias);
                (transitions, Spread::new(&steps, None, settings.embed.seed))
            });
            Ok((untrained, budget, transitions, spread))
        })?;
        if transitions.node_count() < graph.node_count() {
            observer.note(message![
                "to save time, training is on ",
                count(transitions.node_count(), "small set"),
                " of nodes; ",
                Setting::NumWalks,
                " trains on every node"
            ]);
        }
        let views = self.stage(Stage::Embed, |run| {
            let (parts, tokens) = run.train_on_device(|device| {
                let backend = device.backend();
                let embedding = embed::embed(&transitions, &budget.settings, backend, observer)?;
                Ok((
                    untrained.smooth(embedding.vectors, &spread, backend, observer)?,
                    embedding.tokens,
                ))
            })?;
            drop(transitions);
            run.tokens += tokens;
            (run.devices.skipgram, run.devices.smoothing) =
                (Some(run.device.kind()), Some(run.device.kind()));
            Ok(untrained.into_views(parts, settings.embed.dimensions as usize))
        })?;
        Ok((
            Trained::Fused(Box::new(FusedViews::new(settings, views))),
            budget.settings.walks_a_node(),
        ))
    }

    /// Settles the device, and refuses a job that cannot fit.
    fn prepare_views(&mut self, graph: &Graph, budget: &Budget, has_features: bool) -> Result<()> {
        let (nodes, arcs) = (graph.node_count() as u64, graph.links.targets().len() as u64);
        let searches = if has_features { TOKENS_A_SEARCH * nodes } else { 0 };
        let bias = self.settings.bias;
        self.choose_device(
            budget.tokens() + searches + arcs / ARCS_A_TOKEN,
            &|backend, report| {
                report(check_few_steps(backend, &budget.settings, bias)?);
                check_views(backend, QUICK_CHECK, RANK, report)
            },
        )?;
        let row = u64::from(budget.settings.dimensions).max(RANK as u64);
        self.on_device(|device| {
            let backend = device.backend();
            let mut memory = Memory::estimate(graph, budget.nodes, &budget.settings, backend);
            memory.host += memory_of_views(graph, &budget.settings, has_features);
            if let Backend::Gpu(_) = backend {
                // Smoothing holds three tables of floats, and the steps.
                memory.gpu = memory.gpu.max(12 * row * nodes + 8 * arcs + 20 * nodes);
            }
            memory.check(backend)
        })
    }

    pub(super) fn weigh_attributes<'g>(&mut self, graph: &'g Graph) -> Result<UntrainedViews<'g>> {
        let (&Settings { attribute_weight, embed, .. }, observer) = (self.settings, self.observer);
        let mut balance = Balance::new(graph, attribute_weight, embed.seed);
        for names in balance.share_among_repeats(graph, embed.seed).iter().take(MOST_NOTES) {
            observer.note(format!(
                "these columns repeat each other, so they count once: {}",
                quoted_list(names, 8)
            ));
        }
        if graph.is_plain_table() && attribute_weight.is_none() {
            self.judge_columns_by_words(graph, &mut balance)?;
        }
        observer.proceed()?;
        let mut untrained = UntrainedViews::new(graph, balance, embed.seed);
        if !graph.is_plain_table() {
            self.note_balance(&untrained.balance);
        }
        if let Some(features) = &untrained.features {
            let links_count = untrained.balance.attribute_weight < 1.0;
            let search = |device: &Device| {
                let is_linked = |node| links_count && graph.links.degree(node) > 0;
                similar_nodes(features, is_linked, embed.seed, device.backend(), observer)
            };
            untrained.similar = Some(self.on_device(search)?);
            self.devices.neighbours = Some(self.device.kind());
        }
        if graph.is_plain_table()
            && untrained.similar.as_ref().is_none_or(|similar| similar.edge_count() == 0)
        {
            return Err(Error::input(
                "there are no edges, and no attribute that counts makes some nodes more alike than others",
                message![
                    "Give a graph; or give columns or ",
                    Setting::Features,
                    ", and no ",
                    Setting::AttributeWeight,
                    " of 0."
                ],
            ));
        }
        Ok(untrained)
    }

    /// A table has no links to judge its columns by. Words that hold topics stand in for them.
    fn judge_columns_by_words(&self, graph: &Graph, balance: &mut Balance) -> Result<()> {
        let (seed, nodes) = (self.settings.embed.seed, Vec::from_iter(graph.links.nodes()));
        let holds_topics = |words: Attribute<'_>| {
            let draws = Draws::new(&words.shared_draws(nodes.len()), 1.0, DrawKind::Words);
            values_beat_shuffles(&[&draws], &nodes, seed)
        };
        let mut features =
            graph.attributes.used().filter(|used| used.kind() == AttributeKind::Features);
        if balance.counts(AttributeKind::Column)
            && features.any(holds_topics)
            && let Some(view) = view_of(graph, balance, AttributeKind::Features, seed)
        {
            balance.judge_lone_columns(
                graph,
                &nearest_in_sample(&view, seed, self.observer)?,
                seed,
            );
            let left_out = balance.attributes.iter().filter(|column| column.weight == 0.0);
            let names = Vec::from_iter(left_out.map(|column| &column.name.text));
            if !names.is_empty() {
                let names = quoted_list(names, 8);
                self.observer
                    .note(format!("left out, as they go with nothing else in the table: {names}"));
            }
        }
        Ok(())
    }

    fn note_balance(&self, balance: &Balance) {
        if self.settings.attribute_weight.is_some() {
            return;
        }
        self.note_set_aside(balance.attributes.iter().filter(|attribute| attribute.weight == 0.0));
        match balance.attribute_weight {
            0.0 if !balance.attributes.is_empty() => self.observer.note(message![
                "the attributes did not help, so the links alone count (",
                Setting::AttributeWeight,
                " overrides this)"
            ]),
            1.0 => self.observer.note("the links look random, so the attributes alone count"),
            _ => {}
        }
    }
}

/// The steps between small sets of nodes, as many as the budget allows. `None` if each component
/// has become one set, which leaves nothing to walk along.
fn coarse_steps(steps: &Steps<'_>, budget: &Budget) -> Option<(Transitions, Spread)> {
    let (links, seed) = (Network::of_links(steps.links), budget.settings.seed);
    let network = match steps.jumps {
        Some((similar, share)) => links.joined_with(similar, share),
        None => links,
    };
    let (sets, coarse) = coarsen(network, budget.nodes, seed);
    (coarse.edge_count() > 0).then(|| {
        let transitions = Transitions::along(sets.k, |set| coarse.arcs(set));
        (transitions, Spread::new(steps, Some(&sets.clusters), seed))
    })
}
