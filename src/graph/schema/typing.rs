//! Chooses one column's type and turns its texts into values.

use super::{ColumnSchema, ColumnType, Request, Requests, category_key, dates, integers};
use crate::compute::rng::spaced;
use crate::error::{Error, Result};
use crate::graph::number::{Decimal, is_number, means_missing};
use crate::graph::raw_table::RawColumn;
use crate::graph::text::is_prose;
use crate::graph::{Csr, Ids, Interner, MISSING, SetAside, SparseRows, Values, Vocabulary};
use crate::message::{Message, Setting, message};
use crate::words::{is_name_of_ids, quoted, quoted_list};

const BINS: usize = 10;
/// This many whole numbers without a repeat, or any tie to the links, are ids of some kind.
const IDS_FROM: usize = 100;
/// Text with more distinct values than this share of its cells names nodes; it does not group them.
const UNIQUE_SHARE: f64 = 0.9;
/// Whether a column is text is told from about so many of its cells.
const SAMPLE_CELLS: usize = 2000;
/// Cells of several words are a list, not text, if the mean item is in so many of them.
const RECURRING: usize = 3;

/// What else is known when a column is typed.
#[derive(Clone, Copy)]
pub(super) struct Surroundings<'a> {
    pub links: &'a Csr,
    pub has_many_numeric: bool,
}

struct Typed {
    kind: ColumnType,
    values: Values,
    remark: Option<String>,
    left_out: Option<Message>,
}

pub(super) fn fit(
    raw: &RawColumn,
    Requests { of_type, of_use, names_nodes }: Requests,
    around: Surroundings<'_>,
) -> Result<(ColumnSchema, Values)> {
    let in_column = |error: Error| error.about(format!("column {}", quoted(&raw.name)));
    let typed = match of_type {
        _ if raw.vector.is_some() => Typed {
            kind: ColumnType::Vector,
            remark: Some("vectors, read as features".into()),
            ..Typed::missing(raw)
        },
        _ if raw.texts.texts().is_empty() => Typed::missing(raw),
        Some(Request::Categorical | Request::Label | Request::Known) => match numbers(raw) {
            Ok(Some(numbers))
                if let distinct = distinct(&numbers)
                    && are_plain_integers(raw, &distinct)
                    && raw.texts.texts().iter().all(|text| {
                        means_missing(text) || category_key(text).parse::<i64>().is_ok()
                    }) =>
            {
                Typed::numbered_codes(codes_of(raw, &numbers, &distinct), &distinct)
            }
            _ => Typed::categorical(raw),
        },
        Some(Request::Numeric) => {
            let numbers = numbers(raw).map_err(in_column)?;
            Typed::numeric(raw, &numbers.ok_or_else(|| in_column(not_numeric(raw)))?)
        }
        Some(Request::Text) => Typed::text(raw),
        Some(Request::Link) => Typed::missing(raw),
        Some(Request::Ignore) => infer(raw, around).unwrap_or_else(|_| Typed::categorical(raw)),
        None | Some(Request::Describe) => infer(raw, around).map_err(in_column)?,
    };
    let left_out = match of_use {
        Some(Request::Ignore) => Some(message![Setting::Ignore, " names it"]),
        Some(Request::Describe) => Some(message![Setting::Describe, " names it"]),
        Some(Request::Label) => Some(super::settings::HOLDS_LABELS.into()),
        Some(Request::Link) => Some(super::LINKS_ROWS.into()),
        Some(Request::Known) => Some(super::HOLDS_KNOWN.into()),
        None if raw.set_aside == Some(SetAside::Result) => Some("it is a result or a truth".into()),
        None if raw.set_aside == Some(SetAside::Drawing) => {
            Some("it says how to draw the node".into())
        }
        _ if typed.kind == ColumnType::Missing => Some("it is empty".into()),
        None if names_nodes && matches!(typed.kind, ColumnType::Text(_)) => {
            Some(message!["it names the nodes (", Setting::Text, " would count its words too)"])
        }
        None if names_nodes => Some("it names the nodes".into()),
        Some(Request::Text) => typed.left_out,
        None if typed.is_constant(raw, around.links) => Some("it is constant".into()),
        None => typed.left_out,
        Some(_) => None,
    };
    let is_described =
        left_out.is_none() || matches!(of_use, Some(Request::Describe | Request::Label));
    let Typed { kind, remark, .. } = typed;

    let schema = ColumnSchema {
        name: raw.name.clone(),
        kind,
        left_out,
        is_described,
        // It can quote cells.
        remark: remark.filter(|_| is_described),
        is_in_block: false,
        number: Some(raw.number),
    };
    Ok((schema, typed.values))
}

