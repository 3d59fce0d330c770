//! How constants are copied to the device, and how allocations are padded.

use super::{in_order, section};
use warpsmith::prelude::*;

#[kernel(block = 1)]
fn show(#[constant] table: &[u32], slot: usize) {
    println!("{}", table[slot]);
}

#[test]
#[ignore = "needs a C compiler and NVRTC"]
fn launches_copy_from_pinned_memory_that_stays_as_it_is_and_wait_only_far_ahead() {
    let output = in_order(|| {
        let dev = Device::auto()?;
        let launch = |value: u32| show(&vec![value; 16_384 - value as usize % 2], 0).grid(1).launch(&dev);
        (0..2).try_for_each(launch)?;
        for (mark, values) in [("near", 2..200), ("far", 200..400), ("further", 400..600)] {
            println!("{mark}");
            values.into_iter().try_for_each(launch)?;
            println!("end");
        }
        dev.sync()
    });
    assert_eq!(output.lines().find(|line| line.starts_with("pageable")), None);
    let count = |mark, call| section(&output, mark).filter(|line| line.contains(call)).count();
    assert_eq!([count("near", "HtoD"), count("near", "Synchronize"), count("further", "HostAlloc")], [198, 0, 0]);
}

#[kernel(block = 1)]
fn count_bytes(x: &mut [u8]) {
    let mut counts = shared::dynamic::<u8>();
    counts[4] = 0;
    counts.atomic_add(4, 1);
    x.atomic_add(4, counts[4]);
}

#[test]
#[ignore = "needs a C compiler and NVRTC"]
fn memory_ends_on_a_whole_word_since_small_atomics_use_the_word() {
    let output = in_order(|| {
        let dev = Device::auto()?;
        println!("small");
        let (mut x, _halves) = (dev.upload(&[0u8; 5])?, dev.zeros::<f16>(5)?);
        count_bytes(&mut x).grid(1).dynamic_shared(5).run(&dev)
    });
    let is_size = |line: &&str| line.starts_with("allocated") || line.starts_with("dynamic shared");
    let sizes: Vec<_> = section(&output, "small").filter(is_size).collect();
    assert_eq!(sizes, ["allocated 8", "allocated 12", "dynamic shared 8"]);
}
