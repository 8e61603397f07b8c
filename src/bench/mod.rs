//! Times the shipped kernels on a device, after checking them against the reference.

mod bandwidth;
mod operations;
mod stopwatch;
mod variants;

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use serde::Serialize;

use crate::compute::Backend;
use crate::compute::gpu::AdapterKind;
use crate::device::{Device, DeviceChoice, DeviceRecord, DeviceSettings};
use crate::embed::check;
use crate::embed::skipgram::{Training, reference};
use crate::embed::walk::{self, Walks};
use crate::embed::{Budget, EmbedSettings, Memory, Objective};
use crate::error::Result;
use crate::graph::Graph;
use crate::message::{Message, Setting, message};
use crate::pipeline::Run;
use crate::progress::{Observer, Silent};
use crate::settings::{Method, Settings};
use crate::views::RANK;
use crate::views::check::{QUICK_CHECK, check_views};
use crate::weigh::{Steps, Transitions};
pub use bandwidth::measure as copy_bandwidth;
use operations::{time_neighbours, time_optimiser, time_smoothing};

/// A sweep starts no variant later than this after the benchmark began.
const SWEEP_DEADLINE: Duration = Duration::from_secs(210);
/// The whole job is run if its training should take at most this many timings.
const JOB_TIMINGS: f64 = 10.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Task {
    Walks,
    Negative,
    Hierarchical,
    Smoothing,
    Neighbours,
    Svd,
    Discriminant,
    Optimiser,
    Job,
}

#[derive(Clone, Debug)]
pub struct BenchSettings {
    /// The whole job's; the kernels are timed with its walks and dimensions.
    pub job: Settings,
    pub k: usize,
    pub tasks: Vec<Task>,
    /// Of each timing.
    pub duration: Duration,
    /// Whether to sweep the variants; by default, on hardware GPUs.
    pub sweep: Option<bool>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Timing {
    pub task: Task,
    pub variant: Option<String>,
    pub tokens_per_second: Option<f64>,
    /// Of smoothing, the search for similar nodes, and the products.
    pub rows_per_second: Option<f64>,
    /// True pairs of a centre and a context.
    pub pairs_per_second: Option<f64>,
    /// The least traffic that the work needs; and that over the device's copy bandwidth.
    pub least_bytes_per_second: Option<f64>,
    pub bandwidth_share: Option<f64>,
    /// Of the optimiser and of the whole job.
    pub seconds: Option<f64>,
    /// What the optimiser reached.
    pub modularity: Option<f64>,
}

#[derive(Clone, Debug, Serialize)]
pub struct DeviceReport {
    #[serde(flatten)]
    pub device: DeviceRecord,
    pub copy_bytes_per_second: f64,
    pub timings: Vec<Timing>,
    /// What was not timed, and why.
    pub left_out: Vec<Message>,
    /// The process's peak: on Linux while this device was timed, and elsewhere so far.
    pub peak_memory_bytes: Option<u64>,
    /// The size of the job's tables on a GPU.
    pub gpu_memory_bytes: u64,
}

pub struct Bench<'a> {
    graph: &'a Graph,
    settings: &'a BenchSettings,
    observer: &'a dyn Observer,
    transitions: Transitions,
    started: Instant,
}

impl<'a> Bench<'a> {
    pub fn new(
        graph: &'a Graph,
        settings: &'a BenchSettings,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        settings.job.check()?;
        crate::cluster::check_k(graph, settings.k)?;
        Ok(Self {
            graph,
            settings,
            observer,
            transitions: Transitions::biased(
                &Steps::along(&graph.links, None).directed_as(graph),
                settings.job.bias,
            ),
            started: Instant::now(),
        })
    }

