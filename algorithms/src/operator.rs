//! How a reduction or a scan combines its elements.

use warpsmith::prelude::*;

/// An associative operation on `T`, with its identity. It need not commute.
///
/// The operator is passed to kernels by value, so its fields can hold parameters.
///
/// ```
/// use warpsmith::prelude::*;
/// use warpsmith_algorithms::{Algorithms, Operator};
///
/// #[derive(Clone, Copy, DeviceCopy)]
/// #[repr(C)]
/// struct ProductModulo(u64);
///
/// #[device]
/// impl Operator<u64> for ProductModulo {
///     fn identity(self) -> u64 {
///         1
///     }
///
///     fn combine(self, earlier: u64, later: u64) -> u64 {
///         earlier * later % self.0
///     }
/// }
///
/// let dev = Device::auto()?;
/// assert_eq!(Algorithms::new(&dev).reduce(&dev.upload(&[2, 3, 4])?, ProductModulo(7))?, 3);
/// # Ok::<(), warpsmith::Error>(())
/// ```
#[device]
pub trait Operator<T: DeviceCopy>: DeviceCopy {
    /// The value that changes nothing, on either side of [`combine`](Self::combine).
    fn identity(self) -> T;

    /// Combines the results of two neighbouring runs of elements. It must not hold a barrier or a warp call.
    fn combine(self, earlier: T, later: T) -> T;
}

/// Adds numbers. Integers wrap, in debug builds too.
#[derive(Clone, Copy, Debug, Default, DeviceCopy)]
#[repr(C)]
pub struct Sum;

/// The least number. As in [`f32::min`], NaN loses to any number, also to the identity, which is infinity.
#[derive(Clone, Copy, Debug, Default, DeviceCopy)]
#[repr(C)]
pub struct Min;

/// The greatest number. As in [`f32::max`], NaN loses to any number, also to the identity, which is minus infinity.
#[derive(Clone, Copy, Debug, Default, DeviceCopy)]
#[repr(C)]
pub struct Max;

macro_rules! operator {
    ($name:ident for $ty:ty: $identity:expr, |$earlier:ident, $later:ident| $combined:expr) => {
        #[device]
        impl Operator<$ty> for $name {
            fn identity(self) -> $ty {
                const IDENTITY: $ty = $identity;
                IDENTITY
            }

            fn combine(self, $earlier: $ty, $later: $ty) -> $ty {
                $combined
            }
        }
    };
}

macro_rules! for_integers {
    ($($ty:ident)*) => {$(
        operator!(Sum for $ty: 0, |a, b| a.wrapping_add(b));
        operator!(Min for $ty: $ty::MAX, |a, b| a.min(b));
        operator!(Max for $ty: $ty::MIN, |a, b| a.max(b));
    )*};
}

macro_rules! for_floats {
    ($($ty:ident)*) => {$(
        operator!(Sum for $ty: <$ty as Scalar>::ZERO, |a, b| a + b);
        operator!(Min for $ty: $ty::INFINITY, |a, b| a.min(b));
        operator!(Max for $ty: $ty::NEG_INFINITY, |a, b| a.max(b));
    )*};
}

for_integers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);
for_floats!(f16 bf16 f32 f64);
