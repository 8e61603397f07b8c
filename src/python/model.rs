//! A run's outcome, as Python holds it.

use std::io::Cursor;
use std::path::PathBuf;
use std::sync::Arc;

use ndarray::Array2;
use numpy::{IntoPyArray, PyArray1, PyArray2};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyType};

use super::input::{GivenLabelling, Input, parse};
use super::job::Job;
use crate::compute::dense;
use crate::error::{Error, Result};
use crate::graph::NodeId;
use crate::message::{Setting, message};
use crate::model::{Model, Wishes};
use crate::pipeline::{Goal, Outcome, Run};
use crate::progress::Silent;
use crate::read::ReadSettings;
use crate::settings::{K, Method, Recut, Settings};
use crate::write::{Destination, Export};

#[pyclass(frozen, module = "kithmap._core")]
pub struct Fitted(pub(super) Arc<Outcome>);

type Origins<'py> = Bound<'py, PyArray1<i64>>;

/// The least and the most clusters, or `"auto"`.
#[derive(FromPyObject)]
enum GivenK {
    Bounds(usize, usize),
    Word(String),
}

impl GivenK {
    fn resolve(self, if_auto: K) -> Result<K> {
        match self {
            Self::Bounds(least, most) => Ok(K::from(least..=most)),
            Self::Word(word) if word == "auto" => Ok(if_auto),
            Self::Word(word) => Err(Error::input(
                message![Setting::K, " cannot be {word:?}"],
                "Give a number, or a range.",
            )),
        }
    }
}

impl Fitted {
    /// Does `work` in a run that trains nothing.
    fn untrained<T: Send + 'static>(
        job: &Job<'_>,
        work: impl FnOnce(&mut Run<'_>) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        job.run(|observer| work(&mut Run::new(&Settings::default(), observer)?))
    }

    /// A value for each node, in the input's order.
    fn per_node<'py, T: numpy::Element>(
        &self,
        py: Python<'py>,
        of: impl Fn(NodeId) -> T,
    ) -> Bound<'py, PyArray1<T>> {
        PyArray1::from_iter(py, self.0.model.graph.input_order.iter().map(|&node| of(node)))
    }
}

/// Python gives all settings in one flat object, in which `objective` may be left to the method.
fn parse_settings(json: &str) -> PyResult<Settings> {
    let mut settings: Settings = parse(json)?;
    if !parse::<serde_json::Value>(json)?["objective"].is_string() {
        settings.embed.objective = settings.method.default_objective();
    }
    if settings.method == Method::Som {
        settings.map = Some(parse(json)?);
    }
    Ok(settings)
}

#[pymethods]
impl Fitted {
    /// From the bytes of a model's file, as pickle does.
    #[new]
    fn new(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        let describe = || {
            Ok(Run::new(&Settings::default(), &Silent)?.describe(Model::read(Cursor::new(bytes))?))
        };
        Ok(Self(Arc::new(py.detach(|| crate::machine::on_threads(None, describe))?)))
    }

    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyType>, (Bound<'py, PyBytes>,))> {
        let mut bytes = Vec::new();
        py.detach(|| self.0.model.write(&mut bytes))?;
        Ok((py.get_type::<Self>(), (PyBytes::new(py, &bytes),)))
    }

    #[staticmethod]
    fn fit<'py>(
        py: Python<'py>,
        job: Job<'py>,
        mut input: Input,
        settings: &str,
        k: Option<GivenK>,
        previous: Option<(PyRef<'py, Self>, Vec<String>, Vec<String>)>,
        has_integer_ids: bool,
    ) -> PyResult<(Self, Origins<'py>)> {
        let previous = previous
            .map(|(fitted, given, forget)| (Arc::clone(&fitted.0), Wishes { given, forget }));
        let mut settings = parse_settings(settings)?;
        let (outcome, origins) = job.run(move |observer| {
            if let Some((previous, wishes)) = &previous {
                settings =
                    previous.model.inherit_training(&settings, k.is_some(), wishes, observer);
            }
            let (mut run, mut usual_k) = (Run::new(&settings, observer)?, K::Auto);
            match &previous {
                Some((previous, wishes)) if k.is_some() => {
                    usual_k = wishes.k(run.follow(&previous.model)?)
                }
                Some((previous, _)) => run.follow_vectors(&previous.model),
                None => {}
            }
            let k = k.map(|k| k.resolve(usual_k)).transpose()?;
            let (known, partition) = (input.known.take(), input.partition.take());
            let (mut graph, origins) = input.read(&mut run, None)?;
            run.learn(&mut graph, known.as_ref(), &previous.map(|it| it.1).unwrap_or_default())?;
            partition.iter().try_for_each(|clusters| run.follow_partition(&graph, clusters))?;
            let mut outcome = run.compute(graph, k.map_or(Goal::Embedding, Goal::Clusters))?;
            outcome.model.origin.has_integer_ids = has_integer_ids && !origins.is_empty();
            Ok((outcome, origins))
        })?;
        Ok((Self(Arc::new(outcome)), origins.into_pyarray(py)))
    }

