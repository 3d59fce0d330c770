use warpsmith::prelude::*;

#[kernel]
fn fill(value: Option<f32>, out: &mut [f32]) { //~ `Option<f32>`
    out[0] = value.unwrap_or(0.0);
}

fn main() {}
