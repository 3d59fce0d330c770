use warpsmith::prelude::*;

#[constant]
static mut TAPS: [f32; 3] = [1.0; 3]; //~ set_constant

fn main() {}
