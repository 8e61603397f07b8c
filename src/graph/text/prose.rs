//! Tells free text from categories, lists, ids, addresses and people's names.

use unicode_segmentation::UnicodeSegmentation;

use super::tokens::{is_address, is_unspaced};
use crate::words::words_of_name;

/// Text has at least so many words in its mean cell.
const LEAST_WORDS: f64 = 2.5;
/// Cells with so many are text even if most of them repeat, provided that there are many.
const SENTENCE_WORDS: f64 = 6.0;
const MANY_VALUES: usize = 100;
/// So many letters make a word, in a script without spaces.
const LETTERS_A_WORD: f64 = 2.5;
/// A column holds people's names if this share of its cells looks like one.
const NAMES_SHARE: f64 = 0.85;
const PARTICLES: &str = "al bin binti da das de del della den der di do dos du e el ibn la las le los \
    ten ter van von y zu";
/// A column with one of these in its name holds addresses.
const ADDRESSES: [&str; 7] = ["address", "addr", "street", "email", "mail", "phone", "iban"];
/// One whose name has only these holds people, even in lower case.
const PEOPLE: &str = "author authors client contact customer display employee family first full given \
    holder last member name owner patient person real student surname user";

/// `sample` is some of the column's `distinct` values, which so many cells are `filled` with.
pub fn is_prose(name: &str, sample: &[&str], distinct: usize, filled: usize) -> bool {
    let mean = |of: &dyn Fn(&str) -> f64| {
        sample.iter().map(|cell| of(cell)).sum::<f64>() / sample.len() as f64
    };
    let (length, name) = (mean(&word_count), words_of_name(name));
    let is_varied = 2 * distinct > filled || length >= SENTENCE_WORDS && distinct >= MANY_VALUES;
    let is_about_people = !name.is_empty()
        && name.iter().all(|word| PEOPLE.split_whitespace().any(|known| known == word))
        && name != ["name"];
    length >= LEAST_WORDS
        && is_varied
        && !name.last().is_some_and(|word| ADDRESSES.contains(&word.as_str()))
        && !is_about_people
        && mean(&|cell| f64::from(names_people(cell))) < NAMES_SHARE
}

fn word_count(cell: &str) -> f64 {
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
            word.contains(char::is_uppercase)
                && word.chars().all(|letter| letter.is_alphabetic() || ".-'’".contains(letter))
        };
        words.clone().count() <= 4 && words.clone().all(is_capitalised)
    };
    cell.split([',', ';', '|']).all(is_name)
}
