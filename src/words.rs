//! Numbers and users' text, as messages show them.

/// A user's text with no control characters, and at most about `longest` characters.
pub fn shortened(text: &str, longest: usize) -> String {
    let mut shown = String::new();
    for character in text.chars().take(longest) {
        if character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}') {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown.extend(text.chars().nth(longest).map(|_| '…'));
    shown
}

/// Each of `texts`, [`shortened`] so that it keeps the part that tells it from the others.
pub fn shortened_apart(texts: &[&str], longest: usize) -> Vec<String> {
    let sorted =
        std::cell::LazyCell::new(|| std::collections::BTreeSet::from_iter(texts.iter().copied()));
    let cut = |text: &str| {
        let letters = Vec::from_iter(text.chars());
        let shared =
            |other: &&str| other.chars().zip(&letters).take_while(|(a, b)| a == *b).count();
        // The text that shares most of its start is next to it in sorted order.
        let beside = [sorted.range(..text).next_back(), sorted.range(text..).nth(1)];
        let differs_at = beside.into_iter().flatten().map(shared).max().unwrap_or(0);
        // With the rest of the word that differs, if that is short.
        let rest = letters[differs_at..]
            .iter()
            .take(longest / 3)
            .take_while(|letter| letter.is_alphanumeric());
        let start = (differs_at + rest.count().max(1)).min(letters.len()).saturating_sub(longest);
        if start == 0 {
            return shortened(text, longest);
        }
        let start = (start..=differs_at).find(|&at| letters[at - 1] == ' ').unwrap_or(start);
        format!("…{}", shortened(&String::from_iter(&letters[start..]), longest))
    };
    texts
        .iter()
        .map(|text| if text.len() > longest { cut(text) } else { shortened(text, longest) })
        .collect()
}

/// Whether `shown` is `text`, whole or cut as [`shortened_apart`] cuts it.
pub fn is_shortened_from(shown: &str, text: &str) -> bool {
    let whole = shortened(text, usize::MAX);
    match (shown.strip_prefix('…'), shown.strip_suffix('…')) {
        (None, None) => whole == shown,
        (None, Some(start)) => whole.starts_with(start),
        (Some(end), None) => whole.ends_with(end),
        (Some(_), Some(_)) => whole.contains(shown.trim_matches('…')),
    }
}

/// A user's text as messages show it.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", shortened(text, 60))
}

/// The first few of `texts`, each [`quoted`].
pub fn quoted_list<T: AsRef<str>>(texts: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut texts = texts.into_iter();
    let first = texts.by_ref().take(most);
    let mut shown: Vec<_> = first.map(|text| quoted(text.as_ref())).collect();
    shown.extend(texts.next().map(|_| "…".to_owned()));
    shown.join(", ")
}

/// `1,234`
pub fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// `1 node`, `1,234 nodes`
pub fn count(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number as u64), if number == 1 { "" } else { "s" })
}

/// `4.2`, `15.3k`, `7.10M`
pub fn rate(per_second: f64) -> String {
    match per_second {
        1e6.. => format!("{:.2}M", per_second / 1e6),
        1e3.. => format!("{:.1}k", per_second / 1e3),
        _ => format!("{per_second:.1}"),
    }
}

/// `12%`; and `0.3%` for a share that would round to nothing, `99.7%` for one that would to all.
pub fn percent(share: f64) -> String {
    let percent = 100.0 * share;
    let is_between = |low, high| low < percent && percent < high;
    if is_between(0.0, 0.1) {
        "<0.1%".to_owned()
    } else if is_between(99.9, 100.0) {
        ">99.9%".to_owned()
    } else if is_between(0.0, 1.0) || is_between(99.0, 100.0) {
        format!("{percent:.1}%")
    } else {
        format!("{percent:.0}%")
    }
}

/// Three significant digits, without an exponent unless the number is extreme.
pub fn rounded(number: f64) -> String {
    let short: f64 = format!("{number:.2e}").parse().unwrap_or(number);
    match short.abs() {
        0.0 | 1e-4..1e12 => format!("{}", short + 0.0),
        _ => format!("{short:e}"),
    }
}

/// `2024-03-01`, from days since 1970.
pub fn date(days: f64) -> String {
    let moment = jiff::Timestamp::from_second((days * 86_400.0).round() as i64).unwrap_or_default();
    moment.to_zoned(jiff::tz::TimeZone::UTC).date().to_string()
}

/// The words in a column's name, in lower case: `fromUser_ID2` has `from`, `user` and `id`.
pub fn words_of_name(name: &str) -> Vec<String> {
    let (mut spaced, mut is_after_small) = (String::new(), false);
    for letter in name.chars() {
        spaced.extend((is_after_small && letter.is_uppercase()).then_some(' '));
        spaced.push(if letter.is_alphabetic() { letter } else { ' ' });
        is_after_small = letter.is_lowercase();
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

/// Whether a column's name ends in a word for ids, as `supplierID` and `post_code` do.
pub fn is_name_of_ids(name: &str) -> bool {
    let last = words_of_name(name).pop().unwrap_or_default();
    ["id", "ids", "idx", "code", "key", "nr"].contains(&last.as_str())
}

/// The reverse of [`date`].
pub fn days_of_date(text: &str) -> Option<f64> {
    let moment = text.parse::<jiff::civil::Date>().ok()?.to_zoned(jiff::tz::TimeZone::UTC).ok()?;
    Some(moment.timestamp().as_second() as f64 / 86_400.0)
}

/// An absolute path's last part, since its folders tell of the machine and its user. Other text stays.
pub fn without_folders(text: &str) -> &str {
    let path = std::path::Path::new(text);
    path.file_name().and_then(|name| name.to_str()).filter(|_| path.has_root()).unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cutting_keeps_what_tells_texts_apart() {
        let names = [
            "continent: Europe; country: FR",
            "continent: Europe; country: DE",
            "a name of its own, but long",
            "é",
        ];
        assert_eq!(
            shortened_apart(&names, 16),
            ["…country: FR", "…country: DE", "a name of its ow…", "é"]
        );
        assert_eq!(shortened_apart(&["ééééééé", "ééééééé1"], 3), ["…ééé", "…éé1"]);
    }
}
