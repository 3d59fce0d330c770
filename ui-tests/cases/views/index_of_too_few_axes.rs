use warpsmith::prelude::*;

#[kernel]
fn corner(x: NdView<f32, 3>, out: &mut [f32]) {
    out[0] = x[[0, 0]]; //~ size of 3
}

fn main() {}
