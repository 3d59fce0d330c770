//! Evaluates the same expressions in a kernel and in plain Rust, and compares their bits.

use std::fmt::Debug;
use warpsmith::prelude::*;

/// Makes a module of tests: the expressions must agree for every `a` of the first values and `b` of the second.
///
/// `c` is also taken from the first values. Each expression gives an integer or a `bool`. In the `floats` form each
/// gives a float, and `=> N` after it allows an error of N units in the last place.
macro_rules! agree {
    ($name:ident($a:ident, $c:ident: $first:ty = $firsts:expr, $b:ident: $second:ty = $seconds:expr)
        floats $float:ty [$($value:expr $(=> $ulps:expr)?),* $(,)?]) => {
        agree!(@ $name $a $b $c $first, $second, $firsts, $seconds, crate::agree::ulps::<$float>,
            $(($value).to_bits(), 0 $(+ $ulps)?;)*);
    };
    ($name:ident($a:ident, $c:ident: $first:ty = $firsts:expr, $b:ident: $second:ty = $seconds:expr)
        [$($value:expr),* $(,)?]) => {
        agree!(@ $name $a $b $c $first, $second, $firsts, $seconds, u64::abs_diff, $($value, 0;)*);
    };
    (@ $name:ident $a:ident $b:ident $c:ident $first:ty, $second:ty, $firsts:expr, $seconds:expr, $distance:expr,
        $($value:expr, $tolerance:expr;)*) => {
        #[allow(unused_variables, unused_assignments, unused_comparisons, reason = "one list serves many types")]
        #[allow(clippy::all, reason = "the expressions are odd on purpose")]
        mod $name {
            use super::*;

            const ROWS: &[(&str, u64)] = &[$((stringify!($value), $tolerance)),*];
            const COUNT: usize = ROWS.len();

            #[kernel(block = 32)]
            fn evaluate(firsts: &[$first], seconds: &[$second], thirds: &[$first], out: &mut [u64]) {
                let i = thread::global_idx().x;
                if i < firsts.len() {
                    let ($a, $b, $c, mut at) = (firsts[i], seconds[i], thirds[i], i * COUNT);
                    $(
                        out[at] = ($value) as u64;
                        at += 1usize;
                    )*
                }
            }

            testkit::on_each_back_end! {
                fn agrees(dev: &Device) -> warpsmith::Result<()> {
                    let (a, b, c) = crate::agree::combinations::<$first, $second>(&$firsts, &$seconds);
                    let mut out = dev.zeros(a.len() * COUNT)?;
                    evaluate(&dev.upload(&a)?, &dev.upload(&b)?, &dev.upload(&c)?, &mut out).threads(a.len()).run(dev)?;
                    for (i, got) in out.to_vec()?.chunks(COUNT).enumerate() {
                        let ($a, $b, $c) = (a[i], b[i], c[i]);
                        crate::agree::compare(ROWS, got, &[$(($value) as u64),*], $distance, &($a, $b, $c));
                    }
                    Ok(())
                }
            }
        }
    };
}

pub fn combinations<A: Copy, B: Copy>(firsts: &[A], seconds: &[B]) -> (Vec<A>, Vec<B>, Vec<A>) {
    let pairs = (0..firsts.len()).flat_map(|i| (0..seconds.len()).map(move |j| (i, j)));
    pairs.map(|(i, j)| (firsts[i], seconds[j], firsts[(3 * i + 5 * j + 1) % firsts.len()])).collect()
}

pub fn compare(rows: &[(&str, u64)], got: &[u64], expected: &[u64], distance: fn(u64, u64) -> u64, given: &dyn Debug) {
    for ((&(text, tolerance), &got), &expected) in rows.iter().zip(got).zip(expected) {
        assert!(
            distance(got, expected) <= tolerance,
            "{text} is {got:#x}, not {expected:#x}, for (a, b, c) = {given:?}"
        );
    }
}

/// How many units in the last place lie between the floats with these bits. All NaNs are alike, and the two zeros are
/// neighbours.
pub fn ulps<T: Float>(a: u64, b: u64) -> u64 {
    let sign = 1 << (8 * size_of::<T>() - 1);
    let infinity = sign - (1.0 / T::EPSILON.to_f64()) as u64;
    let rank = |bits: u64| if bits < sign { sign + bits } else { sign - 1 - (bits - sign) };
    match [a, b].map(|bits| bits & (sign - 1) > infinity) {
        [true, true] => 0,
        [false, false] => rank(a).abs_diff(rank(b)),
        _ => u64::MAX,
    }
}

#[test]
fn distances_count_representable_values() {
    let apart = |a: f32, b: f32| ulps::<f32>(a.to_bits().into(), b.to_bits().into());
    assert_eq!([apart(1.0, 1.0 + f32::EPSILON), apart(0.0, -0.0), apart(f32::NAN, -f32::NAN)], [1, 1, 0]);
    assert_eq!([apart(f32::MAX, f32::INFINITY), apart(f32::INFINITY, f32::NAN)], [1, u64::MAX]);
}
