use warpsmith::prelude::*;

#[device]
fn blur(#[constant] _taps: &[f32]) { //~ a kernel's parameter
}

fn main() {}
