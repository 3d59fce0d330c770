//! What ten times the kernel costs: the time to lower, prove and emit it, and the size of its CUDA C.
//!
//! usage: `cargo bench --bench scaling [KIND]`

use std::time::{Duration, Instant};
use warpsmith::{Result, prelude::*};

const REPEATS: u32 = 5;

/// Defines a kernel that runs `$step` 10 to the power of `digits` times over, with no loop.
macro_rules! repeated {
    ($($name:ident($x:ident, $out:ident, $at:ident) $step:block)*) => {$(
        #[kernel(block = 32)]
        fn $name(#[specialize] digits: u32, #[specialize] _repeat: u32, $x: &[usize], $out: &mut [usize]) {
            let mut $at = thread::idx().x;
            let mut one = || $step;
            let mut ten = || { one(); one(); one(); one(); one(); one(); one(); one(); one(); one(); };
            let mut hundred = || { ten(); ten(); ten(); ten(); ten(); ten(); ten(); ten(); ten(); ten(); };
            hundred();
            if digits == 3 {
                hundred(); hundred(); hundred(); hundred(); hundred(); hundred(); hundred(); hundred(); hundred();
            }
            $out[0] = $at;
        }
    )*};
}

#[device]
fn weighed(x: &[usize], at: usize) -> usize {
    if at >= x.len() {
        return 0;
    }
    x[at] * 3 + x[at / 2]
}

#[device]
fn staged(value: usize) -> Array1<usize> {
    let mut tile = shared::array::<usize>(32);
    block::sync();
    tile[thread::idx().x] = value;
    block::sync();
    tile
}

repeated! {
    proved_indices(x, out, at) { at += 1; out[at] = x[at] + x[at / 2]; }
    checked_indices(x, out, at) { at = x[at]; out[at] += 1; }
    branches(x, out, at) { if at < x.len() && x[at] > 5 { at += 1 } else { out[1] = at } }
    assertions(x, out, at) { at += 1; assert!(at < x.len()); out[1] += x[at]; }
    loops(x, out, at) { for i in at..x.len() { out[i] += x[i] } at += 1; }
    calls(x, out, at) { at += weighed(x, at); }
    local_arrays(x, out, at) { let mut counts = local::array::<usize>(4); counts[at % 4] = x[0]; at += counts[1]; }
    shared_arrays(x, out, at) { let tile = staged(at); at += tile[x[0] % 32]; }
    slices(x, out, at) { let mut rest = x; while !rest.is_empty() { at += rest[0]; rest = &rest[1..]; } }
}

/// Appends each digit to each of the keys, `$more` times over, and then defines a `match` with an arm for each key.
macro_rules! with_arms {
    ($name:ident [] $([$($digit:tt)*])*) => {
        #[kernel(block = 32)]
        fn $name(#[specialize] _repeat: u32, x: &[usize], out: &mut [usize]) {
            let at = thread::idx().x;
            out[at] = match (x[0], x[1], x[2]) {
                $(($($digit,)* ..) => x[x[at]],)*
                _ => 0,
            };
        }
    };
    ($name:ident [$_next:tt $($more:tt)*] $([$($d:tt)*])*) => {
        with_arms!($name [$($more)*] $([$($d)* 0] [$($d)* 1] [$($d)* 2] [$($d)* 3] [$($d)* 4] [$($d)* 5] [$($d)* 6] [$($d)* 7] [$($d)* 8] [$($d)* 9])*);
    };
}
with_arms!(hundred_arms [1 1] [0]);
with_arms!(thousand_arms [1 1 1] []);

type Source<'a> = &'a mut dyn FnMut(u32, u32) -> Result<String>;

/// The least time that making the CUDA C takes, and the bytes of that C. Each repeat is an instance of its own, so that
/// nothing is remembered.
fn measure(source: Source, digits: u32) -> Result<(Duration, usize)> {
    let mut best = (Duration::MAX, 0);
    for repeat in 0..REPEATS {
        let start = Instant::now();
        let bytes = source(digits, repeat)?.len();
        best = best.min((start.elapsed(), bytes));
    }
    Ok(best)
}

fn main() -> Result<()> {
    let wanted = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    let dev = Device::simulator();
    let (x, mut out) = (dev.zeros(4096)?, dev.zeros(4096)?);
    let mut worst = (0f64, 0f64);
    println!("kind               100 steps: ms  bytes   1000 steps: ms    bytes   ratio: time      C");
    let mut row = |name: &str, source: Source| -> Result<()> {
        if wanted.as_ref().is_none_or(|wanted| wanted == name) {
            let ((small, small_bytes), (large, large_bytes)) = (measure(source, 2)?, measure(source, 3)?);
            let (time, bytes) = (large.div_duration_f64(small), large_bytes as f64 / small_bytes as f64);
            let [small, large] = [small, large].map(|time| time.as_secs_f64() * 1e3);
            println!("{name:18} {small:13.1} {small_bytes:6} {large:16.1} {large_bytes:8} {time:13.1} {bytes:6.1}");
            worst = (worst.0.max(time), worst.1.max(bytes));
        }
        Ok(())
    };
    macro_rules! rows {
        ($($name:ident)*) => {$(
            row(stringify!($name), &mut |digits, repeat| $name(digits, repeat, &x, &mut out).grid(1).cuda_source())?;
        )*};
    }
    rows!(proved_indices checked_indices branches assertions loops calls local_arrays shared_arrays slices);
    row("match_arms", &mut |digits, repeat| match digits {
        2 => hundred_arms(repeat, &x, &mut out).grid(1).cuda_source(),
        _ => thousand_arms(repeat, &x, &mut out).grid(1).cuda_source(),
    })?;
    println!("worst time {:.1} C {:.1}", worst.0, worst.1);
    Ok(())
}
