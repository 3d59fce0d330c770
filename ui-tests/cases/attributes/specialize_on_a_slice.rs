use warpsmith::prelude::*;

#[kernel]
fn blur(#[specialize] _taps: &[f32]) { //~ #[constant]
}

fn main() {}
