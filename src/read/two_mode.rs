//! Tells whether an edge list's two columns hold two kinds of node, and which kind a table is about.

use std::borrow::Cow;

use super::table::names;
use crate::error::{Error, Result};
use crate::graph::{GraphBuilder, Ids, TwoMode};
use crate::message::{Message, Setting, message};
use crate::words::{quoted, quoted_list};

/// So few edges can keep their columns apart by chance, and so can any number of lone pairs.
const LEAST_EDGES: usize = 20;
const UNNAMED: [&str; 2] = ["left", "right"];
const UNSEEN: u8 = u8::MAX;

/// What the file and the user say about the two columns.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kinds {
    One,
    /// The format numbers each kind on its own.
    Declared,
    /// The user says that there are two.
    Given,
    /// The header names two different things.
    Named,
    Unknown,
}

/// What the ids of the two columns start with, if anything.
#[derive(Clone)]
pub struct Prefixes(Option<[String; 2]>);

impl Prefixes {
    #[inline]
    pub fn id<'a>(&self, side: usize, id: &'a str) -> Cow<'a, str> {
        match &self.0 {
            None => id.into(),
            Some(names) => TwoMode::prefixed(&names[side], id.trim()).into(),
        }
    }
}

/// Watches the edges as they are read.
pub struct SideFinder {
    kinds: Kinds,
    names: [String; 2],
    /// For each node so far.
    sides: Vec<u8>,
    edges: usize,
}

impl SideFinder {
    /// `header` has the two columns' names, and `wanted` is the user's word.
    pub fn new(header: Option<[&str; 2]>, wanted: Option<bool>) -> Self {
        let header = header.filter(|[a, b]| a != b && !a.is_empty() && !b.is_empty());
        let kinds = match wanted {
            Some(true) => Kinds::Given,
            Some(false) => Kinds::One,
            None if header.is_some_and(names::are_two_things) => Kinds::Named,
            None => Kinds::Unknown,
        };
        let names = header.unwrap_or(UNNAMED).map(str::to_owned);
        Self { kinds, names, sides: Vec::new(), edges: 0 }
    }

    /// For a format that numbers each kind on its own, whose ids always get a prefix.
    pub fn declared(names: Option<[&str; 2]>) -> Self {
        Self { kinds: Kinds::Declared, ..Self::new(names, None) }
    }

    pub fn prefixes(&self) -> Prefixes {
        Prefixes(matches!(self.kinds, Kinds::Declared | Kinds::Given).then(|| self.names.clone()))
    }

    /// Takes note of some edges' ends, which are nodes of `ids`.
    pub fn see(&mut self, edges: &[[u32; 2]], ids: &Ids) -> Result<()> {
        if self.kinds == Kinds::One {
            return Ok(());
        }
        self.sides.resize(ids.len(), UNSEEN);
        self.edges += edges.len();
        for (&node, side) in edges.as_flattened().iter().zip([0, 1].into_iter().cycle()) {
            if ![UNSEEN, side].contains(&std::mem::replace(&mut self.sides[node as usize], side)) {
                let is_in_doubt = std::mem::replace(&mut self.kinds, Kinds::One) == Kinds::Named;
                return if is_in_doubt { Err(self.question(ids.get(node))) } else { Ok(()) };
            }
        }
        Ok(())
    }

    /// Puts nodes on a side, where the format lists them so.
    pub fn put(&mut self, side: usize, nodes: &[u32]) {
        for &node in nodes {
            self.sides.resize(self.sides.len().max(node as usize + 1), UNSEEN);
            self.sides[node as usize] = side as u8;
        }
    }

    fn question(&self, shared_id: &str) -> Error {
        let ([a, b], id) = (self.names.each_ref().map(|name| quoted(name)), quoted(shared_id));
        Error::input(
            format!(
                "the columns {a} and {b} seem to hold two kinds of thing, but both have the id {id}"
            ),
            message![
                "Pass ",
                Setting::TwoMode.set_to("yes"),
                " if those are two nodes, as a customer and a product are, or ",
                Setting::TwoMode.set_to("no"),
                " if they are one."
            ],
        )
    }

