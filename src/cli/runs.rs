//! The commands that write a run's folder.

use std::ffi::OsString;
use std::path::Path;

use super::arguments::{JobArguments, KnownArguments, PreviousArguments, ResultArguments};
use super::console::Console;
use super::map_arguments::MapArguments;
use super::summary;
use crate::error::{Error, Result};
use crate::graph::Graph;
use crate::message::{Setting, message};
use crate::model::{Model, Wishes};
use crate::pipeline::{Goal, Outcome, Run};
use crate::read::{Inputs, Labelling, ReadSettings};
use crate::settings::{K, Recut, Settings};
use crate::write::Destination;

pub struct Runs<'a> {
    console: &'a Console,
    /// As a POSIX shell would take it.
    pub command: Option<String>,
    /// The options that were typed.
    given: Vec<String>,
}

/// `None` for the embedding alone; or else the k, if one was given.
type GivenGoal = Option<Option<K>>;

impl ResultArguments {
    fn check(&self, graph: &Graph) -> Result<()> {
        self.export.iter().try_for_each(|export| export.check(graph))
    }
}

impl<'a> Runs<'a> {
    pub fn new(words: &[OsString], given: Vec<String>, console: &'a Console) -> Self {
        let words: Vec<_> = words.iter().skip(1).map(|word| word.to_string_lossy()).collect();
        let command =
            shlex::try_join(["kithmap"].into_iter().chain(words.iter().map(|word| &**word)));
        Self { console, command: command.ok(), given }
    }

    fn wishes(&self, forget: &[String]) -> Result<Wishes> {
        let wishes = Wishes { given: self.given.clone(), forget: forget.to_vec() };
        wishes.check().map(|()| wishes)
    }

    /// A run, and its folder, which holds none of `inputs`.
    fn start<'r, 'p>(
        &'r self,
        settings: &'r Settings,
        inputs: impl IntoIterator<Item = &'p Path>,
        results: &ResultArguments,
    ) -> Result<(Run<'r>, Destination)> {
        let destination = Destination::new(&results.folder.output, results.folder.force, inputs)?;
        let mut run = Run::new(settings, self.console)?;
        run.command = self.command.clone();
        run.replace(&destination);
        Ok((run, destination))
    }

    fn finish(
        &self,
        mut run: Run<'_>,
        mut outcome: Outcome,
        destination: &Destination,
        results: &ResultArguments,
    ) -> Result<()> {
        run.write(&mut outcome, destination, &results.export)?;
        self.console.print(&summary::run(&outcome, &results.folder.output))
    }

    fn train(
        &self,
        given: &Settings,
        (inputs, reading): (&Inputs, &ReadSettings),
        (earlier, known): (&PreviousArguments, &KnownArguments),
        goal: GivenGoal,
        results: &ResultArguments,
    ) -> Result<()> {
        let (settings, wishes) = (std::cell::OnceCell::new(), self.wishes(&earlier.forget)?);
        // The previous run is no input here: its names move to the folder that replaces it.
        let partition = earlier.previous.as_deref().filter(|path| Model::is_other_file(path));
        if partition.is_some() && goal.is_none() {
            let problem =
                message![Setting::Previous, ": a file of clusters has no vectors to keep"];
            return Err(Error::input(problem, "Name a run's folder, or leave it out."));
        }
        let paths = inputs.paths().chain(known.known.as_deref()).chain(partition);
        let (mut run, destination) = self.start(given, paths, results)?;
        let (mut reading, mut usual_k) = (reading.clone(), K::Auto);
        reading.build.columns.known_column =
            known.known_column.clone().filter(|_| known.known.is_none());
        if let Some(folder) = earlier.previous.as_ref().filter(|_| partition.is_none()) {
            let previous = run.open(folder)?;
            reading = previous.inherit_reading(&reading, &wishes, self.console);
            let inherit =
                || previous.inherit_training(given, goal.is_some(), &wishes, self.console);
            run = run.with_settings(settings.get_or_init(inherit))?;
            match goal {
                Some(_) => {
                    usual_k =
                        wishes.k(run.follow(&previous).map_err(|error| error.in_file(folder))?)
                }
                None => run.follow_vectors(&previous),
            }
        }
        let mut graph = run.read(inputs, &reading, None)?;
        run.learn(&mut graph, known.file().as_ref(), &wishes)?;
        if let Some(path) = partition {
            run.follow_partition(&graph, &Labelling::File(path.to_owned(), None))?;
        }
        results.check(&graph)?;
        let goal = goal.map_or(Goal::Embedding, |k| Goal::Clusters(k.unwrap_or(usual_k)));
        let outcome = run.compute(graph, goal)?;
        self.finish(run, outcome, &destination, results)
    }

    pub fn embed_or_cluster(
        &self,
        job: &JobArguments,
        prior: (&PreviousArguments, &KnownArguments),
        goal: GivenGoal,
        settings: &Settings,
    ) -> Result<()> {
        let input = (&job.input.inputs(), &job.input.reading.settings());
        self.train(settings, input, prior, goal, &job.results)
    }

    pub fn map(&self, map: &MapArguments) -> Result<()> {
        self.train(
            &map.settings(),
            (&map.inputs(), &map.reading.settings()),
            (&map.grouping.earlier, &KnownArguments::default()),
            Some(map.grouping.k.clone()),
            &map.results,
        )
    }

    pub fn recluster(
        &self,
        saved: &Path,
        how: Recut,
        known: &KnownArguments,
        results: &ResultArguments,
    ) -> Result<()> {
        let settings = Settings::default();
        let (mut run, destination) =
            self.start(&settings, known.known.as_deref().into_iter().chain([saved]), results)?;
        // Only the clusters that stay as they are have a use for their edited names.
        let mut model = if how.keeps_others() { run.open(saved)? } else { run.load(saved)? };
        known.file().iter().try_for_each(|known| run.relearn(&mut model, known, &how))?;
        results.check(&model.graph)?;
        let outcome = run.recluster(model, how)?;
        self.finish(run, outcome, &destination, results)
    }

    pub fn assign(
        &self,
        saved: &Path,
        inputs: &Inputs,
        reading: &ReadSettings,
        forget: &[String],
        results: &ResultArguments,
    ) -> Result<()> {
        let (settings, wishes) = (Settings::default(), self.wishes(forget)?);
        let (mut run, destination) =
            self.start(&settings, inputs.paths().chain([saved]), results)?;
        let model = run.open(saved)?;
        model.require_grouping().map_err(|error| error.in_file(saved))?;
        let reading = model.inherit_reading(reading, &wishes, self.console);
        let graph = run.read(inputs, &reading, Some(&model))?;
        results.check(&graph)?;
        let outcome = run.assign(&model, graph)?;
        drop(model);
        self.finish(run, outcome, &destination, results)
    }
}
