use warpsmith::prelude::*;

#[kernel]
fn blur(#[constant] _taps: &mut [f32]) { //~ constant memory | host
}

fn main() {}
