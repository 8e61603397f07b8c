//! The values that are more common in a cluster than in the rest of the graph.

use serde::Serialize;

use crate::graph::{Attribute, AttributeName, Column, ColumnType, Graph, NodeId, Values};
use crate::words::{date, shortened};

const MOST_TRAITS: usize = 6;
const MOST_OF_A_COLUMN: usize = 3;
/// What is left of an effect, less its standard errors, must reach this.
const LEAST_EFFECT: f64 = 0.1;
/// A value that so few members have describes them, not the cluster.
const LEAST_MEMBERS: u32 = 3;
pub const LONGEST_TEXT: usize = 40;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Trait {
    /// `None` for a feature.
    pub column: Option<String>,
    /// A category, a list's item, a range, or a feature's name.
    pub value: String,
    /// Both in a few words.
    pub phrase: String,
    /// The share of the members that have it, of those whose cell is filled.
    pub share: f64,
    /// The same among all nodes.
    pub base_rate: f64,
    /// Cohen's h, of the members against the other nodes.
    pub effect: f64,
    pub trained: bool,
}

/// Within a cluster, in proportion to the correlation between being a member and having the value.
/// Cohen's h would rank a wide range that all members are in above a rare value that most have.
fn clarity(share: f64, base_rate: f64) -> f64 {
    (share - base_rate) / (base_rate * (1.0 - base_rate)).sqrt()
}

impl Trait {
    pub(super) fn clarity(&self) -> f64 {
        clarity(self.share, self.base_rate)
    }
}

/// How often each value occurs among some nodes, and how many of them have any.
struct Counts {
    values: hashbrown::HashMap<u32, u32>,
    nodes: u32,
}

/// One attribute, and its counts in the whole graph.
pub struct Described<'a> {
    attribute: Attribute<'a>,
    all: Counts,
    /// For numbers: the least and the greatest in each bin.
    bounds: Vec<[f64; 2]>,
    trained: bool,
}

/// A value, or a run of bins, that sets a cluster apart.
struct Finding {
    /// The first and the last.
    codes: [u32; 2],
    share: f64,
    base_rate: f64,
    effect: f64,
}

impl<'a> Described<'a> {
    /// `is_trained` tells whether an attribute in use took part in training.
    pub fn all(graph: &'a Graph, is_trained: impl Fn(&AttributeName) -> bool) -> Vec<Self> {
        let nodes = Vec::from_iter(graph.links.nodes());
        let describe = |attribute: Attribute<'a>| Self {
            attribute,
            all: Counts::among(&nodes, attribute),
            bounds: bin_bounds(attribute),
            trained: attribute.is_used() && is_trained(&attribute.name()),
        };
        graph.attributes.all().filter(|attribute| attribute.is_described()).map(describe).collect()
    }

    fn traits(&self, members: &[NodeId]) -> Vec<Trait> {
        let counts = Counts::among(members, self.attribute);
        let inside = f64::from(counts.nodes);
        let outside = f64::from(self.all.nodes - counts.nodes);
        // The more values there are, the further the best of them stands out by chance.
        let errors = (2.0 * (self.all.values.len() as f64).ln()).sqrt().max(2.0);
        let doubt = errors * (inside.recip() + outside.recip()).sqrt();
        let measure = |[first, last]: [u32; 2]| {
            let sum =
                |of: &Counts| (first..=last).filter_map(|code| of.values.get(&code)).sum::<u32>();
            let (here, everywhere) = (sum(&counts), sum(&self.all));
            let angle = |share: f64| 2.0 * share.sqrt().asin();
            let share = f64::from(here) / inside;
            let elsewhere = f64::from(everywhere - here) / outside;
            let effect = angle(share) - angle(elsewhere);
            let base_rate = f64::from(everywhere) / f64::from(self.all.nodes);
            let stands_out = here >= LEAST_MEMBERS && effect - doubt >= LEAST_EFFECT;
            stands_out.then_some(Finding { codes: [first, last], share, base_rate, effect })
        };
        let bins = self.bounds.len() as u32;
        let singles = counts.values.keys().map(|&code| [code; 2]);
        let ranges = (0..bins).flat_map(|first| (first + 1..bins).map(move |last| [first, last]));
        let mut found: Vec<_> = singles.chain(ranges).filter_map(measure).collect();
        let rank = |finding: &Finding| clarity(finding.share, finding.base_rate);
        found.sort_by(|a, b| rank(b).total_cmp(&rank(a)).then(a.codes.cmp(&b.codes)));
        found.truncate(match self.attribute {
            Attribute::Features(_) => MOST_TRAITS,
            Attribute::Column(_) if bins > 0 => 1,
            Attribute::Column(_) => MOST_OF_A_COLUMN,
        });
        let describe = |Finding { codes, share, base_rate, effect }| {
            let (column, value, phrase) = self.words(codes);
            Trait { column, value, phrase, share, base_rate, effect, trained: self.trained }
        };
        found.into_iter().map(describe).collect()
    }

    fn words(&self, [first, last]: [u32; 2]) -> (Option<String>, String, String) {
        let short = |text: &str| shortened(text, LONGEST_TEXT);
        let schema = match self.attribute {
            Attribute::Column(column) => column.schema,
            Attribute::Features(features) => {
                let name = features.names.get(first);
                let kind = if name.parse::<f64>().is_ok() { "feature " } else { "" };
                return (None, name.to_owned(), format!("{kind}{}", short(name)));
            }
        };
        let is_date = matches!(schema.kind, ColumnType::Date { .. });
        let (value, joint) = match schema.names() {
            Some(names) => (names.get(first).to_owned(), ": "),
            None => (range(&self.bounds, first as usize, last as usize, is_date), " "),
        };
        let phrase = format!("{}{joint}{}", short(&schema.name), short(&value));
        (Some(schema.name.clone()), value, phrase)
    }
}

