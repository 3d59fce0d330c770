use warpsmith::prelude::*;

#[kernel]
fn count(x: &[f32], out: &mut [f32]) {
    out[0] = x.len(); //~ expected `f32`, found `usize`
}

fn main() {}
