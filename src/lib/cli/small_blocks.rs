//! Reusing small blocks of memory, of which each entry of an archive takes and returns dozens.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::null_mut;

const ALIGNMENT: usize = 16;
const LARGEST: usize = 1 << 13;

thread_local! {
    /// Per power of two: a list of free blocks, each of which starts with the address of the next.
    static FREE: [Cell<*mut u8>; LARGEST.ilog2() as usize + 1] = const { [const { Cell::new(null_mut()) }; _] };
}

/// The size class of a block, if it is small.
#[inline]
pub fn class(layout: Layout) -> Option<usize> {
    (layout.size() <= LARGEST && layout.align() <= ALIGNMENT)
        .then(|| layout.size().max(ALIGNMENT).next_power_of_two().ilog2() as usize)
}

/// Null if memory has run out.
#[inline]
pub fn take(class: usize) -> *mut u8 {
    FREE.with(|free| {
        let block = free[class].get();
        if block.is_null() {
            // SAFETY: the size is not zero, and both numbers are small powers of two.
            return unsafe { System.alloc(Layout::from_size_align_unchecked(1 << class, ALIGNMENT)) };
        }
        // SAFETY: `give_back` stored the address of the next block there.
        free[class].set(unsafe { block.cast::<*mut u8>().read() });
        block
    })
}

/// `block` must come from [`take`] with this class, and not be used again.
#[inline]
pub unsafe fn give_back(block: *mut u8, class: usize) {
    // SAFETY: the block is ours again, and large and aligned enough for an address.
    FREE.with(|free| unsafe { block.cast::<*mut u8>().write(free[class].replace(block)) });
}
