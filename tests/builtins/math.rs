//! The functions of `math`, on each back end and on the host.

use crate::for_types;
use warpsmith::{Result, math, prelude::*};

#[kernel(block = 32)]
fn reciprocal_roots<T: Float>(x: &mut [T]) {
    let i = thread::global_idx().x;
    if i < x.len() {
        x[i] = math::rsqrt(x[i]);
    }
}

#[kernel(block = 1)]
fn of_constants(single: &mut [f32], double: &mut [f64]) {
    single[0] = math::rsqrt(4.0);
    double[0] = math::rsqrt(0.25);
}

/// Each input, with the kernel's result and then with the host's.
fn results<T: Float>(dev: &Device, inputs: &[T]) -> Result<Vec<(T, T)>> {
    let mut x = dev.upload(inputs)?;
    reciprocal_roots(&mut x).threads(inputs.len()).run(dev)?;
    let on_host = inputs.iter().map(|&input| (input, math::rsqrt(input).value()));
    Ok(inputs.iter().copied().zip(x.to_vec()?).chain(on_host).collect())
}

testkit::on_each_back_end! {
    fn rsqrt_is_within_its_stated_error(dev: &Device) -> Result<()> {
        fn check<T: Float>(dev: &Device) -> Result<()> {
            let mut inputs = vec![T::MIN_POSITIVE / T::from_f32(4.0), T::MIN_POSITIVE, T::MAX];
            inputs.extend((1..100).map(|i| T::from_f64(0.37 * f64::from(i))));
            for (input, found) in results(dev, &inputs)? {
                let error = (found.to_f64() * input.to_f64().sqrt() - 1.0).abs();
                assert!(error <= 2.0 * T::EPSILON.to_f64(), "rsqrt({input}) is {found}");
            }
            Ok(())
        }
        for_types!(dev, check: f16, bf16, f32, f64)
    }

    fn rsqrt_of_zeros_infinities_negative_numbers_and_nan(dev: &Device) -> Result<()> {
        fn check<T: Float>(dev: &Device) -> Result<()> {
            let inputs = [T::ZERO, -T::ZERO, T::INFINITY, T::NEG_INFINITY, -T::ONE, T::NAN];
            let found = results(dev, &inputs)?.into_iter().map(|(_, found)| found.to_f64().to_string());
            assert_eq!(Vec::from_iter(found), ["inf", "-inf", "0", "NaN", "NaN", "NaN"].repeat(2));
            Ok(())
        }
        for_types!(dev, check: f16, bf16, f32, f64)
    }

    fn rsqrt_of_a_literal_takes_the_type_of_its_use(dev: &Device) -> Result<()> {
        let (mut single, mut double) = (dev.zeros(1)?, dev.zeros(1)?);
        of_constants(&mut single, &mut double).grid(1).run(dev)?;
        assert!((single.to_vec()?[0] - 0.5).abs() <= f32::EPSILON);
        assert!((double.to_vec()?[0] - 2.0).abs() <= 2.0 * f64::EPSILON);
        Ok(())
    }
}

#[test]
fn rsqrt_calls_cuda_s_function_of_the_right_width() -> Result<()> {
    fn source<T: Float>() -> Result<String> {
        reciprocal_roots(&mut Device::simulator().zeros::<T>(1)?).grid(1).cuda_source()
    }
    assert!(source::<f32>()?.contains("rsqrtf("));
    assert!(source::<bf16>()?.contains("rsqrtf("));
    assert!(source::<f64>()?.contains("rsqrt("));
    Ok(())
}
