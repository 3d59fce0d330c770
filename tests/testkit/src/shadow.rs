//! AddressSanitizer's shadow: a byte for each 8 bytes of memory, in which compiled code marks its local variables.
//!
//! The shadow is 0 everywhere except for the stacks of running threads.

use std::ops::Range;
use std::sync::LazyLock;

const GRANULE: usize = 8;

/// The marks that the compilers use. A mark from 1 to 7 says that only so many bytes of its granule are in use.
pub const AFTER_RETURN: u8 = 0xf5;
pub const AFTER_SCOPE: u8 = 0xf8;

static START: LazyLock<Result<usize, String>> = LazyLock::new(|| {
    // Stacks lie in the upper half of the address space, so any one of them tells how large the address space is.
    let on_this_stack = 0u8;
    let bytes = (&raw const on_this_stack).addr().next_power_of_two() / GRANULE;
    let (access, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    // SAFETY: a new mapping changes no other. Only the pages that get touched take memory.
    let start = unsafe { libc::mmap(std::ptr::null_mut(), bytes, access, flags | libc::MAP_NORESERVE, -1, 0) };
    if start == libc::MAP_FAILED {
        return Err(format!("cannot reserve addresses for AddressSanitizer: {}", std::io::Error::last_os_error()));
    }
    Ok(start.expose_provenance())
});

/// The address at which the shadow starts, which is that of the mark for address 0.
pub fn start() -> Result<usize, String> {
    START.clone()
}

#[derive(Clone, Copy)]
pub struct Shadow(*mut u8);

impl Shadow {
    pub fn new() -> Result<Self, String> {
        start().map(|start| Self(std::ptr::with_exposed_provenance_mut(start)))
    }

    /// # Safety
    ///
    /// `address` must lie in a stack that the caller owns.
    pub unsafe fn mark_of(self, address: usize) -> u8 {
        // SAFETY: the shadow covers every stack, and only a stack's owner uses its marks.
        unsafe { *self.0.wrapping_add(address / GRANULE) }
    }

    /// The first mark that forbids an access to these bytes.
    ///
    /// # Safety
    ///
    /// As for [`Self::mark_of`].
    pub unsafe fn objection(self, mut start: usize, end: usize) -> Option<u8> {
        while start < end {
            // SAFETY: the caller's promise.
            let (mark, granule) = (unsafe { self.mark_of(start) }, start - start % GRANULE);
            if mark as usize >= GRANULE || (mark != 0 && end > granule + mark as usize) {
                return Some(mark);
            }
            start = granule + GRANULE;
        }
        None
    }

    /// # Safety
    ///
    /// As for [`Self::mark_of`].
    pub unsafe fn clear(self, bytes: Range<usize>) {
        let first = bytes.start / GRANULE;
        // SAFETY: as in `mark_of`.
        unsafe { self.0.wrapping_add(first).write_bytes(0, bytes.end.div_ceil(GRANULE) - first) }
    }
}
