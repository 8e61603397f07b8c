//! Puts together what a run gives back.

use super::Run;
use crate::cluster::fused::Levels;
use crate::model::{MapRecord, Model, Outcome, Record};
use crate::profile::Findings;
use crate::profile::changes::Changes;
use crate::read::RUN_COLUMNS;
use crate::words::{count, quoted_list};

impl Run<'_> {
    pub(super) fn outcome(
        &self,
        mut model: Model,
        findings: Option<Findings>,
        changes: Option<Changes>,
    ) -> Outcome {
        model.origin.commands.extend(self.command.clone());
        if let Some(inspection) = &self.inspection {
            model.origin.reading = inspection.lines(10 * RUN_COLUMNS);
        }
        model.origin.forget_folders();
        model.origin.read_settings = self.read_settings.clone().or(model.origin.read_settings);
        let untrained = model.untrained_nodes();
        let have_links = untrained.iter().any(|&node| model.graph.links.degree(node) > 0);
        let why = if have_links { "that nothing tells from the others" } else { "without a link" };
        let untrained_ids =
            Vec::from_iter(untrained.into_iter().map(|node| model.graph.ids.get(node).to_owned()));
        if !untrained_ids.is_empty() {
            self.observer.note(format!(
                "the vectors of {} {why} mean nothing: {}; untrained_ids in the run's record lists them",
                count(untrained_ids.len(), "node"),
                quoted_list(&untrained_ids, 5)
            ));
        }
        let grouping = model.grouping();
        let support = grouping.and_then(|grouping| grouping.support);
        let levels = grouping.and_then(|grouping| grouping.levels.as_ref());
        let placements = model.clustering().map(|clustering| clustering.placements.iter());
        let record = Record {
            nodes: model.graph.node_count(),
            edges: model.graph.links_as_given().edge_count(),
            k: grouping.map(|grouping| grouping.names.len()),
            structure: support.map(|support| support.structure),
            forced: support.map(|support| support.is_forced),
            levels: levels.map_or(Vec::new(), Levels::counts),
            level: levels.map(|levels| levels.chosen),
            unplaced: placements
                .map(|all| all.filter(|placement| placement.is_arbitrary()).count()),
            untrained_ids,
            k_evidence: grouping.map_or(Vec::new(), |grouping| grouping.k_evidence.clone()),
            contributions: grouping.map_or(Vec::new(), |grouping| grouping.contributions.clone()),
            map: model.map().map(MapRecord::new),
            changes,
            new_nodes: model.new_nodes().map(<[_]>::len),
            refused_nodes: model.refused_count(),
            known: model.known_record(),
            settings: model.settings.clone(),
            commands: model.origin.commands.clone(),
            device: self.device.record(),
            threads: rayon::current_num_threads(),
            devices: self.devices,
            tokens: self.tokens,
            budgeted: model.origin.is_budgeted,
            seconds: self.seconds(),
            metrics: findings.as_ref().map(|findings| findings.metrics.clone()),
            input: self.inspection.clone(),
        };
        Outcome { model, findings, record }
    }
}
