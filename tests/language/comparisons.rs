//! Repeated comparisons of the same floats. For sm_100 and later, NVRTC up to 13.2 inverts the result of some.

use warpsmith::{Result, prelude::*};

const PAIRS: [[f32; 2]; 6] = [[1.0, 2.0], [2.0, 1.0], [1.0, 1.0], [4.0, 4.0], [f32::NAN, 1.0], [1.0, f32::NAN]];

same_as_rust! {
    fn a_test_inside_itself_still_holds(pair: [f32; 2] = PAIRS) -> [f32; 3] {
        let [a, b] = pair;
        let (wide, half) = (f64::from(a), f16::from_f32(a));
        [
            if a <= b { 1.5f32.clamp(a, b) } else { 0.0 },
            if wide != 1.0 { if !(wide != 1.0) { 1.0 } else { 2.0 } } else { 3.0 },
            if half > f16::ONE { if !(half > f16::ONE) { 1.0 } else { 2.0 } } else { 3.0 },
        ]
    }
}

/// The barriers keep each branch from becoming a choice between values.
#[kernel(block = 1)]
fn copy_zeros(single: f32, double: f64, half: f16, out: &mut [u64]) {
    if single == 0.0 {
        block::sync();
        out[0] = single.to_bits().into();
    }
    if !(single != 0.0) {
        block::sync();
        out[1] = 1f32.copysign(single).to_bits().into();
    }
    if double == 0.0 {
        block::sync();
        out[2] = double.to_bits();
    }
    if half == f16::ZERO {
        block::sync();
        out[3] = half.to_f32().to_bits().into();
    }
}

testkit::on_each_back_end! {
    fn a_value_that_equals_zero_keeps_its_sign(dev: &Device) -> Result<()> {
        let mut out = dev.zeros(4)?;
        copy_zeros(-0.0, -0.0, f16::NEG_ZERO, &mut out).grid(1).run(dev)?;
        assert_eq!(out.to_vec()?, [1 << 31, (-1f32).to_bits().into(), 1 << 63, 1 << 31]);
        Ok(())
    }
}

#[kernel(block = 1)]
fn branch_twice(a: f32, b: f32, out: &mut [u32]) {
    let is_small = a < 3.0;
    if a == b {
        if !(a < 3.0) || !is_small {
            out[usize::from(is_small)] = 1111;
        } else {
            out[2] = 2222;
        }
    }
    if a <= b {
        assert!(a <= b);
        out[3] = 3333;
    }
}

#[test]
#[ignore = "needs NVRTC"]
fn nvrtc_keeps_every_branch_that_can_run() -> Result<()> {
    let dev = Device::simulator();
    for architecture in ["sm_90", "sm_100", "sm_120"] {
        let ptx = branch_twice(1.0, 1.0, &mut dev.zeros(4)?).grid(1).compile_for(architecture)?.ptx;
        assert!(["1111", "2222", "3333"].iter().all(|stored| ptx.contains(stored)), "{ptx}");
    }
    Ok(())
}
