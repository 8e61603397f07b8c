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
use crate::settings::Settings;
use crate::write;

#[derive(Debug, Args)]
pub struct Question {
    /// The saved run's folder
    #[arg(value_name = "RUN")]
    saved: PathBuf,
    /// The nodes' ids
    #[arg(value_name = "ID", required = true, allow_negative_numbers = true)]
    ids: Vec<String>,
}

#[derive(Debug, Args)]
pub struct PairQuestion {
    #[command(flatten)]
    question: Question,
    /// How many to list for each node
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = value_parser!(u32).range(1..))]
    top: u32,
}

impl Question {
    /// The model, and the nodes that are asked about: without ids, all.
    fn open(&self, load: fn(&Path) -> Result<Model>) -> Result<(Model, Vec<NodeId>)> {
        let model = load(&self.saved)?;
        let nodes = match self.ids.is_empty() {
            true => Ok(model.graph.input_order.clone()),
            false => self.ids.iter().map(|id| model.graph.node(id)).collect(),
        };
        Ok((model, nodes.map_err(|error| error.in_file(&self.saved))?))
    }

    pub fn explain(&self, console: &Console) -> Result<()> {
        let (model, nodes) = self.open(Model::open)?;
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
        let (model, nodes) = self.question.open(Model::load)?;
        let pairs = ask(&model, &nodes, self.top as usize, console);
        let pairs = pairs.map_err(|error| error.in_file(&self.question.saved))?;
        console.print_with(|output| write::pairs_csv(output, &model.graph, &pairs))
    }
}