    /// Tells `builder` if there are two kinds, and says so.
    pub fn finish(self, builder: &mut GraphBuilder) -> Option<Message> {
        let is_prefixed = self.prefixes().0.is_some();
        let mut two_mode = TwoMode { names: self.names, sides: self.sides, is_prefixed };
        two_mode.sides.resize(builder.ids().len(), UNSEEN);
        let is_by_chance = self.edges < LEAST_EDGES.max(3 * two_mode.sides.len() / 4)
            || two_mode.sizes().contains(&1);
        if self.kinds == Kinds::One || self.kinds == Kinds::Unknown && is_by_chance {
            return None;
        }
        // Only the first column can name a node that has no edge.
        two_mode.sides.iter_mut().filter(|side| **side == UNSEEN).for_each(|side| *side = 0);
        let [a, b] = two_mode.names.clone();
        builder.two_mode = Some(two_mode);
        let phrase = match is_prefixed && !(self.kinds == Kinds::Given && builder.drop_prefixes()) {
            true => message!["two kinds of node, whose ids now start with {a}: and {b}:"],
            false => "two kinds of node, as the columns share no id".into(),
        };
        Some(phrase)
    }
}

/// The ids of a graph, as another file's rows may give them.
#[derive(Clone, Copy)]
pub struct KnownIds<'a> {
    pub has: &'a dyn Fn(&str) -> bool,
    pub two_mode: Option<&'a TwoMode>,
}

impl KnownIds<'_> {
    fn prefixed(&self) -> Option<&TwoMode> {
        self.two_mode.filter(|two_mode| two_mode.is_prefixed)
    }

    /// With a prefix or without.
    pub fn knows(&self, id: &str) -> bool {
        let mut names = self.prefixed().into_iter().flat_map(|two_mode| &two_mode.names);
        (self.has)(id) || names.any(|name| (self.has)(&TwoMode::prefixed(name, id)))
    }

    /// The side that a column of this name is about.
    pub fn side_named(&self, column: &str) -> Option<usize> {
        let is_same = |name: &String| names::are_one_thing([name, column]);
        let [first, second] = self.two_mode?.names.each_ref().map(is_same);
        (first != second).then_some(usize::from(second))
    }

    /// The name of the side that a table's ids must be prefixed with, if any. `ids` are those of its
    /// first rows, or of all if it `is_whole`.
    pub fn prefix_for<'i>(
        &self,
        column: &str,
        ids: impl Iterator<Item = &'i str>,
        is_whole: bool,
    ) -> Result<Option<String>> {
        let Some(two_mode) = self.prefixed() else { return Ok(None) };
        let ids = hashbrown::HashSet::<&str>::from_iter(ids.map(str::trim));
        let matches = two_mode
            .names
            .each_ref()
            .map(|name| ids.iter().filter(|id| (self.has)(&TwoMode::prefixed(name, id))).count());
        if matches == [0, 0] {
            return Ok(None);
        }
        // A table of one side lists few ids beside that side's, and a whole one lacks few of them.
        let misfits = [0, 1].map(|side| {
            let lacking = if is_whole { two_mode.sizes()[side] - matches[side] } else { 0 };
            ids.len() - matches[side] + lacking
        });
        let by_ids = || {
            (0..2).find(|&side| {
                10 * misfits[side] <= ids.len() && 3 * misfits[side] + 1 < misfits[1 - side]
            })
        };
        let side = self.side_named(column).or_else(by_ids).ok_or_else(|| {
            let names = quoted_list(&two_mode.names, 2);
            Error::input(
                format!("its ids fit both kinds of node: {names}"),
                "Give its column of ids the name of the kind that it describes.",
            )
        })?;
        Ok(Some(two_mode.names[side].clone()))
    }
}
