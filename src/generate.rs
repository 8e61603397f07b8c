//! Graphs with planted groups, which both the links and the columns hint at.

use hashbrown::HashSet;
use rand::RngExt;
use rand::seq::SliceRandom;
use serde::Serialize;

use crate::compute::rng::{Key, Purpose, below, sequence, unit};
use crate::error::{Error, Result, check_range};
use crate::graph::number::DecimalHint;
use crate::graph::{BuildSettings, EdgeKind, Graph, GraphBuilder, MAX_EDGES, MAX_NODES, Source};
use crate::message::{Setting, message};

/// After this many repeats in a row a group is taken to be full, and any pair will do.
const PATIENCE: u32 = 32;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Planted {
    pub nodes: u32,
    pub edges: u32,
    pub groups: u32,
    /// The share of edges whose second end is drawn from the whole graph.
    pub link_noise: f64,
    /// Every fourth column is numeric; the others are categorical.
    pub columns: u32,
    /// The share of cells that follow a random group instead of the node's own.
    pub column_noise: f64,
    /// This many of the edges join node 0 to the next nodes.
    pub hub_degree: u32,
    pub seed: u64,
}

/// A generated graph. Its ids are the numbers from 0, which say nothing about the groups.
#[derive(Clone, Debug)]
pub struct Generated {
    pub settings: Planted,
    pub edges: Vec<[u32; 2]>,
    pub groups: Vec<u32>,
    cell_key: Key,
}

impl Planted {
    pub fn new(nodes: u32, edges: u32, groups: u32) -> Self {
        Self {
            nodes,
            edges,
            groups,
            link_noise: 0.2,
            columns: 4,
            column_noise: 0.3,
            hub_degree: 0,
            seed: 0,
        }
    }

    pub fn check(&self) -> Result<()> {
        check_range(Setting::Nodes, self.nodes, 2..=MAX_NODES as u32)?;
        let pairs = u64::from(self.nodes) * u64::from(self.nodes - 1) / 2;
        check_range(Setting::Edges, self.edges, 1..=pairs.min(MAX_EDGES as u64) as u32)?;
        check_range(Setting::K, self.groups, 1..=self.nodes)?;
        check_range(Setting::Columns, self.columns, 0..=1000)?;
        check_range(Setting::HubDegree, self.hub_degree, 0..=self.edges.min(self.nodes - 1))?;
        for (setting, share) in
            [(Setting::LinkNoise, self.link_noise), (Setting::ColumnNoise, self.column_noise)]
        {
            if !(0.0..=1.0).contains(&share) {
                return Err(Error::input(
                    message![setting, " cannot be {share}"],
                    "Give a share from 0 to 1.",
                ));
            }
        }
        let bytes = 8 * u64::from(self.nodes) + 30 * u64::from(self.edges);
        crate::machine::check_memory(bytes, "Ask for fewer nodes and edges.")
    }

    pub fn generate(&self) -> Result<Generated> {
        self.check()?;
        let mut random = sequence(self.seed, Purpose::Generate, 0);
        // The node at index p of this list is in group p mod k.
        let mut shuffled: Vec<u32> = (0..self.nodes).collect();
        shuffled.shuffle(&mut random);
        let mut groups = vec![0; shuffled.len()];
        for (index, &node) in (0..).zip(&shuffled) {
            groups[node as usize] = index % self.groups;
        }

        let mut edges: Vec<_> = (1..=self.hub_degree).map(|node| [0, node]).collect();
        let mut seen = HashSet::with_capacity(self.edges as usize);
        seen.extend(edges.iter().copied());
        let mut repeats = 0;
        while edges.len() < self.edges as usize {
            // Each node starts an edge first, so that none is left without while edges last.
            let turn = edges.len() as u32 - self.hub_degree;
            let from = if turn < self.nodes && repeats < PATIENCE {
                turn
            } else {
                random.random_range(0..self.nodes)
            };
            let group = groups[from as usize];
            let index = if repeats >= PATIENCE || random.random_bool(self.link_noise) {
                random.random_range(0..self.nodes)
            } else {
                group
                    + self.groups
                        * random.random_range(0..(self.nodes - group).div_ceil(self.groups))
            };
            let to = shuffled[index as usize];
            if from != to && seen.insert([from.min(to), from.max(to)]) {
                edges.push([from, to]);
                repeats = 0;
            } else {
                repeats += 1;
            }
        }
        Ok(Generated {
            settings: *self,
            edges,
            groups,
            cell_key: Key::new(self.seed, Purpose::Generate, 1),
        })
    }

    /// The graph as it would be read from its files, with the groups as labels.
    pub fn graph(&self) -> Result<Graph> {
        let generated = self.generate()?;
        let mut builder = GraphBuilder::default();
        for name in generated.column_names() {
            builder.table.add_column(&name, DecimalHint::Unknown);
        }
        for node in 0..self.nodes {
            builder.node(&node.to_string(), Source::NodeTable)?;
            for column in 0..self.columns {
                builder.set_cell(column as usize, node, &generated.cell(node, column))?;
            }
        }
        generated
            .edges
            .iter()
            .try_for_each(|&ends| builder.edge(ends, None, EdgeKind::default()))?;
        let mut graph = builder.finish(&BuildSettings::default())?;
        graph.labels = Some(generated.groups);
        Ok(graph)
    }
}

fn is_numeric(column: u32) -> bool {
    column % 4 == 3
}

impl Generated {
    pub fn column_names(&self) -> impl Iterator<Item = String> {
        let name = |column| {
            format!("{}_{}", if is_numeric(column) { "level" } else { "kind" }, column + 1)
        };
        (0..self.settings.columns).map(name)
    }

    pub fn cell(&self, node: u32, column: u32) -> String {
        let draw = |number: u32| self.cell_key.draw(node, 3 * column + number);
        let group = match f64::from(unit(draw(0))) < self.settings.column_noise {
            true => below(draw(1), self.settings.groups),
            false => self.groups[node as usize],
        };
        match is_numeric(column) {
            true => format!("{group}.{:02}", below(draw(2), 100)),
            false => format!("v{}", (group + column) % self.settings.groups),
        }
    }
}
