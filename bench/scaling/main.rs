//! How the time to lower, prove and emit a kernel, and the size of its CUDA C, grow when the kernel is ten times
//! larger.
//!
//! usage: `cargo bench --bench scaling [KIND]`

mod kernels;

use kernels::*;
use std::time::Duration;
use warpsmith::{Result, prelude::*};

const ROUNDS: u32 = 7;
/// How many small kernels make one measurement. It then takes as long as that of a large kernel, so that other work on
/// the machine disturbs both alike.
const SMALL_KERNELS: u32 = 10;

/// Compiles the large or the small kernel, as the instance with the given number.
type Compile<'a> = &'a mut dyn FnMut(bool, u32) -> Result<String>;

#[derive(Clone, Copy)]
struct Cost {
    time: Duration,
    bytes: usize,
}

/// The processor time of all threads so far, which other processes change far less than the time on the clock.
#[cfg(unix)]
fn time_used() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call only writes `time`.
    let status = unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    assert_eq!(status, 0, "the process has a clock");
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

#[cfg(not(unix))]
fn time_used() -> Duration {
    static START: std::sync::LazyLock<std::time::Instant> = std::sync::LazyLock::new(std::time::Instant::now);
    START.elapsed()
}

/// The mean cost of the kernels that one round compiles.
fn measure(compile: Compile, is_large: bool, round: u32) -> Result<Cost> {
    let count = if is_large { 1 } else { SMALL_KERNELS };
    let start = time_used();
    let mut bytes = 0;
    for instance in round * count..(round + 1) * count {
        bytes = compile(is_large, instance)?.len();
    }
    Ok(Cost { time: (time_used() - start) / count, bytes })
}

/// The costs of the small and of the large kernel, from the round with the median ratio. A round measures one straight
/// after the other, since the speed of a machine can change from second to second.
fn typical_costs(compile: Compile) -> Result<[Cost; 2]> {
    let round = |round| Ok([measure(compile, false, round)?, measure(compile, true, round)?]);
    let mut rounds = (0..ROUNDS).map(round).collect::<Result<Vec<_>>>()?;
    let ratio = |[small, large]: &[Cost; 2]| large.time.div_duration_f64(small.time);
    rounds.sort_by(|a, b| ratio(a).total_cmp(&ratio(b)));
    Ok(rounds[rounds.len() / 2])
}

fn main() -> Result<()> {
    let wanted = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    let dev = Device::simulator();
    let (x, mut out) = (dev.zeros(4096)?, dev.zeros(4096)?);
    let (mut worst_time, mut worst_bytes) = (0f64, 0f64);
    println!("kind                   small: ms  bytes    ten times: ms    bytes   ratio: time      C");
    let mut row = |name: &str, compile: Compile| -> Result<()> {
        if wanted.as_ref().is_none_or(|wanted| wanted == name) {
            let [small, large] = typical_costs(compile)?;
            let time = large.time.div_duration_f64(small.time);
            let bytes = large.bytes as f64 / small.bytes as f64;
            let [small_ms, large_ms] = [small, large].map(|cost| cost.time.as_secs_f64() * 1e3);
            println!(
                "{name:18} {small_ms:13.1} {:6} {large_ms:16.1} {:8} {time:13.1} {bytes:6.1}",
                small.bytes, large.bytes
            );
            (worst_time, worst_bytes) = (worst_time.max(time), worst_bytes.max(bytes));
        }
        Ok(())
    };
    macro_rules! rows {
        ($($name:ident)*) => {$(
            row(stringify!($name), &mut |is_large, repeat| $name(is_large, repeat, &x, &mut out).grid(1).cuda_source())?;
        )*};
        ($($name:ident: $small:ident $large:ident,)*) => {$(
            row(stringify!($name), &mut |is_large, repeat| match is_large {
                false => $small(repeat, &x, &mut out).grid(1).cuda_source(),
                true => $large(repeat, &x, &mut out).grid(1).cuda_source(),
            })?;
        )*};
    }
    rows!(proved_indices checked_indices branches assertions loops calls helpers local_arrays shared_arrays slices);
    rows!(variables elements copies);
    rows! {
        returns: few_returns many_returns,
        continues: few_continues many_continues,
        breaks: few_breaks many_breaks,
        unused_branches: few_unused many_unused,
        match_arms: few_arms many_arms,
        nested_branches: shallow_branches deep_branches,
        nested_loops: shallow_loops deep_loops,
    }
    println!("worst time {worst_time:.1} C {worst_bytes:.1}");
    Ok(())
}
