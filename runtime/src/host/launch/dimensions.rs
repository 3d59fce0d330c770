//! The sizes of grids and blocks, as users write them.

use crate::Dim3;

/// The size of a grid or a block: `n`, `(x, y)` or `(x, y, z)`. An axis that is left out is 1. It is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the size of a grid or a block",
    label = "expected `n`, `(x, y)` or `(x, y, z)`, each a `usize`"
)]
pub trait Dimensions: sealed::Sealed {
    /// The size along x, y and z.
    fn dimensions(self) -> [usize; 3];
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! dimensions {
    ($($ty:ty: $pattern:pat => $sizes:expr;)*) => {$(
        impl sealed::Sealed for $ty {}

        #[diagnostic::do_not_recommend]
        impl Dimensions for $ty {
            #[inline]
            fn dimensions(self) -> [usize; 3] {
                let $pattern = self;
                $sizes
            }
        }
    )*};
}

dimensions! {
    usize: x => [x, 1, 1];
    (usize, usize): (x, y) => [x, y, 1];
    (usize, usize, usize): (x, y, z) => [x, y, z];
    [usize; 2]: [x, y] => [x, y, 1];
    [usize; 3]: sizes => sizes;
    Dim3: Dim3 { x, y, z } => [x, y, z];
}
