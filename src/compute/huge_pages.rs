//! Large arrays are read at random. Huge pages spare them most misses of the TLB.

use std::alloc::{GlobalAlloc, Layout, System};

/// The system's allocator, with every large block on huge pages. The programs use it; the library
/// leaves the choice to its caller.
pub struct HugePages;

/// The advice covers whole pages at both ends, or it would split the mapping, which then cannot grow in place.
fn advised(block: *mut u8, bytes: usize) -> *mut u8 {
    #[cfg(target_os = "linux")]
    if bytes >= 4 << 20 && !block.is_null() {
        let offset = block.addr() % rustix::param::page_size();
        // SAFETY: every page of the range is mapped, and this advice changes no contents.
        unsafe {
            libc::madvise(block.wrapping_sub(offset).cast(), offset + bytes, libc::MADV_HUGEPAGE)
        };
    }
    let _ = bytes;
    block
}

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for HugePages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        advised(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        advised(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        // SAFETY: as above.
        advised(unsafe { System.realloc(block, layout, bytes) }, bytes)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}

/// For the arrays that gain most, under any allocator.
pub fn zeroed_on_huge_pages<T: bytemuck::Pod>(length: usize) -> Vec<T> {
    let mut values = bytemuck::zeroed_vec::<T>(length);
    advised(values.as_mut_ptr().cast(), size_of_val(&values[..]));
    values
}
