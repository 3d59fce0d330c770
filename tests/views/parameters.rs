//! Optional slices, groups of slices, and specialised enums.

use crate::harness::assert_fails;
use warpsmith::{Result, prelude::*};

#[kernel(block = 2)]
fn shift(by: Option<&[u32]>, x: &mut [u32], mut old: Option<&mut [u32]>, last: u32) {
    let t = thread::idx().x;
    if let Some(old) = &mut old {
        old[t] = x[t];
    }
    x[t] += by.map_or(last, |by| by[t]);
}

#[device]
fn total<const N: usize>(parts: [&[u32]; N], i: usize) -> u32 {
    let mut total = 0;
    for part in parts {
        total += part[i];
    }
    total
}

#[device]
fn set(slice: &mut [u32], i: usize, value: u32) {
    slice[i] = value;
}

#[kernel(block = 2)]
fn route<const N: usize>(chosen: usize, from: [&[u32]; N], mut to: [&mut [u32]; 2]) {
    let t = thread::idx().x;
    for output in to.iter_mut() {
        output[t] = from.iter().map(|input| input.len() as u32).sum();
    }
    to[chosen][t] += 100 * total(from, t);
    set(to[1 - chosen], t, from[chosen][t] + from.len() as u32);
}

#[kernel(block = 2)]
fn collide(chosen: usize, to: [&mut [u32]; 2]) {
    let output = &mut *to[chosen];
    output[0] = 1;
}

#[derive(Clone, Copy, PartialEq, DeviceCopy)]
#[repr(i8)]
enum Activation {
    Negated = -1,
    Same,
    Squared,
}

#[device]
fn activate(#[specialize] how: Activation, x: i32) -> i32 {
    match how {
        Activation::Negated => -x,
        Activation::Same => x,
        Activation::Squared => x * x,
    }
}

#[kernel(block = 1)]
fn activated(#[specialize] how: Activation, x: &mut [i32]) {
    x[0] = activate(how, x[0]) + activate(Activation::Same, 100);
}

testkit::on_each_back_end! {
    fn a_slice_may_be_absent(dev: &Device) -> Result<()> {
        let (by, mut x, mut old) = (dev.upload(&[0, 1, 2])?, dev.upload(&[10, 20])?, dev.zeros(2)?);
        shift(None, &mut x, None, 5).grid(1).run(dev)?;
        shift(Some(&by.slice(1..)), &mut x, None, 5).grid(1).run(dev)?;
        shift(None, &mut x, Some(&mut old), 100).grid(1).run(dev)?;
        assert_eq!((x.to_vec()?, old.to_vec()?), (vec![116, 127], vec![16, 27]));
        assert_fails(shift(Some(&by.slice(2..)), &mut x, None, 0).grid(1).run(dev), &["the len is 1 but the index is 1"]);
        Ok(())
    }

    fn a_group_is_indexed_and_iterated(dev: &Device) -> Result<()> {
        let from = [dev.upload(&[1, 2])?, dev.upload(&[10, 20, 30])?, dev.upload(&[0; 4])?];
        let mut to = [dev.zeros(2)?, dev.zeros(2)?];
        route(1, from.each_ref(), to.each_mut()).grid(1).run(dev)?;
        assert_eq!((to[0].to_vec()?, to[1].to_vec()?), (vec![13, 23], vec![1109, 2209]));
        assert_fails(route(2, from.each_ref(), to.each_mut()).grid(1).run(dev), &["the len is 2 but the index is 2"]);
        Ok(())
    }

    fn each_variant_of_a_specialized_enum_has_its_own_code(dev: &Device) -> Result<()> {
        for (how, expected) in [(Activation::Negated, 97), (Activation::Same, 103), (Activation::Squared, 109)] {
            let mut x = dev.upload(&[3])?;
            activated(how, &mut x).grid(1).run(dev)?;
            assert_eq!(x.to_vec()?, [expected]);
            let source = activated(how, &mut x).grid(1).cuda_source()?;
            assert!(!source.contains("if ("), "{source}");
        }
        Ok(())
    }
}

#[test]
fn the_simulator_sees_through_a_group() -> Result<()> {
    let sim = Device::simulator();
    assert_fails(collide(1, [&mut sim.zeros(1)?, &mut sim.zeros(1)?]).grid(1).run(&sim), &["data race", "to_1[0]"]);
    Ok(())
}
