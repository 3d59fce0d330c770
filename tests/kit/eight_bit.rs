//! The 8-bit floats against their definitions, and against a card's own instructions.

use warpsmith::{Result, f8e4m3, f8e5m2, prelude::*};

/// The value of `bits` in the format with this many bits of fraction.
fn defined_value(fraction_bits: i32, bits: u8) -> f32 {
    let (exponent, fraction) = (i32::from(bits & 0x7f) >> fraction_bits, i32::from(bits) % (1 << fraction_bits));
    let bias = (1 << (6 - fraction_bits)) - 1;
    let magnitude = match (fraction_bits, exponent, fraction) {
        (2, 31, 0) => f32::INFINITY,
        (2, 31, _) | (3, 15, 7) => f32::NAN,
        (_, 0, _) => fraction as f32 * 2f32.powi(1 - bias - fraction_bits),
        _ => (fraction + (1 << fraction_bits)) as f32 * 2f32.powi(exponent - bias - fraction_bits),
    };
    if bits < 0x80 { magnitude } else { -magnitude }
}

/// Searches the finite values for the nearest, and of two for the even one.
fn defined_bits(fraction_bits: i32, value: f32) -> u8 {
    let distance = |bits: u8| (f64::from(defined_value(fraction_bits, bits)) - f64::from(value.abs().min(1e6))).abs();
    let finite = (0..0x80).filter(|&bits| defined_value(fraction_bits, bits).is_finite());
    let nearest = finite.min_by_key(|&bits| (distance(bits).to_bits(), bits % 2)).unwrap();
    if value.is_nan() { 0x7f } else { nearest | u8::from(value.is_sign_negative()) << 7 }
}

/// All 256 values and the ties between them, each with its two neighbours in `f32`, and the ends of `f32`.
fn inputs(fraction_bits: i32) -> Vec<f32> {
    let mut values = Vec::from_iter((0..=255).map(|bits| defined_value(fraction_bits, bits)));
    values.extend(Vec::from_iter(values.windows(2).map(|pair| pair[0].midpoint(pair[1]))));
    values.extend([464.0, 480.0, 61_440.0, f32::MAX, f32::MIN_POSITIVE].into_iter().flat_map(|x| [x, -x]));
    values.into_iter().flat_map(|x| [x.next_down(), x, x.next_up()]).collect()
}

fn is_same(a: f32, b: f32) -> bool {
    a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan())
}

