//! A short name for each cluster, from what sets it apart.

use super::Profile;
use super::subject::{Subject, Wording};
use super::traits::{Comparison, Finding};
use crate::graph::{Graph, NodeId};
use crate::words::{is_shortened_from, shortened, shortened_apart};

/// A name marks its values with dots unless this share of the members have one.
const MOST: f64 = 0.5;
const DOTS: &str = "...";
/// A trait joins a name if it is at least this clear, beside the clearest.
const LEAST_CLARITY: f64 = 0.5;
/// Words say more to a reader than a range of numbers, whose clarity therefore counts this much.
const WEIGHT_OF_RANGES: f64 = 0.3;
/// The name of the cluster of the nodes that nothing places.
pub const UNPLACED: &str = "unplaced";
/// What stands before the medoid in a name.
const AROUND: &str = "around ";
const MOST_PARTS: usize = 2;
const MOST_VALUES: usize = 3;
const LONGEST_LATER_VALUE: usize = 30;
const LONGEST_LABEL: usize = 30;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Name {
    /// Empty until the cluster is described.
    pub text: String,
    /// The user wrote it.
    pub is_edited: bool,
    /// It was made for an earlier run's cluster, and has yet to be checked against this one.
    pub is_unchecked: bool,
}

impl Name {
    pub fn edited(text: String) -> Self {
        Self { text, is_edited: true, is_unchecked: false }
    }

    /// As a later run keeps it. A generated name goes if its cluster is no longer `much_the_same`.
    pub fn carried(&self, much_the_same: bool) -> Self {
        match self.is_edited {
            true => self.clone(),
            false if much_the_same && self.text != UNPLACED => {
                Self { is_unchecked: true, ..self.clone() }
            }
            false => Self::default(),
        }
    }

