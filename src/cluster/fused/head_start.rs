//! The part of the search that needs no vectors, and so runs beside their training. It changes no result.

use super::plan::Plan;
use super::search::{Constraints, Contender, Search};
use super::solution::{Request, among, searchable, tree};
use super::stability::Stability;
use crate::cluster::partition::Partition;
use crate::compute::Backend;
use crate::error::Result;
use crate::graph::{Graph, NodeId};
use crate::progress::Observer;
use crate::weigh::Balance;

pub struct HeadStart {
    pub(super) plan: Plan<'static>,
    pub(super) found: Found,
}

pub(super) struct Found {
    /// The nodes that were searched.
    pub nodes: Vec<NodeId>,
    /// The optimiser's.
    pub first: Contender,
    /// The levels, and the index of the chosen one, that stand unless a cut of the embedding wins.
    pub levels: Option<(Vec<Partition>, usize)>,
}

impl HeadStart {
    /// For a graph whose links count, and that has no similar nodes. The levels may be in vain, so they
    /// are built only if the CPU `is_idle`.
    pub fn new(
        graph: &Graph,
        balance: &Balance,
        seed: u64,
        is_idle: bool,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let plan = Plan::untrained(graph, balance, None, seed);
        let nodes = searchable(&plan, &plan.placeable(), &Request::default());
        let (first, levels) = among(&plan, &nodes, |plan| {
            let stability = Stability::new(plan);
            let search =
                || Search::new(plan, &stability, Constraints::default(), Backend::cpu(), observer);
            let first = search()?.first()?;
            let guess = is_idle.then(|| search()?.run(Some(first.clone()))).transpose()?;
            Result::Ok((first, guess.map(|(partition, _)| tree(plan, &partition).levels())))
        })?;
        Ok(Self { plan, found: Found { nodes, first, levels } })
    }
}

impl std::fmt::Debug for HeadStart {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("HeadStart").finish_non_exhaustive()
    }
}
