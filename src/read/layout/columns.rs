//! What the contents of a table's first three columns say about which two are an edge's ends.

use hashbrown::HashSet;

use super::Fit;
use crate::graph::number::is_number;
use crate::read::table::Row;

/// Seconds, and milliseconds, since 1970: from 1990 to 2100.
const TIMESTAMPS: [std::ops::Range<f64>; 2] = [6.3e8..4.1e9, 6.3e11..4.1e12];
/// A column with no more values than this could hold ratings, counts or types.
const FEW_VALUES: usize = 6;

pub fn is_timestamp(cell: &str) -> bool {
    cell.parse().is_ok_and(|value: f64| TIMESTAMPS.iter().any(|range| range.contains(&value)))
}

/// `2024-03-01`, `1/3/2024` or `12:30`, with or without more.
fn is_date_or_time(cell: &str) -> bool {
    let starts_with_digit = |part: &&str| part.starts_with(|digit: char| digit.is_ascii_digit());
    let parts = |mark| cell.split(mark).take_while(starts_with_digit);
    // Telephone numbers and ISBNs have other lengths.
    let is_date =
        |mark| matches!(Vec::from_iter(parts(mark).map(str::len))[..], [1 | 2 | 4, 1 | 2, _, ..]);
    // A MAC or IPv6 address has more colons than a time.
    let is_address = cell.matches(':').count() > 3 || cell.contains("::");
    cell.len() <= 40
        && (is_date('/')
            || parts(':').count() >= 2 && cell.len() >= 5 && !is_address
            || is_date('-') && cell.len() >= 8)
}

pub struct Values<'a> {
    pub cells: Vec<&'a str>,
    distinct: HashSet<&'a str>,
}

impl<'a> Values<'a> {
    pub fn new(cells: Vec<&'a str>) -> Self {
        Self { distinct: cells.iter().copied().collect(), cells }
    }

    pub fn count(&self) -> usize {
        self.distinct.len()
    }

    pub fn all(&self, test: impl Fn(&str) -> bool) -> bool {
        self.distinct.iter().all(|cell| test(cell))
    }

    pub fn are_numbers(&self) -> bool {
        self.all(is_number)
    }

    fn are_fractions(&self) -> bool {
        let is_fraction =
            |cell: &&&str| cell.parse::<f64>().is_ok_and(|number| number.fract() != 0.0);
        2 * self.distinct.iter().filter(is_fraction).count() > self.count()
    }

    /// The share of the one with fewer values that the other has too.
    pub fn overlap(&self, other: &Self) -> f64 {
        self.distinct.intersection(&other.distinct).count() as f64
            / self.count().min(other.count()).max(1) as f64
    }

    /// Whether both could hold the ids of one set of nodes.
    fn resemble(&self, other: &Self) -> bool {
        self.are_numbers() == other.are_numbers()
            && !other.are_fractions()
            && 4 * other.count() >= self.count()
            && other.count() > FEW_VALUES.min(other.cells.len() / 3)
    }
}

pub struct FirstColumns<'a>([Values<'a>; 3]);

impl<'a> FirstColumns<'a> {
    pub fn new(rows: &'a [Row], columns: [usize; 3]) -> Self {
        let full =
            rows.iter().filter(|row| columns.iter().all(|&column| !row.get(column).is_empty()));
        Self(columns.map(|column| Values::new(full.clone().map(|row| row.get(column)).collect())))
    }

    /// As in `geneA activates geneB`.
    pub(super) fn have_relation_between(&self) -> Fit {
        let [first, middle, last] = &self.0;
        if middle.are_fractions()
            && !first.are_fractions()
            && first.resemble(last)
            && first.overlap(last) >= 0.3
        {
            return Fit::Also;
        }
        let is_few = middle.count() < last.count() && 2 * middle.count() <= middle.cells.len();
        let stands_apart = middle.overlap(first) == 0.0 && middle.overlap(last) == 0.0;
        let (is_word, ends_overlap) = (!middle.are_numbers(), first.overlap(last) >= 0.1);
        if !is_few || !first.resemble(last) {
            // In a short file the relations need not repeat, but the ends still share names.
            let share_names = !last.are_numbers() && first.overlap(last) >= 0.3;
            return match stands_apart && is_word && share_names {
                true if middle.count() <= FEW_VALUES / 2 => Fit::Clearly,
                true => Fit::Also,
                false => Fit::No,
            };
        }
        // Customers' counts of a few products overlap their numbers too, but are mostly small.
        let may_count = last.are_numbers() && 2 * last.count() < first.count();
        let is_tiny_set = 10 * middle.count() <= last.count();
        match () {
            () if stands_apart && is_word && !may_count && ends_overlap => {
                // Numbers around many words could as well be users and their counts of items.
                if last.are_numbers() && middle.count() > FEW_VALUES / 2 {
                    Fit::Also
                } else {
                    Fit::Clearly
                }
            }
            () if stands_apart
                && !last.are_numbers()
                && is_tiny_set
                && middle.count() <= 2 * FEW_VALUES =>
            {
                Fit::Also
            }
            () if is_tiny_set && ends_overlap && 10 * middle.count() <= first.count() => Fit::Also,
            () => Fit::No,
        }
    }

    /// As in `time i j`, `layer i j`, or a row's number before its edge.
    pub(super) fn have_mark_before(&self) -> Fit {
        let [first, middle, last] = &self.0;
        let is_time = |values: &Values<'_>| values.all(is_timestamp) || values.all(is_date_or_time);
        if first.cells.len() < 3 || is_time(last) {
            return Fit::No;
        }
        let ends_overlap = middle.resemble(last) && middle.overlap(last) >= 0.3;
        if is_time(first) && !is_time(middle) && first.overlap(middle) == 0.0 {
            let is_clear = ends_overlap || first.all(is_date_or_time) && !last.are_numbers();
            return if is_clear {
                Fit::Clearly
            } else if middle.resemble(last) {
                Fit::Also
            } else {
                Fit::No
            };
        }
        if !ends_overlap {
            return Fit::No;
        }
        let stands_apart = first.overlap(middle) == 0.0 && first.overlap(last) == 0.0;
        if stands_apart && !last.are_numbers() {
            return Fit::Clearly;
        }
        let numbers: Option<Vec<u64>> = first.cells.iter().map(|cell| cell.parse().ok()).collect();
        let counts_rows = numbers
            .is_some_and(|numbers| numbers.is_sorted_by(|a, b| a.checked_add(1) == Some(*b)));
        let pairs = HashSet::<_>::from_iter(first.cells.iter().zip(&middle.cells)).len();
        let is_layer = 4 * first.count() <= middle.count() && 3 * pairs <= 2 * first.cells.len();
        let is_rare = first.overlap(middle) < 0.1;
        let has_many = last.count() > 2 * FEW_VALUES && 2 * last.count() >= middle.count();
        if has_many && (is_rare || counts_rows || is_layer) { Fit::Also } else { Fit::No }
    }

    pub fn are_measurements(&self) -> bool {
        let [first, middle, _] = &self.0;
        first.cells.len() > FEW_VALUES
            && self.0.iter().all(Values::are_fractions)
            && first.overlap(middle) < 0.5
            && self.0.iter().all(|values| values.are_numbers())
            && !first.all(|cell| cell.len() == first.cells[0].len() && cell.len() > 8)
    }
}
