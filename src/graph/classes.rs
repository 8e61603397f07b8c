//! A class for some of the nodes: those that the user knows, true labels, or another tool's clusters.

use super::number::means_missing;
use super::schema::fold_case;
use super::{Graph, Ids, Interner, MISSING, NodeId, Texts, TwoMode, category_key};
use crate::error::{Error, Result};
use crate::words::quoted;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Classes {
    /// Each has a node.
    pub names: Ids,
    /// For each node, the index of its class, or [`MISSING`].
    pub of_nodes: Vec<u32>,
}

/// Whether a cell says that its node's class is not known. `none` can well be a class, and -1 is
/// scikit-learn's mark.
pub fn means_unknown(cell: &str) -> bool {
    means_missing(cell) && !cell.eq_ignore_ascii_case("none") || ["-1", "-1.0"].contains(&cell)
}

impl Classes {
    /// From each node's cell. Spellings that differ only in case, or by `.0`, are one class.
    pub fn of_cells<'a>(cells: impl Iterator<Item = Option<&'a str>>) -> Self {
        let mut spellings = Interner::default();
        let cells = Vec::from_iter(cells.map(|cell| Some(spellings.intern(cell?))));
        let (names, codes) = fold_case(spellings.texts().iter());
        let class = |cell: Option<u32>| cell.map_or(MISSING, |cell| codes[cell as usize]);
        Self { names, of_nodes: cells.into_iter().map(class).collect() }
    }

    /// The known classes in a column, if it has any.
    pub fn of_column(column: &Texts, nodes: usize) -> Option<Self> {
        let cell = |node| column.get(node).filter(|cell| !means_unknown(cell));
        Self::of_cells((0..nodes as NodeId).map(cell)).unless_empty()
    }

    pub fn unless_empty(self) -> Option<Self> {
        (!self.names.is_empty()).then_some(self)
    }

    pub fn name_of(&self, node: NodeId) -> Option<&str> {
        let class = self.of_nodes[node as usize];
        (class != MISSING).then(|| self.names.get(class))
    }

    /// The nodes that have a class, in order.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> + Clone {
        (0..self.of_nodes.len() as NodeId).filter(|&node| self.of_nodes[node as usize] != MISSING)
    }
}

/// Rows of id and class, as far as they have come.
pub struct ClassRows<'a> {
    graph: &'a Graph,
    spellings: Interner,
    /// For each node, its spelling.
    cells: Vec<u32>,
    /// The ids that the graph lacks, and their classes.
    pub absent: [Ids; 2],
}

impl<'a> ClassRows<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let cells = vec![MISSING; graph.node_count()];
        Self { graph, spellings: Interner::default(), cells, absent: Default::default() }
    }

    /// An empty class sets nothing. Returns whether the graph has the id.
    pub fn add(&mut self, id: &str, class: &str) -> Result<bool> {
        let Some(node) = self.graph.find_on_any_side(id) else {
            self.absent[0].push(id);
            self.absent[1].push(class);
            return Ok(false);
        };
        let cell = &mut self.cells[node as usize];
        if !class.is_empty() {
            let earlier = std::mem::replace(cell, self.spellings.intern(class));
            let earlier = (earlier != MISSING).then(|| self.spellings.texts().get(earlier));
            if let Some(earlier) = earlier.filter(|&it| category_key(it) != category_key(class)) {
                let [id, class, earlier] = [id, class, earlier].map(quoted);
                let problem = format!(
                    "the id {id} has another class in an earlier row: {earlier}, not {class}"
                );
                return Err(Error::input(problem, "Keep one row for each id."));
            }
        }
        Ok(true)
    }

    pub fn classes(&self) -> Classes {
        let spelling = |&cell: &u32| (cell != MISSING).then(|| self.spellings.texts().get(cell));
        Classes::of_cells(self.cells.iter().map(spelling))
    }
}

impl Graph {
    /// The node with this id, or the only one that has it behind its side's prefix.
    pub(crate) fn find_on_any_side(&self, id: &str) -> Option<NodeId> {
        self.ids.find(id).or_else(|| {
            let sides = &self.two_mode.as_ref().filter(|two_mode| two_mode.is_prefixed)?.names;
            let [first, second] =
                sides.each_ref().map(|side| self.ids.find(&TwoMode::prefixed(side, id)));
            first.xor(second)
        })
    }

    /// Gives the nodes of no known class the one that they had in an `earlier` graph, where they are `found`.
    pub(crate) fn keep_known_of(&mut self, earlier: &Self, found: &[Option<NodeId>]) {
        let Some(before) = &earlier.known else { return };
        let class = |node: NodeId| {
            let now = self.known.as_ref().and_then(|known| known.name_of(node));
            now.or_else(|| before.name_of(found[node as usize]?))
        };
        self.known = Classes::of_cells(self.links.nodes().map(class)).unless_empty();
    }
}
