//! The values that are more common in a cluster than in the rest of the graph.

use rayon::prelude::*;
use serde::Serialize;

use super::subject::{Subject, Wording};
use crate::graph::{AttributeName, Graph, NodeId};

pub const MOST_TRAITS: usize = 6;
const MOST_OF_A_COLUMN: usize = 3;
/// What is left of an effect, less its standard errors, must reach this.
const LEAST_EFFECT: f64 = 0.1;
/// A value that so few members have describes them, not the cluster.
const LEAST_MEMBERS: u32 = 3;
/// A column can name a cluster if this share of the members have a value in it.
const LEAST_COVERAGE: f64 = 0.5;
/// A value can if its share is so much higher than among the other nodes, or so many times as high.
const LEAST_LEAD: f64 = 0.2;
const LEAST_LIFT: f64 = 2.0;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Trait {
    /// A column, or a side of a two-mode graph; `None` for a feature.
    pub column: Option<String>,
    /// A category, a list's item, a word, a range, a feature's name, or a node of that side.
    pub value: String,
    /// Both in a few words.
    pub phrase: String,
    /// The share of the members that have it, of those whose cell is filled.
    pub share: f64,
    /// The number of members whose cell is filled.
    pub filled: u32,
    /// The same share among all nodes.
    pub base_rate: f64,
    /// Cohen's h, of the members against the other nodes.
    pub effect: f64,
    pub trained: bool,
    /// Its index in [`Subject::all`], and its first and last code there.
    #[serde(skip)]
    pub(crate) subject: usize,
    #[serde(skip)]
    pub(crate) codes: [u32; 2],
}

/// One subject, and its counts in the whole graph.
pub struct Described<'a> {
    pub subject: Subject<'a>,
    graph: &'a Graph,
    /// For each code, the nodes that have it.
    holders: Vec<u32>,
    /// The nodes whose cell is filled, on either side. A graph with one kind of node has only the first.
    filled: [u32; 2],
    /// The more values there are, the more standard errors the best of them stands out by chance.
    errors: f64,
    trained: bool,
    /// A column that the user held out names nothing, unless it is text.
    may_name: bool,
}

/// One subject's values among some nodes.
#[derive(Default)]
pub struct Counts {
    /// Each code that they have, sorted, with the number that do.
    codes: Vec<(u32, u32)>,
    /// The nodes whose cell is filled.
    filled: u32,
}

impl Counts {
    /// With those of some other nodes.
    pub fn add(&mut self, other: Self) {
        self.filled += other.filled;
        self.codes.extend(other.codes);
    }

    /// Brings the codes in order again, once all is added.
    pub fn settle(&mut self) {
        self.codes.sort_by_key(|&(code, _)| code);
        self.codes.dedup_by(|(code, count), (kept, sum)| {
            *sum += if code == kept { *count } else { 0 };
            code == kept
        });
    }
}

/// A value, or a run of bins, that sets a cluster apart.
pub struct Finding {
    /// The first and the last.
    pub codes: [u32; 2],
    pub share: f64,
    base_rate: f64,
    effect: f64,
    /// In proportion to the correlation between being a member and being known to have the value.
    /// Cohen's h would rank a wide range that all members are in above a rare value that most have.
    pub clarity: f64,
    pub can_name: bool,
}

/// What one subject says about one cluster.
pub struct Comparison<'a> {
    pub described: &'a Described<'a>,
    filled: u32,
    /// The clearest first.
    pub findings: Vec<Finding>,
}

