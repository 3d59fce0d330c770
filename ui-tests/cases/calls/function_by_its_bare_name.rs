use warpsmith::prelude::*;

#[device]
fn square(x: f32) -> f32 {
    x * x
}

#[kernel]
fn norm(x: &[f32], out: &mut [f32]) {
    out[0] = x.iter().copied().map(square).sum(); //~ `square` | closure
}

fn main() {}
