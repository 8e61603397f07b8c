//! Which files a run's folder holds.

use super::{Outcome, Run};
use crate::error::Result;
use crate::model::{FILE_NAME, PROFILES};
use crate::picture::{self, Picture};
use crate::progress::Stage;
use crate::words::count;
use crate::write::{self, Destination, Draft, Export, Fill, Report};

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
            let (mut draft, pictures) = (destination.draft()?, &outcome.map_pictures());
            let (model, graph) = (&outcome.model, &*outcome.model.graph);
            let mut files: Vec<(String, Fill<'_>)> = Vec::new();
            let mut add = |name: &str, fill| files.push((name.to_owned(), fill));
            // The largest first, so that the disk is busy while the rest are made.
            add("embedding.npy", Box::new(|file| write::npy(file, &model.embedding, &graph.input_order)));
            for Picture { name, svg } in pictures {
                add(&format!("{name}.svg"), Box::new(move |file| writeln!(file, "{svg}")));
            }
            if let Some((findings, clustering)) = outcome.findings.as_ref().zip(model.clustering()) {
                add("report.html", Box::new(|file| file.write_all(outcome.report_with(pictures).unwrap_or_default().as_bytes())));
                add(PROFILES, Box::new(|file| write::profiles_csv(file, &findings.profiles)));
                if let Some(levels) = model.levels() {
                    add("levels.csv", Box::new(move |file| write::levels_csv(file, graph, &levels).map(drop)));
                }
                if let Some(changes) = &outcome.record.changes {
                    add("changes.csv", Box::new(|file| write::changes_csv(file, changes)));
                    add("moved.csv", Box::new(|file| write::moved_csv(file, graph, clustering, changes).map(drop)));
                }
            }
            add(FILE_NAME, Box::new(|file| model.write(file)));
            if outcome.findings.is_some() {
                add("clusters.csv", Box::new(|file| write::clusters_csv(file, model).map(drop)));
            }
            add("ids.csv", Box::new(|file| {
                if let escaped @ 1.. = write::ids_csv(file, graph)? {
                    let ids = count(escaped, "id");
                    observer.note(format!("put an apostrophe before {ids} that a spreadsheet would run as a formula"));
                }
                Ok(())
            }));
            draft.write_all(files, observer)?;
            for (_, export) in Export::NAMED.iter().filter(|(_, export)| exports.contains(export)) {
                observer.proceed()?;
                export.write(&mut draft, model)?;
            }
            Ok(draft)
        })
    }
}
