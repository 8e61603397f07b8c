//! The fused method's stages from a graph to its views.

use super::{Goal, Run};
use crate::cluster::chance::values_beat_shuffles;
use crate::cluster::coarsen::coarsen;
use crate::cluster::evidence::{DrawKind, Draws};
use crate::cluster::fused::HeadStart;
use crate::cluster::network::Network;
use crate::compute::Backend;
use crate::compute::gpu::Adapter;
use crate::device::{CARD_FROM_NODES, Device};
use crate::embed::check::check_few_steps;
use crate::embed::{self, Budget, Memory};
use crate::error::{Error, Result};
use crate::graph::{Attribute, AttributeKind, Graph};
use crate::message::{Setting, message};
use crate::model::{FusedViews, Trained};
use crate::progress::{Observer, Stage};
use crate::settings::{K, Settings};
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
    pub(super) fn train_views(&mut self, graph: &Graph, goal: &Goal) -> Result<(Trained, u32)> {
        let (settings, observer) = (self.settings, self.observer);
        // The CPU that takes over from a card has its own budget.
        let allowance =
            |device: &Device| settings.allowance(graph, device, *goal != Goal::Embedding);
        self.prepare_views(graph, |device| {
            Budget::new(&settings.embed, graph.node_count(), allowance(device))
        })?;
        let untrained = self.stage(Stage::Weigh, |run| run.weigh_attributes(graph))?;
        self.stage(Stage::Embed, |run| {
            let steps = untrained.steps();
            let stepping = graph.links.nodes().filter(|&node| steps.has_any(node)).count();
            let train = |device: &Device| {
                let budget = match untrained.features {
                    Some(_) => {
                        Budget::beside_features(&settings.embed, stepping, allowance(device))
                    }
                    None => Budget::new(&settings.embed, stepping, allowance(device)),
                };
                let backend = device.backend();
                let coarse =
                    (budget.nodes < stepping).then(|| coarse_steps(&steps, &budget, observer));
                let (transitions, spread) = coarse.flatten().unwrap_or_else(|| {
                    let transitions = Transitions::biased(&steps.directed_as(graph), settings.bias);
                    (transitions, Spread::new(&steps, None, settings.embed.seed))
                });
                let embedding = embed::embed(&transitions, &budget.settings, backend, observer)?;
                drop(transitions);
                let parts = untrained.smooth(embedding.vectors, &spread, backend, observer)?;
                Ok((parts, embedding.tokens, budget.settings.walks_a_node()))
            };
            let can_start = *goal == Goal::Clusters(K::Auto)
                && settings.clusterer.is_none()
                && untrained.similar.is_none()
                && !graph.has_only_identifier_links()
                && untrained.balance.attribute_weight < 1.0;
            let (is_idle, mut head_start) = (run.device.is_card(), None);
            let (parts, tokens, walks) = rayon::in_place_scope(|scope| {
                let (balance, seed) = (&untrained.balance, settings.embed.seed);
                let found = &mut head_start;
                scope.spawn(move |_| {
                    *found =
                        can_start.then(|| HeadStart::new(graph, balance, seed, is_idle, observer))
                });
                run.train_on_device(train)
            })?;
            let head_start = head_start.transpose()?.into();
            run.tokens += tokens;
            (run.devices.skipgram, run.devices.smoothing) =
                (Some(run.device.kind()), Some(run.device.kind()));
            let views = untrained.into_views(parts, settings.embed.dimensions as usize);
            Ok((
                Trained::Fused(Box::new(FusedViews {
                    head_start,
                    ..FusedViews::new(settings, views)
                })),
                walks,
            ))
        })
    }

    /// Settles the device, and refuses a job that cannot fit.
    fn prepare_views(&mut self, graph: &Graph, budget: impl Fn(&Device) -> Budget) -> Result<()> {
        let has_features = graph.is_plain_table()
            || graph.is_dense_two_mode()
            || graph.attributes.used().any(|used| used.kind() == AttributeKind::Features);
        let (nodes, arcs) = (graph.node_count() as u64, graph.links.targets().len() as u64);
        let searches = if has_features { TOKENS_A_SEARCH * nodes } else { 0 };
        let (bias, usual) = (self.settings.bias, budget(&self.device));
        let find = || {
            let card = (graph.node_count() >= CARD_FROM_NODES).then(Adapter::discrete).flatten();
            card.or_else(|| Device::adapter_for(usual.tokens() + searches + arcs / ARCS_A_TOKEN))
        };
        self.choose_device(find, &|backend, report| {
            report(check_few_steps(backend, &usual.settings, bias)?);
            check_views(backend, QUICK_CHECK, RANK, report)
        })?;
        let row = u64::from(usual.settings.dimensions).max(RANK as u64);
        self.on_device(|device| {
            let (backend, budget) = (device.backend(), budget(device));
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
        if graph.has_only_identifier_links() && attribute_weight.is_none() {
            // Identifiers are the links that the user wants, however random they look.
            balance.attribute_weight = balance.attribute_weight.min(0.5);
        }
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
        let mut untrained = self.on_device(|device| {
            UntrainedViews::new(graph, balance.clone(), embed.seed, device.backend())
        })?;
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
            && let Some(view) =
                view_of(graph, balance, AttributeKind::Features, seed, Backend::cpu())?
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
fn coarse_steps(
    steps: &Steps<'_>,
    budget: &Budget,
    observer: &dyn Observer,
) -> Option<(Transitions, Spread)> {
    let (links, seed) = (Network::of_links(steps.links), budget.settings.seed);
    let network = match steps.jumps {
        Some((similar, share)) => links.joined_with(similar, share),
        None => links,
    };
    let (sets, coarse) = coarsen(network, budget.nodes, seed);
    (coarse.edge_count() > 0).then(|| {
        observer.note(message![
            "to save time, training is on ",
            count(sets.k, "small set"),
            " of nodes; ",
            Setting::NumWalks,
            " trains on every node"
        ]);
        let transitions = Transitions::along(sets.k, |set| coarse.arcs(set));
        (transitions, Spread::new(steps, Some(&sets.clusters), seed))
    })
}
