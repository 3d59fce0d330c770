use warpsmith::prelude::*;

#[kernel]
fn first(x: &[f32]) {
    x[0] //~ expected `()`, found `f32`
}

fn main() {}
