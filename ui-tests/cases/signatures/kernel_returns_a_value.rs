use warpsmith::prelude::*;

#[kernel]
fn first(x: &[f32]) -> f32 { //~ cannot return a value
    x[0]
}

fn main() {}
