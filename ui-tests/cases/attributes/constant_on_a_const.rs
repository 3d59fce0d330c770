use warpsmith::prelude::*;

#[constant] //~ `static`
const TAPS: [f32; 3] = [1.0; 3];

fn main() {}
