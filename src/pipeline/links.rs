//! Settles what the links are, before anything is trained on them.

use super::Run;
use crate::cluster::layer_weights::layer_weights;
use crate::error::Result;
use crate::graph::{ColumnSettings, Graph};
use crate::message::{Setting, message};
use crate::settings::Method;
use crate::words::{quoted, quoted_list, rounded};

impl Run<'_> {
    /// Links a table by its identifiers if it has nothing else to go by, and adds them to the `columns` that
    /// the user has named. Otherwise it only points them out.
    pub(super) fn find_identifiers(
        &self,
        graph: &mut Graph,
        columns: &mut ColumnSettings,
    ) -> Result<()> {
        let schema = &graph.attributes.schema.columns;
        let mut likely = graph.likely_identifiers();
        likely.retain(|&column| {
            !columns.categorical.iter().any(|name| schema[column].is_named(name))
        });
        let names = Vec::from_iter(likely.iter().map(|&column| schema[column].name.clone()));
        if names.is_empty() || graph.two_mode.is_some() {
            return Ok(());
        }
        let option = Setting::LinkBy.set_to([&columns.link_by[..], &names].concat().join(","));
        let in_use = likely.iter().filter(|&&column| schema[column].is_used()).count();
        if graph.is_plain_table()
            && graph.attributes.count() == in_use
            && self.settings.method != Method::Som
        {
            self.observer.note(message![
                "the columns hold identifiers, so the rows that share one are linked, as by ",
                option,
                "; ",
                Setting::Categorical,
                " reads them as categories"
            ]);
            columns.link_by = names;
            return graph.link_by(&likely);
        }
        self.observer.note(message![option, " would link the nodes that share a value there"]);
        Ok(())
    }

    /// Fits the weights of the types that the user has given none, and says what the method cannot heed.
    pub(super) fn weigh_links(&self, graph: &mut Graph) -> Result<()> {
        let method = self.settings.method;
        let given = self.read_settings.as_ref().map_or(&[][..], |it| &it.build.layer_weight);
        if let Some(outward) = &graph.outward {
            let leads_one_way = |(a, b, _): (_, _, f64)| {
                let along = |from, to| {
                    graph.links.arcs(from).start
                        + graph.links.neighbours(from).partition_point(|&it| it < to)
                };
                outward[along(a, b)] != outward[along(b, a)]
            };
            self.observer.note(match method {
                _ if !graph.links.edges().any(leads_one_way) => {
                    message![Setting::Directed, " changes nothing: no edge leads one way"]
                }
                Method::Som => message![
                    Setting::Directed,
                    " changes nothing: a map takes no notice of the edges' directions"
                ],
                _ if method.is_baseline() => message![
                    Setting::Directed,
                    " changes nothing: ",
                    method.name(),
                    " makes no walks"
                ],
                Method::Fused => message![
                    Setting::Directed,
                    " shapes the vectors; the clusters are judged by the links in either direction"
                ],
                _ => message![Setting::Directed, " leads the walks"],
            });
        }
        match method {
            Method::Som if !given.is_empty() => self.observer.note(message![
                Setting::LayerWeight,
                " does not move the nodes of a map, on which each type is a view; see ",
                Setting::ViewWeights
            ]),
            _ if graph.layers.len() < 2 || graph.has_only_identifier_links() => {}
            Method::Som => {}
            Method::Fused => return self.fit_layers(graph, given),
            _ if given.is_empty() => self.observer.note(message![
                method.name(),
                " counts all types of edge alike, unless ",
                Setting::LayerWeight,
                " weighs them"
            ]),
            _ => {}
        }
        Ok(())
    }

    fn fit_layers(&self, graph: &mut Graph, given: &[String]) -> Result<()> {
        let given = graph.given_layer_weights(given)?;
        if given.iter().all(Option::is_some) {
            return Ok(());
        }
        let Some(fitted) = layer_weights(graph, self.settings.embed.seed) else {
            self.observer.note("the edges are too few or too random to weigh their types by, so those without a given weight count alike");
            return Ok(());
        };
        let weights = Vec::from_iter(
            given.into_iter().zip(fitted).map(|(given, fitted)| given.unwrap_or(fitted)),
        );
        let named = || graph.layers.iter().map(|layer| &layer.name).zip(&weights);
        let counted = named()
            .filter(|it| *it.1 > 0.0)
            .map(|(name, &weight)| format!("{} {}", quoted(name), rounded(weight)));
        let left_out = quoted_list(named().filter(|it| *it.1 == 0.0).map(|it| it.0), 64);
        let left_out =
            if left_out.is_empty() { left_out } else { format!("; left out: {left_out}") };
        self.observer.note(format!(
            "an edge's weight by its type: {}{left_out}",
            Vec::from_iter(counted).join(", ")
        ));
        graph.weigh_layers(weights)
    }
}
