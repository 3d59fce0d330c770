//! What can be wrong with a view or a cast. The host, the simulator and the CUDA C all say it in these words.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ViewFlaw {
    Count { count: usize, len: usize },
    TooLarge,
    Reach { last: usize, len: usize },
    Overlap { axis: usize },
    Axis { axis: usize, rank: usize },
    Permutation,
    Index { axis: usize, index: usize, len: usize },
    Part { axis: usize, start: usize, end: usize, len: usize },
    OfHostMemory,
    CastType(&'static str),
    CastLength { bytes: usize, size: usize },
    CastAlignment { align: usize },
}

impl fmt::Display for ViewFlaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Count { count, len } => write!(f, "the view's shape has {count} elements, but the slice has {len}"),
            Self::TooLarge => write!(f, "the view's shape and strides overflow a `usize`"),
            Self::Reach { last, len } => write!(f, "the view reaches element {last}, but the slice has {len}"),
            Self::Overlap { axis } => write!(
                f,
                "a mutable view may not overlap itself, but the stride of axis {axis} does not pass the axes with smaller strides"
            ),
            Self::Axis { axis, rank } => write!(f, "a view of {rank} axes has no axis {axis}"),
            Self::Permutation => write!(f, "`permuted` must name each axis once"),
            Self::Index { axis, index, len } => {
                write!(f, "index out of bounds along axis {axis}: the len is {len} but the index is {index}")
            }
            Self::Part { axis, start, end, len } => {
                write!(f, "the range {start}..{end} does not fit axis {axis}, whose len is {len}")
            }
            Self::OfHostMemory => write!(f, "this view is of host memory: make it from a `Buffer`"),
            Self::CastType(name) => {
                write!(f, "`{name}` cannot be cast, since it is empty or has padding, a `bool` or an enum")
            }
            Self::CastLength { bytes, size } => write!(f, "cannot cast {bytes} bytes to elements of {size} bytes"),
            Self::CastAlignment { align } => {
                write!(f, "cannot cast a slice that is not aligned to {align} bytes, as the new elements must be")
            }
        }
    }
}
