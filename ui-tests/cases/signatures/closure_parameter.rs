use warpsmith::prelude::*;

#[device]
fn apply<F: Fn(f32) -> f32>(f: F, x: f32) -> f32 { //~ a closure cannot leave its function
    f(x)
}

fn main() {}
