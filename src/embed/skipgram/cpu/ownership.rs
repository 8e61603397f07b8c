//! Works out, for each touch of a row within a step, where its gradient goes.
//!
//! A touch reads its row and later delivers a gradient for it. A worker delivers its touches in
//! order. So when the last touch of a row is delivered, and all were the same worker's, nobody
//! will read the row again and it can move at once. A row that several workers touch is merged
//! after they have all finished.

use crate::compute::huge_pages::zeroed_on_huge_pages;
use crate::compute::simd::prefetch;

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delivery {
    /// The step's only touch of the row: move it.
    Alone,
    /// Start a sum.
    Store,
    Add,
    /// Add to the sum, which is then whole, and move the row.
    Finish,
}

#[derive(Clone, Copy, Debug)]
pub struct Touch {
    pub row: u32,
    pub sum: u32,
    pub delivery: Delivery,
}

/// A row that several workers have a sum for.
#[derive(Clone, Copy, Debug)]
pub struct RowMerge {
    pub row: u32,
    pub first_sum: u32,
}

#[derive(Clone, Copy, Debug)]
struct Sum {
    /// The next worker's sum for the same row.
    next: u32,
    is_first: bool,
}

#[derive(Debug, Default)]
pub struct Ownership {
    touches: Vec<Touch>,
    sums: Vec<Sum>,
    merges: Vec<RowMerge>,
}

impl Ownership {
    pub fn touches(&self) -> &[Touch] {
        &self.touches
    }

    pub fn merges(&self) -> &[RowMerge] {
        &self.merges
    }

    pub fn sum_count(&self) -> usize {
        self.sums.len()
    }

    #[inline(always)]
    pub fn next_sum(&self, sum: u32) -> Option<u32> {
        Some(self.sums[sum as usize].next).filter(|&next| next != NONE)
    }

    #[inline(always)]
    fn new_sum(&mut self, is_first: bool) -> u32 {
        self.sums.push(Sum { next: NONE, is_first });
        self.sums.len() as u32 - 1
    }

    /// Makes touch `later` follow touch `earlier` of the same row.
    #[inline(always)]
    fn follow(&mut self, earlier: usize, later: usize, same_worker: bool) {
        let Touch { row, mut sum, delivery } = self.touches[earlier];
        if delivery == Delivery::Alone {
            sum = self.new_sum(true);
        }
        let delivery = match delivery {
            Delivery::Alone | Delivery::Store => Delivery::Store,
            Delivery::Add | Delivery::Finish => Delivery::Add,
        };
        self.touches[earlier] = Touch { row, sum, delivery };
        let is_first = self.sums[sum as usize].is_first;
        let (sum, delivery) = match (same_worker, is_first) {
            (true, true) => (sum, Delivery::Finish),
            (true, false) => (sum, Delivery::Add),
            (false, _) => {
                self.merges.extend(is_first.then_some(RowMerge { row, first_sum: sum }));
                self.sums[sum as usize].next = self.new_sum(false);
                (self.sums[sum as usize].next, Delivery::Store)
            }
        };
        self.touches[later] = Touch { row, sum, delivery };
    }
}

/// Remembers each row's latest touch.
pub struct Tracker {
    /// Touches are numbered on from step to step, so that old entries need no clearing.
    latest: Vec<u32>,
    next_number: u32,
}

impl Tracker {
    pub fn new(rows: usize) -> Self {
        Self { latest: zeroed_on_huge_pages(rows), next_number: 1 }
    }

    /// Works out the ownership of a step that touches `rows` in this order. `worker_ends` tells
    /// where each worker's touches end.
    #[inline(always)]
    pub fn resolve(&mut self, rows: &[u32], worker_ends: &[usize], ownership: &mut Ownership) {
        const AHEAD: usize = 32;
        if self.next_number.checked_add(rows.len() as u32).is_none() {
            self.latest.fill(0);
            self.next_number = 1;
        }
        let first = self.next_number;
        self.next_number += rows.len() as u32;
        let (sum, delivery) = (0, Delivery::Alone);
        ownership.touches.clear();
        ownership.touches.extend(rows.iter().map(|&row| Touch { row, sum, delivery }));
        ownership.sums.clear();
        ownership.merges.clear();
        let mut worker_start = 0;
        for &worker_end in worker_ends {
            for at in worker_start..worker_end {
                if let Some(&row) = rows.get(at + AHEAD) {
                    prefetch(self.latest.as_ptr().wrapping_add(row as usize));
                }
                let latest =
                    std::mem::replace(&mut self.latest[rows[at] as usize], first + at as u32);
                if let Some(earlier) = latest.checked_sub(first) {
                    ownership.follow(earlier as usize, at, earlier as usize >= worker_start);
                }
            }
            worker_start = worker_end;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Delivery::{Add, Alone, Finish, Store};
    use super::*;

    #[test]
    fn rows_move_early_only_if_one_worker_has_all_their_touches() {
        let mut tracker = Tracker::new(4);
        let mut ownership = Ownership::default();
        // The second round also crosses the end of the touch numbers.
        for next_number in [1, u32::MAX - 3] {
            tracker.next_number = next_number;
            tracker.resolve(&[0, 1, 2, 1, 2, 1, 2, 3, 2], &[6, 9], &mut ownership);
            let deliveries: Vec<_> = ownership.touches.iter().map(|touch| touch.delivery).collect();
            assert_eq!(deliveries, [Alone, Store, Store, Add, Add, Finish, Store, Alone, Add]);
            let [RowMerge { row: 2, first_sum }] = ownership.merges[..] else {
                panic!("only row 2 is merged");
            };
            assert_eq!(ownership.next_sum(first_sum), Some(ownership.touches[8].sum));
        }
    }
}