    /// A device that fails its check is an error, and is not timed.
    pub fn run(&self, device: &Device) -> Result<DeviceReport> {
        let (backend, record) = (device.backend(), device.record());
        let memory = Memory::estimate(
            self.graph,
            self.graph.node_count(),
            &self.settings.job.embed,
            backend,
        );
        memory.check(backend)?;
        crate::machine::forget_peak_memory();
        self.observer.note(format!("checking {}: {}", record.kind, record.name));
        let mut outcomes = Vec::new();
        check::check_small(backend, &mut |outcome| outcomes.push(outcome))?;
        let width = self.settings.job.embed.dimensions as usize;
        check_views(backend, QUICK_CHECK, RANK, &mut |outcome| outcomes.push(outcome))?;
        outcomes.iter().try_for_each(|outcome| outcome.require(&record.name))?;

        let mut report = DeviceReport {
            device: record,
            copy_bytes_per_second: 0.0,
            timings: Vec::new(),
            left_out: Vec::new(),
            peak_memory_bytes: None,
            gpu_memory_bytes: memory.gpu,
        };
        let (links, brief) = (&self.graph.links, self.settings.duration / 2);
        for &task in &self.settings.tasks {
            self.observer.note(format!("timing {}", task.name()));
            match task {
                Task::Walks => report.timings.push(self.time_walks(backend)?),
                Task::Negative => self.time_objective(device, Objective::Negative, &mut report)?,
                Task::Hierarchical => {
                    self.time_objective(device, Objective::Hierarchical, &mut report)?
                }
                Task::Smoothing => {
                    report.timings.push(time_smoothing(links, width, backend, brief)?)
                }
                Task::Neighbours => {
                    report.timings.push(time_neighbours(links.node_count(), RANK, backend, brief)?)
                }
                Task::Svd => report.timings.push(operations::time_svd(
                    links.node_count(),
                    RANK,
                    backend,
                    brief,
                )?),
                Task::Discriminant => report.timings.push(operations::time_discriminant(
                    links.node_count(),
                    width,
                    backend,
                    brief,
                )?),
                Task::Optimiser if matches!(device, Device::Gpu(_)) => {
                    report.left_out.push(message!["the optimiser runs on the CPU"])
                }
                Task::Optimiser => {
                    report.timings.push(time_optimiser(links, self.settings.job.embed.seed))
                }
                Task::Job => self.time_job(device, &mut report)?,
            }
        }
        report.peak_memory_bytes = crate::machine::peak_memory();
        // Last, so that its large buffers do not count as the work's memory.
        report.copy_bytes_per_second = copy_bandwidth(backend, self.settings.duration / 4)?;
        for timing in &mut report.timings {
            timing.bandwidth_share =
                timing.least_bytes_per_second.map(|bytes| bytes / report.copy_bytes_per_second);
        }
        Ok(report)
    }

    fn time_walks(&self, backend: Backend<'_>) -> Result<Timing> {
        let walks = Walks::new(&self.transitions, &self.settings.job.embed)?;
        let rate = stopwatch::rate(self.settings.duration / 2, |observer| match backend {
            Backend::Gpu(gpu) => walk::gpu::repeat(&walks, gpu, observer),
            _ => walk::cpu::repeat(&walks, observer),
        })?;
        // Two offsets and a slot are read, and a node is written.
        let bytes = 4 * (3 + self.transitions.slot_words().1);
        Ok(Timing {
            least_bytes_per_second: Some(rate * bytes as f64),
            ..Timing::new(Task::Walks, rate)
        })
    }

    fn time_objective(
        &self,
        device: &Device,
        objective: Objective,
        report: &mut DeviceReport,
    ) -> Result<()> {
        // Enough epochs to fill the time on any device.
        let settings = EmbedSettings { objective, epochs: 1000, ..self.settings.job.embed };
        let walks = Walks::new(&self.transitions, &settings)?;
        let frequencies = walks.frequencies(self.settings.job.device.cpu()?.backend(), &Silent)?;
        let training = Training::new(&walks, &settings, &frequencies);
        report.timings.push(time_training(&training, device, self.settings.duration)?);

        let is_hardware =
            matches!(device, Device::Gpu(gpu) if gpu.adapter.kind() == AdapterKind::Hardware);
        if !self.settings.sweep.unwrap_or(is_hardware) {
            return Ok(());
        }
        for variant in variants::around(device) {
            let name = format!("{}, {}", objective.name(), variant.name);
            if self.started.elapsed() > SWEEP_DEADLINE {
                report.left_out.push(message!["{name}: the sweep's time was up"]);
                continue;
            }
            self.observer.note(format!("timing {name}"));
            check::check_steps(variant.device.backend(), objective)?
                .require(&report.device.name)
                .map_err(|error| error.about(&name))?;

            let timing = time_training(&training, &variant.device, self.settings.duration / 2)?;
            report.timings.push(Timing { variant: Some(variant.name), ..timing });
        }
        Ok(())
    }

