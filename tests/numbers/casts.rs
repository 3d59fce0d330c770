//! `as` between all types, and the conversions of the traits and of the 16-bit floats.

use crate::values::{floats, integers, near_ties};
use warpsmith::prelude::*;

macro_rules! from {
    ($($tests:ident $ty:ident $values:ident),*) => {$(
        mod $tests {
            use super::*;

            agree!(to_integers(a, c: $ty = $values(), b: u8 = [0]) [
                a as i8, a as i16, a as i32, a as i64, a as isize, a as u8, a as u16, a as u32, a as u64, a as usize,
            ]);
            agree!(to_floats(a, c: $ty = $values(), b: u8 = [0]) floats f64 [a as f32 as f64, a as f64]);
        }
    )*};
}

from! {
    from_i8 i8 integers, from_i16 i16 integers, from_i32 i32 integers, from_i64 i64 integers,
    from_u8 u8 integers, from_u16 u16 integers, from_u32 u32 integers, from_u64 u64 integers,
    from_f32 f32 floats, from_f64 f64 floats
}

macro_rules! conversions {
    ($($tests:ident $ty:ident $values:ident),*) => {$(
        mod $tests {
            use super::*;

            agree!(into(a, c: f64 = near_ties(), b: i64 = integers()) floats f64 [
                $ty::from_f64(a).to_f64(), $ty::from_f32(a as f32).to_f32() as f64, $ty::from_i32(b as i32).to_f64(),
                $ty::from_i64(b).to_f64(), $ty::from_u32(b as u32).to_f64(), $ty::from_u64(b as u64).to_f64(),
                $ty::from_usize(b as usize).to_f64(),
            ]);
            agree!(out_of(a, c: $ty = $values(), b: u8 = [0]) [
                a.to_i32(), a.to_i64(), a.to_u32(), a.to_u64(), a.to_usize(),
            ]);
        }
    )*};
}

conversions!(of_f16 f16 floats, of_bf16 bf16 floats, of_f32 f32 floats, of_i8 i8 integers, of_u64 u64 integers);

agree!(every_half(bits, c: u16 = (0..=u16::MAX).step_by(7).collect::<Vec<_>>(), b: u8 = [0]) floats f32 [
    f16::from_bits(bits).to_f32_const(), bf16::from_bits(bits).to_f64_const() as f32,
    f16::from_f32_const(f16::from_bits(bits).to_f32() * 1.37).to_f32(),
    bf16::from_f32(bf16::from_bits(bits).to_f32() * 1.37).to_f32(),
]);
