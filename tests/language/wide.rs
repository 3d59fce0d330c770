//! Wide loads and stores, constant memory and `#[unroll]`, with what NVRTC makes of them.

use warpsmith::{Result, prelude::*};

#[kernel(block = 2)]
fn reverse_runs<T: DeviceCopy, const N: usize>(x: &[T], out: &mut [T]) {
    let first = thread::idx().x * N;
    let mut run = x.load::<N>(first);
    run.reverse();
    out.store(first, run);
}

fn check_runs<T: Scalar, const N: usize>(dev: &Device) -> Result<()> {
    let values: Vec<T> = (0..2 * N + 3).map(T::from_usize).collect();
    for (from, to) in [(0, 0), (1, 0), (0, 3)] {
        let mut out = dev.zeros::<T>(2 * N + to)?;
        reverse_runs::<T, N>(&dev.upload(&values)?.slice(from..), &mut out.slice_mut(to..)).grid(1).run(dev)?;
        let expected: Vec<T> = values[from..][..2 * N].chunks(N).flat_map(|run| run.iter().rev().copied()).collect();
        assert_eq!(out.to_vec()?[to..], expected);
    }
    Ok(())
}

testkit::on_each_back_end! {
    fn runs_are_right_aligned_or_not(dev: &Device) -> Result<()> {
        check_runs::<f32, 4>(dev)?;
        check_runs::<f32, 3>(dev)?;
        check_runs::<f64, 4>(dev)?;
        check_runs::<f16, 8>(dev)?;
        check_runs::<u8, 2>(dev)?;
        check_runs::<i16, 4>(dev)
    }
}

#[constant]
static BIAS: [f32; 4] = [1.0; 4];

#[kernel(block = 32)]
fn filter(#[constant] taps: &[f32], x: &[f32], out: &mut [f32]) {
    let t = thread::idx().x;
    #[unroll]
    for k in 0..taps.len() {
        out[t] += taps[k] * x[t + k] + BIAS[t % 4];
    }
}

const ARCHITECTURES: [&str; 4] = ["sm_75", "sm_80", "sm_90", "sm_120"];

#[test]
#[ignore = "needs NVRTC"]
fn aligned_runs_move_128_bits_at_once() -> Result<()> {
    let dev = Device::simulator();
    for architecture in ARCHITECTURES {
        let floats = reverse_runs::<f32, 4>(&dev.zeros(8)?, &mut dev.zeros(8)?).grid(1).compile_for(architecture)?;
        let halves = reverse_runs::<f16, 8>(&dev.zeros(16)?, &mut dev.zeros(16)?).grid(1).compile_for(architecture)?;
        for report in [floats, halves] {
            let is_wide = |line: &str, access: &str| {
                line.contains(access)
                    && (line.contains(".v4.") && line.contains("32") || line.contains(".v2.") && line.contains("64"))
            };
            for access in ["ld.global", "st.global"] {
                assert!(report.ptx.lines().any(|line| is_wide(line, access)), "no wide {access} in:\n{}", report.ptx);
            }
            assert_eq!(report.local_bytes, 0);
        }
    }
    Ok(())
}

#[test]
#[ignore = "needs NVRTC"]
fn constants_load_from_constant_space_in_an_unrolled_loop() -> Result<()> {
    let dev = Device::simulator();
    for architecture in ARCHITECTURES {
        let report = filter(&[1.0; 40], &dev.zeros(80)?, &mut dev.zeros(32)?).grid(1).compile_for(architecture)?;
        assert!(report.ptx.matches("ld.const").count() > 10, "{}", report.ptx);
        assert!(!report.ptx.contains("bra"), "{}", report.ptx);
    }
    Ok(())
}
