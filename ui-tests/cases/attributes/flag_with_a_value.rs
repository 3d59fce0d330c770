use warpsmith::prelude::*;

#[kernel(fast_math = true)] //~ no value
fn idle() {}

fn main() {}
