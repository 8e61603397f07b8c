//! Dates and times, as days since 1970.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::Offset;

use crate::best::best;
use crate::words::date;

const ISO: &str = "";
const DATE_FORMATS: [&str; 22] = [
    ISO,
    "%d/%m/%y",
    "%m/%d/%y",
    "%d.%m.%y",
    "%d-%m-%y",
    "%m-%d-%y",
    "%d-%b-%y",
    "%d %b %y",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d.%m.%Y",
    "%d-%m-%Y",
    "%m-%d-%Y",
    "%d-%b-%Y",
    "%d %b %Y",
    "%d %B %Y",
    "%b %d, %Y",
    "%B %d, %Y",
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%A, %B %d, %Y",
];
const TIME_FORMATS: [&str; 5] = ["", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"];
const SECONDS_A_DAY: f64 = 86_400.0;

/// Day and month are in either order in these texts, and that changes which comes first.
pub(super) struct Ambiguous;

pub fn are_dates(texts: &[&str]) -> bool {
    parse_all(texts).is_some()
}

/// The days of `texts`, if one format fits them all.
pub(super) fn parse_all(texts: &[&str]) -> Option<Result<Vec<f64>, Ambiguous>> {
    let readings = DATE_FORMATS.iter().filter_map(|format| {
        let days = texts.iter().map(|text| parse(format, text));
        days.collect::<Option<Vec<f64>>>()
    });
    let readings = Vec::from_iter(readings);
    let mut order = Vec::from_iter(0..texts.len());
    let first = readings.first()?;
    order.sort_by(|&a, &b| first[a].total_cmp(&first[b]));
    if !readings.iter().all(|days| order.is_sorted_by_key(|&text| days[text])) {
        return Some(Err(Ambiguous));
    }
    // The first of each month is likelier than the first twelve days of each January.
    let starts_months =
        |days: &&Vec<f64>| days.iter().filter(|&&day| date(day).ends_with("-01")).count();
    best(&readings, starts_months).cloned().map(Ok)
}

fn parse(format: &str, text: &str) -> Option<f64> {
    let seconds = if format == ISO {
        let zoned = text.parse::<Timestamp>().ok();
        zoned.or_else(|| Offset::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok())?
    } else {
        let with_time = |time| BrokenDownTime::parse(format!("{format}{time}"), text).ok();
        let moment = TIME_FORMATS.iter().find_map(with_time)?.to_datetime().ok()?;
        // `%Y` would also take the 24 of 1/2/24, or a version number.
        Offset::UTC.to_timestamp(Some(moment).filter(|moment| moment.year() >= 1000)?).ok()?
    };
    Some(seconds.as_second() as f64 / SECONDS_A_DAY)
}