impl<'a> Described<'a> {
    /// `is_trained` tells whether an attribute in use took part in training.
    pub fn all(graph: &'a Graph, is_trained: impl Fn(&AttributeName) -> bool) -> Vec<Self> {
        let with_roles = |subject: Subject<'a>| {
            let Some(attribute) = subject.attribute() else { return (subject, true, true) };
            let schema = attribute.column().map(|column| column.schema);
            if attribute.column().is_some_and(|column| column.links_rows()) {
                return (subject, true, true);
            }
            let may_name = schema.is_none_or(|schema| schema.is_used() || schema.is_text());
            (subject, attribute.trained_as().is_some_and(|name| is_trained(&name)), may_name)
        };
        let subjects = Vec::from_iter(Subject::all(graph).into_iter().map(with_roles));
        let count = |(subject, trained, may_name): (Subject<'a>, bool, bool)| {
            let (mut holders, mut filled) = (vec![0; subject.width()], [0; 2]);
            for node in graph.links.nodes() {
                filled[graph.side_of(node)] +=
                    u32::from(subject.codes(node, |code| holders[code as usize] += 1));
            }
            let values = holders.iter().filter(|&&holders| holders > 0).count();
            let errors = (2.0 * (values as f64).ln()).sqrt().max(2.0);
            Self { subject, graph, holders, filled, errors, trained, may_name }
        };
        subjects.into_par_iter().map(count).collect()
    }

    pub fn counts_among(&self, members: &[NodeId]) -> Counts {
        let fill = |take: &mut dyn FnMut(u32)| {
            members.iter().map(|&node| u32::from(self.subject.codes(node, &mut *take))).sum()
        };
        // A table of all codes would cost more than it saves for each of many small clusters.
        if self.holders.len() <= 64 * members.len() {
            let mut counts = vec![0; self.holders.len()];
            let filled = fill(&mut |code| counts[code as usize] += 1);
            return Counts {
                codes: (0..).zip(counts).filter(|&(_, count)| count > 0).collect(),
                filled,
            };
        }
        let mut codes = Vec::new();
        let filled = fill(&mut |code| codes.push(code));
        codes.sort_unstable();
        Counts {
            codes: codes.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as u32)).collect(),
            filled,
        }
    }

    /// `members` are sorted, and `counts` are theirs.
    pub fn compare(&'a self, members: &[NodeId], counts: &Counts) -> Comparison<'a> {
        let Counts { codes: ref counts, filled } = *counts;
        // A product lacks no household's age.
        let concerned = members.iter().filter(|&&node| self.filled[self.graph.side_of(node)] > 0);
        let (inside, all) = (f64::from(filled), f64::from(self.filled[0] + self.filled[1]));
        let (outside, coverage) = (all - inside, inside / concerned.count() as f64);
        let doubt = self.errors * (inside.recip() + outside.recip()).sqrt();
        let measure = |(codes @ [first, last], here): ([u32; 2], u32)| {
            let everywhere: u32 = self.holders[first as usize..=last as usize].iter().sum();
            let angle = |share: f64| 2.0 * share.sqrt().asin();
            let (share, base_rate) = (f64::from(here) / inside, f64::from(everywhere) / all);
            let elsewhere = f64::from(everywhere - here) / outside;
            if here < LEAST_MEMBERS || share <= elsewhere {
                return None;
            }
            let effect = angle(share) - angle(elsewhere);
            let differs = share >= (elsewhere + LEAST_LEAD).min(LEAST_LIFT * elsewhere);
            (effect - doubt >= LEAST_EFFECT).then(|| Finding {
                codes,
                share,
                base_rate,
                effect,
                clarity: (share - base_rate) * (coverage / (base_rate * (1.0 - base_rate))).sqrt(),
                can_name: self.may_name && coverage >= LEAST_COVERAGE && differs,
            })
        };
        let bins = if let Subject::Bins(..) = self.subject { self.holders.len() as u32 } else { 0 };
        let count_run = |[first, last]: [u32; 2]| {
            let inside = counts.iter().filter(|(bin, _)| (first..=last).contains(bin));
            ([first, last], inside.map(|&(_, count)| count).sum())
        };
        let runs = (0..bins).flat_map(|first| (first + 1..bins).map(move |last| [first, last]));
        let is_side = matches!(self.subject, Subject::Side(..));
        let singles =
            counts.iter().filter(|(code, _)| !is_side || members.binary_search(code).is_ok());
        let singles = singles.map(|&(code, count)| ([code; 2], count));
        let mut findings = Vec::from_iter(singles.chain(runs.map(count_run)).filter_map(measure));
        findings.sort_by(|a, b| b.clarity.total_cmp(&a.clarity).then(a.codes.cmp(&b.codes)));
        Comparison { described: self, filled, findings }
    }
}

impl Comparison<'_> {
    /// The few findings that stand for all.
    pub fn clearest(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().take(match self.described.subject {
            Subject::Bins(..) => 1,
            Subject::Column(_) => MOST_OF_A_COLUMN,
            _ => MOST_TRAITS,
        })
    }
}

/// At `most` so many, the clearest first. `comparisons` are those of all subjects.
pub fn traits(comparisons: &[Comparison<'_>], most: usize) -> Vec<Trait> {
    let mut all = Vec::new();
    for (subject, comparison) in comparisons.iter().enumerate() {
        all.extend(comparison.clearest().map(|finding| (subject, finding)));
    }
    all.sort_by(|(_, a), (_, b)| b.clarity.total_cmp(&a.clarity));
    // The other side's nodes are nearly always clearer than a column, and would take every place.
    let is_side =
        |subject: usize| matches!(comparisons[subject].described.subject, Subject::Side(..));
    let of_columns = all.iter().filter(|&&(subject, _)| !is_side(subject)).count();
    let mut places = 0..most - of_columns.min(most / 2);
    all.retain(|&(subject, _)| !is_side(subject) || places.next().is_some());
    let describe = |(subject, finding): (usize, &Finding)| {
        let (&Comparison { described, filled, .. }, &Finding { share, base_rate, effect, .. }) =
            (&comparisons[subject], finding);
        let Wording { column, value, phrase, .. } = described.subject.words(finding.codes);
        Trait {
            column,
            value,
            phrase,
            share,
            filled,
            base_rate,
            effect,
            trained: described.trained,
            subject,
            codes: finding.codes,
        }
    };
    all.into_iter().take(most).map(describe).collect()
}
