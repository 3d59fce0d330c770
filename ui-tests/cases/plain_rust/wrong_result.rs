use warpsmith::prelude::*;

#[device]
fn half(x: f32) -> f64 {
    x / 2.0 //~ expected `f64`, found `f32`
}

fn main() {}
