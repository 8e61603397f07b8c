//! Free text as weighted terms: the words that recur, and the common pairs of them.

mod language;
mod prose;
mod tokens;

use hashbrown::HashMap;
use rayon::prelude::*;

pub use language::Languages;
pub use prose::{is_prose, word_count};

use super::{Ids, Interner, MISSING, SparseRows};
use tokens::{Tokens, is_unspaced};

/// The commonest so many words count, and so many pairs.
const MOST_WORDS: usize = 20_000;
const MOST_PAIRS: usize = 20_000;
/// A pair is common if so many cells have it, and this share of those that have its commoner word.
const LEAST_PAIR_CELLS: u32 = 5;
const LEAST_PAIR_SHARE: f64 = 0.2;
/// A pair's words count too.
const PAIR_WEIGHT: f32 = 0.5;

/// The terms that are counted in a column.
#[derive(Clone, Debug, PartialEq)]
pub struct Vocabulary {
    /// Each in its commonest spelling.
    pub terms: Ids,
    pub languages: Languages,
}

/// A word's stem and [`MISSING`], or the stems of a pair.
type Term = [u32; 2];

/// Cells whose words are known by their stems.
struct Stemmed<'a> {
    tokens: &'a Tokens,
    /// For each spelling; [`MISSING`] for a stop word.
    stems: Vec<u32>,
}

impl<'a> Stemmed<'a> {
    fn new(
        tokens: &'a Tokens,
        terms: &Tokens,
        languages: &Languages,
        known: &mut Interner,
    ) -> Self {
        let stems = languages.stems(&tokens.spellings, terms).into_iter();
        let stems = stems.map(|stem| stem.map_or(MISSING, |stem| known.intern(&stem)));
        Self { tokens, stems: stems.collect() }
    }

    /// A cell's terms, sorted, with repeats.
    fn terms(&self, cell: usize, terms: &mut Vec<Term>) {
        terms.clear();
        let mut previous = MISSING;
        for &spelling in self.tokens.of(cell) {
            let stem = self.stems.get(spelling as usize).copied().unwrap_or(MISSING);
            if stem != MISSING {
                terms.push([stem, MISSING]);
                terms.extend((previous != MISSING && previous != stem).then_some([previous, stem]));
            }
            previous = stem;
        }
        terms.sort_unstable();
    }

    /// Each term that two cells have, and how many do.
    fn recurring(&self) -> Vec<(Term, u32)> {
        let distinct = |terms: &mut Vec<Term>, cells: Vec<usize>| {
            let mut packed = Vec::new();
            for cell in cells {
                self.terms(cell, terms);
                terms.dedup();
                packed.extend(terms.iter().map(|&[a, b]| u64::from(a) << 32 | u64::from(b)));
            }
            packed
        };
        let cells = (0..self.tokens.cell_count()).into_par_iter().chunks(1 << 12);
        let mut all: Vec<u64> = cells.map_init(Vec::new, distinct).flatten_iter().collect();
        all.par_sort_unstable();
        let runs = all.chunk_by(|a, b| a == b).filter(|run| run.len() > 1);
        runs.map(|run| ([(run[0] >> 32) as u32, run[0] as u32], run.len() as u32)).collect()
    }

    /// For each of so many stems.
    fn commonest_spellings(&self, stems: usize) -> Vec<&'a str> {
        let mut best = vec![(0, ""); stems];
        let counted = self.tokens.counts.iter().copied().zip(self.tokens.spellings.iter());
        for (&stem, counted) in self.stems.iter().zip(counted) {
            if let Some(best) = best.get_mut(stem as usize) {
                *best = counted.max(*best);
            }
        }
        best.into_iter().map(|(_, spelling)| spelling).collect()
    }
}

