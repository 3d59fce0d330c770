//! A local array that is too small gives an error that says where, and the next launch works.

use warpsmith::prelude::*;

/// Counts each digit of a number in `base`, in an array of `slots` counters, and keeps the highest count.
#[kernel(block = 32)]
fn most_repeats(#[specialize] slots: usize, base: usize, numbers: &[usize], repeats: &mut [u32]) {
    let i = thread::global_idx().x;
    if i >= numbers.len() {
        return;
    }
    let mut counts = local::array::<u32>(slots);
    let mut rest = numbers[i];
    while rest > 0 {
        counts[rest % base] += 1;
        rest /= base;
    }
    repeats[i] = counts.iter().copied().max().unwrap_or(0);
}

fn main() -> warpsmith::Result<()> {
    let dev = Device::auto()?;
    let values = [1_122, 7_077, 1_999];
    let (numbers, mut repeats) = (dev.upload(&values)?, dev.zeros(values.len())?);
    println!("on {dev}\n");

    let outcome = most_repeats(8, 10, &numbers, &mut repeats).threads(values.len()).run(&dev);
    let fault = outcome.expect_err("8 counters are too few for the digit 9");
    assert!(fault.to_string().contains("the len is 8 but the index is 9"));
    println!("with 8 counters: {fault}\n");

    most_repeats(10, 10, &numbers, &mut repeats).threads(values.len()).run(&dev)?;
    let in_plain_rust =
        values.map(|value| ('0'..='9').map(|digit| value.to_string().matches(digit).count() as u32).max());
    assert_eq!(repeats.to_vec()?, in_plain_rust.map(Option::unwrap_or_default));
    println!("with 10 counters: {:?}", repeats.to_vec()?);
    Ok(())
}
