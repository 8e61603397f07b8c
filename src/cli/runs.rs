//! The commands that write a run's folder.

use std::ffi::OsString;
use std::path::Path;

use super::arguments::{GroupingArguments, JobArguments, ResultArguments};
use super::console::Console;
use super::map_arguments::MapArguments;
use super::summary;
use crate::cluster::Clusterer;
use crate::error::Result;
use crate::graph::Graph;
use crate::pipeline::{Goal, Outcome, Run};
use crate::read::{Inputs, ReadSettings};
use crate::settings::{K, Recut, Settings, Sizes};
use crate::write::Destination;

pub struct Runs<'a> {
    console: &'a Console,
    /// As a POSIX shell would take it.
    pub command: Option<String>,
}

impl ResultArguments {
    fn check(&self, graph: &Graph) -> Result<()> {
        self.export.iter().try_for_each(|export| export.check(graph))
    }
}

impl<'a> Runs<'a> {
    pub fn new(words: &[OsString], console: &'a Console) -> Self {
        let words: Vec<_> = words.iter().skip(1).map(|word| word.to_string_lossy()).collect();
        let command =
            shlex::try_join(["kithmap"].into_iter().chain(words.iter().map(|word| &**word)));
        Self { console, command: command.ok() }
    }

    /// Does `work`, and writes its outcome to a folder that holds none of `inputs`.
    fn run<'p>(
        &self,
        settings: &Settings,
        inputs: impl IntoIterator<Item = &'p Path>,
        results: &ResultArguments,
        work: impl FnOnce(&mut Run<'_>) -> Result<Outcome>,
    ) -> Result<()> {
        let destination = Destination::new(&results.folder.output, results.folder.force, inputs)?;
        let mut run = Run::new(settings, self.console)?;
        run.command = self.command.clone();
        let mut outcome = work(&mut run)?;
        run.write(&mut outcome, &destination, &results.export)?;
        self.console.print(&summary::run(&outcome, &results.folder.output))
    }

    fn train(
        &self,
        settings: &Settings,
        (inputs, reading): (&Inputs, &ReadSettings),
        grouping: Option<&GroupingArguments>,
        results: &ResultArguments,
    ) -> Result<()> {
        // The previous run is no input here: its names move to the folder that replaces it.
        self.run(settings, inputs.paths(), results, |run| {
            let mut usual_k = K::Auto;
            if let Some(folder) = grouping.and_then(|grouping| grouping.previous.as_ref()) {
                let previous = run.open(folder)?;
                usual_k = run.follow(&previous).map_err(|error| error.in_file(folder))?;
            }
            let graph = run.read(inputs, reading, None)?;
            results.check(&graph)?;
            let k = grouping.map(|grouping| grouping.k.clone().unwrap_or(usual_k));
            run.compute(graph, k.map_or(Goal::Embedding, Goal::Clusters))
        })
    }

    pub fn embed_or_cluster(
        &self,
        job: &JobArguments,
        grouping: Option<&GroupingArguments>,
        clusterer: Option<Clusterer>,
        sizes: Sizes,
    ) -> Result<()> {
        let input = (&job.input.inputs(), &job.input.reading.settings());
        let settings = Settings { clusterer, sizes, ..job.method.settings(&job.device) };
        self.train(&settings, input, grouping, &job.results)
    }

    pub fn map(&self, map: &MapArguments) -> Result<()> {
        self.train(
            &map.settings(),
            (&map.inputs(), &map.reading.settings()),
            Some(&map.grouping),
            &map.results,
        )
    }

    pub fn recluster(&self, saved: &Path, how: Recut, results: &ResultArguments) -> Result<()> {
        self.run(&Settings::default(), [saved], results, |run| {
            // Only the clusters that stay as they are have a use for their edited names.
            let model =
                if let Recut::Within(..) = how { run.open(saved)? } else { run.load(saved)? };
            results.check(&model.graph)?;
            run.recluster(model, how)
        })
    }

    pub fn assign(
        &self,
        saved: &Path,
        inputs: &Inputs,
        reading: &ReadSettings,
        results: &ResultArguments,
    ) -> Result<()> {
        self.run(&Settings::default(), inputs.paths().chain([saved]), results, |run| {
            let model = run.open(saved)?;
            model.require_grouping().map_err(|error| error.in_file(saved))?;
            let graph = run.read(inputs, reading, Some(&model))?;
            results.check(&graph)?;
            run.assign(&model, graph)
        })
    }
}
