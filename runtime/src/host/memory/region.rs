//! A run of elements in device memory, without their type.

use super::allocation::Allocation;
use super::suspects::Suspects;
use crate::cuda::{self, ReadOrWrite};
use crate::host::backend::queue::Queue;
use crate::{Error, Result};
use std::ops::{Bound, Range, RangeBounds};
use std::ptr;
use std::sync::Arc;

#[allow(missing_debug_implementations, reason = "users cannot name it")]
pub struct Region<'a> {
    pub(in crate::host) place: Place<'a>,
    pub(in crate::host) window: Window,
    pub(in crate::host) element_size: usize,
}

pub(in crate::host) enum Place<'a> {
    Buffer(&'a Allocation),
    /// Only the window is borrowed mutably, since the parts of a split buffer share its allocation.
    BufferMut(&'a Allocation),
    Cudarc(&'a dyn cuda::Readable),
    CudarcMut(&'a mut dyn cuda::Writable),
    /// cudarc's memory that would be written with the named type, which holds a `bool` or an enum. Every use is an
    /// error.
    Unvalidated(&'static str),
}

impl Region<'_> {
    #[inline]
    pub(in crate::host) fn len(&self) -> Result<usize> {
        Ok(self.window.range()?.len())
    }

    pub(in crate::host) fn is_writable(&self) -> bool {
        !matches!(self.place, Place::Buffer(_) | Place::Cudarc(_))
    }

    /// The buffer's suspects, and whether this use writes the buffer. cudarc's memory has no suspects.
    #[inline]
    pub(in crate::host) fn suspects(&self) -> Option<(&Suspects, bool)> {
        let (Place::Buffer(allocation) | Place::BufferMut(allocation)) = self.place else { return None };
        Some((&allocation.suspects, self.is_writable()))
    }

    /// The first element's address, if the memory belongs to `queue` and is ready there.
    #[inline]
    pub(in crate::host) fn address_at_home(&self, queue: &Arc<Queue>) -> Option<*mut u8> {
        let in_cudarc = |slice: &dyn cuda::Readable| {
            queue.stream().filter(|stream| Arc::ptr_eq(stream, slice.home())).map(|stream| slice.address(stream).0)
        };
        let start = match &self.place {
            Place::Buffer(allocation) => allocation.address_at_home(queue, ReadOrWrite::Read),
            Place::BufferMut(allocation) => allocation.address_at_home(queue, ReadOrWrite::Write),
            Place::Cudarc(slice) => in_cudarc(*slice),
            Place::CudarcMut(slice) => in_cudarc(*slice),
            Place::Unvalidated(_) => None,
        }?;
        Some(ptr::with_exposed_provenance_mut(start as usize + self.window.range().ok()?.start * self.element_size))
    }

    /// Must be called once work that uses [`Self::address_at_home`] is enqueued.
    #[inline]
    pub(in crate::host) fn note_use_at_home(&self) {
        if let Place::Buffer(allocation) | Place::BufferMut(allocation) = self.place {
            allocation.note_use_at_home();
        }
    }

    /// Calls `enqueue` with the first element's address, for work on `queue`. On a GPU the address is a device address.
    pub(in crate::host) fn access(
        &mut self,
        queue: &Arc<Queue>,
        enqueue: &mut dyn FnMut(*mut u8) -> Result<()>,
    ) -> Result<()> {
        let offset = self.window.range()?.start * self.element_size;
        let mut enqueue = |start: u64| enqueue(ptr::with_exposed_provenance_mut(start as usize + offset));
        let stream = || queue.stream().ok_or_else(|| queue.foreign_memory_error("a cudarc slice", &"a GPU"));
        match &mut self.place {
            Place::Buffer(allocation) => allocation.access(queue, ReadOrWrite::Read, &mut enqueue),
            Place::BufferMut(allocation) => allocation.access(queue, ReadOrWrite::Write, &mut enqueue),
            Place::Cudarc(slice) => cuda::reading(*slice, stream()?, enqueue),
            Place::CudarcMut(slice) => cuda::writing(*slice, stream()?, enqueue),
            Place::Unvalidated(element) => Err(unvalidated_error(element)),
        }
    }
}

pub(in crate::host) fn unvalidated_error(element: &str) -> Error {
    Error::argument(format!(
        "cudarc cannot be given `{element}` that a kernel wrote: it would not notice an invalid `bool` or enum, which \
         unwritten shared memory can produce. Use a `Buffer` and its `to_vec`, or an integer type"
    ))
}

/// The elements that a slice covers. A wrong range is kept until the slice is used, where it can be an error.
#[derive(Clone, Copy, Debug)]
pub(in crate::host) enum Window {
    Elements { start: usize, end: usize },
    Wrong { start: usize, end: usize, len: usize },
}

impl Window {
    pub fn whole(len: usize) -> Self {
        Self::Elements { start: 0, end: len }
    }

    #[inline]
    pub fn len(self) -> usize {
        if let Self::Elements { start, end } = self { end - start } else { 0 }
    }

    #[inline]
    pub fn range(self) -> Result<Range<usize>> {
        match self {
            Self::Elements { start, end } => Ok(start..end),
            Self::Wrong { start, end, len } => Err(wrong_range(start, end, len)),
        }
    }

    pub fn narrow(self, range: impl RangeBounds<usize>) -> Self {
        let Self::Elements { start: first, end: last } = self else { return self };
        let len = last - first;
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&last) => last.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => len.max(start),
        };
        match start <= end && end <= len {
            true => Self::Elements { start: first + start, end: first + end },
            false => Self::Wrong { start, end, len },
        }
    }
}

#[cold]
fn wrong_range(start: usize, end: usize, len: usize) -> Error {
    Error::argument(match start > end {
        true => format!("the range {start}..{end} of a buffer starts after its end"),
        false => format!("the range {start}..{end} is out of bounds for a buffer of length {len}"),
    })
}
