//! Made-up data of each kind, with known groups. With one group, there is nothing to find.

use std::fmt::Write;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::graph::Graph;
use crate::pipeline::{Outcome, Run};
use crate::progress::Silent;
use crate::read::{self, Inputs, ReadSettings};
use crate::settings::{K, Settings};
use crate::tests::support::Scratch;

pub fn cluster(graph: &Graph) -> Outcome {
    cluster_into(graph, K::Auto)
}

pub fn cluster_into(graph: &Graph, k: K) -> Outcome {
    Run::new(&Settings::default(), &Silent).unwrap().compute(graph.clone(), k).unwrap()
}

/// Rows without edges, each with its group.
pub struct Table {
    pub header: String,
    pub rows: Vec<(u32, String)>,
}

impl Table {
    pub fn new(header: &str, rows: impl Iterator<Item = (u32, String)>) -> Self {
        Self { header: header.to_owned(), rows: rows.collect() }
    }

    pub fn text(&self) -> String {
        let rows = self.rows.iter().enumerate().map(|(id, (_, cells))| format!("{id},{cells}\n"));
        format!("id,{}\n{}", self.header, String::from_iter(rows))
    }

    pub fn graph(&self) -> Graph {
        let scratch = Scratch::new();
        let inputs =
            Inputs { nodes: Some(scratch.file("nodes.csv", self.text())), ..Inputs::default() };
        let graph = read::read(&inputs, &ReadSettings::default(), &Silent).unwrap().graph;
        Graph { labels: Some(self.rows.iter().map(|&(group, _)| group).collect()), ..graph }
    }

    /// The groups take turns, and a longer table starts with the rows of a shorter one.
    pub fn drawn(
        (seed, rows, groups): (u64, usize, u32),
        (prefix, columns): (&str, usize),
        mut cell: impl FnMut(u32, usize, &mut ChaCha8Rng) -> String,
    ) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let row = |group| {
            (
                group,
                Vec::from_iter((0..columns).map(|column| cell(group, column, &mut random)))
                    .join(","),
            )
        };
        let header = Vec::from_iter((0..columns).map(|column| format!("{prefix}{column}")));
        Self::new(&header.join(","), (0..groups).cycle().take(rows).map(row))
    }
}

pub fn normal(random: &mut ChaCha8Rng) -> f64 {
    (0..12).map(|_| random.random::<f64>()).sum::<f64>() - 6.0
}

/// In each column, the groups lie in a row, so many standard deviations apart.
pub fn blobs(seed: u64, rows: usize, groups: u32, columns: usize, apart: f64) -> Table {
    Table::drawn((seed, rows, groups), ("x", columns), |group, column, random| {
        format!("{:.4}", apart * f64::from((group + column as u32) % groups) + normal(random))
    })
}

pub fn categories(seed: u64, rows: usize, groups: u32, columns: usize, noise: f64) -> Table {
    Table::drawn((seed, rows, groups), ("c", columns), |group, _, random| {
        format!("v{}", if random.random_bool(noise) { random.random_range(0..3) } else { group })
    })
}

/// Twelve words each, from the group's thirty, or with the chance `noise` from all.
pub fn texts(seed: u64, rows: usize, groups: u32, noise: f64) -> Table {
    Table::drawn((seed, rows, groups), ("text", 1), |group, _, random| {
        let word = |_| {
            let topic = if random.random_bool(noise) { random.random_range(0..5) } else { group };
            let number = 30 * topic as usize + random.random_range(0..30);
            let [first, second] =
                [number / 13, number % 13].map(|at| char::from(b"bdfgklmnprtvz"[at]));
            format!("{first}a{second}ox")
        };
        Vec::from_iter((0..12).map(word)).join(" ")
    })
}

/// Groups of these sizes, with ids in their order. Each node starts `links` links, of which the share
/// `noise` lead anywhere.
pub fn planted_edges(seed: u64, sizes: &[usize], links: usize, noise: f64) -> String {
    let (mut random, mut edges, mut first) = (ChaCha8Rng::seed_from_u64(seed), String::new(), 0);
    for &size in sizes {
        for node in (first..first + size).flat_map(|node| vec![node; links]) {
            let among =
                if random.random_bool(noise) { 0..sizes.iter().sum() } else { first..first + size };
            writeln!(edges, "{node},{}", random.random_range(among)).unwrap();
        }
        first += size;
    }
    edges
}

pub fn clique(nodes: std::ops::Range<usize>) -> String {
    let first = nodes.start;
    nodes.flat_map(|a| (first..a).map(move |b| format!("{a},{b}\n"))).collect()
}
