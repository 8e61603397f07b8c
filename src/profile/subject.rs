//! What a cluster can be described by. Each subject gives a node some codes, and each code its words.

use super::ranges::Bins;
use std::ops::RangeInclusive;

use crate::compute::rng::spaced;
use crate::graph::{Attribute, Column, Features, Graph, NodeId, TwoMode, amount_in};
use crate::words::shortened;

const LONGEST_TEXT: usize = 40;
/// A dense feature's quartiles are those among about so many nodes.
const SAMPLE_NODES: usize = 4096;

pub enum Subject<'a> {
    /// Categories, or a list's items.
    Column(Column<'a>),
    /// Numbers or dates.
    Bins(Column<'a>, Bins),
    Text(Column<'a>),
    /// Sparse ones, which a node has or lacks.
    Features(&'a Features),
    /// The same, such as a cell's high genes. A node without any is known to lack them all.
    Markers(&'a Features),
    /// Dense features, and their quartiles. Each has a code for low, and the next for high.
    Extremes(&'a Features, Vec<[f32; 2]>),
    /// In a two-mode graph: the nodes of this side, which those of the other link to.
    Side(&'a Graph, &'a TwoMode, usize),
}

/// A trait in words.
pub struct Wording {
    pub column: Option<String>,
    pub value: String,
    /// Both together.
    pub phrase: String,
    /// The same as it starts a name.
    pub lead: String,
}

impl<'a> Subject<'a> {
    pub fn all(graph: &'a Graph) -> Vec<Self> {
        let described = graph.attributes.all().filter(|attribute| attribute.is_described());
        let mut subjects = Vec::from_iter(described.map(Self::of));
        let markers = graph.attributes.markers.as_ref();
        // Beside the sentences or the genes that they stand for, a vector's coordinates are only noise.
        let has_text = subjects.iter().any(|subject| matches!(subject, Self::Text(_)));
        subjects.retain(|subject| {
            let has_stand_in =
                markers.is_some() || has_text && matches!(subject, Self::Extremes(..));
            !(has_stand_in && subject.is_anonymous())
        });
        subjects.extend(markers.map(Self::Markers));
        subjects.extend(Self::naming_side(graph));
        subjects
    }

    fn of(attribute: Attribute<'a>) -> Self {
        match attribute {
            Attribute::Column(column) if column.schema.is_text() => Self::Text(column),
            Attribute::Column(column) => {
                Bins::of(column).map_or(Self::Column(column), |bins| Self::Bins(column, bins))
            }
            Attribute::Features(features) if features.are_measurements() => {
                Self::Extremes(features, quartiles(features))
            }
            Attribute::Features(features) => Self::Features(features),
        }
    }

    /// The side whose nodes people can read, or else the smaller.
    fn naming_side(graph: &'a Graph) -> Option<Self> {
        let two_mode = graph.two_mode.as_ref()?;
        let (sizes, mut readable) = (two_mode.sizes(), [0; 2]);
        for node in graph.links.nodes() {
            let label = graph.name(node).unwrap_or(two_mode.side_id(&graph.ids, node));
            let letters = label.chars().filter(|letter| letter.is_alphabetic()).count();
            let digits = label.chars().filter(char::is_ascii_digit).count();
            readable[two_mode.side(node)] +=
                usize::from(letters > 2 * digits && !label.contains('@'));
        }
        let rank = |side: usize| (2 * readable[side] > sizes[side], sizes[1 - side]);
        Some(Self::Side(graph, two_mode, usize::from(rank(1) >= rank(0))))
    }

    /// `None` for a side.
    pub fn attribute(&self) -> Option<Attribute<'a>> {
        match *self {
            Self::Column(column) | Self::Bins(column, _) | Self::Text(column) => {
                Some(Attribute::Column(column))
            }
            Self::Features(features) | Self::Markers(features) | Self::Extremes(features, _) => {
                Some(Attribute::Features(features))
            }
            Self::Side(..) => None,
        }
    }

    /// A node's cell, or its amount of the feature with this code. A text's cells are not saved.
    pub fn value(&self, node: NodeId, code: u32) -> Option<String> {
        let amount = |features: &Features, feature| {
            Some((amount_in(features.rows.row(node), feature) as f32).to_string())
        };
        match self {
            Self::Column(column) | Self::Bins(column, _) => {
                column.texts.get(node).map(str::to_owned)
            }
            Self::Features(features) | Self::Markers(features) => amount(features, code),
            Self::Extremes(features, _) => amount(features, code / 2),
            Self::Text(_) | Self::Side(..) => None,
        }
    }

    /// The number of codes.
    pub fn width(&self) -> usize {
        match self {
            Self::Column(column) | Self::Bins(column, _) | Self::Text(column) => {
                column.schema.code_count()
            }
            Self::Features(features) | Self::Markers(features) => features.rows.width(),
            Self::Extremes(features, _) => 2 * features.rows.width(),
            Self::Side(graph, ..) => graph.node_count(),
        }
    }

    /// Gives `take` a node's codes, and returns whether its cell is filled.
    #[inline]
    pub fn codes(&self, node: NodeId, take: impl FnMut(u32)) -> bool {
        let attribute = match *self {
            Self::Column(column) | Self::Bins(column, _) | Self::Text(column) => {
                Attribute::Column(column)
            }
            Self::Features(features) => Attribute::Features(features),
            Self::Markers(markers) => {
                Attribute::Features(markers).codes(node).for_each(take);
                return true;
            }
            Self::Extremes(features, ref quartiles) => {
                let row = features.rows.row(node);
                let all = (0..quartiles.len() as u32).filter(|_| !row.is_empty());
                all.filter_map(|feature| extreme(row, feature, quartiles)).for_each(take);
                return !row.is_empty();
            }
            Self::Side(graph, two_mode, side) => {
                let is_described = two_mode.side(node) != side && graph.links.degree(node) > 0;
                graph
                    .links
                    .neighbours(node)
                    .iter()
                    .copied()
                    .take_while(|_| is_described)
                    .for_each(take);
                return is_described;
            }
        };
        attribute.codes(node).for_each(take);
        attribute.entries(node).next().is_some()
    }

    /// Whether a node has one of some `codes`; `None` if its cell is empty.
    pub fn has(&self, node: NodeId, codes: RangeInclusive<u32>) -> Option<bool> {
        if let Self::Extremes(features, quartiles) = self {
            let row = Some(features.rows.row(node)).filter(|row| !row.is_empty())?;
            return Some(
                codes.into_iter().any(|code| extreme(row, code / 2, quartiles) == Some(code)),
            );
        }
        let mut has = false;
        self.codes(node, |code| has |= codes.contains(&code)).then_some(has)
    }

    /// Whether a node has many values, so that their shares do not add up.
    pub fn has_many(&self) -> bool {
        !matches!(self, Self::Column(_) | Self::Bins(..))
    }

    /// Whether its values are known only by their numbers, which tell a reader nothing.
    pub fn is_anonymous(&self) -> bool {
        let (Self::Features(features) | Self::Extremes(features, _)) = self else { return false };
        features.names.iter().all(|name| name.parse::<f64>().is_ok() || name.ends_with(']'))
    }

    /// Those of one code, or of a run of bins.
    pub fn words(&self, [first, last]: [u32; 2]) -> Wording {
        let short = |text: &str| shortened(text, LONGEST_TEXT);
        let of_feature = |name: &str, ending: &str| {
            let kind = if name.parse::<f64>().is_ok() { "feature " } else { "" };
            let phrase = format!("{kind}{}{ending}", short(name));
            Wording { column: None, value: format!("{name}{ending}"), lead: phrase.clone(), phrase }
        };
        let (column, joint, value) = match self {
            Self::Features(features) | Self::Markers(features) => {
                return of_feature(features.names.get(first), "");
            }
            Self::Extremes(features, _) => {
                return of_feature(
                    features.names.get(first / 2),
                    [" low", " high"][first as usize % 2],
                );
            }
            Self::Column(Column { schema, .. }) | Self::Text(Column { schema, .. }) => {
                (&schema.name, ": ", schema.names().map_or("", |names| names.get(first)).to_owned())
            }
            Self::Bins(column, bins) => {
                (&column.schema.name, " ", bins.words(first as usize, last as usize))
            }
            Self::Side(graph, two_mode, side) => {
                let label = graph.name(first).unwrap_or(two_mode.side_id(&graph.ids, first));
                (&two_mode.names[*side], ": ", label.to_owned())
            }
        };
        let phrase = format!("{}{joint}{}", short(column), short(&value));
        let speaks_for_itself = self.has_many() && value.contains(char::is_alphabetic);
        let lead = if speaks_for_itself { short(&value) } else { phrase.clone() };
        Wording { column: Some(column.clone()), value, phrase, lead }
    }

    /// The run of bins that a part of a name stands for, if it is about this column of numbers.
    pub fn bins_named(&self, part: &str) -> Option<[u32; 2]> {
        let Self::Bins(column, bins) = self else { return None };
        bins.within(
            part.strip_prefix(&shortened(&column.schema.name, LONGEST_TEXT))?.strip_prefix(' ')?,
        )
    }
}

fn quartiles(features: &Features) -> Vec<[f32; 2]> {
    let sample = features.rows.select(&spaced(features.rows.row_count(), SAMPLE_NODES));
    let of_feature = |feature: u32| {
        let filled = sample.rows().filter(|row| !row.is_empty());
        let mut amounts = Vec::from_iter(filled.map(|row| amount_in(row, feature) as f32));
        amounts.sort_unstable_by(f32::total_cmp);
        [1, 3].map(|quarters| amounts.get(quarters * amounts.len() / 4).copied().unwrap_or(0.0))
    };
    (0..features.rows.width() as u32).map(of_feature).collect()
}

/// The code of a feature's low or high end, if a row's amount lies beyond its quartiles.
fn extreme(row: &[(u32, f32)], feature: u32, quartiles: &[[f32; 2]]) -> Option<u32> {
    let (amount, [low, high]) = (amount_in(row, feature) as f32, quartiles[feature as usize]);
    (amount < low || amount > high).then(|| 2 * feature + u32::from(amount > high))
}