fn infer(raw: &RawColumn, around: Surroundings<'_>) -> Result<Typed> {
    if let Some(numbers) = numbers(raw)? {
        return Ok(infer_from_numbers(raw, &numbers, around));
    }
    let texts = || raw.texts.texts().iter();
    let present: Vec<&str> = texts().filter(|text| !means_missing(text)).collect();
    match dates::parse_all(&present) {
        Some(Ok(days)) if !days.is_empty() => return Ok(Typed::dates(raw, days)),
        Some(Err(dates::Ambiguous)) => {
            return Err(Error::input(
                format!("dates such as {} can be day first or month first", quoted(present[0])),
                message![
                    "Save them as year-month-day, or name the column in ",
                    Setting::Ignore,
                    " or ",
                    Setting::Categorical,
                    "."
                ],
            ));
        }
        _ => {}
    }
    let numeric = present.iter().filter(|text| is_number(text)).count();
    if numeric > 2 * BINS && numeric * 10 >= present.len() * 9 {
        let mark = Decimal::infer(texts(), raw.decimal)?;
        let parse = |text| {
            mark.parse(text)
                .filter(|number| number.is_finite())
                .map_or(f64::NAN, |number| number + 0.0)
        };
        let mut typed = infer_from_numbers(raw, &texts().map(parse).collect::<Vec<_>>(), around);
        if let ColumnType::Numeric { .. } = typed.kind {
            let words = present.iter().filter(|text| mark.parse(text).is_none());
            typed.remark = Some(format!("{} taken as missing", quoted_list(words, 3)));
            return Ok(typed);
        }
    }
    let text = holds_text(raw).then(|| Typed::text(raw)).filter(|text| text.left_out.is_none());
    Ok(text
        .or_else(|| Typed::list(raw))
        .unwrap_or_else(|| Typed::categorical(raw).unless_unique(raw)))
}

/// Whether the column looks numeric, by the first cells in the nodes' order.
pub(super) fn starts_with_numbers(raw: &RawColumn) -> bool {
    let filled =
        raw.cells.iter().filter(|&&cell| cell != MISSING).map(|&cell| raw.texts.texts().get(cell));
    let mut first = filled.filter(|text| !means_missing(text)).take(BINS).peekable();
    first.peek().is_some() && first.all(is_number)
}

fn holds_text(raw: &RawColumn) -> bool {
    let (texts, filled) =
        (raw.texts.texts(), Vec::from_iter(raw.cells.iter().filter(|&&cell| cell != MISSING)));
    let sample = spaced(filled.len(), SAMPLE_CELLS).into_iter();
    let sample = Vec::from_iter(sample.map(|index| texts.get(*filled[index as usize])));
    let is_list = || {
        let all_items = Vec::from_iter(sample.iter().flat_map(|text| items(text)));
        let distinct = hashbrown::HashSet::<&&str>::from_iter(&all_items).len();
        let several = sample.iter().filter(|text| items(text).nth(1).is_some()).count();
        // Sentences have semicolons too, but are longer than a list's items.
        let words: usize = all_items.iter().map(|item| item.split_whitespace().count()).sum();
        2 * several >= sample.len()
            && (RECURRING * distinct <= all_items.len() || words <= 3 * all_items.len())
    };
    // One stock reply can fill most cells.
    let distinct = Vec::from_iter(std::collections::BTreeSet::from_iter(sample.iter().copied()));
    is_prose(&raw.name, &distinct, texts.len(), filled.len()) && !is_list()
}

