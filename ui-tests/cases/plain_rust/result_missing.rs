use warpsmith::prelude::*;

#[device]
fn half(x: f32) -> f32 { //~ expected `f32`, found `()`
    let _half = x / 2.0;
}

fn main() {}
