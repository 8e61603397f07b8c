//! Tells free text from categories, lists, ids, addresses and people's names.

use unicode_segmentation::UnicodeSegmentation;

use super::tokens::{is_address, is_unspaced};
use crate::words::words_of_name;

/// Text has at least so many words in its mean cell.
const LEAST_WORDS: f64 = 2.5;
/// Different cells with so many words in all are text however often they repeat.
const MANY_WORDS: f64 = 100.0;
/// So many letters make a word, in a script without spaces.
const LETTERS_A_WORD: f64 = 2.5;
/// A column holds people's names if this share of its cells looks like one.
const NAMES_SHARE: f64 = 0.85;
/// Dates, log lines and codes have digits in this share of their words.
const NUMBERED_SHARE: f64 = 0.4;
const PARTICLES: &str = "al bin binti da das de del della den der di do dos du e el ibn la las le los \
    ten ter van von y zu";
/// A column with a word in its name that starts so holds addresses.
const ADDRESSES: [&str; 9] =
    ["addr", "adres", "anschrift", "direcci", "endere", "indirizzo", "street", "phone", "iban"];
/// One whose name has only these holds people, even in lower case.
const PEOPLE: &str = "actor artist assignee author by client contact creator customer director display employee \
    family first full given holder last manager member name owner patient person real reviewer student surname teacher user writer";

/// `sample` is some of the column's `distinct` values, which so many cells are `filled` with.
pub fn is_prose(name: &str, sample: &[&str], distinct: usize, filled: usize) -> bool {
    let mean = |of: &dyn Fn(&str) -> f64| {
        sample.iter().map(|cell| of(cell)).sum::<f64>() / sample.len() as f64
    };
    let (length, name) = (mean(&word_count), words_of_name(name));
    let is_varied = 2 * distinct > filled || distinct as f64 * length >= MANY_WORDS;
    let is_about_people = !name.is_empty()
        && name
            .iter()
            .all(|word| PEOPLE.split_whitespace().any(|known| known == word.trim_end_matches('s')))
        && name != ["name"];
    length >= LEAST_WORDS
        && is_varied
        && !name.iter().any(|word| ADDRESSES.iter().any(|start| word.starts_with(start)))
        && mean(&share_with_digits) < NUMBERED_SHARE
        && !is_about_people
        && mean(&|cell| f64::from(names_people(cell))) < NAMES_SHARE
}

fn share_with_digits(cell: &str) -> f64 {
    let numbered = cell
        .split_whitespace()
        .filter(|run| run.contains(|letter: char| letter.is_ascii_digit()))
        .count();
    numbered as f64 / (cell.split_whitespace().count() as f64).max(word_count(cell))
}

/// About how many words a cell has, in any script.
pub fn word_count(cell: &str) -> f64 {
    let of_run = |run: &str| {
        let letters = run.unicode_words().filter(|word| is_unspaced(word)).count();
        (letters as f64 / LETTERS_A_WORD).max(f64::from(run.contains(char::is_alphabetic)))
    };
    cell.split_whitespace().filter(|run| !is_address(run)).map(of_run).sum()
}

/// `Ana de la Cruz`, `Smith, John F.` and `A. Lee; B. Chen and C. Diaz` do.
fn names_people(cell: &str) -> bool {
    let is_name = |name: &str| {
        let is_particle = |word: &&str| PARTICLES.split_whitespace().any(|known| known == *word);
        let words = name.split_whitespace().filter(|word| !is_address(word) && !is_particle(word));
        let is_capitalised = |word: &str| {
            (word.contains(char::is_uppercase)
                || !word.contains(char::is_lowercase) && !is_unspaced(word))
                && word.chars().all(|letter| {
                    !letter.is_ascii() || letter.is_alphabetic() || ".-'".contains(letter)
                })
        };
        words.clone().count() <= 4 && words.clone().all(is_capitalised)
    };
    let (names, _role) = cell.split_once(" (").unwrap_or((cell, ""));
    names.split([',', ';', '|', '&']).all(|part| {
        is_name(part) || part.split(" and ").all(|name| name.trim().contains(' ') && is_name(name))
    })
}
