//! Zeroed memory without a type.

use std::alloc::{self, Layout};
use std::ptr;

pub(crate) struct HeapBytes {
    start: *mut u8,
    layout: Layout,
}

impl HeapBytes {
    /// Room for `len` elements. A launch checks its sizes first, so only device code that the host calls outside a
    /// launch can ask for too much.
    pub fn zeroed(element: Layout, len: usize) -> Self {
        Self::aligned(element, len, 1)
    }

    /// As `zeroed`, at a multiple of `align`.
    pub fn aligned(element: Layout, len: usize, align: usize) -> Self {
        let layout = Layout::from_size_align(element.size().saturating_mul(len).max(1), element.align().max(align));
        let layout = layout.unwrap_or_else(|_| super::fault(format_args!("an array of {len} elements is too large")));
        // SAFETY: the size is not zero.
        let start = unsafe { alloc::alloc_zeroed(layout) };
        if start.is_null() {
            super::fault(format_args!("the host has no memory for an array of {} bytes", layout.size()));
        }
        Self { start, layout }
    }

    /// # Safety
    ///
    /// `source` must be readable for `len` elements.
    pub unsafe fn copy_of(source: *const u8, element: Layout, len: usize) -> Self {
        let copy = Self::zeroed(element, len);
        // SAFETY: the caller vouches for the source, and the copy is new and as large.
        unsafe { ptr::copy_nonoverlapping(source, copy.start, element.size() * len) };
        copy
    }

    pub fn start(&self) -> *mut u8 {
        self.start
    }
}

impl Drop for HeapBytes {
    fn drop(&mut self) {
        // SAFETY: `zeroed` allocated it with this layout.
        unsafe { alloc::dealloc(self.start, self.layout) }
    }
}
