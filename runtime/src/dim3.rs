//! Positions and sizes along three axes.

/// A position or a size along three axes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Dim3 {
    /// The axis along which the threads of a warp lie next to each other.
    pub x: usize,
    /// The second axis.
    pub y: usize,
    /// The third axis.
    pub z: usize,
}

impl Dim3 {
    #[inline]
    pub(crate) fn from_fn(along: impl Fn(usize) -> usize) -> Self {
        Self { x: along(0), y: along(1), z: along(2) }
    }

    pub(crate) fn from_axes(axes: [u32; 3]) -> Self {
        Self::from_fn(|axis| axes[axis] as usize)
    }
}