impl Vocabulary {
    /// The vocabulary of some cells, and each one's terms in it.
    pub fn fit(cells: &[&str]) -> (Self, SparseRows) {
        let (tokens, mut stems) = (Tokens::new(cells), Interner::default());
        let languages = Languages::of(tokens.spellings.iter().zip(tokens.counts.iter().copied()));
        let stemmed = Stemmed::new(&tokens, &Tokens::default(), &languages, &mut stems);
        let spellings = stemmed.commonest_spellings(stems.texts().len());
        let recurring = stemmed.recurring();
        let mut holders = vec![0; spellings.len()];
        for &([stem, _], cells) in recurring.iter().filter(|([_, second], _)| *second == MISSING) {
            holders[stem as usize] = cells;
        }

        // Each with its cells, so that the commonest sort first.
        let (mut words, mut pairs) = (Vec::new(), Vec::new());
        for ([first, second], cells) in recurring {
            let (rank, word) = (std::cmp::Reverse(cells), spellings[first as usize]);
            match spellings.get(second as usize) {
                // Where no spaces part the words, two letters stand for a word, and one for nothing.
                None if is_unspaced(word) => {}
                Some(next) if is_unspaced(word) && is_unspaced(next) => {
                    words.push((rank, format!("{word}{next}")));
                }
                None => words.push((rank, word.to_owned())),
                Some(next) => {
                    let commoner = holders[first as usize].max(holders[second as usize]);
                    let is_common = cells >= LEAST_PAIR_CELLS
                        && f64::from(cells) >= LEAST_PAIR_SHARE * f64::from(commoner);
                    pairs.extend(is_common.then(|| (rank, format!("{word} {next}"))));
                }
            }
        }
        words.par_sort_unstable();
        pairs.par_sort_unstable();
        let kept = words.into_iter().take(MOST_WORDS).chain(pairs.into_iter().take(MOST_PAIRS));
        let vocabulary = Self { terms: kept.map(|(_, term)| term).collect(), languages };
        let rows = vocabulary.count_stemmed(&stemmed, &mut stems);
        (vocabulary, rows)
    }

    /// Each cell's terms.
    pub fn count(&self, cells: &[&str]) -> SparseRows {
        let (tokens, mut stems) = (Tokens::new(cells), Interner::default());
        self.count_stemmed(
            &Stemmed::new(&tokens, &self.spelled(), &self.languages, &mut stems),
            &mut stems,
        )
    }

    /// Each cell's words that are no terms, numbered as they come.
    pub fn other_words(&self, cells: &[&str]) -> SparseRows {
        let (spelled, mut stems) = (self.spelled(), Interner::default());
        Stemmed::new(&spelled, &spelled, &self.languages, &mut stems);
        let (counted, tokens) = (stems.texts().len() as u32, Tokens::new(cells));
        let stemmed = Stemmed::new(&tokens, &spelled, &self.languages, &mut stems);
        let shape = (cells.len(), stems.texts().len() - counted as usize);
        SparseRows::from_fn(shape, Vec::new, |terms, cell, row| {
            stemmed.terms(cell as usize, terms);
            terms.retain(|&[stem, second]| stem >= counted && second == MISSING);
            let repeats = terms.chunk_by(|a, b| a == b);
            row.extend(repeats.map(|word| (word[0][0] - counted, 1.0 + (word.len() as f32).ln())));
        })
    }

    fn spelled(&self) -> Tokens {
        Tokens::new(&Vec::from_iter(self.terms.iter()))
    }

    fn count_stemmed(&self, cells: &Stemmed<'_>, stems: &mut Interner) -> SparseRows {
        let spelled = self.spelled();
        let known = Stemmed::new(&spelled, &spelled, &self.languages, stems);
        let mut codes = HashMap::new();
        for (code, text) in (0_u32..).zip(self.terms.iter()) {
            let stem = |at: usize| {
                let spelling = spelled.of(code as usize).get(at);
                spelling.and_then(|&spelling| known.stems.get(spelling as usize).copied())
            };
            let weight = if text.contains(' ') { PAIR_WEIGHT } else { 1.0 };
            codes.insert([0, 1].map(|at| stem(at).unwrap_or(MISSING)), (code, weight));
        }
        let shape = (cells.tokens.cell_count(), self.terms.len());
        SparseRows::from_fn(shape, Vec::new, |terms, cell, row| {
            cells.terms(cell as usize, terms);
            let start = row.len();
            row.extend(terms.chunk_by(|a, b| a == b).filter_map(|repeats| {
                let &(code, weight) = codes.get(&repeats[0])?;
                Some((code, weight * (1.0 + (repeats.len() as f32).ln())))
            }));
            row[start..].sort_unstable_by_key(|&(code, _)| code);
        })
    }
}
