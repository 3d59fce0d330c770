//! A program that `panics.rs` builds with `panic = "abort"`.

use warpsmith::prelude::*;

#[kernel(block = 4)]
fn divide(index: usize, divisor: u32, x: &mut [u32]) {
    if thread::idx().x == 2 {
        x[index] = 6 / divisor; // divides
    }
    block::sync();
}

fn main() -> warpsmith::Result<()> {
    let sim = Device::simulator();
    let mut x = sim.zeros(1)?;
    println!("{}", divide(3, 1, &mut x).grid(1).run(&sim).unwrap_err());
    divide(0, 1, &mut x).grid(1).run(&sim)?;
    println!("still usable");
    divide(0, 0, &mut x).grid(1).run(&sim)
}
