//! `Complex` in device code against the crate `num_complex` on the host.

use num_traits::{One, Zero};
use std::ops::Mul;
use warpsmith::num_complex::{Complex, Complex32};
use warpsmith::{Result, prelude::*};

/// Makes a module whose tests hold a kernel against the same expressions in plain Rust. The expressions see the complex
/// numbers `$a` and `$b`. Those in `exact` must give the same bits, and those in `close` call the maths library.
macro_rules! same_as_the_crate {
    ($module:ident, $ty:ident, |$a:ident, $b:ident| exact: $exact:tt close: $close:tt) => {
        mod $module {
            use super::*;

            type C = Complex<$ty>;

            same_as_the_crate!(@functions exact_kernel exact_on_host |$a, $b| $exact);
            same_as_the_crate!(@functions close_kernel close_on_host |$a, $b| $close);

            fn pairs() -> Vec<[C; 2]> {
                let parts = [0.0, -0.0, 0.7, -1.3, 2.1, $ty::INFINITY, $ty::NEG_INFINITY, $ty::NAN];
                let numbers = Vec::from_iter(parts.iter().flat_map(|&re| parts.map(|im| C::new(re, im))));
                numbers.iter().flat_map(|&a| numbers.iter().step_by(3).map(move |&b| [a, b])).collect()
            }

            fn assert_agree(found: &[C], expected: &[C], tolerance: $ty, pair: &[C; 2]) {
                for (position, (found, expected)) in found.iter().zip(expected).enumerate() {
                    let size = if expected.is_finite() { expected.norm() } else { 1.0 };
                    let agree = |x: $ty, y: $ty| {
                        x.to_bits() == y.to_bits() || (x.is_nan() && y.is_nan()) || (x - y).abs() < tolerance * size
                    };
                    let is_same = agree(found.re, expected.re) && agree(found.im, expected.im);
                    assert!(is_same, "expression {position} of {pair:?} is {found:?}, not {expected:?}");
                }
            }

            testkit::on_each_back_end! {
                fn arithmetic_gives_the_same_bits(dev: &Device) -> Result<()> {
                    let (pairs, mut out) = (pairs(), dev.zeros(pairs().len())?);
                    exact_kernel(&dev.upload(&pairs)?, &mut out).threads(pairs.len()).run(dev)?;
                    for (pair, found) in pairs.iter().zip(out.to_vec()?) {
                        assert_agree(&found, &exact_on_host(*pair), 0.0, pair);
                    }
                    Ok(())
                }

                fn functions_are_close_and_have_the_same_edges(dev: &Device) -> Result<()> {
                    let (pairs, mut out) = (pairs(), dev.zeros(pairs().len())?);
                    close_kernel(&dev.upload(&pairs)?, &mut out).threads(pairs.len()).run(dev)?;
                    for (pair, found) in pairs.iter().zip(out.to_vec()?) {
                        assert_agree(&found, &close_on_host(*pair), 64.0 * $ty::EPSILON, pair);
                    }
                    Ok(())
                }
            }

            #[test]
            #[ignore = "needs NVRTC"]
            fn they_compile_for_each_architecture() -> Result<()> {
                let dev = Device::simulator();
                let pairs = dev.zeros(1)?;
                crate::compiles_everywhere(|it| exact_kernel(&pairs, &mut dev.zeros(1)?).grid(1).compile_for(it));
                close_kernel(&pairs, &mut dev.zeros(1)?).grid(1).compile_for("sm_90").map(drop)
            }
        }
    };
    (@functions $kernel:ident $on_host:ident |$a:ident, $b:ident| [$($case:expr),* $(,)?]) => {
        #[kernel(block = 64)]
        #[allow(clippy::op_ref, reason = "references are under test")]
        fn $kernel(pairs: &[[C; 2]], out: &mut [[C; [$(stringify!($case)),*].len()]]) {
            let i = thread::global_idx().x;
            if i < pairs.len() {
                let [$a, $b] = pairs[i];
                out[i] = [$($case),*];
            }
        }

        #[allow(clippy::op_ref, reason = "references are under test")]
        fn $on_host([$a, $b]: [C; 2]) -> Vec<C> {
            vec![$($case),*]
        }
    };
}

