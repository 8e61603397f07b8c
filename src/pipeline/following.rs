//! What a run takes from an earlier one: from the one that it follows, or the one that it replaces.

use std::sync::Arc;

use super::{Goal, Run};
use crate::error::Result;
use crate::graph::Graph;
use crate::message::Setting;
use crate::model::{Model, Space, Trained};
use crate::progress::Stage;
use crate::settings::{K, Settings};
use crate::words::quoted_list;
use crate::write::Destination;

impl<'a> Run<'a> {
    /// The same run with other settings, such as those of [`Model::inherit_training`].
    pub fn with_settings(self, settings: &'a Settings) -> Result<Self> {
        settings.check()?;
        Ok(Self { settings, ..self })
    }

    /// Makes the clusters keep the numbers and names of `previous`, and the vectors its space.
    /// Returns the k that it asked for.
    pub fn follow(&mut self, previous: &Model) -> Result<K> {
        let is_picked = self.previous.insert(Arc::new(previous.as_previous()?)).is_picked;
        self.follow_vectors(previous);
        if is_picked && self.settings.require_fused_cut(Setting::Level).is_ok() {
            return Ok(K::Auto);
        }
        Ok(previous.require_grouping()?.asked.clone())
    }

    /// Keeps the vectors in the space of `previous`, which need have no clusters.
    pub fn follow_vectors(&mut self, previous: &Model) {
        self.space = Some(Space::of(previous));
    }

    /// Carries over the names that were edited in the folder that this run will replace. Work that
    /// cannot keep them is then refused before it starts.
    pub fn replace(&mut self, destination: &Destination) {
        self.edited = destination.edited_names().cloned();
    }

    /// Refuses, before any training, a graph that is not the earlier run's.
    pub(super) fn check_succession(&self, graph: &Graph, goal: &Goal) -> Result<()> {
        if let Some(Space { graph: earlier, .. }) = &self.space {
            graph.find_in(earlier)?;
            for (first, second, how) in [(graph, &**earlier, "now"), (earlier, graph, "no longer")]
            {
                let is_other = |name: &_| {
                    second.attributes.find(name).and_then(|twin| twin.trained_as()).is_none()
                };
                let trained = first.attributes.all().filter(|attribute| {
                    attribute.trained_as().is_some() && attribute.is_described()
                });
                let others = trained.map(|attribute| attribute.name()).filter(is_other);
                let others = quoted_list(others.map(|name| name.text), 8);
                if !others.is_empty() {
                    self.observer
                        .note(format!("unlike in the earlier run, {how} in use: {others}"));
                }
            }
        }
        match (&self.edited, &self.previous, goal) {
            (None, ..) => Ok(()),
            (Some(edited), Some(previous), _) => edited.require_among(&previous.names),
            (Some(edited), None, Goal::Clusters(_)) if graph.succeeds(&edited.earlier.graph) => {
                Ok(())
            }
            (Some(edited), ..) => edited.require_among(&[]),
        }
    }

    pub(super) fn align(&mut self, trained: &mut Trained, graph: &Graph) -> Result<()> {
        if let Some(space) = self.space.take().filter(|_| !trained.method().is_baseline())
            && !self.timed(Stage::Embed, |_| space.take_in(trained, graph))?
        {
            self.observer.note("the vectors have other dimensions than the earlier run's, so they are in a space of their own");
        }
        Ok(())
    }
}