fn infer_from_numbers(raw: &RawColumn, numbers: &[f64], around: Surroundings<'_>) -> Typed {
    let distinct = distinct(numbers);
    if distinct.iter().any(|number| number.fract() != 0.0) {
        return Typed::numeric(raw, numbers);
    }
    if is_name_of_ids(&raw.name) && are_plain_integers(raw, &distinct) {
        let remark = Some("whole numbers read as codes: the name says so".into());
        let typed = Typed::numbered_codes(codes_of(raw, numbers, &distinct), &distinct);
        return Typed { remark, ..typed.unless_unique(raw) };
    } else if !are_plain_integers(raw, &distinct) {
        let remark = Some("whole numbers read as codes: some are padded, or very long".into());
        return Typed { remark, ..Typed::categorical(raw).unless_unique(raw) };
    }
    let codes = codes_of(raw, numbers, &distinct);
    let (meaning, why) =
        integers::read(&codes, distinct.len(), around.links, around.has_many_numeric);
    let mut typed = match meaning {
        integers::Meaning::Codes => Typed::numbered_codes(codes, &distinct),
        integers::Meaning::Quantities | integers::Meaning::Unrelated => {
            Typed::numeric(raw, numbers)
        }
    };
    typed.remark = Some(why.into());
    let cells = filled_cells(raw);
    if distinct.len() == cells
        && cells > BINS
        && distinct[cells - 1] - distinct[0] == (cells - 1) as f64
    {
        typed.left_out = Some("it numbers the rows".into());
    } else if distinct.len() == cells
        && cells >= IDS_FROM
        && meaning == integers::Meaning::Unrelated
    {
        typed.left_out =
            Some("every node has its own value, which has nothing to do with the links".into());
    }
    typed
}

fn filled_cells(raw: &RawColumn) -> usize {
    raw.cells.iter().filter(|&&cell| cell != MISSING).count()
}

/// Each node's index among the distinct numbers.
fn codes_of(raw: &RawColumn, numbers: &[f64], distinct: &[f64]) -> Vec<u32> {
    let code = |number: &f64| distinct.binary_search_by(|other| other.total_cmp(number));
    let codes = numbers.iter().map(|number| code(number).map_or(MISSING, |code| code as u32));
    per_node(raw, &codes.collect::<Vec<_>>(), MISSING)
}

/// The number that each distinct text stands for (NaN if missing), if all are numbers.
fn numbers(raw: &RawColumn) -> Result<Option<Vec<f64>>> {
    let texts = raw.texts.texts().iter();
    let is_numeric = |text: &str| is_number(text) || text.parse::<f64>().is_ok();
    if !texts.clone().all(|text| is_numeric(text) || means_missing(text))
        || !texts.clone().any(is_number)
    {
        return Ok(None);
    }
    let mark = Decimal::infer(texts.clone(), raw.decimal)?;
    let parse = |text| match mark.parse(text) {
        _ if means_missing(text) => Some(f64::NAN),
        Some(number) if number.is_infinite() => Some(f64::NAN),
        // Adding 0 turns -0 into 0.
        number => number.map(|number| number + 0.0),
    };
    Ok(texts.map(parse).collect())
}

fn not_numeric(raw: &RawColumn) -> Error {
    let mut texts = raw.texts.texts().iter();
    let problem = match texts.find(|text| !is_number(text) && !means_missing(text)) {
        Some(word) => format!("{} is not a number", quoted(word)),
        None => "its cells are not numbers with one decimal mark".to_owned(),
    };
    Error::input(
        problem,
        message!["Correct or empty such cells, or take the column out of ", Setting::Numeric, "."],
    )
}

/// Whether numbers tell the cells apart as their texts do: `07` is not 7, and floats merge
/// neighbouring integers from 2⁵³ up.
fn are_plain_integers(raw: &RawColumn, distinct: &[f64]) -> bool {
    let padded = |text: &str| matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]);
    !raw.texts.texts().iter().any(padded)
        && distinct.iter().all(|number| number.abs() < 2_f64.powi(53))
}

