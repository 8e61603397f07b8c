//! Texts stored once and known by number: node ids, category values, feature names.

use std::cmp::Ordering;
use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};
use rayon::prelude::*;

use crate::compute::simd::prefetch;

/// Texts in one allocation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ids {
    text: String,
    ends: Vec<usize>,
}

impl Ids {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    #[inline]
    pub fn get(&self, index: u32) -> &str {
        let index = index as usize;
        let start = index.checked_sub(1).map_or(0, |last| self.ends[last]);
        &self.text[start..self.ends[index]]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len() as u32).map(|index| self.get(index))
    }

    #[inline]
    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
        self.ends.push(self.text.len());
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.ends.clear();
    }

    /// Texts from all of them joined, and where each ends; `None` unless the two fit together.
    pub(crate) fn from_parts(text: String, ends: Vec<usize>) -> Option<Self> {
        let fits = ends.is_sorted() && ends.iter().all(|&end| text.is_char_boundary(end));
        fits.then_some(Self { text, ends })
    }

    /// What [`Self::from_parts`] takes.
    pub(crate) fn parts(&self) -> (&str, &[usize]) {
        (&self.text, &self.ends)
    }

    /// Whether the texts are distinct, and in the order that [`Self::find`] needs.
    pub(crate) fn is_sorted(&self) -> bool {
        self.iter().is_sorted_by(|a, b| shortest_first(a, b).is_lt())
    }

    /// Looks a text up among texts that are sorted, the shortest first, as a graph's ids are.
    pub fn find(&self, text: &str) -> Option<u32> {
        let (mut low, mut high) = (0, self.len() as u32);
        while low < high {
            let middle = low.midpoint(high);
            match shortest_first(self.get(middle), text) {
                Ordering::Less => low = middle + 1,
                Ordering::Equal => return Some(middle),
                Ordering::Greater => high = middle,
            }
        }
        None
    }
}

impl<T: AsRef<str>> FromIterator<T> for Ids {
    fn from_iter<I: IntoIterator<Item = T>>(texts: I) -> Self {
        let mut ids = Self::default();
        texts.into_iter().for_each(|text| ids.push(text.as_ref()));
        ids
    }
}

/// Keeps whole numbers in their numeric order, and with it whatever locality they have.
fn shortest_first(a: &str, b: &str) -> Ordering {
    (a.len(), a).cmp(&(b.len(), b))
}

/// A table entry. A lookup needs no other memory for a short text, and only the text for a long one.
#[derive(Clone, Copy, Debug)]
struct Entry {
    /// A short text itself, or where a long one starts.
    word: u64,
    len: u32,
    index: u32,
}

impl Entry {
    #[inline]
    fn new(text: &str, start: usize, index: u32) -> Self {
        let packed = || text.bytes().fold(0, |word, byte| word << 8 | u64::from(byte));
        Self {
            word: if text.len() <= 8 { packed() } else { start as u64 },
            len: text.len() as u32,
            index,
        }
    }

    /// Empty for a short text.
    #[inline]
    fn long_text(self, all: &str) -> &[u8] {
        if self.len <= 8 { &[] } else { &all.as_bytes()[self.word as usize..][..self.len as usize] }
    }

    /// What tells texts apart, and sorts them shortest first.
    #[inline]
    fn key(self, all: &str) -> (u32, u64, &[u8]) {
        (self.len, if self.len <= 8 { self.word } else { 0 }, self.long_text(all))
    }

    #[inline]
    fn hash(self, hasher: &DefaultHashBuilder, all: &str) -> u64 {
        if self.len <= 8 {
            hasher.hash_one(self.word)
        } else {
            hasher.hash_one(self.long_text(all))
        }
    }
}

/// Numbers texts in order of first appearance.
#[derive(Clone, Debug, Default)]
pub struct Interner {
    texts: Ids,
    table: HashTable<Entry>,
    hasher: DefaultHashBuilder,
}

impl Interner {
    pub fn texts(&self) -> &Ids {
        &self.texts
    }

    pub fn into_texts(self) -> Ids {
        self.texts
    }

    #[inline]
    pub fn find(&self, text: &str) -> Option<u32> {
        let sought = Entry::new(text, 0, 0);
        self.find_entry(sought, sought.hash(&self.hasher, text), text)
    }

    /// Looks up many texts, on all threads.
    pub fn find_all(&self, texts: &Ids) -> Vec<Option<u32>> {
        const GROUP: usize = 256;
        let mut found = vec![None; texts.len()];
        found.par_chunks_mut(GROUP).enumerate().for_each(|(group, found)| {
            // With the hashes ready, the later loops are short enough for their cache misses to overlap.
            let prepare = |index: usize| {
                let text = texts.get(index as u32);
                let entry = Entry::new(text, texts.ends[index] - text.len(), 0);
                (entry, entry.hash(&self.hasher, &texts.text))
            };
            let sought: Vec<_> = (group * GROUP..).take(found.len()).map(prepare).collect();
            for &(entry, hash) in sought.iter().filter(|(entry, _)| entry.len > 8) {
                if let Some(likely) = self.table.find(hash, |known| known.len == entry.len) {
                    prefetch(likely.long_text(&self.texts.text).as_ptr());
                }
            }
            for (found, (entry, hash)) in found.iter_mut().zip(sought) {
                *found = self.find_entry(entry, hash, &texts.text);
            }
        });
        found
    }

    /// `all` is the text that `sought` lies in.
    #[inline(always)]
    fn find_entry(&self, sought: Entry, hash: u64, all: &str) -> Option<u32> {
        let matches = |known: &Entry| match sought.len {
            ..=8 => (known.len, known.word) == (sought.len, sought.word),
            _ => known.long_text(&self.texts.text) == sought.long_text(all),
        };
        self.table.find(hash, matches).map(|entry| entry.index)
    }

    #[inline]
    pub fn intern(&mut self, text: &str) -> u32 {
        self.find(text).unwrap_or_else(|| self.insert(text))
    }

    fn insert(&mut self, text: &str) -> u32 {
        let entry = Entry::new(text, self.texts.text.len(), self.texts.len() as u32);
        self.texts.push(text);
        let hash = |entry: &Entry| entry.hash(&self.hasher, &self.texts.text);
        self.table.insert_unique(hash(&entry), entry, hash);
        entry.index
    }

    /// The texts in sorted order, and each old number's new one.
    pub fn into_sorted(self) -> (Ids, Vec<u32>) {
        let texts = self.texts;
        let mut entries: Vec<Entry> = self.table.into_iter().collect();
        entries.par_sort_unstable_by_key(|entry| entry.key(&texts.text));
        let mut ranks = vec![0; entries.len()];
        for (rank, entry) in entries.iter().enumerate() {
            ranks[entry.index as usize] = rank as u32;
        }
        let sorted = entries.iter().map(|entry| texts.get(entry.index));
        (sorted.collect(), ranks)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn similar_texts_stay_apart_and_sort_shortest_first() {
        let texts = ["long-prefix-b", "7.0", "10", "007", "7", "long-prefix-a", "\x007"];
        let mut interner = Interner::default();
        for (index, text) in texts.iter().enumerate().chain(texts.iter().enumerate()) {
            assert_eq!(interner.intern(text), index as u32);
        }
        let (ids, ranks) = interner.into_sorted();
        let sorted = ["7", "\x007", "10", "007", "7.0", "long-prefix-a", "long-prefix-b"];
        assert!(ids.iter().eq(sorted));
        for (text, rank) in texts.iter().zip(ranks) {
            assert_eq!(ids.find(text), Some(rank));
        }
        assert_eq!(ids.find("8"), None);
    }
}
