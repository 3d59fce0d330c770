use warpsmith::prelude::*;

#[kernel]
fn first(x: [f32], out: &mut [f32]) { //~ by reference
    out[0] = x[0];
}

fn main() {}
