use warpsmith::prelude::*;

#[kernel]
fn total(x: NdView<f32, 2>, out: &mut [f32]) {
    out[0] = x.iter().sum(); //~ no method named `iter`
}

fn main() {}
