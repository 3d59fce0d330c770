use warpsmith::prelude::*;

#[kernel]
fn scale(#[constant] taps: &[f32]) {
    taps[0] *= 2.0; //~ constant memory | host
}

fn main() {}
