//! Texts stored once and known by number: node ids, category values, feature names.

use std::cmp::Ordering;
use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};
use rayon::prelude::*;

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

    /// Looks a text up among texts that came from [`Interner::into_sorted`].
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

/// A table entry. Most ids fit in `head`, which saves a lookup two cache misses.
#[derive(Clone, Copy, Debug)]
struct Entry {
    head: u64,
    len: u32,
    index: u32,
}

impl Entry {
    #[inline]
    fn new(text: &str, index: u32) -> Self {
        let head = text.bytes().take(8);
        Self {
            head: head.fold(0, |head, byte| head << 8 | u64::from(byte)),
            len: text.len() as u32,
            index,
        }
    }

    fn is_whole(self) -> bool {
        self.len <= 8
    }

    #[inline]
    fn hash<'a>(self, hasher: &DefaultHashBuilder, text: impl FnOnce() -> &'a str) -> u64 {
        if self.is_whole() { hasher.hash_one(self.head) } else { hasher.hash_one(text()) }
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
        let sought = Entry::new(text, 0);
        self.find_entry(sought, sought.hash(&self.hasher, || text), || text)
    }

    /// Looks up many texts, on all threads.
    pub fn find_all(&self, texts: &Ids) -> Vec<Option<u32>> {
        const GROUP: usize = 256;
        let mut found = vec![None; texts.len()];
        found.par_chunks_mut(GROUP).enumerate().for_each(|(group, found)| {
            // With the hashes ready, the second loop is short enough for its cache misses to overlap.
            let prepare = |index: usize| {
                let entry = Entry::new(texts.get(index as u32), index as u32);
                (entry, entry.hash(&self.hasher, || texts.get(entry.index)))
            };
            let sought: Vec<_> = (group * GROUP..).take(found.len()).map(prepare).collect();
            for (found, (entry, hash)) in found.iter_mut().zip(sought) {
                *found = self.find_entry(entry, hash, || texts.get(entry.index));
            }
        });
        found
    }

    #[inline(always)]
    fn find_entry<'a>(&self, sought: Entry, hash: u64, text: impl Fn() -> &'a str) -> Option<u32> {
        let matches = |entry: &Entry| {
            (entry.head, entry.len) == (sought.head, sought.len)
                && (entry.is_whole() || self.texts.get(entry.index) == text())
        };
        self.table.find(hash, matches).map(|entry| entry.index)
    }

    #[inline]
    pub fn intern(&mut self, text: &str) -> u32 {
        self.find(text).unwrap_or_else(|| self.insert(text))
    }

    fn insert(&mut self, text: &str) -> u32 {
        let entry = Entry::new(text, self.texts.len() as u32);
        self.texts.push(text);
        let hash = |entry: &Entry| entry.hash(&self.hasher, || self.texts.get(entry.index));
        self.table.insert_unique(hash(&entry), entry, hash);
        entry.index
    }

    /// The texts in sorted order, and each old number's new one.
    pub fn into_sorted(self) -> (Ids, Vec<u32>) {
        let texts = self.texts;
        let mut entries: Vec<Entry> = self.table.into_iter().collect();
        entries.par_sort_unstable_by(|a, b| {
            let whole = || texts.get(a.index).cmp(texts.get(b.index));
            (a.len, a.head).cmp(&(b.len, b.head)).then_with(whole)
        });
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
