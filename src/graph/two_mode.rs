//! A graph with two kinds of node, such as customers and products, whose edges join one to the other.

use super::{GraphBuilder, Ids, NodeId};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TwoMode {
    /// What each side is called: the name of its column.
    pub names: [String; 2],
    /// Each node's side, 0 or 1.
    pub sides: Vec<u8>,
    /// Every id starts with its side's name and a colon.
    pub is_prefixed: bool,
}

impl TwoMode {
    pub fn side(&self, node: NodeId) -> usize {
        self.sides[node as usize].into()
    }

    pub fn sizes(&self) -> [usize; 2] {
        [0, 1].map(|wanted| self.sides.iter().filter(|&&side| side == wanted).count())
    }

    pub fn prefixed(name: &str, id: &str) -> String {
        [name, id].join(":")
    }

    /// An id as the column of its side has it, if it is of that side.
    fn unprefixed<'a>(&self, side: usize, id: &'a str) -> Option<&'a str> {
        id.strip_prefix(&self.names[side])?.strip_prefix(':').filter(|_| self.is_prefixed)
    }

    /// A node's id as its column has it.
    pub fn side_id<'a>(&self, ids: &'a Ids, node: NodeId) -> &'a str {
        self.unprefixed(self.side(node), ids.get(node)).unwrap_or(ids.get(node))
    }

    /// Gives a side to the nodes that no edge names, and moves each node to its new number. Those
    /// are on the side of most nodes that `is_described`, since the same table names them.
    pub(super) fn completed(
        mut self,
        ids: &Ids,
        ranks: &[NodeId],
        is_described: impl Fn(usize) -> bool,
    ) -> Self {
        let mut votes = [0_usize; 2];
        for (node, &side) in self.sides.iter().enumerate() {
            votes[usize::from(side)] += usize::from(is_described(node));
        }
        let mut sides = vec![0; ranks.len()];
        for (node, &rank) in ranks.iter().enumerate() {
            let by_prefix =
                || (0..2).find(|&side| self.unprefixed(side.into(), ids.get(rank)).is_some());
            let known = self.sides.get(node).copied().or_else(by_prefix);
            sides[rank as usize] = known.unwrap_or(u8::from(votes[1] > votes[0]));
        }
        self.sides = sides;
        self
    }
}

impl GraphBuilder {
    /// Gives the ids prefixes unless they have them, since a table of one side can hold ids that the
    /// other has too. Returns the name of that `side` if so.
    pub fn add_prefixes(&mut self, side: usize) -> Option<String> {
        let mut two_mode = self.two_mode.take_if(|two_mode| {
            !two_mode.is_prefixed && two_mode.sides.len() == self.sources.len()
        })?;
        let prefixed = (0..)
            .zip(self.ids().iter())
            .map(|(node, id)| TwoMode::prefixed(&two_mode.names[two_mode.side(node)], id));
        two_mode.is_prefixed = self.rename_nodes(&prefixed.collect());
        let two_mode = self.two_mode.insert(two_mode);
        two_mode.is_prefixed.then(|| two_mode.names[side].clone())
    }

    /// Takes the prefixes off, unless two ids would then collide. Returns whether it did.
    pub fn drop_prefixes(&mut self) -> bool {
        let Some(mut two_mode) = self.two_mode.take() else { return false };
        let later = self.ids().iter().skip(two_mode.sides.len());
        let later = Vec::from_iter(later.map(|id| u8::from(two_mode.unprefixed(1, id).is_some())));
        two_mode.sides.extend(later);
        let plain = (0..two_mode.sides.len() as NodeId)
            .map(|node| two_mode.side_id(self.ids(), node))
            .collect();
        two_mode.is_prefixed = !self.rename_nodes(&plain);
        !self.two_mode.insert(two_mode).is_prefixed
    }
}
