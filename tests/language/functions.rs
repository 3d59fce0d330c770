//! Device functions: modules, crates, aliases, generics and results.

use warpsmith::prelude::*;

mod halve {
    #[warpsmith::device]
    pub fn halve<T: warpsmith::Scalar>(x: T) -> T {
        x / (T::ONE + T::ONE)
    }
}

use halve::halve;
use halve::halve as renamed;
use testkit::library::{self, Interval};
use warpsmith::thread::idx as own_index;

#[device]
fn extremes<T: Scalar>(values: &[T]) -> Option<(T, T)> {
    let (mut least, mut greatest) = (*values.first()?, values[0]);
    for &value in values {
        (least, greatest) = (least.min(value), greatest.max(value));
    }
    Some((least, greatest))
}

#[device]
fn longer<'a>(a: &'a mut [i32], b: &'a mut [i32]) -> &'a mut [i32] {
    if a.len() >= b.len() {
        return a;
    }
    b
}

#[device]
fn as_slice(values: &[i32; 3]) -> &[i32] {
    values
}

#[device]
fn share(part: usize, len: usize) -> std::ops::Range<usize> {
    if part > 1 { 0..0 } else { part * len / 2..(part + 1) * len / 2 }
}

#[device]
fn either<T: Copy>(first: bool, a: T, b: T) -> T {
    if first { a } else { b }
}

#[device]
fn doubled<const N: usize>(mut values: [i32; N], count: &mut i32) -> [i32; N] {
    for value in &mut values {
        *value *= 2;
        *count += 1;
    }
    values
}

#[device]
fn zero<T: Scalar>() -> T {
    T::ZERO
}

#[device]
fn add_first_to_all<T: Scalar>(values: &mut [T]) {
    for i in 1..values.len() {
        values[i] += values[0];
    }
    values[values.len() - 1] -= values[0];
}

/// # Safety
///
/// `values` holds at least two elements.
#[device(cuda = "
    values[0] = values[values_len - 1] + values[1];
    return x * 3;
")]
unsafe fn in_cuda_c(x: i32, values: &mut [i32]) -> i32 {
    values[0] = values[values.len() - 1] + values[1];
    (i128::from(x) * 3) as i32
}

gives! {
    fn any_name_reaches_a_function(out: &mut [f64]) = [3.0, 3.5, 1.0, 0.0], {
        out[0] = halve(7) as f64;
        out[1] = renamed(7.0);
        out[2] = self::halve::halve::<u8>(3).into();
        out[3] = own_index().x as f64 + zero::<f64>();
    }

    fn another_crate_has_functions_structs_and_constants(out: &mut [i32]) = [12, 10, 3], {
        out[0] = library::greatest_common_divisor(84, 36);
        let both = Interval { low: 1, high: 4 } + library::UNIT;
        out[1] = both.width() + both.high + both.low;
        out[2] = library::PRIMES[1];
    }

    fn results_can_be_options_slices_and_arrays(out: &mut [i32]) = [-1, 9, 77, 4, 2, 5, 1], {
        let mut values = [4, -1, 9];
        (out[0], out[1]) = extremes(as_slice(&values)).unwrap();
        longer(&mut values[..1], &mut out[2..])[0] = 77;
        let mut count = 0;
        out[3] = doubled([1, 2], &mut count)[1];
        out[4] = count;
        out[5] = either(count > 2, (1, 2.0), (5, 6.0)).0;
        out[6] = extremes(&values[..0]).is_none() as i32;
    }

    fn a_result_can_be_a_range(out: &mut [usize]) = [5, 0, 7, 7], {
        let second_half = share(out[0] + 1, out.len());
        for i in second_half.clone() {
            out[i] = 7;
        }
        out[0] = share(1, out.len()).sum::<usize>();
    }

    fn a_generic_slice_reads_itself_while_it_is_written(out: &mut [f32]) = [1.0, 3.0, 3.0], {
        out.copy_from_slice(&[1.0, 2.0, 3.0]);
        add_first_to_all(out);
    }

    fn a_function_can_be_cuda_c(out: &mut [i32]) = [12, 5, 7, 21], {
        (out[1], out[2]) = (5, 7);
        // SAFETY: the slice has three elements.
        out[3] = unsafe { in_cuda_c(out[2], &mut out[..3]) };
    }
}

#[test]
fn a_host_test_calls_a_device_function() {
    assert_eq!(extremes(&vec![2.0, -3.0]).value(), Some((-3.0, 2.0)));
    let mut values = [1, 2, 3];
    add_first_to_all(&mut values);
    assert_eq!(values, [1, 3, 3]);
}

#[device]
fn first_or_zero(bias: Option<&[f32]>) -> f32 {
    bias.map(|bias| bias[0]).unwrap_or_default()
}

gives! {
    fn a_helper_is_given_none_for_a_slice(out: &mut [f32]) = [2.0, 2.0], {
        out[0] = first_or_zero(None) + 2.0;
        out[1] = first_or_zero(Some(&out[..1]));
    }
}
