//! The stages from a graph to its walks, as text.

use rayon::prelude::*;

use super::Run;
use crate::embed::walk::{Walks, visited};
use crate::error::{Error, Result};
use crate::graph::{Graph, NodeId};
use crate::message::{Setting, message};
use crate::progress::Stage;
use crate::words::quoted;

/// The walks that are held at a time have about this many nodes. A GPU takes its tables anew for each batch.
const BATCH_TOKENS: usize = 1 << 22;
const PIECE_TOKENS: usize = 1 << 14;

impl Run<'_> {
    /// Gives `take` the text of the walks in pieces, a walk on each line, until it returns false. A
    /// node that has no step is a walk of its own in each round, so that every node occurs.
    /// Returns the number of walks.
    pub(crate) fn walk(
        &mut self,
        graph: &Graph,
        separator: char,
        stage: Stage,
        mut take: impl FnMut(&[u8]) -> Result<bool>,
    ) -> Result<u64> {
        if let Some(id) = graph.ids.iter().find(|id| {
            id.contains(separator) || separator == ' ' && id.contains(char::is_whitespace)
        }) {
            let problem = format!("the id {} holds the separator", quoted(id));
            return Err(Error::input(
                problem,
                message!["Choose another with ", Setting::Separator, "."],
            ));
        }
        let transitions = self.stage(Stage::Weigh, |run| run.weigh(graph))?;
        let walks = Walks::new(&transitions, &self.settings.embed)?;
        let text = |walks: &mut dyn Iterator<Item = &[NodeId]>| {
            let mut text = String::new();
            for walk in walks {
                for &node in walk {
                    text += graph.ids.get(node);
                    text.push(separator);
                }
                text.pop();
                text.push('\n');
            }
            text
        };
        let lone = text(
            &mut graph
                .input_order
                .chunks(1)
                .filter(|walk| transitions.slots_of(walk[0]).is_empty()),
        );
        let (round, tokens) = (walks.starts().len() as u32, walks.tokens());
        self.stage(stage, |run| {
            for first_of_round in (0..walks.count()).step_by(round as usize) {
                let (end, size) = (first_of_round + round, BATCH_TOKENS / tokens);
                for first in (first_of_round..end).step_by(size) {
                    run.observer.advance(first.into(), walks.count().into(), "walks")?;
                    let nodes = walks
                        .generate(run.device.backend(), first..end.min(first + size as u32))?;
                    let pieces = nodes.par_chunks(PIECE_TOKENS.next_multiple_of(tokens));
                    for piece in pieces
                        .map(|piece| text(&mut piece.chunks(tokens).map(visited)))
                        .collect::<Vec<_>>()
                    {
                        if !take(piece.as_bytes())? {
                            return Ok(());
                        }
                    }
                }
                if !take(lone.as_bytes())? {
                    break;
                }
            }
            Ok(())
        })?;
        Ok(graph.node_count() as u64 * u64::from(self.settings.embed.walks_a_node()))
    }
}
