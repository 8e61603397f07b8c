//! What a run is told beside its graph: some nodes' classes, or another tool's clusters.

use std::sync::Arc;

use super::Run;
use crate::cluster::{Clustering, Placement};
use crate::embed::check_room;
use crate::error::{Error, Result};
use crate::graph::{
    BuildSettings, Classes, Graph, GraphBuilder, MISSING, Source, category_key, means_unknown,
};
use crate::message::{Message, Setting, message};
use crate::model::{Model, Wishes};
use crate::profile::Name;
use crate::profile::changes::Previous;
use crate::read::Labelling;
use crate::settings::{K, Recut, Settings};
use crate::words::{count, grouped, quoted};

/// The work grows with the nodes times the classes.
const MOST_CLASSES: usize = 2000;
/// What is held for each known node and class.
const SCORE_BYTES: usize = 32;
/// Another tool's cluster keeps a number up to this.
const HIGHEST_NUMBER: u32 = 1 << 30;

impl Run<'_> {
    /// Gives a graph that this run has read its `known` classes. Without any, it keeps those of the run
    /// that this one follows, unless the `wishes` say otherwise.
    pub fn learn(
        &self,
        graph: &mut Graph,
        known: Option<&Labelling>,
        wishes: &Wishes,
    ) -> Result<()> {
        if let Some(known) = known {
            let classes = known.known(graph, &self.read_settings.clone().unwrap_or_default())?;
            graph.attributes.leave_out_sources_of(&classes.of_nodes);
            graph.known = Some(classes);
        } else if let Some(Previous { graph: earlier, .. }) = self.previous.as_deref()
            && let Some(before) = &earlier.known
            && graph.known.is_none()
            && !wishes.overrule("known_column")
        {
            graph.keep_known_of(earlier, &graph.find_surely_in(earlier)?);
            let kept = graph.known.as_ref().map_or(0, |known| known.nodes().count());
            self.observer.note(message![
                "of the earlier run's ",
                count(before.nodes().count(), "known node"),
                ", found {kept} again and kept their classes; ",
                Setting::Forget.set_to("known"),
                " clusters without them"
            ]);
        }
        Ok(())
    }

    /// Gives a saved run other `known` classes, before it is cut again in this way.
    pub fn relearn(&self, model: &mut Model, known: &Labelling, how: &Recut) -> Result<()> {
        if let Some(other) = how.setting() {
            return Err(rival_of_known(other));
        }
        let classes = known.known(&model.graph, &model.read_settings())?;
        // A later run is not to go back to the column that these replace.
        model.origin.read_settings.iter_mut().for_each(|it| it.build.columns.known_column = None);
        Arc::make_mut(&mut model.graph).known = Some(classes);
        Ok(())
    }

    /// Makes the clusters of `graph` keep the numbers of another tool's `clusters`, or else take their
    /// labels for names. A negative number is no cluster.
    pub fn follow_partition(&mut self, graph: &Graph, clusters: &Labelling) -> Result<()> {
        let partition =
            clusters.partition(graph, &self.read_settings.clone().unwrap_or_default(), None)?;
        let (found, [ids, labels]) = (&partition.classes, &partition.absent);
        let rows =
            found.nodes().filter_map(|node| Some((graph.ids.get(node), found.name_of(node)?)));
        let is_cluster =
            |label: &str| !means_unknown(label) && !whole(label).is_some_and(i64::is_negative);
        let rows = Vec::from_iter(
            rows.chain(ids.iter().zip(labels.iter())).filter(|row| is_cluster(row.1)),
        );
        if rows.is_empty() {
            let problem = message![Setting::Previous, ": no node is in a cluster"];
            return Err(Error::input(problem, "Give rows of id and cluster."));
        }
        let mut builder = GraphBuilder::new(&BuildSettings::default());
        rows.iter().try_for_each(|(id, _)| builder.node(id, Source::Graph).map(drop))?;
        let earlier = builder.finish(&BuildSettings::default())?;
        let mut cells = vec![None; earlier.node_count()];
        for (id, label) in rows {
            cells[earlier.node(id)? as usize] = Some(label);
        }
        self.previous = Some(Arc::new(as_previous(earlier, Classes::of_cells(cells.into_iter()))));
        Ok(())
    }
}

