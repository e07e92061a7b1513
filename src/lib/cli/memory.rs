//! The tools' allocator.
//!
//! Large arrays are mapped directly, on huge pages: that saves most page faults and TLB misses, and
//! lets an array grow by remapping instead of copying. Running out of memory is a plain error.

use std::alloc::{GlobalAlloc, Layout, System};

use super::cleanup::die;
use crate::progress;

pub struct Allocator;

// SAFETY: a block is large or small by its size alone, and every call passes that size, so each
// block goes back to where it came from. Mappings are page-aligned, which `is_large` checks is enough.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's contract is the same.
        checked(
            if pages::is_large(layout) { pages::map(layout.size()) } else { unsafe { System.alloc(layout) } },
            layout,
        )
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's contract is the same, and fresh pages are zero.
        checked(
            if pages::is_large(layout) {
                pages::map(layout.size())
            } else {
                unsafe { System.alloc_zeroed(layout) }
            },
            layout,
        )
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller passes a live block with its layout.
        unsafe {
            if pages::is_large(layout) {
                pages::unmap(block, layout.size())
            } else {
                System.dealloc(block, layout)
            }
        }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, old: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller passes a live block with its layout, and a size that suits the alignment.
        unsafe {
            let new = Layout::from_size_align_unchecked(size, old.align());
            match (pages::is_large(old), pages::is_large(new)) {
                (false, false) => checked(System.realloc(block, old, size), new),
                (true, true) => checked(pages::remap(block, old.size(), size), new),
                _ => {
                    let moved = self.alloc(new);
                    moved.copy_from_nonoverlapping(block, size.min(old.size()));
                    self.dealloc(block, old);
                    moved
                }
            }
        }
    }
}

#[inline]
fn checked(block: *mut u8, layout: Layout) -> *mut u8 {
    if block.is_null() { out_of_memory(layout.size()) } else { block }
}

#[cold]
fn out_of_memory(bytes: usize) -> ! {
    let megabytes = bytes.div_ceil(1 << 20);
    match progress::latest() {
        Some(progress) => die(format_args!("out of memory, asking for {megabytes} MiB while {progress}")),
        None => die(format_args!("out of memory, asking for {megabytes} MiB")),
    }
}

#[cfg(target_os = "linux")]
mod pages {
    use std::alloc::Layout;
    use std::ptr::null_mut;

    const HUGE_PAGE: usize = 2 << 20;

    #[inline]
    pub fn is_large(layout: Layout) -> bool {
        layout.size() >= HUGE_PAGE / 8 && layout.align() <= 4096
    }

    /// A huge page is resident as a whole, so an array that might fill less than one gets none.
    fn length(size: usize) -> usize {
        if size < HUGE_PAGE { size } else { size.next_multiple_of(HUGE_PAGE) }
    }

    fn advised(block: *mut libc::c_void, size: usize) -> *mut u8 {
        if block == libc::MAP_FAILED {
            return null_mut();
        }
        if size >= HUGE_PAGE {
            // SAFETY: advice on a mapping of ours, which changes none of its contents.
            unsafe { libc::madvise(block, length(size), libc::MADV_HUGEPAGE) };
        }
        block.cast()
    }

    pub fn map(size: usize) -> *mut u8 {
        let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
        // SAFETY: a new anonymous mapping overlaps nothing.
        advised(unsafe { libc::mmap(null_mut(), length(size), access, kind, -1, 0) }, size)
    }

    /// `block` must come from [`map`] or here, with the size `old`.
    pub unsafe fn remap(block: *mut u8, old: usize, size: usize) -> *mut u8 {
        // SAFETY: the caller owns the mapping.
        advised(unsafe { libc::mremap(block.cast(), length(old), length(size), libc::MREMAP_MAYMOVE) }, size)
    }

    /// `block` must come from [`map`] or [`remap`], with this size.
    pub unsafe fn unmap(block: *mut u8, size: usize) {
        // SAFETY: the caller owns the mapping.
        unsafe { libc::munmap(block.cast(), length(size)) };
    }
}

/// Other systems have no `mremap`, so every block is small.
#[cfg(not(target_os = "linux"))]
mod pages {
    pub fn is_large(_: std::alloc::Layout) -> bool {
        false
    }

    pub fn map(_: usize) -> *mut u8 {
        std::ptr::null_mut()
    }

    pub unsafe fn remap(_: *mut u8, _: usize, _: usize) -> *mut u8 {
        std::ptr::null_mut()
    }

    pub unsafe fn unmap(_: *mut u8, _: usize) {}
}
