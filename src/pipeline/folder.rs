//! Which files a run's folder holds.

use super::{Outcome, Run};
use crate::cluster::fused::Validation;
use crate::error::Result;
use crate::model::{FILE_NAME, PROFILES};
use crate::picture::Atlas;
use crate::profile::tree::Tree;
use crate::progress::{Observer, Stage};
use crate::words::count;
use crate::write::{self, Destination, Draft, Export, Fill, Report, results};

impl Outcome {
    /// The page that explains the clusters, if there are any.
    pub fn report(&self) -> Option<String> {
        let (atlas, tree) = rayon::join(|| Atlas::of(self), || self.tree());
        self.report_with(&atlas?, &tree?)
    }

    fn report_with(&self, atlas: &Atlas, tree: &Tree) -> Option<String> {
        let (model, changes) = (&self.model, self.record.changes.as_ref());
        Some(
            Report::new(model, model.grouping()?, self.findings.as_ref()?, changes, atlas, tree)
                .html(),
        )
    }

    /// The largest first, so that the disk is busy while the rest are made.
    fn files<'a>(
        &'a self,
        atlas: Option<&'a Atlas>,
        tree: Option<&'a Tree>,
        observer: &'a dyn Observer,
    ) -> Vec<(String, Fill<'a>)> {
        let (model, graph) = (&self.model, &*self.model.graph);
        let mut files: Vec<(String, Fill<'a>)> = Vec::new();
        let mut add = |name: &str, fill| files.push((name.to_owned(), fill));
        let order = &graph.input_order;
        add("embedding.npy", Box::new(|file| write::npy(file, &model.embedding, order)));
        for (name, figure) in atlas.iter().flat_map(|atlas| &atlas.map) {
            add(&format!("{name}.svg"), Box::new(move |file| writeln!(file, "{}", figure.svg())));
        }
        if let (Some(findings), Some(clustering), Some(atlas), Some(tree)) =
            (&self.findings, model.clustering(), atlas, tree)
        {
            let report = move || self.report_with(atlas, tree).unwrap_or_default();
            add("report.html", Box::new(move |file| file.write_all(report().as_bytes())));
            add(PROFILES, Box::new(|file| write::profiles_csv(file, &findings.profiles)));
            add(
                "cluster_links.csv",
                Box::new(|file| write::cluster_links_csv(file, graph, clustering)),
            );
            add("tree.csv", Box::new(|file| write::tree_csv(file, tree)));
            if model.grouping().is_some_and(|grouping| grouping.levels.is_some()) {
                add(
                    "levels.csv",
                    Box::new(|file| write::nodes_csv(file, graph, &results::levels(model))),
                );
            }
            if let Some(Validation { mislabelled, label_next, .. }) = model.validation() {
                let fill: Fill<'a> =
                    Box::new(|file| write::mislabelled_csv(file, model, mislabelled).map(drop));
                add("mislabelled.csv", fill);
                let fill: Fill<'a> =
                    Box::new(|file| write::label_next_csv(file, model, label_next).map(drop));
                add("label_next.csv", fill);
            }
            if let Some(changes) = &self.record.changes {
                add("changes.csv", Box::new(|file| write::changes_csv(file, changes)));
                let fill: Fill<'a> =
                    Box::new(|file| write::moved_csv(file, graph, clustering, changes).map(drop));
                add("moved.csv", fill);
            }
        }
        add(FILE_NAME, Box::new(|file| model.write(file)));
        if self.findings.is_some() {
            add(
                "clusters.csv",
                Box::new(|file| write::nodes_csv(file, graph, &results::columns(self))),
            );
        }
        let note = move |escaped| note_escaped(escaped, observer);
        add("ids.csv", Box::new(move |file| write::ids_csv(file, graph).map(note)));
        files
    }
}

fn note_escaped(ids: usize, observer: &dyn Observer) {
    if ids > 0 {
        let ids = count(ids, "id");
        observer.note(format!(
            "put an apostrophe before {ids} that a spreadsheet would run as a formula"
        ));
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
        let (observer, grouping) = (self.observer, outcome.model.grouping());
        if let Some(edited) = destination.edited_names().filter(|_| self.edited.is_none()) {
            edited.require_in(grouping)?;
        }
        self.stage(Stage::Write, |_| {
            let mut draft = destination.draft()?;
            let (atlas, tree) = rayon::join(|| Atlas::of(outcome), || outcome.tree());
            draft.has_edited_names =
                grouping.is_some_and(|grouping| grouping.names.iter().any(|name| name.is_edited));
            draft.write_all(outcome.files(atlas.as_ref(), tree.as_ref(), observer), observer)?;
            for (_, export) in Export::NAMED.iter().filter(|(_, export)| exports.contains(export)) {
                observer.proceed()?;
                export.write(&mut draft, outcome)?;
            }
            Ok(draft)
        })
    }
}
