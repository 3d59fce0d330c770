//! How faults and printed output reach the host: from which wait, and on which host thread.

use crate::support::{Child, double, fails_with, holds, poke};
use warpsmith::{Error, Result, prelude::*};

#[test]
fn a_fault_leaves_the_device_and_older_buffers_intact() -> Result<()> {
    let dev = Device::auto()?;
    let (mut x, mut older) = (dev.zeros(4)?, dev.upload(&[1, 2])?);
    let error = poke(&mut x, 9, 1).grid(1).run(&dev).unwrap_err();
    let Error::Fault(fault) = &error else { panic!("{error}") };
    let place = format!("{}:{}:{}", fault.file, fault.line, fault.column);
    let expected = format!(
        "kernel `poke` faulted at {place} in block (0, 0, 0), thread (0, 0, 0):\n\
         index out of bounds: the len is 4 but the index is 9"
    );
    assert_eq!([error.to_string(), format!("{error:?}")], [expected.clone(), expected]);
    assert_eq!([fault.block, fault.thread], [Dim3::default(); 2]);
    assert_eq!((&**fault as &dyn std::error::Error).to_string(), error.to_string());
    assert_eq!(include_str!("support.rs").lines().nth(fault.line as usize - 1), Some("    x[index] = value;"));

    double(&mut older).grid(1).run(&dev)?;
    assert_eq!((x.to_vec()?, older.to_vec()?), (vec![0; 4], vec![2, 4]));
    Ok(())
}

#[test]
fn the_first_fault_of_enqueued_launches_comes_out_of_the_next_wait_once() -> Result<()> {
    let dev = Device::auto()?;
    let (mut x, mut other) = (dev.zeros(4)?, dev.zeros(1)?);
    type Wait = fn(&Device, &mut Buffer<u32>) -> Result<()>;
    let waits: [Wait; 4] = [
        |dev, _| dev.sync(),
        |_, other| other.to_vec().map(drop),
        |dev, other| double(other).grid(1).run(dev),
        |dev, other| double(other).grid(0).run(dev),
    ];
    for wait in waits {
        poke(&mut x, 7, 1).grid(1).launch(&dev)?;
        poke(&mut x, 8, 1).grid(1).launch(&dev)?;
        other.copy_from(&[1])?;
        fails_with(wait(&dev, &mut other), &["the index is 7"]);
        wait(&dev, &mut other)?;
    }
    Ok(())
}

#[test]
fn each_host_thread_gets_the_faults_of_its_own_runs() -> Result<()> {
    let dev = Device::auto()?;
    let work = |id: usize| -> Result<()> {
        let mut x = dev.zeros(1)?;
        for round in 0..50 {
            fails_with(poke(&mut x, 10 + id, 0).grid(1).run(&dev), &[&format!("the index is {}", 10 + id)]);
            poke(&mut x, 0, round).grid(1).launch(&dev)?;
            assert_eq!(x.to_vec()?, [round]);
        }
        Ok(())
    };
    std::thread::scope(|scope| [0, 1, 2, 3].map(|id| scope.spawn(move || work(id))).map(|it| it.join().unwrap()))
        .into_iter()
        .collect()
}

#[test]
fn a_fault_that_nobody_waited_for_is_not_lost_in_silence() {
    let mut child = Child::running(|| {
        let dev = Device::auto()?;
        poke(&mut dev.zeros(1)?, 5, 0).grid(1).launch(&dev)
    });
    holds(&child.succeeds(), &["warning", "the index is 5"]);
}

#[kernel(block = 1)]
fn insist(x: &[u32]) {
    assert!(x[0] == 1);
}

#[test]
fn a_panic_hook_that_is_set_between_launches_gets_only_the_panics_of_the_host() {
    let mut child = Child::running(|| {
        let sim = Device::simulator();
        let fail = || insist(&sim.zeros(1)?).grid(1).run(&sim);
        let first = fail();
        for _ in 0..2 {
            std::panic::set_hook(Box::new(|_| println!("hooked")));
            assert_eq!(fail(), first);
            assert!(std::panic::catch_unwind(|| panic!()).is_err());
        }
        Ok(())
    });
    assert_eq!(child.succeeds().matches("hooked").count(), 2);
}

#[device]
fn tile() -> warpsmith::Array1<u32> {
    shared::array::<u32>(1000)
}

#[kernel(block = 1)]
fn fill_and_divide(x: &mut [u32]) {
    tile().fill(7);
    x[0] = 1 / x[0];
}

#[test]
fn a_panic_hook_gets_no_shared_memory_of_the_launch() {
    let mut child = Child::running(|| {
        let sim = Device::simulator();
        let fail = || fill_and_divide(&mut sim.zeros(1)?).grid(1).run(&sim);
        let (first, previous) = (fail(), std::panic::take_hook());
        std::panic::set_hook(Box::new(move |info| {
            println!("the hook's array starts with {}", tile().value()[0]);
            previous(info);
        }));
        assert_eq!(fail(), first);
        Ok(())
    });
    holds(&child.succeeds(), &["the hook's array starts with 0"]);
}

#[kernel(block = 1)]
fn greet(n: i32, x: f32) {
    println!("n = {n}, x = {x:.2}");
}

#[test]
fn output_is_printed_in_order_by_the_next_wait() {
    let mut child = Child::running(|| {
        let dev = Device::auto()?;
        greet(-1, 0.5).grid(1).launch(&dev)?;
        greet(2, 1.0).grid(1).launch(&dev)?;
        dev.sync()?;
        println!("waited");
        greet(3, 0.126).grid(1).launch(&dev)
    });
    holds(&child.succeeds(), &["n = -1, x = 0.50\nn = 2, x = 1.00\nwaited\nn = 3, x = 0.13\n"]);
}

#[kernel(block = 100)]
fn chatter(lines: usize) {
    for line in 0..lines {
        println!("line {line} of {}", thread::idx().x);
    }
}

pub fn print_too_much(dev: &Device) -> Result<()> {
    chatter(1000).grid(1).run(dev)?;
    chatter(1).grid(1).run(dev)
}

pub fn expect_dropped_output(mut child: Child) {
    let output = child.succeeds();
    assert_eq!(output.matches("line ").count(), 131_072 / 3 + 100);
    assert_eq!(output.matches("was dropped").count(), 1);
    holds(&output, &["300000 words"]);
}

#[test]
#[ignore = "needs a C++ compiler"]
fn output_that_does_not_fit_the_channel_is_said_to_be_dropped() {
    expect_dropped_output(Child::running(|| print_too_much(&testkit::host_c())));
}
