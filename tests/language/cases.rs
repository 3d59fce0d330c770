//! Small programs that other kernel languages have got wrong.

use crate::harness::assert_fails;
use warpsmith::{Result, prelude::*};

#[device]
fn differs(x: &[i32], i: usize) -> bool {
    x[i] != x[i.wrapping_sub(1)]
}

#[kernel(block = 3)]
fn run_starts(x: &[i32], starts: &mut [[bool; 4]]) {
    let i = thread::idx().x;
    let mut in_a_while = false;
    while !in_a_while && (i == 0 || x[i] != x[i - 1]) {
        in_a_while = true;
    }
    starts[i] = [
        i == 0 || x[i] != x[i - 1],
        in_a_while,
        i == 0 || {
            let left = x[i - 1];
            x[i] != left
        },
        i == 0 || differs(x, i),
    ];
}

#[device]
fn read_around_a_write(a: &mut [i32]) -> i32 {
    let before = a[1];
    block::sync();
    if thread::idx().x == 1 {
        a[1] = 9;
    }
    block::sync();
    before * 100 + a[1]
}

#[kernel(block = 2)]
fn reload(a: &mut [i32], b: &mut [i32]) {
    let before = a[1];
    block::sync();
    if thread::idx().x == 1 {
        a[1] = 9;
    }
    block::sync();
    let (direct, in_a_helper) = (before * 100 + a[1], read_around_a_write(b));
    if thread::idx().x == 0 {
        (a[0], b[0]) = (direct, in_a_helper);
    }
}

#[kernel(block = 4)]
fn overlap(out: &mut [usize]) {
    let mut a = shared::dynamic::<usize>();
    let mut b = shared::dynamic::<usize>();
    let (mut c, t) = (shared::array::<usize>(4), thread::idx().x);
    (a[t], b[t], c[t]) = (10 + t, 100 + t, 1000 + t);
    block::sync();
    out[t] = a[t] + b[t] + c[t];
}

#[kernel(block = 2)]
fn alignment(out: &mut [f64]) {
    let mut bytes = shared::dynamic::<u8>();
    let mut doubles = shared::dynamic::<f64>();
    let (mut triples, t) = (shared::array::<[f32; 3]>(2), thread::idx().x);
    (bytes[t + 1], doubles[t], triples[t]) = (t as u8 + 1, 0.5, [0.0, 0.0, 10.0 * t as f32]);
    block::sync();
    out[t] = bytes[2 - t] as f64 + doubles[1 - t] + triples[1 - t][2] as f64;
}

const SHARED_INDEX_LINE: u32 = line!() + 4;
#[kernel(block = 8)]
fn shared_index(out: &mut [u32]) {
    let (mut tile, t) = (shared::array::<u32>(4), thread::idx().x);
    tile[t] = 1;
    block::sync();
    out[t] = 1;
}

#[device]
fn plus_one(mut x: i32) -> i32 {
    x += 1;
    x
}

macro_rules! hygienic {
    ($name:ident, $v:ident) => {
        #[kernel(block = 1)]
        fn $name(out: &mut [i32]) {
            let $v = 1;
            let x = 2;
            out[0] = $v * 10 + x;
        }
    };
}
hygienic!(two_of_one_spelling, x);

gives! {
    fn shadowing_ends_with_its_block(out: &mut [i32]) = [40, 4], {
        let x = 3;
        let x = x + 1;
        {
            let x = x * 10;
            out[0] = x;
        }
        out[1] = x;
    }

    fn a_mut_parameter_is_a_copy(out: &mut [i32]) = [8, 7], {
        out[1] = 7;
        let seven = out[1];
        out[0] = plus_one(seven);
        out[1] = seven;
    }
}

testkit::on_each_back_end! {
    fn or_short_circuits(dev: &Device) -> Result<()> {
        let mut starts = dev.zeros(3)?;
        run_starts(&dev.upload(&[4, 4, 7])?, &mut starts).grid(1).run(dev)?;
        assert_eq!(starts.to_vec()?, [[true; 4], [false; 4], [true; 4]]);
        Ok(())
    }

    fn macro_rules_hygiene_keeps_names_apart(dev: &Device) -> Result<()> {
        let mut out = dev.zeros(1)?;
        two_of_one_spelling(&mut out).grid(1).run(dev)?;
        assert_eq!(out.to_vec()?, [12]);
        Ok(())
    }

    fn a_write_is_seen_after_a_barrier(dev: &Device) -> Result<()> {
        let (mut a, mut b) = (dev.upload(&[0, 5])?, dev.upload(&[0, 6])?);
        reload(&mut a, &mut b).grid(1).run(dev)?;
        assert_eq!((a.to_vec()?, b.to_vec()?), (vec![509, 9], vec![609, 9]));
        Ok(())
    }

    fn shared_arrays_do_not_overlap(dev: &Device) -> Result<()> {
        let mut out = dev.zeros(4)?;
        overlap(&mut out).grid(1).dynamic_shared(4).dynamic_shared(4).run(dev)?;
        assert_eq!(out.to_vec()?, [1110, 1113, 1116, 1119]);
        Ok(())
    }

    fn shared_arrays_are_aligned(dev: &Device) -> Result<()> {
        let mut out = dev.zeros(2)?;
        alignment(&mut out).grid(1).dynamic_shared(3).dynamic_shared(2).run(dev)?;
        assert_eq!(out.to_vec()?, [12.5, 1.5]);
        Ok(())
    }

    fn a_shared_index_faults_without_hanging_the_barrier(dev: &Device) -> Result<()> {
        let line = format!("cases.rs:{SHARED_INDEX_LINE}:");
        let outcome = shared_index(&mut dev.zeros(8)?).grid(1).run(dev);
        assert_fails(outcome, &["the len is 4 but the index is ", "thread (", &line]);
        Ok(())
    }
}

#[kernel(block = 256)]
fn last_index(out: &mut [usize]) {
    if thread::global_idx().x == grid::threads().x - 1 {
        out[0] = thread::global_idx().x;
    }
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_indices_are_64_bits_wide() -> Result<()> {
    let dev = Device::cuda(0)?;
    let mut out = dev.zeros(1)?;
    last_index(&mut out).grid(16_777_217).run(&dev)?;
    assert_eq!(out.to_vec()?, [4_294_967_551]);
    Ok(())
}
