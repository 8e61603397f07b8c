//! Numbers as people and spreadsheets write them.

use crate::error::{Error, Result};
use crate::message::{Setting, message};
use crate::words::quoted;

/// The mark before a number's fraction. The other mark may group its thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Decimal {
    Point,
    Comma,
}

/// What is known about a file's decimal mark before its cells are seen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DecimalHint {
    #[default]
    Unknown,
    /// The delimiter suggests it; the cells can overrule it.
    Likely(Decimal),
    Given(Decimal),
}

impl Decimal {
    #[inline]
    pub fn parse(self, cell: &str) -> Option<f64> {
        match self {
            Self::Point => cell.parse().ok().or_else(|| formatted(cell, '.', ',')),
            Self::Comma => formatted(cell, ',', '.'),
        }
    }

    /// The mark under which most of a column's cells are numbers. If it cannot be told whether
    /// `1,234` is about one or about a thousand, that is an error.
    pub fn infer<'a>(cells: impl Iterator<Item = &'a str>, hint: DecimalHint) -> Result<Self> {
        let likely = match hint {
            DecimalHint::Given(mark) => return Ok(mark),
            DecimalHint::Likely(mark) => Some(mark),
            DecimalHint::Unknown => None,
        };
        // A lone point is a fraction's, unless the file comes from where commas are.
        let doubtful_marks: &[char] =
            if likely == Some(Self::Comma) { &['.', ','] } else { &[','] };
        let (mut lead_of_point, mut doubtful) = (0_i64, None);
        for cell in cells.filter(|cell| cell.contains(['.', ','])) {
            match (Self::Point.parse(cell), Self::Comma.parse(cell)) {
                (Some(_), None) => lead_of_point += 1,
                (None, Some(_)) => lead_of_point -= 1,
                (Some(_), Some(_)) if cell.contains(doubtful_marks) => {
                    doubtful = doubtful.max(Some((cell.contains(','), cell)))
                }
                _ => {}
            }
        }
        match (lead_of_point, doubtful) {
            (..0, _) => Ok(Self::Comma),
            (0, Some((has_comma, cell))) => likely.filter(|_| has_comma).ok_or_else(|| {
                Error::input(
                    format!("in {}, the mark can set off a fraction or thousands", quoted(cell)),
                    message![
                        "Say which mark comes before fractions: ",
                        Setting::Decimal.set_to("comma"),
                        " or ",
                        Setting::Decimal.set_to("point"),
                        "."
                    ],
                )
            }),
            _ => Ok(Self::Point),
        }
    }
}

/// Parses a number that may have grouped thousands, a currency or a per cent sign.
fn formatted(cell: &str, mark: char, group: char) -> Option<f64> {
    let is_unit = |c: char| "$€£¥₹".contains(c) || c.is_whitespace();
    let (cell, divisor) = cell.strip_suffix('%').map_or((cell, 1.0), |c| (c, 100.0));
    let cell = cell.trim_matches(is_unit);
    let bracketed = cell.strip_prefix('(').and_then(|c| c.strip_suffix(')'));
    let (cell, sign) = match bracketed.or(cell.strip_prefix(['-', '−'])) {
        Some(rest) => (rest.trim_matches(is_unit), -1.0),
        None => (cell, 1.0),
    };
    let (whole, fraction) = cell.split_at(cell.find(mark).unwrap_or(cell.len()));
    if fraction.contains(group) || whole.starts_with('-') {
        return None;
    }
    let groups: Vec<&str> = whole.split([group, '\'', '’', ' ', '\u{a0}', '\u{202f}']).collect();
    if let [first, rest @ ..] = &groups[..]
        && !rest.is_empty()
    {
        let digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
        let leads = (1..=3).contains(&first.len()) && !first.starts_with('0') && digits(first);
        if !leads || !rest.iter().all(|group| group.len() == 3 && digits(group)) {
            return None;
        }
    }
    let plain = groups.concat() + &fraction.replacen(mark, ".", 1);
    plain.parse::<f64>().ok().map(|value| sign * value / divisor)
}

/// Whether a cell is a finite number under either decimal mark.
pub fn is_number(cell: &str) -> bool {
    let value = Decimal::Point.parse(cell).or_else(|| Decimal::Comma.parse(cell));
    value.is_some_and(f64::is_finite)
}

/// Whether a cell among numbers or dates stands for "no value".
pub fn means_missing(cell: &str) -> bool {
    const WORDS: [&str; 15] = [
        "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "\\n", "?", "-", "–", ".",
        "#div/0!", "#value!",
    ];
    cell.is_empty() || WORDS.iter().any(|word| word.eq_ignore_ascii_case(cell))
}

#[cfg(test)]
mod tests {
    use super::Decimal::{Comma, Point};
    use super::*;

    #[test]
    fn formatted_numbers_have_their_values() {
        for (mark, cell, value) in [
            (Point, "1,234.5", Some(1234.5)),
            (Point, "-$1,200", Some(-1200.0)),
            (Point, "(3.5)", Some(-3.5)),
            (Point, "50%", Some(0.5)),
            (Point, "1,5", None),
            (Point, "0,123", None),
            (Point, "--1", None),
            (Point, "1.2.3", None),
            (Comma, "1.234,5", Some(1234.5)),
            (Comma, "1 234,5 €", Some(1234.5)),
            (Comma, "1,5E-03", Some(0.0015)),
            (Comma, "1.5", None),
        ] {
            assert_eq!(mark.parse(cell), value, "{cell}");
        }
    }

    #[test]
    fn the_mark_follows_the_cells_then_the_hint() {
        let infer = |cells: &[&str], hint| Decimal::infer(cells.iter().copied(), hint).ok();
        let comma = DecimalHint::Likely(Comma);
        assert_eq!(infer(&["1.234", "2,5"], DecimalHint::Unknown), Some(Comma));
        assert_eq!(infer(&["1,234", "2.5"], comma), Some(Point));
        assert_eq!(infer(&["1.200", "950"], comma), None);
        assert_eq!(infer(&["1,234", "2"], comma), Some(Comma));
        assert_eq!(infer(&["1,234", "2"], DecimalHint::Unknown), None);
    }
}
