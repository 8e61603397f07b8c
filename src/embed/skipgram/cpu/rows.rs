//! A table whose rows start on cache lines, and that several threads can write to.

use std::marker::PhantomData;

use bytemuck::Pod;
use rayon::prelude::*;

use crate::compute::huge_pages::zeroed_on_huge_pages;
use crate::compute::simd::prefetch;

/// The 32-bit values in a cache line, and in the widest vector.
pub const LINE: usize = 16;

/// Rows are padded with zeros to whole cache lines.
pub struct AlignedRows<T> {
    values: Vec<T>,
    start: usize,
    count: usize,
    width: usize,
    stride: usize,
}

impl<T: Pod + Send> AlignedRows<T> {
    pub fn new(count: usize, width: usize) -> Self {
        let stride = width.next_multiple_of(LINE);
        // The hardware fetches lines in aligned pairs.
        let values = zeroed_on_huge_pages::<T>(count * stride + 2 * LINE);
        Self {
            start: values.as_ptr().align_offset(2 * LINE * size_of::<T>()),
            values,
            count,
            width,
            stride,
        }
    }

    /// Makes sure of `count` rows; their contents may be lost.
    pub fn make_room(&mut self, count: usize) {
        if count > self.count {
            self.values = Vec::new();
            *self = Self::new(count + count / 8, self.width);
        }
    }

    pub fn par_rows_mut(&mut self) -> rayon::slice::ChunksExactMut<'_, T> {
        self.values[self.start..][..self.count * self.stride].par_chunks_exact_mut(self.stride)
    }

    pub fn share(&mut self) -> SharedRows<'_, T> {
        SharedRows {
            first: self.values[self.start..].as_mut_ptr(),
            count: self.count,
            stride: self.stride,
            rows: PhantomData,
        }
    }

    /// The first `count` rows without their padding, in the same memory.
    pub fn into_packed(mut self, count: usize) -> Vec<T> {
        for row in 0..count {
            let start = self.start + row * self.stride;
            self.values.copy_within(start..start + self.width, row * self.width);
        }
        self.values.truncate(count * self.width);
        self.values.shrink_to_fit();
        self.values
    }
}

#[derive(Clone, Copy)]
pub struct SharedRows<'a, T> {
    first: *mut T,
    count: usize,
    pub stride: usize,
    rows: PhantomData<&'a mut [T]>,
}

// SAFETY: this only hands out pointers; whoever follows one must rule out a race.
unsafe impl<T: Send> Sync for SharedRows<'_, T> {}

impl<T> SharedRows<'_, T> {
    /// The same rows. Given a constant, this lets the compiler unroll every loop over a row.
    #[inline(always)]
    pub fn with_stride(self, stride: usize) -> Self {
        assert_eq!(stride, self.stride);
        Self { stride, ..self }
    }

    /// A pointer to `stride` values.
    #[inline(always)]
    pub fn row(&self, row: u32) -> *mut T {
        assert!((row as usize) < self.count);
        self.first.wrapping_add(row as usize * self.stride)
    }

    #[inline(always)]
    pub fn prefetch(&self, row: u32) {
        let first = self.first.wrapping_add(row as usize * self.stride);
        for line in 0..self.stride / LINE {
            prefetch(first.wrapping_add(line * LINE));
        }
    }
}
