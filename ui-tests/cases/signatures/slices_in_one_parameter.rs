use warpsmith::prelude::*;

#[kernel]
fn add(pair: (&[f32], &[f32]), out: &mut [f32]) { //~ a parameter of its own
    out[0] = pair.0[0] + pair.1[0];
}

#[kernel]
fn multiply(pair: [&[f32]; 2], out: &mut [f32]) { //~ a parameter of its own
    out[0] = pair[0][0] * pair[1][0];
}

#[kernel]
fn shift(bias: Option<&[f32]>, out: &mut [f32]) { //~ an empty buffer
    out[0] += bias.map_or(0.0, |bias| bias[0]);
}

fn main() {}
