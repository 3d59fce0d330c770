//! Buffers and their slices: ranges, sizes, invalid values, and what may be passed as an argument.

use crate::support::{add, double, fails_with, holds};
use std::cell::RefCell;
use std::sync::{Arc, Mutex, RwLock};
use warpsmith::{Error, Input, Result, prelude::*};

#[test]
fn slices_nest_and_a_kernel_sees_only_its_own() -> Result<()> {
    let dev = Device::auto()?;
    let mut x = dev.upload(&[1, 2, 3, 4, 5, 6])?;
    double(&mut x.slice_mut(1..5).slice_mut(1..=2)).threads(64).run(&dev)?;
    assert_eq!(x.to_vec()?, [1, 2, 6, 8, 5, 6]);
    x.slice_mut(..2).copy_from(&[9, 7])?;
    let mut y = dev.zeros(2)?;
    add(&x.slice(1..), &mut y).threads(2).run(&dev)?;
    assert_eq!((y.to_vec()?, x.slice(4..).slice(1..).to_vec()?), (vec![7, 6], vec![6]));
    Ok(())
}

#[kernel(block = 2)]
fn exchange(a: &mut [u32], b: &mut [u32]) {
    let t = thread::idx().x;
    (a[t], b[t]) = (b[t], a[t]);
}

#[test]
fn the_parts_of_a_split_buffer_are_separate_arguments() -> Result<()> {
    let dev = Device::auto()?;
    for stream in [dev.clone(), dev.new_stream()?] {
        let mut x = dev.upload(&[1, 2, 3, 4, 5])?;
        let (mut first, mut rest) = x.split_at_mut(1);
        let (mut a, mut b) = rest.split_at_mut(2);
        exchange(&mut a, &mut b).grid(1).launch(&stream)?;
        add(&a, &mut b).grid(1).launch(&dev)?;
        stream.copy(&b.slice(1..), &mut first)?;
        fails_with(exchange(&mut first, &mut a).grid(1).run(&stream), &["the len is 1 but the index is 1"]);
        assert_eq!([b.to_vec()?, a.slice(1..).to_vec()?], [&[6, 8][..], &[5]]);

        assert!(x.split_at_mut(5).1.to_vec()?.is_empty());
        let (a, b) = x.split_at_mut(6);
        fails_with(a.to_vec(), &["0..6", "length 5"]);
        fails_with(b.to_vec(), &["6..6", "length 5"]);
    }
    Ok(())
}

#[test]
fn a_wrong_range_is_an_error_wherever_it_is_used() -> Result<()> {
    let dev = Device::auto()?;
    let (mut x, start) = (dev.zeros::<u32>(4)?, 3);
    fails_with(x.slice(2..5).to_vec(), &["2..5", "length 4"]);
    fails_with(x.slice(5..).slice(..0).to_vec(), &["5..5", "length 4"]);
    fails_with(x.slice(..=usize::MAX).to_vec(), &["out of bounds"]);
    fails_with(x.slice_mut(start..1).copy_from(&[]), &["3..1", "starts after its end"]);
    fails_with(double(&mut x.slice_mut(1..).slice_mut(..4)).grid(1).run(&dev), &["0..4", "length 3"]);
    fails_with(double(&mut x.slice_mut(..9)).grid(1).cuda_source(), &["0..9"]);
    fails_with(x.copy_from(&[1, 2]), &["2 elements", "length 4"]);
    Ok(())
}

#[test]
fn empty_buffers_and_elements_of_no_size_work() -> Result<()> {
    let dev = Device::auto()?;
    let mut none = dev.upload::<u32>(&[])?;
    double(&mut none).grid(1).run(&dev)?;
    assert_eq!(none.to_vec()?, []);
    assert_eq!(dev.zeros::<[bool; 0]>(5)?.to_vec()?.len(), 5);
    assert_eq!(dev.pinned::<u8>(0)?.as_slice()?, []);
    Ok(())
}

#[test]
fn too_much_memory_is_an_error_after_which_the_device_works() -> Result<()> {
    let dev = Device::auto()?;
    assert!(matches!(dev.zeros::<u8>(1 << 50), Err(Error::OutOfMemory { .. })));
    fails_with(dev.zeros::<u8>(1 << 50), &["out of memory", "1125899906842624"]);
    fails_with(dev.zeros::<u64>((1 << 61) + 1), &["overflows"]);
    fails_with(dev.pinned::<u64>(usize::MAX), &["overflows"]);
    let mut x = dev.upload(&[1, 2])?;
    double(&mut x).grid(1).run(&dev)?;
    assert_eq!(x.to_vec()?, [2, 4]);
    Ok(())
}

