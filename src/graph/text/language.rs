//! Which words of a text say nothing, and which are forms of one word.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;
use rust_stemmers::{Algorithm, Stemmer};

use super::tokens::Tokens;
use crate::best::best;
use crate::graph::Ids;

const ENGLISH: &str = "en";
/// The Snowball project's lists: on each line a language's code, and then its words.
const SNOWBALL: &str = include_str!("../../../assets/stop-words.txt");
/// A text is partly in a language if so many of its stop words make up such a share of all words.
const SIGNS: [(usize, f64); 2] = [(4, 0.015), (12, 0.001)];
/// Titles and descriptions on any subject have these, though no list of stop words does.
const FILLERS: &str = "also another approach based can could etc following get include included \
    includes including just like made make makes many may much must new now often one per provide provided \
    provides providing related several simple tool tools toward towards two use used useful uses \
    using utilities utility various via way well will within without would yet";

/// Each language's stop words, and those of them that are signs of it.
static LISTS: LazyLock<BTreeMap<&str, [Vec<&str>; 2]>> = LazyLock::new(|| {
    // The lists of Stopwords ISO are long enough to hold English nouns, such as "war" and "bank".
    let iso = stop_words::available_languages().iter().map(|&code| {
        let words = stop_words::get(code);
        (code, [words.to_vec(), words.iter().copied().filter(|word| !word.is_ascii()).collect()])
    });
    let snowball = SNOWBALL.lines().filter_map(|line| line.split_once(' '));
    let snowball =
        snowball.map(|(code, words)| (code, [(); 2].map(|()| words.split(' ').collect())));
    iso.chain(snowball).collect()
});

/// By their ISO 639-1 codes, the main one first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Languages(pub Vec<String>);

impl Languages {
    /// From each distinct word and how often it occurs.
    pub fn of<'a>(words: impl Iterator<Item = (&'a str, u64)>) -> Self {
        let mut unexplained: HashMap<&str, u64> = words.collect();
        let all = unexplained.values().sum::<u64>() as f64;
        let mut found = Vec::new();
        loop {
            let judge = |(&code, [_, signs]): (&&'static str, &[Vec<&str>; 2])| {
                let counts = signs.iter().filter_map(|word| unexplained.get(word));
                let (distinct, sum) = (counts.clone().count(), counts.sum::<u64>());
                SIGNS
                    .iter()
                    .any(|&(words, share)| distinct >= words && sum as f64 >= share * all)
                    .then_some((code, sum))
            };
            let Some((code, _)) = best(LISTS.iter().filter_map(judge), |&(_, sum)| sum) else {
                return Self(found);
            };
            for word in &LISTS[code][0] {
                unexplained.remove(word);
            }
            found.push(code.to_owned());
        }
    }

    /// Those of English always count, since texts in all languages quote it.
    fn stop_words(&self) -> HashSet<&'static str> {
        let codes = self.0.iter().map(String::as_str).chain([ENGLISH]);
        let listed = codes.filter_map(|code| LISTS.get(code)).flat_map(|[words, _]| words).copied();
        listed.chain(FILLERS.split_whitespace()).collect()
    }

    /// Each word's stem; `None` for a stop word. No word of the `terms` is one, since a saved run may
    /// have had other lists.
    pub fn stems(&self, words: &Ids, terms: &Tokens) -> Vec<Option<String>> {
        let (mut stop_words, stemmer) = (self.stop_words(), self.algorithm().map(Stemmer::create));
        for word in terms.spellings.iter() {
            stop_words.remove(word);
        }
        let stem = |index: u32| {
            let word = Some(words.get(index)).filter(|word| !stop_words.contains(word))?;
            Some(stemmer.as_ref().map_or(word.into(), |stemmer| stemmer.stem(word)).into_owned())
        };
        (0..words.len() as u32).into_par_iter().map(stem).collect()
    }

    fn algorithm(&self) -> Option<Algorithm> {
        Some(match self.0.first().map_or(ENGLISH, String::as_str) {
            "ar" => Algorithm::Arabic,
            "da" => Algorithm::Danish,
            "de" => Algorithm::German,
            "el" => Algorithm::Greek,
            ENGLISH => Algorithm::English,
            "es" => Algorithm::Spanish,
            "fi" => Algorithm::Finnish,
            "fr" => Algorithm::French,
            "hu" => Algorithm::Hungarian,
            "it" => Algorithm::Italian,
            "nl" => Algorithm::Dutch,
            "no" => Algorithm::Norwegian,
            "pt" => Algorithm::Portuguese,
            "ro" => Algorithm::Romanian,
            "ru" => Algorithm::Russian,
            "sv" => Algorithm::Swedish,
            "ta" => Algorithm::Tamil,
            "tr" => Algorithm::Turkish,
            _ => return None,
        })
    }
}
