//! The commands that ask a saved run a question, and answer in CSV.

use std::path::{Path, PathBuf};

use clap::{Args, value_parser};

use super::console::Console;
use crate::ask::ScoredPair;
use crate::error::Result;
use crate::graph::NodeId;
use crate::model::Model;
use crate::pipeline::Run;
use crate::progress::{Observer, Silent};
use crate::read::listed_nodes;
use crate::settings::Settings;
use crate::write;

#[derive(Debug, Args)]
pub struct Question {
    /// The saved run's folder
    #[arg(value_name = "RUN")]
    saved: PathBuf,
    /// The nodes' ids
    #[arg(value_name = "ID", required_unless_present = "file", allow_negative_numbers = true)]
    ids: Vec<String>,
    /// A file that lists them, or a table that has a column of them; - is standard input
    #[arg(long = "ids", value_name = "FILE")]
    file: Option<PathBuf>,
}

#[derive(Debug, Args)]
pub struct PairQuestion {
    #[command(flatten)]
    question: Question,
    /// How many to list for each node, or for all together
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = value_parser!(u32).range(1..))]
    top: u32,
}

impl Question {
    /// The model, and the nodes that are asked about: without ids, all.
    fn open(
        &self,
        load: fn(&Path) -> Result<Model>,
        console: &Console,
    ) -> Result<(Model, Vec<NodeId>)> {
        let model = load(&self.saved)?;
        let typed: Result<Vec<_>> = self.ids.iter().map(|id| model.graph.node(id)).collect();
        let mut nodes = typed.map_err(|error| error.in_file(&self.saved))?;
        if let Some(file) = &self.file {
            nodes.extend(listed_nodes(file, &model.graph, console)?);
        } else if nodes.is_empty() {
            nodes.clone_from(&model.graph.input_order);
        }
        Ok((model, nodes))
    }

    pub fn explain(&self, console: &Console) -> Result<()> {
        let (model, nodes) = self.open(Model::open, console)?;
        let outcome = Run::new(&Settings::default(), &Silent)?.describe(model);
        let all = outcome.explain(&nodes).map_err(|error| error.in_file(&self.saved))?;
        console.print_with(|output| write::explanations_csv(output, &outcome.model.graph, &all))
    }
}

impl PairQuestion {
    pub fn answer(
        &self,
        ask: impl Fn(&Model, &[NodeId], usize, &dyn Observer) -> Result<Vec<ScoredPair>>,
        console: &Console,
    ) -> Result<()> {
        let (model, nodes) = self.question.open(Model::load, console)?;
        let pairs = ask(&model, &nodes, self.top as usize, console);
        let pairs = pairs.map_err(|error| error.in_file(&self.question.saved))?;
        console.print_with(|output| write::pairs_csv(output, &model.graph, &pairs))
    }
}
