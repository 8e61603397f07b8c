//! Runs of a numeric column's bins in words, and back.

use crate::graph::{Column, ColumnType, Values};
use crate::words::{date, days_of_date};

pub struct Bins {
    /// The least and the greatest number in each.
    bounds: Vec<[f64; 2]>,
    is_date: bool,
}

impl Bins {
    /// `None` unless the column holds numbers or dates.
    pub fn of(column: Column<'_>) -> Option<Self> {
        let Values::Numbers { numbers, bins } = column.values else { return None };
        let mut bounds = vec![[f64::MAX, f64::MIN]; column.schema.code_count()];
        for (&number, &bin) in numbers.iter().zip(bins) {
            if let Some([least, greatest]) = bounds.get_mut(bin as usize) {
                *least = least.min(number);
                *greatest = greatest.max(number);
            }
        }
        Some(Self { bounds, is_date: matches!(column.schema.kind, ColumnType::Date { .. }) })
    }

    /// Each end has as few decimals as still leave out the next bin.
    pub fn words(&self, first: usize, last: usize) -> String {
        let end = |inside: f64, outside: f64| {
            if self.is_date {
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
        let bounds = &self.bounds;
        let (least, greatest) = (bounds[first][0], bounds[last][1]);
        let below = first.checked_sub(1).map(|bin| end(least, bounds[bin][1]));
        match (below, bounds.get(last + 1).map(|next| end(greatest, next[0]))) {
            _ if least == greatest => end(least, least),
            (Some(from), Some(to)) => format!("{from} to {to}"),
            (Some(from), None) => format!("from {from}"),
            (None, to) => format!("up to {}", to.unwrap_or_default()),
        }
    }

    /// The first and the last bin whose middle lies in a range that [`Self::words`] once gave.
    pub fn within(&self, range: &str) -> Option<[u32; 2]> {
        let number = |text: &str| if self.is_date { days_of_date(text) } else { text.parse().ok() };
        let (from, to) = match range.split(' ').collect::<Vec<_>>()[..] {
            ["up", "to", to] => (f64::MIN, number(to)?),
            ["from", from] => (number(from)?, f64::MAX),
            [from, "to", to] => (number(from)?, number(to)?),
            [only] => (number(only)?, number(only)?),
            _ => return None,
        };
        let is_inside =
            |[least, greatest]: &[f64; 2]| (from..=to).contains(&least.midpoint(*greatest));
        let ends =
            [self.bounds.iter().position(is_inside)?, self.bounds.iter().rposition(is_inside)?];
        Some(ends.map(|bin| bin as u32))
    }
}