    /// The reading `options`, as JSON, with this run's in place of those that were not `given`.
    fn inherit_reading(
        &self,
        job: Job<'_>,
        options: &str,
        given: Vec<String>,
        forget: Vec<String>,
    ) -> PyResult<String> {
        let (saved, wishes) = (Arc::clone(&self.0), Wishes { given, forget });
        let options: ReadSettings = parse(options)?;
        job.run(move |observer| {
            wishes.check()?;
            let settings = saved.model.inherit_reading(&options, &wishes, observer);
            let mut options = serde_json::json!(settings);
            options["may_lack"] = settings.build.columns.may_lack.into();
            Ok(options.to_string())
        })
    }

    /// With the names of some clusters, which are known by their numbers, as the user has them now.
    fn renamed(&self, names: Vec<(u32, String)>) -> Self {
        let mut outcome = Outcome::clone(&self.0);
        let names = hashbrown::HashMap::<_, _>::from_iter(names);
        if let Some((grouping, findings)) =
            outcome.model.grouping_mut().zip(outcome.findings.as_mut())
        {
            for (cluster, profile) in findings.profiles.iter_mut().enumerate() {
                if let Some(name) = names.get(&profile.cluster) {
                    grouping.rename(cluster, name.clone());
                    profile.name.clone_from(&grouping.names[cluster].text);
                }
            }
        }
        Self(Arc::new(outcome))
    }

    #[staticmethod]
    fn load(job: Job<'_>, folder: PathBuf) -> PyResult<Self> {
        Self::untrained(&job, move |run| {
            run.open(&folder).map(|model| Self(Arc::new(run.describe(model))))
        })
    }

