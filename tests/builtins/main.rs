//! Every built-in against a value worked out in plain Rust.

mod atomics;
mod blocks;
mod generic_types;
mod handing_over;
mod math;
mod positions;
mod rereading;
mod sizes;
mod subnormals;
mod warps;

use warpsmith::prelude::*;

/// The thread's number in its block.
#[device]
fn thread_number() -> usize {
    let (t, size) = (thread::idx(), block::dim());
    t.x + size.x * (t.y + size.y * t.z)
}

/// Small whole numbers in no order. They are small so that every type holds them and their sums do not depend on
/// rounding.
fn values<T: Scalar>(len: usize) -> Vec<T> {
    let offset = if T::MIN < T::ZERO { -23 } else { 1 };
    (0..len as i32).map(|i| T::from_i32((i * 37 + 11) % 47 + offset)).collect()
}

/// The sum of `values`, which is wrapped or rounded only once, their least and their greatest.
fn reductions<T: Scalar>(values: impl Iterator<Item = T>) -> [T; 3] {
    let whole: Vec<i64> = values.map(T::to_i64).collect();
    [whole.iter().sum(), *whole.iter().min().unwrap(), *whole.iter().max().unwrap()].map(T::from_i64)
}

/// Calls a generic check for each type.
macro_rules! for_types {
    ($dev:ident, $check:ident: $($ty:ty),*) => {{
        $($check::<$ty>($dev)?;)*
        Ok(())
    }};
    ($dev:ident, $check:ident) => {
        crate::for_types!($dev, $check: u8, i8, u16, i16, u32, i32, u64, i64, f16, bf16, f32, f64)
    };
}

use for_types;
