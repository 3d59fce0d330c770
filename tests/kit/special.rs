//! The special functions against a table from mpmath, within the errors of CUDA's programming guide.

use std::ops::Range;
use warpsmith::{Result, math, prelude::*};

const NAMES: [&str; 5] = ["erf", "erfc", "erfinv", "lgamma", "tgamma"];

/// The most units in the last place by which each function may miss the correctly rounded result.
fn allowed_errors<T: Float>() -> [f64; 5] {
    match size_of::<T>() {
        8 => [2.0, 5.0, 5.0, 4.0, 10.0],
        4 => [2.0, 4.0, 2.0, 6.0, 5.0],
        _ => [1.0; 5],
    }
}

/// Where `lgamma` has zeros that the guide excepts. There the error is held to the last place of 16 at least.
fn among_zeros<T: Float>() -> Range<f64> {
    if size_of::<T>() == 8 { -23.0001..-2.2637 } else { -10.001..-2.264 }
}

#[device]
fn all_of<T: Float>(x: T) -> [T; 5] {
    [math::erf(x), math::erfc(x), math::erfinv(x), math::lgamma(x), math::tgamma(x)]
}

#[kernel(block = 64)]
fn evaluate<T: Float>(x: &[T], out: &mut [[T; 5]]) {
    let i = thread::global_idx().x;
    if i < x.len() {
        out[i] = all_of(x[i]);
    }
}

/// The results of the kernel, and then those of the host.
fn results<T: Float>(dev: &Device, inputs: &[T]) -> Result<Vec<[T; 5]>> {
    let mut out = dev.zeros(inputs.len())?;
    evaluate(&dev.upload(inputs)?, &mut out).threads(inputs.len()).run(dev)?;
    Ok(out.to_vec()?.into_iter().chain(inputs.iter().map(|&x| all_of(x).value())).collect())
}

/// The table's inputs that a `T` holds, each with its result.
fn table<T: Float>(name: &str) -> Vec<(T, T)> {
    let rows = include_str!("special_values.txt").lines().filter_map(|line| line.strip_prefix(&format!("{name} ")));
    let numbers: Vec<f64> = rows.flat_map(str::split_whitespace).map(|number| number.parse().unwrap()).collect();
    let exact = numbers.chunks(2).filter(|pair| T::from_f64(pair[0]).to_f64() == pair[0]);
    exact.map(|pair| (T::from_f64(pair[0]), T::from_f64(pair[1]))).collect()
}

fn last_place<T: Float>(magnitude: f64) -> f64 {
    let power = f64::from_bits(magnitude.to_bits() & f64::INFINITY.to_bits());
    power.max(T::MIN_POSITIVE.to_f64()) * T::EPSILON.to_f64()
}

fn check_table<T: Float>(dev: &Device) -> Result<()> {
    for (function, name) in NAMES.into_iter().enumerate() {
        let (inputs, expected): (Vec<T>, Vec<T>) = table::<T>(name).into_iter().unzip();
        assert!(inputs.len() >= if size_of::<T>() > 2 { 80 } else { 7 }, "{name} has {} inputs", inputs.len());
        for (found, (x, expected)) in results(dev, &inputs)?.iter().zip(inputs.iter().zip(&expected).cycle()) {
            let (x, expected, found) = (x.to_f64(), expected.to_f64(), found[function].to_f64());
            let floor = if name == "lgamma" && among_zeros::<T>().contains(&x) { 16.0 } else { 0.0 };
            let error = (found - expected).abs() / last_place::<T>(expected.abs().max(floor));
            let is_close = found == expected || error <= allowed_errors::<T>()[function];
            assert!(is_close, "{name}({x:e}) is {found:e}, not {expected:e}, in {} bytes", size_of::<T>());
        }
    }
    Ok(())
}

fn check_edges<T: Float>(dev: &Device) -> Result<()> {
    // A `?` is an ordinary result, which the table covers.
    let cases = [
        (T::ZERO, "0 1 0 inf inf"),
        (-T::ZERO, "-0 1 -0 inf -inf"),
        (T::INFINITY, "1 0 NaN inf inf"),
        (T::NEG_INFINITY, "-1 2 NaN inf NaN"),
        (T::NAN, "NaN NaN NaN NaN NaN"),
        (T::ONE, "? ? inf 0 1"),
        (-T::ONE, "? ? -inf inf NaN"),
        (T::ONE + T::EPSILON, "? ? NaN ? ?"),
        (T::from_i32(2), "? ? NaN 0 1"),
        (T::from_i32(-40), "-1 2 NaN inf NaN"),
    ];
    for (found, (x, expected)) in results(dev, &cases.map(|case| case.0))?.iter().zip(cases.iter().cycle()) {
        for ((found, expected), name) in found.iter().zip(expected.split(' ')).zip(NAMES) {
            assert!(expected == "?" || found.to_f64().to_string() == expected, "{name}({x}) is {found}");
        }
    }
    Ok(())
}

testkit::on_each_back_end! {
    fn each_function_is_within_its_stated_error(dev: &Device) -> Result<()> {
        check_table::<f64>(dev).and(check_table::<f32>(dev)).and(check_table::<f16>(dev)).and(check_table::<bf16>(dev))
    }

    fn zeros_poles_infinities_and_nan(dev: &Device) -> Result<()> {
        check_edges::<f64>(dev).and(check_edges::<f32>(dev)).and(check_edges::<f16>(dev)).and(check_edges::<bf16>(dev))
    }
}

#[test]
#[ignore = "needs NVRTC"]
fn they_compile_for_each_architecture() -> Result<()> {
    fn check<T: Float>(dev: &Device) -> Result<()> {
        let (x, mut out) = (dev.zeros::<T>(1)?, dev.zeros(1)?);
        crate::ARCHITECTURES.iter().try_for_each(|it| evaluate(&x, &mut out).grid(1).compile_for(it).map(drop))
    }
    check::<bf16>(&Device::simulator()).and(check::<f64>(&Device::simulator()))
}
