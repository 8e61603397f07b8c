//! Which files a run's folder holds.

use super::{Outcome, Run};
use crate::error::Result;
use crate::model::{FILE_NAME, PROFILES};
use crate::picture::{self, Picture};
use crate::progress::Stage;
use crate::words::count;
use crate::write::{self, Destination, Draft, Export, Report};

impl Outcome {
    fn map_pictures(&self) -> Vec<Picture> {
        let both = self.model.map().zip(self.model.grouping());
        both.map_or(Vec::new(), |(map, grouping)| {
            picture::map::pictures(&self.model.graph, map, &grouping.clustering, &grouping.names)
        })
    }

    /// The page that explains the clusters, if there are any.
    pub fn report(&self) -> Option<String> {
        self.report_with(&self.map_pictures())
    }

    fn report_with(&self, map_pictures: &[Picture]) -> Option<String> {
        let (model, changes) = (&self.model, self.record.changes.as_ref());
        Report { model, findings: self.findings.as_ref()?, changes, map_pictures }.html()
    }
}

impl Run<'_> {
    /// Writes the outcome of this run, whose seconds then include the writing.
    pub fn write(
        &mut self,
        outcome: &mut Outcome,
        destination: &Destination,
        exports: &[Export],
    ) -> Result<()> {
        let draft = self.draft(outcome, destination, exports)?;
        outcome.record.seconds = self.seconds();
        draft.publish(&outcome.record, self.observer)
    }

    /// All files but `run.json`.
    pub(crate) fn draft<'d>(
        &mut self,
        outcome: &Outcome,
        destination: &'d Destination,
        exports: &[Export],
    ) -> Result<Draft<'d>> {
        let observer = self.observer;
        self.stage(Stage::Write, |_| {
            let (mut draft, pictures) = (destination.draft()?, outcome.map_pictures());
            if let Some(report) = outcome.report_with(&pictures) {
                draft.write("report.html", |file| file.write_all(report.as_bytes()))?;
            }
            for Picture { name, svg } in &pictures {
                draft.write(&format!("{name}.svg"), |file| writeln!(file, "{svg}"))?;
            }
            let (model, graph) = (&outcome.model, &outcome.model.graph);
            if let Some((findings, clustering)) = outcome.findings.as_ref().zip(model.clustering())
            {
                draft.write("clusters.csv", |file| write::clusters_csv(file, model))?;
                draft.write(PROFILES, |file| write::profiles_csv(file, &findings.profiles))?;
                if let Some(levels) = model.levels() {
                    draft.write("levels.csv", |file| write::levels_csv(file, graph, &levels))?;
                }
                if let Some(changes) = &outcome.record.changes {
                    draft.write("changes.csv", |file| write::changes_csv(file, changes))?;
                    draft.write("moved.csv", |file| {
                        write::moved_csv(file, graph, clustering, changes)
                    })?;
                }
            }
            if let escaped @ 1.. = draft.write("ids.csv", |file| write::ids_csv(file, graph))? {
                let ids = count(escaped, "id");
                observer.note(format!(
                    "put an apostrophe before {ids} that a spreadsheet would run as a formula"
                ));
            }
            observer.proceed()?;
            draft.write("embedding.npy", |file| {
                write::npy(file, &model.embedding, &graph.input_order)
            })?;
            observer.proceed()?;
            draft.write(FILE_NAME, |file| model.write(file))?;
            for (_, export) in Export::NAMED.iter().filter(|(_, export)| exports.contains(export)) {
                observer.proceed()?;
                export.write(&mut draft, model)?;
            }
            Ok(draft)
        })
    }
}
