use std::num::Wrapping;
use warpsmith::prelude::*;

#[kernel]
fn square(x: &[Wrapping<u32>], shift: Wrapping<u32>, y: &mut [Wrapping<u32>]) { //~ a type of another crate
    let i = thread::global_idx().x;
    y[i] = x[i] * x[i] + shift.reverse_bits();
    y[i].0 += 1;
}

fn main() {}