    fn time_job(&self, device: &Device, report: &mut DeviceReport) -> Result<()> {
        let job = &self.settings.job;
        let linked = self.graph.links.linked_nodes().count();
        let tokens = match job.method {
            Method::Fused => {
                Budget::new(&job.embed, linked, job.allowance(self.graph, device, true)).tokens()
            }
            _ => job.embed.tokens(linked),
        } as f64;
        let training =
            report.timings.iter().find(|timing| timing.task == job.embed.objective.into());
        let expected =
            training.and_then(|timing| timing.tokens_per_second).map_or(0.0, |rate| tokens / rate);
        if expected > JOB_TIMINGS * self.settings.duration.as_secs_f64() {
            report.left_out.push(message![
                "the whole job would take over {expected:.0} s; ",
                Setting::Only.set_to("job"),
                " runs it"
            ]);
            return Ok(());
        }
        let (graph, started) = (self.graph.clone(), Instant::now());
        // A GPU that fails here must be an error, not a time of the CPU's.
        let mut job = job.clone();
        job.device = DeviceSettings { device: DeviceChoice::Cpu, ..Default::default() };
        Run::new(&job, &Silent)?
            .on(device.clone())
            .compute(graph, Some(self.settings.k..=self.settings.k))?;
        let seconds = started.elapsed().as_secs_f64();
        report
            .timings
            .push(Timing { seconds: Some(seconds), ..Timing::new(Task::Job, tokens / seconds) });
        Ok(())
    }
}

fn time_training(training: &Training<'_>, device: &Device, duration: Duration) -> Result<Timing> {
    let rate = stopwatch::rate(duration, |observer| training.run(device.backend(), 0, observer))?;
    // Counted on the first walks. At the least, a step reads and writes each of its rows once.
    let (mut tokens, mut pairs, mut rows) = (0, 0, 0);
    for step in training.batching.steps(0, 0..training.batching.tiles) {
        let mut touched = BTreeSet::new();
        for walk in step.walks.clone() {
            let length = crate::embed::walk::reference::walk(training.walks, walk).len();
            pairs += step
                .centres_within(length)
                .map(|centre| step.window(walk, length, centre).len() - 1)
                .sum::<usize>();
            touched.extend(
                reference::pairs(training, &step, walk)
                    .iter()
                    .flat_map(|pair| [pair.input, pair.output]),
            );
        }
        tokens += step.tokens();
        rows += touched.len();
    }
    let per_second = |count: usize| rate * count as f64 / tokens as f64;
    Ok(Timing {
        pairs_per_second: Some(per_second(pairs)),
        least_bytes_per_second: Some(per_second(rows * 8 * training.dimensions())),
        ..Timing::new(training.settings.objective.into(), rate)
    })
}

impl Timing {
    fn new(task: Task, tokens_per_second: f64) -> Self {
        Self { tokens_per_second: Some(tokens_per_second), ..Self::of(task) }
    }

    fn of(task: Task) -> Self {
        Self {
            task,
            variant: None,
            tokens_per_second: None,
            rows_per_second: None,
            modularity: None,
            pairs_per_second: None,
            least_bytes_per_second: None,
            bandwidth_share: None,
            seconds: None,
        }
    }
}

impl Task {
    pub const NAMED: [(&str, Self); 9] = [
        ("walks", Self::Walks),
        ("negative", Self::Negative),
        ("hierarchical", Self::Hierarchical),
        ("smoothing", Self::Smoothing),
        ("neighbours", Self::Neighbours),
        ("svd", Self::Svd),
        ("discriminant", Self::Discriminant),
        ("optimiser", Self::Optimiser),
        ("job", Self::Job),
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Walks => "walks",
            Self::Negative => Objective::Negative.name(),
            Self::Hierarchical => Objective::Hierarchical.name(),
            Self::Smoothing => "smoothing",
            Self::Neighbours => "neighbours",
            Self::Svd => "the SVD's products",
            Self::Discriminant => "the discriminant",
            Self::Optimiser => "the optimiser",
            Self::Job => "the whole job",
        }
    }
}

impl From<Objective> for Task {
    fn from(objective: Objective) -> Self {
        match objective {
            Objective::Negative => Self::Negative,
            Objective::Hierarchical => Self::Hierarchical,
        }
    }
}
