//! A missing barrier, the simulator's report on it, and the fix.

use warpsmith::prelude::*;

const LEN: usize = 64;

#[kernel(block = LEN)]
fn reverse_with_a_race(data: &mut [u32]) {
    let mut staged = shared::array::<u32>(LEN);
    let t = thread::idx().x;
    staged[t] = data[t];
    data[t] = staged[LEN - 1 - t];
}

#[kernel(block = LEN)]
fn reverse(data: &mut [u32]) {
    let mut staged = shared::array::<u32>(LEN);
    let t = thread::idx().x;
    staged[t] = data[t];
    block::sync();
    data[t] = staged[LEN - 1 - t];
}

fn main() -> warpsmith::Result<()> {
    let input: Vec<u32> = (0..LEN as u32).collect();

    // A GPU would report nothing, and might even give the right answer.
    let sim = Device::simulator();
    let report = reverse_with_a_race(&mut sim.upload(&input)?).grid(1).run(&sim).expect_err("the race was not found");
    assert!(report.to_string().contains("data race"));
    println!("{report}\n");

    let dev = Device::auto()?;
    let mut data = dev.upload(&input)?;
    reverse(&mut data).grid(1).run(&dev)?;
    assert!(data.to_vec()?.iter().eq(input.iter().rev()));
    println!("with `block::sync()` between the two, the answer is right on {dev}");
    Ok(())
}
