//! Cells that hold vectors, in whichever way a format or a program spells them.

use super::number::is_number;

/// The most that a sparse vector can declare.
const MOST_LENGTH: usize = 1 << 20;
/// So many numbers with only spaces between them are no telephone number.
const LEAST_SPACED: usize = 8;

pub struct Vector {
    pub length: usize,
    pub entries: Vec<(usize, f64)>,
    is_sparse: bool,
}

fn inside_brackets(text: &str) -> Option<&str> {
    ["[]", "()", "{}"]
        .iter()
        .find_map(|marks| text.strip_prefix(&marks[..1])?.strip_suffix(&marks[1..]))
}

/// One that is left out counts as 0.
fn numbers(list: &str) -> Option<Vec<f64>> {
    let number = |item: &str| match item.trim() {
        "" | "false" | "False" => Some(0.0),
        "true" | "True" => Some(1.0),
        number => number.parse().ok(),
    };
    match [';', '|', ','].into_iter().find(|&mark| list.contains(mark)) {
        Some(mark) => list.split(mark).map(number).collect(),
        None => list.split_whitespace().map(number).collect(),
    }
}

impl Vector {
    /// From `1;2`, `1,2,3`, `[1, 2]`, NumPy's `[1. 2.]` and `array([1, 2])`, or Spark's `(5,[0,3],[1.5,2])`.
    pub fn parse(cell: &str) -> Option<Self> {
        let cell =
            cell.strip_prefix("array(").and_then(|rest| rest.strip_suffix(')')).unwrap_or(cell);
        let list = inside_brackets(cell);
        if let Some((length, lists)) = list.and_then(|list| list.split_once(",[")) {
            let (indices, values) = lists.strip_suffix(']')?.split_once("],[")?;
            let length = length.parse().ok().filter(|&length| length <= MOST_LENGTH)?;
            let index = |index: f64| {
                Some(index as usize).filter(|&whole| whole as f64 == index && whole < length)
            };
            let (indices, values) = (numbers(indices)?, numbers(values)?);
            let entries =
                indices.iter().zip(&values).map(|(&at, &value)| Some((index(at)?, value)));
            let entries =
                entries.collect::<Option<_>>().filter(|_| indices.len() == values.len())?;
            return Some(Self { length, entries, is_sparse: true });
        }
        let values = numbers(list.unwrap_or(cell))?;
        // `1,5` and `1,234,567` are numbers.
        let is_plain = list.is_some()
            || cell.contains([';', '|'])
            || values.len() >= LEAST_SPACED
            || cell.contains(',') && !is_number(cell);
        is_plain.then(|| Self {
            length: values.len(),
            entries: values.into_iter().enumerate().collect(),
            is_sparse: false,
        })
    }

    /// Whether it could as well list some codes.
    fn could_be_set(&self) -> bool {
        let mut sorted = Vec::from_iter(self.entries.iter().map(|&(_, value)| value));
        sorted.sort_unstable_by(f64::total_cmp);
        !self.is_sparse
            && sorted.iter().all(|number| number.fract() == 0.0)
            && sorted.is_sorted_by(|a, b| a < b)
    }
}

/// The length of some cells' lists, if they are vectors: all equally long, and not sets of codes.
pub fn vector_length<'a>(cells: impl Iterator<Item = &'a str>) -> Option<usize> {
    let (mut length, mut are_sets) = (None, true);
    for cell in cells.filter(|cell| !cell.is_empty()) {
        let vector = Vector::parse(cell)
            .filter(|vector| vector.length == *length.get_or_insert(vector.length))?;
        are_sets = are_sets && vector.could_be_set();
    }
    length.filter(|&length| length > 1 && !are_sets)
}