macro_rules! format_tests {
    ($module:ident, $ty:ident, $fraction_bits:literal, $narrow:literal, $widen:literal) => {
        mod $module {
            use super::*;

            #[kernel(block = 256)]
            fn convert(x: &[f32], narrow: &mut [$ty], wide: &mut [f32]) {
                let i = thread::global_idx().x;
                if i < x.len() {
                    narrow[i] = $ty::from_f32(x[i]);
                    wide[i] = $ty::from_bits(i as u8).to_f32();
                }
            }

            #[kernel(block = 256)]
            fn compare(other: $ty, x: &[$ty], out: &mut [[bool; 4]]) {
                let t = thread::idx().x;
                out[t] = [x[t] == other, x[t] < other, x[t] >= $ty::default(), x[t].to_bits() == $ty::MAX.to_bits()];
            }

            /// # Safety
            ///
            /// The C touches no memory.
            #[device(cuda = $narrow)]
            unsafe fn narrowed_by_card(value: f32) -> u8 {
                defined_bits($fraction_bits, value)
            }

            /// # Safety
            ///
            /// The C touches no memory.
            #[device(cuda = $widen)]
            unsafe fn widened_by_card(bits: u16) -> u16 {
                f16::from_f32(defined_value($fraction_bits, bits as u8)).to_bits()
            }

            #[kernel(block = 256)]
            fn by_card(x: &[f32], narrow: &mut [u8], wide: &mut [f32]) {
                let i = thread::global_idx().x;
                if i < x.len() {
                    // SAFETY: both functions are sound for any argument.
                    let (bits, half) = unsafe { (narrowed_by_card(x[i]), widened_by_card(i as u16 % 256)) };
                    (narrow[i], wide[i]) = (bits, f16::from_bits(half).to_f32());
                }
            }

            /// Holds the kernel and the host against `narrow`, which is for `x`, and `wide`, which is for each `u8`.
            fn check(dev: &Device, x: &[f32], narrow: &[u8], wide: &[f32]) -> Result<()> {
                let (mut narrowed, mut widened) = (dev.zeros(x.len())?, dev.zeros(x.len())?);
                convert(&dev.upload(x)?, &mut narrowed, &mut widened).threads(x.len()).run(dev)?;
                for ((&x, &expected), found) in x.iter().zip(narrow).zip(narrowed.to_vec()?) {
                    assert_eq!([found.to_bits(), $ty::from_f32(x).to_bits()], [expected; 2], "{x:e}");
                }
                for ((bits, &expected), found) in (0..=255).zip(wide).zip(widened.to_vec()?) {
                    assert!(is_same(found, expected) && is_same($ty::from_bits(bits).to_f32(), expected), "{bits:#x}");
                }
                Ok(())
            }

            testkit::on_each_back_end! {
                fn all_values_and_ties_convert_as_defined(dev: &Device) -> Result<()> {
                    let x = inputs($fraction_bits);
                    let narrow = Vec::from_iter(x.iter().map(|&x| defined_bits($fraction_bits, x)));
                    check(dev, &x, &narrow, &Vec::from_iter((0..=255).map(|bits| defined_value($fraction_bits, bits))))
                }

                fn they_compare_as_floats(dev: &Device) -> Result<()> {
                    let (all, mut out) = (Vec::from_iter((0..=255).map($ty::from_bits)), dev.zeros(256)?);
                    for other in [0.0, -1.5, f32::NAN] {
                        compare($ty::from_f32(other), &dev.upload(&all)?, &mut out).grid(1).run(dev)?;
                        let max = $ty::from_f32(f32::MAX).to_f32();
                        let values = all.iter().map(|x| x.to_f32());
                        let expected = values.map(|x| [x == other, x < other, x >= 0.0, x == max]);
                        assert_eq!(out.to_vec()?, Vec::from_iter(expected));
                    }
                    Ok(())
                }
            }

            #[test]
            #[ignore = "needs a GPU of sm_89 or later"]
            fn gpu_instructions_give_the_same() -> Result<()> {
                let (dev, mut x) = (Device::cuda(0)?, inputs($fraction_bits));
                x.extend((0..=u32::MAX).step_by(4099).map(f32::from_bits));
                let (mut narrow, mut wide) = (dev.zeros(x.len())?, dev.zeros(x.len())?);
                by_card(&dev.upload(&x)?, &mut narrow, &mut wide).threads(x.len()).run(&dev)?;
                check(&dev, &x, &narrow.to_vec()?, &wide.to_vec()?)
            }

            #[test]
            #[ignore = "needs NVRTC"]
            fn they_compile_for_each_architecture() -> Result<()> {
                let dev = Device::simulator();
                let (x, mut wide) = (dev.zeros(1)?, dev.zeros(1)?);
                crate::compiles_everywhere(|it| convert(&x, &mut dev.zeros(1)?, &mut wide).grid(1).compile_for(it));
                by_card(&x, &mut dev.zeros(1)?, &mut wide).grid(1).compile_for("sm_90").map(drop)
            }
        }
    };
}

format_tests!(
    e4m3,
    f8e4m3,
    3,
    r#"unsigned short pair; asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %1;" : "=h"(pair) : "f"(value)); return pair;"#,
    r#"unsigned pair; asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(pair) : "h"(bits)); return pair;"#
);
format_tests!(
    e5m2,
    f8e5m2,
    2,
    r#"unsigned short pair; asm("cvt.rn.satfinite.e5m2x2.f32 %0, %1, %1;" : "=h"(pair) : "f"(value)); return pair;"#,
    r#"unsigned pair; asm("cvt.rn.f16x2.e5m2x2 %0, %1;" : "=r"(pair) : "h"(bits)); return pair;"#
);
