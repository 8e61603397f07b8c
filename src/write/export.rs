//! Other tools' formats, which a run writes on request.

use std::io::{self, Write};

use ndarray::Array2;
use rayon::prelude::*;

use super::drawn_graph::DrawnGraph;
use super::{Draft, graph_xml, parquet, results, tables};
use crate::error::{Error, Result};
use crate::graph::{Graph, NodeId};
use crate::message::{Setting, message};
use crate::model::Outcome;
use crate::words::quoted;

/// A file that a run's folder holds only on request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Export {
    Word2vec,
    Parquet,
    Graphml,
    Gexf,
    Layout,
}

impl Export {
    pub(crate) const NAMED: [(&str, Self); 5] = [
        ("word2vec", Self::Word2vec),
        ("parquet", Self::Parquet),
        ("graphml", Self::Graphml),
        ("gexf", Self::Gexf),
        ("layout", Self::Layout),
    ];

    /// Refuses, before any training, a graph that the format cannot hold.
    pub fn check(self, graph: &Graph) -> Result<()> {
        let (found, fault, remedy) = match self {
            Self::Parquet | Self::Layout => return Ok(()),
            Self::Word2vec => (
                graph.ids.iter().find(|id| id.contains(char::is_whitespace)),
                "word2vec text cannot hold the id",
                message![
                    "Its ids end at the first space. Export parquet, or use embedding.npy with ids.csv."
                ],
            ),
            Self::Graphml | Self::Gexf => {
                let cells = graph.attributes.columns().flat_map(|column| {
                    column.texts.distinct.iter().chain([column.schema.name.as_str()])
                });
                let types = graph.layers.iter().map(|layer| layer.name.as_str());
                (
                    graph
                        .ids
                        .iter()
                        .chain(cells)
                        .chain(types)
                        .find(|text| !graph_xml::can_hold(text)),
                    "XML cannot hold the control character in",
                    message![
                        "Remove it from the input, ",
                        Setting::Ignore,
                        " its column, or export parquet."
                    ],
                )
            }
        };
        found.map_or(Ok(()), |text| {
            Err(Error::input(message![Setting::Export, ": {fault} ", quoted(text)], remedy))
        })
    }

    pub(crate) fn write(self, draft: &mut Draft<'_>, outcome: &Outcome) -> Result<()> {
        let model = &outcome.model;
        match self {
            Self::Layout => draft.write("layout.csv", |file| {
                tables::nodes_csv(file, &model.graph, &results::layout(model))
            }),
            Self::Word2vec => {
                draft.write("embedding.txt", |file| word2vec(file, &model.graph, &model.embedding))
            }
            Self::Parquet => draft.write("nodes.parquet", |file| {
                parquet::nodes(file, outcome).map_err(io::Error::other)
            }),
            Self::Graphml => draft
                .write("graph.graphml", |file| graph_xml::graphml(file, &DrawnGraph::new(outcome))),
            Self::Gexf => {
                draft.write("graph.gexf", |file| graph_xml::gexf(file, &DrawnGraph::new(outcome)))
            }
        }
    }
}

fn word2vec(file: &mut dyn Write, graph: &Graph, vectors: &Array2<f32>) -> io::Result<()> {
    writeln!(file, "{} {}", vectors.nrows(), vectors.ncols())?;
    let lines = |nodes: &[NodeId]| {
        let mut text = Vec::new();
        for &node in nodes {
            write!(text, "{}", graph.ids.get(node))?;
            vectors.row(node as usize).iter().try_for_each(|value| write!(text, " {value}"))?;
            writeln!(text)?;
        }
        Ok(text)
    };
    // Spelling out the numbers takes far longer than writing them, so the threads share it.
    for batch in graph.input_order.chunks(1 << 13) {
        let pieces: Vec<_> = batch.par_chunks(1 << 7).map(lines).collect::<io::Result<_>>()?;
        pieces.iter().try_for_each(|piece| file.write_all(piece))?;
    }
    Ok(())
}
