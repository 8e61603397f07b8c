//! Numbers and users' text, as messages show them.

/// A user's text as messages show it: in quotes, short, and with no control characters.
pub fn quoted(text: &str) -> String {
    const LONGEST: usize = 60;
    let mut shown = String::from('"');
    for character in text.chars().take(LONGEST) {
        if character.is_control() {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    if text.chars().nth(LONGEST).is_some() {
        shown.push('…');
    }
    shown + "\""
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
    indicatif::HumanCount(number).to_string()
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
