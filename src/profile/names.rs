//! A short name for each cluster, from its traits.

use super::traits::LONGEST_TEXT;
use super::{Profile, Trait};
use crate::graph::Graph;
use crate::words::shortened;

/// A name marks its values with dots unless this share of the members have one.
const MOST: f64 = 0.5;
/// A trait joins a name if it is at least this clear, beside the clearest.
const LEAST_CLARITY: f64 = 0.5;
/// The name of the cluster of the nodes that nothing places.
const UNPLACED: &str = "unplaced";
const MOST_PARTS: usize = 2;
const MOST_VALUES: usize = 3;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Name {
    /// Empty until the cluster is described.
    pub text: String,
    /// The user wrote it.
    pub is_edited: bool,
}

impl Name {
    /// As a later run on `graph` keeps it. A generated name goes if its cluster is no longer
    /// `much_the_same`, or if it may tell of a column that the user has since held out.
    pub fn carried(&self, graph: &Graph, much_the_same: bool) -> Self {
        let mut held_out = graph.attributes.columns().filter(|column| !column.schema.is_used());
        let is_stale = !much_the_same
            || self.text == UNPLACED
            || held_out.any(|column| {
                let name = shortened(&column.schema.name, LONGEST_TEXT);
                self.text.split("; ").any(|part| {
                    part.strip_prefix(&name).is_some_and(|rest| rest.starts_with([':', ' ']))
                })
            });
        if self.is_edited || !is_stale { self.clone() } else { Self::default() }
    }
}

/// Names the profiles that have no name. Columns that the user held out name none.
pub fn fill(profiles: &mut [Profile], graph: &Graph, unplaced: Option<usize>) {
    if let Some(profile) =
        unplaced.map(|index| &mut profiles[index]).filter(|profile| profile.name.is_empty())
    {
        profile.name = UNPLACED.to_owned();
    }
    let in_use = |Trait { column, .. }: &&Trait| {
        column.as_ref().is_none_or(|name| {
            graph.attributes.used_columns().any(|used| &used.schema.name == name)
        })
    };
    let unnamed: Vec<usize> =
        (0..profiles.len()).filter(|&index| profiles[index].name.is_empty()).collect();
    for &index in &unnamed {
        profiles[index].name =
            name(&profiles[index].traits.iter().filter(in_use).collect::<Vec<_>>());
    }
    let mut counts = hashbrown::HashMap::<String, usize>::new();
    profiles.iter().for_each(|profile| *counts.entry_ref(&profile.name).or_default() += 1);
    for index in unnamed {
        let Profile { name, medoid, .. } = &mut profiles[index];
        let around = format!("around {}", shortened(medoid, 30));
        if name.is_empty() {
            *name = around;
        } else if counts[name] > 1 {
            *name += &format!(" ({around})");
        }
    }
}

/// The values of one attribute in a name.
struct NamePart<'a> {
    clearest: &'a Trait,
    others: Vec<&'a Trait>,
    /// Their shares, added up.
    share: f64,
}

impl NamePart<'_> {
    fn is_of_features(&self) -> bool {
        self.clearest.column.is_none()
    }

    fn has_room(&self) -> bool {
        self.others.len() + 1 < MOST_VALUES && (self.share < MOST || self.is_of_features())
    }

    fn phrase(&self) -> String {
        let others = self.others.iter().map(|other| format!(", {}", shortened(&other.value, 20)));
        // A node has many features, so their shares do not add up.
        let share = if self.is_of_features() { self.clearest.share } else { self.share };
        let dots = if share < MOST { "..." } else { "" };
        format!("{}{}{dots}", self.clearest.phrase, String::from_iter(others))
    }
}

/// The clearest attributes, each with its clearest values.
fn name(traits: &[&Trait]) -> String {
    let is_clear = |found: &&Trait| found.clarity() >= LEAST_CLARITY * traits[0].clarity();
    let mut parts: Vec<NamePart<'_>> = Vec::new();
    for clear in traits.iter().copied().filter(is_clear) {
        match parts.iter_mut().find(|part| part.clearest.column == clear.column) {
            Some(part) if part.has_room() => {
                part.others.push(clear);
                part.share += clear.share;
            }
            Some(_) => {}
            None => {
                parts.push(NamePart { clearest: clear, others: Vec::new(), share: clear.share })
            }
        }
    }
    Vec::from_iter(parts.iter().take(MOST_PARTS).map(NamePart::phrase)).join("; ")
}
