//! What C++ leaves undefined and Rust does not: endless loops, shared memory that nothing wrote, and mixed types.

use warpsmith::{Result, prelude::*};

#[kernel(block = 4)]
fn guarded(#[specialize] way: u8, step: usize, y: &mut [u32]) {
    let i = thread::idx().x + 4 * step;
    match way {
        #[allow(clippy::empty_loop)]
        0 if i >= y.len() => loop {},
        1 => while i >= y.len() {},
        2 => {
            let mut left = i;
            while left >= y.len() {
                left -= step / 2;
            }
        }
        3 => {
            let mut count = 0;
            while count < i / y.len() {
                count += step / 2;
            }
        }
        _ => {}
    }
    y[i] = 7;
}

#[kernel(block = 1)]
fn plainly_ends(mut n: usize, y: &mut [usize]) {
    let mut i = 0;
    while i < y.len() {
        y[i] = n;
        i += 1;
    }
    while n > 0 {
        y[0] += 1;
        n /= 2;
    }
}

#[kernel(block = 1)]
fn index_from_nothing(y: &mut [u32]) {
    let mut indices = shared::array::<usize>(2);
    indices[1] = y.len();
    y[indices[0]] = 1;
}

#[test]
fn only_a_loop_that_may_not_end_is_marked() -> Result<()> {
    let dev = Device::simulator();
    for way in 0..4 {
        let source = guarded(way, 1, &mut dev.zeros(4)?).grid(1).cuda_source()?;
        assert!(source.contains("asm volatile(\"\");"), "{source}");
    }
    let source = plainly_ends(5, &mut dev.zeros(4)?).grid(1).cuda_source()?;
    assert!(!source.contains("asm volatile(\"\")"), "{source}");
    Ok(())
}

/// Whether some branch goes back to a label that stands before it.
fn has_a_loop(ptx: &str) -> bool {
    let targets = ptx
        .match_indices("bra")
        .filter_map(|(at, _)| Some((at, ptx[at..].split_once(';')?.0.split_whitespace().last()?)));
    targets.into_iter().any(|(at, label)| ptx[..at].contains(&format!("{label}:")))
}

#[test]
#[ignore = "needs NVRTC"]
fn nvrtc_keeps_endless_loops_and_loads_of_unwritten_memory() -> Result<()> {
    let dev = Device::simulator();
    for architecture in ["sm_90", "sm_100", "sm_120"] {
        for way in 0..3 {
            let report = guarded(way, 1, &mut dev.zeros(4)?).grid(1).compile_for(architecture)?;
            assert!(has_a_loop(&report.ptx), "{}", report.ptx);
        }
        let report = index_from_nothing(&mut dev.zeros(4)?).grid(1).compile_for(architecture)?;
        assert!(report.ptx.contains("ld.shared"), "{}", report.ptx);
    }
    Ok(())
}

/// # Safety
///
/// Neither slice may be empty.
#[device(cuda = "unsigned before = *(unsigned*)read; written[0] = 1.0f; return before + *(unsigned*)read;")]
unsafe fn read_round_a_write(read: &mut [f32], written: &mut [f32]) -> u32 {
    written[0] = 1.0;
    read[0].to_bits().wrapping_mul(2)
}

#[kernel(block = 1)]
fn punned(read: &mut [f32], written: &mut [f32], out: &mut [u32]) {
    // SAFETY: the test only compiles this.
    out[0] = unsafe { read_round_a_write(read, written) };
}

/// Wide accesses and atomics reach an element through a pointer of another type.
#[test]
#[ignore = "needs NVRTC"]
fn nvrtc_does_not_tell_memory_apart_by_its_type() -> Result<()> {
    let dev = Device::simulator();
    for architecture in ["sm_75", "sm_90", "sm_100", "sm_120"] {
        let (mut read, mut written, mut out) = (dev.zeros(1)?, dev.zeros(1)?, dev.zeros(1)?);
        let report = punned(&mut read, &mut written, &mut out).grid(1).compile_for(architecture)?;
        assert_eq!(report.ptx.matches("ld.global").count(), 2, "{}", report.ptx);
    }
    Ok(())
}

testkit::on_each_back_end! {
    fn threads_that_pass_an_endless_loop_go_on(dev: &Device) -> Result<()> {
        for way in 0..4 {
            let mut y = dev.zeros(4)?;
            guarded(way, 0, &mut y).grid(1).run(dev)?;
            assert_eq!(y.to_vec()?, [7; 4]);
        }
        Ok(())
    }
}
