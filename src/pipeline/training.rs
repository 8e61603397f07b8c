//! The stages from a graph to an embedding.

use std::sync::Arc;

use ndarray::Array2;

use super::Run;
use crate::device::Device;
use crate::embed::check::check_few_steps;
use crate::embed::{self, EmbedSettings, Memory};
use crate::error::Result;
use crate::graph::Graph;
use crate::model::WalkEmbedding;
use crate::progress::Stage;
use crate::settings::{Method, Settings};
use crate::weigh::{self, Relevance, Steps, Transitions};
use crate::words::quoted_list;

/// A column whose assortativity is below this is said to tell sides apart.
const SIDES: f64 = -0.1;

impl Run<'_> {
    /// That of AA-Cluster and DeepWalk.
    pub(super) fn train_walks(&mut self, graph: &Graph) -> Result<WalkEmbedding> {
        self.prepare_walks(graph)?;
        let transitions = self.stage(Stage::Weigh, |run| run.weigh(graph))?;
        let embedding = self.stage(Stage::Embed, |run| run.embed(transitions))?;
        Ok(WalkEmbedding::new(self.settings, Arc::new(embedding)))
    }

    /// A baseline has nothing to train: all its work is in the cut, on the CPU.
    pub(super) fn prepare_baseline(&mut self, graph: &Graph) -> Result<()> {
        let (settings, usual) = (self.settings, Settings::default());
        // Spelling out the usual number of walks changes nothing.
        let num_walks =
            settings.embed.num_walks.filter(|&walks| walks == usual.embed.walks_a_node());
        let embed = EmbedSettings { seed: settings.embed.seed, num_walks, ..usual.embed };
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

    /// Settles the device for walks from every node, and refuses a job that cannot fit.
    pub(super) fn prepare_walks(&mut self, graph: &Graph) -> Result<()> {
        let Settings { embed: settings, bias, .. } = self.settings;
        self.choose_device(
            || Device::adapter_for(settings.tokens(graph.links.linked_nodes().count())),
            &|backend, report| check_few_steps(backend, settings, *bias).map(report),
        )?;
        self.on_device(|device| {
            Memory::estimate(graph, graph.node_count(), settings, device.backend())
                .check(device.backend())
        })
    }

    /// The steps of the method's walks.
    pub(super) fn weigh(&mut self, graph: &Graph) -> Result<Transitions> {
        let Settings { method, hops, bias, embed, .. } = *self.settings;
        let similarities = match method {
            Method::Fused => {
                let untrained = self.weigh_attributes(graph)?;
                return Ok(Transitions::biased(&untrained.steps().directed_as(graph), bias));
            }
            Method::AaCluster if graph.attributes.count() == 0 => {
                self.observer.note("no attribute is in use, so walks follow the links alone");
                None
            }
            Method::AaCluster => Some(weigh::similarities(graph, hops, embed.seed, self.observer)?),
            Method::Deepwalk | Method::SaCluster | Method::Bagc | Method::Leiden | Method::Som => {
                None
            }
        };
        let steps = Steps::along(&graph.links, similarities.as_deref()).directed_as(graph);
        Ok(Transitions::biased(&steps, bias))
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
        let (vectors, tokens) = self.train_on_device(|device| {
            let embedding =
                embed::embed(&transitions, &settings.embed, device.backend(), observer)?;
            Ok((embedding.vectors.into_floats()?, embedding.tokens))
        })?;
        self.tokens += tokens;
        self.devices.skipgram = Some(self.device.kind());
        Ok(vectors)
    }
}
