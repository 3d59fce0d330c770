//! The floats of 8 bits. Their functions give plain values, as those of `f16` do, so each has a counterpart for a GPU.

use crate::DeviceCopy;
use crate::compile::input::{Builtin, Callee};
use crate::compile::ir::Scalar::{F32, U8};
use crate::compile::ir::{Code, Effects, Expr, Native};
use crate::reflect::Described;
use half::f16;
use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;
use warpsmith_macros::device;

const SIGN: u8 = 0x80;

/// What a GPU makes of any NaN, in both formats.
const NAN: u8 = 0x7f;

/// When a GPU converts by itself. NVRTC 12.0 does not know that sm_89 can.
const HAS_INSTRUCTIONS: &str =
    "__CUDA_ARCH__ >= 900 || (__CUDA_ARCH__ >= 890 && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ > 1200)";

#[derive(Clone, Copy)]
struct Format {
    /// The name in PTX.
    name: &'static str,
    fraction_bits: u32,
    bias: u32,
    max: f32,
}

const E4M3: Format = Format { name: "e4m3", fraction_bits: 3, bias: 7, max: 448.0 };
const E5M2: Format = Format { name: "e5m2", fraction_bits: 2, bias: 15, max: 57_344.0 };

impl Format {
    /// The exponent field that an `f32` has at this format's least normal number.
    fn least_exponent(self) -> u32 {
        128 - self.bias
    }

    /// Rounds by adding the power of two whose last place is the format's step at `value`. The sum's fraction then
    /// counts steps, and a count that rounds up to the next power of two carries into the exponent.
    fn narrow(self, value: f32) -> u8 {
        if value.is_nan() {
            return NAN;
        }
        let magnitude = value.abs().min(self.max);
        let exponent = (magnitude.to_bits() >> 23).max(self.least_exponent());
        let power = (exponent + 23 - self.fraction_bits) << 23;
        let steps = (magnitude + f32::from_bits(power)).to_bits() - power;
        let bits = ((exponent - self.least_exponent()) << self.fraction_bits) + steps;
        bits as u8 | (value.to_bits() >> 24) as u8 & SIGN
    }