fn distinct(numbers: &[f64]) -> Vec<f64> {
    let mut distinct: Vec<f64> = numbers.iter().copied().filter(|n| !n.is_nan()).collect();
    distinct.sort_unstable_by(f64::total_cmp);
    distinct.dedup();
    distinct
}

/// Looks up each node's cell in a table that has one entry for each distinct text.
fn per_node<T: Copy>(raw: &RawColumn, by_text: &[T], missing: T) -> Vec<T> {
    let look_up = |&cell: &u32| by_text.get(cell as usize).copied().unwrap_or(missing);
    raw.cells.iter().map(look_up).collect()
}

/// Merges texts that differ only in their spelling. Returns the categories and each text's code.
pub fn fold_case<'a>(texts: impl Iterator<Item = &'a str> + Clone) -> (Ids, Vec<u32>) {
    let mut folded = Interner::default();
    let codes: Vec<u32> = texts.clone().map(|text| folded.intern(&category_key(text))).collect();
    let (_, ranks) = folded.into_sorted();
    let codes: Vec<u32> = codes.into_iter().map(|code| ranks[code as usize]).collect();
    // The greatest spelling stands for its category: "Paris" before "PARIS", in any row order.
    let mut spellings = vec![""; ranks.len()];
    for (text, &code) in texts.zip(&codes) {
        spellings[code as usize] = text.max(spellings[code as usize]);
    }
    (spellings.into_iter().collect(), codes)
}

/// Where quantile bins end. With few distinct values, each has a bin of its own.
fn quantile_cuts(numbers: &[f64]) -> Vec<f64> {
    let mut sorted: Vec<f64> = numbers.iter().copied().filter(|n| !n.is_nan()).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let few = sorted.chunk_by(|a, b| a == b).nth(BINS).is_none();
    let (mut cuts, mut start) = (Vec::new(), 0);
    // Equal values stay together; what follows a long run shares the bins that are left.
    while cuts.len() + 1 < BINS && start < sorted.len() {
        let share = (sorted.len() - start).div_ceil(BINS - cuts.len());
        let aim = start + if few { 1 } else { share };
        let before = sorted.partition_point(|&number| number < sorted[aim - 1]);
        let after = sorted.partition_point(|&number| number <= sorted[aim - 1]);
        start = if before > start && aim - before < after - aim { before } else { after };
        cuts.extend(sorted.get(start));
    }
    cuts
}

impl Typed {
    fn new(kind: ColumnType, values: Values) -> Self {
        Self { kind, values, remark: None, left_out: None }
    }

    fn missing(raw: &RawColumn) -> Self {
        Self::new(ColumnType::Missing, Values::Categories(raw.cells.clone()))
    }

    fn categorical(raw: &RawColumn) -> Self {
        let (values, codes) = fold_case(raw.texts.texts().iter());
        let codes = per_node(raw, &codes, MISSING);
        Self::new(ColumnType::Categorical { values }, Values::Categories(codes))
    }

    /// Numbers as categories, in rising order; `3` and `3.0` are one.
    fn numbered_codes(codes: Vec<u32>, distinct: &[f64]) -> Self {
        let values = distinct.iter().map(f64::to_string).collect();
        Self::new(ColumnType::Categorical { values }, Values::Categories(codes))
    }

    fn unless_unique(mut self, raw: &RawColumn) -> Self {
        if matches!(&self.kind, ColumnType::Categorical { values } if values.len() as f64 > UNIQUE_SHARE * filled_cells(raw) as f64)
        {
            let has_words =
                raw.texts.texts().iter().take(SAMPLE_CELLS).all(|text| text.contains(' '));
            let hint = if has_words {
                message![" (", Setting::Text, " would count its words)"]
            } else {
                Message::default()
            };
            self.left_out = Some(message![super::NEARLY_UNIQUE, hint]);
        }
        self
    }

