//! Views of several axes. One type serves the host, where a view is of a buffer, and device code, where it is of a slice.

mod arguments;
mod atomics;
mod axes;
mod nd_view;
mod of_buffers;
mod of_slices;
mod strided;

pub use nd_view::{NdView, NdViewMut};
pub use of_buffers::{Views, ViewsMut};
pub use of_slices::ArrayViews;
pub(crate) use strided::Strided;