    /// The instruction, and for older cards the steps of [`Self::narrow`].
    fn narrow_in_c(self, value: &Expr) -> Expr {
        let (Self { name, fraction_bits, max, .. }, least) = (self, self.least_exponent());
        let body = format!(
            r#"#if {HAS_INSTRUCTIONS}
unsigned short pair;
asm("cvt.rn.satfinite.{name}x2.f32 %0, %1, %2;" : "=h"(pair) : "f"(0.0f), "f"(value));
return pair;
#else
if (value != value) return {NAN:#x};
const float magnitude = fminf(fabsf(value), {max:?}f);
const unsigned exponent = max(__float_as_uint(magnitude) >> 23, {least}u);
const unsigned power = (exponent + 23 - {fraction_bits}) << 23;
const unsigned steps = __float_as_uint(magnitude + __uint_as_float(power)) - power;
return (((exponent - {least}) << {fraction_bits}) + steps) | (__float_as_uint(value) >> 24 & {SIGN:#x});
#endif"#
        );
        let (name, parameters) = (format!("f8{name}_from_float"), [("value", F32.into())]);
        let native = Native::new(&name, &parameters, Some(U8), Effects::NONE, Code::Body(body));
        Expr::native(Arc::new(native), vec![value.clone()])
    }

    fn widen_in_c(self, bits: &Expr, body: String) -> Expr {
        let (name, parameters) = (format!("f8{}_to_float", self.name), [("bits", U8.into())]);
        let native = Native::new(&name, &parameters, Some(F32), Effects::NONE, Code::Body(body));
        Expr::native(Arc::new(native), vec![bits.clone()])
    }
}

/// In the places of an `f16`, the exponent and the fraction give a value that is 2<sup>8</sup> times too small.
fn widen_e4m3(bits: u8) -> f32 {
    let (sign, magnitude) = (u16::from(bits & SIGN), u16::from(bits & !SIGN));
    if magnitude == NAN.into() { f32::NAN } else { f16::from_bits(sign << 8 | magnitude << 7).to_f32() * 256.0 }
}

fn widen_e4m3_in_c() -> String {
    format!(
        r#"#if {HAS_INSTRUCTIONS}
unsigned pair;
asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(pair) : "h"((unsigned short)bits));
return (float)f16::from_bits(pair);
#else
if ((bits & 0x7f) == {NAN:#x}) return __uint_as_float(0x7fffffff);
return (float)f16::from_bits((bits & {SIGN:#x}) << 8 | (bits & 0x7f) << 7) * 256.0f;
#endif"#
    )
}

/// The format is the upper byte of an `f16`.
fn widen_e5m2(bits: u8) -> f32 {
    f16::from_bits(u16::from(bits) << 8).to_f32()
}

fn widen_e5m2_in_c() -> String {
    "return (float)f16::from_bits(bits << 8);".into()
}

macro_rules! eight_bit_floats {
    ($($(#[$doc:meta])* struct $name:ident: $format:ident, $max:literal, $widen:ident, $widen_in_c:ident;)*) => {$(
        $(#[$doc])*
        #[allow(non_camel_case_types, reason = "it is named like the other floats")]
        #[derive(Clone, Copy, DeviceCopy)]
        #[repr(transparent)]
        pub struct $name {
            bits: u8,
        }

        impl $name {
            /// The number 0.
            pub const ZERO: Self = Self::from_bits(0);
            /// The least finite value.
            pub const MIN: Self = Self::from_bits($max | SIGN);
            /// The greatest finite value.
            pub const MAX: Self = Self::from_bits($max);

            /// The nearest value, and of two the even one. Past [`MIN`](Self::MIN) or [`MAX`](Self::MAX), also at an
            /// infinity, it gives that end. Every NaN gives the bits `0x7f`.
            #[inline]
            pub fn from_f32(value: f32) -> Self {
                Self::from_bits($format.narrow(value))
            }

            /// The same value, exactly.
            #[inline]
            pub fn to_f32(self) -> f32 {
                $widen(self.bits)
            }

            /// The value that has these bits.
            pub const fn from_bits(bits: u8) -> Self {
                Self { bits }
            }

            /// The value's bits.
            pub const fn to_bits(self) -> u8 {
                self.bits
            }

            pub(crate) fn counterpart(name: &str) -> Option<Callee> {
                Some(Callee::Builtin(match name {
                    "from_f32" => Builtin::Computed(Self::ty(), |_, x| vec![$format.narrow_in_c(&x[0])]),
                    "to_f32" => Builtin::Computed(f32::ty(), |_, x| vec![$format.widen_in_c(&x[0], $widen_in_c())]),
                    "from_bits" => Builtin::Computed(Self::ty(), |_, bits| bits.to_vec()),
                    "to_bits" => Builtin::Computed(u8::ty(), |_, bits| bits.to_vec()),
                    _ => return None,
                }))
            }
        }

        #[device]
        impl Default for $name {
            fn default() -> Self {
                Self::ZERO
            }
        }

        #[device]
        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                self.to_f32() == other.to_f32()
            }
        }

        #[device]
        impl PartialOrd for $name {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                self.to_f32().partial_cmp(&other.to_f32())
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Debug::fmt(&self.to_f32(), f)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(&self.to_f32(), f)
            }
        }
    )*};
}

eight_bit_floats! {
    /// A float with 4 bits of exponent and 3 of fraction. It reaches 448, and has NaN but no infinity.
    ///
    /// It stores and compares values. For arithmetic, convert it to `f32`.
    ///
    /// ```
    /// use warpsmith::{f8e4m3, prelude::*};
    ///
    /// #[kernel(block = 3)]
    /// fn triple(x: &mut [f8e4m3]) {
    ///     let t = thread::idx().x;
    ///     x[t] = f8e4m3::from_f32(3.0 * x[t].to_f32());
    /// }
    ///
    /// let dev = Device::auto()?;
    /// let mut x = dev.upload(&[1.0, 7.0, 400.0].map(f8e4m3::from_f32))?;
    /// triple(&mut x).grid(1).run(&dev)?;
    /// assert_eq!(Vec::from_iter(x.to_vec()?.into_iter().map(f8e4m3::to_f32)), [3.0, 20.0, 448.0]);
    /// # Ok::<(), warpsmith::Error>(())
    /// ```
    struct f8e4m3: E4M3, 0x7e, widen_e4m3, widen_e4m3_in_c;

    /// As [`f8e4m3`], with 5 bits of exponent and 2 of fraction. It reaches 57,344, and has infinities and NaN.
    struct f8e5m2: E5M2, 0x7b, widen_e5m2, widen_e5m2_in_c;
}