fn whole(label: &str) -> Option<i64> {
    category_key(label).parse().ok()
}

/// Every node of `graph` has one of the `labels`.
fn as_previous(graph: Graph, labels: Classes) -> Previous {
    let (k, nodes) = (labels.names.len(), graph.node_count());
    let as_number = |label: &str| {
        let number = u32::try_from(whole(label)?).ok()?;
        (number <= HIGHEST_NUMBER && number.to_string() == category_key(label)).then_some(number)
    };
    let (numbers, names): (Vec<u32>, _) = match labels.names.iter().map(as_number).collect() {
        Some(numbers) => (numbers, vec![Name::default(); k]),
        None => (0..).zip(labels.names.iter().map(|label| Name::edited(label.into()))).unzip(),
    };
    let mut medoids = vec![MISSING; k];
    (0..).zip(&labels.of_nodes).for_each(|(node, &cluster)| medoids[cluster as usize] = node);
    Previous {
        graph: Arc::new(graph),
        next_number: numbers.iter().max().map_or(0, |highest| highest + 1),
        clustering: Clustering {
            sizes: crate::metrics::sizes(&labels.of_nodes, k),
            clusters: labels.of_nodes,
            placements: vec![Placement::Links; nodes],
            confidences: vec![1.0; nodes],
            medoids,
            numbers,
        },
        names,
        classes: Vec::new(),
        is_picked: false,
        resolution: None,
    }
}

fn without_known() -> Message {
    message![
        "Leave it out, or make a run without ",
        Setting::Known,
        "; beside ",
        Setting::Previous,
        ", that takes ",
        Setting::Forget.set_to("known"),
        "."
    ]
}

pub(super) fn rival_of_known(other: Setting) -> Error {
    Error::input(
        message!["known classes say what the clusters are, and do not go with ", other],
        without_known(),
    )
}

/// Refuses what cannot be done with a graph's known classes, if it has any.
pub(super) fn check(graph: &Graph, settings: &Settings, k: &K) -> Result<()> {
    let Some(known) = &graph.known else { return Ok(()) };
    settings
        .require_fused_cut(Setting::Known)
        .map_err(|error| error.with_remedy(without_known()))?;
    let rivals = [
        (Setting::Resolution, settings.resolution.is_some()),
        (Setting::MinSize, settings.sizes.min_size.is_some()),
        (Setting::MaxSize, settings.sizes.max_size.is_some()),
    ];
    if let Some((other, _)) = rivals.into_iter().find(|&(_, is_given)| is_given) {
        return Err(rival_of_known(other));
    }
    let classes = known.names.len();
    let most = if *k == K::Auto { classes } else { k.bounds()[1] };
    if most < classes {
        let problem = format!("{} cannot hold {classes} known classes", count(most, "cluster"));
        Err(Error::input(problem, message!["Give a ", Setting::K, " from {classes} up, or none."]))
    } else if most == 1 {
        Err(Error::input(
            format!("all known nodes are of one class, {}", quoted(known.names.get(0))),
            message![
                "Give some nodes of another class too (-1 means unknown); or rank the nodes that are like these, with `similar` and ",
                Setting::Together,
                "."
            ],
        ))
    } else if most > MOST_CLASSES {
        let [most, limit] = [most, MOST_CLASSES].map(|number| grouped(number as u64));
        let problem = format!("that makes {most} classes, and the limit is {limit}");
        Err(Error::input(problem, "Check that the column holds classes, and not ids."))
    } else {
        check_room((SCORE_BYTES * known.nodes().count() * most) as u64)
    }
}
