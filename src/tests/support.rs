//! Small graphs, scratch folders and the adapter.

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use crate::compute::Backend;
use crate::compute::gpu::{Adapter, Gpu};
use crate::compute::simd::InstructionSet;
use crate::embed::skipgram::Training;
use crate::embed::walk::Walks;
use crate::embed::{EmbedSettings, Objective};
use crate::graph::Graph;
use crate::progress::Silent;
use crate::read::{self, Inputs, ReadSettings};
use crate::weigh::{Transitions, similarities};
use proptest::test_runner::{Config, RngSeed};

pub const OBJECTIVES: [Objective; 2] = [Objective::Negative, Objective::Hierarchical];

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// The best adapter. Without one, the test fails.
pub fn adapter() -> Adapter {
    static ADAPTER: LazyLock<Adapter> =
        LazyLock::new(|| Adapter::choose(None, None).expect("the shader tests need an adapter"));
    ADAPTER.clone()
}

pub fn gpu() -> Gpu {
    Gpu::open(adapter()).unwrap()
}

pub fn cpu() -> Backend<'static> {
    Backend::Cpu(InstructionSet::best())
}

pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

pub fn weighted(graph: &Graph) -> Transitions {
    Transitions::new(&graph.links, Some(&similarities(graph, 1, 0, &Silent).unwrap()))
}

pub fn with_training<T>(
    graph: &Graph,
    settings: EmbedSettings,
    work: impl FnOnce(Training<'_>) -> T,
) -> T {
    let transitions = weighted(graph);
    let walks = Walks::new(&transitions, &settings).unwrap();
    work(Training::new(&walks, &settings, &walks.frequencies(cpu(), &Silent).unwrap()))
}

pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn file(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        fs::write(self.path(name), contents).unwrap();
        self.path(name)
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn entries(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|e| e.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}

/// The contents of a graph's files. Empty ones are left out.
#[derive(Clone, Copy, Default)]
pub struct Files<'a> {
    pub edges: &'a [u8],
    pub nodes: &'a [u8],
    pub features: &'a [u8],
}

impl<'a> Files<'a> {
    pub fn new(edges: &'a str, nodes: &'a str) -> Self {
        Self { edges: edges.as_bytes(), nodes: nodes.as_bytes(), features: b"" }
    }

    pub fn of(edges: &'a [u8]) -> Self {
        Self { edges, ..Self::default() }
    }

    pub fn read_with(self, settings: &ReadSettings) -> crate::Result<Graph> {
        let scratch = Scratch::new();
        let file =
            |name, contents: &[u8]| (!contents.is_empty()).then(|| scratch.file(name, contents));
        let inputs = Inputs {
            graph: Some(scratch.file("edges", self.edges)),
            nodes: file("nodes", self.nodes),
            features: file("features", self.features),
            ..Inputs::default()
        };
        read::read(&inputs, settings, &Silent).map(|reading| reading.graph)
    }

    #[track_caller]
    pub fn graph(self) -> Graph {
        self.read_with(&ReadSettings::default()).unwrap()
    }

    #[track_caller]
    pub fn is_refused(self, words: &str) {
        let message = self.read_with(&ReadSettings::default()).expect_err(words).to_string();
        assert!(message.contains(words), "expected {words:?} in: {message}");
    }
}

#[track_caller]
pub fn graph(edges: &str, nodes: &str) -> Graph {
    Files::new(edges, nodes).graph()
}

/// The cells of a column as they were written, in sorted id order.
#[track_caller]
pub fn cells<'a>(graph: &'a Graph, name: &str) -> Vec<&'a str> {
    let column = graph.attributes.columns().find(|column| column.schema.name == name).expect(name);
    graph.links.nodes().map(|node| column.texts.get(node).unwrap_or("")).collect()
}

/// The features as `id:name=value`, in sorted order.
pub fn feature_texts(graph: &Graph) -> Vec<String> {
    let features = graph.attributes.features.as_ref().unwrap();
    let row = |node| {
        features.rows.row(node).iter().map(move |&(name, value)| {
            format!("{}:{}={value}", graph.ids.get(node), features.names.get(name))
        })
    };
    graph.links.nodes().flat_map(row).collect()
}

/// The edges as `a-b:weight`, in sorted order.
pub fn edge_texts(graph: &Graph) -> Vec<String> {
    let text = |(a, b, weight)| format!("{}-{}:{weight}", graph.ids.get(a), graph.ids.get(b));
    graph.links.edges().map(text).collect()
}

#[track_caller]
pub fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not {expected}");
}
