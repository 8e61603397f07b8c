//! Splits cells into words, by Unicode's rules for any script.

use rayon::prelude::*;
use unicode_segmentation::UnicodeSegmentation;

use crate::graph::{Ids, Interner, MISSING, category_key};

/// A thread takes so many cells at a time.
const BLOCK: usize = 1 << 14;
/// Anything longer is a hash, a key or a sequence.
const LONGEST_WORD: usize = 64;

/// Some cells' words, in their order.
#[derive(Default)]
pub struct Tokens {
    /// Each distinct word, in lower case.
    pub spellings: Ids,
    /// How often each occurs.
    pub counts: Vec<u64>,
    /// Indices of spellings. [`MISSING`] parts two words that do not follow each other directly.
    words: Vec<u32>,
    /// Where each cell's words end.
    ends: Vec<usize>,
}

/// Whether this is a letter of a script that has no spaces, and which so comes letter by letter.
pub fn is_unspaced(word: &str) -> bool {
    word.starts_with(|letter| {
        matches!(letter,
            '\u{0e00}'..='\u{0eff}' // Thai and Lao
            | '\u{1000}'..='\u{109f}' // Burmese
            | '\u{1780}'..='\u{17ff}' // Khmer
            | '\u{3040}'..='\u{309f}' // Hiragana
            | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}') // Han
    })
}

/// An e-mail address, a handle or a link.
pub fn is_address(run: &str) -> bool {
    run.contains('@') || run.contains("://") || run.starts_with("www.")
}

/// Gives `take` each word, and `None` at each gap.
fn split(cell: &str, mut take: impl FnMut(Option<&str>)) {
    for run in cell.split_whitespace() {
        if run.len() > 1 && run.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            take(Some(run));
        } else if is_address(run) {
            take(None);
        } else {
            for piece in run.split_word_bounds().filter(|&piece| piece != "-") {
                take(
                    Some(piece)
                        .filter(|piece| piece.len() > 1 && piece.contains(char::is_alphabetic)),
                );
            }
        }
    }
}

impl Tokens {
    pub fn new(cells: &[&str]) -> Self {
        let blocks: Vec<Self> = cells.par_chunks(BLOCK).map(Self::of_block).collect();
        let (mut all, mut spellings) = (Self::default(), Interner::default());
        for block in blocks {
            let numbers = Vec::from_iter(block.spellings.iter().map(|word| spellings.intern(word)));
            all.counts.resize(spellings.texts().len(), 0);
            for (&number, count) in numbers.iter().zip(block.counts) {
                all.counts[number as usize] += count;
            }
            all.ends.extend(block.ends.iter().map(|end| all.words.len() + end));
            let renumber = |&word: &u32| numbers.get(word as usize).copied().unwrap_or(MISSING);
            all.words.extend(block.words.iter().map(renumber));
        }
        Self { spellings: spellings.into_texts(), ..all }
    }

    fn of_block(cells: &[&str]) -> Self {
        let (mut block, mut spellings) = (Self::default(), Interner::default());
        for cell in cells {
            split(cell, |word| {
                let Some(word) = word.filter(|word| word.len() <= LONGEST_WORD) else {
                    return block.words.push(MISSING);
                };
                let number = match word.bytes().all(|byte| byte.is_ascii_lowercase()) {
                    true => spellings.intern(word),
                    false => spellings.intern(&category_key(word).replace('’', "'")),
                };
                block.counts.resize(spellings.texts().len(), 0);
                block.counts[number as usize] += 1;
                block.words.push(number);
            });
            block.ends.push(block.words.len());
        }
        Self { spellings: spellings.into_texts(), ..block }
    }

    pub fn cell_count(&self) -> usize {
        self.ends.len()
    }

    pub fn of(&self, cell: usize) -> &[u32] {
        &self.words[cell.checked_sub(1).map_or(0, |last| self.ends[last])..self.ends[cell]]
    }
}