    /// Whether a cluster of these `members` keeps it.
    pub fn stands(
        &self,
        graph: &Graph,
        members: &[NodeId],
        comparisons: &[Comparison<'_>],
    ) -> bool {
        if !self.is_unchecked {
            return !self.text.is_empty();
        }
        let is_member =
            |shown: &str| members.iter().any(|&node| is_shortened_from(shown, graph.label(node)));
        if self.text.strip_prefix(AROUND).is_some_and(is_member) {
            return true;
        }
        let traits = match self.text.rsplit_once(&format!(" ({AROUND}")) {
            Some((traits, rest)) if rest.strip_suffix(')').is_some_and(is_member) => traits,
            _ => &self.text,
        };
        let holds = |part: &str| comparisons.iter().any(|comparison| confirms(comparison, part));
        // A graph that comes without its node table cannot gainsay a name.
        let is_bare = graph.attributes.all().next().is_none() && comparisons.is_empty();
        is_bare && !self.text.contains(AROUND) || holds(traits) || traits.split("; ").all(holds)
    }
}

/// Whether every value in one part of a name could still name the cluster.
fn confirms(Comparison { described, findings, .. }: &Comparison<'_>, part: &str) -> bool {
    let (values, has_dots) = part.strip_suffix(DOTS).map_or((part, false), |values| (values, true));
    let nameable = || findings.iter().filter(|finding| finding.can_name);
    // Without dots, a name says that most members have its values. Bins shift, so it gets some slack.
    let is_enough = |share: f64| has_dots || share >= 0.8 * MOST;
    if let Some(bins) = described.subject.bins_named(values) {
        return nameable().any(|finding| finding.codes == bins && is_enough(finding.share));
    }
    let (mut rest, mut share) = (values, 0.0);
    while !rest.is_empty() {
        let is_first = rest.len() == values.len();
        let strip = |finding: &Finding| {
            let Wording { lead, value, .. } = described.subject.words(finding.codes);
            let after = rest.strip_prefix(&if is_first { lead } else { later_value(&value) })?;
            (after.is_empty() || after.starts_with(", ")).then_some((after, finding.share))
        };
        let Some((after, its_share)) =
            nameable().filter_map(strip).min_by_key(|(after, _)| after.len())
        else {
            return false;
        };
        share += if is_first || !described.subject.has_many() { its_share } else { 0.0 };
        rest = after;
    }
    is_enough(share)
}

fn later_value(value: &str) -> String {
    format!(", {}", shortened(value, LONGEST_LATER_VALUE))
}

/// Names after their medoids those `fresh` profiles that have no name, or another one's.
pub fn tell_apart(profiles: &mut [Profile], fresh: impl Iterator<Item = usize>) {
    let mut counts = hashbrown::HashMap::<String, usize>::new();
    profiles.iter().for_each(|profile| *counts.entry_ref(&profile.name).or_default() += 1);
    let medoids = Vec::from_iter(profiles.iter().map(Profile::medoid_label));
    let medoids = labels_apart(&medoids);
    for index in fresh {
        let name = &mut profiles[index].name;
        if name.is_empty() || counts[name] > 1 {
            *name = around(name, &medoids[index]);
        }
    }
}

/// Some nodes' labels, short enough for names.
pub fn labels_apart(labels: &[&str]) -> Vec<String> {
    shortened_apart(labels, LONGEST_LABEL)
}

/// A `name`, which may be empty, with a member's `label`.
pub fn around(name: &str, label: &str) -> String {
    match name {
        "" => format!("{AROUND}{label}"),
        _ => format!("{name} ({AROUND}{label})"),
    }
}

/// One subject's values that are at least so clear, in words.
fn part(comparison: &Comparison<'_>, least_clarity: f64) -> String {
    let subject = &comparison.described.subject;
    let (mut text, mut share, mut values) = (String::new(), 0.0, Vec::<String>::new());
    for finding in
        comparison.clearest().filter(|finding| finding.can_name && finding.clarity >= least_clarity)
    {
        let Wording { lead, value, .. } = subject.words(finding.codes);
        // "card game" says what "card" does, and two Chinese words that overlap are parts of one.
        let repeats = |known: &String| {
            let overlaps = !value.is_ascii()
                && value.chars().count() == 2
                && known.contains(|letter| value.contains(letter));
            overlaps || known.split(' ').any(|word| value.split(' ').any(|other| other == word))
        };
        if values.len() == MOST_VALUES || !subject.has_many() && share >= MOST {
            break;
        } else if matches!(subject, Subject::Text(_)) && values.iter().any(repeats) {
            continue;
        }
        text += &if values.is_empty() { lead } else { later_value(&value) };
        share += if values.is_empty() || !subject.has_many() { finding.share } else { 0.0 };
        values.push(value);
    }
    text + if share < MOST { DOTS } else { "" }
}

/// The clearest subjects, each with its clearest values. Empty if nothing can name the cluster.
pub fn generated(comparisons: &[Comparison<'_>]) -> String {
    let rank = |comparison: &Comparison<'_>| {
        let subject = &comparison.described.subject;
        let clarity = comparison.clearest().find(|finding| finding.can_name)?.clarity;
        let weight = if let Subject::Bins(..) = subject { WEIGHT_OF_RANGES } else { 1.0 };
        Some((!subject.is_anonymous(), matches!(subject, Subject::Side(..)), weight * clarity))
    };
    let mut ranked = Vec::from_iter(
        comparisons.iter().filter_map(|comparison| Some((rank(comparison)?, comparison))),
    );
    ranked.sort_by(|(a, _), (b, _)| (b.0, b.1).cmp(&(a.0, a.1)).then(b.2.total_cmp(&a.2)));
    let Some(&((is_readable, _, clearest), _)) = ranked.first() else { return String::new() };
    let least = LEAST_CLARITY * clearest;
    ranked.retain(|&((readable, _, clarity), _)| readable == is_readable && clarity >= least);
    Vec::from_iter(ranked.iter().take(MOST_PARTS).map(|(_, comparison)| part(comparison, least)))
        .join("; ")
}
