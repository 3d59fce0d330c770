use warpsmith::prelude::*;

#[device]
fn apply(f: fn(f32) -> f32) -> f32 { //~ no function pointers
    f(1.0)
}

fn main() {}
