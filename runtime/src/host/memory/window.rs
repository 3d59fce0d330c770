//! The elements of some memory that a slice covers.

use crate::compile::ir::ViewFlaw;
use crate::{DeviceCopy, Error, Result};
use std::ops::{Bound, RangeBounds};

/// A wrong range, view or cast is kept until the slice is used, where it can be an error.
#[derive(Clone, Copy, Debug)]
pub(in crate::host) enum Window {
    /// `offset` is in bytes.
    Elements {
        offset: usize,
        len: usize,
    },
    Wrong {
        start: usize,
        end: usize,
        len: usize,
    },
    Flawed(ViewFlaw),
}

impl Window {
    pub fn whole(len: usize) -> Self {
        Self::Elements { offset: 0, len }
    }

    #[inline]
    pub fn len(self) -> usize {
        if let Self::Elements { len, .. } = self { len } else { 0 }
    }

    /// The offset in bytes, and the number of elements.
    #[inline]
    pub fn checked(self) -> Result<(usize, usize)> {
        match self {
            Self::Elements { offset, len } => Ok((offset, len)),
            Self::Wrong { start, end, len } => Err(wrong_range(start, end, len)),
            Self::Flawed(flaw) => Err(Error::argument(flaw.to_string())),
        }
    }

    pub fn with_flaw(self, flaw: ViewFlaw) -> Self {
        if let Self::Elements { .. } = self { Self::Flawed(flaw) } else { self }
    }

    pub fn narrow(self, range: impl RangeBounds<usize>, element_size: usize) -> Self {
        let Self::Elements { offset, len } = self else { return self };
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
            true => Self::Elements { offset: offset + start * element_size, len: end - start },
            false => Self::Wrong { start, end, len },
        }
    }

    /// This window of `T`s as one of `U`s, in memory that starts at a multiple of `alignment`.
    pub fn cast<T: DeviceCopy, U: DeviceCopy>(self, alignment: usize) -> Self {
        let Self::Elements { offset, len } = self else { return self };
        crate::reflect::cast_len::<T, U>(offset | alignment, len)
            .map_or_else(Self::Flawed, |len| Self::Elements { offset, len })
    }
}

#[cold]
fn wrong_range(start: usize, end: usize, len: usize) -> Error {
    Error::argument(match start > end {
        true => format!("the range {start}..{end} of a buffer starts after its end"),
        false => format!("the range {start}..{end} is out of bounds for a buffer of length {len}"),
    })
}
