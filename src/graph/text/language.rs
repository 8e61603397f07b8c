//! Which words of a text say nothing, and which are forms of one word.

use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;
use rust_stemmers::{Algorithm, Stemmer};

use crate::best::best;
use crate::graph::Ids;

const ENGLISH: &str = "en";
/// A text is partly in a language if so many of its stop words make up such a share of all words.
const SIGNS: [(usize, f64); 2] = [(4, 0.015), (12, 0.001)];
/// Titles and descriptions on any subject have these, though no list of stop words does.
const FILLERS: &str = "also another approach based can could etc following get include included \
    includes including like made make makes many may much must new often one per provide provided \
    provides providing related several simple tool tools toward towards two use used useful uses \
    using utilities utility various via way well within without would yet";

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
            let judge = |&code: &&'static str| {
                let counts = stop_words::get(code).iter().filter_map(|word| unexplained.get(word));
                let (distinct, sum) = (counts.clone().count(), counts.sum::<u64>());
                SIGNS
                    .iter()
                    .any(|&(words, share)| distinct >= words && sum as f64 >= share * all)
                    .then_some((code, sum))
            };
            // The longer code is a mixture whose list holds all of English.
            let codes = stop_words::available_languages().iter().filter(|code| code.len() == 2);
            let Some((code, _)) = best(codes.filter_map(judge), |&(_, sum)| sum) else {
                return Self(found);
            };
            for word in stop_words::get(code) {
                unexplained.remove(word);
            }
            found.push(code.to_owned());
        }
    }

    /// Those of English always count, since texts in all languages quote it.
    fn stop_words(&self) -> HashSet<&'static str> {
        let codes = self.0.iter().map(String::as_str).chain([ENGLISH]);
        let listed = codes.filter_map(stop_words::lookup).flatten().copied();
        listed.chain(FILLERS.split_whitespace()).collect()
    }

    /// Each word's stem; `None` for a stop word.
    pub fn stems(&self, words: &Ids) -> Vec<Option<String>> {
        let (stop_words, stemmer) = (self.stop_words(), self.algorithm().map(Stemmer::create));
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
