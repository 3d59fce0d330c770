use warpsmith::prelude::*;

#[kernel]
fn total(x: &[f32], out: &mut [f32]) {
    let sum = 0.0;
    sum += x[0]; //~ immutable variable `sum`
    out[0] = sum;
}

fn main() {}
