use warpsmith::prelude::*;

#[kernel]
fn add(pair: (&[f32], &[f32]), out: &mut [f32]) { //~ a parameter of its own
    out[0] = pair.0[0] + pair.1[0];
}

#[kernel]
fn shift(biases: [Option<&[f32]>; 2], out: &mut [f32]) { //~ `Option<&[T]>`
    out[0] += biases[0].map_or(0.0, |bias| bias[0]);
}

fn main() {}