    fn assign<'py>(
        &self,
        py: Python<'py>,
        job: Job<'py>,
        input: Input,
    ) -> PyResult<(Self, Origins<'py>)> {
        let saved = Arc::clone(&self.0);
        let (outcome, origins) = Self::untrained(&job, move |run| {
            let (graph, origins) = input.read(run, Some(&saved.model))?;
            Ok((run.assign(&saved.model, graph)?, origins))
        })?;
        Ok((Self(Arc::new(outcome)), origins.into_pyarray(py)))
    }

    /// For each node of a graph, in its order: its row in `embedding`.
    fn rows_of(&self, job: Job<'_>, input: Input) -> PyResult<Vec<usize>> {
        let saved = Arc::clone(&self.0);
        Self::untrained(&job, move |run| {
            let ((graph, _), known) = (input.read(run, Some(&saved.model))?, &saved.model.graph);
            let found = saved.model.find_known(&graph)?;
            let rows = known.input_rows();
            let row_of = |node: NodeId| {
                let id = graph.ids.get(node);
                let problem =
                    || format!("the node {} was not in the fitted graph", crate::words::quoted(id));
                let node = found[node as usize]
                    .ok_or_else(|| Error::input(problem(), "Fit on the newer graph."))?;
                Ok(rows[node as usize])
            };
            graph.input_order.iter().map(|&node| row_of(node)).collect()
        })
    }

    fn recluster(
        &self,
        job: Job<'_>,
        k: GivenK,
        sizes: &str,
        picks: (Option<usize>, Option<u32>, Vec<Vec<u32>>),
        resolution: Option<f64>,
        known: Option<GivenLabelling>,
    ) -> PyResult<Self> {
        let saved = Arc::clone(&self.0);
        let (level, within, merge) = picks;
        let how = Recut::new(k.resolve(K::Auto)?, parse(sizes)?, level, within)?
            .at_resolution(resolution)?
            .or_merge(merge)?;
        Self::untrained(&job, move |run| {
            let mut model = saved.model.clone();
            known.into_iter().try_for_each(|known| run.relearn(&mut model, &known.into(), &how))?;
            Ok(Self(Arc::new(run.recluster(model, how)?)))
        })
    }

    fn save(
        &self,
        job: Job<'_>,
        folder: PathBuf,
        force: bool,
        exports: Vec<String>,
        inputs: Vec<PathBuf>,
        former_names: Vec<String>,
    ) -> PyResult<()> {
        let saved = Arc::clone(&self.0);
        Self::untrained(&job, move |run| {
            let find = |name: &String| {
                let found = Export::NAMED
                    .into_iter()
                    .find_map(|(known, export)| (known == name).then_some(export));
                let known = || {
                    format!(
                        "Give any of {}.",
                        crate::words::quoted_list(Export::NAMED.map(|(name, _)| name), 9)
                    )
                };
                found.ok_or_else(|| Error::input(format!("there is no export {name:?}"), known()))
            };
            let exports: Vec<Export> = exports.iter().map(find).collect::<Result<_>>()?;
            exports.iter().try_for_each(|export| export.check(&saved.model.graph))?;
            run.draft(
                &saved,
                &Destination::new(&folder, force, inputs.iter().map(PathBuf::as_path))?
                    .releasing(&former_names),
                &exports,
            )?
            .publish(&saved.record, &Silent)
        })
    }

    fn report(&self, job: Job<'_>) -> PyResult<Option<String>> {
        let saved = Arc::clone(&self.0);
        job.run(move |_| Ok(saved.report()))
    }

    /// What `run.json` holds, with `profiles`, `k_range` (null if none was given), `has_integer_ids` and `reading`.
    fn record(&self) -> String {
        let Outcome { model, findings, record } = &*self.0;
        let mut record = serde_json::json!(record);
        record["profiles"] =
            serde_json::json!(findings.as_ref().map(|findings| &findings.profiles));
        let asked = model.grouping().map(|grouping| &grouping.asked);
        record["k_range"] = serde_json::json!(asked.filter(|&k| *k != K::Auto).map(K::bounds));
        record["has_integer_ids"] = model.origin.has_integer_ids.into();
        record["reading"] = serde_json::json!(model.read_settings());
        record.to_string()
    }

    fn ids(&self) -> Vec<&str> {
        let graph = &self.0.model.graph;
        graph.input_order.iter().map(|&node| graph.ids.get(node)).collect()
    }

    /// In a two-mode graph: each node's side, and its id there.
    fn sides(&self) -> Option<(Vec<&str>, Vec<&str>)> {
        let graph = &self.0.model.graph;
        graph.input_order.iter().map(|&node| graph.side(node)).collect()
    }

    fn embedding<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray2<f32>> {
        let Model { graph, embedding, .. } = &self.0.model;
        py.detach(|| dense::select(embedding.view(), &graph.input_order)).into_pyarray(py)
    }

    fn labels<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyArray1<i64>>> {
        self.0
            .model
            .clustering()
            .map(|clustering| self.per_node(py, |node| clustering.number(node).into()))
    }

    /// For each node, if the run has classes.
    fn classes(&self) -> Option<Vec<Option<&str>>> {
        let model = &self.0.model;
        model.classification()?;
        Some(model.graph.input_order.iter().map(|&node| model.class_of(node)).collect())
    }

    /// Each node's name, if a column names the nodes.
    fn names(&self, rows: Vec<usize>) -> Option<Vec<Option<&str>>> {
        let graph = &self.0.model.graph;
        graph.attributes.name_column?;
        Some(rows.into_iter().map(|row| graph.name(graph.input_order[row])).collect())
    }

    #[staticmethod]
    fn is_other_file(path: PathBuf) -> bool {
        Model::is_other_file(&path)
    }

    fn confidences<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyArray1<f32>>> {
        self.0
            .model
            .clustering()
            .map(|clustering| self.per_node(py, |node| clustering.confidences[node as usize]))
    }

    /// -1 where a node has none.
    fn runners_up<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyArray1<i64>>> {
        let (clustering, findings) = self.0.model.clustering().zip(self.0.findings.as_ref())?;
        let number =
            |node: NodeId| clustering.numbers.get(findings.runners_up[node as usize] as usize);
        Some(self.per_node(py, |node| number(node).map_or(-1, |&number| number.into())))
    }

    fn outliers<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyArray1<f32>>> {
        let findings = self.0.findings.as_ref()?;
        Some(self.per_node(py, |node| findings.outliers[node as usize]))
    }

    /// A row for each node, and a column for each level.
    fn levels<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyArray2<i64>>> {
        let (levels, order) = (self.0.model.levels()?, &self.0.model.graph.input_order);
        let cluster = |(row, level): (usize, usize)| levels[level][order[row] as usize].into();
        Some(Array2::from_shape_fn((order.len(), levels.len()), cluster).into_pyarray(py))
    }

    fn units<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyArray1<i64>>> {
        self.0.model.units().map(|units| self.per_node(py, |node| units[node as usize].into()))
    }
}
