//! Integer instructions that a GPU has and Rust's operators do not reach.

use crate::Int;
use crate::compile::input::Builtin;
use crate::compile::ir::Scalar::{Bool, I32};
use crate::compile::ir::{self, Code, Effects, Native};
use crate::device::builtin::builtin;
use crate::device::word::scalar;
use warpsmith_macros::device;

/// `u32` or `u64`: one digit of a longer number.
#[diagnostic::on_unimplemented(
    message = "this takes `u32` or `u64`, not `{Self}`",
    label = "not a `u32` or a `u64`",
    note = "convert the operands with `as`"
)]
pub trait Limb: Int {}

#[diagnostic::do_not_recommend]
impl Limb for u32 {}
#[diagnostic::do_not_recommend]
impl Limb for u64 {}

/// The whole product of two `u32`s or two `u64`s, as its low half and its high half.
///
/// ```
/// assert_eq!(warpsmith::math::mul_wide(u64::MAX, 4).value(), (u64::MAX - 3, 3));
/// ```
#[device]
pub fn mul_wide<T: Int + Limb>(a: T, b: T) -> (T, T) {
    (a.wrapping_mul(b), high_half(a, b))
}

/// `a + b + carry` for `u32` or `u64`: the wrapped sum, and whether it wrapped.
///
/// On a GPU a chain of these keeps the carry in a flag, and takes one instruction for each 32 bits.
///
/// ```
/// use warpsmith::{math, prelude::*};
///
/// #[device]
/// fn add_128(a: [u64; 2], b: [u64; 2]) -> [u64; 2] {
///     let (low, carry) = math::add_carry(a[0], b[0], false);
///     [low, math::add_carry(a[1], b[1], carry).0]
/// }
///
/// assert_eq!(add_128([u64::MAX, 1], [1, 2]).value(), [0, 4]);
/// ```
#[device]
pub fn add_carry<T: Int + Limb>(a: T, b: T, carry: bool) -> (T, bool) {
    (sum_with_carry(a, b, carry), carry_of_sum(a, b, carry))
}

/// `sum` plus the dot product of `a` and `b`: CUDA's `__dp4a`. The addition wraps.
///
/// ```
/// assert_eq!(warpsmith::math::dot4([1, 2, 3, -128], [1, 1, 1, -128], 10).value(), 16_400);
/// ```
#[device]
pub fn dot4(a: [i8; 4], b: [i8; 4], sum: i32) -> i32 {
    dot_of_bytes(packed(a), packed(b), sum)
}

#[device]
fn packed(bytes: [i8; 4]) -> i32 {
    i32::from_le_bytes([bytes[0] as u8, bytes[1] as u8, bytes[2] as u8, bytes[3] as u8])
}

builtin! {
    fn high_half<T: Limb>(a: T, b: T) -> T as HighHalf {
        simulator: T::from_u64(((widened(a) * widened(b)) >> T::BITS) as u64),
        gpu: Builtin::Native(|_| {
            let (name, ty) = (if T::BITS == 32 { "__umulhi" } else { "__umul64hi" }, scalar::<T>());
            Native::new(name, &[("a", ty.into()), ("b", ty.into())], Some(ty), Effects::NONE, Code::Provided)
        }),
    }

    fn sum_with_carry<T: Limb>(a: T, b: T, carry: bool) -> T as SumWithCarry {
        simulator: a.wrapping_add(b).wrapping_add(T::from_u32(carry.into())),
        gpu: Builtin::Native(|_| addition_in_c("sum_with_carry", scalar::<T>(), "sum", scalar::<T>())),
    }

    fn carry_of_sum<T: Limb>(a: T, b: T, carry: bool) -> bool as CarryOfSum {
        simulator: (widened(a) + widened(b) + u128::from(carry)) >> T::BITS != 0,
        gpu: Builtin::Native(|_| addition_in_c("carry_of_sum", scalar::<T>(), "flag", Bool)),
    }

    fn dot_of_bytes(a: i32, b: i32, sum: i32) -> i32 as DotOfBytes {
        simulator: {
            let pairs = std::iter::zip(a.to_le_bytes(), b.to_le_bytes());
            sum.wrapping_add(pairs.map(|(a, b)| i32::from(a as i8) * i32::from(b as i8)).sum())
        },
        gpu: Builtin::Native(|_| {
            let parameters = ["a", "b", "sum"].map(|name| (name, I32.into()));
            // NVRTC 12.0 declares `__dp4a`, but does not define it.
            let body = r#"asm("dp4a.s32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
return sum;"#;
            Native::new("dot_of_bytes", &parameters, Some(I32), Effects::NONE, Code::Body(body.into()))
        }),
    }
}

fn widened(limb: impl Limb) -> u128 {
    limb.to_u64().into()
}

/// The C that adds with a carry, and returns its variable `returned`. A native has one result, so the sum and the carry
/// each get a function. Both hold the same instructions, which the assembler merges.
fn addition_in_c(name: &str, ty: ir::Scalar, returned: &str, result: ir::Scalar) -> Native {
    let (bits, register) = (8 * ty.size(), if ty.size() == 8 { 'l' } else { 'r' });
    let instructions = format!("add.cc.u32 %1, %1, -1; addc.cc.u{bits} %0, %0, %2; addc.u32 %1, 0, 0;");
    let body = format!(
        r#"unsigned flag = carry;
asm("{instructions}" : "+{register}"(sum), "+r"(flag) : "{register}"(addend));
return {returned};"#
    );
    let parameters = [("sum", ty.into()), ("addend", ty.into()), ("carry", Bool.into())];
    Native::new(name, &parameters, Some(result), Effects::NONE, Code::Body(body))
}
