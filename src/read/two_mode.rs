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
    /// For each node so far: how often it is in either column.
    degrees: Vec<[u32; 2]>,
    edges: usize,
    loops: usize,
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
        Self { kinds, names, degrees: Vec::new(), edges: 0, loops: 0 }
    }

    /// The header was an edge.
    pub fn forget_names(&mut self) {
        if self.kinds == Kinds::Named {
            (self.kinds, self.names) = (Kinds::Unknown, UNNAMED.map(str::to_owned));
        }
    }

    /// For a format that numbers each kind on its own, whose ids always get a prefix.
    pub fn declared(names: Option<[&str; 2]>) -> Self {
        Self { kinds: Kinds::Declared, ..Self::new(names, None) }
    }

    pub fn prefixes(&self) -> Prefixes {
        Prefixes(matches!(self.kinds, Kinds::Declared | Kinds::Given).then(|| self.names.clone()))
    }

    pub fn see(&mut self, edges: &[[u32; 2]]) {
        for &ends in edges {
            if self.kinds == Kinds::One {
                return;
            }
            (0..2).for_each(|side| self.put(side, &[ends[side]]));
            (self.edges, self.loops) =
                (self.edges + 1, self.loops + usize::from(ends[0] == ends[1]));
            let is_shared = |&node: &u32| !self.degrees[node as usize].contains(&0);
            if self.kinds == Kinds::Unknown && ends.iter().any(is_shared) {
                self.kinds = Kinds::One;
            }
        }
    }

    /// Puts nodes on a side, where the format lists them so.
    pub fn put(&mut self, side: usize, nodes: &[u32]) {
        for &node in nodes {
            self.degrees.resize(self.degrees.len().max(node as usize + 1), [0, 0]);
            self.degrees[node as usize][side] += 1;
        }
    }

    /// Whether each column may number its own kind of thing. Then their numbers reach unequally far,
    /// or meet in a row as often as chance has it. A name in both columns is one node.
    fn may_number_apart(&self, ids: &Ids) -> bool {
        let (mut highest, mut by_chance) = ([0, 0], 0.0);
        for (id, degrees) in ids.iter().zip(&self.degrees) {
            let Ok(number) = id.parse::<u64>() else { return false };
            (0..2)
                .filter(|&side| degrees[side] > 0)
                .for_each(|side| highest[side] = number.max(highest[side]));
            by_chance += f64::from(degrees[0]) * f64::from(degrees[1]) / self.edges as f64;
        }
        highest.sort_unstable();
        self.edges >= LEAST_EDGES && highest[0] as f64 <= 0.7 * highest[1] as f64
            || self.loops > 0
                && (by_chance / 4.0..=3.0 * by_chance + 3.0).contains(&(self.loops as f64))
    }

    /// Tells `builder` if there are two kinds, and says so.
    pub fn finish(mut self, builder: &mut GraphBuilder) -> Result<Option<Message>> {
        self.degrees.resize(builder.ids().len(), [0, 0]);
        let shared = self.degrees.iter().position(|degrees| !degrees.contains(&0));
        if let Some(node) =
            shared.filter(|_| self.kinds == Kinds::Named && self.may_number_apart(builder.ids()))
        {
            let (names, id) = (quoted_list(&self.names, 2), quoted(builder.ids().get(node as u32)));
            let both = "each numbers its own kind of node, as with customers and products; or they are one kind";
            let subject = format!("the columns {names}, which both have the id {id}");
            return Err(Error::two_readings(&subject, both, Setting::TwoMode.yes_and_no()));
        }
        let is_prefixed = self.prefixes().0.is_some();
        // Only the first column can name a node that has no edge.
        let sides = self.degrees.iter().map(|degrees| u8::from(degrees[1] > 0)).collect();
        let two_mode = TwoMode { names: self.names, sides, is_prefixed };
        let is_by_chance = self.edges < LEAST_EDGES.max(3 * two_mode.sides.len() / 4)
            || two_mode.sizes().contains(&1);
        if self.kinds == Kinds::One
            || shared.is_some()
            || self.kinds == Kinds::Unknown && is_by_chance
        {
            return Ok(None);
        }
        let [a, b] = two_mode.names.clone();
        builder.two_mode = Some(two_mode);
        Ok(Some(match is_prefixed && !(self.kinds == Kinds::Given && builder.drop_prefixes()) {
            true => message!["two kinds of node, whose ids now start with {a}: and {b}:"],
            false => "two kinds of node, as the columns share no id".into(),
        }))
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