impl Counts {
    fn among(nodes: &[NodeId], attribute: Attribute<'_>) -> Self {
        let mut counts = Self { values: Default::default(), nodes: 0 };
        for &node in nodes {
            attribute.codes(node).for_each(|code| *counts.values.entry(code).or_default() += 1);
            counts.nodes += u32::from(attribute.entries(node).next().is_some());
        }
        counts
    }
}

/// For numbers: the least and the greatest in each bin.
fn bin_bounds(attribute: Attribute<'_>) -> Vec<[f64; 2]> {
    let Some(Column { values: Values::Numbers { numbers, bins }, .. }) = attribute.column() else {
        return Vec::new();
    };
    let mut bounds = vec![[f64::MAX, f64::MIN]; attribute.width()];
    for (&number, &bin) in numbers.iter().zip(bins) {
        if let Some([least, greatest]) = bounds.get_mut(bin as usize) {
            *least = least.min(number);
            *greatest = greatest.max(number);
        }
    }
    bounds
}

/// Some bins in words. Each end has as few decimals as still leave out the next bin.
fn range(bounds: &[[f64; 2]], first: usize, last: usize, is_date: bool) -> String {
    let end = |inside: f64, outside: f64| {
        if is_date {
            return date(inside);
        }
        let round = if outside < inside { f64::floor } else { f64::ceil };
        let mut rounded =
            (0..12).map(|decimals| 10_f64.powi(decimals)).map(|by| round(inside * by) / by);
        let short = rounded.find(|short| (short - inside).abs() < (outside - inside).abs());
        match short.unwrap_or(inside) + 0.0 {
            huge if huge.abs() >= 1e15 => format!("{huge:e}"),
            number => number.to_string(),
        }
    };
    let (least, greatest) = (bounds[first][0], bounds[last][1]);
    let below = first.checked_sub(1).map(|bin| end(least, bounds[bin][1]));
    match (below, bounds.get(last + 1).map(|next| end(greatest, next[0]))) {
        _ if least == greatest => end(least, least),
        (Some(from), Some(to)) => format!("{from} to {to}"),
        (Some(from), None) => format!("from {from}"),
        (None, to) => format!("up to {}", to.unwrap_or_default()),
    }
}

/// The clearest first.
pub fn traits(attributes: &[Described<'_>], members: &[NodeId]) -> Vec<Trait> {
    let mut all: Vec<_> =
        attributes.iter().flat_map(|attribute| attribute.traits(members)).collect();
    all.sort_by(|a, b| b.clarity().total_cmp(&a.clarity()));
    all.truncate(MOST_TRAITS);
    all
}
