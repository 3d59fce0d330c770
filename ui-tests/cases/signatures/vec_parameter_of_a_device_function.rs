use warpsmith::prelude::*;

#[device]
fn first(x: &Vec<f32>) -> f32 { //~ `&[T]`
    x[0]
}

#[kernel]
fn copy(x: &[f32], out: &mut [f32]) {
    out[0] = first(x);
}

fn main() {}
