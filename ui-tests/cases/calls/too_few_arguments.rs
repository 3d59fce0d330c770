use warpsmith::prelude::*;

#[device]
fn mix(a: f32, b: f32) -> f32 {
    a + b
}

#[kernel]
fn apply(x: &mut [f32]) {
    x[0] = mix(x[0]); //~ takes 2 arguments
}

fn main() {}
