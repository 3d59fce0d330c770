use warpsmith::prelude::*;

#[kernel]
fn clear(x: &mut Buffer<f32>) { //~ `&mut [T]`
    x[0] = 0.0;
}

fn main() {}
