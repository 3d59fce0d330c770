use warpsmith::prelude::*;

#[kernel]
fn corner(x: &NdView<f32, 2>, out: &mut [f32]) { //~ by value
    out[0] = x[[0, 0]];
}

fn main() {}
