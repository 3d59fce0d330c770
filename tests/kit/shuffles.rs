//! Shuffles of structs, enums, arrays and tuples.

use std::fmt::Debug;
use warpsmith::{Result, prelude::*};

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
#[repr(i8)]
enum Sign {
    Minus = -1,
    Zero,
    Plus,
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
#[repr(C)]
struct Mixed<T> {
    small: i8,
    inner: [T; 2],
    flag: bool,
    half: f16,
    nothing: [u32; 0],
    sign: Sign,
    wide: i64,
}

fn mixed<T>(t: usize, inner: impl Fn(usize) -> T) -> Mixed<T> {
    let (n, sign) = (t as i64 - 20, [Sign::Minus, Sign::Zero, Sign::Plus][t % 3]);
    let inner = [inner(t), inner(t + 100)];
    Mixed { small: n as i8, inner, flag: t % 5 < 2, half: f16::from_i64(n), nothing: [], sign, wide: n << 40 | 7 }
}

#[kernel(block = 52)]
fn each_shuffle<T: DeviceCopy>(x: &[T], out: &mut [[T; 5]], tags: &mut [u8]) {
    let t = thread::idx().x;
    let (tag, (across,)) = warp::shuffle_xor((t as u8, (x[t],)), 5);
    let in_half = warp::masked(0xffff << (t & 16)).shuffle(x[t], t & 16);
    out[t] = [warp::shuffle(x[t], t * 7 % 40), warp::shuffle_up(x[t], 3), warp::shuffle_down(x[t], 2), across, in_half];
    tags[t] = tag;
}

#[kernel(block = 32)]
fn rotate_bytes(x: &mut [[u8; 8]]) {
    x[warp::lane()] = warp::shuffle(x[warp::lane()], (warp::lane() + 1) % 32);
}

#[kernel(block = 32)]
fn from_returned_lane(x: &mut [[u32; 2]]) {
    if warp::lane() > 0 {
        x[warp::lane()] = warp::shuffle_up(x[warp::lane()], 1);
    }
}

fn check<T: DeviceCopy + PartialEq + Debug>(dev: &Device, make: impl Fn(usize) -> T) -> Result<()> {
    let (mut out, mut tags) = (dev.zeros(52)?, dev.zeros(52)?);
    each_shuffle(&dev.upload(&Vec::from_iter((0..52).map(&make)))?, &mut out, &mut tags).grid(1).run(dev)?;
    for (t, (found, tag)) in out.to_vec()?.into_iter().zip(tags.to_vec()?).enumerate() {
        let (first, lane) = (t / 32 * 32, t % 32);
        let source = |lane: usize| if lane < 32 && first + lane < 52 { first + lane } else { t };
        let sources = [t * 7 % 40, lane.wrapping_sub(3), lane + 2, lane ^ 5, t & 16].map(source);
        assert_eq!((found, usize::from(tag)), (sources.map(&make), sources[3]), "thread {t}");
    }
    Ok(())
}

testkit::on_each_back_end! {
    fn any_value_arrives_whole(dev: &Device) -> Result<()> {
        check(dev, |t| t % 3 == 0)?;
        check(dev, |t| mixed(t, |n| n as f64 / 3.0))?;
        check(dev, |t| mixed(t, |n| mixed(n, |n| -(n as i16))))
    }
}

#[test]
fn narrow_parts_share_a_shuffle() -> Result<()> {
    let source = rotate_bytes(&mut Device::simulator().zeros(32)?).grid(1).cuda_source()?;
    assert_eq!(source.matches("= warp_shuffle(").count(), 2, "{source}");
    Ok(())
}

#[test]
fn the_simulator_reports_a_source_that_has_returned() -> Result<()> {
    let dev = Device::simulator();
    let fault = from_returned_lane(&mut dev.zeros(32)?).grid(1).run(&dev).unwrap_err().to_string();
    assert!(fault.contains("`warp::shuffle_up` reads lane 0") && fault.contains(file!()), "{fault}");
    Ok(())
}

#[test]
#[ignore = "needs NVRTC"]
fn they_compile_for_each_architecture() {
    let dev = Device::simulator();
    crate::compiles_everywhere(|it| {
        each_shuffle::<Mixed<f64>>(&dev.zeros(52)?, &mut dev.zeros(52)?, &mut dev.zeros(52)?).grid(1).compile_for(it)
    });
}
