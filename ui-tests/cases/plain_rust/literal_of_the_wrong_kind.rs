use warpsmith::prelude::*;

#[kernel]
fn clear(out: &mut [f32]) {
    let zero: f32 = 0; //~ expected `f32`, found integer
    out[0] = zero;
}

fn main() {}
