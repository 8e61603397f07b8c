//! A sparse matrix, stored by rows.

use std::ops::Range;

use rayon::prelude::*;

use super::pool::Pool;
use super::simd::prefetch;

/// A thread makes so many rows at a time, and the threads so many such blocks.
const BLOCK: usize = 1024;
const BLOCKS: usize = 64;
/// Looking at fewer entries than this is not worth another block.
const LEAST_WORK: usize = 1 << 12;
const ROWS_AHEAD: usize = 6;

/// The ends of some rows, and their entries.
type Block = (Vec<usize>, Vec<(u32, f32)>);

#[derive(Clone, Debug, PartialEq)]
pub struct SparseRows {
    width: usize,
    offsets: Vec<usize>,
    entries: Vec<(u32, f32)>,
}

impl SparseRows {
    pub fn new(width: usize) -> Self {
        Self { width, offsets: vec![0], entries: Vec::new() }
    }

    /// In parallel: `fill` appends a row's entries, with the help of a thread's `scratch`.
    pub fn from_fn<S: Send>(
        shape: (usize, usize),
        scratch: impl Fn() -> S + Sync + Send,
        fill: impl Fn(&mut S, u32, &mut Vec<(u32, f32)>) + Sync + Send,
    ) -> Self {
        Self::from_fn_reading(usize::MAX, shape, scratch, fill)
    }

    /// The same, where `fill` looks at about so many `entries` in all.
    pub fn from_fn_reading<S: Send>(
        entries: usize,
        (rows, width): (usize, usize),
        scratch: impl Fn() -> S + Sync + Send,
        fill: impl Fn(&mut S, u32, &mut Vec<(u32, f32)>) + Sync + Send,
    ) -> Self {
        let mut all = Self::new(width);
        all.offsets.reserve(rows);
        if entries < 4 * LEAST_WORK {
            let mut scratch = scratch();
            all.entries.reserve(entries);
            for row in 0..rows as u32 {
                fill(&mut scratch, row, &mut all.entries);
                all.offsets.push(all.entries.len());
            }
            return all;
        }
        let size = rows.div_ceil(BLOCKS.min(entries / LEAST_WORK)).clamp(1, BLOCK);
        let pool = Pool::new(scratch);
        let block = |range: Range<usize>| {
            pool.with(|scratch| {
                let mut entries = Vec::with_capacity(LEAST_WORK);
                let end = |row: usize| {
                    fill(scratch, row as u32, &mut entries);
                    entries.len()
                };
                (Vec::from_iter(range.map(end)), entries)
            })
        };
        // In batches, so that the entries are never all held twice.
        for first in (0..rows).step_by(size * BLOCKS) {
            let firsts = (first..rows.min(first + size * BLOCKS)).into_par_iter().step_by(size);
            let ranges = firsts.map(|first| first..rows.min(first + size));
            all.append(&ranges.map(block).collect::<Vec<_>>());
        }
        all
    }

    /// The threads share the page faults.
    fn append(&mut self, blocks: &[Block]) {
        let mut count = self.entries.len();
        self.entries.reserve(blocks.iter().map(|(_, entries)| entries.len()).sum());
        let mut spare = self.entries.spare_capacity_mut();
        let places = Vec::from_iter(blocks.iter().map(|(ends, entries)| {
            self.offsets.extend(ends.iter().map(|end| count + end));
            count += entries.len();
            spare.split_off_mut(..entries.len()).expect("there is room")
        }));
        places.into_par_iter().zip(blocks).for_each(|(place, (_, entries))| {
            place.write_copy_of_slice(entries);
        });
        // SAFETY: the places follow each other up to `count`, and each has been written.
        unsafe { self.entries.set_len(count) };
    }

    /// Adds a row of (column, value) entries.
    pub fn push(&mut self, row: impl IntoIterator<Item = (u32, f32)>) {
        self.entries.extend(row);
        self.offsets.push(self.entries.len());
    }

    pub fn select(&self, rows: &[u32]) -> Self {
        let mut selected = Self::new(self.width);
        for (index, &row) in rows.iter().enumerate() {
            self.look_ahead(&rows[index..]);
            selected.push(self.row(row).iter().copied());
        }
        selected
    }

    pub fn transposed(&self) -> Self {
        let mut offsets = vec![0; self.width + 1];
        self.entries.iter().for_each(|entry| offsets[entry.0 as usize + 1] += 1);
        (0..self.width).for_each(|column| offsets[column + 1] += offsets[column]);
        let (mut next, mut entries) = (offsets.clone(), vec![(0, 0.0); self.entries.len()]);
        for row in 0..self.row_count() as u32 {
            for &(column, value) in self.row(row) {
                entries[next[column as usize]] = (row, value);
                next[column as usize] += 1;
            }
        }
        Self { width: self.row_count(), offsets, entries }
    }

    pub fn scale(&mut self, factor: f32) {
        self.entries.iter_mut().for_each(|entry| entry.1 *= factor);
    }

    pub fn rows(&self) -> impl Iterator<Item = &[(u32, f32)]> + Clone {
        self.offsets.windows(2).map(|ends| &self.entries[ends[0]..ends[1]])
    }

    /// Rows from their arrays; `None` unless those fit together, and every value is finite.
    pub fn from_parts(width: usize, offsets: Vec<usize>, entries: Vec<(u32, f32)>) -> Option<Self> {
        let fits = *offsets.first()? == 0
            && offsets.is_sorted()
            && *offsets.last()? == entries.len()
            && entries
                .iter()
                .all(|&(column, value)| (column as usize) < width && value.is_finite());
        fits.then_some(Self { width, offsets, entries })
    }

    /// Where each row starts among the entries, and where the last one ends.
    pub fn offsets(&self) -> &[usize] {
        &self.offsets
    }

    pub fn entries(&self) -> &[(u32, f32)] {
        &self.entries
    }

    pub fn shrink_to_fit(&mut self) {
        self.entries.shrink_to_fit();
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn row_count(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn entry_count(&self) -> usize {
        self.entries.len()
    }

    /// Asks the cache for where a row starts, or, once that has come, for the row itself.
    #[inline]
    pub fn prefetch(&self, row: u32, is_start_known: bool) {
        match is_start_known {
            true => {
                let first = self.row(row).as_ptr();
                prefetch(first);
                prefetch(first.wrapping_add(8));
            }
            false => prefetch(&self.offsets[row as usize]),
        }
    }

    /// Asks for the rows that come a little after the first of these.
    #[inline]
    pub fn look_ahead(&self, coming: &[u32]) {
        for (ahead, is_start_known) in [(2 * ROWS_AHEAD, false), (ROWS_AHEAD, true)] {
            if let Some(&row) = coming.get(ahead) {
                self.prefetch(row, is_start_known);
            }
        }
    }

    #[inline]
    pub fn row(&self, row: u32) -> &[(u32, f32)] {
        &self.entries[self.offsets[row as usize]..self.offsets[row as usize + 1]]
    }
}
