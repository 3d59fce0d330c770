use warpsmith::prelude::*;

#[kernel]
fn clear(x: &mut [f32], len: u32) {
    x[..len].fill(0.0); //~ `usize` | `as usize`
}

fn main() {}