macro_rules! for_each_width {
    ($($module:ident $ty:ident),*) => {$(
        same_as_the_crate! { $module, $ty, |a, b|
            exact: [
                a + b, a - b, a * b, a / b, -a, &a * &b, (-&a).conj(), a + &b.re, &b.im / a,
                a + b.re, a - b.re, a * b.re, a / b.re, b.re + a, b.re - a, 2.0 * a, b.re / a,
                { let mut z = a; z += b; z *= a; z -= b; z /= &b; z },
                { let mut z = a; z += 1.5; z *= b.im; z -= b.re; z /= 3.0; z },
                a.conj(), a.inv(), a.scale(b.re), a.unscale(b.im), C::new(a.norm_sqr(), a.l1_norm()),
                a.powu(0), a.powu(1), a.powu(6), a.powi(-5), a.powi(b.re as i32 % 9),
                C::i(), C::I, C::ONE, Complex::zero(), C::one(), C::default(), C::from(a.im), b.re.into(),
                Complex { re: a.im, im: b.re },
                C::new((a.is_nan() as u8 + 2 * a.is_finite() as u8).into(), (a.is_infinite() as u8).into()),
                if a == b { a } else { C::ZERO },
            ]
            close: [
                a.exp(), a.ln(), a.sqrt(), a.powf(b.re), a.powc(b), C::new(a.norm(), a.arg()),
                C::new(a.to_polar().1, a.to_polar().0), C::cis(a.re), Complex::from_polar(a.re, b.im),
                a.sin(), a.cos(), a.tan(), a.sinh(), a.cosh(), a.tanh(),
            ]
        }
    )*};
}

for_each_width!(single f32, double f64);

#[kernel(block = 1)]
fn square<T: DeviceCopy + Mul<Output = T>>(x: &mut [T]) {
    x[0] = x[0] * x[0];
}

#[kernel(block = 1)]
fn inner_product<T: Float + num_traits::NumAssign>(x: &[Complex<T>], y: &[Complex<T>], out: &mut [Complex<T>]) {
    for (x, y) in x.iter().zip(y) {
        out[0] += x.conj() * y;
    }
}

#[kernel(block = 40)]
fn add_up(x: &[Complex32], total: &mut [Complex32]) {
    let (sum, t) = (block::reduce(x[thread::global_idx().x], |a, b| a + b), thread::idx().x);
    if t < 2 {
        total.cast_mut::<f32>().atomic_add(t, if t == 0 { sum.re } else { sum.im });
    }
}

testkit::on_each_back_end! {
    fn threads_add_complex_numbers_up(dev: &Device) -> Result<()> {
        let (x, mut total) = (Vec::from_iter((0..80).map(|i| Complex::new(i as f32, -1.0))), dev.zeros(1)?);
        add_up(&dev.upload(&x)?, &mut total).grid(2).run(dev)?;
        assert_eq!(total.to_vec()?, [x.iter().sum()]);
        Ok(())
    }

    fn generic_kernels_take_complex_numbers(dev: &Device) -> Result<()> {
        let mut x = dev.upload(&[Complex::new(1.0, 2.0)])?;
        square(&mut x).grid(1).run(dev)?;
        assert_eq!(x.to_vec()?, [Complex::new(-3.0, 4.0)]);
        let y = dev.upload(&[Complex::new(1.0, 2.0), Complex::new(0.0, -3.0)])?;
        inner_product(&y, &y, &mut x).grid(1).run(dev)?;
        assert_eq!(x.to_vec()?, [Complex::new(11.0, 4.0)]);
        Ok(())
    }
}

/// Thread 0 writes an element, while thread 1 uses it in one of four ways.
#[kernel(block = 2)]
#[allow(clippy::op_ref, reason = "references are under test")]
fn racing(way: u32, x: &mut [Complex32]) {
    match (thread::idx().x, way) {
        (0, _) => x[0] = Complex::ONE,
        (_, 0) => x[0] *= Complex::I,
        (_, 1) => x[1] = &x[0] + 1.0,
        (_, 2) => x[1] = x[0].conj(),
        _ => x[1] = x[..1].iter().fold(Complex::ZERO, |sum, z| sum + z.exp()),
    }
}

#[test]
fn the_simulator_sees_what_operators_and_methods_touch() -> Result<()> {
    let dev = Device::simulator();
    for way in 0..4 {
        let fault = racing(way, &mut dev.zeros(2)?).grid(1).run(&dev).expect_err("the race is missed").to_string();
        assert!(fault.contains("race"), "{way}: {fault}");
    }
    Ok(())
}

/// A plain function that is only named like one of `Complex`.
mod namesakes {
    use super::*;

    pub fn cis(angle: f32) -> Complex32 {
        Complex::new(angle, angle)
    }
}

#[kernel(block = 1)]
fn own_function(x: &mut [Complex32]) {
    x[0] = namesakes::cis(1.0);
}

#[kernel(block = 1)]
fn missing_method(x: &mut [Complex32]) {
    x[0] = x[0].asin();
}

#[test]
fn a_method_without_a_counterpart_is_refused() -> Result<()> {
    let dev = Device::simulator();
    let error = missing_method(&mut dev.zeros(1)?).grid(1).run(&dev).unwrap_err().to_string();
    assert!(error.contains("a `Complex` has no method `asin` on the GPU"), "{error}");
    Ok(())
}

#[test]
fn a_namesake_is_refused() -> Result<()> {
    let dev = Device::simulator();
    let function = own_function(&mut dev.zeros(1)?).grid(1).run(&dev).unwrap_err().to_string();
    assert!(function.contains("not a #[device] function"), "{function}");
    Ok(())
}