    fn binned(raw: &RawColumn, by_text: &[f64], kind: fn(Vec<f64>) -> ColumnType) -> Self {
        let numbers = per_node(raw, by_text, f64::NAN);
        let cuts = quantile_cuts(&numbers);
        let bin = |&number: &f64| match number.is_nan() {
            true => MISSING,
            false => super::bin_of(&cuts, number),
        };
        let bins = numbers.iter().map(bin).collect();
        Self::new(kind(cuts), Values::Numbers { numbers, bins })
    }

    fn numeric(raw: &RawColumn, numbers: &[f64]) -> Self {
        Self::binned(raw, numbers, |cuts| ColumnType::Numeric { cuts })
    }

    /// `days` has an entry for each text that does not mean "missing".
    fn dates(raw: &RawColumn, days: Vec<f64>) -> Self {
        let mut days = days.into_iter();
        let texts = raw.texts.texts().iter();
        let by_text = texts.map(|text| if means_missing(text) { None } else { days.next() });
        let by_text: Vec<f64> = by_text.map(|day| day.unwrap_or(f64::NAN)).collect();
        Self::binned(raw, &by_text, |cuts| ColumnType::Date { cuts })
    }

    fn text(raw: &RawColumn) -> Self {
        let cell = |&cell: &u32| if cell == MISSING { "" } else { raw.texts.texts().get(cell) };
        let (vocabulary, rows) = Vocabulary::fit(&Vec::from_iter(raw.cells.iter().map(cell)));
        let left_out = vocabulary.terms.is_empty().then(|| "no two nodes share a word".into());
        Self { left_out, ..Self::new(ColumnType::Text(vocabulary), Values::Lists(rows)) }
    }

    /// The column as lists, if its cells hold several items that recur in other cells.
    fn list(raw: &RawColumn) -> Option<Self> {
        let texts = raw.texts.texts();
        if !texts.iter().any(|text| items(text).nth(1).is_some()) {
            return None;
        }
        let all_items: Vec<&str> = texts.iter().flat_map(items).collect();
        let (values, codes) = fold_case(all_items.iter().copied());
        let mut codes = codes.into_iter();
        let by_text = texts.iter().map(|text| {
            let mut list: Vec<u32> = codes.by_ref().take(items(text).count()).collect();
            list.sort_unstable();
            list.dedup();
            list
        });
        let by_text: Vec<Vec<u32>> = by_text.collect();
        let mut lists = SparseRows::new(values.len());
        for &cell in &raw.cells {
            let list = by_text.get(cell as usize).into_iter().flatten();
            lists.push(list.map(|&code| (code, 1.0)));
        }
        let recur = values.len() as f64 <= UNIQUE_SHARE * lists.entry_count() as f64;
        recur.then(|| Self::new(ColumnType::List { values }, Values::Lists(lists)))
    }

    /// One value, which most nodes have. One that few have marks those few.
    fn is_constant(&self, raw: &RawColumn, links: &Csr) -> bool {
        let one_value = match &self.kind {
            ColumnType::Categorical { values } => values.len() == 1,
            ColumnType::Numeric { cuts } | ColumnType::Date { cuts } => cuts.is_empty(),
            _ => false,
        };
        one_value && filled_cells(raw) as f64 > UNIQUE_SHARE * links.node_count() as f64
    }
}

/// The items of `a;b`, `a|b`, `a,b` or `['a', 'b']`.
pub fn items(text: &str) -> impl Iterator<Item = &str> {
    let bracketed = text.strip_prefix('[').and_then(|text| text.strip_suffix(']'));
    // `Paris, France` is one value.
    let has_commas = bracketed.is_some() || !text.contains(", ") && !is_number(text);
    let separators: &[char] = if has_commas { &[';', '|', ','] } else { &[';', '|'] };
    let items = bracketed.unwrap_or(text).split(separators);
    items.map(|item| item.trim().trim_matches(['\'', '"'])).filter(|item| !item.is_empty())
}