#[test]
fn memory_of_another_device_is_an_error() -> Result<()> {
    let dev = Device::auto()?;
    for other in [Device::auto()?, Device::simulator()] {
        let (mut theirs, mut ours) = (other.upload(&[1])?, dev.upload(&[1])?);
        fails_with(double(&mut theirs).grid(1).run(&dev), &["another device"]);
        fails_with(add(&ours, &mut theirs).grid(1).launch(&other), &["another device"]);
        fails_with(dev.copy(&theirs, &mut ours), &["another device"]);
        fails_with(dev.copy_to_device(&other.pinned(1)?, &mut ours), &["another device"]);
        assert_eq!(theirs.to_vec()?, [1]);
    }
    fails_with(Device::simulator().zeros::<u8>(1)?.as_cudarc(), &["simulator"]);
    Ok(())
}

#[test]
fn references_and_smart_pointers_stand_for_their_buffers() -> Result<()> {
    let dev = Device::auto()?;
    let (x, mut y) = (Arc::new(dev.upload(&[5])?), Box::new(dev.zeros(1)?));
    add(&x, &mut y).grid(1).run(&dev)?;
    let reborrowed: &mut Buffer<u32> = &mut y;
    add(&&x, reborrowed).grid(1).run(&dev)?;
    double(reborrowed).grid(1).run(&dev)?;
    assert_eq!(y.to_vec()?, [20]);

    let (a, b, c) = (Mutex::new(y), RwLock::new(dev.zeros(1)?), RefCell::new(dev.zeros(1)?));
    add(&a.lock().unwrap(), &mut b.write().unwrap()).grid(1).run(&dev)?;
    add(&b.read().unwrap(), &mut c.borrow_mut()).grid(1).run(&dev)?;
    add(&c.borrow(), &mut a.lock().unwrap()).grid(1).run(&dev)?;
    assert_eq!((a.lock().unwrap().to_vec()?, Input::len(&c.borrow())), (vec![40], 1));
    Ok(())
}

#[test]
fn a_struct_of_host_types_derives_debug() -> Result<()> {
    #[derive(Debug)]
    struct Job<'a, T>(Buffer<T>, Simulator, warpsmith::Launch<'a, 1>);

    let dev = Device::auto()?;
    let mut x = dev.zeros(1)?;
    let job = Job(dev.zeros::<u8>(3)?, Simulator::new(), double(&mut x).grid(1));
    holds(&format!("{job:?}"), &["Buffer([u8; 3] on ", "checkers: true", "\"double\""]);
    let Job(_buffer, _simulator, launch) = job;
    launch.run(&dev)
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
#[repr(u8)]
enum Phase {
    Solid = 0,
    Gas = 7,
}

#[kernel(block = 1)]
fn evaporate(phases: &mut [Phase]) {
    phases[1] = Phase::Gas;
}

#[test]
fn an_invalid_enum_is_never_read_back() -> Result<()> {
    // This executor acts as a GPU whose kernel copied an invalid enum from unwritten shared memory.
    fn scribble(execution: &warpsmith::__private::Execution) -> Result<(), String> {
        // SAFETY: the first parameter points to the three elements.
        unsafe { execution.parameters[0].cast::<*mut u8>().read().add(2).write(9) };
        Ok(())
    }
    let dev = Device::simulator();
    let (mut phases, mut staged) = (dev.zeros::<Phase>(3)?, dev.pinned(3)?);
    evaporate(&mut phases).grid(1).run(&dev)?;
    warpsmith::__private::set_executor(&dev, scribble);
    evaporate(&mut phases).grid(1).run(&dev)?;

    assert_eq!(phases.slice(..2).to_vec()?, [Phase::Solid, Phase::Gas]);
    fails_with(phases.to_vec(), &["element 2", "9 is no `Phase`"]);
    dev.copy_to_host(&phases, &mut staged)?;
    fails_with(staged.as_mut_slice(), &["element 2"]);
    fails_with(staged.as_slice(), &["element 2"]);
    Ok(())
}
