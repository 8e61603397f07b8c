//! The stages from a graph to an embedding.

use std::sync::Arc;

use ndarray::Array2;

use super::Run;
use crate::device::Device;
use crate::embed::{self, EmbedSettings, Memory};
use crate::error::Result;
use crate::graph::{AttributeKind, Graph};
use crate::message::{Setting, message};
use crate::model::{FusedViews, WalkEmbedding};
use crate::progress::Stage;
use crate::settings::{Method, Settings};
use crate::views::{RANK, UntrainedViews};
use crate::weigh::{self, Balance, Relevance, Steps, Transitions};
use crate::words::quoted_list;

const MOST_NOTES: usize = 8;
/// A column whose assortativity is below this is said to tell sides apart.
const SIDES: f64 = -0.1;

impl Run<'_> {
    /// The fused method's training.
    pub(super) fn train_views(&mut self, graph: &Graph) -> Result<FusedViews> {
        let settings = self.settings;
        self.prepare(graph, fused_bytes(graph, settings.embed.dimensions))?;
        let (transitions, untrained) = self.stage(Stage::Weigh, |run| run.weigh_fused(graph))?;
        self.stage(Stage::Embed, |run| {
            let views = untrained.into_views(run.embed(transitions)?);
            let joined = Arc::new(views.joined());
            Ok(FusedViews::new(settings, views, Some(joined)))
        })
    }

    /// That of AA-Cluster and DeepWalk.
    pub(super) fn train_walks(&mut self, graph: &Graph) -> Result<WalkEmbedding> {
        self.prepare(graph, 0)?;
        let transitions = self.stage(Stage::Weigh, |run| run.weigh(graph))?;
        let embedding = self.stage(Stage::Embed, |run| run.embed(transitions))?;
        Ok(WalkEmbedding::new(self.settings, Arc::new(embedding)))
    }

    /// A baseline has nothing to train: all its work is in the cut, on the CPU.
    pub(super) fn prepare_baseline(&mut self, graph: &Graph) -> Result<()> {
        let (settings, usual) = (self.settings, Settings::default());
        let embed = EmbedSettings { seed: settings.embed.seed, ..usual.embed };
        let is_usual =
            (settings.embed, settings.bias, settings.hops) == (embed, usual.bias, usual.hops);
        if !is_usual || graph.outward.is_some() || matches!(self.device, Device::Gpu(_)) {
            self.observer.note(format!(
                "{} makes no walks and runs on the CPU, so training options, the device and the edges' directions do not count",
                settings.method.name()
            ));
        }
        self.device = settings.device.cpu()?;
        Ok(())
    }

    /// Settles the device, and refuses a job that cannot fit beside `other_bytes`.
    pub(super) fn prepare(&mut self, graph: &Graph, other_bytes: u64) -> Result<()> {
        let settings = self.settings;
        self.choose_device(settings.embed.tokens(graph.links.linked_nodes().count()));
        self.on_device(|device| {
            let mut memory = Memory::estimate(graph, &settings.embed, device.backend());
            memory.host += other_bytes;
            memory.check(device.backend())
        })
    }

    /// The steps of the method's walks.
    pub(super) fn weigh(&self, graph: &Graph) -> Result<Transitions> {
        let Settings { method, hops, bias, embed, .. } = *self.settings;
        let similarities = match method {
            Method::Fused => return self.weigh_fused(graph).map(|(transitions, _)| transitions),
            Method::AaCluster if graph.attributes.count() == 0 => {
                self.observer.note("no attribute is in use, so walks follow the links alone");
                None
            }
            Method::AaCluster => Some(weigh::similarities(graph, hops, embed.seed, self.observer)?),
            Method::Deepwalk | Method::SaCluster | Method::Bagc | Method::Som => None,
        };
        let steps = Steps::along(&graph.links, similarities.as_deref()).directed_as(graph);
        Ok(Transitions::biased(&steps, bias))
    }

    fn weigh_fused<'g>(&self, graph: &'g Graph) -> Result<(Transitions, UntrainedViews<'g>)> {
        let Settings { attribute_weight, bias, embed, .. } = *self.settings;
        let mut balance = Balance::new(graph, attribute_weight, embed.seed);
        for names in balance.share_among_repeats(graph, embed.seed).iter().take(MOST_NOTES) {
            self.observer.note(format!(
                "these columns repeat each other, so they count once: {}",
                quoted_list(names, 8)
            ));
        }
        let untrained = UntrainedViews::new(graph, balance, embed.seed, self.observer)?;
        self.note_balance(&untrained.balance);
        Ok((Transitions::biased(&untrained.steps(), bias), untrained))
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

    /// Says which attributes do not count, and why.
    pub(super) fn note_set_aside<'r>(&self, attributes: impl Iterator<Item = &'r Relevance>) {
        let (sides, unrelated): (Vec<_>, Vec<_>) =
            attributes.partition(|attribute| attribute.assortativity < SIDES);
        for (attributes, reason) in [
            (unrelated, "linked nodes are no more alike in them than others"),
            (sides, "links mostly join nodes that differ in them"),
        ] {
            if !attributes.is_empty() {
                let names = quoted_list(attributes.iter().map(|attribute| &attribute.name.text), 8);
                self.observer.note(format!("left out, as {reason}: {names}"));
            }
        }
    }

    pub(super) fn embed(&mut self, transitions: Transitions) -> Result<Array2<f32>> {
        let (settings, observer) = (self.settings, self.observer);
        let embedding = self.train_on_device(|device| {
            embed::embed(&transitions, &settings.embed, device.backend(), observer)
        })?;
        self.tokens += embedding.tokens;
        Ok(embedding.vectors)
    }
}

/// What the fused method's views take, and its last step's copies of the links and messages along them.
fn fused_bytes(graph: &Graph, dimensions: u32) -> u64 {
    const BYTES_AN_ARC: u64 = 48;
    let (nodes, attributes) = (graph.node_count(), &graph.attributes);
    let has_features = attributes.used().any(|used| used.kind() == AttributeKind::Features);
    let views = 3 * usize::from(attributes.count() > 0) + usize::from(has_features);
    let values = views * RANK + dimensions as usize;
    4 * nodes as u64 * values as u64 + BYTES_AN_ARC * graph.links.targets().len() as u64
}
