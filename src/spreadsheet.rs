//! Keeps a user's text from running as a formula when a CSV file is opened in a spreadsheet.

use std::borrow::Cow;

/// Whatever starts with a sign is a formula, but for numbers, telephone numbers and handles.
fn would_run(text: &str) -> bool {
    let mut letters = text.chars();
    match letters.next() {
        Some('=') => true,
        Some('+' | '-') if text.len() == 1 || text.parse().is_ok_and(f64::is_finite) => false,
        Some('+') => !letters.all(|letter| letter.is_ascii_digit() || " ()-.".contains(letter)),
        Some('-') => true,
        Some('@') => !letters.all(|letter| letter.is_alphanumeric() || "_.@-".contains(letter)),
        _ => false,
    }
}

/// Puts an apostrophe before a formula. One that has apostrophes already gets one more, so
/// that [`unescape`] is exact.
pub fn escape(text: &str) -> Cow<'_, str> {
    if would_run(text.trim_start_matches('\'')) {
        Cow::Owned(format!("'{text}"))
    } else {
        Cow::Borrowed(text)
    }
}

pub fn unescape(cell: &str) -> &str {
    match cell.strip_prefix('\'') {
        Some(text) if would_run(text.trim_start_matches('\'')) => text,
        _ => cell,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_are_escaped_and_come_back() {
        for text in [
            "=1+1",
            "+SUM(A1)",
            "@LOG10(5)",
            "-2+3+cmd|' /C calc'!A0",
            "'=x",
            "-A1+B2",
            "+ABS (A1)",
            "@SUM (A1)",
            "-2*3",
            "+A1",
        ] {
            assert_eq!(escape(text), format!("'{text}"));
            assert_eq!(unescape(&escape(text)), text);
        }
    }

    #[test]
    fn ordinary_text_is_left_alone() {
        for text in ["@alice", "-5", "+1 (555) 0100", "+1(555)0100", "f(x)", "'tis"] {
            assert_eq!(escape(text), text);
            assert_eq!(unescape(text), text);
        }
    }
}
