//! Functions and instructions of CUDA's that stable Rust lacks. The 16-bit floats compute in `f32`.
//!
//! The host can call them too, and takes the result with [`Call::value`]. This module is not in the prelude.

mod integers;
mod special;

pub use integers::{add_carry, dot4, mul_wide};
pub use special::{erf, erfc, erfinv, lgamma, tgamma};

use super::builtin::marker_type;
use crate::compile::input::Builtin;
use crate::compile::numbers;
use crate::{Call, Float};

/// The reciprocal of the square root of `x`: CUDA's `rsqrtf` or `rsqrt`.
///
/// On a GPU it is much faster than `x.sqrt().recip()`, and within 2 units in the last place for `f32` and 1 for `f64`.
/// The 16-bit types compute in `f32`. A zero gives the infinity of its sign, and a negative number gives NaN.
///
/// ```
/// use warpsmith::{math, prelude::*};
///
/// #[kernel(block = 1)]
/// fn normalize(v: &mut [f32]) {
///     let scale = math::rsqrt(v[0] * v[0] + v[1] * v[1]);
///     v[0] *= scale;
///     v[1] *= scale;
/// }
///
/// let dev = Device::auto()?;
/// let mut v = dev.upload(&[3.0, 4.0])?;
/// normalize(&mut v).grid(1).run(&dev)?;
/// assert!((v.to_vec()?[0] - 0.6).abs() < 1e-6);
/// assert_eq!(math::rsqrt(4.0).value(), 0.5);
/// # Ok::<(), warpsmith::Error>(())
/// ```
#[inline]
pub fn rsqrt<T: Float>(x: T) -> Call<T, Rsqrt<T>> {
    Call::new(T::from_f64(x.to_f64().sqrt().recip()))
}

marker_type!(Rsqrt<T: Float>, Builtin::Computed(T::ty(), |_, x| vec![numbers::cuda_function("rsqrt", &x[0])]));
